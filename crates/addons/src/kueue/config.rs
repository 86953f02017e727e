//! Kueue's configuration, from the ConfigMap of its controller (`Configuration`, apis/config/v1beta2).

use podfate_admission::webhook::{Endpoint, endpoints};
use podfate_cluster::{Cluster, NAMESPACE, User};
use podfate_data::{GroupKind, Map, Selector, Text, Value, map};
use podfate_finding::{Finding, Id, Place};

use super::names::KUEUE;
use super::webhooks::is_kueues;

const CONFIG_MAP: GroupKind = GroupKind::new("", "ConfigMap");
const KEY: &str = "controller_manager_config.yaml";
/// The fields that podfate reads.
const READ: [&str; 9] = [
    "apiVersion",
    "fairSharing",
    "featureGates",
    "integrations",
    "manageJobsWithoutQueueName",
    "managedJobsNamespaceSelector",
    "namespace",
    "resources",
    "waitForPodsReady",
];

pub(super) struct Config {
    /// Null if it was not given: then every integration is on, and all else has its default.
    fields: Value,
    /// Kueue's own namespace.
    namespace: Text,
    namespaces: Option<Selector>,
    /// The service account of its controller.
    pub(super) user: User,
    /// The names of its webhooks.
    pub(super) webhooks: Vec<Text>,
    /// The gap to report if the cluster has a configuration that podfate cannot read.
    pub(super) gap: Option<Finding>,
}

/// The namespace and name of the ConfigMap, if `configuration` holds Kueue's webhooks. Its releases and its chart name
/// the Service and the ConfigMap alike.
pub fn config_map_of(configuration: &Value) -> Option<(Text, Text)> {
    let endpoint = Endpoint { configuration: configuration.clone(), index: 0, is_input: false };
    let service = &Some(&endpoint).filter(|endpoint| is_kueues(endpoint))?.client()["service"];
    let stem = service["name"].str().strip_suffix("-webhook-service")?;
    Some((service["namespace"].text(), format!("{stem}-manager-config").into()))
}

/// If `config_map` is Kueue's, cuts it down to the settings that podfate reads, and returns true.
pub fn trim(config_map: &mut Value) -> bool {
    let Some(fields) = is_config(config_map).then(|| parsed(config_map)).flatten() else { return false };
    let read: Map = fields.entries().iter().filter(|(key, _)| READ.contains(&key.as_str())).cloned().collect();
    config_map.entry("data").make_map().iter_mut().for_each(|(_, value)| *value = "".into());
    config_map.remove("binaryData");
    config_map.entry("data").set(KEY, Value::from(read).to_string());
    true
}

fn is_config(config_map: &Value) -> bool {
    config_map.name().contains("kueue") && config_map["data"].has(KEY)
}

fn parsed(config_map: &Value) -> Option<Value> {
    let documents = podfate_yaml::read(config_map["data"][KEY].str()).ok()?;
    documents.into_iter().next().map(|document| document.value).filter(|fields| fields.as_map().is_some())
}

impl Config {
    /// `webhook` is one of Kueue's, if the cluster shows any.
    pub(super) fn of(cluster: &Cluster, webhook: Option<&Endpoint>) -> Config {
        let served_in = webhook.and_then(|webhook| webhook.client()["service"]["namespace"].as_str());
        let config_maps = cluster.all(&CONFIG_MAP).iter().filter(|config_map| is_config(config_map));
        let config_map = config_maps.min_by_key(|config_map| Some(config_map.namespace()) != served_in);
        let fields = config_map.and_then(parsed).unwrap_or_default();
        let homes = [fields["namespace"].as_str(), config_map.map(Value::namespace), served_in];
        let namespace = Text::from(homes.into_iter().flatten().next().unwrap_or("kueue-system"));
        let selector = fields.get("managedJobsNamespaceSelector").filter(|it| !it.is_null()).map(Selector::from_value);
        let is_hidden = cluster.settings().observed && !cluster.knows_all_in(&CONFIG_MAP, &namespace);
        let gap = match config_map {
            Some(config_map) if fields.is_null() || matches!(selector, Some(Err(_))) => Some(
                unread("is left out or cannot be parsed", "Take a new snapshot, or repair the ConfigMap.")
                    .placed(Place::of(config_map, podfate_data::Pointer::new("/data").key(KEY), "")),
            ),
            None if is_hidden && webhook.is_some() => {
                Some(unread("could not be read", &format!("Get permission to read the ConfigMaps in {namespace}.")))
            }
            _ => None,
        };
        let stem = webhook.and_then(|it| it.client()["service"]["name"].str().strip_suffix("-webhook-service"));
        let user = User::service_account(&namespace, &format!("{}-controller-manager", stem.unwrap_or("kueue")));
        let configured = endpoints(cluster).filter(is_kueues).map(|it| Text::from(it.name()));
        let webhooks = configured.chain([KUEUE.into()]).collect();
        Config { fields, namespace, namespaces: selector.and_then(Result::ok), user, webhooks, gap }
    }

