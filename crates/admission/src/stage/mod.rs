//! The interface of plugins, policies and webhooks. The driver, `request`, owns their order and failure policies.

mod notes;

use std::fmt::Display;

use podfate_cluster::{Cluster, Defect, PodSet, User};
use podfate_data::{Resource, Status, Text, Value, map};
use podfate_finding::{AssumePass, Finding};
use podfate_schema::{DecodeError, Decoded};

use crate::plugin_settings::PluginSettings;
use crate::rbac;
pub use notes::{Notes, Passed, Reading};

/// What a request does.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum Operation {
    Create,
    Update,
}

impl Operation {
    /// `CREATE` or `UPDATE`.
    pub fn name(self) -> &'static str {
        match self {
            Operation::Create => "CREATE",
            Operation::Update => "UPDATE",
        }
    }

    /// The verb that RBAC sees.
    pub fn verb(self) -> &'static str {
        match self {
            Operation::Create => "create",
            Operation::Update => "update",
        }
    }
}

/// What the stages of one API server share.
pub struct ServerState {
    /// The admission plugins that are on.
    pub plugins: Vec<&'static str>,
    /// What counts as passing where it cannot be evaluated.
    pub assume_pass: AssumePass,
    /// Who may do what.
    pub rbac: rbac::Index,
    /// How an added plugin changes what Pod Security sees.
    pub pod_security: Option<Box<dyn PodSecurityPatch>>,
    /// Pod Security's defaults and exemptions, if they were given.
    pub pod_security_configuration: Option<PodSecurityConfiguration>,
    /// The other plugins' configuration.
    pub plugin_settings: PluginSettings,
}

/// Everything about a request but its object.
#[derive(Clone)]
pub struct Request<'a> {
    /// The cluster that gets it.
    pub cluster: &'a Cluster,
    /// The API server that handles it.
    pub server: &'a ServerState,
    /// What is created or updated.
    pub resource: &'a Resource,
    /// Empty for a cluster-scoped object.
    pub namespace: Text,
    /// Empty while mutators see an object that has only `generateName`.
    pub name: Text,
    /// Who sends it.
    pub user: &'a User,
    /// The stored object, for an update.
    pub old: Option<&'a Value>,
    /// The object before decoding, which drops the empty lists and maps that a few plugins tell from absent ones.
    pub sent: &'a Value,
    /// The pods that have ended by the time that it is sent, though the cluster still counts them.
    pub after: &'a [PodSet],
    /// The objects that lead to it, from its owner upwards. The cluster need not hold them yet.
    pub owners: &'a [Value],
    /// What the workload's operator has created by then, as in [`PodSet::shared`]. The cluster need not hold it yet.
    pub shared: &'a [Value],
    /// The `AdmissionRequest`, if a real server sent one. Only that can be about a subresource or another operation.
    pub review: Option<&'a Value>,
}

