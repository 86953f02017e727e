//! The kinds that CustomResourceDefinitions add, and under what names.

use std::collections::HashMap;

use podfate_crd::Definition;
use podfate_data::{GroupKind, Gvk, Resource, Text, Value};
use podfate_schema::Availability;

use crate::kinds::{KindInfo, Scope};

/// Whether and how a cluster serves a kind.
pub enum Serving<'a> {
    /// Kubernetes itself has, had or will have it.
    BuiltIn(Availability),
    /// This CustomResourceDefinition defines it, though perhaps not in that version.
    Custom(&'a Value),
    /// No definition was given, but something may serve it.
    Assumed,
    /// Nothing serves it.
    Missing,
}

/// The cluster's CustomResourceDefinitions by the kind that they define.
pub(crate) struct Definitions {
    by_kind: HashMap<GroupKind, Definition>,
    /// The table of kinds, which gives the scope of a kind whose CRD was not given.
    pub(crate) known: &'static [KindInfo],
}

impl Definitions {
    pub(crate) fn new(known: &'static [KindInfo]) -> Definitions {
        Definitions { by_kind: HashMap::new(), known }
    }

    pub(crate) fn get(&self, kind: &GroupKind) -> Option<&Definition> {
        self.by_kind.get(kind)
    }

    pub(crate) fn define(&mut self, definition: &Value) {
        let spec = &definition["spec"];
        self.by_kind.insert(
            GroupKind { group: spec["group"].text(), kind: spec["names"]["kind"].text() },
            Definition::new(definition.clone()),
        );
    }

    /// The resource that `object` belongs to; a guess where nothing defines its kind.
    pub(crate) fn resource_of(&self, object: &Value) -> Resource {
        let gvk = Gvk::of(object);
        let kind = gvk.group_kind();
        if let Some(resource) = podfate_schema::built_in(&kind) {
            return Resource { gvk, ..resource };
        }
        let (plural, namespaced) = match self.get(&kind).map(|definition| &definition.object()["spec"]) {
            Some(spec) => (spec["names"]["plural"].text(), spec["scope"] != "Cluster"),
            None => (guess_plural(&gvk), !object.namespace().is_empty() || !self.seems_cluster_scoped(&kind)),
        };
        Resource { gvk, plural, namespaced }
    }

    fn seems_cluster_scoped(&self, kind: &GroupKind) -> bool {
        let name = &kind.kind;
        let by_name = name.starts_with("Cluster") && name != "Cluster" || name.ends_with("Class");
        KindInfo::find(self.known, kind).map_or(by_name, |info| info.scope == Scope::Cluster)
    }
}

fn guess_plural(gvk: &Gvk) -> Text {
    let name = gvk.kind.to_lowercase();
    match name.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        _ if gvk.group == "constraints.gatekeeper.sh" => name,
        Some(stem) => format!("{stem}ies"),
        None if ["s", "x", "ch", "sh"].iter().any(|end| name.ends_with(end)) => format!("{name}es"),
        None => format!("{name}s"),
    }
    .into()
}

/// Sets the default namespace on a namespaced object that names none, and clears it on a cluster-scoped one.
pub(crate) fn place(resource: &Resource, object: &mut Value, default: &Text) {
    let metadata = &object["metadata"];
    if metadata.as_map().is_none() && !metadata.is_null() {
        return;
    }
    if resource.namespaced && metadata["namespace"].is_empty() {
        object.entry("metadata").set("namespace", default);
    } else if !resource.namespaced && metadata.has("namespace") {
        object.entry("metadata").remove("namespace");
    }
}
