//! JobSet's webhooks (pkg/webhooks/jobset_webhook.go and pod_webhook.go).

use std::collections::BTreeMap;

use podfate_admission::webhook::typed::first_difference;
use podfate_cluster::POD;
use podfate_data::go::Quoted;
use podfate_data::pod::controller_of;
use podfate_data::{GroupKind, Value, map};
use podfate_registry::names::Syntax;
use podfate_workload::child::set_label;

use super::{BY_NODE_SELECTOR, EXCLUSIVE, JOB_KEY, KINDS, NAME, claim_name, coordinator, mounts};
use crate::operators::{Hook, Review, Wording, copies, replicas};

pub(super) const ALL: &[Hook] = &[
    Hook::defaulting("mjobset.kb.io", "/mutate-jobset-x-k8s-io-v1alpha2-jobset", KINDS, |_, set| default(set)),
    Hook::defaulting("mpod.kb.io", "/mutate--v1-pod", PODS, default_pod).optional(),
    Hook::validating("vjobset.kb.io", "/validate-jobset-x-k8s-io-v1alpha2-jobset", KINDS, Wording::Invalid, validate),
    Hook::validating("vpod.kb.io", "/validate--v1-pod", PODS, Wording::Aggregate, validate_pod).optional(),
];

const PODS: &[(&str, &str)] = &[("", "Pod")];
const CLAIM: GroupKind = GroupKind::new("", "PersistentVolumeClaim");
const PRIORITY: &str = "jobset.sigs.k8s.io/priority";
const JOBS: &str = "spec.replicatedJobs";
const LONGEST_NAME: usize = 63;
const FAILURE_REASONS: [&str; 5] =
    ["BackoffLimitExceeded", "DeadlineExceeded", "FailedIndexes", "MaxFailedIndexesExceeded", "PodFailurePolicy"];

fn default(set: &mut Value) {
    let spec = set.entry("spec");
    spec.set_default("successPolicy", map! { "operator" => "All" });
    spec.set_default("startupPolicy", map! { "startupPolicyOrder" => "AnyOrder" });
    spec.entry("network").set_default("enableDNSHostnames", true);
    spec.entry("network").set_default("publishNotReadyAddresses", true);
    for replicated in spec.items_of_mut("replicatedJobs") {
        let job = replicated.entry("template").entry("spec");
        job.set_default("completionMode", "Indexed");
        let pod = job.entry("template").entry("spec");
        if pod["restartPolicy"].is_empty() {
            pod.set("restartPolicy", "OnFailure");
        }
    }
    let rules = spec.get_mut("failurePolicy").map(|policy| policy.items_of_mut("rules")).unwrap_or_default();
    for (index, rule) in rules.iter_mut().enumerate().filter(|(_, rule)| rule["name"].is_empty()) {
        rule.set("name", format!("failurePolicyRule{index}"));
    }
    for policy in spec.items_of_mut("volumeClaimPolicies") {
        policy.set_default("retentionPolicy", map! { "whenDeleted" => "Delete" });
    }
}

fn validate(review: &mut Review, set: &Value) {
    if let Some(old) = review.old {
        return validate_update(review, set, old);
    }
    let (spec, jobs) = (&set["spec"], set["spec"]["replicatedJobs"].items());
    if spec["failurePolicy"]["restartStrategy"] == "InPlaceRestart" {
        review.depends_on("spec.failurePolicy.restartStrategy", "JobSet", "its feature gate InPlaceRestart");
    }
    if spec["replicatedJobs"][0]["dependsOn"].as_list().is_some() {
        review.refuse("spec.replicatedJobs[0].dependsOn", "DependsOn can't be set for the first ReplicatedJob");
    }
    if let Some(subdomain) = spec["network"]["subdomain"].as_str().filter(|name| !name.is_empty()) {
        let field = "spec.network.subdomain";
        review.syntax(field, subdomain, Syntax::DnsSubdomain);
        let too_long = ".spec.network.subdomain is too long, must be less than 63 characters";
        label(review, field, (subdomain, subdomain), too_long);
    }
    if let Some(manager) = spec["managedBy"].as_str() {
        validate_manager(review, manager);
    }
    (0..jobs.len()).for_each(|index| validate_job(review, set, index));
    for name in spec["successPolicy"]["targetReplicatedJobs"].strs().filter(|name| !has_job(jobs, name)) {
        let message = format!("invalid replicatedJob name '{name}' does not appear in .spec.ReplicatedJobs");
        review.refuse("spec.successPolicy.targetReplicatedJobs", message);
    }
    validate_rules(review, spec["failurePolicy"]["rules"].items(), jobs);
    validate_coordinator(review, set);
    validate_claims(review, set);
}

