//! The defaults that both kinds of policy give in the same way.

use std::collections::BTreeSet;

use podfate_data::Value;

/// Sets a field of the holder's `securityContext`, unless it is set.
pub fn fill(holder: &mut Value, field: &str, default: Option<Value>) {
    if let Some(default) = default {
        holder.entry("securityContext").set_default(field, default);
    }
}

/// Adds `defaultAddCapabilities` and `requiredDropCapabilities`. If anything is added, both lists are sorted; if not,
/// they stay as written.
pub fn fill_capabilities(rules: &Value, container: &mut Value) {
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
