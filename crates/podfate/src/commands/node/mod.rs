//! `podfate node`.

mod text;

use std::path::PathBuf;

use anyhow::ensure;
use podfate_data::Value;
use podfate_node::{ContainerdVersion, RuntimeName, Severity};

use crate::exit::Exit;
use crate::report::PlainFormat;

/// The arguments of `podfate node`.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Args {
    /// The folder at which the node's / is mounted
    #[arg(long, value_name = "DIR", default_value = "/")]
    root: PathBuf,
    /// containerd's version [default: its binary's, else the oldest that understands the config]
    #[arg(long, value_name = "VERSION")]
    containerd_version: Option<ContainerdVersion>,
    /// Also record what is at this path of the node, for a pod's hostPath; may be repeated
    #[arg(long, value_name = "PATH")]
    host_path: Vec<String>,
    /// The format; check --node-facts reads json and yaml
    #[arg(short, long, value_enum, default_value_t)]
    output: PlainFormat,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    ensure!(args.root.is_dir(), "{} is not a folder", args.root.display());
    let facts = podfate_node::read(&args.root, args.containerd_version, &args.host_path);
    let is_containerd = facts.runtime.as_ref().is_some_and(|runtime| runtime.name == RuntimeName::Containerd);
    if args.containerd_version.is_some() && !is_containerd {
        crate::output::remark("warning: --containerd-version has no effect, since no containerd is found here");
    }
    args.output.print(&Value::from_json(serde_json::to_vec(&facts)?)?, |_| text::render(&facts, &args.host_path))?;
    Ok(match facts.problems.iter().map(|problem| problem.severity).min() {
        Some(Severity::Error) => Exit::Failed,
        Some(Severity::Unknown) => Exit::Unknown,
        _ => Exit::Fine,
    })
}
