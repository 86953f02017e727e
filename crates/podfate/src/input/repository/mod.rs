//! Charts, kustomizations, and what Flux's and Argo CD's objects install from the same repository.
//!
//! [`survey`] finds the charts and overlays, [`follow`] leads from objects to further releases, and [`render`] runs
//! the user's tools. What one release uses is then not judged on its own.

mod application_set;
mod argo;
mod chart;
mod checkout;
mod files;
mod flags;
mod flux;
mod follow;
mod helm;
mod known;
mod kustomize;
mod outcome;
mod owner;
mod render;
mod survey;
mod target;
mod tools;
mod tree;
mod variables;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use podfate_cluster::Sources;
use podfate_data::map;
use rayon::prelude::*;

use super::{Edited, Inputs, Installer, Manifest, Reading, Source};
use crate::output::remark;
pub(super) use chart::Chart;
use checkout::Checkout;
use files::{Files, real, shown};
pub use flags::Flags;
use flags::{Found, LoadRestrictor};
use follow::{Followed, Root, follow};
pub(super) use helm::Rendering;
use outcome::Outcome;
use render::{Install, Part, Rendered, Renderer};
use survey::{Package, Survey};
pub use target::Target;
pub(super) use tree::Tree;

/// What some paths hold, before any tool has run.
pub struct Repository {
    flags: Flags,
    /// The real paths that were named, each with the repository around it.
    named: Vec<(PathBuf, Checkout)>,
    excluded: Vec<PathBuf>,
    survey: Survey,
    plain: Inputs,
}

/// The result of reading paths.
pub enum Read {
    /// Plain manifests, none of which stands for others.
    Plain(Inputs),
    /// Something needs rendering or following.
    Repository(Box<Repository>),
}

/// A plain file or a package, with what it holds.
struct Input<'a> {
    root: Root<'a>,
    package: Option<&'a (Install, Arc<Rendered>)>,
}

impl Repository {
    /// Reads the plain files of `paths`, and finds the rest.
    pub fn read(paths: &[PathBuf], excluded: &[PathBuf], flags: Flags) -> anyhow::Result<Read> {
        let excluded: Vec<_> = excluded.iter().map(|path| real(path)).collect();
        let survey = Survey::of(paths, &excluded);
        let left_out = [excluded.as_slice(), survey.taken.as_slice()].concat();
        let plain = Inputs::read(&survey.plain, Reading { excluded: &left_out, ..Reading::default() })?;
        let has_owners = plain.manifests.iter().any(|manifest| owner::Kind::of(&manifest.object).is_some());
        if survey.packages.is_empty() && survey.unlisted.is_empty() && !has_owners {
            return flags.verify(Found::default()).map(|()| Read::Plain(plain));
        }
        if let Some(folder) = flags.charts.as_ref().filter(|folder| !folder.is_dir()) {
            anyhow::bail!("--charts names {}, which is no folder", folder.display());
        }
        let named = paths.iter().map(|path| (real(path), Checkout::around(path, &flags.repo_url))).collect();
        Ok(Read::Repository(Box::new(Repository { flags, named, excluded, survey, plain })))
    }

    /// Every manifest, and what is to be said of the objects that stand for others. Says what it leaves out.
    pub fn render(&self, target: &Target) -> anyhow::Result<(Inputs, Sources)> {
        let (outcome, used) = self.render_with(target, Files::default())?;
        if let Some((key, first, second)) = outcome.first_overlap() {
            remark(&format!(
                "note: {first} and {second} both hold {key}; if they are for different clusters, check each in a run of its own"
            ));
        }
        let unlisted = self.survey.unlisted.iter().filter(|file| !used.contains(&real(file)));
        let unlisted: Vec<_> = unlisted.map(|file| Source::name_of(&shown(file))).collect();
        if !unlisted.is_empty() {
            remark(&format!("note: skipped, as no kustomization lists them: {}", unlisted.join(", ")));
        }
        let holds_more = |name: &&String| {
            let path = real(Path::new(name));
            used.contains(&path) || path.is_dir() && self.survey.taken.iter().any(|own| own.starts_with(&path))
        };
        let rest = |names: &[String]| names.iter().filter(|name| !holds_more(name)).cloned().collect();
        let (skipped, empty) = (rest(&self.plain.skipped), rest(&self.plain.empty));
        Ok((Inputs { manifests: outcome.manifests, skipped, empty }, outcome.sources))
    }

