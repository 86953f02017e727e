//! `why` for one workload on a large control plane, beside `kubectl get pods -A`.

use std::process::Command;

use anyhow::{Result, ensure};
use podfate_data::{Value, Version, map};
use rayon::prelude::*;

use super::{Bench, inputs};
use crate::plane::{Plane, Scores};
use crate::suite::documents;

const PODS_PER_NODE: usize = 30;
const PODS_PER_NAMESPACE: usize = 300;
/// Every so many nodes have GPUs, and the first pod on each takes them all.
const GPU_NODES: usize = 10;
/// Each workload, with what the report must say of it.
const ASKED: [(&str, &str); 3] = [
    ("job/healthy", "runs, with 1 pod ready"),
    ("job/crashing", "oom-killed"),
    ("job/pending", "nvidia.com/gpu is held by"),
];
const STATUSES: &str = "
healthy: {phase: Running, conditions: [{type: Ready, status: 'True'}]}
crashing:
  phase: Running
  conditions: [{type: Ready, status: 'False'}]
  containerStatuses: [{name: main, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 137, reason: OOMKilled}}}]
";

pub fn run(bench: &Bench) -> Result<()> {
    let nodes = (500 * bench.percent / 100).max(GPU_NODES);
    let plane = Plane::start(Version::DEFAULT, &Plane::flags_for_speed())?;
    fill(&plane, nodes)?;

    let mut kubectl = plane.command("kubectl");
    kubectl.args(["get", "pods", "-A", "--cache-dir=kubectl-cache"]);
    let (theirs, listed) = bench.repeated(&kubectl)?;
    let pods = listed.lines().count() - 1;
    ensure!(pods == nodes * PODS_PER_NODE + ASKED.len(), "kubectl lists {pods} pods");
    println!("A control plane with {nodes} nodes and {pods} pods, on loopback.\n");
    println!("| | time | of kubectl's | peak memory |\n|---|--:|--:|--:|");
    println!("| `kubectl get pods -A` | {:.2?} | | {:.0} MB |", theirs.time, theirs.megabytes());
    for (name, words) in ASKED {
        let mut why = Command::new(&bench.podfate);
        why.args(["why", name, "-n", "team-0", "--kubeconfig"]).arg(plane.kubeconfig());
        let (ours, report) = bench.repeated(&why)?;
        ensure!(report.contains(words), "the report on {name} lacks {words:?}:\n{report}");
        println!(
            "| `podfate why {name}` | {:.2?} | {:.2} | {:.0} MB |",
            ours.time,
            ours.times(&theirs),
            ours.megabytes()
        );
    }
    Ok(())
}

fn fill(plane: &Plane, nodes: usize) -> Result<()> {
    let (client, statuses) = (plane.client(), documents(STATUSES)?.into_iter().next().unwrap_or_default());
    let store = |objects: Vec<Value>| objects.par_iter().try_for_each(|object| client.create(object).map(drop));
    let namespace = |team| map! { "apiVersion" => "v1", "kind" => "Namespace", "metadata" => map! { "name" => format!("team-{team}") } };
    store((0..=nodes * PODS_PER_NODE / PODS_PER_NAMESPACE).map(namespace).collect())?;
    store((0..nodes).map(node).collect())?;
    let templates = inputs::pods(nodes * PODS_PER_NODE)?.into_iter().enumerate();
    store(templates.map(|(index, template)| pod(index, nodes, &template)).collect())?;

    plane.start_only(&["job"])?;
    plane.start_preempting_scheduler(Scores::Unlogged)?;
    store(vec![job("healthy", 0), job("crashing", 0), job("pending", 8)])?;
    let pods = plane.wait("the scheduler's answers", || {
        let pods = client.list("/api/v1/namespaces/team-0/pods?labelSelector=job-name")?;
        let is_tried = |pod: &&Value| pod["status"].has("conditions");
        Ok((pods.iter().filter(is_tried).count() == ASKED.len()).then_some(pods))
    })?;
    for pod in &pods {
        if let Some(status) = statuses.get(pod.labels()["job-name"].str()) {
            client.merge(&(client.path(pod)? + "/status"), &map! { "status" => status })?.success()?;
        }
    }
    Ok(())
}

fn node(index: usize) -> Value {
    let name = format!("node-{index}");
    let mut size = map! { "cpu" => "192", "ephemeral-storage" => "2Ti", "memory" => "768Gi", "pods" => "110" };
    if index.is_multiple_of(GPU_NODES) {
        size.set("nvidia.com/gpu", "8");
    }
    let metadata = map! { "labels" => map! { "kubernetes.io/hostname" => name.as_str() }, "name" => name };
    map! { "apiVersion" => "v1", "kind" => "Node", "metadata" => metadata, "status" => map! { "allocatable" => &size, "capacity" => size } }
}

fn pod(index: usize, nodes: usize, template: &Value) -> Value {
    let mut pod = template.clone();
    pod.entry("metadata").set("namespace", format!("team-{}", index / PODS_PER_NAMESPACE));
    pod.entry("spec").set("nodeName", format!("node-{}", index % nodes));
    if index < nodes && index.is_multiple_of(GPU_NODES) {
        let first = pod.entry("spec").items_of_mut("containers").first_mut();
        first.into_iter().for_each(|container| container.set("resources", gpus(8)));
    }
    pod
}

fn gpus(count: i64) -> Value {
    if count == 0 {
        map! {}
    } else {
        map! { "limits" => map! { "nvidia.com/gpu" => count } }
    }
}

fn job(name: &str, count: i64) -> Value {
    let container = map! { "image" => "registry.example/train:1", "name" => "main", "resources" => gpus(count) };
    let pod = map! { "containers" => vec![container], "restartPolicy" => "OnFailure" };
    let metadata = map! { "name" => name, "namespace" => "team-0" };
    map! { "apiVersion" => "batch/v1", "kind" => "Job", "metadata" => metadata, "spec" => map! { "template" => map! { "spec" => pod } } }
}
