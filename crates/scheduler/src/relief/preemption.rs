//! kube-scheduler's DefaultPreemption (k8s.io/kubernetes/pkg/scheduler/framework/preemption, and
//! plugins/defaultpreemption beside it).
//!
//! Resources are settled by arithmetic on the one node. The filters run again, on a fork, only where a victim could
//! matter in another way, such as by affinity or a host port.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use podfate_cluster::PodSet;
use podfate_data::{ServerVersion, Text, Value};

use super::budgets::Budgets;
use super::room::{Effort, Room};
use super::{Relief, Victim};
use crate::attempt::Attempt;
use crate::demand;
use crate::nodes::NodeId;
use crate::obstacle::Cause;
use crate::pods::{PodId, PodInfo};
use crate::set::NodeSet;
use crate::snapshot::Snapshot;
use crate::storage::{claim_name, shared_disk};
use crate::term::Term;

/// The scheduler compares this many candidates, or a tenth of the nodes if that is more, from a random offset
/// (`minCandidateNodesAbsolute`, `minCandidateNodesPercentage`).
const SAMPLE: usize = 100;

/// What the evictions on a node cost. The least is chosen (`pickOneNodeForPreemption`).
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    violations: usize,
    highest_priority: Option<i64>,
    sum_of_priorities: i64,
    victims: usize,
    /// The start time of the most important victim.
    start: Option<Reverse<Start>>,
}

/// When a pod started. kube-scheduler uses the current time for one that has not.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Start {
    At(Text),
    NotYet,
}

/// A node on which evictions make room.
struct Candidate {
    cost: Cost,
    victims: Vec<PodId>,
    /// The pods that are spared, though just as important as a victim.
    peers: Vec<PodId>,
}

/// A pod that may evict others, and what it knows of the nodes.
struct Preemptor<'a> {
    set: &'a PodSet,
    terms: Vec<Term>,
    budgets: Budgets,
    view: View,
    peers: Vec<PodId>,
}

/// What one run of the filters shows.
struct View {
    room: Room,
    fitting: NodeSet,
    /// The nodes that would fit if other pods left.
    reach: NodeSet,
    /// Those that also fail a filter other than NodeResourcesFit.
    tangled: NodeSet,
}

/// The candidates, kept from one pod to the next.
#[derive(Default)]
struct Ranking {
    ranked: BTreeSet<(Cost, NodeId)>,
    unexamined: BTreeSet<NodeId>,
    hopeless: NodeSet,
}

/// Preempts for up to `count` pods. Returns the node of each, and the nodes that kube-scheduler might choose instead.
pub(super) fn anywhere(
    relief: &mut Relief,
    snapshot: &mut Snapshot,
    set: &PodSet,
    count: i64,
) -> (Vec<NodeId>, NodeSet) {
    let (mut landed, mut rivals) = (Vec::new(), NodeSet::default());
    if count == 0 || !may_preempt(snapshot, set) {
        return (landed, rivals);
    }
    let attempt = relief.effort.attempt(snapshot, set);
    let (incoming, mut preemptor) = (attempt.incoming(), Preemptor::new(relief, &attempt, set));
    let (mut ranking, mut is_fresh) = (Ranking::of(&preemptor.view), true);
    while (landed.len() as i64) < count && !relief.effort.is_spent() {
        let node = match preemptor.view.fitting.iter().next() {
            Some(node) => Some((node, None)),
            None => ranking.best(&preemptor, snapshot, &mut relief.effort).map(|(node, best)| (node, Some(best))),
        };
        let Some((node, candidate)) = node else {
            if is_fresh || preemptor.view.room.is_exact {
                break;
            }
            (ranking, is_fresh) = (Ranking::of(&preemptor.view), true);
            continue;
        };
        if let Some(candidate) = candidate {
            let is_sampled = !ranking.unexamined.is_empty() && !candidate.victims.is_empty();
            let others = ranking.ranked.iter().take_while(|(cost, _)| is_sampled || *cost == candidate.cost);
            others.for_each(|(_, rival)| rivals.insert(*rival));
            preemptor.evict(relief, snapshot, node, candidate);
        }
        snapshot.assume(&incoming, node);
        landed.push(node);
        is_fresh = false;
        preemptor.follow(snapshot, node, &mut ranking, &mut relief.effort);
    }
    let unused = rivals.without(&NodeSet::of(0, landed.iter().copied()));
    relief.is_by_chance |= !unused.is_empty() || preemptor.peers.iter().any(|peer| snapshot.counts(*peer));
    (landed, rivals)
}

