//! Builders of the objects that operators create beside their pods.

use podfate_cluster::Cluster;
use podfate_data::{Gvk, Value, map};
use podfate_workload::Child;
use podfate_workload::child::owned;

/// An object of the core group that `owner` controls. `template` gives its labels, annotations and spec, if any.
pub(super) fn named(kind: &str, name: &str, owner: &Value, template: &Value) -> Value {
    let mut object = owned("v1", kind, owner, template);
    object.entry("metadata").set("name", name);
    object.make_map().retain(|_, value| !value.is_null());
    object
}

/// A Service that gives each pod with the labels `selector` a DNS name.
pub(super) fn headless_service(name: &str, owner: &Value, selector: Value) -> Value {
    named("Service", name, owner, &map! { "spec" => map! { "clusterIP" => "None", "selector" => selector } })
}

/// The create of `object` by the user `creator`, unless it exists. The workload's field `source` answers for it.
pub(super) fn unless_present(cluster: &Cluster, object: Value, creator: &str, source: &str) -> Option<Child> {
    let stored = cluster.get(&Gvk::of(&object).group_kind(), object.namespace(), object.name()).present();
    stored.is_none().then(|| Child::of_operator(object, creator, source))
}
