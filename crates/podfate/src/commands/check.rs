//! `podfate check`.

use podfate_admission::plugins::quota::Tally;
use rayon::iter::Either;
use rayon::prelude::*;

use crate::checker::{Checker, QueueTally, Subjects};
use crate::exit::Exit;
use crate::input::Manifest;
use crate::report::{Entry, Format, Report, Style};

/// Subjects that are judged between two writes, which bounds the memory that their results take.
const CHUNK: usize = 1024;

/// The arguments of `podfate check`.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Args {
    /// The report's format
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    /// Show what passes too, and every change with its actor
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
    #[command(flatten)]
    subjects: Subjects,
    #[command(flatten)]
    gate: crate::report::GateFlags,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let (inputs, old, mut source) = args.subjects.load()?;
    let skipped = std::mem::take(&mut source.objects.skipped);
    let checker = Checker::new(&source, &inputs.manifests, &old)?;
    let mut report = Report::new(args.output, args.verbose > 0, source.settings.release.version);
    report = report.gated(args.gate.open(&source.waivers)?);
    report.skipped(skipped.iter());
    let mut manifests = inputs.manifests.into_iter().peekable();
    let mut tallies = (Tally::default(), QueueTally::default());
    while manifests.peek().is_some() {
        let chunk: Vec<_> = manifests.by_ref().take(CHUNK).collect();
        let entries = entries(&checker, chunk, report.style(), &mut tallies);
        source.live.as_ref().map_or(Ok(()), |live| live.finish())?;
        entries.into_iter().try_for_each(|entry| report.add(entry))?;
    }
    report.survey(checker.cluster(), crate::report::Listing::BySubject)?;
    let exit = report.finish()?;
    source.finish()?;
    source.waivers.warn_of_unmatched_ignores();
    // Exiting frees a large cluster faster than dropping it does.
    std::mem::forget(checker);
    Ok(exit)
}

/// Judges and renders in parallel. Fates that use quota are first summed serially, in the order of the inputs.
fn entries(
    checker: &Checker,
    manifests: Vec<Manifest>,
    style: Style,
    (tally, queues): &mut (Tally, QueueTally),
) -> Vec<Entry> {
    let render = |(manifest, fate)| style.entry(&checker.locate(&manifest, fate));
    let judge = |manifest: Manifest| match checker.fate(&manifest.object) {
        fate if fate.charges.is_empty() && !QueueTally::counts(&fate) => Either::Left(render((manifest, fate))),
        fate => Either::Right(Box::new((manifest, fate))),
    };
    let mut judged: Vec<_> = manifests.into_par_iter().map(judge).collect();
    for (_, fate) in judged.iter_mut().filter_map(|one| one.as_mut().right()).map(Box::as_mut) {
        let is_news = fate.findings.iter().all(|finding| finding.id != podfate_finding::Id::QuotaExceeded);
        fate.findings.extend(tally.add(&fate.subject, &fate.charges).filter(|_| is_news));
        let warning = queues.add(fate);
        fate.findings.extend(warning);
    }
    judged.into_par_iter().map(|one| one.left_or_else(|waiting| render(*waiting))).collect()
}
