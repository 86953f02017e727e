//! The pods that are bound to nodes, indexed so that no filter has to visit them all.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use podfate_cluster::{Cluster, POD};
use podfate_data::{GroupKind, ObjectKey, Pointer, Text, Value};

use crate::demand::{self, HostPort};
use crate::nodes::{NodeId, Nodes};
use crate::storage::{claim_name, shared_disk};
use crate::term::{Namespace, Term};

const RUNTIME_CLASS: GroupKind = GroupKind::new("node.k8s.io", "RuntimeClass");
const PRIORITY_CLASS: GroupKind = GroupKind::new("scheduling.k8s.io", "PriorityClass");

/// A key and its value.
type Label = (Text, Text);

/// A pod's position. The bound ones come first, by namespace and name, and then those that a snapshot assumes.
pub type PodId = usize;

/// A pod that takes room on a node.
#[derive(Clone)]
pub struct PodInfo {
    /// The pod, as admission leaves it.
    pub pod: Value,
    /// Where it is.
    pub node: NodeId,
    pub(crate) priority: i64,
    pub(crate) requests: Arc<[(Text, i64)]>,
}

/// Pods that no selector tells apart.
pub(crate) struct PodsByLabels {
    pub(crate) labels: Value,
    pub(crate) is_terminating: bool,
    /// Each pod, with its node.
    pub(crate) members: Vec<(usize, usize)>,
}

/// The bound pods of one namespace. Most workloads look into no namespace but their own, so each is indexed on first
/// use.
struct NamespacePods {
    namespace: Namespace,
    ids: Range<PodId>,
    labelled: OnceLock<Labelled>,
    /// By the kind and name of each owner.
    owned: OnceLock<HashMap<(Text, Text), Vec<PodId>>>,
}

/// A namespace's pods by their labels.
struct Labelled {
    groups: Vec<PodsByLabels>,
    by_label: HashMap<Label, Vec<usize>>,
}

/// The bound or nominated pods that have not finished.
#[derive(Default)]
pub(crate) struct BoundPods {
    pub(crate) all: Vec<PodInfo>,
    pub(crate) on_node: Vec<Vec<usize>>,
    /// Those that wait for the room that they have preempted.
    pub(crate) nominated: Vec<PodId>,
    pub(crate) lowest_priority: Option<i64>,
    /// What the pods on each node take of a resource.
    pub(crate) requested: HashMap<Text, Vec<i64>>,
    pub(crate) ports: HashMap<i64, Vec<(HostPort, usize)>>,
    /// The users of each claim, by namespace and name.
    pub(crate) claims: HashMap<(Text, Text), Vec<usize>>,
    /// Those that mount a network disk directly.
    pub(crate) disk_users: Vec<usize>,
    namespaces: HashMap<Text, NamespacePods>,
    /// Each distinct anti-affinity term with the pods that have it, indexed by a label that it requires, if any.
    anti_affinities: HashMap<Option<Label>, HashMap<Term, Vec<usize>>>,
}

/// What the pod that was indexed last takes. The next is mostly its replica.
#[derive(Default)]
struct LastPod {
    requests: Arc<[(Text, i64)]>,
    ports: Vec<(HostPort, Pointer)>,
    /// The nodes of the pods with these requests that are not counted yet.
    nodes: Vec<NodeId>,
}

impl PodInfo {
    pub(crate) fn request(&self, resource: &str) -> i64 {
        self.requests.iter().find(|(name, _)| name == resource).map_or(0, |(_, count)| *count)
    }

    /// `namespace/name`.
    pub fn name(&self) -> String {
        format!("{}/{}", self.pod.namespace(), self.pod.name())
    }
}

