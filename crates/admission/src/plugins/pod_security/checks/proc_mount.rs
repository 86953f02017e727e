//! `procMount` is `Default`. Only baseline exempts pods with a user namespace (`CheckProcMountBaseline` and
//! `CheckProcMountRestricted`, check_procMount_*.go).

use super::{Check, Failure, Waiver, failure};
use crate::plugins::pod_security::subject::{Subject, culprits, quoted, values};

const HELP: &str = "Remove procMount.";

pub(super) const BASELINE: Check = Check::baseline("procMount", inspect, HELP).waived_for(Waiver::UserNamespace);
pub(super) const RESTRICTED: Check =
    Check::restricted("procMount_restricted", inspect, HELP).since(35).replacing(&BASELINE);

fn inspect(subject: &Subject) -> Option<Failure> {
    let offences = subject.containers().filter_map(|container| {
        let kind = container.context()["procMount"].as_str().filter(|kind| *kind != "Default")?;
        Some(container.offence("/securityContext/procMount", format_args!("mounts /proc as {kind}")).of(kind))
    });
    failure("procMount", offences, |offences| {
        format!("{} must not set securityContext.procMount to {}", culprits(offences), quoted(&values(offences)))
    })
}
