//! Takes a job's Workloads through its ClusterQueue, one after another (pkg/scheduler).

use podfate_data::Value;
use podfate_finding::{Finding, Id, Place, counted, some_of};
use podfate_workload::{Admission, Candidate, Decision};

use super::assignment::{Assigner, Assignment};
use super::decision::{gap, held, unevaluated};
use super::integration::Shape;
use super::job::Job;
use super::ledger::Ledger;
use super::names::{KUEUE, MIN_PARALLELISM, QUEUE_NAME, annotation_path, label_path};
use super::resume::{self, Grant, widen};
use super::route::{self, Route};
use super::tree::{HolderId, NodeId};
use super::{demand, own, queues, reasons, topology};

/// Of a controller's pods or groups that are queued one by one, this many are followed.
const MOST_COPIES: i64 = 10_000;

impl Job<'_> {
    /// Today's usage, with that of the earlier inputs and of the manifest's other objects.
    fn ledger(&self) -> Ledger<'_> {
        let mut ledger = Ledger::today(&self.index.tree);
        for object in self.candidate.ended {
            let ended = Candidate { object, owners: &[], old: None, ..*self.candidate };
            own::holders(ledger.tree, &ended).into_iter().for_each(|holder| ledger.evict(holder));
        }
        let own = self.candidate.earlier.iter().filter_map(|it| it.admission.as_ref());
        for admission in self.candidate.taken.iter().chain(own).filter(|it| it.by == KUEUE) {
            ledger.booked.extend(Some(&admission.domains).filter(|domains| !domains.is_empty()));
            for ((flavor, resource), quantity) in &admission.usage {
                if let Some((queue, slot)) =
                    ledger.tree.cluster_queue(&admission.cluster_queue).zip(ledger.tree.slot(flavor, resource))
                {
                    ledger.charge(queue, slot, demand::amount(resource, *quantity));
                }
            }
        }
        ledger
    }

    /// Admits one copy after another.
    pub(super) fn schedule(
        &self,
        assigner: &Assigner,
        own: &[HolderId],
        route: Route,
        mut waiting: Admission,
    ) -> Decision {
        let (tree, name, copies) = (&self.index.tree, &assigner.node.name, self.copies());
        let (mut findings, mut ledger) = (route.findings, self.ledger());
        if !own.is_empty() && self.surges() {
            let surge = assigner.admit(&mut ledger.clone());
            if !surge.is_admitted && assigner.admit(&mut Ledger::vacant(tree)).is_admitted {
                let opening =
                    format!("the rollout ends no old pod first, and the new one waits in ClusterQueue {name}");
                let help = "With maxSurge: 0 and maxUnavailable: 1, an old pod frees its quota first.";
                findings.push(reasons::not_now(assigner, &ledger, &self.sets, &surge, opening).help(help));
                return held(
                    Admission { message: Some(reasons::message(assigner, tree, &surge)), ..waiting },
                    findings,
                );
            }
        }
        own.iter().for_each(|holder| ledger.evict(*holder));
        let is_usage_known = !own.is_empty() || self.give_back(assigner, &mut ledger);
        let (mut admitted, mut refused) = (Vec::new(), None);
        while refused.is_none() && (admitted.len() as i64) < copies.min(MOST_COPIES) {
            let before = ledger.clone();
            match assigner.admit(&mut ledger) {
                assignment if assignment.is_admitted => admitted.push(assignment),
                assignment => refused = Some((assignment, before)),
            }
        }
        let some = admitted.len() as i64;
        if let Some((assignment, ledger)) = refused {
            waiting.message = Some(reasons::message(assigner, tree, &assignment));
            let vacant = assigner.admit(&mut Ledger::vacant(tree));
            if !vacant.is_admitted {
                findings.extend(reasons::never(assigner, tree, &self.sets, &vacant));
                return held(waiting, findings);
            }
            let what = match self.integration.shape {
                _ if copies == 1 => "it waits".to_owned(),
                Shape::LeaderWorkerSet => format!("{} of {copies} groups wait", copies - some),
                _ => format!("{} of {copies} {}s wait", copies - some, self.integration.kind),
            };
            let mut finding =
                reasons::not_now(assigner, &ledger, &self.sets, &assignment, format!("{what} in ClusterQueue {name}"));
            let mut vacant = Ledger::vacant(tree);
            if self.candidate.min_available.is_some_and(|least| some >= least) {
                finding.id = Id::QueueAdmitsPart;
                finding.soften();
            } else if !self.copies_end()
                && (0..copies.min(MOST_COPIES)).any(|_| !assigner.admit(&mut vacant).is_admitted)
            {
                finding = Finding { id: Id::QueueNeverAdmits, ..finding }
                    .help("The queue can never hold all. Ask for less, or have the quota raised.");
            } else if !is_usage_known
                || self.may_preempt(assigner) && (route.is_priority_assumed || !tree.knows_workloads)
            {
                finding.doubt();
            }
            let is_held = finding.is_blocker();
            findings.push(finding);
            if is_held {
                let pods = admitted.iter().flat_map(|it: &Assignment| &it.counts).copied().fold(0, i64::saturating_add);
                return held(Admission { count: (pods > 0).then_some(pods), ..waiting }, findings);
            }
        } else if copies > MOST_COPIES {
            findings
                .push(gap(format!("podfate follows {MOST_COPIES} of its {copies} Workloads"), label_path(QUEUE_NAME)));
        }
        findings.extend(self.ahead(assigner, &ledger).or_else(|| reserved(&ledger, assigner.queue, &admitted)));
        match findings.iter().any(Finding::is_blocker) {
            true => held(waiting, findings),
            false => self.admitted(assigner, (&admitted, &ledger), findings),
        }
    }

    /// Frees what the updated job holds by a Workload that only the queue's status shows. Returns false where it is not
    /// known in which flavor.
    fn give_back(&self, assigner: &Assigner, ledger: &mut Ledger) -> bool {
        let Candidate { cluster, object, old, .. } = *self.candidate;
        let is_running = |old: &&Value| self.is_manifests() && !self.integration.is_suspended(old);
        let Some(old) = old.filter(is_running).filter(|_| !ledger.tree.knows_workloads) else { return true };
        let (mut held, mut is_known) = (demand::Amounts::new(), true);
        for set in self.sets_of(old) {
            let mut each = demand::of_pod(self.config, demand::adjusted(cluster, object.namespace(), &set).spec());
            each.insert("pods".into(), 1);
            for (resource, amount) in each {
                *held.entry(resource).or_default() += demand::times(amount, set.count);
            }
        }
        for (resource, amount) in held.into_iter().filter(|(_, amount)| *amount > 0) {
            let slots = assigner.node.accounts.keys().copied().filter(|slot| ledger.tree.slots[*slot].1 == resource);
            let used = Vec::from_iter(slots.filter(|slot| ledger.account(assigner.queue, *slot).used > 0));
            match used[..] {
                [] => {}
                [slot] => ledger.charge(assigner.queue, slot, -amount.min(ledger.account(assigner.queue, slot).used)),
                _ => is_known = false,
            }
        }
        is_known
    }

    /// Whether its copies end by themselves, and so make room for the next.
    fn copies_end(&self) -> bool {
        !self.integration.gates_pods() || self.candidate.min_available.is_some()
    }

    fn may_preempt(&self, assigner: &Assigner) -> bool {
        ["withinClusterQueue", "reclaimWithinCohort"]
            .iter()
            .any(|it| super::preemption::has_policy(&assigner.node.object, it))
    }

    /// What keeps a Workload waiting that has room: an earlier one under StrictFIFO, or one whose pods are not ready.
    fn ahead(&self, assigner: &Assigner, ledger: &Ledger) -> Option<Finding> {
        let (Candidate { cluster, object, .. }, tree, node) = (*self.candidate, ledger.tree, assigner.node);
        let waits = |message: String| Finding::error(Id::QueueFull, message).by(KUEUE).at(label_path(QUEUE_NAME), "");
        if self.config.blocks_admission()
            && let Some(unready) = tree.unready.iter().find(|holder| ledger.holds(**holder))
        {
            let name = tree.holders[*unready].name();
            return Some(waits(format!("it waits, since Kueue admits nothing until the pods of {name} are ready")));
        }
        if node.object["spec"]["queueingStrategy"] != "StrictFIFO" {
            return None;
        }
        let is_listed = tree.knows_workloads && cluster.settings().observed;
        if !is_listed && node.object["status"]["pendingWorkloads"].int() > node.waiting.len() as i64 {
            return Some(gap(
                format!("Workloads that were not given wait in ClusterQueue {}, and may be ahead of it", node.name),
                label_path(QUEUE_NAME),
            ));
        }
        let created = |workload: &Value| workload["metadata"]["creationTimestamp"].text();
        let own = node.waiting.iter().find(|workload| own::is_of(workload, object)).map(created);
        let is_ahead = |workload: &&Value| {
            let is_earlier = own.as_ref().is_none_or(|own| created(workload) < *own);
            (workload["spec"]["priority"].int(), is_earlier) > (assigner.priority, false)
                && !own::is_of(workload, object)
                && route::selects(cluster, &node.object, workload.namespace())
        };
        let names =
            Vec::from_iter(node.waiting.iter().filter(is_ahead).map(|it| format!("{}/{}", it.namespace(), it.name())));
        (!names.is_empty()).then(|| {
            waits(format!(
                "it waits in ClusterQueue {} behind {}, since that admits strictly in order",
                node.name,
                some_of(&names)
            ))
            .related(Place::of(&node.object, "/spec/queueingStrategy", ""))
            .help("A higher priority puts it ahead.")
        })
    }

    /// The decision for a job whose copies have got `assignments`, which `ledger` counts.
    fn admitted(
        &self,
        assigner: &Assigner,
        (assignments, ledger): (&[Assignment], &Ledger),
        mut findings: Vec<Finding>,
    ) -> Decision {
        let (object, tree, node, label) =
            (self.candidate.object, &self.index.tree, assigner.node, label_path(QUEUE_NAME));
        let Some(first) = assignments.first() else { return unevaluated(self.integration, object, findings) };
        let queues = [object.labels()[QUEUE_NAME].str(), node.name.as_str()];
        let grants =
            |assignment: &Assignment| {
                let sets = self.sets.iter().zip(&assignment.counts).zip(&assignment.flavors);
                Vec::from_iter(sets.map(|((set, count), flavors)| {
                    Grant::new(set, *count, queues, flavors.values().map(|it| &it.flavor))
                }))
            };
        let mut all = grants(first);
        let unlike = assignments.iter().skip(1).filter(|other| !widen(&mut all, &grants(other))).count();
        if unlike > 0 {
            findings.push(gap(
                "its replicas get different flavors, and podfate does not place each on its own".into(),
                label,
            ));
        }
        let mut admission = Admission { by: KUEUE.into(), cluster_queue: node.name.clone(), ..Admission::default() };
        for (set, flavors) in self.sets.iter().zip(&first.flavors) {
            admission.flavors.insert(
                set.name.clone(),
                flavors.iter().map(|(key, offer)| (key.clone(), offer.name.clone())).collect(),
            );
        }
        let before = self.ledger();
        for (slot, amount) in assignments.iter().flat_map(|assignment| &assignment.usage) {
            let (key, more) = (&tree.slots[*slot], demand::quantity(&tree.slots[*slot].1, *amount));
            admission.usage.entry(key.clone()).and_modify(|sum| *sum += more).or_insert(more);
            let free = [&before, ledger].map(|it| it.available(assigner.queue, *slot));
            admission.free.insert(key.clone(), free.map(|free| demand::quantity(&key.1, free)));
        }
        for placed in &ledger.placed {
            let leaves = admission.domains.entry(placed.flavor.clone()).or_default();
            topology::add(leaves.entry(placed.leaf).or_default(), &placed.amounts, 1);
        }
        admission.margin = ledger.placed.iter().filter_map(|placed| placed.margin).min();
        admission.count = Some(assignments.iter().flat_map(|it| &it.counts).copied().fold(0, i64::saturating_add));
        admission.preempts =
            assignments.iter().flat_map(|it| &it.victims).map(|victim| tree.holders[*victim].name()).collect();
        admission.preempts.sort();
        if !admission.preempts.is_empty() {
            let message =
                format!("Kueue makes room in ClusterQueue {} by evicting {}", node.name, some_of(&admission.preempts));
            findings.push(Finding::warning(Id::QueuePreempts, message).by(KUEUE).at(label, ""));
        }
        if let Some((set, count)) = self.sets.iter().zip(&first.counts).find(|(set, count)| **count < set.count) {
            let message = format!("ClusterQueue {} admits it with {count} of {}", node.name, counted(set.count, "pod"));
            findings.push(
                Finding::warning(Id::QueueAdmitsPart, message).by(KUEUE).at(annotation_path(MIN_PARALLELISM), ""),
            );
        }
        let offers = || assignments.iter().flat_map(|it| &it.flavors).flat_map(|flavors| flavors.values());
        let mut checks = queues::checks(&node.object);
        checks.retain(|check| check.flavors.is_empty() || offers().any(|offer| check.is_for(&offer.name)));
        admission.admitted = checks.is_empty();
        findings.extend(checks.into_iter().map(|check| {
            let message = format!(
                "it gets quota in ClusterQueue {}, and then the admission check {} decides",
                node.name, check.name
            );
            gap(message, label).related(Place::of(&node.object, check.path, ""))
        }));
        Decision {
            admission: Some(admission),
            effect: resume::effect(self.integration, object, all),
            findings,
            ..Decision::default()
        }
    }
}