/// Preempts on each of a DaemonSet's nodes that has no room, and returns those on which that helps.
pub(super) fn on_each(relief: &mut Relief, snapshot: &mut Snapshot, set: &PodSet) -> NodeSet {
    let mut gained = NodeSet::default();
    if !may_preempt(snapshot, set) {
        return gained;
    }
    let mut untied = PodSet::of(set.pod.clone(), 1);
    untied.pod.entry("spec").entry("affinity").remove("nodeAffinity");
    let attempt = relief.effort.attempt(snapshot, &untied);
    let mut preemptor = Preemptor::new(relief, &attempt, &untied);
    let wanted = snapshot.nodes().named(set.nodes.iter().map(Text::as_str));
    for node in preemptor.view.reach.without(&preemptor.view.fitting).and(&wanted).iter() {
        if let Some(candidate) = preemptor.candidate(snapshot, node, &mut relief.effort) {
            preemptor.evict(relief, snapshot, node, candidate);
            gained.insert(node);
        }
    }
    relief.is_by_chance |= !preemptor.peers.is_empty();
    gained
}

pub(super) fn may_preempt(snapshot: &Snapshot, set: &PodSet) -> bool {
    let spec = &set.pod["spec"];
    // Another scheduler has its own rules for whom it evicts.
    spec["schedulerName"].as_str().is_none_or(|name| name == crate::outcome::SCHEDULER)
        && spec["preemptionPolicy"] != "Never"
        && spec["nodeName"].is_empty()
        && snapshot.lowest_priority().is_some_and(|lowest| lowest < spec["priority"].int())
}

/// Sorts the most important first (`MoreImportantPod`).
fn importance(info: &PodInfo) -> (Reverse<i64>, Start) {
    let start = info.pod["status"]["startTime"].as_str().map_or(Start::NotYet, |time| Start::At(time.into()));
    (Reverse(info.priority), start)
}

impl View {
    fn of(attempt: &Attempt) -> View {
        let is_halted = !attempt.halts.is_empty() || attempt.fatally_absent_node().is_some();
        let reach = if is_halted { attempt.nodes.none() } else { attempt.within_reach().and(&attempt.considered()) };
        let tangled = reach.without(&attempt.clear_of(|cause| !matches!(cause, Cause::Short { .. })));
        View { room: Room::of(attempt), fitting: attempt.fitting(), reach, tangled }
    }
}

