//! Whether a workload still fits once the pods of those before it have landed, on nodes that are not known.
//!
//! Arithmetic over what the earlier pods take in all settles most workloads in one pass over the nodes, however many
//! came before. The rest are fitted together with their rivals, if those are few.

mod bounds;
mod footprint;
mod terms;

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};

use podfate_cluster::PodSet;
use podfate_data::Text;
use podfate_finding::Id;

pub use self::footprint::Footprint;
use self::footprint::PodShape;
use self::terms::Terms;
use crate::capacity::{Need, total};
use crate::pods::PodId;
use crate::replicas::{Limit, fit};
use crate::set::NodeSet;
use crate::snapshot::{Changes, Snapshot};

/// A workload is fitted together with at most so many earlier pod sets.
const MOST_RIVALS: usize = 32;
/// So many such fittings of a run may search. Later ones go by arithmetic alone.
const MOST_SEARCHES: u32 = 64;
/// Bounds the memory of a packing, where a node claims room for billions.
const MOST_ON_A_NODE: i64 = 1000;

/// What the earlier pods leave of a workload that fits alone.
pub enum Room {
    /// All its pods land, wherever the earlier ones have.
    Enough,
    /// That depends on where the earlier ones have landed.
    Maybe(Limit),
    /// They never all land.
    Lacking(Limit),
}

/// The pods of the workloads so far.
pub struct Neighbours<'a> {
    /// The cluster with the changes that are certain: pods that end, and those of DaemonSets.
    certain: Snapshot<'a>,
    /// What those changes take of each node, by resource.
    pinned: Loads,
    /// The same cluster with all other pods on it too, wherever there was room first.
    packed: Snapshot<'a>,
    /// What those other pods take of each node.
    loose: Loads,
    sets: Vec<PodSet>,
    pools: Vec<Pool>,
    pool_of: HashMap<(Vec<u64>, bool), usize>,
    terms: Terms,
    /// What counts as a whole node of each resource: the most that one had free when the resource was first taken.
    scales: HashMap<Text, i64>,
    /// Whether any pod has ended.
    has_freed: bool,
    searches: Cell<u32>,
}

#[derive(Default)]
struct Loads(HashMap<Text, Vec<i64>>);

/// The earlier pods that can land on the same nodes.
#[derive(Default)]
struct Pool {
    nodes: NodeSet,
    pods: i64,
    /// The sum of their dominant shares.
    share: f64,
    /// For each resource, how many pods take how much of it.
    takes: HashMap<Text, BTreeMap<i64, i64>>,
    /// Their positions in `sets`.
    members: Vec<usize>,
    has_devices: bool,
    has_volumes: bool,
    /// As [`Footprint::has_domains`].
    has_domains: bool,
}

impl Loads {
    fn on(&self, name: &str) -> impl Fn(usize) -> i64 + use<'_> {
        let loads = self.0.get(name);
        move |node| loads.and_then(|loads| loads.get(node)).copied().unwrap_or(0)
    }

    fn add(&mut self, name: &Text, node: usize, amount: i64) {
        let loads = self.0.entry(name.clone()).or_default();
        loads.resize(loads.len().max(node + 1), 0);
        loads[node] = loads[node].saturating_add(amount);
    }
}

