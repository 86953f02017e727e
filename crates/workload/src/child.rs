//! The create requests that controllers make, and helpers that build their objects.

use podfate_cluster::{User, generated, trace_back};
use podfate_data::{Pointer, Text, Value, map};
use podfate_finding::Place;

/// An object that a controller creates for a workload.
#[derive(Clone, Debug)]
pub struct Child {
    /// The object, as the controller sends it.
    pub object: Value,
    /// The object that it replaces, if the controller updates it. Only a leaf has one.
    pub old: Option<Value>,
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
    /// Whether only the run tells if it is created. What would stop it is then merely likely.
    pub is_conditional: bool,
    /// Whether an operator creates it, rather than kube-controller-manager.
    pub is_of_operator: bool,
    /// Whether its own controller is not followed, because its pods are among its owner's children.
    pub is_leaf: bool,
    /// Whether its creator is the workload's own service account, which RBAC must allow to create it.
    pub needs_permission: bool,
    /// The parts that do not come from their place under `source`. The first that holds a path counts.
    pub origins: Vec<Origin>,
}

/// Where a part of a child comes from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The part's path in the child.
    pub part: Pointer,
    /// The object that it is copied from, such as a runtime; `None` for the workload.
    pub holder: Option<Value>,
    /// Its path there.
    pub path: Pointer,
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
        let (min_available, stages, claims, nodes, idle, is_of_operator, is_leaf, origins) = Default::default();
        Child {
            object,
            old: None,
            user,
            source,
            count: 1,
            min_available,
            stages,
            claims,
            nodes,
            idle,
            is_of_operator,
            is_leaf,
            is_conditional: false,
            needs_permission: false,
            origins,
        }
    }

    /// A create by an operator that runs as the user `creator`.
    pub fn of_operator(object: Value, creator: &str, source: &str) -> Child {
        Child { user: User::new(creator, &[] as &[&str]), is_of_operator: true, ..Child::new(object, "", source) }
    }

    /// Says that the child's `part` comes from `path` in the workload.
    #[must_use]
    pub fn taking(mut self, part: &str, path: &str) -> Child {
        self.origins.push(Origin { part: part.into(), holder: None, path: path.into() });
        self
    }

    /// Moves `place` from a field of the child to the field that it comes from, in `workload` or in another object.
    pub fn trace(&self, workload: &Value, place: &mut Place) {
        let path = &place.path;
        let whole = Origin { part: Pointer::default(), holder: None, path: self.source.clone() };
        let origin = match (self.origins.iter().find(|origin| path.is_within(&origin.part)), path.as_str()) {
            (_, "/metadata/namespace") => return,
            (None, "/metadata/name" | "/metadata/generateName") => return place.path = "/metadata/name".into(),
            (origin, _) => origin.unwrap_or(&whole),
        };
        let rest = Pointer::new(path.as_str().strip_prefix(origin.part.as_str()).unwrap_or_default());
        let copy = origin.part.find(&self.object).unwrap_or(Value::null());
        let original = origin.path.find(origin.holder.as_ref().unwrap_or(workload)).unwrap_or(Value::null());
        place.path = origin.path.clone().join(&trace_back(&rest, copy, original));
        if let Some(holder) = &origin.holder {
            place.object = Place::of(holder, "", "").object;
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

/// A stand-in for `pod-template-hash` or `controller-revision-hash`, of their usual length.
pub(crate) fn revision(workload: &Value) -> Text {
    generated::suffix(&[workload.namespace(), workload.name()], 10).into()
}
