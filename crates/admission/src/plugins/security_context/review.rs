//! The validation of one pod against one policy.

use std::fmt::Display;

use podfate_data::pod::{Container, containers};
use podfate_data::{Pointer, ServerVersion, Value};

/// One field that a policy does not allow.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Fault {
    /// The field, in the pod.
    pub path: Pointer,
    /// The field of the policy that would have to allow it.
    pub rule: Pointer,
    /// What the pod does: `container app runs privileged`.
    pub fact: String,
    /// The message that kube-apiserver gives.
    pub words: String,
}

/// The path by which the server's messages name the `securityContext` being judged.
pub type Naming = fn(&Review) -> String;

/// The validation of one pod against one policy.
pub struct Review<'a> {
    /// The policy.
    pub policy: &'a Value,
    /// The part of it that holds the rules.
    pub rules: &'a Value,
    /// The pod, with the policy's defaults.
    pub pod: &'a Value,
    /// The server's version.
    pub release: &'a ServerVersion,
    /// The container being judged; `None` while it is the pod.
    pub container: Option<Container<'a>>,
    root: Pointer,
    naming: Naming,
    faults: Vec<Fault>,
}

impl<'a> Review<'a> {
    /// `root` is the place of the rules in `policy`.
    pub fn new(policy: &'a Value, root: &str, naming: Naming, pod: &'a Value, release: &'a ServerVersion) -> Self {
        let root = Pointer::new(root);
        let rules = root.find(policy).unwrap_or(Value::null());
        Review { policy, rules, pod, release, container: None, root, naming, faults: Vec::new() }
    }

    /// The faults that the first checks find in the pod, and the second in each of its containers.
    pub fn run(mut self, of_pod: &[fn(&mut Review)], of_container: &[fn(&mut Review)]) -> Vec<Fault> {
        of_pod.iter().for_each(|check| check(&mut self));
        for container in containers(&self.pod["spec"]) {
            self.container = Some(container);
            of_container.iter().for_each(|check| check(&mut self));
        }
        self.faults
    }

    /// The place of the spec or container being judged.
    pub fn here(&self) -> Pointer {
        self.container.map_or_else(|| "/spec".into(), |container| container.pointer())
    }

    /// A field of the `securityContext` being judged.
    pub fn own(&self, field: &str) -> &'a Value {
        &self.container.map_or(&self.pod["spec"], |container| container.fields)["securityContext"][field]
    }

    /// That field of the container, or else of the pod, with the path at which it is set.
    pub fn effective(&self, field: &str) -> (&'a Value, Pointer) {
        match self.own(field) {
            Value::Null => {
                (&self.pod["spec"]["securityContext"][field], Pointer::new("/spec/securityContext").key(field))
            }
            own => (own, self.in_context(field)),
        }
    }

    /// The place of a field of the `securityContext` being judged.
    pub fn in_context(&self, field: &str) -> Pointer {
        self.here().key("securityContext").key(field)
    }

    /// The server's words for a bad value in that field, which may be a dotted path.
    pub fn invalid(&self, field: &str, value: impl Display, why: impl Display) -> String {
        format!("{}.{field}: Invalid value: {value}: {why}", (self.naming)(self))
    }

    /// Records that the field at `path` breaks the field `rule` of the rules. `deed` completes "the pod ...".
    pub fn fault(&mut self, path: Pointer, rule: &str, deed: impl Display, words: String) {
        self.fault_under(path, self.root.clone().key(rule), deed, words);
    }

    /// Records a violation of a rule at any path in the policy.
    pub fn fault_under(&mut self, path: Pointer, rule: Pointer, deed: impl Display, words: String) {
        let fact = match self.container.filter(|_| !path.is_within(&"/spec/securityContext".into())) {
            Some(container) => format!("container {} {deed}", container.name()),
            None => format!("the pod {deed}"),
        };
        self.faults.push(Fault { path, rule, fact, words });
    }
}

/// The server's words for a bad value, which it often reports at a place other than the field's own.
pub fn invalid(place: &Pointer, value: impl Display, why: impl Display) -> String {
    format!("{}: Invalid value: {value}: {why}", place.to_field_path())
}

/// Whether a list of `min` and `max` pairs holds `number`.
pub fn in_ranges(ranges: &Value, number: i64) -> bool {
    ranges.items().iter().any(|range| (range["min"].int()..=range["max"].int()).contains(&number))
}

/// Whether a list holds `name` or `*`.
pub fn allows(list: &Value, name: &str) -> bool {
    list.strs().any(|listed| listed == name || listed == "*")
}
