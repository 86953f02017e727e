//! DaemonSets.

use podfate_data::go::Quoted;
use podfate_data::{Pointer, ServerVersion, Value, map};

use crate::defaults::rolling_strategy;
use crate::field::Field;
use crate::prepare::reset_status;
use crate::strategy::Strategy;
use crate::validate::selector;
use crate::validate::workload::{at_most_all, replicated_template, share, unknown_strategy};
use crate::{change, gates, warnings};

pub const STRATEGY: Strategy = Strategy {
    template: Some("spec.template"),
    conversion_error,
    defaults,
    prepare,
    validate: Some(validate),
    validate_update,
    warn,
    generation: &["spec"],
    ..Strategy::namespaced("apps", "DaemonSet")
};

/// The annotation in which a DaemonSet counts the changes to its template.
const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";

/// The annotation becomes an integer field of the internal type (`Convert_v1_DaemonSet_To_apps_DaemonSet`,
/// pkg/apis/apps/v1/conversion.go).
fn conversion_error(set: &Value) -> Option<(Pointer, String)> {
    let stated = set.annotations()[TEMPLATE_GENERATION].as_str()?;
    let why = match stated.parse::<i64>().err()?.kind() {
        std::num::IntErrorKind::PosOverflow | std::num::IntErrorKind::NegOverflow => "value out of range",
        _ => "invalid syntax",
    };
    let message = format!("strconv.ParseInt: parsing {}: {why}", Quoted(stated));
    Some((Pointer::new("/metadata/annotations").key(TEMPLATE_GENERATION), message))
}

/// `SetDefaults_DaemonSet`, pkg/apis/apps/v1/defaults.go.
fn defaults(object: &mut Value, _: &ServerVersion) {
    object.entry("metadata").entry("annotations").set_default(TEMPLATE_GENERATION, "0");
    let spec = object.entry("spec");
    spec.set_default("revisionHistoryLimit", 10);
    rolling_strategy(spec.entry("updateStrategy"), 1, 0);
}

/// `daemonSetStrategy.PrepareForCreate` and `PrepareForUpdate`, pkg/registry/apps/daemonset/strategy.go.
fn prepare(set: &mut Value, old: Option<&Value>, _: &ServerVersion) -> Vec<String> {
    let status = map! {
        "currentNumberScheduled" => 0, "numberMisscheduled" => 0, "desiredNumberScheduled" => 0, "numberReady" => 0,
    };
    reset_status(set, old, status);
    template_generation(set, old);
    Vec::new()
}

fn template_generation(object: &mut Value, old: Option<&Value>) {
    let stated = |object: &Value| object.annotations()[TEMPLATE_GENERATION].str().parse::<i64>().unwrap_or_default();
    let generation = match old {
        None => stated(object).max(1),
        Some(old) => stated(old).saturating_add(change::has_changed(&object["spec"], &old["spec"], "template").into()),
    };
    object.entry("metadata").entry("annotations").set(TEMPLATE_GENERATION, generation.to_string());
}

/// `ValidateDaemonSetSpec`, pkg/apis/apps/validation/validation.go.
fn validate(set: &Field, _: Option<&Value>) {
    let spec = &set.at("spec");
    let written = spec.at("selector");
    selector::selector(&written);
    if selector::picks(&written, spec["template"].labels()) == Some(false) {
        selector::misses_template(spec);
    }
    written.invalid_if(!written.is_null() && written.is_empty(), "empty selector is invalid for daemonset");
    replicated_template(spec, "DaemonSet", true);
    spec.at("minReadySeconds").not_negative();
    let strategy = spec.at("updateStrategy");
    match strategy["type"].str() {
        "OnDelete" => {}
        "RollingUpdate" => rolling_update(&strategy.at("rollingUpdate")),
        _ => unknown_strategy(
            &strategy,
            ["DaemonSetUpdateStrategy", "RollingUpdateDaemonSet"],
            &["RollingUpdate", "OnDelete"],
        ),
    }
    spec.at("revisionHistoryLimit").not_negative();
}

/// Exactly one of `maxUnavailable` and `maxSurge` is not zero (`ValidateRollingUpdateDaemonSet`).
fn rolling_update(rolling: &Field) {
    let (unavailable, surge) = (rolling.at("maxUnavailable"), rolling.at("maxSurge"));
    let surges = rolling.enabled(gates::DAEMON_SET_UPDATE_SURGE);
    let used = [share(&unavailable) != 0, surges && share(&surge) != 0];
    at_most_all(&unavailable);
    at_most_all(&surge);
    match used {
        [true, true] => surge.invalid_int_or_string("may not be set when maxUnavailable is non-zero"),
        [false, false] => unavailable.required("cannot be 0 when maxSurge is 0"),
        _ => {}
    }
}

/// `ValidateDaemonSetUpdate`, pkg/apis/apps/validation/validation.go.
fn validate_update(set: &Field, old: &Value) {
    set.down("spec.selector").immutable(&old["spec"]["selector"]);
}

/// `daemonSetStrategy.WarningsOnCreate` and `WarningsOnUpdate`, pkg/registry/apps/daemonset/strategy.go.
fn warn(set: &Field, old: Option<&Value>) {
    warnings::template(set, old, "spec.template");
}
