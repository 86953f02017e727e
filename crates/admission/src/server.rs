//! A cluster's kube-apiserver: its objects, with the stages prepared from them.

use std::ops::Deref;
use std::sync::Arc;

use podfate_cluster::{Cluster, Defect};
use podfate_finding::AssumePass;

use crate::client::LiveServer;
use crate::plugins::{AddedPlugin, Enabled, UnknownPlugin};
use crate::stage::{Prepared, ServerState};
use crate::webhook::{Connector, Provider};
use crate::{policy, webhook};

/// How the API server was started, and how podfate reaches what it does not model.
#[derive(Clone, Default)]
pub struct Flags {
    /// `--enable-admission-plugins`.
    pub enable_plugins: Vec<String>,
    /// `--disable-admission-plugins`.
    pub disable_plugins: Vec<String>,
    /// What counts as passing where it cannot be evaluated.
    pub assume_pass: AssumePass,
    /// The real server, whose dry runs decide.
    pub live: Option<Arc<dyn LiveServer>>,
    /// Calls or replays the webhooks that podfate does not model.
    pub connector: Option<Arc<dyn Connector>>,
}

/// An API server, prepared once and then shared by every request. It reads as its [`Cluster`].
pub struct ApiServer {
    cluster: Cluster,
    pub(crate) state: ServerState,
    pub(crate) plugins: Enabled,
    pub(crate) live: Option<Arc<dyn LiveServer>>,
    policies: Arc<Prepared>,
    webhooks: Prepared,
    plugin_defects: Vec<Defect>,
}

impl ApiServer {
    /// Compiles the cluster's policies, unless `earlier`, which has the same ones, did. `providers` model its webhooks.
    pub fn new(
        cluster: Cluster,
        flags: &Flags,
        providers: Vec<Box<dyn Provider>>,
        earlier: Option<&ApiServer>,
    ) -> Result<ApiServer, UnknownPlugin> {
        let plugins = Enabled::new(cluster.release().version, &flags.enable_plugins, &flags.disable_plugins)?;
        let state = ServerState {
            plugins: plugins.names().to_vec(),
            assume_pass: flags.assume_pass.clone(),
            rbac: Default::default(),
            pod_security: None,
        };
        let policies = earlier.map_or_else(|| policy::prepare(&cluster, &state).into(), |old| old.policies.clone());
        let webhooks = webhook::prepare(&cluster, providers, flags.connector.as_deref());
        Ok(ApiServer {
            cluster,
            state,
            plugins,
            live: flags.live.clone(),
            policies,
            webhooks,
            plugin_defects: Vec::new(),
        })
    }

    /// The same server with the plugins that add-ons bring.
    #[must_use]
    pub fn with_plugins(mut self, added: Vec<AddedPlugin>) -> ApiServer {
        for plugin in added {
            self.plugins.insert(plugin.before, plugin.mutator, plugin.validator);
            self.state.pod_security = plugin.pod_security.or(self.state.pod_security.take());
            self.plugin_defects.extend(plugin.defects);
        }
        self
    }

    /// What its stages share.
    pub fn state(&self) -> &ServerState {
        &self.state
    }

    /// The validating and mutating admission policies.
    pub fn policies(&self) -> &Prepared {
        &self.policies
    }

    /// The webhooks, with those that podfate models.
    pub fn webhooks(&self) -> &Prepared {
        &self.webhooks
    }

    /// Every policy and webhook that cannot work as written.
    pub fn defects(&self) -> impl Iterator<Item = &Defect> {
        self.policies.defects.iter().chain(&self.webhooks.defects).chain(&self.plugin_defects)
    }
}

impl Deref for ApiServer {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        &self.cluster
    }
}
