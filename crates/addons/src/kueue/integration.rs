//! The kinds that Kueue manages, and which objects of them (pkg/controller/jobs and pkg/controller/jobframework).

use podfate_cluster::{Cluster, Lookup};
use podfate_data::pod::controller_of;
use podfate_data::{Gvk, Value};

use super::config::Config;
use super::names::{ADMISSION_GATE, POD_SET, QUEUE_NAME};

/// Kueue gives up on a longer chain of owners (`managedOwnersChainLimit`).
const MOST_OWNERS: usize = 10;

/// Where a kind keeps its pods.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Job,
    JobSet,
    TrainJob,
    /// A training job: the field with its replica specs, and their types in Kueue's order.
    Replicas(&'static str, &'static [&'static str]),
    /// The path of its RayCluster's spec.
    Ray(&'static str),
    Pod,
    Deployment,
    StatefulSet,
    LeaderWorkerSet,
    /// podfate does not know its pod sets.
    Opaque,
}

pub(super) struct Integration {
    pub(super) group: &'static str,
    pub(super) kind: &'static str,
    /// Its name in `integrations.frameworks`.
    pub(super) framework: &'static str,
    pub(super) shape: Shape,
    /// The keys down to the map that has the field `suspend`. Kinds without one are held by gating their pods.
    suspend_in: Option<&'static [&'static str]>,
}

const fn suspended(framework: &'static str, group: &'static str, kind: &'static str, shape: Shape) -> Integration {
    let holder: &[&str] = if matches!(shape, Shape::Replicas(..)) { &["spec", "runPolicy"] } else { &["spec"] };
    Integration { group, kind, framework, shape, suspend_in: Some(holder) }
}

const fn gated(framework: &'static str, group: &'static str, kind: &'static str, shape: Shape) -> Integration {
    Integration { group, kind, framework, shape, suspend_in: None }
}

const KUBEFLOW: &str = "kubeflow.org";
const MASTER_AND_WORKERS: &[&str] = &["Master", "Worker"];
const TENSORFLOW: &[&str] = &["Chief", "Master", "PS", "Worker", "Evaluator"];

pub(super) static ALL: [Integration; 18] = [
    suspended("batch/job", "batch", "Job", Shape::Job),
    gated("pod", "", "Pod", Shape::Pod),
    gated("deployment", "apps", "Deployment", Shape::Deployment),
    gated("statefulset", "apps", "StatefulSet", Shape::StatefulSet),
    gated(
        "leaderworkerset.x-k8s.io/leaderworkerset",
        "leaderworkerset.x-k8s.io",
        "LeaderWorkerSet",
        Shape::LeaderWorkerSet,
    ),
    suspended("jobset.x-k8s.io/jobset", "jobset.x-k8s.io", "JobSet", Shape::JobSet),
    suspended("trainer.kubeflow.org/trainjob", "trainer.kubeflow.org", "TrainJob", Shape::TrainJob),
    suspended("kubeflow.org/mpijob", KUBEFLOW, "MPIJob", Shape::Replicas("mpiReplicaSpecs", &["Launcher", "Worker"])),
    suspended("kubeflow.org/jaxjob", KUBEFLOW, "JAXJob", Shape::Replicas("jaxReplicaSpecs", &["Worker"])),
    suspended(
        "kubeflow.org/paddlejob",
        KUBEFLOW,
        "PaddleJob",
        Shape::Replicas("paddleReplicaSpecs", MASTER_AND_WORKERS),
    ),
    suspended(
        "kubeflow.org/pytorchjob",
        KUBEFLOW,
        "PyTorchJob",
        Shape::Replicas("pytorchReplicaSpecs", MASTER_AND_WORKERS),
    ),
    suspended("kubeflow.org/tfjob", KUBEFLOW, "TFJob", Shape::Replicas("tfReplicaSpecs", TENSORFLOW)),
    suspended(
        "kubeflow.org/xgboostjob",
        KUBEFLOW,
        "XGBoostJob",
        Shape::Replicas("xgbReplicaSpecs", MASTER_AND_WORKERS),
    ),
    suspended("ray.io/raycluster", "ray.io", "RayCluster", Shape::Ray("/spec")),
    suspended("ray.io/rayjob", "ray.io", "RayJob", Shape::Ray("/spec/rayClusterSpec")),
    Integration {
        suspend_in: Some(&["spec", "rayClusterConfig"]),
        ..suspended("ray.io/rayservice", "ray.io", "RayService", Shape::Ray("/spec/rayClusterConfig"))
    },
    suspended("sparkoperator.k8s.io/sparkapplication", "sparkoperator.k8s.io", "SparkApplication", Shape::Opaque),
    suspended("workload.codeflare.dev/appwrapper", "workload.codeflare.dev", "AppWrapper", Shape::Opaque),
];

impl Integration {
    /// The integration for an object or an owner reference, whether it is on or not.
    pub(super) fn of(object: &Value) -> Option<&'static Integration> {
        let (kind, api_version) = (object["kind"].str(), object["apiVersion"].str());
        let integration = ALL.iter().find(|integration| integration.kind == kind)?;
        let group = &api_version[..api_version.bytes().position(|byte| byte == b'/').unwrap_or(0)];
        (group == integration.group).then_some(integration)
    }

    /// As [`Integration::of`], if it is on. The integrations that gate pods switch on that of pods.
    pub(super) fn enabled(config: &Config, object: &Value) -> Option<&'static Integration> {
        let is_implied = || ALL.iter().any(|other| other.gates_pods() && config.integrates(other.framework));
        Integration::of(object).filter(|it| config.integrates(it.framework) || it.shape == Shape::Pod && is_implied())
    }

    pub(super) fn gates_pods(&self) -> bool {
        self.suspend_in.is_none()
    }

    pub(super) fn is_suspended(&self, object: &Value) -> bool {
        match self.suspend_in {
            Some(keys) => keys.iter().fold(object, |holder, key| &holder[*key])["suspend"].is_true(),
            None => object["spec"]["schedulingGates"].items().iter().any(|gate| gate["name"] == ADMISSION_GATE),
        }
    }

    /// The map that has `suspend` and `managedBy`, which is made if it is missing.
    pub(super) fn policy_mut<'a>(&self, object: &'a mut Value) -> Option<&'a mut Value> {
        Some(self.suspend_in?.iter().fold(object, |holder, key| holder.entry(key)))
    }
}

