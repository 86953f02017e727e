//! Custom resources whose operators make pods from a template.

use std::borrow::Cow;

use podfate_data::{GroupKind, Gvk, Pointer, Value};

use super::{Child, Idle, pod_of, set_label};
use crate::{Cluster, User};

/// Where a kind keeps its pod templates.
#[derive(Clone, Debug)]
pub struct TemplateRule {
    /// The kind.
    pub kind: GroupKind,
    /// JSON pointers to the templates, in which `*` stands for every key or item.
    pub paths: Cow<'static, [Cow<'static, str>]>,
    /// The user that creates the pods.
    pub creator: Cow<'static, str>,
}

macro_rules! rules {
    ($($group:literal $kind:literal by $account:literal: $($path:literal),+;)+) => {
        &[$(TemplateRule {
            kind: GroupKind::new($group, $kind),
            paths: Cow::Borrowed(&[$(Cow::Borrowed($path)),+]),
            creator: Cow::Borrowed(concat!("system:serviceaccount:", $account)),
        }),+]
    };
}

static KNOWN: &[TemplateRule] = rules! {
    "kubeflow.org" "Notebook" by "kube-system:statefulset-controller": "/spec/template";
    "kubeflow.org" "PyTorchJob" by "kubeflow:training-operator": "/spec/pytorchReplicaSpecs/*/template";
    "kubeflow.org" "TFJob" by "kubeflow:training-operator": "/spec/tfReplicaSpecs/*/template";
    "kubeflow.org" "XGBoostJob" by "kubeflow:training-operator": "/spec/xgbReplicaSpecs/*/template";
    "kubeflow.org" "MPIJob" by "mpi-operator:mpi-operator": "/spec/mpiReplicaSpecs/*/template";
    "ray.io" "RayCluster" by "default:kuberay-operator": "/spec/headGroupSpec/template", "/spec/workerGroupSpecs/*/template";
    "ray.io" "RayJob" by "default:kuberay-operator":
        "/spec/rayClusterSpec/headGroupSpec/template", "/spec/rayClusterSpec/workerGroupSpecs/*/template";
    "ray.io" "RayService" by "default:kuberay-operator":
        "/spec/rayClusterConfig/headGroupSpec/template", "/spec/rayClusterConfig/workerGroupSpecs/*/template";
    "jobset.x-k8s.io" "JobSet" by "kube-system:job-controller": "/spec/replicatedJobs/*/template/spec/template";
    "batch.volcano.sh" "Job" by "volcano-system:volcano-controllers": "/spec/tasks/*/template";
    "leaderworkerset.x-k8s.io" "LeaderWorkerSet" by "kube-system:statefulset-controller":
        "/spec/leaderWorkerTemplate/leaderTemplate", "/spec/leaderWorkerTemplate/workerTemplate";
    "argoproj.io" "Rollout" by "kube-system:replicaset-controller": "/spec/template";
};

/// The user's own rules come first.
fn rule<'a>(cluster: &'a Cluster, kind: &GroupKind) -> Option<&'a TemplateRule> {
    cluster.settings().pod_templates.iter().chain(KNOWN).find(|rule| rule.kind == *kind)
}

pub(super) fn pods(cluster: &Cluster, workload: &Value) -> Vec<Child> {
    let Some(rule) = rule(cluster, &Gvk::of(workload).group_kind()) else { return Vec::new() };
    let sources = rule.paths.iter().flat_map(|pattern| expand(&Pointer::new(&**pattern), workload));
    sources.map(|(source, holder, template)| child(rule, workload, source, holder, template)).collect()
}

/// Each place that `pattern` stands for, with the value that holds it and its own.
fn expand<'a>(pattern: &Pointer, workload: &'a Value) -> Vec<(Pointer, &'a Value, &'a Value)> {
    let mut found = vec![(Pointer::default(), workload, workload)];
    for token in pattern.tokens() {
        let wanted = |key: &str| token == "*" || token == key;
        let step = |(path, _, value): &(Pointer, &'a Value, &'a Value)| {
            let items = value.items().iter().enumerate().map(|(index, item)| (index.to_string(), item));
            let fields = value.entries().iter().map(|(key, field)| (key.to_string(), field));
            let next = items.chain(fields).filter(|(key, inner)| wanted(key) && !inner.is_null());
            next.map(|(key, inner)| (path.clone().key(&key), *value, inner)).collect::<Vec<_>>()
        };
        found = found.iter().flat_map(step).collect();
    }
    found
}

