//! Schedules the admitted pods: the first of each set alone, then all together, then the rollout.

use std::collections::BTreeSet;

use podfate_cluster::{NODE, PodSet, key};
use podfate_data::pod::controller_of;
use podfate_data::{ObjectKey, Value};
use podfate_finding::{Finding, Id, Phase};
use podfate_scheduler::{PodId, Relief, Snapshot};
use podfate_workload::kept_pods;

use super::landing::{self, Landing};
use super::present::Present;
use super::requests::{Level, Requests};
use super::{replicas, rollout, room, surge};
use crate::fate::Fate;
use crate::kubelet;

pub(super) fn follow(requests: &Requests, present: &Present, admitted: &[i64], fate: &mut Fate) {
    let pods = requests.pods().filter(|(_, level)| level.is_admitted());
    let of_level = |(position, level)| {
        pod_sets(requests, level, admitted[position])
            .into_iter()
            .map(move |set| (level, PodSet { shared: requests.shared(), ..set }))
    };
    let (levels, sets): (Vec<&Level>, Vec<PodSet>) = pods.flat_map(of_level).unzip();
    let snapshot = requests.pods().next().and_then(|_| requests.engine.snapshot());
    // Node pools alone say nothing about a pod that is pinned to a node, by `nodeName` or by a DaemonSet.
    let is_tied = |PodSet { pod, .. }: &PodSet| {
        !pod["spec"]["nodeName"].is_empty() || controller_of(pod).is_some_and(|owner| owner["kind"] == "DaemonSet")
    };
    let mut snapshot = snapshot.filter(|_| !requests.engine.all(&NODE).is_empty() || !sets.iter().any(is_tied));
    if let Some((snapshot, set)) =
        snapshot.as_mut().zip(sets.iter().min_by_key(|set| set.pod["spec"]["priority"].int()))
    {
        snapshot.forget_nominees_below(&set.pod);
    }
    let own = snapshot.as_ref().map(|snapshot| own_pods(requests, snapshot)).unwrap_or_default();
    let mut relief = Relief::default();
    match &snapshot {
        Some(snapshot) => relief = on_nodes(requests, snapshot, &own, (&levels, &sets), fate),
        None => levels.iter().for_each(|level| with_no_node(requests, level, fate)),
    }
    if snapshot.is_some() {
        let min_available =
            levels.iter().map(|level| level.child()?.min_available).reduce(|a, b| a.zip(b).map(|(a, b)| a.max(b)));
        (fate.taken.sets, fate.taken.own, fate.taken.min_available) =
            (sets.clone(), own.clone(), min_available.flatten());
        fate.taken.victims = relief.victims.iter().map(|victim| victim.id).collect();
    }
    surge::follow(requests, snapshot.as_ref(), &own, (&sets, &mut relief), fate);
    rollout::follow(requests, present, snapshot.clone().map(|snapshot| (snapshot, own)), (&sets, &mut relief), fate);
    if let Some(snapshot) = snapshot.filter(|_| !relief.is_empty()) {
        report_relief(requests, (&snapshot, &relief), (&levels, &sets), fate);
    }
    if requests.pods().all(|(_, level)| level.is_admitted()) {
        fate.prove(Phase::Scheduler);
        fate.prove(Phase::Node);
    }
}

/// The first `count` pods of a request, as one set or, where their claims differ, as several.
fn pod_sets(requests: &Requests, level: &Level, mut count: i64) -> Vec<PodSet> {
    let pod = &level.trace.object;
    let Some(child) = level.child() else { return vec![PodSet::of(pod.clone(), count)] };
    let Some((_, first)) = child.claims.first() else {
        return vec![PodSet { nodes: child.nodes.clone(), ..PodSet::of(pod.clone(), count) }];
    };
    let as_admitted = |claim: &Value| {
        let made = requests.levels.iter().map(|other| &other.trace.object);
        made.into_iter()
            .find(|made| made["kind"] == claim["kind"] && made.name() == claim.name())
            .unwrap_or(claim)
            .clone()
    };
    let sets = child.claims.iter().enumerate().filter_map(|(index, (wanted, claims))| {
        let mut pod = pod.clone();
        for source in
            pod.entry("spec").items_of_mut("volumes").iter_mut().filter_map(|it| it.get_mut("persistentVolumeClaim"))
        {
            if let Some((_, claim)) = first.iter().zip(claims).find(|(first, _)| source["claimName"] == first.name()) {
                source.set("claimName", claim.name());
            }
        }
        let here = count.min(*wanted);
        count -= here;
        (here > 0 || index == 0)
            .then(|| PodSet { claims: claims.iter().map(as_admitted).collect(), ..PodSet::of(pod, here) })
    });
    sets.collect()
}

