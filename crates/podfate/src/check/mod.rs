//! `podfate check`.

mod checker;
mod earlier;

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::bail;
use podfate_admission::plugins::quota::Tally;
use podfate_data::Gvk;
use podfate_data::pod::template_path;
use rayon::iter::Either;
use rayon::prelude::*;

pub use checker::Checker;

use crate::cli::Exit;
use crate::input::{Inputs, Manifest, Reading};
use crate::live::{Need, kinds_looked_up};
use crate::output::remark;
use crate::report::{Entry, Format, Report, Style};
use crate::scene::{self, Scene};
use crate::snapshot::Header;

/// Subjects that are judged between two writes, which bounds the memory that their results take.
const CHUNK: usize = 1024;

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
    pub scene: scene::Flags,
}

impl Subjects {
    /// The inputs, the objects that they update, and the scene.
    pub fn load(self) -> anyhow::Result<(Inputs, Vec<Manifest>, Scene)> {
        let mut paths = [self.paths, self.files].concat();
        if paths.is_empty() {
            if std::io::stdin().is_terminal() {
                bail!("name a file or folder, or pipe manifests in");
            }
            paths.push("-".into());
        }
        let config = self.scene.read_config(&paths)?;
        for path in config.exclude.iter().filter(|path| !path.exists()) {
            remark(&format!("warning: `exclude` names {}, which does not exist", path.display()));
        }
        let excluded = &config.exclude;
        let mut inputs = Inputs::read(&paths, Reading { excluded, ..Reading::default() })?.some(&paths)?;
        if self.scene.config.is_none() && !self.scene.no_config {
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
        let mut scene = Scene::load_with(self.scene, config, |namespace| need(&inputs.manifests, namespace))?;
        // The scene names them when it finishes.
        scene.objects.skipped.append(&mut inputs.skipped);
        Ok((inputs, old, scene))
    }
}

/// What `manifests` need of a live cluster.
fn need(manifests: &[Manifest], default_namespace: &str) -> Need {
    let objects = || manifests.iter().map(|manifest| &manifest.object);
    let is_custom = |gvk: &Gvk| podfate_schema::built_in(&gvk.group_kind()).is_none();
    let named = objects().map(|object| if object["kind"] == "Namespace" { object.name() } else { object.namespace() });
    Need {
        namespaces: named.map(|name| if name.is_empty() { default_namespace } else { name }.into()).collect(),
        custom_kinds: Some(objects().map(Gvk::of).filter(is_custom).map(|gvk| gvk.group_kind()).collect()),
        looked_up: kinds_looked_up(objects()),
        admission: true,
        placement: objects().map(Gvk::of).any(|gvk| template_path(&gvk).is_some() || is_custom(&gvk)),
        ..Need::default()
    }
}

/// The arguments of `podfate check`.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Args {
    /// The report's format
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    /// Show what passes too, and every change with its actor
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
    #[command(flatten)]
    subjects: Subjects,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let (inputs, old, mut scene) = args.subjects.load()?;
    let skipped = std::mem::take(&mut scene.objects.skipped);
    let checker = Checker::new(&scene, &inputs.manifests, &old)?;
    let mut report = Report::new(args.output, args.verbose > 0, scene.settings.release.version);
    report.skipped(skipped.iter());
    let mut manifests = inputs.manifests.into_iter().peekable();
    let mut tally = Tally::default();
    while manifests.peek().is_some() {
        let chunk: Vec<_> = manifests.by_ref().take(CHUNK).collect();
        let entries = entries(&checker, chunk, report.style(), &mut tally);
        scene.live.as_ref().map_or(Ok(()), |live| live.finish())?;
        entries.into_iter().try_for_each(|entry| report.add(entry))?;
    }
    let exit = report.finish()?;
    scene.finish()?;
    scene.waivers.warn_of_unmatched_ignores();
    // Freeing a large cluster takes longer than the system takes to reclaim it.
    std::mem::forget(checker);
    Ok(exit)
}

/// A fate is rendered at once, unless it takes of a quota: those wait to be summed in the order of the inputs.
fn entries(checker: &Checker, manifests: Vec<Manifest>, style: Style, tally: &mut Tally) -> Vec<Entry> {
    let render = |(manifest, fate)| style.entry(&checker.locate(&manifest, fate));
    let judge = |manifest: Manifest| match checker.fate(&manifest.object) {
        fate if fate.charges.is_empty() => Either::Left(render((manifest, fate))),
        fate => Either::Right(Box::new((manifest, fate))),
    };
    let mut judged: Vec<_> = manifests.into_par_iter().map(judge).collect();
    for (_, fate) in judged.iter_mut().filter_map(|one| one.as_mut().right()).map(Box::as_mut) {
        let is_news = fate.findings.iter().all(|finding| finding.id != podfate_finding::Id::QuotaExceeded);
        fate.findings.extend(tally.add(&fate.subject, &fate.charges).filter(|_| is_news));
    }
    judged.into_par_iter().map(|one| one.left_or_else(|waiting| render(*waiting))).collect()
}
