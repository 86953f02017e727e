//! The kinds of which policies read objects.

use std::collections::BTreeSet;

use podfate_addons::kyverno::reads;
use podfate_data::{Gvk, Value};

/// The `paramKind` of each admission policy among `objects`, the kinds that Gatekeeper is told to replicate, and those
/// that Kyverno's rules read.
pub fn kinds_looked_up<'a>(objects: impl IntoIterator<Item = &'a Value>) -> BTreeSet<Gvk> {
    let mut kinds = BTreeSet::new();
    let objects: Vec<_> = objects.into_iter().collect();
    for object in &objects {
        let (gvk, spec) = (Gvk::of(object), &object["spec"]);
        let replicated = match (gvk.group.as_str(), gvk.kind.as_str()) {
            ("admissionregistration.k8s.io", _) => {
                kinds.insert(Gvk::of(&spec["paramKind"]));
                continue;
            }
            _ if reads::is_policy(object) => {
                kinds.extend(reads::kinds(object, &objects));
                continue;
            }
            ("config.gatekeeper.sh", "Config") => &spec["sync"]["syncOnly"],
            ("syncset.gatekeeper.sh", "SyncSet") => &spec["gvks"],
            _ => continue,
        };
        kinds.extend(replicated.items().iter().map(|entry| {
            let [group, version, kind] = ["group", "version", "kind"].map(|field| entry[field].text());
            Gvk { group, version, kind }
        }));
    }
    kinds.retain(|gvk| !gvk.kind.is_empty());
    kinds
}
