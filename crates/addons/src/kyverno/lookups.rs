//! What Kyverno's rules look up in the cluster during one request.

use std::cell::{Cell, OnceCell, RefCell};

use podfate_admission::matching::namespace_of;
use podfate_admission::stage::{Notes, Reading, Request};
use podfate_cluster::{CRD, Lookup, VALUES_LEFT_OUT};
use podfate_data::{GroupKind, Resource, Text, Value};
use podfate_kyverno::{Requester, Surroundings};

use super::reads::resource_named;

const ROLE_BINDING: GroupKind = GroupKind::new("rbac.authorization.k8s.io", "RoleBinding");
const CLUSTER_ROLE_BINDING: GroupKind = GroupKind::new("rbac.authorization.k8s.io", "ClusterRoleBinding");

pub(super) struct Lookups<'a> {
    request: &'a Request<'a>,
    namespace: OnceCell<Value>,
    /// The assumptions that were made, and what was read.
    notes: RefCell<Notes>,
    has_given_secret: Cell<bool>,
}

impl<'a> Lookups<'a> {
    pub(super) fn new(request: &'a Request<'a>) -> Lookups<'a> {
        Lookups { request, namespace: OnceCell::new(), notes: RefCell::default(), has_given_secret: Cell::new(false) }
    }

    pub(super) fn report(&self, notes: &mut Notes) {
        notes.absorb(self.notes.take());
    }

    /// Whether a Secret was looked up since this was last asked.
    pub(super) fn gave_secret(&self) -> bool {
        self.has_given_secret.take()
    }

    /// An input is among the cluster's objects, but does not exist yet while it is created.
    fn is_being_created(&self, kind: &GroupKind, object: &Value) -> bool {
        let request = self.request;
        request.operation_name() == "CREATE"
            && request.subresource().is_empty()
            && request.is(&kind.group, &kind.kind)
            && (object.namespace(), object.name()) == (&request.namespace, &request.name)
    }
}

impl Surroundings for Lookups<'_> {
    fn namespace(&self) -> Value {
        self.namespace.get_or_init(|| namespace_of(self.request, &mut self.notes.borrow_mut())).clone()
    }

    fn objects(&self, kind: &GroupKind, namespace: &str, name: &str) -> Result<Vec<Value>, String> {
        let (cluster, kind_name) = (self.request.cluster, &kind.kind);
        let is_namespaced = match podfate_schema::built_in(kind) {
            Some(resource) => resource.namespaced,
            None => cluster.all(kind).first().is_none_or(|object| !object.namespace().is_empty()),
        };
        let namespace = if is_namespaced { namespace } else { "" };
        let mut found = match (name, namespace) {
            _ if *kind == podfate_cluster::NAMESPACE && !name.is_empty() && name == self.request.namespace => {
                vec![self.namespace()]
            }
            ("", "") if cluster.knows_all(kind) => cluster.all(kind).to_vec(),
            ("", _) if !namespace.is_empty() && cluster.knows_all_in(kind, namespace) => {
                cluster.list(kind, namespace).to_vec()
            }
            ("", _) => return Err(format!("it lists the objects of kind {kind_name}, which were not given")),
            _ => match cluster.get(kind, namespace, name) {
                Lookup::Unknown => {
                    return Err(format!(
                        "it reads {}, which was not given",
                        podfate_cluster::key(kind, namespace, name)
                    ));
                }
                found => Vec::from_iter(found.present()),
            },
        };
        found.retain(|object| !self.is_being_created(kind, object));
        found.iter().for_each(|object| self.read(Reading::Object(object.clone())));
        self.has_given_secret.set(self.has_given_secret.get() || kind.kind == "Secret");
        match found.iter().find(|object| object.annotations().has(VALUES_LEFT_OUT)) {
            Some(emptied) => Err(format!("it reads the {kind_name} {}, whose values were left out", emptied.name())),
            None => Ok(found),
        }
    }

    fn resource(&self, group: &str, plural: &str) -> Option<Resource> {
        let cluster = self.request.cluster;
        resource_named(group, plural, cluster.all(&CRD)).or_else(|| {
            let samples = cluster
                .kinds()
                .into_iter()
                .filter(|kind| kind.group == group)
                .filter_map(|kind| cluster.all(kind).first());
            samples.map(|sample| cluster.resource_of(sample)).find(|resource| resource.plural == plural)
        })
    }

    fn admission(&self) -> Option<&Request<'_>> {
        Some(self.request)
    }

    fn read(&self, reading: Reading) {
        self.notes.borrow_mut().read(reading);
    }

    fn keep(&self, notes: Notes) {
        self.notes.borrow_mut().absorb(notes);
    }
}

/// The request's user, `with_roles` from the bindings of every namespace (`GetRoleRef`, pkg/userinfo/roleRef.go).
pub(super) fn requester(request: &Request, with_roles: bool) -> Requester {
    let (cluster, user) = (request.cluster, request.user);
    let reviewed = request.review.and_then(|review| review.get("userInfo")).cloned();
    let mut requester = Requester { user: reviewed.unwrap_or_else(|| user.to_value()), ..Requester::default() };
    if !with_roles {
        return requester;
    }
    let account = user.as_service_account().map(|(namespace, name)| ("ServiceAccount", namespace, name));
    let groups = user.groups.iter().map(|group| ("Group", "", group.as_str()));
    let subjects: Vec<_> = account.into_iter().chain([("User", "", user.name.as_str())]).chain(groups).collect();
    let version = cluster.release().version;
    let stock = subjects
        .iter()
        .flat_map(|(kind, namespace, name)| podfate_schema::stock_bindings(kind, namespace, name, version));
    let is_for_user = |binding: &&Value| {
        binding["subjects"].items().iter().any(|subject| {
            let (kind, home) = (subject["kind"].str(), subject["namespace"].as_str().unwrap_or(binding.namespace()));
            subjects.contains(&(kind, if kind == "ServiceAccount" { home } else { "" }, subject["name"].str()))
        })
    };
    let given = cluster.all(&ROLE_BINDING).iter().chain(cluster.all(&CLUSTER_ROLE_BINDING)).filter(is_for_user);
    for binding in stock.chain(given.cloned()) {
        let role = binding["roleRef"]["name"].str();
        match binding["roleRef"]["kind"].str() {
            "Role" => requester.roles.push(format!("{}:{role}", binding.namespace()).into()),
            _ => requester.cluster_roles.push(Text::from(role)),
        }
    }
    for roles in [&mut requester.roles, &mut requester.cluster_roles] {
        roles.sort();
        roles.dedup();
    }
    requester.may_have_more = !cluster.knows_all(&ROLE_BINDING) && !cluster.knows_all(&CLUSTER_ROLE_BINDING);
    requester
}