/// The subject's pods that are bound to nodes. The new ones replace them.
fn own_pods(requests: &Requests, snapshot: &Snapshot) -> Vec<PodId> {
    let keys = requests.pods().map(|(_, level)| ObjectKey::of(&level.trace.object)).chain([requests.subject.clone()]);
    let labelled =
        requests.pod_labels.iter().flat_map(|labels| snapshot.pods_matching(&requests.subject.namespace, labels));
    let mut pods: Vec<_> = keys.flat_map(|key| snapshot.pods_of(&key)).chain(labelled).collect();
    let kept = BTreeSet::from_iter(kept_pods(requests.engine, &requests.own().trace.object));
    pods.retain(|id| !kept.contains(snapshot.pod(*id).pod.name()));
    pods.sort_unstable();
    pods.dedup();
    pods
}

/// Schedules `sets` without the subject's `own` pods. Returns the preemptions and new nodes that they need.
fn on_nodes(
    requests: &Requests,
    snapshot: &Snapshot,
    own: &[PodId],
    (levels, sets): (&[&Level], &[PodSet]),
    fate: &mut Fate,
) -> Relief {
    let mut vacated = snapshot.fork();
    vacated.forget(own.iter().copied());
    let mut landings: Vec<Landing> = Vec::new();
    for (position, level) in levels.iter().enumerate() {
        let mut landing = landing::follow(requests, level, &vacated, sets, position);
        for (phase, finding) in landing.findings.drain(..) {
            requests.report_all(fate, phase, level, [finding]);
        }
        landings.push(landing);
    }
    let is_running = own.len() as i64 >= sets.iter().map(|set| set.count).fold(0, i64::saturating_add);
    let (placed, relief) = replicas::follow(
        requests,
        &vacated,
        (levels, sets),
        &landings,
        is_running && requests.question.old.is_none(),
        fate,
    );
    if let Some(replicas) = &mut fate.replicas {
        replicas.placed = placed;
    }
    let of_first_pod = || landings.iter().map(|landing| &landing.relief).find(|relief| !relief.is_empty()).cloned();
    let relief = relief.or_else(of_first_pod).unwrap_or_default();
    // The report shows the placement of the pod that fares worst.
    let rank = |landing: &Landing| {
        let placement = &landing.placement;
        (placement.is_found(), placement.expected.is_empty(), placement.is_certain, !placement.nodes.is_empty())
    };
    fate.placement = landings.into_iter().min_by_key(rank).map(|landing| landing.placement);
    relief
}

fn report_relief(
    requests: &Requests,
    (snapshot, relief): (&Snapshot, &Relief),
    (levels, sets): (&[&Level], &[PodSet]),
    fate: &mut Fate,
) {
    let gained = relief.nodes.iter().filter(|(_, nodes)| !nodes.is_empty());
    let mut gained = gained.filter_map(|(set, nodes)| Some(((*levels.get(*set)?, sets.get(*set)?), nodes))).peekable();
    if let Some(((level, _), _)) = gained.peek() {
        requests.report_all(fate, Phase::Scheduler, level, room::findings(relief));
        requests.report_all(fate, Phase::Scheduler, level, relief.near_limits(&requests.engine.overlay().pool_use));
    }
    let mut broken = Vec::new();
    for ((level, set), nodes) in gained {
        let (findings, expected) = landing::on_gained_nodes(requests, (level, set), (snapshot, relief), nodes);
        findings.into_iter().for_each(|(phase, finding)| requests.report_all(fate, phase, level, [finding]));
        broken.extend(expected);
    }
    let Some(placement) = &mut fate.placement else { return };
    placement.victims = relief.victims.iter().map(|victim| victim.name.clone()).collect();
    placement.victims.sort();
    placement.new_nodes = room::new_nodes(relief);
    fate.taken.new_nodes.clone_from(&relief.new_nodes);
    for selector in broken {
        if !placement.expected.contains(&selector) {
            placement.expected.push(selector);
        }
    }
}

/// With no Node objects the scheduler is skipped, and the kubelet's checks run on the nodes that have facts.
fn with_no_node(requests: &Requests, level: &Level, fate: &mut Fate) {
    let (engine, trace) = (requests.engine, &level.trace);
    let note = Finding::note(Id::NotChecked, "placement was not checked, since no node is known").by("podfate");
    let rules = engine.options().expectations.iter().filter(|expectation| expectation.covers(trace));
    let gaps = rules.map(|expectation| {
        let message = format!("no node is known, so the pod may land outside {}", expectation.nodes);
        Finding::gap(Id::PlacementUnknown, message).by("podfate").help("Give the cluster's nodes with --cluster.")
    });
    let assumed = Finding { assumes: Some(key(&NODE, "", "").into()), ..note };
    requests.report_all(fate, Phase::Scheduler, level, [assumed].into_iter().chain(gaps));
    let mut findings = kubelet::check(
        engine.site(&requests.shared()),
        &trace.object,
        &engine.options().node_facts.keys().cloned().collect(),
    );
    findings.iter_mut().filter(|_| trace.uncertain).for_each(Finding::doubt);
    requests.report_all(fate, Phase::Node, level, findings);
}
