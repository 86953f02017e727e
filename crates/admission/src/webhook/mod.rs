//! Admission webhooks. A call, a recorded reply and an in-process model all answer through [`Webhook`].

mod endpoint;
mod failure;
mod stage;
pub mod typed;
pub mod wire;

use podfate_cluster::{Cluster, Defect};
use podfate_data::{GroupKind, Status, Value};
use podfate_finding::Finding;

use crate::stage::{Notes, Prepared, Request};
pub use endpoint::Endpoint;
pub use failure::Failure;
pub use podfate_finding::Fault;
use stage::Hook;
pub(crate) use stage::doubt_of_refusal;

/// The MutatingWebhookConfiguration kind.
pub const MUTATING: GroupKind = GroupKind::new("admissionregistration.k8s.io", "MutatingWebhookConfiguration");
/// The ValidatingWebhookConfiguration kind.
pub const VALIDATING: GroupKind = GroupKind::new("admissionregistration.k8s.io", "ValidatingWebhookConfiguration");

/// One webhook: the real one, its recorded replies, or a model.
pub trait Webhook: Send + Sync {
    /// Its answer to a request that its configuration matches.
    fn review(&self, request: &Request, object: &Value, notes: &mut Notes) -> Result<Reply, Failure>;

    /// Whether it is a model that reads a kind in each of its versions, so that the object needs no conversion.
    fn reads_every_version(&self) -> bool {
        false
    }
}

/// Calls or replays real webhooks.
pub trait Connector: Send + Sync {
    /// The webhook for `endpoint`, if the user allowed calling it or gave a recording.
    fn connect(&self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>>;

    /// Whether it is asked only for the webhooks that have no model.
    fn yields_to_models(&self) -> bool {
        false
    }
}

/// A product that serves webhooks, as far as the cluster's objects show it.
pub trait Provider {
    /// The model of `endpoint`, if it is one of this product's and enough is known. It is asked once for each.
    fn model_for(&mut self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>>;

    /// Models for the product's policies that no webhook in the cluster enforces, each with its stock configuration.
    fn unconfigured(&self) -> Vec<(Endpoint, Box<dyn Webhook>)>;

    /// Its objects that cannot work as written.
    fn defects(&self) -> &[Defect] {
        &[]
    }
}

/// A webhook's answer. The default allows the request as it is.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// Its status if it denies the request, without the prefix that kube-apiserver adds.
    pub denial: Option<Status>,
    /// Whether the denial comes from an admission policy that the product generates, and so gets no prefix.
    pub is_from_policy: bool,
    /// Its warnings.
    pub warnings: Vec<String>,
    /// What it does to the object.
    pub change: Change,
    /// Why it refuses, as errors. Only a model can tell; without any, the denial's message is reported.
    pub findings: Vec<Finding>,
}

/// What a mutating webhook does to the object.
#[derive(Clone, Debug, Default)]
pub enum Change {
    /// Nothing.
    #[default]
    None,
    /// The operations of a JSON Patch.
    Patch(Vec<Value>),
    /// The whole new object.
    Object(Value),
    /// A patch that cannot be decoded, and why. Before 1.32 the failure policy does not apply to that.
    Undecodable(String),
}

/// Every webhook of the cluster, in the order in which the server calls them: mutating ones first.
pub fn endpoints(cluster: &Cluster) -> impl Iterator<Item = Endpoint> {
    let configurations = cluster.all(&MUTATING).iter().chain(cluster.all(&VALIDATING));
    configurations.flat_map(|configuration| Endpoint::all_in(configuration, cluster))
}

/// The cluster's webhooks as stages. A call or a recording through `connector` comes before a provider's model.
pub(crate) fn prepare(
    cluster: &Cluster,
    mut providers: Vec<Box<dyn Provider>>,
    connector: Option<&dyn Connector>,
) -> Prepared {
    let answered = |endpoint: Endpoint| {
        let model = providers.iter_mut().find_map(|provider| provider.model_for(&endpoint));
        let connector = connector.filter(|connector| model.is_none() || !connector.yields_to_models());
        let remote = connector.and_then(|connector| connector.connect(&endpoint));
        (endpoint, remote, model)
    };
    let mut hooks: Vec<_> = endpoints(cluster).map(answered).collect();
    let unconfigured = providers.iter().flat_map(|provider| provider.unconfigured());
    hooks.extend(unconfigured.map(|(endpoint, model)| (endpoint, None, Some(model))));
    let mut prepared = Prepared::default();
    for (endpoint, remote, model) in hooks {
        let is_mutating = endpoint.is_mutating();
        match Hook::new(cluster, endpoint, remote, model, connector.is_some()) {
            Ok(hook) if is_mutating => prepared.stages.mutators.push(Box::new(hook)),
            Ok(hook) => prepared.stages.validators.push(Box::new(hook)),
            Err(defect) => prepared.defects.push(defect),
        }
    }
    prepared.defects.extend(providers.iter().flat_map(|provider| provider.defects()).cloned());
    prepared
}
