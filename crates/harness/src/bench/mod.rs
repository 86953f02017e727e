//! `harness bench`: each benchmark runs podfate and its peer on the same pods, and fails if their verdicts differ.

mod apparmor;
mod cold;
mod explain;
mod gang;
mod growth;
mod inputs;
mod job;
mod kyverno;
mod load;
mod measure;
mod parsing;
mod placement;
mod queues;
mod rego;
mod repository;
mod scan;
mod serve;
mod throughput;
mod why;

use std::collections::BTreeSet;
use std::env;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use podfate::snapshot::State;
use podfate_data::Value;
use tempfile::TempDir;

pub use self::measure::Meter;
use self::measure::{Cost, measure};
pub use self::parsing::Parse;
use crate::suite::{stream, workspace};

type Benchmark = fn(&Bench) -> Result<()>;

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("cold", cold::run),
    ("job", job::run),
    ("pod-security", throughput::pod_security),
    ("policies", throughput::policies),
    ("rego", rego::run),
    ("kyverno", kyverno::run),
    ("serve", serve::beside_opa),
    ("soak", serve::soak),
    ("parsing", parsing::run),
    ("growth", growth::run),
    ("repository", repository::run),
    ("placement", placement::run),
    ("gang", gang::run),
    ("queues", queues::run),
    ("scan", scan::run),
    ("why", why::run),
    ("explain", explain::run),
    ("apparmor", apparmor::run),
];

/// Of this many runs of a program, the median is reported.
const RUNS: usize = 3;

/// The benchmarks to run.
#[derive(clap::Args)]
pub struct Args {
    /// [default: all]
    #[arg(value_name = "NAME", value_parser = PossibleValuesParser::new(BENCHMARKS.iter().map(|(name, _)| *name)))]
    names: Vec<String>,
    /// The program to measure, instead of a release build of it and of the harness
    #[arg(long, value_name = "FILE")]
    podfate: Option<PathBuf>,
    /// Use this share of the pods, to try a benchmark out
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u8).range(1..=100))]
    percent: u8,
    /// Give the kyverno benchmark the ClusterPolicies in this folder, instead of its own
    #[arg(long, value_name = "DIR")]
    kyverno_policies: Option<PathBuf>,
}

