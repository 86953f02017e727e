//! An `AdmissionRequest` from a real server, answered by the cluster's policies and models alone.

mod lossless;
mod update;

use podfate_cluster::{Cluster, NAMESPACE, User};
use podfate_data::{Edit, GroupKind, Gvk, ObjectKey, Resource, Text, Value, diff};
use podfate_finding::{Finding, Id};

use super::Trace;
use super::chain::{Chain, SERVER};
use crate::matching::{Match, Rules};
use crate::server::ApiServer;
use crate::stage::{Request, Stop};

const POLICIES: &str = "admissionregistration.k8s.io";
const CLAIM: GroupKind = GroupKind::new("", "PersistentVolumeClaim");

/// A well-formed `AdmissionRequest`.
pub struct Review {
    /// Without its objects.
    attributes: Value,
    object: Value,
    old: Value,
    user: User,
}

impl Review {
    /// Reads the `request` of an AdmissionReview; or says what is wrong with it.
    pub fn new(mut attributes: Value) -> Result<Review, &'static str> {
        let [object, old] = ["object", "oldObject"].map(|field| attributes.remove(field).unwrap_or_default());
        let is_object = |value: &Value| value.as_map().is_some();
        match attributes["operation"].str() {
            _ if attributes["uid"].str().is_empty() => return Err("request.uid is missing"),
            _ if attributes["kind"]["kind"].str().is_empty() => return Err("request.kind is missing"),
            "CREATE" | "UPDATE" if !is_object(&object) => return Err("request.object is no object"),
            "UPDATE" if !is_object(&old) => return Err("request.oldObject is no object"),
            "CREATE" if !old.is_null() => return Err("a CREATE has no request.oldObject"),
            "CREATE" | "UPDATE" | "DELETE" | "CONNECT" => {}
            _ => return Err("request.operation is none of CREATE, UPDATE, DELETE and CONNECT"),
        }
        let info = &attributes["userInfo"];
        let user = User { name: info["username"].text(), groups: info["groups"].strs().map(Text::from).collect() };
        Ok(Review { attributes, object, old, user })
    }

    /// Its fields, but for the objects.
    pub fn attributes(&self) -> &Value {
        &self.attributes
    }

    /// Runs the validators on the object as it came.
    pub fn validate(&self, cluster: &ApiServer) -> Trace {
        self.with_request(cluster, |request| {
            let mut chain = Chain::new(request, self.object.clone(), false);
            chain.validate(request, &cluster.policies().stages.validators);
            chain.validate(request, &cluster.webhooks().stages.validators);
            chain.finish()
        })
    }

    /// Runs the mutators. The edits hold on the object as it came, and leave alone what an update cannot change.
    pub fn mutate(&self, cluster: &ApiServer) -> (Trace, Vec<Edit>) {
        self.with_request(cluster, |request| {
            let mut chain = Chain::new(request, self.object.clone(), false);
            let mutators = [&cluster.policies().stages.mutators[..], &cluster.webhooks().stages.mutators];
            let can_change = matches!(request.operation_name(), "CREATE" | "UPDATE");
            if !can_change || mutators.iter().all(|stages| stages.is_empty()) || !decode(&mut chain, request) {
                return (chain.finish(), Vec::new());
            }
            let before = chain.object().clone();
            chain.mutate(request, &[], mutators);
            let mut wanted = lossless::carried(&self.object, &before, chain.object());
            if let Some(old) = request.old.filter(|_| request.is("", "Pod")) {
                wanted = update::permitted(&self.object, &wanted, old, request.subresource());
            }
            (chain.finish(), diff(&self.object, &wanted))
        })
    }

    /// The objects that an answer may rest on: the namespace, a pod's claims and the bindings' parameters.
    /// A key with no name stands for the objects of its kind in its namespace.
    pub fn lookups(&self, cluster: &ApiServer) -> Vec<ObjectKey> {
        self.with_request(cluster, |request| {
            let mut keys = parameters(request);
            if !request.namespace.is_empty() {
                keys.push(ObjectKey { kind: NAMESPACE, namespace: Text::default(), name: request.namespace.clone() });
            }
            let volumes = self.object["spec"]["volumes"].items().iter().filter(|_| request.creates_pod());
            let claims = volumes.map(|volume| volume["persistentVolumeClaim"]["claimName"].text());
            let key = |name| ObjectKey { kind: CLAIM, namespace: request.namespace.clone(), name };
            keys.extend(claims.filter(|name| !name.is_empty()).map(key));
            keys.sort();
            keys.dedup();
            keys
        })
    }

    fn with_request<T>(&self, cluster: &ApiServer, work: impl FnOnce(&Request) -> T) -> T {
        let fields = &self.attributes;
        let [group, version, kind] = ["group", "version", "kind"].map(|field| fields["kind"][field].text());
        let gvk = Gvk { group, version, kind };
        // A request for a Namespace names it as its own namespace.
        let namespace = if gvk.is("", "Namespace") { Text::default() } else { fields["namespace"].text() };
        let plural = fields["resource"]["resource"].as_str().map(Text::from);
        let plural = plural.unwrap_or_else(|| cluster.resource_of(&self.object).plural);
        work(&Request {
            cluster,
            server: &cluster.state,
            resource: &Resource { gvk, plural, namespaced: !namespace.is_empty() },
            namespace,
            name: fields["name"].text(),
            user: &self.user,
            old: Some(&self.old).filter(|old| !old.is_null()),
            sent: &self.object,
            after: &[],
            owners: &[],
            shared: &[],
            review: Some(fields),
        })
    }
}

/// Decodes and defaults the object, as happens after each mutation, so that the patch holds only the mutators' changes.
fn decode(chain: &mut Chain, request: &Request) -> bool {
    match request.recode(chain.object().clone()) {
        Ok(object) => {
            chain.decoded(object);
            chain.apply_defaults(request);
            true
        }
        Err(error) => {
            let status = podfate_schema::type_refusal(&request.resource.gvk, &error);
            let finding = Finding::error(Id::InvalidObject, error.explanation);
            chain.check(SERVER, request, |_, _| Err(Stop::refused(status, [finding])));
            false
        }
    }
}

/// Each admission policy of the cluster, with its bindings.
pub fn policies(cluster: &Cluster) -> impl Iterator<Item = (&Value, impl Iterator<Item = &Value>)> {
    let families = [
        ("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"),
        ("MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"),
    ];
    families.into_iter().flat_map(move |(policy, binding)| {
        let bindings = cluster.all(&GroupKind::new(POLICIES, binding));
        cluster.all(&GroupKind::new(POLICIES, policy)).iter().map(move |policy| {
            (policy, bindings.iter().filter(move |binding| binding["spec"]["policyName"] == policy.name()))
        })
    })
}

fn parameters(request: &Request) -> Vec<ObjectKey> {
    let mut keys = Vec::new();
    for (policy, bindings) in policies(request.cluster) {
        let spec = &policy["spec"];
        if !spec.has("paramKind")
            || Rules::new(&spec["matchConstraints"]["resourceRules"], true).matches(request) == Match::No
        {
            continue;
        }
        for reference in bindings.filter_map(|binding| binding["spec"].get("paramRef")) {
            let namespace = Some(reference["namespace"].text()).filter(|namespace| !namespace.is_empty());
            keys.push(ObjectKey {
                kind: Gvk::of(&spec["paramKind"]).group_kind(),
                namespace: namespace.unwrap_or_else(|| request.namespace.clone()),
                name: reference["name"].text(),
            });
        }
    }
    keys
}
