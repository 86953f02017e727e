//! A cluster's kube-apiserver: its objects, with the stages prepared from them.

use std::ops::Deref;
use std::sync::Arc;

use podfate_cluster::{Cluster, Defect, Overlay};
use podfate_finding::AssumePass;

use crate::client::LiveServer;
use crate::plugin_settings::PluginSettings;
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
    /// Pod Security's part of `--admission-control-config-file`.
    pub pod_security: Option<crate::plugins::pod_security::Configuration>,
    /// The other plugins' parts.
    pub plugin_settings: PluginSettings,
    /// What counts as passing where it cannot be evaluated.
    pub assume_pass: AssumePass,
    /// The real server, whose dry runs decide.
    pub live: Option<Arc<dyn LiveServer>>,
    /// Calls or replays the webhooks that podfate does not model.
    pub connector: Option<Arc<dyn Connector>>,
}

/// An API server, prepared once and then shared by every request. It reads as its [`Cluster`]. A copy is cheap.
#[derive(Clone)]
pub struct ApiServer {
    cluster: Cluster,
    pub(crate) state: Arc<ServerState>,
    pub(crate) plugins: Arc<Enabled>,
    pub(crate) live: Option<Arc<dyn LiveServer>>,
    policies: Arc<Prepared>,
    webhooks: Arc<Prepared>,
    plugin_defects: Arc<[Defect]>,
}

impl ApiServer {
    /// Compiles the cluster's policies, unless `earlier`, which has the same ones, did. `providers` model its webhooks.
    pub fn new(
        cluster: Cluster,
        flags: &Flags,
        providers: Vec<Box<dyn Provider>>,
        earlier: Option<&ApiServer>,
    ) -> Result<ApiServer, UnknownPlugin> {
        ApiServer::with_plugins(cluster, flags, (providers, Vec::new()), earlier)
    }

    /// As [`ApiServer::new`], with the plugins that add-ons bring.
    pub fn with_plugins(
        cluster: Cluster,
        flags: &Flags,
        (providers, added): (Vec<Box<dyn Provider>>, Vec<AddedPlugin>),
        earlier: Option<&ApiServer>,
    ) -> Result<ApiServer, UnknownPlugin> {
        let mut plugins = Enabled::new(cluster.release().version, &flags.enable_plugins, &flags.disable_plugins)?;
        let mut state = ServerState {
            plugins: plugins.names().to_vec(),
            assume_pass: flags.assume_pass.clone(),
            rbac: Default::default(),
            pod_security: None,
            pod_security_configuration: flags.pod_security.clone(),
            plugin_settings: flags.plugin_settings.clone(),
        };
        let policies = earlier.map_or_else(|| policy::prepare(&cluster, &state).into(), |old| old.policies.clone());
        let webhooks = webhook::prepare(&cluster, providers, flags.connector.as_deref());
        let mut plugin_defects = Vec::new();
        for plugin in added {
            plugins.insert(plugin.before, plugin.mutator, plugin.validator);
            state.pod_security = plugin.pod_security.or(state.pod_security.take());
            plugin_defects.extend(plugin.defects);
        }
        Ok(ApiServer {
            cluster,
            state: state.into(),
            plugins: plugins.into(),
            live: flags.live.clone(),
            policies,
            webhooks: webhooks.into(),
            plugin_defects: plugin_defects.into(),
        })
    }

    /// What the release has done to its cluster so far, to change that.
    pub fn overlay_mut(&mut self) -> &mut Overlay {
        self.cluster.overlay_mut()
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
        self.policies.defects.iter().chain(&self.webhooks.defects).chain(self.plugin_defects.iter())
    }
}

impl Deref for ApiServer {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        &self.cluster
    }
}
