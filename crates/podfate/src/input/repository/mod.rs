//! Charts, kustomizations, and what Flux's and Argo CD's objects install from the same repository.
//!
//! [`survey`] finds the charts and overlays, [`follow`] leads from objects to further releases, and [`render`] runs
//! the user's tools. What one release uses is then not judged on its own.

mod actions;
mod application_set;
mod argo;
mod argo_environment;
mod chart;
mod checkout;
mod complaint;
mod destination;
mod files;
mod flags;
mod flux;
mod follow;
mod haste;
mod helm;
mod holdings;
mod known;
mod kustomize;
mod lookups;
mod outcome;
mod owner;
mod project;
mod render;
mod roots;
mod source_ignore;
mod survey;
mod target;
mod tools;
mod tree;
mod values;
mod variables;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use podfate_cluster::Sources;
use podfate_data::{ObjectKey, map};

use super::trace::Layer;
use super::{Edited, InputError, Inputs, Installer, Manifest, Reading, Source};
use crate::output::remark;
pub(super) use chart::Chart;
use checkout::Checkout;
use files::{Files, real, shown};
pub use flags::Flags;
use flags::{Found, LoadRestrictor};
pub(super) use helm::Rendering;
use outcome::Outcome;
use render::{Install, Part, Renderer};
use roots::{Content, Reach, Root};
use survey::{Package, Survey};
pub use target::Target;
pub use tools::is_helm_3;
pub(super) use tree::Tree;

/// What some paths hold, before any tool has run.
pub struct Repository {
    flags: Flags,
    /// The files of `--values`. One may be a pipe, which can be read only once.
    values: Vec<Arc<Source>>,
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

impl Repository {
    /// Reads the plain files of `paths`, and finds the rest.
    pub fn read(paths: &[PathBuf], excluded: &[PathBuf], flags: Flags) -> anyhow::Result<Read> {
        let excluded: Vec<_> = excluded.iter().map(|path| real(path)).collect();
        let survey = Survey::of(paths, &excluded);
        let left_out = [excluded.as_slice(), survey.taken.as_slice()].concat();
        let has_chart = survey.packages.iter().any(|package| matches!(package, Package::Chart(_)));
        let plain = Inputs::read(&survey.plain, Reading { excluded: &left_out, ..Reading::default() })
            .map_err(|error| if has_chart { as_values(error, paths) } else { error })?;
        let has_owners = plain.manifests.iter().any(|manifest| owner::Kind::of(&manifest.object).is_some());
        if survey.packages.is_empty() && survey.unlisted.is_empty() && !has_owners {
            return flags.verify(Found::default()).map(|()| Read::Plain(plain));
        }
        if let Some(folder) = flags.charts.as_ref().filter(|folder| !folder.is_dir()) {
            anyhow::bail!("--charts names {}, which is no folder", folder.display());
        }
        let named = paths.iter().map(|path| (real(path), Checkout::around(path, &flags.repo_url))).collect();
        let values = flags.values.iter().map(|path| Files::default().read(path)).collect::<Result<_, _>>()?;
        Ok(Read::Repository(Box::new(Repository { flags, values, named, excluded, survey, plain })))
    }

    /// Those of the inputs' `flags` that also hold for their earlier form, at `paths`.
    pub fn flags_for_earlier(paths: &[PathBuf], flags: &Flags) -> anyhow::Result<Flags> {
        let packages = Survey::of(paths, &[]).packages;
        let has_chart = packages.iter().any(|package| matches!(package, Package::Chart(_)));
        let has_overlay = packages.iter().any(|package| matches!(package, Package::Overlay(_)));
        let sets_values = [&flags.set, &flags.set_string, &flags.set_json].iter().any(|set| !set.is_empty());
        anyhow::ensure!(
            !has_chart || flags.values.is_empty() && !sets_values,
            "--old names a chart, and its values are not known: give it the output of `helm get manifest RELEASE`"
        );
        Ok(Flags {
            release_name: flags.release_name.clone().filter(|_| has_chart),
            load_restrictor: flags.load_restrictor.filter(|_| has_overlay),
            ..Flags::default()
        })
    }

    /// The manifests that its charts and overlays give by default, beside the plain ones. All must be known.
    pub(super) fn build(self, target: &Target) -> anyhow::Result<Inputs> {
        if self.survey.packages.is_empty() {
            return Ok(self.plain);
        }
        let (inputs, sources) = self.render(target)?;
        for manifest in inputs.manifests.iter().filter(|manifest| Sources::is_stand_in(&manifest.object)) {
            if let Some([gap, ..]) = sources.of(&ObjectKey::of(&manifest.object)) {
                anyhow::bail!("{}: render it with helm or kustomize, and name the result", gap.message);
            }
        }
        Ok(inputs)
    }

    /// The folders and archives of its charts and overlays.
    pub fn packages(&self) -> impl Iterator<Item = PathBuf> {
        self.survey.packages.iter().map(|(Package::Chart(path) | Package::Overlay(path))| shown(path))
    }