    pub(super) fn is_given(&self) -> bool {
        !self.fields.is_null()
    }

    /// Whether the integration with this name is on.
    pub(super) fn integrates(&self, framework: &str) -> bool {
        match &self.fields["integrations"]["frameworks"] {
            _ if self.fields.is_null() => true,
            frameworks if frameworks.is_empty() => framework == "batch/job",
            frameworks => frameworks.strs().any(|name| name == framework),
        }
    }

    /// Whether an operator outside Kueue makes the Workloads of the kind of `owner`.
    pub(super) fn is_external(&self, owner: &Value) -> bool {
        self.fields["integrations"]["externalFrameworks"].strs().any(|name| {
            let gvk = podfate_data::Gvk::of(owner);
            name == format!("{}.{}.{}", gvk.kind, gvk.version, gvk.group)
        })
    }

    /// The labels that a Workload gets from its job.
    pub(super) fn copied_labels(&self) -> impl Iterator<Item = &str> {
        self.fields["integrations"]["labelKeysToCopy"].strs()
    }

    pub(super) fn manages_unlabelled(&self) -> bool {
        self.fields["manageJobsWithoutQueueName"].is_true()
    }

    pub(super) fn manages_namespace(&self, cluster: &Cluster, name: &str) -> bool {
        match &self.namespaces {
            Some(selector) => selector.matches(&namespace_labels(cluster, name)),
            None => name != "kube-system" && name != self.namespace,
        }
    }

    /// Whether the `podOptions` of v1beta1 let Kueue manage `pod`.
    pub(super) fn selects_pod(&self, cluster: &Cluster, pod: &Value) -> bool {
        let options = &self.fields["integrations"]["podOptions"];
        let selects = |field: &str, labels: &Value| {
            options[field].is_null() || Selector::from_value(&options[field]).is_ok_and(|it| it.matches(labels))
        };
        options.is_null()
            || selects("podSelector", pod.labels())
                && selects("namespaceSelector", &namespace_labels(cluster, pod.namespace()))
    }

    /// A feature gate that the configuration sets, or else `default`.
    pub(super) fn gate(&self, name: &str, default: bool) -> bool {
        self.fields["featureGates"][name].as_bool().unwrap_or(default)
    }

    pub(super) fn is_topology_aware(&self) -> bool {
        self.gate("TopologyAwareScheduling", true)
    }

    /// `resources`: what is left out of a Workload's requests, or transformed.
    pub(super) fn resources(&self) -> &Value {
        &self.fields["resources"]
    }

    pub(super) fn ignores_uncovered(&self) -> bool {
        self.resources()["quotaCheckStrategy"] == "IgnoreUndeclared" && self.gate("QuotaCheckStrategy", true)
    }

    /// A section that is on when it is there, or in v1beta1 when it says `enable: true`.
    fn section(&self, name: &str) -> Option<&Value> {
        let is_on = |section: &&Value| !section.is_null() && (!self.is_v1beta1() || section["enable"].is_true());
        self.fields.get(name).filter(is_on)
    }

    fn is_v1beta1(&self) -> bool {
        self.fields["apiVersion"].str().ends_with("/v1beta1")
    }

    pub(super) fn fair_sharing(&self) -> Option<&Value> {
        self.section("fairSharing")
    }

    /// Whether nothing is admitted while an admitted Workload's pods are not ready.
    pub(super) fn blocks_admission(&self) -> bool {
        self.section("waitForPodsReady").is_some_and(|it| it["blockAdmission"].as_bool().unwrap_or(self.is_v1beta1()))
    }
}

fn unread(why: &str, advice: &str) -> Finding {
    Finding::gap(
        Id::QueueNotEvaluated,
        format!("Kueue's configuration {why}, and decides what Kueue manages and counts"),
    )
    .by(KUEUE)
    .help(format!("{advice} If it has the default settings, pass --assume-pass Kueue."))
    .waived_by(KUEUE, "Kueue has its default configuration")
}

/// The labels of a namespace. One that was not given has only its name.
pub(super) fn namespace_labels(cluster: &Cluster, name: &str) -> Value {
    let given = cluster.get(&NAMESPACE, "", name).present();
    given.map_or_else(|| map! { "kubernetes.io/metadata.name" => name }, |namespace| namespace.labels().clone())
}
