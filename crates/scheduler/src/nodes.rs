//! The cluster's nodes, indexed by what the filters ask of them.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use podfate_data::pod::tolerates;
use podfate_data::{Operator, Quantity, Requirement, Selector, Text, Value, resources};

use crate::demand;
use crate::names::NodeNames;
use crate::set::NodeSet;
use crate::term::REQUIRED;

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

/// A node's position. The cluster's come first, by name, and keep theirs when nodes are added.
pub type NodeId = usize;

/// Nodes, with their labels, taints and resources indexed.
pub struct Nodes {
    pub(crate) objects: Vec<Value>,
    pub(crate) names: Arc<[Text]>,
    pub(crate) all: NodeSet,
    pub(crate) cordoned: NodeSet,
    /// Those with a `status.allocatable`.
    pub(crate) sized: NodeSet,
    /// Each distinct taint that keeps pods off, with the nodes that have it.
    pub taints: Vec<(Value, NodeSet)>,
    pub(crate) pools: BTreeMap<Text, NodeSet>,
    /// What each node has of a resource.
    allocatable: HashMap<Text, Vec<i64>>,
    ids: HashMap<Text, NodeId>,
    labels: HashMap<Text, OnceLock<Domains>>,
    unlabelled: Domains,
}

/// The topology domains of one label: the nodes, grouped by its value.
#[derive(Default)]
pub(crate) struct Domains {
    by_value: HashMap<Text, usize>,
    members: Vec<Vec<usize>>,
    of_node: Vec<Option<usize>>,
}

