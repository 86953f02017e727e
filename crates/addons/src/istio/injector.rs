//! What one istiod is set up to inject, as its ConfigMaps say.

use podfate_cluster::{Cluster, NODE, POD, REDACTED};
use podfate_data::{GroupKind, Pointer, Selector, Text, Value};
use podfate_finding::{Finding, Place};

use super::template::{NEWEST, Release, Role, Template};
use super::{ControlPlane, gap, parsed, printed};

pub(super) const CONFIG_MAP: GroupKind = GroupKind::new("", "ConfigMap");
const DEPLOYMENT: GroupKind = GroupKind::new("apps", "Deployment");
const NATIVE_SIDECARS: &str = "ENABLE_NATIVE_SIDECARS";
/// `IgnoredNamespaces`, pkg/kube/inject/initializer.go.
pub(super) const IGNORED_NAMESPACES: [&str; 4] =
    ["kube-node-lease", "kube-public", "kube-system", "local-path-storage"];
pub(super) const INJECT: &str = "sidecar.istio.io/inject";

pub(super) struct Injector {
    pub(super) plane: ControlPlane,
    pub(super) config_map: Value,
    /// Its `config`.
    pub(super) config: Value,
    /// Its `values`, which are those of the chart.
    pub(super) values: Value,
    /// The mesh's settings; `None` if they were not given.
    pub(super) mesh: Option<Value>,
    /// By name; `None` is one that Istio has not released.
    pub(super) templates: Vec<(Text, Option<Template>)>,
    /// Whether the ConfigMap was given without the stock templates.
    pub(super) is_abridged: bool,
    pub(super) release: Release,
    /// istiod's own patch release, where it is stated. Several share a template.
    pub(super) patch: Option<u32>,
    pub(super) is_on_openshift: bool,
    /// istiod's own variables, by name.
    variables: Value,
    /// Whether sidecars are native; `None` leaves that to the versions of the kubelets.
    native: Option<bool>,
    has_old_kubelets: bool,
}

impl Injector {
    pub(super) fn read(cluster: &Cluster, plane: &ControlPlane) -> Result<Injector, Box<Finding>> {
        let (namespace, [own, mesh_name]) = (&plane.namespace, plane.config_maps());
        let find = |name: &str| cluster.get(&CONFIG_MAP, namespace, name).present();
        let config_map = find(&own).ok_or_else(|| {
            gap(format_args!("its ConfigMap {namespace}/{own} was not given")).help("Put that in --cluster. ")
        })?;
        let (config, values) = (document(&config_map, "config")?, document(&config_map, "values")?);
        let mesh = find(&mesh_name).map(|map| document(&map, "mesh")).transpose()?;

        let given = config["templates"].entries().iter();
        let mut templates = Vec::from_iter(given.map(|(name, text)| (name.clone(), Template::with_text(text.str()))));
        let sidecar = templates.iter().filter_map(|(_, template)| *template).find(|it| it.role == Role::Sidecar);
        let stated = [&values["global"]["tag"], &config_map.labels()["app.kubernetes.io/version"]];
        let stated = stated.into_iter().find_map(|version| release_in(version.str()));
        let release = sidecar.map(|template| template.release).or(stated).unwrap_or(NEWEST);
        // The chart always writes both keys, so this copy of the ConfigMap leaves the stock templates out.
        let is_abridged = !config["templates"].has("sidecar") && !config.has("template");
        if is_abridged {
            let custom = &values["sidecarInjectorWebhook"]["templates"];
            templates.extend(custom.entries().iter().map(|(name, _)| (name.clone(), None)));
            let stock = [("sidecar", Role::Sidecar), ("gateway", Role::Gateway)];
            templates.extend(stock.map(|(name, role)| (name.into(), Some(Template { role, release }))));
        }
        let variables = variables(cluster, plane, &values);
        let native = match printed(&variables[NATIVE_SIDECARS]).as_str() {
            "true" => Some(true),
            "false" => Some(false),
            _ => (release.0 < 27).then_some(false),
        };
        let has_old_kubelets = match cluster.all(&NODE) {
            [] => is_old(cluster, Value::null()),
            nodes => nodes.iter().any(|node| is_old(cluster, node)),
        };
        let is_on_openshift = crate::openshift::is_openshift(cluster);
        Ok(Injector {
            plane: plane.clone(),
            config_map,
            config,
            values,
            mesh,
            templates,
            is_abridged,
            release,
            patch: stated.filter(|(minor, _)| *minor == release.0).map(|(_, patch)| patch),
            is_on_openshift,
            variables,
            native,
            has_old_kubelets,
        })
    }

    pub(super) fn variable(&self, name: &str) -> String {
        printed(&self.variables[name])
    }

    pub(super) fn place(&self, key: &str, label: &str) -> Place {
        Place::of(&self.config_map, Pointer::new("/data").key(key), label)
    }

