//! `harness random`: podfate beside a real API server, on seeded random objects. This finds rules that no suite shows.

mod cases;
mod faults;
mod shrink;
mod trial;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use podfate_data::{Value, Version, map};

pub use self::cases::{Requests, cases};
pub use self::trial::{Group, Tally, Trial};
use crate::suite::{Case, stream};

const CLUSTER: &str = include_str!("cluster.yaml");

/// The cases to make, and what to print of the differences.
#[derive(clap::Args)]
pub struct Args {
    /// The minor version of Kubernetes
    #[arg(long, default_value_t = Version::DEFAULT)]
    version: Version,
    /// How many cases
    #[arg(long, default_value_t = 2000)]
    count: usize,
    /// The same seed gives the same cases [default: a new one]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    requests: Requests,
    /// How many kinds of difference get a reproducer; the others get a line
    #[arg(long, value_name = "N", default_value_t = 10)]
    show: usize,
    /// Also write the reproducers as a suite in a new folder, ready for `record`
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
}

impl Args {
    /// Fails if any case differs.
    pub fn run(self) -> Result<ExitCode> {
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        let cases = cases(self.requests, self.version, seed, self.count)?;
        let (reproducers, tally) = Trial::with(self.version, |trial| {
            let tally = trial.run(&cases)?;
            Ok((print_groups(trial, &tally, self.show)?, tally))
        })?;
        if let Some(folder) = &self.save {
            save(folder, self.version, &reproducers).with_context(|| format!("cannot write {}", folder.display()))?;
        }
        let codes: Vec<_> = tally.codes.iter().map(|(code, count)| format!("{code} to {count}")).collect();
        println!("{}, seed {seed}: the server answered {}", self.version, codes.join(", "));
        println!("{}/{} agree; {} kinds of difference", tally.agreed, tally.total(), tally.groups.len());
        Ok(if tally.groups.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

/// Prints every group, the first `shown` with a reproducer, and gives those as a suite writes its cases.
pub fn print_groups(trial: &Trial, tally: &Tally, shown: usize) -> Result<Vec<Value>> {
    let mut reproducers = Vec::new();
    for (index, group) in tally.groups.iter().enumerate() {
        println!("{} of: {:.300}", group.cases.len(), group.symptom);
        if index < shown {
            let (Case { object, update, .. }, difference) = trial.reproduce(group)?;
            let mut written = map! { "name" => format!("case-{index}"), "object" => object, "update" => update };
            written.make_map().retain(|_, value| !value.is_null());
            println!("  {difference}\n  {written}\n");
            reproducers.push(written);
        }
    }
    Ok(reproducers)
}

fn save(folder: &Path, version: Version, cases: &[Value]) -> Result<()> {
    let settings = map! {
        "about" => "Random objects, each shrunk to one rule.",
        "versions" => Value::from_iter([version.to_string()]),
    };
    fs::create_dir(folder)?;
    fs::write(folder.join("suite.yaml"), stream([&settings]))?;
    fs::write(folder.join("cluster.yaml"), CLUSTER)?;
    Ok(fs::write(folder.join("cases.yaml"), stream(cases))?)
}
