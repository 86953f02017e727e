//! `cargo harness`: see `docs/development.md`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use podfate_harness::plane;

/// Development tools for podfate.
#[derive(Parser)]
#[command(name = "harness", bin_name = "cargo harness")]
enum Command {
    /// Run a command against a fresh real control plane on loopback
    Plane(plane::Args),
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Plane(args) => args.run(),
    }
}

fn main() -> ExitCode {
    run(Command::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