impl BoundPods {
    pub(crate) fn new(cluster: &Cluster, nodes: &Nodes) -> BoundPods {
        let mut bound = BoundPods { on_node: vec![Vec::new(); nodes.len()], ..BoundPods::default() };
        let running = cluster.all(&POD).iter().filter(|pod| !podfate_data::pod::is_finished(pod));
        let defaults = cluster.all(&PRIORITY_CLASS).iter().filter(|class| class["globalDefault"].is_true());
        let default_priority = defaults.map(|class| class["value"].int()).min();
        let mut last = LastPod::default();
        for pod in running {
            let bound_to = pod["spec"]["nodeName"].str();
            let name = if bound_to.is_empty() { pod["status"]["nominatedNodeName"].str() } else { bound_to };
            if let Some(node) = nodes.position(name) {
                bound.nominated.extend(bound_to.is_empty().then_some(bound.all.len()));
                bound.add(cluster, as_admitted(cluster, pod, default_priority), node, &mut last);
            }
        }
        bound.count_requests(&mut last);
        bound.lowest_priority = bound.all.iter().map(|info| info.priority).min();
        let mut first = 0;
        while let Some(name) = bound.all.get(first).map(|info| info.pod.namespace()) {
            let ids = first..first + bound.all[first..].partition_point(|info| info.pod.namespace() == name);
            first = ids.end;
            let (namespace, labelled, owned) = (Namespace::of(cluster, name), OnceLock::new(), OnceLock::new());
            bound.namespaces.insert(name.into(), NamespacePods { namespace, ids, labelled, owned });
        }
        bound
    }

    fn add(&mut self, cluster: &Cluster, pod: Value, node: usize, last: &mut LastPod) {
        let (id, spec) = (self.all.len(), &pod["spec"]);
        if self.all.last().is_none_or(|earlier| !demand::is_alike(&earlier.pod, &pod)) {
            self.count_requests(last);
            last.requests = demand::counts(&pod, cluster.release()).into();
            last.ports = demand::host_ports(spec, cluster.release());
        }
        let requests = Arc::clone(&last.requests);
        last.nodes.push(node);
        for (port, _) in &last.ports {
            self.ports.entry(port.number).or_default().push((port.clone(), id));
        }
        for claim in spec["volumes"].items().iter().filter_map(|volume| claim_name(&pod, volume)) {
            self.claims.entry((pod["metadata"]["namespace"].text(), claim)).or_default().push(id);
        }
        if spec["volumes"].items().iter().any(|volume| shared_disk(volume).is_some()) {
            self.disk_users.push(id);
        }
        for term in Term::required(&pod, "podAntiAffinity", cluster.release()) {
            let anchor = term.anchors().find(|anchor| anchor.values.len() == 1);
            let label = anchor.and_then(|anchor| Some((anchor.key.clone(), anchor.values.first()?.clone())));
            self.anti_affinities.entry(label).or_default().entry(term).or_default().push(id);
        }
        self.on_node[node].push(id);
        self.all.push(PodInfo { priority: spec["priority"].int(), node, requests, pod });
    }

    fn count_requests(&mut self, last: &mut LastPod) {
        for (resource, count) in last.requests.iter() {
            let taken = self.requested.entry(resource.clone()).or_insert_with(|| vec![0; self.on_node.len()]);
            last.nodes.iter().for_each(|node| taken[*node] = taken[*node].saturating_add(*count));
        }
        last.nodes.clear();
    }

    /// The pod with this key, or the pods of the workload with this key.
    pub(crate) fn of(&self, key: &ObjectKey) -> Vec<usize> {
        if key.kind == POD {
            let wanted = (key.namespace.as_str(), key.name.as_str());
            return Vec::from_iter(
                self.all.binary_search_by(|it| (it.pod.namespace(), it.pod.name()).cmp(&wanted)).ok(),
            );
        }
        let owned = self.namespaces.get(&key.namespace).map(|pods| pods.owned(&self.all));
        owned.and_then(|owned| owned.get(&(key.kind.kind.clone(), key.name.clone()))).cloned().unwrap_or_default()
    }

    /// The groups that `term` matches, each with its namespace.
    pub(crate) fn picked_by<'a>(&'a self, term: &'a Term) -> impl Iterator<Item = (&'a Namespace, &'a PodsByLabels)> {
        let reached: Vec<&NamespacePods> = match term.namespace_selector {
            Some(_) => self.namespaces.values().filter(|pods| term.covers(&pods.namespace)).collect(),
            None => term.namespaces.iter().filter_map(|name| self.namespaces.get(name)).collect(),
        };
        reached
            .into_iter()
            .flat_map(|pods| pods.labelled(&self.all).picked_by(term).map(|group| (&pods.namespace, group)))
    }

    /// The anti-affinity terms that match a pod with these labels, each with the pods that have it.
    pub(crate) fn repelling(&self, namespace: &Namespace, labels: &Value) -> Vec<(&Term, &[usize])> {
        let keys = labels.entries().iter().map(|(key, value)| Some((key.clone(), value.text()))).chain([None]);
        let terms = keys.filter_map(|key| self.anti_affinities.get(&key)).flatten();
        let mut found: Vec<_> =
            terms.filter(|(term, _)| term.picks(namespace, labels)).map(|(term, ids)| (term, &ids[..])).collect();
        found.sort_by_key(|(term, holders)| (holders.first().copied(), &term.topology_key));
        found
    }
}

