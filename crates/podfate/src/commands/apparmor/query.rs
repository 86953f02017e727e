//! `podfate apparmor query`.

use std::path::PathBuf;

use anyhow::bail;
use podfate_apparmor::generate::Protected;
use podfate_apparmor::{Access, Answer, Caller, Operation, Profile, limits};
use podfate_data::{Value, map};

use super::Preset;
use super::written::{Reading, Written};
use crate::exit::Exit;
use crate::output::{printable, remark};
use crate::report::PlainFormat;

#[derive(clap::Args)]
pub struct Args {
    /// A profile, a manifest that holds one, or - for standard input
    file: PathBuf,
    /// Paths as the kernel sees them: without links, and with a slash after a folder
    #[arg(value_name = "PATH", value_parser = parse_path, required_unless_present = "preset")]
    paths: Vec<String>,
    /// r, w, a, k, l, m or x; or read, write, append, lock, link, map or execute; or exclusive-lock, utime or setxattr
    #[arg(long, default_value = "w", value_parser = parse_access)]
    access: Operation,
    /// Also ask about the files of this set, and list those that are allowed
    #[arg(long, value_enum)]
    preset: Option<Preset>,
    /// The profile to ask, if the file has several; a hat or child is PARENT//CHILD
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Ask for a task that does not own the files, to which owner rules do not apply
    #[arg(long)]
    not_owner: bool,
    /// Exit with 1 if any answer is "allowed"
    #[arg(long)]
    expect_denied: bool,
    #[command(flatten)]
    reading: Reading,
    /// The answers' format
    #[arg(short, long, value_enum, default_value_t)]
    output: PlainFormat,
}

fn parse_access(text: &str) -> Result<Operation, &'static str> {
    Operation::named(text).ok_or("give one of r, w, a, k, l, m and x, or exclusive-lock, utime or setxattr")
}

fn parse_path(text: &str) -> Result<String, String> {
    if !text.starts_with('/') || text.len() > limits::PATH_BYTES {
        return Err(format!("a path starts with / and has at most {} bytes", limits::PATH_BYTES));
    }
    if text.contains("//") || text.split('/').any(|step| matches!(step, "." | "..")) {
        return Err("the kernel sees no path with //, . or .. in it: write the one that it resolves to".into());
    }
    Ok(text.to_owned())
}

pub(super) fn run(args: &Args) -> anyhow::Result<Exit> {
    let all = Written::some_in(&args.file, &args.reading.options())?;
    all.iter().try_for_each(Written::require_valid)?;
    let (written, profile) = choose(&all, args.profile.as_deref())?;
    let caller = if args.not_owner { Caller::Other } else { Caller::Owner };
    let ask = |path: &String| {
        let answer = args.access.decide(profile, path, caller);
        let mut described = describe(written, path, answer);
        if args.access == Operation::Plain(Access::Lock) {
            described.set("exclusive", Operation::ExclusiveLock.decide(profile, path, caller).allowed);
        }
        (answer.allowed, described)
    };
    let preset = args.preset.map(|Preset::Nvidia| Protected::nvidia_examples()).unwrap_or_default();
    let exposed: Vec<_> = preset.iter().map(ask).filter(|(allowed, _)| *allowed).collect();
    let summary = format!("{} of {} driver files are open to {}\n", exposed.len(), preset.len(), args.access.name());
    let (allowed, answers): (Vec<bool>, Vec<Value>) = args.paths.iter().map(ask).chain(exposed).unzip();

    let exit = caveats(written, profile);
    let report =
        map! { "access" => args.access.name(), "answers" => answers.clone(), "profile" => profile.name.as_str() };
    args.output.print(&report, |_| answers.iter().map(line).chain(args.preset.map(|_| summary)).collect())?;
    Ok(if args.expect_denied && allowed.contains(&true) { Exit::Failed } else { exit })
}

fn choose<'a>(all: &'a [Written], name: Option<&str>) -> anyhow::Result<(&'a Written, &'a Profile)> {
    let profiles = || all.iter().flat_map(|written| written.policy.profiles.iter().map(move |one| (written, one)));
    let mut chosen = profiles().filter(|(_, profile)| name.map_or(!profile.is_child, |name| profile.name == name));
    let names: Vec<&str> = profiles().map(|(_, profile)| profile.name.as_str()).take(20).collect();
    match (chosen.next(), chosen.next()) {
        (Some(only), None) => Ok(only),
        _ if names.is_empty() => bail!("the file declares no profile"),
        _ => bail!("choose one profile with --profile: {}", names.join(", ")),
    }
}

/// Says what the answers leave out.
fn caveats(written: &Written, profile: &Profile) -> Exit {
    if let Some(flag) = &profile.permissive_flag {
        remark(&format!("note: with the flag {flag}, an access that no rule mentions goes through all the same"));
    }
    if written.holder.as_ref().is_some_and(|(_, held)| held.is_abstract()) {
        remark("note: the operator adds rules of its own, for /proc, /sys and the system's libraries");
    } else if !written.policy.skipped_includes.is_empty() {
        remark("warning: included files were skipped, and their rules could change any answer");
        return Exit::Unknown;
    }
    Exit::Fine
}

fn describe(written: &Written, path: &str, answer: Answer) -> Value {
    let mut value = map! { "allowed" => answer.allowed, "line" => Value::Null, "path" => path };
    if let Some(rule) = answer.rule {
        let excerpt = written.excerpt(rule);
        value.set("file", excerpt.source.name.as_str());
        value.set("line", i64::try_from(excerpt.position().line).unwrap_or(i64::MAX));
        value.set("rule", written.policy.text_of(rule));
    }
    value
}

fn line(answer: &Value) -> String {
    const SHOWN: usize = 72;
    let rule = answer["rule"].str();
    let rule =
        if rule.len() > SHOWN { format!("{}…", &rule[..rule.floor_char_boundary(SHOWN)]) } else { rule.into() };
    let why = match answer["line"].as_int() {
        Some(line) => format!("{}:{line}: {rule}", answer["file"].str()),
        None if answer["allowed"].is_true() => "AppArmor does not mediate it".to_owned(),
        None => "no rule allows it".to_owned(),
    };
    let is_shared_only = answer["allowed"].is_true() && answer["exclusive"].is_false();
    let why = if is_shared_only { why + " but only a shared lock, since w is denied" } else { why };
    let word = if answer["allowed"].is_true() { "allowed" } else { "denied " };
    format!("{}\n", printable(&format!("{word} {}  ({why})", answer["path"].str())))
}
