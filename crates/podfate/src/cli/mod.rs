//! The command line.

mod help;
mod unused;

use std::process::ExitCode;

use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::commands::{apparmor, check, doctor, explain, fix, node, probe, scan, serve, snapshot, test, why};
use crate::exit::Exit;
use crate::{report, threads};

/// What will the cluster do with this workload, who does it, and what is the smallest change that makes it run?
#[derive(Parser)]
#[command(name = "podfate", version)]
#[command(after_help = "Exit codes: 0 all is well, 1 an error finding, 2 bad usage or input, 3 could not tell.")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Follow manifests through their controllers, admission, the scheduler and the node
    Check(Box<check::Args>),
    /// Say why a stored workload does not run, and what gets it running
    Why(Box<why::Args>),
    /// Make the smallest change that gets manifests through, and check it again
    Fix(Box<fix::Args>),
    /// Say whether a cluster's workloads would start again, or what a planned change would break
    Scan(Box<scan::Args>),
    /// Write a cluster's admission and placement state to one file that is safe to share
    Snapshot(snapshot::Args),
    /// Examine the health of a cluster's webhooks
    Doctor(doctor::Args),
    /// Find out how one webhook behaves, by sending it ordinary pods
    Probe(Box<probe::Args>),
    /// Run the test suites of Gatekeeper and Kyverno
    Test(test::Args),
    /// Find the cause in a pasted error, event or log, or print a finding's page
    Explain(Box<explain::Args>),
    /// Show what a node's container runtime, kubelet and AppArmor really offer
    Node(node::Args),
    /// Lint, query, generate, attach and deliver AppArmor profiles
    #[command(subcommand)]
    Apparmor(apparmor::Command),
    /// Enforce the same policies in a cluster, as an admission webhook
    Serve(Box<serve::Args>),
    /// Print a shell's completions
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
}

impl Command {
    fn run(self) -> anyhow::Result<Exit> {
        match self {
            Command::Check(args) => check::run(*args),
            Command::Why(args) => why::run(*args),
            Command::Apparmor(command) => command.run(),
            Command::Serve(args) => serve::run(*args),
            Command::Fix(args) => fix::run(*args),
            Command::Scan(args) => scan::run(*args),
            Command::Snapshot(args) => snapshot::run(args),
            Command::Doctor(args) => doctor::run(args),
            Command::Probe(args) => probe::run(*args),
            Command::Completions { shell } => help::completions(shell),
            Command::Man => help::man_page(),
            Command::Test(args) => test::run(args),
            Command::Explain(args) => explain::run(*args),
            Command::Node(args) => node::run(args),
        }
    }
}

/// The definition of the command line, and what was typed.
fn parsed() -> (clap::Command, ArgMatches) {
    // Defining every command takes a tenth of the time of a small check. Help and errors need them all.
    if std::env::args_os().nth(1).is_some_and(|name| name == "check") {
        let mut root = clap::Command::new("podfate").subcommand(check::Args::augment_args(clap::Command::new("check")));
        if let Ok(matches) = root.try_get_matches_from_mut(std::env::args_os()) {
            return (root, matches);
        }
    }
    let mut root = Cli::command();
    let matches =
        root.try_get_matches_from_mut(std::env::args_os()).unwrap_or_else(|error| report::text::exit_for_usage(&error));
    (root, matches)
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let (root, matches) = parsed();
    let command = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
    if matches!(command, Command::Check(_)) {
        threads::start_alone();
    } else {
        threads::start();
    }
    ExitCode::from(unused::refuse(&root, &matches).and_then(|()| command.run()).map_or_else(
        |error| {
            report::text::print_error(&error);
            2
        },
        Exit::code,
    ))
}
