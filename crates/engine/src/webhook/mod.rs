//! Admission webhooks. A call, a recorded reply and an in-process model all answer through [`Webhook`].

mod endpoint;
mod failure;
mod stage;
pub mod wire;

use podfate_data::{GroupKind, Status, Value};

pub use endpoint::Endpoint;
pub use failure::{Failure, Fault};
use stage::Hook;

use crate::cluster::Prepared;
use crate::stage::{Notes, Request};
use crate::{Cluster, Finding, models};

/// The MutatingWebhookConfiguration kind.
pub const MUTATING: GroupKind = GroupKind::new("admissionregistration.k8s.io", "MutatingWebhookConfiguration");
/// The ValidatingWebhookConfiguration kind.
pub const VALIDATING: GroupKind = GroupKind::new("admissionregistration.k8s.io", "ValidatingWebhookConfiguration");

/// Whatever answers for one webhook.
pub trait Webhook: Send + Sync {
    /// Its answer to a request that its configuration matches.
    fn review(&self, request: &Request, object: &Value, notes: &mut Notes) -> Result<Reply, Failure>;
}

/// The way from the engine to webhooks outside it.
pub trait Connector: Send + Sync {
    /// What answers for `endpoint`, if anything may.
    fn connect(&self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>>;
}

/// A webhook's answer. The default allows the request as it is.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// Its status, if it refuses, in its own words: without the prefix that the server adds.
    pub denial: Option<Status>,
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
    /// A patch that cannot be read, and why. Before 1.32 no failure policy excuses that.
    Undecodable(String),
}

/// Every webhook of the cluster, in the order in which the server calls them: mutating ones first.
pub fn endpoints(cluster: &Cluster) -> impl Iterator<Item = Endpoint> {
    let configurations = cluster.all(&MUTATING).iter().chain(cluster.all(&VALIDATING));
    configurations.flat_map(|configuration| Endpoint::all_in(configuration, cluster))
}

pub(crate) fn prepare(cluster: &Cluster) -> Prepared {
    let mut models = models::Models::new(cluster);
    let mut prepared = Prepared::default();
    for endpoint in endpoints(cluster) {
        let connected = cluster.settings().connector.as_ref().and_then(|connector| connector.connect(&endpoint));
        let model = models.model_for(&endpoint);
        add(&mut prepared, cluster, endpoint, connected.or(model));
    }
    let (unconfigured, defects) = models.finish();
    for (endpoint, model) in unconfigured {
        add(&mut prepared, cluster, endpoint, Some(model));
    }
    prepared.defects.extend(defects);
    prepared
}

fn add(prepared: &mut Prepared, cluster: &Cluster, endpoint: Endpoint, webhook: Option<Box<dyn Webhook>>) {
    let mutating = endpoint.is_mutating();
    match Hook::new(cluster, endpoint, webhook) {
        Ok(hook) if mutating => prepared.stages.mutators.push(Box::new(hook)),
        Ok(hook) => prepared.stages.validators.push(Box::new(hook)),
        Err(defect) => prepared.defects.push(defect),
    }
}