fn child(rule: &TemplateRule, workload: &Value, source: Pointer, holder: &Value, template: &Value) -> Child {
    let mut pod = pod_of(workload, template);
    let spec = &workload["spec"];
    // Operators name a pod after its role, which also tells a resource's pods apart in a report.
    let roles = ["head", "worker", "master", "launcher", "leader"];
    if let Some(role) = roles
        .into_iter()
        .rfind(|role| source.as_str().to_lowercase().rsplit('/').take(3).any(|key| key.starts_with(role)))
    {
        pod.entry("metadata").set("generateName", format!("{}-{role}-", workload.name()));
    }
    match (rule.kind.group.as_str(), rule.kind.kind.as_str()) {
        ("kubeflow.org", "Notebook") => as_notebook(&mut pod, workload),
        ("batch.volcano.sh", _) => {
            pod.entry("spec").set_default("schedulerName", spec["schedulerName"].as_str().unwrap_or("volcano"))
        }
        _ => {}
    }
    let count = holder["replicas"].as_int().or(holder["parallelism"].as_int()).unwrap_or(1);
    let stopped = workload.annotations().has("kubeflow-resource-stopped");
    let idle = Idle::when(spec["suspend"].is_true(), "it is suspended", "/spec/suspend")
        .or_else(|| Idle::when(spec["runPolicy"]["suspend"].is_true(), "it is suspended", "/spec/runPolicy/suspend"))
        .or_else(|| Idle::when(stopped, "it is stopped", "/metadata/annotations/kubeflow-resource-stopped"))
        .or_else(|| Idle::when(count <= 0, "this group has no replicas", source.as_str()));
    Child {
        object: pod,
        user: User::new(&rule.creator, &[] as &[&str]),
        source,
        count,
        nodes: Vec::new(),
        idle,
        approximate: true,
    }
}

/// A notebook's own labels reach its pod, where PodDefaults select by them.
fn as_notebook(pod: &mut Value, notebook: &Value) {
    pod.entry("metadata").set("name", format!("{}-0", notebook.name()));
    set_label(pod, "notebook-name", notebook.name());
    set_label(pod, "statefulset", notebook.name());
    for (key, value) in notebook.labels().entries() {
        set_label(pod, key, value);
    }
}

/// The first list of containers in a custom resource in which no rule finds a template.
pub fn stray_template(cluster: &Cluster, object: &Value) -> Option<Pointer> {
    let finds_one =
        |rule: &TemplateRule| rule.paths.iter().any(|path| !expand(&Pointer::new(&**path), object).is_empty());
    if rule(cluster, &Gvk::of(object).group_kind()).is_some_and(finds_one) { None } else { containers_of(object) }
}

/// The first list of containers in a custom resource that is no policy.
pub fn containers_of(object: &Value) -> Option<Pointer> {
    let kind = Gvk::of(object).group_kind();
    let is_policy =
        kind.group.ends_with("gatekeeper.sh") || kind.group.ends_with("kyverno.io") || kind.kind == "PodDefault";
    if is_policy || podfate_schema::built_in(&kind).is_some() {
        return None;
    }
    let fields = object.entries().iter().filter(|(key, _)| !matches!(key.as_str(), "metadata" | "status"));
    fields.into_iter().find_map(|(key, value)| Some(Pointer::default().key(key).join(&containers_in(key, value)?)))
}

fn containers_in(key: &str, value: &Value) -> Option<Pointer> {
    if key == "containers"
        && value.items().iter().any(|item| item.has("image") || item.has("name") && item.entries().len() > 2)
    {
        return Some(Pointer::default());
    }
    let mut items = value.items().iter().enumerate();
    let in_item = items.find_map(|(index, item)| Some(Pointer::default().index(index).join(&containers_in("", item)?)));
    in_item.or_else(|| {
        value
            .entries()
            .iter()
            .find_map(|(key, inner)| Some(Pointer::default().key(key).join(&containers_in(key, inner)?)))
    })
}