impl<'a> Preemptor<'a> {
    fn new(relief: &Relief, attempt: &Attempt, set: &'a PodSet) -> Preemptor<'a> {
        let (pod, release) = (attempt.pod, attempt.release());
        let affinities = ["podAffinity", "podAntiAffinity"].map(|kind| Term::required(pod, kind, release));
        let spreads = Term::spreads(pod, release).into_iter().map(|(.., term)| term);
        let mut budgets = Budgets::of(attempt.cluster);
        relief.victims.iter().for_each(|victim| budgets.charge(&attempt.snapshot.pod(victim.id).pod));
        let terms = affinities.into_iter().flatten().chain(spreads).collect();
        Preemptor { set, terms, budgets, view: View::of(attempt), peers: Vec::new() }
    }

    /// Whether `other` may matter to a filter other than NodeResourcesFit.
    fn heeds(&self, other: &Value, release: &ServerVersion) -> bool {
        let both = |test: &dyn Fn(&Value) -> bool| test(&self.set.pod) && test(other);
        let picks = |term: &Term, pod: &Value| term.selector.as_ref().is_some_and(|it| it.matches(pod.labels()));
        let has_storage = |pod: &Value| {
            let mut volumes = pod["spec"]["volumes"].items().iter();
            volumes.any(|volume| claim_name(pod, volume).is_some() || shared_disk(volume).is_some())
        };
        self.terms.iter().any(|term| picks(term, other))
            || Term::required(other, "podAntiAffinity", release).iter().any(|term| picks(term, &self.set.pod))
            || both(&|pod| !demand::host_ports(&pod["spec"], release).is_empty())
            || both(&has_storage)
            || both(&|pod| pod["spec"].has("resourceClaims"))
    }

    /// Removes every pod of lower priority, and then reprieves each that still leaves room: first those that a budget
    /// protects, and the more important before the less (`SelectVictimsOnNode`).
    fn candidate(&self, snapshot: &Snapshot, node: NodeId, effort: &mut Effort) -> Option<Candidate> {
        let (View { room, reach, tangled, .. }, spec) = (&self.view, &self.set.pod["spec"]);
        let priority = spec["priority"].int();
        let mut lower: Vec<_> = snapshot.bound_to(node).filter(|id| snapshot.pod(*id).priority < priority).collect();
        effort.add(10 + 10 * lower.len());
        let mut spare = room.spare(node);
        for id in &lower {
            let held = room.held_by(snapshot.pod(*id));
            spare.iter_mut().zip(held).for_each(|(spare, held)| *spare = spare.saturating_add(held));
        }
        if !reach.contains(node) || spare.iter().any(|spare| *spare < 0) {
            return None;
        }
        let mut fits_without = |gone: &[PodId]| {
            let mut fork = snapshot.fork();
            fork.forget(gone.iter().copied());
            effort.attempt(&fork, self.set).fitting().contains(node)
        };
        // The preemptor's pod affinity may depend on one of the removed pods.
        let needs_filters = tangled.contains(node) || spec["affinity"].has("podAffinity");
        let is_heeded = |id: &PodId| needs_filters && self.heeds(&snapshot.pod(*id).pod, snapshot.cluster.release());
        let heeded: Vec<_> = lower.iter().copied().filter(is_heeded).collect();
        let is_hopeless = if heeded.is_empty() { tangled.contains(node) } else { !fits_without(&lower) };
        if is_hopeless {
            return None;
        }

        lower.sort_by_cached_key(|id| importance(snapshot.pod(*id)));
        let violated = self.budgets.violated_by(lower.iter().map(|id| &snapshot.pod(*id).pod));
        let mut order: Vec<_> = lower.iter().copied().zip(violated.iter().map(Option::is_some)).collect();
        order.sort_by_key(|(_, is_protected)| !is_protected);
        let (mut victims, mut violations) = (lower.clone(), 0);
        for (id, is_protected) in order {
            let rest: Vec<_> = spare.iter().zip(room.held_by(snapshot.pod(id))).map(|(all, held)| all - held).collect();
            let others: Vec<_> = victims.iter().copied().filter(|victim| *victim != id).collect();
            if rest.iter().all(|rest| *rest >= 0) && (!heeded.contains(&id) || fits_without(&others)) {
                (spare, victims) = (rest, others);
            } else {
                violations += usize::from(is_protected);
            }
        }

        let ranks: Vec<_> = victims.iter().map(|id| importance(snapshot.pod(*id))).collect();
        // The offset makes each victim add to the sum, even one of negative priority.
        let priorities = ranks.iter().map(|(Reverse(priority), _)| priority.saturating_add(1 << 31));
        let cost = Cost {
            violations,
            highest_priority: ranks.first().map(|(Reverse(priority), _)| *priority),
            sum_of_priorities: priorities.fold(0, i64::saturating_add),
            victims: victims.len(),
            start: ranks.first().map(|(_, start)| Reverse(start.clone())),
        };
        // A pod that holds none of what is short is spared in any order.
        let needed = room.spare(node);
        let holds_needed =
            |id: PodId| room.held_by(snapshot.pod(id)).zip(&needed).any(|(it, left)| it > 0 && *left < 0);
        let is_peer = |id: &PodId| {
            !victims.contains(id)
                && (holds_needed(*id) || heeded.contains(id))
                && ranks.contains(&importance(snapshot.pod(*id)))
        };
        Some(Candidate { cost, peers: lower.into_iter().filter(is_peer).collect(), victims })
    }

    fn evict(&mut self, relief: &mut Relief, snapshot: &mut Snapshot, node: NodeId, candidate: Candidate) {
        let violated = self.budgets.violated_by(candidate.victims.iter().map(|id| &snapshot.pod(*id).pod));
        for (id, budget) in candidate.victims.iter().copied().zip(violated) {
            let info = snapshot.pod(id);
            self.budgets.charge(&info.pod);
            self.view.room.release(info);
            relief.victims.push(Victim { id, name: info.name(), node: snapshot.nodes().names[node].clone(), budget });
        }
        self.peers.extend(candidate.peers);
        snapshot.forget(candidate.victims);
    }

    /// Updates the view and the ranking after a pod has landed on `node`.
    fn follow(&mut self, snapshot: &Snapshot, node: NodeId, ranking: &mut Ranking, effort: &mut Effort) {
        let (view, changed) = (&mut self.view, NodeSet::of(0, [node]));
        if view.room.is_exact {
            view.room.take(node);
            view.fitting = view.fitting.without(&changed);
            view.tangled =
                if view.room.is_closed(node) { view.tangled.or(&changed) } else { view.tangled.without(&changed) };
        } else {
            let before = std::mem::replace(view, View::of(&effort.attempt(snapshot, self.set)));
            if view.reach.len() <= SAMPLE {
                *ranking = Ranking::of(view);
                return;
            }
            let opened = ranking.hopeless.and(&before.tangled).without(&view.tangled);
            ranking.hopeless = ranking.hopeless.without(&opened);
            ranking.unexamined.extend(opened.iter());
        }
        ranking.examine(self, snapshot, node, effort);
    }
}

impl Ranking {
    fn of(view: &View) -> Ranking {
        Ranking { unexamined: view.reach.iter().collect(), ..Ranking::default() }
    }

