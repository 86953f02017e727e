//! The sysctls that a kubelet lets a pod set (pkg/kubelet/sysctl), and that the kernel then takes.

use podfate_data::Pointer;
use podfate_data::go::Quoted;
use podfate_finding::{Finding, Id, Remedy, Severity};

use super::launch::{Launch, Need, Start};
use super::node::Node;
use super::users;

/// The safe sysctls, each with the minor version from which every kubelet allows it (safe_sysctls.go).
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

/// The prefixes of namespaced sysctls, each with its Linux namespace and the pod's field that shares the host's
/// (k8s.io/component-helpers/node/util/sysctl/namespace.go).
const NAMESPACED: [(&str, &str, &str); 5] = [
    ("net.", "net", "hostNetwork"),
    ("kernel.shm", "ipc", "hostIPC"),
    ("kernel.msg", "ipc", "hostIPC"),
    ("kernel.sem", "ipc", "hostIPC"),
    ("fs.mqueue.", "ipc", "hostIPC"),
];

/// Prefixes that the kubelet takes for namespaced, though in a pod's network namespace Linux hides these sysctls or
/// makes them read-only (net/core/sysctl_net_core.c, net/ipv4/sysctl_net_ipv4.c and
/// net/netfilter/nf_conntrack_standalone.c).
const HOST_ONLY: [&str; 24] = [
    "net.core.bpf_jit_",
    "net.core.busy_",
    "net.core.default_qdisc",
    "net.core.dev_weight",
    "net.core.flow_limit_",
    "net.core.max_skb_frags",
    "net.core.message_",
    "net.core.netdev_",
    "net.core.rmem_",
    "net.core.rps_sock_flow_entries",
    "net.core.wmem_",
    "net.ipv4.inet_peer_",
    "net.ipv4.neigh.default.",
    "net.ipv4.route.gc_",
    "net.ipv4.route.max_size",
    "net.ipv4.tcp_low_latency",
    "net.ipv4.tcp_max_orphans",
    "net.ipv4.tcp_mem",
    "net.ipv4.udp_mem",
    "net.ipv6.neigh.default.",
    "net.netfilter.nf_conntrack_buckets",
    "net.netfilter.nf_conntrack_expect_max",
    "net.netfilter.nf_conntrack_max",
    "net.nf_conntrack_max",
];

const INT: i64 = i32::MAX as i64;
const PORT: i64 = u16::MAX as i64;

/// Sysctls that hold numbers: how many, and the least and the most that Linux takes.
const NUMERIC: [(&str, usize, i64, i64); 23] = [
    ("fs.mqueue.msg_max", 1, 1, 1 << 16),
    ("fs.mqueue.msgsize_max", 1, 128, 16 << 20),
    ("kernel.msgmax", 1, 0, INT),
    ("kernel.msgmnb", 1, 0, INT),
    ("kernel.sem", 4, -INT, INT),
    ("kernel.shm_rmid_forced", 1, 0, 1),
    ("kernel.shmall", 1, 0, i64::MAX),
    ("kernel.shmmax", 1, 0, i64::MAX),
    ("kernel.shmmni", 1, 0, 1 << 24),
    ("net.core.somaxconn", 1, 0, INT),
    ("net.ipv4.ip_forward", 1, -INT, INT),
    ("net.ipv4.ip_local_port_range", 2, 1, PORT),
    ("net.ipv4.ip_unprivileged_port_start", 1, 0, PORT),
    ("net.ipv4.ping_group_range", 2, 0, u32::MAX as i64 - 1),
    ("net.ipv4.tcp_fin_timeout", 1, -INT, INT),
    ("net.ipv4.tcp_keepalive_intvl", 1, -INT, INT),
    ("net.ipv4.tcp_keepalive_probes", 1, 0, 255),
    ("net.ipv4.tcp_keepalive_time", 1, -INT, INT),
    ("net.ipv4.tcp_max_syn_backlog", 1, -INT, INT),
    ("net.ipv4.tcp_rmem", 3, 1, INT),
    ("net.ipv4.tcp_syncookies", 1, 0, 255),
    ("net.ipv4.tcp_tw_reuse", 1, 0, 2),
    ("net.ipv4.tcp_wmem", 3, 1, INT),
];

/// Words in the names of the few namespaced sysctls that hold text or a mask. The others hold numbers.
const TEXTUAL: [&str; 12] = [
    "congestion_control",
    "_key",
    "_mask",
    "_bitmap",
    "nf_log",
    "stable_secret",
    "cookie_hmac_alg",
    "mptcp.",
    "_ports",
    "_qdisc",
    "rds.",
    "smc.",
];
/// Where a new network namespace starts its `ip_local_port_range`.
const FIRST_LOCAL_PORT: i64 = 32768;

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
        if !launch.has_own_kernel() {
            let place = Pointer::new("/spec/securityContext/sysctls").index(index).key("value");
            value(launch, &name, sysctl["value"].str(), place.clone());
            in_context(launch, &name, sysctl["value"].str(), place);
        }
        match NAMESPACED.iter().find(|(start, ..)| name.starts_with(start)) {
            None => {
                launch.findings.push(everywhere("allowlisted", "It is a setting of the whole node, so set it there."))
            }
            Some((_, namespace, field)) if spec[*field].is_true() => {
                let why = format!("allowed with host {namespace} enabled");
                launch.findings.push(everywhere(&why, &format!("Set it on the node, or turn {field} off.")));
            }
            Some(_) if HOST_ONLY.iter().any(|start| name.starts_with(start)) && !launch.has_own_kernel() => {
                let words = format!("Linux lets no pod set {name}, even where the kubelet allows it");
                launch.refuse(Id::SysctlForbidden, &words, path, "It is a setting of the whole node, so set it there.");
            }
            Some(_)
                if SAFE.iter().any(|(safe, since)| *safe == name && launch.site.cluster.release().since(*since)) => {}
            Some(_) => require_listed(launch, &name, path, words("allowlisted")),
        }
    }
}

