//! What a stock template makes for one pod: a partial pod, to be merged into it.

use podfate_admission::stage::Request;
use podfate_data::pod::controller_of;
use podfate_data::{Pointer, Text, Value, map};

use super::annotations::RESOURCES;
use super::injector::Injector;
use super::template::{Role, Template};
use super::{INIT, PROXY, VALIDATION, printed, proxy, proxy_config, volumes};
use crate::openshift::project::Project;

const MULTUS: &str = "k8s.v1.cni.cncf.io/networks";
const DEFAULT_ID: i64 = 1337;
pub(super) const STATUS_PORT: &str = "status.sidecar.istio.io/port";

/// What a template reads.
pub(super) struct Inputs<'a> {
    pub(super) injector: &'a Injector,
    pub(super) pod: &'a Value,
    pub(super) namespace: Text,
    /// The proxy's settings.
    pub(super) proxy_config: Value,
    pub(super) is_native: bool,
    pub(super) is_openshift: bool,
    /// The proxy's user and group.
    pub(super) ids: (i64, i64),
}

impl<'a> Inputs<'a> {
    pub(super) fn new(injector: &'a Injector, request: &Request, pod: &'a Value) -> Inputs<'a> {
        // On OpenShift the proxy takes the last of the project's ids (`GetProxyIDs`, pkg/kube/inject/inject.go).
        let is_openshift = injector.is_on_openshift && injector.release.0 >= 20;
        let project = is_openshift.then(|| Project::of(request.cluster, &request.namespace).ok()).flatten();
        Inputs {
            injector,
            pod,
            namespace: request.namespace.clone(),
            proxy_config: proxy_config::effective(injector, request.cluster, &request.namespace, pod),
            is_native: injector.is_native(request.cluster, pod),
            is_openshift,
            ids: project.map_or((DEFAULT_ID, DEFAULT_ID), |project| (project.uids.1, project.groups.1)),
        }
    }

    pub(super) fn mesh(&self) -> &'a Value {
        self.injector.mesh.as_ref().unwrap_or(Value::null())
    }

    /// One of the chart's values, such as `/global/hub`.
    pub(super) fn value(&self, path: &str) -> &'a Value {
        Pointer::new(path).find(&self.injector.values).unwrap_or(Value::null())
    }

    /// That value as text, or the chart's `default` where it is left out.
    pub(super) fn text(&self, path: &str, default: &str) -> String {
        Some(self.value(path)).filter(|value| !value.is_null()).map_or_else(|| default.into(), printed)
    }

    /// The pod's `annotation`, or else the value `name` of `global.proxy`.
    pub(super) fn setting(&self, annotation: &str, name: &str, default: &str) -> String {
        let own = self.pod.annotations().get(annotation);
        own.map_or_else(|| self.text(&format!("/global/proxy/{name}"), default), printed)
    }

    pub(super) fn has_cni(&self) -> bool {
        self.value("/pilot/cni/enabled").is_true() || self.value("/istio_cni/enabled").is_true()
    }

    /// How traffic gets to the proxy: `REDIRECT`, `TPROXY` or `NONE`.
    pub(super) fn interception(&self) -> &str {
        let own = self.pod.annotations()["sidecar.istio.io/interceptionMode"].as_str();
        own.or(self.proxy_config["interceptionMode"].as_str()).unwrap_or("REDIRECT")
    }

    /// Whether the application starts only once the proxy is ready.
    pub(super) fn holds_application(&self) -> bool {
        const HOLD: &str = "holdApplicationUntilProxyStarts";
        self.proxy_config[HOLD].is_true() || self.value("/global/proxy")[HOLD].is_true()
    }

    /// Any one annotation sets all of the mesh's requests and limits aside.
    pub(super) fn resources(&self) -> Value {
        let mut resources = map! {};
        for (key, side, name) in RESOURCES {
            self.pod.annotations().get(key).into_iter().for_each(|amount| resources.entry(side).set(name, amount));
        }
        if resources.is_empty() {
            for (side, amounts) in self.value("/global/proxy/resources").entries() {
                let stated = amounts.entries().iter().filter(|(_, amount)| !amount.is_null());
                stated.for_each(|(name, amount)| resources.entry(side).set(name, amount));
            }
        }
        resources
    }

    /// The API version, kind and name of the pod's workload (`GetDeployMetaFromPod`, pkg/kube/util.go).
    pub(super) fn workload(&self) -> (&'a str, &'a str, &'a str) {
        let Some(owner) = controller_of(self.pod).filter(|_| self.pod["metadata"].has("generateName")) else {
            return ("v1", "Pod", self.pod.name());
        };
        let (version, labels) = (owner["apiVersion"].str(), self.pod.labels());
        let is_timestamp = |end: &str| (8..=10).contains(&end.len()) && end.bytes().all(|byte| byte.is_ascii_digit());
        match (owner["kind"].str(), owner["name"].str().rsplit_once('-')) {
            ("ReplicaSet", Some((stem, hash))) if labels["pod-template-hash"] == hash => (version, "Deployment", stem),
            ("ReplicaSet", Some((stem, hash))) if labels["rollouts-pod-template-hash"] == hash => {
                ("v1alpha1", "Rollout", stem)
            }
            ("Job", Some((stem, end))) if is_timestamp(end) => ("batch/v1", "CronJob", stem),
            (kind, _) => (version, kind, owner["name"].str()),
        }
    }

    pub(super) fn overlay(&self, template: Template) -> Value {
        let mut spec = map! { "volumes" => volumes::volumes(self, template) };
        for secret in self.value("/global/imagePullSecrets").strs() {
            spec.entry("imagePullSecrets").push(map! { "name" => secret });
        }
        let mut list = "containers";
        if template.role == Role::Sidecar {
            if self.interception() != "NONE" {
                let name = if self.has_cni() { VALIDATION } else { INIT };
                spec.entry("initContainers").push(proxy::init(self, template, name));
            }
            if proxy::dumps_core(self, template) {
                spec.entry("initContainers").push(proxy::core_dumper(self));
            }
            list = if self.is_native { "initContainers" } else { list };
        } else if template.release >= (20, 3) {
            let low_ports = map! { "name" => "net.ipv4.ip_unprivileged_port_start", "value" => "0" };
            let own = Some(self.value("/gateways/securityContext")).filter(|own| !own.is_empty());
            spec.set("securityContext", own.cloned().unwrap_or_else(|| map! { "sysctls" => vec![low_ports] }));
        }
        spec.entry(list).push(proxy::proxy(self, template));
        let metadata = map! { "annotations" => self.annotations(template), "labels" => self.labels(template) };
        map! { "metadata" => metadata, "spec" => spec }
    }

    fn labels(&self, template: Template) -> Value {
        let own = |keys: &[&str], default: &'a str| {
            keys.iter().map(|key| self.pod.labels()[*key].str()).find(|text| !text.is_empty()).unwrap_or(default)
        };
        let (name, revision) = ("service.istio.io/canonical-name", "service.istio.io/canonical-revision");
        let service =
            String::from_iter(own(&[name, "app.kubernetes.io/name", "app"], self.workload().2).chars().take(63));
        let mut labels = map! {
            name => service.trim_end_matches('-'),
            revision => own(&[revision, "app.kubernetes.io/version", "version"], "latest"),
        };
        if template.role == Role::Sidecar {
            labels.set("security.istio.io/tlsMode", own(&["security.istio.io/tlsMode"], "istio"));
            if self.proxy_config["proxyMetadata"]["ISTIO_META_ENABLE_HBONE"] == "true" {
                labels.set("networking.istio.io/tunnel", own(&["networking.istio.io/tunnel"], "http"));
            }
        }
        labels
    }

    fn annotations(&self, template: Template) -> Value {
        let mut annotations = map! { "istio.io/rev" => self.injector.plane.revision() };
        let first = self.pod["spec"]["containers"].items().iter().find(|container| container["name"] != PROXY);
        for key in ["kubectl.kubernetes.io/default-container", "kubectl.kubernetes.io/default-logs-container"] {
            let name = self.pod.annotations().get(key).or(first.map(|container| &container["name"]));
            name.into_iter().for_each(|name| annotations.set(key, name));
        }
        // These tell the CNI plugin what to redirect.
        if template.role == Role::Sidecar && self.has_cni() {
            annotations.set("sidecar.istio.io/interceptionMode", self.interception());
            let stated = self.traffic().into_iter().filter(|(.., text)| !text.is_empty());
            stated.for_each(|(_, key, text)| annotations.set(&key, text));
            let is_older = template.release.0 < 24
                && (self.value("/istio_cni/chained").is_false() || *self.value("/istio_cni/provider") == "multus");
            if is_older || *self.value("/pilot/cni/provider") == "multus" {
                annotations.set(MULTUS, with_own_network(self.pod.annotations()[MULTUS].str(), self.injector));
            }
        }
        annotations
    }

    /// What is redirected: the init container's flags, each with its annotation and its value.
    pub(super) fn traffic(&self) -> [(&'static str, String, String); 6] {
        let rules = [
            ("-i", "includeOutboundIPRanges", "includeIPRanges", "*"),
            ("-x", "excludeOutboundIPRanges", "excludeIPRanges", ""),
            ("-b", "includeInboundPorts", "includeInboundPorts", "*"),
            ("-d", "excludeInboundPorts", "excludeInboundPorts", ""),
            ("-q", "includeOutboundPorts", "includeOutboundPorts", ""),
            ("-o", "excludeOutboundPorts", "excludeOutboundPorts", ""),
        ];
        let status = self.setting(STATUS_PORT, "statusPort", "15020");
        rules.map(|(flag, annotation, value, default)| {
            let key = format!("traffic.sidecar.istio.io/{annotation}");
            let mut text = self.setting(&key, value, default);
            if flag == "-d" && status != "0" && !text.split(',').any(|port| port == status) {
                let ports = text.split(',').map(str::trim).filter(|port| !port.is_empty());
                text = Vec::from_iter(ports.chain([status.as_str()])).join(",");
            }
            (flag, key, text)
        })
    }
}

/// Multus's `networks`, as names or in JSON, with that of the CNI plugin (`appendMultusNetwork`, pkg/kube/inject/template.go).
fn with_own_network(networks: &str, injector: &Injector) -> String {
    const OWN: &str = "default/istio-cni";
    let Some((start, end)) = networks.rsplit_once(']') else {
        return match networks {
            "" => OWN.into(),
            _ if networks.split(',').any(|name| name.trim() == OWN) => networks.into(),
            _ => format!("{networks}, {OWN}"),
        };
    };
    let states_namespace =
        !matches!((injector.release.0, injector.patch), (..23, _) | (23, Some(..6)) | (24, Some(..4)) | (25, Some(0)));
    let is_own = |it: &Value| {
        if states_namespace { it["name"] == "istio-cni" && it["namespace"] == "default" } else { it["name"] == OWN }
    };
    if !Value::from_json(networks).is_ok_and(|all| all.as_list().is_some_and(|all| !all.iter().any(is_own))) {
        return networks.into();
    }
    if states_namespace {
        format!(r#"{start}, {{"name": "istio-cni", "namespace": "default"}}]{end}"#)
    } else {
        format!(r#"{start}, {{"name": "{OWN}"}}]{end}"#)
    }
}
