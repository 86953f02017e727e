//! Jobs in a cluster with many Kueue queues and Workloads, beside the same jobs with no queue.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use podfate_cluster::{Builder, Settings, User};
use podfate_data::{Value, map};
use podfate_engine::Engine;
use podfate_engine::fate::Question;
use podfate_finding::Verdict;
use rayon::prelude::*;

use super::Bench;

const API: &str = "kueue.x-k8s.io/v1beta2";
const WORKLOADS_PER_QUEUE: usize = 20;
const QUEUES_PER_COHORT: usize = 10;
/// A run is short, so the median is taken of more than elsewhere.
const RUNS: usize = 9;
pub const FLAVORS: [&str; 2] = ["a100", "h100"];
pub const GPU: &str = "nvidia.com/gpu";

pub fn run(bench: &Bench) -> Result<()> {
    let (jobs, queues) = ((1000 * bench.percent / 100).max(20), (500 * bench.percent / 100).max(QUEUES_PER_COHORT));
    let workloads = queues * WORKLOADS_PER_QUEUE;
    println!("{jobs} jobs, {queues} ClusterQueues and {workloads} admitted Workloads, after loading.");
    println!("The median of {RUNS} runs, each on a new engine. The time includes the indexes.");
    println!("\n| jobs | time | held | admitted by preemption |\n|---|--:|--:|--:|");
    let run = |is_queued| judge_all(&cluster(queues, is_queued)?, (0..jobs).map(|index| job(index, queues, is_queued)));
    // The sides take turns, so that a change in the machine's load hits both.
    let runs: (Vec<_>, Vec<_>) = (0..RUNS).map(|_| Ok((run(false)?, run(true)?))).collect::<Result<_>>()?;
    let ((plain, wrongly_held, _), (queued, held, preempting)) = (median(runs.0)?, median(runs.1)?);
    ensure!(wrongly_held == 0, "{wrongly_held} jobs without a queue were held");
    ensure!(held > 0 && preempting > 0 && held + preempting < jobs, "the queues' answers are too alike to show much");
    println!("| with no queue | {plain:.2?} | | |");
    println!("| queued | {queued:.2?} | {held} | {preempting} |");
    println!("\nThe queues make it take {:.1} times as long.", queued.div_duration_f64(plain));
    Ok(())
}

/// The time, and how many jobs are held and how many preempt.
type Run = (Duration, usize, usize);

fn median(mut runs: Vec<Run>) -> Result<Run> {
    ensure!(runs.iter().all(|run| (run.1, run.2) == (runs[0].1, runs[0].2)), "the runs' answers differ");
    runs.sort();
    Ok(runs[runs.len() / 2])
}

fn judge_all(cluster: &Engine, jobs: impl Iterator<Item = Value>) -> Result<Run> {
    let (jobs, user) = (Vec::from_iter(jobs), User::admin());
    let judge = |object| {
        let fate = podfate_engine::judge(cluster, Question { object, old: None, user: &user });
        (fate.verdict(), fate.queue.is_some_and(|queue| !queue.preempts.is_empty()))
    };
    let start = Instant::now();
    let fates: Vec<_> = jobs.par_iter().map(judge).collect();
    let time = start.elapsed();
    let count = |wanted| fates.iter().filter(|(verdict, _)| *verdict == wanted).count();
    ensure!(count(Verdict::Passes) + count(Verdict::Queued) == jobs.len(), "some jobs neither pass nor wait");
    Ok((time, count(Verdict::Queued), fates.iter().filter(|(_, preempts)| *preempts).count()))
}

fn object(api_version: &str, kind: &str, (namespace, name): (&str, &str), spec: Value) -> Value {
    let metadata = map! { "name" => name, "namespace" => namespace };
    map! { "apiVersion" => api_version, "kind" => kind, "metadata" => metadata, "spec" => spec }
}

