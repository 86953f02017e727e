//! Filters on volumes that bound pods hold: exclusive disks and claims, and the number that a node can attach.

use std::collections::{BTreeMap, HashSet};

use podfate_data::{GroupKind, Pointer, Text, Value};

use super::claims::{CLAIM, CLASS, Claim, VOLUME, claim_name, class_of, is_exclusive};
use crate::Cluster;
use crate::schedule::attempt::Attempt;
use crate::schedule::obstacle::Cause;
use crate::schedule::set::NodeSet;

const CSI_NODE: GroupKind = GroupKind::new("storage.k8s.io", "CSINode");

/// Volume sources that two pods of one node cannot both write, with the fields that identify a disk.
const DISKS: [(&str, &[&str]); 4] = [
    ("gcePersistentDisk", &["pdName"]),
    ("awsElasticBlockStore", &["volumeID"]),
    ("iscsi", &["iqn"]),
    ("rbd", &["pool", "image"]),
];

/// The row of [`DISKS`] that a volume belongs to.
pub(in crate::schedule) fn shared_disk(volume: &Value) -> Option<(&'static str, &'static [&'static str])> {
    DISKS.into_iter().find(|(source, _)| volume.has(source))
}

pub(super) fn exclusive_use(attempt: &mut Attempt, claims: &[Claim]) {
    let (nodes, residents) = (attempt.nodes, attempt.residents);
    for (index, volume) in
        attempt.spec()["volumes"].items().iter().enumerate().filter(|(_, it)| shared_disk(it).is_some())
    {
        let users = attempt.present(&residents.disk_users);
        let rivals =
            users.filter(|user| user.pod["spec"]["volumes"].items().iter().any(|other| disks_clash(volume, other)));
        let hosts = NodeSet::of(nodes.len(), rivals.map(|rival| rival.node));
        attempt.rule_out(hosts, Pointer::new("/spec/volumes").index(index), Cause::DiskInUse);
    }
    for claim in claims.iter().filter(|claim| is_exclusive(&claim.object)) {
        let users = residents.claims.get(&(attempt.namespace.name.clone(), claim.name.clone()));
        let Some(user) = users.and_then(|users| attempt.present(users).next()) else { continue };
        attempt.rule_out(nodes.all.clone(), claim.path.clone(), Cause::ClaimInUse(claim.name.clone(), user.name()));
    }
}

fn disks_clash(volume: &Value, other: &Value) -> bool {
    let Some((source, identity)) = shared_disk(volume).filter(|(source, _)| other.has(source)) else { return false };
    let (own, theirs) = (&volume[source], &other[source]);
    let both_read = source != "awsElasticBlockStore" && own["readOnly"].is_true() && theirs["readOnly"].is_true();
    let same_cluster =
        source != "rbd" || own["monitors"].items().iter().any(|it| theirs["monitors"].items().contains(it));
    identity.iter().all(|field| own[*field] == theirs[*field]) && same_cluster && !both_read
}

/// The CSI volumes of each node's bound pods, with their users, and how many each driver can attach there.
pub(in crate::schedule) struct Attached(Vec<BTreeMap<Text, Driver>>);

#[derive(Default)]
struct Driver {
    limit: usize,
    volumes: BTreeMap<Text, Vec<usize>>,
}

impl Attached {
    fn new(attempt: &Attempt) -> Attached {
        let (cluster, residents) = (attempt.cluster, attempt.residents);
        let of_node = |(name, ids): (&Text, &Vec<usize>)| {
            let node = cluster.get(&CSI_NODE, "", name).present().unwrap_or_default();
            let limited = |driver: &Value| {
                let limit = usize::try_from(driver["allocatable"]["count"].as_int()?).ok()?;
                Some((driver["name"].text(), Driver { limit, ..Driver::default() }))
            };
            let mut drivers: BTreeMap<_, _> = node["spec"]["drivers"].items().iter().filter_map(limited).collect();
            for id in if drivers.is_empty() { &[] } else { &ids[..] } {
                let pod = &residents.all[*id].pod;
                let names = pod["spec"]["volumes"].items().iter().filter_map(|volume| claim_name(pod, volume));
                let claims = names.filter_map(|name| cluster.get(&CLAIM, pod.namespace(), &name).present());
                for (driver, volume) in claims.filter_map(|claim| csi_volume(cluster, &claim, class_of(&claim))) {
                    drivers.entry(driver).and_modify(|driver| driver.volumes.entry(volume).or_default().push(*id));
                }
            }
            drivers
        };
        Attached(attempt.nodes.names.iter().zip(&residents.on_node).map(of_node).collect())
    }
}

pub(super) fn limits(attempt: &mut Attempt, claims: &[Claim], attached: &std::sync::OnceLock<Attached>) {
    let cluster = attempt.cluster;
    let mut wanted: BTreeMap<Text, (HashSet<Text>, &Pointer)> = BTreeMap::new();
    for claim in claims.iter().filter(|_| !cluster.all(&CSI_NODE).is_empty()) {
        if let Some((driver, volume)) = csi_volume(cluster, &claim.object, claim.class_name(cluster).as_deref()) {
            wanted.entry(driver).or_insert((HashSet::new(), &claim.path)).0.insert(volume);
        }
    }
    for (name, (volumes, path)) in wanted {
        let attached = attached.get_or_init(|| Attached::new(attempt));
        let is_held = |users: &Vec<usize>| users.iter().any(|user| attempt.counts(*user));
        let full = attempt.nodes.all.filter(|node| {
            attached.0[node].get(&name).is_some_and(|driver| {
                let new = volumes.iter().filter(|volume| !driver.volumes.get(*volume).is_some_and(is_held)).count();
                new > 0 && new + driver.volumes.values().filter(|users| is_held(users)).count() > driver.limit
            })
        });
        attempt.rule_out(full, path.clone(), Cause::AttachLimit(name));
    }
}

/// The driver behind a claim, and something that identifies its volume.
fn csi_volume(cluster: &Cluster, claim: &Value, class: Option<&str>) -> Option<(Text, Text)> {
    if let Some(volume) = cluster.get(&VOLUME, "", claim["spec"]["volumeName"].str()).present() {
        return volume["spec"].get("csi").map(|csi| (csi["driver"].text(), csi["volumeHandle"].text()));
    }
    let class = cluster.get(&CLASS, "", class?).present()?;
    Some((class["provisioner"].text(), format!("{}/{}", claim.namespace(), claim.name()).into()))
}
