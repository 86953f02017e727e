//! A pod's PersistentVolumeClaims.

use podfate_cluster::Cluster;
use podfate_data::{GroupKind, Pointer, Text, Value};

pub(crate) const CLAIM: GroupKind = GroupKind::new("", "PersistentVolumeClaim");
pub(crate) const VOLUME: GroupKind = GroupKind::new("", "PersistentVolume");
pub(crate) const CLASS: GroupKind = GroupKind::new("storage.k8s.io", "StorageClass");
const DEFAULT_CLASS: [&str; 2] =
    ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"];

/// One of the pod's claims.
pub(crate) struct Claim {
    pub(crate) name: Text,
    pub(crate) object: Value,
    /// The pod's volume.
    pub(crate) path: Pointer,
    /// Whether it is yet to be created, so that the PersistentVolume controller has not bound it.
    pub(crate) is_new: bool,
    /// Whether each replica has its own, as with `volumeClaimTemplates` or an ephemeral volume.
    pub(crate) is_private: bool,
}

/// The claim that one of the pod's volumes uses.
pub(crate) fn claim_name(pod: &Value, volume: &Value) -> Option<Text> {
    let generated = || volume.has("ephemeral").then(|| format!("{}-{}", pod.name(), volume["name"].str()).into());
    volume.get("persistentVolumeClaim").map(|source| source["claimName"].text()).or_else(generated)
}

/// Whether only one pod at a time may use a claim.
pub(crate) fn is_exclusive(claim: &Value) -> bool {
    claim["spec"]["accessModes"].strs().any(|mode| mode == "ReadWriteOncePod")
}

impl Claim {
    pub(crate) fn volume_name(&self) -> &str {
        self.object["spec"]["volumeName"].str()
    }

    pub(crate) fn is_bound(&self) -> bool {
        let is_complete = self.object.annotations().has("pv.kubernetes.io/bind-completed");
        !self.volume_name().is_empty() && (is_complete || self.is_new || self.object["status"]["phase"] == "Bound")
    }

    /// Its storage class, if it names one or gets the default.
    pub(crate) fn class_name(&self, cluster: &Cluster) -> Option<Text> {
        let is_default = |class: &&Value| DEFAULT_CLASS.iter().any(|key| class.annotations()[*key] == "true");
        let default = || {
            let defaults = cluster.all(&CLASS).iter().rev().filter(is_default).filter(|_| self.is_new);
            Some(defaults.max_by_key(|class| class["metadata"]["creationTimestamp"].str())?.name().into())
        };
        class_of(&self.object).map(Text::from).or_else(default)
    }
}

/// The class that a claim or a volume names.
pub(crate) fn class_of(object: &Value) -> Option<&str> {
    object.annotations()["volume.beta.kubernetes.io/storage-class"]
        .as_str()
        .or(object["spec"]["storageClassName"].as_str())
}