fn has_job(jobs: &[Value], name: &str) -> bool {
    jobs.iter().any(|job| job["name"] == name)
}

/// `text` must be an RFC 1035 label. The error shows `shown`, and has its own words for one that is too long.
fn label(review: &mut Review, field: &str, (text, shown): (&str, &str), too_long: &str) {
    for (index, fault) in Syntax::Dns1035Label.faults(text, review.cluster.release()).iter().enumerate() {
        let is_length = index == 0 && text.len() > LONGEST_NAME;
        let fault = review.invalid(field, shown, if is_length { too_long } else { fault.as_str() });
        // A Job's name starts with the JobSet's, which is the one to shorten.
        if is_length && field.ends_with(".name") {
            fault.at("/metadata/name");
        }
    }
}

fn validate_manager(review: &mut Review, manager: &str) {
    let field = "spec.managedBy";
    review.manager(field, manager);
    if manager.len() > LONGEST_NAME {
        review.field_error(field, "FieldValueTooLong", "Too long: may not be more than 63 bytes");
    }
}

fn validate_job(review: &mut Review, set: &Value, index: usize) {
    let jobs = set["spec"]["replicatedJobs"].items();
    let (job, field) = (&jobs[index], format!("{JOBS}[{index}]"));
    let (name, spec) = (job["name"].str(), &job["template"]["spec"]);
    if spec["parallelism"].as_int().unwrap_or(1).saturating_mul(replicas(job)) > i32::MAX.into() {
        let message =
            format!("the product of replicas and parallelism must not exceed {} for replicatedJob '{name}'", i32::MAX);
        review.refuse(&format!("{field}.replicas"), message);
    }
    let group = job["groupName"].as_str().unwrap_or("default");
    let too_long = ".spec.replicatedJob[].groupName is too long, must be less than 63 characters";
    label(review, &format!("{field}.groupName"), (group, group), too_long);
    let last_job = format!("{}-{name}-{}", set.name(), replicas(job).saturating_sub(1));
    let too_long = |what: &str| {
        format!("JobSet name is too long, {what} names generated for this JobSet will exceed 63 characters")
    };
    label(review, &format!("{field}.name"), (&last_job, &last_job), &too_long("job"));
    if let Some(completions) = spec["completions"].as_int().filter(|_| spec["completionMode"] == "Indexed") {
        let last_pod = format!("{last_job}-{}-abcde", completions.saturating_sub(1));
        label(review, &format!("{field}.name"), (&last_pod, &last_job), &too_long("pod"));
    }
    for other in job["dependsOn"].items().iter().map(|it| it["name"].str()) {
        if !has_job(&jobs[..=index], other) {
            let message = format!("replicatedJob: {name} cannot depend on replicatedJob: {other}");
            review.refuse(&format!("{field}.dependsOn"), message);
        }
    }
}

fn validate_rules(review: &mut Review, rules: &[Value], jobs: &[Value]) {
    let mut by_name = BTreeMap::<&str, Vec<String>>::new();
    for (index, rule) in rules.iter().enumerate() {
        let (name, field) = (rule["name"].str(), &format!("spec.failurePolicy.rules[{index}]"));
        if matches!(rule["action"].str(), "RestartJob" | "RestartJobAndIgnoreMaxRestarts") {
            review.depends_on(field, "JobSet", "its feature gate RestartJob");
        }
        by_name.entry(name).or_default().push(index.to_string());
        if !(1..=128).contains(&name.len()) {
            let limits = "the rule name must be at least 1 characters long and at most 128 characters long";
            review.refuse(field, format!("invalid failure policy rule name of length {}, {limits}", name.len()));
        }
        let is_well_formed = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && !name.ends_with([',', ':'])
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "_,:".contains(c));
        if !is_well_formed {
            let form = "a failure policy rule name must start with an alphabetic character, optionally followed by a \
                        string of alphanumeric characters or '_,:', and must end with an alphanumeric character or '_'";
            review.refuse(field, format!("invalid failure policy rule name '{name}', {form}"));
        }
        for job in rule["targetReplicatedJobs"].strs().filter(|name| !has_job(jobs, name)) {
            let message =
                format!("invalid replicatedJob name '{job}' in failure policy does not appear in .spec.ReplicatedJobs");
            review.refuse(field, message);
        }
        for reason in rule["onJobFailureReasons"].strs().filter(|reason| !FAILURE_REASONS.contains(reason)) {
            let message = format!(
                "invalid job failure reason '{reason}' in failure policy is not a recognized job failure reason"
            );
            review.refuse(field, message);
        }
    }
    for (name, indexes) in by_name.into_iter().filter(|(_, indexes)| indexes.len() > 1) {
        let indexes = indexes.join(" ");
        let message =
            format!("rule names are not unique, rules with indices [{indexes}] all have the same name '{name}'");
        review.refuse("spec.failurePolicy.rules", message);
    }
}

