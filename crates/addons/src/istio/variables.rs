//! The proxy's variables in the stock templates.

use podfate_data::{Value, map};

use super::overlay::Inputs;
use super::template::{Role, Template};
use super::{PROXY, STATUS, printed, proxy_config};

pub(super) const NETWORK: &str = "ISTIO_META_NETWORK";
const CLUSTER: &str = "ISTIO_META_CLUSTER_ID";

pub(super) fn plain(name: &str, value: impl Into<Value>) -> Value {
    map! { "name" => name, "value" => value.into() }
}

fn field(name: &str, path: &str) -> Value {
    map! { "name" => name, "valueFrom" => map! { "fieldRef" => map! { "fieldPath" => path } } }
}

fn unless_empty(name: &str, value: &str) -> Option<Value> {
    (!value.is_empty()).then(|| plain(name, value))
}

/// The `fields` of `value` that it has, as Go writes a struct.
pub(super) fn as_struct(value: &Value, fields: &[&str]) -> String {
    let members = fields.iter().filter_map(|name| Some(format!("\"{name}\":{}", value.get(name)?)));
    format!("{{{}}}", Vec::from_iter(members).join(","))
}

/// The settings' `proxyMetadata`.
pub(super) fn metadata(inputs: &Inputs) -> impl Iterator<Item = Value> {
    inputs.proxy_config["proxyMetadata"].entries().iter().map(|(name, value)| plain(name, value))
}

pub(super) fn of_proxy(inputs: &Inputs, template: Template) -> Value {
    let (is_sidecar, minor) = (template.role == Role::Sidecar, template.release.0);
    let (pod, mesh, plane) = (inputs.pod, inputs.mesh(), &inputs.injector.plane);
    let or =
        |path: &str, default: &str| Some(inputs.text(path, "")).filter(|it| !it.is_empty()).unwrap_or(default.into());
    let limit = |name: &str, resource: &str| {
        let mut source = map! { "resource" => format!("limits.{resource}") };
        if minor >= 29 {
            source.set("divisor", "1");
        }
        map! { "name" => name, "valueFrom" => map! { "resourceFieldRef" => source } }
    };
    let is_local = match minor {
        ..22 => inputs.injector.variable("PILOT_ENABLE_INBOUND_PASSTHROUGH") == "false",
        _ => mesh["inboundTrafficPolicy"]["mode"] == "LOCALHOST",
    };
    let authority = format!("{}.{}.svc:15012", plane.named("istiod"), or("/global/istioNamespace", &plane.namespace));
    let names = pod["spec"]["containers"].items().iter().map(|it| it["name"].str()).filter(|name| *name != PROXY);
    let applications = plain("ISTIO_META_APP_CONTAINERS", Vec::from_iter(names).join(","));
    let mode = if is_sidecar { Some(inputs.interception()) } else { inputs.proxy_config["interceptionMode"].as_str() };
    let (version, kind, workload) = inputs.workload();
    let renamed = pod.labels()["service.istio.io/workload-name"].as_str().filter(|_| is_sidecar && minor >= 25);
    let owner =
        format!("kubernetes://apis/{version}/namespaces/{}/{}s/{workload}", inputs.namespace, kind.to_lowercase());
    let is_overridden = pod.annotations().has("sidecar.istio.io/bootstrapOverride") && (is_sidecar || minor >= 27);
    let domain = mesh["trustDomain"].as_str().unwrap_or("cluster.local");
    let stock = [
        (is_sidecar && is_local).then(|| plain("REWRITE_PROBE_LEGACY_LOCALHOST_DESTINATION", "true")),
        (minor < 22).then(|| plain("JWT_POLICY", or("/global/jwtPolicy", "third-party-jwt"))),
        Some(plain("PILOT_CERT_PROVIDER", or("/global/pilotCertProvider", "istiod"))),
        Some(plain("CA_ADDR", or("/global/caAddress", &authority))),
        Some(field("POD_NAME", "metadata.name")),
        Some(field("POD_NAMESPACE", "metadata.namespace")),
        Some(field("INSTANCE_IP", "status.podIP")),
        Some(field("SERVICE_ACCOUNT", "spec.serviceAccountName")),
        Some(field("HOST_IP", "status.hostIP")),
        Some(limit("ISTIO_CPU_LIMIT", "cpu")),
        Some(plain("PROXY_CONFIG", proxy_config::variable(&inputs.proxy_config, template.release))),
        Some(plain("ISTIO_META_POD_PORTS", ports(pod))),
        is_sidecar.then(|| applications.clone()),
        Some(limit("GOMEMLIMIT", "memory")),
        Some(limit("GOMAXPROCS", "cpu")),
        unless_empty("COMPLIANCE_POLICY", &inputs.injector.variable("COMPLIANCE_POLICY")),
        (!is_sidecar).then_some(applications),
        Some(plain(CLUSTER, "Kubernetes")),
        Some(field("ISTIO_META_NODE_NAME", "spec.nodeName")),
        Some(plain("ISTIO_META_INTERCEPTION_MODE", mode.unwrap_or("REDIRECT"))),
        unless_empty("ISTIO_META_WORKLOAD_NAME", renamed.unwrap_or(workload)),
        (!workload.is_empty()).then(|| plain("ISTIO_META_OWNER", owner)),
        is_overridden.then(|| plain("ISTIO_BOOTSTRAP_OVERRIDE", "/etc/istio/custom-bootstrap/custom_bootstrap.json")),
        unless_empty("ISTIO_META_MESH_ID", &or("/global/meshID", domain)),
        unless_empty("TRUST_DOMAIN", domain),
    ];
    let traced = pod.annotations().get("apm.datadoghq.com/env");
    let traced = traced.filter(|_| is_sidecar && *inputs.value("/global/proxy/tracer") == "datadog");
    let traced = traced.and_then(|text| Value::from_json(text.str()).ok()).unwrap_or_default();
    let traced = traced.entries().iter().map(|(name, value)| plain(name, printed(value)));
    let described = (is_sidecar && minor >= 30 && mesh["extensionProviders"].items().iter().any(wants_attributes))
        .then(|| plain("OTEL_RESOURCE_ATTRIBUTES", attributes(inputs)));
    stock.into_iter().flatten().chain(traced).chain(described).chain(metadata(inputs)).collect()
}

