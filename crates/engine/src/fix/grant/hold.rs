//! A ValidatingAdmissionPolicy that holds a namespace to a Pod Security level, but for some accounts and checks.

use std::collections::{BTreeMap, BTreeSet};

use podfate_data::{Release, Value, map};

use crate::plugins::pod_security::{Standard, in_cel};

const API_VERSION: &str = "admissionregistration.k8s.io/v1";

/// The policy and its binding. `exempt` has, for a check, the accounts that may fail it.
pub(super) fn policy(
    namespace: &str,
    standard: Standard,
    release: &Release,
    exempt: &BTreeMap<&str, BTreeSet<&str>>,
) -> [Value; 2] {
    let name = format!("{namespace}.stays-{}", standard.level.name());
    let list = |items: &[&str]| items.iter().copied().collect::<Value>();
    let validation = |(check, rule): (&str, String)| {
        let accounts = exempt.get(check).map(|accounts| accounts.iter().copied().collect::<Value>());
        let expression = accounts.map_or_else(
            || rule.clone(),
            |accounts| format!("object.spec.serviceAccountName in {accounts} || ({rule})"),
        );
        let message = format!("violates Pod Security {standard}, to which this namespace is held: {check}");
        map! { "expression" => expression, "message" => message, "reason" => "Forbidden" }
    };
    let rule = |operation: &str, resource: &str| {
        map! { "apiGroups" => list(&[""]), "apiVersions" => list(&["v1"]), "operations" => list(&[operation]), "resources" => list(&[resource]) }
    };
    let variables =
        in_cel::VARIABLES.iter().map(|(name, expression)| map! { "expression" => *expression, "name" => *name });
    let spec = map! {
        "failurePolicy" => "Fail",
        // Nothing else that the checks read can change in a stored pod.
        "matchConstraints" => map! { "resourceRules" => vec![rule("CREATE", "pods"), rule("UPDATE", "pods/ephemeralcontainers")] },
        "validations" => in_cel::rules(standard, release).into_iter().map(validation).collect::<Value>(),
        "variables" => variables.collect::<Value>(),
    };
    let binding = map! {
        "matchResources" => map! { "namespaceSelector" => map! { "matchLabels" => map! { "kubernetes.io/metadata.name" => namespace } } },
        "policyName" => name.as_str(),
        "validationActions" => list(&["Deny"]),
    };
    [("ValidatingAdmissionPolicy", spec), ("ValidatingAdmissionPolicyBinding", binding)]
        .map(|(kind, spec)| map! { "apiVersion" => API_VERSION, "kind" => kind, "metadata" => map! { "name" => name.as_str() }, "spec" => spec })
}
