//! A cluster's state, and the stages prepared from it.

mod builder;
mod hidden;
mod kinds;
mod loosening;
mod shelf;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use podfate_data::{GroupKind, ObjectKey, Pointer, Release, Text, Value, Version, map};

pub use builder::{Builder, applied};
pub(crate) use hidden::Bearing;
pub use hidden::Hidden;
pub use kinds::{CRD, Serving};
use shelf::Shelf;

use crate::controller::TemplateRule;
use crate::kubelet::NodeFacts;
use crate::request::Server;
use crate::stage::Stages;
use crate::webhook::Connector;
use crate::{Finding, plugins, policy, rbac, schedule, webhook};

/// The Namespace kind.
pub const NAMESPACE: GroupKind = GroupKind::new("", "Namespace");
/// The ServiceAccount kind.
pub const SERVICE_ACCOUNT: GroupKind = GroupKind::new("", "ServiceAccount");
/// The Node kind.
pub const NODE: GroupKind = GroupKind::new("", "Node");
/// The Pod kind.
pub const POD: GroupKind = GroupKind::new("", "Pod");

/// The annotation that marks a ConfigMap or Secret whose keys are known, and whose values are not.
pub const VALUES_LEFT_OUT: &str = "podfate.dev/values-left-out";

/// What a cluster is, besides its objects.
#[derive(Clone)]
pub struct Settings {
    /// Its version and feature gates.
    pub release: Release,
    /// `--enable-admission-plugins`.
    pub enable_plugins: Vec<String>,
    /// `--disable-admission-plugins`.
    pub disable_plugins: Vec<String>,
    /// `--runtime-config`: API versions, such as `resource.k8s.io/v1beta1` or `api/all`, and whether they are on.
    pub runtime_config: Vec<(String, bool)>,
    /// Whether what was not given does not exist.
    pub complete: bool,
    /// Where an object goes that names no namespace.
    pub namespace: Text,
    /// The time of every request, in RFC 3339.
    pub now: Text,
    /// Actors that count as passing where they cannot be evaluated; `all` stands for every webhook.
    pub assume_pass: Vec<String>,
    /// Where custom resources keep pod templates, beyond those that podfate knows.
    pub pod_templates: Vec<TemplateRule>,
    /// The version of the API types through which later updates of pods are rehearsed.
    pub client_version: Option<Version>,
    /// The nodes that pods must stay on.
    pub expectations: Vec<schedule::Expectation>,
    /// What the API does not tell of nodes, by their names.
    pub node_facts: BTreeMap<Text, NodeFacts>,
    /// Whether the objects were read from a server, so that a status that is missing is missing there too.
    pub observed: bool,
    /// The kinds that could not be read.
    pub hidden: Vec<Hidden>,
    /// Whether subjects are stored already, and the question is that of making their pods again.
    pub recreates: bool,
    /// The real server, whose dry runs decide.
    pub server: Option<Arc<dyn Server>>,
    /// The way to webhooks that podfate does not model.
    pub connector: Option<Arc<dyn Connector>>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            release: Release::stock(Version::DEFAULT),
            enable_plugins: Vec::new(),
            disable_plugins: Vec::new(),
            runtime_config: Vec::new(),
            complete: false,
            namespace: "default".into(),
            now: "1970-01-01T00:00:00Z".into(),
            assume_pass: Vec::new(),
            pod_templates: Vec::new(),
            client_version: None,
            expectations: Vec::new(),
            node_facts: BTreeMap::new(),
            observed: false,
            hidden: Vec::new(),
            recreates: false,
            server: None,
            connector: None,
        }
    }
}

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

/// One of the cluster's objects cannot work as written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Defect {
    /// The object.
    pub object: ObjectKey,
    /// The field at fault.
    pub path: Pointer,
    /// The line at fault inside that field's text, from 1, if it holds a program.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
}

impl Defect {
    /// A defect of the field at `path` in `object`.
    pub fn new(object: &Value, path: impl Into<Pointer>, message: impl Into<String>) -> Defect {
        Defect { object: ObjectKey::of(object), path: path.into(), line: None, message: message.into() }
    }
}

/// Stages built from the cluster's objects, and the objects that could not be used.
#[derive(Default)]
pub struct Prepared {
    /// The stages.
    pub stages: Stages,
    /// What could not be used.
    pub defects: Vec<Defect>,
}

/// What is compiled from policies, and holds whatever the objects that they look up are.
#[derive(Default)]
pub(crate) struct Compiled {
    policies: OnceLock<Prepared>,
    pub(crate) gatekeeper: OnceLock<(crate::models::gatekeeper::Policies, Vec<Defect>)>,
}

