//! Pods.

use podfate_data::{ServerVersion, Value, map};

use crate::field::Field;
use crate::prepare::{count_generation, gated, pod, reset_status};
use crate::strategy::Strategy;
use crate::{defaults, validate, warnings};

pub const STRATEGY: Strategy = Strategy {
    defaults: defaults::pod::pod,
    prepare,
    validate: Some(validate::pod::pod),
    validate_update: validate::pod::pod_update,
    warn,
    ..Strategy::namespaced("", "Pod")
};

/// `podStrategy.PrepareForCreate` and `PrepareForUpdate`, pkg/registry/core/pod/strategy.go.
fn prepare(pod: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    gated::drop_from_pod(pod, old, "", release);
    let stated_class = pod["status"]["qosClass"].text();
    reset_status(pod, old, map! { "phase" => "Pending" });
    let warnings = if old.is_none() { pod::create(pod, &stated_class, release) } else { Vec::new() };
    if release.since(33) {
        count_generation(pod, old, &["spec"]);
    }
    warnings
}

/// `podStrategy.WarningsOnCreate`, pkg/registry/core/pod/strategy.go. An update gets no warnings.
fn warn(pod: &Field, old: Option<&Value>) {
    if old.is_none() {
        warnings::name_is_no_label(pod, "the Pod's hostname");
        warnings::pod::pod(pod, true);
    }
}
