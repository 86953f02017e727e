//! Lists one collection, a page at a time.

use std::collections::HashSet;
use std::fmt;
use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::ensure;
use podfate_data::{Resource, Text, Value};
use rayon::prelude::*;

use super::Client;
use super::discovery::{collection, escaped};
use crate::snapshot::trim::trimmed;

const CONCURRENT_REQUESTS: usize = 8;
const PAGE: usize = 500;
/// Five million objects, far more than etcd holds.
const MOST_PAGES: usize = 10_000;
/// How often a listing starts again after its continue token expired.
const RESTARTS: usize = 3;
const HIDDEN: &str = "RBAC hides it; the missing rule is ";

/// The objects; or why they cannot be had, in whole sentences.
pub(super) type Listed = Result<Vec<Value>, String>;

/// A count on a terminal, which is wiped when the work ends.
#[derive(Default)]
pub(super) struct Progress(AtomicUsize);

impl Progress {
    fn add_one(&self) {
        let total = self.0.fetch_add(1, Ordering::Relaxed) + 1;
        if total.is_multiple_of(PAGE) && std::io::stderr().is_terminal() {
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

/// What `ask` gets for each of `items`, in their order.
pub(crate) fn side_by_side<T: Sync, R: Send>(
    items: &[T],
    ask: impl Fn(&T) -> anyhow::Result<R> + Sync,
) -> anyhow::Result<Vec<R>> {
    // These threads wait on the network, so there are more of them than the shared pool has.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(items.len().clamp(1, CONCURRENT_REQUESTS)).build()?;
    pool.install(|| items.par_iter().with_max_len(1).map(&ask).collect())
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
    let mut last = Value::Null;
    let keep = |object| {
        let mut object = trimmed(object);
        object.share_with(&last);
        last = object.clone();
        progress.add_one();
        object
    };
    Ok(pages(client, resource, namespace, &selector, keep)?.map(|(objects, _)| objects))
}

/// What `keep` makes of each object, and the resource version from which a watch misses nothing; or why not.
pub(crate) fn pages(
    client: &Client,
    resource: &Resource,
    namespace: &str,
    query: &str,
    mut keep: impl FnMut(Value) -> Value,
) -> anyhow::Result<Result<(Vec<Value>, Text), String>> {
    let first = format!("{}?limit={PAGE}{query}", collection(resource, namespace));
    let (mut objects, mut path, mut restarts, mut version) = (Vec::new(), first.clone(), 0, Text::default());
    let mut tokens = HashSet::new();
    loop {
        let mut answer = client.get(&path)?;
        let token = answer.body["metadata"]["continue"].text();
        match answer.code {
            200 => {
                client.expect_list(&answer.body, "items")?;
                let mut items = answer.body.remove("items").unwrap_or_default();
                if path == first {
                    version = answer.body["metadata"]["resourceVersion"].text();
                }
                objects.extend(items.make_list().drain(..).map(|item| keep(typed(item, resource))));
                if token.is_empty() {
                    return Ok(Ok((objects, version)));
                }
                ensure!(
                    tokens.insert(token.clone()),
                    "listing {resource} never ends: the server repeats its continue token"
                );
                ensure!(tokens.len() < MOST_PAGES, "listing {resource} is past the limit of {MOST_PAGES} pages");
            }
            // A 410 that carries a continue token lets the list go on from a newer `resourceVersion`.
            410 if restarts < RESTARTS => {
                restarts += 1;
                tokens.clear();
                objects.retain(|_| !token.is_empty());
            }
            403 => return Ok(Err(missing_rule(resource, "list"))),
            code => return Ok(Err(format!("Listing {resource} fails with {code}: {}.", answer.message()))),
        }
        path = if token.is_empty() { first.clone() } else { format!("{first}&continue={}", escaped(&token)) };
    }
}

/// `item` with the `kind` and `apiVersion` that a list omits, and without `managedFields`.
pub(crate) fn typed(mut item: Value, resource: &Resource) -> Value {
    item.set("apiVersion", resource.gvk.api_version());
    item.set("kind", &resource.gvk.kind);
    item.entry("metadata").remove("managedFields");
    item
}

/// A rule of a Role or ClusterRole.
pub(crate) struct Rule {
    pub(crate) group: String,
    pub(crate) resources: Vec<String>,
    pub(crate) verb: String,
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (group, resources, verb) = (&self.group, self.resources.join(r#"", ""#), &self.verb);
        write!(out, r#"{{apiGroups: ["{group}"], resources: ["{resources}"], verbs: ["{verb}"]}}"#)
    }
}

impl Rule {
    /// The inverse of [`missing_rule`], whose sentence is all that a snapshot keeps of the rule.
    pub(crate) fn named_in(text: &str) -> Option<Rule> {
        let mut quoted = text.strip_prefix(HIDDEN)?.split('"').skip(1).step_by(2).map(str::to_owned);
        Some(Rule { group: quoted.next()?, resources: vec![quoted.next()?], verb: quoted.next()? })
    }
}

pub(crate) fn missing_rule(resource: &Resource, verb: &str) -> String {
    let (group, resources) = (resource.gvk.group.to_string(), vec![resource.plural.to_string()]);
    format!("{HIDDEN}{}.", Rule { group, resources, verb: verb.into() })
}
