//! Whether a rule's failure refuses a request (`checkValidationFailureActionOverrides`, pkg/policycache/cache.go).

use podfate_data::Value;

use crate::matching::{any_fits, selects_labels};
use crate::request::Request;

pub(crate) struct Action {
    /// Whether it is Enforce where no override applies. Audit is the default.
    pub is_enforced_by_default: bool,
    overrides: Value,
}

fn enforces(action: &Value) -> bool {
    action.str().eq_ignore_ascii_case("Enforce")
}

impl Action {
    /// The rule's own action and overrides come before those in the policy's `spec`.
    pub fn new(spec: &Value, rule: &Value) -> Action {
        let validate = &rule["validate"];
        let either = |own: &str, shared: &str| if validate[own].is_empty() { &spec[shared] } else { &validate[own] };
        let mut overrides = either("failureActionOverrides", "validationFailureActionOverrides").clone();
        // The policy's overrides cannot enforce a rule that says Audit itself (`GetValidationFailureAction`).
        if validate["failureActionOverrides"].is_empty()
            && validate.has("failureAction")
            && !enforces(&validate["failureAction"])
        {
            overrides = Value::Null;
        }
        Action { is_enforced_by_default: enforces(either("failureAction", "validationFailureAction")), overrides }
    }

    pub fn is_enforced(&self, request: &Request) -> bool {
        let object = request.subject();
        let namespace = if object["kind"] == "Namespace" { object.name() } else { object.namespace() };
        let by_name = |entry: &Value| any_fits(&entry["namespaces"], namespace);
        let by_labels = |entry: &Value| {
            entry.has("namespaceSelector")
                && selects_labels(&entry["namespaceSelector"], request.surroundings.namespace().labels())
        };
        let applies = |entry: &&Value| !namespace.is_empty() && (by_name(entry) || by_labels(entry));
        let Some(entry) = self.overrides.items().iter().find(applies) else { return self.is_enforced_by_default };
        // One that has names and a selector audits where either holds, and enforces where both do.
        let is_whole =
            || !entry.has("namespaces") || !entry.has("namespaceSelector") || by_name(entry) && by_labels(entry);
        enforces(&entry["action"]) && (self.is_enforced_by_default || is_whole())
    }
}
