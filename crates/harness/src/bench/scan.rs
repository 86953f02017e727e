//! `scan` of a snapshot at Kubernetes' stated limit, beside one of a tenth of that.

use std::process::Command;

use anyhow::{Result, ensure};
use podfate::snapshot::{Header, State};
use podfate_data::{Value, map};

use super::measure::{Cost, print_table};
use super::{Bench, inputs};

const PODS_PER_NODE: usize = 30;
const REPLICAS: usize = 10;
const WORKLOADS_PER_NAMESPACE: usize = 30;

pub fn run(bench: &Bench) -> Result<()> {
    let nodes = (5000 * bench.percent / 100).max(100);
    let (small, large) = (scan(bench, nodes / 10)?, scan(bench, nodes)?);
    println!("Snapshots of {} and {nodes} nodes, from the start of the process to its end.\n", nodes / 10);
    print_table(&[("podfate scan", nodes / 10 * PODS_PER_NODE, small), ("podfate scan", nodes * PODS_PER_NODE, large)]);
    println!("Ten times the cluster takes {:.1} times as long.", large.times(&small));
    Ok(())
}

fn scan(bench: &Bench, nodes: usize) -> Result<Cost> {
    let workloads = nodes * PODS_PER_NODE / REPLICAS;
    let header = Header { server_version: "v1.34.0".into(), ..Header::default() };
    let path = bench.snapshot(State { header, objects: cluster(nodes, workloads)? })?;
    let mut command = Command::new(&bench.podfate);
    command.arg("scan").arg("--cluster").arg(&path);
    let (cost, report) = bench.repeated(&command)?;
    let summary = report.lines().last().unwrap_or_default();
    let is_mixed = summary.contains("denied") && summary.contains("passes");
    ensure!(summary.contains(&format!("workloads: {workloads},")) && is_mixed, "the scan shows nothing: {summary}");
    println!("{} MB: {summary}\n", path.metadata()?.len() / 1_000_000);
    Ok(cost)
}

pub fn cluster(nodes: usize, workloads: usize) -> Result<Vec<Value>> {
    let mut objects: Vec<_> = (0..nodes).map(node).collect();
    let restricted = inputs::restricted()?;
    for (index, template) in inputs::pods(workloads)?.iter().enumerate() {
        let namespace = format!("team-{}", index / WORKLOADS_PER_NAMESPACE);
        if index % WORKLOADS_PER_NAMESPACE == 0 {
            objects.extend(restricted.iter().cloned().map(|mut object| {
                let field = if object["kind"] == "Namespace" { "name" } else { "namespace" };
                object.entry("metadata").set(field, namespace.as_str());
                object
            }));
        }
        let (name, mut spec) = (format!("app-{index}"), template["spec"].clone());
        spec.remove("restartPolicy");
        let labels = map! { "app" => name.as_str() };
        let metadata =
            |name: &str| map! { "labels" => &labels, "name" => name, "namespace" => namespace.as_str(), "uid" => name };
        let set = map! {
            "replicas" => i64::try_from(REPLICAS)?,
            "selector" => map! { "matchLabels" => &labels },
            "template" => map! { "metadata" => map! { "labels" => &labels }, "spec" => &spec },
        };
        objects.push(
            map! { "apiVersion" => "apps/v1", "kind" => "ReplicaSet", "metadata" => metadata(&name), "spec" => set },
        );
        let owner = map! { "apiVersion" => "apps/v1", "controller" => true, "kind" => "ReplicaSet", "name" => name.as_str(), "uid" => name.as_str() };
        objects.extend((0..REPLICAS).map(|replica| {
            let mut pod = map! { "apiVersion" => "v1", "kind" => "Pod", "metadata" => metadata(&format!("{name}-{replica}")), "spec" => &spec };
            pod.entry("metadata").entry("ownerReferences").push(&owner);
            pod.entry("spec").set("nodeName", format!("node-{}", (index * REPLICAS + replica) % nodes));
            pod
        }));
    }
    Ok(objects)
}

fn node(index: usize) -> Value {
    let name = format!("node-{index}");
    let labels = map! { "kubernetes.io/hostname" => name.as_str(), "pool" => ["general", "memory"][index % 2], "topology.kubernetes.io/zone" => format!("zone-{}", index % 3) };
    let allocatable = map! { "cpu" => "192", "ephemeral-storage" => "2Ti", "memory" => "768Gi", "pods" => "110" };
    map! { "apiVersion" => "v1", "kind" => "Node", "metadata" => map! { "labels" => labels, "name" => name }, "status" => map! { "allocatable" => allocatable } }
}
