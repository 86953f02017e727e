//! Nodes that are not ready, that turn a pod away, or that lack its runtime, Secret or ConfigMap.

use podfate_finding::Id;

use super::form::{Form, Quote};
use super::message::tidy;
use super::{Message, NOT_FOUND, Reader, devices, known, reader};
use crate::pattern::Pattern;
use crate::reading::{Milestone, Reading};

pub const KUBELET: &str = "kubelet";
pub const RUNTIME: &str = "container runtime";

static VOLUME: Pattern = Pattern::new("for volume {volume}");
/// Tells the kubelet's "not found" from that of a controller, which may go on to create the Secret.
static FROM_KUBELET: Pattern =
    Pattern::new(r#"Error:\s*"?$|ConfigError|MountVolume|Couldn't get|kubelet|\bFailed\w*\s|[Mm]essage"?:\s*['"]?$"#);

const WRONG_KEY: &str = "The object has the value under another key. Compare the two names.";

pub const READERS: &[Reader] = &[
    reader(
        &["no runtime for", "runtime handler", "RuntimeHandler", "runtime name", "runtime specified"],
        concat!(
            "no runtime for {containerd} is configured|failed to find runtime handler {crio}",
            "|RuntimeHandler {docker} not supported|(?i:unknown (or invalid )?runtime (name:|specified)) {engine}",
        ),
        runtime_handler,
    ),
    reader(&[NOT_FOUND], r#"(?i)\b(?P<kind>secret|configmap)s? "+\s*{name} not found"#, |message| {
        let name = format!("{} {}", kind(message), message.get("name"));
        if !FROM_KUBELET.is_in(message.lead()) {
            let headline = "something looks for an object that does not exist";
            let logging = [("aws-logging", "Fargate sends no logs without it, and runs the pod all the same.")];
            return vec![
                Reading::new(Id::ConfigMissing, "", headline).likely_by(&name, &logging).detail(name).warning(),
            ];
        }
        let volume = for_volume(message);
        let reading = config().sorted(&name).varying(&name, name.clone() + &volume);
        vec![if volume.is_empty() { reading } else { reading.until(Milestone::Started) }]
    }),
    reader(&["t find key"], "(?i)couldn't find key {key} in (?P<kind>secret|configmap) {name}", |message| {
        let detail = format!("key {} in {} {}", message.get("key"), kind(message), message.get("name"));
        vec![config().sorted(message.get("name")).detail(detail).likely(WRONG_KEY)]
    }),
    reader(&["references non-existent"], "references non-existent (?P<kind>secret|config) key(: {key})?", |message| {
        let detail = format!("key {} of a {}{}", message.get("key"), kind(message), for_volume(message));
        vec![config().detail(detail).likely(WRONG_KEY)]
    }),
    reader(
        &["retrieve some image pull"],
        r"Unable to retrieve some image pull secrets \((?P<names>[^)]*)\)",
        |message| vec![config().detail(format!("image pull Secret {}", tidy(message.get("names")))).warning()],
    ),
    reader(&["have enough resource"], "Node didn't have enough resource: {resource}", |message| {
        vec![match message.get("resource").contains('/') {
            true => devices::UNAVAILABLE.read(message),
            false => REJECTED.read(message),
        }]
    }),
    known(
        &["Failed to admit pod", "Predicate Node", "Predicate TaintToleration", "The node had condition"],
        concat!(
            r"Failed to admit pod as|Predicate (Node\w+|TaintToleration) failed",
            r"|(Pod was rejected: |Pod )?The node had condition: ",
        ),
        REJECTED,
    ),
    known(
        &["Attempting to reclaim", "garbage collect required amount"],
        r"Attempting to reclaim (ephemeral-storage|memory|inodes|pids)|[Ff]ailed to garbage collect required amount of images",
        Form::new(Id::NodeNotReady, KUBELET, "a node is under pressure, and evicts pods").quoting(Quote::Match).warning().causes(&[
            ("memory|pids", "Its pods use more than they request. Give them requests that match their use."),
            ("", "Its disk is nearly full, often of images and of pods' downloads. Use larger disks, or volumes for those."),
        ]),
    ),
    known(
        &["requested but not registered"],
        "Resource {key} was requested but not registered",
        NOT_READY.quoting(Quote::Match).causes(&[(
            "",
            "The node is up, and nothing on it advertises {key}. Run its device plugin there, tolerating the node's \
             taints, on an image that has the driver.",
        )]),
    ),
    known(
        &[
            "StartupTaint ",
            "KnownEphemeralTaint ",
            "not registered with cluster",
            "failed to join the",
            "Node status is NotReady",
        ],
        concat!(
            r"(StartupTaint|KnownEphemeralTaint) \S+ still exists|Node not registered with cluster",
            "|Instances failed to join the [Kk]ubernetes cluster|Node status is NotReady",
        ),
        NOT_READY.quoting(Quote::Match),
    ),
    known(
        &["stopped posting node", "PLEG is not healthy", "container runtime is down", "NodeNotReady"],
        concat!(
            r"Kubelet stopped posting node status|PLEG is not healthy|container runtime is down",
            r"|Warning NodeNotReady (\S+ ){1,6}?Node is not ready",
        ),
        NOT_READY.quoting(Quote::Match).until(Milestone::Started),
    ),
];

const REJECTED: Form =
    Form::new(Id::NodeRejectsPod, KUBELET, "the node that the pod was given turns it away").causes(&[
        (
            "enough resource",
            "The pod names its node, or raced another pod for the room. Create it again, without nodeName.",
        ),
        ("os field|kubernetes.io/os", "The pod is for another OS than the node's. Select nodes by kubernetes.io/os."),
        ("nodeaffinity", "The node lacks a label that the pod selects, as just after a restart. Create the pod again."),
        ("nodeports", "Another pod on the node holds its host port."),
        ("diskpressure", "The node's disk is nearly full. Free it, or use larger disks; it takes no pod until then."),
        ("pressure", "The node is short of memory or processes, and takes no such pod until that ends."),
    ]);

const NOT_READY: Form = Form::new(Id::NodeNotReady, "", "a node is not ready for pods").causes(&[
    (
        "startuptaint",
        "The agent that should remove the taint does not run there. Have its DaemonSet tolerate the taint.",
    ),
    (
        "not registered|failed to join",
        "The machine runs, but its kubelet has not joined. Check its role's access to the cluster, its route to the \
         API server, and its user data.",
    ),
    ("pleg|runtime is down", "The node's container runtime hangs or is down. Read its log, and restart it."),
    ("notready", "The node is gone or overloaded, or its network plugin has not started. Read its conditions."),
]);

fn runtime_handler(message: &Message) -> Vec<Reading> {
    let handler = ["containerd", "crio", "docker", "engine"].map(|runtime| message.get(runtime)).concat();
    let reading = Reading::new(
        Id::RuntimeHandlerMissing,
        RUNTIME,
        format!("the node's container runtime has no handler {handler}"),
    );
    let hooks = "Docker, and CRI-O with hooks, need no handler. Remove runtimeClassName, or configure the runtime.";
    vec![if message.get("containerd").is_empty() { reading.likely(hooks) } else { reading }]
}

fn for_volume(message: &Message) -> String {
    VOLUME.all(message.lead()).last().map(|found| format!(" for volume {}", found.get("volume"))).unwrap_or_default()
}

fn kind(message: &Message) -> &'static str {
    if message.get("kind").eq_ignore_ascii_case("secret") { "Secret" } else { "ConfigMap" }
}

pub fn config() -> Reading {
    Reading::new(Id::ConfigMissing, KUBELET, "the pod needs what does not exist")
}