fn cluster(queues: usize, has_kueue: bool) -> Result<Engine> {
    let mut objects = Vec::from_iter((0..queues).map(|index| {
        let mut node = object("v1", "Node", ("", &format!("node-{index}")), Value::Null);
        node.entry("metadata").set("labels", map! { "accelerator" => FLAVORS[index % 2] });
        node.entry("status").set("allocatable", map! { "cpu" => "512", GPU => "64", "pods" => "110" });
        node
    }));
    if has_kueue {
        objects.extend(kueue(queues));
    }
    let mut builder = Builder::new(Settings::default(), podfate_engine::kinds());
    let stored: Result<Vec<_>, _> = objects.into_par_iter().map(|object| builder.stored_form(object)).collect();
    stored.map_err(|defect| anyhow!(defect.message))?.into_iter().for_each(|object| builder.add(object));
    Ok(Engine::new(builder.build(), Default::default())?)
}

/// Kueue's objects for the namespaces `team-0` and up. The flavors select nodes by the label `accelerator`.
pub fn kueue(queues: usize) -> Vec<Value> {
    let labels = |name: &str| map! { "nodeLabels" => map! { "accelerator" => name } };
    let flavors = FLAVORS.map(|name| object(API, "ResourceFlavor", ("", name), labels(name)));
    let high = map! { "apiVersion" => API, "kind" => "WorkloadPriorityClass", "metadata" => map! { "name" => "high" }, "value" => 100 };
    flavors.into_iter().chain([high]).chain((0..queues).flat_map(queue)).collect()
}

/// A ClusterQueue with its LocalQueue and its Workloads, which leave one GPU of each flavor free.
fn queue(index: usize) -> Vec<Value> {
    let team = format!("team-{index}");
    let quotas =
        vec![map! { "name" => "cpu", "nominalQuota" => "1000" }, map! { "name" => GPU, "nominalQuota" => "11" }];
    let flavors = Value::from_iter(FLAVORS.map(|name| map! { "name" => name, "resources" => quotas.clone() }));
    let spec = map! {
        "cohortName" => format!("cohort-{}", index / QUEUES_PER_COHORT),
        "namespaceSelector" => podfate_data::Map::new(),
        "preemption" => map! { "reclaimWithinCohort" => "Any", "withinClusterQueue" => "LowerPriority" },
        "resourceGroups" => vec![map! { "coveredResources" => Value::from_iter(["cpu", GPU]), "flavors" => flavors }],
    };
    let workloads = (0..WORKLOADS_PER_QUEUE).map(|number| {
        let flavor = FLAVORS[number % 2];
        let assignment = map! {
            "count" => 1,
            "flavors" => map! { "cpu" => flavor, GPU => flavor },
            "name" => "main",
            "resourceUsage" => map! { "cpu" => "4", GPU => "1" },
        };
        let mut workload =
            object(API, "Workload", (&team, &format!("running-{number}")), map! { "queueName" => "main" });
        workload
            .entry("status")
            .set("admission", map! { "clusterQueue" => team.as_str(), "podSetAssignments" => vec![assignment] });
        workload
    });
    let local = object(API, "LocalQueue", (&team, "main"), map! { "clusterQueue" => team.as_str() });
    [object(API, "ClusterQueue", ("", &team), spec), local].into_iter().chain(workloads).collect()
}

/// A cohort has ten GPUs of each flavor free. One job in five needs more, and every other one of those may preempt.
fn job(index: usize, queues: usize, is_queued: bool) -> Value {
    let resources =
        map! { "limits" => map! { GPU => "1" }, "requests" => map! { "cpu" => format!("{}m", 1000 + index) } };
    let container = map! { "image" => "registry.example/train:1", "name" => "train", "resources" => resources };
    let template = map! { "spec" => map! { "containers" => vec![container], "restartPolicy" => "Never" } };
    let spec = map! { "parallelism" => [1, 2, 4, 8, 11][index % 5], "template" => template };
    let mut job = object("batch/v1", "Job", (&format!("team-{}", index % queues), &format!("job-{index}")), spec);
    if is_queued {
        let labels = job.entry("metadata").entry("labels");
        labels.set("kueue.x-k8s.io/queue-name", "main");
        if index.is_multiple_of(2) {
            labels.set("kueue.x-k8s.io/priority-class", "high");
        }
    }
    job
}
