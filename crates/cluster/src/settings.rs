//! A cluster's configuration, and the kinds that could not be read.

use podfate_data::{GroupKind, ServerVersion, Text, Version};
use podfate_finding::{Finding, Id};

use crate::sources::Sources;

/// The annotation that marks a ConfigMap or Secret whose keys are known, and whose values are not.
pub const VALUES_LEFT_OUT: &str = "podfate.dev/values-left-out";
/// What stands in a snapshot or a report for a value that may be secret.
pub const REDACTED: &str = "(redacted)";

/// A pseudo-kind, listed as unread when it is not known which optional admission plugins are on.
pub const ADMISSION_PLUGINS: GroupKind = GroupKind::new("podfate.dev", "AdmissionPlugins");
/// A pseudo-kind, listed as unread when kube-apiserver has webhooks, policies or plugins that no API shows.
pub const ADMISSION_CONFIGURATION: GroupKind = GroupKind::new("podfate.dev", "AdmissionConfiguration");
/// A pseudo-kind, listed as unread when kube-apiserver's default Pod Security level is not known.
pub const POD_SECURITY_DEFAULT: GroupKind = GroupKind::new("podfate.dev", "PodSecurityDefault");

/// What Pod Security enforces in a namespace with no label for it, by the server's admission configuration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PodSecurityDefault {
    /// The level's name.
    pub level: Text,
    /// `latest`, or a version such as `v1.30`.
    pub version: Text,
    /// The namespaces that were seen to be exempt.
    pub exempt: Vec<Text>,
}

/// A cluster's configuration, and how much of it is known.
#[derive(Clone)]
pub struct Settings {
    /// Its version and feature gates.
    pub release: ServerVersion,
    /// `--runtime-config`: API versions, such as `resource.k8s.io/v1beta1` or `api/all`, and whether they are on.
    pub runtime_config: Vec<(String, bool)>,
    /// Whether [`REDACTED`] stands for values that were left out, of a snapshot or of recorded replies.
    pub redacted: bool,
    /// Whether it was read from a snapshot.
    pub is_snapshot: bool,
    /// Whether the given objects are all that the cluster has.
    pub complete: bool,
    /// The namespace for objects that name none.
    pub namespace: Text,
    /// What rendering has shown of the inputs that install others.
    pub sources: Sources,
    /// The time of every request, in RFC 3339.
    pub now: Text,
    /// Whether the objects were read from an API server, so that a missing status is missing in the cluster too.
    pub observed: bool,
    /// The `gitVersion` of the server that they were read from, such as `v1.30.4-eks-a737599`.
    pub server_version: String,
    /// The kinds that could not be read.
    pub unread: Vec<UnreadKind>,
    /// Its default Pod Security level, unless that is `privileged`.
    pub pod_security: Option<PodSecurityDefault>,
    /// Whether the workloads exist already, and the question is whether their pods could be created again, as in
    /// `scan`.
    pub recreates: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            release: ServerVersion::stock(Version::DEFAULT),
            runtime_config: Vec::new(),
            redacted: false,
            is_snapshot: false,
            complete: false,
            namespace: "default".into(),
            sources: Sources::default(),
            now: "1970-01-01T00:00:00Z".into(),
            observed: false,
            server_version: String::new(),
            unread: Vec::new(),
            pod_security: None,
            recreates: false,
        }
    }
}

/// A kind of a real cluster whose objects could not be listed, in some namespaces or in all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnreadKind {
    /// The kind. Its name is `*` where a whole group could not be read.
    pub kind: GroupKind,
    /// Why, in whole sentences, with the RBAC rule that is missing.
    pub why: String,
    /// The namespaces in which listing it did succeed.
    pub except: Vec<Text>,
}

impl UnreadKind {
    /// Whether this entry is about `kind`, by name or by `*`.
    pub fn covers(&self, kind: &GroupKind) -> bool {
        self.kind.group == kind.group && (self.kind.kind == "*" || self.kind.kind == kind.kind)
    }

    /// The gap to report when the kind could decide `what`.
    pub fn gap(&self, what: &str) -> Finding {
        let UnreadKind { kind, why, .. } = self;
        Finding::gap(Id::KindHidden, format!("{kind} could not be read, and may decide {what}"))
            .by(kind.kind.clone())
            .help(format!("{why} To go on without it, pass --assume-pass '{}'.", kind.kind))
            .waived_by(kind.kind.clone(), format!("no unseen {kind} changes the answer"))
    }

    /// Whether the kind was listed in `namespace`.
    pub fn spares(&self, namespace: &str) -> bool {
        self.except.iter().any(|known| known == namespace)
    }
}
