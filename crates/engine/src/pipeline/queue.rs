//! The queues' decisions: before an object's controller acts, and again once all pods are known.

use std::ops::Range;

use podfate_cluster::PodSet;
use podfate_data::Value;
use podfate_finding::{Finding, Phase, Severity};
use podfate_workload::{Admission, Candidate, Decision, Effect, Queue};

use super::queue_writes;
use super::requests::{Requests, Standing};
use crate::fate::{Fate, Wish};

/// What the queues have decided on one manifest's objects.
#[derive(Default)]
pub(super) struct Queued {
    decisions: Vec<Decision>,
    /// The position of the request that each decision is about.
    positions: Vec<usize>,
    /// The objects that a queue has changed, as their requests stored them.
    stored: Vec<(usize, Value)>,
    /// What admission says of the queues' own requests, each with the position of the object that it is about.
    of_writes: Vec<(usize, Finding)>,
}

impl Requests<'_> {
    /// Lets a queue resume the object at `position`, or release it if it is a pod. Later phases see the changed object.
    pub(super) fn resume(&mut self, position: usize) {
        if self.decisions_above(position).next().is_none() {
            self.ask(position, |queue, candidate| queue.resume(candidate));
        }
        // A queue that was not evaluated may give the pod tolerations and a node selector.
        let is_open = |decision: &Decision| decision.admission.is_none() && self.has_gap(decision);
        let is_uncertain = self.levels[position].is_pod() && self.decisions_above(position).any(|(_, it)| is_open(it));
        self.levels[position].trace.uncertain |= is_uncertain;
        let (level, mut changed) = (&self.levels[position], None);
        for (decided, decision) in self.decisions_above(position) {
            let Effect::Released { resumed, pods } = &decision.effect else { continue };
            changed = resumed.clone().filter(|_| decided == position);
            if level.is_pod() {
                pods(changed.get_or_insert_with(|| level.trace.object.clone()));
            }
        }
        if self.send_writes(position, changed.as_mut())
            && let Some(changed) = changed
        {
            let stored = std::mem::replace(&mut self.levels[position].trace.object, changed);
            self.queued.stored.push((position, stored));
        }
    }

    /// Makes the queue's own requests for the object at `position`, and returns whether they are admitted. If not, the
    /// queue's decision holds the object.
    fn send_writes(&mut self, position: usize, released: Option<&mut Value>) -> bool {
        let (engine, level) = (self.engine, &self.levels[position]);
        let Some((decided, decision)) = self.decisions_above(position).next() else { return true };
        let is_sent = level.is_admitted() && matches!(decision.effect, Effect::Released { .. });
        let Some(writes) = decision.writes.as_ref().filter(|_| is_sent) else { return true };
        let mut findings = if decided == position { queue_writes::create(engine, writes, level) } else { Vec::new() };
        if let Some(released) = released {
            findings.extend(queue_writes::release(engine, writes, (level, &self.operated_by(level)), released));
        }
        let refusal = findings.iter().find(|it| it.severity == Severity::Error).map(|it| it.message.clone());
        self.queued.of_writes.extend(findings.into_iter().map(|finding| (position, finding)));
        let Some(message) = refusal else { return true };
        let Queued { positions, decisions, .. } = &mut self.queued;
        for (_, decision) in positions.iter().zip(decisions).filter(|(at, _)| **at == decided) {
            decision.effect = Effect::Pending;
            decision.admission = decision.admission.take().map(|Admission { by, cluster_queue, .. }| Admission {
                by,
                cluster_queue,
                message: Some(message.clone()),
                ..Admission::default()
            });
        }
        false
    }

    /// Asks the queues that decide on a workload's pods.
    pub(super) fn admit_pods(&mut self) {
        let mut position = 0;
        while position < self.levels.len() && !self.engine.queues.is_empty() {
            let (pods, below) = (self.pod_sets(position), self.below(position));
            let is_decided = !pods.is_empty() && self.ask(position, |queue, candidate| queue.admit(candidate, &pods));
            position = if is_decided { below.end } else { position + 1 };
        }
        for (position, decision) in self.queued.positions.iter().zip(&self.queued.decisions) {
            let below = self.below(*position);
            for (_, child) in self.levels[below.clone()].iter_mut().filter_map(|level| level.owner.as_mut()) {
                child.min_available = child.min_available.map(|least| least.max(decision.min_available.unwrap_or(0)));
            }
            if matches!(decision.effect, Effect::NotCreated) {
                self.levels[below].iter_mut().for_each(|level| level.standing = Standing::Idle);
            }
        }
    }

    /// Whether a queue keeps the pod at `position` from the scheduler.
    pub(super) fn is_held(&self, position: usize) -> bool {
        self.decisions_above(position).any(|(_, it)| matches!(it.effect, Effect::Pending | Effect::NotCreated))
    }

    /// Adds the pods of the current stage, those that are refused or that a queue holds back too.
    pub(super) fn add_wish(&self, wish: &mut Wish) {
        let pods = self.levels.iter().enumerate().filter(|(position, level)| {
            level.is_pod() && self.is_in_stage(level) && (level.standing != Standing::Idle || self.is_held(*position))
        });
        let sets = Vec::from_iter(pods.map(|(position, level)| PodSet {
            nodes: level.child().map(|child| child.nodes.clone()).unwrap_or_default(),
            ..PodSet::of(level.trace.object.clone(), self.copies(position, 0))
        }));
        wish.stages.extend((!sets.is_empty()).then_some(sets));
        (wish.owner, wish.labels) = (Some(self.subject.clone()), self.pod_labels.clone());
    }

    /// Undoes the queues' changes, so that each request shows what it stored.
    pub(super) fn restore_stored(&mut self) {
        for (position, stored) in self.queued.stored.drain(..) {
            self.levels[position].trace.object = stored;
        }
    }

    /// The positions of the object at `position` and of its owners, upwards.
    pub(super) fn lineage(&self, position: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(position), |position| self.levels[*position].owner.as_ref().map(|(owner, _)| *owner))
    }

    /// The object at `position` and its owners, upwards.
    pub(super) fn objects_from(&self, position: usize) -> Vec<Value> {
        self.lineage(position).map(|position| self.levels[position].trace.object.clone()).collect()
    }

    /// The positions of the requests that the object at `position` leads to.
    fn below(&self, position: usize) -> Range<usize> {
        let is_below = |other: &usize| self.lineage(*other).any(|owner| owner == position);
        position + 1..position + 1 + (position + 1..self.levels.len()).take_while(is_below).count()
    }

    /// Whether a decision rests on something that was not evaluated, and that the user has not vouched for.
    fn has_gap(&self, decision: &Decision) -> bool {
        decision.findings.iter().any(|it| it.is_gap && self.engine.assume_pass().apply(it.clone()).is_gap)
    }

    /// The decisions on the object at `position` and on its owners.
    fn decisions_above(&self, position: usize) -> impl Iterator<Item = (usize, &Decision)> {
        let decisions = self.queued.positions.iter().copied().zip(&self.queued.decisions);
        decisions.filter(move |(decided, _)| self.lineage(position).any(|owner| owner == *decided))
    }

    /// How many objects like that at `position` there are for each of that at `owner`.
    fn copies(&self, position: usize, owner: usize) -> i64 {
        let children = self.lineage(position).take_while(|it| *it != owner).filter_map(|it| self.levels[it].child());
        children.map(|child| child.count.max(0)).fold(1, i64::saturating_mul)
    }

    fn pod_sets(&self, owner: usize) -> Vec<PodSet> {
        let end = self.below(owner).end;
        let pods = self.pods().filter(|(position, level)| (owner..end).contains(position) && level.is_admitted());
        pods.map(|(position, level)| PodSet::of(level.trace.object.clone(), self.copies(position, owner))).collect()
    }

    /// Keeps the first answer of a queue about the object at `position`, and returns whether there is one.
    fn ask(&mut self, position: usize, ask: impl Fn(&dyn Queue, &Candidate) -> Option<Decision>) -> bool {
        let (engine, level) = (self.engine, &self.levels[position]);
        if engine.queues.is_empty() || !level.is_admitted() {
            return false;
        }
        let objects = self.objects_from(position);
        let candidate = Candidate {
            cluster: engine,
            object: &level.trace.object,
            owners: &objects[1..],
            old: self.question.old,
            copies: self.copies(position, 0),
            min_available: level.child().and_then(|child| child.min_available),
            earlier: &self.queued.decisions,
            taken: &engine.queued,
            ended: &engine.ended,
            suitable_nodes: &|spec| engine.with_context(|context| (context.suitable_nodes)(spec)),
            children: &|object| engine.reconcile(object, None).children,
            is_watched: &|own| queue_writes::is_watched(engine, level.trace.object.namespace(), own),
        };
        let Some(decision) = engine.queues.iter().find_map(|queue| ask(queue.as_ref(), &candidate)) else {
            return false;
        };
        self.queued.positions.push(position);
        self.queued.decisions.push(decision);
        true
    }
}

