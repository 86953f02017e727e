//! The AppArmor profiles that objects hold: whether they compile, and which names they give the nodes.

mod loopholes;

use std::collections::BTreeSet;

use podfate_apparmor::{Kind, Options, Policy, Problem, Span};
use podfate_cluster::Cluster;
use podfate_data::{GroupKind, Gvk, ObjectKey, Pointer, Value};
use podfate_finding::{Finding, Id, Place, Severity};

pub use self::loopholes::loophole;

/// security-profiles-operator's resource.
pub const PROFILE: GroupKind = GroupKind::new("security-profiles-operator.x-k8s.io", "AppArmorProfile");
const CONFIG_MAP: GroupKind = GroupKind::new("", "ConfigMap");

/// The lists of `spec.abstract`, and the rules that the operator makes of each item, which is the `%`.
const ABSTRACT_RULES: &[(&str, &str)] = &[
    ("/executable/allowedExecutables", "% ixr,"),
    ("/executable/allowedLibraries", "% mr,"),
    ("/filesystem/readOnlyPaths", "% r, deny % wlk,"),
    ("/filesystem/writeOnlyPaths", "% wlk, deny % r,"),
    ("/filesystem/readWritePaths", "% rwlk,"),
    ("/capability/allowedCapabilities", "capability %,"),
];

