//! Whether all of a workload's pods find nodes, once the first of each set does.

use podfate_cluster::PodSet;
use podfate_finding::{Finding, Id, Phase, Severity};
use podfate_scheduler::{Fit, Limit, Packing, Relief, SCHEDULER, Snapshot, chooses_domain, fit, place};

use super::landing::Landing;
use super::requests::{Level, Requests};
use super::room::{self, Prospect};
use crate::engine::Engine;
use crate::fate::Fate;

/// The name by which `--assume-pass` vouches for the order in which pods land.
pub(crate) const ORDER: &str = "landing-order";

/// Returns how many pods are placed, if that is known, and what it takes to make room for them, if that was worked out.
/// `is_running` says that they all have nodes now.
pub(super) fn follow(
    requests: &Requests,
    snapshot: &Snapshot,
    (levels, sets): (&[&Level], &[PodSet]),
    landings: &[Landing],
    is_running: bool,
    fate: &mut Fate,
) -> (Option<i64>, Option<Relief>) {
    let wanted = total(sets);
    if landings.iter().any(|landing| !landing.placement.is_certain) {
        return (None, None);
    }
    if let ([daemon], [landing]) = (sets, landings)
        && !daemon.nodes.is_empty()
    {
        let gained: usize = landing.relief.nodes.values().map(|nodes| nodes.len()).sum();
        return (Some(wanted.min((landing.placement.nodes.len() + gained) as i64)), None);
    }
    let lands = |landing: &Landing| !landing.is_gated && landing.placement.is_found();
    if landings.iter().all(|landing| lands(landing) && landing.surely_holds >= wanted) {
        return (Some(wanted), None);
    }
    // A set whose first pod stays pending has its finding already.
    let landing_only = |(set, landing): (&PodSet, &Landing)| PodSet {
        count: if lands(landing) { set.count } else { 0 },
        ..set.clone()
    };
    let sets: Vec<_> = sets.iter().zip(landings).map(landing_only).collect();
    let wanted = total(&sets);
    let mut fit = fit(snapshot, &sets, !is_running);
    let (mut relief, mut remarks, mut prospect) = (None, Vec::new(), Prospect::Pending);
    let is_settled = |fit: &Fit| fit.least >= wanted || is_running && fit.most >= wanted;
    let lacks_room = !is_settled(&fit) && fit.limit.as_ref().is_none_or(|limit| limit.id != Id::MultiAttach);
    if lacks_room && sets.iter().any(|set| Relief::is_possible(snapshot, &requests.engine.autoscalers, set)) {
        (relief, remarks, prospect) = make_room(requests.engine, snapshot, &sets, &mut fit);
    }
    if is_settled(&fit) {
        if let Some(level) = levels.first() {
            requests.report_all(fate, Phase::Scheduler, level, remarks);
        }
        return (Some(wanted), relief);
    }
    let limit = fit.limit.clone().unwrap_or_else(|| Limit {
        id: Id::ReplicasDoNotFit,
        set: fit.packing.iter().flat_map(|packing| &packing.left).map(|(set, _)| *set).next().unwrap_or(0),
        why: "the pods keep each other off the nodes".into(),
        path: "/spec".into(),
    });
    let Some(level) = levels.get(limit.set) else { return (None, relief) };
    let mut finding = shortfall(&fit, &limit, wanted);
    let min_available = level.child().and_then(|child| child.min_available);
    if let Some(least) = min_available.filter(|least| *least > 1 && fit.least < *least) {
        finding.message.push_str(&format!("; it needs at least {least}"));
    }
    if min_available.is_some_and(|least| fit.least >= least) {
        finding.message.push_str("; the others wait for their turn");
        finding.disarm();
        remarks.iter_mut().for_each(Finding::disarm);
    } else if prospect == Prospect::Unknown || min_available.is_some_and(|least| least > 1 && fit.most >= least) {
        finding.doubt();
    } else if let Some(gap) = requests.engine.eviction_for(&sets[limit.set].pod) {
        finding.doubt();
        remarks.push(gap);
    }
    let is_bound = wanted == 1 || !sets[limit.set].pod["spec"]["nodeName"].is_empty();
    requests.report_all(fate, if is_bound { Phase::Node } else { Phase::Scheduler }, level, [finding]);
    requests.report_all(fate, Phase::Scheduler, level, remarks);
    ((fit.most < wanted && prospect != Prospect::Unknown).then_some(fit.most), relief)
}

fn total<'a>(sets: impl IntoIterator<Item = &'a PodSet>) -> i64 {
    sets.into_iter().map(|set| set.count).fold(0, i64::saturating_add)
}

