//! Jobs (`ValidateJob` and `ValidateJobUpdate`, pkg/apis/batch/validation/validation.go).

use podfate_data::{Map, Value};

use super::{job_policy, pod, selector};
use crate::field::Field;
use crate::names::Syntax;
use crate::{Problem, gates, walk};

const COUNTS: [&str; 7] = [
    "parallelism",
    "completions",
    "activeDeadlineSeconds",
    "backoffLimit",
    "ttlSecondsAfterFinished",
    "backoffLimitPerIndex",
    "maxFailedIndexes",
];
/// Limits for Indexed Jobs, which keep the lists of indexes in the status within etcd's limit on size.
const MOST_INDEXES: i64 = 100_000;
const MOST_SCATTERED_INDEXES: i64 = 10_000;

pub fn job(job: &Field, old: Option<&Value>) {
    let job_spec = job.at("spec");
    if !job_spec["manualSelector"].is_true() && job_spec.has("selector") {
        generated_labels(job, old);
    }
    spec(&job_spec);
    let written = job_spec.at("selector");
    written.needed();
    selector::selector(&written);
    if selector::picks(&written, job_spec["template"].labels()) == Some(false) {
        selector::misses_template(&job_spec);
    }
    if job_spec["completionMode"] == "Indexed" && job_spec["completions"].int() > 0 {
        let last_host = format!("{}-{}", job.name(), job_spec["completions"].int() - 1);
        let detail = format_args!("will not able to create pod with invalid DNS label: {last_host}");
        job.down("metadata.name").invalid_if(!Syntax::DnsLabel.accepts(&last_host), detail);
    }
}

/// Without `manualSelector`, the selector and the template's labels must be the generated ones
/// (`validateGeneratedSelector`).
fn generated_labels(job: &Field, old: Option<&Value>) {
    let (uid, name) = (job["metadata"]["uid"].str(), job.name());
    let mut expected = vec![("controller-uid", uid), ("job-name", name)];
    let prefixed = [("batch.kubernetes.io/controller-uid", uid), ("batch.kubernetes.io/job-name", name)];
    let predates = old.is_some_and(|old| prefixed.iter().any(|(key, _)| !old["spec"]["template"].labels().has(key)));
    if job.since(27) && !predates {
        expected.extend(prefixed);
    }
    let labels = job.down("spec.template.metadata.labels");
    for (key, value) in &expected {
        let (label, detail) = (labels.key(key), format_args!("must be '{value}'"));
        match label.as_str() {
            None => label.required(detail),
            Some(actual) if actual != *value => label.invalid_as(labels.value, detail),
            Some(_) => {}
        }
    }
    let written = job.down("spec.selector");
    let picks = selector::picks(&written, &expected.into_iter().collect::<Map>().into());
    written.invalid_if(picks == Some(false), "`selector` not auto-generated");
}