/// The first path in `lists`, a `spec.abstract`, for which the operator refuses the whole profile from 1.0 on, and its
/// field (`Validate`, internal/pkg/daemon/apparmorprofile/crd2armor/crd2armor.go).
pub fn refused_path(lists: &Value) -> Option<(Pointer, &str)> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_./*?+@{} -".contains(c);
    let is_taken = |path: &str| {
        path.is_empty() || path.starts_with("ptrace") || path.starts_with('/') && path.chars().all(is_plain)
    };
    ABSTRACT_RULES.iter().filter(|(list, _)| !list.starts_with("/capability")).find_map(|(list, _)| {
        let list = Pointer::new(*list);
        let (index, path) = list.find(lists)?.items().iter().enumerate().find(|(_, path)| !is_taken(path.str()))?;
        Some((list.index(index), path.str()))
    })
}

/// Profile text in an object.
pub struct Held {
    /// The text.
    pub text: String,
    /// The field that holds it.
    path: Pointer,
    /// If the text is made from `spec.abstract`, the field behind each line.
    line_sources: Vec<Pointer>,
    /// The name that the text has to declare.
    resource_name: Option<String>,
    /// A path for which the operator refuses it, and where the text has that.
    refused: Option<(String, Span)>,
}

impl Held {
    /// The text of an `AppArmorProfile`, or those values of a ConfigMap that are profiles.
    pub fn all_in(object: &Value) -> Vec<Held> {
        let written = |path: Pointer, text: &str, resource_name| Held {
            text: text.to_owned(),
            path,
            line_sources: Vec::new(),
            resource_name,
            refused: None,
        };
        match object["kind"].str() {
            "ConfigMap" if object["apiVersion"] == "v1" => {
                let values = object["data"].entries().iter().filter(|(key, text)| is_profile(object, key, text.str()));
                values.map(|(key, text)| written(Pointer::new("/data").key(key), text.str(), None)).collect()
            }
            "AppArmorProfile" if Gvk::of(object).group_kind() == PROFILE => match object["spec"]["policy"].str() {
                "" => vec![Held::from_abstract(object)],
                text => vec![written("/spec/policy".into(), text, Some(object.name().to_owned()))],
            },
            _ => Vec::new(),
        }
    }

    fn from_abstract(object: &Value) -> Held {
        let (spec, path) = (&object["spec"], Pointer::new("/spec/abstract"));
        let mode = if spec["complainMode"].is_true() || spec["mode"] == "Complain" { "complain" } else { "enforce" };
        let mut text = format!("include <tunables/global> profile \"{}\" ({mode}) {{\n", object.name());
        let mut line_sources = vec![path.clone()];
        let culprit = refused_path(&spec["abstract"]).filter(|_| object["apiVersion"].str().ends_with("/v1"));
        let mut refused = None;
        let listed = |list: &str| BTreeSet::from_iter(spec["abstract"]["filesystem"][list].strs());
        let hidden = &listed("readOnlyPaths") & &listed("writeOnlyPaths");
        for (list, rules) in ABSTRACT_RULES {
            let list = path.clone().join(&Pointer::new(*list));
            for (index, item) in list.find(object).into_iter().flat_map(Value::items).enumerate() {
                if let Some((field, name)) = &culprit
                    && path.clone().join(field) == list.clone().index(index)
                {
                    refused = Some((name.to_string(), Span { start: text.len(), end: text.len(), file: 0 }));
                }
                // To be in both lists is the only way to be closed altogether, so its allow rules are no mistake.
                let is_hidden = rules.contains("deny") && hidden.contains(item.str());
                let rules = if is_hidden { "deny % rwlk," } else { *rules };
                // The operator's own users slip ptrace rules in among the paths.
                if !item.str().starts_with("ptrace") {
                    text.extend([&rules.replace('%', &item.str().replace('\n', " ")), "\n"]);
                    line_sources.push(list.clone().index(index));
                }
            }
        }
        Held { text: text + "}\n", path, line_sources, resource_name: None, refused }
    }

    /// Whether the text is made from `spec.abstract`. The operator adds rules of its own to those.
    pub fn is_abstract(&self) -> bool {
        !self.line_sources.is_empty()
    }

    /// Where line `line` of the text, from 1, comes from.
    pub fn place(&self, line: usize) -> Place {
        match self.line_sources.get(line.saturating_sub(1)) {
            Some(source) => Place::field(source.clone(), ""),
            None => Place { line: (!self.is_abstract()).then_some(line), ..Place::field(self.path.clone(), "") },
        }
    }

    /// What is wrong with `policy`, which is this text, and where in it.
    pub fn review(&self, policy: &Policy) -> Vec<(Span, Finding)> {
        let mut found = review(policy);
        if let Some((path, span)) = &self.refused {
            let message = format!("the operator never loads a profile with the path {path:.200}");
            let help = "From 1.0 a path starts with / and has only letters, digits, spaces and _./*?+@{}-. \
                List each alternative as a path of its own.";
            found.push((
                *span,
                Finding::error(Id::AppArmorInvalid, message).help(help).by("security-profiles-operator"),
            ));
        }
        let mut profiles = policy.profiles.iter().filter(|profile| !profile.is_child);
        if let (Some(name), Some(first)) = (&self.resource_name, profiles.clone().next())
            && !profiles.any(|profile| profile.name == *name)
        {
            let message = format!("the resource is called {name}, but its text declares {}", first.name);
            let help = format!("The operator loads, and pods ask for, the resource's name: write `profile {name}`.");
            found.push((first.name_span, Finding::warning(Id::AppArmorNameMismatch, message).help(help).by(ACTOR)));
        }
        found
    }

    /// Its includes are on the nodes, whose version of AppArmor is not known either.
    fn read_as_a_node_might(&self) -> Policy {
        Policy::read(self.path.as_str(), &self.text, &Options { apparmor_4: true, ..Options::default() })
    }
}

/// Other programs' settings have `profile x {` too, so something else must speak of AppArmor.
fn is_profile(config_map: &Value, key: &str, text: &str) -> bool {
    let opens_profile = |line: &str| line.starts_with("profile ") || line.starts_with('/') && line.ends_with(" {");
    let labels = config_map.labels().entries().iter().map(|(_, value)| value.str());
    let mut names = [config_map.name(), config_map.namespace(), key].into_iter().chain(labels);
    text.lines().map(str::trim).any(opens_profile)
        && text.contains('{')
        && (names.any(|name| name.contains("apparmor")) || ["<tunables/", "flags=("].iter().any(|m| text.contains(m)))
}

const ACTOR: &str = "apparmor_parser";

/// What is wrong with a policy, and where in it.
pub fn review(policy: &Policy) -> Vec<(Span, Finding)> {
    let finding = |Problem { kind, span, message, help, .. }| {
        let (severity, id) = match kind {
            Kind::Invalid | Kind::PastLimit => (Severity::Error, Id::AppArmorInvalid),
            Kind::NegatedClass => (Severity::Warning, Id::AppArmorNegatedClass),
            Kind::DeadAllow => (Severity::Warning, Id::AppArmorDeadAllow),
            Kind::Misleading => (Severity::Warning, Id::AppArmorMisleading),
            Kind::Unfinished => (Severity::Warning, Id::NotChecked),
        };
        (span, Finding { help: help.map(sentence), ..Finding::new(severity, id, message) }.by(ACTOR))
    };
    policy.lint().into_iter().map(finding).collect()
}

/// A clause as a sentence. One that ends in something to copy gets no full stop.
fn sentence(mut clause: String) -> String {
    if let Some(first) = clause.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    if clause.ends_with(|c: char| c.is_ascii_lowercase() || c == '`') { clause + "." } else { clause }
}

/// What is wrong with the profiles in `object`. The API server stores a broken one, and no node can load it.
pub(crate) fn faults(object: &Value) -> impl Iterator<Item = Finding> {
    Held::all_in(object).into_iter().flat_map(|held| {
        let policy = held.read_as_a_node_might();
        let found = held.review(&policy).into_iter();
        Vec::from_iter(found.map(|(span, finding)| finding.placed(held.place(policy.line_of(span)))))
    })
}

/// The names of the profiles that objects deliver to the nodes.
#[derive(Default)]
pub(crate) struct Delivered {
    pub by_cluster: BTreeSet<String>,
    /// These are not loaded yet, whatever the nodes' facts say, but will be.
    pub by_inputs: BTreeSet<String>,
}

impl Delivered {
    pub fn of(cluster: &Cluster) -> Delivered {
        let mut delivered = Delivered::default();
        for object in cluster.all(&PROFILE).iter().chain(cluster.all(&CONFIG_MAP)) {
            let is_input = cluster.is_input(&ObjectKey::of(object));
            let names = if is_input { &mut delivered.by_inputs } else { &mut delivered.by_cluster };
            let taken = Held::all_in(object).into_iter().filter(|held| held.refused.is_none());
            let valid = taken.map(|held| held.read_as_a_node_might()).filter(Policy::is_valid);
            names.extend(valid.flat_map(|policy| policy.profiles).map(|profile| profile.name));
        }
        delivered
    }
}
