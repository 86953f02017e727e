//! The defaults that a policy gives a pod (each strategy's `Generate`, pkg/security/podsecuritypolicy).

use podfate_data::Value;
use podfate_data::pod::each_container_mut;

use super::profiles;
use crate::plugins::security_context::defaults::{fill, fill_capabilities};

/// `pod` with the defaults of `policy`.
pub(super) fn applied(policy: &Value, pod: &Value) -> Value {
    let (rules, mut pod) = (&policy["spec"], pod.clone());
    profiles::fill_in(policy, &mut pod);
    let spec = pod.entry("spec");
    fill(spec, "supplementalGroups", first_id(&rules["supplementalGroups"]).map(|id| vec![id].into()));
    fill(spec, "fsGroup", first_id(&rules["fsGroup"]));
    fill(
        spec,
        "seLinuxOptions",
        rules["seLinux"].get("seLinuxOptions").filter(|_| rules["seLinux"]["rule"] == "MustRunAs").cloned(),
    );
    if let Some(class) = rules["runtimeClass"].get("defaultRuntimeClassName") {
        spec.set_default("runtimeClassName", class);
    }
    let inherited = spec["securityContext"].clone();
    each_container_mut(spec, |container| fill_container(rules, &inherited, container));
    pod
}

fn fill_container(rules: &Value, inherited: &Value, container: &mut Value) {
    for field in ["runAsUser", "runAsGroup"].into_iter().filter(|field| !inherited.has(field)) {
        fill(container, field, first_id(&rules[field]));
    }
    let is_set = |field| inherited.has(field) || container["securityContext"].has(field);
    if rules["runAsUser"]["rule"] == "MustRunAsNonRoot" && !is_set("runAsUser") && !is_set("runAsNonRoot") {
        fill(container, "runAsNonRoot", Some(true.into()));
    }
    fill_capabilities(rules, container);
    fill(container, "readOnlyRootFilesystem", rules["readOnlyRootFilesystem"].is_true().then(|| true.into()));
    fill(container, "allowPrivilegeEscalation", rules.get("defaultAllowPrivilegeEscalation").cloned());
    fill(container, "allowPrivilegeEscalation", rules["allowPrivilegeEscalation"].is_false().then(|| false.into()));
}

fn first_id(strategy: &Value) -> Option<Value> {
    (strategy["rule"] == "MustRunAs").then(|| strategy["ranges"][0]["min"].int().into())
}