/// The runtime writes the value to `/proc/sys`, and makes no sandbox if the kernel refuses it.
fn value(launch: &mut Launch, name: &str, value: &str, path: Pointer) {
    if is_valid(name, value) {
        return;
    }
    if name.starts_with("net.ipv6.conf.") {
        let message = format!("{name} takes a number, and Linux either refuses {} or ignores it", Quoted(value));
        return launch
            .findings
            .push(Finding::warning(Id::SysctlForbidden, message).at(path, "").help("Write 0 or 1 for a switch."));
    }
    let spaced = value.split(['-', ',', ':', ' ']).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
    let is_cure = spaced.contains(' ') && is_valid(name, &spaced) && count_of(name) == Some(spaced.split(' ').count());
    let words = format!("the kernel refuses {} for {name}: invalid argument", Quoted(value));
    let help = "Write it as sysctl prints it: plain numbers within its range, with spaces between them.";
    launch.refuse(Id::SysctlForbidden, &words, path, help).remedy = is_cure.then(|| Remedy::Set(spaced.into()));
}

/// Values that the kernel refuses because of the pod's other settings (`ipv4_privileged_ports`, `ipv4_local_port_range`
/// and `ipv4_ping_group_range`, net/ipv4/sysctl_net_ipv4.c).
fn in_context(launch: &mut Launch, name: &str, value: &str, path: Pointer) {
    let (spec, mut numbers) = (launch.spec(), value.split_ascii_whitespace().filter_map(number));
    let other = |wanted: &str| {
        let found = spec["securityContext"]["sysctls"].items().iter().find(|it| dotted(it["name"].str()) == wanted)?;
        found["value"].str().split_ascii_whitespace().next().and_then(number)
    };
    let words = format!("the kernel refuses {} for {name}: invalid argument", Quoted(value));
    match (name, numbers.next(), numbers.next()) {
        ("net.ipv4.ip_unprivileged_port_start", Some(start @ ..=PORT), _)
            if start > other("net.ipv4.ip_local_port_range").unwrap_or(FIRST_LOCAL_PORT) =>
        {
            launch.refuse(Id::SysctlForbidden, &words, path, "Keep it at or below the start of ip_local_port_range.");
        }
        // runc writes sysctls in no fixed order, and containerd 2 adds an ip_unprivileged_port_start of 0.
        ("net.ipv4.ip_local_port_range", Some(1..1024), _) => {
            let message = format!("{words}, unless the runtime happens to lower ip_unprivileged_port_start first");
            launch
                .findings
                .push(Finding::warning(Id::SysctlForbidden, message).at(path, "").help("Start at 1024 or above."));
        }
        ("net.ipv4.ping_group_range", _, Some(last)) if spec["hostUsers"].is_false() => {
            users::mapped(launch, &last.into(), path)
        }
        _ => {}
    }
}

fn count_of(name: &str) -> Option<usize> {
    NUMERIC.iter().find(|(known, ..)| *known == name).map(|(_, count, ..)| *count)
}

fn is_valid(name: &str, value: &str) -> bool {
    if name == "net.ipv4.ip_local_reserved_ports" {
        let port = |text| number(text).filter(|port| (0..=PORT).contains(port));
        return value.trim().split(',').filter(|range| !range.is_empty()).all(|range| {
            let (low, high) = range.split_once('-').unwrap_or((range, range));
            port(low).zip(port(high)).is_some_and(|(low, high)| low <= high)
        });
    }
    let Some((_, count, least, most)) = NUMERIC.iter().find(|(known, ..)| *known == name) else {
        let is_numeric = NAMESPACED.iter().any(|(start, ..)| name.starts_with(start))
            && !TEXTUAL.iter().any(|word| name.contains(word));
        return !is_numeric || value.split_ascii_whitespace().next().is_none_or(|first| number(first).is_some());
    };
    // The kernel ignores what follows the last number that it needs.
    let numbers: Option<Vec<i64>> = value.split_ascii_whitespace().take(*count).map(number).collect();
    numbers.is_some_and(|numbers| {
        numbers.iter().all(|number| (least..=most).contains(&number))
            && (name != "net.ipv4.ip_local_port_range" || numbers.is_sorted())
    })
}

/// As C writes numbers (`proc_get_long`, Linux's kernel/sysctl.c).
fn number(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let (radix, digits) = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(digits) => (16, digits),
        None => (if digits.starts_with('0') { 8 } else { 10 }, digits),
    };
    let size = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    Some(sign * i64::try_from(size).unwrap_or(i64::MAX))
}

/// An unsafe sysctl needs the kubelet's `allowedUnsafeSysctls` (allowlist.go).
fn require_listed(launch: &mut Launch, name: &str, path: Pointer, words: String) {
    let covers = |listed: &String| {
        dotted(listed).strip_suffix('*').map_or(dotted(listed) == name, |start| name.starts_with(start))
    };
    let ask = |node: &Node| match &node.facts.kubelet.allowed_unsafe_sysctls {
        Some(allowed) if allowed.iter().any(covers) => Start::Works,
        Some(_) => Start::Fails(Id::SysctlForbidden, words.clone()),
        None => Start::Unknown,
    };
    let statement = format!("the kubelet allows the unsafe sysctl {name}, which by default it does not");
    let earlier = launch.findings.len();
    launch.require(Need::new(statement, path), ask, |_, _| {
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
