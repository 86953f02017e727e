//! Flags that would have no effect beside the others, where clap's `requires` and `conflicts_with` cannot say so.

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command};

const CONNECTION: &[&str] = &["context", "kubeconfig", "request-timeout"];
const LIVE: &[&str] = &["live", "context", "kubeconfig"];

/// One subcommand as it was typed.
struct Typed<'a> {
    command: &'a Command,
    matches: &'a ArgMatches,
}

impl Typed<'_> {
    /// Whether the flag `--name`, or the positional argument of that id, is on the command line.
    fn has(&self, name: &str) -> bool {
        let arguments = self.command.get_arguments();
        let mut named = arguments.filter(|argument| argument.get_long().unwrap_or(argument.get_id().as_str()) == name);
        named.any(|argument| self.matches.value_source(argument.get_id().as_str()) == Some(ValueSource::CommandLine))
    }

    fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.has(name))
    }

    fn output_is(&self, format: &str) -> bool {
        self.matches.get_raw("output").is_some_and(|mut values| values.any(|value| value == format))
    }

    /// Fails if `are_unused` and one of `flags` was given.
    fn refuse(&self, flags: &[&str], are_unused: bool, when: &str) -> anyhow::Result<()> {
        match flags.iter().find(|flag| are_unused && self.has(flag)) {
            Some(flag) => anyhow::bail!("--{flag} has no effect {when}"),
            None => Ok(()),
        }
    }
}

/// Refuses a flag that the command in `matches` would not use.
pub(super) fn refuse(root: &Command, matches: &ArgMatches) -> anyhow::Result<()> {
    let (mut typed, mut path) = (Typed { command: root, matches }, Vec::new());
    while let Some((name, matches)) = typed.matches.subcommand()
        && let Some(command) = typed.command.find_subcommand(name)
    {
        path.push(name);
        typed = Typed { command, matches };
    }
    typed.refuse(CONNECTION, typed.has("cluster"), "with --cluster: give either files or a live cluster")?;
    typed.refuse(&["replay"], typed.has("record"), "with --record, which asks the webhooks anew")?;
    if path == ["explain"] {
        let cluster = crate::cluster_source::Flags::augment_args(Command::new(""));
        let cluster = crate::checker::Applying::augment_args(cluster);
        let flags: Vec<_> = cluster.get_arguments().filter_map(clap::Arg::get_long).collect();
        typed.refuse(&flags, !typed.has("filename"), "without the manifests: name them with -f")?;
    }
    if matches!(path[..], ["check" | "fix" | "explain" | "serve"]) {
        typed.refuse(&["request-timeout"], !typed.has_any(LIVE), "without a live cluster: pass --live")?;
    }
    match path[..] {
        ["fix"] => {
            typed.refuse(&["budget"], typed.has("grant"), "with --grant, which makes no experiments")?;
            typed.refuse(&["output"], typed.has("helm"), "with --helm, which prints a chart template")
        }
        ["probe"] => {
            let flags = [CONNECTION, &["cluster"]].concat();
            typed.refuse(&flags, !typed.has("name"), "without the NAME of a webhook to look up")
        }
        ["apparmor", "attach"] => typed.refuse(&["namespace"], !typed.has("for"), "without --for"),
        ["apparmor", "generate"] => {
            let is_bare = typed.output_is("text") && !typed.has("for");
            typed.refuse(&["namespace"], is_bare, "on a profile's text without --for")?;
            typed.refuse(&["loader-image"], !typed.output_is("loader"), "without -o loader")
        }
        _ => Ok(()),
    }
}
