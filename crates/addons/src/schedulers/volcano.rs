//! Volcano's queues (volcano.sh/volcano v1.15: the plugins proportion, capacity and gang in pkg/scheduler).

use std::collections::BTreeMap;
use std::sync::OnceLock;

use podfate_cluster::{Cluster, KindInfo, Lookup, NODE, POD, PodSet, Role};
use podfate_data::resources::{self, ResourceList};
use podfate_data::{GroupKind, Gvk, Pointer, Quantity, Text, Value};
use podfate_finding::{Finding, Id, Place};
use podfate_workload::{Candidate, Decision, Queue, Quota};

use super::limits::{self, Asked, Demand, Holder, Limit, amount};
use super::volcano_group::{Group, group_of, holders, key, queue_of};
use super::volcano_plugins::Plugins;
use crate::addon::{Addon, Extensions};
use crate::config_maps::Followed;

pub(crate) const SCHEDULER: &str = "volcano";
pub(crate) const QUEUE: GroupKind = GroupKind::new("scheduling.volcano.sh", "Queue");
pub(super) const POD_GROUP: GroupKind = GroupKind::new("scheduling.volcano.sh", "PodGroup");
pub(crate) const GROUP_NAME: &str = "scheduling.k8s.io/group-name";
pub(crate) const QUEUE_NAME: &str = "scheduling.volcano.sh/queue-name";

static KINDS: [KindInfo; 2] = [
    KindInfo::cluster("scheduling.volcano.sh", "Queue", Role::Setting, &[]).with_status(&["state", "allocated"]),
    KindInfo::namespaced("scheduling.volcano.sh", "PodGroup", Role::Capacity, &[]).with_status(&["phase"]),
];

#[derive(Default)]
pub(crate) struct Volcano {
    plugins: OnceLock<Followed<Plugins>>,
    holders: OnceLock<Vec<Holder>>,
    /// What all nodes have.
    total: OnceLock<ResourceList>,
}

impl Addon for Volcano {
    fn kinds(&self) -> &'static [KindInfo] {
        &KINDS
    }

    fn register(&self, cluster: &Cluster, into: &mut Extensions) {
        if limits::is_installed(cluster, &QUEUE, "queues.scheduling.volcano.sh") {
            into.queues.push(Box::new(Volcano::default()));
        }
    }
}

impl Queue for Volcano {
    fn admit(&self, candidate: &Candidate, pods: &[PodSet]) -> Option<Decision> {
        let is_job = Gvk::of(candidate.object).is("batch.volcano.sh", "Job");
        let pods = Vec::from_iter(pods.iter().filter(|set| is_job || self.schedules(&set.pod)).cloned());
        let group = Group::of(candidate, &pods.first()?.pod, is_job);
        let asked = &group.asked;
        let plugins = match self.plugins(candidate.cluster) {
            Ok(plugins) => plugins,
            Err(gap) => return Some(asked.decision(None, vec![asked.waivable((**gap).clone())])),
        };
        let gang = if plugins.get("gang").is_some() { group.min_member } else { 1 };
        let mut demand = if is_job { job_demand(candidate.object, &pods) } else { Demand::of(candidate, &pods, gang) };
        if let Some(named) = group.named.as_ref().filter(|_| plugins.does("enqueue")) {
            let least = resources::list(&named["spec"]["minResources"]);
            resources::raise(&mut demand.least, &least);
            resources::raise(&mut demand.all, &least);
        }
        let mut findings = Vec::from_iter(plugins.assumption.clone());
        findings.extend(plugins.difference(&pods).map(|gap| asked.waivable(gap)));
        findings.extend(group.obstacles(candidate, &pods, gang));
        match self.limits(candidate, &pods, (&group, plugins), &demand) {
            Ok(limits) => {
                let may_evict = pods.iter().any(|set| self.evicts(candidate.cluster, &set.pod, &asked.queue, false));
                findings.extend(asked.check(&demand, &limits, may_evict));
            }
            Err(finding) => findings.push(*finding),
        }
        let min_available = Some(gang).filter(|_| !is_job);
        Some(Decision { min_available, ..asked.decision(Some(&demand), findings) })
    }

