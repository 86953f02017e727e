//! The pod that is checked, and the phrases of Pod Security's messages.

use std::collections::BTreeSet;
use std::fmt::Display;

use podfate_data::pod::{Container, containers};
use podfate_data::{Pointer, ServerVersion, Value};

use super::{Offence, Remedy};

pub(super) struct Subject<'a> {
    pub(super) pod: &'a Value,
    /// The API server's release, on which the messages depend.
    pub(super) release: &'a ServerVersion,
    /// The policy version, as a minor version.
    pub(super) rules: u32,
    /// The spec, then the containers.
    holders: Vec<Holder<'a>>,
}

/// The pod's spec or one of its containers: what can have a `securityContext`.
#[derive(Clone, Copy)]
pub(super) struct Holder<'a> {
    container: Option<Container<'a>>,
    pub(super) fields: &'a Value,
    context: &'a Value,
}

impl<'a> Subject<'a> {
    pub(super) fn new(pod: &'a Value, release: &'a ServerVersion, rules: u32) -> Subject<'a> {
        let containers = containers(&pod["spec"]).map(|container| Holder::new(Some(container), container.fields));
        let holders = std::iter::once(Holder::new(None, &pod["spec"])).chain(containers).collect();
        Subject { pod, release, rules, holders }
    }

    pub(super) fn spec(&self) -> Holder<'a> {
        self.holders[0]
    }

    pub(super) fn containers(&self) -> impl Iterator<Item = Holder<'a>> {
        self.holders[1..].iter().copied()
    }

    /// The spec, then the containers.
    pub(super) fn holders(&self) -> impl Iterator<Item = Holder<'a>> {
        self.holders.iter().copied()
    }

    /// The annotation `key`, which chooses a forbidden profile.
    #[cold]
    pub(super) fn profile_annotation(&self, key: &str, kind: &str) -> Offence {
        let profile = self.pod.annotations()[key].str();
        Offence {
            path: Pointer::new("/metadata/annotations").key(key),
            container: None,
            fact: format!("an annotation asks for the {kind} profile {profile}"),
            remedy: Remedy::Remove,
            value: format!("{key}={}", podfate_data::go::Quoted(profile)).into(),
        }
    }
}

impl<'a> Holder<'a> {
    fn new(container: Option<Container<'a>>, fields: &'a Value) -> Holder<'a> {
        Holder { container, fields, context: &fields["securityContext"] }
    }

    pub(super) fn name(&self) -> &'a str {
        self.fields["name"].str()
    }

    pub(super) fn context(&self) -> &'a Value {
        self.context
    }

    /// The field at `path` below this holder, which must go. `deed` completes "container app ...".
    #[cold]
    pub(super) fn offence(&self, path: &str, deed: impl Display) -> Offence {
        let (root, fact) = match self.container {
            Some(container) => (container.pointer(), format!("container {} {deed}", container.name())),
            None => ("/spec".into(), format!("the pod {deed}")),
        };
        let container = self.container.map(|container| container.name().into());
        Offence { path: root.join(&path.into()), container, fact, remedy: Remedy::Remove, value: "".into() }
    }
}

impl Offence {
    pub(super) fn of(self, value: impl Display) -> Offence {
        Offence { value: value.to_string().into(), ..self }
    }

    pub(super) fn cured_by(self, remedy: Remedy) -> Offence {
        Offence { remedy, ..self }
    }
}

/// `container "a"`, `containers "a", "b"`.
#[cold]
pub(super) fn counted(noun: &str, names: &[&str]) -> String {
    format!("{noun}{} {}", plural(names.len()), quoted(names))
}

pub(super) fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

pub(super) fn uses(count: usize) -> &'static str {
    if count == 1 { "uses" } else { "use" }
}

pub(super) fn quoted(words: &[&str]) -> String {
    format!("\"{}\"", words.join("\", \""))
}

/// The containers at fault, each once.
pub(super) fn container_names(offences: &[Offence]) -> Vec<&str> {
    let mut names: Vec<_> = offences.iter().filter_map(|offence| offence.container.as_deref()).collect();
    names.dedup();
    names
}

/// `pod`, `container "a"`, `pod and containers "a", "b"`.
#[cold]
pub(super) fn culprits(offences: &[Offence]) -> String {
    let names = container_names(offences);
    match (offences.iter().any(|offence| offence.container.is_none()), names.is_empty()) {
        (_, true) => "pod".into(),
        (true, false) => format!("pod and {}", counted("container", &names)),
        (false, false) => counted("container", &names),
    }
}

/// The offending values, sorted and each once.
pub(super) fn values(offences: &[Offence]) -> Vec<&str> {
    offences.iter().map(|offence| offence.value.as_str()).collect::<BTreeSet<_>>().into_iter().collect()
}
