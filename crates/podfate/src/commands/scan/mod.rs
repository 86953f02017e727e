//! `podfate scan`: whether the pods that run today would be admitted and placed again.

mod causes;
mod owners;

use std::io::Write;
use std::path::PathBuf;

use podfate_cluster::{Lookup, NAMESPACE, NODE, POD, UnreadKind};
use podfate_data::{ObjectKey, Text, Value};
use podfate_engine::fate::{Fate, Question};
use podfate_engine::{Engine, judge};
use podfate_finding::{Finding, Id, Severity, Verdict, some_of};
use rayon::prelude::*;

use crate::cluster_source::{self, ClusterSource};
use crate::exit::Exit;
use crate::input::Inputs;
use crate::live::{Need, kinds_looked_up};
use crate::output;
use crate::report::text::Style;
use crate::report::{Diagnostic, Format, Judged, Report, hide_read_values};
use causes::Causes;
use owners::Running;

/// Workloads that are judged between two writes.
const CHUNK: usize = 1024;

/// The arguments of `podfate scan`.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Args {
    /// Ask what these objects would break, such as a new policy or namespace label (repeatable)
    #[arg(long, value_name = "FILE|DIR")]
    with: Vec<PathBuf>,
    /// The report's format
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    /// Name every workload under each cause
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
    #[command(flatten)]
    source: cluster_source::Flags,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let with = if args.with.is_empty() { Vec::new() } else { Inputs::read_some(&args.with)?.manifests };
    let namespaces: Vec<Text> = args.source.namespace.iter().map(Into::into).collect();
    let flags = cluster_source::Flags { live: args.source.cluster.is_empty(), ..args.source };
    let need = Need {
        namespaces: namespaces.iter().cloned().collect(),
        looked_up: kinds_looked_up(with.iter().map(|manifest| &manifest.object)),
        backends: false,
        custom_kinds: Some([].into()),
        ..Need::everything()
    };
    let mut source = ClusterSource::load_for(flags, |_| need)?;
    let version = source.settings.release.version;
    // Dry runs cover the server's webhooks, but cannot show the effect of `--with` or of another version.
    let is_what_if = !with.is_empty() || source.own_release.as_ref().is_some_and(|own| own.version != version);
    source.options.flags.live.take_if(|_| is_what_if);
    source.settings.recreates = true;
    let (engine, origins) = source.cluster(&with)?;
    if let Some(defect) = engine.defects().find(|defect| engine.is_input(&defect.object)) {
        return Err(cluster_source::broken(defect, origins.get(&defect.object)));
    }
    let is_missing =
        |name: &&Text| engine.get(&NAMESPACE, "", name) == Lookup::Absent && engine.list(&POD, name).is_empty();
    if let Some(name) = namespaces.iter().find(is_missing) {
        anyhow::bail!("the cluster has no namespace {name}");
    }
    if let Some(own) = source.own_release.take() {
        source.settings.release = own;
    }
    let today = std::cell::LazyCell::new(|| is_what_if.then(|| source.cluster(&[]).ok()).flatten());

    let mut report = (args.output != Format::Text).then(|| Report::new(args.output, false, version));
    let (mut causes, mut exit) = (Causes::default(), Exit::Fine);
    for chunk in owners::running(&engine, &namespaces).chunks(CHUNK) {
        let mut fates: Vec<_> = chunk.par_iter().map(|group| (fate_of(&source, &engine, group), Vec::new())).collect();
        if let Some((today, _)) =
            fates.iter().any(|(fate, _)| fate.verdict().is_failure()).then(|| today.as_ref()).flatten()
        {
            let failing = fates.par_iter_mut().zip(chunk).filter(|((fate, _), _)| fate.verdict().is_failure());
            failing.for_each(|((fate, old), group)| *old = old_trouble(fate, &fate_of(&source, today, group)));
        }
        for ((mut fate, old), group) in fates.into_iter().zip(chunk) {
            exit = exit.max(fate.verdict().into());
            let own = origins.get(&ObjectKey::of(&group.maker));
            let diagnostics = fate.findings.iter().map(|finding| Diagnostic::located(finding, own, &origins)).collect();
            // Text shows neither the requests nor what passes.
            let is_shown = report.is_some() || fate.findings.iter().any(|finding| finding.severity != Severity::Note);
            fate.requests.retain(|_| is_shown);
            let mut judged = Judged::of_stored(&group.maker, fate, diagnostics);
            match &mut report {
                Some(report) => {
                    old.iter().for_each(|index| judged.diagnostics[*index].message.push_str(causes::ALREADY));
                    report.add(report.style().entry(&judged))?;
                }
                None => causes.add(judged, &old, group.pods.len()),
            }
        }
    }
    source.finish()?;
    source.waivers.warn_of_unmatched_ignores();
    let is_unread = |unread: &&UnreadKind| {
        unread.covers(&POD) && (namespaces.is_empty() || !namespaces.iter().all(|name| unread.spares(name)))
    };
    if let Some(unread) = source.settings.unread.iter().find(is_unread) {
        output::remark(&format!("warning: the pods of some namespaces were not scanned. {}", unread.why));
        exit = exit.max(Exit::Unknown);
    }
    if let Some(report) = report {
        report.finish()?;
    } else {
        let mut out = output::stdout();
        out.write_all(
            causes.text(Style { colour: output::has_colour(), verbose: args.verbose > 0 }, version).as_bytes(),
        )?;
        out.flush()?;
    }
    // Exiting frees a large cluster faster than dropping it does.
    drop(today);
    std::mem::forget((engine, origins, source));
    Ok(exit)
}

