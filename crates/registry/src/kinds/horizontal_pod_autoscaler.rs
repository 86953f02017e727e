//! HorizontalPodAutoscalers.

use podfate_data::{Quantity, ServerVersion, Value, map};

use crate::defaults::fill;
use crate::error::Tightening;
use crate::field::Field;
use crate::names::Syntax;
use crate::prepare::{gated, reset_status};
use crate::resource::{HUGE_PAGES, is_native};
use crate::strategy::Strategy;
use crate::validate::pod::resources;
use crate::{gates, is_extended_resource, walk};

pub const STRATEGY: Strategy = Strategy {
    kept_if_empty: &["spec.behavior.scaleUp.policies", "spec.behavior.scaleDown.policies"],
    defaults,
    prepare,
    validate: Some(validate),
    ..Strategy::namespaced("autoscaling", "HorizontalPodAutoscaler")
};

const GATED_FIELDS: &[gated::Feature] = &[
    (gates::HPA_CONTAINER_METRICS, &["metrics.*.containerResource"]),
    (gates::HPA_CONFIGURABLE_TOLERANCE, &["behavior.scaleUp.tolerance", "behavior.scaleDown.tolerance"]),
];
const METRIC_TYPES: &[&str] = &["ContainerResource", "External", "Object", "Pods", "Resource"];
const SOURCES: [(&str, &str); 5] = [
    ("Object", "object"),
    ("External", "external"),
    ("Pods", "pods"),
    ("Resource", "resource"),
    ("ContainerResource", "containerResource"),
];
const POSITIVE: std::ops::RangeInclusive<i64> = 1..=i64::MAX;

/// `SetDefaults_HorizontalPodAutoscaler`, pkg/apis/autoscaling/v2/defaults.go and its like in the other API versions.
fn defaults(autoscaler: &mut Value, _: &ServerVersion) {
    let cpu = match autoscaler["apiVersion"].str() {
        "autoscaling/v1" => None,
        "autoscaling/v2beta1" => Some(map! { "name" => "cpu", "targetAverageUtilization" => 80 }),
        _ => Some(map! { "name" => "cpu", "target" => map! { "type" => "Utilization", "averageUtilization" => 80 } }),
    };
    let has_annotated_metrics = autoscaler.annotations().has("autoscaling.alpha.kubernetes.io/metrics");
    let spec = autoscaler.entry("spec");
    spec.set_default("minReplicas", 1);
    match cpu {
        Some(cpu) => fill(spec, "metrics", vec![map! { "type" => "Resource", "resource" => cpu }]),
        None if has_annotated_metrics => {}
        None => spec.set_default("targetCPUUtilizationPercentage", 80),
    }
    if let Some(behavior) = spec.get_mut("behavior") {
        let policy = |kind, value| map! { "type" => kind, "value" => value, "periodSeconds" => 15 };
        scaling_rules(behavior.entry("scaleUp"), vec![policy("Pods", 4), policy("Percent", 100)]);
        scaling_rules(behavior.entry("scaleDown"), vec![policy("Percent", 100)]);
        behavior.entry("scaleUp").set_default("stabilizationWindowSeconds", 0);
    }
}

fn scaling_rules(rules: &mut Value, policies: Vec<Value>) {
    rules.set_default("selectPolicy", "Max");
    rules.set_default("policies", policies);
}

/// `autoscalerStrategy.PrepareForCreate` and `PrepareForUpdate`,
/// pkg/registry/autoscaling/horizontalpodautoscaler/strategy.go.
fn prepare(autoscaler: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    gated::drop_from_spec(autoscaler, old, GATED_FIELDS, release);
    reset_status(autoscaler, old, map! { "desiredReplicas" => 0 });
    Vec::new()
}

/// `ValidateHorizontalPodAutoscaler`, pkg/apis/autoscaling/validation/validation.go.
fn validate(autoscaler: &Field, old: Option<&Value>) {
    let spec = autoscaler.at("spec");
    let (least, most) = (spec.at("minReplicas"), spec.at("maxReplicas"));
    let was_zero = old.is_some_and(|old| old["spec"]["minReplicas"].as_int() == Some(0));
    let floor = i64::from(!was_zero && !spec.enabled(gates::HPA_SCALE_TO_ZERO));
    least.within_or(floor..=i64::MAX, format_args!("must be greater than or equal to {floor}"));
    if most.since(36) && most.int() == 0 {
        most.required("must be set and greater than 0");
    } else {
        most.number_within(POSITIVE, most.reworded(36, "must be greater than 0", "must be greater than or equal to 1"));
    }
    most.number_within(least.int()..=i64::MAX, "must be greater than or equal to `minReplicas`");
    let workload = spec.at("scaleTargetRef");
    reference(&workload, workload["kind"] != "ReplicationController");

    let cpu = spec.at("targetCPUUtilizationPercentage").shown_as("metrics[0].resource.target.averageUtilization");
    cpu.within_or(POSITIVE, "must be greater than 0");
    let metrics = spec.at("metrics");
    metrics.each().for_each(|one| metric(&one, autoscaler["apiVersion"] != "autoscaling/v2beta1"));
    metrics.forbidden_if(
        least.int() == 0 && !metrics.items().iter().any(|one| matches!(one["type"].str(), "Object" | "External")),
        "must specify at least one Object or External metric to support scaling to zero replicas",
    );
    for direction in ["scaleUp", "scaleDown"] {
        spec.at("behavior").with(direction, scaling);
    }
}

