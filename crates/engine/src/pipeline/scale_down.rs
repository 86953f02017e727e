//! Which old pods a rollout ends first. A ReplicaSet's choice (`ActivePodsWithRanks`,
//! k8s.io/kubernetes/pkg/controller/controller_utils.go) depends on where new pods have landed and on when each pod
//! became ready, so the choices that leave the most and the least room are tried.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use podfate_cluster::PodSet;
use podfate_scheduler::{NodeId, PodId, Snapshot, is_spread_with, place, room_by_node, topology_keys};
use podfate_workload::ordinal;

/// Of more old pods than this, only whole nodes and turns among the nodes are tried.
const MOST_WEIGHED: usize = 10_000;
/// Where a rule spans nodes, every choice is tried if there are no more than this.
const MOST_CHOICES: usize = 128;
/// Otherwise one choice is tried for each of so many domains.
const MOST_DOMAINS: usize = 8;

/// The old pods, as they end in the best case or in the worst.
pub(super) struct ScaleDown<'a> {
    snapshot: &'a Snapshot<'a>,
    new: &'a PodSet,
    is_lucky: bool,
    is_ordered: bool,
    /// Whether a spread of the new pods counts the old ones.
    is_counted: bool,
    by_node: BTreeMap<NodeId, Vec<PodId>>,
    order: Vec<PodId>,
    /// The order of the worst case.
    in_turns: Vec<PodId>,
    weighed: OnceCell<Weighed>,
}

/// For each number of ended pods, the share of each node that leaves the most room, or the least.
struct Weighed {
    /// By node, and by how many of its old pods have ended: its room for new ones.
    room: Vec<Vec<i64>>,
    /// By node, and by how many pods end on it and the nodes before: how many of those are its own.
    shares: Vec<Vec<u16>>,
}

