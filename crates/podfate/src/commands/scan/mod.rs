//! `podfate scan`: whether a cluster's workloads would be admitted and placed again, today or after a planned change.

mod blind_spots;
mod budgets;
mod change;
mod drain;
mod fate;
mod itself;
mod owners;
mod render;
pub(crate) mod summary;

use std::io::Write;
use std::path::PathBuf;

use podfate_cluster::{Lookup, NAMESPACE, POD};
use podfate_data::{Gvk, ObjectKey, Selector, ServerVersion, Text, Value, Version};
use podfate_finding::{Finding, Severity};
use rayon::prelude::*;

use crate::cluster_source::{self, ClusterSource, Origins};
use crate::exit::Exit;
use crate::input::{Inputs, Target};
use crate::live::{Need, kinds_looked_up};
use crate::output;
use crate::report::text::Style;
use crate::report::{Diagnostic, Excuse, Format, GateFlags, Judged, Report};
use change::Change;
use drain::Drain;
use fate::Judge;
use owners::Workload;
use summary::Summary;

/// Workloads that are judged between two writes.
const CHUNK: usize = 256;

/// The arguments of `podfate scan`.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Args {
    /// Ask what these objects would break, such as a new policy or namespace label (repeatable)
    #[arg(long, value_name = "FILE|DIR")]
    with: Vec<PathBuf>,
    /// Ask what removing the nodes that this label selector matches would break (repeatable)
    #[arg(long, value_name = "SELECTOR", value_parser = cluster_source::node_selector)]
    without_nodes: Vec<Selector>,
    /// The report's format
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    /// Name every workload under each cause
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
    #[command(flatten)]
    source: cluster_source::Flags,
    #[command(flatten)]
    gate: GateFlags,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let mut with = if args.with.is_empty() {
        Vec::new()
    } else {
        let release = ServerVersion::stock(args.source.kube_version.unwrap_or(Version::DEFAULT));
        Inputs::read_built(&args.with, Default::default(), &Target::of_files(&release, "default", &[]))?.manifests
    };
    let namespaces: Vec<Text> = args.source.namespace.iter().map(Into::into).collect();
    let flags = cluster_source::Flags { live: args.source.cluster.is_empty(), ..args.source };
    let custom_kinds = podfate_addons::workload_kinds();
    let mut looked_up = kinds_looked_up(with.iter().map(|manifest| &manifest.object));
    looked_up.extend(custom_kinds.iter().map(|it| Gvk {
        group: it.group.clone(),
        version: Text::default(),
        kind: it.kind.clone(),
    }));
    let need = Need {
        namespaces: namespaces.iter().cloned().collect(),
        looked_up,
        backends: false,
        custom_kinds: Some(custom_kinds.into_iter().collect()),
        ..Need::everything()
    };
    let config = flags.read_config(&[])?;
    let mut source = ClusterSource::load_with(flags, config, cluster_source::Keeping::StoredToday, |_| need)?;
    let mut gate = args.gate.open(&source.waivers)?.once_a_subject();
    source.settings.recreates = true;
    // The other formats have a result for each workload, and are written as those come.
    let is_by_cause = matches!(args.output, Format::Text | Format::Markdown);
    let mut origins = source.compact(!is_by_cause);
    let unfollowed = crate::checker::add_effects(&source, &mut with)?;
    let change = Change::plan(&mut source, &with, &args.without_nodes)?;
    let (engine, others) = source.cluster(&with)?;
    origins.extend(others);
    if let Some(defect) = engine.defects().find(|defect| engine.is_input(&defect.object)) {
        return Err(cluster_source::broken(defect, origins.get(&defect.object)));
    }
    let mut workloads = owners::all(&engine, &[]);
    let is_missing = |name: &&Text| {
        engine.get(&NAMESPACE, "", name) == Lookup::Absent
            && engine.list(&POD, name).is_empty()
            && workloads.iter().all(|workload| workload.owner.1.namespace != **name)
    };
    if let Some(name) = namespaces.iter().find(is_missing) {
        anyhow::bail!("the cluster has no namespace {name}");
    }
    // The pods of other namespaces want the same room.
    let drain = change.as_ref().map(|change| Drain::of(&engine, &mut workloads, &change.removed)).unwrap_or_default();

    let version = source.settings.release.version;
    let mut summary = Summary::new(version, change.as_ref().map(|change| change.describe(&engine)));
    let mut report = (!is_by_cause).then(|| Report::new(args.output, false, version).failing_on(gate.fail_on()));
    let scan = Scan {
        judge: Judge { source: &source, engine: &engine, idle_needs_room: change.is_some() },
        change: change.as_ref(),
        drain,
        origins: report.is_some().then_some(&origins),
    };
    let asked = workloads.iter().enumerate().filter(|(_, workload)| owners::is_in(&namespaces, &workload.maker));
    for chunk in asked.collect::<Vec<_>>().chunks(CHUNK) {
        let judged: Vec<_> = chunk.par_iter().map(|(position, workload)| scan.judged(*position, workload)).collect();
        for (mut judged, (_, workload)) in judged.into_iter().zip(chunk) {
            gate.excuse(&mut judged);
            summary.add(&judged, workload.pods.len(), judged.exit(gate.fail_on()));
            if let Some(report) = &mut report {
                report.add(report.style().entry(&judged))?;
            }
        }
    }

    let waivers = &source.waivers;
    let mut unseen = blind_spots::unread(&engine, &namespaces, waivers);
    unseen.extend(blind_spots::of_snapshot(&engine, (&namespaces, &workloads), change.as_ref(), waivers));
    unseen.extend(change.iter().flat_map(|change| blind_spots::of_change(&engine, &with, change, waivers)));
    unseen.extend(change.as_ref().and_then(|change| blind_spots::of_drain(&engine, change, waivers)));
    unseen.extend(unfollowed.iter().filter_map(|policy| blind_spots::of_writing(policy, waivers)));
    source.finish()?;
    waivers.warn_of_unmatched_ignores();
    for (sentence, exit) in unseen {
        summary.exit = summary.exit.max(exit);
        summary.remarks.push(format!("warning: {}", crate::sensitive::text(&sentence)));
    }
    summary.remarks.extend(gate.finish()?);
    if let Some(report) = &mut report {
        report.survey(&engine, crate::report::Listing::ByCause)?;
        let change = summary.change.iter().map(|change| format!("The change: {change}"));
        change.chain(summary.remarks.clone()).for_each(|sentence| report.announce(&sentence));
    }
    write(&summary, report, args.output, args.verbose > 0)?;
    // Exiting frees a large cluster faster than dropping it does.
    drop((scan, workloads));
    std::mem::forget((engine, origins, source, change));
    Ok(summary.exit)
}

