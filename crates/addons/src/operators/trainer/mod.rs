//! Kubeflow Trainer v2.3.0 (github.com/kubeflow/trainer, pkg/runtime): a TrainJob is its runtime's JobSet, with the
//! job's settings laid over it.

mod build;
mod patches;
mod webhooks;

use podfate_cluster::{Cluster, KindInfo, Lookup, Role};
use podfate_data::{GroupKind, Value};
use podfate_finding::{Finding, Id, Place};
use podfate_workload::{Context, Idle, Reconciled};

use super::{Operator, Review};

pub(super) const OPERATOR: Operator = Operator {
    kinds: &[(GROUP, "TrainJob"), (GROUP, CLUSTER_RUNTIME), (GROUP, RUNTIME)],
    reconcile,
    reads: &[
        KindInfo::cluster(GROUP, CLUSTER_RUNTIME, Role::Setting, &[]),
        KindInfo::namespaced(GROUP, RUNTIME, Role::Setting, &[]),
    ],
    webhooks: webhooks::ALL,
    marks: &["trainer"],
    ..Operator::BARE
};

const GROUP: &str = "trainer.kubeflow.org";
const CLUSTER_RUNTIME: &str = "ClusterTrainingRuntime";
const RUNTIME: &str = "TrainingRuntime";
const PRODUCT: &str = "Trainer";
const CREATOR: &str = "system:serviceaccount:kubeflow-system:kubeflow-trainer-controller-manager";
const JOBS: &str = "/spec/template/spec/replicatedJobs";
/// The name of the container that trains, and of the job that holds MPI's workers.
const NODE: &str = "node";
/// Each initializer's field in a TrainJob, and the name of its step, job and container.
const INITIALIZERS: [(&str, &str); 2] = [("dataset", "dataset-initializer"), ("model", "model-initializer")];

fn reconcile(context: &Context, job: &Value, old: Option<&Value>) -> Reconciled {
    if job["kind"] != "TrainJob" {
        return Reconciled { findings: defects(job, |path| Place::field(path, "")), ..Reconciled::default() };
    }
    let mut review = Review::new(context.cluster, old);
    let mut reconciled = Reconciled::default();
    match runtime_of(context.cluster, job) {
        Lookup::Present(runtime) => {
            reconciled.findings = defects(&runtime, |path| Place::of(&runtime, path, ""));
            if reconciled.findings.is_empty() {
                reconciled.children = build::children(&mut review, job, &runtime);
            }
        }
        Lookup::Absent => webhooks::refuse_for_runtime(&mut review, job),
        Lookup::Unknown => {
            let (kind, name) = (runtime_kind(job).kind, job["spec"]["runtimeRef"]["name"].str());
            let gap = Finding::gap(
                Id::PodTemplateUnknown,
                format!("its pods come from the {kind} {name}, which was not given"),
            )
            .at("/spec/runtimeRef", "")
            .help("Give the runtime with --cluster or among the inputs, or pass --assume-pass TrainJob.");
            review.add(gap.waived_by("TrainJob", "the pods of a TrainJob run"));
        }
    }
    let is_foreign =
        job["spec"]["managedBy"].as_str().is_some_and(|it| it != "trainer.kubeflow.org/trainjob-controller");
    let foreign = Idle::when(is_foreign, "another controller manages it", "/spec/managedBy");
    reconciled.children.iter_mut().for_each(|child| child.idle.clone_from(&foreign));
    reconciled.findings.extend(review.findings(Id::OperatorRefuses, PRODUCT, job));
    reconciled
}

fn runtime_kind(job: &Value) -> GroupKind {
    let reference = &job["spec"]["runtimeRef"];
    let [group, kind] = [("apiGroup", GROUP), ("kind", CLUSTER_RUNTIME)]
        .map(|(field, usual)| reference[field].as_str().unwrap_or(usual).into());
    GroupKind { group, kind }
}

fn is_runtime(kind: &GroupKind) -> bool {
    kind.group == GROUP && (kind.kind == CLUSTER_RUNTIME || kind.kind == RUNTIME)
}

fn runtime_of(cluster: &Cluster, job: &Value) -> Lookup {
    let kind = runtime_kind(job);
    let namespace = if kind.kind == RUNTIME { job.namespace() } else { "" };
    if is_runtime(&kind) {
        cluster.get(&kind, namespace, job["spec"]["runtimeRef"]["name"].str())
    } else {
        Lookup::Absent
    }
}

fn jobs(runtime: &Value) -> &[Value] {
    runtime["spec"]["template"]["spec"]["replicatedJobs"].items()
}

/// The part of a TrainJob that a replicated job carries out: `trainer`, or an initializer.
fn step(replicated: &Value) -> &str {
    replicated["template"].labels()["trainer.kubeflow.org/trainjob-ancestor-step"].str()
}

fn pod_spec(replicated: &Value) -> &Value {
    &replicated["template"]["spec"]["template"]["spec"]
}

/// The container that a step's settings go to, if the step is one of Trainer's.
fn container_of(step: &str) -> Option<&str> {
    if step == "trainer" { Some(NODE) } else { INITIALIZERS.iter().any(|(_, name)| *name == step).then_some(step) }
}

/// What keeps any TrainJob from running on `runtime`. `place` makes the place of one of its fields.
fn defects(runtime: &Value, place: impl Fn(&str) -> Place) -> Vec<Finding> {
    let mut found = Vec::new();
    if jobs(runtime).is_empty() {
        found.push((JOBS.to_owned(), "has no list of replicatedJobs".to_owned()));
    }
    let nodes = &runtime["spec"]["mlPolicy"]["numNodes"];
    if !nodes.is_null() && nodes.as_int().is_none() {
        found.push(("/spec/mlPolicy/numNodes".into(), "has a numNodes that is no whole number".into()));
    }
    for (index, job) in jobs(runtime).iter().enumerate() {
        let (name, containers) = (job["name"].str(), pod_spec(job)["containers"].items());
        let path = format!("{JOBS}/{index}/template/spec/template/spec/containers");
        match container_of(step(job)) {
            _ if name.is_empty() => found.push((format!("{JOBS}/{index}"), "has a job without a name".into())),
            _ if containers.is_empty() => found.push((path, format!("has no containers in its job {name}"))),
            Some(wanted) if containers.iter().all(|container| container["name"] != wanted) => {
                found.push((path, format!("has no container named {wanted} in its job {name}")));
            }
            _ => {}
        }
    }
    let error = |(path, what): (String, String)| {
        let message = format!("the {} {} {what}", runtime["kind"].str(), runtime.name());
        Finding::error(Id::OperatorRefuses, message).placed(place(&path))
    };
    found.into_iter().map(error).collect()
}
