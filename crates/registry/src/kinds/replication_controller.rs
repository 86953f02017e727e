//! ReplicationControllers.

use podfate_data::{Selector, ServerVersion, Value, map};

use crate::defaults::{fill, labels_from_template};
use crate::field::Field;
use crate::prepare::reset_status;
use crate::strategy::Strategy;
use crate::validate::selector;
use crate::validate::workload::replicated_template;
use crate::warnings;

pub const STRATEGY: Strategy = Strategy {
    template: Some("spec.template"),
    defaults,
    prepare,
    validate: Some(validate),
    warn,
    generation: &["spec"],
    ..Strategy::namespaced("", "ReplicationController")
};

/// `SetDefaults_ReplicationController`, pkg/apis/core/v1/defaults.go.
fn defaults(object: &mut Value, _: &ServerVersion) {
    labels_from_template(object);
    let spec = object.entry("spec");
    let labels = spec["template"].labels().clone();
    if !labels.is_empty() {
        fill(spec, "selector", labels);
    }
    spec.set_default("replicas", 1);
}

/// `rcStrategy.PrepareForCreate` and `PrepareForUpdate`, pkg/registry/core/replicationcontroller/strategy.go.
fn prepare(controller: &mut Value, old: Option<&Value>, _: &ServerVersion) -> Vec<String> {
    reset_status(controller, old, map! { "replicas" => 0 });
    Vec::new()
}

/// `ValidateReplicationControllerSpec`, pkg/apis/core/validation/validation.go.
fn validate(controller: &Field, _: Option<&Value>) {
    let spec = &controller.at("spec");
    spec.at("minReadySeconds").not_negative();
    spec.needs(&["selector"]);
    spec.at("replicas").not_negative();
    if spec.at("template").needed() {
        if !Selector::from_labels(&spec["selector"]).matches(spec["template"].labels()) {
            selector::misses_template(spec);
        }
        replicated_template(spec, "ReplicationController", spec["replicas"].int() > 1);
    }
}

/// `rcStrategy.WarningsOnCreate` and `WarningsOnUpdate`, pkg/registry/core/replicationcontroller/strategy.go.
fn warn(controller: &Field, old: Option<&Value>) {
    warnings::name_in_pod_names(controller, old);
    if warnings::is_new_generation(controller, old) {
        // An update is warned of the stored template, not of the new one. Before 1.27, a create's paths lack `spec`.
        let read = controller.holding(old.unwrap_or(controller.value));
        let template = read.down("spec.template");
        let is_short = old.is_none() && controller.before(27);
        warnings::pod::pod(&if is_short { template.shown_alone("template") } else { template }, false);
    }
}
