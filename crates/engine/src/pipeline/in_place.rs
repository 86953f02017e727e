//! The rollout of a StatefulSet whose pods have claims. It replaces one pod at a time, from the highest ordinal down
//! (`updateStatefulSet`, k8s.io/kubernetes/pkg/controller/statefulset/stateful_set_control.go), and each needs room
//! where its own volumes are while the lower ones still run.

use std::cmp::Reverse;

use podfate_cluster::PodSet;
use podfate_data::Value;
use podfate_finding::{Finding, Id};
use podfate_scheduler::{PodId, Relief, Snapshot, fit, place, room_by_node};
use podfate_workload::ordinal;

use super::replicas::ORDER;
use crate::engine::Engine;

/// The most steps that are followed one by one.
const MOST_STEPS: usize = 128;

/// What stops the rollout before its end, at which all of `sets` are known to fit. `own` are the old pods.
pub(super) fn stop(engine: &Engine, (snapshot, own): (&Snapshot, &[PodId]), sets: &[PodSet]) -> Option<Finding> {
    let new = &sets.first()?.pod;
    if own.iter().all(|id| takes_place_of(snapshot, *id, new)) || fit_beside(snapshot, own, sets) {
        return None;
    }
    let at_strategy = |finding: Finding| finding.by("StatefulSet").at("/spec/updateStrategy", "");
    let vouched =
        |gap: Finding| at_strategy(gap).waived_by(ORDER, "the pods land in an order in which the rollout ends");
    if own.len() > MOST_STEPS {
        let message =
            format!("podfate follows the rollout of at most {MOST_STEPS} growing pods with volumes of their own");
        return Some(vouched(Finding::gap(Id::RolloutStuck, message)));
    }
    let mut old = Vec::from_iter(own.iter().map(|id| (ordinal(snapshot.pod(*id).pod.name()), *id)));
    old.sort_unstable_by_key(|(ordinal, _)| Reverse(*ordinal));
    let stored_ordinal = |set: &PodSet| ordinal(set.claims.first().filter(|_| set.count == 1)?.name());
    let (mut snapshot, mut doubt) = (snapshot.fork(), None);
    for (step, (ordinal, id)) in old.iter().enumerate() {
        let name = snapshot.pod(*id).pod.name().to_owned();
        snapshot.forget([*id]);
        // The pods that are yet to be replaced leave their own sets, or else the set of those whose claims are not known.
        let waiting = Vec::from_iter(old[step + 1..].iter().map(|(ordinal, _)| *ordinal));
        let is_waiting = |set: &&PodSet| stored_ordinal(set).is_some_and(|own| waiting.contains(&Some(own)));
        let mut others = (waiting.len() - sets.iter().filter(is_waiting).count().min(waiting.len())) as i64;
        let started = Vec::from_iter(sets.iter().filter(|set| !is_waiting(set)).map(|set| {
            let fewer =
                if stored_ordinal(set).is_some_and(|own| Some(own) >= *ordinal) { 0 } else { others.min(set.count) };
            others -= fewer;
            PodSet { count: set.count - fewer, ..set.clone() }
        }));
        let (wanted, found) = (started.iter().map(|set| set.count).sum::<i64>(), fit(&snapshot, &started, true));
        let Some(limit) = found.limit.filter(|_| found.least < wanted) else { continue };
        let why = format!("at {name}, since the pods below it still run and {}", limit.why);
        if found.most < wanted && !sets.iter().any(|set| Relief::is_possible(&snapshot, &engine.autoscalers, set)) {
            let help = "Make room for one new pod, or use OnDelete and delete several old pods at once.";
            return Some(at_strategy(Finding::error(Id::RolloutStuck, format!("the rollout stops {why}"))).help(help));
        }
        doubt.get_or_insert(why);
    }
    let message = format!("depending on where its pods land, the rollout may stop {}", doubt?);
    Some(vouched(Finding::gap(Id::RolloutStuck, message)))
}

/// Whether `new` needs just what the old pod frees.
fn takes_place_of(snapshot: &Snapshot, old: PodId, new: &Value) -> bool {
    let (former, spec) = (&snapshot.pod(old).pod["spec"], &new["spec"]);
    let ports = |spec: &Value| Vec::from_iter(podfate_data::pod::containers(spec).map(|it| it.fields["ports"].clone()));
    snapshot.has_demand_of(old, new)
        && ports(former) == ports(spec)
        && ["affinity", "nodeSelector", "resourceClaims"].iter().all(|field| former[*field] == spec[*field])
}

/// Whether the nodes that each pod can use have room for all that may come there, before any old pod has ended.
fn fit_beside(snapshot: &Snapshot, own: &[PodId], sets: &[PodSet]) -> bool {
    let Some(mut unclaimed) = sets.first().map(|set| PodSet::of(set.pod.clone(), i32::MAX.into())) else { return true };
    unclaimed.pod.entry("spec").remove("volumes");
    let (room, mut vacated) = (room_by_node(snapshot, &unclaimed), snapshot.fork());
    vacated.forget(own.iter().copied());
    let reach = Vec::from_iter(sets.iter().map(|set| (place(&vacated, set).fitting, set.count)));
    reach.iter().all(|(nodes, _)| {
        let rivals = reach.iter().filter(|(others, _)| others.intersects(nodes)).map(|(_, count)| count);
        nodes.iter().map(|node| room[node]).sum::<i64>() >= rivals.sum()
    })
}
