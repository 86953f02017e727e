//! What the injector changes in the application: probes and scrapes go through the proxy's agent.

use podfate_data::{Pointer, Value, map};

use super::PROXY;
use super::annotations::switch;
use super::overlay::{Inputs, STATUS_PORT};

fn agent_port(inputs: &Inputs) -> i64 {
    inputs.injector.mesh.as_ref().and_then(|mesh| mesh["defaultConfig"]["statusPort"].as_int()).unwrap_or(15020)
}

/// `patchRewriteProbe`, pkg/kube/inject/app_probe.go.
pub(super) fn probes(inputs: &Inputs, pod: &mut Value) {
    let annotations = inputs.pod.annotations();
    let by_default = !inputs.value("/sidecarInjectorWebhook/rewriteAppHTTPProbe").is_false();
    if !switch(annotations["sidecar.istio.io/rewriteAppHTTPProbers"].str()).unwrap_or(by_default) {
        return;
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
    podfate_data::pod::each_container_mut(pod.entry("spec"), |container| {
        let name = container["name"].text();
        for (field, sort, end) in handlers.iter().filter(|_| name != PROXY) {
            let Some(handler) = Pointer::new(*field).find_mut(container) else { continue };
            let others = handler.remove("tcpSocket").or_else(|| handler.remove("grpc")).map(|_| map! {});
            if let Some(mut request) = handler.remove("httpGet").or(others) {
                request.set("path", format!("/app-{sort}/{name}/{end}"));
                request.set("port", port);
                request.set("scheme", "HTTP");
                handler.set("httpGet", request);
            }
        }
    });
}

/// `applyPrometheusMerge`, pkg/kube/inject/webhook.go.
pub(super) fn scrapes(inputs: &Inputs, pod: &mut Value) {
    let (annotations, port) = (pod.entry("metadata").entry("annotations"), agent_port(inputs).to_string());
    let by_default = !inputs.injector.mesh.as_ref().is_some_and(|mesh| mesh["enablePrometheusMerge"].is_false());
    // Prometheus reads any mark in a key as `_`.
    let is = |key: &str, name: &str| key.replace(['.', '/', '-'], "_").strip_prefix("prometheus_io_") == Some(name);
    let stated =
        |name: &str| annotations.entries().iter().find(|(key, _)| is(key, name)).map_or("", |(_, it)| it.str());
    if switch(annotations["prometheus.istio.io/merge-metrics"].str()).unwrap_or(by_default)
        && switch(stated("scrape")) != Some(false)
        && stated("port") != port
    {
        annotations.make_map().retain(|key, _| !["path", "port", "scrape"].iter().any(|name| is(key, name)));
        annotations.set("prometheus.io/path", "/stats/prometheus");
        annotations.set("prometheus.io/port", port);
        annotations.set("prometheus.io/scrape", "true");
    }
}
