//! Istio's sidecar injector. Upstream files are named by their path in istio/istio, of which 1.19.0 to 1.30.3 were read.
//!
//! podfate runs no Go template. It knows what the released ones make, and any other is a gap.

mod advice;
mod annotations;
mod injection;
mod injector;
mod merge;
mod overlay;
mod proxy;
mod proxy_config;
mod rewrite;
mod settings;
mod snapshot;
mod stock;
mod template;
mod variables;
mod volumes;

use std::collections::HashMap;
use std::sync::Arc;

use podfate_admission::stage::{Notes, Request};
use podfate_admission::webhook::{self, Endpoint, Failure, Provider, Reply, Webhook};
use podfate_cluster::{Cluster, KindInfo};
use podfate_data::{Text, Value};
use podfate_finding::{ASK_LIVE, Finding, Id};

use crate::addon::{Addon, Extensions};
use injector::Injector;
pub use snapshot::essentials;

const PROXY: &str = "istio-proxy";
/// It sets up the redirection of the pod's traffic, as root.
const INIT: &str = "istio-init";
/// It takes the place of [`INIT`] where the CNI plugin does that.
const VALIDATION: &str = "istio-validation";
/// The annotation that lists what was injected.
const STATUS: &str = "sidecar.istio.io/status";
const WEBHOOK: &str = "sidecar-injector.istio.io";
/// The name of the injector's ConfigMap and webhook configuration, before any revision.
const INJECTOR: &str = "istio-sidecar-injector";

pub(crate) struct Istio;

impl Addon for Istio {
    fn kinds(&self) -> &'static [KindInfo] {
        &proxy_config::KINDS
    }

    fn register(&self, cluster: &Cluster, into: &mut Extensions) {
        let (mut injectors, implied) = (HashMap::new(), stock::implied(cluster));
        for plane in
            webhook::endpoints(cluster).chain(implied.clone()).filter_map(|endpoint| ControlPlane::behind(&endpoint))
        {
            injectors.entry(plane).or_insert_with_key(|plane| Arc::new(Injector::read(cluster, plane)));
        }
        if !injectors.is_empty() {
            into.webhooks.push(Box::new(Injectors { injectors, implied }));
            into.advisers.push(advice::advise);
        }
    }
}

/// One revision of istiod.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ControlPlane {
    namespace: Text,
    /// Empty for the default revision.
    revision: Text,
}

impl ControlPlane {
    /// The istiod that serves `endpoint`, if its name, Service and path are all those of Istio's chart.
    fn behind(endpoint: &Endpoint) -> Option<ControlPlane> {
        let (service, labels) = (&endpoint.client()["service"], endpoint.configuration.labels());
        let path = service["path"].str();
        if !endpoint.is_mutating()
            || !is_injector(endpoint.name())
            || path != "/inject" && !path.starts_with("/inject/")
        {
            return None;
        }
        let revision = match service["name"].str().strip_prefix("istiod")? {
            "" => "",
            tag if tag.starts_with("-revision-tag-") => labels["istio.io/rev"].as_str()?,
            rest => rest.strip_prefix('-')?,
        };
        let revision = if revision == "default" { "" } else { revision };
        Some(ControlPlane { namespace: service["namespace"].text(), revision: revision.into() })
    }

    /// The name of one of its objects.
    fn named(&self, stem: &str) -> String {
        if self.revision.is_empty() { stem.into() } else { format!("{stem}-{}", self.revision) }
    }

    fn revision(&self) -> &str {
        if self.revision.is_empty() { "default" } else { &self.revision }
    }

    /// The injector's ConfigMap, and the mesh's.
    fn config_maps(&self) -> [String; 2] {
        [INJECTOR, "istio"].map(|stem| self.named(stem))
    }
}

fn is_injector(webhook: &str) -> bool {
    webhook.strip_suffix(WEBHOOK).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
}

/// The namespaces and names of the ConfigMaps behind the webhooks of a MutatingWebhookConfiguration.
pub fn config_maps(configuration: &Value) -> impl Iterator<Item = (Text, String)> {
    let endpoint = |index| Endpoint { configuration: configuration.clone(), index, is_input: false };
    let planes =
        (0..configuration["webhooks"].items().len()).filter_map(move |index| ControlPlane::behind(&endpoint(index)));
    planes.flat_map(|plane| plane.config_maps().map(|name| (plane.namespace.clone(), name)))
}

/// Whether `name` is the ConfigMap with the mesh's root certificate, which istiod publishes in every namespace.
pub fn publishes(pod: &Value, name: &str) -> bool {
    let is_root = |volume: &Value| volume["name"] == volumes::ROOT_CERTIFICATE && volume["configMap"]["name"] == name;
    pod.annotations().has(STATUS) && pod["spec"]["volumes"].items().iter().any(is_root)
}

struct Injectors {
    /// Each injector, or why it is not known.
    injectors: HashMap<ControlPlane, Arc<Result<Injector, Box<Finding>>>>,
    implied: Vec<Endpoint>,
}

impl Injectors {
    fn model(&self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>> {
        let injector = self.injectors.get(&ControlPlane::behind(endpoint)?)?.clone();
        Some(Box::new(Model { injector, endpoint: endpoint.clone() }))
    }
}

impl Provider for Injectors {
    fn model_for(&mut self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>> {
        self.model(endpoint)
    }

    fn unconfigured(&self) -> Vec<(Endpoint, Box<dyn Webhook>)> {
        self.implied.iter().filter_map(|endpoint| Some((endpoint.clone(), self.model(endpoint)?))).collect()
    }
}

struct Model {
    injector: Arc<Result<Injector, Box<Finding>>>,
    endpoint: Endpoint,
}

impl Webhook for Model {
    fn review(&self, request: &Request, object: &Value, notes: &mut Notes) -> Result<Reply, Failure> {
        let path = self.endpoint.client()["service"]["path"].str();
        let reply = match &*self.injector {
            _ if !request.creates_pod() => Err(Box::new(gap("it is asked about something other than a new pod"))),
            Ok(injector) => injection::review(injector, path, request, object, notes),
            Err(gap) => Err(gap.clone()),
        };
        reply.map_err(|mut gap| {
            let (name, how) = (self.endpoint.name(), gap.help.take().unwrap_or_default());
            let finding = if gap.place.object.is_some() { *gap } else { gap.placed(self.endpoint.place("/name", "")) };
            Failure::unknown(finding.help(format!(
                "{how}{ASK_LIVE}To call it yourself, pass --webhook-url {name}=URL. To judge the pod without Istio, pass --assume-pass {name}."
            )))
        })
    }
}

fn gap(why: impl std::fmt::Display) -> Finding {
    Finding::gap(Id::WebhookNotEvaluated, format!("Istio's injector may change or refuse the pod, and {why}"))
}

/// A setting as Go's templates print it, since Helm's values give `true` and `"true"` alike.
fn printed(value: &Value) -> String {
    match value {
        Value::Null | Value::Str(_) => value.str().to_owned(),
        _ => value.to_string(),
    }
}

/// The map that a YAML or JSON text holds.
fn parsed(text: &str) -> Result<Value, String> {
    let documents = podfate_yaml::read(text).map_err(|error| error.message)?;
    match documents.into_iter().next().map(|document| document.value).unwrap_or_default() {
        value @ (Value::Null | Value::Map(_)) => Ok(value),
        _ => Err("it is not a map".into()),
    }
}
