//! The narrowest SecurityContextConstraints that admit one pod, for its ServiceAccount alone.

use std::collections::BTreeSet;

use podfate_addons::openshift::{self, REQUIRED_SCC, SCC};
use podfate_admission::plugins::security_context::checks::{spelled, volume_kind};
use podfate_cluster::Cluster;
use podfate_data::pod::containers;
use podfate_data::{Value, map};

use super::{Grant, account, role_to_use, who_gains};

/// An SCC's switches, with what each opens.
const SWITCHES: [(&str, &str); 7] = [
    ("allowPrivilegedContainer", "privileged containers, which own their node"),
    ("allowHostDirVolumePlugin", "any of the node's files"),
    ("allowHostPID", "the node's processes"),
    ("allowHostIPC", "the node's IPC"),
    ("allowHostNetwork", "the node's network"),
    ("allowHostPorts", "any host port"),
    ("allowPrivilegeEscalation", "privilege escalation"),
];
const LISTS: [(&str, &str); 5] = [
    ("allowedCapabilities", "the capability"),
    ("defaultAddCapabilities", "the capability"),
    ("allowedUnsafeSysctls", "the sysctl"),
    ("seccompProfiles", "the seccomp profile"),
    ("volumes", "volumes of the kind"),
];

/// Binds one of the cluster's SCCs if that opens no more than the pod needs, and else a new one called `name`.
pub(super) fn add(cluster: &Cluster, grant: &mut Grant, name: &str, pod: &Value) {
    let (namespace, account) = (pod.namespace(), account(pod));
    let (tailored, admitting) = (tailored(cluster, name, pod), openshift::admitting(cluster, pod));
    let needed = powers(&tailored);
    let existing = match pod.annotations()[REQUIRED_SCC].str() {
        "" => admitting.iter().find(|scc| powers(scc).is_subset(&needed)),
        required => match admitting.iter().find(|scc| scc.name() == required) {
            None => {
                return grant.withheld.push(format!("the pod requires the SCC {required}, which does not admit it"));
            }
            found => found,
        },
    };
    let scc = existing.unwrap_or(&tailored);
    let binding = format!("scc:{}:{account}", scc.name());
    let objects = role_to_use(&SCC.group, "securitycontextconstraints", scc.name(), &binding, namespace, account);
    if objects.iter().all(|object| grant.objects.contains(object)) {
        return;
    }
    grant.objects.extend(existing.is_none().then(|| tailored.clone()).into_iter().chain(objects));

    let mut opened = Vec::from_iter(powers(scc).into_iter().filter(|power| power != OTHER_USERS));
    opened.extend(users(scc));
    let wider = admitting.first().filter(|_| existing.is_none());
    grant.opens.push(format!(
        "ServiceAccount {namespace}/{account} may use the SCC {}{}{}. {}{}",
        scc.name(),
        if opened.is_empty() { "" } else { ", and so run pods with: " },
        opened.join(", "),
        who_gains(namespace, account),
        wider
            .map(|wider| format!(" The cluster's {} admits it too, but allows more.", wider.name()))
            .unwrap_or_default(),
    ));
}

const OTHER_USERS: &str = "users and groups outside the project's range";

/// What `scc` allows beyond `restricted-v2`, in words.
fn powers(scc: &Value) -> BTreeSet<String> {
    let (base, user) = (openshift::restricted(), &scc["runAsUser"]);
    let is_on = |switch: &str| scc[switch].as_bool().unwrap_or(switch == "allowPrivilegeEscalation");
    let switches = SWITCHES.into_iter().filter(|(switch, _)| is_on(switch)).map(|(_, words)| words);
    let may_be_root =
        user["type"] == "RunAsAny" || ["uid", "uidRangeMin"].iter().any(|id| user[*id].as_int() == Some(0));
    let strategies = [
        (may_be_root, "root"),
        (*user != base["runAsUser"] || scc["fsGroup"] != base["fsGroup"], OTHER_USERS),
        (scc["seLinuxContext"] != base["seLinuxContext"], "another SELinux label"),
        (!scc.has("volumes"), "volumes of any kind"),
    ];
    let strategies = strategies.into_iter().filter(|(holds, _)| *holds).map(|(_, words)| words);
    let mut powers = BTreeSet::from_iter(switches.chain(strategies).map(str::to_owned));
    for (list, noun) in LISTS {
        let is_new = |name: &&str| !["hostPath", "image"].contains(name) && !base[list].strs().any(|own| own == *name);
        powers.extend(scc[list].strs().filter(is_new).map(|name| format!("{noun} {name}")));
    }
    powers
}

