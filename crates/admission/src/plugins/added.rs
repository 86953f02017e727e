//! Plugins that a distribution of Kubernetes compiles into its API server.

use podfate_cluster::Defect;

use super::catalog::PLUGINS;
use crate::stage::{Mutator, PodSecurityPatch, Validator};

/// A plugin that an add-on brings.
#[derive(Default)]
pub struct AddedPlugin {
    /// The built-in plugin before which it runs, in both phases. Added plugins in one place keep their order.
    pub before: &'static str,
    /// Its mutating phase.
    pub mutator: Option<Box<dyn Mutator>>,
    /// Its validating phase.
    pub validator: Option<Box<dyn Validator>>,
    /// How it changes what Pod Security sees.
    pub pod_security: Option<Box<dyn PodSecurityPatch>>,
    /// The objects that it reads and that cannot work as written.
    pub defects: Vec<Defect>,
}

impl AddedPlugin {
    /// One of Kubernetes' optional plugins, which a distribution turns on.
    pub fn built_in(name: &'static str) -> AddedPlugin {
        let plugin = PLUGINS.iter().find(|plugin| plugin.name == name);
        let (mutator, validator) = plugin.map(|plugin| (plugin.mutator(), plugin.validator())).unwrap_or_default();
        AddedPlugin { before: name, mutator, validator, ..AddedPlugin::default() }
    }
}
