//! The create requests that controllers make, and helpers that build their objects.

use podfate_cluster::{User, generated, trace_back};
use podfate_data::{Pointer, Text, Value, map};

/// An object that a controller creates for a workload.
#[derive(Clone, Debug)]
pub struct Child {
    /// The object, as the controller sends it.
    pub object: Value,
    /// The controller's user.
    pub user: User,
    /// The path in the workload of the template that the object is made from.
    pub source: Pointer,
    /// How many such objects the controller creates for each owner.
    pub count: i64,
    /// The fewest pods with which the whole workload makes progress, unless it needs all: one, for a Job whose pods can
    /// run one after another.
    pub min_available: Option<i64>,
    /// The stages in which it runs, where some of a workload's pods end before others start. Empty for all stages.
    pub stages: Vec<usize>,
    /// Where each pod has its own PersistentVolumeClaims: groups of alike pods, each as its size and one pod's claims.
    /// The group of `object` comes first.
    pub claims: Vec<(i64, Vec<Value>)>,
    /// The nodes that get one pod each, as from a DaemonSet. Empty if the scheduler chooses.
    pub nodes: Vec<Text>,
    /// Why the controller would not create it now.
    pub idle: Option<Idle>,
    /// Whether podfate knows only the template, and not what the operator adds to it.
    pub approximate: bool,
}

/// Why a controller creates nothing for now.
#[derive(Clone, Debug)]
pub struct Idle {
    /// A statement about the workload: `it is suspended`.
    pub why: &'static str,
    /// The workload's field that says so.
    pub path: Pointer,
}

impl Idle {
    /// The reason `why` at `path`, if `condition` holds.
    pub fn when(condition: bool, why: &'static str, path: &str) -> Option<Idle> {
        condition.then(|| Idle { why, path: path.into() })
    }
}

impl Child {
    /// A create by the service account `controller` of kube-controller-manager, from the workload's template at
    /// `source`.
    pub fn new(object: Value, controller: &str, source: &str) -> Child {
        let (user, source) = (User::service_account("kube-system", controller), source.into());
        let (min_available, stages, claims, nodes) = Default::default();
        Child { object, user, source, count: 1, min_available, stages, claims, nodes, idle: None, approximate: false }
    }

    /// The place in `workload` of the child's field at `path`.
    pub fn place_in(&self, workload: &Value, path: &Pointer) -> Pointer {
        match path.as_str() {
            "/metadata/namespace" => path.clone(),
            "/metadata/name" | "/metadata/generateName" => "/metadata/name".into(),
            _ => {
                let source = self.source.find(workload).unwrap_or(Value::null());
                self.source.clone().join(&trace_back(path, &self.object, source))
            }
        }
    }
}

/// An object that `owner` controls, with the labels and annotations of `template`.
pub fn owned(api_version: &str, kind: &str, owner: &Value, template: &Value) -> Value {
    let reference = map! {
        "apiVersion" => &owner["apiVersion"],
        "blockOwnerDeletion" => true,
        "controller" => true,
        "kind" => &owner["kind"],
        "name" => owner.name(),
        "uid" => &owner["metadata"]["uid"],
    };
    let mut metadata = map! { "namespace" => owner.namespace(), "ownerReferences" => vec![reference] };
    for field in ["labels", "annotations", "finalizers"].into_iter().filter(|field| template["metadata"].has(field)) {
        metadata.set(field, &template["metadata"][field]);
    }
    map! { "apiVersion" => api_version, "kind" => kind, "metadata" => metadata, "spec" => &template["spec"] }
}

/// The pod that every controller starts from (`GetPodFromTemplate`, k8s.io/kubernetes/pkg/controller/controller_utils.go).
pub fn pod_of(owner: &Value, template: &Value) -> Value {
    let mut pod = owned("v1", "Pod", owner, template);
    pod.entry("metadata").set("generateName", format!("{}-", owner.name()));
    pod
}

/// Sets one label.
pub fn set_label(object: &mut Value, key: &str, value: impl Into<Value>) {
    object.entry("metadata").entry("labels").set(key, value);
}

/// Sets one annotation.
pub(crate) fn set_annotation(object: &mut Value, key: &str, value: impl Into<Value>) {
    object.entry("metadata").entry("annotations").set(key, value);
}

/// A stand-in for `pod-template-hash` or `controller-revision-hash`, of their usual length.
pub(crate) fn revision(workload: &Value) -> Text {
    generated::suffix(&[workload.namespace(), workload.name()], 10).into()
}