/// A cluster, prepared once and then shared by every judgement.
pub struct Cluster {
    settings: Settings,
    shelves: HashMap<GroupKind, Shelf>,
    whole: HashSet<GroupKind>,
    inputs: HashMap<ObjectKey, bool>,
    loosened: HashMap<ObjectKey, Vec<Finding>>,
    plugins: plugins::Enabled,
    kinds: kinds::Custom,
    rbac: OnceLock<rbac::Index>,
    compiled: Arc<Compiled>,
    webhooks: OnceLock<Prepared>,
    placement: OnceLock<schedule::Index>,
    apparmor_profiles: OnceLock<crate::apparmor::Delivered>,
}

impl Cluster {
    /// What it is, besides its objects.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Its version and feature gates.
    pub fn release(&self) -> &Release {
        &self.settings.release
    }

    /// One object, given or built in. `namespace` is empty for a cluster-scoped kind.
    pub fn get(&self, kind: &GroupKind, namespace: &str, name: &str) -> Lookup {
        let given = self.shelves.get(kind).and_then(|shelf| shelf.get(namespace, name)).cloned();
        match given.or_else(|| self.built_in(kind, namespace, name)) {
            Some(object) => Lookup::Present(object),
            None if self.knows_all_in(kind, if *kind == NAMESPACE { name } else { namespace }) => Lookup::Absent,
            None => Lookup::Unknown,
        }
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
        self.shelves.get(kind).map(|shelf| shelf.in_namespace(namespace)).unwrap_or_default()
    }

    /// The given objects of a kind, by namespace and name.
    pub fn all<'a>(&'a self, kind: &GroupKind) -> &'a [Value] {
        self.shelves.get(kind).map(Shelf::all).unwrap_or_default()
    }

    /// The kinds of which objects were given, in order.
    pub fn kinds(&self) -> Vec<&GroupKind> {
        let mut kinds: Vec<_> = self.shelves.keys().collect();
        kinds.sort();
        kinds
    }

    /// Whether an object of this kind that was not given does not exist.
    pub fn knows_all(&self, kind: &GroupKind) -> bool {
        (self.settings.complete || self.whole.contains(kind)) && self.hidden(kind).is_none()
    }

    /// As [`Cluster::knows_all`], for one namespace.
    pub fn knows_all_in(&self, kind: &GroupKind, namespace: &str) -> bool {
        self.hidden(kind).map_or_else(|| self.knows_all(kind), |hidden| hidden.spares(namespace))
    }

    fn hidden(&self, kind: &GroupKind) -> Option<&Hidden> {
        self.settings.hidden.iter().find(|hidden| hidden.covers(kind))
    }

    /// Whether the object came with the inputs, rather than with the cluster.
    pub fn is_input(&self, key: &ObjectKey) -> bool {
        self.inputs.contains_key(key)
    }

    /// The inputs that the cluster does not have yet, or has otherwise.
    pub(crate) fn news(&self) -> impl Iterator<Item = &ObjectKey> {
        self.inputs.iter().filter(|(_, is_news)| **is_news).map(|(key, _)| key)
    }

    /// Whether the cluster holds the object without the inputs: a workload in any form, anything else as it is given.
    pub(crate) fn has_already(&self, key: &ObjectKey) -> bool {
        let is_held = || self.get(&key.kind, &key.namespace, &key.name).present().is_some();
        self.inputs.get(key).map_or_else(is_held, |is_news| !is_news)
    }

    /// The warnings for an input that loosens the cluster's rules.
    pub fn loosened_by(&self, key: &ObjectKey) -> &[Finding] {
        self.loosened.get(key).map(Vec::as_slice).unwrap_or_default()
    }

    /// The admission plugins that are on.
    pub fn plugins(&self) -> &plugins::Enabled {
        &self.plugins
    }

    /// Who may do what.
    pub fn rbac(&self) -> &rbac::Index {
        self.rbac.get_or_init(|| rbac::Index::new(self))
    }

    /// The validating and mutating admission policies.
    pub fn policies(&self) -> &Prepared {
        self.compiled.policies.get_or_init(|| policy::prepare(self))
    }

    /// Saves compiling the policies again. `earlier` must have the same settings and policies.
    #[must_use]
    pub fn compiled_as(self, earlier: &Cluster) -> Cluster {
        Cluster { compiled: earlier.compiled.clone(), ..self }
    }

    pub(crate) fn compiled(&self) -> &Compiled {
        &self.compiled
    }

    /// The webhooks, with those that podfate models.
    pub fn webhooks(&self) -> &Prepared {
        self.webhooks.get_or_init(|| webhook::prepare(self))
    }

    /// The nodes and the pods bound to them.
    pub(crate) fn placement_index(&self) -> &schedule::Index {
        self.placement.get_or_init(|| schedule::Index::new(self))
    }

    /// The names of the AppArmor profiles that its objects deliver to the nodes.
    pub(crate) fn apparmor_profiles(&self) -> &crate::apparmor::Delivered {
        self.apparmor_profiles.get_or_init(|| crate::apparmor::Delivered::of(self))
    }

    /// Every object that cannot work as written. This compiles all policies.
    pub fn defects(&self) -> impl Iterator<Item = &Defect> {
        self.policies().defects.iter().chain(&self.webhooks().defects)
    }
}
