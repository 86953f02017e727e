//! The variables that expressions get for a request (`newActivation`, apiserver/admission/plugin/cel/activation.go).

use std::sync::LazyLock;

use podfate_cel::{AccessCheck, Authorizer, Decision, Env, Host, Redaction, Run, Type, Val};
use podfate_cluster::{REDACTED, User, redaction};
use podfate_data::{Gvk, Text, Value, map};

use super::unseen::{Forecast, Unseen};
use super::{Expression, Scope};
use crate::matching::namespace_of;
use crate::rbac;
use crate::stage::{Notes, Request};

/// Positions among the inputs.
const OBJECT: usize = 0;
const OLD_OBJECT: usize = 1;
const PARAMS: usize = 2;
const REQUEST: usize = 3;
const NAMESPACE: usize = 4;
const AUTHORIZER: usize = 5;
const REQUEST_RESOURCE: usize = 6;

static DECLARED: LazyLock<[(&str, Type); 7]> = LazyLock::new(|| {
    [
        ("object", Type::Dyn),
        ("oldObject", Type::Dyn),
        ("params", Type::Dyn),
        ("request", request_type()),
        ("namespaceObject", namespace_type()),
        ("authorizer", Type::AUTHORIZER),
        ("authorizer.requestResource", Type::RESOURCE_CHECK),
    ]
});

/// `params` is the name and the type of that input.
pub(super) fn declare(env: Env, params: &(&str, Type)) -> Env {
    let inputs = DECLARED.iter().enumerate().map(|(position, input)| if position == PARAMS { params } else { input });
    inputs.fold(env, |env, (name, declared)| env.input(name, declared.clone()))
}

/// An object type with some strings and some other fields.
fn record<const N: usize>(name: &str, strings: &'static str, others: [(&str, Type); N]) -> Type {
    let strings = strings.split_whitespace().map(|field| (field, Type::String));
    Type::object(&format!("kubernetes.{name}"), strings.chain(others))
}

fn request_type() -> Type {
    let kind = record("GroupVersionKind", "group version kind", []);
    let resource = record("GroupVersionResource", "group version resource", []);
    let strings = Type::list(Type::String);
    let user = [("groups", strings.clone()), ("extra", Type::map(Type::String, strings))];
    let fields = [
        ("kind", kind.clone()),
        ("requestKind", kind),
        ("resource", resource.clone()),
        ("requestResource", resource),
        ("userInfo", record("UserInfo", "username uid", user)),
        ("dryRun", Type::Bool),
        ("options", Type::Dyn),
    ];
    record("AdmissionRequest", "subResource requestSubResource name namespace operation", fields)
}

fn namespace_type() -> Type {
    let (finalizers, pairs) = (("finalizers", Type::list(Type::String)), Type::map(Type::String, Type::String));
    let metadata = [
        ("labels", pairs.clone()),
        ("annotations", pairs),
        ("creationTimestamp", Type::Timestamp),
        ("deletionTimestamp", Type::Timestamp),
        ("deletionGracePeriodSeconds", Type::Int),
        ("generation", Type::Int),
        finalizers.clone(),
    ];
    let condition =
        record("NamespaceCondition", "status type message reason", [("lastTransitionTime", Type::Timestamp)]);
    let fields = [
        ("metadata", record("NamespaceMetadata", "name generateName namespace UID resourceVersion", metadata)),
        ("spec", record("NamespaceSpec", "", [finalizers])),
        ("status", record("NamespaceStatus", "phase", [("conditions", Type::list(condition))])),
    ];
    record("Namespace", "", fields)
}

/// The values of `object`, `params` and the rest, for one request.
#[derive(Clone)]
pub struct Inputs<'a> {
    pub(super) object: Value,
    values: [Val; 7],
    access: Option<Access<'a>>,
    host: Option<&'a dyn Host>,
    redaction: Option<Redaction>,
    unseen: Unseen,
}