/// Reports the decisions. The result shows the first that holds something back, or else the first.
pub(super) fn report(requests: &Requests, fate: &mut Fate) {
    let Queued { decisions, positions, of_writes, .. } = &requests.queued;
    for (position, decision) in positions.iter().zip(decisions) {
        let level = &requests.levels[*position];
        let mut findings = decision.findings.clone();
        findings.iter_mut().filter(|_| level.trace.uncertain).for_each(|finding| finding.doubt());
        requests.report_all(fate, Phase::Queue, level, findings);
    }
    for (position, finding) in of_writes {
        requests.report_all(fate, Phase::Queue, &requests.levels[*position], [finding.clone()]);
    }
    let admissions = decisions.iter().filter_map(|decision| decision.admission.as_ref());
    fate.queue = admissions.min_by_key(|admission| admission.admitted).cloned();
    let is_new = || requests.question.old.is_none() && requests.engine.before_inputs(&requests.subject).is_none();
    let given = decisions.iter().filter_map(|decision| decision.admission.clone()).filter(|it| !it.usage.is_empty());
    fate.taken.admissions = given.filter_map(|it| if is_new() { Some(it) } else { growth(it) }).collect();
    fate.prove(Phase::Queue);
}

/// What an update takes of its queue beyond what the cluster shows, where the queue's model tells.
fn growth(admission: Admission) -> Option<Admission> {
    let grown = admission.free.iter().filter(|(_, [free, left])| free > left);
    let usage = grown.map(|(slot, [free, left])| (slot.clone(), *free - *left)).collect();
    Some(Admission { usage, ..admission }).filter(|it| !it.usage.is_empty())
}
