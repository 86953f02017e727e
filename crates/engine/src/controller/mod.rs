//! What controllers ask for once a workload is stored.

mod custom;
mod daemon_set;
mod job;
mod replica_set;
mod rollout;
mod stateful_set;

use podfate_data::{Gvk, Pointer, Text, Value, map};

pub use custom::{TemplateRule, containers_of, stray_template};
pub use rollout::Pods;
pub(crate) use rollout::{ended_first, running};

use crate::request::trace_back;
use crate::{Cluster, User, generated};

/// A request that a controller makes for a workload.
#[derive(Clone, Debug)]
pub struct Child {
    /// What it sends.
    pub object: Value,
    /// Who sends it.
    pub user: User,
    /// The part of the workload that it is made from.
    pub source: Pointer,
    /// How many like it are wanted.
    pub count: i64,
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
    fn when(condition: bool, why: &'static str, path: &str) -> Option<Idle> {
        condition.then(|| Idle { why, path: path.into() })
    }
}

impl Child {
    fn new(object: Value, controller: &str, source: &str) -> Child {
        let user = User::service_account("kube-system", controller);
        Child { object, user, source: source.into(), count: 1, nodes: Vec::new(), idle: None, approximate: false }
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

/// The requests for a stored `workload`, in order. `old` is the workload before an update.
pub fn children(cluster: &Cluster, workload: &Value, old: Option<&Value>) -> Vec<Child> {
    let gvk = Gvk::of(workload);
    let served = old.filter(|old| !lacks_pods(cluster, old));
    let mut children = match (gvk.group.as_str(), gvk.kind.as_str()) {
        ("apps", "Deployment") => vec![replica_set::of_deployment(workload)],
        ("apps", "ReplicaSet") => vec![replica_set::pod(workload, "replicaset-controller")],
        ("", "ReplicationController") => vec![replica_set::pod(workload, "replication-controller")],
        ("apps", "StatefulSet") => stateful_set::claims_and_pod(cluster, workload, served),
        ("apps", "DaemonSet") => vec![daemon_set::pod(cluster, workload)],
        ("batch", "CronJob") => vec![job::of_cron_job(workload)],
        ("batch", "Job") => vec![job::pod(workload, cluster.release())],
        _ => return custom::pods(cluster, workload),
    };
    if let Some(idle) = served.and_then(|old| changes_no_pod(workload, old)) {
        children.iter_mut().for_each(|child| _ = child.idle.get_or_insert_with(|| idle.clone()));
    }
    children
}

/// Whether a stored workload's status shows that its controller is still asking for a pod.
fn lacks_pods(cluster: &Cluster, stored: &Value) -> bool {
    let (status, wanted) = (&stored["status"], stored["spec"]["replicas"].int());
    let is_current = status.has("observedGeneration") || status.has("startTime") || cluster.settings().server.is_some();
    let has_condition =
        |kind: &str| status["conditions"].items().iter().any(|one| one["type"] == kind && one["status"] == "True");
    is_current
        && match stored["kind"].str() {
            "DaemonSet" => status["currentNumberScheduled"].int() < status["desiredNumberScheduled"].int(),
            "Job" => status["active"].int() == 0 && !has_condition("Complete") && !has_condition("Failed"),
            _ => status["replicas"].int() < wanted || has_condition("ReplicaFailure"),
        }
}

/// An update asks for a pod when it rolls out a template, scales up or resumes.
fn changes_no_pod(workload: &Value, old: &Value) -> Option<Idle> {
    let (spec, former) = (&workload["spec"], &old["spec"]);
    let grows =
        ["replicas", "parallelism", "completions"].iter().any(|field| spec[*field].int() > former[*field].int())
            || workload["kind"] == "StatefulSet" && stateful_set::first_added(workload, old).is_some();
    let resumes = ["paused", "suspend"].iter().any(|field| former[*field].is_true());
    let rolls = matches!(workload["kind"].str(), "Deployment" | "StatefulSet" | "DaemonSet")
        && spec["updateStrategy"]["type"] != "OnDelete"
        && spec["template"] != former["template"];
    Idle::when(!(grows || resumes || rolls || workload["kind"] == "CronJob"), "the update replaces no pod", "/spec")
}

/// An object that `owner` controls, with the labels and annotations of `template`.
fn owned(api_version: &str, kind: &str, owner: &Value, template: &Value) -> Value {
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

/// The pod that every controller starts from.
fn pod_of(owner: &Value, template: &Value) -> Value {
    let mut pod = owned("v1", "Pod", owner, template);
    pod.entry("metadata").set("generateName", format!("{}-", owner.name()));
    pod
}

fn set_label(object: &mut Value, key: &str, value: impl Into<Value>) {
    object.entry("metadata").entry("labels").set(key, value);
}

fn set_annotation(object: &mut Value, key: &str, value: impl Into<Value>) {
    object.entry("metadata").entry("annotations").set(key, value);
}

/// A stand-in for a revision's hash, as long as real ones mostly are.
fn revision(workload: &Value) -> Text {
    generated::suffix(&[workload.namespace(), workload.name()], 10).into()
}
