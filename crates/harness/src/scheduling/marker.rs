//! Shows that the scheduler has caught up, by sending a pod through its queue.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use podfate_data::{Value, map};

use super::watch::{SCENARIO, Watch};
use crate::plane::Client;
use crate::progress::is_bound;

const PATIENCE: Duration = Duration::from_secs(120);

/// A node for such pods. The scheduler learns of nodes in order, so once it uses this one it knows the earlier ones.
pub struct Marker<'a> {
    client: &'a Client,
    watch: &'a Watch,
    node: Value,
    sent: AtomicUsize,
}

impl<'a> Marker<'a> {
    pub fn new(client: &'a Client, watch: &'a Watch, name: &str) -> Result<Marker<'a>> {
        let metadata = map! { "name" => name, "labels" => map! { "marker" => name } };
        let status = map! { "allocatable" => map! { "pods" => "10000" } };
        let node = map! { "apiVersion" => "v1", "kind" => "Node", "metadata" => metadata, "status" => status };
        Ok(Marker { client, watch, node: client.create(&node)?, sent: AtomicUsize::new(0) })
    }

    /// Returns once the scheduler has tried every pod in its queue, and the watch has delivered all earlier events.
    pub fn pass(&self) -> Result<()> {
        let name = format!("{}-{}", self.node.name(), self.sent.fetch_add(1, Ordering::Relaxed));
        let events = self.watch.subscribe(&name);
        let containers = vec![map! { "name" => "main", "image" => "marker" }];
        let spec = map! { "containers" => containers, "nodeSelector" => self.node.labels() };
        let metadata = map! { "name" => name.as_str(), "labels" => map! { SCENARIO => name.as_str() } };
        self.client.create(&map! { "apiVersion" => "v1", "kind" => "Pod", "metadata" => metadata, "spec" => spec })?;
        while !is_bound(&events.recv_timeout(PATIENCE).context("the scheduler does not answer")?["object"]) {}
        Ok(())
    }
}
