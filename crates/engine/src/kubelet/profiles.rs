//! AppArmor and seccomp profiles.

use std::collections::BTreeMap;

use podfate_data::pod::{self, APPARMOR_PREFIX, Container};
use podfate_data::{Pointer, Value};
use podfate_finding::{Finding, Id, Severity};

use super::launch::{Launch, Need, Start, effective};
use super::node::{Node, Site};
use crate::apparmor::Delivered;

/// Runtimes load these themselves, on first use.
const RUNTIME_PROFILES: [&str; 2] = ["cri-containerd.apparmor.d", "crio-default"];
const DISABLED: &str = "Cannot enforce AppArmor: AppArmor is not enabled on the host";
const LEAVE_OFF: &str = "Leave the setting off, or keep the pod on nodes that have AppArmor.";

/// The kubelet checks that the host has AppArmor (pkg/security/apparmor/validate.go), and the runtime that the profile
/// is loaded (`GenerateApparmorSpecOpts`, containerd's internal/cri/sputil/apparmor_linux.go).
pub(super) fn apparmor(launch: &mut Launch) {
    let has_field = |holder: &Value| holder["securityContext"].has("appArmorProfile");
    if !has_field(launch.spec())
        && !pod::containers(launch.spec()).any(|container| has_field(container.fields))
        && !launch.pod.annotations().entries().iter().any(|(key, _)| key.starts_with(APPARMOR_PREFIX))
    {
        return;
    }
    for container in pod::containers(launch.spec()) {
        let name = confinement(launch.pod, &container).and_then(|(name, _)| name);
        launch.findings.extend(name.and_then(|name| crate::apparmor::loophole(&container, name)));
    }
    let mut wanted = BTreeMap::new();
    for container in pod::containers(launch.spec()) {
        let Some((profile, path)) = confinement(launch.pod, &container) else { continue };
        // The runtimes take the annotation's prefix off the field's value too.
        let profile = profile.map(|name| name.strip_prefix("localhost/").unwrap_or(name));
        wanted.entry(profile).or_insert((path, true)).1 &= container.fields["securityContext"]["privileged"].is_true();
    }
    // The pod's own profile counts for the kubelet even if every container overrides it (`isRequired`, helpers.go there).
    let of_pod = launch.spec()["securityContext"]["appArmorProfile"]["type"].str();
    if wanted.is_empty() && !matches!(of_pod, "" | "Unconfined") {
        let ask = |node: &Node| match node.facts.apparmor.enabled {
            Some(true) => Start::Works,
            Some(false) => Start::Fails(Id::AppArmorDisabled, DISABLED.into()),
            None => Start::Unknown,
        };
        launch.require_fact(Need::new("AppArmor is enabled", "/spec/securityContext/appArmorProfile"), ask, LEAVE_OFF);
    }
    for (profile, (path, is_privileged)) in wanted {
        let (site, earlier) = (launch.site, launch.findings.len());
        // A profile that comes with the inputs is not loaded yet, so only AppArmor itself is required.
        let profile = profile.filter(|name| !site.delivered().by_inputs.contains(*name));
        let statement =
            profile.map_or("AppArmor is enabled".into(), |name| format!("the AppArmor profile {name} is loaded"));
        let help = |id, _: &Node| match id {
            Id::AppArmorDisabled => LEAVE_OFF.into(),
            _ => "Load the profile on every node that the pod can land on.".into(),
        };
        // CRI-O applies no profile to a privileged container (server/container_create.go).
        let ask = |node: &Node| enforces(node, profile.filter(|_| !(is_privileged && node.runs_crio())));
        launch.require(Need::new(statement, path.clone()), ask, help);
        let is_refused = launch.findings[earlier..].iter().any(|finding| finding.severity == Severity::Error);
        let open = profile.filter(|name| !is_refused && !RUNTIME_PROFILES.contains(name));
        launch.findings.extend(open.and_then(|name| unprovided(site, name, &path)));
    }
}

