//! The checks as CEL, for a policy that stands in for the plugin.

use podfate_data::{ServerVersion, Value};

use super::{Check, Waiver, capabilities, in_force, se_linux, sysctls, volumes};
use crate::plugins::pod_security::Standard;

/// The variables that the rules use.
pub const VARIABLES: [(&str, &str); 4] = [
    (
        "containers",
        "dyn(object.spec.containers) + dyn(object.spec.?initContainers.orValue([])) + dyn(object.spec.?ephemeralContainers.orValue([]))",
    ),
    ("pod", "dyn(object.spec).?securityContext.orValue({})"),
    ("own", "variables.containers.map(c, c.?securityContext.orValue({}))"),
    ("contexts", "variables.own + [variables.pod]"),
];

/// Each check of `standard` by its id, as an expression that holds for the pods that pass it.
pub fn rules(standard: Standard, release: &ServerVersion) -> Vec<(&'static str, String)> {
    let newest = u32::from(release.version.0);
    let version = standard.pinned.map_or(newest, |pinned| pinned.min(newest));
    let waived = |check: &Check, rule: String| match check.waiver {
        Some(Waiver::Windows) if version >= 25 => format!("object.spec.?os.?name.orValue('') == 'windows' || ({rule})"),
        Some(Waiver::UserNamespace) if version >= 35 => format!("!object.spec.?hostUsers.orValue(true) || ({rule})"),
        _ => rule,
    };
    in_force(standard.level, version).map(|check| (check.id, waived(check, rule(check.id, version, release)))).collect()
}

fn rule(check: &str, version: u32, release: &ServerVersion) -> String {
    let list = |items: &[&str]| items.iter().copied().collect::<Value>();
    let allowed = |table: &[(&str, u32)]| {
        table.iter().filter(|(_, since)| *since <= version).map(|(name, _)| *name).collect::<Value>()
    };
    let adds_only =
        |names: &[&str]| format!("variables.own.all(s, s.?capabilities.?add.orValue([]).all(c, c in {}))", list(names));
    let annotations = |start: &str, test: &str| {
        format!(
            "object.metadata.?annotations.orValue({{}}).all(k, !({start}) || [object.metadata.annotations[k]].all(v, {test}))"
        )
    };
    let confined =
        "variables.contexts.all(s, s.?seccompProfile.?type.orValue('Localhost') in ['RuntimeDefault', 'Localhost'])";
    match check {
        "appArmorProfile" => format!(
            "variables.contexts.all(s, s.?appArmorProfile.?type.orValue('Localhost') in ['RuntimeDefault', 'Localhost']) && {}",
            annotations("k.startsWith('container.apparmor.security.beta.kubernetes.io/')", "v in ['', 'runtime/default'] || v.startsWith('localhost/')")
        ),
        "capabilities_baseline" => adds_only(&capabilities::BASELINE_CAPABILITIES),
        "capabilities_restricted" => {
            format!("variables.own.all(s, 'ALL' in s.?capabilities.?drop.orValue([])) && {}", adds_only(&["NET_BIND_SERVICE"]))
        }
        "hostNamespaces" => "!object.spec.?hostNetwork.orValue(false) && !object.spec.?hostPID.orValue(false) && !object.spec.?hostIPC.orValue(false)".into(),
        "hostPathVolumes" => "object.spec.?volumes.orValue([]).all(v, !has(v.hostPath))".into(),
        "restrictedVolumes" => {
            let sources = volumes::PROVIDED.into_iter().chain(release.since(33).then_some("image"));
            format!("object.spec.?volumes.orValue([]).all(v, {})", sources.map(|source| format!("has(v.{source})")).collect::<Vec<_>>().join(" || "))
        }
        "hostPorts" => "variables.containers.all(c, c.?ports.orValue([]).all(p, p.?hostPort.orValue(0) == 0))".into(),
        "hostProbesAndHostLifecycle" => "variables.containers.all(c, [c.?livenessProbe, c.?readinessProbe, c.?startupProbe, \
            c.?lifecycle.?postStart, c.?lifecycle.?preStop].all(h, h.?httpGet.?host.orValue('') == '' && h.?tcpSocket.?host.orValue('') == ''))"
            .into(),
        "privileged" => "variables.own.all(s, s.?privileged.orValue(false) == false)".into(),
        "procMount" | "procMount_restricted" => "variables.own.all(s, s.?procMount.orValue('Default') == 'Default')".into(),
        "seLinuxOptions" => format!(
            "variables.contexts.all(s, s.?seLinuxOptions.?type.orValue('') in [''] + {} && \
             s.?seLinuxOptions.?user.orValue('') == '' && s.?seLinuxOptions.?role.orValue('') == '')",
            allowed(&se_linux::TYPES)
        ),
        "seccompProfile_baseline" if version < 19 => {
            annotations("k.contains('seccomp.security.alpha.kubernetes.io/')", "v in ['runtime/default', 'docker/default'] || v.startsWith('localhost/')")
        }
        "seccompProfile_baseline" => confined.into(),
        "seccompProfile_restricted" => format!("{confined} && (has(variables.pod.seccompProfile) || variables.own.all(s, has(s.seccompProfile)))"),
        "sysctls" => format!("variables.pod.?sysctls.orValue([]).all(s, s.name in {})", allowed(&sysctls::SAFE)),
        "windowsHostProcess" => "variables.contexts.all(s, s.?windowsOptions.?hostProcess.orValue(false) == false)".into(),
        "allowPrivilegeEscalation" => "variables.own.all(s, s.?allowPrivilegeEscalation.orValue(true) == false)".into(),
        "runAsNonRoot" => "variables.pod.?runAsNonRoot.orValue(true) == true && \
            variables.own.all(s, s.?runAsNonRoot.orValue(variables.pod.?runAsNonRoot.orValue(false)) == true)"
            .into(),
        "runAsUser" => "variables.contexts.all(s, s.?runAsUser.orValue(1) != 0)".into(),
        // A check that is added without a rule here refuses every pod, which its tests show at once.
        _ => "false".into(),
    }
}
