//! One watch of all pods, which tells each scenario of its own.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, ensure};
use podfate_data::{Text, Value};

use crate::plane::Client;

/// The label that sends a pod's events to another inbox than its namespace's.
pub const SCENARIO: &str = "scenario";

type Inboxes = HashMap<Text, Sender<Value>>;

/// The inboxes by scenario; `None` once the watch has failed.
#[derive(Clone)]
pub struct Watch(Arc<Mutex<Option<Inboxes>>>);

impl Watch {
    /// Watches until the control plane ends.
    pub fn start(client: &Client) -> Result<Watch> {
        let version = client.get("/api/v1/pods")?.success()?["metadata"]["resourceVersion"].text();
        let watch = Watch(Arc::new(Mutex::new(Some(HashMap::new()))));
        let (client, shared) = (client.clone(), watch.clone());
        std::thread::spawn(move || {
            // Closing the inboxes fails every scenario that still waits.
            let _ = shared.deliver(&client, version);
            shared.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        });
        Ok(watch)
    }

    /// The events of a scenario's pods from now on.
    pub fn subscribe(&self, scenario: &str) -> Receiver<Value> {
        let (sender, receiver) = channel();
        if let Some(inboxes) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            inboxes.insert(scenario.into(), sender);
        }
        receiver
    }

    /// The server ends a watch that falls behind, so it is resumed.
    fn deliver(&self, client: &Client, mut version: Text) -> Result<()> {
        loop {
            for event in client.watch(&format!("/api/v1/pods?watch=true&resourceVersion={version}"))? {
                let event = event?;
                ensure!(event["type"] != "ERROR", "{event}");
                let pod = &event["object"];
                version = pod["metadata"]["resourceVersion"].text();
                let scenario = pod.labels()[SCENARIO].as_str().unwrap_or(pod.namespace());
                let inboxes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
                if let Some(inbox) = inboxes.as_ref().and_then(|inboxes| inboxes.get(scenario)) {
                    // A scenario that is over has dropped its end.
                    let _ = inbox.send(event.clone());
                }
            }
        }
    }
}
