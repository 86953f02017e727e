//! The cluster's nodes, indexed by what the filters ask of them.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use podfate_data::{Operator, Requirement, Selector, Text, Value};

use super::NodeNames;
use super::set::NodeSet;

/// The last parts of label keys that name a node's pool, best first.
const POOL_LABELS: [&str; 10] = [
    "gke-nodepool",
    "nodegroup",
    "nodegroup-name",
    "agentpool",
    "instancegroup",
    "nodepool",
    "node-pool",
    "pool",
    "machine-pool",
    "instance-type",
];

/// Nodes go by their position, which is their order by name.
pub(super) struct Nodes {
    pub(super) objects: Vec<Value>,
    pub(super) names: Arc<[Text]>,
    pub(super) all: NodeSet,
    pub(super) cordoned: NodeSet,
    /// Those that say what they can hold.
    pub(super) sized: NodeSet,
    /// Each distinct taint that keeps pods off, with the nodes that have it.
    pub(super) taints: Vec<(Value, NodeSet)>,
    pub(super) pools: BTreeMap<Text, NodeSet>,
    labels: HashMap<Text, OnceLock<Domains>>,
    unlabelled: Domains,
}

/// The nodes, divided by the value of one label.
#[derive(Default)]
pub(super) struct Domains {
    by_value: HashMap<Text, usize>,
    members: Vec<Vec<usize>>,
    of_node: Vec<Option<usize>>,
}

impl Nodes {
    pub(super) fn new(objects: &[Value]) -> Nodes {
        let total = objects.len();
        let (mut taints, mut pools, mut labels) = (BTreeMap::new(), BTreeMap::new(), HashMap::new());
        for (position, node) in objects.iter().enumerate() {
            for taint in node["spec"]["taints"].items().iter().filter(|taint| repels(taint)) {
                let key = ["key", "value", "effect"].map(|field| taint[field].str());
                taints.entry(key).or_insert_with(|| (taint.clone(), NodeSet::none(total))).1.insert(position);
            }
            pools.entry(pool_of(node)).or_insert_with(|| NodeSet::none(total)).insert(position);
            labels.extend(node.labels().entries().iter().map(|(key, _)| (key.clone(), OnceLock::new())));
        }
        let all = NodeSet::of(total, 0..total);
        Nodes {
            objects: objects.to_vec(),
            names: objects.iter().map(|node| node["metadata"]["name"].text()).collect(),
            cordoned: all.filter(|node| objects[node]["spec"]["unschedulable"].is_true()),
            sized: all.filter(|node| !objects[node]["status"]["allocatable"].is_empty()),
            all,
            taints: taints.into_values().collect(),
            pools,
            labels,
            unlabelled: Domains::default(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.objects.len()
    }

    pub(super) fn none(&self) -> NodeSet {
        NodeSet::none(self.len())
    }

    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.names.binary_search_by(|other| other.as_str().cmp(name)).ok()
    }

    pub(super) fn named<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> NodeSet {
        NodeSet::of(self.len(), names.into_iter().filter_map(|name| self.position(name)))
    }

    pub(super) fn names_of(&self, nodes: &NodeSet) -> NodeNames {
        NodeNames::among(&self.names, nodes)
    }

    /// The division by the label `key`, made on first use.
    pub(super) fn domains(&self, key: &str) -> &Domains {
        self.labels.get(key).map_or(&self.unlabelled, |cell| cell.get_or_init(|| Domains::new(&self.objects, key)))
    }

    /// The nodes that have the label `key`.
    pub(super) fn labelled(&self, key: &str) -> NodeSet {
        let domains = self.domains(key);
        self.all.filter(|node| domains.of(node).is_some())
    }

    /// The nodes that share the value of `key` with one of `nodes`.
    pub(super) fn beside(&self, key: &str, nodes: &NodeSet) -> NodeSet {
        let domains = self.domains(key);
        let mut result = self.none();
        for node in nodes.iter() {
            if let Some(domain) = domains.of(node).filter(|_| !result.contains(node)) {
                domains.members[domain].iter().for_each(|member| result.insert(*member));
            }
        }
        result
    }

    pub(super) fn meeting(&self, requirement: &Requirement) -> NodeSet {
        let domains = self.domains(&requirement.key);
        let members = |domain: &usize| domains.members[*domain].iter().copied();
        let listed = requirement.values.iter().filter_map(|value| domains.by_value.get(value));
        match requirement.operator {
            Operator::In => NodeSet::of(self.len(), listed.flat_map(members)),
            Operator::NotIn => self.all.without(&NodeSet::of(self.len(), listed.flat_map(members))),
            Operator::DoesNotExist => self.all.without(&self.labelled(&requirement.key)),
            Operator::Exists | Operator::Gt | Operator::Lt => {
                let accepted = domains.by_value.iter().filter(|(value, _)| requirement.accepts(Some(value)));
                NodeSet::of(self.len(), accepted.flat_map(|(_, domain)| members(domain)))
            }
        }
    }

    pub(super) fn selected(&self, selector: &Selector) -> NodeSet {
        selector.0.iter().fold(self.all.clone(), |nodes, requirement| nodes.and(&self.meeting(requirement)))
    }

    /// The nodes that meet every one of a term's `matchExpressions`.
    pub(super) fn meeting_expressions(&self, term: &Value) -> NodeSet {
        Selector::from_value(term).map_or_else(|_| self.none(), |selector| self.selected(&selector))
    }

    /// The nodes for which one of `nodeSelectorTerms` holds; `holds` is asked only of terms that are not empty.
    pub(super) fn in_any_term(&self, required: &Value, holds: impl Fn(&Value) -> NodeSet) -> NodeSet {
        let terms = required["nodeSelectorTerms"].items().iter();
        let terms = terms.filter(|term| !(term["matchExpressions"].is_empty() && term["matchFields"].is_empty()));
        terms.fold(self.none(), |nodes, term| nodes.or(&holds(term)))
    }
}

impl Domains {
    fn new(nodes: &[Value], key: &str) -> Domains {
        let mut domains = Domains::default();
        for (position, node) in nodes.iter().enumerate() {
            let domain = node.labels().get(key).map(|value| {
                let domain = *domains.by_value.entry(value.text()).or_insert(domains.members.len());
                domains.members.resize_with(domains.by_value.len(), Vec::new);
                domains.members[domain].push(position);
                domain
            });
            domains.of_node.push(domain);
        }
        domains
    }

    pub(super) fn len(&self) -> usize {
        self.members.len()
    }

    /// The node's domain, unless it lacks the label.
    pub(super) fn of(&self, node: usize) -> Option<usize> {
        *self.of_node.get(node)?
    }
}

/// Whether a taint is a filter, rather than a preference.
pub(super) fn repels(taint: &Value) -> bool {
    matches!(taint["effect"].str(), "NoSchedule" | "NoExecute")
}

/// A node with no pool label goes by its name, less the last part.
fn pool_of(node: &Value) -> Text {
    let rank = |key: &str| POOL_LABELS.iter().position(|known| key.rsplit('/').next() == Some(known));
    let labels = node.labels().entries().iter().filter(|(_, value)| !value.is_empty());
    let labelled = labels.filter_map(|(key, value)| Some((rank(key)?, value.text()))).min();
    let host = node.name().split('.').next().unwrap_or_default();
    labelled.map_or_else(|| host.rsplit_once('-').map_or(host, |(stem, _)| stem).into(), |(_, pool)| pool)
}
