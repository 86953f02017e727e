//! Which old pods a rollout ends first. A ReplicaSet's choice (`ActivePodsWithRanks`,
//! k8s.io/kubernetes/pkg/controller/controller_utils.go) depends on where new pods have landed and on when each pod
//! became ready, so the choices that leave the most and the least room are tried.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use podfate_cluster::PodSet;
use podfate_scheduler::{NodeId, PodId, Snapshot, place, room_by_node};
use podfate_workload::ordinal;

/// Of more old pods than this, only whole nodes and turns among the nodes are tried.
const MOST_WEIGHED: usize = 10_000;

/// The old pods, as they end in the best case or in the worst.
pub(super) struct ScaleDown<'a> {
    snapshot: &'a Snapshot<'a>,
    new: &'a PodSet,
    is_lucky: bool,
    is_ordered: bool,
    by_node: BTreeMap<NodeId, Vec<PodId>>,
    order: Vec<PodId>,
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
        let mut ranked = Vec::new();
        for (node, pods) in &by_node {
            ranked.extend(pods.iter().enumerate().map(|(turn, id)| match (ordinal(*id), is_lucky) {
                (Some(ordinal), _) => (false, -ordinal, 0, *id),
                (None, true) => (!useful.contains(*node), pods.len() as i64, *node, *id),
                (None, false) => (useful.contains(*node), turn as i64 - pods.len() as i64, *node, *id),
            }));
        }
        ranked.sort_unstable();
        let (is_ordered, order) = (own.iter().all(|id| ordinal(*id).is_some()), ranked.iter().map(|it| it.3).collect());
        ScaleDown { snapshot, new, is_lucky, is_ordered, by_node, order, weighed: OnceCell::new() }
    }

    /// The choices of ended pods that are worth trying, while so many are `left`. There is always one.
    pub(super) fn choices(&self, left: i64) -> Vec<Vec<PodId>> {
        let count = self.order.len().saturating_sub(usize::try_from(left).unwrap_or(0));
        let plain = self.order[..count].to_vec();
        if self.is_ordered || count == 0 || count == self.order.len() || self.order.len() > MOST_WEIGHED {
            return vec![plain];
        }
        let Weighed { room, shares } = self.weighed.get_or_init(|| self.weigh());
        let (mut weighed, mut in_plain, mut gain) = (Vec::new(), BTreeMap::new(), 0_i64);
        plain.iter().for_each(|id| *in_plain.entry(self.snapshot.pod(*id).node).or_insert(0) += 1);
        for (((node, pods), room), shares) in self.by_node.iter().zip(room).zip(shares).rev() {
            let share = usize::from(shares[count - weighed.len()]);
            gain += room[share] - room[in_plain.get(node).copied().unwrap_or(0)];
            weighed.extend(&pods[..share]);
        }
        // Rules that span nodes are not weighed, so the plain choice may still be the more extreme.
        if gain == 0 { vec![plain] } else { vec![plain, weighed] }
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
