//! Jobs.

use podfate_data::{ServerVersion, Value, map};

use crate::defaults::{fill, labels_from_template};
use crate::field::Field;
use crate::prepare::{gated, reset_status};
use crate::strategy::Strategy;
use crate::{gates, validate, walk, warnings};

pub const STRATEGY: Strategy = Strategy {
    template: Some("spec.template"),
    defaults,
    prepare,
    validate: Some(validate::job::job),
    validate_update: validate::job::update,
    warn,
    generation: &["spec"],
    ..Strategy::namespaced("batch", "Job")
};

const TRACKING: &str = "batch.kubernetes.io/job-tracking";

const GATED_FIELDS: &[gated::Feature] = &[
    (gates::JOB_BACKOFF_LIMIT_PER_INDEX, &["backoffLimitPerIndex", "maxFailedIndexes"]),
    (gates::JOB_POD_FAILURE_POLICY, &["podFailurePolicy"]),
    (gates::JOB_POD_REPLACEMENT_POLICY, &["podReplacementPolicy"]),
    (gates::JOB_SUCCESS_POLICY, &["successPolicy"]),
];

/// `SetDefaults_Job`, pkg/apis/batch/v1/defaults.go.
fn defaults(object: &mut Value, release: &ServerVersion) {
    labels_from_template(object);
    let spec = object.entry("spec");
    if !spec.has("parallelism") {
        spec.set("parallelism", 1);
        spec.set_default("completions", 1);
    }
    spec.set_default("backoffLimit", if spec.has("backoffLimitPerIndex") { i32::MAX } else { 6 });
    spec.set_default("completionMode", "NonIndexed");
    spec.set_default("suspend", false);
    walk::change(spec, "podFailurePolicy", &mut |policy| failure_policy(policy, true));
    if release.enabled(gates::JOB_POD_REPLACEMENT_POLICY) {
        let policy = if spec.has("podFailurePolicy") { "Failed" } else { "TerminatingOrFailed" };
        spec.set_default("podReplacementPolicy", policy);
    }
    if release.since(29) {
        spec.set_default("manualSelector", false);
    }
}

pub fn failure_policy(policy: &mut Value, fills_status: bool) {
    walk::prune(policy, "rules");
    if fills_status {
        walk::change(policy, "rules.*.onPodConditions.*", &mut |pattern| fill(pattern, "status", "True"));
    }
}

/// `jobStrategy.PrepareForCreate` and `PrepareForUpdate`, pkg/registry/batch/job/strategy.go.
fn prepare(job: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    if old.is_none() && !release.enabled(gates::JOB_MANAGED_BY) {
        walk::remove(job, "spec.managedBy");
    }
    gated::drop_from_spec(job, old, GATED_FIELDS, release);
    reset_status(job, old, map! {});
    if old.is_none() && !job["spec"]["manualSelector"].is_true() {
        generate_selector(job, release);
    }
    if release.before(27) {
        tracking_annotation(job, old, release);
    }
    Vec::new()
}

/// Before 1.27, an annotation marks the Jobs whose pods are tracked with finalizers.
fn tracking_annotation(job: &mut Value, old: Option<&Value>, release: &ServerVersion) {
    let tracked = old.map_or(release.enabled(gates::JOB_TRACKING_WITH_FINALIZERS), |old| {
        release.enabled(gates::JOB_TRACKING_WITH_FINALIZERS) || old.annotations().has(TRACKING)
    });
    if tracked && old.is_none() {
        job.entry("metadata").entry("annotations").set(TRACKING, "");
    } else if !tracked && job.annotations().has(TRACKING) {
        job.entry("metadata").entry("annotations").remove(TRACKING);
        walk::prune(job.entry("metadata"), "annotations");
    }
}

fn generate_selector(job: &mut Value, release: &ServerVersion) {
    let (name, uid) = (job["metadata"]["name"].text(), job["metadata"]["uid"].text());
    // Labels that were defaulted from the template's are the same map in the API server, and so gain what it gains.
    let follows_template = job.labels().is_empty() || job.labels().shares_storage(job["spec"]["template"].labels());
    let spec = job.entry("spec");
    let labels = spec.entry("template").entry("metadata").entry("labels");
    labels.set_default("job-name", &name);
    labels.set_default("controller-uid", &uid);
    let mut selected = "controller-uid";
    if release.since(27) {
        selected = "batch.kubernetes.io/controller-uid";
        labels.set_default("batch.kubernetes.io/job-name", &name);
        labels.set_default(selected, &uid);
    }
    let labels = labels.clone();
    spec.entry("selector").entry("matchLabels").set_default(selected, uid);
    if follows_template {
        job.entry("metadata").set("labels", labels);
    }
}

/// `jobStrategy.WarningsOnCreate` and `WarningsOnUpdate`, pkg/registry/batch/job/strategy.go.
fn warn(job: &Field, old: Option<&Value>) {
    warnings::name_in_pod_names(job, old);
    warnings::template(job, old, "spec.template");
    if warnings::is_new_generation(job, old) {
        warn_of_spec(&job.at("spec"));
    }
}

/// `WarningsForJobSpec`, pkg/api/job/warnings.go.
pub fn warn_of_spec(spec: &Field) {
    let vast = spec["completions"].int() > 100_000 && spec["parallelism"].int() > 10_000;
    if vast && spec["completionMode"] == "Indexed" && spec.since(28) {
        spec.warn(
            "In Indexed Jobs with a number of completions higher than 10^5 and a parallelism higher than 10^4, \
             Kubernetes might not be able to track completedIndexes when a big number of indexes fail",
        );
    }
}
