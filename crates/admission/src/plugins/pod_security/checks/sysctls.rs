//! Only safe sysctls may be set (`CheckSysctls`, check_sysctls.go).

use super::{Check, Failure, failure, is_allowed};
use crate::plugins::pod_security::subject::Subject;

pub(super) const CHECK: Check = Check::baseline(
    "sysctls",
    inspect,
    "Remove it. If the workload needs it, it needs a namespace at the privileged level.",
);

pub(super) const SAFE: [(&str, u32); 14] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
    ("net.ipv4.tcp_notsent_lowat", 37),
    ("net.ipv4.tcp_slow_start_after_idle", 37),
];

/// Whether Kubernetes 1.`minor` counts the setting as safe.
pub(in crate::plugins) fn is_safe_sysctl(name: &str, minor: u32) -> bool {
    is_allowed(&SAFE, name, minor)
}

fn inspect(subject: &Subject) -> Option<Failure> {
    let spec = subject.spec();
    let names = spec.context()["sysctls"].items().iter().map(|sysctl| sysctl["name"].str()).enumerate();
    let offences = names.filter(|(_, name)| !is_safe_sysctl(name, subject.rules)).map(|(index, name)| {
        spec.offence(&format!("/securityContext/sysctls/{index}"), format_args!("sets the sysctl {name}")).of(name)
    });
    failure("forbidden sysctls", offences, |offences| {
        offences.iter().map(|offence| offence.value.as_str()).collect::<Vec<_>>().join(", ")
    })
}
