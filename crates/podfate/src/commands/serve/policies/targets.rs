//! The requests that a policy matches, and those that a webhook's rules send.

use std::fmt;

use podfate_addons::kyverno::cel_policies::CelPolicy;
use podfate_data::{GroupKind, Resource, Text, Value, map};
use podfate_kyverno::wildcard_matches;

use super::policy::{Policy, Role};
use crate::commands::serve::answer::Phase;

const ANY: &str = "*";
/// The kinds that reach a webhook only through a subresource, each with its group, resource and operation.
const SUBRESOURCES: [(&str, [&str; 3]); 5] = [
    ("Eviction", ["", "pods/eviction", "CREATE"]),
    ("PodAttachOptions", ["", "pods/attach", "CONNECT"]),
    ("PodExecOptions", ["", "pods/exec", "CONNECT"]),
    ("PodPortForwardOptions", ["", "pods/portforward", "CONNECT"]),
    ("Scale", ["apps", "deployments/scale", "UPDATE"]),
];

/// One operation on one resource, in any version. Each part may be `*`.
#[derive(Clone, PartialEq)]
pub(crate) struct Target {
    pub(crate) group: Text,
    pub(crate) resource: Text,
    subresource: Text,
    operation: Text,
}

impl Target {
    fn new(group: &str, resource: &str, operation: &str) -> Target {
        let (resource, subresource) = resource.split_once('/').unwrap_or((resource, ""));
        let [group, resource, subresource, operation] = [group, resource, subresource, operation].map(Text::from);
        Target { group, resource, subresource, operation }
    }

    /// What `rules` list: a webhook's, or an admission policy's `resourceRules`.
    pub(crate) fn listed_in<'a>(rules: impl IntoIterator<Item = &'a Value>) -> Vec<Target> {
        let mut targets = Vec::new();
        for rule in rules {
            for group in rule["apiGroups"].strs() {
                for resource in rule["resources"].strs() {
                    targets.extend(rule["operations"].strs().map(|operation| Target::new(group, resource, operation)));
                }
            }
        }
        targets
    }

    /// The requests that both match.
    fn shared_with(&self, other: &Target) -> Option<Target> {
        let narrower = |ours: &Text, theirs: &Text| match (ours.as_str(), theirs.as_str()) {
            (ANY, _) => Some(theirs.clone()),
            (_, ANY) => Some(ours.clone()),
            _ => (ours == theirs).then(|| ours.clone()),
        };
        Some(Target {
            group: narrower(&self.group, &other.group)?,
            resource: narrower(&self.resource, &other.resource)?,
            subresource: narrower(&self.subresource, &other.subresource)?,
            operation: narrower(&self.operation, &other.operation)?,
        })
    }

    pub(crate) fn covers(&self, other: &Target) -> bool {
        self.shared_with(other).as_ref() == Some(other)
    }

    /// Whether an `AdmissionRequest` is about its resource, or a subresource of that.
    pub(super) fn concerns(&self, request: &Value) -> bool {
        let is = |ours: &Text, field: &str| ours == ANY || request["resource"][field] == ours.as_str();
        !request.has("resource") || is(&self.group, "group") && is(&self.resource, "resource")
    }

    /// With `*` spelt out as the operations that can occur.
    fn for_each_operation(self, phase: Phase) -> Vec<Target> {
        let operations: &[&str] = match phase {
            _ if self.operation != ANY => return vec![self],
            Phase::Mutate => &["CREATE", "UPDATE"],
            Phase::Validate if self.subresource.is_empty() => &["CREATE", "UPDATE", "DELETE"],
            Phase::Validate => &["CREATE", "UPDATE", "DELETE", "CONNECT"],
        };
        operations.iter().map(|operation| Target { operation: (*operation).into(), ..self.clone() }).collect()
    }
}

/// As a webhook's rule.
impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let slash = if self.subresource.is_empty() { "" } else { "/" };
        let rule = map! {
            "apiGroups" => Value::from_iter([&self.group]),
            "apiVersions" => Value::from_iter([ANY]),
            "operations" => Value::from_iter([&self.operation]),
            "resources" => Value::from_iter([format!("{}{slash}{}", self.resource, self.subresource)]),
        };
        rule.fmt(formatter)
    }
}

