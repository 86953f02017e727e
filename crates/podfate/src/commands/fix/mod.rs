//! `podfate fix`.

mod chart;
mod diff;
mod outcome;
mod plan;
mod rendered;

use std::io::{IsTerminal, Write};

use anstyle::AnsiColor;
use anyhow::{Context, bail};
use podfate_cluster::Sources;
use podfate_data::{ObjectKey, Value, map};
use podfate_engine::fix::Options;
use rayon::prelude::*;

use crate::checker::{Applying, Subjects};
use crate::exit::Exit;
use crate::input::{Drafts, Edited, Manifest, edit_files, yaml_documents};
use crate::output::{self, printable};
use crate::report::PlainFormat;
use crate::report::text::{Mark, Style};
use crate::save;
use crate::sensitive::{Values, redacted};
use outcome::{Outcome, summary, texts};
use plan::{Item, Plan};
use rendered::{is_rendered, plain_files};

/// The arguments of `podfate fix`.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Args {
    /// text: a diff; yaml: the whole corrected stream; json: the changes and the objects
    #[arg(short, long, value_enum, default_value_t)]
    output: PlainFormat,
    /// Edit the files in place
    #[arg(short, long, conflicts_with = "helm")]
    write: bool,
    /// Allow changes that could stop or starve a container, such as a guessed limit
    #[arg(long = "unsafe", conflicts_with = "grant")]
    allow_unsafe: bool,
    /// Change the cluster instead of the workload: the narrowest grant of the privilege that it needs
    #[arg(long)]
    grant: bool,
    /// Print the grant as a chart template, behind the value grant.enabled
    #[arg(long, requires = "grant")]
    helm: bool,
    /// The most dry runs that the experiments on one workload may make
    #[arg(long, value_name = "N", default_value_t = 40)]
    budget: usize,
    #[command(flatten)]
    applying: Applying,
    #[command(flatten)]
    subjects: Subjects,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let (inputs, old, source, rerender) = args.subjects.clone().load_for_edits()?;
    let has_file = |manifest: &Manifest| manifest.origin.document.source.path.is_some() || is_rendered(manifest);
    let are_files = inputs.manifests.iter().all(has_file);
    if args.write && !are_files {
        bail!("--write needs files; for standard input, use -o yaml");
    }
    if let Some(object) = inputs.manifests.iter().find_map(|manifest| manifest.looked_up().first())
        && args.output == PlainFormat::Yaml
    {
        bail!("-o yaml would print what a chart looks up of {}; use --write, or the diff", ObjectKey::of(object));
    }
    let mut plan = Plan::new(&source, &inputs.manifests, &old);
    if args.grant {
        plan.grant(!args.helm)
    } else {
        plan.fix(Options { allow_unsafe: args.allow_unsafe, budget: args.budget })
    }?;
    // A stream of corrected objects needs no file.
    let edits_files = args.write || args.output != PlainFormat::Yaml;
    let drafts = match rerender.filter(|_| edits_files) {
        Some(rerender) => rendered::prove(&mut plan.items, &rerender)?,
        None => Drafts::default(),
    };
    let (additions, mut edited) = (plan.additions(), if edits_files { plain_files(&plan.items)? } else { Vec::new() });
    let plain = edited.len();
    drafts.apply_to(&mut edited)?;

    let (run, new_verdicts, fates) = plan.apply(args.applying)?;
    let outcome = |(item, fate)| Outcome::of(item, fate, run.checker(), &args);
    let outcomes: Vec<_> = plan.items.par_iter().zip(fates).map(outcome).collect();
    let exit = outcomes
        .iter()
        .map(|outcome| outcome.verdict)
        .chain(new_verdicts.iter().map(|fate| fate.verdict()))
        .map(Exit::from)
        .max();
    source.finish()?;

    let is_beside = args.helm || args.output != PlainFormat::Text;
    let style = Style { colour: !is_beside && output::has_colour(), verbose: false };
    let mut account: String = outcomes.iter().map(|outcome| outcome.text(style)).collect();
    for fate in &new_verdicts {
        let trouble = fate
            .findings
            .iter()
            .find(|finding| finding.is_blocker())
            .map(|finding| format!(", but {}", finding.message));
        account += &style.line(0, Mark::Added, &format!("{}{}", fate.subject, trouble.unwrap_or_default()));
    }
    account.extend(plan.grant.opens.iter().map(|opened| style.line(0, Mark::Skipped, opened)));
    account.extend(plan.grant.withheld.iter().map(|why| style.line(0, Mark::Stopped, why)));
    account += &summary(&outcomes, are_files && !args.write && !args.helm);

    let stream = (args.output == PlainFormat::Yaml).then(|| stream(&additions, &plan.items)).transpose()?;
    if !additions.is_empty() && (args.write || !is_beside) {
        let first = edited[..plain].iter_mut().find(|file| !file.is_encrypted());
        first
            .context("every input is encrypted or rendered, so none can take the new objects; use -o yaml")?
            .prepend(&additions)?;
    }
    if args.write {
        save::save_all(&edited)?;
    }
    let mut out = output::stdout();
    match args.output {
        _ if args.helm && additions.is_empty() => {}
        _ if args.helm => out.write_all(chart::template(&additions, &plan.grant.opens).as_bytes())?,
        PlainFormat::Yaml => out.write_all(stream.unwrap_or_default().as_bytes())?,
        PlainFormat::Json => writeln!(out, "{}", to_value(&plan, &outcomes, &additions))?,
        PlainFormat::Text => {
            let mut secrets = Values::default();
            if edited.len() > plain {
                plan.items.iter().for_each(|item| secrets.add_object(&item.original.object, |_| true));
            }
            for file in &edited {
                match diff::of(file, &secrets) {
                    Some(diff) => out.write_all(shown(&diff, style).as_bytes())?,
                    None => output::remark(&format!(
                        "warning: the diff of {} is withheld, since it would show a line that may hold a secret; --write and -o yaml make the change",
                        file.source.name
                    )),
                }
            }
        }
    }
    match args.output {
        PlainFormat::Text if !is_beside => out.write_all(account.as_bytes())?,
        PlainFormat::Json if !args.helm => {}
        _ => _ = std::io::stderr().write_all(account.as_bytes()),
    }
    out.flush()?;
    Ok(exit.unwrap_or_default())
}

