//! PodSecurityPolicies, which 1.25 removed.

use std::collections::HashSet;

use podfate_data::go::Quoted;
use podfate_data::{ServerVersion, Value};

use crate::field::Field;
use crate::names::{Syntax, is_lower, shaped};
use crate::prepare::gated;
use crate::strategy::Strategy;
use crate::validate::paths;
use crate::validate::volume::storage::driver_name;
use crate::{gates, profile};

pub const STRATEGY: Strategy = Strategy {
    defaults,
    prepare: |policy, old, release| {
        gated::drop_from_spec(policy, old, &[(gates::PROC_MOUNT_TYPE, &["allowedProcMountTypes"])], release);
        Vec::new()
    },
    validate: Some(validate),
    ..Strategy::cluster("policy", "PodSecurityPolicy")
};

const VOLUMES: &str = "* awsElasticBlockStore azureDisk azureFile cephFS cinder configMap csi downwardAPI emptyDir \
    ephemeral fc flexVolume flocker gcePersistentDisk gitRepo glusterfs hostPath iscsi nfs persistentVolumeClaim \
    photonPersistentDisk portworxVolume projected quobyte rbd scaleIO secret storageos vsphereVolume";
const NO_SYSCTL: &str = "must have at most 253 characters and match regex \
    ([a-z0-9]([-_a-z0-9]*[a-z0-9])?\\.)*([a-z0-9][-_a-z0-9]*)?[a-z0-9*]";

/// `SetDefaults_PodSecurityPolicySpec`, pkg/apis/policy/v1beta1/defaults.go.
fn defaults(policy: &mut Value, _: &ServerVersion) {
    policy.entry("spec").set_default("allowPrivilegeEscalation", true);
}

/// `ValidatePodSecurityPolicy`, pkg/apis/policy/validation/validation.go.
fn validate(policy: &Field, _: Option<&Value>) {
    let spec = policy.at("spec");
    profiles(&policy.down("metadata.annotations"));
    identities(&spec);
    capabilities(&spec);
    sysctls(&spec.at("allowedUnsafeSysctls"), &spec.at("forbiddenSysctls"));
    spec.with("runtimeClass", runtime_classes);
    let known: Vec<_> = VOLUMES.split(' ').collect();
    spec.for_each("volumes", |volume| volume.unshown().among(&known));
    spec.for_each("allowedProcMountTypes", |kind| kind.among(&["Default", "Unmasked"]));
    spec.at("defaultAllowPrivilegeEscalation").invalid_if(
        spec["defaultAllowPrivilegeEscalation"].is_true() && !spec["allowPrivilegeEscalation"].is_true(),
        "Cannot set DefaultAllowPrivilegeEscalation to true without also setting AllowPrivilegeEscalation to true",
    );
    spec.for_each("allowedHostPaths", |allowed| {
        let path = allowed.at("pathPrefix").unshown();
        path.invalid_if(path.needed_or("is required") && paths::climbs(path.str()), "must not contain '..'");
    });
    for volume in spec.at("allowedFlexVolumes").shown_as("allowedFlexVolumes.allowedFlexVolumes").each() {
        volume.at("driver").needed_or("must specify a driver");
    }
    for driver in spec.at("allowedCSIDrivers").shown_as("allowedCSIDrivers.allowedCSIDriver").each() {
        driver_name(&driver.at("name"));
    }
}

fn profiles(annotations: &Field) {
    for name in ["defaultProfileName", "allowedProfileNames"] {
        let keys =
            ["apparmor.security.beta", "seccomp.security.alpha"].map(|domain| format!("{domain}.kubernetes.io/{name}"));
        let [apparmor, seccomp] = [&keys[0], &keys[1]].map(|key| annotations.key(key));
        let is_list = name == "allowedProfileNames";
        let entries = |field: &Field| -> Vec<String> {
            field.str().split(|c| c == ',' && is_list).filter(|_| !field.is_empty()).map(str::to_owned).collect()
        };
        for entry in entries(&apparmor) {
            let is_known = matches!(&*entry, "" | "runtime/default" | "unconfined") || entry.starts_with("localhost/");
            apparmor.invalid_if(!is_known, format_args!("invalid AppArmor profile name: {}", Quoted(&entry)));
        }
        for entry in entries(&seccomp).iter().filter(|entry| !is_list || *entry != "*") {
            if let Some(path) = entry.strip_prefix("localhost/") {
                paths::descending_text(&seccomp, path);
            } else if profile::field_for(profile::current_spelling(entry)).is_none() {
                seccomp.invalid_as(entry.as_str(), "must be a valid seccomp profile");
            }
        }
    }
}

