//! The names of kinds, resources and single objects.

use std::fmt;

use crate::{Text, Value};

/// A kind in any version.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct GroupKind {
    /// The API group; empty for the core group.
    pub group: Text,
    /// The kind, such as `Deployment`.
    pub kind: Text,
}

impl GroupKind {
    /// A kind known at compile time.
    pub const fn new(group: &'static str, kind: &'static str) -> GroupKind {
        GroupKind { group: Text::new_static(group), kind: Text::new_static(kind) }
    }
}

/// As API servers print it: `Pod`, `Deployment.apps`.
impl fmt::Display for GroupKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        qualified(formatter, &self.kind, &self.group)
    }
}

/// Reads what [`fmt::Display`] prints.
impl From<&str> for GroupKind {
    fn from(text: &str) -> GroupKind {
        let (kind, group) = text.split_once('.').unwrap_or((text, ""));
        GroupKind { group: group.into(), kind: kind.into() }
    }
}

fn qualified(formatter: &mut fmt::Formatter, name: &str, group: &str) -> fmt::Result {
    if group.is_empty() { formatter.write_str(name) } else { write!(formatter, "{name}.{group}") }
}

/// A kind in one version.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Gvk {
    /// The API group; empty for the core group.
    pub group: Text,
    /// The version, such as `v1`.
    pub version: Text,
    /// The kind, such as `Deployment`.
    pub kind: Text,
}

impl Gvk {
    /// From an `apiVersion` and a `kind`.
    pub fn new(api_version: &str, kind: &str) -> Gvk {
        let slash = api_version.bytes().position(|byte| byte == b'/');
        let (group, version) = slash.map_or(("", api_version), |at| (&api_version[..at], &api_version[at + 1..]));
        Gvk { group: group.into(), version: version.into(), kind: kind.into() }
    }

    /// From the `apiVersion` and `kind` of `object`.
    pub fn of(object: &Value) -> Gvk {
        let (api_version, kind) = (&object["apiVersion"], &object["kind"]);
        match api_version.str() {
            "v1" => Gvk { group: Text::default(), version: Text::new_static("v1"), kind: kind.text() },
            api_version => Gvk::new(api_version, kind.str()),
        }
    }

    /// `v1`, `apps/v1`.
    pub fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.to_string() } else { format!("{}/{}", self.group, self.version) }
    }

    /// The kind without its version.
    pub fn group_kind(&self) -> GroupKind {
        GroupKind { group: self.group.clone(), kind: self.kind.clone() }
    }

    /// Whether this is any version of `kind` in `group`.
    #[inline]
    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }
}

/// A kind as the API serves it.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Resource {
    /// The kind and version.
    pub gvk: Gvk,
    /// The name in URLs and rules, such as `deployments`.
    pub plural: Text,
    /// Whether its objects live in a namespace.
    pub namespaced: bool,
}

/// As API servers print it: `pods`, `deployments.apps`.
impl fmt::Display for Resource {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        qualified(formatter, &self.plural, &self.gvk.group)
    }
}

/// What tells one object from every other in a cluster.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct ObjectKey {
    /// Its kind.
    pub kind: GroupKind,
    /// Its namespace; empty for a cluster-scoped object.
    pub namespace: Text,
    /// Its name.
    pub name: Text,
}

impl ObjectKey {
    /// The key of `object`, from its kind and metadata.
    pub fn of(object: &Value) -> ObjectKey {
        let metadata = &object["metadata"];
        ObjectKey {
            kind: Gvk::of(object).group_kind(),
            namespace: metadata["namespace"].text(),
            name: metadata["name"].text(),
        }
    }
}

/// `Deployment ml/train`, `Namespace ml`.
impl fmt::Display for ObjectKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let separator = if self.namespace.is_empty() { "" } else { "/" };
        write!(formatter, "{} {}{separator}{}", self.kind.kind, self.namespace, self.name)
    }
}
