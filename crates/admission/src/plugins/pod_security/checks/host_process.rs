//! No Windows container sets `hostProcess` (`CheckWindowsHostProcess`, check_windowsHostProcess.go).

use super::{Check, Failure, failure};
use crate::plugins::pod_security::subject::{Subject, culprits};

pub(super) const CHECK: Check = Check::baseline(
    "windowsHostProcess",
    inspect,
    "Remove hostProcess. If the workload needs it, it needs a namespace at the privileged level.",
);

fn inspect(subject: &Subject) -> Option<Failure> {
    let holders = subject.holders().filter(|holder| holder.context()["windowsOptions"]["hostProcess"].is_true());
    let offences =
        holders.map(|holder| holder.offence("/securityContext/windowsOptions/hostProcess", "runs as a host process"));
    failure("hostProcess", offences, |offences| {
        format!("{} must not set securityContext.windowsOptions.hostProcess=true", culprits(offences))
    })
}
