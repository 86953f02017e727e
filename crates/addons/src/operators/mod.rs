//! Operators: the controllers of custom resources. Each has a file here, and a line in [`ALL`].

mod argo_rollouts;
mod argo_workflows;
mod checked;
mod children;
mod copies;
mod field_types;
mod flags;
mod gitops;
mod jobset;
mod kai;
mod knative;
mod kserve;
mod kuberay;
mod leader_worker_set;
mod lists;
mod notebook;
mod operator;
mod outcome;
mod overlay;
mod review;
mod spark;
mod stand_ins;
mod tekton;
mod trainer;
mod training;
mod unfollowed;
mod volcano;
mod webhook;

use podfate_data::{GroupKind, Selector, Value, map};
use podfate_workload::Child;
use podfate_workload::child::set_label;

pub use kuberay::implied_template;
pub use unfollowed::unfollowed;

use operator::Operator;
use review::Review;
use webhook::{Hook, Wording};

pub(crate) static ALL: &[Operator] = &[
    argo_rollouts::OPERATOR,
    argo_workflows::OPERATOR,
    gitops::OPERATOR,
    jobset::OPERATOR,
    kai::OPERATOR,
    knative::OPERATOR,
    kserve::OPERATOR,
    kuberay::OPERATOR,
    leader_worker_set::OPERATOR,
    notebook::OPERATOR,
    spark::OPERATOR,
    tekton::OPERATOR,
    trainer::OPERATOR,
    training::OPERATOR,
    volcano::OPERATOR,
];

/// Custom kinds whose operators create another custom kind: the owner's kind, and the group and kind of the child.
const CUSTOM_CHILDREN: [(&str, &str, &str); 10] = [
    ("Configuration", "serving.knative.dev", "Revision"),
    ("CronWorkflow", "argoproj.io", "Workflow"),
    ("InferenceService", "serving.knative.dev", "Service"),
    ("PipelineRun", "tekton.dev", "TaskRun"),
    ("RayJob", "ray.io", "RayCluster"),
    ("RayService", "ray.io", "RayCluster"),
    ("ScheduledSparkApplication", "sparkoperator.k8s.io", "SparkApplication"),
    ("Service", "serving.knative.dev", "Configuration"),
    ("Service", "serving.knative.dev", "Route"),
    ("TrainJob", "jobset.x-k8s.io", "JobSet"),
];

/// `kind`, and the custom kinds that its operator creates. A check needs the definitions of all.
pub fn with_custom_children(kind: GroupKind) -> Vec<GroupKind> {
    let is_operated = ALL.iter().flat_map(|operator| operator.kinds).any(|(group, _)| kind.group == *group);
    let children = CUSTOM_CHILDREN.iter().filter(|(owner, ..)| is_operated && kind.kind == *owner);
    children
        .flat_map(|(_, group, kind)| with_custom_children(GroupKind::new(group, kind)))
        .chain([kind.clone()])
        .collect()
}

/// The custom kinds whose pods podfate can foresee. Runtimes have none, and what GitOps installs is not known.
pub fn workload_kinds() -> Vec<GroupKind> {
    let own = |operator: &'static Operator| {
        let kinds = operator.kinds.iter().filter(|kind| !gitops::OPERATOR.kinds.contains(*kind));
        let kinds = kinds.map(|(group, kind)| GroupKind::new(group, kind));
        kinds.filter(|kind| operator.reads.iter().all(|read| read.kind != *kind))
    };
    ALL.iter().flat_map(own).collect()
}

/// Whether an operator has rules for `kind`, and makes no pods of it.
pub fn is_only_judged(kind: &GroupKind) -> bool {
    ALL.iter().flat_map(|operator| operator.judges).any(|(group, name)| kind.group == *group && kind.kind == *name)
}

/// `replicas` of a part of a custom resource, which is one unless it is given.
fn replicas(holder: &Value) -> i64 {
    holder["replicas"].as_int().unwrap_or(1)
}

/// The key or index of the part of a custom resource that holds the child's template.
fn part(child: &Child) -> String {
    child.source.tokens().nth_back(1).unwrap_or_default().into_owned()
}

/// Sets labels whose keys share a `prefix`.
fn set_labels(object: &mut Value, prefix: &str, labels: &[(&str, &str)]) {
    labels.iter().for_each(|(name, value)| set_label(object, &format!("{prefix}/{name}"), *value));
}

/// The pods whose label `key` names `owner`.
fn labelled(key: &str, owner: &Value) -> Option<Selector> {
    Some(Selector::from_labels(&map! { key => owner.name() }))
}
