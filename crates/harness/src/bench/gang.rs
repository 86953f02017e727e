//! One job whose pods each claim all eight GPUs of a node, on a large cluster, and beside the real scheduler on a part.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use podfate::snapshot::{Header, State};
use podfate_data::{Value, Version, map};
use rayon::prelude::*;

use super::Bench;
use crate::judge::Judge;
use crate::plane::{Plane, Scores};
use crate::suite::{Case, documents};

const VERSION: Version = Version(34);
const PODS_PER_NODE: usize = 30;
const GPUS_PER_NODE: usize = 8;
const NAMESPACES: usize = 20;
const PARTS: &str = include_str!("data/gang.yaml");

#[derive(Clone, Copy)]
struct Size {
    nodes: usize,
    gang: usize,
}

pub fn run(bench: &Bench) -> Result<()> {
    let large = Size { nodes: (5000 * bench.percent / 100).max(100), gang: (1024 * bench.percent / 100).max(20) };
    // kube-scheduler takes minutes for a tenth of it.
    let small = Size { nodes: (large.nodes / 50).max(10), gang: (large.gang / 50).max(2) };
    println!("| | nodes | devices | bound pods | gang | load | answer | `podfate check` | peak memory |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    let [load, answer] = podfate(bench, large)?;
    podfate(bench, small)?;
    print_row("kube-scheduler", small, scheduler(small)?, " | ");
    println!(
        "\nThe answer takes {:.2} times as long as loading. Both sides placed the whole gang.",
        answer.div_duration_f64(load)
    );
    println!(
        "podfate's answer includes its indexes. The scheduler loads until its first binding, and answers until its last."
    );
    Ok(())
}

fn print_row(who: &str, Size { nodes, gang }: Size, [load, answer]: [Duration; 2], process: &str) {
    let (devices, pods) = (nodes * GPUS_PER_NODE, nodes * PODS_PER_NODE);
    println!("| {who} | {nodes} | {devices} | {pods} | {gang} | {load:.2?} | {answer:.2?} | {process} |");
}

/// Loading and answering are timed apart in process. The program itself gives the total and the memory.
fn podfate(bench: &Bench, size: Size) -> Result<[Duration; 2]> {
    let (job, cluster) = objects(size)?;
    let header = Header { server_version: format!("v{VERSION}.0"), ..Header::default() };
    let path = bench.snapshot(State { header, objects: cluster })?;
    let manifest = bench.write("job.yaml", std::slice::from_ref(&job))?;
    let (cost, report) = bench.repeated(bench.check_command(&manifest, &path).args(["-o", "json"]))?;
    let ensure_placed = |result: &Value| {
        let is_placed = result["verdict"] == "passes" && result["replicas"]["placed"].int() == size.gang as i64;
        ensure!(is_placed, "podfate does not place the gang: {} {}", result["replicas"], result["findings"]);
        Ok(())
    };
    ensure_placed(&Value::from_json(&report).with_context(|| format!("{report:.500}"))?["results"][0])?;

    let start = Instant::now();
    let source = Judge::source_of(path, VERSION, &[])?;
    let (judge, load) = (Judge::new(&source)?, start.elapsed());
    let (result, _) = judge.check(&Case::new(&map! { "object" => job }), Value::null())?;
    let times = [load, start.elapsed() - load];
    ensure_placed(&result)?;
    print_row("podfate", size, times, &format!("{:.2?} | {:.0} MB", cost.time, cost.megabytes()));
    Ok(times)
}

/// The pods and their claims exist before the scheduler starts, so that no controller's time counts.
fn scheduler(size: Size) -> Result<[Duration; 2]> {
    let (job, cluster) = objects(size)?;
    let plane = Plane::start(VERSION, &Plane::flags_for_speed())?;
    let client = plane.client();
    for alike in cluster.chunk_by(|a, b| a["kind"] == b["kind"]) {
        alike.par_iter().try_for_each(|object| client.create(object).map(drop))?;
    }
    plane.start_only(&["job", "resourceclaim-controller"])?;
    client.create(&job)?;
    let pods = format!("/api/v1/namespaces/{}/pods", job.namespace());
    plane.wait("the gang's claims", || {
        let has_claim = |pod: &&Value| pod["status"].has("resourceClaimStatuses");
        Ok((client.list(&pods)?.iter().filter(has_claim).count() == size.gang).then_some(()))
    })?;
    // With no resourceVersion, the server first waits for its cache to reach etcd's latest, and may give up.
    let query = "watch=true&resourceVersion=0&timeoutSeconds=1200&fieldSelector=spec.nodeName!%3D";
    let events = client.watch(&format!("{pods}?{query}"))?;
    let start = Instant::now();
    plane.start_preempting_scheduler(Scores::Unlogged)?;
    let binding = |event: Result<Value>| {
        let event = event?;
        ensure!(event["type"] != "ERROR", "{event}");
        Ok((event["type"] == "ADDED").then(|| start.elapsed()))
    };
    let times = events.map(binding).filter_map(Result::transpose).take(size.gang).collect::<Result<Vec<_>>>()?;
    ensure!(times.len() == size.gang, "the scheduler placed {} of {} pods", times.len(), size.gang);
    Ok([times[0], times[size.gang - 1] - times[0]])
}

/// The job, and the cluster. On every other node a GPU is taken, so the gang cannot use it.
fn objects(size: Size) -> Result<(Value, Vec<Value>)> {
    let parts = documents(PARTS)?.into_iter().next().context("no parts")?;
    let numbered = |part: &str, numbers: &[(&str, usize)]| {
        let text = numbers
            .iter()
            .fold(parts[part].to_string(), |text, (name, number)| text.replace(name, &number.to_string()));
        Ok(Value::from_json(text)?)
    };
    let mut cluster = parts["shared"].items().to_vec();
    let mut add = |count: usize, make: &(dyn Fn(usize) -> Result<Value> + Sync)| -> Result<()> {
        cluster.extend((0..count).into_par_iter().map(make).collect::<Result<Vec<_>>>()?);
        Ok(())
    };
    add(NAMESPACES, &|team| numbered("namespace", &[("TEAM", team)]))?;
    add(size.nodes, &|node| numbered("node", &[("NODE", node), ("ZONE", node % 3)]))?;
    add(size.nodes, &|node| {
        let mut slice = numbered("slice", &[("NODE", node)])?;
        for slot in 0..GPUS_PER_NODE {
            slice.entry("spec").entry("devices").push(numbered("device", &[("NODE", node), ("SLOT", slot)])?);
        }
        Ok(slice)
    })?;
    add(size.nodes / 2, &|half| numbered("claim", &[("NODE", 2 * half), ("SLOT", half % GPUS_PER_NODE)]))?;
    add(size.nodes * PODS_PER_NODE, &|pod| {
        let app = pod / 10;
        numbered(
            "pod",
            &[
                ("POD", pod),
                ("APP", app),
                ("TEAM", app % NAMESPACES),
                ("NODE", pod % size.nodes),
                ("CPU", 100 + app % 400),
            ],
        )
    })?;
    let mut job = parts["job"].clone();
    ["parallelism", "completions"].iter().for_each(|field| job.entry("spec").set(field, size.gang as i64));
    Ok((job, cluster))
}