impl Request<'_> {
    /// Whether it creates or updates.
    pub fn operation(&self) -> Operation {
        if self.old.is_some() { Operation::Update } else { Operation::Create }
    }

    /// Whether its objects may hold the markers of [`podfate_cluster::redaction`].
    pub fn may_hold_markers(&self) -> bool {
        self.cluster.settings().redacted || may_be_operators(self.owners)
    }

    /// The operation that rules see, which in a review may be `DELETE` or `CONNECT` too.
    pub fn operation_name(&self) -> &str {
        self.review.map_or(self.operation().name(), |review| review["operation"].str())
    }

    /// Such as `binding`; empty for the resource itself.
    pub fn subresource(&self) -> &str {
        self.review.map_or("", |review| review["subResource"].str())
    }

    /// The group and version that rules see. The kind of a subresource, such as Scale, may lie in another.
    pub fn route(&self) -> (&str, &str) {
        match self.review.and_then(|review| review.get("resource")) {
            Some(resource) => (resource["group"].str(), resource["version"].str()),
            None => (&self.resource.gvk.group, &self.resource.gvk.version),
        }
    }

    /// Whether it is about `kind` in `group`.
    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.resource.gvk.is(group, kind)
    }

    /// Whether it creates a pod.
    pub fn creates_pod(&self) -> bool {
        self.old.is_none() && self.is("", "Pod")
    }

    /// `object` as the server decodes it.
    pub(crate) fn decode(&self, object: Value) -> Result<Decoded, DecodeError> {
        let gvk = &self.resource.gvk;
        if let Some(custom) = self.cluster.custom(gvk) {
            return custom.decode(object);
        }
        let decoded = podfate_schema::decode(object, gvk, self.cluster.release())?;
        let Some((pointer, message)) = podfate_registry::conversion_error(gvk, &decoded.object) else {
            return Ok(decoded);
        };
        let explanation = format!("{} must be a whole number", pointer.to_field_path());
        Err(DecodeError { message, pointer, explanation })
    }

    /// `object` as the server reads it again after a patch: unknown fields are dropped in silence.
    pub fn recode(&self, object: Value) -> Result<Value, DecodeError> {
        Ok(self.decode(object)?.object)
    }

    /// The 403 with which admission refuses `object`.
    #[cold]
    pub fn forbidden(&self, object: &Value, why: impl Display) -> Status {
        let names = [&self.name, object.name(), object["metadata"]["generateName"].str()];
        Status::forbidden(self.resource, names.into_iter().find(|name| !name.is_empty()).unwrap_or("Unknown"), why)
    }

    /// The namespace in the admission attributes, which for a Namespace is its own name.
    pub fn admission_namespace(&self) -> &str {
        if self.is("", "Namespace") { &self.name } else { &self.namespace }
    }

    /// The `AdmissionRequest` without its `uid` and objects, as a real apply would make it; or the review.
    pub fn to_value(&self) -> Value {
        if let Some(review) = self.review {
            return review.clone();
        }
        let gvk = &self.resource.gvk;
        let kind = map! { "group" => &gvk.group, "version" => &gvk.version, "kind" => &gvk.kind };
        let resource = map! { "group" => &gvk.group, "version" => &gvk.version, "resource" => &self.resource.plural };
        let options = if self.old.is_some() { "UpdateOptions" } else { "CreateOptions" };
        let mut request = map! {
            "dryRun" => false,
            "kind" => &kind,
            "operation" => self.operation().name(),
            "options" => map! { "apiVersion" => "meta.k8s.io/v1", "kind" => options },
            "requestKind" => kind,
            "requestResource" => &resource,
            "resource" => resource,
            "userInfo" => self.user.to_value(),
        };
        for (field, text) in [("name", self.name.as_str()), ("namespace", self.admission_namespace())] {
            if !text.is_empty() {
                request.set(field, text);
            }
        }
        request
    }
}

/// Whether an object with these `owners` may be made by an operator, and so hold stand-ins.
pub(crate) fn may_be_operators(owners: &[Value]) -> bool {
    owners.last().is_some_and(|workload| !matches!(workload["apiVersion"].str(), "apps/v1" | "batch/v1" | "v1"))
}

/// A refusal, as the API's status and as findings.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// What the server sends.
    pub status: Status,
    /// Why: at least one error.
    pub findings: Vec<Finding>,
}

/// Why a stage does not simply let the request through.
#[derive(Clone, Debug)]
pub enum Stop {
    /// It denies the request.
    Refused(Box<Refusal>),
    /// It fails, as it would in the cluster. Its failure policy decides.
    Malfunction {
        /// What happens if it fails closed.
        closed: Box<Refusal>,
        /// What to report if it fails open.
        open: Box<Finding>,
    },
    /// podfate cannot tell what it does. This never goes through a failure policy.
    Unknown(Box<Finding>),
}

impl Stop {
    /// A refusal.
    #[cold]
    pub fn refused(status: Status, findings: impl IntoIterator<Item = Finding>) -> Stop {
        Stop::Refused(Box::new(Refusal { status, findings: findings.into_iter().collect() }))
    }

