//! The manifests that a command judges, and how much of a cluster they need.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::bail;
use podfate_data::Gvk;
use podfate_data::pod::template_path;

use crate::cluster_source::{self, ClusterSource};
use crate::input::{Inputs, Manifest, Reading};
use crate::live::{Need, kinds_looked_up};
use crate::output::remark;
use crate::snapshot::Header;

/// The manifests to judge, and the cluster to judge them by.
#[derive(clap::Args, Clone, Default)]
pub struct Subjects {
    /// Manifests: files, folders, or - for standard input
    #[arg(value_name = "FILE|DIR|-")]
    pub paths: Vec<PathBuf>,
    /// The same, as kubectl takes them (repeatable)
    #[arg(short = 'f', long = "filename", value_name = "FILE|DIR|-")]
    pub files: Vec<PathBuf>,
    /// What the manifests update: their earlier form, or a dump of the stored objects
    #[arg(long, value_name = "FILE", conflicts_with_all = ["live", "context", "kubeconfig"])]
    pub old: Vec<PathBuf>,
    /// The cluster.
    #[command(flatten)]
    pub source: cluster_source::Flags,
}

impl Subjects {
    /// The inputs, the objects that they update, and the cluster's source.
    pub fn load(self) -> anyhow::Result<(Inputs, Vec<Manifest>, ClusterSource)> {
        let mut paths = [self.paths, self.files].concat();
        if paths.is_empty() {
            if std::io::stdin().is_terminal() {
                bail!("name a file or folder, or pipe manifests in");
            }
            paths.push("-".into());
        }
        let config = self.source.read_config(&paths)?;
        for path in config.exclude.iter().filter(|path| !path.exists()) {
            remark(&format!("warning: `exclude` names {}, which does not exist", path.display()));
        }
        let excluded = &config.exclude;
        let mut inputs = Inputs::read(&paths, Reading { excluded, ..Reading::default() })?.some(&paths)?;
        if self.source.config.is_none() && !self.source.no_config {
            config.holds_for(&inputs.manifests)?;
            if let Some(path) = config.found_elsewhere() {
                remark(&format!("note: the defaults are those of {}", path.display()));
            }
        }
        let old = if self.old.is_empty() { Vec::new() } else { Inputs::read_some(&self.old)?.manifests };
        if let Some(header) = inputs.manifests.iter().find(|manifest| Header::is(&manifest.object)) {
            return Err(header
                .origin
                .excerpt(&"/kind".into(), "")
                .error("a snapshot is a cluster: pass it with --cluster")
                .into());
        }
        let mut source = ClusterSource::load_with(self.source, config, |namespace| need(&inputs.manifests, namespace))?;
        // `ClusterSource::finish` reports the skipped files.
        source.objects.skipped.append(&mut inputs.skipped);
        Ok((inputs, old, source))
    }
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
