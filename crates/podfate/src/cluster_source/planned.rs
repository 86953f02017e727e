//! The cluster before and after a planned change.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use podfate_cluster::{Builder, NODE, Series};
use podfate_data::pod::{controller_of, template_path};
use podfate_data::{Gvk, ObjectKey, Selector, Text, Value};
use podfate_engine::Engine;
use rayon::prelude::*;

use super::{BATCH, ClusterSource, Origins};
use crate::input::{Manifest, Origin};

/// A snapshot of more objects loses its text in any case, which is a third of a scan's memory.
const MOST_WITH_LINES: usize = 50_000;

impl ClusterSource {
    /// Keeps a snapshot's objects, and the workloads of a dump, only in their stored form, which every engine then
    /// shares. If `wants_lines`, returns where they are written; if not, a snapshot's text is freed.
    pub fn compact(&mut self, wants_lines: bool) -> Origins {
        let mut builder = Builder::new(self.settings_today(), podfate_engine::kinds());
        let mut workloads = self.workloads.take();
        self.listed.extend(workloads.iter().flat_map(|workloads| workloads.objects()).cloned());
        let (is_snapshot, manifests) = (self.settings.is_snapshot, &mut self.objects.manifests);
        let wants_lines = wants_lines && !(is_snapshot && manifests.len() + self.listed.len() > MOST_WITH_LINES);
        manifests.iter().for_each(|manifest| builder.define(&manifest.object));
        let is_dumped = |object: &Value| object["metadata"].has("uid") && template_path(&Gvk::of(object)).is_some();
        // Findings point at a pod's controller, and pods are most of a large cluster.
        let objects = manifests.iter().map(|manifest| &manifest.object).chain(&self.listed);
        let makers = objects.filter(|it| wants_lines && it["kind"] != "Pod" && is_dumped(it));
        let makers: HashSet<Text> = makers.map(|object| object["metadata"]["uid"].text()).collect();
        let is_shown = |object: &Value| {
            object["kind"] != "Pod" || controller_of(object).is_none_or(|owner| !makers.contains(owner["uid"].str()))
        };
        let store = |run: &mut [Manifest]| {
            let mut stored: Vec<(Value, Option<Origin>)> = Vec::new();
            let mut series = Series::new(&builder);
            for manifest in run.iter_mut().filter(|manifest| is_snapshot || is_dumped(&manifest.object)) {
                // One that cannot be read stays, for the error at its line.
                let Ok(object) = series.stored_form(manifest.object.clone()) else { continue };
                manifest.object = Value::Null;
                let origin = (wants_lines && is_shown(&object)).then(|| manifest.origin.clone());
                stored.push((object, origin));
            }
            stored
        };
        let stored: Vec<_> = manifests.par_chunks_mut(BATCH).map(store).collect();
        manifests.retain(|manifest| !manifest.object.is_null());
        manifests.shrink_to_fit();
        let mut origins = Origins::new();
        for (object, origin) in stored.into_iter().flatten() {
            if let Some(origin) = origin {
                origins.insert(ObjectKey::of(&object), origin);
            }
            self.listed.push(object);
        }
        if wants_lines {
            workloads.iter_mut().filter_map(Arc::get_mut).for_each(|workloads| workloads.retain(is_shown));
            origins.workloads = workloads;
        }
        origins
    }

    /// An engine for the cluster's own release and objects; `None` if they cannot work without the change.
    pub fn as_it_is_today(&mut self) -> Option<Engine> {
        let own = self.own_release.clone().unwrap_or_else(|| self.settings.release.clone());
        // `--webhook-url` may name a webhook that only the change brings.
        let (planned, dialer) = (std::mem::replace(&mut self.settings.release, own), self.dialer.take());
        let today = self.cluster(&[]).ok();
        (self.settings.release, self.dialer) = (planned, dialer);
        today.map(|(engine, _)| engine)
    }

    /// Takes the nodes that `selector` matches away, and returns their names. Their pods stay, since quotas count them
    /// until they are replaced; the scheduler sees none of them.
    pub fn remove_nodes(&mut self, selector: &Selector) -> BTreeSet<Text> {
        let mut removed = BTreeSet::new();
        let mut stays = |object: &Value| {
            let goes = Gvk::of(object).group_kind() == NODE && selector.matches(object.labels());
            removed.extend(goes.then(|| Text::from(object.name())));
            !goes
        };
        self.objects.manifests.retain(|manifest| stays(&manifest.object));
        self.listed.retain(|object| stays(object));
        self.options.node_facts.retain(|node, _| !removed.contains(node));
        removed
    }
}
