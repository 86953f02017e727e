//! A real node: a kernel, containerd, runc and the kubelet in a qemu guest that reaches only its own control plane.

mod fate;
mod guest;
mod image;
mod recording;
mod services;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use podfate_data::Version;

pub use self::fate::fates;
pub use self::guest::{Guest, IMAGE, NODE, Setup};
pub use self::image::Stack;
pub use self::recording::{Recording, replay};
pub use self::services::is_ready;
use crate::suite::{Suite, workspace};

/// The suites to record, or a script to run.
#[derive(clap::Args)]
pub struct Args {
    /// Folders, or names under tests/suites, with `mode: node`
    #[arg(value_name = "SUITE", required_unless_present = "script")]
    suites: Vec<PathBuf>,
    /// Only this stack, instead of those that the suite lists
    #[arg(long, value_enum)]
    stack: Option<Stack>,
    /// Instead of recording, run this shell script as root on a fresh node
    #[arg(long, value_name = "FILE", conflicts_with = "suites")]
    script: Option<PathBuf>,
    /// The program that reads the node's facts [default: target/debug/podfate]
    #[arg(long, value_name = "FILE")]
    podfate: Option<PathBuf>,
}

impl Args {
    /// Replaces the suites' recordings.
    pub fn run(self) -> Result<ExitCode> {
        let podfate = self.podfate.unwrap_or_else(|| workspace().join("target/debug/podfate"));
        if let Some(script) = &self.script {
            let script = fs::read_to_string(script).with_context(|| format!("cannot read {}", script.display()))?;
            let guest = Guest::start(self.stack.unwrap_or(Stack::Old), Version::DEFAULT, &Setup::new(&podfate))?;
            print!("{}", guest.run(&script)?);
        }
        for suite in self.suites.iter().map(|name| Suite::open(name)).collect::<Result<Vec<_>>>()? {
            let stacks = self.stack.map_or_else(|| Stack::of(&suite), |only| Ok(vec![only]))?;
            for (&version, &stack) in suite.versions.iter().flat_map(|one| stacks.iter().map(move |on| (one, on))) {
                let title = format!("{} {version} {stack}", suite.name);
                let recording = Recording::make(&suite, version, stack, &podfate).context(title.clone())?;
                recording.write(&suite, version, stack)?;
                let started = recording.fates.iter().filter(|fate| fate["started"].is_true()).count();
                println!("{title}: {} recorded, {started} started", recording.fates.len());
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
