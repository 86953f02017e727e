//! The manifests that a command judges, and how much of a cluster they need.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::bail;
use podfate_data::Gvk;
use podfate_data::pod::template_path;

use super::record;
use crate::cluster_source::{self, ClusterSource, Keeping};
use crate::config::Config;
use crate::input::{Edited, Inputs, Manifest, Read, RenderFlags, Repository, Target};
use crate::live::{Need, kinds_looked_up};
use crate::output::remark;
use crate::snapshot::Header;
use crate::threads;

/// The manifests to judge, and the cluster to judge them by.
#[derive(clap::Args, Clone, Default)]
pub struct Subjects {
    /// Manifests: files, folders, charts, kustomizations, or - for standard input
    #[arg(value_name = "FILE|DIR|-")]
    pub paths: Vec<PathBuf>,
    /// The same, as kubectl takes them (repeatable)
    #[arg(short = 'f', long = "filename", value_name = "FILE|DIR|-")]
    pub files: Vec<PathBuf>,
    /// What the manifests update: their earlier form, or a dump of the stored objects
    #[arg(long, value_name = "FILE", conflicts_with_all = ["live", "context", "kubeconfig"])]
    pub old: Vec<PathBuf>,
    /// How charts and overlays are rendered.
    #[command(flatten)]
    pub rendering: RenderFlags,
    /// The cluster.
    #[command(flatten)]
    pub source: cluster_source::Flags,
}

/// Renders the inputs again, for a trial of edits to their files.
pub struct Rerender(Box<Repository>, Target);

impl Rerender {
    /// The manifests that there would be if `files` were saved.
    pub fn with(&self, files: &[Edited]) -> anyhow::Result<Vec<Manifest>> {
        self.0.render_edited(&self.1, files)
    }
}

impl Subjects {
    /// The inputs, the objects that they update, and the cluster's source.
    pub fn load(self) -> anyhow::Result<(Inputs, Vec<Manifest>, ClusterSource)> {
        self.load_for_edits().map(|(inputs, old, source, _)| (inputs, old, source))
    }

