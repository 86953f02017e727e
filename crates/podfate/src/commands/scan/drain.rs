//! The pods whose nodes are removed. They all need new nodes at once, while each workload is judged by itself.

use std::collections::{BTreeSet, HashMap};

use podfate_cluster::{NODE, PodSet};
use podfate_data::pod::controller_of;
use podfate_data::{Text, Value};
use podfate_engine::fate::Fate;
use podfate_engine::{Engine, land_together};
use podfate_finding::{Finding, Id, Phase};

use super::budgets::Budgets;
use super::owners::{Workload, unbound};

/// What the removal of nodes does to the workloads, by their position.
#[derive(Default)]
pub(super) struct Drain {
    /// Those that lose pods, each with what it meets beside the others.
    displaced: HashMap<usize, Vec<Finding>>,
    /// What keeps their pods from being evicted, once for each budget.
    held: HashMap<usize, Vec<Finding>>,
    leaves_no_node: bool,
}

fn is_daemon(pod: &Value) -> bool {
    controller_of(pod).is_some_and(|owner| owner["kind"] == "DaemonSet")
}

fn is_on(nodes: &BTreeSet<Text>, pod: &Value) -> bool {
    nodes.contains(pod["spec"]["nodeName"].str())
}

impl Drain {
    /// A DaemonSet's pod goes with its node, so a workload that is known only by such a pod is dropped.
    pub(super) fn of(engine: &Engine, workloads: &mut Vec<Workload>, removed: &BTreeSet<Text>) -> Drain {
        workloads.retain(|it| !(is_daemon(&it.maker) && it.pods.first().is_some_and(|pod| is_on(removed, pod))));
        let mut drain =
            Drain { leaves_no_node: !removed.is_empty() && engine.all(&NODE).is_empty(), ..Drain::default() };
        let (mut sets, mut holders) = (Vec::<PodSet>::new(), Vec::new());
        let budgets = Budgets::of(engine, removed);
        for (position, workload) in workloads.iter().enumerate() {
            let first_set = sets.len();
            for pod in workload.pods.iter().filter(|pod| is_on(removed, pod) && !is_daemon(pod)) {
                let findings = drain.displaced.entry(position).or_default();
                findings.extend(controller_of(pod).is_none().then(|| lost(pod)));
                if let Some(finding) = budgets.hold(pod) {
                    let held = drain.held.entry(position).or_default();
                    if held.iter().all(|said| (&said.actor, said.severity) != (&finding.actor, finding.severity)) {
                        held.push(finding);
                    }
                }
                let pod = unbound(pod);
                match sets[first_set..].last_mut().filter(|set| set.pod["spec"] == pod["spec"]) {
                    Some(set) => set.count += 1,
                    None => {
                        sets.push(PodSet::of(pod, 1));
                        holders.push(position);
                    }
                }
            }
        }
        if drain.displaced.len() > 1 {
            for (set, finding) in land_together(engine, &sets) {
                let findings = drain.displaced.entry(holders[set]).or_default();
                if findings.iter().all(|said| said.id != finding.id) {
                    findings.push(finding);
                }
            }
        }
        drain
    }

    pub(super) fn loses_pods(&self, position: usize) -> bool {
        self.displaced.contains_key(&position)
    }

    /// Adds what the workload at `position` meets beside the others, unless it is stopped by itself.
    pub(super) fn report(&self, position: usize, fate: &mut Fate) {
        // With no node at all, the engine takes the nodes to be unknown.
        if self.leaves_no_node && fate.placement.is_none() && fate.gvk.kind != "DaemonSet" {
            let finding = Finding::error(Id::Unschedulable, "no node is left").by("--without-nodes");
            fate.report(Phase::Scheduler, finding.help("Add the new nodes with --with."));
        }
        let is_stopped = fate.verdict().is_failure();
        for finding in self.displaced.get(&position).into_iter().flatten() {
            let is_said = fate.findings.iter().any(|said| said.id == finding.id && said.severity <= finding.severity);
            if !is_stopped && !is_said {
                fate.report(Phase::Scheduler, finding.clone());
            }
        }
        for finding in self.held.get(&position).into_iter().flatten() {
            fate.report(Phase::Request, finding.clone());
        }
    }
}

fn lost(pod: &Value) -> Finding {
    let message =
        format!("the pod ends with its node, {}, and no controller makes it again", pod["spec"]["nodeName"].str());
    Finding::warning(Id::PodNotRecreated, message)
        .by("--without-nodes")
        .help("Create it again, or give it a controller.")
}
