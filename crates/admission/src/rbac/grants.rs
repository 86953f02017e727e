//! The bindings that name a user, with the rules of their roles.

use std::collections::{HashMap, HashSet};
use std::sync::{OnceLock, RwLock};

use podfate_cluster::{Cluster, Lookup, User};
use podfate_data::go::Quoted;
use podfate_data::{ObjectKey, Selector, Text, Value};

use super::{CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING};

/// `serve` sees an unbounded number of users, so the cache stops growing at this size.
const MOST_CACHED_SUBJECTS: usize = 4096;

/// A user, group or service account, as bindings name it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Subject {
    kind: Text,
    namespace: Text,
    name: Text,
}

/// What a binding's role allows.
#[derive(Clone)]
pub(crate) enum Rules {
    Known(Value),
    /// The role does not exist.
    Missing,
    /// The role was not given.
    Unknown,
}

/// One binding of one subject.
#[derive(Clone)]
pub(crate) struct Grant {
    pub(crate) subject: Subject,
    pub(crate) binding: Value,
    pub(crate) rules: Rules,
}

/// A cluster's bindings by subject. Roles are resolved, and built-in bindings read, when a subject is first asked about.
#[derive(Default)]
pub struct Index {
    given: OnceLock<HashMap<Subject, Vec<Value>>>,
    resolved: RwLock<HashMap<Subject, Vec<Grant>>>,
}

fn bindings_by_subject(cluster: &Cluster) -> HashMap<Subject, Vec<Value>> {
    let mut given = HashMap::<_, Vec<_>>::new();
    for binding in cluster.all(&CLUSTER_ROLE_BINDING).iter().chain(cluster.all(&ROLE_BINDING)) {
        for subject in binding["subjects"].items() {
            given.entry(Subject::in_binding(subject, binding)).or_default().push(binding.clone());
        }
    }
    given
}

impl Index {
    /// The grants that `user` has in `namespace`, or at the cluster scope if it is empty.
    pub(crate) fn grants(&self, cluster: &Cluster, user: &User, namespace: &str) -> impl Iterator<Item = Grant> {
        Subject::all_of(user).flat_map(move |subject| self.grants_of(cluster, subject, namespace))
    }

    fn grants_of(&self, cluster: &Cluster, subject: Subject, namespace: &str) -> Vec<Grant> {
        let in_scope = |grants: &Vec<Grant>| {
            grants.iter().filter(|grant| ["", namespace].contains(&grant.binding.namespace())).cloned().collect()
        };
        if let Some(cached) = self.resolved.read().ok().and_then(|cache| cache.get(&subject).map(in_scope)) {
            return cached;
        }
        let all = self.resolve(cluster, &subject);
        let grants = in_scope(&all);
        if let Some(mut cache) = self.resolved.write().ok().filter(|cache| cache.len() < MOST_CACHED_SUBJECTS) {
            cache.insert(subject, all);
        }
        grants
    }

    fn resolve(&self, cluster: &Cluster, subject: &Subject) -> Vec<Grant> {
        let version = cluster.release().version;
        let stock = podfate_schema::stock_bindings(&subject.kind, &subject.namespace, &subject.name, version);
        let stock = stock.into_iter().filter(|binding| !is_replaced(cluster, binding));
        let given = self.given.get_or_init(|| bindings_by_subject(cluster)).get(subject).into_iter().flatten().cloned();
        let grant = |binding| Grant { subject: subject.clone(), rules: bound_rules(cluster, &binding), binding };
        given.chain(stock).map(grant).collect()
    }
}

impl Subject {
    fn in_binding(subject: &Value, binding: &Value) -> Subject {
        let namespace = match subject["namespace"].str() {
            _ if subject["kind"] != "ServiceAccount" => "",
            "" => binding.namespace(),
            namespace => namespace,
        };
        Subject { kind: subject["kind"].text(), namespace: namespace.into(), name: subject["name"].text() }
    }

    fn all_of(user: &User) -> impl Iterator<Item = Subject> {
        let account = user.as_service_account().map(|(namespace, name)| ("ServiceAccount", namespace, name));
        let groups = user.groups.iter().map(|group| ("Group", "", group.as_str()));
        let all = account.into_iter().chain([("User", "", user.name.as_str())]).chain(groups);
        all.map(|(kind, namespace, name)| Subject { kind: kind.into(), namespace: namespace.into(), name: name.into() })
    }
}

impl Grant {
    /// Whether an entry of its binding's `subjects` names its holder.
    pub(crate) fn is_for(&self, entry: &Value) -> bool {
        Subject::in_binding(entry, &self.binding) == self.subject
    }

    /// The server's reason for allowing something through this grant.
    pub(crate) fn reason(&self) -> String {
        let describe = |kind: &str, name: &str, namespace: &str| match namespace {
            "" => format!("{kind} {}", Quoted(name)),
            _ => format!("{kind} {}", Quoted(&format!("{name}/{namespace}"))),
        };
        let Grant { subject, binding, .. } = self;
        format!(
            "RBAC: allowed by {} of {} to {}",
            describe(binding["kind"].str(), binding.name(), binding.namespace()),
            describe(binding["roleRef"]["kind"].str(), binding["roleRef"]["name"].str(), ""),
            describe(&subject.kind, &subject.name, &subject.namespace),
        )
    }
}

fn is_replaced(cluster: &Cluster, stock: &Value) -> bool {
    let key = ObjectKey::of(stock);
    cluster.list(&key.kind, &key.namespace).binary_search_by(|given| given.name().cmp(&key.name)).is_ok()
}

/// The role that `binding` names.
pub(crate) fn role_key(binding: &Value) -> ObjectKey {
    let name = binding["roleRef"]["name"].text();
    match binding["roleRef"]["kind"].str() {
        "Role" => ObjectKey { kind: ROLE, namespace: binding.namespace().into(), name },
        _ => ObjectKey { kind: CLUSTER_ROLE, namespace: Text::default(), name },
    }
}

/// What the role that `binding` names allows.
pub(crate) fn bound_rules(cluster: &Cluster, binding: &Value) -> Rules {
    let key = role_key(binding);
    match cluster.get(&key.kind, &key.namespace, &key.name) {
        Lookup::Present(role) if role.has("aggregationRule") => Rules::Known(aggregated_rules(cluster, &role)),
        Lookup::Present(role) => Rules::Known(role["rules"].clone()),
        Lookup::Absent => Rules::Missing,
        Lookup::Unknown => Rules::Unknown,
    }
}

/// The rules that the aggregation controller gathers for `role`, through any chain or cycle of aggregates.
fn aggregated_rules(cluster: &Cluster, role: &Value) -> Value {
    let mut stock = podfate_schema::stock_objects(&CLUSTER_ROLE, cluster.release().version);
    stock.retain(|role| !is_replaced(cluster, role));
    let (mut rules, mut pending, mut seen) = (Vec::new(), vec![role], HashSet::from([role.name()]));
    while let Some(role) = pending.pop() {
        // The controller overwrites an aggregate's own rules. In a dump, they are its work.
        if !role.has("aggregationRule") || role["metadata"].has("uid") {
            rules.extend_from_slice(role["rules"].items());
        }
        let selectors = role["aggregationRule"]["clusterRoleSelectors"].items().iter();
        for selector in selectors.filter_map(|selector| Selector::from_value(selector).ok()) {
            let parts = cluster.all(&CLUSTER_ROLE).iter().chain(&stock).filter(|part| selector.matches(part.labels()));
            pending.extend(parts.filter(|part| seen.insert(part.name())));
        }
    }
    rules.into()
}
