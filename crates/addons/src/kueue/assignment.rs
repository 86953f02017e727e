//! Gives each pod set of a Workload a flavor in each resource group (pkg/scheduler/flavorassigner, and
//! `getInitialAssignments` in pkg/scheduler).

use std::cmp::Reverse;
use std::collections::BTreeMap;

use podfate_data::{Text, Value};

use super::ask::Ask;
use super::config::Config;
use super::demand::{Amounts, times};
use super::fair_sharing;
use super::ledger::{Ledger, Placed};
use super::pod_sets::PodSet;
use super::preemption::{Preemptor, has_policy, preempts_to_borrow};
use super::topology::Layout;
use super::tree::{HolderId, Node, NodeId, Offer, Slot};

/// After an eviction Kueue starts again, and may evict more. podfate follows this many rounds.
const MOST_EVICTIONS: usize = 8;

/// A Workload before its ClusterQueue.
pub(super) struct Assigner<'a> {
    pub(super) config: &'a Config,
    pub(super) queue: NodeId,
    pub(super) node: &'a Node,
    pub(super) priority: i64,
    pub(super) asks: Vec<Ask>,
    /// The nodes of a flavor that has a topology.
    pub(super) layout: &'a dyn Fn(&Offer) -> Option<&'a Layout>,
    /// Whether the pods are fitted onto a flavor's nodes now, and not after an admission check has added nodes.
    pub(super) is_placed_now: &'a dyn Fn(&Offer) -> bool,
    pub(super) suitable_nodes: &'a dyn Fn(&Value) -> Vec<Text>,
}

