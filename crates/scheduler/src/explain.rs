//! Findings for nodes that do not fit: every reason per pool, the nearest miss, and what could change the answer.

use podfate_cluster::POD;
use podfate_data::{GroupKind, Pointer, Quantity, Text};
use podfate_finding::{Finding, Id, Severity, counted, some_of};

use crate::attempt::Attempt;
use crate::demand;
use crate::obstacle::{Cause, Obstacle};
use crate::set::NodeSet;

const MOST_POOLS: usize = 12;
const MOST_REASONS: usize = 8;
const CONFIG_MAP: GroupKind = GroupKind::new("", "ConfigMap");
const KARPENTER_POOL: GroupKind = GroupKind::new("karpenter.sh", "NodePool");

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
    findings.extend(misses(attempt, all, Severity::Error, format!("none of the {} fits", counted(all.len(), "node"))));
    findings.extend(preemption(attempt));
    findings.extend(autoscaler(attempt).map(|name| {
        Finding::note(Id::Unschedulable, format!("{name} may add a node that fits; podfate knows only today's nodes"))
    }));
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
    let obstacles: Vec<_> = attempt.against(&alone).take(MOST_REASONS).collect();
    let Some(first) = obstacles.first() else { return finding };
    let is_typical =
        members.len() > 1 && attempt.against(members).all(|obstacle| members.without(&obstacle.nodes).is_empty());
    let name = if is_typical { format!("pool {pool}") } else { format!("node {}", attempt.nodes.names[node]) };
    let mut remedies: Vec<_> = obstacles.iter().map(|obstacle| obstacle.remedy(attempt, &alone)).collect();
    remedies.dedup();
    Finding {
        message: format!("{}; the nearest miss is {name}: {}", finding.message, reasons(attempt, &alone)),
        ..finding
    }
    .at(first.path.clone(), "")
    .help(format!("The {name} would fit {}.", remedies.join(", and ")))
}

fn reasons(attempt: &Attempt, nodes: &NodeSet) -> String {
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
            Cause::Labels(_) | Cause::Cordoned => add(&|_| 5),
            cause => add(&|_| if cause.is_about_a_claim() { 6 } else { 4 }),
        }
    }
    distances
}

/// A node on which evicting the pods of lower priority frees enough resources, and nothing else is fixed against it.
fn preemption(attempt: &Attempt) -> Option<Finding> {
    let (snapshot, priority) = (attempt.snapshot, attempt.spec()["priority"].int());
    let may_evict = attempt.spec()["preemptionPolicy"] != "Never"
        && snapshot.lowest_priority().is_some_and(|lowest| lowest < priority);
    let candidates = attempt.within_reach().filter(|_| may_evict && attempt.halts.is_empty());
    let shortage = |obstacle: &Obstacle| match &obstacle.cause {
        Cause::Short { resource, wanted } => Some((resource.clone(), *wanted, snapshot.free(resource))),
        _ => None,
    };
    let shortages: Vec<(Text, Quantity, _)> = attempt.against(&candidates).filter_map(shortage).collect();
    let node = candidates.iter().find(|node| {
        let victims = || snapshot.bound_to(*node).filter(|other| other.priority < priority);
        let suffices = |(resource, wanted, free): &(Text, Quantity, Vec<i64>)| {
            let freed = victims().fold(free[*node], |sum, victim| sum.saturating_add(victim.request(resource)));
            freed >= demand::count(resource, *wanted)
        };
        victims().next().is_some() && shortages.iter().all(suffices)
    })?;
    let message =
        format!("preemption may make room, by evicting pods of lower priority from {}", attempt.nodes.names[node]);
    Some(Finding::note(Id::Unschedulable, message).at(Pointer::new("/spec/priorityClassName"), ""))
}

/// The autoscaler that the cluster shows signs of.
pub(crate) fn autoscaler(attempt: &Attempt) -> Option<&'static str> {
    let cluster = attempt.cluster;
    let marks_nodes = |prefix: &str| {
        let keys = attempt
            .nodes
            .objects
            .iter()
            .flat_map(|node| [node.labels(), node.annotations()])
            .flat_map(|map| map.entries());
        keys.into_iter().any(|(key, _)| key.starts_with(prefix))
    };
    *attempt.snapshot.index.autoscaler.get_or_init(|| {
        if !cluster.all(&KARPENTER_POOL).is_empty() || marks_nodes("karpenter.sh/") {
            return Some("Karpenter");
        }
        let runs = cluster.list(&POD, "kube-system").iter().any(|pod| pod.name().contains("cluster-autoscaler"));
        let reports = cluster.get(&CONFIG_MAP, "kube-system", "cluster-autoscaler-status").present().is_some();
        (runs || reports || marks_nodes("cluster-autoscaler.kubernetes.io/")).then_some("the cluster autoscaler")
    })
}
