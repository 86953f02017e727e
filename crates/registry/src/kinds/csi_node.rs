//! CSINodes.

use std::collections::HashSet;

use podfate_data::Value;

use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::Strategy;
use crate::validate::volume::storage::driver_name;
use crate::{Problem, change, gates};

pub const STRATEGY: Strategy = Strategy {
    lost_if_empty: &["spec.drivers", "spec.drivers.*.topologyKeys"],
    validate: Some(validate),
    validate_update,
    ..Strategy::cluster("storage.k8s.io", "CSINode")
};

/// `ValidateCSINode`, pkg/apis/storage/validation/validation.go.
fn validate(node: &Field, _: Option<&Value>) {
    let mut names = HashSet::new();
    node.at("spec").for_each("drivers", |driver| {
        driver_name(&driver.at("name"));
        driver.at("name").unique(&mut names);
        let id = driver.at("nodeID");
        id.invalid_if(id.needed() && id.str().len() > 256, "must be 256 characters or less");
        driver.down("allocatable.count").not_negative();
        let mut keys = HashSet::new();
        driver.for_each("topologyKeys", |key| {
            let key = key.shown_at(driver);
            key.needed();
            key.unique(&mut keys);
            key.is(Syntax::QualifiedName);
        });
    });
}

/// A driver may come and go, but not change (`ValidateCSINodeUpdate`).
fn validate_update(node: &Field, old: &Value) {
    let may_recount = node.enabled(gates::MUTABLE_CSI_NODE_ALLOCATABLE_COUNT);
    let fixed: &[&str] =
        if may_recount { &["nodeID", "topologyKeys"] } else { &["nodeID", "topologyKeys", "allocatable"] };
    node.at("spec").for_each("drivers", |driver| {
        let former = old["spec"]["drivers"].items().iter().find(|former| former["name"] == driver["name"]);
        if former.is_some_and(|former| fixed.iter().any(|name| change::has_changed(driver, former, name))) {
            let driver = driver.shown_alone(driver.reworded(33, "CSINodeDriver", "spec.drivers"));
            driver.classed(Problem::Immutable, || driver.invalid_structure("field is immutable"));
        }
    });
}
