//! From a removed API version to its replacement, with the same meaning.

use podfate_cluster::Cluster;
use podfate_data::{Gvk, Value, map};
use podfate_schema::Availability;

use super::draft::Draft;

/// Kinds whose new version demands decisions that only their author can make.
const NEEDS_ITS_AUTHOR: [&str; 5] = [
    "CertificateSigningRequest",
    "CustomResourceDefinition",
    "EndpointSlice",
    "MutatingWebhookConfiguration",
    "ValidatingWebhookConfiguration",
];

pub(super) fn upgrade(cluster: &Cluster, draft: &mut Draft) {
    let old = Gvk::of(&draft.object);
    let Availability::Removed { replacement: Some(new), since } = podfate_schema::availability(&old, cluster.release())
    else {
        return;
    };
    let mut object = draft.object.clone();
    let spec = object.get_mut("spec");
    match (old.kind.as_str(), spec) {
        (kind, _) if new.kind != kind || NEEDS_ITS_AUTHOR.contains(&kind) => return,
        // An empty selector matched no pod in policy/v1beta1, and matches all in policy/v1.
        ("PodDisruptionBudget", Some(spec)) if spec["selector"].entries().iter().all(|(_, terms)| terms.is_empty()) => {
            spec.remove("selector");
        }
        ("Deployment" | "DaemonSet" | "ReplicaSet" | "StatefulSet", Some(spec)) => {
            for field in ["rollbackTo", "templateGeneration"].into_iter().filter(|field| spec.has(field)) {
                draft.changes.push(format!("remove spec.{field}, which {} does not have", new.api_version()));
            }
            workload(&old, spec)
        }
        ("Ingress", Some(spec)) => ingress(spec),
        ("HorizontalPodAutoscaler", Some(spec)) if old.version == "v2beta1" => {
            spec.items_of_mut("metrics").iter_mut().for_each(metric)
        }
        _ => {}
    }
    object.set("apiVersion", new.api_version());
    draft.object = object;
    draft.changes.push(format!("move to {}, since {} was removed in {since}", new.api_version(), old.api_version()));
}

fn workload(old: &Gvk, spec: &mut Value) {
    spec.remove("rollbackTo");
    spec.remove("templateGeneration");
    let labels = spec["template"].labels().clone();
    spec.set_default("selector", map! { "matchLabels" => labels });
    if old.version == "v1beta1" && matches!(old.kind.as_str(), "DaemonSet" | "StatefulSet") {
        spec.entry("updateStrategy").set_default("type", "OnDelete");
    }
}

fn ingress(spec: &mut Value) {
    if let Some(mut default) = spec.remove("backend") {
        backend(&mut default);
        spec.set("defaultBackend", default);
    }
    let rules = spec.items_of_mut("rules").iter_mut().filter_map(|rule| rule.get_mut("http"));
    for path in rules.flat_map(|http| http.items_of_mut("paths")) {
        path.set_default("pathType", "ImplementationSpecific");
        path.get_mut("backend").into_iter().for_each(backend);
    }
}

fn backend(backend: &mut Value) {
    if backend.has("serviceName")
        && backend.has("servicePort")
        && let Some((name, port)) = backend.remove("serviceName").zip(backend.remove("servicePort"))
    {
        let port = if port.as_int().is_some() {
            map! { "number" => port }
        } else {
            map! { "name" => port }
        };
        backend.set("service", map! { "name" => name, "port" => port });
    }
}

fn metric(metric: &mut Value) {
    for (_, source) in metric.make_map().iter_mut().filter(|(_, source)| source.as_map().is_some()) {
        if let Some(described) = source.remove("target") {
            source.set("describedObject", described);
        }
        let targets = [
            ("targetValue", "Value", "value"),
            ("targetAverageUtilization", "Utilization", "averageUtilization"),
            ("targetAverageValue", "AverageValue", "averageValue"),
            ("averageValue", "AverageValue", "averageValue"),
        ];
        for (old, kind, new) in targets {
            if let Some(amount) = source.remove(old) {
                // An object metric may have both a value and an average, of which the average counts.
                source.entry("target").set("type", kind);
                source.entry("target").set(new, amount);
            }
        }
        for (old, new) in [("metricName", "name"), ("selector", "selector"), ("metricSelector", "selector")] {
            if let Some(value) = source.remove(old) {
                source.entry("metric").set(new, value);
            }
        }
    }
}