fn ports(pod: &Value) -> String {
    let is_own = |container: &&Value| container["name"] != PROXY || !pod.annotations().has(STATUS);
    let ports =
        pod["spec"]["containers"].items().iter().filter(is_own).flat_map(|container| container["ports"].items());
    let line = |(index, port)| {
        let fields = as_struct(port, &["name", "hostPort", "containerPort", "protocol", "hostIP"]);
        format!("\n    {}{fields}", if index == 0 { "" } else { "," })
    };
    format!("[{}\n]", String::from_iter(ports.enumerate().map(line)))
}

/// Whether one of the mesh's `extensionProviders` asks for OpenTelemetry's attributes.
pub(super) fn wants_attributes(provider: &Value) -> bool {
    provider["opentelemetry"]["serviceAttributeEnrichment"] == "OTEL_SEMANTIC_CONVENTIONS"
}

/// `otelResourceAttributes`, pkg/kube/inject/template.go.
fn attributes(inputs: &Inputs) -> String {
    let (pod, namespace) = (inputs.pod, &inputs.namespace);
    let containers = &pod["spec"]["containers"];
    let image = if containers.items().len() == 1 { containers[0]["image"].str() } else { "" };
    let of_image = image.rsplit('/').next().and_then(|last| last.split_once([':', '@'])).unwrap_or_default().1;
    let version = pod.labels()["app.kubernetes.io/version"].as_str().unwrap_or(of_image);
    let instance = format!("{namespace}.$(POD_NAME).{}", containers[0]["name"].str());
    let each = [("namespace", namespace.as_str()), ("version", version), ("instance.id", instance.as_str())];
    let each = each.into_iter().filter_map(|(name, default)| {
        let own = pod.annotations()[format!("resource.opentelemetry.io/service.{name}").as_str()].str();
        [own, default].into_iter().find(|text| !text.is_empty()).map(|text| format!("service.{name}={text}"))
    });
    Vec::from_iter(each).join(",")
}

/// The variables that replace the template's: the cluster, the network, and those in the webhook's `path`
/// (`parseInjectEnvs` and `extractClusterAndNetwork`, pkg/kube/inject).
pub(super) fn of_site(inputs: &Inputs, path: &str) -> Value {
    let mut site = map! {};
    for (name, setting) in [(CLUSTER, "/global/multiCluster/clusterName"), (NETWORK, "/global/network")] {
        if !inputs.value(setting).is_empty() {
            site.set(name, printed(inputs.value(setting)));
        }
    }
    for pair in Vec::from_iter(path.trim_end_matches('/').split('/').skip(2)).chunks(2) {
        let (name, value) = match pair {
            ["cluster", value] => (CLUSTER.into(), value),
            ["net", value] => (NETWORK.into(), value),
            [name, value] => (name.to_uppercase(), value),
            _ => continue,
        };
        site.set(&name, value.replace("--slash--", "/"));
    }
    let labelled = inputs.pod.labels().get("topology.istio.io/network").filter(|network| !network.is_empty());
    labelled.into_iter().for_each(|network| site.set(NETWORK, network));
    site
}