impl Nodes {
    pub(crate) fn new(objects: &[Value]) -> Nodes {
        let total = objects.len();
        let (mut taints, mut pools, mut labels) = (BTreeMap::new(), BTreeMap::new(), HashMap::new());
        let mut allocatable = HashMap::new();
        for (position, node) in objects.iter().enumerate() {
            for (resource, amount) in resources::list(&node["status"]["allocatable"]) {
                let count = demand::count(&resource, amount);
                allocatable.entry(resource).or_insert_with(|| vec![0; total])[position] = count;
            }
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
            allocatable,
            ids: objects.iter().map(|node| node.name().into()).zip(0..).collect(),
            labels,
            unlabelled: Domains::default(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.objects.len()
    }

    /// The value of a node's label.
    pub fn label(&self, node: NodeId, key: &str) -> Option<&str> {
        self.objects.get(node)?.labels()[key].as_str()
    }

    pub(crate) fn none(&self) -> NodeSet {
        NodeSet::none(self.len())
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.ids.get(name).copied()
    }

    /// What each node has of a resource, with no pod on it.
    pub(crate) fn allocatable(&self, resource: &str) -> Vec<i64> {
        self.allocatable.get(resource).cloned().unwrap_or_else(|| vec![0; self.len()])
    }

    /// Whether a node lacks `wanted` of a resource even with no pod on it.
    pub(crate) fn too_small_for(&self, resource: &str, wanted: Quantity) -> impl Fn(NodeId) -> bool + use<'_> {
        let (column, count) = (self.allocatable.get(resource), demand::count(resource, wanted));
        move |node| column.is_none_or(|column| column[node] < count)
    }

    pub(crate) fn named<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> NodeSet {
        NodeSet::of(self.len(), names.into_iter().filter_map(|name| self.position(name)))
    }

    /// Their names.
    pub fn names_of(&self, nodes: &NodeSet) -> NodeNames {
        NodeNames::among(&self.names, nodes)
    }

    /// The division by the label `key`, made on first use.
    pub(crate) fn domains(&self, key: &str) -> &Domains {
        self.labels.get(key).map_or(&self.unlabelled, |cell| cell.get_or_init(|| Domains::new(&self.objects, key)))
    }

    /// The nodes that have the label `key`.
    pub(crate) fn labelled(&self, key: &str) -> NodeSet {
        let domains = self.domains(key);
        self.all.filter(|node| domains.of(node).is_some())
    }

    /// The nodes that share the value of `key` with one of `nodes`.
    pub(crate) fn beside(&self, key: &str, nodes: &NodeSet) -> NodeSet {
        let domains = self.domains(key);
        let mut result = self.none();
        for node in nodes.iter() {
            if let Some(domain) = domains.of(node).filter(|_| !result.contains(node)) {
                domains.members[domain].iter().for_each(|member| result.insert(*member));
            }
        }
        result
    }

    pub(crate) fn meeting(&self, requirement: &Requirement) -> NodeSet {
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

    /// The nodes whose labels match.
    pub fn selected(&self, selector: &Selector) -> NodeSet {
        selector.0.iter().fold(self.all.clone(), |nodes, requirement| nodes.and(&self.meeting(requirement)))
    }

    /// The nodes that meet every one of a term's `matchExpressions`.
    pub(crate) fn meeting_expressions(&self, term: &Value) -> NodeSet {
        Selector::from_value(term).map_or_else(|_| self.none(), |selector| self.selected(&selector))
    }

    /// The nodes for which one of `nodeSelectorTerms` holds; `holds` is asked only of terms that are not empty.
    pub(crate) fn in_any_term(&self, required: &Value, holds: impl Fn(&Value) -> NodeSet) -> NodeSet {
        let terms = required["nodeSelectorTerms"].items().iter();
        let terms = terms.filter(|term| !(term["matchExpressions"].is_empty() && term["matchFields"].is_empty()));
        terms.fold(self.none(), |nodes, term| nodes.or(&holds(term)))
    }

    /// The nodes that a `NodeSelector` picks. The only field that a term can test is the name.
    pub(crate) fn meeting_affinity(&self, required: &Value) -> NodeSet {
        self.in_any_term(required, |term| {
            term["matchFields"].items().iter().fold(self.meeting_expressions(term), |met, field| {
                let named = self.named(field["values"].strs());
                if field["operator"] == "In" { met.and(&named) } else { met.without(&named) }
            })
        })
    }

    /// The nodes that a pod spec's own node name, selector, affinity and tolerations allow, full or not.
    pub fn suitable(&self, spec: &Value) -> NodeSet {
        let (name, required) = (spec["nodeName"].str(), &spec["affinity"]["nodeAffinity"][REQUIRED]);
        let named = (!name.is_empty()).then(|| self.named([name]));
        let wanted = named.into_iter().chain((!required.is_null()).then(|| self.meeting_affinity(required)));
        let allowed =
            wanted.fold(self.selected(&Selector::from_labels(&spec["nodeSelector"])), |all, some| all.and(&some));
        let repelling = self.taints.iter().filter(|(taint, _)| untolerated(spec, taint));
        repelling.fold(allowed, |all, (_, tainted)| all.without(tainted))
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

    pub(crate) fn len(&self) -> usize {
        self.members.len()
    }

    /// Whether no two nodes share a domain, as with `kubernetes.io/hostname`.
    pub(crate) fn are_single_nodes(&self) -> bool {
        self.members.iter().all(|members| members.len() == 1)
    }

    /// The node's domain, unless it lacks the label.
    pub(crate) fn of(&self, node: usize) -> Option<usize> {
        *self.of_node.get(node)?
    }
}

/// Whether no toleration of the pod spec covers `taint`.
pub(crate) fn untolerated(spec: &Value, taint: &Value) -> bool {
    !spec["tolerations"].items().iter().any(|toleration| tolerates(toleration, taint))
}

/// Whether a taint keeps pods off, unlike `PreferNoSchedule`.
pub(crate) fn repels(taint: &Value) -> bool {
    matches!(taint["effect"].str(), "NoSchedule" | "NoExecute")
}

/// A node's pool, from a well-known label or else from its name without the last part.
fn pool_of(node: &Value) -> Text {
    let rank = |key: &str| POOL_LABELS.iter().position(|known| key.rsplit('/').next() == Some(known));
    let labels = node.labels().entries().iter().filter(|(_, value)| !value.is_empty());
    let labelled = labels.filter_map(|(key, value)| Some((rank(key)?, value.text()))).min();
    let host = node.name().split('.').next().unwrap_or_default();
    labelled.map_or_else(|| host.rsplit_once('-').map_or(host, |(stem, _)| stem).into(), |(_, pool)| pool)
}
