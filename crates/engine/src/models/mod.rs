//! Well-known webhooks, evaluated in process.

pub mod gatekeeper;
mod kyverno;
mod pod_default;

use podfate_data::{GroupKind, Value, map};

use crate::cluster::{CRD, Defect};
use crate::stage::{Notes, Request};
use crate::webhook::{Endpoint, Failure, MUTATING, VALIDATING, Webhook};
use crate::{Cluster, Finding};

/// The models that a cluster's objects call for.
pub(crate) struct Models {
    products: [Box<dyn Product>; 3],
    defects: Vec<Defect>,
}

/// A model that runs although no configuration was given, with a configuration like the one that it installs.
pub(crate) type Unconfigured = (Endpoint, Box<dyn Webhook>);

/// Software that serves webhooks, as far as the cluster's objects show it.
trait Product {
    /// The model of `endpoint`, if it is one of this product's and enough is known.
    fn model_for(&mut self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>>;

    /// The models for the objects that no configured webhook sees to.
    fn unconfigured(&self) -> Vec<Unconfigured>;
}

impl Models {
    pub(crate) fn new(cluster: &Cluster) -> Models {
        let mut defects = Vec::new();
        let products: [Box<dyn Product>; 3] = [
            Box::new(pod_default::Kubeflow::new(cluster, &mut defects)),
            Box::new(gatekeeper::Installation::new(cluster, &mut defects)),
            Box::new(kyverno::Kyverno::new(cluster)),
        ];
        Models { products, defects }
    }

    /// The model of a configured webhook. It is asked once for each, even for one that is called instead.
    pub(crate) fn model_for(&mut self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>> {
        self.products.iter_mut().find_map(|product| product.model_for(endpoint))
    }

    /// The models that no configuration placed, and the objects that cannot work.
    pub(crate) fn finish(self) -> (Vec<Unconfigured>, Vec<Defect>) {
        (self.products.iter().flat_map(|product| product.unconfigured()).collect(), self.defects)
    }
}

/// A webhook that gets every request.
fn endpoint_for_all(name: &str, mutating: bool, namespace_selector: Value) -> Endpoint {
    let all = Value::from_iter(["*"]);
    let resources = Value::from_iter(["*/*"]);
    let rule = map! { "apiGroups" => &all, "apiVersions" => &all, "operations" => &all, "resources" => resources };
    let webhook = map! {
        "name" => name,
        "namespaceSelector" => namespace_selector,
        "rules" => vec![rule],
        "sideEffects" => "None",
    };
    let configuration = map! {
        "apiVersion" => "admissionregistration.k8s.io/v1",
        "kind" => if mutating { MUTATING.kind } else { VALIDATING.kind },
        "metadata" => map! { "name" => name },
        "webhooks" => vec![webhook],
    };
    Endpoint { configuration, index: 0, is_input: false }
}

/// Whether the cluster shows a product's installation, so that a webhook without a configuration is really off.
fn shows_installation(cluster: &Cluster, definition: &str, configurations: &GroupKind) -> bool {
    cluster.knows_all(configurations) && cluster.get(&CRD, "", definition).present().is_some()
}

fn is_served_at(endpoint: &Endpoint, path: &str) -> bool {
    endpoint.client()["service"]["path"] == path || endpoint.client()["url"].str().ends_with(path)
}

/// Leaves the verdict open for policies that were not evaluated. The driver takes one gap, and `--assume-pass` of its
/// actor must not close the others.
fn leave_open(gaps: Vec<Finding>, request: &Request, notes: &mut Notes) -> Result<(), Failure> {
    let assumed = &request.cluster.settings().assume_pass;
    let mut open = Vec::new();
    for gap in gaps {
        if assumed.iter().any(|name| *name == gap.actor) {
            notes.assume(format!("{} lets every request through unchanged", gap.actor));
        } else {
            open.push(gap);
        }
    }
    let last = open.pop();
    open.into_iter().for_each(|gap| notes.add(gap));
    last.map_or(Ok(()), |gap| Err(Failure::unknown(gap)))
}
