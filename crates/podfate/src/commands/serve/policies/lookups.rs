//! What policies look up, and whether the files or the cluster can supply it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, anyhow, ensure};
use podfate_addons::kyverno::reads;
use podfate_cluster::{Defect, NAMESPACE};
use podfate_data::{GroupKind, Gvk, Resource, Selector, Value};

use super::policy::{Policy, Role};
use crate::live::{Discovery, kinds_looked_up};

/// kube-apiserver sets this label to the namespace's name, so a selector on it needs no look-up.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";
pub(super) const CLAIM: GroupKind = GroupKind::new("", "PersistentVolumeClaim");

/// The kinds that are watched in the cluster.
pub(super) type Watched = BTreeMap<GroupKind, Resource>;

/// Finds the kinds that the policies look up, and where the server has them.
pub(super) fn watched(
    discovery: &Discovery,
    objects: &[Value],
    policies: &[Policy],
    also: &[String],
) -> anyhow::Result<Watched> {
    let named = also.iter().map(String::as_str).chain(["Namespace"]).map(GroupKind::from);
    let named = named.map(|GroupKind { group, kind }| Gvk { group, version: "".into(), kind });
    // A binding whose named params object is in the files needs no watch.
    let is_provided = |policy: &Policy| {
        let reference = &policy.object["spec"]["paramRef"];
        let is_named = |given: &Value| !reference.has("selector") && reference["namespace"].str() == given.namespace();
        reference.is_null() || parameters(policy, objects).any(is_named)
    };
    let wanting = policies.iter().filter(|policy| !is_provided(policy)).map(|policy| &policy.definition);
    let with_rules = policies.iter().filter(|policy| policy.role == Role::Kyverno).map(|policy| &policy.object);
    let wanting = wanting.chain(with_rules);
    let mut watched = Watched::new();
    for gvk in named.chain(kinds_looked_up(wanting)).chain(replicated_kinds(objects)) {
        let kind = gvk.group_kind();
        let is_policy = kind.group.ends_with(".gatekeeper.sh") || kind.group == "admissionregistration.k8s.io";
        let served = if is_policy { None } else { discovery.kind(&kind)?.map_err(|why| anyhow!(why))? };
        if served.is_none() && holds(objects, &kind) {
            continue;
        }
        ensure!(!is_policy, "{kind} cannot be watched: policies come from files alone");
        let resource = served.with_context(|| format!("policies look up {kind}, which the cluster does not serve"))?;
        watched.insert(kind, if gvk.version.is_empty() { resource } else { Resource { gvk, ..resource } });
    }
    Ok(watched)
}

pub(super) fn holds(objects: &[Value], kind: &GroupKind) -> bool {
    objects.iter().any(|object| Gvk::of(object).group_kind() == *kind)
}

/// The kinds that a SyncSet or Config lists for `data.inventory`.
pub(super) fn replicated_kinds(objects: &[Value]) -> BTreeSet<Gvk> {
    kinds_looked_up(objects.iter().filter(|object| Role::of(object) == Role::Replication))
}

/// The objects of the files that a binding could take as parameters, in some namespace.
fn parameters<'a>(policy: &'a Policy, objects: &'a [Value]) -> impl Iterator<Item = &'a Value> {
    let kind = Gvk::of(&policy.definition["spec"]["paramKind"]).group_kind();
    let reference = &policy.object["spec"]["paramRef"];
    let selector = Selector::from_value(&reference["selector"]).unwrap_or_default();
    objects.iter().filter(move |object| {
        let allows = |field: &str| reference[field].is_empty() || reference[field] == object["metadata"][field];
        Gvk::of(object).group_kind() == kind
            && allows("name")
            && allows("namespace")
            && selector.matches(object.labels())
    })
}

pub(super) fn reads_inventory(template: &Value) -> bool {
    ["data.inventory", "data[\"inventory\"]"].iter().any(|word| template["spec"]["targets"].mentions(word))
}

/// Whether it reads objects that a request does not name, so that the API server cannot be asked for just those.
pub(super) fn reads_whole_kinds(policy: &Policy) -> bool {
    reads_inventory(&policy.definition)
        || policy.definition["spec"].mentions("authorizer")
        || policy.role == Role::Kyverno && !reads::kinds(&policy.object, &[]).is_empty()
}

