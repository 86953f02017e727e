//! What KubeRay refuses in the owners of a RayCluster: RayJob and RayService (utils/validation.go).

use std::collections::BTreeMap;

use podfate_data::Value;

use super::rules::check;
use super::{CLUSTER, is_autoscaled};
use crate::operators::Review;

pub(super) fn job(review: &mut Review, job: &Value) {
    let spec = &job["spec"];
    let (is_suspended, shuts_down) = (spec["suspend"].is_true(), spec["shutdownAfterJobFinishes"].is_true());
    let (selects, retries, ttl) =
        (!spec["clusterSelector"].is_empty(), spec["backoffLimit"].int(), spec["ttlSecondsAfterFinished"].int());
    let (is_sidecar, cluster) = (spec["submissionMode"] == "SidecarMode", &spec["rayClusterSpec"]);
    let head_restarts = !matches!(cluster["headGroupSpec"]["template"]["spec"]["restartPolicy"].str(), "" | "Never");
    let is_spent = |field: &str| spec[field].as_int().is_some_and(|seconds| seconds <= 0);
    let rules = [
        (
            is_suspended && !shuts_down,
            "suspend",
            "a RayJob with shutdownAfterJobFinishes set to false is not allowed to be suspended",
        ),
        (ttl < 0, "ttlSecondsAfterFinished", "TTLSecondsAfterFinished must be a non-negative integer"),
        (
            ttl > 0 && !shuts_down,
            "ttlSecondsAfterFinished",
            "a RayJob with shutdownAfterJobFinishes set to false cannot have TTLSecondsAfterFinished",
        ),
        (is_suspended && selects, "suspend", "the ClusterSelector mode doesn't support the suspend operation"),
        (cluster.is_null() && !selects, "rayClusterSpec", "one of RayClusterSpec or ClusterSelector must be set"),
        (
            selects && spec["clusterSelector"][CLUSTER].is_empty(),
            "clusterSelector",
            "cluster name in ClusterSelector should not be empty",
        ),
        (selects && is_sidecar, "submissionMode", "ClusterSelector is not supported in SidecarMode"),
        (selects && retries > 0, "backoffLimit", "BackoffLimit is incompatible with ClusterSelector mode"),
        (
            spec["submissionMode"] == "InteractiveMode" && retries > 0,
            "backoffLimit",
            "BackoffLimit is incompatible with InteractiveMode",
        ),
        (
            is_sidecar && spec.has("submitterPodTemplate"),
            "submitterPodTemplate",
            "Currently, SidecarMode doesn't support SubmitterPodTemplate",
        ),
        (
            is_sidecar && spec.has("submitterConfig"),
            "submitterConfig",
            "Currently, SidecarMode doesn't support SubmitterConfig",
        ),
        (
            is_sidecar && head_restarts,
            "submissionMode",
            "restartPolicy for head Pod should be Never or unset when using SidecarMode",
        ),
        (
            cluster["authOptions"]["enableK8sTokenAuth"].is_true(),
            "rayClusterSpec.authOptions",
            "K8s token auth mode is currently not supported for RayJob",
        ),
        (
            is_spent("activeDeadlineSeconds"),
            "activeDeadlineSeconds",
            "activeDeadlineSeconds must be a positive integer",
        ),
        (
            is_spent("preRunningDeadlineSeconds"),
            "preRunningDeadlineSeconds",
            "preRunningDeadlineSeconds must be a positive integer",
        ),
        (retries < 0, "backoffLimit", "backoffLimit must be a positive integer"),
    ];
    rules
        .into_iter()
        .for_each(|(is_broken, field, message)| check(review, is_broken, &format!("spec.{field}"), message));
    let is_map = |documents: Vec<podfate_yaml::Document>| {
        documents.iter().all(|it| it.value.is_null() || it.value.as_map().is_some())
    };
    let is_readable = podfate_yaml::read(spec["runtimeEnvYAML"].str()).is_ok_and(is_map);
    check(review, !is_readable, "spec.runtimeEnvYAML", "failed to unmarshal RuntimeEnvYAML");
    if spec.has("deletionStrategy") {
        deletion(review, spec);
    }
}

