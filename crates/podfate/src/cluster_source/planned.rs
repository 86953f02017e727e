//! The cluster before and after a planned change.

use std::collections::{BTreeSet, HashSet};

use podfate_cluster::{Builder, NODE};
use podfate_data::pod::{controller_of, template_path};
use podfate_data::{Gvk, Selector, Text, Value};
use podfate_engine::Engine;
use rayon::prelude::*;

use super::{BATCH, ClusterSource};
use crate::input::Manifest;

impl ClusterSource {
    /// Keeps the pods of the given controllers only in their stored form, without their source lines. They are most of
    /// a large cluster, every engine then shares them, and findings point at the controllers.
    pub fn forget_text_of_pods(&mut self) {
        let release = self.own_release.clone().unwrap_or_else(|| self.settings.release.clone());
        let settings = podfate_cluster::Settings { release, ..self.settings.clone() };
        let (builder, manifests) = (Builder::new(settings, podfate_engine::kinds()), &mut self.objects.manifests);
        let others = manifests.iter().map(|manifest| &manifest.object).filter(|object| object["kind"] != "Pod");
        let others = others.filter(|object| template_path(&Gvk::of(object)).is_some());
        let uids: HashSet<Text> = others.map(|object| object["metadata"]["uid"].text()).collect();
        let is_controlled = |pod: &Value| {
            Gvk::of(pod).is("", "Pod")
                && pod["metadata"].has("uid")
                && controller_of(pod).is_some_and(|owner| !owner["uid"].is_empty() && uids.contains(owner["uid"].str()))
        };
        let store = |run: &mut [Manifest]| {
            let mut pods: Vec<Value> = Vec::new();
            for manifest in run.iter_mut().filter(|manifest| is_controlled(&manifest.object)) {
                // One that cannot be read stays, for the error at its line.
                let Ok(mut pod) = builder.stored_form(manifest.object.clone()) else { continue };
                manifest.object = Value::Null;
                pod.share_with(pods.last().unwrap_or(Value::null()));
                pods.push(pod);
            }
            pods
        };
        let pods: Vec<Value> = manifests.par_chunks_mut(BATCH).flat_map_iter(store).collect();
        manifests.retain(|manifest| !manifest.object.is_null());
        manifests.shrink_to_fit();
        self.listed.extend(pods);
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
