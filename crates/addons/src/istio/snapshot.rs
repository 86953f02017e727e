//! What a snapshot keeps of Istio's ConfigMaps.

use podfate_cluster::REDACTED;
use podfate_data::{Pointer, Value, map};

use super::settings::Settings;
use super::{parsed, template, variables};

const CONFIG: &[&str] = &[
    "/aliases",
    "/alwaysInjectSelector",
    "/defaultTemplates",
    "/injectedAnnotations",
    "/neverInjectSelector",
    "/policy",
    "/template",
    "/templates",
];
const VALUES: &[&str] = &[
    "/gateways/securityContext",
    "/global/caAddress",
    "/global/caName",
    "/global/hub",
    "/global/imagePullPolicy",
    "/global/imagePullSecrets",
    "/global/istioNamespace",
    "/global/jwtPolicy",
    "/global/logAsJson",
    "/global/logging/level",
    "/global/meshID",
    "/global/mountMtlsCerts",
    "/global/multiCluster/clusterName",
    "/global/nativeNftables",
    "/global/network",
    "/global/pilotCertProvider",
    "/global/proxy",
    "/global/proxy_init",
    "/global/sds/token/aud",
    "/global/sts/servicePort",
    "/global/tag",
    "/global/trustBundleName",
    "/global/variant",
    "/istio_cni/chained",
    "/istio_cni/enabled",
    "/istio_cni/provider",
    "/pilot/cni/enabled",
    "/pilot/cni/provider",
    "/pilot/env/COMPLIANCE_POLICY",
    "/pilot/env/ENABLE_CLUSTER_TRUST_BUNDLE_API",
    "/pilot/env/ENABLE_NATIVE_SIDECARS",
    "/pilot/env/PILOT_ENABLE_INBOUND_PASSTHROUGH",
    "/sidecarInjectorWebhook/enableNamespacesByDefault",
    "/sidecarInjectorWebhook/rewriteAppHTTPProbe",
    "/sidecarInjectorWebhook/templates",
];
const MESH: &[&str] = &[
    "/defaultConfig",
    "/enablePrometheusMerge",
    "/extensionProviders",
    "/inboundTrafficPolicy",
    "/proxyInboundListenPort",
    "/proxyListenPort",
    "/rootNamespace",
    "/trustDomain",
];
/// The parts of `defaultConfig` whose texts may be secret.
const FREE_TEXTS: [&str; 5] =
    ["/proxyMetadata", "/readinessProbe", "/runtimeValues", "/tracing/customTags", "/tracing/lightstep"];

/// The keys of `config_map` that the injector's model reads, each with the settings that it reads there.
pub fn essentials(config_map: &Value) -> Vec<(&'static str, Value)> {
    let keys = match config_map.name() {
        name if name.starts_with("istio-sidecar-injector") => vec![("config", CONFIG), ("values", VALUES)],
        name if name == "istio" || name.starts_with("istio-") => vec![("mesh", MESH)],
        _ => Vec::new(),
    };
    let kept = |(key, paths): (&'static str, &[&str])| {
        let text = config_map["data"][key].as_str().filter(|text| !text.is_empty())?;
        Some((key, only(&parsed(text).ok()?, paths)))
    };
    keys.into_iter().filter_map(kept).collect()
}

fn only(document: &Value, paths: &[&str]) -> Value {
    let mut kept = map! {};
    for path in paths.iter().map(|path| Pointer::new(*path)) {
        let Some(mut value) = path.find(document).filter(|value| !value.is_empty()).cloned() else { continue };
        if path.as_str().ends_with("/templates") {
            value.make_map().iter_mut().for_each(|(_, text)| *text = template::abridged(text.str()).into());
        } else if path.as_str() == "/defaultConfig" {
            value = Settings::read(&value).fields;
            FREE_TEXTS
                .into_iter()
                .for_each(|part| Pointer::new(part).find_mut(&mut value).into_iter().for_each(redact));
        } else if path.as_str() == "/extensionProviders" {
            let Some(provider) = value.items().iter().find(|it| variables::wants_attributes(it)) else { continue };
            let wish = only(provider, &["/opentelemetry/serviceAttributeEnrichment"]);
            value = vec![wish].into();
        }
        *path.tokens().fold(&mut kept, |holder, token| holder.entry(&token)) = value;
    }
    kept
}

/// Any text but a switch may be secret.
fn redact(value: &mut Value) {
    match value {
        Value::Map(_) => value.make_map().iter_mut().for_each(|(_, inner)| redact(inner)),
        Value::List(_) => value.items_mut().iter_mut().for_each(redact),
        Value::Str(text) if !["true", "false"].contains(&text.as_str()) => *value = REDACTED.into(),
        _ => {}
    }
}
