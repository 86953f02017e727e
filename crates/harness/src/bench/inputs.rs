//! The pods and clusters that the benchmarks share.

use anyhow::Result;
use fastrand::Rng;
use podfate_data::{Value, map};

use crate::grammar::Grammar;
use crate::suite::documents;

/// Distinct pods, the same in every run. A shorter list is the start of a longer one.
pub fn pods(count: usize) -> Result<Vec<Value>> {
    let (grammar, mut rng) = (Grammar::parse(include_str!("data/pods.yaml"))?, Rng::with_seed(1));
    let pod = |index| {
        let mut pod = grammar.generate("pod", &mut rng)?;
        pod.entry("metadata").set("name", format!("pod-{index}"));
        Ok(pod)
    };
    (0..count).map(pod).collect()
}

/// The pods' namespace, under restricted Pod Security.
pub fn restricted() -> Result<Vec<Value>> {
    documents(include_str!("data/restricted.yaml"))
}

/// The same, and five ValidatingAdmissionPolicies with their bindings.
pub fn restricted_with_policies() -> Result<Vec<Value>> {
    let object = |kind: &str, name: &str, spec| {
        let metadata = map! { "name" => name };
        map! { "apiVersion" => "admissionregistration.k8s.io/v1", "kind" => kind, "metadata" => metadata, "spec" => spec }
    };
    let only = |item: &str| Value::from_iter([item]);
    let rule = map! {
        "apiGroups" => only(""), "apiVersions" => only("v1"), "operations" => only("CREATE"), "resources" => only("pods"),
    };
    let mut cluster = restricted()?;
    for (name, expression) in documents(include_str!("data/policies.yaml"))?.iter().flat_map(Value::entries) {
        let policy = map! {
            "matchConstraints" => map! { "resourceRules" => vec![rule.clone()] },
            "validations" => vec![map! { "expression" => expression }],
        };
        let binding = map! { "policyName" => name, "validationActions" => only("Deny") };
        cluster.push(object("ValidatingAdmissionPolicy", name, policy));
        cluster.push(object("ValidatingAdmissionPolicyBinding", name, binding));
    }
    Ok(cluster)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    #[test]
    fn pods_differ_in_more_than_their_names() {
        let specs: HashSet<_> = super::pods(500).unwrap().iter().map(|pod| pod["spec"].to_string()).collect();
        assert_eq!(specs.len(), 500);
    }
}
