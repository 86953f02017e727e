//! Security contexts and user namespaces (`validatePodSpecSecurityContext`, `ValidateSecurityContext` and
//! `validateHostUsers`, pkg/apis/core/validation/validation.go).

use std::collections::HashSet;

use podfate_data::Value;

use super::{os, profiles};
use crate::error::Tightening;
use crate::field::Field;
use crate::gates;
use crate::names::{is_lower, shaped};

const SYSCTL_PART: &str = "[a-z0-9]([-_a-z0-9]*[a-z0-9])?";
const IPC_SYSCTLS: [&str; 10] =
    ["sem", "shm", "shmall", "shmmax", "shmmni", "shm_rmid_forced", "msg", "msgmax", "msgmnb", "msgmni"];

pub fn user_id(id: &Field) {
    id.within(0..=i32::MAX.into());
}

pub fn pod(spec: &Field) {
    let context = spec.at("securityContext");
    ["fsGroup", "runAsUser", "runAsGroup"].iter().for_each(|name| user_id(&context.at(name)));
    context.for_each("supplementalGroups", user_id);
    let sharing = spec.at("shareProcessNamespace");
    if sharing.is_true() && spec["hostPID"].is_true() {
        let detail = "ShareProcessNamespace and HostPID cannot both be enabled";
        sharing.reworded(37, sharing.shown_as("securityContext.shareProcessNamespace"), sharing).invalid(detail);
    }
    let mut names = HashSet::new();
    context.for_each("sysctls", |sysctl| {
        let name = sysctl.at("name");
        if name.needed() && sysctl_syntax(&name) {
            name.unique(&mut names);
        }
        if spec.since(29) {
            name.tightened(Tightening::HostSysctls, || not_of_the_host(&name, spec));
        }
    });
    context.at("fsGroupChangePolicy").one_of(&["Always", "OnRootMismatch"]);
    confinement(&context);
    context.at("supplementalGroupsPolicy").one_of(&["Merge", "Strict"]);
    let policies: &[&str] =
        if spec.enabled(gates::SELINUX_MOUNT) { &["MountOption", "Recursive"] } else { &["Recursive"] };
    context.tightened(Tightening::GatedValue, || context.at("seLinuxChangePolicy").one_of(policies));
}

fn confinement(context: &Field) {
    context.with("seccompProfile", profiles::seccomp);
    context.with("windowsOptions", os::windows_options);
    context.with("appArmorProfile", profiles::apparmor);
}

fn sysctl_syntax(name: &Field) -> bool {
    let is_part = |part| shaped(part, is_lower, |byte| is_lower(byte) || matches!(byte, b'-' | b'_'));
    let fine = name.str().len() <= 253 && name.str().split(|c| c == '.' || c == '/' && name.since(25)).all(is_part);
    if !fine {
        let pattern = name.reworded(
            25,
            format!("({SYSCTL_PART}\\.)*{SYSCTL_PART}"),
            format!("^({SYSCTL_PART}[\\./])*{SYSCTL_PART}$"),
        );
        name.invalid(format_args!("must have at most 253 characters and match regex {pattern}"));
    }
    fine
}

/// With `hostNetwork` or `hostIPC`, a pod may not set the sysctls of that namespace (`ValidateHostSysctl`).
fn not_of_the_host(name: &Field, spec: &Value) {
    let text = name.str();
    let separator = text.matches(['.', '/']).next().unwrap_or(".");
    let shared = match text.split(separator).collect::<Vec<_>>()[..] {
        ["net", _, ..] => "hostNetwork",
        ["fs", "mqueue", _, ..] => "hostIPC",
        ["kernel", setting] if IPC_SYSCTLS.contains(&setting) => "hostIPC",
        _ => return,
    };
    name.invalid_if(spec[shared].is_true(), format_args!("may not be specified when '{shared}' is true"));
}

pub fn container(context: &Field, spec: &Value) {
    ["runAsUser", "runAsGroup"].iter().for_each(|name| user_id(&context.at(name)));
    let proc_mount = context.at("procMount");
    proc_mount.one_of(&["Default", "Unmasked"]);
    let exposed = proc_mount.str() == "Unmasked" && !spec["hostUsers"].is_false() && context.since(30);
    proc_mount.invalid_if(exposed, "`hostUsers` must be false to use `Unmasked`");
    if context["allowPrivilegeEscalation"].is_false() {
        let refuse = |faulty, what| {
            context.invalid_if(faulty, format_args!("cannot set `allowPrivilegeEscalation` to false and {what}"))
        };
        refuse(context["privileged"].is_true(), "`privileged` to true");
        refuse(
            context["capabilities"]["add"].strs().any(|name| name == "CAP_SYS_ADMIN"),
            "`capabilities.Add` CAP_SYS_ADMIN",
        );
    }
    confinement(context);
}

pub fn user_namespace(spec: &Field) {
    if !spec["hostUsers"].is_false() {
        return;
    }
    let detail = "when `hostUsers` is false";
    if spec.before(28) {
        let stateless = ["configMap", "downwardAPI", "emptyDir", "projected", "secret"];
        for volume in spec.at("volumes").each().filter(|volume| !stateless.iter().any(|source| volume.has(source))) {
            volume.forbidden("volume type not supported when `pod.Spec.HostUsers` is false");
        }
    }
    let sharing = spec.reworded(34, "when `pod.Spec.HostUsers` is false", detail);
    if !spec.enabled(gates::USER_NAMESPACES_HOST_NETWORK_SUPPORT) {
        spec.tightened(Tightening::GatedValue, || spec.at("hostNetwork").unwanted(sharing));
    }
    spec.at("hostPID").shown_as("HostPID").unwanted(sharing);
    spec.at("hostIPC").shown_as("HostIPC").unwanted(sharing);
    if spec.since(34) {
        spec.tightened(Tightening::UserNamespaceDevices, || {
            spec.for_each_container(|container| container.at("volumeDevices").unwanted(detail));
        });
    }
}
