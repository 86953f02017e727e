//! `harness plane`.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use podfate_data::Version;

use super::Plane;
use crate::suite::read_documents;

/// The control plane to start, and the command to run against it.
#[derive(clap::Args)]
pub struct Args {
    /// The minor version of Kubernetes
    #[arg(long, default_value_t = Version::DEFAULT)]
    version: Version,
    /// Objects to store first, with their status
    #[arg(long, value_name = "FILE")]
    cluster: Option<PathBuf>,
    /// Also start the workload controllers
    #[arg(long)]
    controllers: bool,
    /// Also start the scheduler
    #[arg(long)]
    scheduler: bool,
    /// A flag for kube-apiserver, as in --flag=--feature-gates=NAME=true
    #[arg(long = "flag", value_name = "FLAG", allow_hyphen_values = true)]
    flags: Vec<String>,
    /// Runs with KUBECONFIG set, and this version's kubectl first on PATH
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Args {
    /// Gives the command's exit code.
    pub fn run(self) -> Result<ExitCode> {
        let (program, arguments) = self.command.split_first().context("no command")?;
        let cluster = self.cluster.as_deref().map(read_documents).transpose()?.unwrap_or_default();
        let plane = Plane::start(self.version, &self.flags)?;
        plane.load(&cluster)?;
        if self.controllers {
            plane.start_controllers()?;
        }
        if self.scheduler {
            plane.start_scheduler()?;
        }
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([plane.bin().to_owned()].into_iter().chain(env::split_paths(&inherited)))?;
        let status =
            Command::new(program).args(arguments).env("KUBECONFIG", plane.kubeconfig()).env("PATH", path).status();
        let status = status.with_context(|| format!("cannot run {}", program.display()))?;
        Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
    }
}
