//! ReplicaSets.

use podfate_data::{ServerVersion, Value, map};

use crate::field::Field;
use crate::prepare::reset_status;
use crate::strategy::Strategy;
use crate::validate::workload::selected_replicas;
use crate::warnings;

pub const STRATEGY: Strategy = Strategy {
    template: Some("spec.template"),
    defaults,
    prepare,
    validate: Some(validate),
    validate_update,
    warn,
    generation: &["spec"],
    ..Strategy::namespaced("apps", "ReplicaSet")
};

/// `SetDefaults_ReplicaSet`, pkg/apis/apps/v1/defaults.go.
fn defaults(set: &mut Value, _: &ServerVersion) {
    set.entry("spec").set_default("replicas", 1);
}

/// `rsStrategy.PrepareForCreate` and `PrepareForUpdate`, pkg/registry/apps/replicaset/strategy.go.
fn prepare(set: &mut Value, old: Option<&Value>, _: &ServerVersion) -> Vec<String> {
    reset_status(set, old, map! { "replicas" => 0 });
    Vec::new()
}

/// `ValidateReplicaSetSpec`, pkg/apis/apps/validation/validation.go.
fn validate(set: &Field, _: Option<&Value>) {
    let spec = &set.at("spec");
    spec.at("replicas").not_negative();
    spec.at("minReadySeconds").not_negative();
    selected_replicas(spec);
}

/// `ValidateReplicaSetUpdate`, pkg/apis/apps/validation/validation.go.
fn validate_update(set: &Field, old: &Value) {
    set.down("spec.selector").immutable(&old["spec"]["selector"]);
}

/// `rsStrategy.WarningsOnCreate` and `WarningsOnUpdate`, pkg/registry/apps/replicaset/strategy.go.
fn warn(set: &Field, old: Option<&Value>) {
    warnings::name_in_pod_names(set, old);
    warnings::template(set, old, "spec.template");
}
