//! The ConfigMaps that configure products. They lie outside a workload's namespace, so a live cluster is asked for each
//! by name, and a snapshot keeps their values.

use std::collections::BTreeSet;

use podfate_cluster::{Cluster, VALUES_LEFT_OUT, key, redaction};
use podfate_data::{GroupKind, Pointer, Text, Value};
use podfate_finding::{Finding, Id, Place};

use crate::{istio, kueue, kyverno};

const CONFIG_MAP: GroupKind = GroupKind::new("", "ConfigMap");

/// Where a product's release keeps a part of its configuration.
pub struct ProductConfigMap {
    /// A kind that is served wherever the product is installed.
    pub sign: GroupKind,
    /// The namespace.
    pub namespace: &'static str,
    /// The name. A Helm chart may put its release's name before it.
    pub name: &'static str,
}

const fn at(sign: (&'static str, &'static str), namespace: &'static str, name: &'static str) -> ProductConfigMap {
    ProductConfigMap { sign: GroupKind::new(sign.0, sign.1), namespace, name }
}

const KNATIVE: (&str, &str) = ("serving.knative.dev", "Service");
const TEKTON: (&str, &str) = ("tekton.dev", "TaskRun");

pub(crate) static ARGO: ProductConfigMap = at(("argoproj.io", "Workflow"), "argo", "workflow-controller-configmap");
pub(crate) static KNATIVE_AUTOSCALER: ProductConfigMap = at(KNATIVE, "knative-serving", "config-autoscaler");
pub(crate) static KNATIVE_DEFAULTS: ProductConfigMap = at(KNATIVE, "knative-serving", "config-defaults");
pub(crate) static KNATIVE_DEPLOYMENT: ProductConfigMap = at(KNATIVE, "knative-serving", "config-deployment");
pub(crate) static KNATIVE_FEATURES: ProductConfigMap = at(KNATIVE, "knative-serving", "config-features");
pub(crate) static KSERVE: ProductConfigMap =
    at(("serving.kserve.io", "InferenceService"), "kserve", "inferenceservice-config");
pub(crate) static TEKTON_DEFAULTS: ProductConfigMap = at(TEKTON, "tekton-pipelines", "config-defaults");
pub(crate) static TEKTON_FEATURES: ProductConfigMap = at(TEKTON, "tekton-pipelines", "feature-flags");
pub(crate) static VOLCANO: ProductConfigMap =
    at(("scheduling.volcano.sh", "Queue"), "volcano-system", "volcano-scheduler-configmap");

/// Every ConfigMap that a model reads.
pub static CONFIG_MAPS: [&ProductConfigMap; 9] = [
    &ARGO,
    &KNATIVE_AUTOSCALER,
    &KNATIVE_DEFAULTS,
    &KNATIVE_DEPLOYMENT,
    &KNATIVE_FEATURES,
    &KSERVE,
    &TEKTON_DEFAULTS,
    &TEKTON_FEATURES,
    &VOLCANO,
];

/// The namespace and name of the ConfigMaps of Istio, Kueue and Kyverno, whose webhooks among `objects` show where they are.
pub fn config_maps_beside_webhooks(objects: &[Value]) -> BTreeSet<(Text, Text)> {
    let own = kyverno::reads::own_config_map(objects).map(|(namespace, name)| (namespace.into(), name.into()));
    let mut maps = BTreeSet::from_iter(own);
    for configuration in objects.iter().filter(|object| object["kind"] == "MutatingWebhookConfiguration") {
        maps.extend(kueue::config_map_of(configuration));
        maps.extend(istio::config_maps(configuration).map(|(namespace, name)| (namespace, name.into())));
    }
    maps
}

/// The outcome of a step that ends at the first thing that stops it: an error, or a gap.
pub(crate) type Followed<T> = Result<T, Box<Finding>>;

/// A product's ConfigMap, as far as the cluster shows it.
pub(crate) struct Configuration {
    source: &'static ProductConfigMap,
    map: Option<Value>,
    is_redacted: bool,
}

impl ProductConfigMap {
    /// Whether `map` is this one, in whichever namespace the product is installed.
    pub fn is(&self, map: &Value) -> bool {
        // Knative and Tekton use common names, and label their objects with the name of their usual namespace.
        let is_common = self.name.starts_with("config-") || self.name == "feature-flags";
        let is_labelled = || map.labels().entries().iter().any(|(_, value)| *value == self.namespace);
        match is_common {
            true => map.name() == self.name && (map.namespace() == self.namespace || is_labelled()),
            false => map.name().ends_with(self.name),
        }
    }

