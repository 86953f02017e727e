//! Whether all of a workload's pods find nodes, once the first of each set does.

use podfate_cluster::PodSet;
use podfate_finding::{Finding, Id, Phase, Severity};
use podfate_scheduler::{Fit, Limit, SCHEDULER, Snapshot, fit, place};

use super::landing::Landing;
use super::requests::{Level, Requests};
use crate::fate::Fate;

/// The name by which `--assume-pass` vouches for the order in which pods land.
pub(super) const ORDER: &str = "landing-order";

/// Returns how many pods are placed, if that is known. `is_running` says that they all have nodes now.
pub(super) fn follow(
    requests: &Requests,
    snapshot: &Snapshot,
    (levels, sets): (&[&Level], &[PodSet]),
    landings: &[Landing],
    is_running: bool,
    fate: &mut Fate,
) -> Option<i64> {
    let wanted = sets.iter().map(|set| set.count).fold(0, i64::saturating_add);
    if landings.iter().any(|landing| !landing.placement.is_certain) {
        return None;
    }
    if let ([daemon], [landing]) = (sets, landings)
        && !daemon.nodes.is_empty()
    {
        return Some(wanted.min(landing.placement.nodes.len() as i64));
    }
    let lands = |landing: &Landing| !landing.is_gated && !landing.placement.nodes.is_empty();
    if landings.iter().all(|landing| lands(landing) && landing.surely_holds >= wanted) {
        return Some(wanted);
    }
    // A set whose first pod stays pending has its finding already.
    let landing_only = |(set, landing): (&PodSet, &Landing)| PodSet {
        count: if lands(landing) { set.count } else { 0 },
        ..set.clone()
    };
    let sets: Vec<_> = sets.iter().zip(landings).map(landing_only).collect();
    let wanted = sets.iter().map(|set| set.count).fold(0, i64::saturating_add);
    let fit = fit(snapshot, &sets, !is_running);
    if fit.least >= wanted || is_running && fit.most >= wanted {
        return Some(wanted);
    }
    let limit = fit.limit.clone().unwrap_or_else(|| Limit {
        id: Id::ReplicasDoNotFit,
        set: fit.packing.iter().flat_map(|packing| &packing.left).map(|(set, _)| *set).next().unwrap_or(0),
        why: "the pods keep each other off the nodes".into(),
        path: "/spec".into(),
    });
    let level = levels.get(limit.set)?;
    let mut finding = shortfall(&fit, &limit, wanted);
    if fit.least > 0 && level.child().is_some_and(|child| child.takes_turns) {
        finding.message.push_str("; the others wait for their turn");
        finding.disarm();
    }
    let is_bound = wanted == 1 || !sets[limit.set].pod["spec"]["nodeName"].is_empty();
    requests.report_all(fate, if is_bound { Phase::Node } else { Phase::Scheduler }, level, [finding]);
    (fit.most < wanted).then_some(fit.most)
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
