//! Pods that fail on their node: the kubelet, the container runtime and the kernel.

use podfate_engine::Id;

use super::message::tidy;
use super::{Message, Reader, fallback, reader};
use crate::pattern::Pattern;
use crate::reading::{Milestone, Reading};

const KUBELET: &str = "kubelet";
const RUNTIME: &str = "container runtime";

static AUDIT_FIELD: Pattern = Pattern::new(r#"\b(?P<key>[a-z_]+)=("(?P<quoted>[^"]*)"|(?P<bare>[^\s"]+))"#);
static PROFILE_FILE: Pattern = Pattern::new(r#"(?P<path>/[\w./-]*\w)"#);
static VOLUME: Pattern = Pattern::new("for volume {volume}");
static UNEXPECTED: Pattern = Pattern::new(",? which is unexpected");

pub const READERS: &[Reader] = &[
    reader(
        &["no runtime for", "runtime handler", "RuntimeHandler", "runtime name", "runtime specified"],
        concat!(
            "no runtime for {containerd} is configured|failed to find runtime handler {crio}",
            "|RuntimeHandler {docker} not supported|(?i:unknown (or invalid )?runtime (name:|specified)) {engine}",
        ),
        runtime_handler,
    ),
    reader(
        &["AppArmor"],
        concat!(
            r"(?i)apparmor is not (enabled|supported|available)|apparmor not supported",
            r"|AppArmor[^\n]{0,100}(but it is not enabled|is disabled)|Cannot enforce AppArmor: (\w+ ){0,6}(disabled|not compiled|only enabled)",
        ),
        |message| {
            let reading = Reading::new(
                Id::AppArmorDisabled,
                KUBELET,
                "the pod asks for AppArmor, which is not enabled on its node",
            );
            // Daemons say so when they start, and carry on.
            let said = [message.lead(), message.hit.whole()].concat().to_lowercase();
            let is_refusal =
                ["cannot enforce", "fail", "error", "specified", "provided"].iter().any(|word| said.contains(word));
            vec![reading.warning_if(!is_refusal)]
        },
    ),
    reader(
        &["AppArmor"],
        concat!(
            r"(?i)apparmor profile (not found:?|does not exist:?) {after}",
            r"|apparmor:? profile {before} (is not loaded|not found|does not exist|specified but not loaded)",
            r"|(apparmor failed to apply profile|attr/apparmor/exec)(?s:.{0,200}?)no such file or directory",
        ),
        |message| vec![profile_missing(message.or("after", message.get("before")))],
    ),
    reader(&["apparmor="], r#"apparmor="?DENIED"?"#, kernel_denial),
    reader(
        &["seccomp"],
        r"(?i)(cannot|unable to|failed to|could not) (load|open|read|find) (the )?(local )?(seccomp )?profile|(opening|reading|loading) seccomp profile|seccomp profile \S+ (not found|does not exist)",
        |message| {
            let said = message.sentence();
            let reading =
                Reading::new(Id::SeccompProfileMissing, RUNTIME, "the node cannot load the pod's seccomp profile");
            let file = PROFILE_FILE.first(&said).map_or("", |found| found.get("path"));
            Vec::from_iter([message.lead(), &said].concat().contains("seccomp").then(|| reading.detail(file)))
        },
    ),
    reader(&["forbidden sysctl"], "forbidden sysctl: {name}( not allowed with (?P<host>host \\w+))?", |message| {
        let reading = sysctl().detail(message.get("name"));
        vec![match message.get("host") {
            "" => reading,
            host => reading
                .likely(format!("The pod uses the {}, where no sysctl may be set. Drop one of the two.", tidy(host))),
        }]
    }),
    reader(
        &["runAsNonRoot and image", "breaks non-root policy"],
        concat!(
            r"(has runAsNonRoot and image (will run as root|has non-numeric user \((?P<user>[^)]*)\)(, cannot verify user is non-root)?)",
            r"|(?P<stated>runAsUser breaks non-root policy))( \(pod: \S+ container: {container})?",
        ),
        non_root,
    ),
    reader(&["not found"], r#"(?i)\b(?P<kind>secret|configmap)s? "+\s*{name} not found"#, |message| {
        let volume = VOLUME.all(message.lead()).last().map(|found| format!(" for volume {}", found.get("volume")));
        let name = format!("{} {}", kind(message), message.get("name"));
        let reading = match &volume {
            Some(_) => config("a volume of the pod needs what does not exist").until(Milestone::Started),
            None => config("the pod needs what does not exist"),
        };
        let is_look_up = message.lead().contains("(NotFound)");
        let reading = reading.varying(&name, name.clone() + &volume.unwrap_or_default());
        vec![if is_look_up { reading.vague() } else { reading }]
    }),
    reader(&["t find key"], "(?i)couldn't find key {key} in (?P<kind>secret|configmap) {name}", |message| {
        let detail = format!("key {} in {} {}", message.get("key"), kind(message), message.get("name"));
        vec![config("the pod needs what does not exist").detail(detail).likely(WRONG_KEY)]
    }),
    reader(&["references non-existent"], "references non-existent (?P<kind>secret|config) key(: {key})?", |message| {
        let volume = VOLUME.all(message.lead()).last().map(|found| format!(" for volume {}", found.get("volume")));
        let detail = format!("key {} of a {}{}", message.get("key"), kind(message), volume.unwrap_or_default());
        vec![config("the pod needs what does not exist").detail(detail).likely(WRONG_KEY)]
    }),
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
            r"(Allocate|Update plugin resources) failed due to|(?P<whole>Resources cannot be allocated with Topology locality",
            r"|nvidia-container-cli: \w+ error|unresolvable CDI devices|could not select device driver)",
        ),
        |message| vec![device(&if message.get("whole").is_empty() { message.block() } else { message.sentence() })],
    ),
    reader(&["have enough resource"], "Node didn't have enough resource: {resource}", |message| {
        vec![match message.get("resource").contains('/') {
            true => device(&message.sentence()),
            false => Reading::new(Id::Unschedulable, KUBELET, "the node that the pod was given has no room")
                .detail(message.sentence()),
        }]
    }),
    fallback(
        &["SysctlForbidden", "UnexpectedAdmissionError", "CreateContainerConfigError"],
        r"\b(SysctlForbidden|UnexpectedAdmissionError|CreateContainerConfigError)\b",
        |message| {
            let status = message.hit.whole();
            let reading = match status {
                "SysctlForbidden" => sysctl(),
                "UnexpectedAdmissionError" => device(""),
                _ => config("a container likely needs a Secret, ConfigMap or key that does not exist"),
            };
            vec![
                Reading { headline: format!("{status}: {}", reading.headline), ..reading }
                    .next("kubectl describe pod POD")
                    .vague(),
            ]
        },
    ),
];