    fn examine(&mut self, preemptor: &Preemptor, snapshot: &Snapshot, node: NodeId, effort: &mut Effort) {
        self.enter(node, preemptor.candidate(snapshot, node, effort));
    }

    fn enter(&mut self, node: NodeId, candidate: Option<Candidate>) {
        match candidate {
            Some(candidate) => _ = self.ranked.insert((candidate.cost, node)),
            None => self.hopeless.insert(node),
        }
    }

    /// Pops the best candidate. Earlier evictions may have raised its cost, so that is computed again.
    fn best(&mut self, preemptor: &Preemptor, snapshot: &Snapshot, effort: &mut Effort) -> Option<(NodeId, Candidate)> {
        let sample = SAMPLE.max(preemptor.view.reach.len() / 10);
        while !effort.is_spent() {
            // kube-scheduler keeps searching until it has a candidate that violates no budget.
            let has_enough =
                self.ranked.len() >= sample && self.ranked.first().is_some_and(|(cost, _)| cost.violations == 0);
            if !has_enough && let Some(node) = self.unexamined.pop_first() {
                self.examine(preemptor, snapshot, node, effort);
                continue;
            }
            let (cost, node) = self.ranked.pop_first()?;
            match preemptor.candidate(snapshot, node, effort) {
                Some(candidate) if candidate.cost <= cost => return Some((node, candidate)),
                candidate => self.enter(node, candidate),
            }
        }
        None
    }
}
