//! The pods that are bound to nodes, indexed so that no filter has to visit them all.

use std::collections::HashMap;

use podfate_data::{GroupKind, ObjectKey, Quantity, Text, Value, resources};

use super::demand::{self, HostPort, PODS};
use super::filter::{claim_name, shared_disk};
use super::nodes::Nodes;
use super::term::{Namespace, Term};
use crate::Cluster;
use crate::cluster::POD;

const RUNTIME_CLASS: GroupKind = GroupKind::new("node.k8s.io", "RuntimeClass");
const PRIORITY_CLASS: GroupKind = GroupKind::new("scheduling.k8s.io", "PriorityClass");

/// A key and its value.
type Label = (Text, Text);

/// A bound pod that has not finished.
pub(super) struct Resident {
    pub(super) pod: Value,
    pub(super) node: usize,
    pub(super) priority: i64,
    requests: Vec<(Text, i64)>,
}

/// Pods that no selector tells apart.
pub(super) struct Cohort {
    pub(super) labels: Value,
    pub(super) is_terminating: bool,
    /// Each pod, with its node.
    pub(super) members: Vec<(usize, usize)>,
}

/// The cohorts of one namespace.
pub(super) struct Tenants {
    pub(super) namespace: Namespace,
    cohorts: Vec<Cohort>,
    by_label: HashMap<Label, Vec<usize>>,
}

/// Residents go by their position, which is their order by namespace and name.
#[derive(Default)]
pub(super) struct Residents {
    pub(super) all: Vec<Resident>,
    pub(super) on_node: Vec<Vec<usize>>,
    pub(super) lowest_priority: Option<i64>,
    /// What each node has of a resource.
    allocatable: HashMap<Text, Vec<i64>>,
    /// What each node has left of it.
    pub(super) free: HashMap<Text, Vec<i64>>,
    pub(super) ports: HashMap<i64, Vec<(HostPort, usize)>>,
    /// The users of each claim, by namespace and name.
    pub(super) claims: HashMap<(Text, Text), Vec<usize>>,
    /// Those that mount a network disk directly.
    pub(super) disk_users: Vec<usize>,
    tenants: HashMap<Text, Tenants>,
    /// Each distinct anti-affinity term with its holders, under a label that its pods must have, if there is one.
    repellers: HashMap<Option<Label>, HashMap<Term, Vec<usize>>>,
    owned: HashMap<[Text; 3], Vec<usize>>,
}

impl Resident {
    pub(super) fn request(&self, resource: &str) -> i64 {
        self.requests.iter().find(|(name, _)| name == resource).map_or(0, |(_, count)| *count)
    }

    /// The pod, in words.
    pub(super) fn name(&self) -> String {
        format!("{}/{}", self.pod.namespace(), self.pod.name())
    }
}

impl Residents {
    pub(super) fn new(cluster: &Cluster, nodes: &Nodes) -> Residents {
        let mut residents = Residents { on_node: vec![Vec::new(); nodes.len()], ..Residents::default() };
        for (position, node) in nodes.objects.iter().enumerate() {
            for (resource, amount) in resources::list(&node["status"]["allocatable"]) {
                residents.column(&resource)[position] = demand::count(&resource, amount);
            }
        }
        residents.allocatable = residents.free.clone();
        let running =
            cluster.all(&POD).iter().filter(|pod| !matches!(pod["status"]["phase"].str(), "Succeeded" | "Failed"));
        for (pod, node) in running.filter_map(|pod| Some((pod, nodes.position(pod["spec"]["nodeName"].str())?))) {
            residents.add(cluster, pod, node);
        }
        residents.lowest_priority = residents.all.iter().map(|resident| resident.priority).min();
        let mut first = 0;
        for neighbours in residents.all.chunk_by(|a, b| a.pod.namespace() == b.pod.namespace()) {
            let namespace = Namespace::of(cluster, neighbours.first().map_or("", |resident| resident.pod.namespace()));
            residents.tenants.insert(namespace.name.clone(), Tenants::new(namespace, first, neighbours));
            first += neighbours.len();
        }
        residents
    }

