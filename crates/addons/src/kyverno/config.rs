//! The settings of an installation: its ConfigMap (pkg/config/config.go) and the flags of its admission controller.

use podfate_admission::stage::Request;
use podfate_admission::webhook::endpoints;
use podfate_cluster::{Cluster, POD, REDACTED, VALUES_LEFT_OUT};
use podfate_data::{GroupKind, Text, Value};
use podfate_kyverno::{KindSelector, Requester, wildcard_matches};

const CONFIG_MAP: GroupKind = GroupKind::new("", "ConfigMap");
const DEPLOYMENT: GroupKind = GroupKind::new("apps", "Deployment");
/// The namespace and the ConfigMap of a stock installation.
pub(super) const STOCK_NAME: &str = "kyverno";
/// The flag that switches PolicyExceptions on.
pub(super) const EXCEPTIONS_FLAG: &str = "enablePolicyException";
const NAMESPACE_FLAG: &str = "exceptionNamespace";
/// The flags that verdicts rest on.
pub(super) const FLAGS: [&str; 3] = [EXCEPTIONS_FLAG, NAMESPACE_FLAG, "forceFailurePolicyIgnore"];
/// The `resourceFilters` of Kyverno's chart, but for those of its own objects.
const STOCK_FILTERS: &str = "[*/*,kube-system,*][*/*,kube-public,*][*/*,kube-node-lease,*][Event,*,*][Node/*,*,*]\
    [APIService/*,*,*][TokenReview,*,*][SubjectAccessReview,*,*][SelfSubjectAccessReview,*,*][Binding,*,*]\
    [Pod/binding,*,*][ReplicaSet/*,*,*][EphemeralReport,*,*][ClusterEphemeralReport,*,*]";

#[derive(Default)]
pub(super) struct Config {
    /// `resourceFilters`: a kind, a namespace and a name each.
    filters: Vec<(KindSelector, Text, Text)>,
    /// The data of the ConfigMap.
    data: Value,
    /// The arguments of the admission controller, if its Deployment or a pod was given.
    flags: Vec<Text>,
}

/// The namespace of Kyverno's Service, if `webhook` is one of Kyverno's.
pub(super) fn home_of(webhook: &Value) -> Option<&str> {
    webhook["clientConfig"]["service"]["namespace"].as_str().filter(|_| webhook["name"].str().contains(".kyverno.svc"))
}

/// Whether a ConfigMap in Kyverno's namespace holds its settings. Its name follows that of the Helm release.
pub(super) fn is_config(map: &Value) -> bool {
    map.name() == STOCK_NAME || map["data"].has("resourceFilters")
}

impl Config {
    /// The cluster's settings, or those of Kyverno's chart where they were not given.
    pub(super) fn new(cluster: &Cluster) -> Config {
        let home = endpoints(cluster).find_map(|endpoint| home_of(endpoint.fields()).map(str::to_owned));
        let home = home.as_deref().unwrap_or(STOCK_NAME);
        let mut maps = cluster.list(&CONFIG_MAP, home).iter();
        let data = match maps.find(|map| is_config(map) && !map.annotations().has(VALUES_LEFT_OUT)) {
            Some(map) => map["data"].clone(),
            None => podfate_data::map! {
                "excludeGroups" => "system:nodes",
                "resourceFilters" => format!("{STOCK_FILTERS}[*/*,{home},*]"),
            },
        };
        let filters = data["resourceFilters"].str().split('[').filter_map(|entry| {
            let mut parts = entry.split_once(']')?.0.split(',');
            let mut next = || parts.next().unwrap_or_default();
            Some((KindSelector::new(next()), next().into(), next().into()))
        });
        let pods = cluster.list(&DEPLOYMENT, home).iter().map(|own| &own["spec"]["template"]);
        let mut containers = pods.chain(cluster.list(&POD, home)).flat_map(|pod| pod["spec"]["containers"].items());
        let flags = containers.find(|own| own["name"] == STOCK_NAME).into_iter().flat_map(|own| own["args"].items());
        Config { filters: filters.collect(), flags: flags.map(Value::text).collect(), data }
    }

    /// Whether `resourceFilters` keep every policy from the request.
    pub(super) fn filters_out(&self, request: &Request) -> bool {
        self.filters.iter().any(|(kind, namespace, name)| {
            kind.selects(&request.resource.gvk, request.subresource())
                && (wildcard_matches(namespace, &request.namespace) && wildcard_matches(name, &request.name)
                    || request.is("", "Namespace") && wildcard_matches(namespace, &request.name))
        })
    }

    pub(super) fn excludes_by_role(&self) -> bool {
        !self.data["excludeRoles"].is_empty() || !self.data["excludeClusterRoles"].is_empty()
    }

    /// Whether no rule matches this user. A name after `!` wins over every exclusion.
    pub(super) fn excludes(&self, requester: &Requester) -> bool {
        let lists = |is_inclusion: bool| {
            let names = |field: &str, own: &str| {
                let entries = self.data[field].str().split(',').map(str::trim);
                let mut entries = entries.filter(|entry| !entry.is_empty() && entry.starts_with('!') == is_inclusion);
                entries.any(|entry| wildcard_matches(entry.trim_start_matches('!').trim(), own))
            };
            names("excludeUsernames", requester.user["username"].str())
                || requester.user["groups"].strs().any(|group| names("excludeGroups", group))
                || requester.roles.iter().any(|role| names("excludeRoles", role))
                || requester.cluster_roles.iter().any(|role| names("excludeClusterRoles", role))
        };
        lists(false) && !lists(true)
    }

    /// The registry of an image that names none.
    pub(super) fn default_registry(&self) -> &str {
        if self.data["enableDefaultRegistryMutation"] == "false" {
            return "";
        }
        self.data["defaultRegistry"].as_str().unwrap_or("docker.io")
    }

    /// The `namespaceSelector` and `objectSelector` that Kyverno gives its webhooks.
    pub(super) fn selectors(&self) -> Value {
        let given = Value::from_json(self.data["webhooks"].str()).unwrap_or_default();
        given.items().first().cloned().unwrap_or(given)
    }

    /// A switch that has no value is on.
    fn flag(&self, name: &str) -> Option<&str> {
        let mut rests = self.flags.iter().rev().filter_map(|flag| flag.trim_start_matches('-').strip_prefix(name));
        rests.find_map(|rest| rest.strip_prefix('=').or((rest.is_empty() && name != NAMESPACE_FLAG).then_some("true")))
    }

    /// Whether PolicyExceptions are on, if that shows. They are off by default (cmd/internal/flag.go).
    pub(super) fn has_exceptions_on(&self) -> Option<bool> {
        match self.flag(EXCEPTIONS_FLAG) {
            Some("1" | "t" | "T" | "true" | "True" | "TRUE") => Some(true),
            Some("0" | "f" | "F" | "false" | "False" | "FALSE") => Some(false),
            None if !self.flags.is_empty() && !self.flags.iter().any(|flag| flag.contains(REDACTED)) => Some(false),
            _ => None,
        }
    }

    /// Whether Kyverno reads the PolicyExceptions of `namespace`. If its flags are not known, it is taken to.
    pub(super) fn takes_exceptions_from(&self, namespace: &str) -> bool {
        self.has_exceptions_on() != Some(false)
            && self.flag(NAMESPACE_FLAG).is_none_or(|only| ["", "*", namespace].contains(&only))
    }

    /// Whether every policy has `failurePolicy: Ignore`, whatever it says.
    pub(super) fn ignores_all_errors(&self) -> bool {
        self.flag("forceFailurePolicyIgnore") == Some("true")
    }
}
