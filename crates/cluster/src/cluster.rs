//! Look-ups in a cluster. Each tells an object that does not exist from one that was not given.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use podfate_crd::Served;
use podfate_data::{GroupKind, Gvk, ObjectKey, Resource, ServerVersion, Text, Value, map};
use podfate_finding::Finding;
use podfate_schema::Availability;

use crate::kinds::{CRD, NAMESPACE, SERVICE_ACCOUNT};
use crate::overlay::Overlay;
use crate::serving::{Definitions, Serving, place};
use crate::settings::{Settings, UnreadKind};
use crate::store::Store;

const API_SERVICE: GroupKind = GroupKind::new("apiregistration.k8s.io", "APIService");

/// The answer to a look-up.
#[derive(Clone, Debug, PartialEq)]
pub enum Lookup {
    /// The object, as a server would store it.
    Present(Value),
    /// It does not exist.
    Absent,
    /// It was not given, but may exist.
    Unknown,
}

impl Lookup {
    /// The object, if it is present.
    pub fn present(self) -> Option<Value> {
        if let Lookup::Present(object) = self { Some(object) } else { None }
    }
}

/// A cluster's objects with the inputs laid over them. It is built once; its copies share the objects, and differ in
/// their [`Overlay`].
#[derive(Clone)]
pub struct Cluster {
    pub(crate) settings: Arc<Settings>,
    pub(crate) stores: Arc<HashMap<GroupKind, Store>>,
    pub(crate) whole: Arc<HashSet<GroupKind>>,
    pub(crate) inputs: Arc<HashMap<ObjectKey, Input>>,
    pub(crate) definitions: Arc<Definitions>,
    pub(crate) overlay: Overlay,
}

/// What an input does to the cluster.
pub(crate) struct Input {
    /// The cluster's own copy, which it is laid over.
    pub(crate) before: Option<Value>,
    pub(crate) is_changed: bool,
    /// The warnings, if it loosens a rule.
    pub(crate) loosened: Vec<Finding>,
}

impl Cluster {
    /// The cluster's configuration, and how much of it is known.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Its version and feature gates.
    pub fn release(&self) -> &ServerVersion {
        &self.settings.release
    }

    /// What the release has done to it so far.
    pub fn overlay(&self) -> &Overlay {
        &self.overlay
    }

    /// The same, to change it.
    pub fn overlay_mut(&mut self) -> &mut Overlay {
        &mut self.overlay
    }

    /// The cluster with some objects in an `earlier` form, or without those that have none.
    #[must_use]
    pub fn reverted(&self, earlier: &std::collections::HashMap<ObjectKey, Option<Value>>) -> Cluster {
        let kinds: HashSet<_> = earlier.keys().map(|key| &key.kind).collect();
        let stores = self.stores.iter().map(|(kind, store)| {
            (kind.clone(), if kinds.contains(kind) { store.reverted(earlier) } else { store.clone() })
        });
        Cluster { stores: Arc::new(stores.collect()), ..self.clone() }
    }

    /// One object, given or built in. `namespace` is empty for a cluster-scoped kind.
    pub fn get(&self, kind: &GroupKind, namespace: &str, name: &str) -> Lookup {
        if self.overlay.hides(kind, namespace, name) {
            return self.built_in(kind, namespace, name).map_or(Lookup::Absent, Lookup::Present);
        }
        let own = self.overlay.own_form(kind, namespace, name);
        let given = own.or_else(|| self.stores.get(kind)?.get(namespace, name)).cloned();
        match given.or_else(|| self.built_in(kind, namespace, name)) {
            Some(object) => Lookup::Present(object),
            None if self.settings.sources.that_may_install(kind, namespace, name).is_some() => Lookup::Unknown,
            None if self.knows_all_in(kind, if *kind == NAMESPACE { name } else { namespace }) => Lookup::Absent,
            None => Lookup::Unknown,
        }
    }

    /// The gap for an object that was assumed to exist only because an unrendered source may hold it.
    pub fn left_to_source(&self, assumed: &ObjectKey) -> Option<Finding> {
        let gap = self.settings.sources.gap_for(assumed)?;
        let scope = if assumed.kind == NAMESPACE { &assumed.name } else { &assumed.namespace };
        let group = assumed.name.split_once('.').unwrap_or_default().1;
        let needs_none =
            assumed.kind == CRD && self.served_without_crd(&GroupKind { group: group.into(), kind: Text::default() });
        (self.knows_all_in(&assumed.kind, scope) && !needs_none).then_some(gap)
    }

    fn built_in(&self, kind: &GroupKind, namespace: &str, name: &str) -> Option<Value> {
        if *kind == SERVICE_ACCOUNT && name == "default" {
            let metadata = map! { "name" => name, "namespace" => namespace };
            return Some(map! { "apiVersion" => "v1", "kind" => "ServiceAccount", "metadata" => metadata });
        }
        podfate_schema::stock_object(kind, namespace, name, self.release().version)
    }

