//! Tries the autoscalers' node templates with the scheduler's own filters, and keeps the nodes that get a pod.

use std::collections::{BTreeMap, HashMap, HashSet};

use podfate_cluster::PodSet;
use podfate_data::resources::{self, ResourceList};
use podfate_data::{Map, Quantity, QuantityFormat, Text, Value};
use podfate_finding::{Finding, Id, some_of};

use super::room::{self, Room};
use super::{Autoscaler, MOST_NODES, NODE_COUNT, NewNode, NodeTemplate, Offer, Pending, Relief};
use crate::attempt::Attempt;
use crate::nodes::NodeId;
use crate::obstacle::Cause;
use crate::set::NodeSet;
use crate::snapshot::Snapshot;
use crate::{demand, explain};

const HOSTNAME: &str = "kubernetes.io/hostname";
const MOST_POOLS_SHOWN: usize = 12;

/// An autoscaler's name, and that of one of its pools.
type PoolKey = (&'static str, Text);

/// One template of one pool.
struct Choice {
    pool: PoolKey,
    /// Its `status.allocatable` is what the DaemonSets leave.
    template: NodeTemplate,
    headroom: ResourceList,
    /// What a node counts against the pool's limits while it is empty, and what each pod adds.
    charges: [ResourceList; 2],
    /// The pods that a node holds; 1 where only the filters can tell.
    holds: i64,
}

/// Why pools do not help.
#[derive(Default)]
struct Hindrances {
    /// The reason, and advice if there is any.
    known: BTreeMap<PoolKey, (String, Option<String>)>,
    unknown: BTreeMap<PoolKey, String>,
}

/// Adds nodes for up to `count` pods, and returns the node of each. `findings` gets what stops the others.
pub(super) fn run(
    relief: &mut Relief,
    snapshot: &mut Snapshot,
    autoscalers: &[Box<dyn Autoscaler>],
    (set, count): (&PodSet, i64),
    findings: &mut Vec<Finding>,
) -> Vec<NodeId> {
    let (mut hindrances, mut landed) = (Hindrances::default(), Vec::new());
    let pending = Pending { cluster: snapshot.cluster, pod: &set.pod, snapshot };
    let choices = offered(&pending, autoscalers, &mut hindrances);
    let is_installed = !(choices.is_empty() && hindrances.known.is_empty() && hindrances.unknown.is_empty());
    if !is_installed || is_past_new_nodes(&relief.effort.attempt(snapshot, set)) {
        return landed;
    }
    let keys: Vec<_> = pending.topology_keys().into_iter().filter(|key| key != HOSTNAME).collect();
    let mut choices = fitting(relief, snapshot, set, choices, &mut hindrances);
    while (landed.len() as i64) < count && !relief.effort.is_spent() && relief.new_nodes.len() < MOST_NODES {
        choices.retain(|choice| match choice.affordable(relief) {
            (0, resource) => hindrances.add(choice, limit_reached(resource), None),
            _ => true,
        });
        // The best choice for each domain, since a spread may need them all at once.
        let mut domains = HashSet::new();
        let domain = |choice: &Choice| Vec::from_iter(keys.iter().map(|key| choice.label(key)));
        let best: Vec<_> = choices.iter().filter(|choice| domains.insert(domain(choice))).collect();
        if best.is_empty() {
            break;
        }
        let more = grow(relief, snapshot, (set, count - landed.len() as i64), &best);
        if more.is_empty() {
            domains.clear();
            let why = "the pod's spread or affinity keeps it off a further node";
            choices.retain(|choice| !domains.insert(domain(choice)) || hindrances.add(choice, why.into(), None));
        }
        landed.extend(more);
    }
    findings.extend(hindrances.findings());
    landed
}

/// Whether the pod is pending for a reason that no new node can cure.
fn is_past_new_nodes(attempt: &Attempt) -> bool {
    !attempt.halts.is_empty()
        || attempt.shortlist().is_some()
        || attempt.spec()["nodeSelector"].has(HOSTNAME)
        || attempt.obstacles.iter().any(|obstacle| matches!(obstacle.cause, Cause::ClaimInUse(..)))
}

fn offered(pending: &Pending, autoscalers: &[Box<dyn Autoscaler>], hindrances: &mut Hindrances) -> Vec<Choice> {
    let ports = |pod: &Value| demand::host_ports(&pod["spec"], pending.cluster.release()).into_iter().map(|it| it.0);
    let mut choices = Vec::new();
    for (name, pool) in autoscalers.iter().flat_map(|it| it.pools(pending).into_iter().map(|pool| (it.name(), pool))) {
        let key = (name, pool.name);
        match pool.offer {
            Offer::Nothing(why) => _ = hindrances.known.insert(key, (why, None)),
            Offer::Unknown(why) => _ = hindrances.unknown.insert(key, why),
            Offer::Nodes { templates, mut headroom } => {
                for (resource, spent) in pending.cluster.overlay().pool_use.get(&key).into_iter().flatten() {
                    headroom.entry(resource.clone()).and_modify(|left| *left = *left - *spent);
                }
                for template in templates {
                    let held: Vec<_> = pending.daemons(&template).iter().flat_map(ports).collect();
                    let choice = Choice::new(pending, key.clone(), template, headroom.clone());
                    match ports(pending.pod).find(|port| held.iter().any(|other| port.clashes_with(other))) {
                        Some(port) => _ = hindrances.add(&choice, format!("a DaemonSet takes host port {port}"), None),
                        None => choices.push(choice),
                    }
                }
            }
        }
    }
    choices
}

/// The choices whose nodes the pod fits, now or once its replicas have evened out a spread.
fn fitting(
    relief: &mut Relief,
    snapshot: &Snapshot,
    set: &PodSet,
    mut choices: Vec<Choice>,
    hindrances: &mut Hindrances,
) -> Vec<Choice> {
    if choices.is_empty() {
        return choices;
    }
    let mut probe = snapshot.fork();
    let added = probe.add_nodes(&objects(relief, &Vec::from_iter(&choices)));
    let attempt = relief.effort.attempt(&probe, set);
    let (room, clear) = (Room::of(&attempt), attempt.clear_of(|cause| !matches!(cause, Cause::Skew(_))));
    let suited = attempt.clear_of(|cause| matches!(cause, Cause::Taint(_) | Cause::Labels(_) | Cause::Short { .. }));
    let needs_devices =
        |node| !set.pod["spec"]["resourceClaims"].is_empty() || attempt.devices.is_some() && !clear.contains(node);
    let mut nodes = added.iter();
    choices.retain_mut(|choice| match nodes.next() {
        Some(node) if suited.contains(node) && needs_devices(node) => {
            hindrances.unknown.insert(choice.pool.clone(), "the devices of its new nodes are not known".into());
            false
        }
        Some(node) if clear.contains(node) => {
            choice.holds = if room.is_exact { room.on(node) } else { 1 };
            true
        }
        node => {
            let alone = NodeSet::of(0, node);
            let help = format!("A new node would fit {}.", explain::remedies(&attempt, &alone));
            hindrances.add(choice, explain::reasons(&attempt, &alone), Some(help))
        }
    });
    choices
}

/// Places pods on a fork with spare nodes, and then adds only the nodes that were used, as far as the pools' limits
/// allow.
fn grow(relief: &mut Relief, snapshot: &mut Snapshot, (set, count): (&PodSet, i64), best: &[&Choice]) -> Vec<NodeId> {
    let (first, share) = (snapshot.nodes().len(), best.len() as i64);
    let most = ((MOST_NODES - relief.new_nodes.len()) as i64 + share - 1) / share;
    let copies = |choice: &Choice| {
        let holds = choice.holds.min(count) * share;
        ((count + holds - 1) / holds).min(choice.affordable(relief).0).min(most)
    };
    let spare: Vec<&Choice> = best.iter().flat_map(|choice| (0..copies(choice)).map(|_| *choice)).collect();
    let mut trial = snapshot.fork();
    trial.add_nodes(&objects(relief, &spare));

    let (mut used, mut ids, mut landed) = (Vec::new(), HashMap::new(), Vec::new());
    for node in room::fill(&mut trial, set, count, &mut relief.effort) {
        let Some(choice) = node.checked_sub(first).map(|index| spare[index]) else {
            landed.push(node);
            continue;
        };
        if !choice.charge(relief, !ids.contains_key(&node)) {
            break;
        }
        landed.push(*ids.entry(node).or_insert_with(|| {
            used.push(choice);
            first + used.len() - 1
        }));
    }
    let (mut added, mut pods) = (objects(relief, &used), vec![0; used.len()]);
    landed.iter().filter_map(|node| node.checked_sub(first)).for_each(|index| pods[index] += 1);
    for ((object, choice), pods) in added.iter_mut().zip(&used).zip(&pods) {
        // A node of unknown size is cut to fit its pods, since spare room would not be counted against the pool's
        // limits.
        if object["status"]["capacity"].is_empty() && !choice.headroom.is_empty() {
            object.entry("status").set("allocatable", choice.taken_by(*pods).into_iter().collect::<Map>());
        }
    }
    if !added.is_empty() {
        snapshot.add_nodes(&added);
    }
    let added = added.into_iter().zip(used).zip(pods);
    relief.new_nodes.extend(added.map(|((object, choice), pods)| choice.new_node(object, pods)));
    let incoming = relief.effort.attempt(snapshot, set).incoming();
    landed.iter().for_each(|node| snapshot.assume(&incoming, *node));
    relief.effort.add(200 * trial.nodes().len());
    landed
}

/// A node for each choice, numbered on from those that were added already. No real node's name has a space.
fn objects(relief: &Relief, choices: &[&Choice]) -> Vec<Value> {
    let named = |(choice, number): (&&Choice, usize)| {
        let (mut node, name) = (choice.template.node.clone(), format!("new node {number} of {}", choice.pool.1));
        node.entry("metadata").entry("labels").set(HOSTNAME, name.as_str());
        node.entry("metadata").set("name", name);
        node
    };
    choices.iter().zip(relief.new_nodes.len() + 1..).map(named).collect()
}

fn limit_reached(resource: &str) -> String {
    match resource {
        NODE_COUNT => "it may have no more nodes".into(),
        _ => format!("a further node would exceed its limit of {resource}"),
    }
}

impl Choice {
    fn new(pending: &Pending, pool: PoolKey, mut template: NodeTemplate, headroom: ResourceList) -> Choice {
        let (overhead, status) = (pending.overhead(&template), template.node.entry("status"));
        let (capacity, mut allocatable) =
            (resources::list(&status["capacity"]), resources::list(&status["allocatable"]));
        for (resource, amount) in &mut allocatable {
            *amount = (*amount - overhead.get(resource).copied().unwrap_or(Quantity::ZERO)).max(Quantity::ZERO);
        }
        status.set("allocatable", allocatable.into_iter().collect::<Map>());
        let (mut empty, mut each) = (overhead, pending.requests());
        each.retain(|resource, _| !capacity.contains_key(resource));
        empty.extend(capacity);
        empty.insert(NODE_COUNT.into(), Quantity::whole(1, QuantityFormat::Decimal));
        Choice { pool, template, headroom, charges: [empty, each], holds: 1 }
    }

    /// What so many pods add to a node's charge.
    fn taken_by(&self, pods: i64) -> ResourceList {
        self.charges[1].iter().map(|(resource, each)| (resource.clone(), each.times(pods))).collect()
    }

    /// `object`, which is one of its nodes and gets so many pods.
    fn new_node(&self, object: Value, pods: i64) -> NewNode {
        let ((autoscaler, pool), NodeTemplate { node: template, like }) = (self.pool.clone(), self.template.clone());
        let mut charge = self.taken_by(pods);
        resources::add(&mut charge, &self.charges[0]);
        let is_sized = !template["status"]["capacity"].is_empty();
        let overhead = if is_sized { ResourceList::new() } else { self.charges[0].clone() };
        let (headroom, guests) = (self.headroom.clone(), Vec::new());
        NewNode { autoscaler, pool, like, object, template, headroom, charge, overhead, guests }
    }

    fn label(&self, key: &str) -> Text {
        self.template.node.labels()[key].text()
    }

    /// How many more nodes with one pod each the pool's limits allow, and the resource that allows fewest.
    fn affordable(&self, relief: &Relief) -> (i64, &str) {
        let nanos = |list: &ResourceList, resource: &Text| list.get(resource).map_or(0, |amount| amount.nanos());
        let counts = self.headroom.iter().map(|(resource, limit)| {
            let left = limit.nanos() - relief.spent.get(&self.pool).map_or(0, |spent| nanos(spent, resource));
            let each: i128 = self.charges.iter().map(|charge| nanos(charge, resource)).sum();
            let count = if left < 0 { Some(0) } else { left.checked_div(each) };
            (count.and_then(|count| i64::try_from(count.max(0)).ok()).unwrap_or(i64::MAX), resource.as_str())
        });
        counts.min().unwrap_or((i64::MAX, ""))
    }

    /// Counts a pod against the pool's limits, with its node if it is the first there. Returns whether they allow it.
    fn charge(&self, relief: &mut Relief, is_first: bool) -> bool {
        let spent = relief.spent.entry(self.pool.clone()).or_default();
        let mut total = spent.clone();
        self.charges.iter().skip((!is_first).into()).for_each(|charge| resources::add(&mut total, charge));
        let is_allowed = self.headroom.iter().all(|(resource, left)| total.get(resource).is_none_or(|it| it <= left));
        if is_allowed {
            *spent = total;
        }
        is_allowed
    }
}

impl Hindrances {
    /// Returns false, for `retain`.
    fn add(&mut self, choice: &Choice, why: String, help: Option<String>) -> bool {
        self.known.insert(choice.pool.clone(), (why, help));
        false
    }

    fn findings(self) -> Vec<Finding> {
        let mut findings = Vec::new();
        let more = self.known.len().saturating_sub(MOST_POOLS_SHOWN);
        for ((name, pool), (why, help)) in self.known.into_iter().take(MOST_POOLS_SHOWN) {
            let message = match pool.as_str() {
                "" => format!("{name} would add no node: {why}"),
                pool => format!("{name} would add no node to the pool {pool}: {why}"),
            };
            findings.push(Finding { help, ..Finding::note(Id::Unschedulable, message).by(name) });
        }
        findings
            .extend((more > 0).then(|| Finding::note(Id::Unschedulable, format!("nor would {more} more pools grow"))));
        let mut alike = BTreeMap::<_, Vec<Text>>::new();
        for ((name, pool), why) in self.unknown {
            alike.entry((name, why)).or_default().extend((!pool.is_empty()).then_some(pool));
        }
        findings.extend(alike.into_iter().map(|((name, why), pools)| {
            let to = if pools.is_empty() { String::new() } else { format!(" to the pool {}", some_of(&pools)) };
            Finding::gap(Id::PlacementUnknown, format!("{name} may add a node that fits{to}: {why}"))
                .by(name)
                .help(format!("If you know that it does, pass --assume-pass {name}."))
                .waived_by(name, format!("{name} adds nodes that fit"))
        }));
        findings
    }
}
