//! What a program costs, and the table that shows it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use podfate_data::{Value, map};

/// What one run took.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// Wall-clock time.
    pub time: Duration,
    /// On all cores together, if that is known.
    pub processor_time: Option<Duration>,
    /// The largest resident set, in KiB.
    pub peak_memory: u64,
}

impl Cost {
    /// The run with the median time.
    pub fn median(mut runs: Vec<Cost>) -> Cost {
        runs.sort_by_key(|run| run.time);
        runs.get(runs.len() / 2).copied().unwrap_or_default()
    }

    /// The peak memory.
    pub fn megabytes(&self) -> f64 {
        self.peak_memory as f64 * 1024e-6
    }

    /// How many times as long as `other` this took.
    pub fn times(&self, other: &Cost) -> f64 {
        self.time.div_duration_f64(other.time)
    }
}

/// Runs a command to its end, whatever its exit code.
///
/// Linux starts a child's peak memory at its parent's, so a fresh, small process does the measuring.
pub fn measure(command: &Command, folder: &Path) -> Result<(Cost, Output)> {
    let file = folder.join("cost.json");
    let mut meter = Command::new(std::env::current_exe()?);
    meter.arg("meter").arg(&file).arg("--").arg(command.get_program()).args(command.get_args());
    meter.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?)))).current_dir(folder);
    let output = meter.output()?;
    let written = fs::read(&file).with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
    fs::remove_file(&file)?;
    let written = Value::from_json(written)?;
    let [time, processor_time, peak_memory] =
        ["time", "processorTime", "peakMemory"].map(|field| written[field].int().unsigned_abs());
    let (time, processor_time) = (Duration::from_micros(time), Some(Duration::from_micros(processor_time)));
    Ok((Cost { time, processor_time, peak_memory }, output))
}

/// The process that does the measuring.
#[derive(clap::Args)]
pub struct Meter {
    /// Where to write the cost
    file: PathBuf,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Meter {
    /// Gives the command's exit code.
    pub fn run(self) -> Result<ExitCode> {
        let (program, arguments) = self.command.split_first().context("no command")?;
        let start = Instant::now();
        let status = Command::new(program).args(arguments).status();
        let time = i64::try_from(start.elapsed().as_micros())?;
        let status = status.with_context(|| format!("cannot run {}", program.display()))?;
        let code = status.code().with_context(|| format!("{} ended with {status}", program.display()))?;
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        let processor_time = (usage.user_time() + usage.system_time()).num_microseconds();
        let cost = map! { "time" => time, "processorTime" => processor_time, "peakMemory" => usage.max_rss() };
        fs::write(&self.file, cost.to_string())?;
        Ok(u8::try_from(code)?.into())
    }
}

/// Prints a Markdown table, with the program, the number of pods and the cost in each row.
pub fn print_table(rows: &[(&str, usize, Cost)]) {
    print_table_of("pods", rows);
}

/// The same where the rows count something else.
pub fn print_table_of(unit: &str, rows: &[(&str, usize, Cost)]) {
    println!("| | {unit} | time | {unit}/s | processor time | peak memory |\n|---|--:|--:|--:|--:|--:|");
    for (who, pods, cost) in rows {
        let rate = *pods as f64 / cost.time.as_secs_f64();
        let processor_time = cost.processor_time.map(|time| format!("{time:.1?}")).unwrap_or_default();
        let megabytes = cost.megabytes();
        println!("| {who} | {pods} | {:.2?} | {rate:.0} | {processor_time} | {megabytes:.0} MB |", cost.time);
    }
    println!();
}
