//! What a container's privileges leave open, whatever its AppArmor profile denies.

use podfate_data::pod::Container;
use podfate_finding::{Finding, Id};

/// Each capability, and what it does that rules on paths do not stop.
const CAPABILITIES: [(&str, &str); 5] = [
    ("SYS_ADMIN", "open any file under another name through a detached mount, despite `deny mount`"),
    ("DAC_READ_SEARCH", "open any file by its handle instead of its path"),
    ("SYS_MODULE", "load code into the node's kernel"),
    ("SYS_RAWIO", "send raw commands to the devices that it is given"),
    ("MAC_ADMIN", "replace profiles, wherever it can reach AppArmor's files"),
];

/// The warning for a container under the profile `name`, if it can get around that.
pub fn loophole(container: &Container, name: &str) -> Option<Finding> {
    let (context, path) = (&container.fields["securityContext"], container.pointer().key("securityContext"));
    let warning = |why: String| {
        let message =
            format!("the AppArmor profile {name} may not hold for container {}, which {why}", container.name());
        Finding::warning(Id::AppArmorBypassable, message)
    };
    if context["privileged"].is_true() {
        let why = "is privileged: CRI-O gives it no profile, and under containerd it can write to the node's disks";
        let help = "Instead of `privileged`, add only the capabilities and devices that it needs.";
        return Some(warning(why.into()).at(path.key("privileged"), "").help(help));
    }
    let lists = |list: &str, wanted: &str| {
        let mut names = context["capabilities"][list].strs().map(str::to_ascii_uppercase);
        names.any(|listed| listed.trim_start_matches("CAP_") == wanted)
    };
    // Runtimes add ALL, drop ALL, add the single ones and drop the single ones, in that order.
    let has_all = lists("add", "ALL") && !lists("drop", "ALL");
    let held = CAPABILITIES.iter().filter(|(one, _)| (has_all || lists("add", one)) && !lists("drop", one));
    let powers: Vec<String> = held.map(|(one, power)| format!("has {one}, and so can {power}")).collect();
    let help = "Drop the capability, or deny it in the profile. A generated profile denies SYS_ADMIN and \
        DAC_READ_SEARCH, unless it was made with --allow-mount.";
    (!powers.is_empty()).then(|| warning(powers.join("; ")).at(path.key("capabilities").key("add"), "").help(help))
}
