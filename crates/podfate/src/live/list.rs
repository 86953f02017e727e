//! Lists one collection, a page at a time.

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use podfate_data::{Resource, Value};

use super::Client;
use super::discovery::{collection, escaped};
use crate::snapshot::trim::trimmed;

const PAGE: usize = 500;
/// How often a listing starts again after its continue token expired.
const RESTARTS: usize = 3;

/// The objects; or why they cannot be had, in whole sentences.
pub(super) type Listed = Result<Vec<Value>, String>;

/// A count on a terminal, which is wiped when the work ends.
#[derive(Default)]
pub(super) struct Progress(AtomicUsize);

impl Progress {
    fn add(&self, count: usize) {
        let total = self.0.fetch_add(count, Ordering::Relaxed) + count;
        if total >= PAGE && std::io::stderr().is_terminal() {
            _ = write!(std::io::stderr(), "\rreading the cluster: {total} objects");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if *self.0.get_mut() >= PAGE && std::io::stderr().is_terminal() {
            _ = write!(std::io::stderr(), "\r{:50}\r", "");
        }
    }
}

/// The objects of `resource` in `namespace`, or in all if that is empty.
pub(super) fn list(
    client: &Client,
    resource: &Resource,
    namespace: &str,
    progress: &Progress,
) -> anyhow::Result<Listed> {
    // Finished pods take no room, and no pod mounts a Helm release.
    let selector = match (resource.gvk.group.as_str(), resource.gvk.kind.as_str()) {
        ("", "Pod") => format!("&fieldSelector={}", escaped("status.phase!=Succeeded,status.phase!=Failed")),
        ("", "Secret") => format!("&fieldSelector={}", escaped("type!=helm.sh/release.v1")),
        _ => String::new(),
    };
    let first = format!("{}?limit={PAGE}{selector}", collection(resource, namespace));
    let (mut objects, mut path, mut restarts) = (Vec::new(), first.clone(), 0);
    loop {
        let answer = client.get(&path)?;
        let token = answer.body["metadata"]["continue"].str();
        match answer.code {
            200 if answer.body.get("items").is_some() => {
                objects.extend(answer.body["items"].items().iter().map(|item| typed(item, resource)));
                progress.add(answer.body["items"].items().len());
                if token.is_empty() {
                    return Ok(Ok(objects));
                }
            }
            // With a token, the server offers to go on from a newer state.
            410 if restarts < RESTARTS => {
                restarts += 1;
                objects.retain(|_| !token.is_empty());
            }
            403 => return Ok(Err(missing_rule(resource, "list"))),
            code => return Ok(Err(format!("Listing {resource} fails with {code}: {}.", answer.message()))),
        }
        path = if token.is_empty() { first.clone() } else { format!("{first}&continue={}", escaped(token)) };
    }
}

/// A list states the kind of its items once.
fn typed(item: &Value, resource: &Resource) -> Value {
    let mut object = item.clone();
    object.set("apiVersion", resource.gvk.api_version());
    object.set("kind", &resource.gvk.kind);
    trimmed(object)
}

pub(super) fn missing_rule(resource: &Resource, verb: &str) -> String {
    let (group, plural) = (&resource.gvk.group, &resource.plural);
    format!(
        r#"RBAC hides it; the missing rule is {{apiGroups: ["{group}"], resources: ["{plural}"], verbs: ["{verb}"]}}."#
    )
}
