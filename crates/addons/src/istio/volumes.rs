//! The volumes of the stock templates, and where the proxy mounts them.

use podfate_data::{Value, map};

use super::annotations::{USER_MOUNTS, USER_VOLUMES};
use super::overlay::Inputs;
use super::template::{Role, Template};

pub(super) const ROOT_CERTIFICATE: &str = "istiod-ca-cert";

/// Each volume's name, path and source. One without a source is an `emptyDir`, unless the pod has its own of that name.
fn stock(inputs: &Inputs, template: Template) -> Vec<(&'static str, &'static str, Value)> {
    let (minor, is_sidecar) = (template.release.0, template.role == Role::Sidecar);
    let config_map = |name: String| map! { "configMap" => map! { "name" => name } };
    let projected =
        |kind: &str, source: Value| map! { "projected" => map! { "sources" => vec![map! { kind => source }] } };
    let field = |name: &str| map! { "fieldRef" => map! { "fieldPath" => format!("metadata.{name}") }, "path" => name };
    let audience = inputs.text("/global/sds/token/aud", "istio-ca");
    let token = map! { "audience" => audience, "expirationSeconds" => 43200, "path" => "istio-token" };

    let certificates = "/var/run/secrets/workload-spiffe-credentials";
    let mut all = vec![
        ("workload-socket", "/var/run/secrets/workload-spiffe-uds", map! {}),
        ("credential-socket", "/var/run/secrets/credential-uds", map! {}),
        if *inputs.value("/global/caName") == "GkeWorkloadCertificate" {
            let source = map! { "csi" => map! { "driver" => "workloadcertificates.security.cloud.google.com" } };
            ("gke-workload-certificate", certificates, source)
        } else {
            ("workload-certs", certificates, map! {})
        },
    ];
    let bootstrap = inputs.pod.annotations().get("sidecar.istio.io/bootstrapOverride");
    if let Some(name) = bootstrap.filter(|_| is_sidecar || minor >= 27) {
        all.push(("custom-bootstrap-volume", "/etc/istio/custom-bootstrap", config_map(name.str().into())));
    }
    all.extend([
        ("istio-envoy", "/etc/istio/proxy", map! { "emptyDir" => map! { "medium" => "Memory" } }),
        ("istio-data", "/var/lib/istio/data", map! { "emptyDir" => map! {} }),
        (
            "istio-podinfo",
            "/etc/istio/pod",
            map! { "downwardAPI" => map! { "items" => vec![field("labels"), field("annotations")] } },
        ),
        ("istio-token", "/var/run/secrets/tokens", projected("serviceAccountToken", token)),
    ]);
    if inputs.text("/global/pilotCertProvider", "istiod") == "istiod" {
        let bundle = |default: &'static str| {
            Some(inputs.value("/global/trustBundleName").str()).filter(|name| !name.is_empty()).unwrap_or(default)
        };
        let source = if minor >= 26 && inputs.value("/pilot/env/ENABLE_CLUSTER_TRUST_BUNDLE_API").is_true() {
            let name = format!("istio.io:istiod-ca:{}", bundle("root-cert"));
            projected("clusterTrustBundle", map! { "name" => name, "path" => "root-cert.pem" })
        } else {
            config_map(bundle("istio-ca-root-cert").into())
        };
        all.push((ROOT_CERTIFICATE, "/var/run/secrets/istio", source));
        if is_sidecar && minor >= 27 {
            let source = map! { "configMap" => map! { "name" => "istio-ca-crl", "optional" => true } };
            all.push(("istio-ca-crl", "/var/run/secrets/istio/crl", source));
        }
    }
    if inputs.value("/global/mountMtlsCerts").is_true() {
        let name = format!("istio.{}", inputs.pod["spec"]["serviceAccountName"].as_str().unwrap_or("default"));
        all.push((
            "istio-certs",
            "/etc/certs/",
            map! { "secret" => map! { "optional" => true, "secretName" => name } },
        ));
    }
    all
}

/// What a sidecar's annotation adds: a map by name, or a list whose items may have their own names.
fn users(inputs: &Inputs, template: Template, annotation: &str) -> Vec<Value> {
    let text = inputs.pod.annotations().get(annotation).filter(|_| template.role == Role::Sidecar);
    let given = text.and_then(|text| Value::from_json(text.str()).ok()).unwrap_or_default();
    let by_name = given.entries().iter().map(|(name, item)| (name.to_string(), item));
    let by_index = given.items().iter().enumerate().map(|(index, item)| (index.to_string(), item));
    let named = |(name, item): (String, &Value)| {
        let mut item = item.clone();
        item.set_default("name", name);
        item
    };
    by_name.chain(by_index).map(named).collect()
}

pub(super) fn volumes(inputs: &Inputs, template: Template) -> Value {
    let stock = stock(inputs, template).into_iter().map(|(name, _, mut volume)| {
        volume.set("name", name);
        volume
    });
    stock.chain(users(inputs, template, USER_VOLUMES)).collect()
}

pub(super) fn mounts(inputs: &Inputs, template: Template) -> Value {
    let stock = stock(inputs, template).into_iter().map(|(name, path, source)| {
        let mut mount = map! { "mountPath" => path, "name" => name };
        if source.has("csi") || source.has("secret") {
            mount.set("readOnly", true);
        }
        mount
    });
    stock.chain(users(inputs, template, USER_MOUNTS)).collect()
}