const WRONG_KEY: &str = "The object has the value under another key. Compare the two names.";

fn runtime_handler(message: &Message) -> Vec<Reading> {
    let handler = ["containerd", "crio", "docker", "engine"].map(|runtime| message.get(runtime)).concat();
    let reading = Reading::new(
        Id::RuntimeHandlerMissing,
        RUNTIME,
        format!("the node's container runtime has no handler {handler}"),
    );
    let hooks = "Docker, and CRI-O with hooks, need no handler. Remove runtimeClassName, or add the runtime to their configuration.";
    vec![if message.get("containerd").is_empty() { reading.likely(hooks) } else { reading }]
}

fn profile_missing(name: &str) -> Reading {
    Reading::new(Id::AppArmorProfileMissing, RUNTIME, "the pod's AppArmor profile is not loaded on its node")
        .detail(name)
}

fn kernel_denial(message: &Message) -> Vec<Reading> {
    let record = message.rest();
    let pairs: Vec<_> = AUDIT_FIELD.all(&record).collect();
    let field = |key: &str| {
        let pair = pairs.iter().find(|pair| pair.get("key") == key);
        pair.map(|pair| [pair.get("quoted"), pair.get("bare")].concat()).unwrap_or_default()
    };
    if field("info").ends_with("not found") && field("operation").starts_with("change_") {
        return vec![profile_missing(&field("name"))];
    }
    let profile = Some(field("profile")).filter(|name| !name.is_empty()).unwrap_or_else(|| field("label"));
    let labelled = [
        ("", "operation"),
        ("", "capname"),
        ("", "signal"),
        ("", "family"),
        ("", "fstype"),
        ("of ", "name"),
        ("with access ", "denied_mask"),
        ("to peer ", "peer"),
        ("by ", "comm"),
    ];
    let words = labelled.iter().filter_map(|(label, key)| {
        Some(field(key)).filter(|value| !value.is_empty()).map(|value| format!("{label}{value}"))
    });
    let denial = words.collect::<Vec<_>>().join(" ");
    let stacked = [(
        "//&",
        "The kernel stacks labels, so the peer no longer matches the profile's rule. Upgrade the runtime, or allow that peer.",
    )];
    let is_the_hosts = profile.starts_with("snap.") || profile.starts_with('/');
    let reading = Reading::new(Id::AppArmorDenied, "AppArmor", format!("AppArmor profile {profile} denies"));
    vec![
        reading
            .likely_by(&denial, &stacked)
            .varying(denial.replace(|c: char| c.is_ascii_digit(), ""), denial)
            .warning_if(is_the_hosts),
    ]
}

fn sysctl() -> Reading {
    Reading::new(Id::SysctlForbidden, KUBELET, "the node's kubelet does not allow a sysctl of the pod")
}

fn non_root(message: &Message) -> Vec<Reading> {
    let (why, cause) = match (message.get("user"), message.get("stated")) {
        ("", "") => ("its image runs as root".into(), "The image has no USER. Set a runAsUser that it can run as."),
        ("", _) => ("its runAsUser is 0".into(), "The pod and the container disagree. Change one of the two settings."),
        (user, _) => (
            format!("its image has the non-numeric user {user}"),
            "The kubelet cannot tell a name's number. Set runAsUser to that number, or use a numeric USER.",
        ),
    };
    let container =
        Some(message.get("container")).filter(|name| !name.is_empty()).map(|name| format!("container {name}"));
    let reading = Reading::new(Id::RunAsNonRoot, KUBELET, format!("a container has runAsNonRoot, but {why}"));
    vec![reading.details(container).likely(cause)]
}

fn kind(message: &Message) -> &'static str {
    if message.get("kind").eq_ignore_ascii_case("secret") { "Secret" } else { "ConfigMap" }
}

fn config(headline: &str) -> Reading {
    Reading::new(Id::ConfigMissing, KUBELET, headline)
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
