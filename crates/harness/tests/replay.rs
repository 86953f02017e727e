//! Replays `tests/suites` with no cluster: a test for each suite and version.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use libtest_mimic::{Arguments, Trial};
use podfate_data::Version;
use podfate_harness::replay::replay;
use podfate_harness::suite::Suite;

fn agrees(suite: &Suite, version: Version) -> Result<()> {
    let agreement = replay(suite, version, "")?;
    ensure!(agreement.total > 0, "nothing is recorded");
    ensure!(agreement.differing.is_empty(), "{}", agreement.summary(3));
    Ok(())
}

fn main() -> Result<ExitCode> {
    let mut trials = Vec::new();
    for suite in Suite::all()? {
        for &version in &suite.versions {
            let suite = suite.clone();
            let name = format!("{}/{version}", suite.name);
            trials.push(Trial::test(name, move || Ok(agrees(&suite, version).map_err(|error| format!("{error:#}"))?)));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
