//! Filters on where a claim's volume is, or could be made.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use podfate_data::{Operator, Requirement, Text, Value};

use super::claims::{CLASS, Claim, VOLUME};
use super::supply::{self, Supply};
use crate::cluster::Lookup;
use crate::schedule::attempt::{Attempt, Shortlist};
use crate::schedule::line;
use crate::schedule::nodes::Nodes;
use crate::schedule::obstacle::{Cause, Halt};
use crate::schedule::set::NodeSet;
use crate::{Finding, Id};

const HOSTNAME: &str = "kubernetes.io/hostname";
/// The labels that tie a volume to zones or regions, each with the label that has replaced it.
const ZONE_LABELS: [(&str, &str); 4] = [
    ("failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"),
    ("failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"),
    ("topology.kubernetes.io/zone", "topology.kubernetes.io/zone"),
    ("topology.kubernetes.io/region", "topology.kubernetes.io/region"),
];

pub(super) fn run(attempt: &mut Attempt, claims: &[Claim], supply: &OnceLock<Supply>) {
    let (bound, unbound): (Vec<&Claim>, Vec<&Claim>) = claims.iter().partition(|claim| claim.is_bound());
    let mut waiting: Vec<_> =
        unbound.into_iter().filter_map(|claim| Some((claim, class_to_wait_for(attempt, claim)?))).collect();
    let volumes: Vec<_> = bound.into_iter().filter_map(|claim| Some((claim, volume_of(attempt, claim)?))).collect();
    for (claim, volume) in &volumes {
        let elsewhere = attempt.nodes.all.without(&supply::reach(attempt.nodes, volume));
        attempt.rule_out(elsewhere, claim.path.clone(), Cause::VolumeElsewhere(claim.name.clone()));
    }
    let hosts = volumes.iter().filter_map(|(_, volume)| local_hosts(volume)).reduce(|a, b| &a & &b);
    if let Some(names) = hosts.filter(|_| attempt.release().since(27) && attempt.release().before(31)) {
        attempt.shortlists.push(Shortlist { plugin: "VolumeBinding", names });
    }
    if !waiting.is_empty() {
        waiting.sort_by_key(|(claim, _)| supply::size(claim));
        bind(attempt, &waiting, supply.get_or_init(|| Supply::new(attempt.cluster, attempt.nodes)));
    }
    for (claim, volume) in &volumes {
        attempt.rule_out(outside_zone(attempt, volume), claim.path.clone(), Cause::VolumeZone(claim.name.clone()));
    }
}

/// The class of an unbound claim that may yet get a volume; null for one that only existing volumes can serve.
fn class_to_wait_for(attempt: &mut Attempt, claim: &Claim) -> Option<Value> {
    let cluster = attempt.cluster;
    let class = match claim.class_name(cluster) {
        Some(name) if name.is_empty() => Lookup::Absent,
        Some(name) => cluster.get(&CLASS, "", &name),
        None if cluster.knows_all(&CLASS) => Lookup::Absent,
        None => Lookup::Unknown,
    };
    let is_known = class != Lookup::Unknown;
    let class = class.present().unwrap_or_default();
    let may_bind = claim.volume_name().is_empty() && (claim.is_new || !is_known || waits_for_pod(&class));
    if !may_bind {
        attempt.halts.push(unbound(claim));
        None
    } else if is_known && (supply::provisions(&class) || cluster.knows_all(&VOLUME)) {
        Some(class)
    } else {
        attempt.notes.push(Finding::note(Id::Assumed, format!("the claim {} gets a volume on any node", claim.name)));
        None
    }
}

fn waits_for_pod(class: &Value) -> bool {
    class["volumeBindingMode"] == "WaitForFirstConsumer"
}

fn unbound(claim: &Claim) -> Halt {
    let finding = Finding::error(
        Id::Unschedulable,
        format!("the claim {} has no volume, and does not wait for its pod to get one", claim.name),
    )
    .at(claim.path.clone(), "not bound")
    .help("See that its storage class exists and that the provisioner runs, or create a volume that matches it.");
    Halt { words: "pod has unbound immediate PersistentVolumeClaims".into(), finding }
}

