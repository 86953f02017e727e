//! `podfate apparmor`.

mod apply;
mod attach;
mod generate;
mod lint;
mod loader;
mod operator;
mod query;
mod written;

use std::io::Write;

use anyhow::bail;

use crate::exit::Exit;
use crate::output;

/// What `podfate apparmor` does.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Refuse what apparmor_parser refuses, and warn of rules that mislead
    Lint(lint::Args),
    /// Say whether a profile allows an access to a path, and which line decides
    Query(query::Args),
    /// Print a profile that keeps a GPU driver's files from being overwritten
    Generate(generate::Args),
    /// Set a profile on containers in manifests, keeping comments and layout
    Attach(attach::Args),
    /// Deliver a profile through security-profiles-operator, if the cluster has it
    Apply(Box<apply::Args>),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Command::Lint(args) => lint::run(&args),
            Command::Query(args) => query::run(&args),
            Command::Generate(args) => generate::run(&args),
            Command::Attach(args) => attach::run(&args),
            Command::Apply(args) => apply::run(&args),
        }
    }
}

/// A known set of files to protect.
#[derive(Clone, Copy, clap::ValueEnum)]
enum Preset {
    /// The libraries, programs and firmware of NVIDIA's driver
    Nvidia,
}

/// What a profile is called.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct Naming {
    /// The profile's name
    #[arg(long, conflicts_with = "workload_cluster")]
    name: Option<String>,
    /// Name it after this cluster of workloads and its namespace: cluster-CLUSTER-ns-NAMESPACE
    #[arg(long = "for", value_name = "CLUSTER", requires = "namespace")]
    workload_cluster: Option<String>,
    /// The namespace, for --for and for objects that have one
    #[arg(short, long)]
    namespace: Option<String>,
}

impl Naming {
    fn given(&self) -> Option<String> {
        let derived = self.workload_cluster.as_ref().zip(self.namespace.as_ref());
        self.name.clone().or(derived.map(|(cluster, namespace)| format!("cluster-{cluster}-ns-{namespace}")))
    }

    fn required(&self) -> anyhow::Result<String> {
        match self.given() {
            Some(name) if !name.is_empty() && name.trim() == name => Ok(name),
            _ => bail!("name the profile with --name NAME, or with --for CLUSTER -n NAMESPACE"),
        }
    }
}

/// Fails unless `name` can be that of an object, and so of a part of a URL.
fn check_object_name(name: &str) -> anyhow::Result<()> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_label = |part: &str| {
        part.starts_with(is_plain) && part.ends_with(is_plain) && part.chars().all(|c| is_plain(c) || c == '-')
    };
    if name.len() > 253 || !name.split('.').all(is_label) {
        bail!("{name:?} cannot be the name of a Kubernetes object: use up to 253 of a-z, 0-9, - and .");
    }
    Ok(())
}

fn print(text: &str) -> anyhow::Result<()> {
    let mut out = output::stdout();
    out.write_all(text.as_bytes())?;
    Ok(out.flush()?)
}