impl<'a> Inputs<'a> {
    /// What `expressions` read of `request`; the rest is not built.
    pub fn new<'e>(
        request: &'a Request<'a>,
        object: &Value,
        expressions: impl Iterator<Item = &'e Expression>,
        notes: &mut Notes,
    ) -> Inputs<'a> {
        let (read, unseen) = expressions.fold((0, Unseen::default()), |(read, unseen), expression| {
            (read | expression.program.inputs_read(), unseen.or(expression.unseen))
        });
        let reads = |position: usize| (read >> position) & 1 == 1;
        let mut inputs = Inputs::without_authorizer(
            object,
            request.old.unwrap_or(Value::null()),
            &if reads(REQUEST) { request.to_value() } else { Value::Null },
            &if reads(NAMESPACE) { namespace_object(request, notes) } else { Value::Null },
            request.may_hold_markers(),
        );
        if reads(AUTHORIZER) || reads(REQUEST_RESOURCE) {
            inputs.values[AUTHORIZER] = Val::authorizer();
            inputs.values[REQUEST_RESOURCE] = Val::resource_check(AccessCheck {
                group: request.resource.gvk.group.clone(),
                resource: request.resource.plural.clone(),
                subresource: request.subresource().into(),
                namespace: request.admission_namespace().into(),
                name: request.name.clone(),
                ..AccessCheck::default()
            });
            inputs.access = Some(Access(request));
        }
        if unseen != Unseen::default() {
            notes.reads_dry_run |= unseen.dry_run && reads(REQUEST);
            inputs.supply(unseen, Forecast::of(request));
        }
        inputs
    }

    /// With what `expressions` read of that which a server adds to a forecast's request.
    #[must_use]
    pub fn foreseen<'e>(
        mut self,
        forecast: Option<Forecast>,
        expressions: impl Iterator<Item = &'e Expression>,
    ) -> Inputs<'a> {
        let unseen = expressions.fold(Unseen::default(), |unseen, expression| unseen.or(expression.unseen));
        self.supply(unseen, forecast.filter(|_| unseen != Unseen::default()));
        self
    }

    fn supply(&mut self, unseen: Unseen, forecast: Option<Forecast>) {
        let Some(unseen) = forecast.map(|forecast| unseen.within(forecast)) else { return };
        let [old, request] = [OLD_OBJECT, REQUEST].map(|position| self.values[position].to_json().unwrap_or_default());
        self.values[OBJECT] = unseen.object(&self.object);
        self.values[OLD_OBJECT] = unseen.object(&old);
        self.values[REQUEST] = unseen.request(&request);
        (self.unseen, self.redaction) = (unseen, unseen.redaction(self.redaction));
    }

    /// Inputs without an `authorizer`. `is_redacted` if they may hold a snapshot's markers.
    pub fn plain(object: &Value, old: &Value, request: &Value, namespace: &Value, is_redacted: bool) -> Inputs<'a> {
        let mut inputs = Inputs::without_authorizer(object, old, request, namespace, is_redacted);
        inputs.values[AUTHORIZER..].fill(Val::Unknown("there is no authorizer to ask".into()));
        inputs
    }

    fn without_authorizer(
        object: &Value,
        old: &Value,
        request: &Value,
        namespace: &Value,
        is_redacted: bool,
    ) -> Inputs<'a> {
        let values = [object.into(), old.into(), Val::Null, request.into(), namespace.into(), Val::Null, Val::Null];
        let redaction =
            is_redacted.then_some(Redaction { marker: REDACTED, stand_in: redaction::STAND_IN, why: redaction::WHY });
        Inputs { object: object.clone(), values, access: None, host: None, redaction, unseen: Unseen::default() }
    }

    /// With `params`.
    #[must_use]
    pub fn with_params(mut self, params: &Value) -> Inputs<'a> {
        self.values[PARAMS] = self.unseen.object(params);
        self
    }

    /// With what answers the functions of a product's library.
    #[must_use]
    pub fn with_host(self, host: &'a dyn Host) -> Inputs<'a> {
        Inputs { host: Some(host), ..self }
    }

    pub(super) fn with_object(mut self, object: Value) -> Inputs<'a> {
        self.values[OBJECT] = self.unseen.object(&object);
        Inputs { object, ..self }
    }

    /// With the objects in another version of their kind, which differs in nothing but its name.
    pub(super) fn in_version(mut self, request: &Request, version: Option<&Text>) -> Inputs<'a> {
        let Some(version) = version else { return self };
        let api_version = Gvk { version: version.clone(), ..request.resource.gvk.clone() }.api_version();
        let renamed = |mut object: Value| {
            object.set("apiVersion", api_version.as_str());
            object
        };
        let mut attributes = request.to_value();
        for field in ["kind", "resource"] {
            attributes.entry(field).set("version", version);
        }
        self.values[OBJECT] = self.unseen.object(&renamed(self.object.clone()));
        self.values[OLD_OBJECT] = request.old.map_or(Val::Null, |old| self.unseen.object(&renamed(old.clone())));
        self.values[REQUEST] = self.unseen.request(&attributes);
        self
    }

    /// As match conditions get them: servers give those no `namespaceObject`.
    pub(super) fn for_conditions(&self) -> Inputs<'a> {
        let mut inputs = self.clone();
        inputs.values[NAMESPACE] = Val::Null;
        inputs
    }

    /// Starts evaluating expressions of `scope`.
    pub fn run<'r>(&'r self, scope: &'r Scope) -> Run<'r> {
        let run = self.run_unauthorized(scope);
        if let Some(access) = &self.access { run.with_authorizer(access) } else { run }
    }

    pub(super) fn run_unauthorized<'r>(&'r self, scope: &'r Scope) -> Run<'r> {
        scope.env.run(&self.values).with_redaction(self.redaction).with_host(self.host)
    }
}

