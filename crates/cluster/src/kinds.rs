//! What podfate needs of a kind. Each reader declares its rows, and the engine joins them into the one table that
//! decides what is fetched, trimmed and redacted, and what it means when a kind cannot be read.

use podfate_data::{GroupKind, ObjectKey, Value};
use podfate_finding::Phase;

/// The CustomResourceDefinition kind.
pub const CRD: GroupKind = GroupKind::new("apiextensions.k8s.io", "CustomResourceDefinition");
/// The Namespace kind.
pub const NAMESPACE: GroupKind = GroupKind::new("", "Namespace");
/// The ServiceAccount kind.
pub const SERVICE_ACCOUNT: GroupKind = GroupKind::new("", "ServiceAccount");
/// The Node kind.
pub const NODE: GroupKind = GroupKind::new("", "Node");
/// The Pod kind.
pub const POD: GroupKind = GroupKind::new("", "Pod");

/// The key of an object. `namespace` is empty for a cluster-scoped kind.
pub fn key(kind: &GroupKind, namespace: &str, name: &str) -> ObjectKey {
    ObjectKey { kind: kind.clone(), namespace: namespace.into(), name: name.into() }
}

/// Where a kind's objects lie.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum Scope {
    Cluster,
    Namespaced,
}

/// What a kind is to podfate.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    /// It says who may do what, and is no concern of a cluster admin's.
    Grant,
    /// It says what is admitted. Its text is a pattern and no secret, and a change to it may loosen it.
    Policy,
    /// Admission looks it up, in the workload's namespace.
    Setting,
    /// A pod names it, in its own namespace.
    PodPart,
    /// It offers room or takes it, whichever namespace it is in.
    Capacity,
    /// It keeps pods running.
    Workload,
}

/// One row of the table.
#[derive(Clone, Debug)]
pub struct KindInfo {
    /// The kind. The name `*` stands for each kind of the group that has no row of its own.
    pub kind: GroupKind,
    /// Where its objects lie.
    pub scope: Scope,
    /// What it is to podfate.
    pub role: Role,
    /// The phases that are unknown when it cannot be listed. Where there is none, each look-up says what it assumes.
    pub affects: &'static [Phase],
    /// Whether it can decide anything for this object of such a phase: the request's, or later the pod.
    pub concerns: fn(&Value) -> bool,
    /// The fields of `status` that are read; `*` stands for all.
    pub status_read: &'static [&'static str],
}

impl KindInfo {
    /// The phases in which API requests are made.
    pub const REQUESTS: &[Phase] = &[Phase::Request, Phase::Controller, Phase::PodRequests];

    /// A cluster-scoped kind whose status is not read.
    pub const fn cluster(group: &'static str, kind: &'static str, role: Role, affects: &'static [Phase]) -> KindInfo {
        let kind = GroupKind::new(group, kind);
        KindInfo { kind, scope: Scope::Cluster, role, affects, concerns: |_| true, status_read: &[] }
    }

    /// A namespaced kind whose status is not read.
    pub const fn namespaced(
        group: &'static str,
        kind: &'static str,
        role: Role,
        affects: &'static [Phase],
    ) -> KindInfo {
        let mut info = KindInfo::cluster(group, kind, role, affects);
        info.scope = Scope::Namespaced;
        info
    }

    /// Sets [`KindInfo::concerns`].
    #[must_use]
    pub const fn only_for(mut self, concerns: fn(&Value) -> bool) -> KindInfo {
        self.concerns = concerns;
        self
    }

    /// Sets [`KindInfo::status_read`].
    #[must_use]
    pub const fn with_status(mut self, fields: &'static [&'static str]) -> KindInfo {
        self.status_read = fields;
        self
    }

    /// The row for `kind` in `table`.
    pub fn find<'a>(table: &'a [KindInfo], kind: &GroupKind) -> Option<&'a KindInfo> {
        let named = |name: &str| table.iter().find(|info| info.kind.kind == name && info.kind.group == kind.group);
        named(&kind.kind).or_else(|| named("*"))
    }
}

/// Whether a pod has a volume from a PersistentVolumeClaim, for [`KindInfo::only_for`].
pub fn has_claims(pod: &Value) -> bool {
    pod["spec"]["volumes"].items().iter().any(|volume| volume.has("persistentVolumeClaim") || volume.has("ephemeral"))
}
