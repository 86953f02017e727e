//! `podfate fix`.

mod files;
mod plan;

use std::io::{IsTerminal, Write};

use anstyle::AnsiColor;
use anyhow::bail;
use podfate_data::{ObjectKey, Value, map};
use podfate_engine::fate::Verdict;
use podfate_engine::fix::Options;
use podfate_engine::{Finding, Id, Severity};

use crate::check::{Checker, Subjects};
use crate::cli::Exit;
use crate::output::{self, printable};
use crate::report::text::{Mark, Style};
use crate::report::{Diagnostic, PlainFormat};
use crate::save;
use plan::{Item, Plan};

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
    /// Allow changes that could alter how a container runs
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
    subjects: Subjects,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let (inputs, old, scene) = args.subjects.clone().load()?;
    let are_files = inputs.manifests.iter().all(|manifest| manifest.origin.document.source.path.is_some());
    if args.write && !are_files {
        bail!("--write needs files; for standard input, use -o yaml");
    }
    let mut plan = Plan::new(&scene, &inputs.manifests, &old);
    if args.grant {
        plan.grant(!args.helm)
    } else {
        plan.mend(Options { allow_unsafe: args.allow_unsafe, budget: args.budget })
    }?;
    let (additions, mut edited) = (plan.additions(), files::edited(&plan)?);

    let checker = plan.checker()?;
    let outcomes: Vec<_> = plan.items.iter().map(|item| Outcome::of(item, &checker, &args)).collect();
    let new_verdicts = additions.iter().map(|object| checker.fate(object)).collect::<Vec<_>>();
    let exit = outcomes
        .iter()
        .map(|outcome| outcome.verdict)
        .chain(new_verdicts.iter().map(|fate| fate.verdict))
        .map(Exit::from)
        .max();
    scene.finish()?;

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

    let stream = files::stream(&additions, &edited);
    edited.iter_mut().take(1).for_each(|first| first.prepend(&additions));
    if args.write {
        save::save_all(edited.iter().map(|file| (&*file.source, file.text.as_str())))?;
    }
    let mut out = output::stdout();
    match args.output {
        _ if args.helm && additions.is_empty() => {}
        _ if args.helm => out.write_all(files::helm_template(&additions, &plan.grant.opens).as_bytes())?,
        PlainFormat::Yaml => out.write_all(stream.as_bytes())?,
        PlainFormat::Json => writeln!(out, "{}", to_value(&plan, &outcomes, additions))?,
        PlainFormat::Text => edited.iter().try_for_each(|file| out.write_all(shown(&file.diff(), style).as_bytes()))?,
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

/// What the whole chain says of an input once the plan is carried out.
struct Outcome<'a> {
    item: &'a Item,
    subject: ObjectKey,
    verdict: Verdict,
    /// What stops it still, or leaves it unknown.
    remaining: Vec<Diagnostic>,
    /// Why that was not fixed.
    reason: Option<&'static str>,
}

