//! StatefulSets.

use podfate_data::{ServerVersion, Value, map};

use crate::defaults::{fill, volume};
use crate::field::Field;
use crate::names::Syntax;
use crate::prepare::{gated, reset_status};
use crate::strategy::Strategy;
use crate::{gates, validate, warnings};

pub const STRATEGY: Strategy = Strategy {
    template: Some("spec.template"),
    name_syntax,
    defaults,
    prepare,
    validate: Some(validate::stateful_set::stateful_set),
    validate_update: validate::stateful_set::update,
    warn,
    generation: &["spec"],
    ..Strategy::namespaced("apps", "StatefulSet")
};

const GATED_FIELDS: &[gated::Feature] = &[
    (gates::MAX_UNAVAILABLE_STATEFUL_SET, &["updateStrategy.rollingUpdate.maxUnavailable"]),
    (gates::STATEFUL_SET_AUTO_DELETE_PVC, &["persistentVolumeClaimRetentionPolicy"]),
    (gates::STATEFUL_SET_MIN_READY_SECONDS, &["minReadySeconds"]),
    (gates::STATEFUL_SET_START_ORDINAL, &["ordinals"]),
];

/// From 1.27 a new name must be a DNS label (`ValidateStatefulSetName`, pkg/apis/apps/validation/validation.go). One
/// that is stored already stays valid.
fn name_syntax(release: &ServerVersion, is_update: bool) -> Syntax {
    if release.since(27) && !is_update { Syntax::DnsLabel } else { Syntax::DnsSubdomain }
}

/// `SetDefaults_StatefulSet`, pkg/apis/apps/v1/defaults.go.
fn defaults(set: &mut Value, release: &ServerVersion) {
    let spec = set.entry("spec");
    spec.set_default("replicas", 1);
    spec.set_default("revisionHistoryLimit", 10);
    fill(spec, "podManagementPolicy", "OrderedReady");
    let strategy = spec.entry("updateStrategy");
    if strategy["type"].is_empty() {
        strategy.set("type", "RollingUpdate");
        strategy.entry("rollingUpdate").make_map();
    }
    if strategy["type"] == "RollingUpdate"
        && let Some(rolling) = strategy.get_mut("rollingUpdate")
    {
        rolling.set_default("partition", 0);
        if release.enabled(gates::MAX_UNAVAILABLE_STATEFUL_SET) {
            rolling.set_default("maxUnavailable", 1);
        }
    }
    if release.enabled(gates::STATEFUL_SET_AUTO_DELETE_PVC) {
        let retention = spec.entry("persistentVolumeClaimRetentionPolicy");
        fill(retention, "whenDeleted", "Retain");
        fill(retention, "whenScaled", "Retain");
    }
    for claim in spec.items_of_mut("volumeClaimTemplates") {
        claim.set("apiVersion", "v1");
        claim.set("kind", "PersistentVolumeClaim");
        volume::claim(claim);
    }
}

/// `statefulSetStrategy.PrepareForCreate` and `PrepareForUpdate`, pkg/registry/apps/statefulset/strategy.go.
fn prepare(set: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    gated::drop_from_spec(set, old, GATED_FIELDS, release);
    reset_status(set, old, map! { "replicas" => 0, "availableReplicas" => 0 });
    Vec::new()
}

/// `statefulSetStrategy.WarningsOnCreate` and `WarningsOnUpdate`, pkg/registry/apps/statefulset/strategy.go.
fn warn(set: &Field, old: Option<&Value>) {
    warnings::template(set, old, "spec.template");
    let spec = set.at("spec");
    spec.for_each("volumeClaimTemplates", |claim| {
        let own = claim.at("spec");
        warnings::volume::claim_spec(&if old.is_some() { own.shown_as("Spec") } else { own.unshown() });
    });
    if spec["revisionHistoryLimit"].int() < 0 && spec.since(33) {
        spec.at("revisionHistoryLimit")
            .warn("a negative value retains all historical revisions; a value >= 0 is recommended");
    }
}
