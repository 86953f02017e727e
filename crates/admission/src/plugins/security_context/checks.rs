//! The checks that both kinds of policy make. Where they name a rule differently, the caller gives its name.

use std::collections::BTreeSet;

use podfate_data::go::Quoted;
use podfate_data::pod::{SECCOMP_POD, SECCOMP_PREFIX};
use podfate_data::{Pointer, Value};

use super::review::{Review, allows, invalid};

/// One of `hostNetwork`, `hostPID` and `hostIPC`, which the switch `rule` allows.
pub fn host_namespace(review: &mut Review, field: &str, rule: &str) {
    if review.pod["spec"][field].is_true() && !review.rules[rule].is_true() {
        let noun = if field == "hostNetwork" { "network" } else { field.trim_start_matches("host") };
        let words = review.invalid(field, true, format_args!("Host {noun} is not allowed to be used"));
        let deed = format_args!("shares the node's {noun} namespace ({field})");
        review.fault(Pointer::new("/spec").key(field), rule, deed, words);
    }
}

/// The pod's sysctls.
pub fn sysctls(review: &mut Review, is_safe: impl Fn(&str) -> bool) {
    for (index, sysctl) in review.own("sysctls").items().iter().enumerate() {
        let name = sysctl["name"].str();
        let is_in = |list: &str| review.rules[list].strs().any(|pattern| matches_sysctl(pattern, name));
        let (rule, adjective) = if is_in("forbiddenSysctls") {
            ("forbiddenSysctls", "")
        } else if is_safe(name) || is_in("allowedUnsafeSysctls") {
            continue;
        } else {
            ("allowedUnsafeSysctls", "unsafe ")
        };
        let words = format!(
            "pod.spec.securityContext.sysctls[{index}]: Forbidden: {adjective}sysctl {} is not allowed",
            Quoted(name)
        );
        review.fault(review.in_context("sysctls").index(index), rule, format_args!("sets the sysctl {name}"), words);
    }
}

/// Whether `name` is `pattern`, or starts with what comes before its final `*`.
pub fn matches_sysctl(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |prefix| name.starts_with(prefix))
}

/// A container's `privileged`, which the switch `rule` allows.
pub fn privileged(review: &mut Review, rule: &str) {
    if review.own("privileged").is_true() && !review.rules[rule].is_true() {
        setting(review, "privileged", rule, "runs privileged", "Privileged containers are not allowed");
    }
}

/// The capabilities that a container adds.
pub fn capabilities(review: &mut Review) {
    let rules = review.rules;
    for (index, name) in review.own("capabilities")["add"].strs().enumerate() {
        if !allows(&rules["allowedCapabilities"], name)
            && !rules["defaultAddCapabilities"].strs().any(|given| given == name)
        {
            let words = review.invalid("capabilities.add", Quoted(name), "capability may not be added");
            let path = review.in_context("capabilities").key("add").index(index);
            review.fault(path, "allowedCapabilities", format_args!("adds the capability {name}"), words);
        }
    }
}

/// A container's root filesystem and privilege escalation.
pub fn hardening(review: &mut Review) {
    let (read_only, escalation) = ("readOnlyRootFilesystem", "allowPrivilegeEscalation");
    if review.rules[read_only].is_true() && review.own(read_only).is_false() {
        let why = "ReadOnlyRootFilesystem must be set to true";
        setting(review, read_only, read_only, "has a writable root filesystem", why);
    }
    if review.rules[escalation].is_false() && review.own(escalation).is_true() {
        let why = "Allowing privilege escalation for containers is not allowed";
        setting(review, escalation, escalation, "allows privilege escalation", why);
    }
}

fn setting(review: &mut Review, field: &str, rule: &str, deed: &str, why: &str) {
    let words = review.invalid(field, review.own(field), why);
    review.fault(review.in_context(field), rule, deed, words);
}

/// The strategy `MustRunAsNonRoot`.
pub fn non_root(review: &mut Review) {
    let ((id, path), (promise, promise_path)) = (review.effective("runAsUser"), review.effective("runAsNonRoot"));
    if promise.is_false() {
        let words = review.invalid("runAsNonRoot", false, "must be true");
        review.fault(promise_path, "runAsUser", "may run as root", words);
    } else if id.as_int() == Some(0) {
        let words = review.invalid("runAsUser", 0, "running with the root UID is forbidden");
        review.fault(path, "runAsUser", "runs as user 0", words);
    }
}

/// The SELinux label, against the `seLinuxOptions` of the strategy `rule`.
pub fn se_linux(review: &mut Review, rule: &str) {
    let (options, (label, path)) = (&review.rules[rule]["seLinuxOptions"], review.effective("seLinuxOptions"));
    for field in ["level", "role", "type", "user"] {
        let (own, required) = (label[field].str(), options[field].str());
        if own != required && (field != "level" || level(own) != level(required)) {
            let words =
                review.invalid(&format!("seLinuxOptions.{field}"), Quoted(own), format_args!("must be {required}"));
            review.fault(path.clone().key(field), rule, format_args!("has the SELinux {field} {}", Quoted(own)), words);
        }
    }
}

