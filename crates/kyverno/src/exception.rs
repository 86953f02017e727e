//! PolicyExceptions of kyverno.io (`MatchesException`, pkg/engine/utils/exceptions.go).

use podfate_cluster::Defect;
use podfate_data::Value;
use podfate_jmespath::wildcard_matches;

use crate::conditions::Conditions;
use crate::context::Context;
use crate::halt::{Evaluated, unless_error};
use crate::lint;
use crate::matching::Filters;

/// A compiled PolicyException.
pub struct Exception {
    object: Value,
    filters: Filters,
    conditions: Conditions,
}

impl Exception {
    /// Compiles a PolicyException, or names the field for which Kyverno would refuse it.
    pub fn compile(object: &Value) -> Result<Exception, Defect> {
        lint::exception(object)?;
        let mut conditions = object["spec"]["conditions"].clone();
        if conditions["any"].is_empty() {
            conditions.remove("any");
        }
        let filters = Filters::of_exception(&object["spec"]["match"]);
        Ok(Exception { object: object.clone(), filters, conditions: Conditions::new(&conditions) })
    }

    /// `NAMESPACE/NAME`.
    pub(crate) fn key(&self) -> String {
        key(&self.object)
    }

    /// The Pod Security controls that it lifts; none if it lifts the whole rule.
    pub(crate) fn controls(&self) -> &[Value] {
        self.object["spec"]["podSecurity"].items()
    }

    fn names(&self, policy: &Value, rule: &str) -> bool {
        self.object["spec"]["exceptions"].items().iter().any(|entry| {
            entry["ruleNames"].strs().any(|name| wildcard_matches(name, rule)) && entry["policyName"] == &*key(policy)
        })
    }
}

fn key(object: &Value) -> String {
    match object.namespace() {
        namespace if namespace.is_empty() || object["kind"] == "ClusterPolicy" => object.name().into(),
        namespace => format!("{namespace}/{}", object.name()),
    }
}

/// Those of `all` that cover the request for one rule. An error in the conditions of one voids them all.
pub(crate) fn covering<'e>(
    all: &'e [Exception],
    policy: &Value,
    rule: &str,
    context: &mut Context,
) -> Evaluated<Vec<&'e Exception>> {
    let mut covering = Vec::new();
    for exception in all.iter().filter(|exception| exception.names(policy, rule)) {
        if exception.filters.select(context.request)? {
            match unless_error(exception.conditions.evaluate(context))? {
                Some(decision) => covering.extend(decision.holds.then_some(exception)),
                None => return Ok(Vec::new()),
            }
        }
    }
    Ok(covering)
}
