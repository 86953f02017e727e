//! Whether the pods of several workloads, which lose their nodes at once, all find new ones.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use podfate_cluster::PodSet;
use podfate_data::Value;
use podfate_data::pod::containers;
use podfate_finding::{Finding, Id, Place, counted};
use podfate_scheduler::{Relief, SCHEDULER, Snapshot, fit, room_by_node};

use super::replicas::ORDER;
use super::room::{self, Prospect};
use crate::engine::Engine;

/// Bounds over every order take time by the square of the sorts of pods, so beyond so many only one order is tried.
const MOST_BOUNDED: usize = 500;
/// So few sorts are searched, too.
const MOST_SEARCHED: usize = 16;

/// What stops some of the pods of `sets`, or what it takes to place them, by the position of a set. It is empty if all
/// land in every order.
pub fn land_together(engine: &Engine, sets: &[PodSet]) -> Vec<(usize, Finding)> {
    let Some(snapshot) = engine.snapshot() else { return Vec::new() };
    let wanted = sets.iter().map(|set| set.count).fold(0, i64::saturating_add);
    let (firsts, sorts): (Vec<_>, Vec<_>) = by_sort(&snapshot, sets).into_iter().unzip();
    let bounds = (sorts.len() <= MOST_BOUNDED).then(|| fit(&snapshot, &sorts, sorts.len() <= MOST_SEARCHED));
    if bounds.as_ref().is_some_and(|bounds| bounds.least >= wanted) {
        return Vec::new();
    }
    // The scheduler's queue goes by priority. Among equals, those with least room first is a lucky order.
    let mut queue: Vec<_> = sets.iter().cloned().enumerate().collect();
    queue.sort_by_cached_key(|(_, set)| {
        (
            Reverse(set.pod["spec"]["priority"].int()),
            room_by_node(&snapshot, set).into_iter().fold(0, i64::saturating_add),
        )
    });
    let tightest = queue.first().map_or(0, |(position, _)| *position);
    let mut relief = Relief::default();
    let rest = room::make(engine, &mut relief, &mut snapshot.fork(), queue);
    let is_relieved = !relief.is_empty() || rest.prospect == Prospect::Vouched;
    let may_fit = bounds.as_ref().map_or(rest.left.is_empty(), |bounds| rest.left.is_empty() || bounds.most >= wanted);

    let mut findings = Vec::new();
    let helped = relief.nodes.iter().filter(|(_, nodes)| !nodes.is_empty()).map(|(position, _)| *position).next_back();
    let first = rest.left.first().map(|(position, _)| *position).or(helped).unwrap_or(tightest);
    let all = format!("the {} of the removed nodes", counted(wanted, "pod"));
    if rest.prospect.is_placed() && is_relieved {
        findings.extend(room::findings(&relief).into_iter().map(|finding| (first, finding)));
    } else if may_fit {
        let position = bounds.and_then(|bounds| bounds.limit).map_or(tightest, |limit| firsts[limit.set]);
        let gap = Finding::gap(
            Id::ReplicasDoNotFit,
            format!("whether {all} all fit may depend on the order in which they land"),
        )
        .by(SCHEDULER)
        .help(format!("Add nodes, or remove fewer. To take the best case, pass --assume-pass {ORDER}."))
        .waived_by(ORDER, "the pods land in an order in which they all fit");
        findings.push((position, engine.assume_pass().apply(gap)));
    } else {
        for (position, set) in &rest.left {
            let message = format!(
                "{all} do not all fit on the others: this workload is short of {}, or else another is",
                counted(set.count, "pod")
            );
            let mut finding = Finding::error(Id::ReplicasDoNotFit, message).by(SCHEDULER);
            if rest.prospect == Prospect::Unknown {
                finding.doubt();
            }
            findings.push((*position, finding.help("Add nodes, or remove fewer.")));
        }
    }
    findings.extend(rest.findings.into_iter().map(|finding| (first, finding)));
    // Their paths are a pod's, and the workloads' templates lie elsewhere.
    let own = findings.iter_mut().map(|(_, finding)| &mut finding.place).filter(|place| place.object.is_none());
    own.for_each(|place| *place = Place::default());
    findings
}

/// `sets`, with those as one that only take resources, as much and on the same nodes. Each has the position of its first.
fn by_sort(snapshot: &Snapshot, sets: &[PodSet]) -> Vec<(usize, PodSet)> {
    fn terms(set: &PodSet) -> impl Iterator<Item = &Value> {
        let spec = &set.pod["spec"];
        let required = |kind: &str| spec["affinity"][kind]["requiredDuringSchedulingIgnoredDuringExecution"].items();
        required("podAffinity")
            .iter()
            .chain(required("podAntiAffinity"))
            .chain(spec["topologySpreadConstraints"].items())
    }
    // Where a term may select pods, their labels tell them apart.
    let selecting = sets.iter().filter(|set| terms(set).next().is_some());
    let namespaces: HashSet<_> = selecting.map(|set| set.pod.namespace()).collect();
    let selects_anywhere =
        sets.iter().flat_map(terms).any(|term| term.has("namespaces") || term.has("namespaceSelector"));
    let sort_of = |set: &PodSet| {
        let spec = &set.pod["spec"];
        let has_host_port = containers(spec).flat_map(|it| it.fields["ports"].items()).any(|port| port.has("hostPort"));
        let is_local = |volume: &Value| {
            ["configMap", "downwardAPI", "emptyDir", "hostPath", "projected", "secret"].iter().any(|it| volume.has(it))
        };
        let is_plain = !(selects_anywhere || namespaces.contains(set.pod.namespace()) || has_host_port)
            && spec["resourceClaims"].is_empty()
            && spec["volumes"].items().iter().all(is_local);
        let resources = containers(spec)
            .map(|it| format!("{} {} {}", it.list, it.is_sidecar(), it.fields["resources"]["requests"]));
        let own = ["overhead", "resources", "schedulerName"].into_iter().map(|field| spec[field].to_string());
        is_plain.then(|| (resources.chain(own).collect::<Vec<_>>(), room_by_node(snapshot, set)))
    };
    let (mut sorts, mut seen) = (Vec::<(usize, PodSet)>::new(), HashMap::new());
    for (position, set) in sets.iter().enumerate() {
        let next = sorts.len();
        let sort = sort_of(set).filter(|_| next <= MOST_BOUNDED).map_or(next, |sort| *seen.entry(sort).or_insert(next));
        match sorts.get_mut(sort) {
            Some((_, first)) => first.count += set.count,
            None => sorts.push((position, set.clone())),
        }
    }
    sorts
}
