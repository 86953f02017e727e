//! A binding's `params` (`CollectParams`, apiserver/admission/plugin/policy/generic/policy_dispatcher.go).

use podfate_cluster::{Cluster, Lookup, Serving, VALUES_LEFT_OUT, key};
use podfate_data::{Gvk, ObjectKey, Resource, Selector, Value, map};
use podfate_schema::Availability;

use crate::stage::{Notes, Reading, Request};

/// A policy's `paramKind`.
pub(super) struct ParamKind {
    resource: Resource,
    pub(super) served: bool,
}

/// Why a binding has no parameters to run with.
pub(super) enum NoParams {
    /// kube-apiserver would not find them, and gives this message.
    Misconfigured(&'static str),
    /// They were not given, but may exist.
    Unknown(String),
}

impl ParamKind {
    pub(super) fn new(cluster: &Cluster, param_kind: &Value) -> ParamKind {
        let gvk = Gvk::of(param_kind);
        // Without a definition, an object of the kind shows whether it has a namespace.
        let metadata =
            cluster.all(&gvk.group_kind()).first().map_or_else(|| map! {}, |given| given["metadata"].clone());
        let mut sample = param_kind.clone();
        sample.set("metadata", metadata);
        let served = match cluster.serving(&gvk) {
            Serving::BuiltIn(Availability::Served(_)) | Serving::Assumed => true,
            Serving::BuiltIn(Availability::OffByDefault(_)) => cluster.switched_on(&gvk),
            Serving::Custom(_) => cluster.served_versions(&gvk.group_kind()).contains(&gvk.version),
            Serving::BuiltIn(_) | Serving::Missing => false,
        };
        ParamKind { resource: cluster.resource_of(&sample), served }
    }

    /// kube-apiserver's error for a `paramKind` that it does not serve.
    pub(super) fn not_found(&self) -> String {
        let Gvk { group, version, kind } = &self.resource.gvk;
        format!("failed to find resource referenced by paramKind: '{group}/{version}, Kind={kind}'")
    }

    /// The objects that `reference`, a `paramRef` with this `selector`, finds for a request.
    pub(super) fn find(
        &self,
        reference: &Value,
        selector: &Selector,
        request: &Request,
    ) -> Result<Vec<Value>, NoParams> {
        let (cluster, kind) = (request.cluster, self.resource.gvk.group_kind());
        let namespace = self.namespace(reference, request).map_err(NoParams::Misconfigured)?;
        let found: Vec<_> = match reference["name"].str() {
            "" => cluster
                .list(&kind, namespace)
                .iter()
                .filter(|param| selector.matches(param.labels()))
                .cloned()
                .collect(),
            name => cluster.get(&kind, namespace, name).present().into_iter().collect(),
        };
        if let Some(emptied) = found.iter().find(|param| param.annotations().has(VALUES_LEFT_OUT)) {
            return Err(NoParams::Unknown(format!("the values of its {} {} were left out", kind.kind, emptied.name())));
        }
        if found.is_empty() && !cluster.knows_all(&kind) {
            return Err(NoParams::Unknown(format!("its parameters are in a {} that was not given", kind.kind)));
        }
        if found.is_empty() && reference["parameterNotFoundAction"] != "Allow" {
            let why = "no params found for policy binding with `Deny` parameterNotFoundAction";
            return Err(NoParams::Misconfigured(why));
        }
        Ok(found)
    }

    /// The object that `reference` names, if it was not given and may exist.
    pub(super) fn not_given(&self, reference: &Value, request: &Request) -> Option<ObjectKey> {
        let (kind, namespace) = (self.resource.gvk.group_kind(), self.namespace(reference, request).ok()?);
        let name = reference["name"].str();
        (request.cluster.get(&kind, namespace, name) == Lookup::Unknown).then(|| key(&kind, namespace, name))
    }

    fn namespace<'a>(&self, reference: &'a Value, request: &'a Request) -> Result<&'a str, &'static str> {
        match (self.resource.namespaced, reference["namespace"].str(), request.admission_namespace()) {
            (false, "", _) => Ok(""),
            (false, ..) => Err("paramRef.namespace must not be provided for a cluster-scoped `paramKind`"),
            (true, "", "") => {
                Err("cannot use namespaced paramRef in policy binding that matches cluster-scoped resources")
            }
            (true, "", namespace) | (true, namespace, _) => Ok(namespace),
        }
    }
}

/// Keeps params that are a Secret out of reports. Any others are part of the policy's rules.
pub(super) fn note_secret(params: &Value, notes: &mut Notes) {
    if params["kind"] == "Secret" {
        notes.read(Reading::Object(params.clone()));
    }
}
