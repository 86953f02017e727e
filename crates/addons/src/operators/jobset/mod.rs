//! JobSet v0.12.0 (sigs.k8s.io/jobset: pkg/controllers/jobset_controller.go and volume_claim_policy.go).

mod webhooks;

use std::collections::BTreeSet;

use podfate_cluster::{Cluster, generated};
use podfate_data::{Value, map, pod};
use podfate_finding::{Finding, Id};
use podfate_workload::child::{owned, set_annotation, set_label};
use podfate_workload::{Child, Context, Idle, Reconciled};

use super::{Operator, children, copies, labelled, part, replicas};

pub(super) const OPERATOR: Operator =
    Operator { kinds: KINDS, reconcile, webhooks: webhooks::ALL, marks: &["jobset"], ..Operator::BARE };

const KINDS: &[(&str, &str)] = &[("jobset.x-k8s.io", "JobSet")];
const CREATOR: &str = "system:serviceaccount:jobset-system:jobset-controller-manager";
const CONTROLLER: &str = "jobset.sigs.k8s.io/jobset-controller";
const NAME: &str = "jobset.sigs.k8s.io/jobset-name";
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

fn reconcile(context: &Context, set: &Value, old: Option<&Value>) -> Reconciled {
    let (spec, jobs) = (&set["spec"], set["spec"]["replicatedJobs"].items());
    let ((stages, are_all), is_suspended) = (stages(jobs), spec["suspend"].is_true());
    let is_foreign = spec["managedBy"].as_str().is_some_and(|manager| manager != CONTROLLER);
    let foreign = Idle::when(is_foreign, "another controller manages it", "/spec/managedBy");
    let child = |(index, replicated): (usize, &Value)| {
        let (source, count) = (format!("/spec/replicatedJobs/{index}/template"), replicas(replicated));
        // A suspended JobSet has its Jobs, suspended too, but for those that wait for another.
        let waits = is_suspended && !replicated["dependsOn"].is_empty();
        let idle = (foreign.clone())
            .or_else(|| Idle::when(waits, "it is suspended", "/spec/suspend"))
            .or_else(|| Idle::when(count <= 0, "this group has no replicas", &source));
        let mut own: Vec<_> = (0..stages.len()).filter(|stage| stages[*stage].contains(&index)).collect();
        // A job beyond the stages that were worked out is judged alone.
        own.extend(own.is_empty().then_some(stages.len() + index));
        let stages = if stages.len() > 1 { own } else { Vec::new() };
        let child = Child::of_operator(job(set, replicated), CREATOR, &source).taking("/spec/suspend", "/spec/suspend");
        Child { count, idle, stages, ..child }
    };
    let children: Vec<_> = jobs.iter().enumerate().map(child).collect();
    let mut reconciled = Reconciled { pod_labels: labelled(NAME, set), ..children.into() };
    copies::number(&mut reconciled, &OF_EACH_JOB, |child| child.count, |child, index| identify(set, child, index));
    if jobs.iter().any(|job| job["template"]["spec"]["parallelism"].int() > 1) {
        copies::set_aside(&mut reconciled, &["batch.kubernetes.io/job-completion-index"]);
    }
    if !are_all {
        let what = format!("its jobs can overlap in more than {MOST_STAGES} ways");
        reconciled.findings.push(copies::gap(&what, "/spec/replicatedJobs".into()));
    }
    if !is_foreign {
        reconciled.findings.extend(endless_waits(jobs));
        reconciled.children.splice(..0, shared(context.cluster, set, old.is_none()));
    }
    reconciled
}

/// `constructJob`, but for what tells the Jobs of one replicated job apart.
fn job(set: &Value, replicated: &Value) -> Value {
    let mut job = owned("batch/v1", "Job", set, &replicated["template"]);
    job.entry("metadata").remove("finalizers");
    job.entry("spec").set("suspend", set["spec"]["suspend"].is_true());
    let spec = job.entry("spec").entry("template").entry("spec");
    if has_hostnames(set) {
        spec.set("subdomain", subdomain(set));
    }
    for template in set["spec"]["volumeClaimPolicies"].items().iter().flat_map(|policy| policy["templates"].items()) {
        if mounts(spec, template.name()) {
            let claim = map! { "claimName" => claim_name(set, template) };
            spec.entry("volumes").push(map! { "name" => template.name(), "persistentVolumeClaim" => claim });
        }
    }
    job
}

/// The claims and the headless Service, which all Jobs share.
fn shared(cluster: &Cluster, set: &Value, is_new: bool) -> Vec<Child> {
    let mut shared = Vec::new();
    for (position, policy) in set["spec"]["volumeClaimPolicies"].items().iter().enumerate() {
        for (index, template) in policy["templates"].items().iter().enumerate() {
            let mut claim = children::named("PersistentVolumeClaim", &claim_name(set, template), set, template);
            set_label(&mut claim, NAME, set.name());
            let source = format!("/spec/volumeClaimPolicies/{position}/templates/{index}");
            shared.extend(children::unless_present(cluster, claim, CREATOR, &source));
        }
    }
    if is_new && has_hostnames(set) {
        let mut service = children::headless_service(subdomain(set), set, map! { NAME => set.name() });
        let is_early = !set["spec"]["network"]["publishNotReadyAddresses"].is_false();
        service.entry("spec").set("publishNotReadyAddresses", is_early);
        shared.extend(children::unless_present(cluster, service, CREATOR, "/spec/network"));
    }
    shared
}

