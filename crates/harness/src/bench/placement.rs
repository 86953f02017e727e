//! Distinct pods among many nodes and bound pods. It runs the engine in process, to leave loading out.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use podfate_cluster::{Builder, Settings, User};
use podfate_data::{Value, map};
use podfate_engine::Engine;
use podfate_engine::fate::Question;
use podfate_finding::Verdict;
use rayon::prelude::*;

use super::Bench;

const PODS_PER_NODE: usize = 30;
const REPLICAS: usize = 10;
const NAMESPACES: usize = 20;
const POOLS: usize = 10;
const HOST: &str = "kubernetes.io/hostname";
const ZONE: &str = "topology.kubernetes.io/zone";

pub fn run(bench: &Bench) -> Result<()> {
    let pods: Vec<Value> = (0..(1000 * bench.percent / 100).max(20)).map(candidate).collect();
    let most = (5000 * bench.percent / 100).max(100);
    println!("{} pods through admission and placement, after loading. The time includes the indexes.\n", pods.len());
    println!("| nodes | bound pods | time | fit no node |\n|--:|--:|--:|--:|");
    let mut times = Vec::new();
    for nodes in [most / 10, most] {
        let (time, pending) = place_all(&cluster(nodes)?, &pods)?;
        println!("| {nodes} | {} | {time:.2?} | {pending} |", nodes * PODS_PER_NODE);
        times.push(time);
    }
    println!("\nTen times the cluster takes {:.1} times as long.", times[1].div_duration_f64(times[0]));
    Ok(())
}

fn place_all(cluster: &Engine, pods: &[Value]) -> Result<(Duration, usize)> {
    let (user, start) = (User::admin(), Instant::now());
    let judge = |object| podfate_engine::judge(cluster, Question { object, old: None, user: &user }).verdict();
    let verdicts: Vec<Verdict> = pods.par_iter().map(judge).collect();
    let time = start.elapsed();
    let count = |wanted| verdicts.iter().filter(|verdict| **verdict == wanted).count();
    let (placed, pending) = (count(Verdict::Passes), count(Verdict::Unschedulable));
    ensure!(placed + pending == pods.len(), "some pods never reached the scheduler");
    ensure!(placed > 0 && pending > 0, "{placed} of {} pods fit, which shows nothing", pods.len());
    Ok((time, pending))
}

fn cluster(nodes: usize) -> Result<Engine> {
    let mut builder = Builder::new(Settings::default(), podfate_engine::kinds());
    let bound = (0..nodes * PODS_PER_NODE).into_par_iter().map(|index| bound(index, nodes));
    let objects = (0..nodes).into_par_iter().map(node).chain(bound);
    let stored: Result<Vec<_>, _> = objects.map(|object| builder.stored_form(object)).collect();
    stored.map_err(|defect| anyhow!(defect.message))?.into_iter().for_each(|object| builder.add(object));
    Ok(Engine::new(builder.build(), Default::default())?)
}

/// The first pool is tainted, and has the GPUs.
fn node(index: usize) -> Value {
    let (name, pool) = (format!("node-{index}"), index % POOLS);
    let labels = map! { HOST => name.clone(), ZONE => format!("zone-{}", index % 3), "pool" => format!("pool-{pool}") };
    let mut allocatable = map! { "cpu" => "16", "memory" => "64Gi", "pods" => "110" };
    let mut spec = map! {};
    if pool == 0 {
        allocatable.set("nvidia.com/gpu", "4");
        spec.entry("taints").push(map! { "key" => "gpu", "effect" => "NoSchedule" });
    }
    let (metadata, status) = (map! { "name" => name, "labels" => labels }, map! { "allocatable" => allocatable });
    map! { "apiVersion" => "v1", "kind" => "Node", "metadata" => metadata, "spec" => spec, "status" => status }
}

fn pod(name: String, app: usize, cpu: usize) -> Value {
    let labels = map! { "app" => format!("app-{app}"), "tier" => format!("tier-{}", app % 3) };
    let metadata = map! { "name" => name, "namespace" => format!("team-{}", app % NAMESPACES), "labels" => labels };
    let resources = map! { "requests" => map! { "cpu" => format!("{cpu}m"), "memory" => "1Gi" } };
    let container = map! { "name" => "main", "image" => "app", "resources" => resources };
    map! { "apiVersion" => "v1", "kind" => "Pod", "metadata" => metadata, "spec" => map! { "containers" => vec![container] } }
}

fn term(pod: &Value, label: &str, topology_key: &str) -> Value {
    let selector = map! { "matchLabels" => map! { label => &pod.labels()[label] } };
    map! { "labelSelector" => selector, "topologyKey" => topology_key }
}

fn require(pod: &mut Value, affinity: &str, term: Value) {
    pod.entry("spec")
        .entry("affinity")
        .entry(affinity)
        .entry("requiredDuringSchedulingIgnoredDuringExecution")
        .push(term);
}

/// A third of the apps keep their replicas apart, and a fifth label each with its name, as a StatefulSet does.
fn bound(index: usize, nodes: usize) -> Value {
    let app = index / REPLICAS;
    let mut pod = pod(format!("bound-{index}"), app, 100 + app % 400);
    pod.entry("spec").set("nodeName", format!("node-{}", index % nodes));
    if app.is_multiple_of(3) {
        let apart = term(&pod, "app", HOST);
        require(&mut pod, "podAntiAffinity", apart);
    }
    if app.is_multiple_of(5) {
        pod.entry("metadata").entry("labels").set("pod-name", format!("bound-{index}"));
    }
    pod
}

/// No two ask for the same, and the larger ones fit nowhere.
fn candidate(index: usize) -> Value {
    let mut pod = pod(format!("new-{index}"), index, 100 + index * 1009 % 14_000);
    let (by_app, by_tier) = (term(&pod, "app", HOST), term(&pod, "tier", ZONE));
    let spec = pod.entry("spec");
    match index % 5 {
        0 => spec.set("nodeSelector", map! { "pool" => format!("pool-{}", index / 5 % POOLS) }),
        1 => {
            spec.entry("tolerations").push(map! { "key" => "gpu", "operator" => "Exists" });
            for container in spec.items_of_mut("containers") {
                container.entry("resources").entry("limits").set("nvidia.com/gpu", "1");
            }
        }
        2 => {
            let mut spread = by_tier;
            spread.set("maxSkew", 5);
            spread.set("whenUnsatisfiable", "DoNotSchedule");
            spec.entry("topologySpreadConstraints").push(spread);
        }
        3 => require(&mut pod, "podAffinity", by_tier),
        _ => require(&mut pod, "podAntiAffinity", by_app),
    }
    pod
}
