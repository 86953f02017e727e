//! The flags that say which cluster is meant, and who asks it.

use std::path::PathBuf;

use podfate_cluster::{Settings, User};
use podfate_data::{Gvk, Selector, ServerVersion, Version};
use podfate_engine::{Expectation, Options};
use podfate_registry::gates;
use podfate_schema::Availability;

use super::node_facts::FactsFile;
use crate::config::{Config, Parsed, Switch};
use crate::output::remark;
use crate::webhooks;

/// Flags follow kubectl's and kube-apiserver's.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "The cluster")]
#[group(id = "source")]
pub struct Flags {
    /// The cluster's objects, as authored or dumped, or a snapshot (repeatable)
    #[arg(long, value_name = "FILE|DIR")]
    pub cluster: Vec<PathBuf>,
    /// Ask the cluster of the current kubeconfig context, by reads and dry runs; --context and --kubeconfig imply it
    #[arg(long, conflicts_with = "cluster")]
    pub live: bool,
    /// Take whatever --cluster does not hold to be missing
    #[arg(long)]
    pub complete: bool,
    /// The cluster's version, 1.24 to 1.37 [default: a snapshot's own, else 1.34]
    #[arg(long, visible_alias = "kubernetes-version", value_name = "VERSION")]
    pub kube_version: Option<Version>,
    /// The namespace of objects that name none [default: default]
    #[arg(short, long)]
    pub namespace: Option<String>,
    /// The user who applies the manifests [default: a cluster admin]
    #[arg(long = "as", value_name = "USER")]
    pub user: Option<String>,
    /// A group of that user (repeatable)
    #[arg(long = "as-group", value_name = "GROUP", requires = "user")]
    pub groups: Vec<String>,
    /// Admission plugins beyond the default ones
    #[arg(long, value_delimiter = ',', value_name = "NAME,...")]
    pub enable_admission_plugins: Vec<String>,
    /// Default admission plugins that are off
    #[arg(long, value_delimiter = ',', value_name = "NAME,...")]
    pub disable_admission_plugins: Vec<String>,
    /// The API server's admission configuration, such as Pod Security's defaults and exemptions
    #[arg(long, value_name = "FILE")]
    pub admission_control_config_file: Option<PathBuf>,
    /// The API server's feature gates
    #[arg(long, value_delimiter = ',', value_name = "NAME=BOOL,...")]
    pub feature_gates: Vec<Switch>,
    /// API versions that are switched on or off
    #[arg(long, value_delimiter = ',', value_name = "GROUP/VERSION=BOOL,...")]
    pub runtime_config: Vec<Switch>,
    /// Rehearse later updates of pods through a client built on this version's types
    #[arg(long, value_name = "VERSION")]
    pub client_version: Option<Version>,
    /// Take a webhook or policy that cannot be evaluated to pass; `all` stands for every webhook and hook (repeatable)
    #[arg(long, value_delimiter = ',', value_name = "NAME|all")]
    pub assume_pass: Vec<String>,
    /// Fail if a pod can land on a node that this label selector does not match
    #[arg(long, value_name = "SELECTOR", value_parser = node_selector)]
    pub expect_nodes: Option<Selector>,
    /// What `podfate node -o json` printed on a node (repeatable)
    #[arg(long, value_name = "NODE=FILE")]
    pub node_facts: Vec<FactsFile>,
    /// Defaults from this file [default: the podfate.toml nearest to the inputs]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Read no podfate.toml
    #[arg(long, conflicts_with = "config")]
    pub no_config: bool,
    /// How the live cluster is reached.
    #[command(flatten)]
    pub connection: crate::live::Flags,
    /// How webhooks are reached.
    #[command(flatten)]
    pub webhooks: webhooks::Flags,
}

/// Refuses an empty selector, as from an unset shell variable: it would match every node.
pub fn node_selector(text: &str) -> Result<Selector, String> {
    let selector: Selector = text.parse().map_err(|error| format!("{error}"))?;
    if selector.0.is_empty() { Err("the selector is empty".into()) } else { Ok(selector) }
}

impl Flags {
    /// The defaults that hold for `inputs`.
    pub fn read_config(&self, inputs: &[PathBuf]) -> anyhow::Result<Config> {
        match &self.config {
            Some(path) => Config::read(path),
            None if self.no_config => Ok(Config::default()),
            None => Config::find(inputs),
        }
    }

    /// Whether a live cluster is meant.
    pub fn is_live(&self) -> bool {
        self.live || self.connection.context.is_some() || self.connection.kubeconfig.is_some()
    }

