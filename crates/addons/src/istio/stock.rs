//! The webhooks of Istio's chart (manifests/charts/istio-control/istio-discovery/templates/mutatingwebhook.yaml), for
//! files that hold an injector's ConfigMap and do not show its webhooks.

use podfate_admission::webhook::{self, Endpoint, MUTATING};
use podfate_cluster::Cluster;
use podfate_data::{Value, map};

use super::injector::{CONFIG_MAP, IGNORED_NAMESPACES, INJECT};
use super::{ControlPlane, INJECTOR, WEBHOOK, is_injector, parsed, printed};
use crate::installation::shows_installation;

const REVISION: &str = "istio.io/rev";
const INJECTION: &str = "istio-injection";

pub(super) fn implied(cluster: &Cluster) -> Vec<Endpoint> {
    let is_shown = cluster.settings().observed && cluster.knows_all(&MUTATING)
        || shows_installation(cluster, "sidecars.networking.istio.io", &MUTATING)
        || webhook::endpoints(cluster).any(|endpoint| is_injector(endpoint.name()));
    if is_shown {
        return Vec::new();
    }
    let planes: Vec<_> = cluster.all(&CONFIG_MAP).iter().filter_map(|map| Some((plane_of(map)?, map))).collect();
    // istioctl makes the first revision the default one.
    let is_default = |plane: &ControlPlane| plane.revision.is_empty() || planes.len() == 1;
    planes.iter().flat_map(|(plane, map)| endpoints(plane, map, is_default(plane))).collect()
}

fn plane_of(config_map: &Value) -> Option<ControlPlane> {
    let revision = match config_map.name().strip_prefix(INJECTOR)? {
        "" => "",
        rest => rest.strip_prefix('-')?,
    };
    let plane = ControlPlane { namespace: config_map.namespace().into(), revision: revision.into() };
    config_map["data"].has("config").then_some(plane)
}

fn endpoints(plane: &ControlPlane, config_map: &Value, is_default: bool) -> Vec<Endpoint> {
    let rule = |key: &str, operator: &str, values: &[&str]| {
        map! { "key" => key, "operator" => operator, "values" => values.iter().copied().collect::<Value>() }
    };
    let lacks = |key: &str| map! { "key" => key, "operator" => "DoesNotExist" };
    let (own, willing) = (rule(REVISION, "In", &[plane.revision()]), rule(INJECT, "NotIn", &["false"]));
    let unlabelled = vec![lacks(REVISION), lacks(INJECTION)];
    let mut selectors = vec![
        ("rev.namespace", vec![own.clone(), lacks(INJECTION)], vec![willing.clone()]),
        ("rev.object", unlabelled.clone(), vec![willing.clone(), own]),
    ];
    if is_default {
        selectors.push(("namespace", vec![rule(INJECTION, "In", &["enabled"])], vec![willing]));
        selectors.push(("object", unlabelled.clone(), vec![rule(INJECT, "In", &["true"]), lacks(REVISION)]));
        let values = parsed(config_map["data"]["values"].str()).unwrap_or_default();
        if printed(&values["sidecarInjectorWebhook"]["enableNamespacesByDefault"]) == "true" {
            let ordinary = rule("kubernetes.io/metadata.name", "NotIn", &IGNORED_NAMESPACES);
            selectors.push(("auto", [unlabelled, vec![ordinary]].concat(), vec![lacks(INJECT), lacks(REVISION)]));
        }
    }
    let one = |word: &str| Value::from_iter([word]);
    let service = map! { "name" => plane.named("istiod"), "namespace" => &plane.namespace, "path" => "/inject" };
    let pods = map! {
        "apiGroups" => one(""), "apiVersions" => one("v1"), "operations" => one("CREATE"), "resources" => one("pods"),
    };
    let endpoint = |(prefix, namespaces, objects): (&str, Vec<Value>, Vec<Value>)| {
        let webhook = map! {
            "name" => format!("{prefix}.{WEBHOOK}"),
            "clientConfig" => map! { "service" => &service },
            "namespaceSelector" => map! { "matchExpressions" => namespaces },
            "objectSelector" => map! { "matchExpressions" => objects },
            "rules" => vec![pods.clone()],
            "sideEffects" => "None",
        };
        let configuration = map! {
            "apiVersion" => "admissionregistration.k8s.io/v1",
            "kind" => MUTATING.kind,
            "metadata" => map! { "name" => plane.named(INJECTOR) },
            "webhooks" => vec![webhook],
        };
        Endpoint { configuration, index: 0, is_input: false }
    };
    selectors.into_iter().map(endpoint).collect()
}