fn validate_coordinator(review: &mut Review, set: &Value) {
    let Some(address) = coordinator(set) else { return };
    let (field, given) = ("spec.coordinator", &set["spec"]["coordinator"]);
    let (name, job_index, pod_index) = (given["replicatedJob"].str(), given["jobIndex"].int(), given["podIndex"].int());
    let job = set["spec"]["replicatedJobs"].items().iter().find(|job| job["name"] == name);
    let spec = job.map_or(Value::null(), |job| &job["template"]["spec"]);
    let fault = match (job, spec["completions"].as_int().filter(|_| spec["completionMode"] == "Indexed")) {
        (None, _) => Some(format!("coordinator replicatedJob {name} does not exist")),
        (Some(job), _) if !(0..replicas(job)).contains(&job_index) => {
            Some(format!("coordinator job index {job_index} is invalid for replicatedJob {name}"))
        }
        (_, None) => {
            Some("job for coordinator pod must be indexed completion mode, and completions number must be set".into())
        }
        (_, Some(completions)) => (!(0..completions).contains(&pod_index)).then(|| {
            format!("coordinator pod index {pod_index} is invalid for replicatedJob {name} job index {job_index}")
        }),
    };
    if let Some(message) = fault {
        review.refuse(field, message);
    }
    let faults = Syntax::LabelValue.faults(&address, review.cluster.release()).join(", ");
    if !faults.is_empty() {
        let label =
            r#"for coordinator label "jobset.sigs.k8s.io/coordinator" (long JobSet / ReplicatedJob / SubDomain name?)"#;
        review.refuse(field, format!("spec will lead to invalid label value {} {label}: {faults}", Quoted(&address)));
    }
}

fn validate_claims(review: &mut Review, set: &Value) {
    let jobs = &set["spec"]["replicatedJobs"];
    let pods = || jobs.items().iter().map(|job| &job["template"]["spec"]["template"]["spec"]);
    let mut names = Vec::new();
    for (position, policy) in set["spec"]["volumeClaimPolicies"].items().iter().enumerate() {
        let holder = format!("spec.volumeClaimPolicies[{position}]");
        for (index, template) in policy["templates"].items().iter().enumerate() {
            let (name, claim) = (template.name(), claim_name(set, template));
            let (field, path) = (
                format!("{holder}.template[{index}]"),
                format!("/spec/volumeClaimPolicies/{position}/templates/{index}"),
            );
            let repeated =
                names.contains(&name).then(|| "names must be unique for VolumeClaimPolicies template".into());
            let long = (claim.len() > LONGEST_NAME).then(|| "VolumeClaimPolicies template name is too long".into());
            let malformed = Syntax::DnsSubdomain.faults(name, review.cluster.release());
            for detail in repeated.into_iter().chain(malformed).chain(long) {
                review.invalid(&format!("{field}.name"), name, detail).at(path.as_str());
            }
            names.push(name);
            for (job, pod) in pods().enumerate() {
                for (volume, _) in pod["volumes"].items().iter().enumerate().filter(|(_, it)| it["name"] == name) {
                    let detail = format!("volume name conflicts with VolumeClaimPolicy template name: {name}");
                    review.invalid(
                        &format!("{JOBS}[{job}].template.spec.template.spec.volumes[{volume}].name"),
                        name,
                        detail,
                    );
                }
            }
            if !pods().any(|pod| mounts(pod, name)) {
                let detail = format!(
                    "replicatedJob containers don't have a matching volumeMount: {name} from VolumeClaimPolicies"
                );
                review.invalid(JOBS, jobs, detail).at(path.as_str());
            }
            // Its own claim or pods show that the JobSet is stored already, and is only applied again.
            let has_pods =
                || review.cluster.list(&POD, set.namespace()).iter().any(|it| it.labels()[NAME] == set.name());
            let is_own = |claim: &Value| controller_of(claim).is_some_and(|it| it["name"] == set.name()) || has_pods();
            let stored = review.cluster.get(&CLAIM, set.namespace(), &claim).present();
            let Some(stored) = stored.filter(|claim| !is_own(claim)) else { continue };
            if first_difference(&stored["spec"], &template["spec"]).is_some() {
                let detail = format!("spec does not match existing PVC {claim} in namespace {}", set.namespace());
                review.invalid(&format!("{field}.spec"), &template["spec"], detail).at(path.as_str());
            }
            let when = &policy["retentionPolicy"]["whenDeleted"];
            if *when != "Retain" {
                let detail = "retentionPolicy must be retain when PVC exists";
                review.invalid(&format!("{holder}.retentionPolicy.whenDeleted"), when, detail);
            }
        }
    }
}