impl<'a> Outcome<'a> {
    fn of(item: &'a Item, checker: &Checker, args: &Args) -> Outcome<'a> {
        let mut fate = checker.fate(&item.object);
        let verdict = fate.verdict;
        let is_gap = |finding: &Finding| verdict == Verdict::Unknown && finding.severity != Severity::Note;
        fate.findings.retain(|finding| finding.is_blocker() || is_gap(finding));
        let left = item.stuck.as_ref().unwrap_or(&fate);
        let reason = (!fate.findings.is_empty() && verdict != Verdict::Unknown || item.stuck.is_some())
            .then(|| reason(&left.findings, args));
        let subject = fate.subject.clone();
        let remaining = checker
            .locate(&item.original, fate)
            .diagnostics
            .into_iter()
            .filter(|found| found.id != Id::DuplicateKey)
            .collect();
        Outcome { item, subject, verdict, remaining, reason }
    }

    fn is_fixed(&self) -> bool {
        self.item.was_failing && self.reason.is_none()
    }

    fn changes(&self) -> &[String] {
        if self.item.object == self.item.original.object { &[] } else { &self.item.changes }
    }

    fn text(&self, style: Style) -> String {
        let heading = match (self.reason, self.verdict) {
            (Some(reason), _) => format!("not fixed: {reason}"),
            (None, Verdict::Passes) if self.item.was_failing => "fixed, and passes".into(),
            (None, Verdict::Passes) if self.changes().is_empty() => return String::new(),
            (None, Verdict::Passes) => "changed".into(),
            (None, _) if self.item.was_failing => "fixed, as far as podfate can tell".into(),
            (None, _) => "podfate cannot tell".into(),
        };
        let mut text =
            style.paint(anstyle::Style::new().bold(), &printable(&format!("{}: {heading}", self.subject))) + "\n";
        text.extend(self.changes().iter().map(|change| style.line(1, Mark::Changed, change)));
        text.extend(self.item.learned.iter().map(|lesson| style.line(1, Mark::Remark, lesson)));
        text.push('\n');
        text.extend(self.remaining.iter().map(|finding| style.diagnostic(finding) + "\n"));
        text
    }
}

/// Why what is left of the findings was not fixed.
fn reason(findings: &[Finding], args: &Args) -> &'static str {
    let any = |ids: &[Id]| findings.iter().any(|finding| finding.is_blocker() && ids.contains(&finding.id));
    let is_cautious = !args.allow_unsafe && !args.grant;
    if findings.iter().any(|finding| finding.id == Id::WebhookFailedOpen)
        || any(&[Id::WebhookTls, Id::WebhookUnreachable, Id::WebhookTimeout, Id::WebhookBadReply])
    {
        "a webhook is broken, so the fix lies outside the manifest"
    } else if any(&[
        Id::RbacForbidden,
        Id::QuotaExceeded,
        Id::CrdMissing,
        Id::NamespaceTerminating,
        Id::RuntimeHandlerMissing,
        Id::ConfigMissing,
    ]) {
        "the cluster or its nodes lack something, so the fix lies outside the manifest"
    } else if findings.iter().any(|finding| finding.is_blocker() && finding.introduced_by.is_some()) {
        "what stops it is put there by a webhook or policy, so the fix lies outside the manifest"
    } else if is_cautious && any(&[Id::PodSecurity, Id::Psp]) {
        "it takes --unsafe to confine it, or --grant to allow it as it is"
    } else if is_cautious && !any(&[Id::InvalidObject, Id::ImmutableField, Id::ApiRemoved, Id::PolicyBroken]) {
        "no safe change gets it through; --unsafe tries those that could alter how it runs"
    } else if args.grant {
        "a grant does not get it through"
    } else {
        "podfate knows no change that gets it through"
    }
}

fn summary(outcomes: &[Outcome], could_write: bool) -> String {
    let fixed = outcomes.iter().filter(|outcome| outcome.is_fixed()).count();
    let stuck = outcomes.iter().filter(|outcome| outcome.reason.is_some()).count();
    let how = if fixed > 0 && could_write { "; --write makes the changes" } else { "" };
    if fixed + stuck == 0 { "nothing to fix\n".into() } else { format!("{fixed} fixed, {stuck} not fixed{how}\n") }
}

fn to_value(plan: &Plan, outcomes: &[Outcome], additions: Vec<Value>) -> Value {
    let texts = |texts: &[String]| texts.iter().map(String::as_str).collect::<Value>();
    let result = |outcome: &Outcome| {
        let subject = &outcome.subject;
        map! {
            "changes" => texts(outcome.changes()),
            "findings" => outcome.remaining.iter().map(Diagnostic::to_value).collect::<Value>(),
            "fixed" => outcome.is_fixed(),
            "learned" => texts(&outcome.item.learned),
            "object" => &outcome.item.object,
            "reason" => outcome.reason.unwrap_or_default(),
            "subject" => map! { "apiVersion" => &outcome.item.object["apiVersion"], "kind" => &subject.kind.kind, "name" => &subject.name, "namespace" => &subject.namespace },
            "verdict" => outcome.verdict.name(),
        }
    };
    map! {
        "apiVersion" => "podfate/v1",
        "kind" => "Fix",
        "newObjects" => additions,
        "opens" => texts(&plan.grant.opens),
        "results" => outcomes.iter().map(result).collect::<Value>(),
        "withheld" => texts(&plan.grant.withheld),
    }
}
