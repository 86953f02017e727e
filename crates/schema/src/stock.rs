//! The objects that the API server creates in every new cluster, such as its bootstrap roles (`ClusterRoles`,
//! plugin/pkg/auth/authorizer/rbac/bootstrappolicy/policy.go). Only those asked for are parsed.

use podfate_data::{GroupKind, Value, Version};

use crate::table::{Block, Table};

const TABLE: Table = Table(include_str!("../data/stock.txt"));

const RBAC: &str = "rbac.authorization.k8s.io";
static BINDING_KINDS: [GroupKind; 2] =
    [GroupKind::new(RBAC, "ClusterRoleBinding"), GroupKind::new(RBAC, "RoleBinding")];

/// The roles, bindings, priority classes or namespaces of a new cluster. Aggregated roles have no rules yet.
pub fn stock_objects(kind: &GroupKind, version: Version) -> Vec<Value> {
    blocks(kind).filter_map(|block| object(kind, block, content(block, version)?)).collect()
}

/// One stock object. The namespace of a cluster-scoped one is empty.
pub fn stock_object(kind: &GroupKind, namespace: &str, name: &str, version: Version) -> Option<Value> {
    api_version(kind)?;
    // A shortcut: most look-ups are for the user's own namespaces.
    if kind.kind == "Namespace" && name != "default" && !name.starts_with("kube-") {
        return None;
    }
    let block = TABLE.find(&format!("{} {namespace}/{name}", kind.kind))?;
    object(kind, block, content(block, version)?)
}

/// The stock ClusterRoleBindings and RoleBindings that name a `User`, `Group` or `ServiceAccount`.
///
/// Only a service account has a namespace; the others' is empty.
pub fn stock_bindings(subject_kind: &str, namespace: &str, name: &str, version: Version) -> Vec<Value> {
    let is_subject = |subject: &Value| {
        subject["kind"] == subject_kind && subject["name"] == name && subject["namespace"].str() == namespace
    };
    let mention = memchr::memmem::Finder::new(name);
    let candidates = BINDING_KINDS.iter().flat_map(|kind| blocks(kind).map(move |block| (kind, block)));
    let mentioning = candidates.filter_map(|(kind, block)| {
        object(kind, block, content(block, version).filter(|text| mention.find(text.as_bytes()).is_some())?)
    });
    mentioning.filter(|binding| binding["subjects"].items().iter().any(is_subject)).collect()
}

fn blocks(kind: &GroupKind) -> impl Iterator<Item = Block> + use<> {
    let prefix = format!("{} ", kind.kind);
    TABLE.starting_at(&prefix).take_while(move |block| block.name.starts_with(&prefix))
}

fn content(block: Block, version: Version) -> Option<&'static str> {
    block.lines().find(|(versions, _)| versions.contains(version)).map(|(_, json)| json)
}

/// `None` for a kind that has no stock objects.
fn api_version(kind: &GroupKind) -> Option<&'static str> {
    match (kind.group.as_str(), kind.kind.as_str()) {
        ("", "Namespace") => Some("v1"),
        ("scheduling.k8s.io", "PriorityClass") => Some("scheduling.k8s.io/v1"),
        (RBAC, "Role" | "RoleBinding" | "ClusterRole" | "ClusterRoleBinding") => Some("rbac.authorization.k8s.io/v1"),
        _ => None,
    }
}

fn object(kind: &GroupKind, block: Block, content: &str) -> Option<Value> {
    let (namespace, name) = block.name.split_once(' ')?.1.split_once('/')?;
    let mut object = Value::from_json(content).ok()?;
    object.set("apiVersion", api_version(kind)?);
    object.set("kind", &kind.kind);
    object.entry("metadata").set("name", name);
    if !namespace.is_empty() {
        object.entry("metadata").set("namespace", namespace);
    }
    Some(object)
}