/// Why a pod set does not get a flavor at once.
#[derive(Clone)]
pub(super) enum Reason<'a> {
    Uncovered(Text),
    Taint(&'a Offer, &'a Value),
    Affinity(&'a Offer),
    NoTopology(&'a Offer),
    OnlyTopology(&'a Offer),
    NoLevel(&'a Offer, Text),
    /// Earlier pod sets and this one together need more than the queue can ever get.
    OverCapacity {
        slot: Slot,
        earlier: i128,
        own: i128,
        capacity: i128,
    },
    InUse {
        slot: Slot,
        needed: i128,
        available: i128,
    },
    /// The nodes of the flavor's topology have room for only so many of the pods.
    NoRoom {
        topology: Text,
        room: i64,
        count: i64,
    },
    /// It must have exactly one flavor with a topology, and has so many.
    TopologyFlavors(usize),
}

/// How a request fits a slot, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    NoFit,
    /// It might preempt, but there is nobody to evict.
    NoCandidates,
    Preempt,
    Reclaim,
    Fit,
}

/// How it fits, and how far up in the cohorts it borrows.
type Grade = (Mode, usize);

/// The flavors of a Workload's pod sets, as far as they got any.
#[derive(Clone, Default)]
pub(super) struct Assignment<'a> {
    pub(super) counts: Vec<i64>,
    /// For each pod set, the flavor of each resource.
    pub(super) flavors: Vec<BTreeMap<Text, &'a Offer>>,
    pub(super) usage: BTreeMap<Slot, i128>,
    pub(super) victims: Vec<HolderId>,
    pub(super) placed: Vec<Placed>,
    /// Each with the position of its pod set.
    pub(super) reasons: Vec<(usize, Reason<'a>)>,
    pub(super) is_admitted: bool,
    short: Vec<Slot>,
    /// Where the next attempt starts, by pod set and resource group, if this one left flavors untried.
    untried: Starts,
}

type Starts = BTreeMap<(usize, usize), usize>;

impl<'a> Assigner<'a> {
    /// Admits the Workload into `ledger`, if Kueue would. It evicts the victims there.
    pub(super) fn admit(&self, ledger: &mut Ledger) -> Assignment<'a> {
        let (mut assignment, mut victims) = (self.attempts(ledger), Vec::new());
        for _ in 0..MOST_EVICTIONS {
            if assignment.victims.is_empty() {
                break;
            }
            assignment.victims.iter().for_each(|victim| ledger.evict(*victim));
            victims.append(&mut assignment.victims);
            assignment = self.attempts(ledger);
        }
        if assignment.is_admitted {
            assignment.victims.iter().for_each(|victim| ledger.evict(*victim));
            assignment.victims.append(&mut victims);
            assignment.usage.iter().for_each(|(slot, amount)| ledger.charge(self.queue, *slot, *amount));
            ledger.placed.extend(assignment.placed.iter().cloned());
        }
        assignment
    }

    /// After a failure, Kueue tries again from the flavors that it has not looked at.
    fn attempts(&self, ledger: &Ledger) -> Assignment<'a> {
        let first = self.attempt(ledger, &Starts::new());
        let flavors = self.node.groups.iter().map(|group| group.flavors.len()).sum::<usize>();
        let next = |last: &Assignment| {
            (!last.is_admitted && !last.untried.is_empty()).then(|| self.attempt(ledger, &last.untried))
        };
        let later = std::iter::successors(next(&first), |last| next(last));
        later.take(flavors * self.asks.len()).find(|later| later.is_admitted).unwrap_or(first)
    }

    /// All pods, or else as many as fit, if the Workload allows fewer.
    fn attempt(&self, ledger: &Ledger, starts: &Starts) -> Assignment<'a> {
        let whole = self.assign(ledger, self.asks.iter().map(|ask| ask.set.count).collect(), starts);
        let [Ask { set: PodSet { count, min_count: Some(least), .. }, .. }] = self.asks[..] else { return whole };
        if whole.is_admitted || !self.config.gate("PartialAdmission", true) {
            return whole;
        }
        let (mut low, mut high, mut best) = (least.max(1), count - 1, whole);
        while low <= high {
            let middle = low + (high - low) / 2;
            match self.assign(ledger, vec![middle], starts) {
                part if part.is_admitted => (low, best) = (middle + 1, part),
                _ => high = middle - 1,
            }
        }
        best
    }

    /// The positions of the pod sets that get their flavors together.
    pub(super) fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (position, ask) in self.asks.iter().enumerate() {
            let is_own = |group: &&mut Vec<usize>| self.asks[group[0]].topology.group == ask.topology.group;
            match groups.iter_mut().filter(|_| ask.topology.group.is_some()).find(is_own) {
                Some(group) => group.push(position),
                None => groups.push(vec![position]),
            }
        }
        groups
    }

    fn assign(&self, ledger: &Ledger, counts: Vec<i64>, starts: &Starts) -> Assignment<'a> {
        let mut result = Assignment { flavors: vec![BTreeMap::new(); counts.len()], counts, ..Assignment::default() };
        let mut is_assigned = true;
        for sets in self.groups() {
            let mut requests = Amounts::new();
            for (resource, each, count) in sets
                .iter()
                .flat_map(|set| self.asks[*set].each.iter().map(|(name, each)| (name, each, result.counts[*set])))
            {
                *requests.entry(resource.clone()).or_default() += times(*each, count);
            }
            let is_covered = |resource: &Text| self.node.groups.iter().any(|group| group.covered.contains(resource));
            for (resource, _) in requests.iter().filter(|(resource, amount)| **amount > 0 && !is_covered(resource)) {
                if !self.config.ignores_uncovered() {
                    result.reasons.push((sets[0], Reason::Uncovered(resource.clone())));
                    is_assigned = false;
                }
            }
            for index in 0..self.node.groups.len() {
                let start = starts.get(&(sets[0], index)).copied().unwrap_or(0);
                is_assigned &= self.choose(ledger, (&sets, &requests), (index, start), &mut result);
            }
        }
        if is_assigned {
            self.settle(ledger, &mut result);
        }
        result
    }

    /// Picks the flavor of one resource group for `sets`, from `start` on. Returns false if none can do.
    fn choose(
        &self,
        ledger: &Ledger,
        (sets, requests): (&[usize], &Amounts),
        (index, start): (usize, usize),
        result: &mut Assignment<'a>,
    ) -> bool {
        let group = &self.node.groups[index];
        let covered = group.covered.iter().enumerate();
        let wanted =
            Vec::from_iter(covered.filter_map(|(at, resource)| Some((at, resource, *requests.get(resource)?))));
        if wanted.is_empty() {
            return true;
        }
        let (mut best, mut reasons, mut next) = (None::<(Grade, &Offer, Vec<Slot>)>, Vec::new(), start);
        for offer in group.flavors.iter().skip(start) {
            next += 1;
            if let Some(reason) =
                sets.iter().find_map(|set| Some((*set, self.objection(&self.asks[*set], index, offer)?)))
            {
                reasons.push(reason);
                continue;
            }
            let (mut worst, mut short) = ((Mode::Fit, 0), Vec::new());
            for (slot, amount) in wanted.iter().map(|(at, _, amount)| (offer.slots[*at], *amount)) {
                let (grade, reason) = self.grade(ledger, slot, result.usage.get(&slot).copied().unwrap_or(0), amount);
                short.extend(reason.is_some().then_some(slot));
                reasons.extend(reason.map(|reason| (sets[0], reason)));
                worst = std::cmp::min_by_key(worst, grade, |grade| self.merit(*grade));
            }
            let is_enough = self.stops_search(worst);
            if is_enough
                || worst.0 != Mode::NoFit && best.as_ref().is_none_or(|it| self.merit(worst) > self.merit(it.0))
            {
                best = Some((worst, offer, short));
            }
            if is_enough {
                break;
            }
        }
        if best.as_ref().is_none_or(|((mode, _), ..)| *mode != Mode::Fit) {
            result.reasons.append(&mut reasons);
        }
        let Some((_, offer, short)) = best else { return false };
        result.short.extend(short);
        result.untried.extend((next < group.flavors.len()).then_some(((sets[0], index), next)));
        for (at, resource, amount) in wanted {
            *result.usage.entry(offer.slots[at]).or_default() += amount;
            for set in sets.iter().filter(|set| self.asks[**set].each.contains_key(resource)) {
                result.flavors[*set].insert(resource.clone(), offer);
            }
        }
        true
    }

    /// How `own` fits a slot, of which the Workload's earlier pod sets take `earlier` (`fitsResourceQuota`).
    fn grade(&self, ledger: &Ledger, slot: Slot, earlier: i128, own: i128) -> (Grade, Option<Reason<'a>>) {
        let (needed, available) = (earlier + own, ledger.available(self.queue, slot));
        let height = |ledger: &Ledger| ledger.borrowing_height(self.queue, slot, needed);
        if needed <= available {
            return ((Mode::Fit, height(ledger)), None);
        }
        let capacity = ledger.capacity(self.queue, slot);
        if needed > capacity {
            return ((Mode::NoFit, 0), Some(Reason::OverCapacity { slot, earlier, own, capacity }));
        }
        let (tree, queue) = (ledger.tree, &self.node.object);
        let may_preempt = needed <= ledger.account(self.queue, slot).quota
            || ledger.lender(self.queue, slot, needed).is_some_and(|lender| tree.nodes[lender].parent.is_some())
            || preempts_to_borrow(queue)
            || self.config.fair_sharing().is_some() && has_policy(queue, "reclaimWithinCohort");
        let victims = may_preempt.then(|| self.victims(ledger, &[(slot, needed)], &[slot], &|_| true));
        let mut after = ledger.clone();
        victims.iter().flatten().for_each(|victim| after.evict(*victim));
        let mode = match victims {
            None => Mode::NoFit,
            Some(victims) if victims.is_empty() => Mode::NoCandidates,
            Some(victims) if victims.iter().any(|victim| tree.holders[*victim].queue == self.queue) => Mode::Preempt,
            Some(_) => Mode::Reclaim,
        };
        ((mode, height(&after)), Some(Reason::InUse { slot, needed, available }))
    }

    fn victims(
        &self,
        ledger: &Ledger,
        needs: &[(Slot, i128)],
        short: &[Slot],
        is_placed: &dyn Fn(&Ledger) -> bool,
    ) -> Vec<HolderId> {
        let preemptor = Preemptor { queue: self.queue, priority: self.priority, needs, short, is_placed };
        match self.config.fair_sharing() {
            Some(settings) => fair_sharing::victims(&preemptor, ledger, settings),
            None => preemptor.victims(ledger),
        }
    }

    /// Orders grades from worst to best. By default, borrowing is better than preempting (`isPreferred`).
    fn merit(&self, (mode, height): Grade) -> (Mode, Reverse<usize>, Mode, Reverse<usize>) {
        let shuns_borrowing = self.node.object["spec"]["flavorFungibility"]["preference"] == "PreemptionOverBorrowing";
        (mode.min(Mode::Preempt), Reverse(if shuns_borrowing { height } else { 0 }), mode, Reverse(height))
    }

    /// Whether `flavorFungibility` takes a flavor with this grade without a look at the next.
    fn stops_search(&self, (mode, height): Grade) -> bool {
        if !self.config.gate("FlavorFungibility", true) {
            return mode == Mode::Fit;
        }
        let policy = &self.node.object["spec"]["flavorFungibility"];
        let takes_preemption = matches!(policy["whenCanPreempt"].str(), "MayStopSearch" | "Preempt");
        (mode == Mode::Fit || mode >= Mode::Preempt && takes_preemption)
            && (height == 0 || policy["whenCanBorrow"] != "TryNextFlavor")
    }

    /// With all flavors chosen: places the pods, and finds victims if quota or nodes are short.
    fn settle(&self, ledger: &Ledger, result: &mut Assignment<'a>) {
        match self.place(ledger, result) {
            Ok(placed) if result.short.is_empty() => {
                (result.placed, result.is_admitted) = (placed, true);
                return;
            }
            Ok(_) => {}
            Err(reason) => {
                result.reasons.push(reason);
                result.short = result.usage.keys().copied().collect();
            }
        }
        let needs = Vec::from_iter(result.usage.iter().map(|(slot, amount)| (*slot, *amount)).filter(|it| it.1 > 0));
        let victims = self.victims(ledger, &needs, &result.short, &|ledger| self.place(ledger, result).is_ok());
        (result.is_admitted, result.victims) = (!victims.is_empty(), victims);
    }
}
