//! Findings for nodes that do not fit: every reason per pool, and the nearest miss.

use podfate_data::{Quantity, Text};
use podfate_finding::{Finding, Id, Severity, counted, some_of};

use crate::attempt::Attempt;
use crate::obstacle::{Cause, Obstacle};
use crate::set::NodeSet;

const MOST_POOLS: usize = 12;
const MOST_REASONS: usize = 8;

/// For a pod that fits nowhere.
pub(crate) fn no_fit(attempt: &Attempt) -> Vec<Finding> {
    let all = &attempt.nodes.all;
    let mut findings: Vec<_> = attempt.halts.iter().map(|halt| halt.finding.clone()).collect();
    if !attempt.clear_of(|_| true).is_empty() {
        if findings.is_empty() {
            let message =
                "this version's scheduler looks only at the nodes that the pod or its volumes name, and gives up";
            findings.push(Finding::error(Id::Unschedulable, message).help("Name only nodes that exist and fit."));
        }
        return findings;
    }
    let headline = match all.len() {
        1 => "the only node does not fit".into(),
        count => format!("none of the {count} nodes fits"),
    };
    findings.extend(misses(attempt, all, Severity::Error, headline));
    findings.extend(all.is_empty().then(|| Finding::error(Id::Unschedulable, "the cluster has no node")));
    findings
}

/// For a DaemonSet, whose pods are `wanted` on more nodes than may be `fitting`.
pub(crate) fn missed_nodes(attempt: &Attempt, wanted: &NodeSet, fitting: &NodeSet) -> Vec<Finding> {
    let missed = wanted.without(fitting);
    if missed.is_empty() || !attempt.halts.is_empty() {
        return attempt.halts.iter().map(|halt| halt.finding.clone()).collect();
    }
    let names = some_of(&attempt.nodes.names_of(&missed));
    let headline =
        format!("the pod stays pending on {} of its {}: {names}", missed.len(), counted(wanted.len(), "node"));
    misses(attempt, &missed, if fitting.is_empty() { Severity::Error } else { Severity::Warning }, headline)
}

/// For a pod whose `nodeName` is `name`.
pub(crate) fn named_node(attempt: &Attempt, name: &str, node: &NodeSet) -> Vec<Finding> {
    if node.is_empty() {
        let finding =
            Finding::error(Id::NodeRejectsPod, format!("the pod names the node {name}, which does not exist"));
        return vec![finding.by("kubelet").at("/spec/nodeName", "no such node")];
    }
    let rejection = |obstacle: &Obstacle| {
        let message = format!("{name} rejects the pod that names it: {}", obstacle.reason(attempt, node));
        let help = format!(
            "It would fit {}. With no nodeName, the scheduler looks for a node.",
            obstacle.remedy(attempt, node)
        );
        Finding::error(Id::NodeRejectsPod, message).by("kubelet").at(obstacle.path.clone(), "").help(help)
    };
    let unmountable = attempt.halts.iter().map(|halt| halt.finding.clone().by("kubelet"));
    attempt.against(node).map(rejection).chain(unmountable).collect()
}

/// The nearest miss among `missed`, then a note for each pool, nearest first.
fn misses(attempt: &Attempt, missed: &NodeSet, severity: Severity, headline: String) -> Vec<Finding> {
    let distances = distances(attempt);
    let pools = attempt.nodes.pools.iter().map(|(name, nodes)| (name, nodes.and(missed)));
    let nearest = |nodes: &NodeSet| nodes.iter().map(|node| (distances[node], node)).min();
    let mut pools: Vec<_> = pools.filter_map(|(name, nodes)| Some((nearest(&nodes)?, name, nodes))).collect();
    pools.sort_by_key(|(nearest, ..)| *nearest);
    let Some(((_, node), pool, members)) = pools.first() else { return Vec::new() };

    let mut findings =
        vec![nearest_miss(attempt, *node, pool, members, Finding::new(severity, Id::Unschedulable, headline))];
    findings.extend(pools.iter().take(MOST_POOLS).map(|(_, name, nodes)| {
        let message = format!("pool {name}, {}: {}", counted(nodes.len(), "node"), reasons(attempt, nodes));
        Finding::note(Id::Unschedulable, message)
    }));
    if let Some(more) = pools.len().checked_sub(MOST_POOLS).filter(|more| *more > 0) {
        findings.push(Finding::note(Id::Unschedulable, format!("{more} more pools are further from fitting")));
    }
    findings
}

fn nearest_miss(attempt: &Attempt, node: usize, pool: &Text, members: &NodeSet, finding: Finding) -> Finding {
    let alone = NodeSet::of(attempt.nodes.len(), [node]);
    let Some(first) = attempt.against(&alone).next() else { return finding };
    let is_typical =
        members.len() > 1 && attempt.against(members).all(|obstacle| members.without(&obstacle.nodes).is_empty());
    let name = if is_typical { format!("pool {pool}") } else { format!("node {}", attempt.nodes.names[node]) };
    Finding {
        message: format!("{}; the nearest miss is {name}: {}", finding.message, reasons(attempt, &alone)),
        ..finding
    }
    .at(first.path.clone(), "")
    .help(format!("The {name} would fit {}.", remedies(attempt, &alone)))
}

/// The end of the sentence "It would fit", for `nodes`.
pub(crate) fn remedies(attempt: &Attempt, nodes: &NodeSet) -> String {
    let obstacles = attempt.against(nodes).take(MOST_REASONS);
    let mut remedies: Vec<_> = obstacles.map(|obstacle| obstacle.remedy(attempt, nodes)).collect();
    remedies.dedup();
    remedies.join(", and ")
}

/// What keeps the pod off `nodes`.
pub(crate) fn reasons(attempt: &Attempt, nodes: &NodeSet) -> String {
    let reason = |obstacle: &Obstacle| match obstacle.nodes.and(nodes).len() {
        some if some < nodes.len() => format!("{} ({some} of them)", obstacle.reason(attempt, nodes)),
        _ => obstacle.reason(attempt, nodes),
    };
    let mut reasons: Vec<_> = attempt.against(nodes).take(MOST_REASONS).map(reason).collect();
    reasons.extend(attempt.against(nodes).nth(MOST_REASONS).map(|_| "and more".into()));
    reasons.join("; ")
}

/// How far each node is from fitting. A toleration is a small change; hardware that a node lacks is not.
fn distances(attempt: &Attempt) -> Vec<u32> {
    let mut distances = vec![0; attempt.nodes.len()];
    for obstacle in &attempt.obstacles {
        let mut add =
            |weight: &dyn Fn(usize) -> u32| obstacle.nodes.iter().for_each(|node| distances[node] += weight(node));
        match &obstacle.cause {
            Cause::Taint(taint) if taint["key"].str().contains(".kubernetes.io/") => add(&|_| 7),
            Cause::Taint(_) | Cause::Skew(_) | Cause::PortTaken(_) => add(&|_| 2),
            Cause::Short { resource, wanted } => {
                let too_small = attempt.nodes.too_small_for(resource, *wanted);
                let lacks_it = attempt.nodes.too_small_for(resource, Quantity::from_nanos(1, wanted.format()));
                add(&|node| 3 + u32::from(too_small(node)) + 6 * u32::from(lacks_it(node)));
            }
            Cause::NoDeviceOfClass(..) => add(&|_| 10),
            Cause::Labels(_) | Cause::Cordoned => add(&|_| 5),
            cause => add(&|_| if cause.is_about_a_claim() { 6 } else { 4 }),
        }
    }
    distances
}
