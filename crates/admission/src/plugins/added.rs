//! Plugins that a distribution of Kubernetes compiles into its API server.

use podfate_cluster::Defect;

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
