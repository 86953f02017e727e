//! `allowPrivilegeEscalation` must be false (`CheckAllowPrivilegeEscalation`, check_allowPrivilegeEscalation.go).

use podfate_finding::Remedy;

use super::{Check, Failure, Waiver, failure};
use crate::plugins::pod_security::subject::{Subject, culprits};

pub(super) const CHECK: Check =
    Check::restricted("allowPrivilegeEscalation", inspect, "Set securityContext.allowPrivilegeEscalation to false.")
        .since(8)
        .waived_for(Waiver::Windows);

fn inspect(subject: &Subject) -> Option<Failure> {
    let containers =
        subject.containers().filter(|container| !container.context()["allowPrivilegeEscalation"].is_false());
    let offences = containers.map(|container| {
        let offence = container.offence("/securityContext/allowPrivilegeEscalation", "allows privilege escalation");
        offence.cured_by(Remedy::Set(false.into()))
    });
    failure("allowPrivilegeEscalation != false", offences, |offences| {
        format!("{} must set securityContext.allowPrivilegeEscalation=false", culprits(offences))
    })
}
