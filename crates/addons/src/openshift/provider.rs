//! One SCC's defaults and checks (`simpleProvider`, sccmatching/provider.go).

use podfate_admission::plugins::security_context::defaults::{fill, fill_capabilities};
use podfate_admission::plugins::security_context::{Fault, Review, checks, in_ranges};
use podfate_data::go::Quoted;
use podfate_data::pod::{SECCOMP_POD, SECCOMP_PREFIX, containers, each_container_mut};
use podfate_data::{Pointer, ServerVersion, Value, map};

use super::constraint::allows_volume;
use super::project::{Block, Project};

/// The sysctls that need no permission, each with its first version of Kubernetes (sysctl/mustmatchpatterns.go).
pub(super) const SAFE_SYSCTLS: [(&str, u8); 12] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.ip_local_reserved_ports", 34),
    ("net.ipv4.tcp_rmem", 34),
    ("net.ipv4.tcp_wmem", 34),
];
/// From this version, kube-apiserver quotes a bad value as JSON rather than in Go's syntax.
const JSON_VALUES_SINCE: u8 = 34;
/// Host ports are repeated under only so many containers of a list, so that the message does not grow by the square.
const MOST_REPEATS: usize = 16;

/// The result of trying one SCC on a pod.
pub(super) struct Attempt {
    /// The SCC, with the project's ranges where it has none of its own.
    pub(super) scc: Value,
    /// The pod with the SCC's defaults.
    pub(super) result: Value,
    /// In the server's order, and with its repeats.
    pub(super) faults: Vec<Fault>,
}

impl Attempt {
    pub(super) fn new(scc: &Value, project: &Project, pod: &Value, release: &ServerVersion) -> Attempt {
        let scc = within(scc, project);
        let result = with_defaults(&scc, pod);
        let of_pod = [groups, seccomp, se_linux, host_namespaces, user_namespace, sysctls, volumes];
        let of_container = [user, se_linux, seccomp, privileges, host_access, checks::hardening];
        let faults = Review::new(&scc, "", naming, &result, release).run(&of_pod, &of_container);
        Attempt { scc, result, faults }
    }
}

/// OpenShift leaves `spec` and `securityContext` out of a container's paths.
fn naming(review: &Review) -> String {
    let name = review.policy.name();
    match review.container {
        Some(container) => format!("provider {name}: .{}[{}]", container.list, container.index),
        None => format!("provider {name}: .spec.securityContext"),
    }
}

fn within(scc: &Value, project: &Project) -> Value {
    let (mut filled, range) = (scc.clone(), |&(min, max): &Block| map! { "max" => max, "min" => min });
    if scc["runAsUser"]["type"] == "MustRunAsRange" {
        filled.entry("runAsUser").set_default("uidRangeMin", project.uids.0);
        filled.entry("runAsUser").set_default("uidRangeMax", project.uids.1);
    }
    if scc["seLinuxContext"]["type"] == "MustRunAs" && scc["seLinuxContext"]["seLinuxOptions"]["level"].is_empty() {
        filled.entry("seLinuxContext").entry("seLinuxOptions").set("level", &project.level);
    }
    let blocks = [("fsGroup", &[project.fs_groups][..]), ("supplementalGroups", &project.supplemental_groups[..])];
    for (field, blocks) in blocks {
        if scc[field]["type"] == "MustRunAs" && scc[field]["ranges"].is_empty() {
            filled.entry(field).set("ranges", blocks.iter().map(range).collect::<Value>());
        }
    }
    filled
}

fn with_defaults(scc: &Value, pod: &Value) -> Value {
    let (mut result, annotations) = (pod.clone(), pod.annotations());
    let if_fixed = |field: &str| Some(&scc[field]).filter(|strategy| strategy["type"] == "MustRunAs");
    let first_group = |field: &str| if_fixed(field).map(|strategy| Value::from(strategy["ranges"][0]["min"].int()));
    let spec = result.entry("spec");
    fill(spec, "supplementalGroups", first_group("supplementalGroups").map(|id| vec![id].into()));
    fill(spec, "fsGroup", first_group("fsGroup"));
    let label = if_fixed("seLinuxContext").map(|strategy| strategy["seLinuxOptions"].entries().iter());
    let parts = label.map(|parts| parts.filter(|(_, part)| !part.is_empty()).cloned());
    fill(spec, "seLinuxOptions", parts.map(|parts| parts.collect::<podfate_data::Map>().into()));
    let inherited = spec["securityContext"].clone();
    each_container_mut(spec, |container| {
        fill_container(scc, &inherited, container);
        if let Some(profile) = annotations.get(&format!("{SECCOMP_PREFIX}{}", container["name"].str())) {
            set_seccomp(container, profile.str());
        }
    });
    let annotated = Some(annotations[SECCOMP_POD].str().to_owned()).filter(|profile| !profile.is_empty());
    let default = || scc["seccompProfiles"].strs().find(|profile| *profile != "*").map(str::to_owned);
    let profile = annotated.or_else(|| checks::spelled(&inherited["seccompProfile"])).or_else(default);
    if let Some(profile) = profile.filter(|profile| !profile.is_empty()) {
        set_seccomp(spec, &profile);
        result.entry("metadata").entry("annotations").set(SECCOMP_POD, profile);
    }
    result
}

