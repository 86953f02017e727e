//! A job that Kueue manages: its Workloads, and what keeps them from its scheduler.

use std::collections::HashMap;
use std::sync::OnceLock;

use podfate_cluster::{NODE, POD};
use podfate_data::{Text, Value, map};
use podfate_finding::{Finding, Id};
use podfate_workload::{Admission, Candidate, Decision, Rollout};

use super::ask::Ask;
use super::assignment::Assigner;
use super::config::Config;
use super::decision::{gap, held, unevaluated};
use super::integration::{Integration, Shape};
use super::ledger::Ledger;
use super::names::*;
use super::pod_sets::{self, PodSet};
use super::queues::{self, not_given};
use super::resume::{self, Grant, widen};
use super::route::Route;
use super::topology::Layout;
use super::tree::{HolderId, NodeId, Offer, Tree};
use super::{demand, devices, own, reasons};

/// What is worked out once for a cluster.
pub(super) struct Index {
    pub(super) tree: Tree,
    /// For each flavor with a topology.
    pub(super) layouts: HashMap<Text, OnceLock<Layout>>,
}

/// An object that Kueue manages.
pub(super) struct Job<'a> {
    pub(super) config: &'a Config,
    pub(super) index: &'a Index,
    pub(super) candidate: &'a Candidate<'a>,
    pub(super) integration: &'static Integration,
    pub(super) sets: Vec<PodSet>,
}

/// Kueue leaves a job alone that has ended (`Finished`, pkg/controller/jobs).
fn has_ended(job: &Value) -> bool {
    ["Complete", "Completed", "Failed", "Succeeded"].iter().any(|condition| has_condition(job, condition))
        || matches!(job["status"]["jobDeploymentStatus"].str(), "Complete" | "Failed")
}

