//! A cluster's SCCs, and the order in which they are tried.

use std::cmp::Reverse;

use podfate_admission::plugins::security_context::allows;
use podfate_cluster::{Cluster, Defect};
use podfate_data::{Value, map};

use super::{SCC, has_own_constraints, validation};

pub(super) const RESTRICTED: &str = "restricted-v2";
/// The kinds of volume that do not make an SCC count as less restrictive.
pub(super) const TRIVIAL_VOLUMES: [&str; 6] = ["configMap", "downwardAPI", "emptyDir", "none", "projected", "secret"];

pub(super) struct Constraints {
    /// By priority, then restriction, then name (`ByPriority`, util/sort/bypriority.go).
    pub(super) all: Vec<Value>,
    /// Whether the cluster has no others.
    pub(super) is_complete: bool,
    /// Whether [`restricted`] is among them though it was not given.
    pub(super) assumes_stock: bool,
}

impl Constraints {
    pub(super) fn of(cluster: &Cluster) -> (Constraints, Vec<Defect>) {
        let (mut all, mut defects) = (Vec::new(), Vec::new());
        for scc in cluster.all(&SCC) {
            match validation::check(scc) {
                Ok(()) => all.push(scc.clone()),
                Err(defect) => defects.push(defect),
            }
        }
        let is_complete = has_own_constraints(cluster) && cluster.unread(&SCC).is_none();
        let assumes_stock = !is_complete && !all.iter().any(|scc| scc.name() == RESTRICTED);
        all.extend(assumes_stock.then(restricted));
        all.sort_by_cached_key(|scc| (Reverse(scc["priority"].int()), latitude(scc), scc["metadata"]["name"].text()));
        (Constraints { all, is_complete, assumes_stock }, defects)
    }

    /// From the most restrictive to the least, whatever their priority.
    pub(super) fn by_restriction(&self) -> impl Iterator<Item = &Value> {
        let mut sorted = Vec::from_iter(&self.all);
        sorted.sort_by_cached_key(|scc| latitude(scc));
        sorted.into_iter()
    }
}

/// The rules of `restricted-v2`, which OpenShift installs and lets every authenticated user use.
pub fn restricted() -> Value {
    let strategy = |name: &str| map! { "type" => name };
    let volumes =
        ["configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "persistentVolumeClaim", "projected", "secret"];
    let mut scc = map! {
        "allowedCapabilities" => Value::from_iter(["NET_BIND_SERVICE"]),
        "apiVersion" => "security.openshift.io/v1",
        "fsGroup" => strategy("MustRunAs"),
        "kind" => SCC.kind,
        "metadata" => map! { "name" => RESTRICTED },
        "requiredDropCapabilities" => Value::from_iter(["ALL"]),
        "runAsUser" => strategy("MustRunAsRange"),
        "seLinuxContext" => strategy("MustRunAs"),
        "seccompProfiles" => Value::from_iter(["runtime/default"]),
        "supplementalGroups" => strategy("RunAsAny"),
        "volumes" => Value::from_iter(volumes),
    };
    validation::SWITCHES.into_iter().for_each(|switch| scc.set(switch, false));
    scc
}

/// `allowHostDirVolumePlugin` alone decides on `hostPath`, and an SCC without `volumes` allows every other kind
/// (`SetDefaults_SCC`, sccdefaults/defaults.go).
pub(super) fn allows_volume(scc: &Value, kind: &str) -> bool {
    match kind {
        "hostPath" => scc["allowHostDirVolumePlugin"].is_true(),
        _ => !scc.has("volumes") || allows(&scc["volumes"], kind),
    }
}

/// Whether it allows a kind of volume, other than `hostPath`, that is not among `kinds`.
pub(super) fn allows_volumes_beyond(scc: &Value, kinds: &[&str]) -> bool {
    !scc.has("volumes") || scc["volumes"].strs().any(|kind| kind != "hostPath" && !kinds.contains(&kind))
}

/// How much an SCC allows, as OpenShift scores it (`pointValue`, util/sort/byrestrictions.go).
fn latitude(scc: &Value) -> i64 {
    let worth = |switch: &str, points: i64| if scc[switch].is_true() { points } else { 0 };
    let other_volumes = if allows_volumes_beyond(scc, &TRIVIAL_VOLUMES) { 100_000 } else { 0 };
    let strategy = |field: &str| match scc[field]["type"].str() {
        "RunAsAny" => 40_000,
        "MustRunAsNonRoot" => 30_000,
        "MustRunAsRange" => 20_000,
        _ => 10_000,
    };
    let count = |list: &str| scc[list].items().len() as i64;
    let has = |list: &str, name: &str| scc[list].strs().any(|listed| listed.eq_ignore_ascii_case(name));
    let allows_all = has("allowedCapabilities", "*") || has("allowedCapabilities", "ALL");
    let allowed = if allows_all { 4000 } else { 10 * count("allowedCapabilities") };
    let dropped = if has("requiredDropCapabilities", "ALL") { 3000 } else { 50 * count("requiredDropCapabilities") };
    worth("allowPrivilegedContainer", 1_600_000)
        + worth("allowHostPorts", 800_000)
        + worth("allowHostNetwork", 400_000)
        + worth("allowHostDirVolumePlugin", 200_000).max(other_volumes)
        + strategy("runAsUser")
        + strategy("seLinuxContext")
        + (5000 + 300 * count("defaultAddCapabilities") + allowed - dropped).clamp(0, 9999)
}
