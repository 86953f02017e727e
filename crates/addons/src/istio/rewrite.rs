//! What the injector changes in the application: probes and scrapes go through the proxy's agent.

use podfate_data::{Pointer, Value, map};

use super::PROXY;
use super::annotations::switch;
use super::overlay::{Inputs, STATUS_PORT};
use super::variables::{as_struct, plain};

fn agent_port(inputs: &Inputs) -> i64 {
    inputs.mesh()["defaultConfig"]["statusPort"].as_int().unwrap_or(15020)
}

/// What the agent is to do in place of a probe or hook, unless that stays with the kubelet or is the agent's already.
fn prober(handler: &Value, ports: &Value, agent_port: i64) -> Option<String> {
    let sorts: [(&str, &[&str]); 3] = [
        ("httpGet", &["path", "port", "host", "scheme", "httpHeaders"]),
        ("tcpSocket", &["port", "host"]),
        ("grpc", &["port", "service"]),
    ];
    let (sort, fields) = sorts.into_iter().find(|(sort, _)| handler.has(sort))?;
    let mut action = handler[sort].clone();
    match handler[sort]["port"].as_str() {
        Some(name) => action.set("port", &ports.items().iter().rfind(|port| port["name"] == name)?["containerPort"]),
        None if sort != "grpc" && action["port"].int() == agent_port => return None,
        None => {}
    }
    let timeout = handler.get("timeoutSeconds").map(|seconds| format!(",\"timeoutSeconds\":{seconds}"));
    Some(format!("{{\"{sort}\":{}{}}}", as_struct(&action, fields), timeout.unwrap_or_default()))
}

/// Returns the variable that tells the agent of them (`patchRewriteProbe` and `DumpAppProbers`,
/// pkg/kube/inject/app_probe.go).
pub(super) fn probes(inputs: &Inputs, pod: &mut Value) -> Option<Value> {
    let annotations = inputs.pod.annotations();
    let by_default = !inputs.value("/sidecarInjectorWebhook/rewriteAppHTTPProbe").is_false();
    if !switch(annotations["sidecar.istio.io/rewriteAppHTTPProbers"].str()).unwrap_or(by_default) {
        return None;
    }
    let port = annotations[STATUS_PORT].str().parse().unwrap_or(agent_port(inputs));
    let handlers = [
        ("/readinessProbe", "health", "readyz"),
        ("/livenessProbe", "health", "livez"),
        ("/startupProbe", "health", "startupz"),
        ("/lifecycle/preStop", "lifecycle", "prestopz"),
        ("/lifecycle/postStart", "lifecycle", "poststartz"),
    ];
    let handlers = &handlers[..if inputs.injector.release.0 >= 25 { 5 } else { 3 }];
    let mut probers = Vec::new();
    podfate_data::pod::each_container_mut(pod.entry("spec"), |container| {
        let (name, ports) = (container["name"].text(), container["ports"].clone());
        for (field, sort, end) in handlers.iter().filter(|_| name != PROXY) {
            let Some(handler) = Pointer::new(*field).find_mut(container) else { continue };
            let path = format!("/app-{sort}/{name}/{end}");
            probers.extend(prober(handler, &ports, agent_port(inputs)).map(|prober| format!("\"{path}\":{prober}")));
            let others = handler.remove("tcpSocket").or_else(|| handler.remove("grpc")).map(|_| map! {});
            if let Some(mut request) = handler.remove("httpGet").or(others) {
                request.set("path", path);
                request.set("port", port);
                request.set("scheme", "HTTP");
                handler.set("httpGet", request);
            }
        }
    });
    probers.sort();
    (!probers.is_empty()).then(|| plain("ISTIO_KUBE_APP_PROBERS", format!("{{{}}}", probers.join(","))))
}

/// Returns the variable that tells the agent what to scrape (`applyPrometheusMerge`, pkg/kube/inject/webhook.go).
pub(super) fn scrapes(inputs: &Inputs, pod: &mut Value) -> Option<Value> {
    let (annotations, port) = (pod.entry("metadata").entry("annotations"), agent_port(inputs).to_string());
    let by_default = !inputs.mesh()["enablePrometheusMerge"].is_false();
    // Prometheus reads any mark in a key as `_`.
    let is = |key: &str, name: &str| key.replace(['.', '/', '-'], "_").strip_prefix("prometheus_io_") == Some(name);
    let stated =
        |name: &str| annotations.entries().iter().find(|(key, _)| is(key, name)).map_or("", |(_, it)| it.str());
    if !switch(annotations["prometheus.istio.io/merge-metrics"].str()).unwrap_or(by_default)
        || switch(stated("scrape")) == Some(false)
        || stated("port") == port
    {
        return None;
    }
    let names = ["scrape", "path", "port"];
    let own = map! { "scrape" => stated("scrape"), "path" => stated("path"), "port" => stated("port") };
    annotations.make_map().retain(|key, _| !names.iter().any(|name| is(key, name)));
    annotations.set("prometheus.io/path", "/stats/prometheus");
    annotations.set("prometheus.io/port", port);
    annotations.set("prometheus.io/scrape", "true");
    names
        .iter()
        .any(|name| !own[*name].is_empty())
        .then(|| plain("ISTIO_PROMETHEUS_ANNOTATIONS", as_struct(&own, &names)))
}
