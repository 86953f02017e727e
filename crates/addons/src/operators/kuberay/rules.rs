//! What KubeRay refuses. Its controllers check all of it (utils/validation.go), and its webhooks, where they are on, a
//! small part (pkg/webhooks/v1).

use std::collections::{BTreeMap, BTreeSet};

use podfate_cluster::Serving;
use podfate_data::{Gvk, Text, Value};
use podfate_registry::names::Syntax;

use super::{CLUSTER, ORIGIN_KIND, PRODUCT, is_autoscaled, ray_container};
use crate::operators::Review;

const AUTOSCALER_V2: &str = "RAY_enable_autoscaler_v2";

/// Refuses with `message` at `field`, if the rule `is_broken`.
fn check(review: &mut Review, is_broken: bool, field: &str, message: &str) {
    if is_broken {
        review.refuse(field, message);
    }
}

/// Names are kept short so that those of the Services fit in 63 characters.
fn name_fault(review: &Review, object: &Value) -> Option<String> {
    let kind = object["kind"].str();
    let (most, opening) =
        if kind == "RayCluster" { (53, String::new()) } else { (47, format!("The {kind} metadata is invalid: ")) };
    if object.name().len() > most {
        return Some(format!("{opening}{kind} name should be no more than {most} characters"));
    }
    let faults = Syntax::Dns1035Label.faults(object.name(), review.cluster.release()).join(" ");
    (!faults.is_empty()).then(|| format!("{opening}{kind} name should be a valid DNS1035 label: [{faults}]"))
}

pub(super) fn name(review: &mut Review, object: &Value) {
    // The owner of a RayCluster answers for its name.
    if let Some(message) = name_fault(review, object).filter(|_| !object.labels().has(ORIGIN_KIND)) {
        review.refuse("metadata.name", message);
    }
}

/// The webhooks.
pub(super) fn admit(review: &mut Review, object: &Value) {
    if let Some(message) = name_fault(review, object) {
        review.invalid("metadata.name", object.name(), message);
    }
    let mut names = BTreeSet::new();
    let mut groups = object["spec"]["workerGroupSpecs"].items().iter().enumerate();
    if let Some((index, group)) = groups.find(|(_, group)| !names.insert(group["groupName"].str())) {
        review.invalid(&format!("spec.workerGroupSpecs[{index}]"), group, "worker group names must be unique");
    }
}

fn head_variable<'a>(spec: &'a Value, name: &str) -> Option<&'a Value> {
    ray_container(&spec["headGroupSpec"])["env"].items().iter().find(|variable| variable["name"] == name)
}

/// Whether `rayVersion` is 2.`minor` or later.
fn is_since(spec: &Value, minor: u32) -> bool {
    let parts = spec["rayVersion"].str().trim_start_matches('v').split(|c: char| !c.is_ascii_digit());
    parts.map_while(|part| part.parse::<u32>().ok()).ge([2, minor])
}

pub(super) fn cluster(review: &mut Review, cluster: &Value) {
    let spec = &cluster["spec"];
    let (head, options) = (&spec["headGroupSpec"], &spec["autoscalerOptions"]);
    group(review, spec, (head, "spec.headGroupSpec"), None);
    for (index, one) in spec["workerGroupSpecs"].items().iter().enumerate() {
        let field = format!("spec.workerGroupSpecs[{index}]");
        group(review, spec, (one, &field), Some(one["groupName"].str()));
        workers(review, spec, (one, &field));
    }
    fault_tolerance(review, cluster);
    if let Some(variable) = head_variable(spec, AUTOSCALER_V2) {
        let (field, value) = ("spec.headGroupSpec.template.spec.containers[0].env", variable["value"].str());
        let message = format!(
            "environment variable {AUTOSCALER_V2} cannot be set to '{value}' when enableInTreeAutoscaling is false. \
             Please set enableInTreeAutoscaling: true to use autoscaler v2"
        );
        check(review, !is_autoscaled(spec) && matches!(value, "1" | "true"), field, &message);
        let message = format!(
            "both .spec.autoscalerOptions.version and head Pod env var {AUTOSCALER_V2} are set, please only use the former"
        );
        check(review, is_autoscaled(spec) && options.has("version"), field, &message);
    }
    let timeout = options["idleTimeoutSeconds"].int();
    let message = format!("autoscalerOptions.idleTimeoutSeconds must be non-negative, got {timeout}");
    check(review, timeout < 0, "spec.autoscalerOptions.idleTimeoutSeconds", &message);
    let creator = cluster.labels()[ORIGIN_KIND].str();
    let message = format!("upgradeStrategy cannot be set when RayCluster is created by {creator}");
    check(
        review,
        spec["upgradeStrategy"].has("type") && matches!(creator, "RayJob" | "RayService"),
        "spec.upgradeStrategy",
        &message,
    );
    authentication(review, spec);

    let gated = [
        ("historyServerOptions", spec.has("historyServerOptions"), "RayClusterHistoryServer"),
        ("networkPolicy", spec.has("networkPolicy"), "RayClusterNetworkPolicy"),
        ("tlsOptions", spec.has("tlsOptions"), "RayClusterMTLS"),
        (
            "gcsFaultToleranceOptions",
            spec["gcsFaultToleranceOptions"]["backend"] == "rocksdb",
            "GCSFaultToleranceEmbeddedStorage",
        ),
    ];
    for (field, _, gate) in gated.into_iter().filter(|(_, is_used, _)| *is_used) {
        review.depends_on(&format!("spec.{field}"), PRODUCT, format!("its feature gate {gate}"));
    }
    if may_have_batch_scheduler(review, cluster.labels()) {
        review.depends_on("metadata.labels", PRODUCT, "its flag --batch-scheduler");
    }
}

