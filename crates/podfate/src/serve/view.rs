//! The policies and the watched objects at one moment.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};
use podfate_data::{ObjectKey, Resource, Value};
use podfate_engine::Engine;
use podfate_engine::request::review::Review;

use super::metrics::Metrics;
use super::policies::PolicySet;
use super::watch;
use crate::live::{Client, discovery, list};

pub(super) struct View {
    policies: Arc<PolicySet>,
    objects: Vec<Value>,
    client: Option<Client>,
    pub(super) cluster: Engine,
}

impl View {
    pub(super) fn new(policies: Arc<PolicySet>, objects: Vec<Value>, client: Option<Client>) -> anyhow::Result<View> {
        let cluster = policies.cluster(&objects)?;
        Ok(View { policies, objects, client, cluster })
    }

    /// Asks the API server for what `review` needs and the watches have not brought. If it has some of that, the
    /// result is a cluster for this review alone: only a watch would learn when those objects go.
    pub(super) fn completed(
        &self,
        review: &Review,
        deadline: Instant,
        metrics: &Metrics,
    ) -> anyhow::Result<Option<Engine>> {
        let Some(client) = &self.client else { return Ok(None) };
        let mut found = Vec::new();
        for key in review.lookups(&self.cluster) {
            let Some(resource) = self.policies.watched.get(&key.kind) else { continue };
            let key = match resource.namespaced {
                true if key.namespace.is_empty() => continue,
                true => Cow::Borrowed(&key),
                false => Cow::Owned(ObjectKey { namespace: "".into(), ..key.clone() }),
            };
            if !self.holds(&key) && discovery::is_path_step(&key.name) {
                metrics.cache_misses.inc();
                let left = deadline.checked_duration_since(Instant::now()).context("the time is up")?;
                let fetched = fetch(&client.with_timeout(left), resource, &key);
                found.extend(fetched.with_context(|| format!("cannot look up {key}"))?);
            }
        }
        (!found.is_empty()).then(|| self.policies.cluster(self.objects.iter().chain(&found))).transpose()
    }

    fn holds(&self, key: &ObjectKey) -> bool {
        match key.name.as_str() {
            "" => !self.cluster.list(&key.kind, &key.namespace).is_empty(),
            name => self.cluster.get(&key.kind, &key.namespace, name).present().is_some(),
        }
    }
}

fn fetch(client: &Client, resource: &Resource, key: &ObjectKey) -> anyhow::Result<Vec<Value>> {
    if key.name.is_empty() {
        return Ok(watch::list(client, resource, &key.namespace)?.0);
    }
    let answer = client.get(&discovery::object(resource, &key.namespace, &key.name))?;
    if answer.code == 404 {
        return Ok(Vec::new());
    }
    let object = answer.success()?;
    ensure!(object.name() == key.name, "the server answers with something else");
    Ok(vec![list::typed(object, resource)])
}