    /// Whether a model reads its `key`. Argo's other keys say how to reach databases and identity providers.
    pub fn reads(&self, key: &str) -> bool {
        let of_argo =
            ["config", "executor", "initlessPod", "mainContainer", "workflowDefaults", "workflowRestrictions"];
        key != "_example" && (self.name != ARGO.name || of_argo.contains(&key))
    }

    pub(crate) fn read(&'static self, cluster: &Cluster) -> Followed<Configuration> {
        let elsewhere = || cluster.all(&CONFIG_MAP).iter().find(|map| self.is(map)).cloned();
        let map = cluster.get(&CONFIG_MAP, self.namespace, self.name).present().or_else(elsewhere);
        let configuration = Configuration { source: self, map, is_redacted: cluster.settings().redacted };
        match &configuration.map {
            Some(map) if map.annotations().has(VALUES_LEFT_OUT) => {
                Err(configuration.unknown("the snapshot leaves its values out").help("Take a new snapshot.").into())
            }
            None if cluster.settings().observed && !cluster.knows_all(&CONFIG_MAP) => {
                let help = "Let podfate list that ConfigMap, or give a copy among the inputs.";
                Err(configuration.unknown("it could not be read").help(help).into())
            }
            _ => Ok(configuration),
        }
    }
}

impl Configuration {
    pub(crate) fn is_given(&self) -> bool {
        self.map.is_some()
    }

    /// The note that the release's own ConfigMap stands in, if the cluster shows none.
    pub(crate) fn assumption(&self) -> Option<Finding> {
        let ProductConfigMap { namespace, name, .. } = self.source;
        let statement = || format!("ConfigMap {namespace}/{name} exists, as it is released");
        self.map.is_none().then(|| Finding::assumption(key(&CONFIG_MAP, namespace, name), statement()))
    }

    /// The value of `key`, or nothing.
    pub(crate) fn text(&self, key: &str) -> Followed<&str> {
        let value = self.map.as_ref().map_or(Value::null(), |map| &map["data"][key]);
        match self.is_redacted && redaction::is_marker(value) {
            true => Err(self.unknown(redaction::WHY).placed(self.place(key)).into()),
            false => Ok(value.str().trim()),
        }
    }

    /// The gap for the first of these keys that is set to another value than the one that the model follows.
    pub(crate) fn departure(&self, followed: &[(&str, &str)]) -> Followed<Option<Finding>> {
        for (key, usual) in followed {
            let given = self.text(key)?;
            if !given.is_empty() && !given.eq_ignore_ascii_case(usual) {
                return Ok(Some(self.unknown(&format!("podfate does not follow its {key}")).placed(self.place(key))));
            }
        }
        Ok(None)
    }

    /// The map that `key` holds as JSON or YAML, or null.
    pub(crate) fn document(&self, key: &str) -> Followed<Value> {
        match document(self.text(key)?) {
            Ok(value) if value.is_null() || value.as_map().is_some() => Ok(value),
            Ok(value) => Err(self.malformed(key, &format!("it holds a {}, not a map", value.type_name())).into()),
            Err(why) => Err(self.malformed(key, &why).into()),
        }
    }

    /// The gap for a value that the product cannot read. It then stops, or goes on with the last one that it could.
    pub(crate) fn malformed(&self, key: &str, why: &str) -> Finding {
        self.unknown(&format!("its key {key} is malformed: {why}")).placed(self.place(key))
    }

    /// The value of `key`; without the ConfigMap, the object that is judged.
    pub(crate) fn place(&self, key: &str) -> Place {
        self.map.as_ref().map(|map| Place::of(map, Pointer::new("/data").key(key), "")).unwrap_or_default()
    }

    fn unknown(&self, why: &str) -> Finding {
        let name = self.source.name;
        Finding::gap(Id::PodTemplateUnknown, format!("the ConfigMap {name} decides what happens, and {why}"))
    }
}

/// The first document of a text in JSON or YAML, or null.
pub(crate) fn document(text: &str) -> Result<Value, String> {
    let documents = podfate_yaml::read(text).map_err(|error| error.message)?;
    Ok(documents.into_iter().next().map_or(Value::Null, |document| document.value))
}
