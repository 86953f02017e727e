//! The part that each object of the files plays, and the policies that they make up.

use podfate_addons::gatekeeper::{CONSTRAINTS, MUTATIONS};
use podfate_addons::kyverno::cel_policies::CelPolicy;
use podfate_addons::kyverno::{self, cel_policies};
use podfate_data::{Gvk, Value};
use podfate_kyverno::RuleKind;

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
    /// A policy of Kyverno, with rules or in CEL.
    Kyverno,
    /// A PolicyException to those.
    Exception,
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
            (kyverno::GROUP | cel_policies::GROUP, "PolicyException") => Role::Exception,
            _ if kyverno::reads::is_policy(object) => Role::Kyverno,
            _ => Role::Data,
        }
    }
}

/// An object that acts on requests: a binding, constraint, mutator, expansion, PodDefault or Kyverno policy.
#[derive(Clone)]
pub(super) struct Policy {
    pub(super) role: Role,
    /// A Kyverno policy that mutates and validates counts once for each.
    phase: Phase,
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
            let definition = || objects.iter().find(defines).cloned().unwrap_or_default();
            let phases = match role {
                Role::Binding if kind.starts_with("Mutating") => vec![Phase::Mutate],
                Role::Mutator | Role::PodDefault => vec![Phase::Mutate],
                Role::Binding | Role::Constraint | Role::Expansion => vec![Phase::Validate],
                Role::Kyverno if kind.ends_with("MutatingPolicy") => vec![Phase::Mutate],
                Role::Kyverno => {
                    let has = |part: &str| object["spec"]["rules"].items().iter().any(|rule| rule.has(part));
                    let mutates = (has("mutate") || has("verifyImages")).then_some(Phase::Mutate);
                    mutates
                        .into_iter()
                        .chain((has("validate") || mutates.is_none()).then_some(Phase::Validate))
                        .collect()
                }
                _ => Vec::new(),
            };
            let in_phase = |phase| Policy { role, phase, object: object.clone(), definition: definition() };
            phases.into_iter().map(in_phase).collect::<Vec<_>>()
        };
        objects.iter().flat_map(policy).collect()
    }

    /// Its name in answers and metrics.
    pub(super) fn name(&self) -> &str {
        if self.role == Role::Binding { self.definition.name() } else { self.object.name() }
    }

    pub(super) fn phase(&self) -> Phase {
        self.phase
    }

    /// The phase in which a rule of Kyverno runs.
    pub(super) fn phase_of(rule: RuleKind) -> Option<Phase> {
        match rule {
            RuleKind::Mutate | RuleKind::VerifyImages => Some(Phase::Mutate),
            RuleKind::Validate => Some(Phase::Validate),
            RuleKind::Background => None,
        }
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
            Role::Kyverno if CelPolicy::is_one(&self.object) => {
                let actions = &spec["validationActions"];
                self.phase == Phase::Mutate || actions.is_empty() || actions.strs().any(|action| action == "Deny")
            }
            Role::Kyverno => {
                self.phase == Phase::Mutate || ["Enforce", "enforce"].iter().any(|word| spec.mentions(word))
            }
            Role::Constraint => !matches!(spec["enforcementAction"].str(), "warn" | "dryrun"),
            _ => true,
        }
    }
}