impl<'a> ScaleDown<'a> {
    /// A StatefulSet's pods, which end from the highest ordinal down, are `is_ordered`. Otherwise the best case empties
    /// one suitable node after another; the worst starts on nodes that no new pod can use, and then takes one pod from
    /// each node in turn.
    pub(super) fn new(
        (snapshot, own): (&'a Snapshot<'a>, &[PodId]),
        new: &'a PodSet,
        is_ordered: bool,
        is_lucky: bool,
    ) -> ScaleDown<'a> {
        let mut vacated = snapshot.fork();
        vacated.forget(own.iter().copied());
        let (useful, mut by_node) = (place(&vacated, new).fitting, BTreeMap::<_, Vec<_>>::new());
        own.iter().for_each(|id| by_node.entry(snapshot.pod(*id).node).or_default().push(*id));
        let ordinal = |id: PodId| ordinal(snapshot.pod(id).pod.name()).filter(|_| is_ordered);
        let order = |is_lucky| {
            let mut ranked = Vec::new();
            for (node, pods) in &by_node {
                ranked.extend(pods.iter().enumerate().map(|(turn, id)| match (ordinal(*id), is_lucky) {
                    (Some(ordinal), _) => (false, -ordinal, 0, *id),
                    (None, true) => (!useful.contains(*node), pods.len() as i64, *node, *id),
                    (None, false) => (useful.contains(*node), turn as i64 - pods.len() as i64, *node, *id),
                }));
            }
            ranked.sort_unstable();
            Vec::from_iter(ranked.into_iter().map(|(.., id)| id))
        };
        let (order, in_turns) = (order(is_lucky), order(false));
        let is_ordered = own.iter().all(|id| ordinal(*id).is_some());
        let is_counted = own.first().is_some_and(|id| is_spread_with(snapshot, new, *id));
        ScaleDown {
            snapshot,
            new,
            is_lucky,
            is_ordered,
            is_counted,
            by_node,
            order,
            in_turns,
            weighed: OnceCell::new(),
        }
    }

    /// The choices of ended pods that are worth trying, while so many are `left`. There is always one.
    pub(super) fn choices(&self, left: i64) -> Vec<Vec<PodId>> {
        let count = self.order.len().saturating_sub(usize::try_from(left).unwrap_or(0));
        let plain = self.order[..count].to_vec();
        if self.is_ordered || count == 0 || count == self.order.len() || self.order.len() > MOST_WEIGHED {
            return vec![plain];
        }
        // A spread that counts old pods too refills the places that they leave, so their ends stay even.
        if self.is_counted {
            let in_turns = self.is_lucky.then(|| self.in_turns[..count].to_vec());
            return [plain].into_iter().chain(in_turns).collect();
        }
        // Rules that span nodes are not weighed, so with one of them another choice may be the more extreme.
        let keys = topology_keys(self.snapshot, self.new);
        if !keys.is_empty()
            && let Some(all) = self.all_choices(count)
        {
            return all;
        }
        let weighed = self.weighed_choice(&plain);
        let by_domain = keys.iter().flat_map(|key| self.domain_choices(key, count));
        [plain].into_iter().chain(weighed).chain(by_domain).collect()
    }

    /// Every way to share `count` ended pods among the nodes, if those are few.
    fn all_choices(&self, count: usize) -> Option<Vec<Vec<PodId>>> {
        let (mut choices, mut later) = (vec![Vec::new()], self.order.len());
        for pods in self.by_node.values() {
            later -= pods.len();
            let grown = choices.iter().flat_map(|choice: &Vec<PodId>| {
                let missing = count - choice.len();
                (missing.saturating_sub(later)..=missing.min(pods.len())).map(|share| [choice, &pods[..share]].concat())
            });
            choices = Some(Vec::from_iter(grown.take(MOST_CHOICES + 1))).filter(|all| all.len() <= MOST_CHOICES)?;
        }
        Some(choices)
    }

    /// For each domain of `key`, the choice in which its pods end first, or in the worst case last.
    fn domain_choices(&self, key: &str, count: usize) -> Vec<Vec<PodId>> {
        let domain = |id: &PodId| self.snapshot.nodes().label(self.snapshot.pod(*id).node, key);
        let domains = BTreeSet::from_iter(self.order.iter().map(domain));
        let choice = |chosen| {
            let mut order = self.order.clone();
            order.sort_by_key(|id| (domain(id) == chosen) != self.is_lucky);
            order.truncate(count);
            order
        };
        domains.into_iter().take(MOST_DOMAINS).map(choice).collect()
    }

    /// The choice of as many pods as `plain` that is extreme by the nodes' own room, unless `plain` is as extreme.
    fn weighed_choice(&self, plain: &[PodId]) -> Option<Vec<PodId>> {
        let Weighed { room, shares } = self.weighed.get_or_init(|| self.weigh());
        let (mut weighed, mut in_plain, mut gain) = (Vec::new(), BTreeMap::new(), 0_i64);
        plain.iter().for_each(|id| *in_plain.entry(self.snapshot.pod(*id).node).or_insert(0) += 1);
        for (((node, pods), room), shares) in self.by_node.iter().zip(room).zip(shares).rev() {
            let share = usize::from(shares[plain.len() - weighed.len()]);
            gain += room[share] - room[in_plain.get(node).copied().unwrap_or(0)];
            weighed.extend(&pods[..share]);
        }
        (gain != 0).then_some(weighed)
    }

    fn weigh(&self) -> Weighed {
        let (mut snapshot, mut room) = (self.snapshot.fork(), vec![Vec::new(); self.by_node.len()]);
        for ended in 0..=self.by_node.values().map(Vec::len).max().unwrap_or(0) {
            let now = room_by_node(&snapshot, self.new);
            let nodes = self.by_node.iter().zip(&mut room).filter(|((_, pods), _)| ended <= pods.len());
            nodes.for_each(|((node, _), room)| room.push(now[*node]));
            snapshot.forget(self.by_node.values().filter_map(|pods| pods.get(ended).copied()));
        }
        // A knapsack: `totals` holds the extreme room on the nodes so far, by how many of their pods have ended.
        let (sign, mut totals, mut shares) = (if self.is_lucky { 1 } else { -1 }, vec![0_i64], Vec::new());
        for room in &room {
            let mut next = vec![(i64::MIN, 0); totals.len() + room.len() - 1];
            for (share, here) in (0_u16..).zip(room) {
                for (best, before) in next[usize::from(share)..].iter_mut().zip(&totals) {
                    *best = (*best).max((before + sign * here, share));
                }
            }
            let chosen;
            (totals, chosen) = next.into_iter().unzip();
            shares.push(chosen);
        }
        Weighed { room, shares }
    }
}