/// Whether `labels` ask for a batch scheduler that the cluster may have. YuniKorn defines no kind that would show it.
fn may_have_batch_scheduler(review: &Review, labels: &Value) -> bool {
    let may_serve = |version: &str| !matches!(review.cluster.serving(&Gvk::new(version, "Queue")), Serving::Missing);
    let named = labels["ray.io/scheduler-name"].str();
    if named == "volcano" || labels.has("volcano.sh/queue-name") {
        return may_serve("scheduling.volcano.sh/v1beta1");
    }
    if labels.has("kai.scheduler/queue") {
        return may_serve("scheduling.run.ai/v2");
    }
    let is_yunikorns = |(key, _): &(Text, Value)| key.starts_with("yunikorn.apache.org/");
    !named.is_empty() || labels.has("ray.io/gang-scheduling-enabled") || labels.entries().iter().any(is_yunikorns)
}

/// The rules for any group. The head's has no `name`.
fn group(review: &mut Review, spec: &Value, (group, field): (&Value, &str), name: Option<&str>) {
    let (pod, params, title) = (&group["template"]["spec"], &group["rayStartParams"], name.unwrap_or("Head"));
    let message =
        format!("{}GroupSpec should have at least one container", if name.is_some() { "worker" } else { "head" });
    check(review, pod["containers"].is_empty(), field, &message);
    let has_amounts = ["memory", "num-cpus", "num-gpus", "resources"].iter().any(|key| !params[*key].is_empty());
    let message = format!(
        "resource fields should not be set in both rayStartParams and Resources for {title} group; please use only one"
    );
    check(review, has_amounts && !group["resources"].is_empty(), &format!("{field}.resources"), &message);
    let message = format!(
        "rayStartParams['labels'] is not supported for {title} group; please use the top-level Labels field instead"
    );
    check(review, params.has("labels"), &format!("{field}.rayStartParams.labels"), &message);
    let is_v2 = is_autoscaled(spec) && spec["autoscalerOptions"]["version"] == "v2";
    let whose = name.map_or_else(|| "head Pod".to_owned(), |name| format!("worker group {name}"));
    let message = format!("restartPolicy for {whose} should be Never or unset when using autoscaler V2");
    let restarts = !matches!(pod["restartPolicy"].str(), "" | "Never");
    check(review, is_v2 && restarts, &format!("{field}.template.spec.restartPolicy"), &message);
}