/// The users and groups that `scc` allows in place of the project's.
fn users(scc: &Value) -> Vec<String> {
    let (user, group) = (&scc["runAsUser"], &scc["fsGroup"]);
    let users = match user["type"].str() {
        "RunAsAny" => Some("any user".into()),
        "MustRunAsNonRoot" => Some("any user but root".into()),
        "MustRunAs" => Some(format!("the user {}", user["uid"])),
        _ => user.get("uidRangeMin").map(|min| format!("the users {min} to {}", user["uidRangeMax"])),
    };
    let groups = match group["ranges"].items() {
        _ if group["type"] != "MustRunAs" => Some("any fsGroup".into()),
        ranges => ranges.first().map(|range| format!("the fsGroup {}", range["min"])),
    };
    users.into_iter().chain(groups).collect()
}

/// `restricted-v2`, opened where it refuses `pod`.
fn tailored(cluster: &Cluster, name: &str, pod: &Value) -> Value {
    let (mut scc, spec) = (openshift::restricted(), &pod["spec"]);
    let any = map! { "type" => "RunAsAny" };
    for fault in openshift::faults(cluster, &scc, pod) {
        let (rule, value) =
            (fault.rule.as_str().trim_start_matches('/'), fault.path.find(pod).unwrap_or(Value::null()));
        let item = match rule {
            "allowedCapabilities" => Some(value.clone()),
            "allowedUnsafeSysctls" => Some(value["name"].clone()),
            "seccompProfiles" => spelled(value).map(Value::from).or_else(|| value.as_str().map(Value::from)),
            "volumes" => volume_kind(value).map(|(kind, _)| kind.into()),
            _ => {
                scc.set(rule, opened_for(rule, spec));
                (rule == "allowHostDirVolumePlugin").then(|| "hostPath".into())
            }
        };
        let list = if rule == "allowHostDirVolumePlugin" { "volumes" } else { rule };
        if let Some(item) = item.filter(|item| !scc[list].items().contains(item)) {
            scc.entry(list).push(item);
        }
    }
    // What works on the node needs its image's user, and root needs the capabilities that it has by default.
    let contexts = || containers(spec).map(|container| &container.fields["securityContext"]);
    let is_privileged = scc["allowPrivilegedContainer"].is_true();
    if is_privileged || scc["allowHostDirVolumePlugin"].is_true() {
        if !spec["securityContext"].has("runAsUser") && !contexts().all(|context| context.has("runAsUser")) {
            scc.set("runAsUser", &any);
        }
        scc.set("fsGroup", &any);
    }
    let adds = |name: &str| contexts().any(|context| context["capabilities"]["add"].strs().any(|added| added == name));
    if is_privileged || adds("ALL") || adds("CAP_SYS_ADMIN") || powers(&scc).contains("root") {
        scc.set("allowPrivilegeEscalation", true);
        scc.remove("requiredDropCapabilities");
    }
    scc.set("metadata", map! { "name" => name });
    scc
}

/// The strategy or switch `rule`, such that it allows what the pod has.
fn opened_for(rule: &str, spec: &Value) -> Value {
    let (shared, any) = (&spec["securityContext"], map! { "type" => "RunAsAny" });
    let user = |context: &Value| context["runAsUser"].as_int().or(shared["runAsUser"].as_int());
    let users = Vec::from_iter(containers(spec).map(|container| user(&container.fields["securityContext"])));
    let (min, max) = (users.iter().flatten().min().copied(), users.iter().flatten().max().copied());
    match (rule, min.zip(max)) {
        // A container that names no user gets the lowest, which must not make it root.
        ("runAsUser", Some((0, _))) if users.iter().any(|user| *user != Some(0)) => any,
        ("runAsUser", Some((min, max))) if min == max => map! { "type" => "MustRunAs", "uid" => min },
        ("runAsUser", Some((min, max))) => {
            map! { "type" => "MustRunAsRange", "uidRangeMax" => max, "uidRangeMin" => min }
        }
        ("fsGroup", _) => {
            let only = map! { "max" => &shared["fsGroup"], "min" => &shared["fsGroup"] };
            map! { "ranges" => vec![only], "type" => "MustRunAs" }
        }
        ("runAsUser" | "seLinuxContext", _) => any,
        _ => true.into(),
    }
}
