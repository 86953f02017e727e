//! The sysctls that a kubelet lets a pod set.

use podfate_data::Pointer;
use podfate_data::go::Quoted;
use podfate_finding::{Finding, Id, Severity};

use super::{Launch, Need, Node, Start};

/// Each with the minor version from which every kubelet allows it.
const SAFE: [(&str, u8); 14] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
    ("net.ipv4.tcp_slow_start_after_idle", 37),
    ("net.ipv4.tcp_notsent_lowat", 37),
];

/// The starts of the names that belong to a namespace of the pod: its name, and the field that shares the host's.
const NAMESPACED: [(&str, &str, &str); 5] = [
    ("net.", "net", "hostNetwork"),
    ("kernel.shm", "ipc", "hostIPC"),
    ("kernel.msg", "ipc", "hostIPC"),
    ("kernel.sem", "ipc", "hostIPC"),
    ("fs.mqueue.", "ipc", "hostIPC"),
];

pub(super) fn check(launch: &mut Launch) {
    let spec = launch.spec();
    for (index, sysctl) in spec["securityContext"]["sysctls"].items().iter().enumerate() {
        let (name, path) =
            (dotted(sysctl["name"].str()), Pointer::new("/spec/securityContext/sysctls").index(index).key("name"));
        let words = |why: &str| format!("forbidden sysctl: {} not {why}", Quoted(&name));
        let everywhere = |why: &str, help: &str| {
            Finding::error(Id::SysctlForbidden, format!("the pod starts on no node: {}", words(why)))
                .at(path.clone(), "")
                .help(help)
        };
        match NAMESPACED.iter().find(|(start, ..)| name.starts_with(start)) {
            None => {
                launch.findings.push(everywhere("allowlisted", "It is a setting of the whole node, so set it there."))
            }
            Some((_, namespace, field)) if spec[*field].is_true() => {
                let why = format!("allowed with host {namespace} enabled");
                launch.findings.push(everywhere(&why, &format!("Set it on the node, or turn {field} off.")));
            }
            Some(_)
                if SAFE.iter().any(|(safe, since)| *safe == name && launch.site.cluster.release().since(*since)) => {}
            Some(_) => require_listed(launch, &name, path, words("allowlisted")),
        }
    }
}

fn require_listed(launch: &mut Launch, name: &str, path: Pointer, words: String) {
    let covers = |listed: &String| {
        dotted(listed).strip_suffix('*').map_or(dotted(listed) == name, |start| name.starts_with(start))
    };
    let ask = |node: &Node| match &node.facts.allowed_unsafe_sysctls {
        Some(allowed) if allowed.iter().any(covers) => Start::Works,
        Some(_) => Start::Fails(Id::SysctlForbidden, words.clone()),
        None => Start::Unknown,
    };
    let statement = format!("the kubelet allows the unsafe sysctl {name}, which by default it does not");
    let earlier = launch.findings.len();
    launch.require(Need { statement, path }, ask, |_, _| {
        format!("Add {name} to the kubelet's allowedUnsafeSysctls, or drop it.")
    });
    for finding in &mut launch.findings[earlier..] {
        finding.severity = finding.severity.min(Severity::Warning);
    }
}

/// A name may use slashes between its parts, and then has dots within them.
fn dotted(name: &str) -> String {
    let has_slashes = name.chars().find(|c| matches!(c, '.' | '/')) == Some('/');
    let swap = |c| match c {
        '.' if has_slashes => '/',
        '/' if has_slashes => '.',
        other => other,
    };
    name.chars().map(swap).collect()
}
