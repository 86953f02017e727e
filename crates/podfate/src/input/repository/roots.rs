//! Chooses the inputs that are judged as they are: those that no other input installs or uses.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::checkout::Checkout;
use super::follow::{Followed, follow};
use super::owner::Kind;
use super::render::{Install, Rendered, Renderer};
use crate::input::Manifest;

/// A file, overlay or chart among the inputs.
pub(super) struct Root<'a> {
    /// What a release that uses it lists as `used`.
    pub path: PathBuf,
    pub checkout: &'a Checkout,
    /// Whether it is judged on its own even if another chart or overlay builds on it.
    pub is_named: bool,
    pub content: Content,
}

pub(super) enum Content {
    Plain(Vec<Manifest>),
    /// It is rendered once it is followed.
    Package(Box<Install>, OnceLock<Arc<Rendered>>),
}

impl Root<'_> {
    pub fn package(&self) -> Option<(&Install, &Arc<Rendered>)> {
        let Content::Package(install, rendered) = &self.content else { return None };
        Some((install, rendered.get()?))
    }

    pub fn manifests(&self) -> &[Manifest] {
        match &self.content {
            Content::Plain(manifests) => manifests,
            Content::Package(_, rendered) => rendered.get().map(|own| own.manifests.as_slice()).unwrap_or_default(),
        }
    }

    fn has_owners(&self) -> bool {
        self.manifests().iter().any(|manifest| Kind::of(&manifest.object).is_some())
    }
}

/// Some roots, and all that they lead to.
pub(super) struct Reach<'a> {
    pub roots: Vec<&'a Root<'a>>,
    pub followed: Vec<Followed>,
}

impl<'a> Reach<'a> {
    /// Of the roots that no other leads to.
    pub fn settle(all: &'a [Root<'a>], renderer: &Renderer, excluded: &[PathBuf]) -> anyhow::Result<Reach<'a>> {
        let reach = |kept: &BTreeSet<usize>| Reach::of(kept.iter().map(|at| &all[*at]).collect(), renderer, excluded);
        let unreached = |kept: &BTreeSet<usize>, reach: &Reach| {
            let used = reach.used();
            (0..all.len()).filter(|at| !kept.contains(at) && !used.contains(&all[*at].path)).collect::<Vec<_>>()
        };
        // From the top down, so that most of what an object installs is never rendered on its own.
        let is_first = |at: &usize| all[*at].is_named || matches!(all[*at].content, Content::Plain(_));
        let mut kept: BTreeSet<_> = (0..all.len()).filter(is_first).collect();
        let depth = |at: &usize| all[*at].path.components().count();
        let widest = loop {
            let reach = reach(&kept)?;
            let rest = unreached(&kept, &reach);
            let Some(least) = rest.iter().map(depth).min() else { break reach };
            kept.extend(rest.into_iter().filter(|at| depth(at) == least));
        };
        let by_others = widest.uses().filter(|(by, path)| widest.roots[*by].path != **path);
        let by_others: HashSet<_> = by_others.map(|(_, path)| path).collect();
        kept.retain(|at| !by_others.contains(&all[*at].path));
        // What only a dropped root led to comes back, as does one of two that lead to each other.
        loop {
            let reach = reach(&kept)?;
            let rest = unreached(&kept, &reach);
            match rest.iter().find(|at| all[**at].has_owners()) {
                Some(at) => _ = kept.insert(*at),
                None if rest.is_empty() => return Ok(reach),
                None => kept.extend(rest),
            }
        }
    }

    fn of(roots: Vec<&'a Root<'a>>, renderer: &Renderer, excluded: &[PathBuf]) -> anyhow::Result<Reach<'a>> {
        roots.par_iter().for_each(|root| {
            if let Content::Package(install, rendered) = &root.content {
                rendered.get_or_init(|| renderer.render(install));
            }
        });
        Ok(Reach { followed: follow(&roots, renderer, excluded)?, roots })
    }

    /// The files and charts that are part of some release, other than their own.
    pub fn used(&self) -> HashSet<PathBuf> {
        self.uses().map(|(_, path)| path.clone()).collect()
    }

    /// The same, each after the index of the root that leads to it.
    fn uses(&self) -> impl Iterator<Item = (usize, &PathBuf)> {
        let mut uses = Vec::new();
        let named: HashSet<_> = self.roots.iter().filter(|root| root.is_named).map(|root| &root.path).collect();
        for (index, root) in self.roots.iter().enumerate() {
            let own = root.package().into_iter().flat_map(|(_, rendered)| &rendered.used);
            uses.extend(own.filter(|path| **path != root.path && !named.contains(path)).map(|path| (index, path)));
        }
        for followed in &self.followed {
            uses.extend(followed.releases.iter().flat_map(|(_, own)| &own.used).map(|path| (followed.root, path)));
        }
        uses.into_iter()
    }
}