fn identities(spec: &Field) {
    spec.down("runAsUser.rule").among(&["MustRunAs", "MustRunAsNonRoot", "RunAsAny"]);
    spec.down("seLinux.rule").among(&["MustRunAs", "RunAsAny"]);
    spec.down("supplementalGroups.rule").among(&["MayRunAs", "MustRunAs", "RunAsAny"]);
    spec.down("fsGroup.rule").among(&["MayRunAs", "MustRunAs", "RunAsAny"]);
    spec.with("runAsGroup", |group| {
        let ranges = group.at("ranges");
        match (group["rule"].str(), ranges.is_empty()) {
            ("RunAsAny", false) => ranges.invalid_structure("Ranges must be empty"),
            ("MustRunAs" | "MayRunAs", true) => ranges.invalid_structure("must provide at least one range"),
            _ => group.at("rule").among(&["MustRunAs", "RunAsAny", "MayRunAs"]),
        }
    });
    for name in ["runAsUser", "runAsGroup", "supplementalGroups", "fsGroup"] {
        spec.at(name).for_each("ranges", |range| {
            range.at("min").number_within(0..=i64::MAX, "min cannot be negative");
            range.at("max").number_within(0..=i64::MAX, "max cannot be negative");
            range.at("min").number_within(i64::MIN..=range["max"].int(), "min cannot be greater than max");
        });
    }
}

fn capabilities(spec: &Field) {
    let dropped = spec.at("requiredDropCapabilities").shown_alone("requiredDropCapabilities");
    if !dropped.is_empty() && spec["allowedCapabilities"].strs().any(|name| name == "*") {
        dropped.invalid_structure("must be empty when all capabilities are allowed by a wildcard");
    }
    let names: HashSet<&str> = dropped.strs().collect();
    for list in ["defaultAddCapabilities", "allowedCapabilities"] {
        for name in spec.at(list).each().filter(|name| names.contains(name.str())) {
            name.shown_alone(list).invalid(format_args!("capability is listed in {list} and requiredDropCapabilities"));
        }
    }
}

fn sysctls(allowed: &Field, forbidden: &Field) {
    let is_part = |part: &str| shaped(part, is_lower, |byte| is_lower(byte) || matches!(byte, b'-' | b'_'));
    for list in [allowed, forbidden] {
        for pattern in list.each() {
            let example = pattern.str().strip_suffix('*').map_or(pattern.str().into(), |stem| format!("{stem}a"));
            let is_sound = example.len() <= 253 && example.split('.').all(is_part);
            pattern.invalid_if(!is_sound, if pattern.is_empty() { "empty sysctl not allowed" } else { NO_SYSCTL });
        }
        let has_more = list.items().len() > 1 && list.strs().any(|pattern| pattern == "*");
        list.at("items").forbidden_if(has_more, "if '*' is present, must not specify other sysctls");
    }
    let covers =
        |wide: &str, narrow: &str| wide.strip_suffix('*').map_or(wide == narrow, |stem| narrow.starts_with(stem));
    for one in allowed.each() {
        for other in forbidden.each() {
            if covers(other.str(), one.str()) {
                one.invalid(format_args!("sysctl overlaps with {}", other.str()));
            } else if covers(one.str(), other.str()) {
                other.invalid(format_args!("sysctl overlaps with {}", one.str()));
            }
        }
    }
}

fn runtime_classes(classes: &Field) {
    let (allowed, mut names) = (classes.at("allowedRuntimeClassNames"), HashSet::new());
    for name in allowed.each() {
        if name.str() != "*" {
            name.is(Syntax::DnsSubdomain);
        }
        name.unique(&mut names);
    }
    classes.with("defaultRuntimeClassName", |name| {
        name.is(Syntax::DnsSubdomain);
        if !names.contains(name.str()) && !names.contains("*") {
            allowed.required(format_args!("default {} must be allowed", Quoted(name.str())));
        }
    });
    if names.contains("*") && names.len() > 1 {
        allowed.invalid_structure("if '*' is present, must not specify other RuntimeClass names");
    }
}