    fn schedules(&self, pod: &Value) -> bool {
        pod["spec"]["schedulerName"] == SCHEDULER && pod["spec"]["nodeName"].is_empty()
    }

    fn may_evict_for(&self, cluster: &Cluster, pod: &Value) -> bool {
        self.schedules(pod) && self.evicts(cluster, pod, queue_of(pod, group_of(cluster, pod).present().as_ref()), true)
    }

    fn quotas(&self, cluster: &Cluster) -> Vec<Quota> {
        let of_queue = |queue: &Value| {
            let below = limits::subtree(cluster.all(&QUEUE), queue, "parent");
            let held = Vec::from_iter(self.holders(cluster).iter().filter(|it| below.contains(it.queue.as_str())));
            limits::quotas("Volcano", queue, resources::list(&queue["spec"]["capability"]), &held)
        };
        cluster.all(&QUEUE).iter().flat_map(of_queue).collect()
    }
}

impl Volcano {
    fn plugins(&self, cluster: &Cluster) -> &Followed<Plugins> {
        self.plugins.get_or_init(|| Plugins::of(cluster))
    }

    fn holders(&self, cluster: &Cluster) -> &[Holder] {
        self.holders.get_or_init(|| holders(cluster))
    }

    /// Whether an action may evict pods of lower priority in `queue` or, for room on the nodes, those of other queues.
    fn evicts(&self, cluster: &Cluster, pod: &Value, queue: &str, from_others: bool) -> bool {
        let Ok(plugins) = self.plugins(cluster) else { return true };
        let preempts = plugins.does("preempt") || plugins.does("gangpreempt");
        let reclaims = from_others && (plugins.does("reclaim") || plugins.does("gangreclaim"));
        let is_victim = |holder: &Holder| match holder.queue == queue {
            true => preempts && holder.priority < pod["spec"]["priority"].int(),
            false => reclaims,
        };
        (preempts || reclaims) && self.holders(cluster).iter().any(|holder| !holder.is_waiting && is_victim(holder))
    }

    /// The bounds on what the group may take, or why its queue takes nothing.
    fn limits(
        &self,
        candidate: &Candidate,
        pods: &[PodSet],
        (group, plugins): (&Group, &Plugins),
        demand: &Demand,
    ) -> Followed<Vec<Limit>> {
        let (cluster, asked) = (candidate.cluster, &group.asked);
        let (queues, queue) = (cluster.all(&QUEUE), open_queue(cluster, asked)?);
        let has_hierarchy = plugins.get("capacity").is_some_and(|plugin| plugin["enableHierarchy"].is_true());
        let line = match has_hierarchy {
            true if limits::subtree(queues, &queue, "parent").len() > 1 || asked.queue == "root" => {
                return Err(asked.never(&format!("the queue {} has child queues", asked.queue), "Name a leaf.").into());
            }
            true => limits::ancestry(queues, &queue, "parent").map_err(|broken| {
                let gap = asked.gap(&format!("the parent of the queue {} is missing, or lies below it", broken.name()));
                Finding { id: Id::QueueBroken, ..gap }.placed(Place::of(broken, "/spec/parent", ""))
            })?,
            false if plugins.get("proportion").or(plugins.get("capacity")).is_some() => vec![&queue],
            false => return Ok(Vec::new()),
        };
        let is_own = |holder: &Holder| {
            let is_group =
                |named: &Value| holder.namespace == named.namespace() && holder.lineage.last() == Some(&key(named));
            holder.is_of(candidate.object, pods)
                || holder.ends_with_release(candidate)
                || group.named.as_ref().is_some_and(is_group)
        };
        let (own, others): (Vec<_>, Vec<_>) = self.holders(cluster).iter().partition(|holder| is_own(holder));
        let mut limits = Vec::new();
        for queue in line {
            let below = if has_hierarchy { limits::subtree(queues, queue, "parent") } else { [queue.name()].into() };
            let held = Vec::from_iter(others.iter().copied().filter(|holder| below.contains(holder.queue.as_str())));
            for (resource, given) in queue["spec"]["capability"].entries() {
                let path = Pointer::new("/spec/capability").key(resource);
                let most = Quantity::of(given).ok_or_else(|| limits::malformed(asked, queue, path.clone()))?;
                if most.is_zero() && matches!(resource.as_str(), "cpu" | "memory") {
                    continue;
                }
                let what = format!("the capability of the queue {}", queue.name());
                let mut limit = Limit::new(what, (resource, most), held.iter().copied());
                // A cluster's files may hold the queue without its pods.
                if held.is_empty() && own.is_empty() && candidate.old.is_none() {
                    limit.used = Quantity::of(&queue["status"]["allocated"][resource.as_str()]).unwrap_or_default();
                }
                limits.push(Limit {
                    place: Some(Place::of(queue, path, "")),
                    ..limit.after(asked.taken_in(candidate, &below))
                });
            }
        }
        if let Some(unread) = cluster.unread(&POD_GROUP).or(cluster.unread(&POD)).filter(|_| !limits.is_empty()) {
            return Err(asked.waivable(unread.gap("what the queue holds")).into());
        }
        let shares = demand.all.keys().filter_map(|it| self.share(cluster, (asked, plugins), (it, demand), &others));
        let taken = asked.taken_in(candidate, &[asked.queue.as_str()].into());
        limits.extend(shares.map(|share| share.after(taken.iter().copied())));
        Ok(limits)
    }