/// Whether the controller of `object` is of a kind that Kueue manages.
pub(super) fn has_integrated_owner(config: &Config, object: &Value) -> bool {
    controller_of(object)
        .is_some_and(|owner| Integration::enabled(config, owner).is_some() || config.is_external(owner))
}

/// Whether Kueue admits `object` as part of one of its owners (`FindAncestorJobManagedByKueue`). `known` are the owners
/// that the cluster may not hold yet.
pub(super) fn has_managed_owner(config: &Config, cluster: &Cluster, object: &Value, known: &[Value]) -> bool {
    let mut current = object.clone();
    for _ in 0..MOST_OWNERS {
        let Some(reference) = controller_of(&current) else { return false };
        let is_external = config.is_external(reference);
        if Integration::of(reference).is_none() && reference["kind"] != "ReplicaSet" && !is_external {
            return false;
        }
        let is_it = |owner: &&Value| owner["kind"] == reference["kind"] && reference["name"] == owner.name();
        let stored = || cluster.get(&Gvk::of(reference).group_kind(), object.namespace(), reference["name"].str());
        let Lookup::Present(owner) = known.iter().find(is_it).cloned().map_or_else(stored, Lookup::Present) else {
            // Kueue labels the pods of what it has admitted.
            return [object, &object["spec"]["template"]].iter().any(|pod| pod.labels().has(POD_SET));
        };
        let is_integrated = is_external || Integration::enabled(config, &owner).is_some();
        if is_integrated && (config.manages_unlabelled() || !owner.labels()[QUEUE_NAME].is_empty()) {
            return true;
        }
        current = owner;
    }
    false
}

/// Whether Kueue holds `object` until its own Workload is admitted (`WorkloadShouldBeSuspended`).
pub(super) fn is_held(config: &Config, cluster: &Cluster, object: &Value, owners: &[Value]) -> bool {
    let is_wanted = !object.labels()[QUEUE_NAME].is_empty()
        || config.manages_unlabelled() && config.manages_namespace(cluster, object.namespace());
    is_wanted && !has_managed_owner(config, cluster, object, owners)
}
