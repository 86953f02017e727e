//! Which settings a pod's proxy gets, and which the injector refuses in the annotation `proxy.istio.io/config`.

use std::net::IpAddr;

use podfate_cluster::{Cluster, KindInfo, Role};
use podfate_data::time::parse_duration;
use podfate_data::{GroupKind, Value, map};

use super::injector::Injector;
use super::merge::merged;
use super::settings::{Settings, stated, written};
use super::template::Release;
use super::{STATUS, parsed};

pub(super) const ANNOTATION: &str = "proxy.istio.io/config";
const PROXY_CONFIG: GroupKind = GroupKind::new("networking.istio.io", "ProxyConfig");

/// Those of the mesh's root namespace act on every other.
pub(super) static KINDS: [KindInfo; 1] =
    [KindInfo::namespaced("networking.istio.io", "ProxyConfig", Role::Capacity, KindInfo::REQUESTS)
        .only_for(|pod| pod.annotations().has(STATUS))];

/// What the pod's annotation holds.
pub(super) fn annotated(pod: &Value) -> Settings {
    Settings::read(&parsed(pod.annotations()[ANNOTATION].str()).unwrap_or_default())
}

/// The mesh's settings, then those of its root namespace, the pod's namespace, the annotation, and an object that selects the
/// pod (`EffectiveProxyConfig`, pilot/pkg/model/proxy_config.go).
pub(super) fn effective(injector: &Injector, cluster: &Cluster, namespace: &str, pod: &Value) -> Value {
    let mesh = injector.mesh.as_ref().unwrap_or(Value::null());
    let oldest = |namespace: &str, is_wanted: &dyn Fn(&Value) -> bool| {
        let own = cluster.list(&PROXY_CONFIG, namespace).iter().filter(|object| {
            let is_ours = object.labels().get("istio.io/rev").is_none_or(|it| *it == injector.plane.revision());
            is_ours && is_wanted(&object["spec"]["selector"])
        });
        let created = |object: &Value| object["metadata"]["creationTimestamp"].text();
        let spec = own.min_by_key(|it| (created(it).is_empty(), created(it))).map_or(Value::null(), |it| &it["spec"]);
        let (concurrency, variables) = (&spec["concurrency"], &spec["environmentVariables"]);
        Settings::read(&map! { "concurrency" => concurrency, "image" => &spec["image"], "proxyMetadata" => variables })
    };
    let selects = |selector: &Value| {
        let wanted = selector["matchLabels"].entries();
        !wanted.is_empty() && wanted.iter().all(|(key, value)| pod.labels()[key.as_str()] == *value)
    };
    let layers = [
        Settings::read(&mesh["defaultConfig"]),
        oldest(mesh["rootNamespace"].as_str().unwrap_or("istio-system"), &Value::is_null),
        oldest(namespace, &Value::is_null),
        annotated(pod),
        oldest(namespace, &selects),
    ];
    let mut all = map! {};
    for (name, value) in layers.iter().flat_map(|layer| stated(&layer.fields)) {
        let is_merged = matches!(name, "proxyMetadata" | "proxyHeaders");
        all.set(name, if is_merged { merged(&all[name], value) } else { value.clone() });
    }
    all
}

/// The variable `PROXY_CONFIG`, which leaves out what is Istio's default (`cleanProxyConfig`, pkg/kube/inject/template.go).
pub(super) fn variable(settings: &Value, release: Release) -> String {
    let mut defaults = map! {
        "binaryPath" => "/usr/local/bin/envoy",
        "configPath" => "./etc/istio/proxy",
        "controlPlaneAuthPolicy" => "MUTUAL_TLS",
        "discoveryAddress" => "istiod.istio-system.svc:15012",
        "drainDuration" => "45s",
        "proxyAdminPort" => 15000,
        "serviceCluster" => "istio-proxy",
        "statNameLength" => 189,
        "statusPort" => 15020,
        "terminationDrainDuration" => "5s",
    };
    if release.0 < 22 {
        defaults.set("tracing", map! { "zipkin" => map! { "address" => "zipkin.istio-system:9411" } });
    }
    let mut own = settings.clone();
    own.make_map().retain(|name, value| defaults[name.as_str()] != *value);
    written(&own) + "\n"
}

/// Why the injector refuses the annotation, if it does (`ValidateMeshConfigProxyConfig`,
/// pkg/config/validation/agent/validation.go). No value is quoted, since any may be secret.
pub(super) fn check(text: &str, release: Release) -> Result<(), String> {
    let unreadable = |why: String| format!("failed to convert to apply proxy config: {why}");
    let Settings { fields, mistyped, .. } = Settings::read(&parsed(text).map_err(unreadable)?);
    if let Some(field) = mistyped {
        return Err(unreadable(format!("{field} has the wrong type")));
    }
    let longest = if release.0 < 22 { 3600 } else { i64::MAX };
    let is_drain = |nanos: i64| nanos % 1_000_000_000 == 0 && (1..=longest).contains(&(nanos / 1_000_000_000));
    let is_unset = |value: &Value| value.str().is_empty();
    for (name, value) in fields.entries() {
        let why = match name.as_str() {
            "configPath" | "binaryPath" | "serviceCluster" if is_unset(value) => "must not be empty",
            "drainDuration" if !parse_duration(value.str()).is_ok_and(is_drain) => match release.0 {
                ..22 => "must be whole seconds, from 1s to 1h",
                _ => "must be whole seconds, and at least 1s",
            },
            "proxyAdminPort" | "statusPort" if !(1..=65535).contains(&value.int()) => "must be in the range 1..65535",
            "controlPlaneAuthPolicy" if !["NONE", "MUTUAL_TLS"].contains(&value.str()) => "must be NONE or MUTUAL_TLS",
            _ if addresses(name, value).iter().any(|address| !is_address(address)) => "needs an address HOST:PORT",
            _ => continue,
        };
        return Err(format!("{name} {why}"));
    }
    Ok(())
}

/// The addresses in the setting `name` that must be valid.
fn addresses(name: &str, value: &Value) -> Vec<String> {
    let optional = |address: &Value| Vec::from_iter((!address.is_empty()).then(|| address.str().to_owned()));
    match name {
        "discoveryAddress" => vec![value.str().into()],
        "statsdUdpAddress" | "envoyMetricsServiceAddress" => optional(value),
        "envoyMetricsService" | "envoyAccessLogService" => optional(&value["address"]),
        "tracing" => {
            let tracers = ["zipkin", "datadog"].into_iter().filter_map(|tracer| value.get(tracer));
            tracers.map(|tracer| tracer["address"].str().replacen("$(HOST_IP)", "127.0.0.1", 1)).collect()
        }
        _ => Vec::new(),
    }
}

fn is_address(text: &str) -> bool {
    let Some((host, port)) = text.rsplit_once(':') else { return false };
    let bracketed = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    let bare = bracketed.unwrap_or(host);
    let is_name = bare.len() <= 255
        && bare.rsplit('.').next().is_some_and(|last| last.parse::<i64>().is_err())
        && bare.strip_suffix('.').unwrap_or(bare).split('.').all(is_label);
    port.parse::<u16>().is_ok_and(|port| port > 0)
        && (bracketed.is_some() || !host.contains(':'))
        && (is_name || bare.parse::<IpAddr>().is_ok())
}
