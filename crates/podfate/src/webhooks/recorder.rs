//! Records a live cluster's webhooks. A dry run shows only what they did together, so each is asked by itself.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use podfate_admission::stage::{Notes, Request};
use podfate_admission::webhook::{Connector, Endpoint, Failure, Fault, Reply, Webhook, wire};
use podfate_cluster::Cluster;
use podfate_data::Value;
use podfate_finding::{Finding, Id};

use super::recording::Recording;
use super::route::Route;
use crate::live::Client;
use crate::live::backend::{self, Backend};

/// Calls the webhooks that have no model, and keeps their replies.
pub struct Recorder {
    client: Client,
    recording: Arc<Recording>,
}

impl Recorder {
    /// For a recording that will replace the one at `path`.
    pub fn new(client: Client, path: &Path) -> anyhow::Result<Recorder> {
        Ok(Recorder { client, recording: Arc::new(Recording::replacing(path)?) })
    }

    /// Writes the replies.
    pub fn save(&self, path: &Path) -> anyhow::Result<()> {
        self.recording.write(path)
    }
}

impl Connector for Recorder {
    fn connect(&self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>> {
        let (client, recording) = (self.client.clone(), Arc::clone(&self.recording));
        let asked = Asked { endpoint: endpoint.clone(), client, recording, route: OnceLock::new() };
        (endpoint.allows_dry_run() && !endpoint.is_input).then(|| Box::new(asked) as _)
    }

    fn yields_to_models(&self) -> bool {
        true
    }
}

struct Asked {
    endpoint: Endpoint,
    client: Client,
    recording: Arc<Recording>,
    /// It is opened for the first review, since most webhooks get none.
    route: OnceLock<Result<Route, String>>,
}

impl Asked {
    fn exchange(&self, cluster: &Cluster, review: &Value) -> Result<Value, Failure> {
        if self.endpoint.client().has("service")
            && let Backend::Missing(why) = backend::find(cluster, &self.endpoint)
        {
            return Err(Failure::call(Fault::Unreachable, format!("failed to call webhook: {why}")));
        }
        let unknown = |why: &str| {
            let message = format!("podfate could not call {}: {why}", self.endpoint.name());
            Failure::unknown(Finding::warning(Id::WebhookNotEvaluated, message))
        };
        let route = self.route.get_or_init(|| Route::to(cluster, Some(&self.client), &self.endpoint, None));
        let route = route.as_ref().map_err(|why| unknown(why))?;
        match route.caller.post(review) {
            // The control plane may well have a route that this machine lacks.
            Err(Failure::Call { fault: Fault::Unreachable | Fault::Refused | Fault::TimedOut, error }) => {
                Err(unknown(&route.forward.as_ref().and_then(|forward| forward.trouble()).unwrap_or(error)))
            }
            answer => answer,
        }
    }
}

impl Webhook for Asked {
    fn review(&self, request: &Request, object: &Value, _notes: &mut Notes) -> Result<Reply, Failure> {
        let review = wire::review(&self.endpoint, request, object)?;
        let answer = self.exchange(request.cluster, &review);
        self.recording.keep(&self.endpoint, &review, &answer);
        wire::reply(&self.endpoint, request, &review, &answer?)
    }
}
