//! What `--admission-control-config-file` tells the plugins other than Pod Security.

use podfate_data::Value;

/// Each part is null where the file does not have it.
#[derive(Clone, Debug, Default)]
pub struct PluginSettings {
    /// ResourceQuota's `limitedResources`: what may be used only under a quota.
    pub limited_resources: Value,
    /// PodNodeSelector's `clusterDefaultNodeSelector`, and the labels that each namespace may select.
    pub node_selectors: Value,
    /// PodTolerationRestriction's `default`, for namespaces that name none.
    pub default_tolerations: Value,
    /// Its `whitelist`, likewise.
    pub allowed_tolerations: Value,
}
