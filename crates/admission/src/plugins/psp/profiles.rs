//! Seccomp and AppArmor profiles, which a policy governs through its annotations.

use podfate_data::go::Quoted;
use podfate_data::pod::{APPARMOR_PREFIX, SECCOMP_POD, SECCOMP_PREFIX, containers};
use podfate_data::{Pointer, Value};

use super::review::Review;

const SECCOMP_DEFAULT: &str = "seccomp.security.alpha.kubernetes.io/defaultProfileName";
const SECCOMP_ALLOWED: &str = "seccomp.security.alpha.kubernetes.io/allowedProfileNames";
const APP_ARMOR_DEFAULT: &str = "apparmor.security.beta.kubernetes.io/defaultProfileName";
const APP_ARMOR_ALLOWED: &str = "apparmor.security.beta.kubernetes.io/allowedProfileNames";

pub(super) fn fill_in(policy: &Value, pod: &mut Value) {
    let default = |key: &str| policy.annotations()[key].str().to_owned();
    let seccomp =
        spelled(&pod["spec"]["securityContext"]["seccompProfile"]).unwrap_or_else(|| default(SECCOMP_DEFAULT));
    let mut profiles = vec![(SECCOMP_POD.to_owned(), seccomp)];
    let keys = containers(&pod["spec"]).map(|container| format!("{APPARMOR_PREFIX}{}", container.name()));
    profiles.extend(keys.map(|key| (key, default(APP_ARMOR_DEFAULT))));
    for (key, profile) in profiles {
        if !profile.is_empty() && pod.annotations()[key.as_str()].is_empty() {
            pod.entry("metadata").entry("annotations").set(&key, profile);
        }
    }
}

/// A `seccompProfile` field in the syntax of the seccomp annotations.
fn spelled(field: &Value) -> Option<String> {
    Some(match field.as_map().map(|_| field["type"].str())? {
        "Unconfined" => "unconfined".into(),
        "RuntimeDefault" => "runtime/default".into(),
        "Localhost" if field.has("localhostProfile") => format!("localhost/{}", field["localhostProfile"].str()),
        _ => String::new(),
    })
}

fn annotation(key: &str) -> Pointer {
    Pointer::new("/metadata/annotations").key(key)
}

pub(super) fn seccomp(review: &mut Review) {
    let key = review.container.map_or(SECCOMP_POD.into(), |container| format!("{SECCOMP_PREFIX}{}", container.name()));
    let annotated = |key: &str| Some((review.pod.annotations().get(key)?.str().to_owned(), annotation(key)));
    let (field, field_path) = review.effective("seccompProfile");
    let from_field = || spelled(field).map(|profile| (profile, field_path.clone()));
    let own_field = from_field().filter(|_| review.container.is_some() && !review.own("seccompProfile").is_null());
    let found = own_field.or_else(|| annotated(&key)).or_else(from_field).or_else(|| annotated(SECCOMP_POD));
    let (profile, path) = found.unwrap_or_else(|| (String::new(), field_path.clone()));

    let is_default = |profile: &str| ["runtime/default", "docker/default"].contains(&profile);
    let accepts = |listed: &str| listed == "*" || listed == profile || is_default(listed) && is_default(&profile);
    let why = match review.policy.annotations().get(SECCOMP_ALLOWED).map(Value::str) {
        None if profile.is_empty() => return,
        None => "seccomp may not be set".into(),
        Some(allowed) if allowed.split(',').any(accepts) => return,
        Some(allowed) => format!("{profile} is not an allowed seccomp profile. Valid values are {allowed}"),
    };
    let words = format!("pod.metadata.annotations[{key}]: Forbidden: {why}");
    review.fault_under(path, annotation(SECCOMP_ALLOWED), has("seccomp", &profile), words);
}

pub(super) fn app_armor(review: &mut Review) {
    let (Some(container), Some(allowed)) = (review.container, review.policy.annotations().get(APP_ARMOR_ALLOWED))
    else {
        return;
    };
    let key = format!("{APPARMOR_PREFIX}{}", container.name());
    let profile = review.pod.annotations()[key.as_str()].str();
    let why = match profile {
        "" => "AppArmor profile must be set".into(),
        _ if allowed.str().split(',').any(|listed| listed == profile) => return,
        _ => format!("{profile} is not an allowed profile. Allowed values: {}", Quoted(allowed.str())),
    };
    let words = format!("pod.metadata.annotations[{key}]: Forbidden: {why}");
    review.fault_under(annotation(&key), annotation(APP_ARMOR_ALLOWED), has("AppArmor", profile), words);
}

fn has(kind: &str, profile: &str) -> String {
    if profile.is_empty() { format!("has no {kind} profile") } else { format!("has the {kind} profile {profile}") }
}
