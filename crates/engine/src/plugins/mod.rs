//! The built-in admission plugins.

use crate::cluster::Settings;
use crate::stage::{Stages, Validator};

/// A name that no API server takes.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("unknown admission plugin {0:?}")]
pub struct UnknownPlugin(pub String);

/// The plugins that are on, in the server's order.
#[derive(Default)]
pub struct Enabled {
    disabled: Vec<String>,
    stages: Stages,
    last: Vec<Box<dyn Validator>>,
}

impl Enabled {
    pub(crate) fn new(settings: &Settings) -> Result<Enabled, UnknownPlugin> {
        Ok(Enabled { disabled: settings.disable_plugins.clone(), ..Enabled::default() })
    }

    /// Whether the plugin is on.
    pub fn has(&self, name: &str) -> bool {
        !self.disabled.iter().any(|disabled| disabled == name)
    }

    /// The plugins that run before policies and webhooks.
    pub fn stages(&self) -> &Stages {
        &self.stages
    }

    /// The plugins that run after them.
    pub fn last(&self) -> &[Box<dyn Validator>] {
        &self.last
    }
}
