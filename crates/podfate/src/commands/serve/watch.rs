//! List and watch of one kind, as an informer does it: a new list follows a 410 Gone.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use http::Response;
use http_body_util::BodyExt;
use podfate_data::{Resource, Text, Value};

use super::{Server, log};
use crate::live::list::{pages, typed};
use crate::live::{Client, discovery, escaped};
use crate::net;

/// The server ends each watch after this time. Silence for longer is a dead connection.
const WATCH_SECONDS: u64 = 60;
const SILENCE: Duration = Duration::from_secs(WATCH_SECONDS + 15);
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
const LONGEST_LAG: Duration = Duration::from_secs(30);

/// A watch event.
pub(super) enum Event {
    All(Vec<Value>),
    Stored(Value),
    Deleted(Value),
    Health(Health),
}

/// Whether a watch is missing changes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Health {
    Current,
    /// It has just failed, as it does whenever an API server restarts.
    Lagging,
    /// It has failed for longer than [`LONGEST_LAG`].
    Lost,
}

/// A running watch, which ends when this is dropped.
pub(super) struct Watch {
    pub(super) events: mpsc::Receiver<Event>,
    ended: Arc<AtomicBool>,
}

struct Follower {
    client: Client,
    resource: Resource,
    events: mpsc::Sender<Event>,
    /// The resource version to go on from; empty when a list is due.
    resource_version: Text,
    failing_since: Option<Instant>,
}

impl Watch {
    pub(super) fn start(server: Arc<Server>, client: Client, resource: Resource) -> std::io::Result<Watch> {
        let (sender, events) = mpsc::channel();
        let watch = Watch { events, ended: Arc::default() };
        let (ended, mut pause) = (Arc::clone(&watch.ended), SHORTEST_PAUSE);
        let mut follower =
            Follower { client, resource, events: sender, resource_version: Text::default(), failing_since: None };
        super::spawn("watch", move || {
            while !ended.load(Ordering::Relaxed) {
                match follower.follow() {
                    Ok(()) => pause = SHORTEST_PAUSE,
                    Err(error) => {
                        let lag = follower.failing_since.get_or_insert_with(Instant::now).elapsed();
                        let health = if lag < LONGEST_LAG { Health::Lagging } else { Health::Lost };
                        _ = follower.events.send(Event::Health(health));
                        server.metrics.watch_failures.inc();
                        log::error("watch failed", &error.context(follower.resource.to_string()));
                        pause = LONGEST_PAUSE.min(pause * 2);
                    }
                }
                std::thread::sleep(pause);
            }
        })?;
        Ok(watch)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.ended.store(true, Ordering::Relaxed);
    }
}

impl Follower {
    fn follow(&mut self) -> anyhow::Result<()> {
        if self.resource_version.is_empty() {
            let (objects, resource_version) = list(&self.client, &self.resource, "")?;
            self.resource_version = resource_version;
            _ = self.events.send(Event::All(objects));
        }
        net::runtime()?.block_on(self.stream())
    }

    async fn stream(&mut self) -> anyhow::Result<()> {
        let response = open(&self.client, &self.resource, &self.resource_version).await?;
        if response.status() == 410 {
            self.resource_version = Text::default();
            return Ok(());
        }
        self.failing_since = None;
        _ = self.events.send(Event::Health(Health::Current));
        let (mut body, mut pending) = (std::pin::pin!(response.into_body()), Vec::new());
        while let Some(frame) = tokio::time::timeout(SILENCE, body.frame()).await.context("the watch fell silent")? {
            for piece in frame?.into_data().unwrap_or_default().split_inclusive(|byte| *byte == b'\n') {
                pending.extend_from_slice(piece);
                if piece.ends_with(b"\n") {
                    self.take(&Value::from_json(std::mem::take(&mut pending))?)?;
                }
            }
        }
        Ok(())
    }

    fn take(&mut self, event: &Value) -> anyhow::Result<()> {
        let object = &event["object"];
        // An ERROR event has no `resourceVersion`, which forces a new list.
        self.resource_version = object["metadata"]["resourceVersion"].text();
        let change = match event["type"].str() {
            "ADDED" | "MODIFIED" => Event::Stored,
            "DELETED" => Event::Deleted,
            "ERROR" if object["code"].int() != 410 => bail!("the server ends the watch: {}", object["message"].str()),
            _ => return Ok(()),
        };
        _ = self.events.send(change(typed(object.clone(), &self.resource)));
        Ok(())
    }
}

/// Asks for the changes since `resource_version`. The answer is a success, or a 410 if that is too long ago.
async fn open(
    client: &Client,
    resource: &Resource,
    resource_version: &str,
) -> anyhow::Result<Response<kube::client::Body>> {
    let (path, resource_version) = (discovery::collection(resource, ""), escaped(resource_version));
    let query =
        format!("watch=1&allowWatchBookmarks=true&timeoutSeconds={WATCH_SECONDS}&resourceVersion={resource_version}");
    let request = http::Request::get(format!("{path}?{query}")).header("Accept", "application/json");
    let kube = client.kube()?;
    let sent = kube.send(request.body(Vec::new().into())?);
    let response = tokio::time::timeout(SILENCE, sent).await.context("the server does not answer")??;
    let status = response.status();
    ensure!(status.is_success() || status == 410, "the server answers a watch with {status}");
    Ok(response)
}

/// Fails if the kind cannot be listed or watched.
pub(super) fn try_once(client: &Client, resource: &Resource) -> anyhow::Result<()> {
    let (_, resource_version) = list(client, resource, "")?;
    net::runtime()?.block_on(async { open(client, resource, &resource_version).await.map(drop) })
}

/// The objects in `namespace`, or in all if that is empty, and their resource version.
pub(super) fn list(client: &Client, resource: &Resource, namespace: &str) -> anyhow::Result<(Vec<Value>, Text)> {
    pages(client, resource, namespace, "", |object| object)?.map_err(anyhow::Error::msg)
}
