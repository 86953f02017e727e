//! `runAsUser` is not 0 (`CheckRunAsUser`, check_runAsUser.go).

use super::{Check, Failure, Waiver, failure};
use crate::plugins::pod_security::subject::{Subject, culprits};

pub(super) const CHECK: Check =
    Check::restricted("runAsUser", inspect, "Set runAsUser to a user that the image can run as, or remove it.")
        .since(23)
        .waived_for(Waiver::UserNamespace);

fn inspect(subject: &Subject) -> Option<Failure> {
    let holders = subject.holders().filter(|holder| holder.context()["runAsUser"].as_int() == Some(0));
    let offences = holders.map(|holder| holder.offence("/securityContext/runAsUser", "runs as user 0"));
    failure("runAsUser=0", offences, |offences| format!("{} must not set runAsUser=0", culprits(offences)))
}
