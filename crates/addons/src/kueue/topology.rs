//! Topology-aware scheduling: Kueue fits a pod set onto a flavor's real nodes, within one domain if that is required
//! (pkg/cache/scheduler/tas_flavor_snapshot.go).

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use podfate_cluster::{Cluster, NODE, POD};
use podfate_data::pod::containers;
use podfate_data::{Selector, Text, Value, resources};
use podfate_finding::{Finding, Id};

use super::demand::{self, Amounts, times};
use super::ledger::{Ledger, Placed};
use super::names::{
    POD_SET, POD_SET_GROUP, PREFERRED_TOPOLOGY, REQUIRED_TOPOLOGY, SLICE_CONSTRAINTS, SLICE_SIZE, SLICE_TOPOLOGY,
    TOPOLOGY, UNCONSTRAINED_TOPOLOGY,
};
use super::tree::{HolderId, Tree};

const HOSTNAME: &str = "kubernetes.io/hostname";

/// What a pod template's annotations ask of the topology.
#[derive(Clone, Default)]
pub(super) struct Request {
    /// Whether it has any of them.
    pub(super) is_explicit: bool,
    /// The level of which one domain must hold all pods.
    pub(super) required: Option<Text>,
    pub(super) preferred: Option<Text>,
    /// Each level whose domains take pods only in multiples of a size.
    pub(super) slices: Vec<(Text, i64)>,
    /// The name that it shares with the pod set that must be in the same domain.
    pub(super) group: Option<Text>,
}

impl Request {
    pub(super) fn of(template: &Value) -> Request {
        let annotation = |key: &str| template.annotations().get(key).map(Value::text);
        let layers = Value::from_json(template.annotations()[SLICE_CONSTRAINTS].str()).unwrap_or_default();
        let single = annotation(SLICE_TOPOLOGY).zip(annotation(SLICE_SIZE).and_then(|size| size.parse().ok()));
        let layers = layers.items().iter().map(|layer| (layer["topology"].text(), layer["size"].int()));
        let slices = Vec::from_iter(layers.chain(single).filter(|(_, size)| *size > 0));
        let (required, preferred) = (annotation(REQUIRED_TOPOLOGY), annotation(PREFERRED_TOPOLOGY));
        let has_level = required.is_some() || preferred.is_some();
        let is_explicit = has_level || !slices.is_empty() || annotation(UNCONSTRAINED_TOPOLOGY).is_some();
        Request { is_explicit, required, preferred, slices, group: annotation(POD_SET_GROUP).filter(|_| has_level) }
    }

    pub(super) fn levels(&self) -> impl Iterator<Item = &Text> {
        self.required.iter().chain(&self.preferred).chain(self.slices.iter().map(|(level, _)| level))
    }
}

/// The node label of which Kueue picks one value for all the pods like `pod`, which it has admitted.
pub fn confining_label(pod: &Value) -> Option<&str> {
    pod.annotations()[REQUIRED_TOPOLOGY].as_str().filter(|_| pod.labels().has(POD_SET))
}

/// The gap for several pods like `pod` that keep each other apart. Kueue counts only resources when it assigns them to
/// the domains of a topology, so it may pin two to one of the `nodes`.
pub fn packing_gap(pod: &Value, mut nodes: impl Iterator<Item = Value>) -> Option<Finding> {
    if !pod.labels().has(POD_SET) || !Request::of(pod).is_explicit {
        return None;
    }
    let spec = &pod["spec"];
    let terms = spec["affinity"]["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"].items();
    let mut ports = containers(spec).flat_map(|container| container.fields["ports"].items());
    let has_host_port = ports.any(|port| port["hostPort"].int() != 0);
    let holds_two = |node: Value| {
        let all = demand::amounts(&resources::list(&node["status"]["allocatable"]));
        demand::on_node(spec).iter().all(|(name, each)| times(*each, 2) <= all.get(name).copied().unwrap_or(0))
    };
    let may_clash = terms.iter().any(|term| term["topologyKey"] != HOSTNAME)
        || (has_host_port || !terms.is_empty()) && nodes.any(holds_two);
    let message = "Kueue may pin pods together whose host ports or anti-affinity keep them apart";
    let help = "Have each pod request more than half of a node, or pass --assume-pass Kueue.";
    may_clash.then(|| Finding::gap(Id::PlacementUnknown, message).by("Kueue").help(help))
}

