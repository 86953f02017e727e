//! podfate beside the recordings: `cargo test` and `harness agree`.

use std::fmt;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use podfate_data::{Value, Version};
use rayon::prelude::*;

use crate::compare::{self, Difference};
use crate::hooks::Stage;
use crate::judge::Judge;
use crate::suite::Suite;

/// How one suite fared on one version.
pub struct Agreement {
    /// How many cases were replayed.
    pub total: usize,
    /// The cases that differ, by name.
    pub differing: Vec<(String, Vec<Difference>)>,
}

impl Agreement {
    /// The score, and the first `limit` cases that differ.
    pub fn summary(&self, limit: usize) -> impl fmt::Display {
        fmt::from_fn(move |formatter| {
            write!(formatter, "{}/{}", self.total - self.differing.len(), self.total)?;
            for (name, differences) in self.differing.iter().take(limit) {
                differences.iter().try_for_each(|difference| write!(formatter, "\n  {name} {difference}"))?;
            }
            Ok(())
        })
    }
}

/// Replays the recorded cases whose name contains `filter`.
pub fn replay(suite: &Suite, version: Version, filter: &str) -> Result<Agreement> {
    replay_with(suite, version, filter, compare::differences)
}

/// The same, where `differences` compares a real answer with podfate's result and exit code.
pub fn replay_with(
    suite: &Suite,
    version: Version,
    filter: &str,
    differences: impl Fn(&Value, &Value, u8) -> Vec<Difference> + Sync,
) -> Result<Agreement> {
    let stage = Stage::set(suite, 0)?;
    let mut flags = suite.cluster_flags();
    flags.extend(stage.url().map(|_| "--call-webhooks".to_owned()));
    let scene = Judge::scene(&stage.cluster, version, &flags)?;
    let judge = Judge::new(&scene)?;
    let mut recorded = suite.recorded_cases(version)?;
    recorded.retain(|(case, _)| case.name.contains(filter));
    let judged = recorded.par_iter().map(|(case, real)| match judge.check(case, real) {
        Ok((result, exit_code)) => (case.name.clone(), differences(real, &result, exit_code)),
        Err(error) => (case.name.clone(), vec![Difference::no_report(real, &error)]),
    });
    Ok(Agreement { total: recorded.len(), differing: judged.filter(|(_, found)| !found.is_empty()).collect() })
}

/// The cases to replay.
#[derive(clap::Args)]
pub struct Args {
    /// Folders, or names under tests/suites [default: all of those]
    #[arg(value_name = "SUITE")]
    suites: Vec<PathBuf>,
    /// Only this version
    #[arg(long)]
    version: Option<Version>,
    /// Only cases whose name contains this
    #[arg(long, value_name = "TEXT")]
    case: Option<String>,
    /// How many differing cases to print for each suite and version
    #[arg(long, value_name = "N", default_value_t = 3)]
    show: usize,
}

impl Args {
    /// Fails if any case differs.
    pub fn run(self) -> Result<ExitCode> {
        let suites = match self.suites.as_slice() {
            [] => Suite::all()?,
            named => named.iter().map(|name| Suite::open(name)).collect::<Result<_>>()?,
        };
        let (mut total, mut differing) = (0, 0);
        for suite in &suites {
            for &version in suite.versions.iter().filter(|&&version| self.version.is_none_or(|only| only == version)) {
                let title = format!("{} {version}", suite.name);
                let agreement =
                    replay(suite, version, self.case.as_deref().unwrap_or_default()).context(title.clone())?;
                println!("{title}: {}", agreement.summary(self.show));
                total += agreement.total;
                differing += agreement.differing.len();
            }
        }
        anyhow::ensure!(total > 0, "no recorded case matches");
        println!("{}/{total} agree", total - differing);
        Ok(if differing == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