fn reference(reference: &Field, needs_group: bool) {
    reference.at("kind").needs_to_be(Syntax::PathSegment);
    reference.at("name").needs_to_be(Syntax::PathSegment);
    let version = reference.at("apiVersion");
    version.tightened(Tightening::ScaleTarget, || match version.str().split('/').collect::<Vec<_>>()[..] {
        _ if version.before(34) => {}
        [_] | ["", _] => version.invalid_if(needs_group, "apiVersion must specify API group"),
        [_, _] => {}
        _ => version.invalid(format_args!("unexpected GroupVersion string: {}", version.str())),
    });
}

/// A source of v2beta1 in the form of v2, in which it is validated (pkg/apis/autoscaling/v2beta1/conversion.go).
fn converted(source: &Value, field: &str) -> Value {
    let (mut later, mut target) = (source.clone(), map! { "type" => "Value" });
    for (name, former) in [
        ("value", "targetValue"),
        ("averageValue", if field == "object" { "averageValue" } else { "targetAverageValue" }),
        ("averageUtilization", "targetAverageUtilization"),
    ] {
        walk::assign(&mut target, name, &source[former]);
    }
    later.set("describedObject", &source["target"]);
    later.set("metric", map! { "name" => &source["metricName"] });
    later.set("target", target);
    later
}

fn metric(metric: &Field, has_targets: bool) {
    let kind = metric.at("type");
    kind.needed_or("must specify a metric source type");
    kind.among(METRIC_TYPES);
    let given: Vec<_> = SOURCES.iter().filter(|(_, field)| metric.has(field)).collect();
    if let Some((_, field)) = given.first() {
        let written = metric.at(field);
        let later = if has_targets { written.value.clone() } else { converted(&written, field) };
        source(&written.holding(&later), field);
    }
    if let Some((_, field)) = SOURCES.iter().find(|(own, _)| *own == kind.str()) {
        let is_dropped = *field == "containerResource" && !metric.enabled(gates::HPA_CONTAINER_METRICS);
        let hint = if is_dropped { " (only allowed when HPAContainerMetrics feature is enabled)" } else { "" };
        metric.at(field).needed_or(format_args!("must populate information for the given metric source{hint}"));
    }
    for (_, field) in given.iter().filter(|(own, _)| given.len() > 1 && *own != kind.str()) {
        metric.at(field).forbidden("must populate the given metric source only");
    }
}

fn source(source: &Field, field: &str) {
    let goal = source.at("target");
    target(&goal);
    let [value, average, utilization] = ["value", "averageValue", "averageUtilization"].map(|name| goal.at(name));
    if field == "resource" || field == "containerResource" {
        let (name, container) = (source.at("name"), source.at("container"));
        if name.needed_or("must specify a resource name") && field == "containerResource" {
            resource_name(&name);
        }
        if field == "containerResource" && container.needed_or("must specify a container") {
            container.is(Syntax::DnsLabel);
        }
        if utilization.is_null() && average.is_null() {
            utilization.required("must set either a target raw value or a target utilization");
        }
        let are_both = !utilization.is_null() && !average.is_null();
        return average.forbidden_if(are_both, "may not set both a target raw value and a target utilization");
    }
    let name = source.down("metric.name");
    if name.needed_or("must specify a metric name") {
        name.is(Syntax::PathSegment);
    }
    if field == "object" {
        reference(&source.at("describedObject"), false);
    }
    match (field, goal.has("value"), goal.has("averageValue")) {
        ("pods", _, false) => average.required("must specify a positive target averageValue"),
        ("object", false, false) => average.required("must set either a target value or averageValue"),
        ("external", false, false) => average.required("must set either a target value for metric or a per-pod target"),
        ("external", true, true) => value.forbidden("may not set both a target value for metric and a per-pod target"),
        _ => {}
    }
}

/// `ValidateContainerResourceName`, pkg/apis/core/v1/validation/validation.go.
fn resource_name(name: &Field) {
    let text = name.str();
    let is_sound = name.is(Syntax::QualifiedName);
    let is_standard = matches!(text, "cpu" | "memory" | "ephemeral-storage") || text.starts_with(HUGE_PAGES);
    let is_bare = !text.contains('/') && !is_standard;
    for (applies, detail) in [
        (is_bare && is_sound && text != "storage", "must be a standard resource type or fully qualified"),
        (is_bare, "must be a standard resource for containers"),
        (!is_native(text) && !is_extended_resource(text), "doesn't follow extended resource name standard"),
    ] {
        if applies {
            resources::bad_name(name, text, detail);
        }
    }
}

fn target(target: &Field) {
    let kind = target.at("type");
    kind.needed_or("must specify a metric target type");
    let is_known = matches!(kind.str(), "Utilization" | "Value" | "AverageValue");
    kind.invalid_if(!is_known, "must be either Utilization, Value, or AverageValue");
    for amount in ["value", "averageValue"].iter().filter_map(|name| target.given(name)) {
        if amount.amount() <= Quantity::ZERO {
            amount.invalid_amount(&amount, "must be positive");
        }
    }
    target.at("averageUtilization").within_or(POSITIVE, "must be greater than 0");
}

fn scaling(rules: &Field) {
    let window = rules.at("stabilizationWindowSeconds");
    window.within_or(0..=i64::MAX, "must be greater than or equal to zero");
    window.within_or(i64::MIN..=3600, "must be less than or equal to 3600");
    rules.at("selectPolicy").one_of(&["Disabled", "Max", "Min"]);
    rules.at("policies").needed_or("must specify at least one Policy");
    rules.for_each("policies", |policy| {
        policy.at("type").among(&["Percent", "Pods"]);
        policy.at("value").number_within(POSITIVE, "must be greater than zero");
        policy.at("periodSeconds").number_within(POSITIVE, "must be greater than zero");
        policy.at("periodSeconds").number_within(i64::MIN..=1800, "must be less than or equal to 1800");
    });
    let tolerance = rules.at("tolerance");
    tolerance.invalid_if(tolerance.amount().is_negative(), "must be greater than or equal to 0");
}
