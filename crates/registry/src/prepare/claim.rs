//! A claim's two ways of naming the source of its data.

use podfate_data::{Release, Value, map};

use crate::{gates, walk};

/// Drops a source that the server ignores, and copies the one that is left to the other field.
pub fn data_sources(spec: &mut Value, old: Option<&Value>, release: &Release) {
    let had = |key| old.is_some_and(|old| old.has(key));
    let foreign = !spec["dataSourceRef"]["namespace"].is_empty();
    let disabled = !release.enabled(gates::ANY_VOLUME_DATA_SOURCE)
        || foreign && !release.enabled(gates::CROSS_NAMESPACE_VOLUME_DATA_SOURCE);
    if disabled && !had("dataSourceRef") {
        spec.remove("dataSourceRef");
    }
    let source = &spec["dataSource"];
    let classic = matches!(
        (source["apiGroup"].str(), source["kind"].str()),
        ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot")
    );
    if !classic && !spec.has("dataSourceRef") && !had("dataSource") && !had("dataSourceRef") {
        spec.remove("dataSource");
    }
    if !release.enabled(gates::ANY_VOLUME_DATA_SOURCE) {
        return;
    }
    for (from, to) in [("dataSource", "dataSourceRef"), ("dataSourceRef", "dataSource")] {
        if spec.has(from) && !spec.has(to) && spec[from]["namespace"].is_empty() {
            let mut copy = map! { "kind" => &spec[from]["kind"], "name" => &spec[from]["name"] };
            walk::assign(&mut copy, "apiGroup", &spec[from]["apiGroup"]);
            spec.set(to, copy);
        }
    }
}