    /// Every manifest, and what is to be said of the objects that stand for others. Says what it leaves out.
    pub fn render(&self, target: &Target) -> anyhow::Result<(Inputs, Sources)> {
        let (outcome, used) = self.render_with(target, Files::default())?;
        if let Some((key, first, second)) = outcome.first_overlap() {
            remark(&format!(
                "note: {first} and {second} both hold {key}; if they are for different clusters, check them apart"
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
    fn render_with<'a>(&'a self, target: &'a Target, files: Files) -> anyhow::Result<(Outcome<'a>, HashSet<PathBuf>)> {
        let api_versions = [target.api_versions.as_slice(), self.flags.api_versions.as_slice()].concat();
        let own_target = Target { api_versions, ..target.clone() };
        let renderer = Renderer::new(&self.flags, &own_target, files);
        let mut roots: Vec<_> = self.plain_files(&renderer.files)?;
        for package in &self.survey.packages {
            let path = match package {
                Package::Chart(path) => path.clone(),
                Package::Overlay(folder) => tree::file_in(folder).unwrap_or_default(),
            };
            roots.push(self.root(path, Content::Package(Box::new(self.install(package, &renderer)?), OnceLock::new())));
        }
        roots.sort_by_cached_key(|root| (self.position(&root.path), root.path.clone()));
        let reach = Reach::settle(&roots, &renderer, &self.excluded)?;

        let (used, Reach { roots, followed }) = (reach.used(), reach);
        // One that installs itself, as `flux bootstrap` arranges, is judged as it is then installed.
        let roots: Vec<_> = roots.into_iter().filter(|root| !used.contains(&root.path)).collect();
        let installed = followed.iter().flat_map(|own| &own.releases).flat_map(|(_, rendered)| &rendered.manifests);
        let held = roots.iter().flat_map(|root| root.manifests()).chain(installed).map(|own| own.object.clone());
        let mut outcome = Outcome::new(&self.flags, target, held.collect());
        let mut found = Found { has_owners: !followed.is_empty(), ..Found::default() };
        for root in &roots {
            match root.package() {
                Some((install, rendered)) => {
                    outcome.add_package(install, rendered)?;
                    found.charts += usize::from(install.release.installer == Installer::Helm);
                    found.overlays += usize::from(install.release.installer == Installer::Kubectl);
                }
                None if outcome.is_judged("") => outcome.add(root.manifests()),
                None => {}
            }
        }
        let is_taken = |name: &String| followed.iter().any(|own| own.plan.substituted.contains(name));
        let idle = self.flags.substitute.iter().find(|(name, _)| !is_taken(name));
        let aims: BTreeSet<_> = followed.iter().flat_map(|own| own.plan.destinations.clone()).collect();
        followed.into_iter().try_for_each(|followed| outcome.add_followed(followed))?;
        outcome.apply_projects()?;
        self.flags.verify(found)?;
        let mut names = self.flags.destination.iter().map(|name| destination::cluster_named(name));
        if let Some(name) = names.find(|name| !name.is_empty() && !aims.contains(*name)) {
            anyhow::bail!("--destination names {}, to which nothing goes", crate::sensitive::url(name));
        }
        if let Some((name, _)) = idle {
            anyhow::bail!("--substitute {name} has no effect: it gives only values that are encrypted or elsewhere");
        }
        Ok((outcome, used))
    }

    /// The index of the first named path that holds `path`.
    fn position(&self, path: &Path) -> usize {
        let holds = |(named, _): &(PathBuf, Checkout)| path.starts_with(named) || named.parent() == Some(path);
        self.named.iter().position(holds).unwrap_or(0)
    }

    fn root(&self, path: PathBuf, content: Content) -> Root<'_> {
        let is_named = self.survey.named.contains(&path);
        Root { checkout: &self.named[self.position(&path)].1, path, is_named, content }
    }

    fn plain_files(&self, files: &Files) -> anyhow::Result<Vec<Root<'_>>> {
        let is_same = |a: &Manifest, b: &Manifest| Arc::ptr_eq(&a.origin.document.source, &b.origin.document.source);
        let file = |manifests: &[Manifest]| {
            let path = real(manifests[0].origin.document.source.path.as_deref().unwrap_or(Path::new("-")));
            let edited = files.replacement(&path).map(|_| anyhow::Ok(super::manifests_in(&files.read(&path)?)?));
            Ok(self.root(path, Content::Plain(edited.unwrap_or_else(|| Ok(manifests.to_vec()))?)))
        };
        self.plain.manifests.chunk_by(is_same).map(file).collect()
    }

    /// How a person would install `package`.
    fn install(&self, package: &Package, renderer: &Renderer) -> anyhow::Result<Install> {
        let namespace = renderer.target.namespace.as_str();
        Ok(match package {
            Package::Chart(path) => {
                let mut values = Vec::new();
                for source in &self.values {
                    values.extend(
                        match source.path.as_ref().filter(|path| renderer.files.replacement(path).is_some()) {
                            Some(path) => renderer.files.layers(path)?,
                            None => Layer::all_in(source)?,
                        },
                    );
                }
                let job = self.flags.helm_job(path.clone(), namespace, values);
                let name = job.name.clone();
                let mut install = Install::new(Installer::Helm, &name, namespace, vec![Part::Chart(Box::new(job))]);
                install.new_namespace = self.flags.create_namespace.then(|| map! {});
                install.release.takes_ownership = self.flags.take_ownership;
                install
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

/// Helm takes values with `-f`, so a file that is named beside a chart and holds no manifests may be meant so.
fn as_values(error: anyhow::Error, named: &[PathBuf]) -> anyhow::Error {
    let is_values = |source: &Source| {
        source.path.as_ref().is_some_and(|path| named.contains(path))
            && !super::recognise::is_meant_as_manifests(&source.text)
    };
    match error.downcast_ref::<InputError>().filter(|own| is_values(&own.excerpt.source)) {
        Some(own) => own.excerpt.clone().error(format!("{}; a chart's values go with --values", own.message)).into(),
        None => error,
    }
}
