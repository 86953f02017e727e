//! Preemption and scale-up for pods that fit no node today, and the findings that report them.

use std::collections::BTreeMap;

use podfate_cluster::PodSet;
use podfate_data::Text;
use podfate_finding::{Finding, Id, counted, some_of};
use podfate_scheduler::{Relief, SCHEDULER, Snapshot};

use crate::engine::Engine;

/// What becomes of the pods in the end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Prospect {
    /// All get a node.
    Placed,
    /// The user vouches that an autoscaler adds nodes for the rest.
    Vouched,
    /// An autoscaler that could not be evaluated may add them.
    Unknown,
    /// Some stay pending.
    Pending,
}

/// The pods for which no room was made.
pub(super) struct Rest {
    pub(super) prospect: Prospect,
    /// The pending pods, each with the index of its set.
    pub(super) left: Vec<(usize, PodSet)>,
    /// Why no pool helps, and what is not known.
    pub(super) findings: Vec<Finding>,
}

impl Prospect {
    pub(super) fn is_placed(self) -> bool {
        self <= Prospect::Vouched
    }
}

/// Schedules `sets` on `snapshot`, which has `relief` applied, and adds the victims and new nodes to `relief`.
pub(super) fn make(engine: &Engine, relief: &mut Relief, snapshot: &mut Snapshot, sets: Vec<(usize, PodSet)>) -> Rest {
    let mut rest = Rest { prospect: Prospect::Placed, left: sets, findings: Vec::new() };
    // A pod's affinity may be to a pod of a later set, so a second pass may place it.
    let is_drawn = |(_, set): &(usize, PodSet)| set.pod["spec"]["affinity"].has("podAffinity");
    for _ in 0..if rest.left.len() > 1 && rest.left.iter().any(is_drawn) { 2 } else { 1 } {
        (rest.prospect, rest.findings) = (Prospect::Placed, Vec::new());
        for (position, set) in std::mem::take(&mut rest.left) {
            let unplaced = relief.make_room(snapshot, &engine.autoscalers, (position, &set));
            if unplaced.count == 0 {
                continue;
            }
            let (gaps, notes): (Vec<_>, Vec<_>) = unplaced.findings.into_iter().partition(|finding| finding.is_gap);
            let (gaps, vouched): (Vec<_>, Vec<_>) =
                gaps.into_iter().map(|gap| engine.assume_pass().apply(gap)).partition(|finding| finding.is_gap);
            let (prospect, findings) = match (vouched.is_empty(), gaps.is_empty()) {
                (false, _) => (Prospect::Vouched, vouched),
                (true, false) => (Prospect::Unknown, [gaps, notes].concat()),
                (true, true) => (Prospect::Pending, notes),
            };
            rest.prospect = rest.prospect.max(prospect);
            rest.findings.extend(findings);
            rest.left.push((position, PodSet { count: unplaced.count, ..set }));
        }
    }
    rest
}

/// How many nodes each pool gains.
pub(super) fn new_nodes(relief: &Relief) -> Vec<(Text, i64)> {
    growth(relief).into_iter().map(|((_, pool), (count, _))| (pool.clone(), count)).collect()
}

/// By autoscaler and pool: how many nodes, and whether each is a copy of one that exists.
fn growth(relief: &Relief) -> BTreeMap<(&'static str, &Text), (i64, bool)> {
    let mut pools = BTreeMap::new();
    for node in &relief.new_nodes {
        let (count, are_copies) = pools.entry((node.autoscaler, &node.pool)).or_insert((0, true));
        (*count, *are_copies) = (*count + 1, *are_copies && node.like.is_some());
    }
    pools
}

/// A warning for the victims, and a note for each pool that grows. Their paths refer to the pod.
pub(super) fn findings(relief: &Relief) -> Vec<Finding> {
    let grown = growth(relief).into_iter().map(|((name, pool), (count, are_copies))| {
        let nodes = counted(count, "node");
        let message = match are_copies {
            true => format!("{name} would add {nodes} to the pool {pool}, if the cloud has such an instance to spare"),
            false => format!(
                "{name} would add about {nodes} to the pool {pool}, if the cloud has an instance type that is large \
                 enough, and one to spare"
            ),
        };
        Finding::note(Id::NewNodes, message).by(name)
    });
    preemption(relief).into_iter().chain(grown).collect()
}

fn preemption(relief: &Relief) -> Option<Finding> {
    let victims = Some(&relief.victims).filter(|victims| !victims.is_empty())?;
    let distinct = |mut names: Vec<&Text>| {
        names.sort();
        names.dedup();
        some_of(&names)
    };
    let mut message = format!(
        "the scheduler makes room on {} by evicting {} of lower priority: {}",
        distinct(victims.iter().map(|victim| &victim.node).collect()),
        counted(victims.len(), "pod"),
        some_of(&Vec::from_iter(victims.iter().map(|victim| &victim.name)))
    );
    let budgets = distinct(victims.iter().filter_map(|victim| victim.budget.as_ref()).collect());
    if !budgets.is_empty() {
        message.push_str(&format!("; that violates the PodDisruptionBudget {budgets}"));
    }
    if relief.is_by_chance {
        message.push_str("; chance may choose others instead");
    }
    let help = "To wait for room instead, use a priority class with preemptionPolicy: Never.";
    Some(Finding::warning(Id::Preempts, message).by(SCHEDULER).at("/spec/priorityClassName", "").help(help))
}