    /// The given objects of a kind in one namespace, by name. Built-in objects are not among them.
    pub fn list<'a>(&'a self, kind: &GroupKind, namespace: &str) -> &'a [Value] {
        self.stores.get(kind).map(|store| store.in_namespace(namespace)).unwrap_or_default()
    }

    /// The given objects of a kind, by namespace and name.
    pub fn all<'a>(&'a self, kind: &GroupKind) -> &'a [Value] {
        self.stores.get(kind).map(Store::all).unwrap_or_default()
    }

    /// The kinds of which objects were given, in order.
    pub fn kinds(&self) -> Vec<&GroupKind> {
        let mut kinds: Vec<_> = self.stores.keys().collect();
        kinds.sort();
        kinds
    }

    /// Whether the list of this kind is complete, so that an object which was not given does not exist.
    pub fn knows_all(&self, kind: &GroupKind) -> bool {
        (self.settings.complete || self.whole.contains(kind)) && self.unread(kind).is_none()
    }

    /// As [`Cluster::knows_all`], for one namespace.
    pub fn knows_all_in(&self, kind: &GroupKind, namespace: &str) -> bool {
        self.unread(kind).map_or_else(|| self.knows_all(kind), |unread| unread.spares(namespace))
    }

    /// Why the objects of `kind` could not be read, if they could not.
    pub fn unread(&self, kind: &GroupKind) -> Option<&UnreadKind> {
        self.settings.unread.iter().find(|unread| unread.covers(kind))
    }

    /// Whether the object came with the inputs, rather than with the cluster.
    pub fn is_input(&self, key: &ObjectKey) -> bool {
        self.inputs.contains_key(key)
    }

    /// The inputs that are new to the cluster, or differ from its copy.
    pub fn changed_inputs(&self) -> impl Iterator<Item = &ObjectKey> {
        self.inputs.iter().filter(|(_, input)| input.is_changed).map(|(key, _)| key)
    }

    /// The object as the cluster holds it before any input is applied.
    pub fn before_inputs(&self, key: &ObjectKey) -> Option<Value> {
        let given = match self.inputs.get(key) {
            Some(input) => input.before.clone(),
            None => self.stores.get(&key.kind).and_then(|store| store.get(&key.namespace, &key.name)).cloned(),
        };
        given.or_else(|| self.built_in(&key.kind, &key.namespace, &key.name))
    }

    /// Whether the object exists before the inputs are applied. Unless it is a workload, it must also be unchanged by
    /// them.
    pub fn has_already(&self, key: &ObjectKey) -> bool {
        let is_held = || self.get(&key.kind, &key.namespace, &key.name).present().is_some();
        self.inputs.get(key).map_or_else(is_held, |input| !input.is_changed)
    }

    /// The warnings for an input that loosens the cluster's rules.
    pub fn loosened_by(&self, key: &ObjectKey) -> &[Finding] {
        self.inputs.get(key).map(|input| input.loosened.as_slice()).unwrap_or_default()
    }
}

// API discovery.
impl Cluster {
    /// The resource that `object` belongs to; a guess where nothing defines its kind.
    pub fn resource_of(&self, object: &Value) -> Resource {
        self.definitions.resource_of(object)
    }

    /// Whether and how the cluster serves `gvk`.
    pub fn serving(&self, gvk: &Gvk) -> Serving<'_> {
        let kind = gvk.group_kind();
        match (podfate_schema::availability(gvk, self.release()), self.definitions.get(&kind)) {
            (Availability::NotBuiltIn, _) if self.overlay.timeline.missing_definition(&kind).is_some() => {
                Serving::Missing
            }
            (Availability::NotBuiltIn | Availability::NoSuchKind { .. }, Some(definition)) => {
                let definition = definition.object();
                if self.overlay.hides(&CRD, "", definition.name()) {
                    Serving::Missing
                } else {
                    Serving::Custom(definition)
                }
            }
            (Availability::NotBuiltIn, None) if self.lacks_definition(&kind) => {
                let installer = self.settings.sources.that_may_install(&CRD, "", &format!(".{}", kind.group));
                if installer.is_some() { Serving::Assumed } else { Serving::Missing }
            }
            (Availability::NotBuiltIn, None) => Serving::Assumed,
            (availability, _) => Serving::BuiltIn(availability),
        }
    }

    /// The CustomResourceDefinition's version that serves `gvk`, if there is one.
    pub fn custom(&self, gvk: &Gvk) -> Option<Served<'_>> {
        self.definitions.get(&gvk.group_kind())?.served(&gvk.version, self.release())
    }

    /// Whether `kind`, for which no definition was given, is known to need one that the cluster does not have.
    pub fn lacks_definition(&self, kind: &GroupKind) -> bool {
        self.knows_all(&CRD) && !self.served_without_crd(kind)
    }

    /// Aggregated APIs have no CRD, Gatekeeper creates its constraints' CRDs, and a stored object proves its kind
    /// served.
    fn served_without_crd(&self, kind: &GroupKind) -> bool {
        self.whole.contains(kind)
            || kind.group == "constraints.gatekeeper.sh"
            || self.all(&API_SERVICE).iter().any(|service| service["spec"]["group"] == kind.group.as_str())
    }

    /// Whether an API version that is off by default is on here. A stored object of the kind proves that it is.
    pub fn switched_on(&self, gvk: &Gvk) -> bool {
        self.whole.contains(&gvk.group_kind()) || self.switch(gvk) == Some(true)
    }

    /// Whether `--runtime-config` turns a built-in kind on or off. The narrowest key wins (`MergeAPIResourceConfigs`,
    /// k8s.io/apiserver/pkg/server/resourceconfig/helpers.go).
    pub fn switch(&self, gvk: &Gvk) -> Option<bool> {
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
        match self.definitions.get(kind) {
            Some(definition) => {
                let versions = definition.object()["spec"]["versions"].items().iter();
                versions.filter(|version| version["served"].is_true()).map(|version| version["name"].text()).collect()
            }
            None => podfate_schema::served_versions(kind, self.release()).into_iter().map(|gvk| gvk.version).collect(),
        }
    }

    /// `object` in the namespace that a request would put it in.
    pub fn placed(&self, object: Value) -> Value {
        self.placed_as(&self.resource_of(&object), object)
    }

    /// The same, where its `resource` is known.
    pub fn placed_as(&self, resource: &Resource, mut object: Value) -> Value {
        place(resource, &mut object, &self.settings.namespace);
        object
    }
}
