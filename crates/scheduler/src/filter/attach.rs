//! Filters on volumes that other pods hold: VolumeRestrictions and NodeVolumeLimits
//! (k8s.io/kubernetes/pkg/scheduler/framework/plugins).

use std::collections::{BTreeMap, HashSet};

use podfate_data::{Pointer, Text};
use podfate_registry::gates;

use crate::attempt::Attempt;
use crate::capacity::{Need, Rule};
use crate::obstacle::Cause;
use crate::pods::PodInfo;
use crate::set::NodeSet;
use crate::storage::{CSI_NODE, Claim, DRIVER, csi_volume, disks_clash, is_exclusive, shared_disk, tie};

pub(super) fn exclusive_use(attempt: &mut Attempt, claims: &[Claim]) {
    let (nodes, snapshot) = (attempt.nodes, attempt.snapshot);
    let volumes = attempt.spec()["volumes"].items().iter().enumerate();
    for (index, volume) in volumes.filter(|(_, volume)| shared_disk(volume).is_some()) {
        let path = Pointer::new("/spec/volumes").index(index);
        let users = snapshot.disk_users();
        let rivals = users.filter(|user| user.pod["spec"]["volumes"].items().iter().any(|it| disks_clash(volume, it)));
        attempt.rule_out(NodeSet::of(nodes.len(), rivals.map(|rival| rival.node)), path.clone(), Cause::DiskInUse);
        if disks_clash(volume, volume) {
            attempt.needs.push(Need::one_a_node("disk", nodes, "only one on a node can have the disk".into(), path));
        }
    }
    for claim in claims {
        let (name, path) = (&claim.name, &claim.path);
        if !is_exclusive(&claim.object) {
            attempt
                .ties
                .extend(tie(attempt.cluster, claim).map(|tie| (tie, name.clone(), path.clone(), claim.is_private)));
            continue;
        }
        let user = snapshot.claim_users(&attempt.namespace.name, name).next().map(PodInfo::name);
        if let Some(user) = user {
            attempt.rule_out(nodes.all.clone(), path.clone(), Cause::ClaimInUse(name.clone(), user));
        }
        if !claim.is_private {
            let why = format!("the claim {name} is ReadWriteOncePod");
            attempt.rules.push(Rule::caps(nodes.len(), [(nodes.all.clone(), 1)], why, path.clone()));
        }
    }
}

/// The volumes that a pod wants of one CSI driver.
struct Wanted<'a> {
    volumes: HashSet<Text>,
    /// How many of them are per replica, rather than shared.
    private: i64,
    path: &'a Pointer,
}

/// A CSIDriver can ask that its pods go only to the nodes whose CSINode lists it (`checkCSIDriverOnNode`).
fn require_driver(attempt: &mut Attempt, name: &Text, path: &Pointer) {
    let (cluster, nodes) = (attempt.cluster, attempt.nodes);
    let driver = cluster.get(&DRIVER, "", name).present().unwrap_or_default();
    if driver["spec"]["preventPodSchedulingIfMissing"].is_true()
        && cluster.release().enabled(gates::VOLUME_LIMIT_SCALING)
    {
        let lacks_it = |node: usize| {
            let listed = cluster.get(&CSI_NODE, "", &nodes.names[node]).present().unwrap_or_default();
            listed["spec"]["drivers"].items().iter().all(|driver| driver["name"].str() != name)
        };
        attempt.rule_out(nodes.all.filter(lacks_it), path.clone(), Cause::NoDriver(name.clone()));
    }
}

pub(super) fn limits(attempt: &mut Attempt, claims: &[Claim]) {
    let (cluster, snapshot) = (attempt.cluster, attempt.snapshot);
    let mut drivers: BTreeMap<Text, Wanted> = BTreeMap::new();
    for claim in claims.iter().filter(|_| cluster.knows_all(&CSI_NODE) || !cluster.all(&CSI_NODE).is_empty()) {
        if let Some((driver, volume)) = csi_volume(cluster, &claim.object, claim.class_name(cluster).as_deref()) {
            let wanted =
                drivers.entry(driver).or_insert(Wanted { volumes: HashSet::new(), private: 0, path: &claim.path });
            wanted.private += i64::from(wanted.volumes.insert(volume) && claim.is_private);
        }
    }
    for (name, Wanted { volumes, private, path }) in drivers {
        require_driver(attempt, &name, path);
        let slots = Text::from(format!("attachments of {name}"));
        let mut free = vec![i64::MAX; attempt.nodes.len()];
        let mut full = attempt.nodes.none();
        let assumed = snapshot.taken_by_assumed(&slots);
        for (node, driver) in
            snapshot.attached().iter().enumerate().filter_map(|(node, it)| Some((node, it.get(&name)?)))
        {
            let held = driver.volumes.iter().filter(|(_, users)| users.iter().any(|user| snapshot.counts(*user)));
            let (mut left, mut new) = (driver.limit - assumed[node], volumes.len() as i64);
            for (volume, _) in held {
                (left, new) = (left - 1, new - i64::from(volumes.contains(volume)));
            }
            if new > 0 && new > left {
                full.insert(node);
            }
            free[node] = left - (new - private).max(0);
        }
        attempt.rule_out(full, path.clone(), Cause::AttachLimit(name.clone()));
        if private > 0 {
            let why = format!("{name} can attach no more volumes");
            attempt.takes.push((slots.clone(), private));
            attempt.needs.push(Need { name: slots, free, each: private, why, path: path.clone() });
        }
    }
}
