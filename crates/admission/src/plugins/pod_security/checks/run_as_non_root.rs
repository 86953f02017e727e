//! `runAsNonRoot` is true, in each container or in the pod (`CheckRunAsNonRoot`, check_runAsNonRoot.go).

use podfate_finding::Remedy;

use super::{Check, Failure, Waiver, failure};
use crate::plugins::pod_security::subject::{Holder, Subject, culprits};

pub(super) const CHECK: Check = Check::restricted(
    "runAsNonRoot",
    inspect,
    "Set securityContext.runAsNonRoot to true on the pod. If the image's user is root or a name, set runAsUser too.",
)
.waived_for(Waiver::UserNamespace);

fn inspect(subject: &Subject) -> Option<Failure> {
    let promise = |holder: &Holder| holder.context()["runAsNonRoot"].as_bool();
    let offence = |holder: Holder| {
        holder.offence("/securityContext/runAsNonRoot", "may run as root").cured_by(Remedy::Set(true.into()))
    };
    let refusing: Vec<_> = subject.holders().filter(|holder| promise(holder) == Some(false)).map(offence).collect();
    let silent = subject.containers().filter(|container| promise(container).or(promise(&subject.spec())).is_none());
    // Containers that leave the field unset are reported only if nothing sets it to false.
    failure("runAsNonRoot != true", refusing.iter().cloned().chain(silent.map(offence)), |all| {
        if refusing.is_empty() {
            format!("pod or {} must set securityContext.runAsNonRoot=true", culprits(all))
        } else {
            format!("{} must not set securityContext.runAsNonRoot=false", culprits(&refusing))
        }
    })
}