/// The profile on the node that a container asks for, or `None` for the runtime's default; nothing if it asks for neither.
fn confinement<'a>(pod: &'a Value, container: &Container<'a>) -> Option<(Option<&'a str>, Pointer)> {
    let (field, path) = effective(&pod["spec"], container, "appArmorProfile");
    let key = [APPARMOR_PREFIX, container.name()].concat();
    let annotation =
        pod.annotations()[&*key].as_str().filter(|_| !container.fields["securityContext"].has("appArmorProfile"));
    match (annotation, field["type"].str()) {
        (Some("" | "unconfined"), _) => None,
        (Some(written), _) => {
            Some((written.strip_prefix("localhost/"), Pointer::new("/metadata/annotations").key(&key)))
        }
        (None, "Localhost") => Some((field["localhostProfile"].as_str(), path().key("localhostProfile"))),
        (None, "RuntimeDefault") => Some((None, path())),
        (None, _) => None,
    }
}

fn enforces(node: &Node, profile: Option<&str>) -> Start {
    let profile = profile.filter(|name| !RUNTIME_PROFILES.contains(name));
    if let Some(why) = node.facts.apparmor_obstacle() {
        return Start::Fails(Id::AppArmorDisabled, format!("apparmor is not supported, since {why}"));
    }
    match (node.facts.apparmor.enabled, profile, &node.facts.apparmor.profiles) {
        (Some(false), ..) => Start::Fails(Id::AppArmorDisabled, DISABLED.into()),
        (Some(true), None, _) => Start::Works,
        (_, Some(name), Some(loaded)) if loaded.contains_key(name) => Start::Works,
        (_, Some(name), Some(_)) if node.runs_crio() => {
            Start::Fails(Id::AppArmorProfileMissing, format!("apply apparmor profile `{name}`: profile not loaded"))
        }
        (_, Some(name), Some(_)) => Start::Fails(
            Id::AppArmorProfileMissing,
            format!("failed to generate apparmor spec opts: apparmor profile not found {name}"),
        ),
        _ => Start::Unknown,
    }
}

/// A privileged container runs with no seccomp profile, whatever it names (`GenerateSeccompSpecOpts`, containerd's
/// internal/cri/sputil/seccomp_linux.go).
pub(super) fn seccomp(launch: &mut Launch) {
    let spec = launch.spec();
    let mut wanted = BTreeMap::new();
    for container in
        pod::containers(spec).filter(|container| !container.fields["securityContext"]["privileged"].is_true())
    {
        let (profile, path) = effective(spec, &container, "seccompProfile");
        if profile["type"] == "Localhost" {
            wanted.entry(profile["localhostProfile"].str()).or_insert(path().key("localhostProfile"));
        }
    }
    for (file, path) in wanted {
        let parts =
            |path: &'_ str| path.split('/').filter(|part| !matches!(*part, "" | ".")).collect::<Vec<_>>().join("/");
        let ask = |node: &Node| match &node.facts.kubelet.seccomp_profiles {
            _ if node.facts.kubelet.invalid_seccomp_profiles.contains(&parts(file)) => Start::Fails(
                Id::SeccompProfileMissing,
                format!("decoding seccomp profile failed: {file} is no JSON object with known actions"),
            ),
            Some(files) if files.contains(&parts(file)) => Start::Works,
            Some(_) => Start::Fails(
                Id::SeccompProfileMissing,
                format!("cannot load seccomp profile {file}: no such file or directory"),
            ),
            None => Start::Unknown,
        };
        let help = |_, _: &Node| {
            "Install the file below the kubelet's seccomp folder, by default /var/lib/kubelet/seccomp.".into()
        };
        launch.require(Need::new(format!("the seccomp profile {file} is installed"), path), ask, help);
    }
}

/// The warning for a pod that names the profile `name` at `path`, if nothing that is known provides it.
fn unprovided(site: Site, name: &str, path: &Pointer) -> Option<Finding> {
    let mut loaded = site.facts.values().flat_map(|facts| &facts.apparmor.profiles);
    let Delivered { by_cluster, by_inputs } = site.delivered();
    if by_cluster.contains(name) || by_inputs.contains(name) || loaded.any(|profiles| profiles.contains_key(name)) {
        return None;
    }
    let message = format!("nothing in the inputs, the cluster or the node facts provides the AppArmor profile {name}");
    let help = "The pod starts only where it is loaded. Deliver it, as podfate apparmor apply does, \
        or pass --node-facts if the nodes come with it.";
    Some(Finding::warning(Id::AppArmorProfileMissing, message).at(path.clone(), "").help(help))
}
