//! Seccomp and AppArmor profiles, which can be written as a field or as an annotation (`ApparmorFieldForAnnotation`,
//! pkg/api/pod/util.go).

pub use podfate_data::pod::{APPARMOR_PREFIX, SECCOMP_POD, SECCOMP_PREFIX};
use podfate_data::{Value, map};

pub const APPARMOR_DEPRECATED: &str = "deprecated since v1.30; use the \"appArmorProfile\" field instead";
pub const LONGEST_APPARMOR_NAME: usize = 4095;

/// The annotation value that is equivalent to a profile field.
pub fn annotation_for(field: &Value) -> Option<String> {
    match field["type"].str() {
        "Unconfined" => Some("unconfined".into()),
        "RuntimeDefault" => Some("runtime/default".into()),
        "Localhost" => field["localhostProfile"].as_str().map(|name| format!("localhost/{name}")),
        _ => None,
    }
}

/// The `appArmorProfile` that is equivalent to an annotation value.
pub fn field_for(annotation: &str) -> Option<Value> {
    match annotation {
        "unconfined" => Some(map! { "type" => "Unconfined" }),
        "runtime/default" => Some(map! { "type" => "RuntimeDefault" }),
        _ => {
            let name = annotation.strip_prefix("localhost/").filter(|name| !name.is_empty())?;
            Some(map! { "type" => "Localhost", "localhostProfile" => name })
        }
    }
}

/// Replaces seccomp's deprecated `docker/default` with `runtime/default`.
pub fn current_spelling(annotation: &str) -> &str {
    if annotation == "docker/default" { "runtime/default" } else { annotation }
}

/// The annotation whose key is `prefix` and then the container's name.
pub fn container_annotation<'a>(annotations: &'a Value, prefix: &str, container: &Value) -> Option<(&'a str, &'a str)> {
    let (entries, name) = (annotations.entries(), container["name"].str());
    let wanted = || prefix.bytes().chain(name.bytes());
    let (key, value) = entries.get(entries.binary_search_by(|(key, _)| key.bytes().cmp(wanted())).ok()?)?;
    Some((key, value.str()))
}
