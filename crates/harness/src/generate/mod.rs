//! The generators of `crates/schema/data`; `CONTRIBUTING.md` says how to run them.

mod capture;
mod declarations;
mod kinds;
mod merged;
mod source;
mod stock;
mod tables;
mod types;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use podfate_data::Version;

/// The arguments of `generate`.
#[derive(clap::Args)]
pub struct Args {
    /// The folder with a subfolder of documents for each version, such as 1.34/openapi.json
    sources: PathBuf,
    /// First fill this version's subfolder from real servers
    #[arg(long, value_name = "VERSION", value_delimiter = ',')]
    capture: Vec<Version>,
    /// Git clones with Kubernetes' Go types; without them, no table is written
    #[arg(long, value_name = "CLONE", num_args = 1.., required_unless_present = "capture")]
    types: Vec<PathBuf>,
    /// Where the tables go
    #[arg(long, default_value = "crates/schema/data")]
    out: PathBuf,
}

impl Args {
    /// Captures, then writes the tables.
    pub fn run(self) -> Result<ExitCode> {
        self.capture.iter().try_for_each(|version| capture::write(&self.sources, *version))?;
        if !self.types.is_empty() {
            tables::write(&self.sources, &self.types, &self.out)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
