//! Kinds of a real cluster that could not be read.

use podfate_data::{GroupKind, Text};

/// A kind whose objects are unknown, in some namespaces or in all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hidden {
    /// The kind. Its name is `*` where a whole group could not be read.
    pub kind: GroupKind,
    /// Why, in whole sentences, with the rule that is missing.
    pub why: String,
    /// The namespaces in which it was read whole.
    pub except: Vec<Text>,
}

/// What a kind can decide.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Bearing {
    /// Whether a user may ask.
    Access,
    /// Any request.
    Admission,
    /// A request for a pod.
    PodAdmission,
    /// Where a pod fits.
    Placement,
    /// Where a pod with volume claims fits.
    Storage,
    /// Nothing that a look-up does not report by itself.
    Other,
}

impl Hidden {
    /// Whether it hides `kind`, at least somewhere.
    pub fn covers(&self, kind: &GroupKind) -> bool {
        self.kind.group == kind.group && (self.kind.kind == "*" || self.kind.kind == kind.kind)
    }

    /// Whether the objects in `namespace` are known after all.
    pub fn spares(&self, namespace: &str) -> bool {
        self.except.iter().any(|known| known == namespace)
    }

    pub(crate) fn bearing(&self) -> Bearing {
        match (self.kind.group.as_str(), self.kind.kind.as_str()) {
            ("rbac.authorization.k8s.io", _) => Bearing::Access,
            ("admissionregistration.k8s.io", _) | ("", "Namespace" | "ResourceQuota") => Bearing::Admission,
            (group, _) if group.ends_with("gatekeeper.sh") || group.ends_with("kyverno.io") => Bearing::Admission,
            (
                _,
                "LimitRange" | "ServiceAccount" | "PriorityClass" | "RuntimeClass" | "PodSecurityPolicy" | "PodDefault",
            ) => Bearing::PodAdmission,
            ("", "Node" | "Pod") => Bearing::Placement,
            ("", "PersistentVolume" | "PersistentVolumeClaim") | ("storage.k8s.io", _) => Bearing::Storage,
            _ => Bearing::Other,
        }
    }
}