    /// Whether the node lacks `wanted` of a resource even with no pod on it.
    pub(super) fn too_small_for(&self, resource: &str, wanted: Quantity) -> impl Fn(usize) -> bool + use<'_> {
        let (column, count) = (self.allocatable.get(resource), demand::count(resource, wanted));
        move |node| column.is_none_or(|column| column[node] < count)
    }

    fn column(&mut self, resource: &Text) -> &mut Vec<i64> {
        self.free.entry(resource.clone()).or_insert_with(|| vec![0; self.on_node.len()])
    }

    fn add(&mut self, cluster: &Cluster, pod: &Value, node: usize) {
        let (id, pod) = (self.all.len(), as_admitted(cluster, pod));
        let (spec, namespace) = (&pod["spec"], pod["metadata"]["namespace"].text());
        let amounts = demand::requests(&pod, cluster.release()).into_iter();
        let counts = amounts.map(|(resource, amount)| (resource.clone(), demand::count(&resource, amount)));
        let requests: Vec<_> = counts.chain([(PODS.into(), 1)]).collect();
        for (resource, count) in &requests {
            let free = &mut self.column(resource)[node];
            *free = free.saturating_sub(*count);
        }
        for (port, _) in demand::host_ports(spec, cluster.release()) {
            self.ports.entry(port.number).or_default().push((port, id));
        }
        for claim in spec["volumes"].items().iter().filter_map(|volume| claim_name(&pod, volume)) {
            self.claims.entry((namespace.clone(), claim)).or_default().push(id);
        }
        if spec["volumes"].items().iter().any(|volume| shared_disk(volume).is_some()) {
            self.disk_users.push(id);
        }
        for term in Term::required(&pod, "podAntiAffinity", cluster.release()) {
            let anchor = term.anchors().find(|anchor| anchor.values.len() == 1);
            let label = anchor.and_then(|anchor| Some((anchor.key.clone(), anchor.values.first()?.clone())));
            self.repellers.entry(label).or_default().entry(term).or_default().push(id);
        }
        for (kind, name) in owners(&pod) {
            self.owned.entry([namespace.clone(), kind, name]).or_default().push(id);
        }
        self.on_node[node].push(id);
        self.all.push(Resident { priority: spec["priority"].int(), node, requests, pod: pod.clone() });
    }

    /// The pod with this key, or the pods of the workload with this key.
    pub(super) fn of(&self, key: &ObjectKey) -> Vec<usize> {
        if key.kind == POD {
            let wanted = (key.namespace.as_str(), key.name.as_str());
            return Vec::from_iter(
                self.all.binary_search_by(|it| (it.pod.namespace(), it.pod.name()).cmp(&wanted)).ok(),
            );
        }
        self.owned.get(&[key.namespace.clone(), key.kind.kind.clone(), key.name.clone()]).cloned().unwrap_or_default()
    }

    /// The cohorts that `term` picks, each with its namespace.
    pub(super) fn picked_by<'a>(&'a self, term: &'a Term) -> impl Iterator<Item = (&'a Namespace, &'a Cohort)> {
        let reached: Vec<&Tenants> = match term.namespace_selector {
            Some(_) => self.tenants.values().filter(|tenants| term.covers(&tenants.namespace)).collect(),
            None => term.namespaces.iter().filter_map(|name| self.tenants.get(name)).collect(),
        };
        reached.into_iter().flat_map(|tenants| tenants.picked_by(term).map(|cohort| (&tenants.namespace, cohort)))
    }

    /// The anti-affinity terms that pick a pod with these labels, each with its holders.
    pub(super) fn repelling(&self, namespace: &Namespace, labels: &Value) -> Vec<(&Term, &[usize])> {
        let keys = labels.entries().iter().map(|(key, value)| Some((key.clone(), value.text()))).chain([None]);
        let terms = keys.filter_map(|key| self.repellers.get(&key)).flatten();
        let mut found: Vec<_> =
            terms.filter(|(term, _)| term.picks(namespace, labels)).map(|(term, ids)| (term, &ids[..])).collect();
        found.sort_by_key(|(term, holders)| (holders.first().copied(), &term.topology_key));
        found
    }
}