fn workers(review: &mut Review, spec: &Value, (group, field): (&Value, &str)) {
    let (least, most) = (group["minReplicas"].int(), group["maxReplicas"].as_int().unwrap_or(i64::MAX));
    let is_v2 = spec["autoscalerOptions"]["version"] == "v2"
        || head_variable(spec, AUTOSCALER_V2).is_some_and(|variable| matches!(variable["value"].str(), "1" | "true"));
    let (timeout, priority, version) =
        (group["idleTimeoutSeconds"].as_int(), group["priority"].int(), spec["rayVersion"].str());
    let rules = [
        (least < 0, "minReplicas", format!(" has negative minReplicas {least}")),
        (most < 0, "maxReplicas", format!(" has negative maxReplicas {most}")),
        (least > most, "minReplicas", format!(" has minReplicas {least} greater than maxReplicas {most}")),
        (
            timeout.unwrap_or(0) < 0,
            "idleTimeoutSeconds",
            format!(": idleTimeoutSeconds must be non-negative, got {}", timeout.unwrap_or(0)),
        ),
        (
            timeout.is_some() && !is_v2,
            "idleTimeoutSeconds",
            ": idleTimeoutSeconds is set, but autoscaler v2 is not enabled".into(),
        ),
        (
            priority != 0 && !is_since(spec, 56),
            "priority",
            format!(": priority is set, but minimum Ray version is 2.56.0, got {version}"),
        ),
        (
            priority != 0 && !is_v2,
            "priority",
            format!(": priority is set to {priority}, but autoscaler v2 is not enabled"),
        ),
        (
            group["suspend"].is_true() && is_autoscaled(spec),
            "suspend",
            " cannot be suspended with Autoscaler enabled".into(),
        ),
    ];
    if let Some((_, name, ending)) = rules.into_iter().find(|(is_broken, ..)| *is_broken) {
        review.refuse(&format!("{field}.{name}"), format!("worker group {}{ending}", group["groupName"].str()));
    }
}

fn fault_tolerance(review: &mut Review, cluster: &Value) {
    let (spec, annotations) = (&cluster["spec"], cluster.annotations());
    let (has_options, params) = (spec.has("gcsFaultToleranceOptions"), &spec["headGroupSpec"]["rayStartParams"]);
    let (has_variable, switch) = (|name| head_variable(spec, name).is_some(), annotations["ray.io/ft-enabled"].str());
    let field = "spec.gcsFaultToleranceOptions";
    let message = "ray.io/ft-enabled annotation and GcsFaultToleranceOptions are both set. Please use only \
                   GcsFaultToleranceOptions to configure GCS fault tolerance";
    check(review, has_options && !switch.is_empty(), field, message);
    let message = "RAY_REDIS_ADDRESS is set which implicitly enables GCS fault tolerance, but GcsFaultToleranceOptions is \
                   not set. Please set GcsFaultToleranceOptions to enable GCS fault tolerance";
    let is_on = has_options || switch.eq_ignore_ascii_case("true");
    check(
        review,
        !is_on && has_variable("RAY_REDIS_ADDRESS"),
        "spec.headGroupSpec.template.spec.containers[0].env",
        message,
    );
    let doubles = [
        (!params["redis-password"].is_empty(), "`redis-password` in rayStartParams", "RedisPassword"),
        (has_variable("REDIS_PASSWORD"), "`REDIS_PASSWORD` env var in head Pod", "RedisPassword"),
        (has_variable("RAY_REDIS_ADDRESS"), "`RAY_REDIS_ADDRESS` env var in head Pod", "RedisAddress"),
        (
            !annotations["ray.io/external-storage-namespace"].is_empty(),
            "`ray.io/external-storage-namespace` annotation",
            "ExternalStorageNamespace",
        ),
    ];
    for (is_set, what, option) in doubles {
        let message = format!(
            "cannot set {what} when GcsFaultToleranceOptions is enabled - use GcsFaultToleranceOptions.{option} instead"
        );
        check(review, has_options && is_set, field, &message);
    }
    let message = "cannot set redis username in rayStartParams or environment variables - use \
                   GcsFaultToleranceOptions.RedisUsername instead";
    check(
        review,
        !params["redis-username"].is_empty() || has_variable("REDIS_USERNAME"),
        "spec.headGroupSpec",
        message,
    );
}

fn authentication(review: &mut Review, spec: &Value) {
    let (auth, field, version) = (&spec["authOptions"], "spec.authOptions", spec["rayVersion"].str());
    let (has_token, by_kubernetes) = (auth["mode"] == "token", auth["enableK8sTokenAuth"].is_true());
    let message = format!("authOptions.mode is 'token' but minimum Ray version is 2.52.0, got {version}");
    check(review, has_token && !is_since(spec, 52), field, &message);
    let rules = [
        (!has_token, "but authOptions.mode not set to 'token'".to_owned()),
        (!is_since(spec, 55), format!("but minimum Ray version is 2.55.0, got {version}")),
        (!auth["secretName"].is_empty(), "and authOptions.secretName is also set".to_owned()),
    ];
    for (is_broken, ending) in rules {
        check(
            review,
            by_kubernetes && is_broken,
            field,
            &format!("authOptions.enableK8sTokenAuth is enabled {ending}"),
        );
    }
}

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
