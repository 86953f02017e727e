//! The policies and the watched objects at one moment.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};
use podfate_admission::request::review::Review;
use podfate_cluster::Defect;
use podfate_data::{GroupKind, ObjectKey, Resource, Value};
use podfate_engine::Engine;

use super::Mode;
use super::metrics::Metrics;
use super::policies::PolicySet;
use super::watch::{self, Health};
use crate::live::{Client, discovery, list};

pub(super) struct View {
    pub(super) policies: Arc<PolicySet>,
    objects: Vec<Value>,
    /// The kinds whose watch fails.
    stale: BTreeMap<GroupKind, Health>,
    client: Option<Client>,
    /// One for each side of the policies.
    engines: Vec<Arc<Engine>>,
}

impl View {
    pub(super) fn new(
        policies: Arc<PolicySet>,
        objects: Vec<Value>,
        stale: BTreeMap<GroupKind, Health>,
        client: Option<Client>,
    ) -> anyhow::Result<View> {
        let engines = policies.sides.iter().map(|side| side.engine(&objects).map(Arc::new));
        Ok(View { engines: engines.collect::<anyhow::Result<_>>()?, policies, objects, stale, client })
    }

    pub(super) fn defects(&self) -> impl Iterator<Item = &Defect> {
        self.engines.iter().flat_map(|engine| engine.defects())
    }

    /// The kinds whose objects are too old to decide by.
    pub(super) fn lost(&self) -> impl Iterator<Item = &GroupKind> {
        self.stale.iter().filter(|(_, health)| **health == Health::Lost).map(|(kind, _)| kind)
    }

    /// Whether any policy is in this mode.
    pub(super) fn has(&self, mode: Mode) -> bool {
        self.policies.sides.iter().any(|side| side.mode == mode)
    }

    /// The engine of one mode, with the objects that `review` needs. Those that a watch lacks or may hold stale are
    /// fetched from kube-apiserver, and not cached, since only a watch would learn of their deletion.
    pub(super) fn engine(
        &self,
        mode: Mode,
        review: &Review,
        deadline: Instant,
        metrics: &Metrics,
    ) -> anyhow::Result<Arc<Engine>> {
        let mut sides = self.policies.sides.iter().zip(&self.engines);
        let (side, engine) = sides.find(|(side, _)| side.mode == mode).context("no policy is in this mode")?;
        let Some(client) = &self.client else { return Ok(Arc::clone(engine)) };
        let (mut found, mut outdated) = (Vec::new(), Vec::new());
        for key in review.lookups(engine) {
            let Some(resource) = self.policies.watched.get(&key.kind) else { continue };
            let key = match resource.namespaced {
                true if key.namespace.is_empty() => continue,
                true => key,
                false => ObjectKey { namespace: "".into(), ..key },
            };
            let is_held = holds(engine, &key);
            if (!is_held || self.stale.contains_key(&key.kind)) && discovery::is_path_step(&key.name) {
                metrics.cache_misses.inc();
                let left = deadline.checked_duration_since(Instant::now()).context("the time is up")?;
                let fetched = fetch(&client.with_timeout(left), resource, &key);
                found.extend(fetched.with_context(|| format!("cannot look up {key}"))?);
                outdated.extend(is_held.then_some(key));
            }
        }
        if found.is_empty() && outdated.is_empty() {
            return Ok(Arc::clone(engine));
        }
        let is_current = |object: &&Value| !outdated.iter().any(|key| stands_for(key, object));
        side.engine(self.objects.iter().filter(is_current).chain(&found)).map(Arc::new)
    }
}

/// A key with no name stands for the objects of its kind in its namespace.
fn stands_for(key: &ObjectKey, object: &Value) -> bool {
    let own = ObjectKey::of(object);
    own.kind == key.kind && own.namespace == key.namespace && (key.name.is_empty() || own.name == key.name)
}

fn holds(engine: &Engine, key: &ObjectKey) -> bool {
    match key.name.as_str() {
        "" => !engine.list(&key.kind, &key.namespace).is_empty(),
        name => engine.get(&key.kind, &key.namespace, name).present().is_some(),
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
