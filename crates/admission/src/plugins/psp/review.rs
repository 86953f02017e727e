//! Validates a defaulted pod against one policy (`simpleProvider`, pkg/security/podsecuritypolicy/provider.go).

use std::fmt::Display;

use podfate_data::pod::{Container, containers};
use podfate_data::{Pointer, ServerVersion, Value};

use super::{host, identity, profiles, volumes};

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
    pub(super) words: String,
}

/// The validation of one pod against one policy.
pub(super) struct Review<'a> {
    pub(super) policy: &'a Value,
    /// The policy's spec.
    pub(super) rules: &'a Value,
    pub(super) pod: &'a Value,
    pub(super) release: &'a ServerVersion,
    /// The container being judged; `None` while it is the pod.
    pub(super) container: Option<Container<'a>>,
    faults: Vec<Fault>,
}

/// In the server's order.
pub(super) fn faults(policy: &Value, pod: &Value, release: &ServerVersion) -> Vec<Fault> {
    let mut review = Review { policy, rules: &policy["spec"], pod, release, container: None, faults: Vec::new() };
    let of_pod = [
        identity::pod_groups,
        profiles::seccomp,
        identity::se_linux,
        host::namespaces,
        host::sysctls,
        volumes::check,
        host::runtime_class,
    ];
    of_pod.iter().for_each(|rule| rule(&mut review));
    let of_container = [
        identity::user,
        identity::se_linux,
        profiles::app_armor,
        profiles::seccomp,
        host::privileges,
        host::ports,
        host::hardening,
    ];
    for container in containers(&pod["spec"]) {
        review.container = Some(container);
        of_container.iter().for_each(|rule| rule(&mut review));
    }
    review.faults
}

impl<'a> Review<'a> {
    /// The place of the spec or container being judged.
    pub(super) fn here(&self) -> Pointer {
        self.container.map_or_else(|| "/spec".into(), |container| container.pointer())
    }

    /// A field of the `securityContext` being judged.
    pub(super) fn own(&self, field: &str) -> &'a Value {
        &self.container.map_or(&self.pod["spec"], |container| container.fields)["securityContext"][field]
    }

    /// That field of the container, or else of the pod, with the path at which it is set.
    pub(super) fn effective(&self, field: &str) -> (&'a Value, Pointer) {
        match self.own(field) {
            Value::Null => {
                (&self.pod["spec"]["securityContext"][field], Pointer::new("/spec/securityContext").key(field))
            }
            own => (own, self.in_context(field)),
        }
    }

    pub(super) fn in_context(&self, field: &str) -> Pointer {
        self.here().key("securityContext").key(field)
    }

    /// Records that the field at `path` breaks the field `rule` of the policy's spec. `deed` completes "the pod ...".
    pub(super) fn fault(&mut self, path: Pointer, rule: &str, deed: impl Display, words: String) {
        self.fault_under(path, Pointer::new("/spec").key(rule), deed, words);
    }

    /// Records a violation of a rule at any path in the policy.
    pub(super) fn fault_under(&mut self, path: Pointer, rule: Pointer, deed: impl Display, words: String) {
        let fact = match self.container.filter(|_| !path.is_within(&"/spec/securityContext".into())) {
            Some(container) => format!("container {} {deed}", container.name()),
            None => format!("the pod {deed}"),
        };
        self.faults.push(Fault { path, rule, fact, words });
    }
}

/// The server's words for a bad value, which it often reports at a place other than the field's own.
pub(super) fn invalid(place: &Pointer, value: impl Display, why: impl Display) -> String {
    format!("{}: Invalid value: {value}: {why}", place.to_field_path())
}

/// Whether a list of `min` and `max` pairs holds `number`.
pub(super) fn in_ranges(ranges: &Value, number: i64) -> bool {
    ranges.items().iter().any(|range| (range["min"].int()..=range["max"].int()).contains(&number))
}

/// Whether a list holds `name` or `*`.
pub(super) fn allows(list: &Value, name: &str) -> bool {
    list.strs().any(|listed| listed == name || listed == "*")
}