/// A Workload at the head of a StrictFIFO queue keeps that queue's unused quota from borrowers, unless it could reclaim
/// it (`reserveCapacityForUnreclaimablePreempt`). podfate does not work out which flavors it waits for.
fn reserved(ledger: &Ledger, queue: NodeId, admitted: &[Assignment]) -> Option<Finding> {
    let tree = ledger.tree;
    let mut slots = admitted.iter().flat_map(|assignment| assignment.usage.keys().copied());
    let may_reserve = |other: &NodeId| {
        let (node, spec) = (&tree.nodes[*other], &tree.nodes[*other].object["spec"]);
        *other != queue
            && !node.waiting.is_empty()
            && !tree.is_inactive(*other)
            && spec["queueingStrategy"] == "StrictFIFO"
            && spec["preemption"]["reclaimWithinCohort"] != "Any"
    };
    let root = tree.path(queue).last().filter(|_| tree.has_strict_line)?;
    let lender = slots.find_map(|slot| {
        let others = ledger.borrows(queue, slot, 0).then(|| tree.queues_below(root, |_| true))?;
        others.into_iter().filter(may_reserve).find(|other| {
            let account = ledger.account(*other, slot);
            account.quota - account.used > ledger.available(*other, slot)
        })
    })?;
    let message = format!(
        "it borrows quota that Kueue may keep for a Workload which waits in ClusterQueue {}",
        tree.nodes[lender].name
    );
    Some(gap(message, label_path(QUEUE_NAME)))
}
