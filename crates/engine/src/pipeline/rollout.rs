//! Whether an update gets from the old pods to the new, under its strategy.

use podfate_admission::plugins::quota::{Charge, charges};
use podfate_cluster::{POD, PodSet};
use podfate_data::{Value, map, pod};
use podfate_finding::{Finding, Id, Phase, Place, Remedy, Severity, some_of};
use podfate_scheduler::{Budget, Limit, PodId, Relief, Snapshot, pack, place, room_for};
use podfate_workload::Rollout;

use super::present::Present;
use super::replicas::ORDER;
use super::requests::{Level, Requests};
use super::room::{self, Prospect, Rest};
use super::scale_down::ScaleDown;
use super::{claim_quota, in_place};
use crate::engine::Engine;
use crate::fate::Fate;

/// How many stalls are resolved one by one, before room is made for all remaining pods at once.
const MOST_STOPS: usize = 16;

/// An update under way.
struct Replacement<'a> {
    /// The cluster with the old pods on it, and those pods, if any node is known.
    nodes: Option<(Snapshot<'a>, Vec<PodId>)>,
    new: PodSet,
    charges: Vec<Charge>,
    /// How many old pods there are.
    old: i64,
    /// How many of those were added because the update also raises `replicas`, if it does.
    added: Option<i64>,
    /// Whether the old pods end from the highest ordinal down, as a StatefulSet's do.
    by_ordinal: bool,
}

/// Where a rollout stops.
struct Stop {
    ready: i64,
    cause: Cause,
}

enum Cause {
    Quota(String, Place),
    /// With the old pods that have ended by then.
    Nodes(Limit, Vec<PodId>),
}

/// `nodes` is the cluster with the subject's bound pods; `sets` are the admitted new pods. `relief` holds the
/// preemptions and new nodes that the final state needs, and gains those that the surge needs.
pub(super) fn follow(
    requests: &Requests,
    present: &Present,
    nodes: Option<(Snapshot, Vec<PodId>)>,
    (sets, relief): (&[PodSet], &mut Relief),
    fate: &mut Fate,
) {
    let (engine, workload) = (requests.engine, &requests.own().trace.object);
    let Some((_, level)) = requests.pods().next().filter(|_| !engine.settings().recreates) else { return };
    let Some(child) = level.child() else { return };
    let is_stopped =
        |finding: &&Finding| finding.is_blocker() && (level.is_admitted() || finding.id != Id::QuotaExceeded);
    let blockers = Vec::from_iter(fate.findings.iter().filter(is_stopped).map(|finding| finding.id));
    // Where the new pods would not all fit even alone, the rollout stops earlier still.
    let is_short = !blockers.is_empty();
    if level.trace.uncertain
        || fate.placement.as_ref().is_some_and(|it| !it.is_certain)
        || !blockers.iter().all(|id| matches!(id, Id::QuotaExceeded | Id::ReplicasDoNotFit | Id::Unschedulable))
        || is_short && !child.nodes.is_empty()
    {
        return;
    }
    let new = sets.first().cloned().unwrap_or_else(|| PodSet::of(level.trace.object.clone(), child.count));
    // Without the earlier manifest, pods that differ from the new ones show that the template has changed.
    let is_changed = || {
        requests.question.old.is_none() && nodes.as_ref().is_some_and(|(snapshot, own)| differ(snapshot, own, &new.pod))
    };
    let Some(rollout) = present.rollout.or_else(|| Rollout::of(workload, child.count).filter(|_| is_changed())) else {
        return;
    };
    // A pod with claims of its own is replaced in place. Quota can then fall short only at the start or the end.
    if child.claims.iter().any(|(_, claims)| !claims.is_empty()) {
        let stop = nodes
            .filter(|_| !is_short)
            .and_then(|(snapshot, own)| in_place::stop(engine, (&relief.applied_to(&snapshot), &own), sets));
        let is_stuck = is_short || stop.as_ref().is_some_and(Finding::is_blocker);
        fate.replicas.iter_mut().filter(|_| is_stuck).for_each(|counts| counts.placed = None);
        return requests.report_all(fate, Phase::Scheduler, requests.own(), stop);
    }
    let are_pods_listed = engine.settings().observed && engine.knows_all(&POD);
    let nodes = nodes.map(|(snapshot, own)| match &present.running {
        // The cluster's files need not hold the pods of a workload that is known to run.
        Some(running) if own.is_empty() && !are_pods_listed && child.nodes.is_empty() => {
            let snapshot = pack(&snapshot, running);
            let own = snapshot.assumed_pods().collect();
            (snapshot, own)
        }
        _ => (snapshot, own),
    });
    if !new.nodes.is_empty() {
        let Some((snapshot, own)) = nodes.filter(|_| rollout.surge > 0) else { return };
        let mut vacated = relief.applied_to(&snapshot);
        vacated.forget(own);
        let new = PodSet { nodes: place(&vacated, &new).nodes.to_vec(), ..new };
        if new.nodes.is_empty() {
            return;
        }
        relief.make_room_on_each(&snapshot, (0, &new));
        let finding = beside_old_daemons(&relief.applied_to(&snapshot), &new);
        return requests.report_all(fate, Phase::Scheduler, requests.own(), finding);
    }
    let bound = nodes.as_ref().map_or(0, |(_, own)| own.len() as i64);
    let mut replacement = Replacement {
        charges: [
            charges(engine, engine.state(), &new.pod, child.count, present.running.as_ref()),
            claim_quota::charges(engine, &new.pod, child.count, present.running.as_ref()),
        ]
        .concat(),
        old: present.running.as_ref().map_or(bound, |running| running.count),
        by_ordinal: workload["kind"] == "StatefulSet",
        added: None,
        nodes,
        new,
    };
    if let Some(running) = present.running.as_ref().filter(|_| workload["kind"] == "Deployment") {
        replacement.scale_up_old(engine, running, rollout.replicas);
    }
    if is_short {
        let (worst, best) = (replacement.stop(rollout, false), replacement.stop(rollout, true));
        if let (Some(worst), Some(best), Some(counts)) =
            (worst, best, fate.replicas.as_mut().filter(|_| relief.is_empty()))
        {
            let (ready, is_exact) = replacement.most_ready(rollout, worst.ready, best.ready);
            counts.admitted = replacement.existing(rollout, ready).min(counts.admitted);
            counts.placed = counts.placed.filter(|_| is_exact).map(|placed| placed.min(ready));
        }
        return;
    }
    let rest = replacement.make_room(engine, rollout, relief);
    let prospect = rest.as_ref().map_or(Prospect::Pending, |rest| rest.prospect);
    let prospect = if present.may_be_unchanged && prospect == Prospect::Pending { Prospect::Unknown } else { prospect };
    if prospect == Prospect::Vouched || report(requests, level, (&replacement, rollout), prospect, fate) {
        requests.report_all(fate, Phase::Scheduler, level, rest.into_iter().flat_map(|rest| rest.findings));
    }
}

