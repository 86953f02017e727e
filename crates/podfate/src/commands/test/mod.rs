//! `podfate test`: the test suites of Gatekeeper and of Kyverno.

mod assertion;
mod file;
mod filter;
mod gatekeeper;
mod kyverno;
mod outcome;

use std::io::Write;
use std::path::PathBuf;

use anyhow::bail;
use rayon::prelude::*;

use crate::exit::Exit;
use crate::output::{printable, stdout};
use crate::report::text::print_error;
use filter::Filter;
use gatekeeper::Runner;
use outcome::Outcome;

/// The arguments of `podfate test`.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Args {
    /// Suite files, folders that hold some, or DIR/... for a folder and all below it
    #[arg(value_name = "FILE|DIR|DIR/...", default_value = "./...")]
    paths: Vec<PathBuf>,
    /// Run only the tests or cases whose name matches REGEX, or TEST//CASE
    #[arg(short, long, value_name = "REGEX")]
    run: Option<Filter>,
    /// List the cases that pass or are skipped too
    #[arg(short, long)]
    verbose: bool,
    /// Prefer a template's CEL to its Rego, as Gatekeeper does
    #[arg(long, value_name = "BOOL", default_value_t = true, action = clap::ArgAction::Set)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    enable_k8s_native_validation: bool,
}

/// How many cases ended in each way.
#[derive(Default)]
struct Tally {
    passed: usize,
    doubtful: usize,
    failed: usize,
    unknown: usize,
    broken: usize,
    skipped: usize,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let suites = args.paths.iter().map(|path| file::suites_at(path)).collect::<anyhow::Result<Vec<_>>>()?.concat();
    let is_filtered = args.run.is_some();
    let filter = args.run.map_or_else(|| "".parse(), Ok)?;
    let runner = Runner { filter, prefers_cel: args.enable_k8s_native_validation };
    let outcomes = |suite: &file::Node| match suite.is_kyvernos() {
        true => kyverno::run(suite, &runner.filter),
        false => runner.suite(suite),
    };
    let results: Vec<_> = suites.par_iter().map(outcomes).collect();
    let (mut out, mut tally) = (stdout(), Tally::default());
    for (suite, cases) in suites.iter().zip(results) {
        let is_fine = cases
            .iter()
            .all(|(_, outcome)| matches!(outcome, Outcome::Passed | Outcome::Doubtful(_) | Outcome::Skipped));
        writeln!(out, "{}  {}", if is_fine { "ok  " } else { "FAIL" }, printable(suite.name()))?;
        for (name, outcome) in cases {
            tally.record(&name, outcome, args.verbose, &mut out)?;
        }
    }
    let Tally { passed, doubtful, failed, unknown, broken, skipped } = tally;
    let ran = passed + doubtful + failed + unknown + broken;
    if ran + skipped == 0 {
        out.flush()?;
        bail!("these suites hold no case");
    }
    if ran == 0 && is_filtered {
        out.flush()?;
        bail!("--run selects no case that could run");
    }
    let others = [
        (doubtful, "passed with a warning"),
        (failed, "failed"),
        (unknown, "unknown"),
        (broken, "could not run"),
        (skipped, "skipped"),
    ];
    let others = others.iter().filter(|(count, _)| *count > 0).map(|(count, how)| format!(", {count} {how}"));
    let word = if failed + unknown + broken == 0 { "PASS" } else { "FAIL" };
    writeln!(out, "{word}: {passed} passed{}", others.collect::<String>())?;
    out.flush()?;
    match (broken, failed, unknown) {
        (1.., _, _) => bail!("not every case could run"),
        (_, 1.., _) => Ok(Exit::Failed),
        (_, _, 1..) => Ok(Exit::Unknown),
        _ => Ok(Exit::Fine),
    }
}

impl Tally {
    fn record(&mut self, name: &str, outcome: Outcome, verbose: bool, out: &mut impl Write) -> std::io::Result<()> {
        let (count, word, details) = match &outcome {
            Outcome::Passed => (&mut self.passed, "PASS", &[][..]),
            Outcome::Doubtful(lines) => (&mut self.doubtful, "WARN", &lines[..]),
            Outcome::Skipped => (&mut self.skipped, "SKIP", &[][..]),
            Outcome::Failed(lines) => (&mut self.failed, "FAIL", &lines[..]),
            Outcome::Unknown(lines) => (&mut self.unknown, "UNKNOWN", &lines[..]),
            Outcome::Broken(_) => (&mut self.broken, "ERROR", &[][..]),
        };
        *count += 1;
        if verbose || !matches!(outcome, Outcome::Passed | Outcome::Skipped) {
            writeln!(out, "  --- {word}: {}", printable(name))?;
        }
        details.iter().try_for_each(|line| writeln!(out, "      {}", printable(line)))?;
        if let Outcome::Broken(error) = outcome {
            out.flush()?;
            print_error(&error);
        }
        Ok(())
    }
}
