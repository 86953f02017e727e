//! `check`, beside merely parsing its input with the same parser on as many cores, which is a lower bound on its time.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::measure::print_table;
use super::{Bench, inputs};

pub fn run(bench: &Bench) -> Result<()> {
    let pods = bench.pods(10_000)?;
    let file = bench.write("pods.yaml", &pods)?;
    let (checking, refused) =
        bench.check(&file, &bench.write("cluster.yaml", &inputs::restricted_with_policies()?)?)?;
    ensure!(!refused.is_empty(), "podfate refused no pod");
    let (parsing, count) = bench.repeated(Command::new(std::env::current_exe()?).arg("parse").arg(&file))?;
    ensure!(count.trim().parse() == Ok(pods.len()), "the parser found {count} pods");

    let megabytes = fs::metadata(&file)?.len() as f64 * 1e-6;
    println!("{megabytes:.1} MB of YAML, under restricted Pod Security and five CEL policies.\n");
    print_table(&[("podfate check", pods.len(), checking), ("parsing alone", pods.len(), parsing)]);
    println!("Checking takes {:.1} times as long as parsing.", checking.times(&parsing));
    Ok(())
}

/// The process that only parses.
#[derive(clap::Args)]
pub struct Parse {
    /// A YAML stream
    file: PathBuf,
}

impl Parse {
    /// Prints how many documents there are.
    pub fn run(self) -> Result<ExitCode> {
        let text = fs::read_to_string(self.file)?;
        let stream = podfate_yaml::Stream::new(&text)?;
        let count = |section| Ok(stream.read(section)?.len());
        println!("{}", stream.sections().par_iter().map(count).sum::<Result<usize>>()?);
        Ok(ExitCode::SUCCESS)
    }
}
