//! The warnings that the API server sends with a valid object (`WarningsOnCreate` and `WarningsOnUpdate` of each kind's
//! strategy).

mod container;
pub mod network;
pub mod placement;
pub mod pod;
pub mod volume;

use podfate_data::{Gvk, ServerVersion, Value};

use crate::field::{Field, Report};
use crate::kinds;
use crate::names::Syntax;

/// A port or path is compared with no more earlier ones than this, which bounds the work for a huge list.
const MOST_COMPARED: usize = 256;

/// The API server's warnings, most starting with their field path. It sends them only if the object is valid.
pub fn warnings(gvk: &Gvk, object: &Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    let report = Report::new(release);
    (kinds::strategy(gvk).warn)(&report.root(object), old);
    report.into_warnings()
}

/// Whether this is a create, or an update that changes the spec. Other updates are not warned of the spec again.
pub fn is_new_generation(object: &Value, old: Option<&Value>) -> bool {
    old.is_none_or(|old| old["metadata"]["generation"] != object["metadata"]["generation"])
}

/// The warnings for the pod template at `route`.
pub fn template(object: &Field, old: Option<&Value>, route: &'static str) {
    if is_new_generation(object, old) {
        pod::pod(&object.down(route), false);
    }
}

/// Warns of a new workload whose name is no DNS label.
pub fn name_in_pod_names(workload: &Field, old: Option<&Value>) {
    if old.is_none() {
        name_is_no_label(workload, "Pod names and hostnames");
    }
}

/// Warns of a name that is a valid DNS subdomain but no DNS label. `used_in` says where it ends up.
pub fn name_is_no_label(object: &Field, used_in: &str) {
    let name = object.down("metadata.name");
    let faults = Syntax::DnsLabel.faults(name.str(), name.release());
    if !faults.is_empty() && name.since(27) {
        name.warn(format_args!(
            "this is used in {used_in}, which can result in surprising behavior; a DNS label is recommended: [{}]",
            faults.join(" ")
        ));
    }
}

fn whole_bytes(amount: &Field) {
    if !amount.is_null() && amount.is_fractional() {
        amount.warn(format_args!("fractional byte value {} is invalid, must be an integer", amount.value));
    }
}
