//! What KubeRay refuses in a RayCluster. Its controllers check all of it (utils/validation.go), and its webhooks, where they are on, a
//! small part (pkg/webhooks/v1).

use std::collections::BTreeSet;

use podfate_cluster::Serving;
use podfate_data::{Gvk, Text, Value};
use podfate_registry::names::Syntax;

use super::{ORIGIN_KIND, PRODUCT, is_autoscaled, ray_container};
use crate::operators::Review;

const AUTOSCALER_V2: &str = "RAY_enable_autoscaler_v2";

/// Refuses with `message` at `field`, if the rule `is_broken`.
pub(super) fn check(review: &mut Review, is_broken: bool, field: &str, message: &str) {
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
