//! The types of the fields that the models read as counts, flags and lists. A definition refuses any other type, and
//! without one a model would take the field to be unset.

use podfate_data::{Gvk, Pointer, Value};
use podfate_finding::{Finding, Id};

/// Paths, apart by spaces. `*` is each field of a map, and `[]` each item of a list. A path ends in `#` for an
/// integer, `?` for a boolean, or `[]`.
type Paths = &'static str;

const JOB_SET: Paths = "suspend? network.enableDNSHostnames? network.publishNotReadyAddresses? coordinator.jobIndex# \
    coordinator.podIndex# failurePolicy.maxRestarts# failurePolicy.rules.[].targetReplicatedJobs.[] \
    failurePolicy.rules.[].onJobFailureReasons.[] successPolicy.targetReplicatedJobs.[] \
    volumeClaimPolicies.[].templates.[] replicatedJobs.[].replicas# replicatedJobs.[].dependsOn.[] \
    replicatedJobs.[].template.spec.parallelism# replicatedJobs.[].template.spec.completions#";
const LEADER_WORKER_SET: Paths = "replicas# leaderWorkerTemplate.size# leaderWorkerTemplate.subGroupPolicy.subGroupSize# \
    leaderWorkerTemplate.volumeClaimTemplates.[] rolloutStrategy.rollingUpdateConfiguration.partition#";
const RAY_CLUSTER: Paths = "suspend? enableInTreeAutoscaling? autoscalerOptions.idleTimeoutSeconds# \
    workerGroupSpecs.[].replicas# workerGroupSpecs.[].minReplicas# workerGroupSpecs.[].maxReplicas# \
    workerGroupSpecs.[].numOfHosts# workerGroupSpecs.[].idleTimeoutSeconds# workerGroupSpecs.[].suspend?";
const RAY_JOB: Paths = "suspend? shutdownAfterJobFinishes? ttlSecondsAfterFinished# backoffLimit# \
    submitterConfig.backoffLimit# deletionStrategy.deletionRules.[].condition.ttlSeconds#";
const TRAIN_JOB: Paths = "suspend? trainer.numNodes# trainer.env.[] trainer.args.[] trainer.command.[] \
    runtimePatches.[] podTemplateOverrides.[].targetJobs.[]";
const TRAINING: Paths = "runPolicy.suspend? runPolicy.schedulingPolicy.minAvailable# slotsPerWorker# \
    runLauncherAsWorker? elasticPolicy.minReplicas# elasticPolicy.maxReplicas# jaxReplicaSpecs.*.replicas# \
    mpiReplicaSpecs.*.replicas# mxReplicaSpecs.*.replicas# paddleReplicaSpecs.*.replicas# \
    pytorchReplicaSpecs.*.replicas# tfReplicaSpecs.*.replicas# xgbReplicaSpecs.*.replicas#";
const VOLCANO_JOB: Paths = "minAvailable# maxRetry# volumes.[] plugins.*.[] policies.[].exitCode# tasks.[].replicas# \
    tasks.[].minAvailable# tasks.[].policies.[].exitCode# tasks.[].dependsOn.name.[] \
    tasks.[].partitionPolicy.partitionSize# tasks.[].partitionPolicy.minPartitions#";
const SPARK: Paths = "suspend? volumes.[] imagePullSecrets.[] executor.instances# dynamicAllocation.enabled? \
    dynamicAllocation.initialExecutors# dynamicAllocation.minExecutors# dynamicAllocation.maxExecutors#";
const SPARK_POD: Paths = "cores# gpu.quantity# sidecars.[] initContainers.[] tolerations.[] volumeMounts.[] env.[]";
const COMPONENT: Paths = "minReplicas# maxReplicas# scaleTarget# containers.[] storageUris.[] \
    workerSpec.pipelineParallelSize# workerSpec.tensorParallelSize#";
const KNATIVE: Paths = "traffic.[].percent# template.spec.timeoutSeconds# template.spec.containerConcurrency# \
    template.spec.containers.[].ports.[].containerPort# template.spec.volumes.[]";
const ROLLOUT: Paths = "replicas# paused? strategy.canary.steps.[].setWeight# strategy.canary.dynamicStableScale? \
    strategy.canary.minPodsPerReplicaSet# strategy.canary.trafficRouting.maxTrafficWeight# \
    strategy.canary.steps.[].setCanaryScale.replicas# strategy.canary.steps.[].setCanaryScale.weight# \
    strategy.blueGreen.previewReplicaCount#";
const WORKFLOW: Paths = "parallelism# suspend? volumes.[] volumeClaimTemplates.[] arguments.parameters.[] \
    workflowTemplateRef.clusterScope? templates.[].parallelism# templates.[].daemon? templates.[].steps.[] \
    templates.[].dag.tasks.[].dependencies.[] templates.[].sidecars.[] templates.[].initContainers.[]";
