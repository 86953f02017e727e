//! Pod Security on OpenShift. A controller labels each namespace with the loosest level that its service accounts'
//! SCCs need (pkg/psalabelsyncer in openshift/cluster-policy-controller, as of June 2026), and the server judges a
//! template with the defaults that its SCC would give (`SCCMutatingPodSpecExtractor`, in openshift/kubernetes).

use std::collections::HashMap;
use std::sync::RwLock;

use podfate_admission::plugins::pod_security::{BASELINE_CAPABILITIES, Level, Mode};
use podfate_admission::stage::{Foreseen, PodSecurityPatch, Request};
use podfate_cluster::{Cluster, SERVICE_ACCOUNT, User};
use podfate_data::{GroupKind, Text, Value};

use super::admission::{CHOSEN_SCC, Pass, Plugin, Search, is_exempt, is_for_windows};
use super::constraint::{TRIVIAL_VOLUMES, allows_volumes_beyond};
use super::project::Project;
use super::refusal::closest;
use super::rights::{account, may_use};

pub(super) const FEATURE_GATE: GroupKind = GroupKind::new("config.openshift.io", "FeatureGate");
const SWITCH: &str = "security.openshift.io/scc.podSecurityLabelSync";
/// The annotation in which the controller records the level that it worked out.
const SYNCED_LEVEL: &str = "security.openshift.io/MinimallySufficientPodSecurityStandard";

pub(super) struct LabelSync {
    plugin: Plugin,
    /// Whether the controller sets `enforce` too, which takes the feature gate `OpenShiftPodSecurityAdmission`.
    enforces: bool,
    /// The level that the given accounts of each namespace need.
    levels: RwLock<HashMap<Text, Level>>,
}

impl LabelSync {
    pub(super) fn new(plugin: Plugin, cluster: &Cluster) -> LabelSync {
        let gates = cluster.get(&FEATURE_GATE, "", "cluster").present().unwrap_or_default();
        let mut enabled = gates["status"]["featureGates"][0]["enabled"].items().iter();
        // The same gate makes `restricted` the server's default level.
        let enforces = enabled.any(|gate| gate["name"] == "OpenShiftPodSecurityAdmission")
            || cluster.settings().pod_security.as_ref().is_some_and(|default| default.level == "restricted");
        LabelSync { plugin, enforces, levels: RwLock::default() }
    }

    fn level_for(&self, request: &Request, account: &User) -> Level {
        let usable = self.plugin.0.all.iter().filter(|scc| may_use(request, account, scc) == Some(true));
        usable.map(level_of).min().unwrap_or(Level::Restricted)
    }

    fn level_in_namespace(&self, request: &Request) -> Level {
        let namespace = &request.namespace;
        if let Some(known) = self.levels.read().ok().and_then(|levels| levels.get(namespace).copied()) {
            return known;
        }
        let names = request.cluster.list(&SERVICE_ACCOUNT, namespace).iter().map(Value::name).chain(["default"]);
        let levels = names.map(|name| self.level_for(request, &User::service_account(namespace, name)));
        let level = levels.min().unwrap_or(Level::Restricted);
        if let Ok(mut levels) = self.levels.write() {
            levels.insert(namespace.clone(), level);
        }
        level
    }
}

impl PodSecurityPatch for LabelSync {
    /// A label that is there is only ever loosened: the bindings that made it so may not all have been given.
    fn label(&self, request: &Request, pod: &Value, namespace: &mut Value) {
        let (name, labels) = (request.namespace.as_str(), namespace.labels().clone());
        let is_forced = labels[SWITCH] == "true";
        let is_system = ["default", "kube-node-lease", "kube-public", "kube-system", "openshift"].contains(&name);
        if is_system || labels[SWITCH] == "false" || name.starts_with("openshift-") && !is_forced {
            return;
        }
        let level = self.level_in_namespace(request).min(self.level_for(request, &account(request, pod)));
        let synced = namespace.annotations()[SYNCED_LEVEL].clone();
        for mode in [Mode::Warn, Mode::Audit].into_iter().chain(self.enforces.then_some(Mode::Enforce)) {
            let level = match labels.get(mode.label()) {
                None => level,
                Some(own) if is_forced || *own == synced => Level::named(own.str()).map_or(level, |own| own.min(level)),
                Some(_) => continue,
            };
            namespace.entry("metadata").entry("labels").set(mode.label(), level.name());
        }
    }

    fn foresee(&self, request: &Request, pod: &Value) -> Option<Foreseen> {
        let is_pod = request.is("", "Pod");
        if is_pod && pod.annotations().has(CHOSEN_SCC) || is_for_windows(pod) || is_exempt(request) {
            return None;
        }
        let account = account(request, pod);
        let sender = if is_pod { request.user } else { &account };
        let search = Search { constraints: &self.plugin.0, request, sender, pod, pass: Pass::Create };
        match search.run(&Project::of(request.cluster, &request.namespace).ok()?) {
            Ok((attempt, _)) => Some(Foreseen { pod: attempt.result, is_admitted: true }),
            Err(misses) => {
                let pod = closest(&misses).map_or(pod, |attempt| &attempt.result).clone();
                Some(Foreseen { pod, is_admitted: false })
            }
        }
    }
}

/// The strictest level that every pod of `scc` meets (`convertSCCToPSALevel`, scctopsamapping.go).
fn level_of(scc: &Value) -> Level {
    let any_on = |switches: &[&str]| switches.iter().any(|switch| scc[*switch].is_true());
    let goes_beyond = |list: &str, names: &[&str]| scc[list].strs().any(|name| !names.contains(&name));
    let (user, label) = (&scc["runAsUser"], &scc["seLinuxContext"]["seLinuxOptions"]);
    let is_confining = |profile: &str| profile.ends_with("/default") || profile.starts_with("localhost/");
    let safe_sysctls = super::provider::SAFE_SYSCTLS.iter().filter(|(_, since)| *since == 0).map(|(name, _)| *name);
    let reaches_host = any_on(&["allowPrivilegedContainer", "allowHostDirVolumePlugin", "allowHostPorts"])
        || any_on(&["allowHostIPC", "allowHostNetwork", "allowHostPID"])
        || goes_beyond("allowedCapabilities", &BASELINE_CAPABILITIES)
        || goes_beyond("allowedUnsafeSysctls", &Vec::from_iter(safe_sysctls))
        || scc["seLinuxContext"]["type"] != "MustRunAs"
        || !["", "container_t", "container_init_t", "container_kvm_t"].contains(&label["type"].str())
        || !label["user"].is_empty()
        || !label["role"].is_empty()
        || !scc["seccompProfiles"].strs().all(is_confining);
    let may_be_root = match user["type"].str() {
        "MustRunAs" => user["uid"].int() == 0,
        "MustRunAsRange" => user["uidRangeMin"].as_int() == Some(0),
        strategy => strategy == "RunAsAny",
    };
    let volumes = [&TRIVIAL_VOLUMES[..], &["csi", "ephemeral", "image", "persistentVolumeClaim"]].concat();
    let is_hardened = !may_be_root
        && scc["allowPrivilegeEscalation"].is_false()
        && scc["requiredDropCapabilities"].strs().any(|name| name == "ALL")
        && !goes_beyond("allowedCapabilities", &["NET_BIND_SERVICE"])
        && !allows_volumes_beyond(scc, &volumes)
        && !scc["seccompProfiles"].is_empty();
    match (reaches_host, is_hardened) {
        (true, _) => Level::Privileged,
        (_, false) => Level::Baseline,
        _ => Level::Restricted,
    }
}