fn reads_from_inventory(template: &Value, kind: &str) -> bool {
    let names = |word: &String| template["spec"]["targets"].mentions(word);
    reads_inventory(template) && [format!(".{kind}"), format!("\"{kind}\"")].iter().any(names)
}

/// The object and the field by which a policy depends on more of a namespace than its name.
pub(super) fn namespace_reader(policy: &Policy) -> Option<(&Value, &'static str)> {
    let Policy { object, definition, .. } = policy;
    if policy.role == Role::Kyverno {
        let words = ["namespaceSelector", "namespaceObject"];
        return words.iter().any(|word| object["spec"].mentions(word)).then_some((object, "/metadata/name"));
    }
    let selectors = [
        (object, "/spec/matchResources/namespaceSelector"),
        (object, "/spec/match/namespaceSelector"),
        (definition, "/spec/matchConstraints/namespaceSelector"),
    ];
    let needs_labels = |(owner, path): &(&Value, &str)| {
        let selector = podfate_data::Pointer::new(*path).find(owner).and_then(|found| Selector::from_value(found).ok());
        selector.is_some_and(|selector| selector.0.iter().any(|requirement| requirement.key != NAME_LABEL))
    };
    let reads = definition["spec"].mentions("namespaceObject") || reads_from_inventory(definition, "Namespace");
    selectors.into_iter().find(needs_labels).or(reads.then_some((definition, "/metadata/name")))
}

/// Why a policy could never find what it looks up, and so would admit everything or nothing.
pub(super) fn unsupplied(policy: &Policy, objects: &[Value], watched: &Watched) -> Option<Defect> {
    let Policy { object, definition, .. } = policy;
    let is_supplied = |kind: &GroupKind| watched.contains_key(kind) || holds(objects, kind);
    let cure = if watched.is_empty() { "pass --live, or add to the policy files" } else { "add to the policy files" };
    if let Some((reader, path)) = namespace_reader(policy).filter(|_| !is_supplied(&NAMESPACE)) {
        return Some(Defect::new(reader, path, format!("it needs the labels of namespaces: {cure} each Namespace")));
    }
    let kind = Gvk::of(&definition["spec"]["paramKind"]).group_kind();
    let takes_parameters = definition["spec"].has("paramKind") && object["spec"].has("paramRef");
    if takes_parameters && !watched.contains_key(&kind) && parameters(policy, objects).next().is_none() {
        let why = format!("it finds no parameters: {cure} the {} that it refers to", kind.kind);
        return Some(Defect::new(object, "/spec/paramRef", why));
    }
    if policy.role == Role::Kyverno {
        let missing = reads::kinds(object, &[]).into_iter().find(|gvk| !is_supplied(&gvk.group_kind()))?;
        return Some(Defect::new(
            object,
            "/metadata/name",
            format!("it looks up objects: {cure} each {}", missing.kind),
        ));
    }
    if !reads_inventory(definition) {
        return None;
    }
    let replicated = replicated_kinds(objects);
    let is_inventory = |given: &Value| Role::of(given) == Role::Data && Gvk::of(given).group_kind() != NAMESPACE;
    let sees_something = !replicated.is_empty()
        || reads_from_inventory(definition, "Namespace")
        || watched.is_empty() && objects.iter().any(is_inventory);
    if !sees_something {
        let why = "it reads data.inventory, which is empty: list the kinds that it reads in a SyncSet";
        return Some(Defect::new(definition, "/metadata/name", why));
    }
    // Missing PersistentVolumeClaims are tolerated here: `Case::add_gaps` refuses only the pods that use some.
    let lacks = |gvk: &&Gvk| gvk.group_kind() != CLAIM && !is_supplied(&gvk.group_kind());
    let missing = replicated.iter().filter(lacks).find(|gvk| reads_from_inventory(definition, &gvk.kind))?;
    Some(Defect::new(definition, "/metadata/name", format!("it reads data.inventory: {cure} each {}", missing.kind)))
}
