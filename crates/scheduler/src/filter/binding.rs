//! Filters on where a claim's volume is, or could be made: VolumeBinding and VolumeZone
//! (k8s.io/kubernetes/pkg/scheduler/framework/plugins).

use std::collections::BTreeSet;

use podfate_cluster::{Lookup, key};
use podfate_data::{Operator, Requirement, Text, Value};
use podfate_finding::{Finding, Id};

use crate::attempt::{Attempt, Shortlist};
use crate::capacity::{Need, Rule};
use crate::nodes::Nodes;
use crate::obstacle::{Cause, Halt, volume_not_found};
use crate::set::NodeSet;
use crate::storage::{CLASS, Claim, VOLUME, supply, unsupported_mode};

const HOSTNAME: &str = "kubernetes.io/hostname";
/// The labels that tie a volume to zones or regions, each with the label that has replaced it.
const ZONE_LABELS: [(&str, &str); 4] = [
    ("failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"),
    ("failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"),
    ("topology.kubernetes.io/zone", "topology.kubernetes.io/zone"),
    ("topology.kubernetes.io/region", "topology.kubernetes.io/region"),
];

pub(super) fn run(attempt: &mut Attempt, claims: &[Claim]) {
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
        bind(attempt, &waiting);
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
        let missing = match is_known {
            true => key(&VOLUME, "", ""),
            false => key(&CLASS, "", &claim.class_name(cluster).unwrap_or_default()),
        };
        attempt.notes.push(Finding::assumption(missing, format!("the claim {} gets a volume on any node", claim.name)));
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
    Halt::new("pod has unbound immediate PersistentVolumeClaims", finding)
}

fn volume_of(attempt: &mut Attempt, claim: &Claim) -> Option<Value> {
    let name = claim.volume_name();
    match attempt.cluster.get(&VOLUME, "", name) {
        Lookup::Present(volume) => return Some(volume),
        Lookup::Unknown => attempt
            .notes
            .push(Finding::assumption(key(&VOLUME, "", name), format!("every node can mount the volume {name}"))),
        Lookup::Absent if claim.is_new => attempt.halts.push(unbound(claim)),
        Lookup::Absent if attempt.release().before(27) => {
            attempt.rule_out(attempt.nodes.all.clone(), claim.path.clone(), Cause::VolumeGone(name.into()));
            attempt.rule_out(zoned(attempt.nodes), claim.path.clone(), Cause::ZoneUnknown(name.into()));
        }
        Lookup::Absent => {
            let message = format!("the claim {} is bound to the volume {name}, which does not exist", claim.name);
            let finding = Finding::error(Id::Unschedulable, message).at(claim.path.clone(), "");
            attempt.halts.push(Halt::new(volume_not_found(name), finding));
        }
    }
    None
}

/// On each node, each claim, smallest first, gets the smallest matching volume that is left, or else a provisioned one.
fn bind(attempt: &mut Attempt, waiting: &[(&Claim, Value)]) {
    let (cluster, nodes, supply) = (attempt.cluster, attempt.nodes, attempt.snapshot.supply());
    let assumed = attempt.snapshot.taken_volumes();
    let mut taken = std::collections::HashMap::new();
    let mut failed = nodes.none();
    for (claim, class) in waiting {
        let chosen = claim.object.annotations()["volume.kubernetes.io/selected-node"].as_str();
        let mut unserved = nodes.all.clone();
        let mut volumes = supply.volumes_for(claim, claim.class_name(cluster));
        volumes.retain(|(name, _)| chosen.is_none() && !assumed.contains(name));
        attempt.notes.extend(unsupported_mode(claim, class, cluster.knows_all(&VOLUME)).filter(|_| volumes.is_empty()));
        for (name, reach) in &volumes {
            let taken = taken.entry(*name).or_insert_with(|| nodes.none());
            let served = unserved.and(reach).without(taken);
            (*taken, unserved) = (taken.or(&served), unserved.without(&served));
        }
        let allowed =
            supply::provisioning_nodes(nodes, class).and(&chosen.map_or(nodes.all.clone(), |name| nodes.named([name])));
        if claim.is_private && allowed != nodes.all {
            limit_replicas(attempt, claim, &volumes, &allowed);
        }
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

/// Where no volume can be provisioned, each replica's claim takes one of the existing `volumes`.
fn limit_replicas(attempt: &mut Attempt, claim: &Claim, volumes: &[(&str, &NodeSet)], provisioned: &NodeSet) {
    let total = attempt.nodes.len();
    let mut free: Vec<_> = (0..total).map(|node| if provisioned.contains(node) { i64::MAX } else { 0 }).collect();
    let mut groups: Vec<(NodeSet, i64)> = Vec::new();
    let mut is_regular = attempt.volumes.is_empty();
    for (_, reach) in volumes {
        reach.iter().for_each(|node| free[node] = free[node].saturating_add(1));
        match groups.iter_mut().rfind(|(nodes, _)| nodes.intersects(reach)) {
            Some((nodes, count)) => (is_regular, *count) = (is_regular && nodes == *reach, *count + 1),
            None => groups.push(((*reach).clone(), 1)),
        }
    }
    let (why, path) = (format!("no further volume is free for a claim like {}", claim.name), claim.path.clone());
    if is_regular && provisioned.is_empty() {
        attempt.rules.push(Rule::caps(total, groups, why.clone(), path.clone()));
    } else {
        attempt.is_irregular = true;
    }
    attempt.needs.push(Need { name: "volumes".into(), free, each: 1, why, path });
    attempt.volumes.push(volumes.iter().map(|(name, reach)| (Text::from(*name), (*reach).clone())).collect());
}

/// The host names in a volume's affinity. From 1.27 to 1.30 the scheduler looks only at nodes with these names.
fn local_hosts(volume: &Value) -> Option<BTreeSet<Text>> {
    let of_term = |term: &Value| {
        let tests =
            term["matchExpressions"].items().iter().filter(|test| test["key"] == HOSTNAME && test["operator"] == "In");
        tests.map(|test| test["values"].items().iter().map(Value::text).collect::<BTreeSet<_>>()).reduce(|a, b| &a & &b)
    };
    let terms = volume["spec"]["nodeAffinity"]["required"]["nodeSelectorTerms"].items();
    Some(terms.iter().filter_map(of_term).flatten().collect::<BTreeSet<_>>()).filter(|hosts| !hosts.is_empty())
}

/// The nodes with a zone or region label. VolumeZone passes any other, taking it to be in a single-zone cluster.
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
