//! `podfate check`.

use podfate_finding::some_of;

use crate::checker::{Applying, Checker, Run, Subjects};
use crate::exit::Exit;
use crate::input::{Installer, Manifest};
use crate::report::{Format, Report};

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
    applying: Applying,
    #[command(flatten)]
    subjects: Subjects,
    #[command(flatten)]
    gate: crate::report::GateFlags,
}

pub(crate) fn run(mut args: Args) -> anyhow::Result<Exit> {
    args.subjects.rendering.only_renders = args.applying.installer.is_some_and(|name| Installer::Helm != name.into());
    let (inputs, old, mut source) = args.subjects.load()?;
    let skipped = std::mem::take(&mut source.objects.skipped);
    let mut run = Run::new(&source, inputs.manifests, &old, args.applying)?;
    let mut report = Report::new(args.output, args.verbose > 0, source.settings.release.version);
    report = report.gated(args.gate.open(&source.waivers)?);
    report.skipped(skipped.iter());
    if !run.removed.is_empty() {
        let names: Vec<_> = run.removed.iter().map(|key| key.to_string()).collect();
        report.note(format!("counted as deleted, since only --old has it: {}", some_of(&names)));
    }
    let style = report.style();
    run.judge(
        || {
            let mut renderer = style.renderer();
            move |checker: &Checker, manifest: &Manifest, fate| {
                renderer.entry(manifest, fate, |fate| checker.locate(manifest, fate))
            }
        },
        |entries| {
            source.live.as_ref().map_or(Ok(()), |live| live.finish())?;
            Ok(entries.into_iter().try_for_each(|entry| report.add(entry))?)
        },
    )?;
    report.survey(run.cluster(), crate::report::Listing::BySubject)?;
    let exit = report.finish()?;
    source.finish()?;
    source.waivers.warn_of_unmatched_ignores();
    // Exiting frees a large cluster faster than dropping it does.
    std::mem::forget(run);
    std::mem::forget(source);
    Ok(exit)
}
