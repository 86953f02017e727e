//! The defaults that a policy gives a pod (each strategy's `Generate`, pkg/security/podsecuritypolicy).

use std::collections::BTreeSet;

use podfate_data::Value;
use podfate_data::pod::each_container_mut;

use super::profiles;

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

/// Sets a field of the holder's `securityContext`, unless it is set.
fn fill(holder: &mut Value, field: &str, default: Option<Value>) {
    if let Some(default) = default {
        holder.entry("securityContext").set_default(field, default);
    }
}

fn first_id(strategy: &Value) -> Option<Value> {
    (strategy["rule"] == "MustRunAs").then(|| strategy["ranges"][0]["min"].int().into())
}

/// If anything is added, both lists are sorted; if not, they stay as written.
fn fill_capabilities(rules: &Value, container: &mut Value) {
    let own = container["securityContext"]["capabilities"].clone();
    let [mut added, mut dropped] = ["add", "drop"].map(|list| own[list].strs().collect::<BTreeSet<_>>());
    let stated = added.len() + dropped.len();
    added.extend(rules["defaultAddCapabilities"].strs().filter(|name| !dropped.contains(name)));
    dropped.extend(rules["requiredDropCapabilities"].strs());
    if added.len() + dropped.len() > stated {
        for (list, names) in [("add", added), ("drop", dropped)].into_iter().filter(|(_, names)| !names.is_empty()) {
            container.entry("securityContext").entry("capabilities").set(list, names.into_iter().collect::<Value>());
        }
    }
}
