//! Webhooks outside the process: calls, and recordings of calls.

pub mod call;
mod digest;
pub mod recorder;
mod recording;
mod reply;
pub mod route;
pub mod tls;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, bail};
use http::Uri;
use podfate_admission::stage::{Notes, Request};
use podfate_admission::webhook::{self, Connector, Endpoint, Failure, Reply, Webhook, wire};
use podfate_cluster::Cluster;
use podfate_data::Value;
use podfate_finding::{Finding, Id};

use call::Caller;
use recording::Recording;

/// The flags that let podfate reach webhooks.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Webhooks")]
#[group(id = "webhooks")]
pub struct Flags {
    /// Call the webhooks that have a URL, as dry runs, verified against their caBundle
    #[arg(long)]
    pub call_webhooks: bool,
    /// Call this webhook at this URL instead; http is allowed on loopback (repeatable)
    #[arg(long, value_name = "NAME=URL")]
    pub webhook_url: Vec<Redirect>,
    /// Verify the webhooks of --webhook-url against these certificates instead of their caBundle
    #[arg(long, value_name = "FILE", requires = "webhook_url")]
    pub webhook_ca: Option<PathBuf>,
    /// Keep the webhooks' replies in this file; with --live alone, ask each one directly or by a port-forward
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Answer for the webhooks from this recording
    #[arg(long, value_name = "FILE")]
    pub replay: Option<PathBuf>,
}

/// `NAME=URL`.
#[derive(Clone, Debug)]
pub struct Redirect {
    name: String,
    url: Uri,
}

impl FromStr for Redirect {
    type Err = String;

    fn from_str(text: &str) -> Result<Redirect, String> {
        let (name, url) = text.split_once('=').ok_or("write it as NAME=URL")?;
        Ok(Redirect { name: name.to_owned(), url: call::parse_url(url)? })
    }
}

/// Decides, for each webhook, whether it is called, replayed or left to the engine.
pub struct Dialer {
    call_all: bool,
    redirects: BTreeMap<String, Uri>,
    authority: Option<Vec<u8>>,
    replayed: Arc<Recording>,
    recorded: Option<(PathBuf, Arc<Recording>)>,
}

impl Dialer {
    /// `None` if the flags ask for no webhook to be reached.
    pub fn new(flags: &Flags) -> anyhow::Result<Option<Dialer>> {
        let calls = flags.call_webhooks || !flags.webhook_url.is_empty();
        if flags.record.is_some() && !calls {
            bail!("--record keeps the replies to calls: add --call-webhooks or --webhook-url, or use check --live");
        }
        if !calls && flags.replay.is_none() {
            return Ok(None);
        }
        let read = |path: &PathBuf| std::fs::read(path).with_context(|| format!("cannot read {}", path.display()));
        // A new recording holds new replies, even where podfate.toml names the old one.
        let replay = flags.replay.as_deref().filter(|_| flags.record.is_none());
        let start = |path: &PathBuf| Recording::replacing(path).map(|new| (path.clone(), Arc::new(new)));
        Ok(Some(Dialer {
            call_all: flags.call_webhooks,
            redirects: flags.webhook_url.iter().map(|redirect| (redirect.name.clone(), redirect.url.clone())).collect(),
            authority: flags.webhook_ca.as_ref().map(read).transpose()?,
            replayed: Arc::new(replay.map(Recording::read).transpose()?.unwrap_or_default()),
            recorded: flags.record.as_ref().map(start).transpose()?,
        }))
    }

    /// Refuses a `--webhook-url` for a webhook that the cluster lacks, which would otherwise test nothing.
    pub fn verify_names(&self, cluster: &Cluster) -> anyhow::Result<()> {
        let known: Vec<_> = webhook::endpoints(cluster).map(|endpoint| endpoint.name().to_owned()).collect();
        match self.redirects.keys().find(|name| !known.contains(name)) {
            Some(name) if known.is_empty() => {
                bail!("--webhook-url names {name}, but no webhook configuration was given")
            }
            Some(name) => bail!("--webhook-url names {name}, but the webhooks are {}", known.join(", ")),
            None => Ok(()),
        }
    }

    /// Whether a replayed reply may inject a marker in place of a value.
    pub fn replays_markers(&self) -> bool {
        self.replayed.has_markers()
    }

    /// Writes the recording, if one was asked for.
    pub fn save(&self) -> anyhow::Result<()> {
        self.recorded.as_ref().map_or(Ok(()), |(path, recording)| recording.write(path))
    }

    fn caller(&self, endpoint: &Endpoint) -> Option<Caller> {
        if !endpoint.allows_dry_run() {
            return None;
        }
        match self.redirects.get(endpoint.name()) {
            Some(url) => Some(Caller::redirected(endpoint, url.clone(), self.authority.as_deref())),
            None if self.call_all && !endpoint.is_input => Caller::configured(endpoint),
            None => None,
        }
    }
}

impl Connector for Dialer {
    fn connect(&self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>> {
        let caller = self.caller(endpoint);
        let recorded = self.recorded.as_ref().map(|(_, recording)| Arc::clone(recording));
        let reachable = caller.is_some() || self.replayed.knows(endpoint);
        reachable.then(|| {
            Box::new(Remote { endpoint: endpoint.clone(), caller, replayed: Arc::clone(&self.replayed), recorded }) as _
        })
    }
}

/// A webhook that is called, or replayed from a recording.
struct Remote {
    endpoint: Endpoint,
    caller: Option<Caller>,
    replayed: Arc<Recording>,
    recorded: Option<Arc<Recording>>,
}

impl Remote {
    fn exchange(&self, review: &Value) -> Result<Value, Failure> {
        let Some(caller) = &self.caller else {
            return self.replayed.answer(&self.endpoint, review).unwrap_or_else(|| Err(self.not_recorded()));
        };
        let answer = caller.post(review);
        if let Some(recording) = &self.recorded {
            recording.keep(&self.endpoint, review, &answer);
        }
        answer
    }

    fn not_recorded(&self) -> Failure {
        let message = format!("the recording has no reply of {} to this request", self.endpoint.name());
        let finding = Finding::warning(Id::WebhookNotEvaluated, message).placed(self.endpoint.place("/name", ""));
        Failure::unknown(finding.help("Record again, with --record FILE."))
    }
}

impl Webhook for Remote {
    fn review(&self, request: &Request, object: &Value, _notes: &mut Notes) -> Result<Reply, Failure> {
        let review = wire::review(&self.endpoint, request, object)?;
        wire::reply(&self.endpoint, request, &review, &self.exchange(&review)?)
    }
}