    /// The manifests that there would be if `files` were saved.
    pub fn render_edited(&self, target: &Target, files: &[Edited]) -> anyhow::Result<Vec<Manifest>> {
        Ok(self.render_with(target, Files::with(files))?.0.manifests)
    }

    /// Also returns the files that were used.
    fn render_with<'a>(&self, target: &'a Target, files: Files) -> anyhow::Result<(Outcome<'a>, HashSet<PathBuf>)> {
        let api_versions = [target.api_versions.as_slice(), self.flags.api_versions.as_slice()].concat();
        let own_target = Target { api_versions, ..target.clone() };
        let renderer = Renderer::new(&self.flags, &own_target, files);
        let packages: Vec<_> = self.survey.packages.iter().collect();
        let render = |package: &&Package| {
            let install = self.install(package, &renderer)?;
            let rendered = renderer.render(&install);
            anyhow::Ok((install, rendered))
        };
        let rendered = packages.par_iter().map(render).collect::<anyhow::Result<Vec<_>>>()?;
        let files = self.plain_files(&renderer.files)?;

        let mut inputs: Vec<_> =
            files.iter().map(|(path, manifests)| self.input(path.clone(), manifests, None)).collect();
        for (package, own) in packages.into_iter().zip(&rendered) {
            let path = match package {
                Package::Chart(path) => path.clone(),
                Package::Overlay(folder) => tree::file_in(folder).unwrap_or_default(),
            };
            inputs.push(self.input(path, &own.1.manifests, Some(own)));
        }
        inputs.sort_by_cached_key(|input| (self.position(&input.root.path), input.root.path.clone()));
        let (inputs, followed) = self.settle(&inputs, &renderer)?;

        let used: HashSet<_> = used_by(&inputs, &followed).into_iter().map(|(_, path)| path.clone()).collect();
        let (mut outcome, mut found) =
            (Outcome::new(target), Found { has_owners: !followed.is_empty(), ..Found::default() });
        // One that installs itself, as `flux bootstrap` arranges, is judged as it is then installed.
        for input in inputs.iter().filter(|input| !used.contains(&input.root.path)) {
            match input.package {
                Some((install, rendered)) => {
                    outcome.add_package(install, rendered)?;
                    found.charts += usize::from(install.release.installer == Installer::Helm);
                    found.overlays += usize::from(install.release.installer == Installer::Kubectl);
                }
                None => outcome.add(input.root.manifests),
            }
        }
        followed.into_iter().try_for_each(|followed| outcome.add_followed(followed))?;
        self.flags.verify(found)?;
        Ok((outcome, used))
    }

    /// The inputs that no other leads to, and all that they lead to.
    fn settle<'a>(
        &self,
        all: &'a [Input<'a>],
        renderer: &Renderer,
    ) -> anyhow::Result<(Vec<&'a Input<'a>>, Vec<Followed>)> {
        let follow = |inputs: &[&Input]| {
            follow(&inputs.iter().map(|input| &input.root).collect::<Vec<_>>(), renderer, &self.excluded)
        };
        let everything: Vec<_> = all.iter().collect();
        let followed = follow(&everything)?;
        let by_others = used_by(&everything, &followed).into_iter().filter(|(by, path)| all[*by].root.path != **path);
        let by_others: HashSet<_> = by_others.map(|(_, path)| path.clone()).collect();
        let mut is_kept: Vec<_> = all.iter().map(|input| !by_others.contains(&input.root.path)).collect();
        // What only a dropped input led to comes back, as does one of two that lead to each other.
        loop {
            let kept: Vec<_> = all.iter().zip(&is_kept).filter(|(_, is_kept)| **is_kept).map(|(own, _)| own).collect();
            let followed = follow(&kept)?;
            let used: HashSet<_> = used_by(&kept, &followed).into_iter().map(|(_, path)| path.clone()).collect();
            let lost: Vec<_> =
                (0..all.len()).filter(|at| !is_kept[*at] && !used.contains(&all[*at].root.path)).collect();
            let leads_on =
                |at: &&usize| all[**at].root.manifests.iter().any(|own| owner::Kind::of(&own.object).is_some());
            match lost.iter().find(leads_on) {
                Some(at) => is_kept[*at] = true,
                None if lost.is_empty() => return Ok((kept, followed)),
                None => lost.iter().for_each(|at| is_kept[*at] = true),
            }
        }
    }

    /// The index of the first named path that holds `path`.
    fn position(&self, path: &Path) -> usize {
        let holds = |(named, _): &(PathBuf, Checkout)| path.starts_with(named) || named.parent() == Some(path);
        self.named.iter().position(holds).unwrap_or(0)
    }

    fn input<'a>(
        &'a self,
        path: PathBuf,
        manifests: &'a [Manifest],
        package: Option<&'a (Install, Arc<Rendered>)>,
    ) -> Input<'a> {
        let checkout = &self.named[self.position(&path)].1;
        Input { root: Root { path, checkout, manifests }, package }
    }

    fn plain_files(&self, files: &Files) -> anyhow::Result<Vec<(PathBuf, Vec<Manifest>)>> {
        let is_same = |a: &Manifest, b: &Manifest| Arc::ptr_eq(&a.origin.document.source, &b.origin.document.source);
        let file = |manifests: &[Manifest]| {
            let path = real(manifests[0].origin.document.source.path.as_deref().unwrap_or(Path::new("-")));
            let edited = files.replacement(&path).map(|_| anyhow::Ok(super::manifests_in(&files.read(&path)?)?));
            Ok((path, edited.unwrap_or_else(|| Ok(manifests.to_vec()))?))
        };
        self.plain.manifests.chunk_by(is_same).map(file).collect()
    }

    /// How a person would install `package`.
    fn install(&self, package: &Package, renderer: &Renderer) -> anyhow::Result<Install> {
        let namespace = renderer.target.namespace.as_str();
        Ok(match package {
            Package::Chart(path) => {
                let job = self.flags.helm_job(path.clone(), namespace, &renderer.files)?;
                let name = job.name.clone();
                Install {
                    new_namespace: self.flags.create_namespace.then(|| map! {}),
                    ..Install::new(Installer::Helm, &name, namespace, vec![Part::Chart(Box::new(job))])
                }
            }
            Package::Overlay(folder) => {
                let is_free = self.flags.load_restrictor == Some(LoadRestrictor::None);
                let repository = folder.ancestors().last().filter(|_| is_free).map(Path::to_owned);
                let job = kustomize::Job { folder: folder.clone(), repository, ..kustomize::Job::default() };
                let name = Source::name_of(&shown(folder));
                Install::new(Installer::Kubectl, &name, "", vec![Part::Overlay(Box::new(job))])
            }
        })
    }
}

/// Each file and chart that is used, after the index of the input that leads to that use. A package's use of itself
/// does not count.
fn used_by<'a>(inputs: &[&'a Input], followed: &'a [Followed]) -> Vec<(usize, &'a PathBuf)> {
    let mut used = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        let own = input.package.iter().flat_map(|(_, rendered)| &rendered.used);
        used.extend(own.filter(|path| **path != input.root.path).map(|path| (index, path)));
    }
    for followed in followed {
        used.extend(followed.releases.iter().flat_map(|(_, own)| &own.used).map(|path| (followed.root, path)));
    }
    used
}
