//! Jobs and CronJobs (k8s.io/kubernetes/pkg/controller/job and cronjob).

use podfate_cluster::generated;
use podfate_data::{ServerVersion, Value, map};

use crate::child::{Child, Idle, owned, pod_of, set_annotation};

const INDEX: &str = "batch.kubernetes.io/job-completion-index";
const INDEX_VARIABLE: &str = "JOB_COMPLETION_INDEX";
/// The Job controller cuts the Job's name to this, to leave room for `-0-` and five random characters
/// (`podGenerateNameWithIndex`, k8s.io/kubernetes/pkg/controller/job/indexed_job_utils.go).
const LONGEST_STEM: usize = 55;

pub(crate) fn of_cron_job(cron_job: &Value) -> Child {
    let mut job = owned("batch/v1", "Job", cron_job, &cron_job["spec"]["jobTemplate"]);
    // The CronJob controller appends the scheduled time in minutes since 1970, which has eight digits.
    let minute = 29_000_000 + generated::number(&[cron_job.name()]) % 1_000_000;
    job.entry("metadata").set("name", format!("{}-{minute}", cron_job.name()));
    job.entry("metadata").remove("finalizers");
    let idle = Idle::when(cron_job["spec"]["suspend"].is_true(), "it is suspended", "/spec/suspend");
    Child { idle, ..Child::new(job, "cronjob-controller", "/spec/jobTemplate") }
}

pub(crate) fn pod(job: &Value, release: &ServerVersion) -> Child {
    let spec = &job["spec"];
    let mut pod = pod_of(job, &spec["template"]);
    if release.since(26) {
        pod.entry("metadata").entry("finalizers").push("batch.kubernetes.io/job-tracking");
    }
    if spec["completionMode"] == "Indexed" {
        give_first_index(&mut pod, job, release);
    }
    let count = spec["parallelism"].int().min(spec["completions"].as_int().unwrap_or(i64::MAX));
    let foreign = spec["managedBy"].as_str().is_some_and(|manager| manager != "kubernetes.io/job-controller");
    let idle = Idle::when(spec["suspend"].is_true(), "it is suspended", "/spec/suspend")
        .or_else(|| Idle::when(foreign, "another controller manages it", "/spec/managedBy"))
        .or_else(|| Idle::when(count <= 0, "its parallelism or completions are zero", "/spec/parallelism"));
    // An Indexed Job that starts all indexes at once is taken for a distributed job, whose pods need each other.
    let takes_turns = spec["completionMode"] != "Indexed" || spec["parallelism"].int() < spec["completions"].int();
    Child {
        count,
        idle,
        min_available: takes_turns.then_some(1),
        ..Child::new(pod, "job-controller", "/spec/template")
    }
}

fn give_first_index(pod: &mut Value, job: &Value, release: &ServerVersion) {
    let name = job.name();
    pod.entry("metadata").set("generateName", format!("{}-0-", &name[..name.floor_char_boundary(LONGEST_STEM)]));
    pod.entry("spec").set("hostname", format!("{name}-0"));
    set_annotation(pod, INDEX, "0");
    if job["spec"].has("backoffLimitPerIndex") {
        set_annotation(pod, "batch.kubernetes.io/job-index-failure-count", "0");
    }
    let holder = if release.since(28) { "labels" } else { "annotations" };
    pod.entry("metadata").entry(holder).set(INDEX, "0");

    let field = map! { "fieldPath" => format!("metadata.{holder}['{INDEX}']") };
    let variable = map! { "name" => INDEX_VARIABLE, "valueFrom" => map! { "fieldRef" => field } };
    podfate_data::pod::each_container_mut(pod.entry("spec"), |container| {
        if container["env"].items().iter().all(|given| given["name"] != INDEX_VARIABLE) {
            container.entry("env").push(&variable);
        }
    });
}