impl Job<'_> {
    pub(super) fn decide(&mut self, is_stopped: bool) -> Option<Decision> {
        let (Candidate { cluster, object, old, .. }, tree) = (*self.candidate, &self.index.tree);
        let own = own::holders(tree, self.candidate);
        let is_stored = old.is_some() || cluster.settings().recreates;
        // A stored job that is not suspended runs or has ended, unless this update sends it to the queue.
        if is_stored && !is_stopped && own.is_empty() && !self.is_requeued() || self.copies() == 0 {
            return None;
        }
        if let Err(gap) = self.complete_sets() {
            return Some(self.unknown(*gap));
        }
        if let Some(decision) = self.kept(&own) {
            return Some(decision);
        }
        // Without the Workloads, a stored controller's own usage cannot be told from that of others.
        if is_stored && !tree.knows_workloads && self.integration.gates_pods() && cluster.settings().observed {
            return Some(self.unknown(not_given(cluster, &WORKLOAD, object.name())));
        }
        let mut route = Route::of(cluster, tree, object, &self.sets);
        let mut adjusted = Vec::new();
        for written in &self.sets {
            let set = demand::adjusted(cluster, object.namespace(), written);
            for (finding, message) in demand::faults(cluster, object.namespace(), written, &set) {
                route.stop(finding.by(KUEUE), message);
            }
            let mut each = demand::of_pod(self.config, set.spec());
            route.findings.extend(devices::count(self.config, cluster, object.namespace(), &set, &mut each));
            adjusted.push((set, each));
        }
        let is_stopped = route.findings.iter().any(Finding::is_blocker);
        let is_open = route.findings.iter().any(|finding| finding.is_gap || finding.id == Id::QueueBroken);
        let name = route.queue.map(|queue| tree.nodes[queue].name.clone()).unwrap_or_default();
        let waiting = Admission { cluster_queue: name, message: route.message.take(), ..Admission::default() };
        let Some(queue) = route.queue.filter(|_| !is_open) else {
            return Some(if is_stopped {
                held(waiting, route.findings)
            } else {
                unevaluated(self.integration, object, route.findings)
            });
        };
        Some(self.with_assigner(queue, route.priority, adjusted, |assigner| match is_stopped {
            true => {
                let vacant = assigner.admit(&mut Ledger::vacant(tree));
                route.findings.extend(
                    (!vacant.is_admitted)
                        .then(|| reasons::never(assigner, tree, &self.sets, &vacant))
                        .into_iter()
                        .flatten(),
                );
                held(waiting, route.findings)
            }
            false => self.schedule(assigner, &own, route, waiting),
        }))
    }

    /// Whether it is the manifest's own object, and of a kind that Kueue suspends.
    pub(super) fn is_manifests(&self) -> bool {
        self.candidate.owners.is_empty() && !self.integration.gates_pods()
    }

    /// Whether Kueue stops the updated job: it was waiting, or its Workload no longer matches (`EquivalentToWorkload`,
    /// pkg/controller/jobframework).
    fn is_requeued(&self) -> bool {
        let Candidate { cluster, object, old, .. } = *self.candidate;
        let Some(old) = old.filter(|old| self.is_manifests() && !has_ended(old)) else { return false };
        let asks = |job: &Value| {
            Vec::from_iter(self.sets_of(job).into_iter().map(|set| {
                let each = demand::of_pod(self.config, demand::adjusted(cluster, object.namespace(), &set).spec());
                (set.name, set.count, each)
            }))
        };
        let new = asks(object);
        self.integration.is_suspended(old)
            || if new.is_empty() { old["spec"] != object["spec"] } else { new != asks(old) }
    }

    /// The pod sets of one version of the job. A TrainJob's are those of its JobSet.
    pub(super) fn sets_of(&self, job: &Value) -> Vec<PodSet> {
        if self.integration.shape != Shape::TrainJob {
            return pod_sets::of(self.integration, job);
        }
        let job_set = (self.candidate.children)(job).into_iter().find(|child| child.object["kind"] == "JobSet");
        job_set.map(|child| pod_sets::of_job_set(&child.object)).unwrap_or_default()
    }

    /// The decision where podfate cannot ask the queue. In a `scan`, a pod that has been released shows what the queue
    /// gives the next.
    fn unknown(&self, gap: Finding) -> Decision {
        let Candidate { cluster, object, .. } = *self.candidate;
        if !cluster.settings().recreates {
            return unevaluated(self.integration, object, vec![gap]);
        }
        let released = own::pods(self.candidate).find(|pod| pod["spec"]["schedulingGates"].is_empty());
        let (Some(pod), [set]) = (released, &self.sets[..]) else {
            let is_running = !self.integration.gates_pods() && !self.integration.is_suspended(object);
            return unevaluated(self.integration, object, Vec::from_iter((!is_running).then_some(gap)));
        };
        let mut labels = pod["spec"]["nodeSelector"].clone();
        labels.remove("kubernetes.io/hostname");
        let flavor = map! { "spec" => map! { "nodeLabels" => labels, "tolerations" => &pod["spec"]["tolerations"] } };
        let queues = [pod.labels()[QUEUE_NAME].str(), ""];
        let grants = vec![Grant::new(set, set.count, queues, [&flavor].into_iter())];
        Decision { effect: resume::effect(self.integration, object, grants), ..Decision::default() }
    }

    /// How many Workloads there are like this one.
    pub(super) fn copies(&self) -> i64 {
        let groups = match self.integration.shape {
            Shape::LeaderWorkerSet => pod_sets::or_one(&self.candidate.object["spec"]["replicas"]).max(0),
            Shape::StatefulSet => self.sets.iter().map(|set| set.count.min(1)).sum(),
            _ => 1,
        };
        self.candidate.copies.saturating_mul(groups)
    }

    /// Finds the pod sets that the object does not show itself. The error is the gap where podfate cannot tell them.
    fn complete_sets(&mut self) -> Result<(), Box<Finding>> {
        let object = self.candidate.object;
        let unknown =
            |what: &str, path: KeyPath| Err(Box::new(gap(format!("Kueue decides when this runs, and {what}"), path)));
        if self.integration.shape == Shape::TrainJob {
            self.sets = self.sets_of(object);
            self.sets.iter_mut().for_each(|set| set.path = "/spec/runtimeRef".into());
        }
        let ((prebuilt, prebuilt_at), (group, group_at)) =
            (identifier(object, PREBUILT), identifier(object, POD_GROUP));
        let parent = object.annotations()[SUSPENDING_PARENT].str();
        if self.sets.is_empty() {
            return unknown("podfate does not know its pod sets", label_path(QUEUE_NAME));
        } else if !prebuilt.is_empty() {
            return unknown("it does so by a Workload that was built beforehand", prebuilt_at);
        } else if !object.annotations()[GATED_BY].is_empty() {
            return unknown("it waits for other controllers to lift their gates", annotation_path(GATED_BY));
        } else if self.integration.shape == Shape::Pod && !matches!(parent, "" | "deployment") {
            return unknown("it does so for the pod's parent, which was not given", annotation_path(SUSPENDING_PARENT));
        } else if self.integration.shape == Shape::Pod && !group.is_empty() {
            let Some(sets) = self.pod_group(group) else {
                return unknown("the cluster does not hold all other pods of its group", group_at);
            };
            self.sets = sets;
        }
        Ok(())
    }

    /// A pod group's pods, with one set for those that ask for the same. The candidate's set comes first.
    fn pod_group(&self, group: &Value) -> Option<Vec<PodSet>> {
        let Candidate { cluster, object, owners, .. } = *self.candidate;
        let is_other = |pod: &&Value| identifier(pod, POD_GROUP).0 == group && pod.name() != object.name();
        let others = Vec::from_iter(cluster.list(&POD, object.namespace()).iter().filter(is_other));
        let size: usize = object.annotations()[POD_GROUP_SIZE].str().parse().ok()?;
        let shape = |spec: &Value| (demand::on_node(spec), spec["nodeSelector"].clone(), spec["affinity"].clone());
        let mut sets = self.sets.clone();
        for pod in others.iter().take(size.saturating_sub(1)) {
            match sets.iter_mut().find(|set| shape(set.spec()) == shape(&pod["spec"])) {
                Some(set) => set.count += 1,
                None => sets.push(PodSet::new(pod.name(), pod, "", 1)),
            }
        }
        (owners.is_empty() && others.len() + 1 >= size).then_some(sets)
    }

    /// The decision for a job whose admitted Workloads still match it.
    pub(super) fn kept(&self, own: &[HolderId]) -> Option<Decision> {
        let (Candidate { cluster, object, .. }, tree) = (*self.candidate, &self.index.tree);
        let matching =
            own.iter().map(|id| &tree.holders[*id]).filter(|holder| !holder.is_evicted).filter_map(|holder| {
                Some((holder, own::assignments(self.config, self.candidate, &holder.workload, &self.sets)?))
            });
        let matching = Vec::from_iter(matching);
        let (holder, assigned) =
            matching.first().filter(|_| matching.len() as i64 >= self.copies() && !self.surges())?;
        let queues = [holder.workload["spec"]["queueName"].str(), tree.nodes[holder.queue].name.as_str()];
        let count = |set: &PodSet, assigned: &Value| assigned["count"].as_int().unwrap_or(set.count);
        let grants = |assigned: &[&Value]| {
            Vec::from_iter(self.sets.iter().zip(assigned).map(|(set, assigned)| {
                let names = assigned["flavors"].entries().iter().map(|(_, name)| name.str());
                let flavors = Vec::from_iter(names.filter_map(|name| cluster.get(&FLAVOR, "", name).present()));
                Grant::new(set, count(set, assigned), queues, flavors.iter())
            }))
        };
        let mut all = grants(assigned);
        matching.iter().skip(1).for_each(|(_, other)| _ = widen(&mut all, &grants(other)));
        let flavors = |assigned: &Value| {
            assigned["flavors"].entries().iter().map(|(key, name)| (key.clone(), name.text())).collect()
        };
        let pods =
            self.sets.iter().zip(assigned).map(|(set, assigned)| count(set, assigned)).fold(0, i64::saturating_add);
        let is_checked =
            holder.workload["status"]["conditions"].is_empty() || has_condition(&holder.workload, "Admitted");
        let admission = Admission {
            by: KUEUE.into(),
            cluster_queue: queues[1].into(),
            admitted: is_checked,
            count: Some(pods.saturating_mul(self.copies())),
            flavors: self
                .sets
                .iter()
                .zip(assigned)
                .map(|(set, assigned)| (set.name.clone(), flavors(assigned)))
                .collect(),
            ..Admission::default()
        };
        let pending = || {
            gap(
                format!("its Workload {} has quota, and waits for admission checks", holder.name()),
                label_path(QUEUE_NAME),
            )
        };
        let findings = Vec::from_iter((!is_checked).then(pending));
        Some(Decision {
            admission: Some(admission),
            effect: resume::effect(self.integration, object, all),
            findings,
            ..Decision::default()
        })
    }

    /// Whether it is the pod of a Deployment's update that ends no old pod before a new one runs.
    pub(super) fn surges(&self) -> bool {
        let Candidate { owners, old, copies, .. } = *self.candidate;
        let Some((new, old)) = owners.last().zip(old).filter(|(new, _)| new["kind"] == "Deployment") else {
            return false;
        };
        new["spec"]["template"] != old["spec"]["template"]
            && Rollout::of(new, copies).is_some_and(|it| it.unavailable == 0)
    }

    fn with_assigner<T>(
        &self,
        queue: NodeId,
        priority: i64,
        sets: Vec<(PodSet, demand::Amounts)>,
        work: impl FnOnce(&Assigner) -> T,
    ) -> T {
        let (cluster, Index { tree, layouts }) = (self.candidate.cluster, self.index);
        let node = &tree.nodes[queue];
        let layout =
            |offer: &Offer| Some(layouts.get(&offer.name)?.get_or_init(|| Layout::of(cluster, tree, &offer.flavor)));
        let has_nodes = !cluster.all(&NODE).is_empty() || cluster.knows_all(&NODE);
        work(&Assigner {
            config: self.config,
            queue,
            node,
            priority,
            asks: sets.into_iter().map(|(set, each)| Ask::new(self.config, node, set, each)).collect(),
            layout: &layout,
            is_placed_now: &|offer| {
                has_nodes && queues::checks(&node.object).iter().all(|check| !check.is_for(&offer.name))
            },
            suitable_nodes: self.candidate.suitable_nodes,
        })
    }
}