/// The nodes of one flavor, by its Topology's levels.
#[derive(Default)]
pub(super) struct Layout {
    flavor: Text,
    pub(super) topology: Text,
    pub(super) levels: Vec<Text>,
    /// In the order of their values, so that those of a domain are next to each other.
    leaves: Vec<Leaf>,
}

/// A domain of the lowest level.
#[derive(Default)]
struct Leaf {
    values: Vec<Text>,
    nodes: Vec<Text>,
    /// What its nodes have, less what the pods take that Kueue did not place.
    free: Amounts,
    /// What admitted Workloads take.
    held: Vec<(HolderId, Amounts)>,
}

/// Pods to place.
pub(super) struct Pods<'a> {
    pub(super) request: &'a Request,
    pub(super) count: i64,
    pub(super) each: &'a Amounts,
    /// The nodes that their tolerations, selector and affinity allow.
    pub(super) suitable: &'a HashSet<Text>,
}

impl Layout {
    pub(super) fn of(cluster: &Cluster, tree: &Tree, flavor: &Value) -> Layout {
        let topology = flavor["spec"]["topologyName"].text();
        let given = cluster.get(&TOPOLOGY, "", &topology).present().unwrap_or_default();
        let levels = Vec::from_iter(given["spec"]["levels"].items().iter().map(|level| level["nodeLabel"].text()));
        let (selector, mut leaves) = (Selector::from_labels(&flavor["spec"]["nodeLabels"]), BTreeMap::<_, Leaf>::new());
        for node in cluster.all(&NODE).iter().filter(|node| selector.matches(node.labels()) && is_ready(node)) {
            let values: Option<Vec<_>> = levels.iter().map(|level| node.labels().get(level).map(Value::text)).collect();
            let Some(values) = values else { continue };
            let leaf = leaves.entry(values.clone()).or_insert_with(|| Leaf { values, ..Leaf::default() });
            leaf.nodes.push(node.name().into());
            add(&mut leaf.free, &demand::amounts(&resources::list(&node["status"]["allocatable"])), 1);
        }
        let mut layout =
            Layout { flavor: flavor.name().into(), topology, levels, leaves: leaves.into_values().collect() };
        layout.count_pods(cluster, tree);
        layout.count_workloads(tree);
        layout
    }

    fn count_pods(&mut self, cluster: &Cluster, tree: &Tree) {
        let nodes = self.leaves.iter().enumerate();
        let leaf_of: HashMap<Text, usize> =
            nodes.flat_map(|(index, leaf)| leaf.nodes.iter().map(move |node| (node.clone(), index))).collect();
        for pod in
            cluster.all(&POD).iter().filter(|pod| !matches!(pod["status"]["phase"].str(), "Succeeded" | "Failed"))
        {
            // The pods that Kueue placed count through their Workloads.
            if let Some(leaf) = leaf_of.get(pod["spec"]["nodeName"].str())
                && !(tree.knows_workloads && Request::of(pod).is_explicit)
            {
                add(&mut self.leaves[*leaf].free, &demand::on_node(&pod["spec"]), -1);
            }
        }
    }

