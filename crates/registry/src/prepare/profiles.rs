//! Copies seccomp and AppArmor profiles between a new pod's annotations and its fields, for kubelets that know only one
//! of the two (`applySeccompVersionSkew` and `applyAppArmorVersionSkew`, pkg/registry/core/pod/strategy.go).

use podfate_data::{Map, ServerVersion, Text, Value, pod};

use crate::profile::{self, APPARMOR_DEPRECATED, APPARMOR_PREFIX, LONGEST_APPARMOR_NAME, SECCOMP_POD, SECCOMP_PREFIX};

fn annotate(pod: &mut Value, added: Vec<(Text, Value)>) {
    if !added.is_empty() {
        let all: Map = pod.annotations().entries().iter().cloned().chain(added).collect();
        pod.entry("metadata").set("annotations", all);
    }
}

/// Annotations become fields until 1.26; only 1.24 also copies the other way.
pub fn copy_seccomp(pod: &mut Value, release: &ServerVersion) {
    let (annotations, mut added) = (pod.annotations().clone(), Vec::new());
    let mut copy = |holder: &mut Value, prefix: &str, name: &str| {
        let field = &holder["securityContext"]["seccompProfile"];
        if field.is_null() && annotations.is_empty() {
            return;
        }
        let key = format!("{prefix}{name}");
        match annotations[key.as_str()].as_str() {
            None if release.before(25) => {
                added.extend(profile::annotation_for(field).map(|text| (key.into(), text.into())))
            }
            Some(annotation) if field.is_null() => {
                if let Some(field) = profile::field_for(profile::current_spelling(annotation)) {
                    holder.entry("securityContext").set("seccompProfile", field);
                }
            }
            _ => {}
        }
    };
    copy(pod.entry("spec"), SECCOMP_POD, "");
    pod::each_container_mut(pod.entry("spec"), |container| copy(container, SECCOMP_PREFIX, &container["name"].text()));
    annotate(pod, added);
}

/// Annotations become fields; until 1.33 fields also become annotations. Returns warnings.
pub fn copy_apparmor(pod: &mut Value, release: &ServerVersion) -> Vec<String> {
    let (annotations, mut added, mut warnings) = (pod.annotations().clone(), Vec::new(), Vec::new());
    let is_annotated = annotations.entries().iter().any(|(key, _)| key.starts_with(APPARMOR_PREFIX));
    if pod["spec"]["os"]["name"] == "windows" || release.since(34) && !is_annotated {
        return warnings;
    }
    let shared = pod["spec"]["securityContext"]["appArmorProfile"].clone();
    pod::each_container_mut(pod.entry("spec"), |container| {
        let own = &container["securityContext"]["appArmorProfile"];
        match profile::container_annotation(&annotations, APPARMOR_PREFIX, container) {
            None if release.before(34) => {
                let text = profile::annotation_for(if own.is_null() { &shared } else { own });
                let key = || format!("{APPARMOR_PREFIX}{}", container["name"].str());
                added.extend(text.map(|text| (key().into(), text.into())));
            }
            Some((key, annotation)) if own.is_null() => {
                let field = profile::field_for(annotation).filter(|field| {
                    let name = field["localhostProfile"].str();
                    name.trim() == name && name.len() <= LONGEST_APPARMOR_NAME
                });
                if field.as_ref() == Some(&shared) {
                    return;
                }
                if let Some(field) = field {
                    container.entry("securityContext").set("appArmorProfile", field);
                }
                warnings.push(format!("metadata.annotations[{key}]: {APPARMOR_DEPRECATED}"));
            }
            _ => {}
        }
    });
    annotate(pod, added);
    warnings
}