    /// A malfunction: refused with `status` and the error `closed`, or skipped with the warning `open`.
    #[cold]
    pub fn malfunction(status: Status, closed: Finding, open: Finding) -> Stop {
        Stop::Malfunction { closed: Box::new(Refusal { status, findings: vec![closed] }), open: Box::new(open) }
    }

    /// A gap in what podfate knows, with the warning that names it.
    #[cold]
    pub fn unknown(finding: Finding) -> Stop {
        Stop::Unknown(Box::new(finding))
    }
}

/// `Ok` lets the request go on.
pub type Outcome<T = ()> = Result<T, Stop>;

/// A plugin, policy or webhook, prepared once for its cluster.
pub trait Stage: Send + Sync {
    /// Its name in reports.
    fn actor(&self) -> &str;

    /// Whether it is invoked for this request.
    fn applies(&self, _request: &Request, _object: &Value, _notes: &mut Notes) -> Outcome<bool> {
        Ok(true)
    }

    /// False only if it is never invoked for an update.
    fn may_see_updates(&self) -> bool {
        true
    }

    /// Whether a malfunction is skipped (`failurePolicy: Ignore`).
    fn fails_open(&self) -> bool {
        false
    }
}

/// A stage that may change the object. If it stops the request, the driver takes its changes back.
pub trait Mutator: Stage {
    /// Whether it takes part in a pass. kube-apiserver matches all policies before any of them changes the object.
    fn selected(&self, _request: &Request, _object: &Value, _notes: &mut Notes) -> bool {
        true
    }

    /// Changes `object`. After a policy or webhook, the driver applies defaults again.
    fn mutate(&self, request: &Request, object: &mut Value, notes: &mut Notes) -> Outcome;

    /// Its invocations for a request, if a server makes them in no fixed order.
    fn invocations(&self, _request: &Request) -> Vec<Box<dyn Mutator>> {
        Vec::new()
    }

    /// Whether a policy or webhook runs again after a later change (`reinvocationPolicy: IfNeeded`).
    /// Built-in plugins always do.
    fn reinvoked(&self) -> bool {
        false
    }
}

/// A stage that only reads the object.
pub trait Validator: Stage {
    /// Judges `object`.
    fn validate(&self, request: &Request, object: &Value, notes: &mut Notes) -> Outcome;
}

/// The configuration of Pod Security with which kube-apiserver starts.
#[derive(Clone, Debug)]
pub struct PodSecurityConfiguration {
    /// A namespace whose labels say what the defaults say.
    pub(crate) defaults: Value,
    pub(crate) exemptions: Value,
}

/// What a distribution puts before Pod Security, in place of the stored namespace and the pod as it was sent.
pub trait PodSecurityPatch: Send + Sync {
    /// Gives the request's `namespace`, which is null if it was not given, the labels that controllers keep on it.
    fn label(&self, request: &Request, pod: &Value, namespace: &mut Value);

    /// What the plugin would make of a template's pod, or of a pod that it has refused.
    fn foresee(&self, request: &Request, pod: &Value) -> Option<Foreseen>;
}

/// A pod with a plugin's defaults.
pub struct Foreseen {
    /// The pod.
    pub pod: Value,
    /// Whether the plugin admits it. If not, it gets these defaults once the refusal is mended.
    pub is_admitted: bool,
}

/// The stages of one family, each list in the order in which it runs.
#[derive(Default)]
pub struct Stages {
    /// Those that may change the object.
    pub mutators: Vec<Box<dyn Mutator>>,
    /// Those that only read it.
    pub validators: Vec<Box<dyn Validator>>,
}

impl Stages {
    /// False only if none of them is ever invoked for an update.
    pub fn may_see_updates(&self) -> bool {
        self.mutators.iter().any(|it| it.may_see_updates()) || self.validators.iter().any(|it| it.may_see_updates())
    }
}

/// Stages built from the cluster's objects, and the objects that could not be used.
#[derive(Default)]
pub struct Prepared {
    /// The stages.
    pub stages: Stages,
    /// What could not be used.
    pub defects: Vec<Defect>,
}
