//! `cargo harness`: see `CONTRIBUTING.md`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use podfate_harness::{bench, hooks, node, plane, random, record, replay, scheduling};

/// As in podfate, so that the benchmark of parsing compares like with like.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Development tools for podfate.
#[derive(Parser)]
#[command(name = "harness", bin_name = "cargo harness")]
enum Command {
    /// Run a command against a fresh real control plane on loopback
    Plane(plane::Args),
    /// Record what real control planes answer to a suite
    Record(record::Args),
    /// Record what a real node, in qemu, does with the pods of a suite
    Node(node::Args),
    /// Compare podfate with the recordings, and print what differs
    Agree(replay::Args),
    /// Compare podfate with a real API server on seeded random pods
    Random(random::Args),
    /// Compare podfate with the real scheduler and controllers on seeded random clusters and workloads
    Scheduling(scheduling::Args),
    /// Measure podfate beside its peers
    Bench(bench::Args),
    /// Serve the webhooks of a suite on loopback
    Hooks(hooks::Args),
    /// Write the schema tables from OpenAPI documents and Go's type declarations
    Generate(podfate_harness::generate::Args),
    #[command(hide = true)]
    Meter(bench::Meter),
    #[command(hide = true)]
    Parse(bench::Parse),
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Plane(args) => args.run(),
        Command::Record(args) => args.run(),
        Command::Node(args) => args.run(),
        Command::Agree(args) => args.run(),
        Command::Random(args) => args.run(),
        Command::Scheduling(args) => args.run(),
        Command::Bench(args) => args.run(),
        Command::Meter(args) => args.run(),
        Command::Parse(args) => args.run(),
        Command::Hooks(args) => args.run(),
        Command::Generate(args) => args.run(),
    }
}

fn main() -> ExitCode {
    run(Command::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