/// The rules that a Job's spec shares with a CronJob's `jobTemplate` (`validateJobSpec`).
pub fn spec(spec: &Field) {
    COUNTS.iter().for_each(|name| spec.at(name).not_negative());
    if spec.has("maxFailedIndexes") && !spec.has("backoffLimitPerIndex") {
        spec.at("backoffLimitPerIndex").required("when maxFailedIndexes is specified");
    }
    spec.with("managedBy", manager);
    let mode = spec.at("completionMode");
    if mode.str() == "Indexed" {
        indexed(spec);
    } else if mode.one_of(&["NonIndexed", "Indexed"]) {
        for count in ["backoffLimitPerIndex", "maxFailedIndexes"].iter().filter_map(|name| spec.given(name)) {
            count.invalid("requires indexed completion mode");
        }
    }
    job_policy::policies(spec);
    pod::template(&spec.at("template"));
    let restart = spec.down("template.spec.restartPolicy");
    match restart.str() {
        "Always" => restart.required(r#"valid values: "OnFailure", "Never""#),
        "OnFailure" if spec.has("podFailurePolicy") => {
            restart.invalid(r#"only "Never" is supported when podFailurePolicy is specified"#)
        }
        _ => restart.among(&["OnFailure", "Never"]),
    }
}

/// `managedBy` is a domain-prefixed path, such as `example.com/controller`.
fn manager(name: &Field) {
    if !name.needed() {
        return;
    }
    match name.str().split_once('/').filter(|(domain, path)| !domain.is_empty() && !path.is_empty()) {
        None => name.invalid(r#"must be a domain-prefixed path (such as "acme.io/foo")"#),
        Some((domain, path)) => {
            let in_path = |c: char| c.is_ascii_alphanumeric() || "/-._~%!$&'()*+,;=:".contains(c);
            if name.text_is(domain, Syntax::DnsSubdomain) && !path.chars().all(in_path) {
                name.invalid_as(path, r"Invalid path (regex used for validation is '[A-Za-z0-9/\-._~%!$&'()*+,;=:]+')");
            }
        }
    }
    name.at_most_length(63);
}

fn indexed(spec: &Field) {
    let [completions, parallelism, failures] =
        ["completions", "parallelism", "maxFailedIndexes"].map(|name| spec.at(name));
    let at_most = |count: &Field, most: i64, when: &str| {
        count.within_or(i64::MIN..=most, format_args!("must be less than or equal to {most}{when}"));
    };
    if completions.is_null() {
        completions.required("when completion mode is Indexed");
    }
    at_most(&parallelism, MOST_INDEXES, " when completion mode is Indexed");
    failures
        .within_or(i64::MIN..=completions.as_int().unwrap_or(i64::MAX), "must be less than or equal to completions");
    at_most(&failures, MOST_INDEXES, "");
    if completions.int() > MOST_INDEXES && spec.has("backoffLimitPerIndex") {
        if failures.is_null() {
            failures.required(format_args!("must be specified when completions is above {MOST_INDEXES}"));
        }
        let when = format!(" when completions are above {MOST_INDEXES} and used with backoff limit per index");
        [parallelism, failures].iter().for_each(|count| at_most(count, MOST_SCATTERED_INDEXES, &when));
    }
}

pub fn update(job: &Field, old: &Value) {
    job.classed(Problem::Immutable, || spec_update(&job.at("spec"), old));
}

fn spec_update(spec: &Field, old_job: &Value) {
    let (old, completions) = (&old_job["spec"], spec.at("completions"));
    if !spec.enabled(gates::ELASTIC_INDEXED_JOB) || spec["completionMode"] != "Indexed" {
        completions.immutable(&old["completions"]);
    } else if !completions.is_null() && *completions.value != old["completions"] {
        completions.invalid_if(
            *completions.value != spec["parallelism"],
            "can only be modified in tandem with spec.parallelism",
        );
    }
    spec.at("selector").immutable(&old["selector"]);
    template_update(&spec.at("template"), old_job);
    for name in ["completionMode", "podFailurePolicy", "backoffLimitPerIndex", "managedBy", "successPolicy"] {
        spec.at(name).immutable(&old[name]);
    }
}

/// The template is immutable, but for the scheduling directives of a suspended Job and, in later versions, its
/// resources (`validatePodTemplateUpdate`).
fn template_update(template: &Field, old_job: &Value) {
    let (status, mut old) = (&old_job["status"], old_job["spec"]["template"].clone());
    let suspended = old_job["spec"]["suspend"].is_true();
    let unstarted = suspended && !status.has("startTime");
    let is_suspension = |condition: &Value| condition["type"] == "Suspended" && condition["status"] == "True";
    let paused = suspended && status["active"].int() == 0 && status["conditions"].items().iter().any(is_suspension);
    if unstarted && template.enabled(gates::JOB_MUTABLE_NODE_SCHEDULING_DIRECTIVES)
        || paused && template.enabled(gates::MUTABLE_SCHEDULING_DIRECTIVES_FOR_SUSPENDED_JOBS)
    {
        ["labels", "annotations"].iter().for_each(|name| walk::assign_below(&mut old, template, "metadata", name));
        for name in ["nodeSelector", "tolerations", "schedulingGates"] {
            walk::assign(old.entry("spec"), name, &template["spec"][name]);
        }
        walk::assign_below(old.entry("spec"), &template["spec"], "affinity", "nodeAffinity");
    }
    if !(unstarted || paused) || !template.enabled(gates::MUTABLE_POD_RESOURCES_FOR_SUSPENDED_JOBS) {
        return template.immutable(&old);
    }
    for list in ["containers", "initContainers"] {
        for (former, container) in old.entry("spec").items_of_mut(list).iter_mut().zip(template["spec"][list].items()) {
            walk::assign(former, "resources", &container["resources"]);
        }
    }
    template.at("spec").immutable(&old["spec"]);
}
