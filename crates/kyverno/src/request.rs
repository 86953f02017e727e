//! A request as rules see it (`NewPolicyContextFromAdmissionRequest`, pkg/engine/policycontext/policy_context.go).

use podfate_admission::stage;
use podfate_data::{GroupKind, Gvk, Resource, Text, Value, map};

use crate::halt::{Budget, Evaluated, Halt};

/// What rules can look up beside the request. An `Err` says why podfate cannot tell.
pub trait Surroundings {
    /// The Namespace of the request; null for a cluster-scoped object.
    fn namespace(&self) -> Value;

    /// The objects of a kind. An empty namespace or name stands for any.
    fn objects(&self, kind: &GroupKind, namespace: &str, name: &str) -> Result<Vec<Value>, String>;

    /// The resource with this name in URLs, if it is known.
    fn resource(&self, group: &str, plural: &str) -> Option<Resource>;

    /// The request that an API server sent, unless this is a test.
    fn admission(&self) -> Option<&stage::Request<'_>> {
        None
    }

    /// Takes the assumptions that reading the admission request made.
    fn keep(&self, _notes: stage::Notes) {}

    /// Takes what a rule has computed, so that reports can leave secrets out.
    fn read(&self, _reading: stage::Reading) {}

    /// Adds a test's values for one rule to `variables`.
    fn add_rule_values(&self, _policy: &str, _rule: &str, _variables: &mut Value) {}
}

/// Who sends a request.
#[derive(Clone, Debug, Default)]
pub struct Requester {
    /// As `userInfo` in an admission request: `username` and `groups`.
    pub user: Value,
    /// The Roles that are bound to the user, each as `NAMESPACE:NAME`.
    pub roles: Vec<Text>,
    /// The ClusterRoles that are bound to the user.
    pub cluster_roles: Vec<Text>,
    /// Whether there may be more roles, since the cluster's bindings were not given.
    pub may_have_more: bool,
}

impl Requester {
    pub(crate) fn add_to(&self, variables: &mut Value) {
        let account = self.user["username"].str().strip_prefix("system:serviceaccount:");
        let (namespace, name) = account.and_then(|account| account.split_once(':')).unwrap_or_default();
        variables.set("serviceAccountName", name);
        variables.set("serviceAccountNamespace", namespace);
        let request = variables.entry("request");
        request.set("userInfo", &self.user);
        for (field, roles) in [("roles", &self.roles), ("clusterRoles", &self.cluster_roles)] {
            if !roles.is_empty() {
                request.set(field, roles.iter().collect::<Value>());
            }
        }
    }
}

/// One request, for any number of policies.
#[derive(Clone)]
pub struct Request<'a> {
    /// Null for a deletion.
    pub(crate) object: Value,
    pub(crate) old: Value,
    /// The object before any policy changed it, from which Kyverno makes the variable `images`.
    pub(crate) entering: Value,
    pub(crate) operation: Text,
    pub(crate) gvk: Gvk,
    pub(crate) subresource: Text,
    pub(crate) requester: Option<Requester>,
    /// What expressions search.
    pub(crate) variables: Value,
    /// The registry of an image that names none; empty if it is left without one.
    pub(crate) default_registry: Text,
    pub(crate) surroundings: &'a dyn Surroundings,
    pub(crate) budget: Budget,
}

impl<'a> Request<'a> {
    /// The request that Kyverno's webhook gets for `object`.
    pub fn of_admission(
        admission: &stage::Request,
        object: &Value,
        requester: Requester,
        default_registry: &str,
        surroundings: &'a dyn Surroundings,
    ) -> Request<'a> {
        let old = admission.old.cloned().unwrap_or_default();
        let mut request = admission.to_value();
        request.set("object", object);
        request.set("oldObject", &old);
        request.set_default("uid", "00000000-0000-0000-0000-000000000000");
        let mut variables = map! { "request" => request };
        requester.add_to(&mut variables);
        Request {
            object: object.clone(),
            old,
            entering: object.clone(),
            operation: admission.operation_name().into(),
            gvk: admission.resource.gvk.clone(),
            subresource: admission.subresource().into(),
            requester: Some(requester),
            variables,
            default_registry: default_registry.into(),
            surroundings,
            budget: Budget::default(),
        }
    }

    /// The same request after a policy has changed its object.
    #[must_use]
    pub fn with_object(mut self, object: &Value) -> Request<'a> {
        self.variables.entry("request").set("object", object);
        Request { object: object.clone(), ..self }
    }

    /// The object, or the old one for a deletion.
    pub(crate) fn subject(&self) -> &Value {
        if self.object.is_null() { &self.old } else { &self.object }
    }

    pub(crate) fn is_deletion(&self) -> bool {
        self.operation == "DELETE"
    }

    pub(crate) fn is_test(&self) -> bool {
        self.surroundings.admission().is_none()
    }

    /// Halts at a `field` that a server would fill in, if podfate made the request up, as `check` does.
    pub(crate) fn refuse_unseen(&self, field: Option<&str>) -> Evaluated<()> {
        let Some(field) = field else { return Ok(()) };
        let is_lacking =
            |it: &stage::Request| it.review.is_none() && (field != "userInfo.extra" || !it.owners.is_empty());
        if self.surroundings.admission().is_some_and(is_lacking) {
            return Err(Halt::Unknown(format!("it reads {field}, which only a server fills in")));
        }
        Ok(())
    }

    /// Whether podfate read the cluster's objects itself, and kept only the parts that it knows a use for.
    pub(crate) fn is_trimmed(&self) -> bool {
        let settings = self.surroundings.admission().map(|admission| admission.cluster.settings());
        settings.is_some_and(|settings| settings.observed || settings.is_snapshot)
    }

    /// Whether its objects may hold a snapshot's markers, or an operator's stand-ins.
    pub(crate) fn is_redacted(&self) -> bool {
        self.surroundings.admission().is_some_and(|admission| admission.may_hold_markers())
    }
}