    /// `injectRequired`, pkg/kube/inject/inject.go.
    pub(super) fn wants(&self, namespace: &str, pod: &Value) -> bool {
        let stated = pod.labels().get(INJECT).unwrap_or(&pod.annotations()[INJECT]).str();
        let wish = match stated {
            "" => None,
            _ if self.release.0 < 27 => Some(["on", "true", "y", "yes"].contains(&stated.to_lowercase().as_str())),
            _ => stated.parse().ok(),
        };
        let selects = |list: &str| {
            let mut selectors = self.config[list].items().iter().filter_map(|it| Selector::from_value(it).ok());
            selectors.any(|selector| !selector.0.is_empty() && selector.matches(pod.labels()))
        };
        let policy = self.config["policy"].str();
        let by_default = || !selects("neverInjectSelector") && (policy == "enabled" || selects("alwaysInjectSelector"));
        !pod["spec"]["hostNetwork"].is_true()
            && !IGNORED_NAMESPACES.contains(&namespace)
            && ["enabled", "disabled"].contains(&policy)
            && wish.unwrap_or_else(by_default)
    }

    /// The names of the templates for `pod` (`selectTemplates`, pkg/kube/inject/inject.go).
    pub(super) fn template_names<'a>(&'a self, pod: &'a Value) -> Vec<&'a str> {
        let asked = match (pod.annotations()[TEMPLATES].as_str(), &self.config["defaultTemplates"]) {
            (Some(names), _) => names.split(',').map(str::trim).collect(),
            (None, defaults) if defaults.is_empty() => vec!["sidecar"],
            (None, defaults) => defaults.strs().collect(),
        };
        let resolved = |name: &'a str| self.config["aliases"].get(name).map_or(vec![name], |all| all.strs().collect());
        asked.into_iter().flat_map(resolved).collect()
    }

    /// Whether the pod's sidecar is an init container that keeps running (`DetectNativeSidecar`,
    /// pkg/kube/inject/webhook.go).
    pub(super) fn is_native(&self, cluster: &Cluster, pod: &Value) -> bool {
        let node = || cluster.get(&NODE, "", pod["spec"]["nodeName"].str()).present();
        match (pod.annotations()["sidecar.istio.io/nativeSidecar"].as_str(), self.release.0) {
            (Some(wish), 24..=26) => wish == "true",
            (Some(wish), 27..) if !wish.is_empty() => wish != "false",
            _ => self.native.unwrap_or_else(|| !node().map_or(self.has_old_kubelets, |node| is_old(cluster, &node))),
        }
    }
}

/// The annotation with which a pod chooses its templates.
pub(super) const TEMPLATES: &str = "inject.istio.io/templates";

fn document(config_map: &Value, key: &str) -> Result<Value, Box<Finding>> {
    let result = match config_map["data"][key].str() {
        "" | REDACTED => Err("it is empty, or was left out of the snapshot".into()),
        text => parsed(text),
    };
    result.map_err(|why| {
        let gap = gap(format_args!("the key {key} of ConfigMap {} cannot be read: {why}", config_map.name()));
        Box::new(gap.placed(Place::of(config_map, Pointer::new("/data").key(key), "")))
    })
}

/// The release in `1.24.3-distroless`. A chart that is rendered from its source has the version 1.0.0.
fn release_in(version: &str) -> Option<Release> {
    let mut numbers = version.trim_start_matches('v').strip_prefix("1.")?.split(['.', '-']).map(str::parse);
    Some((numbers.next()?.ok().filter(|minor| *minor > 0)?, numbers.next().and_then(Result::ok).unwrap_or(0)))
}

/// Whether the node's kubelet is older than 1.33. One that does not say is taken to have the server's version.
fn is_old(cluster: &Cluster, node: &Value) -> bool {
    let stated = release_in(node["status"]["nodeInfo"]["kubeletVersion"].str());
    stated.map_or(cluster.release().before(33), |(minor, _)| minor < 33)
}

/// istiod's variables, from its Deployment, its pods or the chart's values.
fn variables(cluster: &Cluster, plane: &ControlPlane, values: &Value) -> Value {
    let deployment = cluster.get(&DEPLOYMENT, &plane.namespace, &plane.named("istiod")).present().unwrap_or_default();
    let is_istiod = |pod: &&Value| pod.labels()["app"] == "istiod" && pod.labels()["istio.io/rev"] == plane.revision();
    let pods = [&deployment["spec"]["template"]]
        .into_iter()
        .chain(cluster.list(&POD, &plane.namespace).iter().filter(is_istiod));
    let given = pods.flat_map(|pod| pod["spec"]["containers"].items()).flat_map(|container| container["env"].items());
    let mut all = values["pilot"]["env"].clone();
    given.rev().for_each(|variable| all.set(variable["name"].str(), &variable["value"]));
    all
}