impl<'a> Neighbours<'a> {
    /// Before any workload. Footprints must be taken on forks of `snapshot`.
    pub fn new(snapshot: Snapshot<'a>) -> Neighbours<'a> {
        let (pinned, loose, sets, pools, pool_of, terms, scales, searches) = Default::default();
        Neighbours {
            certain: snapshot.fork(),
            packed: snapshot,
            pinned,
            loose,
            sets,
            pools,
            pool_of,
            terms,
            scales,
            has_freed: false,
            searches,
        }
    }

    /// One way in which the pods so far can land.
    pub fn packing(&self) -> Changes {
        self.packed.changes()
    }

    /// Whether the pod affinity of the workload may be met by an earlier pod.
    pub fn attracts(&self, footprint: &Footprint) -> bool {
        footprint
            .shapes
            .iter()
            .any(|shape| shape.affinity.iter().any(|term| self.terms.picked_by(term).next().is_some()))
    }

    /// Whether the cluster has pods of lower priority than the workload's.
    pub fn has_victims_for(&self, footprint: &Footprint) -> bool {
        let is_above = |lowest| footprint.shapes.iter().any(|shape| shape.set.pod["spec"]["priority"].int() > lowest);
        self.certain.lowest_priority().is_some_and(is_above)
    }

    /// The most places for the workload's pods that are lost to the earlier pods whose domains no queue has chosen.
    pub fn places_lost(&self, footprint: &Footprint) -> i64 {
        footprint.shapes.iter().map(|shape| bounds::places_lost(self, shape)).max().unwrap_or(0)
    }

    /// Whether a workload that fits the cluster alone does so beside the others.
    pub fn room_for(&self, footprint: &Footprint) -> Room {
        let shapes = &footprint.shapes;
        if let Some(daemon) = shapes.iter().find(|shape| shape.is_daemon) {
            return bounds::of_daemon(self, daemon);
        }
        let meets = |pool: &&Pool| shapes.iter().any(|shape| shape.nodes.intersects(&pool.nodes));
        let pools: Vec<_> = self.pools.iter().filter(meets).collect();
        let related: Vec<_> = shapes.iter().flat_map(|shape| self.terms.related(shape)).take(MOST_RIVALS + 1).collect();
        if related.is_empty() && pools.is_empty() && self.pinned.0.is_empty() {
            return Room::Enough;
        }
        if related.is_empty() && shapes.iter().all(|shape| bounds::surely_fits(self, &pools, shapes, shape)) {
            return Room::Enough;
        }
        if let Some(limit) =
            shapes.iter().filter(|it| !it.may_be_lucky).find_map(|shape| bounds::never_fits(self, &pools, shape))
        {
            return Room::Lacking(limit);
        }
        let members = pools.iter().flat_map(|pool| &pool.members).copied().take(MOST_RIVALS + 1);
        let mut rivals: Vec<_> = members.chain(related).collect();
        rivals.sort_unstable();
        rivals.dedup();
        let crowded = || Limit {
            id: Id::ReplicasDoNotFit,
            set: 0,
            why: "they may leave no node with room for it".into(),
            path: "/spec".into(),
        };
        if rivals.len() > MOST_RIVALS {
            return Room::Maybe(crowded());
        }
        let rivals = rivals.into_iter().map(|rival| self.sets[rival].clone());
        let sets: Vec<_> = rivals.chain(shapes.iter().map(PodShape::needed)).collect();
        let mut snapshot = self.certain.fork();
        snapshot.forget(footprint.own.iter().copied());
        let (wanted, mut together) = (total(sets.iter().map(|set| set.count)), fit(&snapshot, &sets, false));
        if together.least < wanted && together.most >= wanted && self.searches.get() < MOST_SEARCHES {
            self.searches.set(self.searches.get() + 1);
            together = fit(&snapshot, &sets, true);
        }
        match together.limit.unwrap_or_else(crowded) {
            _ if together.least >= wanted => Room::Enough,
            limit if together.most < wanted => Room::Lacking(limit),
            limit => Room::Maybe(limit),
        }
    }

    /// Lands at most `pods` of a workload, in place of its own and of the `victims`. If it `is_short` of room on
    /// these nodes, only the pods that find some count.
    pub fn add(&mut self, footprint: Footprint, (mut pods, is_short): (i64, bool), victims: &[PodId]) {
        self.forget(victims);
        for shape in &footprint.shapes {
            let count = shape.set.count.min(pods);
            pods -= count;
            if shape.is_daemon {
                self.pin(shape);
            } else if count > 0 {
                let left = self.pack(shape, count);
                let count = if is_short { count - left } else { count };
                if count > 0 {
                    self.enter(shape, count, footprint.has_domains);
                }
            }
        }
        // The footprint counts their room as free already, so they end after the packing.
        self.forget(&footprint.own);
    }

    fn forget(&mut self, pods: &[PodId]) {
        let pods: Vec<_> = pods.iter().copied().filter(|id| self.certain.is_bound(*id)).collect();
        for info in pods.iter().map(|id| self.certain.pod(*id)) {
            info.requests.iter().for_each(|(name, each)| self.pinned.add(name, info.node, -each));
        }
        if !pods.is_empty() {
            self.has_freed = true;
            self.certain.forget(pods.iter().copied());
            self.packed.forget(pods);
        }
    }

    fn pin(&mut self, shape: &PodShape) {
        for node in shape.nodes.iter() {
            if shape.needs.iter().all(|need| need.room(node, self.pinned.on(&need.name)(node)) > 0) {
                shape.shared_needs().iter().for_each(|need| self.pinned.add(&need.name, node, need.each));
                self.certain.assume(&shape.incoming, node);
                self.packed.assume(&shape.incoming, node);
            }
        }
    }

    /// Returns how many of the pods find no room.
    fn pack(&mut self, shape: &PodShape, mut left: i64) -> i64 {
        for node in shape.nodes.iter() {
            let taken = |name: &str| self.pinned.on(name)(node).saturating_add(self.loose.on(name)(node));
            let room = shape.needs.iter().map(|need| need.room(node, taken(&need.name)));
            let here = room.fold(left.min(MOST_ON_A_NODE), i64::min);
            for need in shape.shared_needs().iter().filter(|_| here > 0) {
                self.loose.add(&need.name, node, need.each.saturating_mul(here));
            }
            (0..here).for_each(|_| self.packed.assume(&shape.incoming, node));
            left -= here;
            if left == 0 {
                break;
            }
        }
        left
    }

    /// There is none for what a node has only once, such as a host port, since that would outweigh all else.
    fn scale_of(&self, need: &Need) -> Option<f64> {
        self.scales.get(&need.name).filter(|scale| **scale > 1).map(|scale| *scale as f64)
    }

    /// The largest part of a whole node that one of the pods takes of any resource.
    fn dominant_share(&self, shape: &PodShape) -> f64 {
        shape.shared_needs().iter().filter_map(|need| Some(need.each as f64 / self.scale_of(need)?)).fold(0.0, f64::max)
    }

    fn enter(&mut self, shape: &PodShape, count: i64, has_domains: bool) {
        for need in shape.shared_needs() {
            let most = || need.free.iter().copied().filter(|free| *free < i64::MAX).max().unwrap_or(0);
            self.scales.entry(need.name.clone()).or_insert_with(most);
        }
        let share = self.dominant_share(shape) * count as f64;
        let position = *self.pool_of.entry((shape.nodes.words().to_vec(), has_domains)).or_insert_with(|| {
            self.pools.push(Pool { nodes: shape.nodes.clone(), has_domains, ..Pool::default() });
            self.pools.len() - 1
        });
        let pool = &mut self.pools[position];
        (pool.pods, pool.share) = (pool.pods.saturating_add(count), pool.share + share);
        for need in shape.shared_needs() {
            let pods = pool.takes.entry(need.name.clone()).or_default().entry(need.each).or_default();
            *pods = pods.saturating_add(count);
        }
        pool.has_devices |= shape.incoming.devices.is_some();
        pool.has_volumes |= !shape.incoming.volumes.is_empty();
        pool.members.push(self.sets.len());
        self.terms.add(&shape.incoming);
        self.sets.push(PodSet { count, ..shape.set.clone() });
    }
}