    /// As [`Subjects::load`], with the means to render again if anything was rendered.
    pub fn load_for_edits(self) -> anyhow::Result<(Inputs, Vec<Manifest>, ClusterSource, Option<Rerender>)> {
        let mut paths = [self.paths, self.files].concat();
        if paths.is_empty() {
            if std::io::stdin().is_terminal() {
                bail!("name a file or folder, or pipe manifests in");
            }
            paths.push("-".into());
        }
        threads::release_for(&[&paths[..], &self.old].concat());
        let config = self.source.read_config(&paths)?;
        for path in config.exclude.iter().filter(|path| !path.exists()) {
            remark(&format!("warning: `exclude` names {}, which does not exist", path.display()));
        }
        let earlier_flags = Repository::flags_for_earlier(&self.old, &self.rendering)?;
        let read = Repository::read(&paths, &config.exclude, self.rendering)?;
        let is_rendered = matches!(read, Read::Repository(_));
        if is_rendered {
            threads::release();
        }
        let mut flags = self.source;
        let (config, wish) = record::Wish::take(&mut flags, config);
        let need =
            |manifests: &[Manifest], namespace: &str| Need { backends: wish.is_some(), ..need(manifests, namespace) };
        let is_config_found = flags.config.is_none() && !flags.no_config;
        if let (Read::Repository(repository), true) = (&read, is_config_found) {
            // An overlay's own podfate.toml would be passed over.
            Config::find(&paths.iter().cloned().chain(repository.packages()).collect::<Vec<_>>())?;
        }
        let is_live = flags.is_live();
        let is_upgrade = !self.old.is_empty();
        // An update and a chart's lookups start from the cluster's objects as they are written.
        let keeping = if is_upgrade || is_rendered { Keeping::Written } else { Keeping::Stored };
        let verified =
            |inputs: Inputs, config: &Config| verify(inputs.some(&paths)?, is_config_found.then_some(config));
        let earlier = |source: &ClusterSource| {
            let read = || Inputs::read_built(&self.old, earlier_flags.clone(), &target_of(source).earlier());
            anyhow::Ok(if is_upgrade { read()?.manifests } else { Vec::new() })
        };
        let (mut inputs, old, mut source, rerender) = match read {
            Read::Plain(inputs) => {
                let inputs = verified(inputs, &config)?;
                let source =
                    ClusterSource::load_with(flags, config, keeping, |namespace| need(&inputs.manifests, namespace))?;
                (inputs, earlier(&source)?, source, None)
            }
            // How much of a live cluster is read depends on what is rendered, and that on the cluster.
            Read::Repository(repository) if is_live => {
                let namespace = flags.namespace.as_deref().or(config.namespace.as_deref());
                let client = flags.connection.connect()?;
                let target = Target::of_server(&client, flags.kube_version, namespace)?;
                flags.connection.open = Some(client);
                let (inputs, sources) = repository.render(&target)?;
                let inputs = verified(inputs, &config)?;
                let mut source =
                    ClusterSource::load_with(flags, config, keeping, |namespace| need(&inputs.manifests, namespace))?;
                source.settings.sources = sources;
                (inputs, Vec::new(), source, Some(Rerender(repository, target)))
            }
            Read::Repository(repository) => {
                let mut source = ClusterSource::load_with(flags, config, keeping, |_| Need::default())?;
                let old = earlier(&source)?;
                let target = target_of(&source).upgrading(&old);
                let (inputs, sources) = repository.render(&target)?;
                source.settings.sources = sources;
                (verified(inputs, &source.config)?, old, source, Some(Rerender(repository, target)))
            }
        };
        wish.map_or(Ok(()), |wish| wish.record(&mut source, &inputs.manifests))?;
        // `ClusterSource::finish` reports the skipped files.
        source.objects.skipped.append(&mut inputs.skipped);
        Ok((inputs, old, source, rerender))
    }
}

fn target_of(source: &ClusterSource) -> Target {
    let settings = &source.settings;
    Target::of_files(&settings.release, &settings.namespace, &source.objects.manifests).knowing(settings, &source.whole)
}

/// `found` is the `podfate.toml` that was found for `inputs`, unless a flag chose one.
fn verify(inputs: Inputs, found: Option<&Config>) -> anyhow::Result<Inputs> {
    if let Some(config) = found {
        config.holds_for(&inputs.manifests)?;
        if let Some(path) = config.found_elsewhere() {
            remark(&format!("note: the defaults are those of {}", path.display()));
        }
    }
    if let Some(header) = inputs.manifests.iter().find(|manifest| Header::is(&manifest.object)) {
        let place = header.origin.excerpt(&"/kind".into(), "");
        return Err(place.error("a snapshot is a cluster: pass it with --cluster").into());
    }
    Ok(inputs)
}

/// What `manifests` need of a live cluster.
fn need(manifests: &[Manifest], default_namespace: &str) -> Need {
    let objects = || manifests.iter().map(|manifest| &manifest.object);
    let is_custom = |gvk: &Gvk| podfate_schema::built_in(&gvk.group_kind()).is_none();
    let named = objects().map(|object| if object["kind"] == "Namespace" { object.name() } else { object.namespace() });
    Need {
        namespaces: named.map(|name| if name.is_empty() { default_namespace } else { name }.into()).collect(),
        custom_kinds: Some(
            objects()
                .map(Gvk::of)
                .filter(is_custom)
                .flat_map(|gvk| podfate_addons::with_custom_children(gvk.group_kind()))
                .collect(),
        ),
        looked_up: kinds_looked_up(objects()),
        admission: true,
        placement: objects().map(Gvk::of).any(|gvk| template_path(&gvk).is_some() || is_custom(&gvk)),
        ..Need::default()
    }
}
