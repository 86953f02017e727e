//! What the inputs so far have taken of quotas, queues, nodes, node pools and node ports.
//!
//! Inputs are judged alone, in parallel. The ledger then takes their fates in order. Most still hold beside what came
//! before, which arithmetic shows; any other input is judged again, on the cluster as the earlier ones leave it.

mod allocations;
mod pools;
mod queues;

use std::collections::HashSet;

use podfate_admission::plugins::quota::Charge;
use podfate_data::{ObjectKey, Value};
use podfate_finding::{Finding, Id, Phase, Severity};
use podfate_scheduler::{Footprint, Growth, Limit, Neighbours, Room, SCHEDULER};

pub use self::allocations::Allocations;
use self::queues::Queues;
use crate::engine::Engine;
use crate::fate::{Fate, Taken};
use crate::pipeline::{ORDER, freed_by};

const AFTER: &str = "The inputs before it have taken their share; --each judges every input alone.";

/// A fate that waits for its turn in the ledger.
pub struct Entry {
    /// What becomes of the manifest alone, and after [`Ledger::enter`], beside the others.
    pub fate: Fate,
    footprint: Option<Footprint>,
}

/// The running account of one run.
pub struct Ledger<'a> {
    engine: &'a Engine,
    /// The same engine, with the quota that has been taken since.
    charged: Engine,
    queues: Queues,
    nodes: Option<Neighbours<'a>>,
    counted: HashSet<ObjectKey>,
    growth: Growth,
    /// Whether an input has given anything back.
    has_freed: bool,
}

impl Engine {
    /// The cluster once the pods of these stored workloads have ended.
    pub fn without_pods_of(&self, workloads: &[Value]) -> Engine {
        let (mut engine, mut snapshot) = (self.clone(), workloads.first().and_then(|_| self.snapshot()));
        for workload in workloads {
            freed_by(self, workload).iter().for_each(|charge| charge.book(engine.overlay_mut()));
            if let Some(snapshot) = &mut snapshot {
                snapshot.forget(snapshot.pods_of(&ObjectKey::of(workload)));
            }
        }
        engine.ended = workloads.into();
        engine.changes = snapshot.map(|snapshot| snapshot.changes().into()).or(engine.changes);
        engine
    }
}

impl Entry {
    /// `fate` is what `engine` answers. This is the costly part of entering it, and can run in parallel.
    pub fn new(engine: &Engine, fate: Fate) -> Entry {
        let Taken { sets, own, min_available, .. } = &fate.taken;
        let snapshot = sets.first().and_then(|_| engine.snapshot());
        let mut footprint = snapshot.and_then(|snapshot| Footprint::of(&snapshot, sets, own, *min_available));
        let has_domains = fate.taken.admissions.iter().any(|admission| !admission.domains.is_empty());
        footprint.iter_mut().for_each(|footprint| footprint.has_domains = has_domains);
        Entry { fate, footprint }
    }

    /// Whether it has anything to do with the other inputs.
    pub fn takes_any(fate: &Fate) -> bool {
        let Taken { charges, own_charges, admissions, sets, .. } = &fate.taken;
        !(charges.is_empty() && own_charges.is_empty() && admissions.is_empty() && sets.is_empty()) || lacks_room(fate)
    }

    /// Whether it is an update that needs no more than it has. Those go first, since the others' controllers try again.
    pub fn is_shrinking(&self) -> bool {
        let charges = &self.fate.taken.charges;
        let on_nodes = self.footprint.as_ref().map_or(!charges.is_empty(), Footprint::is_shrinking);
        on_nodes && charges.iter().all(Charge::is_shrinking)
    }
}

fn is_about_room(finding: &Finding) -> bool {
    let ids = [Id::QuotaExceeded, Id::QueueFull, Id::Unschedulable, Id::ReplicasDoNotFit, Id::RolloutStuck];
    ids.contains(&finding.id)
}

fn lacks_room(fate: &Fate) -> bool {
    fate.findings.iter().any(|finding| finding.is_blocker() && is_about_room(finding))
}

