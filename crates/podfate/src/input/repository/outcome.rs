//! Joins the releases of a repository into one list of manifests.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use podfate_cluster::Sources;
use podfate_data::{ObjectKey, Text, Value, map};
use podfate_finding::{Finding, Id};

use super::Target;
use super::follow::Followed;
use super::owner::Stop;
use super::render::{Install, Rendered, made_up};
use crate::input::{InputError, Manifest};

/// The manifests so far, and what is to be said of the objects that stand for others.
pub(super) struct Outcome<'a> {
    target: &'a Target,
    pub manifests: Vec<Manifest>,
    pub sources: Sources,
    namespaces: HashSet<Text>,
    added: HashSet<*const Rendered>,
}

impl<'a> Outcome<'a> {
    pub fn new(target: &'a Target) -> Outcome<'a> {
        let (manifests, sources, namespaces, added) = Default::default();
        Outcome { target, manifests, sources, namespaces, added }
    }

    pub fn add(&mut self, manifests: &[Manifest]) {
        let namespaces = manifests.iter().filter(|manifest| manifest.object["kind"] == "Namespace");
        self.namespaces.extend(namespaces.map(|manifest| Text::from(manifest.object.name())));
        self.manifests.extend_from_slice(manifests);
    }

    /// A chart or overlay that no object installs. Each thing that it lacks becomes a subject of its own.
    pub fn add_package(&mut self, install: &Install, rendered: &Arc<Rendered>) -> anyhow::Result<()> {
        self.add_release(install, rendered)?;
        for gap in &rendered.gaps {
            let name = gap.about.as_ref().map_or(&install.release.name, |(name, _)| name);
            let object = Sources::stand_in(&crate::sensitive::url(name));
            let key = ObjectKey::of(&object);
            if self.sources.of(&key).is_none()
                && let Some(mut manifest) = made_up(&install.release.name, &object)?
            {
                manifest.origin = gap.about.as_ref().and_then(|(_, own)| own.to_origin()).unwrap_or(manifest.origin);
                self.sources.add(key, [gap.to_finding(object["kind"].str())]);
                self.manifests.push(manifest);
            }
        }
        Ok(())
    }

    pub fn add_followed(&mut self, followed: Followed) -> anyhow::Result<()> {
        let Followed { key, owner, plan, releases, .. } = followed;
        let mut gaps = Vec::new();
        for stop in plan.stops {
            match stop {
                Stop::Gap(gap) => gaps.push(*gap),
                Stop::Failure(error) => return Err(error),
            }
        }
        for (install, rendered) in &releases {
            let context = || format!("{}: {key}", owner.place());
            self.add_release(install, rendered).map_err(|error| error.context(context()))?;
            gaps.extend(rendered.gaps.iter().cloned());
        }
        let gaps = gaps.into_iter().map(|mut gap| {
            gap.message += &gap.about.iter().map(|(_, own)| format!(" ({})", own.place())).collect::<String>();
            gap.to_finding(&key.kind.kind).at("/spec", "")
        });
        let notes = plan.notes.into_iter().map(|note| Finding::note(Id::Assumed, note));
        let findings: Vec<_> = gaps.chain(notes).collect();
        self.sources.add(key, findings);
        Ok(())
    }

    fn add_release(&mut self, install: &Install, rendered: &Arc<Rendered>) -> anyhow::Result<()> {
        if let Some(error) = &rendered.failure {
            let copy = error.downcast_ref::<InputError>().map(|error| error.clone().into());
            return Err(copy.unwrap_or_else(|| anyhow::anyhow!("{error:#}")));
        }
        if !self.added.insert(Arc::as_ptr(rendered)) {
            return Ok(());
        }
        let name = install.release.namespace.as_str();
        let is_it = |manifest: &Manifest| manifest.object["kind"] == "Namespace" && manifest.object.name() == name;
        if let Some(metadata) = install.new_namespace.as_ref().filter(|_| !rendered.manifests.iter().any(is_it))
            && (!metadata.is_empty() || self.target.lacks_namespace(name) && !self.namespaces.contains(name))
        {
            let mut metadata: Value = metadata.clone();
            metadata.set("name", name);
            let object = map! { "apiVersion" => "v1", "kind" => "Namespace", "metadata" => metadata };
            self.add(made_up(&format!("<the new namespace {name}>"), &object)?.as_slice());
        }
        self.add(&rendered.manifests);
        Ok(())
    }

    /// An object that two releases both hold, with their names.
    pub fn first_overlap(&self) -> Option<(ObjectKey, &str, &str)> {
        let mut holders = HashMap::new();
        self.manifests.iter().filter(|manifest| manifest.object["spec"].has("template")).find_map(|manifest| {
            let (key, release) = (ObjectKey::of(&manifest.object), manifest.release.as_ref()?);
            let earlier = holders.insert(key.clone(), release).filter(|earlier| !Arc::ptr_eq(earlier, release))?;
            (!key.name.is_empty()).then_some((key, earlier.name.as_str(), release.name.as_str()))
        })
    }
}
