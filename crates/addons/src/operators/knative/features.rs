//! The ConfigMap `config-features` (pkg/apis/config/features.go).

use podfate_cluster::Cluster;

use crate::config_maps::{self, Configuration, Followed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flag {
    Disabled,
    /// `allowed`, or `AllowRootBounded` for `secure-pod-defaults`.
    Partly,
    Enabled,
}

pub(super) struct Features(pub(super) Configuration);

impl Features {
    pub(super) fn of(cluster: &Cluster) -> Followed<Features> {
        Ok(Features(config_maps::KNATIVE_FEATURES.read(cluster)?))
    }

    /// Knative passes over a word that it does not know.
    pub(super) fn flag(&self, name: &str) -> Followed<Flag> {
        Ok(match self.0.text(name)?.to_lowercase().as_str() {
            "disabled" => Flag::Disabled,
            "allowed" | "allowrootbounded" => Flag::Partly,
            "enabled" => Flag::Enabled,
            _ if matches!(name, "kubernetes.podspec-volumes-emptydir" | "multi-container") => Flag::Enabled,
            _ => Flag::Disabled,
        })
    }
}
