//! A ValidatingAdmissionPolicy that keeps a namespace at a Pod Security level, exempting some ServiceAccounts from some
//! checks.

use std::collections::{BTreeMap, BTreeSet};

use podfate_admission::plugins::pod_security::{Level, Standard, in_cel};
use podfate_cluster::Cluster;
use podfate_data::{GroupKind, ServerVersion, Text, Value, map};

const API_VERSION: &str = "admissionregistration.k8s.io/v1";
const POLICY: GroupKind = GroupKind::new("admissionregistration.k8s.io", "ValidatingAdmissionPolicy");
const ACCOUNT_IS_AMONG: &str = "object.spec.serviceAccountName in ";

/// For each check, the accounts that may fail it.
pub(super) type Exemptions = BTreeMap<Text, BTreeSet<Text>>;

pub(super) fn name(namespace: &str, level: Level) -> String {
    format!("{namespace}.stays-{}", level.name())
}

/// The level and the exemptions in the policy of an earlier grant, if there is one.
pub(super) fn earlier(cluster: &Cluster, namespace: &str) -> Option<(Standard, Exemptions)> {
    let found = |level| Some((level, cluster.get(&POLICY, "", &name(namespace, level)).present()?));
    let (level, policy) = [Level::Restricted, Level::Baseline].into_iter().find_map(found)?;
    let validations = policy["spec"]["validations"].items();
    let pinned = validations.first()?["message"]
        .str()
        .split_once(":v1.")
        .and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
    let exemption = |validation: &Value| {
        let (accounts, _) = validation["expression"].str().strip_prefix(ACCOUNT_IS_AMONG)?.split_once(" || ")?;
        let (_, check) = validation["message"].str().rsplit_once(": ")?;
        Some((check.into(), Value::from_json(accounts).ok()?.strs().map(Text::from).collect()))
    };
    Some((Standard { level, pinned }, validations.iter().filter_map(exemption).collect()))
}

/// The policy and its binding.
pub(super) fn policy(namespace: &str, standard: Standard, release: &ServerVersion, exempt: &Exemptions) -> [Value; 2] {
    let name = name(namespace, standard.level);
    let list = |items: &[&str]| items.iter().copied().collect::<Value>();
    let validation = |(check, rule): (&str, String)| {
        let accounts = exempt.get(check).map(|accounts| accounts.iter().collect::<Value>());
        let expression =
            accounts.map_or_else(|| rule.clone(), |accounts| format!("{ACCOUNT_IS_AMONG}{accounts} || ({rule})"));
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