fn differ(snapshot: &Snapshot, own: &[PodId], new: &Value) -> bool {
    let images = |pod: &Value| Vec::from_iter(pod::containers(&pod["spec"]).map(|it| it.fields["image"].text()));
    let is_like_new = |id: &PodId| snapshot.has_demand_of(*id, new) && images(&snapshot.pod(*id).pod) == images(new);
    !own.is_empty() && !own.iter().any(is_like_new)
}

/// Reports a stuck rollout, and returns whether there is one. `prospect` is that of the pod at which it stalls.
fn report(
    requests: &Requests,
    level: &Level,
    (replacement, rollout): (&Replacement, Rollout),
    prospect: Prospect,
    fate: &mut Fate,
) -> bool {
    let Some(at_worst) = replacement.stop(rollout, false) else { return false };
    let at_best = replacement.stop(rollout, true);
    let is_sure = at_best.is_some();
    let fewest = at_worst.ready;
    let Stop { ready, cause } = at_best.unwrap_or(at_worst);
    let (most, is_exact) = if is_sure { replacement.most_ready(rollout, fewest, ready) } else { (ready, true) };
    let (why, phase, related) = match &cause {
        Cause::Quota(limit, place) => (format!("there is too little {limit}"), Phase::PodRequests, Some(place.clone())),
        Cause::Nodes(limit, _) => (limit.why.clone(), Phase::Scheduler, None),
    };
    let (kept, replicas) = (rollout.old_pods_left(replacement.old, ready), rollout.replicas);
    let stop = match is_exact {
        true => {
            format!("with {ready} of {replicas} new pods running, since its strategy keeps {kept} of the old and {why}")
        }
        false => {
            format!("with at most {most} of {replicas} new pods running, since its strategy keeps old ones and {why}")
        }
    };
    let mut finding = match is_sure {
        true => Finding::error(Id::RolloutStuck, format!("the rollout stops {stop}")),
        false => {
            Finding::gap(Id::RolloutStuck, format!("depending on where its pods land, the rollout may stop {stop}"))
                .waived_by(ORDER, "the pods land in an order in which the rollout ends")
        }
    };
    finding.related.extend(related);
    let one_by_one = Rollout { surge: 0, unavailable: 1, ..rollout };
    let mut finding = if replacement.by_ordinal {
        finding
            .at("/spec/updateStrategy", "")
            .help("Make room for one new pod, or use OnDelete and delete several old pods at once.")
    } else if requests.subject.kind.kind == "Rollout" {
        finding.at("/spec/strategy/canary", "").help("Make room, or raise maxUnavailable so that old pods end first.")
    } else if replacement.stop(one_by_one, false).is_none() {
        let strategy =
            map! { "type" => "RollingUpdate", "rollingUpdate" => map! { "maxSurge" => 0, "maxUnavailable" => 1 } };
        let help = "With maxSurge: 0 and maxUnavailable: 1 it ends, with one pod fewer meanwhile.";
        finding.at("/spec/strategy", "").help(help).cured_by(Remedy::Set(strategy))
    } else if replacement.stop(Rollout { unavailable: i64::MAX, ..one_by_one }, false).is_none() {
        let help = "With the strategy Recreate it ends, with no pod running meanwhile.";
        finding.at("/spec/strategy", "").help(help).cured_by(Remedy::Set(map! { "type" => "Recreate" }))
    } else if !is_sure && requests.question.old.is_none() && !fate.findings.iter().any(|finding| finding.is_gap) {
        // The count has taken the running pods as proof that all fit, but new ones may land otherwise.
        finding.at("/spec/strategy", "")
    } else {
        // No strategy would help, so the replicas themselves do not fit, which is reported already.
        return false;
    };
    if prospect == Prospect::Unknown {
        finding.doubt();
    } else if let Some(counts) = fate.replicas.as_mut().filter(|_| is_sure && level.is_admitted()) {
        counts.admitted = replacement.existing(rollout, most).min(counts.admitted);
        counts.placed = counts.placed.map(|_| most);
    }
    requests.report_all(fate, phase, requests.own(), [finding.by(requests.subject.kind.kind.clone())]);
    true
}