/// An SELinux level, as its sensitivity and its categories in any order.
fn level(text: &str) -> (&str, BTreeSet<&str>) {
    text.split_once(':')
        .map_or((text, BTreeSet::new()), |(sensitivity, categories)| (sensitivity, categories.split(',').collect()))
}

/// A `seccompProfile` field in the syntax of the seccomp annotations.
pub fn spelled(field: &Value) -> Option<String> {
    Some(match field.as_map().map(|_| field["type"].str())? {
        "Unconfined" => "unconfined".into(),
        "RuntimeDefault" => "runtime/default".into(),
        "Localhost" if field.has("localhostProfile") => format!("localhost/{}", field["localhostProfile"].str()),
        _ => String::new(),
    })
}

/// The seccomp profile, against the `allowed` ones at `rule`. `None` allows no profile; `shown` is the list in the
/// server's message.
pub fn seccomp(review: &mut Review, allowed: Option<&[&str]>, shown: &str, rule: Pointer) {
    let key = review.container.map_or(SECCOMP_POD.into(), |container| format!("{SECCOMP_PREFIX}{}", container.name()));
    let annotated = |key: &str| {
        Some((review.pod.annotations().get(key)?.str().to_owned(), Pointer::new("/metadata/annotations").key(key)))
    };
    let (field, field_path) = review.effective("seccompProfile");
    let from_field = || spelled(field).map(|profile| (profile, field_path.clone()));
    let own_field = from_field().filter(|_| review.container.is_some() && !review.own("seccompProfile").is_null());
    let found = own_field.or_else(|| annotated(&key)).or_else(from_field).or_else(|| annotated(SECCOMP_POD));
    let (profile, path) = found.unwrap_or_else(|| (String::new(), field_path.clone()));

    let is_default = |profile: &str| ["runtime/default", "docker/default"].contains(&profile);
    let accepts = |listed: &&str| *listed == "*" || *listed == profile || is_default(listed) && is_default(&profile);
    let why = match allowed {
        None if profile.is_empty() => return,
        None => "seccomp may not be set".into(),
        Some(allowed) if allowed.iter().any(accepts) => return,
        Some(_) => format!("{profile} is not an allowed seccomp profile. Valid values are {shown}"),
    };
    let words = format!("pod.metadata.annotations[{key}]: Forbidden: {why}");
    review.fault_under(path, rule, has_profile("seccomp", &profile), words);
}

pub(in crate::plugins) fn has_profile(kind: &str, profile: &str) -> String {
    if profile.is_empty() { format!("has no {kind} profile") } else { format!("has the {kind} profile {profile}") }
}

/// A volume's kind, by its name in a policy's `volumes`, and its source.
pub fn volume_kind(volume: &Value) -> Option<(&str, &Value)> {
    let (field, source) = volume.entries().iter().find(|(field, _)| field != "name")?;
    Some((if field == "cephfs" { "cephFS" } else { field.as_str() }, source))
}

/// Records that the policy does not allow the `kind` of the volume at `index`.
pub fn forbid_volume(review: &mut Review, index: usize, kind: &str, rule: &str) {
    let (name, place) =
        (review.pod["spec"]["volumes"][index]["name"].str(), Pointer::new("/spec/volumes").index(index));
    let words = invalid(&place, Quoted(kind), format_args!("{kind} volumes are not allowed to be used"));
    review.fault(place, rule, format_args!("has the {kind} volume {name}"), words);
}

/// Whether a projected volume holds no more than the service account token's. That used to be a `secret` volume, so a
/// policy that allows those allows it too. `is_authority` tells the ConfigMaps that belong to it.
pub fn is_token(projected: &Value, is_authority: fn(&Value) -> bool) -> bool {
    let is_namespace =
        |item: &Value| item["path"] == "namespace" && item["fieldRef"]["fieldPath"] == "metadata.namespace";
    projected["sources"].items().iter().all(|source| {
        !source.is_empty()
            && source.entries().iter().all(|(kind, part)| match kind.as_str() {
                "serviceAccountToken" => part["path"] == "token" && part["audience"].is_empty(),
                "configMap" => is_authority(part),
                "downwardAPI" => part["items"].items().iter().all(is_namespace),
                _ => false,
            })
    })
}

/// Whether `drivers` has the source's driver under `field`. An empty list allows any.
pub fn lists_driver(drivers: &Value, field: &str, source: &Value) -> bool {
    drivers.is_empty() || drivers.items().iter().any(|driver| driver[field] == source["driver"])
}