    /// The queue's part of the nodes' `resource`, where that holds a workload back before the nodes themselves do.
    fn share(
        &self,
        cluster: &Cluster,
        (asked, plugins): (&Asked, &Plugins),
        (resource, demand): (&Text, &Demand),
        others: &[&Holder],
    ) -> Option<Limit> {
        let queues = Some(cluster.all(&QUEUE)).filter(|_| !cluster.all(&NODE).is_empty())?;
        let total = amount(self.total.get_or_init(|| allocatable(cluster)), resource);
        let of = |queue: &Value, path: &str| {
            Pointer::new(path).key(resource).find(queue).and_then(Quantity::of).filter(|it| !it.is_negative())
        };
        // A parent's guarantee includes its children's.
        let is_leaf = |queue: &&Value| queues.iter().all(|other| other["spec"]["parent"] != queue.name());
        let guarantees = queues.iter().filter(|queue| queue.name() != asked.queue);
        let guarantees = guarantees.filter(|queue| queue["spec"].has("guarantee")).filter(is_leaf);
        let promised =
            guarantees.filter_map(|it| of(it, "/spec/guarantee/resource")).fold(Quantity::default(), |a, b| a + b);
        let most = if promised < total { total - promised } else { Quantity::default() };

        let mut wishes = BTreeMap::from([(asked.queue.as_str(), amount(&demand.all, resource).nanos())]);
        for holder in others {
            let wish = wishes.entry(holder.queue.as_str()).or_default();
            *wish = wish.saturating_add(amount(&holder.amounts, resource).nanos());
        }
        let asks = |it: &&Holder| it.is_waiting && it.queue != asked.queue && !amount(&it.amounts, resource).is_zero();
        let now = match plugins.get("proportion").is_some() && others.iter().any(asks) {
            true => {
                let claim = |queue: &Value| {
                    let wish = *wishes.get(queue.name())?;
                    let bound = of(queue, "/spec/capability").filter(|it| !it.is_zero()).map_or(wish, Quantity::nanos);
                    Some((queue.name() == asked.queue, queue["spec"]["weight"].int().max(1).into(), wish.min(bound)))
                };
                let own = queues.iter().find(|queue| queue.name() == asked.queue);
                let floor = own.and_then(|queue| of(queue, "/spec/guarantee/resource")).unwrap_or_default();
                let share = weighted_share(total.nanos(), queues.iter().filter_map(claim).collect());
                share.map_or(most, |nanos| Quantity::from_nanos(nanos, total.format()).max(floor).min(most))
            }
            false => most,
        };
        // Pods that exist are the scheduler's to report, and may bring an autoscaler to add nodes.
        if now == total
            && !(asked.waits_for_queue && plugins.does("enqueue") && amount(&demand.least, resource) > total)
        {
            return None;
        }
        let what = match promised.is_zero() {
            true => "what the nodes have in all".into(),
            false => "what the nodes have beyond other queues' guarantees".into(),
        };
        let held = others.iter().copied().filter(|holder| holder.queue == asked.queue);
        Some(Limit { now, ..Limit::new(what, (resource, most), held) })
    }
}