    fn count_workloads(&mut self, tree: &Tree) {
        // Where the lowest level is the host, an assignment names only that.
        let named = if self.ends_in_hosts() { self.levels.len() - 1 } else { 0 };
        let leaf_of: HashMap<Vec<Text>, usize> =
            self.leaves.iter().enumerate().map(|(index, leaf)| (leaf.values[named..].to_vec(), index)).collect();
        for (id, holder) in tree.holders.iter().enumerate().filter(|_| tree.knows_workloads) {
            for set in holder.workload["status"]["admission"]["podSetAssignments"].items() {
                let mut sets =
                    holder.workload["spec"]["podSets"].items().iter().filter(|_| set.has("topologyAssignment"));
                let Some(given) = sets.find(|given| given["name"] == set["name"]) else { continue };
                let each = demand::on_node(&given["template"]["spec"]);
                for (values, count) in domains(&set["topologyAssignment"]) {
                    let key = if self.ends_in_hosts() { values.last().into_iter().cloned().collect() } else { values };
                    let Some(leaf) = leaf_of.get(&key) else { continue };
                    let mut held = Amounts::new();
                    add(&mut held, &each, count.max(0));
                    self.leaves[*leaf].held.push((id, held));
                }
            }
        }
    }

    fn ends_in_hosts(&self) -> bool {
        self.levels.last().is_some_and(|level| level == HOSTNAME)
    }

    /// Places pod sets that must share a domain: one set, or a leader with its workers. The error is how many pods fit.
    pub(super) fn place(&self, ledger: &Ledger, sets: &[Pods]) -> Result<Vec<Placed>, i64> {
        let Some(largest) = sets.iter().max_by_key(|set| set.count) else { return Ok(Vec::new()) };
        let depth = largest.request.required.as_ref().map_or(0, |level| self.depth(level));
        let all = Vec::from_iter(0..self.leaves.len());
        let room = |domain: &[usize]| {
            self.spread(ledger, &[], domain, largest).iter().map(|(_, room)| *room).fold(0, i64::saturating_add)
        };
        let mut domains = Vec::from_iter(self.split(&all, depth).map(|domain| (room(domain), domain)));
        // Kueue takes the smallest domain that has room.
        domains.sort_by_key(|(room, _)| *room);
        let mut roomy = domains.iter().filter(|(room, _)| *room >= largest.count);
        let most = domains.last().map_or(0, |(room, _)| *room).min(largest.count - 1);
        let margins = roomy.clone().map(|(room, _)| (room - largest.count).saturating_add(1));
        let margin = (depth > 0).then(|| margins.fold(0, i64::saturating_add));
        let placed = roomy.find_map(|(_, domain)| self.fill(ledger, domain, sets)).ok_or(most)?;
        Ok(placed.into_iter().map(|it| Placed { margin, ..it }).collect())
    }

    /// How many levels there are down to `level`.
    fn depth(&self, level: &Text) -> usize {
        self.levels.iter().position(|own| own == level).map_or(0, |index| index + 1)
    }

    fn split<'a>(&'a self, leaves: &'a [usize], depth: usize) -> impl Iterator<Item = &'a [usize]> {
        leaves.chunk_by(move |a, b| self.leaves[*a].values[..depth] == self.leaves[*b].values[..depth])
    }

    fn fill(&self, ledger: &Ledger, domain: &[usize], sets: &[Pods]) -> Option<Vec<Placed>> {
        let (mut placed, mut sets) = (Vec::new(), Vec::from_iter(sets));
        sets.sort_by_key(|set| set.count);
        for (position, set) in sets.iter().enumerate() {
            let mut rooms = self.spread(ledger, &placed, domain, set);
            rooms.sort_by_key(|(_, room)| Reverse(*room));
            if let Some(workers) = sets.get(position + 1) {
                // A leader goes where it costs its workers the least room.
                rooms.sort_by_cached_key(|(leaf, _)| {
                    let with_leader = [self.placed(*leaf, set, 1)];
                    self.room(ledger, &[], *leaf, workers) - self.room(ledger, &with_leader, *leaf, workers)
                });
            } else if let Some(tightest) = rooms.iter().rposition(|(_, room)| *room >= set.count) {
                rooms.swap(0, tightest);
            }
            let mut left = set.count;
            for (leaf, room) in rooms {
                placed.extend((room.min(left) > 0).then(|| self.placed(leaf, set, room.min(left))));
                left -= room.min(left);
            }
            if left > 0 {
                return None;
            }
        }
        Some(placed)
    }

