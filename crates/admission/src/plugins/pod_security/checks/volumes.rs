//! Baseline forbids `hostPath` (`CheckHostPathVolumes`, check_hostPathVolumes.go). Restricted allows only a list of
//! volume types (`CheckRestrictedVolumes`, check_restrictedVolumes.go).

use podfate_data::Value;

use super::{Check, Failure, failure};
use crate::plugins::pod_security::Offence;
use crate::plugins::pod_security::subject::{Subject, counted, uses, values};

pub(super) const BASELINE: Check = Check::baseline(
    "hostPathVolumes",
    baseline,
    "Use an emptyDir or a claim. If the workload needs the node's files, it needs a namespace at the privileged level.",
);

pub(super) const RESTRICTED: Check = Check::restricted(
    "restrictedVolumes",
    restricted,
    "Reach the storage through a PersistentVolumeClaim, or use an emptyDir.",
)
.replacing(&BASELINE);

pub(super) const PROVIDED: [&str; 8] =
    ["configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "persistentVolumeClaim", "projected", "secret"];

/// The names of the volumes for which `forbidden` gives a kind, and their offences.
fn offending<'a>(
    subject: &Subject<'a>,
    forbidden: impl Fn(&'a Value) -> Option<&'a str>,
) -> (Vec<&'a str>, Vec<Offence>) {
    let spec = subject.spec();
    let each = spec.fields["volumes"].items().iter().enumerate().filter_map(|(index, volume)| {
        let (name, kind) = (volume["name"].str(), forbidden(volume)?);
        Some((name, spec.offence(&format!("/volumes/{index}"), format_args!("has the {kind} volume {name}")).of(kind)))
    });
    each.unzip()
}

fn baseline(subject: &Subject) -> Option<Failure> {
    let (names, offences) = offending(subject, |volume| volume.has("hostPath").then_some("hostPath"));
    failure("hostPath volumes", offences, |_| counted("volume", &names))
}

fn restricted(subject: &Subject) -> Option<Failure> {
    let (names, offences) = offending(subject, |volume| {
        let kinds = || volume.entries().iter().map(|(key, _)| key.as_str()).filter(|key| *key != "name");
        let is_provided = |kind| PROVIDED.contains(&kind) || kind == "image" && subject.release.since(33);
        // A source that the server dropped, or that this check does not know, has no name.
        (!kinds().any(is_provided)).then(|| kinds().find(|kind| *kind != "image").unwrap_or("unknown"))
    });
    failure("restricted volume types", offences, |offences| {
        let kinds = counted("restricted volume type", &values(offences));
        format!("{} {} {kinds}", counted("volume", &names), uses(names.len()))
    })
}