/// Raises `fit` by the pods that preemption and autoscalers place. Returns what that takes, and what stops the others.
fn make_room<'a>(
    engine: &Engine,
    snapshot: &Snapshot<'a>,
    sets: &[PodSet],
    fit: &mut Fit<'a>,
) -> (Option<Relief>, Vec<Finding>, Prospect) {
    let (wanted, mut relief) = (total(sets), Relief::default());
    let (mut packed, left) = match &fit.packing {
        Some(packing) => (packing.snapshot.fork(), packing.left.clone()),
        None => (snapshot.fork(), sets.iter().cloned().enumerate().filter(|(_, set)| set.count > 0).collect()),
    };
    let rest = room::make(engine, &mut relief, &mut packed, left);
    let (may_fit, is_vouched) = (fit.most >= wanted, rest.prospect == Prospect::Vouched);
    // Unless the packing is the worst, another order leaves up to so many more pods over. They need room too.
    let doubtful = if may_fit && fit.packing.is_some() { 0 } else { fit.most.min(wanted) - fit.least };
    let has_reserve = |(position, set): (usize, &PodSet)| {
        let (mut more, extra) = (relief.clone(), PodSet { count: doubtful.min(set.count), ..set.clone() });
        let rest = room::make(engine, &mut more, &mut packed.fork(), vec![(position, extra)]);
        rest.prospect == Prospect::Vouched || rest.prospect == Prospect::Placed && !more.is_empty()
    };
    let is_sure = rest.prospect.is_placed()
        && (is_vouched || doubtful == 0 || sets.iter().enumerate().filter(|(_, set)| set.count > 0).all(has_reserve));
    if !is_sure && (may_fit || relief.is_empty() && !rest.prospect.is_placed()) {
        return (None, rest.findings, rest.prospect);
    }
    // Several pods preempt at once, before any of them has landed or a victim has gone, so their affinity may end up
    // in another domain, or without the pods that it needs.
    let is_race = wanted > 1 && !relief.victims.is_empty();
    if is_race && sets.iter().any(|set| chooses_domain(snapshot, set)) {
        fit.most = wanted;
        return (None, rest.findings, rest.prospect);
    }
    let is_drawn = is_race && sets.iter().any(|set| set.pod["spec"]["affinity"].has("podAffinity"));
    relief.is_by_chance |= fit.least < fit.most;
    let placed = if is_vouched { wanted } else { wanted - total(rest.left.iter().map(|(_, set)| set)) };
    // The scheduler binds pods that share a volume wherever there is room, and only then do they fail.
    let relieved = podfate_scheduler::fit(&relief.applied_to(snapshot), sets, false);
    *fit = match relieved.limit {
        Some(Limit { id: Id::MultiAttach, .. }) => relieved,
        limit => Fit {
            least: if is_sure {
                wanted
            } else if is_drawn {
                fit.least
            } else {
                (placed - doubtful).max(fit.least)
            },
            most: placed.max(fit.most),
            limit: limit.or(fit.limit.take()),
            packing: Some(Packing { snapshot: packed, left: rest.left }),
        },
    };
    (Some(relief), rest.findings, rest.prospect)
}

/// Says how many fit, what stops the next, and what would make room.
fn shortfall(fit: &Fit, Limit { id, why, path, .. }: &Limit, wanted: i64) -> Finding {
    let next = fit.packing.as_ref().and_then(|packing| Some(place(&packing.snapshot, &packing.left.first()?.1)));
    let miss = next.iter().flat_map(|next| &next.findings).find(|finding| finding.severity == Severity::Error);
    let advice = match (id, miss.and_then(|miss| miss.help.as_ref())) {
        (Id::MultiAttach, _) => {
            "Use a ReadWriteMany claim, give each pod its own, or keep the pods on one node.".into()
        }
        (_, Some(help)) => format!("As for the next pod, {}", help.replacen("The", "the", 1)),
        (_, None) => "Ask for fewer or smaller pods, or add nodes.".to_owned(),
    };
    let Fit { least, most, .. } = fit;
    let finding = match (wanted, *most < wanted) {
        // As with the kubelet's checks, a pod fails if it does on any of the nodes that fit.
        (1, _) => Finding::error(*id, format!("the pod does not start on every node that fits it: {why}")),
        (_, true) => {
            let how_many = if least == most { "only" } else { "at most" };
            Finding::error(*id, format!("{how_many} {most} of the {wanted} replicas fit: {why}"))
        }
        (_, false) => Finding::gap(
            *id,
            format!("whether all {wanted} replicas fit depends on the order in which they land: {why}"),
        ),
    };
    let finding = finding.by(SCHEDULER).at(path.clone(), "");
    match finding.is_gap {
        true => finding
            .help(format!("{advice} To take the best case, pass --assume-pass {ORDER}."))
            .waived_by(ORDER, "the pods land in an order in which they all fit"),
        false => finding.help(advice),
    }
}
