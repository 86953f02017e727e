//! `podfate apparmor generate`.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use podfate_apparmor::generate::{Blueprint, Protected};
use podfate_data::Value;

use super::operator::{Delivery, Generation};
use super::{Naming, Preset, loader};
use crate::exit::Exit;
use crate::input::Source;

/// What a generated profile protects.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct Recipe {
    /// Protect the files of this set
    #[arg(long, value_enum)]
    preset: Option<Preset>,
    /// Protect the files in a CDI spec, or in the output of `nvidia-container-cli list` (repeatable)
    #[arg(long = "files", value_name = "FILE|-")]
    lists: Vec<PathBuf>,
    /// Leave exactly these writable: a glob for a file's name, or for its path (repeatable)
    #[arg(long = "except", value_name = "GLOB")]
    exceptions: Vec<String>,
    /// Protect the same files and their folders in this chroot too (repeatable)
    #[arg(long = "chroot", value_name = "DIR")]
    chroots: Vec<String>,
    /// Let the container mount and use CAP_SYS_ADMIN, by which it can also reach a protected file under another name
    #[arg(long)]
    allow_mount: bool,
}

impl Recipe {
    pub fn blueprint(&self, name: &str) -> anyhow::Result<Blueprint> {
        let mut files = self.preset.map(|Preset::Nvidia| Protected::nvidia()).unwrap_or_default();
        for list in &self.lists {
            add_list(&mut files, list)?;
        }
        if files.is_empty() {
            bail!("there is nothing to protect: pass --preset nvidia, or --files with a list of the driver's files");
        }
        files.add_chroots(&self.chroots)?;
        let mut blueprint = Blueprint::new(name, &files, &self.exceptions)?;
        blueprint.allows_mount = self.allow_mount;
        Ok(blueprint)
    }
}

fn add_list(files: &mut Protected, path: &Path) -> anyhow::Result<()> {
    let source = std::sync::Arc::new(Source::read(path)?);
    let paths: Vec<String> = if source.text.contains("cdiVersion") {
        let specs = source.documents()?;
        let holders = specs.iter().flat_map(|spec| [&spec.value].into_iter().chain(spec.value["devices"].items()));
        let mounts = holders.flat_map(|holder| holder["containerEdits"]["mounts"].items());
        mounts.map(|mount| mount["containerPath"].str().to_owned()).collect()
    } else {
        source.text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
    };
    if paths.is_empty() {
        bail!("{}:1: this lists no file", source.name);
    }
    files.add_listed(paths.iter().map(String::as_str)).with_context(|| format!("cannot use {}", source.name))
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Form {
    /// The profile itself
    #[default]
    Text,
    /// For security-profiles-operator up to 0.8: v1alpha1 in a namespace, with the text
    #[value(name = "spo-0.8")]
    Policy,
    /// For 0.9 and 0.10: v1alpha1 in the cluster, with lists of paths
    #[value(name = "spo-0.9")]
    Lists,
    /// For 1.0: v1, whose paths take no exception within a name
    #[value(name = "spo-1.0")]
    PlainLists,
    /// A ConfigMap, and a DaemonSet that loads it on every node
    Loader,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    recipe: Recipe,
    #[command(flatten)]
    naming: Naming,
    /// What to print
    #[arg(short, long, value_enum, default_value_t)]
    output: Form,
    /// The loader's image, which needs sh and nsenter
    #[arg(long, value_name = "IMAGE", default_value = "docker.io/library/busybox:1.37")]
    loader_image: String,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Exit> {
    let blueprint = args.recipe.blueprint(&args.naming.required()?)?;
    let (text, namespace) = (blueprint.text(), args.naming.namespace.as_deref());
    let resource = |generation| Delivery::of_blueprint(&blueprint).resource(generation, namespace).map(|one| vec![one]);
    let objects = match args.output {
        Form::Text => return super::print(&text).map(|()| Exit::Fine),
        Form::Policy => resource(Generation::Policy)?,
        Form::Lists => resource(Generation::Lists)?,
        Form::PlainLists => resource(Generation::PlainLists)?,
        Form::Loader => loader::objects(&blueprint.name, &text, namespace, &args.loader_image)?,
    };
    let documents: Vec<String> = objects.iter().map(with_readable_text).collect();
    super::print(&documents.join("---\n")).map(|()| Exit::Fine)
}

/// `object` as YAML, with each text of whole lines as a block, so that people can read it and `lint` can point into it.
fn with_readable_text(object: &Value) -> String {
    let unfold = |line: &str| {
        let (key, quoted) = line.split_once(": ").filter(|(_, quoted)| quoted.ends_with("\\n\""))?;
        let (text, indent) = (Value::from_json(quoted).ok()?, key.len() - key.trim_start_matches([' ', '-']).len() + 2);
        let indented = |line: &str| format!("{:indent$}{line}", "").trim_end().to_owned() + "\n";
        Some(format!("{key}: |\n{}", text.str().lines().map(indented).collect::<String>()))
    };
    podfate_yaml::write(object).lines().map(|line| unfold(line).unwrap_or_else(|| format!("{line}\n"))).collect()
}
