//! Baseline forbids `Unconfined`, and restricted requires a seccomp profile (`CheckSeccompBaseline` and
//! `CheckSeccompProfileRestricted`, check_seccompProfile_*.go).

use podfate_data::map;
use podfate_data::pod::{SECCOMP_POD, SECCOMP_PREFIX};
use podfate_finding::Remedy;

use super::{Check, Failure, Waiver, failure};
use crate::plugins::pod_security::Offence;
use crate::plugins::pod_security::subject::{Holder, Subject, culprits, plural, quoted, values};

pub(super) const BASELINE: Check = Check::baseline(
    "seccompProfile_baseline",
    baseline,
    "Use the profile RuntimeDefault, or a Localhost profile that allows the calls that are needed.",
);

pub(super) const RESTRICTED: Check = Check::restricted(
    "seccompProfile_restricted",
    restricted,
    "Set securityContext.seccompProfile.type to RuntimeDefault on the pod, and to nothing looser on a container.",
)
.since(FIELDS_SINCE)
.replacing(&BASELINE)
.waived_for(Waiver::Windows);

/// Older policy versions read the seccomp annotations.
const FIELDS_SINCE: u32 = 19;
const REASON: &str = "seccompProfile";

fn baseline(subject: &Subject) -> Option<Failure> {
    if subject.rules < FIELDS_SINCE { annotations(subject) } else { failure(REASON, turned_off(subject), must_not_set) }
}

fn restricted(subject: &Subject) -> Option<Failure> {
    let (off, is_set) = (turned_off(subject), |holder: &Holder| holder.context().has("seccompProfile"));
    let silent = subject.containers().filter(|container| !is_set(container) && !is_set(&subject.spec()));
    let silent = silent.map(|container| offence(container, "has no seccomp profile"));
    // Containers without a profile are reported only if nothing sets a forbidden one.
    failure(REASON, off.iter().cloned().chain(silent), |all| {
        if off.is_empty() {
            format!(
                r#"pod or {} must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost""#,
                culprits(all)
            )
        } else {
            must_not_set(&off)
        }
    })
}

fn offence(holder: Holder, deed: &str) -> Offence {
    holder.offence("/securityContext/seccompProfile", deed).cured_by(Remedy::Set(map! { "type" => "RuntimeDefault" }))
}

fn turned_off(subject: &Subject) -> Vec<Offence> {
    let each = subject.holders().filter_map(|holder| {
        let kind = holder.context().get("seccompProfile")?["type"].str();
        let is_off = !["RuntimeDefault", "Localhost"].contains(&kind);
        is_off.then(|| offence(holder, &format!("has the seccomp profile {kind}")).of(kind))
    });
    each.collect()
}

fn must_not_set(off: &[Offence]) -> String {
    format!("{} must not set securityContext.seccompProfile.type to {}", culprits(off), quoted(&values(off)))
}

fn annotations(subject: &Subject) -> Option<Failure> {
    let of_containers = subject.containers().map(|container| format!("{SECCOMP_PREFIX}{}", container.name()));
    let keys = std::iter::once(SECCOMP_POD.into()).chain(of_containers);
    let confines =
        |profile: &str| ["runtime/default", "docker/default"].contains(&profile) || profile.starts_with("localhost/");
    let keys =
        keys.filter(|key: &String| subject.pod.annotations().get(key).is_some_and(|profile| !confines(profile.str())));
    failure(REASON, keys.map(|key| subject.profile_annotation(&key, "seccomp")), |offences| {
        let listed = values(offences);
        format!("forbidden annotation{} {}", plural(listed.len()), listed.join(", "))
    })
}
