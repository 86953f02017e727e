//! Validating and mutating admission policies. Each binding of a policy is one stage.

mod apply;
mod binding;
mod compiles;
mod conditions;
mod inputs;
mod layout;
mod mutating;
mod params;
mod patches;
mod scope;
#[cfg(test)]
mod tests;
mod unseen;
mod validate;
mod validating;
mod validations;

use std::sync::Arc;

use podfate_cluster::{Cluster, Defect};
use podfate_data::{Gate, GroupKind, Gvk, ObjectKey, Value};
use podfate_registry::gates;

use crate::stage::{Prepared, ServerState};
pub use binding::MatchResources;
use binding::{Binding, Policy};
pub(crate) use compiles::refused_expressions;
pub use conditions::Conditions;
pub use inputs::Inputs;
pub use mutating::Mutations;
pub use scope::{Expression, Fault, Scope};
pub use unseen::Forecast;
pub use validating::{denial, warning};
pub use validations::{Failure, Validations};

const GROUP: &str = "admissionregistration.k8s.io";

/// One of the two kinds of policy. Its plugin, its feature gate and its kind share a name.
struct Family {
    gate: Gate,
    introduced: u8,
    binding: GroupKind,
}

const VALIDATING: Family = Family {
    gate: gates::VALIDATING_ADMISSION_POLICY,
    introduced: 26,
    binding: GroupKind::new(GROUP, "ValidatingAdmissionPolicyBinding"),
};
const MUTATING: Family = Family {
    gate: gates::MUTATING_ADMISSION_POLICY,
    introduced: 32,
    binding: GroupKind::new(GROUP, "MutatingAdmissionPolicyBinding"),
};

pub(crate) fn prepare(cluster: &Cluster, server: &ServerState) -> Prepared {
    let mut prepared = Prepared::default();
    for (binding, rules) in VALIDATING.bound(cluster, server, &mut prepared.defects, validating::compile) {
        prepared.stages.validators.push(Box::new(validating::Validating { binding, rules }));
    }
    for (binding, rules) in MUTATING.bound(cluster, server, &mut prepared.defects, mutating::Mutations::new) {
        prepared.stages.mutators.push(Box::new(mutating::Mutating { binding: Arc::new(binding), rules, only: None }));
    }
    prepared
}

/// The first thing for which the server would refuse the spec of a policy or binding, but for its expressions.
fn check_fields(cluster: &Cluster, object: &Value) -> Result<(), Defect> {
    let errors = podfate_registry::validate(&Gvk::of(object), object, None, cluster.release());
    let first = errors.iter().find(|error| error.field.starts_with("spec"));
    first.map_or(Ok(()), |error| Err(Defect::new(object, error.pointer(object), error.plain())))
}

impl Family {
    /// A cluster that holds such a policy has the gate on, unless it is said to be off.
    fn is_active(&self, cluster: &Cluster, server: &ServerState, policies: &[Value]) -> bool {
        let (name, release) = (self.gate.name(), cluster.release());
        let implied = release.since(self.introduced)
            && release.gates.iter().all(|(gate, _)| gate != name)
            && policies.iter().any(|policy| !cluster.is_input(&ObjectKey::of(policy)));
        server.plugins.contains(&name) && (release.enabled(self.gate) || implied)
    }

    /// Each valid binding of a valid policy, in the order of their names, with the compiled policy.
    fn bound<R>(
        &self,
        cluster: &Cluster,
        server: &ServerState,
        defects: &mut Vec<Defect>,
        compile: fn(&Cluster, &Value) -> Result<R, Defect>,
    ) -> Vec<(Binding, Arc<R>)> {
        let policies = cluster.all(&GroupKind::new(GROUP, self.gate.name()));
        if !self.is_active(cluster, server, policies) {
            return Vec::new();
        }
        let mut bindings = Vec::new();
        for binding in cluster.all(&self.binding) {
            check_fields(cluster, binding).map_or_else(|defect| defects.push(defect), |()| bindings.push(binding));
        }
        let mut bound = Vec::new();
        for object in policies {
            let compiled = check_fields(cluster, object)
                .and_then(|()| Ok((Arc::new(Policy::new(cluster, object)?), Arc::new(compile(cluster, object)?))));
            let Ok((policy, rules)) = compiled.map_err(|defect| defects.push(defect)) else { continue };
            for binding in bindings.iter().filter(|binding| binding["spec"]["policyName"] == object.name()) {
                match Binding::new(policy.clone(), binding) {
                    Ok(binding) => bound.push((binding, rules.clone())),
                    Err(defect) => defects.push(defect),
                }
            }
        }
        bound
    }
}