impl Tenants {
    /// From the residents of one namespace, of which the first has the position `first`.
    fn new(namespace: Namespace, first: usize, residents: &[Resident]) -> Tenants {
        let mut tenants = Tenants { namespace, cohorts: Vec::new(), by_label: HashMap::new() };
        let mut known = HashMap::new();
        for (id, Resident { pod, node, .. }) in (first..).zip(residents) {
            let labels: Vec<_> =
                pod.labels().entries().iter().map(|(key, value)| (key.as_str(), value.str())).collect();
            let is_terminating = pod["metadata"].has("deletionTimestamp");
            let cohort = *known.entry((labels, is_terminating)).or_insert_with(|| {
                for (key, value) in pod.labels().entries() {
                    tenants.by_label.entry((key.clone(), value.text())).or_default().push(tenants.cohorts.len());
                }
                tenants.cohorts.push(Cohort { labels: pod.labels().clone(), is_terminating, members: Vec::new() });
                tenants.cohorts.len() - 1
            });
            tenants.cohorts[cohort].members.push((id, *node));
        }
        tenants
    }

    /// Starts from the rarest label that the term requires.
    fn picked_by<'a>(&'a self, term: &'a Term) -> impl Iterator<Item = &'a Cohort> {
        let lists = term.anchors().map(|anchor| {
            let mut values: Vec<_> = anchor.values.iter().collect();
            values.sort();
            values.dedup();
            values
                .into_iter()
                .filter_map(|value| self.by_label.get(&(anchor.key.clone(), value.clone())))
                .collect::<Vec<_>>()
        });
        let rarest = lists.min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>());
        let everyone = if rarest.is_none() { &self.cohorts[..] } else { &[] };
        let candidates = rarest.into_iter().flatten().flatten().map(|cohort| &self.cohorts[*cohort]).chain(everyone);
        candidates.filter(|cohort| term.selector.as_ref().is_some_and(|selector| selector.matches(&cohort.labels)))
    }
}

/// A pod that was written by hand lacks what admission adds from its classes.
fn as_admitted(cluster: &Cluster, pod: &Value) -> Value {
    let mut pod = pod.clone();
    let class = |pod: &Value, kind: &GroupKind, name: &str, field: &str| {
        let name = pod["spec"][name].as_str().filter(|_| !pod["spec"].has(field))?;
        cluster.get(kind, "", name).present()
    };
    if let Some(class) = class(&pod, &RUNTIME_CLASS, "runtimeClassName", "overhead") {
        pod.entry("spec").set("overhead", &class["overhead"]["podFixed"]);
    }
    if let Some(class) = class(&pod, &PRIORITY_CLASS, "priorityClassName", "priority") {
        pod.entry("spec").set("priority", &class["value"]);
    }
    pod
}

/// The kinds and names of a pod's owners. A Deployment names its ReplicaSets after itself and a hash.
fn owners(pod: &Value) -> Vec<(Text, Text)> {
    let mut found = Vec::new();
    for owner in pod["metadata"]["ownerReferences"].items() {
        let hash = pod.labels()["pod-template-hash"].as_str().filter(|_| owner["kind"] == "ReplicaSet");
        let deployment = hash.and_then(|hash| owner["name"].str().strip_suffix(hash)?.strip_suffix('-'));
        found.push((owner["kind"].text(), owner["name"].text()));
        found.extend(deployment.map(|name| ("Deployment".into(), name.into())));
    }
    found
}