/// Makes the holder's field say what an annotation says.
fn set_seccomp(holder: &mut Value, profile: &str) {
    let field = match (profile, profile.strip_prefix("localhost/")) {
        ("unconfined", _) => map! { "type" => "Unconfined" },
        ("runtime/default" | "docker/default", _) => map! { "type" => "RuntimeDefault" },
        (_, Some(path)) if !path.is_empty() => map! { "localhostProfile" => path, "type" => "Localhost" },
        _ => return,
    };
    holder.entry("securityContext").set("seccompProfile", field);
}

fn fill_container(scc: &Value, inherited: &Value, container: &mut Value) {
    let strategy = &scc["runAsUser"];
    let default = match strategy["type"].str() {
        "MustRunAs" => strategy.get("uid"),
        "MustRunAsRange" => strategy.get("uidRangeMin"),
        _ => None,
    };
    fill(container, "runAsUser", default.filter(|_| !inherited.has("runAsUser")).cloned());
    let user = container["securityContext"]["runAsUser"].as_int().or(inherited["runAsUser"].as_int());
    let is_non_root = user.map_or(strategy["type"] == "MustRunAsNonRoot", |user| user > 0);
    fill(container, "runAsNonRoot", (is_non_root && !inherited.has("runAsNonRoot")).then(|| true.into()));
    fill_capabilities(scc, container);
    fill(container, "readOnlyRootFilesystem", scc["readOnlyRootFilesystem"].is_true().then(|| true.into()));

    // Validation refuses `allowPrivilegeEscalation: false` beside either of these.
    let context = &container["securityContext"];
    let escalates =
        context["privileged"].is_true() || context["capabilities"]["add"].strs().any(|name| name == "CAP_SYS_ADMIN");
    let default = scc.get("defaultAllowPrivilegeEscalation").filter(|default| !escalates && !default.is_null());
    fill(container, "allowPrivilegeEscalation", default.cloned());
    fill(container, "allowPrivilegeEscalation", scc["allowPrivilegeEscalation"].is_false().then(|| false.into()));
}

fn groups(review: &mut Review) {
    for (field, noun) in [("fsGroup", "fsGroup"), ("supplementalGroups", "supplemental group")] {
        let (strategy, stated) = (&review.rules[field], review.own(field));
        let ids: Vec<_> = stated.as_int().into_iter().chain(stated.items().iter().map(Value::int)).collect();
        let is_refused =
            |(_, id): &(usize, &i64)| strategy["type"] == "MustRunAs" && !in_ranges(&strategy["ranges"], **id);
        for (index, id) in ids.iter().enumerate().filter(is_refused) {
            let all = Vec::from_iter(ids.iter().map(i64::to_string));
            let all = match review.release.since(JSON_VALUES_SINCE) {
                true => format!("[{}]", all.join(",")),
                false => format!("[]int64{{{}}}", all.join(", ")),
            };
            let words = review.invalid(field, all, format_args!("{id} is not an allowed group"));
            let path = review.in_context(field);
            let path = if stated.as_list().is_some() { path.index(index) } else { path };
            review.fault(path, field, format_args!("has the {noun} {id}"), words);
        }
    }
}

fn user(review: &mut Review) {
    let (strategy, (id, path)) = (&review.rules["runAsUser"], review.effective("runAsUser"));
    let [uid, min, max] = ["uid", "uidRangeMin", "uidRangeMax"].map(|field| strategy[field].int());
    let why = match strategy["type"].str() {
        "MustRunAsNonRoot" => return checks::non_root(review),
        "MustRunAs" if id.int() != uid => format!("must be: {uid}"),
        "MustRunAsRange" if !(min..=max).contains(&id.int()) => format!("must be in the ranges: [{min}, {max}]"),
        _ => return,
    };
    let words = review.invalid("runAsUser", id, why);
    review.fault(path, "runAsUser", format_args!("runs as user {id}"), words);
}