const TASK: Paths = "params.[] steps.[] sidecars.[] volumes.[] workspaces.[].optional?";
const PIPELINE: Paths = "params.[] workspaces.[].optional? finally.[] tasks.[].runAfter.[] tasks.[].when.[]";

/// The paths of a kind, each set with the field that it lies under.
fn paths_of(gvk: &Gvk) -> &'static [(&'static str, Paths)] {
    match (gvk.group.as_str(), gvk.kind.as_str()) {
        ("argoproj.io", "CronWorkflow") => &[("/spec", "suspend?"), ("/spec/workflowSpec", WORKFLOW)],
        ("argoproj.io", "Rollout") => &[("/spec", ROLLOUT)],
        ("argoproj.io", "Workflow") => &[("/spec", WORKFLOW)],
        ("batch.volcano.sh", _) => &[("/spec", VOLCANO_JOB)],
        ("jobset.x-k8s.io", _) => &[("/spec", JOB_SET)],
        ("kubeflow.org", _) => &[("/spec", TRAINING)],
        ("leaderworkerset.x-k8s.io", _) => &[("/spec", LEADER_WORKER_SET)],
        ("ray.io", "RayCluster") => &[("/spec", RAY_CLUSTER)],
        ("ray.io", "RayJob") => &[("/spec", RAY_JOB), ("/spec/rayClusterSpec", RAY_CLUSTER)],
        ("ray.io", "RayService") => {
            &[("/spec", "rayClusterDeletionDelaySeconds#"), ("/spec/rayClusterConfig", RAY_CLUSTER)]
        }
        ("serving.knative.dev", _) => &[("/spec", KNATIVE)],
        ("serving.kserve.io", _) => {
            &[("/spec/predictor", COMPONENT), ("/spec/transformer", COMPONENT), ("/spec/explainer", COMPONENT)]
        }
        ("sparkoperator.k8s.io", _) => &[("/spec", SPARK), ("/spec/driver", SPARK_POD), ("/spec/executor", SPARK_POD)],
        ("tekton.dev", _) => &[
            ("/spec", "params.[] workspaces.[] stepSpecs.[] taskRunSpecs.[]"),
            ("/spec/taskSpec", TASK),
            ("/spec/pipelineSpec", PIPELINE),
        ],
        ("trainer.kubeflow.org", _) => &[("/spec", TRAIN_JOB)],
        _ => &[],
    }
}

/// An error for each of those fields of `object` that has another type.
pub(super) fn faults(object: &Value) -> Vec<Finding> {
    let mut faults = Vec::new();
    for (root, paths) in paths_of(&Gvk::of(object)) {
        let root = Pointer::new(*root);
        let Some(holder) = root.find(object) else { continue };
        paths.split(' ').for_each(|path| check(holder, path, &|| root.clone(), &mut faults));
    }
    let error = |(path, wanted, found): (Pointer, &str, &str)| {
        let message = format!("{} must be {wanted}, and is {found}", path.to_field_path());
        Finding::error(Id::InvalidObject, message).at(path, format!("must be {wanted}"))
    };
    faults.into_iter().map(error).collect()
}

type Fault = (Pointer, &'static str, &'static str);

/// Holds `value`, which is at `place`, to the `rest` of a path.
fn check(value: &Value, rest: &str, place: &dyn Fn() -> Pointer, faults: &mut Vec<Fault>) {
    let (step, rest) = match rest.split_once('.') {
        Some(split) => split,
        None if rest.len() > 1 && rest.ends_with(['#', '?']) => rest.split_at(rest.len() - 1),
        None => (rest, ""),
    };
    let wanted = match (step, value) {
        ("", _) | (_, Value::Null) | ("#", Value::Int(_)) | ("?", Value::Bool(_)) => return,
        ("#", _) => "an integer",
        ("?", _) => "a boolean",
        ("[]", Value::List(items)) => {
            return items.iter().enumerate().for_each(|(at, item)| check(item, rest, &|| place().index(at), faults));
        }
        ("[]", _) => "a list",
        ("*", Value::Map(_)) => {
            return value.entries().iter().for_each(|(key, inner)| check(inner, rest, &|| place().key(key), faults));
        }
        (_, Value::Map(_)) => return check(&value[step], rest, &|| place().key(step), faults),
        _ => "a map",
    };
    let found = match value {
        Value::Bool(_) => "a boolean",
        Value::Str(_) => "a string",
        Value::List(_) => "a list",
        Value::Map(_) => "a map",
        _ => "a number",
    };
    let fault = (place(), wanted, found);
    if !faults.contains(&fault) {
        faults.push(fault);
    }
}
