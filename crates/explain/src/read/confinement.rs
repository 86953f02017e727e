//! What confines a container on its node: AppArmor, seccomp, sysctls and its user.

use podfate_finding::Id;

use super::form::Form;
use super::message::tidy;
use super::node::{KUBELET, RUNTIME};
use super::{Message, Reader, fallback, known, reader};
use crate::pattern::Pattern;
use crate::reading::Reading;

static AUDIT_FIELD: Pattern = Pattern::new(r#"\b(?P<key>[a-z_]+)=("(?P<quoted>[^"]*)"|(?P<bare>[^\s"]+))"#);
static PROFILE_FILE: Pattern = Pattern::new(r"(?P<path>/[\w./-]*\w)");
/// Tells a refusal from a daemon's start-up notice that AppArmor is off, which is harmless.
static REFUSAL: Pattern = Pattern::new("(?i)cannot enforce|fail|error|specified|provided");

/// The fields of a kernel's denial that say what was denied, each with the words that lead to it.
const DENIAL: [(&str, &str); 9] = [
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

pub const READERS: &[Reader] = &[
    reader(
        &["AppArmor is ", "apparmor not supported", "enforce AppArmor", "but it is not enabled"],
        concat!(
            r"(?i)apparmor (is )?not (enabled|supported|available)|AppArmor[^\n]{0,100}(it is not enabled|is disabled)",
            r"|Cannot enforce AppArmor: (\w+ ){0,6}(disabled|not compiled|only enabled)",
        ),
        |message| {
            let headline = "the pod asks for AppArmor, which is not enabled on its node";
            let is_refusal = REFUSAL.is_in(message.lead()) || REFUSAL.is_in(message.hit.whole());
            vec![Reading::new(Id::AppArmorDisabled, KUBELET, headline).warning_if(!is_refusal)]
        },
    ),
    reader(
        &["AppArmor profile", "AppArmor: profile", "apparmor failed", "attr/apparmor"],
        concat!(
            r"(?i)apparmor profile (not found:?|does not exist:?) {after}",
            r"|apparmor:? profile {before} (is not loaded|not found|does not exist|specified but not loaded)",
            r"|(apparmor failed to apply profile|attr/apparmor/exec)(?s:.{0,200}?)no such file or directory",
        ),
        |message| vec![profile_missing(message.or("after", message.get("before")))],
    ),
    fallback(&["apparmor failed"], r"apparmor failed to apply profile: write \S+ invalid argument", |_| {
        let headline = "the kernel refuses an AppArmor profile, likely because AppArmor is not enabled on the node";
        vec![Reading::new(Id::AppArmorDisabled, RUNTIME, headline).vague()]
    }),
    reader(&["apparmor="], r#"apparmor="?DENIED"?"#, kernel_denial),
    reader(&["unable to signal init"], "unable to signal init: permission denied", |_| {
        let headline = "the runtime may not signal a container, likely because of its AppArmor profile";
        vec![Reading::new(Id::AppArmorDenied, RUNTIME, headline).next("journalctl -k | podfate explain").vague()]
    }),
    reader(
        &["seccomp profile", "local profile", "kubelet/seccomp"],
        concat!(
            r"(?i)(cannot|unable to|failed to|could not) (load|open|read|find) (the )?(local )?(seccomp )?profile",
            r"|(opening|reading|loading) seccomp profile|seccomp profile \S+ (not found|does not exist)",
            r"|open \S*/kubelet/seccomp/\S+ no such file",
        ),
        |message| {
            let said = message.sentence();
            let reading = Reading::new(Id::SeccompProfileMissing, RUNTIME, "the node cannot load the seccomp profile");
            let file = PROFILE_FILE.first(&said).map_or("", |found| found.get("path"));
            Vec::from_iter([message.lead(), &said].concat().contains("seccomp").then(|| reading.detail(file)))
        },
    ),
    reader(&["forbidden sysctl"], r"forbidden sysctl: {name}( not allowed with (?P<host>host \w+))?", |message| {
        let reading = sysctl().detail(message.get("name"));
        let host = tidy(message.get("host"));
        let shared = format!("The pod uses the {host}, where no sysctl may be set. Drop one of the two.");
        vec![if host.is_empty() { reading } else { reading.likely(shared) }]
    }),
    known(
        &["open sysctl", "write sysctl", "write /proc/sys/", "open /proc/sys/"],
        r"(open|failed to write) sysctl {key}|(init|caused):? (write|open) /proc/sys/",
        Form::new(Id::SysctlForbidden, RUNTIME, "the kernel refuses a sysctl of the pod").causes(&[
            ("invalid argument", "The kernel does not take that value. Write it as sysctl prints it."),
            ("", "A pod has no such sysctl: it is misspelt, or only the host has it. Set it on the node, or drop it."),
        ]),
    ),
    known(
        &["decoding seccomp profile", "valid action for seccomp"],
        r"decoding seccomp profile failed|string \S+ is not a valid action for seccomp",
        Form::new(Id::SandboxFails, RUNTIME, "the node cannot use the seccomp profile").causes(&[(
            "",
            "The file is on the node, but is no valid profile. It must be JSON, with SCMP_ACT_ actions.",
        )]),
    ),
    reader(
        &["runAsNonRoot and image", "breaks non-root policy"],
        concat!(
            r"(has runAsNonRoot and image (will run as root|has non-numeric user \((?P<user>[^)]*)\))",
            r"|(?P<stated>runAsUser breaks non-root policy))(, cannot verify user is non-root)?",
            r#"( \(pod: "?(?P<pod>[a-z0-9.-]*)\S* container: {container})?"#,
        ),
        non_root,
    ),
];

fn profile_missing(name: &str) -> Reading {
    let headline = "the pod's AppArmor profile is not loaded on its node";
    Reading::new(Id::AppArmorProfileMissing, RUNTIME, headline).detail(name)
}

fn kernel_denial(message: &Message) -> Vec<Reading> {
    let record = message.rest();
    let pairs: Vec<_> = AUDIT_FIELD.all(&record).collect();
    let field = |key: &str| {
        let pair = pairs.iter().find(|pair| pair.get("key") == key)?;
        Some([pair.get("quoted"), pair.get("bare")].concat())
    };
    let changes_profile = field("operation").is_some_and(|operation| operation.starts_with("change_"));
    if changes_profile && field("info").is_some_and(|info| info.ends_with("not found")) {
        return vec![profile_missing(&field("name").unwrap_or_default())];
    }
    let profile = field("profile").or_else(|| field("label")).unwrap_or_default();
    let words: Vec<_> = DENIAL.iter().filter_map(|(lead, key)| Some(format!("{lead}{}", field(key)?))).collect();
    let denial = words.join(" ");
    let stacked = "The kernel stacks labels, so the peer no longer matches the profile's rule. Upgrade the runtime, or \
                   allow that peer.";
    let is_the_hosts = profile.starts_with("snap.") || profile.starts_with('/');
    let reading = Reading::new(Id::AppArmorDenied, "AppArmor", format!("AppArmor profile {profile} denies"));
    let reading = reading.likely_by(&denial, &[("//&", stacked)]).warning_if(is_the_hosts);
    vec![reading.varying(denial.replace(|c: char| c.is_ascii_digit(), ""), denial)]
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
