//! StorageClasses.

use podfate_data::{ServerVersion, Value};

use crate::field::Field;
use crate::strategy::Strategy;
use crate::{Problem, change};

pub const STRATEGY: Strategy =
    Strategy { defaults, validate_update, ..Strategy::cluster("storage.k8s.io", "StorageClass") };

/// `SetDefaults_StorageClass`, pkg/apis/storage/v1/defaults.go.
fn defaults(class: &mut Value, _: &ServerVersion) {
    class.set_default("reclaimPolicy", "Delete");
    class.set_default("volumeBindingMode", "Immediate");
}

/// `ValidateStorageClassUpdate`, pkg/apis/storage/validation/validation.go.
fn validate_update(class: &Field, old: &Value) {
    class.classed(Problem::Immutable, || {
        for name in ["parameters", "provisioner", "reclaimPolicy"] {
            let detail = format_args!("updates to {name} are forbidden.");
            class.at(name).forbidden_if(change::has_changed(class, old, name), detail);
        }
        class.at("volumeBindingMode").immutable(&old["volumeBindingMode"]);
    });
}
