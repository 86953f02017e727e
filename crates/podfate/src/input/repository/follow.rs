//! Follows Flux's and Argo CD's objects to the releases that they install, and those to theirs.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use podfate_data::{ObjectKey, Value};
use rayon::prelude::*;

use super::haste;
use super::known::Known;
use super::owner::{Kind, Plan, Planner};
use super::render::{Install, Rendered, Renderer};
use super::roots::Root;
use crate::input::Manifest;
use crate::input::trace::Layer;

/// Objects that install each other under ever new names are cut off here.
const DEEPEST: usize = 32;

/// An object that was followed.
pub(super) struct Followed {
    /// The index of the root that leads to it.
    pub root: usize,
    pub key: ObjectKey,
    pub owner: Layer,
    /// The cluster that the object itself is in.
    pub cluster: String,
    pub plan: Plan,
    /// What came of each of the plan's installs, but for those that this root has led to before.
    pub releases: Vec<(Install, Arc<Rendered>)>,
}

struct Waiting {
    root: usize,
    kind: Kind,
    key: ObjectKey,
    owner: Layer,
    cluster: String,
    /// The objects that led to it.
    above: Vec<ObjectKey>,
}

impl Waiting {
    fn dependencies(&self) -> impl Iterator<Item = ObjectKey> {
        self.owner.value["spec"]["dependsOn"].items().iter().map(|reference: &Value| ObjectKey {
            kind: self.key.kind.clone(),
            namespace: reference["namespace"].as_str().unwrap_or(&self.key.namespace).into(),
            name: reference["name"].text(),
        })
    }
}

/// Every object that `roots` lead to, in an order in which they can be installed.
pub(super) fn follow(roots: &[&Root], renderer: &Renderer, excluded: &[PathBuf]) -> anyhow::Result<Vec<Followed>> {
    let owners_in = |root: usize, manifests: &[Manifest], cluster: &str, above: &[ObjectKey]| {
        let waiting = |manifest: &Manifest| {
            let (kind, mut key) = (Kind::of(&manifest.object)?, ObjectKey::of(&manifest.object));
            if key.namespace.is_empty() {
                key.namespace = renderer.target.namespace.as_str().into();
            }
            Some(Waiting {
                root,
                kind,
                key,
                owner: Layer::of(manifest),
                cluster: cluster.into(),
                above: above.to_vec(),
            })
        };
        manifests.iter().filter_map(waiting).collect::<Vec<_>>()
    };
    let mut waiting: Vec<_> =
        roots.iter().enumerate().flat_map(|(at, root)| owners_in(at, root.manifests(), "", &[])).collect();
    let (mut known, mut followed, mut seen) = (Known::default(), Vec::new(), HashSet::new());
    if !waiting.is_empty() {
        known.add(&PathBuf::new(), &renderer.target.objects);
        roots.iter().for_each(|root| known.add(&root.path, root.manifests()));
    }
    let mut rounds = Vec::new();
    while !waiting.is_empty() {
        let plan = |own: &Waiting| {
            let (Root { path, checkout, .. }, namespace) = (roots[own.root], own.key.namespace.as_str());
            let (known, cluster, plan) = (&known, own.cluster.as_str(), Plan::default());
            Planner { renderer, known, checkout, root: path, namespace, excluded, cluster, is_aside: false, plan }
                .run(own.kind, &own.owner)
        };
        let plans: Vec<_> = waiting.par_iter().map(plan).collect();
        let ranks = ranks(&waiting, &plans);
        let best = ranks.iter().min().copied();
        let all = waiting.into_iter().zip(plans).zip(ranks);
        let (now, later): (Vec<_>, Vec<_>) = all.partition(|(_, rank)| Some(*rank) == best);
        waiting = later.into_iter().map(|((own, _), _)| own).collect();

        let render = |plan: &Plan| plan.installs.par_iter().map(|own| renderer.render(own)).collect::<Vec<_>>();
        let rendered: Vec<_> = now.par_iter().map(|((_, plan), _)| render(plan)).collect();
        for (((own, mut plan), _), rendered) in now.into_iter().zip(rendered) {
            let Waiting { root, key, owner, cluster, mut above, .. } = own;
            anyhow::ensure!(above.len() < DEEPEST, owner.place().error(format!("{key} installs itself without end")));
            above.push(key.clone());
            let mut releases: Vec<_> = std::mem::take(&mut plan.installs).into_iter().zip(rendered).collect();
            releases.retain(|(_, rendered)| seen.insert((root, Arc::as_ptr(rendered))));
            for (install, rendered) in &releases {
                known.add(&roots[root].path, rendered.manifests.iter().chain(&rendered.encrypted));
                waiting.extend(owners_in(root, &rendered.manifests, &install.cluster, &above));
            }
            followed.push(Followed { root, key, owner, cluster, plan, releases });
        }
        let round = rounds.last().map_or(0, |last: &usize| last + 1);
        rounds.resize(followed.len(), round);
    }
    haste::mark(&mut followed, &rounds, roots, renderer.target)?;
    Ok(followed)
}

/// The lowest go next. One waits for what it depends on, with all that that installs, and for what it refers to.
fn ranks(waiting: &[Waiting], plans: &[Plan]) -> Vec<(bool, bool, bool)> {
    let unfinished: HashSet<_> = waiting.iter().flat_map(|own| own.above.iter().chain([&own.key])).collect();
    let rank = |(own, plan): (&Waiting, &Plan)| {
        let depends = own.dependencies().any(|key| unfinished.contains(&key) && !own.above.contains(&key));
        (depends, plan.lacks_object, plan.lacks_object && own.kind == Kind::HelmRelease)
    };
    waiting.iter().zip(plans).map(rank).collect()
}