impl Args {
    /// Prints the figures as Markdown.
    pub fn run(self) -> Result<ExitCode> {
        let Some(podfate) = &self.podfate else { return run_in_release() };
        // An installed copy, as each peer is. Linux keeps a file that a linker has just written in smaller pieces, which
        // are slower to map.
        let (built, installed) = (podfate, TempDir::new()?);
        let podfate = installed.path().join("podfate");
        fs::copy(built, &podfate).with_context(|| format!("cannot copy {}", built.display()))?;
        println!("{}", machine()?);
        let (idle, _) = measure(&Command::new("true"), TempDir::new()?.path())?;
        println!("No peak memory reads lower than the meter's own, {:.0} MB.", idle.megabytes());
        if cfg!(debug_assertions) {
            println!("The harness is a debug build, which slows the peers' side: these figures are not for quoting.");
        }
        for (name, run) in BENCHMARKS {
            if self.names.is_empty() || self.names.iter().any(|wanted| wanted == name) {
                println!("\n## {name}\n");
                let bench = Bench {
                    podfate: podfate.clone(),
                    percent: self.percent.into(),
                    kyverno_policies: self.kyverno_policies.clone(),
                    folder: TempDir::new()?,
                };
                run(&bench).context(*name)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The harness is the server's client and shares its cores, so it has to be fast too.
fn run_in_release() -> Result<ExitCode> {
    let mut build = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    build.args(["build", "--release", "--package", "podfate", "--package", "podfate-harness"]).current_dir(workspace());
    ensure!(build.status()?.success(), "the release build failed");
    let release = env::current_exe()?.ancestors().nth(2).context("no target folder")?.join("release");
    let mut again = Command::new(release.join("harness"));
    again.args(env::args_os().skip(1)).arg("--podfate").arg(release.join("podfate"));
    Ok(if again.status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn machine() -> Result<String> {
    let processors = fs::read_to_string("/proc/cpuinfo")?;
    let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let load = fs::read_to_string("/proc/loadavg")?;
    Ok(format!(
        "{} cores of {}, with a load of {} at the start.",
        std::thread::available_parallelism()?,
        model.map_or(env::consts::ARCH, |(_, name)| name),
        load.split(' ').next().unwrap_or_default(),
    ))
}

/// The names of the pods that one side refused.
type Refused = BTreeSet<String>;

/// What a benchmark works with.
struct Bench {
    podfate: PathBuf,
    percent: usize,
    kyverno_policies: Option<PathBuf>,
    folder: TempDir,
}

impl Bench {
    /// The pods for a benchmark whose full size is `count`.
    fn pods(&self, count: usize) -> Result<Vec<Value>> {
        inputs::pods((count * self.percent / 100).max(count.min(20)))
    }

    /// Writes objects as a YAML file in the benchmark's folder.
    fn write(&self, name: &str, objects: &[Value]) -> Result<PathBuf> {
        let path = self.folder.path().join(name);
        fs::write(&path, stream(objects))?;
        Ok(path)
    }

    /// Writes a cluster as a snapshot in the benchmark's folder.
    fn snapshot(&self, state: State) -> Result<PathBuf> {
        let path = self.folder.path().join("snapshot.yaml");
        let mut file = BufWriter::new(File::create(&path)?);
        state.write(&mut file)?;
        file.flush()?;
        Ok(path)
    }

    /// One run of a program that exits with 0, or with 1 when it refuses something; and what it printed.
    fn once(&self, command: &Command) -> Result<(Cost, String)> {
        let (cost, output) = measure(command, self.folder.path())?;
        let printed = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).concat();
        ensure!(
            matches!(output.status.code(), Some(0 | 1)),
            "{command:?} ended with {}:\n{printed:.2000}",
            output.status
        );
        Ok((cost, printed))
    }

    /// The median of several runs, and what the last printed.
    fn repeated(&self, command: &Command) -> Result<(Cost, String)> {
        let (costs, mut printed): (Vec<_>, Vec<_>) = (0..RUNS).map(|_| self.once(command)).collect::<Result<_>>()?;
        Ok((Cost::median(costs), printed.pop().unwrap_or_default()))
    }

    /// `podfate check`, with its text report.
    fn check_command(&self, pods: &Path, cluster: &Path) -> Command {
        let mut command = Command::new(&self.podfate);
        command.arg("check").arg(pods).arg("--cluster").arg(cluster);
        command
    }

    /// The cost of `podfate check`, and its verdicts.
    fn check(&self, pods: &Path, cluster: &Path) -> Result<(Cost, Refused)> {
        let (cost, report) = self.repeated(&self.check_command(pods, cluster))?;
        Ok((cost, refused_in(&report)))
    }
}

/// Reads the headings of a text report, such as `Pod shop/pod-7: is refused`.
fn refused_in(report: &str) -> Refused {
    let names = report.lines().filter_map(|line| line.strip_prefix("Pod shop/")?.strip_suffix(": is refused"));
    names.map(str::to_owned).collect()
}

/// Fails unless both sides refused the same pods, and those were some but not all of `total`.
fn ensure_same_verdicts(ours: &Refused, theirs: &Refused, total: usize) -> Result<()> {
    let differing: Vec<_> = ours.symmetric_difference(theirs).take(10).collect();
    ensure!(differing.is_empty(), "the verdicts differ, as on {differing:?}");
    ensure!((1..total).contains(&ours.len()), "{} of {total} pods were refused, which shows nothing", ours.len());
    println!("Both refused the same {} of {total} pods.\n", ours.len());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn verdicts_must_be_the_same_and_mixed() {
        let refused = |names: &str| names.split_terminator(' ').map(str::to_owned).collect();
        let are_same = |ours, theirs| ensure_same_verdicts(&refused(ours), &refused(theirs), 2).is_ok();
        assert!(are_same("a", "a"));
        assert!(!are_same("a", "b") && !are_same("a", "a b") && !are_same("", "") && !are_same("a b", "a b"));
    }
}
