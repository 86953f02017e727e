//! The selector and labels that a Job is given.

use podfate_data::{Release, Value};

use crate::{gates, walk};

const TRACKING: &str = "batch.kubernetes.io/job-tracking";

pub fn prepare(job: &mut Value, old: Option<&Value>, release: &Release) {
    if old.is_none() && !job["spec"]["manualSelector"].is_true() {
        generate_selector(job, release);
    }
    if release.before(27) {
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
}

fn generate_selector(job: &mut Value, release: &Release) {
    let (name, uid) = (job["metadata"]["name"].text(), job["metadata"]["uid"].text());
    // Labels that were defaulted from the template's are the same map in the server, and so gain what it gains.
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
