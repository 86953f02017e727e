//! What Kueue's mutating webhooks do to a job or pod (`Default`, pkg/controller/jobs).

use podfate_admission::stage::Request;
use podfate_cluster::{Cluster, generated};
use podfate_data::{Value, map};
use podfate_workload::child::set_label;

use crate::kueue::config::Config;
use crate::kueue::integration::{Integration, Shape, has_integrated_owner, has_managed_owner, is_held};
use crate::kueue::names::*;
use crate::kueue::{pod_sets, queues};

const INDEX_OFFSET: &str = "kueue.x-k8s.io/pod-index-offset";

pub(super) fn apply(config: &Config, request: &Request, integration: &Integration, job: &mut Value) {
    let cluster = request.cluster;
    let parent = job["spec"]["template"].annotations()[SUSPENDING_PARENT].as_str();
    match integration.shape {
        Shape::Pod => return pod(config, request, job),
        Shape::StatefulSet if parent.is_some_and(|parent| parent != integration.framework) => return,
        _ => {}
    }
    if !has_integrated_owner(config, job) {
        default_labels(config, cluster, job);
    }
    if is_held(config, cluster, job, request.owners) {
        match integration.policy_mut(job) {
            Some(policy) => policy.set("suspend", true),
            None => mark_templates(config, integration, job),
        }
    }
    if goes_to_another_cluster(cluster, job)
        && let Some(policy) = integration.policy_mut(job).filter(|_| integration.kind != "RayService")
    {
        policy.set_default("managedBy", MULTI_KUEUE);
    }
    if matches!(integration.kind, "Job" | "RayCluster") && is_elastic(config, job) {
        for set in pod_sets::of(integration, job) {
            set.path.find_mut(job).into_iter().for_each(|template| add_gate(template, ELASTIC));
        }
    }
    if job["spec"]["runLauncherAsWorker"].is_true()
        && let [launcher, workers] = &pod_sets::of(integration, job)[..]
        && config.is_topology_aware()
        && !launcher.template.annotations().has(POD_SET_GROUP)
    {
        workers.path.find_mut(job).into_iter().for_each(|template| annotate(template, INDEX_OFFSET, "1"));
    }
    if integration.shape == Shape::TrainJob {
        let runtime = map! { "template" => map! { "spec" => Value::from(podfate_data::Map::new()) } };
        let patch = map! { "manager" => "kueue.x-k8s.io/manager", "trainingRuntimeSpec" => runtime };
        job.entry("spec").entry("runtimePatches").push(patch);
    }
}

pub(super) fn is_elastic(config: &Config, job: &Value) -> bool {
    job.annotations()[ELASTIC] == "true" && config.gate("ElasticJobsViaWorkloadSlices", true)
}

pub(super) fn has_default_queue(cluster: &Cluster, namespace: &str) -> bool {
    cluster.get(&LOCAL_QUEUE, namespace, "default").present().is_some()
}

fn default_labels(config: &Config, cluster: &Cluster, job: &mut Value) {
    let namespace = job.namespace();
    if job.labels()[QUEUE_NAME].is_empty()
        && has_default_queue(cluster, namespace)
        && config.manages_namespace(cluster, namespace)
    {
        set_label(job, QUEUE_NAME, "default");
    }
    if config.gate("WorkloadPriorityClassDefaulting", false)
        && job.labels()[PRIORITY_CLASS].is_empty()
        && cluster.get(&WORKLOAD_PRIORITY_CLASS, "", "default").present().is_some()
    {
        set_label(job, PRIORITY_CLASS, "default");
    }
}

/// Whether its ClusterQueue has a MultiKueue check.
fn goes_to_another_cluster(cluster: &Cluster, job: &Value) -> bool {
    if cluster.all(&ADMISSION_CHECK).is_empty() {
        return false;
    }
    let local = cluster.get(&LOCAL_QUEUE, job.namespace(), job.labels()[QUEUE_NAME].str()).present();
    let queue = local.and_then(|local| cluster.get(&CLUSTER_QUEUE, "", local["spec"]["clusterQueue"].str()).present());
    queue.is_some_and(|queue| {
        queues::checks(&queue).iter().any(|check| queues::controller(cluster, check) == MULTI_KUEUE)
    })
}

/// Marks the pod templates of a kind that cannot be suspended, so that its pods are gated.
fn mark_templates(config: &Config, integration: &Integration, job: &mut Value) {
    let labels = job.labels().clone();
    for set in pod_sets::of(integration, job) {
        let Some(template) = set.path.find_mut(job) else { continue };
        annotate(template, SUSPENDING_PARENT, integration.framework);
        match integration.shape {
            Shape::Deployment => set_label(template, MANAGED, "true"),
            Shape::LeaderWorkerSet => annotate(template, "kueue.x-k8s.io/pod-group-serving", "true"),
            _ => continue,
        }
        for key in [QUEUE_NAME, PRIORITY_CLASS].into_iter().filter(|key| !labels[*key].is_empty()) {
            set_label(template, key, &labels[key]);
        }
        if set.name == "worker" && config.is_topology_aware() && !template.annotations().has(POD_SET_GROUP) {
            annotate(template, INDEX_OFFSET, "1");
        }
    }
}

fn pod(config: &Config, request: &Request, pod: &mut Value) {
    let cluster = request.cluster;
    if !pod.annotations().has(SUSPENDING_PARENT) {
        if !config.integrates("pod")
            || !config.manages_namespace(cluster, pod.namespace())
            || !config.selects_pod(cluster, pod)
            || has_managed_owner(config, cluster, pod, request.owners)
        {
            return;
        }
        default_labels(config, cluster, pod);
        if pod.labels()[QUEUE_NAME].is_empty() && !config.manages_unlabelled() {
            return;
        }
        set_label(pod, MANAGED, "true");
        add_finalizer(pod, MANAGED);
    }
    add_gate(pod, ADMISSION_GATE);
    if config.is_topology_aware() {
        if let Some(key) = pod.annotations()["kueue.x-k8s.io/pod-group-pod-index-label"].as_str() {
            let index = pod.labels()[key].text();
            set_label(pod, "kueue.x-k8s.io/pod-group-pod-index", index);
        }
        add_gate(pod, TOPOLOGY_GATE);
    }
    if !pod.annotations().has(ROLE_HASH) {
        // A stand-in of the usual form: Kueue hashes the pod as Go serializes it.
        let hash = generated::number(&[&pod["spec"]["containers"].to_string()]);
        annotate(pod, ROLE_HASH, &format!("{:08x}", hash & 0xffff_ffff));
    }
}

fn annotate(object: &mut Value, key: &str, value: &str) {
    object.entry("metadata").entry("annotations").set(key, value);
}

fn add_gate(pod: &mut Value, name: &str) {
    if pod["spec"]["schedulingGates"].items().iter().all(|gate| gate["name"] != name) {
        pod.entry("spec").entry("schedulingGates").push(map! { "name" => name });
    }
}

pub(super) fn add_finalizer(object: &mut Value, name: &str) {
    if object["metadata"]["finalizers"].strs().all(|finalizer| finalizer != name) {
        object.entry("metadata").entry("finalizers").push(name);
    }
}
