//! The fields that `spec.os` forbids, and Windows options (`validateLinux`, `validateWindows` and
//! `validateWindowsSecurityContextOptions`, pkg/apis/core/validation/validation.go).

use podfate_data::{Value, pod};

use crate::field::Field;
use crate::names::{Syntax, shaped};

const LINUX_ONLY_IN_POD: [&str; 15] = [
    "securityContext.appArmorProfile",
    "securityContext.seLinuxOptions",
    "hostUsers",
    "hostPID",
    "hostIPC",
    "securityContext.seccompProfile",
    "securityContext.fsGroup",
    "securityContext.fsGroupChangePolicy",
    "securityContext.sysctls",
    "shareProcessNamespace",
    "securityContext.runAsUser",
    "securityContext.runAsGroup",
    "securityContext.supplementalGroups",
    "securityContext.supplementalGroupsPolicy",
    "securityContext.seLinuxChangePolicy",
];
const LINUX_ONLY_IN_CONTAINER: [&str; 10] = [
    "securityContext.appArmorProfile",
    "securityContext.seLinuxOptions",
    "securityContext.seccompProfile",
    "securityContext.capabilities",
    "securityContext.readOnlyRootFilesystem",
    "securityContext.privileged",
    "securityContext.allowPrivilegeEscalation",
    "securityContext.procMount",
    "securityContext.runAsUser",
    "securityContext.runAsGroup",
];
const NOT_IN_USER_NAMES: &str = r#""/\:;|=,+*?<>@[]"#;

pub fn os(spec: &Field) {
    let Some(os) = spec.given("os") else { return };
    let name = os.at("name");
    let windows_only = &["securityContext.windowsOptions"][..];
    let (in_pod, in_container, detail) = match name.str() {
        "linux" => (windows_only, windows_only, "windows options cannot be set for a linux pod"),
        "windows" => (&LINUX_ONLY_IN_POD[..], &LINUX_ONLY_IN_CONTAINER[..], "cannot be set for a windows pod"),
        "" => return name.required(name.reworded(34, "cannot be empty", "")),
        _ => return name.unshown().unsupported(&["linux", "windows"]),
    };
    let refuse = |holder: &Field, routes: &[&str]| routes.iter().for_each(|route| holder.down(route).unwanted(detail));
    refuse(spec, in_pod);
    spec.for_each_container(|container| refuse(container, in_container));
}

pub fn windows_options(options: &Field) {
    options.at("gmsaCredentialSpecName").may_be(Syntax::DnsSubdomain);
    options.with("gmsaCredentialSpec", |credentials| {
        credentials.invalid_if(credentials.is_empty(), "gmsaCredentialSpec cannot be an empty string");
        credentials.invalid_if(credentials.str().len() > 64 * 1024, "gmsaCredentialSpec size must be under 64 KiB");
    });
    options.with("runAsUserName", user_name);
}

/// `runAsUserName` is `user` or `domain\user`.
fn user_name(name: &Field) {
    let refuse = |faulty, fault: &str| name.invalid_if(faulty, format_args!("runAsUserName{fault}"));
    let (domain, user) = match name.str().split('\\').collect::<Vec<_>>()[..] {
        [""] => return refuse(true, " cannot be an empty string"),
        _ if name.str().contains(|c: char| c.is_ascii_control()) => {
            return refuse(true, " cannot contain control characters");
        }
        [user] => (None, user),
        [domain, user] => (Some(domain), user),
        _ => return refuse(true, " cannot contain more than one backslash"),
    };
    if let Some(domain) = domain {
        refuse(domain.len() >= 256, "'s Domain length must be under 256 characters");
        refuse(!is_domain(domain), "'s Domain doesn't match the NetBios nor the DNS format");
    }
    refuse(user.is_empty(), "'s User cannot be empty");
    refuse(user.len() > 104, "'s User length must not be longer than 104 characters");
    refuse(
        !user.is_empty() && user.trim_matches(['.', ' ']).is_empty(),
        "'s User cannot contain only periods or spaces",
    );
    let reserved = user.contains(|c| NOT_IN_USER_NAMES.contains(c));
    refuse(reserved, &format!("'s User cannot contain the following characters: {NOT_IN_USER_NAMES}"));
}

fn is_domain(domain: &str) -> bool {
    let net_bios = (1..=15).contains(&domain.chars().count())
        && !domain.starts_with('.')
        && !domain.contains(['/', ':', '*', '?', '"', '<', '>', '|']);
    let edge = |byte: u8| byte.is_ascii_alphanumeric();
    net_bios
        || domain.split('.').all(|label| label.len() <= 63 && shaped(label, edge, |byte| edge(byte) || byte == b'-'))
}

/// Either every container is a Windows HostProcess container, or none is (`validateWindowsHostProcessPod`).
pub fn host_process(spec: &Field) {
    const ROUTE: &str = "securityContext.windowsOptions.hostProcess";
    let has_options = |holder: &Value| holder["securityContext"].has("windowsOptions");
    if !has_options(spec) && !pod::containers(spec).any(|container| has_options(container.fields)) {
        return;
    }
    let (shared, mut any, mut all) = (spec.down(ROUTE).as_bool(), false, true);
    spec.for_each_container(|container| {
        let own = container.down(ROUTE);
        if let Some(shared) = shared.filter(|shared| own.as_bool() == Some(!shared)) {
            own.invalid(format_args!("pod hostProcess value must be identical if both are specified, was {shared}"));
        }
        let on_host = own.as_bool().or(shared) == Some(true);
        (any, all) = (any || on_host, all && on_host);
    });
    if any && !all {
        spec.invalid_as(
            "",
            "If pod contains any hostProcess containers then all containers must be HostProcess containers",
        );
    }
    if any && !spec["hostNetwork"].is_true() {
        spec.at("hostNetwork").invalid_as(false, "hostNetwork must be true if pod contains any hostProcess containers");
    }
}
