//! The commands and flags in the manual's sentences and tables.

use std::path::PathBuf;

use clap::{Arg, Command, CommandFactory};
use podfate::cli::Cli;

use super::pages;

/// What the reader puts in the place of the manual's placeholders, in the order in which they are replaced.
const STAND_INS: [(&str, &str); 14] = [
    ("build DIR", "build overlays/prod"),
    ("FILE|DIR|-...", "gpu.profile"),
    ("FILE...", "app.yaml"),
    ("apply FILE", "apply gpu.profile"),
    ("PROFILE", "gpu.profile"),
    ("MANIFEST", "app.yaml"),
    ("DIR", "cluster/"),
    ("ACCESS", "w"),
    ("PATH", "/etc/a"),
    ("WEBHOOK", "pods.telemetry.example.com"),
    ("NAMESPACE", "default"),
    ("--name N", "--name gpu"),
    ("explain ID", "explain quota-exceeded"),
    ("docs/findings.md", "findings.md"),
];

/// What the reader adds where the manual names a command, or a command and some flags. The first that fits counts.
const OPERANDS: [(&str, &str); 13] = [
    ("podfate check --cluster", "cluster/ app.yaml"),
    ("podfate check", "app.yaml"),
    ("podfate fix", "app.yaml"),
    ("podfate test", "policies/..."),
    ("podfate explain --all", ""),
    ("podfate explain", "error.txt"),
    ("podfate probe", "pods.telemetry.example.com"),
    ("podfate apparmor generate --except", "'libnvidia-ml*' --preset nvidia --name gpu"),
    ("podfate apparmor lint", "gpu.profile"),
    ("podfate apparmor query", "gpu.profile /etc/a"),
    ("podfate apparmor apply", "gpu.profile"),
    ("podfate apparmor", "--help"),
    ("podfate serve", "--policies policies/sgx --listen 127.0.0.1:8443 --tls-cert tls.crt --tls-key tls.key"),
];

/// The flags of kubectl, Java and Node.js that the manual names without their program.
const OF_OTHERS: [&str; 5] = ["--enablePolicyException", "--force", "--prune", "-Xmx", "--max-old-space-size"];

/// Each code span outside the fenced blocks, with its page. One that ends in an ellipsis quotes a message.
fn spans() -> Vec<(PathBuf, String)> {
    let spans = |page: PathBuf| {
        let text = std::fs::read_to_string(&page).unwrap().replace('\n', " ").replace("\\|", "|");
        let spans = text.split("```").step_by(2).flat_map(|prose| prose.split('`').skip(1).step_by(2));
        spans.filter(|span| !span.ends_with('…')).map(|span| (page.clone(), span.to_owned())).collect::<Vec<_>>()
    };
    pages().flat_map(spans).collect()
}

/// Each distinct span that runs podfate, as the reader would type it.
pub(super) fn commands() -> Vec<(PathBuf, String)> {
    let typed = |span: String| {
        let line = STAND_INS.iter().fold(span, |line, (placeholder, own)| line.replace(placeholder, own));
        let is_flags = |rest: &str| rest.split_whitespace().all(|word| word.starts_with("--"));
        let lacking = OPERANDS.iter().find(|(start, _)| line.strip_prefix(start).is_some_and(is_flags));
        lacking.map_or_else(|| line.clone(), |(_, operands)| format!("{line} {operands}"))
    };
    let spans = spans().into_iter().filter(|(_, span)| span.split(" | ").any(|part| part.starts_with("podfate ")));
    let mut commands = Vec::from_iter(spans.map(|(page, span)| (page, typed(span))));
    commands.sort_by(|a, b| a.1.cmp(&b.1));
    commands.dedup_by(|a, b| a.1 == b.1);
    commands
}

/// The arguments of `command` and of all commands below it.
fn arguments(command: &Command) -> Vec<&Arg> {
    command.get_arguments().chain(command.get_subcommands().flat_map(arguments)).collect()
}

/// The words of `text` that podfate does not take, if `text` is a command of podfate's or starts with a flag.
fn strangers<'a>(root: &Command, text: &'a str) -> Vec<&'a str> {
    let mut words = text.split_whitespace().peekable();
    let is_named = words.next_if_eq(&"podfate").is_some();
    let mut command = root;
    while let Some(inner) = words.peek().and_then(|word| command.find_subcommand(word)) {
        (command, _) = (inner, words.next());
    }
    let is_flag = |word: &&str| word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_alphabetic);
    match words.peek() {
        Some(word) if !is_flag(word) && command.has_subcommands() => return Vec::from_iter(is_named.then_some(*word)),
        _ => {}
    }
    let (all, mut strangers) = (arguments(command), Vec::new());
    while let Some(word) = words.next() {
        let flag = word.split('=').next().unwrap();
        let is_it = |it: &&&Arg| {
            it.get_long().is_some_and(|long| flag == format!("--{long}"))
                || it.get_short().is_some_and(|short| flag == format!("-{short}"))
        };
        let choices = Vec::from_iter(all.iter().filter(is_it).map(|it| it.get_possible_values()));
        if choices.is_empty() {
            strangers.extend(Some(flag).filter(is_flag));
        } else if choices.iter().all(|values| !values.is_empty())
            && all.iter().filter(is_it).all(|it| it.get_action().takes_values())
            && let Some(values) = words.next_if(|word| word.starts_with(char::is_lowercase))
        {
            let is_taken = |value: &str| choices.iter().flatten().any(|choice| choice.matches(value, false));
            strangers.extend(values.split('|').filter(|value| !is_taken(value)));
        }
    }
    strangers
}

fn command_line() -> Command {
    let mut root = Cli::command();
    root.build();
    root
}

#[test]
fn each_command_flag_and_choice_in_a_sentence_exists() {
    let (root, mut spans) = (command_line(), spans());
    // There, a flag on its own is the harness's.
    spans.retain(|(page, span)| !(page.ends_with("CONTRIBUTING.md") && span.starts_with('-')));
    assert!(spans.iter().filter(|(_, span)| span.starts_with("--")).count() > 100);
    let mut found = Vec::new();
    for (page, span) in &spans {
        found.extend(span.split(" | ").flat_map(|part| strangers(&root, part)).map(|word| (word, page)));
    }
    let unused = OF_OTHERS.iter().find(|flag| found.iter().all(|(word, _)| word != *flag));
    assert_eq!(unused, None, "the manual no longer names this flag");
    found.retain(|(word, _)| !OF_OTHERS.contains(word));
    assert!(found.is_empty(), "podfate does not take these; another program's flag goes in OF_OTHERS: {found:#?}");
}

#[test]
fn a_slip_in_a_sentence_is_found() {
    let root = command_line();
    for (text, slip) in [
        ("podfate chek", "chek"),
        ("podfate apparmor lnit FILE", "lnit"),
        ("--assume-passes all", "--assume-passes"),
        ("doctor --unsafe", "--unsafe"),
        ("check -o pdf", "pdf"),
        ("--installer helm|argo", "argo"),
    ] {
        assert_eq!(strangers(&root, text), [slip]);
    }
}
