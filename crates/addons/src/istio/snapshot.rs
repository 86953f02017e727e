//! What a snapshot keeps of Istio's ConfigMaps.

use podfate_cluster::REDACTED;
use podfate_data::{Pointer, Value, map};

use super::{parsed, template};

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
    "/global/caName",
    "/global/hub",
    "/global/imagePullPolicy",
    "/global/imagePullSecrets",
    "/global/mountMtlsCerts",
    "/global/network",
    "/global/pilotCertProvider",
    "/global/proxy",
    "/global/proxy_init",
    "/global/sds/token/aud",
    "/global/tag",
    "/global/trustBundleName",
    "/global/variant",
    "/istio_cni/enabled",
    "/pilot/cni/enabled",
    "/pilot/env/ENABLE_CLUSTER_TRUST_BUNDLE_API",
    "/pilot/env/ENABLE_NATIVE_SIDECARS",
    "/sidecarInjectorWebhook/enableNamespacesByDefault",
    "/sidecarInjectorWebhook/rewriteAppHTTPProbe",
    "/sidecarInjectorWebhook/templates",
];
const MESH: &[&str] = &[
    "/defaultConfig/holdApplicationUntilProxyStarts",
    "/defaultConfig/image",
    "/defaultConfig/interceptionMode",
    "/defaultConfig/proxyMetadata",
    "/defaultConfig/statusPort",
    "/enablePrometheusMerge",
];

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
        } else if path.as_str().ends_with("/proxyMetadata") {
            // These are variables, so any but a switch may be secret.
            let texts = value.make_map().iter_mut().filter(|(_, text)| !["true", "false"].contains(&text.str()));
            texts.for_each(|(_, text)| *text = REDACTED.into());
        }
        *path.tokens().fold(&mut kept, |holder, token| holder.entry(&token)) = value;
    }
    kept
}