fn deletion(review: &mut Review, spec: &Value) {
    let (strategy, field) = (&spec["deletionStrategy"], "spec.deletionStrategy");
    let (rules, shuts_down) = (strategy["deletionRules"].items(), spec["shutdownAfterJobFinishes"].is_true());
    let outcomes = [&strategy["onSuccess"], &strategy["onFailure"]];
    let message = "spec.shutdownAfterJobFinishes and spec.deletionStrategy.deletionRules are mutually exclusive";
    check(review, !rules.is_empty() && shuts_down, field, message);
    let message = "Cannot use both legacy onSuccess/onFailure fields and deletionRules simultaneously";
    check(review, !rules.is_empty() && outcomes.iter().any(|it| !it.is_null()), field, message);
    let message =
        "DeletionStrategy requires either BOTH onSuccess and onFailure, OR the deletionRules field (cannot be empty)";
    check(review, rules.is_empty() && outcomes.iter().any(|it| !it.has("policy")), field, message);
    for policy in rules.iter().chain(outcomes).map(|it| it["policy"].str()) {
        let message = format!("DeletionPolicyType '{policy}' not supported when ClusterSelector is set");
        check(
            review,
            matches!(policy, "DeleteCluster" | "DeleteWorkers") && !spec["clusterSelector"].is_empty(),
            field,
            &message,
        );
        let message = "DeletionPolicyType 'DeleteWorkers' not supported with autoscaling enabled";
        check(review, policy == "DeleteWorkers" && is_autoscaled(&spec["rayClusterSpec"]), field, message);
        let message = "shutdownAfterJobFinshes is set to 'true' while deletion policy is 'DeleteNone'";
        check(review, policy == "DeleteNone" && shuts_down, field, message);
    }
    let mut delays = BTreeMap::new();
    for (index, rule) in rules.iter().enumerate() {
        let condition = ["jobStatus", "jobDeploymentStatus"].map(|field| rule["condition"][field].str());
        let policy = rule["policy"].str();
        let is_repeated = delays.insert((condition, policy), rule["condition"]["ttlSeconds"].int()).is_some();
        check(
            review,
            is_repeated,
            field,
            &format!("deletionRules[{index}]: duplicate rule for DeletionPolicyType '{policy}'"),
        );
    }
    // Workers go before their cluster, and that before the RayJob.
    for ((condition, first), delay) in &delays {
        for later in ["DeleteWorkers", "DeleteCluster", "DeleteSelf"].into_iter().skip_while(|it| it != first).skip(1) {
            if let Some(own) = delays.get(&(*condition, later)).filter(|own| *own < delay) {
                review.refuse(field, format!("{later} TTL ({own}) must be >= {first} TTL ({delay})"));
            }
        }
    }
}

pub(super) fn service(review: &mut Review, service: &Value) {
    let (spec, cluster) = (&service["spec"], &service["spec"]["rayClusterConfig"]);
    let message = "K8s token auth mode is currently not supported for RayService";
    check(review, cluster["authOptions"]["enableK8sTokenAuth"].is_true(), "spec.rayClusterConfig.authOptions", message);
    let field = "spec.rayClusterConfig.headGroupSpec.headService.metadata.name";
    check(
        review,
        !cluster["headGroupSpec"]["headService"].name().is_empty(),
        field,
        &format!("{field} should not be set"),
    );
    let strategy = spec["upgradeStrategy"]["type"].as_str().unwrap_or("NewCluster");
    let message = format!(
        "Spec.UpgradeStrategy.Type value {strategy} is invalid, valid options are NewClusterWithIncrementalUpgrade, NewCluster, or None"
    );
    let is_known = matches!(strategy, "NewCluster" | "NewClusterWithIncrementalUpgrade" | "None");
    check(review, !is_known, "spec.upgradeStrategy.type", &message);
    let delay = spec["rayClusterDeletionDelaySeconds"].int();
    let message = format!("Spec.RayClusterDeletionDelaySeconds should be a non-negative integer, got {delay}");
    check(review, delay < 0, "spec.rayClusterDeletionDelaySeconds", &message);
}