fn has_hostnames(set: &Value) -> bool {
    !set["spec"]["network"]["enableDNSHostnames"].is_false()
}

fn subdomain(set: &Value) -> &str {
    set["spec"]["network"]["subdomain"].as_str().filter(|name| !name.is_empty()).unwrap_or(set.name())
}

fn claim_name(set: &Value, template: &Value) -> String {
    format!("{}-{}", template.name(), set.name())
}

fn mounts(spec: &Value, volume: &str) -> bool {
    pod::containers(spec).flat_map(|it| it.fields["volumeMounts"].items()).any(|mount| mount["name"] == volume)
}

/// The DNS name of the coordinator's pod (`CoordinatorEndpoint`).
fn coordinator(set: &Value) -> Option<String> {
    let coordinator = set["spec"].get("coordinator").filter(|it| !it.is_null())?;
    let [job, pod] = ["jobIndex", "podIndex"].map(|field| coordinator[field].int());
    Some(format!("{}-{}-{job}-{pod}.{}", set.name(), coordinator["replicatedJob"].str(), subdomain(set)))
}

/// The dependencies that are never met, so that a job is never created (`dependencyReachedStatus`). The webhook lets
/// these through.
fn endless_waits(jobs: &[Value]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, job) in jobs.iter().enumerate().filter(|(_, job)| replicas(job) > 0) {
        for (position, dependency) in job["dependsOn"].items().iter().enumerate() {
            let is_stalled = |other: &Value| {
                let spec = &other["template"]["spec"];
                other["name"] == dependency["name"]
                    && replicas(other) > 0
                    && spec["parallelism"].as_int() == Some(0)
                    && spec["completions"].as_int() != Some(0)
            };
            let awaited = match &dependency["name"] {
                name if *name == job["name"] => "itself".to_owned(),
                name if dependency["status"] == "Complete" && jobs[..index].iter().any(is_stalled) => {
                    format!("{}, whose parallelism is 0", name.str())
                }
                _ => continue,
            };
            let message = format!("the job {} is never created, since it waits for {awaited}", job["name"].str());
            let path = format!("/spec/replicatedJobs/{index}/dependsOn/{position}");
            findings.push(Finding::error(Id::OperatorRefuses, message).at(path.as_str(), ""));
        }
    }
    findings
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
        ("global-replicas", count(jobs, false, 0)),
        ("group-name", group(replicated)),
        ("group-replicas", count(jobs, true, 0)),
        ("job-global-index", count(&jobs[..position], false, index)),
        ("job-group-index", count(&jobs[..position], true, index)),
        ("job-index", index.to_string()),
        ("job-key", key.clone()),
        ("jobset-name", set.name().to_owned()),
        ("jobset-uid", set["metadata"]["uid"].str().to_owned()),
        ("replicatedjob-name", replicated["name"].str().to_owned()),
        ("replicatedjob-replicas", replicas(replicated).max(0).to_string()),
        ("restart-attempt", "0".to_owned()),
    ];
    let holders = [set.annotations(), replicated["template"].annotations()];
    let mark = |object: &mut Value| {
        for (name, value) in labels.iter().cloned().chain(coordinator(set).map(|address| ("coordinator", address))) {
            set_label(object, &format!("{PREFIX}/{name}"), value.as_str());
            set_annotation(object, &format!("{PREFIX}/{name}"), value);
        }
        for annotations in holders.iter().filter(|annotations| annotations.has(EXCLUSIVE)) {
            let keys = [EXCLUSIVE, BY_NODE_SELECTOR].into_iter().filter(|key| annotations.has(key));
            keys.for_each(|key| set_annotation(object, key, &annotations[key]));
        }
    };
    let job = &mut child.object;
    job.entry("metadata").set("name", name.as_str());
    mark(job);
    let annotations = job.annotations().clone();
    let template = job.entry("spec").entry("template");
    mark(template);

    let (Some(topology), spec) = (annotations[EXCLUSIVE].as_str(), template.entry("spec")) else { return };
    if annotations.has(BY_NODE_SELECTOR) {
        spec.entry("nodeSelector").set(NAMESPACED_JOB, format!("{}_{name}", set.namespace()));
        let taint = "alpha.jobset.sigs.k8s.io/no-schedule";
        spec.entry("tolerations").push(map! { "key" => taint, "operator" => "Exists", "effect" => "NoSchedule" });
    } else {
        copies::make_exclusive(spec, (JOB_KEY, &key), topology, true);
    }
}

/// The largest sets of jobs that can run at once, and whether those are all. A job depends only on earlier ones.
/// One that waits for another to be ready, by `dependsOn` or by the startup policy `InOrder`, then runs beside it.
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
