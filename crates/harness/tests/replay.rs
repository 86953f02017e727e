//! Replays `tests/suites` with no cluster: a test for each suite and version.

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};
use podfate_data::Version;
use podfate_harness::compare::{Aspect, Difference};
use podfate_harness::replay::replay;
use podfate_harness::suite::Suite;

/// The suite and case of each known difference in the stored object. One that goes away fails the test too.
///
/// The API server prunes and defaults a custom resource by its storage version's schema as well, after admission, and
/// podfate does not.
const KNOWN: [(&str, &str); 1] = [("custom-resources", "deprecated-with-text")];

fn agrees(suite: &Suite, version: Version) -> Result<()> {
    let mut agreement = replay(suite, version, "")?;
    ensure!(agreement.total > 0, "nothing is recorded");
    for (_, case) in KNOWN.iter().filter(|(name, _)| *name == suite.name) {
        let is_known = |(name, found): &(String, Vec<Difference>)| {
            name == case && found.iter().all(|difference| difference.aspect == Aspect::Object)
        };
        let position = agreement.differing.iter().position(is_known);
        agreement.differing.remove(position.with_context(|| format!("{case} no longer differs in its object alone"))?);
    }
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