    fn placed(&self, leaf: usize, set: &Pods, count: i64) -> Placed {
        let mut amounts = Amounts::new();
        add(&mut amounts, set.each, count);
        Placed { flavor: self.flavor.clone(), leaf, amounts, margin: None }
    }

    /// How many of the pods each leaf of `domain` takes, once each slice's domain is cut down to whole slices.
    fn spread(&self, ledger: &Ledger, more: &[Placed], domain: &[usize], set: &Pods) -> Vec<(usize, i64)> {
        let mut rooms = Vec::from_iter(domain.iter().map(|leaf| (*leaf, self.room(ledger, more, *leaf, set))));
        for (level, size) in set.request.slices.iter().rev() {
            let values = |leaf: usize| &self.leaves[leaf].values[..self.depth(level)];
            for part in rooms.chunk_by_mut(|a, b| values(a.0) == values(b.0)) {
                let mut spare = part.iter().map(|(_, room)| *room).fold(0, i64::saturating_add) % size;
                for (_, room) in part {
                    let cut = spare.min(*room);
                    (*room, spare) = (*room - cut, spare - cut);
                }
            }
        }
        rooms
    }

    fn room(&self, ledger: &Ledger, more: &[Placed], index: usize, set: &Pods) -> i64 {
        let leaf = &self.leaves[index];
        if self.ends_in_hosts() && !leaf.nodes.iter().any(|node| set.suitable.contains(node)) {
            return 0;
        }
        let held = leaf.held.iter().filter(|(holder, _)| ledger.holds(*holder)).map(|(_, amounts)| amounts);
        let placed = ledger.placed.iter().chain(more).filter(|it| it.leaf == index && it.flavor == self.flavor);
        let booked = ledger.booked.iter().filter_map(|domains| domains.get(&self.flavor)?.get(&index));
        let taken = held.chain(booked).chain(placed.map(|it| &it.amounts));
        let rooms = set.each.iter().filter(|(_, each)| **each > 0).map(|(resource, each)| {
            let used: i128 = taken.clone().filter_map(|amounts| amounts.get(resource)).sum();
            (leaf.free.get(resource).copied().unwrap_or(0) - used).max(0) / each
        });
        rooms.min().and_then(|room| i64::try_from(room).ok()).unwrap_or(i64::MAX)
    }
}

/// A node that is written without conditions counts as ready.
fn is_ready(node: &Value) -> bool {
    let is_down = |condition: &Value| condition["type"] == "Ready" && condition["status"] != "True";
    !node["spec"]["unschedulable"].is_true() && !node["status"]["conditions"].items().iter().any(is_down)
}

pub(super) fn add(total: &mut Amounts, each: &Amounts, count: i64) {
    each.iter().for_each(|(resource, amount)| *total.entry(resource.clone()).or_default() += times(*amount, count));
}

/// The values and the number of pods of each domain in a Workload's `topologyAssignment`. v1beta2 packs them in slices.
fn domains(assignment: &Value) -> Vec<(Vec<Text>, i64)> {
    let listed = assignment["domains"].items().iter();
    let mut domains =
        Vec::from_iter(listed.map(|it| (it["values"].strs().map(Text::from).collect(), it["count"].int())));
    for slice in assignment["slices"].items() {
        let (levels, counts) = (slice["valuesPerLevel"].items(), &slice["podCounts"]);
        let size = levels.iter().map(|level| level["individual"]["roots"].items().len()).max().unwrap_or(0).max(1);
        domains.extend((0..size).map(|index| {
            let value = |level: &Value| match level.get("individual") {
                Some(it) => [&it["prefix"], &it["roots"][index], &it["suffix"]].map(Value::str).concat().into(),
                None => level["universal"].text(),
            };
            (
                levels.iter().map(value).collect(),
                counts["universal"].as_int().unwrap_or(counts["individual"][index].int()),
            )
        }));
    }
    domains
}
