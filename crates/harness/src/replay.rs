//! podfate beside the recordings: `cargo test` and `harness agree`.

use std::fmt;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use podfate_data::{Value, Version};
use rayon::prelude::*;

use crate::compare::{self, Difference};
use crate::hooks::Stage;
use crate::judge::Judge;
use crate::record::edited;
use crate::suite::{Case, Mode, Suite};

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
    if suite.mode == Mode::Node {
        return crate::node::replay(suite, version, filter);
    }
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
    let mut flags = suite.server_flags();
    flags.extend(stage.url().map(|_| "--call-webhooks".to_owned()));
    let source = Judge::source(&stage.cluster, version, &flags)?;
    let judge = Judge::new(&source)?;
    let mut recorded = suite.recorded_cases(version)?;
    add_companion(suite, version, &mut recorded)?;
    recorded.retain(|(case, _)| case.name.contains(filter));
    let judged = recorded.par_iter().map(|(case, real)| match judge.check(case, real) {
        Ok((result, exit_code)) => (case.name.clone(), differences(real, &result, exit_code)),
        Err(error) => (case.name.clone(), vec![Difference::no_report(real, &error)]),
    });
    Ok(Agreement { total: recorded.len(), differing: judged.filter(|(_, found)| !found.is_empty()).collect() })
}

/// Gives each row, as `companion`, what real controllers got for the same workload.
fn add_companion(suite: &Suite, version: Version, recorded: &mut [(Case, Value)]) -> Result<()> {
    let Some(companion) = suite.companion()?.filter(|companion| companion.versions.contains(&version)) else {
        return Ok(());
    };
    for (twin, answer) in companion.recorded_cases(version)? {
        let title = format!("{} of {}", twin.name, companion.name);
        let found = recorded.iter_mut().find(|(case, _)| case.name == twin.name);
        let (case, real) = found.with_context(|| format!("{title} is no case of {}", suite.name))?;
        let is_same = essence(edited(&case.object, &case.update)?) == essence(twin.object);
        ensure!(is_same, "{title} holds another object than in {}", suite.name);
        real.set("companion", answer);
    }
    Ok(())
}

/// To be recorded, a companion's workload needs a name of its own, and a CronJob has to run every minute.
fn essence(mut workload: Value) -> Value {
    workload.entry("metadata").remove("name");
    workload.entry("spec").remove("schedule");
    workload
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
        ensure!(total > 0, "no recorded case matches");
        println!("{}/{total} agree", total - differing);
        Ok(if differing == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