impl<'a> Ledger<'a> {
    /// Before any input. Entries must be made with the same `engine`.
    pub fn new(engine: &'a Engine) -> Ledger<'a> {
        let (queues, counted, growth) = Default::default();
        Ledger { engine, charged: engine.clone(), queues, nodes: None, counted, growth, has_freed: false }
    }

    /// Brings the fate in line with the earlier inputs, and books what it takes. `judge` answers for its manifest on
    /// another engine. Its pods hold nothing against later inputs unless `pods_stay`.
    pub fn enter(&mut self, entry: &mut Entry, pods_stay: bool, judge: impl Fn(&Engine) -> Fate) {
        if self.is_repeat(&entry.fate) {
            return;
        }
        let may_gain = lacks_room(&entry.fate) && (self.has_freed || self.attracts(entry));
        if may_gain || !self.has_quota_for(&entry.fate) || !self.queues.leave_room_for(&entry.fate.taken.admissions) {
            *entry = Entry::new(self.engine, self.again(&entry.fate, may_gain, &judge));
        }
        self.fit_beside_others(entry, &judge);
        self.share_pools(entry, pods_stay, &judge);
        self.keep_domain(entry);
        self.book(entry, pods_stay);
    }

    /// As [`Ledger::enter`], for ResourceQuotas only. Returns the fate beside the earlier inputs, if it may differ.
    pub fn charge(&mut self, alone: &Fate, pods_stay: bool, judge: impl Fn(&Engine) -> Fate) -> Option<Fate> {
        if alone.taken.own_charges.is_empty() && alone.taken.charges.is_empty() || self.is_repeat(alone) {
            return None;
        }
        let beside = (!self.has_quota_for(alone)).then(|| self.again(alone, false, &judge));
        self.book_quota(&beside.as_ref().unwrap_or(alone).taken, pods_stay);
        beside
    }

    /// An object that is given twice is created once.
    fn is_repeat(&mut self, fate: &Fate) -> bool {
        let is_named = fate.requests.first().is_some_and(|own| own.object.name() == fate.subject.name);
        is_named && !self.counted.insert(fate.subject.clone())
    }

    fn attracts(&self, entry: &Entry) -> bool {
        self.nodes.as_ref().zip(entry.footprint.as_ref()).is_some_and(|(nodes, footprint)| nodes.attracts(footprint))
    }

    fn has_quota_for(&self, fate: &Fate) -> bool {
        let mut charges = fate.taken.own_charges.iter().chain(&fate.taken.charges);
        match fate.taken.is_early {
            true => charges.next().is_none(),
            false => Charge::all_fit(charges, self.engine.overlay(), self.charged.overlay()),
        }
    }

    /// The fate after the earlier inputs. The nodes have their pods only if `is_packed`.
    fn again(&self, alone: &Fate, is_packed: bool, judge: &impl Fn(&Engine) -> Fate) -> Fate {
        let mut engine = self.charged.clone();
        engine.queued = self.queues.admitted();
        if let Some(nodes) = self.nodes.as_ref().filter(|_| is_packed) {
            engine.changes = Some(nodes.packing().into());
        }
        let mut fate = judge(&engine);
        let is_news = |it: &&mut Finding| is_about_room(it) && alone.findings.iter().all(|old| old.id != it.id);
        for finding in fate.findings.iter_mut().filter(is_news).filter(|it| it.severity != Severity::Note) {
            finding.help = Some(finding.help.take().map_or(AFTER.into(), |help| format!("{AFTER} {help}")));
        }
        fate
    }

    fn fit_beside_others(&self, entry: &mut Entry, judge: &impl Fn(&Engine) -> Fate) {
        let Entry { fate, footprint } = entry;
        let Some((nodes, footprint)) = self.nodes.as_ref().zip(footprint.as_ref()) else { return };
        let is_placed = fate.placement.as_ref().is_some_and(|it| it.is_found() && it.is_certain);
        if !is_placed || lacks_room(fate) {
            return;
        }
        let (limit, is_sure) = match nodes.room_for(footprint) {
            Room::Enough => return,
            Room::Maybe(limit) => (limit, false),
            Room::Lacking(limit) => (limit, true),
        };
        let can_make_room = !self.engine.autoscalers.is_empty() || nodes.has_victims_for(footprint);
        if is_sure || can_make_room {
            let packed = self.again(fate, true, judge);
            let gets_room =
                packed.placement.as_ref().is_some_and(|it| !it.victims.is_empty() || !it.new_nodes.is_empty());
            let is_relieved = gets_room && !lacks_room(&packed);
            if is_relieved || is_sure && (lacks_room(&packed) || packed.verdict() < fate.verdict()) {
                *fate = packed;
                return;
            }
        }
        fate.replicas.iter_mut().for_each(|replicas| replicas.placed = None);
        fate.report(Phase::Scheduler, self.engine.assume_pass().apply(crowded_out(limit, is_sure)));
    }

    /// A queue has seen the earlier pods that it placed itself. Others may take the domain that it would choose.
    fn keep_domain(&self, Entry { fate, footprint }: &mut Entry) {
        let Some(margin) = fate.taken.admissions.iter().filter_map(|admission| admission.margin).min() else { return };
        let Some((nodes, footprint)) = self.nodes.as_ref().zip(footprint.as_ref()) else { return };
        let is_in_doubt = fate.findings.iter().any(|it| it.is_gap && it.actor == SCHEDULER);
        if !lacks_room(fate) && !is_in_doubt && nodes.places_lost(footprint) >= margin {
            let why = "they may leave no domain of its topology with room for all its pods".into();
            let limit = Limit { id: Id::ReplicasDoNotFit, set: 0, why, path: "/spec".into() };
            fate.replicas.iter_mut().for_each(|replicas| replicas.placed = None);
            fate.report(Phase::Scheduler, self.engine.assume_pass().apply(crowded_out(limit, false)));
        }
    }

    fn book_quota(&mut self, taken: &Taken, pods_stay: bool) {
        let charges = taken.own_charges.iter().chain(taken.charges.iter().filter(|_| pods_stay));
        charges.for_each(|charge| charge.book(self.charged.overlay_mut()));
    }

    fn book(&mut self, entry: &mut Entry, pods_stay: bool) {
        self.has_freed |= entry.is_shrinking();
        let (fate, taken) = (&entry.fate, &entry.fate.taken);
        self.book_quota(taken, pods_stay);
        if !pods_stay {
            return;
        }
        self.queues.add(&taken.admissions);
        let is_found = fate.placement.as_ref().is_some_and(|it| it.is_found());
        let Some(footprint) = entry.footprint.take().filter(|_| is_found) else { return };
        if self.nodes.is_none() {
            self.nodes = self.engine.snapshot().map(Neighbours::new);
        }
        let placed = fate.replicas.and_then(|replicas| replicas.placed).unwrap_or(i64::MAX);
        let is_short = fate.findings.iter().any(|it| is_about_room(it) && !it.is_gap)
            || fate.placement.iter().any(|it| !it.new_nodes.is_empty());
        if let Some(nodes) = &mut self.nodes {
            nodes.add(footprint, (placed, is_short), &taken.victims);
        }
    }
}

/// For a workload that one packing of the earlier pods does not stop.
fn crowded_out(Limit { id, why, .. }: Limit, is_sure: bool) -> Finding {
    let advice = "Ask for fewer or smaller pods, or add nodes; --each judges every input alone.";
    if is_sure {
        let message = format!("its pods and those of the inputs before it do not all fit: {why}");
        return Finding::error(id, message).by(SCHEDULER).help(advice);
    }
    Finding::gap(id, format!("whether it fits depends on where the pods of the inputs before it land: {why}"))
        .by(SCHEDULER)
        .help(format!("{advice} To take the best case, pass --assume-pass {ORDER}."))
        .waived_by(ORDER, "the pods land in an order in which they all fit")
}