    /// These flags, with the file's values for those that were not given.
    pub(super) fn or(self, config: &Config) -> Flags {
        fn list<T: Clone>(given: Vec<T>, default: &[T]) -> Vec<T> {
            if given.is_empty() { default.to_vec() } else { given }
        }
        // The cluster that podfate.toml describes applies only without a live one.
        let is_live = self.is_live();
        let switches = |switches: &[Parsed<Switch>]| switches.iter().map(|switch| switch.0.clone()).collect::<Vec<_>>();
        let facts = config.node_facts.iter().map(|(node, path)| FactsFile { node: node.into(), path: path.clone() });
        Flags {
            node_facts: facts.chain(self.node_facts).collect(),
            cluster: if is_live { self.cluster } else { list(self.cluster, &config.cluster) },
            live: is_live,
            complete: self.complete || config.complete && !is_live,
            kube_version: self.kube_version.or(config.kube_version.map(|version| version.0).filter(|_| !is_live)),
            client_version: self.client_version.or(config.client_version.map(|version| version.0)),
            namespace: self.namespace.or_else(|| config.namespace.clone()),
            enable_admission_plugins: list(self.enable_admission_plugins, &config.enable_admission_plugins),
            disable_admission_plugins: list(self.disable_admission_plugins, &config.disable_admission_plugins),
            admission_control_config_file: self
                .admission_control_config_file
                .or_else(|| config.admission_control_config_file.clone()),
            feature_gates: list(self.feature_gates, &switches(&config.feature_gates)),
            runtime_config: list(self.runtime_config, &switches(&config.runtime_config)),
            assume_pass: list(self.assume_pass, &config.assume_pass),
            webhooks: webhooks::Flags {
                replay: self.webhooks.replay.or_else(|| config.replay.clone()),
                ..self.webhooks
            },
            ..self
        }
    }

    /// kube-apiserver does not start with an API that it does not have (`MergeAPIResourceConfigs`,
    /// k8s.io/apiserver/pkg/server/resourceconfig/helpers.go).
    pub(super) fn verify_runtime_config(&self) -> anyhow::Result<()> {
        let is_version = |text: &str| {
            let numbers = text.strip_prefix('v').map(|rest| rest.replacen("alpha", "", 1).replacen("beta", "", 1));
            numbers.is_some_and(|numbers| numbers.parse::<u32>().is_ok()) && text.ends_with(char::is_numeric)
        };
        let is_built_in = |group: &str, version: &str| {
            let gvk = Gvk::new(&format!("{group}/{version}"), "");
            !matches!(
                podfate_schema::availability(&gvk, &ServerVersion::stock(Version::DEFAULT)),
                Availability::NotBuiltIn
            )
        };
        let is_api = |name: &str| match name.split('/').collect::<Vec<_>>()[..] {
            ["api", "all" | "ga" | "beta" | "alpha" | "v1"] | ["v1"] | ["v1", _] => true,
            [group, version] | [group, version, _] => is_version(version) && is_built_in(group, version),
            _ => false,
        };
        match self.runtime_config.iter().find(|api| !is_api(&api.name)) {
            Some(api) => anyhow::bail!("--runtime-config names {}, which is no built-in GROUP/VERSION", api.name),
            None => Ok(()),
        }
    }

    /// A server has many gates that podfate does not heed, so one that is not known is no error.
    pub(super) fn warn_of_unknown_gates(&self) {
        for switch in
            self.feature_gates.iter().filter(|switch| gates::ALL.iter().all(|gate| gate.name() != switch.name))
        {
            remark(&format!(
                "warning: the feature gate {} has no effect, since podfate has no rule for it",
                switch.name
            ));
        }
    }

    pub(super) fn user(&self) -> User {
        self.user.as_ref().map_or_else(User::admin, |name| User::new(name, &self.groups))
    }

    pub(super) fn settings(&self, config: &Config) -> (Settings, Options) {
        let names = |names: &[String]| {
            names.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
        };
        let gates = self.feature_gates.iter().map(|gate| (gate.name.as_str().into(), gate.on)).collect();
        let expected = self.expect_nodes.clone().map(|nodes| Expectation { nodes, ..Expectation::default() });
        let settings = Settings {
            release: ServerVersion { version: self.kube_version.unwrap_or(Version::DEFAULT), gates },
            runtime_config: self.runtime_config.iter().map(|api| (api.name.clone(), api.on)).collect(),
            complete: self.complete,
            namespace: self.namespace.as_deref().filter(|name| !name.is_empty()).unwrap_or("default").into(),
            now: super::now(),
            ..Settings::default()
        };
        let flags = podfate_admission::Flags {
            enable_plugins: names(&self.enable_admission_plugins),
            disable_plugins: names(&self.disable_admission_plugins),
            assume_pass: podfate_finding::AssumePass::new(names(&self.assume_pass)),
            ..Default::default()
        };
        let options = Options {
            flags,
            expectations: config
                .placement
                .iter()
                .map(crate::config::PlacementRule::expectation)
                .chain(expected)
                .collect(),
            pod_templates: config.pod_templates.iter().map(crate::config::PodTemplates::rule).collect(),
            client_version: self.client_version,
            ..Options::default()
        };
        (settings, options)
    }
}