fn volume_of(attempt: &mut Attempt, claim: &Claim) -> Option<Value> {
    let name = claim.volume_name();
    match attempt.cluster.get(&VOLUME, "", name) {
        Lookup::Present(volume) => return Some(volume),
        Lookup::Unknown => {
            attempt.notes.push(Finding::note(Id::Assumed, format!("every node can mount the volume {name}")))
        }
        Lookup::Absent if claim.is_new => attempt.halts.push(unbound(claim)),
        Lookup::Absent if attempt.release().before(27) => {
            attempt.rule_out(attempt.nodes.all.clone(), claim.path.clone(), Cause::VolumeGone(name.into()));
            attempt.rule_out(zoned(attempt.nodes), claim.path.clone(), Cause::ZoneUnknown(name.into()));
        }
        Lookup::Absent => {
            let message = format!("the claim {} is bound to the volume {name}, which does not exist", claim.name);
            let finding = Finding::error(Id::Unschedulable, message).at(claim.path.clone(), "");
            attempt.halts.push(Halt { words: line::volume_not_found(name), finding });
        }
    }
    None
}

/// Each node gives each claim, smallest first, its smallest volume that is left; failing that, one is provisioned.
fn bind(attempt: &mut Attempt, waiting: &[(&Claim, Value)], supply: &Supply) {
    let (cluster, nodes) = (attempt.cluster, attempt.nodes);
    let mut taken = std::collections::HashMap::new();
    let mut failed = nodes.none();
    for (claim, class) in waiting {
        let chosen = claim.object.annotations()["volume.kubernetes.io/selected-node"].as_str();
        let mut unserved = nodes.all.clone();
        for (name, reach) in
            supply.volumes_for(claim, claim.class_name(cluster)).into_iter().filter(|_| chosen.is_none())
        {
            let taken = taken.entry(name).or_insert_with(|| nodes.none());
            let served = unserved.and(reach).without(taken);
            (*taken, unserved) = (taken.or(&served), unserved.without(&served));
        }
        let allowed =
            supply::provisioning_nodes(nodes, class).and(&chosen.map_or(nodes.all.clone(), |name| nodes.named([name])));
        let (no_volume, no_space) = (
            unserved.without(&allowed),
            unserved.and(&allowed).without(&supply.space_for(cluster, nodes, claim, class)),
        );
        if no_volume == nodes.all && !waits_for_pod(class) {
            attempt.halts.push(unbound(claim));
        }
        attempt.rule_out(no_volume.without(&failed), claim.path.clone(), Cause::NoVolume(claim.name.clone()));
        attempt.rule_out(no_space.without(&failed), claim.path.clone(), Cause::NoSpace(claim.name.clone()));
        failed = failed.or(&no_volume).or(&no_space);
    }
}

/// The host names in a volume's affinity, which some versions take for the only nodes worth a look.
fn local_hosts(volume: &Value) -> Option<BTreeSet<Text>> {
    let of_term = |term: &Value| {
        let tests =
            term["matchExpressions"].items().iter().filter(|test| test["key"] == HOSTNAME && test["operator"] == "In");
        tests.map(|test| test["values"].items().iter().map(Value::text).collect::<BTreeSet<_>>()).reduce(|a, b| &a & &b)
    };
    let terms = volume["spec"]["nodeAffinity"]["required"]["nodeSelectorTerms"].items();
    Some(terms.iter().filter_map(of_term).flatten().collect::<BTreeSet<_>>()).filter(|hosts| !hosts.is_empty())
}

/// A node with no zone label at all is taken to be in a cluster of one zone.
fn zoned(nodes: &Nodes) -> NodeSet {
    ZONE_LABELS.iter().fold(nodes.none(), |zoned, (key, _)| zoned.or(&nodes.labelled(key)))
}

fn outside_zone(attempt: &Attempt, volume: &Value) -> NodeSet {
    let nodes = attempt.nodes;
    let mut outside = nodes.none();
    for (key, successor) in ZONE_LABELS.into_iter().filter(|(key, _)| volume.labels().has(key)) {
        let values: Vec<Text> = volume.labels()[key].str().split("__").map(|zone| zone.trim().into()).collect();
        let within =
            |key: &str| nodes.meeting(&Requirement { key: key.into(), operator: Operator::In, values: values.clone() });
        let by_successor =
            if attempt.release().since(28) { within(successor).without(&nodes.labelled(key)) } else { nodes.none() };
        outside = outside.or(&zoned(nodes).without(&within(key).or(&by_successor)));
    }
    outside
}