/// A diff that goes to a pipe stays exact, for `patch`.
fn shown(diff: &str, style: Style) -> String {
    let line = |line: &str| {
        let colour = [('+', AnsiColor::Green), ('-', AnsiColor::Red), ('@', AnsiColor::Cyan)]
            .into_iter()
            .find(|(sign, _)| line.starts_with(*sign));
        style.paint(colour.map(|(_, colour)| colour.on_default()).unwrap_or_default(), &printable(line)) + "\n"
    };
    let text: String = if std::io::stdout().is_terminal() { diff.lines().map(line).collect() } else { diff.into() };
    if text.is_empty() { text } else { text + "\n" }
}

/// The whole corrected stream as YAML, new objects first.
fn stream(additions: &[Value], items: &[Item]) -> anyhow::Result<String> {
    let mut parts = vec![yaml_documents(additions)];
    for run in items.chunk_by(|a, b| is_rendered(&a.original) == is_rendered(&b.original)) {
        if is_rendered(&run[0].original) {
            let objects = run.iter().map(|item| item.object.clone()).filter(|object| !Sources::is_stand_in(object));
            parts.push(yaml_documents(&objects.collect::<Vec<_>>()));
        } else {
            let changes: Vec<_> = run.iter().map(|item| (&item.original, &item.object)).collect();
            parts.extend(edit_files(&changes)?.iter().map(Edited::to_yaml));
        }
    }
    parts.retain(|part| !part.is_empty());
    Ok(parts.join("---\n"))
}

fn to_value(plan: &Plan, outcomes: &[Outcome], additions: &[Value]) -> Value {
    map! {
        "apiVersion" => "podfate/v1",
        "kind" => "Fix",
        "newObjects" => additions.iter().map(redacted).collect::<Value>(),
        "opens" => texts(&plan.grant.opens),
        "results" => outcomes.iter().map(Outcome::to_value).collect::<Value>(),
        "withheld" => texts(&plan.grant.withheld),
    }
}
