//! JobSet (sigs.k8s.io/jobset: pkg/controllers/jobset_controller.go, and the defaults of pkg/webhooks).

use std::collections::BTreeSet;

use podfate_cluster::{User, generated};
use podfate_data::{Value, map};
use podfate_workload::child::owned;
use podfate_workload::{Child, Idle, Reconciled, template};

use super::{Operator, copies, labelled, part, replicas, set_labels};

pub(super) const OPERATOR: Operator = Operator { kinds: &[("jobset.x-k8s.io", "JobSet")], reconcile };

const PREFIX: &str = "jobset.sigs.k8s.io";
const JOB_KEY: &str = "jobset.sigs.k8s.io/job-key";
const EXCLUSIVE: &str = "alpha.jobset.sigs.k8s.io/exclusive-topology";
/// With this annotation, each Job goes to the nodes whose label [`NAMESPACED_JOB`] names it.
const BY_NODE_SELECTOR: &str = "alpha.jobset.sigs.k8s.io/node-selector";
const NAMESPACED_JOB: &str = "alpha.jobset.sigs.k8s.io/namespaced-job";
/// The labels that differ among the Jobs of one replicated job.
const OF_EACH_JOB: [&str; 9] = [
    "batch.kubernetes.io/controller-uid",
    "batch.kubernetes.io/job-name",
    "controller-uid",
    "job-name",
    "jobset.sigs.k8s.io/job-global-index",
    "jobset.sigs.k8s.io/job-group-index",
    "jobset.sigs.k8s.io/job-index",
    JOB_KEY,
    NAMESPACED_JOB,
];
const MOST_STAGES: usize = 32;

fn reconcile(set: &Value) -> Reconciled {
    let jobs = set["spec"]["replicatedJobs"].items();
    let (stages, are_all) = stages(jobs);
    let child = |(index, replicated): (usize, &Value)| {
        let source = format!("/spec/replicatedJobs/{index}/template");
        let mut job = owned("batch/v1", "Job", set, &replicated["template"]);
        job.entry("spec").set_default("completionMode", "Indexed");
        job.entry("spec").entry("template").entry("spec").set_default("restartPolicy", "OnFailure");
        let (count, user) = (replicas(replicated), User::service_account("jobset-system", "jobset-controller-manager"));
        let idle = template::suspension(set).or_else(|| Idle::when(count <= 0, "this group has no replicas", &source));
        let mut own: Vec<_> = (0..stages.len()).filter(|stage| stages[*stage].contains(&index)).collect();
        // A job beyond the stages that were worked out is judged alone.
        own.extend(own.is_empty().then_some(stages.len() + index));
        let stages = if stages.len() > 1 { own } else { Vec::new() };
        Child { user, count, idle, stages, approximate: true, ..Child::new(job, "", &source) }
    };
    let children: Vec<_> = jobs.iter().enumerate().map(child).collect();
    let mut reconciled = Reconciled { pod_labels: labelled("jobset.sigs.k8s.io/jobset-name", set), ..children.into() };
    copies::number(&mut reconciled, &OF_EACH_JOB, |child| child.count, |child, index| identify(set, child, index));
    if jobs.iter().any(|job| job["template"]["spec"]["parallelism"].int() > 1) {
        copies::set_aside(&mut reconciled, &["batch.kubernetes.io/job-completion-index"]);
    }
    if !are_all {
        let what = format!("its jobs can overlap in more than {MOST_STAGES} ways");
        reconciled.findings.push(copies::gap(&what, "/spec/replicatedJobs".into()));
    }
    reconciled
}

/// Makes `child` the Job at `index` of its replicated job (`labelAndAnnotateObject`).
fn identify(set: &Value, child: &mut Child, index: i64) {
    let (jobs, position) = (set["spec"]["replicatedJobs"].items(), part(child).parse().unwrap_or(0));
    let Some(replicated) = jobs.get(position) else { return };
    let name = format!("{}-{}-{index}", set.name(), replicated["name"].str());
    let key = generated::suffix(&[set.namespace(), &name], 13);
    let group = |job: &Value| job["groupName"].as_str().unwrap_or("default").to_owned();
    let count = |jobs: &[Value], in_group: bool, more: i64| {
        let counted = jobs.iter().filter(|job| !in_group || group(job) == group(replicated));
        counted.map(|job| replicas(job).max(0)).fold(more, i64::saturating_add).to_string()
    };
    let labels = [
        ("global-replicas", &*count(jobs, false, 0)),
        ("group-name", &*group(replicated)),
        ("group-replicas", &*count(jobs, true, 0)),
        ("job-global-index", &*count(&jobs[..position], false, index)),
        ("job-group-index", &*count(&jobs[..position], true, index)),
        ("job-index", &*index.to_string()),
        ("job-key", &*key),
        ("jobset-name", set.name()),
        ("replicatedjob-name", replicated["name"].str()),
        ("replicatedjob-replicas", &*replicas(replicated).max(0).to_string()),
        ("restart-attempt", "0"),
    ]
    .map(|(name, value)| (name, value.to_owned()));
    let labels = labels.each_ref().map(|(name, value)| (*name, value.as_str()));
    let job = &mut child.object;
    job.entry("metadata").set("name", name.as_str());
    set_labels(job, PREFIX, &labels);
    let template = job.entry("spec").entry("template");
    set_labels(template, PREFIX, &labels);

    let holders = [replicated["template"].annotations(), set.annotations()];
    let mut holders = holders.into_iter().filter(|annotations| annotations.has(EXCLUSIVE));
    let spec = template.entry("spec");
    if holders.clone().any(|annotations| annotations.has(BY_NODE_SELECTOR)) {
        spec.entry("nodeSelector").set(NAMESPACED_JOB, format!("{}_{name}", set.namespace()));
        let taint = "alpha.jobset.sigs.k8s.io/no-schedule";
        spec.entry("tolerations").push(map! { "key" => taint, "operator" => "Exists", "effect" => "NoSchedule" });
    } else if let Some(annotations) = holders.next() {
        copies::make_exclusive(spec, (JOB_KEY, &key), annotations[EXCLUSIVE].str(), true);
    }
}

/// The largest sets of jobs that can run at once, and whether those are all. A job depends only on earlier ones.
fn stages(jobs: &[Value]) -> (Vec<BTreeSet<usize>>, bool) {
    let (mut stages, mut ended_before) = (vec![BTreeSet::new()], Vec::<BTreeSet<usize>>::new());
    for (index, job) in jobs.iter().enumerate() {
        let mut ended = BTreeSet::new();
        for dependency in job["dependsOn"].items() {
            let Some(other) = jobs[..index].iter().position(|it| it["name"] == dependency["name"]) else { continue };
            ended.extend(ended_before[other].iter().copied());
            ended.extend((dependency["status"] == "Complete").then_some(other));
        }
        let with_job = stages.iter().map(|stage| stage.difference(&ended).copied().chain([index]).collect());
        let all: BTreeSet<BTreeSet<usize>> = stages.iter().cloned().chain(with_job).collect();
        let is_largest = |stage: &&BTreeSet<usize>| all.iter().all(|other| other == *stage || !stage.is_subset(other));
        stages = all.iter().filter(is_largest).cloned().collect();
        if stages.len() > MOST_STAGES {
            return (stages, false);
        }
        ended_before.push(ended);
    }
    (stages, true)
}
