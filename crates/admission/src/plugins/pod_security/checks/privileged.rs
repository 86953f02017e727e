//! No container is privileged (`CheckPrivileged`, check_privileged.go).

use super::{Check, Failure, failure};
use crate::plugins::pod_security::subject::{Subject, culprits};

pub(super) const CHECK: Check = Check::baseline(
    "privileged",
    inspect,
    "Remove privileged. If the workload needs it, as a driver does, it needs a namespace at the privileged level.",
);

fn inspect(subject: &Subject) -> Option<Failure> {
    let containers = subject.containers().filter(|container| container.context()["privileged"].is_true());
    let offences = containers.map(|container| container.offence("/securityContext/privileged", "runs privileged"));
    failure("privileged", offences, |offences| {
        format!("{} must not set securityContext.privileged=true", culprits(offences))
    })
}
