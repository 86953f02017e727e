//! The ValidatingAdmissionPolicy and binding that Gatekeeper generates for a constraint with a CEL template
//! (`manageVAPB`, pkg/controller/constraint; `ConstraintToBinding`, pkg/drivers/k8scel/transform/make_vap_objects.go).

use podfate_cluster::Cluster;
use podfate_data::{GroupKind, ObjectKey, Value};

use super::Policies;
use super::constraint::Constraint;

const BINDING: GroupKind = GroupKind::new("admissionregistration.k8s.io", "ValidatingAdmissionPolicyBinding");
/// Before this minor version, a stock cluster does not serve the policies.
const SINCE: u8 = 30;

/// The names of the policy and the binding for `constraint`.
pub(super) fn names(constraint: &Value) -> (String, String) {
    let policy = format!("gatekeeper-{}", constraint["kind"].str().to_lowercase());
    let binding = format!("{policy}-{}", constraint.name());
    (policy, binding)
}

/// The constraints as their generated policies enforce them. This leaves out what would be reported twice: a binding
/// that the cluster has, and the actions that the webhook takes if `has_webhook`.
pub(super) fn constraints(all: &Policies, cluster: &Cluster, has_webhook: bool) -> Policies {
    // A server's own list of bindings shows which ones Gatekeeper has generated.
    let is_listed = cluster.settings().observed && cluster.knows_all(&BINDING);
    let generated = |constraint: &Constraint| {
        let template = constraint.template.clone().filter(|template| template.generates_policy())?;
        let (mut object, mut actions) = (constraint.object.clone(), constraint.in_policy.clone());
        actions.retain(|action| !has_webhook || !constraint.in_webhook.contains(action));
        let is_its = |binding: &Value| {
            binding["spec"]["paramRef"]["name"] == object.name() && binding["spec"]["policyName"] == &*names(&object).0
        };
        let is_settled = is_listed && !cluster.is_input(&ObjectKey::of(&object));
        if actions.is_empty()
            || is_settled
            || cluster.release().before(SINCE)
            || cluster.all(&BINDING).iter().any(is_its)
        {
            return None;
        }
        // The policy has no match condition for these two.
        if let Some(fields) = object.entry("spec").get_mut("match") {
            fields.make_map().retain(|field, _| !matches!(field.as_str(), "scope" | "source"));
        }
        Some(Constraint { in_webhook: actions, ..Constraint::new(&object, Some(template)).ok()? })
    };
    Policies {
        constraints: all.constraints.iter().filter_map(generated).collect(),
        expansions: [].into(),
        ..all.clone()
    }
}
