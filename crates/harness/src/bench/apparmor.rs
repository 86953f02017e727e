//! Linting Debian's profiles, beside compiling them with `apparmor_parser -QK`, which loads nothing.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::Bench;

const FOLDERS: [&str; 2] = ["/etc/apparmor.d", "/usr/share/apparmor/extra-profiles"];

pub fn run(bench: &Bench) -> Result<()> {
    let compile = |files: &[PathBuf]| {
        let mut command = Command::new("apparmor_parser");
        command.arg("-QK").args(files);
        command
    };
    let mut files = Vec::new();
    for folder in FOLDERS {
        let entries = std::fs::read_dir(folder).context("this needs Debian's apparmor and apparmor-profiles")?;
        files.extend(entries.filter_map(|entry| Some(entry.ok()?.path())).filter(|path| path.is_file()));
    }
    files.sort();
    files.truncate((files.len() * bench.percent / 100).max(10));
    files.retain(|file| {
        let is_accepted = compile(std::slice::from_ref(file)).output().is_ok_and(|output| output.status.success());
        is_accepted && !file.ends_with("README")
    });
    ensure!(!files.is_empty(), "apparmor_parser is not installed, or accepts no profile");

    let mut lint = Command::new(&bench.podfate);
    lint.args(["apparmor", "lint"]).args(&files);
    let (ours, report) = bench.repeated(&lint)?;
    ensure!(report.contains(&format!("{} valid, 0 invalid", files.len())), "the verdicts differ:\n{report:.2000}");
    let (theirs, _) = bench.repeated(&compile(&files))?;

    println!("Both accept the same {} files, in one run and on all cores.\n", files.len());
    println!("| | time | processor time | peak memory |\n|---|--:|--:|--:|");
    for (who, cost) in [("podfate apparmor lint", ours), ("apparmor_parser -QK", theirs)] {
        let (processor_time, megabytes) = (cost.processor_time.unwrap_or_default(), cost.peak_memory as f64 * 1024e-6);
        println!("| {who} | {:.2?} | {processor_time:.1?} | {megabytes:.0} MB |", cost.time);
    }
    println!(
        "\npodfate is {:.1} times as fast. apparmor_parser also builds the kernel's automata.",
        theirs.times(&ours)
    );
    Ok(())
}
