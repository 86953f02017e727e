//! Who uses a quota, and how far it must be raised.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use podfate_cluster::Cluster;
use podfate_data::pod::controller_of;
use podfate_data::{Gvk, Quantity, Text, Value};
use podfate_finding::some_of;

use super::usage::Meter;
use super::{Ledger, ledgers, scope};

/// The workloads that consist of several Jobs or StatefulSets, with the label by which they name themselves on a pod.
const GROUPS: [(&str, &str); 2] =
    [("JobSet", "jobset.sigs.k8s.io/jobset-name"), ("LeaderWorkerSet", "leaderworkerset.sigs.k8s.io/name")];

/// The workload that `object` belongs to, as `Deployment web`; or the object itself, if nothing controls it.
pub fn holder_of(object: &Value) -> String {
    let owner = controller_of(object);
    let (kind, name) = owner.map_or((object["kind"].str(), object.name()), |it| (it["kind"].str(), it["name"].str()));
    let labels = object.labels();
    // A Deployment names its ReplicaSets after itself and a hash, and a CronJob its Jobs after itself and the minute.
    let is_minute = |end: &str| end.len() == 8 && end.bytes().all(|byte| byte.is_ascii_digit());
    let above = match name.rsplit_once('-') {
        Some((stem, end)) if kind == "ReplicaSet" && labels["pod-template-hash"] == end => Some(("Deployment", stem)),
        Some((stem, end)) if kind == "Job" && is_minute(end) => Some(("CronJob", stem)),
        _ => GROUPS.iter().find_map(|(kind, label)| Some((*kind, labels[*label].as_str()?))),
    };
    let (kind, name) = above.unwrap_or((kind, name));
    format!("{kind} {name}")
}

/// Whether `object` comes from a controller that is only simulated, on the way from a stored workload to its pods. It
/// then stands for all pods of that workload, whichever of its ReplicaSets or Jobs they have.
pub(super) fn stands_for_workload(cluster: &Cluster, object: &Value) -> bool {
    controller_of(object).is_some_and(|owner| {
        let stored = cluster.get(&Gvk::of(owner).group_kind(), object.namespace(), owner["name"].str()).present();
        stored.is_none_or(|stored| stored["metadata"].has("uid") && stored["metadata"]["uid"] != owner["uid"])
    })
}

/// The largest holders with their amounts, as `Job a (4), Deployment b (2)`.
pub fn largest_holders(held: BTreeMap<String, Quantity>) -> String {
    let mut held: Vec<_> = held.into_iter().filter(|(_, amount)| !amount.is_zero()).collect();
    held.sort_by_key(|(_, amount)| Reverse(*amount));
    some_of(&Vec::from_iter(held.iter().map(|(holder, amount)| format!("{holder} ({amount})"))))
}

impl Ledger<'_> {
    /// A sentence that names those who use `resource`, apart from the workload of `asking`. It starts with a space, and
    /// is empty if none was given.
    pub(super) fn holders(&self, cluster: &Cluster, meter: &Meter, resource: &str, asking: &Value) -> String {
        let is_alike = |a: &Value, b: &Value| {
            controller_of(a).is_some_and(|owner| controller_of(b) == Some(owner))
                && a["status"]["phase"] == b["status"]["phase"]
                && a["spec"]["containers"] == b["spec"]["containers"]
                && a["spec"].has("containers")
        };
        let mut held = BTreeMap::<String, Quantity>::new();
        // Replicas are neighbours in the list, and are measured once.
        for alike in cluster.list(&meter.kind(), self.quota.namespace()).chunk_by(is_alike) {
            let Some(first) = alike.first().filter(|first| scope::covers(self.quota, first, meter)) else { continue };
            if let Some(each) = meter.usage(first).get(resource) {
                *held.entry(holder_of(first)).or_default() += each.times(alike.len() as i64);
            }
        }
        held.remove(&holder_of(asking));
        match largest_holders(held) {
            holders if holders.is_empty() => holders,
            holders => format!(" It is held by {holders}."),
        }
    }
}

/// The limits that leave no room for `copies` more of `object`: the quota, the resource, and the amount that would.
pub fn limits_to_raise<'a>(cluster: &'a Cluster, object: &Value, copies: i64) -> Vec<(&'a Value, Text, Quantity)> {
    let resource = cluster.resource_of(object);
    let meter = Meter::new(&resource, cluster.release());
    let (usage, mut limits) = (meter.usage(object), Vec::new());
    for ledger in ledgers(cluster, &meter, object) {
        for (name, each) in usage.iter().filter(|(name, _)| ledger.hard.contains_key(*name)) {
            if each.times(copies) > ledger.free(name) {
                limits.push((ledger.quota, name.clone(), ledger.used(name) + each.times(copies)));
            }
        }
    }
    limits
}