impl Replacement<'_> {
    /// An update that also raises `replicas` first gets that many pods of the old template (`isScalingEvent`, in
    /// k8s.io/kubernetes/pkg/controller/deployment/sync.go), and they take room that the new ones could have had.
    fn scale_up_old(&mut self, engine: &Engine, running: &PodSet, replicas: i64) {
        let Some(more) = Some(replicas.saturating_sub(self.old)).filter(|more| *more > 0) else { return };
        let mut pod = running.pod.clone();
        pod.entry("spec").remove("nodeName");
        let rooms = charges(engine, engine.state(), &pod, more, None).into_iter().map(|charge| charge.room(0, 1));
        let mut added = rooms.fold(more, i64::min);
        if let Some((snapshot, own)) = &mut self.nodes {
            let before = snapshot.assumed_pods().len();
            *snapshot = pack(snapshot, &PodSet::of(pod, added));
            own.extend(snapshot.assumed_pods().skip(before));
            added = (snapshot.assumed_pods().len() - before) as i64;
        }
        (self.old, self.added) = (self.old + added, Some(added));
    }

    /// The most new pods that run where the rollout stops, from its unluckiest and luckiest stop; and whether it is
    /// always that many. A new pod may win the race for the place of an old one that is being added.
    fn most_ready(&self, rollout: Rollout, worst: i64, best: i64) -> (i64, bool) {
        let most = best.saturating_add(self.added.unwrap_or(0)).min(rollout.replicas - 1);
        (most, worst == best && self.added.is_none())
    }

    /// How many new pods each quota admits while `left` old ones exist.
    fn quota_rooms(&self, left: i64) -> impl Iterator<Item = (i64, &Charge)> {
        let charged = self.old - self.added.unwrap_or(0);
        self.charges.iter().map(move |charge| (charge.room(charged - left, charged), charge))
    }

    /// How many new pods exist, pending or not, while `ready` of them run.
    fn existing(&self, rollout: Rollout, ready: i64) -> i64 {
        let kept = rollout.old_pods_left(self.old, ready);
        let asked = rollout.replicas.saturating_add(rollout.surge) - kept;
        self.quota_rooms(kept).map(|(room, _)| room).fold(asked, i64::min)
    }

    /// Applies `relief`, and extends it wherever the rollout would stall: the pending pod preempts, or an autoscaler
    /// adds a node. Returns the pods for which neither helps.
    fn make_room(&mut self, engine: &Engine, rollout: Rollout, relief: &mut Relief) -> Option<Rest> {
        let (today, own) =
            self.nodes.clone().filter(|(today, _)| Relief::is_possible(today, &engine.autoscalers, &self.new))?;
        for stops in 0..=MOST_STOPS {
            let mut snapshot = relief.applied_to(&today);
            self.nodes = Some((snapshot.fork(), own.clone()));
            let Stop { ready, cause: Cause::Nodes(limit, ended) } = self.stop(rollout, false)? else { return None };
            if limit.id == Id::MultiAttach {
                return None;
            }
            let kept = rollout.old_pods_left(self.old, ready);
            snapshot.forget(ended);
            let exist = rollout.replicas.saturating_add(rollout.surge) - kept;
            let count = if stops == MOST_STOPS - 1 { self.new.count } else { exist.min(self.new.count) };
            let before = (relief.victims.len(), relief.new_nodes.len());
            let rest = room::make(engine, relief, &mut snapshot, vec![(0, PodSet { count, ..self.new.clone() })]);
            if before == (relief.victims.len(), relief.new_nodes.len()) {
                return Some(rest);
            }
        }
        None
    }

    /// Where the rollout stops if pods end and land in the luckiest order, or in the unluckiest.
    fn stop(&self, rollout: Rollout, is_lucky: bool) -> Option<Stop> {
        let on_nodes = self
            .nodes
            .as_ref()
            .map(|(snapshot, own)| (snapshot, ScaleDown::new((snapshot, own), &self.new, self.by_ordinal, is_lucky)));
        let (mut cause, mut reached, mut budget) = (None, 0, Budget::default());
        let ready = rollout.progress(self.old, |left| {
            let rooms = self.quota_rooms(left).map(|(room, charge)| (room, charge.limit()));
            let by_quota = rooms.map(|(room, (limit, place))| (room, Some(Cause::Quota(limit, place.clone()))));
            let by_nodes = on_nodes.as_ref().and_then(|(snapshot, scale_down)| {
                let rooms = scale_down.choices(left).into_iter().map(|ended| {
                    let mut snapshot = snapshot.fork();
                    snapshot.forget(ended.iter().copied());
                    let (room, limit) = room_for(&snapshot, &self.new, (reached, is_lucky), &mut budget);
                    (room, Some(Cause::Nodes(limit, ended)))
                });
                rooms.min_by_key(|(room, _)| if is_lucky { -room } else { *room })
            });
            let (room, why) = by_quota.chain(by_nodes).min_by_key(|(room, _)| *room).unwrap_or((i64::MAX, None));
            (cause, reached) = (why, room);
            room
        });
        cause.filter(|_| ready < rollout.replicas).map(|cause| Stop { ready, cause })
    }
}

/// With a surge, a DaemonSet's old pod stays until the new one runs on the same node.
fn beside_old_daemons(snapshot: &Snapshot, new: &PodSet) -> Option<Finding> {
    let outcome = place(snapshot, new);
    let miss = outcome
        .findings
        .into_iter()
        .find(|finding| finding.id == Id::Unschedulable && finding.severity != Severity::Note)?;
    let stuck = snapshot.nodes().names_of(&outcome.crowded);
    let message = format!(
        "the rollout stops on {}, where the old pod stays until the new one runs; {}",
        some_of(&stuck),
        miss.message
    );
    let strategy =
        map! { "type" => "RollingUpdate", "rollingUpdate" => map! { "maxSurge" => 0, "maxUnavailable" => 1 } };
    let finding = Finding::error(Id::RolloutStuck, message).by("DaemonSet").at("/spec/updateStrategy", "");
    let finding = finding
        .help("With maxSurge: 0 and maxUnavailable: 1 each old pod makes room first.")
        .cured_by(Remedy::Set(strategy));
    Some(finding).filter(|_| !stuck.is_empty())
}