fn write(summary: &Summary, report: Option<Report>, format: Format, verbose: bool) -> anyhow::Result<()> {
    if let Some(report) = report {
        report.finish()?;
        summary.remarks.iter().chain(&summary.outcome()).for_each(|remark| output::remark(remark));
        return Ok(());
    }
    let printed = match format {
        Format::Markdown => summary.to_markdown(),
        _ => summary.to_text(Style { colour: output::has_colour(), verbose }),
    };
    let mut out = output::stdout();
    out.write_all(printed.as_bytes())?;
    Ok(out.flush()?)
}

/// What every workload is judged by.
struct Scan<'a> {
    judge: Judge<'a>,
    change: Option<&'a Change>,
    drain: Drain,
    /// `None` if the format shows neither source lines nor requests.
    origins: Option<&'a Origins>,
}

impl Scan<'_> {
    fn judged(&self, position: usize, workload: &Workload) -> Judged {
        let (mut fate, holders) = self.judge.fate(workload, |fate| self.drain.report(position, fate));
        let has_alerts = fate.findings.iter().any(|it| it.severity != Severity::Note || it.is_gap || it.likely);
        let diagnostic = |(finding, holder): (&Finding, &Value)| {
            let Some(origins) = self.origins else { return Diagnostic::of(finding) };
            Diagnostic::located(finding, origins.get(&ObjectKey::of(holder)), origins)
        };
        let mut diagnostics: Vec<_> = fate.findings.iter().zip(holders).map(diagnostic).collect();
        if let Some(change) = self.change.filter(|_| has_alerts)
            && let Some(engine) = &change.today
        {
            let (today, _) = Judge { engine, ..self.judge }.fate(workload, |_| {});
            for index in change.old_findings(self.judge.engine, &fate, &today, self.drain.loses_pods(position)) {
                diagnostics[index].excuse = Some(Excuse::Today);
            }
        }
        fate.requests.retain(|_| has_alerts || self.origins.is_some());
        let mut judged = Judged::of_stored(&workload.maker, fate, diagnostics);
        // Which fields of a custom resource may be secret is not known.
        for request in
            judged.fate.requests.iter_mut().filter(|it| podfate_schema::built_in(&it.gvk.group_kind()).is_none())
        {
            request.steps.clear();
            request.object.make_map().retain(|field, _| matches!(field.as_str(), "apiVersion" | "kind" | "metadata"));
        }
        judged
    }
}
