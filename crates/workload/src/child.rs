//! A request that a controller makes, and the parts that all controllers build theirs from.

use podfate_cluster::{User, generated, trace_back};
use podfate_data::{Pointer, Text, Value, map};

/// A request that a controller makes for a workload.
#[derive(Clone, Debug)]
pub struct Child {
    /// What it sends.
    pub object: Value,
    /// Who sends it.
    pub user: User,
    /// The part of the workload that it is made from.
    pub source: Pointer,
    /// How many like it are wanted, for each copy of its owner.
    pub count: i64,
    /// Whether the workload gets on with fewer, as a Job does whose pods can take turns.
    pub takes_turns: bool,
    /// The claims of the pods, where each has its own: how many pods have the like, and theirs. This pod's come first.
    pub claims: Vec<(i64, Vec<Value>)>,
    /// The nodes that are to have one each, where the controller chooses them.
    pub nodes: Vec<Text>,
    /// Why the controller would not send it now.
    pub idle: Option<Idle>,
    /// Whether podfate knows only the template, and not what the operator adds to it.
    pub approximate: bool,
}

/// Why a controller asks for nothing.
#[derive(Clone, Debug)]
pub struct Idle {
    /// A statement about the workload: `it is suspended`.
    pub why: &'static str,
    /// The workload's field that says so.
    pub path: Pointer,
}

impl Idle {
    /// Why, if `condition` holds.
    pub fn when(condition: bool, why: &'static str, path: &str) -> Option<Idle> {
        condition.then(|| Idle { why, path: path.into() })
    }
}

impl Child {
    /// One request of a controller in kube-controller-manager, made from the part of its workload at `source`.
    pub fn new(object: Value, controller: &str, source: &str) -> Child {
        let (user, source) = (User::service_account("kube-system", controller), source.into());
        let (claims, nodes) = Default::default();
        Child { object, user, source, count: 1, takes_turns: false, claims, nodes, idle: None, approximate: false }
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
pub fn set_annotation(object: &mut Value, key: &str, value: impl Into<Value>) {
    object.entry("metadata").entry("annotations").set(key, value);
}

/// A stand-in for a revision's hash, as long as real ones mostly are.
pub(crate) fn revision(workload: &Value) -> Text {
    generated::suffix(&[workload.namespace(), workload.name()], 10).into()
}
