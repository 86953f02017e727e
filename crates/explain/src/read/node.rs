//! Pods that their node cannot start for want of a runtime, a Secret or ConfigMap, or a device.

use podfate_finding::Id;

use super::message::tidy;
use super::{Message, NOT_FOUND, Reader, fallback, reader};
use crate::pattern::Pattern;
use crate::reading::{Milestone, Reading};

pub const KUBELET: &str = "kubelet";
pub const RUNTIME: &str = "container runtime";

static VOLUME: Pattern = Pattern::new("for volume {volume}");
static UNEXPECTED: Pattern = Pattern::new(",? which is unexpected");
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
            return vec![Reading::new(Id::ConfigMissing, "", headline).detail(name).warning()];
        }
        let volume = for_volume(message);
        let reading = config().varying(&name, name.clone() + &volume);
        vec![if volume.is_empty() { reading } else { reading.until(Milestone::Started) }]
    }),
    reader(&["t find key"], "(?i)couldn't find key {key} in (?P<kind>secret|configmap) {name}", |message| {
        let detail = format!("key {} in {} {}", message.get("key"), kind(message), message.get("name"));
        vec![config().detail(detail).likely(WRONG_KEY)]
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
    reader(
        &[
            "Allocate failed",
            "Topology locality",
            "nvidia-container-cli",
            "unresolvable CDI",
            "select device driver",
            "plugin resources failed",
        ],
        concat!(
            r"(Allocate|Update plugin resources) failed due to",
            r"|(?P<whole>Resources cannot be allocated with Topology locality",
            r"|nvidia-container-cli: \w+ error|unresolvable CDI devices|could not select device driver)",
        ),
        |message| vec![device(&if message.get("whole").is_empty() { message.block() } else { message.sentence() })],
    ),
    reader(&["have enough resource"], "Node didn't have enough resource: {resource}", |message| {
        vec![match message.get("resource").contains('/') {
            true => device(&message.sentence()),
            false => Reading::new(Id::NodeRejectsPod, KUBELET, "the node that the pod was given has no room")
                .detail(message.sentence()),
        }]
    }),
    fallback(&["CreateContainerConfigError"], r"\bCreateContainerConfigError\b", |_| {
        let detail = "likely a Secret, a ConfigMap or a key, since its status is CreateContainerConfigError";
        vec![config().detail(detail).next("kubectl describe pod POD").vague()]
    }),
    fallback(
        &["UnexpectedAdmissionError", "OutOfnvidia"],
        r"\bUnexpectedAdmissionError\b|\bOutOfnvidia\S+",
        |message| {
            vec![device(&format!("its status is {}", message.hit.whole())).next("kubectl describe pod POD").vague()]
        },
    ),
];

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

fn config() -> Reading {
    Reading::new(Id::ConfigMissing, KUBELET, "the pod needs what does not exist")
}

fn device(why: &str) -> Reading {
    let why = tidy(UNEXPECTED.before(why));
    let causes = [
        ("is lost", "A GPU has fallen off the bus. Drain and reboot the node, then create the pod again."),
        (
            "healthy",
            "The device plugin was not ready, as after a reboot. Create the pod again: a rejected one never retries.",
        ),
        (
            "Topology",
            "The devices and processors do not fit in one NUMA node. Ask for less, or relax the topology policy.",
        ),
    ];
    Reading::new(Id::DeviceUnavailable, KUBELET, "the node cannot give the pod its devices")
        .likely_by(&why, &causes)
        .detail(why)
}
