//! Seccomp and AppArmor profiles, which a policy governs through its annotations.

use podfate_data::go::Quoted;
use podfate_data::pod::{APPARMOR_PREFIX, SECCOMP_POD, containers};
use podfate_data::{Pointer, Value};

use crate::plugins::security_context::Review;
use crate::plugins::security_context::checks::{self, has_profile, spelled};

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

fn annotation(key: &str) -> Pointer {
    Pointer::new("/metadata/annotations").key(key)
}

pub(super) fn seccomp(review: &mut Review) {
    let listed = review.policy.annotations().get(SECCOMP_ALLOWED).map(Value::str);
    let allowed = listed.map(|listed| Vec::from_iter(listed.split(',')));
    checks::seccomp(review, allowed.as_deref(), listed.unwrap_or_default(), annotation(SECCOMP_ALLOWED));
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
    review.fault_under(annotation(&key), annotation(APP_ARMOR_ALLOWED), has_profile("AppArmor", profile), words);
}
