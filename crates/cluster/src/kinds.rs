//! The table of kinds. Each crate and add-on declares a row for each kind that it reads, and the engine joins them. The
//! table decides what is fetched, trimmed and redacted, and which phases are unknown when a kind cannot be listed.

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

/// Whether a kind is namespaced.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum Scope {
    Cluster,
    Namespaced,
}

/// What a kind is to podfate.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    /// It grants permissions, as RBAC does, and so does not matter for a user in `system:masters`.
    Grant,
    /// It configures admission. Snapshots do not redact its patterns, and an input that changes it may loosen it.
    Policy,
    /// Admission looks it up, in the workload's namespace.
    Setting,
    /// A pod refers to it by name, in the pod's namespace.
    PodPart,
    /// It provides or uses capacity, so its objects in every namespace matter.
    Capacity,
    /// It keeps pods running.
    Workload,
}

/// One row of the table.
#[derive(Clone, Debug)]
pub struct KindInfo {
    /// The kind. The name `*` stands for each kind of the group that has no row of its own.
    pub kind: GroupKind,
    /// Whether it is namespaced.
    pub scope: Scope,
    /// What it is to podfate.
    pub role: Role,
    /// The phases that are unknown when it cannot be listed. If empty, each look-up reports its own assumption.
    pub affects: &'static [Phase],
    /// Whether the kind matters for an object: the request's object in admission, the pod in later phases.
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
