//! The admission plugins that are compiled into the API server.

mod added;
mod anti_affinity;
mod catalog;
mod certificate_subject;
mod default_class;
mod external_ips;
mod limit_ranger;
mod namespace;
mod node_selector;
mod nodes;
mod owner_references;
mod plugin;
pub mod pod_security;
mod priority;
pub mod psp;
mod pull_images;
pub mod quota;
mod runtime_class;
pub mod security_context;
mod security_context_deny;
mod service_account;
mod storage;
mod tolerations;
pub(crate) mod unlisted;
mod unmodelled;

use podfate_data::Version;

use crate::stage::{Mutator, Stages, Validator};
pub use added::AddedPlugin;
pub use node_selector::of_project as project_node_selector;

/// Why no server would start with the plugins that were asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UnknownPlugin {
    /// No version has a plugin of this name.
    #[error("no admission plugin is named {name:?}{}", .similar.map(|similar| format!("; did you mean {similar}?")).unwrap_or_default())]
    Name {
        /// The name as given.
        name: String,
        /// A plugin whose name is close to it.
        similar: Option<&'static str>,
    },
    /// Only other versions have it.
    #[error("Kubernetes {version} has no admission plugin {name}; the nearest version that has it is {nearest}")]
    Version {
        /// The plugin.
        name: &'static str,
        /// The cluster's version.
        version: Version,
        /// The nearest version that has the plugin.
        nearest: Version,
    },
    /// It is in both lists.
    #[error("the admission plugin {0} is both enabled and disabled")]
    Contradiction(String),
}

/// The plugins that a cluster runs, in the server's order.
pub struct Enabled {
    names: Vec<&'static str>,
    stages: Stages,
    last: Vec<Box<dyn Validator>>,
}

impl Enabled {
    /// The version's default plugins, with those in `on` and without those in `off`.
    pub fn new(version: Version, on: &[String], off: &[String]) -> Result<Enabled, UnknownPlugin> {
        on.iter().chain(off).try_for_each(|name| check_name(name, version))?;
        if let Some(name) = on.iter().find(|name| off.contains(name)) {
            return Err(UnknownPlugin::Contradiction(name.clone()));
        }
        let mut enabled = Enabled { names: Vec::new(), stages: Stages::default(), last: Vec::new() };
        for plugin in catalog::PLUGINS.iter().filter(|plugin| plugin.nearest_version(version) == version) {
            let listed = |names: &[String]| names.iter().any(|name| name == plugin.name);
            if listed(on) || plugin.is_default && !listed(off) {
                enabled.add(plugin);
            }
        }
        Ok(enabled)
    }

    fn add(&mut self, plugin: &'static plugin::Plugin) {
        let after_webhooks = plugin.name == quota::PLUGIN.name;
        let validators = if after_webhooks { &mut self.last } else { &mut self.stages.validators };
        validators.extend(plugin.validator());
        self.stages.mutators.extend(plugin.mutator());
        self.names.push(plugin.name);
    }

    /// Puts an added plugin's phases before those of the built-in plugin `before`, whether or not that is on.
    /// A built-in plugin that is on already is not added again.
    pub(crate) fn insert(
        &mut self,
        before: &str,
        mutator: Option<Box<dyn Mutator>>,
        validator: Option<Box<dyn Validator>>,
    ) {
        let rest = || catalog::PLUGINS.iter().skip_while(|plugin| plugin.name != before);
        let is_later = |actor: &str| rest().any(|plugin| plugin.name == actor);
        let Stages { mutators, validators } = &mut self.stages;
        let position = mutators.iter().take_while(|stage| !is_later(stage.actor())).count();
        mutators.splice(position..position, mutator.filter(|added| !self.names.contains(&added.actor())));
        let position = validators.iter().take_while(|stage| !is_later(stage.actor())).count();
        validators.splice(position..position, validator.filter(|added| !self.names.contains(&added.actor())));
    }

    /// The names of the built-in ones.
    pub fn names(&self) -> &[&'static str] {
        &self.names
    }

    /// The stages that run before policies and webhooks.
    pub fn stages(&self) -> &Stages {
        &self.stages
    }

    /// The validators that run after them.
    pub fn last(&self) -> &[Box<dyn Validator>] {
        &self.last
    }
}

/// Whether `name` is a plugin that runs only if it is enabled.
pub fn is_optional(name: &str) -> bool {
    catalog::PLUGINS.iter().any(|plugin| plugin.name == name && !plugin.is_default)
}

/// Whether some version has a plugin of this name.
pub fn is_built_in(name: &str) -> bool {
    catalog::PLUGINS.iter().any(|plugin| plugin.name == name)
}

fn check_name(name: &str, version: Version) -> Result<(), UnknownPlugin> {
    let Some(plugin) = catalog::PLUGINS.iter().find(|plugin| plugin.name == name) else {
        let lower = name.to_lowercase();
        let names = catalog::PLUGINS.iter().map(|plugin| plugin.name);
        let close =
            names.filter(|known| known.to_lowercase().contains(&lower) || lower.contains(&known.to_lowercase()));
        let similar = close.min_by_key(|known| known.len().abs_diff(name.len())).filter(|_| !name.is_empty());
        return Err(UnknownPlugin::Name { name: name.into(), similar });
    };
    match plugin.nearest_version(version) {
        nearest if nearest == version => Ok(()),
        nearest => Err(UnknownPlugin::Version { name: plugin.name, version, nearest }),
    }
}