/// What the marked one of `claims` gets of `total`, unless that is all it wishes. Each has a weight and a wish, and what
/// one does not wish for is divided among the others.
fn weighted_share(mut total: i128, mut claims: Vec<(bool, i128, i128)>) -> Option<i128> {
    claims.sort_by_key(|(_, weight, wish)| wish / weight);
    let mut weights: i128 = claims.iter().map(|(_, weight, _)| weight).sum();
    for (is_marked, weight, wish) in claims {
        let share = (total.saturating_mul(weight) / weights).min(wish);
        if is_marked {
            return (share < wish).then_some(share);
        }
        (total, weights) = (total - share, weights - weight);
    }
    None
}

fn open_queue(cluster: &Cluster, asked: &Asked) -> Followed<Value> {
    let name = &asked.queue;
    let queue = match cluster.get(&QUEUE, "", name) {
        Lookup::Present(queue) => queue,
        // The scheduler creates this one.
        _ if name == "default" && cluster.unread(&QUEUE).is_none() && !cluster.settings().observed => {
            return Ok(podfate_data::map! { "metadata" => podfate_data::map! { "name" => name } });
        }
        Lookup::Absent => {
            return Err(asked.never(&format!("the queue {name} does not exist"), "Name another, or create it.").into());
        }
        Lookup::Unknown => return Err(asked.gap(&format!("Volcano's queue {name} was not given")).into()),
    };
    match queue["status"]["state"].str() {
        "" | "Open" => Ok(queue),
        state => {
            let finding = asked.never(&format!("the queue {name} is {state}"), "Name another, or have it opened.");
            Err(finding.related(Place::of(&queue, "/status/state", "")).into())
        }
    }
}

/// A Volcano Job's `minResources`: each task's minimum, and further pods up to the job's (`calcPGMinResources`).
fn job_demand(job: &Value, pods: &[PodSet]) -> Demand {
    let minimums = super::volcano_job::Minimums::of(job);
    let sets = |count: &dyn Fn(i64, i64) -> i64| {
        let sets = minimums.tasks.iter().filter_map(|(name, least, replicas)| {
            let set = pods.iter().find(|set| set.pod.labels()["volcano.sh/task-spec"] == name.as_str())?;
            Some(PodSet::of(set.pod.clone(), count(*least, *replicas)))
        });
        let mut sets = Vec::from_iter(sets);
        sets.sort_by_key(|set| std::cmp::Reverse(set.pod["spec"]["priority"].int()));
        sets
    };
    let all = sets(&|_, replicas| replicas);
    let ordered = match minimums.bind_tasks() {
        true => [sets(&|least, _| least), sets(&|least, replicas| replicas.saturating_sub(least))].concat(),
        false => all.clone(),
    };
    let pods = limits::count(&all);
    Demand {
        least: limits::of_first(&ordered, minimums.job),
        all: limits::of_first(&all, pods),
        pods,
        is_staged: false,
    }
}

fn allocatable(cluster: &Cluster) -> ResourceList {
    let mut total = ResourceList::new();
    for status in cluster.all(&NODE).iter().map(|node| &node["status"]) {
        resources::add(&mut total, &resources::list(status.get("allocatable").unwrap_or(&status["capacity"])));
    }
    total
}

#[cfg(test)]
mod tests {
    use super::weighted_share;

    #[test]
    fn what_one_queue_leaves_is_divided_by_weight() {
        assert_eq!(weighted_share(12, vec![(true, 1, 12), (false, 3, 12)]), Some(3));
        assert_eq!(weighted_share(12, vec![(true, 1, 12), (false, 3, 2), (false, 1, 12)]), Some(5));
        assert_eq!(weighted_share(12, vec![(true, 1, 10), (false, 3, 2)]), None);
    }
}