fn fate_of(source: &ClusterSource, engine: &Engine, group: &Running) -> Fate {
    let mut fate = judge(engine, Question { object: &group.maker, old: None, user: &source.user });
    (fate.gvk, fate.subject) = group.owner.clone();
    for finding in outside_their_rules(engine, &group.pods) {
        fate.report(podfate_finding::Phase::Scheduler, finding);
    }
    source.waivers.look_at(&fate);
    hide_read_values(&mut fate);
    fate.findings.iter_mut().for_each(|finding| source.waivers.ignore(&fate.subject, finding));
    // The names of all fitting nodes would be most of the report, and `scan` does not ask for them.
    if fate.verdict() == Verdict::Passes {
        fate.placement = None;
    }
    fate
}

fn outside_their_rules(engine: &Engine, pods: &[&Value]) -> Vec<Finding> {
    let broken = engine.options().expectations.iter().filter_map(|rule| {
        let is_outside = |pod: &&&Value| {
            let node = || engine.get(&NODE, "", pod["spec"]["nodeName"].str()).present();
            rule.selects(pod) && node().is_some_and(|node| !rule.nodes.matches(node.labels()))
        };
        let named = |pod: &&Value| format!("{} on {}", pod.name(), pod["spec"]["nodeName"].str()).into();
        let outside: Vec<Text> = pods.iter().filter(is_outside).map(named).collect();
        let message = format!("pods run outside {} now: {}", rule.nodes, some_of(&outside));
        (!outside.is_empty()).then(|| {
            Finding::error(Id::Misplaced, message).by("running pods").help("Mend the cause, and then delete them.")
        })
    });
    broken.collect()
}

/// The indices of the errors that the workload has in the unchanged cluster too.
fn old_trouble(fate: &Fate, today: &Fate) -> Vec<usize> {
    let cause = |finding: &Finding| (finding.severity, finding.id, finding.actor.clone(), finding.place.path.clone());
    let is_old = |finding: &Finding| {
        finding.severity == Severity::Error && today.findings.iter().any(|old| cause(old) == cause(finding))
    };
    fate.findings.iter().enumerate().filter(|(_, finding)| is_old(finding)).map(|(index, _)| index).collect()
}
