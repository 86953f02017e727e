//! The cluster that flags and files describe, before any input joins it.

mod flags;

use std::collections::HashMap;
use std::sync::Arc;

use podfate_data::{Gvk, ObjectKey, Text, Value, pod};
use podfate_engine::cluster::{Builder, Defect, Lookup, NODE, Settings};
use podfate_engine::{Cluster, User};
use rayon::prelude::*;

pub use flags::Flags;

use crate::config::Config;
use crate::input::{Inputs, Manifest, Origin};
use crate::webhooks::Dialer;

/// Objects that one thread prepares at least.
const BATCH: usize = 64;

/// Where objects are written, by their place in the cluster.
pub type Origins = HashMap<ObjectKey, Origin>;

/// A cluster's settings and objects, and the user who asks.
pub struct Scene {
    /// What the cluster is, besides its objects.
    pub settings: Settings,
    /// Who applies the inputs.
    pub user: User,
    /// The repository's defaults.
    pub config: Config,
    /// The cluster's own objects, as written.
    pub objects: Inputs,
    dialer: Option<Arc<Dialer>>,
}

impl Scene {
    /// Reads `podfate.toml` and whatever the flags name.
    pub fn load(flags: Flags) -> anyhow::Result<Scene> {
        let config = flags.read_config()?;
        let flags = flags.or(&config);
        let objects = Inputs::read(&flags.cluster)?;
        let dialer = Dialer::new(&flags.webhooks)?.map(Arc::new);
        let mut settings = flags.settings(&config);
        for file in &flags.node_facts {
            settings.node_facts.insert(file.node.clone(), file.read()?);
        }
        settings.connector = dialer.clone().map(|dialer| dialer as _);
        Ok(Scene { settings, user: flags.user(), config, objects, dialer })
    }

    /// The cluster once `inputs` have joined it. A broken object of its own is an error; a broken input is not.
    pub fn cluster(&self, inputs: &[Manifest]) -> anyhow::Result<(Cluster, Origins)> {
        let mut builder = Builder::new(self.settings.clone());
        let joining: Vec<_> = inputs.iter().filter(|manifest| joins(&manifest.object)).collect();
        let own = &self.objects.manifests;
        own.iter().chain(joining.iter().copied()).for_each(|manifest| builder.define(&manifest.object));

        let mut origins = Origins::with_capacity(own.len() + joining.len());
        let stored: Vec<_> =
            own.par_iter().with_min_len(BATCH).map(|manifest| builder.stored_form(manifest.object.clone())).collect();
        for (manifest, stored) in own.iter().zip(stored) {
            let stored = stored.map_err(|defect| broken(&defect, Some(&manifest.origin)))?;
            origins.insert(ObjectKey::of(&stored), manifest.origin.clone());
            builder.add(stored);
        }
        for manifest in joining {
            if let Ok(stored) = builder.stored_form(manifest.object.clone()) {
                origins.insert(ObjectKey::of(&stored), manifest.origin.clone());
                builder.join(stored);
            }
        }
        let cluster = builder.build()?;
        if let Some(defect) = cluster.defects().find(|defect| !cluster.is_input(&defect.object)) {
            return Err(broken(defect, origins.get(&defect.object)));
        }
        let is_stranger =
            |name: &&Text| cluster.get(&NODE, "", name) == Lookup::Absent && !cluster.all(&NODE).is_empty();
        if let Some(name) = self.settings.node_facts.keys().find(is_stranger) {
            anyhow::bail!("there are node facts for {name}, but the cluster has no such node");
        }
        if let Some(dialer) = &self.dialer {
            dialer.verify_names(&cluster)?;
        }
        Ok((cluster, origins))
    }

    /// Writes what `--record` asked for.
    pub fn finish(&self) -> anyhow::Result<()> {
        self.dialer.as_ref().map_or(Ok(()), |dialer| dialer.save())
    }
}

/// Workloads are judged by the cluster, and are no part of it.
fn joins(object: &Value) -> bool {
    !object.name().is_empty() && pod::template_path(&Gvk::of(object)).is_none()
}

fn broken(defect: &Defect, origin: Option<&Origin>) -> anyhow::Error {
    let message = format!("{} cannot work: {}", defect.object, defect.message);
    match origin {
        Some(origin) => origin.excerpt_in_text(&defect.path, defect.line, "").error(message).into(),
        None => anyhow::anyhow!(message),
    }
}