fn se_linux(review: &mut Review) {
    if review.rules["seLinuxContext"]["type"] == "MustRunAs" {
        checks::se_linux(review, "seLinuxContext");
    }
}

fn seccomp(review: &mut Review) {
    let allowed = Vec::from_iter(review.rules["seccompProfiles"].strs());
    let shown = format!("[{}]", allowed.join(" "));
    checks::seccomp(
        review,
        Some(&allowed[..]).filter(|allowed| !allowed.is_empty()),
        &shown,
        "/seccompProfiles".into(),
    );
}

fn host_namespaces(review: &mut Review) {
    checks::host_namespace(review, "hostNetwork", "allowHostNetwork");
    host_processes(review);
}

fn host_processes(review: &mut Review) {
    checks::host_namespace(review, "hostPID", "allowHostPID");
    checks::host_namespace(review, "hostIPC", "allowHostIPC");
}

fn user_namespace(review: &mut Review) {
    let stated = &review.pod["spec"]["hostUsers"];
    if review.rules["userNamespaceLevel"] == "RequirePodLevel" && !stated.is_false() {
        let is_quoted = stated.is_null() && review.release.before(JSON_VALUES_SINCE);
        let value = if is_quoted { Value::from("null") } else { stated.clone() };
        let words = review.invalid("hostUsers", value, "Host Users must be set to false");
        review.fault("/spec/hostUsers".into(), "userNamespaceLevel", "shares the node's user namespace", words);
    }
}

fn sysctls(review: &mut Review) {
    let release = review.release;
    checks::sysctls(review, |name| SAFE_SYSCTLS.iter().any(|(safe, since)| *safe == name && release.since(*since)));
}

fn volumes(review: &mut Review) {
    let (scc, all) = (review.rules, review.pod["spec"]["volumes"].items());
    let is_authority = |map: &Value| {
        let file = match map["name"].str() {
            "kube-root-ca.crt" => "ca.crt",
            "openshift-service-ca.crt" => "service-ca.crt",
            _ => return false,
        };
        matches!(map["items"].items(), [only] if only["key"] == file && only["path"] == file)
    };
    for (index, volume) in all.iter().enumerate() {
        match checks::volume_kind(volume) {
            Some(("projected", source)) if allows_volume(scc, "secret") && checks::is_token(source, is_authority) => {}
            Some((kind, _)) if !allows_volume(scc, kind) => {
                let rule = if kind == "hostPath" { "allowHostDirVolumePlugin" } else { "volumes" };
                checks::forbid_volume(review, index, kind, rule);
            }
            _ => {}
        }
    }
    for (index, volume) in all.iter().enumerate() {
        let source = &volume["flexVolume"];
        if !source.is_null() && !checks::lists_driver(&scc["allowedFlexVolumes"], "driver", source) {
            let (driver, why) = (source["driver"].str(), "Flexvolume driver is not allowed to be used");
            let words = review.invalid(&format!("volumes[{index}].driver"), Quoted(driver), why);
            let path = Pointer::new(format!("/spec/volumes/{index}/flexVolume/driver"));
            review.fault(path, "allowedFlexVolumes", format_args!("uses the volume driver {driver}"), words);
        }
    }
}

fn privileges(review: &mut Review) {
    checks::privileged(review, "allowPrivilegedContainer");
    checks::capabilities(review);
}

/// Under each container, the server repeats the pod's namespaces and the host ports of all its containers.
fn host_access(review: &mut Review) {
    checks::host_namespace(review, "hostNetwork", "allowHostNetwork");
    let judged = review.container;
    let lists_ports = !review.rules["allowHostPorts"].is_true() && judged.is_some_and(|it| it.index < MOST_REPEATS);
    for owner in containers(&review.pod["spec"]).filter(|_| lists_ports) {
        let ports = owner.fields["ports"].items().iter().map(|port| port["hostPort"].int()).enumerate();
        for (index, port) in ports.filter(|(_, port)| *port > 0) {
            let field = format!("{}[{}].hostPort", owner.list, owner.index);
            let words = review.invalid(&field, port, "Host ports are not allowed to be used");
            let path = owner.pointer().key("ports").index(index).key("hostPort");
            review.container = Some(owner);
            review.fault(path, "allowHostPorts", format_args!("takes the node's port {port}"), words);
            review.container = judged;
        }
    }
    host_processes(review);
}
