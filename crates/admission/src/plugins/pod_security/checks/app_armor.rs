//! AppArmor may not be turned off, by field or by annotation (`CheckAppArmorProfile`, check_appArmorProfile.go).

use podfate_data::pod::APPARMOR_PREFIX;

use super::{Check, Failure, failure};
use crate::plugins::pod_security::subject::{Subject, culprits, plural, quoted, values};

pub(super) const CHECK: Check = Check::baseline(
    "appArmorProfile",
    inspect,
    "Remove it to get the runtime's default profile, or load a profile that allows what is needed and name that.",
);

fn inspect(subject: &Subject) -> Option<Failure> {
    let fields = subject.holders().filter_map(|holder| {
        let kind = holder.context().get("appArmorProfile")?["type"].str();
        let offence =
            || holder.offence("/securityContext/appArmorProfile", format_args!("has the AppArmor profile {kind}"));
        (!["RuntimeDefault", "Localhost"].contains(&kind)).then(|| offence().of(kind))
    });
    let confines = |profile: &str| ["", "runtime/default"].contains(&profile) || profile.starts_with("localhost/");
    let annotations = subject.pod.annotations().entries().iter();
    let annotations = annotations.filter(|(key, profile)| key.starts_with(APPARMOR_PREFIX) && !confines(profile.str()));
    let annotations: Vec<_> = annotations.map(|(key, _)| subject.profile_annotation(key, "AppArmor")).collect();
    let fields: Vec<_> = fields.collect();
    fields.first().or(annotations.first())?;

    let listed = [values(&fields), values(&annotations)].concat();
    let reason = if listed.len() == 1 { "forbidden AppArmor profile" } else { "forbidden AppArmor profiles" };
    failure(reason, fields.iter().chain(&annotations).cloned(), |_| {
        if subject.release.before(30) {
            return listed.join(", ");
        }
        let setters = [
            (!fields.is_empty()).then(|| culprits(&fields)),
            (!annotations.is_empty()).then(|| format!("annotation{}", plural(annotations.len()))),
        ];
        let setters: Vec<_> = setters.into_iter().flatten().collect();
        format!("{} must not set AppArmor profile type to {}", setters.join(" and "), quoted(&listed))
    })
}
