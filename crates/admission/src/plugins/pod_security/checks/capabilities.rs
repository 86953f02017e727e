//! Baseline allows adding only the runtimes' default capabilities. Restricted must drop `ALL`, and may add
//! `NET_BIND_SERVICE` (`CheckCapabilitiesBaseline` and `CheckCapabilitiesRestricted`, check_capabilities_*.go).

use podfate_finding::Remedy;

use super::{Check, Failure, Waiver, failure};
use crate::plugins::pod_security::Offence;
use crate::plugins::pod_security::subject::{Subject, culprits, quoted, values};

pub(super) const BASELINE: Check = Check::baseline(
    "capabilities_baseline",
    |subject| failure("non-default capabilities", added_beyond(subject, &BASELINE_CAPABILITIES), must_not_add),
    "Remove the capability. If the workload needs it, it needs a namespace at the privileged level.",
);

pub(super) const RESTRICTED: Check = Check::restricted(
    "capabilities_restricted",
    restricted,
    "Set securityContext.capabilities.drop to [ALL], and add back nothing but NET_BIND_SERVICE.",
)
.since(22)
.replacing(&BASELINE)
.waived_for(Waiver::Windows);

/// The capabilities that the baseline level lets a container add.
pub const BASELINE_CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

fn added_beyond(subject: &Subject, allowed: &[&str]) -> Vec<Offence> {
    let each = subject.containers().flat_map(|container| {
        let added = container.context()["capabilities"]["add"].strs().enumerate();
        added.filter(|(_, name)| !allowed.contains(name)).map(move |(index, name)| {
            let path = format!("/securityContext/capabilities/add/{index}");
            container.offence(&path, format_args!("adds the capability {name}")).of(name)
        })
    });
    each.collect()
}

fn must_not_add(added: &[Offence]) -> String {
    format!("{} must not include {} in securityContext.capabilities.add", culprits(added), quoted(&values(added)))
}

fn restricted(subject: &Subject) -> Option<Failure> {
    let keeping = subject
        .containers()
        .filter(|container| !container.context()["capabilities"]["drop"].strs().any(|name| name == "ALL"));
    let kept = keeping.map(|container| {
        let offence = container.offence("/securityContext/capabilities/drop", "keeps the default capabilities");
        offence.cured_by(Remedy::Append("ALL".into()))
    });
    let (kept, added): (Vec<_>, _) = (kept.collect(), added_beyond(subject, &["NET_BIND_SERVICE"]));
    failure("unrestricted capabilities", kept.iter().chain(&added).cloned(), |_| {
        let clauses = [
            (!kept.is_empty())
                .then(|| format!(r#"{} must set securityContext.capabilities.drop=["ALL"]"#, culprits(&kept))),
            (!added.is_empty()).then(|| must_not_add(&added)),
        ];
        clauses.into_iter().flatten().collect::<Vec<_>>().join("; ")
    })
}
