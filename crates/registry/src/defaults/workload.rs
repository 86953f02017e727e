//! Defaults of the kinds that make pods, apart from their pod templates.

use podfate_data::{Release, Value};

use super::{fill, volume};
use crate::prepare::TEMPLATE_GENERATION;
use crate::{gates, walk};

/// An object without labels takes its template's. Both then share storage, as they do in the server.
fn labels_from_template(object: &mut Value) {
    let labels = object["spec"]["template"].labels().clone();
    if !labels.is_empty() {
        fill(object.entry("metadata"), "labels", labels);
    }
}

pub fn replication_controller(object: &mut Value) {
    labels_from_template(object);
    let spec = object.entry("spec");
    let labels = spec["template"].labels().clone();
    if !labels.is_empty() {
        fill(spec, "selector", labels);
    }
    spec.set_default("replicas", 1);
}

fn rolling_strategy(strategy: &mut Value, unavailable: impl Into<Value>, surge: impl Into<Value>) {
    fill(strategy, "type", "RollingUpdate");
    if strategy["type"] == "RollingUpdate" {
        strategy.entry("rollingUpdate").set_default("maxUnavailable", unavailable);
        strategy.entry("rollingUpdate").set_default("maxSurge", surge);
    }
}

pub fn deployment(spec: &mut Value) {
    spec.set_default("replicas", 1);
    spec.set_default("revisionHistoryLimit", 10);
    spec.set_default("progressDeadlineSeconds", 600);
    rolling_strategy(spec.entry("strategy"), "25%", "25%");
}

pub fn daemon_set(object: &mut Value) {
    object.entry("metadata").entry("annotations").set_default(TEMPLATE_GENERATION, "0");
    let spec = object.entry("spec");
    spec.set_default("revisionHistoryLimit", 10);
    rolling_strategy(spec.entry("updateStrategy"), 1, 0);
}

pub fn stateful_set(spec: &mut Value, release: &Release) {
    spec.set_default("replicas", 1);
    spec.set_default("revisionHistoryLimit", 10);
    fill(spec, "podManagementPolicy", "OrderedReady");
    let strategy = spec.entry("updateStrategy");
    if strategy["type"].is_empty() {
        strategy.set("type", "RollingUpdate");

        strategy.entry("rollingUpdate").make_map();
    }
    if strategy["type"] == "RollingUpdate"
        && let Some(rolling) = strategy.get_mut("rollingUpdate")
    {
        rolling.set_default("partition", 0);
        if release.enabled(gates::MAX_UNAVAILABLE_STATEFUL_SET) {
            rolling.set_default("maxUnavailable", 1);
        }
    }
    if release.enabled(gates::STATEFUL_SET_AUTO_DELETE_PVC) {
        let retention = spec.entry("persistentVolumeClaimRetentionPolicy");
        fill(retention, "whenDeleted", "Retain");
        fill(retention, "whenScaled", "Retain");
    }
    for claim in spec.items_of_mut("volumeClaimTemplates") {
        claim.set("apiVersion", "v1");
        claim.set("kind", "PersistentVolumeClaim");
        volume::claim(claim);
    }
}

pub fn job(object: &mut Value, release: &Release) {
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

fn failure_policy(policy: &mut Value, fills_status: bool) {
    walk::prune(policy, "rules");
    if fills_status {
        walk::change(policy, "rules.*.onPodConditions.*", &mut |pattern| fill(pattern, "status", "True"));
    }
}

pub fn cron_job(spec: &mut Value, release: &Release) {
    walk::change(spec, "jobTemplate.spec.podFailurePolicy", &mut |policy| failure_policy(policy, release.since(34)));
    fill(spec, "concurrencyPolicy", "Allow");
    spec.set_default("suspend", false);
    spec.set_default("successfulJobsHistoryLimit", 3);
    spec.set_default("failedJobsHistoryLimit", 1);
}
