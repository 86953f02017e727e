//! No `hostNetwork`, `hostPID` or `hostIPC` (`CheckHostNamespaces`, check_hostNamespaces.go).

use super::{Check, Failure, failure};
use crate::plugins::pod_security::subject::Subject;

pub(super) const CHECK: Check = Check::baseline(
    "hostNamespaces",
    inspect,
    "Remove the field. If the workload needs it, it needs a namespace at the privileged level.",
);

const SHARED: [(&str, &str); 3] = [("hostNetwork", "network"), ("hostPID", "processes"), ("hostIPC", "IPC namespace")];

fn inspect(subject: &Subject) -> Option<Failure> {
    let spec = subject.spec();
    let offences = SHARED.into_iter().filter(|(field, _)| spec.fields[*field].is_true()).map(|(field, what)| {
        spec.offence(&format!("/{field}"), format_args!("shares the node's {what} ({field})")).of(field)
    });
    failure("host namespaces", offences, |offences| {
        offences.iter().map(|offence| format!("{}=true", offence.value)).collect::<Vec<_>>().join(", ")
    })
}