impl NamespacePods {
    fn labelled(&self, all: &[PodInfo]) -> &Labelled {
        self.labelled.get_or_init(|| Labelled::new(self.ids.start, &all[self.ids.clone()]))
    }

    fn owned(&self, all: &[PodInfo]) -> &HashMap<(Text, Text), Vec<PodId>> {
        self.owned.get_or_init(|| {
            let mut owned = HashMap::<_, Vec<_>>::new();
            for id in self.ids.clone() {
                owners(&all[id].pod).into_iter().for_each(|owner| owned.entry(owner).or_default().push(id));
            }
            owned
        })
    }
}

impl Labelled {
    /// From the pods of one namespace, of which the first has the position `first`.
    fn new(first: usize, bound: &[PodInfo]) -> Labelled {
        let mut pods = Labelled { groups: Vec::new(), by_label: HashMap::new() };
        let mut known = HashMap::new();
        for (id, PodInfo { pod, node, .. }) in (first..).zip(bound) {
            let labels: Vec<_> =
                pod.labels().entries().iter().map(|(key, value)| (key.as_str(), value.str())).collect();
            let is_terminating = pod["metadata"].has("deletionTimestamp");
            let group = *known.entry((labels, is_terminating)).or_insert_with(|| {
                for (key, value) in pod.labels().entries() {
                    pods.by_label.entry((key.clone(), value.text())).or_default().push(pods.groups.len());
                }
                pods.groups.push(PodsByLabels { labels: pod.labels().clone(), is_terminating, members: Vec::new() });
                pods.groups.len() - 1
            });
            pods.groups[group].members.push((id, *node));
        }
        pods
    }

    /// Starts from the rarest label that the term requires.
    fn picked_by<'a>(&'a self, term: &'a Term) -> impl Iterator<Item = &'a PodsByLabels> {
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
        let everyone = if rarest.is_none() { &self.groups[..] } else { &[] };
        let candidates = rarest.into_iter().flatten().flatten().map(|group| &self.groups[*group]).chain(everyone);
        candidates.filter(|group| term.selector.as_ref().is_some_and(|selector| selector.matches(&group.labels)))
    }
}

/// Adds the overhead and priority that admission would, which a hand-written pod lacks.
fn as_admitted(cluster: &Cluster, pod: &Value, default_priority: Option<i64>) -> Value {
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
    } else if let Some(priority) = default_priority.filter(|_| !pod["spec"].has("priority")) {
        pod.entry("spec").set("priority", priority);
    }
    pod
}

/// The kinds and names of a pod's owners. A Deployment names its ReplicaSets after itself and a hash, and a CronJob its
/// Jobs after itself and the minutes since 1970.
pub fn owners(pod: &Value) -> Vec<(Text, Text)> {
    let mut found = Vec::new();
    for owner in pod["metadata"]["ownerReferences"].items() {
        let hash = pod.labels()["pod-template-hash"].as_str().filter(|_| owner["kind"] == "ReplicaSet");
        let deployment = hash.and_then(|hash| owner["name"].str().strip_suffix(hash)?.strip_suffix('-'));
        let is_minutes = |end: &str| end.len() == 8 && end.bytes().all(|byte| byte.is_ascii_digit());
        let scheduled =
            owner["name"].str().rsplit_once('-').filter(|(_, end)| owner["kind"] == "Job" && is_minutes(end));
        found.extend(scheduled.map(|(name, _)| ("CronJob".into(), name.into())));
        found.push((owner["kind"].text(), owner["name"].text()));
        found.extend(deployment.map(|name| ("Deployment".into(), name.into())));
    }
    found
}