/// The request's Namespace, with the fields that kube-apiserver adds when it stores one.
fn namespace_object(request: &Request, notes: &mut Notes) -> Value {
    let mut namespace = namespace_of(request, notes);
    if !namespace.is_null() {
        let phase = if namespace["metadata"].has("deletionTimestamp") { "Terminating" } else { "Active" };
        namespace.entry("status").set_default("phase", phase);
        namespace.entry("metadata").set_default("creationTimestamp", &request.cluster.settings().now);
        if namespace["spec"].is_empty() {
            namespace.set("spec", map! { "finalizers" => vec![Value::from("kubernetes")] });
        }
    }
    namespace
}

/// Answers `authorizer` from the cluster's RBAC.
#[derive(Clone)]
struct Access<'a>(&'a Request<'a>);

impl Authorizer for Access<'_> {
    fn decide(&self, check: &AccessCheck) -> Result<Decision, String> {
        let account = check.service_account.as_ref().map(|(namespace, name)| User::service_account(namespace, name));
        let user = account.as_ref().unwrap_or(self.0.user);
        let access = rbac::Access {
            verb: &check.verb,
            group: &check.group,
            resource: &check.resource,
            subresource: &check.subresource,
            namespace: &check.namespace,
            name: &check.name,
            path: check.path.as_deref(),
        };
        match self.0.server.rbac.decide(self.0.cluster, user, &access) {
            rbac::Decision::Allowed(reason) => Ok(Decision { allowed: true, reason: reason.into() }),
            rbac::Decision::Denied(reason) => match crate::authorization::other_authorizer(self.0.cluster, user) {
                Some(cloud) => Err(format!("the authorizer of {cloud} may allow {} more than RBAC does", user.name)),
                None => Ok(Decision { allowed: false, reason: reason.into() }),
            },
            rbac::Decision::Unknown => Err(format!("the given RBAC does not settle what {} may do", user.name)),
        }
    }
}
