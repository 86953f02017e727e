//! CSIDrivers.

use std::collections::HashSet;

use podfate_data::{ServerVersion, Value};

use crate::defaults::fill;
use crate::field::Field;
use crate::gates;
use crate::prepare::{count_generation, gated};
use crate::strategy::Strategy;

pub const STRATEGY: Strategy = Strategy {
    defaults,
    prepare,
    validate: Some(validate),
    validate_update,
    ..Strategy::cluster("storage.k8s.io", "CSIDriver")
};

const GATED_FIELDS: &[gated::Feature] = &[
    (gates::SELINUX_MOUNT_READ_WRITE_ONCE_POD, &["seLinuxMount"]),
    (gates::MUTABLE_CSI_NODE_ALLOCATABLE_COUNT, &["nodeAllocatableUpdatePeriodSeconds"]),
    (gates::CSI_SERVICE_ACCOUNT_TOKEN_SECRETS, &["serviceAccountTokenInSecrets"]),
    (gates::VOLUME_LIMIT_SCALING, &["preventPodSchedulingIfMissing"]),
];

/// `SetDefaults_CSIDriver`, pkg/apis/storage/v1/defaults.go.
fn defaults(driver: &mut Value, release: &ServerVersion) {
    let spec = driver.entry("spec");
    spec.set_default("attachRequired", true);
    for name in ["podInfoOnMount", "requiresRepublish", "storageCapacity"] {
        spec.set_default(name, false);
    }
    if release.enabled(gates::SELINUX_MOUNT_READ_WRITE_ONCE_POD) {
        spec.set_default("seLinuxMount", false);
    }
    spec.set_default("fsGroupPolicy", "ReadWriteOnceWithFSType");
    fill(spec, "volumeLifecycleModes", vec![Value::from("Persistent")]);
}

/// A new driver has no generation, but an update counts one (`csiDriverStrategy.PrepareForUpdate`,
/// pkg/registry/storage/csidriver/strategy.go).
fn prepare(driver: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    gated::drop_from_spec(driver, old, GATED_FIELDS, release);
    if old.is_some() {
        let counted: &[&str] =
            if release.since(25) { &["spec"] } else { &["spec.tokenRequests", "spec.requiresRepublish"] };
        count_generation(driver, old, counted);
    }
    Vec::new()
}

/// `ValidateCSIDriver`, pkg/apis/storage/validation/validation.go.
fn validate(driver: &Field, _: Option<&Value>) {
    let spec = driver.at("spec");
    spec.at("fsGroupPolicy").one_of(&["File", "None", "ReadWriteOnceWithFSType"]);
    let mut audiences = HashSet::new();
    spec.for_each("tokenRequests", |request| {
        if request.at("audience").unique(&mut audiences) {
            let seconds = request.at("expirationSeconds");
            seconds.within_or(600..=i64::MAX, "may not specify a duration less than 10 minutes");
            seconds.within_or(i64::MIN..=1 << 32, "may not specify a duration larger than 2^32 seconds");
        }
    });
    spec.for_each("volumeLifecycleModes", |mode| mode.unshown().among(&["Persistent", "Ephemeral"]));
    let period = spec.at("nodeAllocatableUpdatePeriodSeconds");
    period.within_or(10..=i64::MAX, "must be greater than or equal to 10 seconds");
    let in_secrets = spec.at("serviceAccountTokenInSecrets");
    in_secrets.invalid_if(
        !in_secrets.is_null() && !spec.has("tokenRequests"),
        "serviceAccountTokenInSecrets is set but no tokenRequests are specified",
    );
}

/// `ValidateCSIDriverUpdate`, pkg/apis/storage/validation/validation.go.
fn validate_update(driver: &Field, old: &Value) {
    let (spec, old) = (driver.at("spec"), &old["spec"]);
    spec.at("attachRequired").shown_as("attachedRequired").immutable(&old["attachRequired"]);
    let freed_later = ["podInfoOnMount", "fsGroupPolicy"].into_iter().filter(|_| spec.before(30));
    freed_later.chain(["volumeLifecycleModes"]).for_each(|name| spec.at(name).immutable(&old[name]));
}
