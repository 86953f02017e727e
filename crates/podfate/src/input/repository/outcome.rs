//! Joins the releases of a repository into one list of manifests.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use podfate_cluster::Sources;
use podfate_data::{ObjectKey, Text, Value, map};
use podfate_finding::{Finding, Id, Severity};

use super::destination::is_judged;
use super::follow::Followed;
use super::owner::Stop;
use super::project::{Projects, is_sought};
use super::render::{Gap, Install, Rendered, made_up};
use super::{Flags, Target};
use crate::input::trace::Layer;
use crate::input::{InputError, Manifest};

/// The manifests so far, and what is to be said of the objects that stand for others.
pub(super) struct Outcome<'a> {
    flags: &'a Flags,
    target: &'a Target,
    /// Every object of the inputs, whichever cluster it goes to.
    held: Vec<Value>,
    /// The releases that have yet to be held against their projects.
    claims: Vec<(Owner, Install, Arc<Rendered>)>,
    pub manifests: Vec<Manifest>,
    pub sources: Sources,
    namespaces: HashSet<Text>,
    added: HashSet<*const Rendered>,
}

/// An object that was followed.
#[derive(Clone)]
struct Owner {
    key: ObjectKey,
    layer: Layer,
    /// Whether it is itself in the cluster that is judged.
    is_judged: bool,
}

impl<'a> Outcome<'a> {
    pub fn new(flags: &'a Flags, target: &'a Target, held: Vec<Value>) -> Outcome<'a> {
        let (claims, manifests, sources, namespaces, added) = Default::default();
        Outcome { flags, target, held, claims, manifests, sources, namespaces, added }
    }

    pub fn is_judged(&self, cluster: &str) -> bool {
        is_judged(cluster, self.flags, self.target)
    }

    /// The gaps of `rendered` that count among these inputs.
    fn gaps_of(&self, install: &Install, rendered: &Rendered) -> Vec<Gap> {
        let counts = |gap: &&Gap| {
            gap.only_beside.as_ref().is_none_or(|query| {
                let finds = |object: &&Value| query.finds(object, &self.target.namespace);
                let own = rendered.manifests.iter().map(|manifest| &manifest.object).filter(finds).count();
                self.held.iter().filter(finds).count() > own
            })
        };
        rendered.gaps.iter().filter(|_| self.is_judged(&install.cluster)).filter(counts).cloned().collect()
    }

    pub fn add(&mut self, manifests: &[Manifest]) {
        let namespaces = manifests.iter().filter(|manifest| manifest.object["kind"] == "Namespace");
        self.namespaces.extend(namespaces.map(|manifest| Text::from(manifest.object.name())));
        self.manifests.extend_from_slice(manifests);
    }

    /// A chart or overlay that no object installs. Each thing that it lacks becomes a subject of its own.
    pub fn add_package(&mut self, install: &Install, rendered: &Arc<Rendered>) -> anyhow::Result<()> {
        self.add_release(install, rendered)?;
        for gap in &self.gaps_of(install, rendered) {
            let name = gap.about.as_ref().map_or(&install.release.name, |(name, _)| name);
            let object = Sources::stand_in(&crate::sensitive::url(name));
            let key = ObjectKey::of(&object);
            if gap.leaves_out {
                self.sources.add_partial(key.clone(), &install.release.namespace);
            }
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
        let Followed { key, owner, cluster, plan, releases, .. } = followed;
        let owner = Owner { key, layer: owner, is_judged: self.is_judged(&cluster) };
        let Owner { key, layer, .. } = &owner;
        let mut gaps = Vec::new();
        for stop in plan.stops {
            match stop {
                Stop::Gap(gap) => gaps.push(*gap),
                Stop::Failure(error) => return Err(error),
            }
        }
        for (install, rendered) in releases {
            let context = || format!("{}: {key}", layer.place());
            self.add_release(&install, &rendered).map_err(|error| error.context(context()))?;
            gaps.extend(self.gaps_of(&install, &rendered));
            if install.claim.is_some() && self.is_judged(&install.cluster) {
                self.claims.push((owner.clone(), install, rendered));
            }
        }
        if gaps.iter().any(|gap| gap.leaves_out) {
            let spec = &layer.value["spec"];
            let own = if key.kind.kind == "HelmRelease" { key.namespace.as_str() } else { "" };
            let named = spec["targetNamespace"].as_str().or(spec["destination"]["namespace"].as_str());
            self.sources.add_partial(key.clone(), named.unwrap_or(own));
        }
        let gaps = gaps.into_iter().map(|mut gap| {
            gap.message += &gap.about.iter().map(|(_, own)| format!(" ({})", own.place())).collect::<String>();
            gap.to_finding(&key.kind.kind).at("/spec", "")
        });
        let notes = plan.notes.into_iter().map(|note| Finding::note(Id::Assumed, note));
        self.report(&owner, gaps.chain(notes).collect())
    }

    /// Holds each Application against its project, which any release may have brought.
    pub fn apply_projects(&mut self) -> anyhow::Result<()> {
        if self.claims.is_empty() {
            return Ok(());
        }
        let held: Vec<_> = self.held.iter().filter(|own| is_sought(own)).cloned().collect();
        let mut target = Target::clone(self.target);
        target.holdings.objects.retain(is_sought);
        for (owner, install, rendered) in std::mem::take(&mut self.claims) {
            let (home, is_partial) = (owner.is_judged.then_some(&target), self.sources.is_partial());
            let projects = Projects { held: &held, home, target: &target, is_partial };
            let findings = projects.findings(&install, &rendered.manifests, &owner.key.kind.kind)?;
            self.report(&owner, findings)?;
        }
        Ok(())
    }

    /// An owner that is in another cluster is no subject, so one stands in for it if anything is amiss.
    fn report(&mut self, owner: &Owner, findings: Vec<Finding>) -> anyhow::Result<()> {
        if owner.is_judged {
            self.sources.add(owner.key.clone(), findings);
        } else if findings.iter().any(|finding| finding.severity != Severity::Note) {
            let object = Sources::stand_in(&owner.key.to_string());
            if self.sources.of(&ObjectKey::of(&object)).is_none()
                && let Some(mut manifest) = made_up(&owner.key.name, &object)?
            {
                manifest.origin = owner.layer.to_origin().unwrap_or(manifest.origin);
                self.manifests.push(manifest);
            }
            self.sources.add(ObjectKey::of(&object), findings);
        }
        Ok(())
    }

    fn add_release(&mut self, install: &Install, rendered: &Arc<Rendered>) -> anyhow::Result<()> {
        if let Some(error) = &rendered.failure {
            let copy = error.downcast_ref::<InputError>().map(|error| error.clone().into());
            return Err(copy.unwrap_or_else(|| anyhow::anyhow!("{error:#}")));
        }
        if !self.is_judged(&install.cluster) || !self.added.insert(Arc::as_ptr(rendered)) {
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
