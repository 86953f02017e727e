//! The terms by which a pod selects other pods: affinity, anti-affinity and topology spread.

use podfate_data::{Operator, Pointer, Requirement, Selector, ServerVersion, Text, Value};
use podfate_registry::gates;

/// The field of every affinity that holds its filters.
pub(crate) const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

/// A pod selector with a topology key (`AffinityTerm`, k8s.io/kubernetes/pkg/scheduler/framework/types.go).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    /// `None` matches no pod.
    pub(crate) selector: Option<Selector>,
    pub(crate) namespaces: Vec<Text>,
    pub(crate) namespace_selector: Option<Selector>,
    pub(crate) topology_key: Text,
}

impl Term {
    /// A term of `pod`. Where `merges_keys`, `matchLabelKeys` and `mismatchLabelKeys` narrow its selector.
    pub(crate) fn new(term: &Value, pod: &Value, merges_keys: bool) -> Term {
        let selector = |field: &str| term.has(field).then(|| Selector::from_value(&term[field]).ok()).flatten();
        let mut namespaces: Vec<Text> = term["namespaces"].items().iter().map(Value::text).collect();
        if namespaces.is_empty() && !term.has("namespaceSelector") {
            namespaces.push(pod["metadata"]["namespace"].text());
        }
        namespaces.sort();
        namespaces.dedup();
        let mut pods = selector("labelSelector");
        for (field, operator) in [("matchLabelKeys", Operator::In), ("mismatchLabelKeys", Operator::NotIn)] {
            for key in term[field].strs().filter(|key| merges_keys && pod.labels().has(key)) {
                let own = Requirement { key: key.into(), operator, values: vec![pod.labels()[key].text()] };
                if let Some(pods) = pods.as_mut().filter(|pods| !pods.0.contains(&own)) {
                    pods.0.push(own);
                }
            }
        }
        let topology_key = term["topologyKey"].text();
        Term { selector: pods, namespaces, namespace_selector: selector("namespaceSelector"), topology_key }
    }

    /// The required terms of the pod's `podAffinity` or `podAntiAffinity`.
    pub(crate) fn required(pod: &Value, kind: &str, release: &ServerVersion) -> Vec<Term> {
        let merges_keys = || release.enabled(gates::MATCH_LABEL_KEYS_IN_POD_AFFINITY);
        pod["spec"]["affinity"][kind][REQUIRED].items().iter().map(|term| Term::new(term, pod, merges_keys())).collect()
    }

    /// The terms of the pod's topology spread constraints that are filters, each with its index and constraint.
    pub(crate) fn spreads<'a>(pod: &'a Value, release: &ServerVersion) -> Vec<(usize, &'a Value, Term)> {
        let merges_keys = || release.enabled(gates::MATCH_LABEL_KEYS_IN_POD_TOPOLOGY_SPREAD);
        let all = pod["spec"]["topologySpreadConstraints"].items().iter().enumerate();
        let filters = all.filter(|(_, constraint)| constraint["whenUnsatisfiable"] == "DoNotSchedule");
        filters.map(|(index, constraint)| (index, constraint, Term::new(constraint, pod, merges_keys()))).collect()
    }

    /// Where [`Term::required`] finds them.
    pub(crate) fn path(kind: &str) -> Pointer {
        Pointer::new("/spec/affinity").key(kind).key(REQUIRED)
    }

    pub(crate) fn covers(&self, namespace: &Namespace) -> bool {
        self.namespaces.contains(&namespace.name)
            || self.namespace_selector.as_ref().is_some_and(|selector| selector.matches(&namespace.labels))
    }

    pub(crate) fn picks(&self, namespace: &Namespace, labels: &Value) -> bool {
        self.covers(namespace) && self.selector.as_ref().is_some_and(|selector| selector.matches(labels))
    }

    /// The selector's `In` requirements, by which matching pods can be looked up in an index.
    pub(crate) fn anchors(&self) -> impl Iterator<Item = &Requirement> {
        self.selector.iter().flat_map(|selector| &selector.0).filter(|needed| needed.operator == Operator::In)
    }

    /// The pods, in words.
    pub(crate) fn pods(&self) -> String {
        match &self.selector {
            Some(selector) if selector.0.is_empty() => "any pod".into(),
            Some(selector) => format!("a pod with {selector}"),
            None => "a pod that an absent labelSelector picks".into(),
        }
    }
}

/// A namespace as terms see it.
#[derive(Clone)]
pub(crate) struct Namespace {
    pub(crate) name: Text,
    labels: Value,
}

impl Namespace {
    pub(crate) fn of(cluster: &podfate_cluster::Cluster, name: &str) -> Namespace {
        let given = cluster.get(&podfate_cluster::NAMESPACE, "", name).present();
        let mut labels = given.map(|namespace| namespace.labels().clone()).unwrap_or_default();
        labels.set("kubernetes.io/metadata.name", name);
        Namespace { name: name.into(), labels }
    }
}
