//! Which kinds a cluster serves, and under what name.

use std::collections::HashMap;

use podfate_crd::{Definition, Served};
use podfate_data::{GroupKind, Gvk, Resource, Text, Value};
use podfate_schema::Availability;

use super::Cluster;

/// The CustomResourceDefinition kind.
pub const CRD: GroupKind = GroupKind::new("apiextensions.k8s.io", "CustomResourceDefinition");
const API_SERVICE: GroupKind = GroupKind::new("apiregistration.k8s.io", "APIService");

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
#[derive(Default)]
pub(super) struct Custom(HashMap<GroupKind, Definition>);

impl Custom {
    pub(super) fn define(&mut self, definition: &Value) {
        let spec = &definition["spec"];
        self.0.insert(
            GroupKind { group: spec["group"].text(), kind: spec["names"]["kind"].text() },
            Definition::new(definition.clone()),
        );
    }

    /// The resource that `object` belongs to; a guess where nothing defines its kind.
    pub(super) fn resource_of(&self, object: &Value) -> Resource {
        let gvk = Gvk::of(object);
        let kind = gvk.group_kind();
        if let Some(resource) = podfate_schema::built_in(&kind) {
            return Resource { gvk, ..resource };
        }
        let (plural, namespaced) = match self.0.get(&kind).map(|definition| &definition.object()["spec"]) {
            Some(spec) => (spec["names"]["plural"].text(), spec["scope"] != "Cluster"),
            None => (guess_plural(&gvk), !object.namespace().is_empty() || !seems_cluster_scoped(&gvk)),
        };
        Resource { gvk, plural, namespaced }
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

fn seems_cluster_scoped(gvk: &Gvk) -> bool {
    let gatekeeper = gvk.group.ends_with(".gatekeeper.sh") && gvk.group != "config.gatekeeper.sh";
    let kyverno = gvk.group == "policies.kyverno.io" && !gvk.kind.starts_with("Namespaced");
    gatekeeper || kyverno || gvk.kind.starts_with("Cluster") && gvk.kind != "Cluster" || gvk.kind.ends_with("Class")
}

impl Cluster {
    /// The resource that `object` belongs to; a guess where nothing defines its kind.
    pub fn resource_of(&self, object: &Value) -> Resource {
        self.kinds.resource_of(object)
    }

    /// Whether and how the cluster serves `gvk`.
    pub fn serving(&self, gvk: &Gvk) -> Serving<'_> {
        let kind = gvk.group_kind();
        match (podfate_schema::availability(gvk, self.release()), self.kinds.0.get(&kind)) {
            (Availability::NotBuiltIn | Availability::NoSuchKind { .. }, Some(definition)) => {
                Serving::Custom(definition.object())
            }
            (Availability::NotBuiltIn, None) if self.knows_all(&CRD) && !self.served_without_crd(&kind) => {
                Serving::Missing
            }
            (Availability::NotBuiltIn, None) => Serving::Assumed,
            (availability, _) => Serving::BuiltIn(availability),
        }
    }

    /// The definition's version that serves `gvk`, if a known one does.
    pub(crate) fn custom(&self, gvk: &Gvk) -> Option<Served<'_>> {
        self.kinds.0.get(&gvk.group_kind())?.served(&gvk.version, self.release())
    }

    /// Aggregated APIs have no definition, Gatekeeper writes its own, and a stored object proves that its kind is served.
    fn served_without_crd(&self, kind: &GroupKind) -> bool {
        self.whole.contains(kind)
            || kind.group == "constraints.gatekeeper.sh"
            || self.all(&API_SERVICE).iter().any(|service| service["spec"]["group"] == kind.group.as_str())
    }

    /// Whether an API version that is off by default is on here. A stored object of the kind proves that it is.
    pub fn switched_on(&self, gvk: &Gvk) -> bool {
        self.whole.contains(&gvk.group_kind()) || self.switch(gvk) == Some(true)
    }

    /// What `--runtime-config` says of a built-in kind. The narrowest setting wins.
    pub(crate) fn switch(&self, gvk: &Gvk) -> Option<bool> {
        let switches = Some(&self.settings.runtime_config).filter(|switches| !switches.is_empty())?;
        let stage = ["alpha", "beta"].into_iter().find(|stage| gvk.version.contains(stage)).unwrap_or("ga");
        let (version, plural) = (gvk.api_version(), podfate_schema::built_in(&gvk.group_kind())?.plural);
        let names = [
            format!("{version}/{plural}"),
            format!("api/{version}"),
            version,
            format!("api/{stage}"),
            "api/all".into(),
        ];
        names.iter().find_map(|wanted| switches.iter().rfind(|(name, _)| name == wanted)).map(|(_, on)| *on)
    }

    /// The versions in which the cluster is known to serve `kind`.
    pub fn served_versions(&self, kind: &GroupKind) -> Vec<Text> {
        match self.kinds.0.get(kind) {
            Some(definition) => {
                let versions = definition.object()["spec"]["versions"].items().iter();
                versions.filter(|version| version["served"].is_true()).map(|version| version["name"].text()).collect()
            }
            None => podfate_schema::served_versions(kind, self.release()).into_iter().map(|gvk| gvk.version).collect(),
        }
    }

    /// `object` in the namespace that a request would put it in.
    pub fn placed(&self, mut object: Value) -> Value {
        place(&self.resource_of(&object), &mut object, &self.settings.namespace);
        object
    }
}

/// Gives a namespaced object the default namespace if it names none, and takes a cluster-scoped one's away.
pub(super) fn place(resource: &Resource, object: &mut Value, default: &Text) {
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
