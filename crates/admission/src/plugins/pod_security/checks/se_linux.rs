//! SELinux options set no user or role, and only a container type (`CheckSELinuxOptions`, check_seLinuxOptions.go).

use super::{Check, Failure, failure, is_allowed};
use crate::plugins::pod_security::subject::{Subject, counted, culprits, values};

pub(super) const CHECK: Check = Check::baseline(
    "seLinuxOptions",
    inspect,
    "Remove it. Only the level, and a type such as container_t, may be set.",
);

pub(super) const TYPES: [(&str, u32); 4] =
    [("container_t", 0), ("container_init_t", 0), ("container_kvm_t", 0), ("container_engine_t", 31)];

fn inspect(subject: &Subject) -> Option<Failure> {
    let offences = subject.holders().filter(|holder| holder.context().has("seLinuxOptions")).flat_map(|holder| {
        ["type", "user", "role"].into_iter().filter_map(move |field| {
            let value = holder.context()["seLinuxOptions"][field].str();
            let is_forbidden = !value.is_empty() && (field != "type" || !is_allowed(&TYPES, value, subject.rules));
            is_forbidden.then(|| {
                let path = format!("/securityContext/seLinuxOptions/{field}");
                holder.offence(&path, format_args!("has the SELinux {field} {value}")).of(value)
            })
        })
    });
    failure("seLinuxOptions", offences, |offences| {
        let of =
            |field: &str| offences.iter().filter(|offence| offence.path.as_str().ends_with(field)).cloned().collect();
        let types: Vec<_> = of("type");
        let mut clauses = Vec::from_iter((!types.is_empty()).then(|| counted("type", &values(&types))));
        // Older servers name the user and role only beside a type.
        if subject.release.since(26) || !types.is_empty() {
            let set = ["user", "role"].into_iter().filter(|field| !of(field).is_empty());
            clauses.extend(set.map(|field| format!("{field} may not be set")));
        }
        format!("{} set forbidden securityContext.seLinuxOptions: {}", culprits(offences), clauses.join("; "))
    })
}
