//! The checks of the Pod Security Standards. Each names its function and file in k8s.io/pod-security-admission/policy.

mod app_armor;
mod capabilities;
mod host_namespaces;
mod host_ports;
mod host_probes;
mod host_process;
pub mod in_cel;
mod privilege_escalation;
mod privileged;
mod proc_mount;
mod run_as_non_root;
mod run_as_user;
mod se_linux;
mod seccomp;
mod sysctls;
mod volumes;

use podfate_data::Gate;
use podfate_registry::gates;

use super::subject::Subject;
use super::{Level, Offence, Violation};
pub use capabilities::BASELINE_CAPABILITIES;
pub(in crate::plugins) use sysctls::is_safe_sysctl;

/// In the order in which the server reports them.
static CHECKS: [Check; 19] = [
    app_armor::CHECK,
    capabilities::BASELINE,
    host_namespaces::CHECK,
    volumes::BASELINE,
    host_ports::CHECK,
    host_probes::CHECK,
    privileged::CHECK,
    proc_mount::BASELINE,
    se_linux::CHECK,
    seccomp::BASELINE,
    sysctls::CHECK,
    host_process::CHECK,
    privilege_escalation::CHECK,
    capabilities::RESTRICTED,
    proc_mount::RESTRICTED,
    volumes::RESTRICTED,
    run_as_non_root::CHECK,
    run_as_user::CHECK,
    seccomp::RESTRICTED,
];

/// Before 1.35, this gate exempted pods with user namespaces under every policy version.
const EARLY_USER_NAMESPACES: Gate = gates::USER_NAMESPACES_POD_SECURITY_STANDARDS;

pub(super) struct Check {
    id: &'static str,
    level: Level,
    /// The first policy version that has the check.
    since: u32,
    /// The baseline check that it overrides.
    replaces: Option<&'static str>,
    waiver: Option<Waiver>,
    inspect: fn(&Subject) -> Option<Failure>,
    help: &'static str,
}

/// Pods that are exempt from a check.
#[derive(Clone, Copy)]
enum Waiver {
    /// Windows pods, from policy version 1.25.
    Windows,
    /// Pods with `hostUsers: false`, from policy version 1.35.
    UserNamespace,
}

/// The part of a [`Violation`] that depends on the pod.
struct Failure {
    reason: &'static str,
    detail: String,
    offences: Vec<Offence>,
}

/// `None` if there is no offence.
fn failure(
    reason: &'static str,
    offences: impl IntoIterator<Item = Offence>,
    detail: impl FnOnce(&[Offence]) -> String,
) -> Option<Failure> {
    let mut found = Vec::new();
    // Nested iterators run much faster from the inside than through `collect`.
    offences.into_iter().for_each(|offence| found.push(offence));
    (!found.is_empty()).then(|| Failure { reason, detail: detail(&found), offences: found })
}

/// Whether `name` is among those that the rules allow, each given with the first version that does.
fn is_allowed(allowed: &[(&str, u32)], name: &str, rules: u32) -> bool {
    allowed.iter().any(|(known, since)| *known == name && *since <= rules)
}

pub(super) fn in_force(level: Level, rules: u32) -> impl Iterator<Item = &'static Check> {
    let present = move || CHECKS.iter().filter(move |check| check.level <= level && check.since <= rules);
    let replaced: Vec<_> = present().filter_map(|check| check.replaces).collect();
    present().filter(move |check| !replaced.contains(&check.id))
}

impl Check {
    const fn baseline(id: &'static str, inspect: fn(&Subject) -> Option<Failure>, help: &'static str) -> Check {
        Check { id, level: Level::Baseline, since: 0, replaces: None, waiver: None, inspect, help }
    }

    const fn restricted(id: &'static str, inspect: fn(&Subject) -> Option<Failure>, help: &'static str) -> Check {
        Check { level: Level::Restricted, ..Check::baseline(id, inspect, help) }
    }

    const fn since(self, minor: u32) -> Check {
        Check { since: minor, ..self }
    }

    const fn replacing(self, looser: &Check) -> Check {
        Check { replaces: Some(looser.id), ..self }
    }

    const fn waived_for(self, waiver: Waiver) -> Check {
        Check { waiver: Some(waiver), ..self }
    }

    pub(super) fn run(&self, subject: &Subject) -> Option<Violation> {
        if self.waiver.is_some_and(|waiver| waiver.covers(subject)) {
            return None;
        }
        let Failure { reason, detail, offences } = (self.inspect)(subject)?;
        Some(Violation { check: self.id, reason, detail, offences, help: self.help })
    }
}

impl Waiver {
    fn covers(self, subject: &Subject) -> bool {
        let (spec, release) = (subject.spec().fields, subject.release);
        match self {
            Waiver::Windows => subject.rules >= 25 && spec["os"]["name"] == "windows",
            Waiver::UserNamespace => {
                let waived = subject.rules >= 35 || release.before(35) && release.enabled(EARLY_USER_NAMESPACES);
                waived && spec["hostUsers"].is_false()
            }
        }
    }
}