/// The requests that `policy` matches. `plural` names the resource of a kind.
pub(super) fn of(policy: &Policy, plural: &dyn Fn(&GroupKind) -> Text) -> Vec<Target> {
    let spec = &policy.object["spec"];
    let applied = |entry| of_kinds(entry, "groups", &entry["operations"], plural);
    let targets = match policy.role {
        Role::Binding => of_binding(&policy.definition["spec"]["matchConstraints"], &spec["matchResources"]),
        Role::PodDefault => vec![Target::new("", "pods", "CREATE")],
        Role::Kyverno if CelPolicy::is_one(&policy.object) => {
            Target::listed_in(&CelPolicy::resource_rules(&policy.object))
        }
        Role::Kyverno => return of_kyverno(policy, plural),
        _ if spec.has("applyTo") => spec["applyTo"].items().iter().flat_map(applied).collect(),
        _ => {
            let operations = &policy.definition["spec"]["targets"][0]["operations"];
            let entries = spec["match"]["kinds"].as_list().filter(|entries| !entries.is_empty());
            let entries = entries.unwrap_or(std::slice::from_ref(Value::null()));
            entries.iter().flat_map(|entry| of_kinds(entry, "apiGroups", operations, plural)).collect()
        }
    };
    let all = [&policy.definition["spec"]["matchConstraints"], &spec["matchResources"], &spec["matchConstraints"]];
    let excluded = all.into_iter().flat_map(|resources| resources["excludeResourceRules"].items());
    let excluded = Target::listed_in(excluded.filter(|rule| rule["resourceNames"].is_empty()));
    let targets = targets.into_iter().flat_map(|target| target.for_each_operation(policy.phase()));
    targets.filter(|target| !excluded.iter().any(|excluded| excluded.covers(target))).collect()
}

/// A rule that names no operation is for CREATE and UPDATE, and for DELETE if it speaks of that.
fn of_kyverno(policy: &Policy, plural: &dyn Fn(&GroupKind) -> Text) -> Vec<Target> {
    let Ok(compiled) = podfate_kyverno::Policy::compile(&policy.object) else { return Vec::new() };
    let mut targets = Vec::new();
    for (selector, _, index) in compiled.kinds().filter(|(_, kind, _)| Policy::phase_of(*kind) == Some(policy.phase()))
    {
        let rule = &policy.object["spec"]["rules"][index];
        let is_named = |operation: &str| rule["match"].mentions(operation);
        let operations = match selector.subresource.as_str() {
            "attach" | "exec" | "portforward" | "proxy" => vec!["CONNECT"],
            _ if ["CREATE", "UPDATE", "DELETE"].into_iter().any(is_named) => {
                ["CREATE", "UPDATE", "DELETE"].into_iter().filter(|operation| is_named(operation)).collect()
            }
            _ if rule.has("validate") && rule["validate"].mentions("DELETE") => vec!["CREATE", "UPDATE", "DELETE"],
            _ => vec!["CREATE", "UPDATE"],
        };
        // A kind without a group is most likely the built-in one.
        let is_meant =
            |own: &Resource| own.gvk.kind == selector.kind && wildcard_matches(&selector.group, &own.gvk.group);
        let built_in = podfate_schema::served_resources()
            .filter(is_meant)
            .map(|own| own.gvk.group)
            .find(|own| own != "extensions");
        let is_open = |part: &Text| part.contains(['*', '?']);
        let group =
            built_in.unwrap_or_else(|| if is_open(&selector.group) { ANY.into() } else { selector.group.clone() });
        let kind =
            GroupKind { group: if group == ANY { "".into() } else { group.clone() }, kind: selector.kind.clone() };
        let resource = if is_open(&selector.kind) { ANY.into() } else { plural(&kind) };
        let resource =
            format!("{resource}/{}", if is_open(&selector.subresource) { ANY } else { &selector.subresource });
        targets.extend(operations.into_iter().map(|operation| Target::new(&group, &resource, operation)));
    }
    targets
}

fn of_binding(constraints: &Value, resources: &Value) -> Vec<Target> {
    let [wide, narrow] = [constraints, resources].map(|given| Target::listed_in(given["resourceRules"].items()));
    if narrow.is_empty() {
        return wide;
    }
    wide.iter().flat_map(|wide| narrow.iter().filter_map(|narrow| wide.shared_with(narrow))).collect()
}

/// In Gatekeeper an empty list matches all, and its webhooks get CREATE and UPDATE by default.
fn of_kinds(entry: &Value, groups: &str, operations: &Value, plural: &dyn Fn(&GroupKind) -> Text) -> Vec<Target> {
    fn listed<'a>(list: &'a Value, otherwise: &[&'a str]) -> Vec<&'a str> {
        if list.is_empty() { otherwise.to_vec() } else { list.strs().collect() }
    }
    let mut targets = Vec::new();
    for kind in listed(&entry["kinds"], &[ANY]) {
        if let Some((_, [group, resource, operation])) = SUBRESOURCES.iter().find(|(name, _)| *name == kind) {
            targets.push(Target::new(group, resource, operation));
            continue;
        }
        for group in listed(&entry[groups], &[ANY]) {
            let known = GroupKind { group: if group == ANY { "" } else { group }.into(), kind: kind.into() };
            let resource = if kind == ANY { ANY.into() } else { plural(&known) };
            let operations = listed(operations, &["CREATE", "UPDATE"]);
            targets.extend(operations.into_iter().map(|operation| Target::new(group, &resource, operation)));
        }
    }
    targets
}
