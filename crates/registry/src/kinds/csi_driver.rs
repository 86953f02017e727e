//! CSIDrivers.

use podfate_data::{ServerVersion, Value};

use crate::defaults::fill;
use crate::field::Field;
use crate::gates;
use crate::prepare::count_generation;
use crate::strategy::Strategy;

pub const STRATEGY: Strategy =
    Strategy { defaults, prepare, validate_update, ..Strategy::cluster("storage.k8s.io", "CSIDriver") };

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
fn prepare(driver: &mut Value, old: Option<&Value>, _: &ServerVersion) -> Vec<String> {
    if old.is_some() {
        count_generation(driver, old, &["spec"]);
    }
    Vec::new()
}

/// `ValidateCSIDriverUpdate`, pkg/apis/storage/validation/validation.go.
fn validate_update(driver: &Field, old: &Value) {
    let (spec, old) = (driver.at("spec"), &old["spec"]);
    spec.at("attachRequired").shown_as("attachedRequired").immutable(&old["attachRequired"]);
    let freed_later = ["podInfoOnMount", "fsGroupPolicy"].into_iter().filter(|_| spec.before(30));
    freed_later.chain(["volumeLifecycleModes"]).for_each(|name| spec.at(name).immutable(&old[name]));
}
