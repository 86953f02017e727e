//! How the models tell from a cluster's objects which webhooks are theirs.

use podfate_admission::webhook::{Endpoint, MUTATING, VALIDATING};
use podfate_cluster::{CRD, Cluster};
use podfate_data::{GroupKind, Value, map};

/// A webhook that gets every request.
pub(crate) fn endpoint_for_all(name: &str, mutating: bool, namespace_selector: Value) -> Endpoint {
    let all = Value::from_iter(["*"]);
    let resources = Value::from_iter(["*/*"]);
    let rule = map! { "apiGroups" => &all, "apiVersions" => &all, "operations" => &all, "resources" => resources };
    let webhook = map! {
        "name" => name,
        "namespaceSelector" => namespace_selector,
        "rules" => vec![rule],
        "sideEffects" => "None",
    };
    let configuration = map! {
        "apiVersion" => "admissionregistration.k8s.io/v1",
        "kind" => if mutating { MUTATING.kind } else { VALIDATING.kind },
        "metadata" => map! { "name" => name },
        "webhooks" => vec![webhook],
    };
    Endpoint { configuration, index: 0, is_input: false }
}

/// Whether the cluster shows a product's installation, so that a webhook without a configuration is really off.
pub(crate) fn shows_installation(cluster: &Cluster, definition: &str, configurations: &GroupKind) -> bool {
    cluster.knows_all(configurations) && cluster.get(&CRD, "", definition).present().is_some()
}

pub(crate) fn is_served_at(endpoint: &Endpoint, path: &str) -> bool {
    endpoint.client()["service"]["path"] == path || endpoint.client()["url"].str().ends_with(path)
}

/// Whether the name of a webhook's Service or configuration holds one of a product's `marks`. The namespace shows
/// nothing, since products share one.
pub(crate) fn bears_mark(endpoint: &Endpoint, marks: &[&str]) -> bool {
    let names = [endpoint.client()["service"]["name"].str(), endpoint.configuration.name()];
    names.iter().any(|name| marks.iter().any(|mark| name.contains(mark)))
}