fn validate_update(review: &mut Review, set: &Value, old: &Value) {
    let is_suspended = [set, old].iter().any(|it| it["spec"]["suspend"].is_true());
    let [mut jobs, mut former] = [set, old].map(|it| it["spec"]["replicatedJobs"].clone());
    let size = |jobs: &Value| {
        let specs = jobs.items().iter().map(|job| &job["template"]["spec"]);
        Vec::from_iter(specs.map(|spec| (spec["parallelism"].as_int(), spec["completions"].as_int())))
    };
    let is_resized = size(&jobs) != size(&former);
    for job in jobs.items_mut().iter_mut().chain(former.items_mut()) {
        // The definition's defaults, which only one of the two has if the definition was not given.
        job.set_default("groupName", "default");
        job.set_default("replicas", 1);
        let spec = job.entry("template").entry("spec");
        if spec["completionMode"] == "Indexed" {
            spec.make_map().retain(|field, _| !matches!(field.as_str(), "completions" | "parallelism"));
        }
        // A queue sets these when it resumes the JobSet.
        if is_suspended {
            spec.entry("template").remove("metadata");
            let is_free = |field: &str| matches!(field, "nodeSelector" | "schedulingGates" | "tolerations");
            spec.entry("template").entry("spec").make_map().retain(|field, _| !is_free(field));
        }
    }
    review.immutable(JOBS, &jobs, &former);
    if is_resized && !review.has_faults() {
        review.depends_on(JOBS, "JobSet", "its feature gate ElasticJobSet, without which a job's size is immutable");
    }
    review.immutable("spec.managedBy", &set["spec"]["managedBy"], &old["spec"]["managedBy"]);
}

/// The topology of which the pod's Job gets a domain to itself, if the webhooks arrange that.
fn exclusive_topology(pod: &Value) -> Option<&str> {
    pod.annotations()[EXCLUSIVE].as_str().filter(|_| is_placed_by_webhook(pod))
}

fn is_placed_by_webhook(pod: &Value) -> bool {
    pod.annotations().has(NAME) && !pod.annotations().has(BY_NODE_SELECTOR)
}

fn is_leader(pod: &Value) -> bool {
    pod.annotations()["batch.kubernetes.io/job-completion-index"] == "0"
}

fn default_pod(review: &mut Review, pod: &mut Value) {
    if review.old.is_some() || !is_placed_by_webhook(pod) {
        return;
    }
    if let Some(priority) = pod["spec"]["priority"].as_int() {
        set_label(pod, PRIORITY, priority.to_string());
    }
    let given = pod.clone();
    let Some(topology) = exclusive_topology(&given).filter(|_| is_leader(&given)) else { return };
    let spec = pod.entry("spec");
    copies::make_exclusive(spec, (JOB_KEY, given.labels()[JOB_KEY].str()), topology, true);
    // Only Jobs of the same priority keep each other out.
    let test =
        map! { "key" => PRIORITY, "operator" => "In", "values" => Value::from_iter([given.labels()[PRIORITY].str()]) };
    if let Some(term) = spec.entry("affinity").entry("podAntiAffinity").items_of_mut(copies::REQUIRED).last_mut() {
        term.entry("labelSelector").entry("matchExpressions").push(test);
    }
}

/// A pod is refused until the pod with index 0 has a node. A Job that is not Indexed never has that pod.
fn validate_pod(review: &mut Review, pod: &Value) {
    let is_indexed = pod.annotations().has("batch.kubernetes.io/job-completion-index");
    let Some(topology) = exclusive_topology(pod).filter(|_| review.old.is_none() && !is_indexed) else { return };
    let message = match pod["spec"].has("nodeSelector") {
        true => format!("follower pod node selector for topology domain not found. missing selector: {topology}"),
        false => "follower pod node selector not set".into(),
    };
    review.refuse("spec.nodeSelector", message);
}
