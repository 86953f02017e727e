//! The part that each object of the files plays, and the policies that they make up.

use podfate_addons::gatekeeper::{CONSTRAINTS, MUTATIONS};
use podfate_data::{Gvk, Value};

use crate::commands::serve::Mode;
use crate::commands::serve::answer::Phase;

/// With the value `warn`, this annotation puts one policy in warn mode.
pub(super) const MODE: &str = "podfate.dev/mode";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    AdmissionPolicy,
    Binding,
    Template,
    Constraint,
    Mutator,
    Expansion,
    /// Gatekeeper's Config, or a SyncSet.
    Replication,
    PodDefault,
    /// Something for policies to look up.
    Data,
}

impl Role {
    pub(super) fn of(object: &Value) -> Role {
        let gvk = Gvk::of(object);
        match (gvk.group.as_str(), gvk.kind.as_str()) {
            ("admissionregistration.k8s.io", "ValidatingAdmissionPolicy" | "MutatingAdmissionPolicy") => {
                Role::AdmissionPolicy
            }
            ("admissionregistration.k8s.io", "ValidatingAdmissionPolicyBinding" | "MutatingAdmissionPolicyBinding") => {
                Role::Binding
            }
            ("templates.gatekeeper.sh", "ConstraintTemplate") => Role::Template,
            (CONSTRAINTS, _) => Role::Constraint,
            (MUTATIONS, "Assign" | "AssignImage" | "AssignMetadata" | "ModifySet") => Role::Mutator,
            ("expansion.gatekeeper.sh", "ExpansionTemplate") => Role::Expansion,
            ("config.gatekeeper.sh", "Config") | ("syncset.gatekeeper.sh", "SyncSet") => Role::Replication,
            ("kubeflow.org", "PodDefault") => Role::PodDefault,
            _ => Role::Data,
        }
    }
}

/// An object that acts on requests: a binding, constraint, mutator, expansion or PodDefault.
#[derive(Clone)]
pub(super) struct Policy {
    pub(super) role: Role,
    pub(super) object: Value,
    /// A binding's admission policy, or a constraint's template. Null for the others, and where it is missing.
    pub(super) definition: Value,
}

impl Policy {
    pub(super) fn all_in(objects: &[Value]) -> Vec<Policy> {
        let policy = |object: &Value| {
            let (role, kind) = (Role::of(object), object["kind"].str());
            let defines = |other: &&Value| match (role, Role::of(other)) {
                (Role::Binding, Role::AdmissionPolicy) => {
                    kind.starts_with(other["kind"].str()) && object["spec"]["policyName"] == other.name()
                }
                (Role::Constraint, Role::Template) => other["spec"]["crd"]["spec"]["names"]["kind"] == kind,
                _ => false,
            };
            matches!(role, Role::Binding | Role::Constraint | Role::Mutator | Role::Expansion | Role::PodDefault).then(
                || Policy {
                    role,
                    object: object.clone(),
                    definition: objects.iter().find(defines).cloned().unwrap_or_default(),
                },
            )
        };
        objects.iter().filter_map(policy).collect()
    }

    /// Its name in answers and metrics.
    pub(super) fn name(&self) -> &str {
        if self.role == Role::Binding { self.definition.name() } else { self.object.name() }
    }

    pub(super) fn phase(&self) -> Phase {
        let mutates = matches!(self.role, Role::Mutator | Role::PodDefault);
        if mutates || self.definition["kind"] == "MutatingAdmissionPolicy" { Phase::Mutate } else { Phase::Validate }
    }

    /// Its mode in a server that enforces.
    pub(super) fn mode(&self) -> Mode {
        let warns = [&self.object, &self.definition].iter().any(|object| object.annotations()[MODE] == "warn");
        if warns { Mode::Warn } else { Mode::Enforce }
    }

    /// Whether it may refuse or change a request, rather than warn or audit.
    pub(super) fn decides(&self) -> bool {
        let spec = &self.object["spec"];
        match self.role {
            Role::Binding => self.phase() == Phase::Mutate || spec["validationActions"].strs().any(|is| is == "Deny"),
            Role::Constraint => !matches!(spec["enforcementAction"].str(), "warn" | "dryrun"),
            _ => true,
        }
    }
}

/// Whether any string in `value` holds `word`.
pub(super) fn mentions(value: &Value, word: &str) -> bool {
    value.str().contains(word)
        || value.items().iter().any(|item| mentions(item, word))
        || value.entries().iter().any(|(_, inner)| mentions(inner, word))
}
