//! `podfate why`: from the name of a stuck workload to its cause and its cure.
//!
//! ```text
//! target → objects: status and events → story: what happened → answer: beside the prediction → cure
//! ```

mod answer;
mod containers;
mod cure;
mod deletion;
mod hidden;
mod holders;
mod kinds;
mod objects;
mod pods;
mod queue;
mod read;
mod sign;
mod status;
mod story;
mod target;

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{bail, ensure};
use podfate_cluster::{Builder, UnreadKind};
use podfate_data::{GroupKind, ObjectKey, Text, Value, Version};
use podfate_engine::fate::Fate;
use podfate_finding::{Finding, Id, Phase};
use rayon::prelude::*;

use crate::cluster_source::{self, ClusterSource, Keeping, Origins};
use crate::exit::Exit;
use crate::live::Need;
use crate::live::discovery::is_path_step;
use crate::output::{self, printable, shell_quoted};
use crate::report::{Diagnostic, Format, Judged, Listing, Report};
use cure::Clinic;
use objects::{Objects, Provenance};
use read::Reader;
use story::Story;
use target::Target;

/// A cure takes many judgements, so one run looks for at most so many.
const MOST_CURES: usize = 50;

/// The arguments of `podfate why`.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
#[command(mut_arg("namespace", |flag| flag.help("The namespace [default: the context's; with --cluster, all]")))]
#[command(mut_arg("user", |flag| flag.hide(true)), mut_arg("groups", |flag| flag.hide(true)))]
#[command(mut_arg("expect_nodes", |flag| flag.hide(true)), mut_arg("client_version", |flag| flag.hide(true)))]
pub struct Args {
    /// The workload, as kubectl names it: job/train, or deploy web [default: all in the namespace]
    #[arg(value_name = "TYPE/NAME", num_args = 0..=2)]
    target: Vec<String>,
    /// Look in every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    /// Also show a cure that could stop or starve a container
    #[arg(long = "unsafe")]
    allow_unsafe: bool,
    /// The report's format
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    /// Show healthy workloads too, and every change with its actor
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
    #[command(flatten)]
    source: cluster_source::Flags,
}

/// What was read. A live cluster's source is there only if a workload is stuck, or a flag needs it.
struct Read {
    target: Target,
    objects: Objects,
    source: Option<ClusterSource>,
    version: Version,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    ensure!(args.source.user.is_none(), "--as has no effect here, since controllers make the requests for pods");
    ensure!(
        args.source.expect_nodes.is_none() && args.source.client_version.is_none(),
        "--expect-nodes and --client-version have no effect on pods that run; `podfate scan` judges those again"
    );
    let Read { target, objects, mut source, version } =
        if args.source.cluster.is_empty() { read_live(&args)? } else { read_files(&args)? };
    let stories: Vec<_> =
        target.subjects(&objects).into_par_iter().map(|subject| Story::of(&objects, subject)).collect();
    let is_hidden = target.kind.as_ref().is_some_and(|kind| objects.hidden.iter().any(|it| it.kind == *kind));
    if let Some(key) = target.key().filter(|_| stories.is_empty() && !is_hidden) {
        return Err(target.not_found(&key, &objects));
    }
    source.iter_mut().for_each(|source| source.settings.recreates = true);
    let prepared = source.as_ref().map(|source| source.cluster(&[])).transpose()?;
    let (kubectl, no_origins) = (kubectl(&args.source), Origins::new());
    let clinic = source.as_ref().zip(prepared.as_ref()).map(|(source, (engine, _))| Clinic {
        source,
        engine,
        allow_unsafe: args.allow_unsafe,
        seeks_cure: true,
        kubectl: &kubectl,
    });
    let mut stuck = stories.iter().enumerate().filter(|(_, story)| !story.is_healthy() && story.needs_prediction());
    let first_uncured = stuck.nth(MOST_CURES).map_or(usize::MAX, |(position, _)| position);
    let origins = prepared.as_ref().map_or(&no_origins, |(_, origins)| origins);
    let is_terse = args.output == Format::Text && args.verbose == 0;
    let judge = |(position, story): (usize, &Story)| {
        let mut fate =
            answer::fate(&objects, story, clinic.map(|it| Clinic { seeks_cure: position < first_uncured, ..it }));
        if fate.findings.is_empty() && !is_terse {
            fate.report(Phase::Node, Finding::note(Id::Observed, story.state()).by("podfate"));
        }
        let mut judged = located(fate, objects.top(story.subject), source.as_ref(), origins);
        if matches!(args.output, Format::Text | Format::Markdown) && args.verbose == 0 {
            judged.diagnostics = hidden::folded(std::mem::take(&mut judged.diagnostics));
        }
        judged
    };
    let results: Vec<_> = stories.par_iter().enumerate().map(judge).collect();
    source.as_ref().map_or(Ok(()), ClusterSource::finish)?;

    if let ([story], [result], Some(_)) = (&stories[..], &results[..], target.key())
        && is_terse
        && result.diagnostics.is_empty()
    {
        let mut out = output::stdout();
        writeln!(out, "{}", printable(&format!("{}: {}", result.fate.subject, story.state())))?;
        out.flush()?;
        return Ok(Exit::Fine);
    }
    let mut report = Report::new(args.output, args.verbose > 0, version);
    results.iter().try_for_each(|result| report.add(report.style().entry(result)))?;
    if objects.provenance == Provenance::Snapshot {
        report.note("a snapshot does not show what happens to a pod after its start".into());
    }
    if first_uncured < usize::MAX {
        report
            .note(format!("cures were sought for the first {MOST_CURES} stuck workloads; name another to get its own"));
    }
    // Otherwise other namespaces' pods were not read, and their GPUs would seem free.
    let has_all_pods = objects.provenance != Provenance::Live || stories.iter().any(Story::needs_prediction);
    if let Some((engine, _)) = prepared.as_ref().filter(|_| has_all_pods) {
        report.survey(engine, Listing::BySubject)?;
    }
    // A workload of a hidden kind is in no result.
    let is_asked = |kind| target.kind.as_ref().map_or_else(|| kinds::workloads().contains(kind), |own| own == kind);
    let unseen: Vec<_> = objects.hidden.iter().filter(|hidden| is_asked(&hidden.kind)).collect();
    for hidden in &unseen {
        let warning = format!("warning: {} could not be read. {}", hidden.kind, hidden.why);
        output::remark(&warning);
        report.announce(&warning);
    }
    let exit = report.finish()?.max(if unseen.is_empty() { Exit::Fine } else { Exit::Unknown });
    // Exiting frees a large cluster faster than dropping it does.
    std::mem::forget(prepared);
    Ok(exit)
}

/// The paths of the findings refer to `top`.
fn located(mut fate: Fate, top: &Value, source: Option<&ClusterSource>, origins: &Origins) -> Judged {
    if let Some(source) = source {
        fate.findings.iter_mut().for_each(|finding| source.waivers.ignore(&fate.subject, finding));
    }
    let own = origins.get(&ObjectKey::of(top));
    let diagnostics = fate.findings.iter().map(|finding| Diagnostic::located(finding, own, origins)).collect();
    Judged::of_stored(top, fate, diagnostics)
}

/// A cure's commands go to the cluster that was asked.
fn kubectl(flags: &cluster_source::Flags) -> String {
    let kubeconfig = flags.connection.kubeconfig.as_ref().map(|path| ("kubeconfig", path.display().to_string()));
    let given = kubeconfig.into_iter().chain(flags.connection.context.clone().map(|name| ("context", name)));
    given.fold("kubectl".into(), |command, (flag, value)| format!("{command} --{flag} {}", shell_quoted(&value)))
}

/// Files have no current namespace, so without `-n` all of them count.
fn read_files(args: &Args) -> anyhow::Result<Read> {
    let (kind, name) = target::parse(&args.target)?;
    let source = ClusterSource::load(args.source.clone())?;
    let mut objects = Objects::new(if source.settings.is_snapshot { Provenance::Snapshot } else { Provenance::Dump });
    let server = Builder::new(source.settings.clone(), podfate_engine::kinds());
    for manifest in &source.objects.manifests {
        let (mut object, kind) = (manifest.object.clone(), kinds::kind_of(&manifest.object));
        // An object that was written by hand lacks what a server gives it.
        if !object["metadata"].has("uid") && kinds::workloads().contains(&kind) {
            object = server.stored_form(object.clone()).unwrap_or(object);
            object.entry("metadata").set_default("namespace", &source.settings.namespace);
            object.entry("metadata").set("uid", objects::NO_UID);
        }
        objects.add(object);
    }
    let namespace: Text = args.source.namespace.as_deref().unwrap_or_default().into();
    let is_unread = |unread: &&UnreadKind| kinds::workloads().contains(&unread.kind) && !unread.spares(&namespace);
    objects.hidden = source.settings.unread.iter().filter(is_unread).cloned().collect();
    let kind = (!kind.is_empty()).then(|| target::kind_among(&objects, kind)).transpose()?;
    let target = Target { kind, namespace, name: name.into() };
    if target.key().is_none() && target.is_outside(&objects) {
        bail!("the cluster has no namespace {}", target.namespace);
    }
    Ok(Read { target, objects, version: source.settings.release.version, source: Some(source) })
}

fn read_live(args: &Args) -> anyhow::Result<Read> {
    let (kind, name) = target::parse(&args.target)?;
    let mut flags = cluster_source::Flags { live: true, ..args.source.clone() };
    let config = flags.read_config(&[])?;
    let mut reader = Reader::new(flags.connection.connect()?)?;
    let given = flags.namespace.as_deref().or(config.namespace.as_deref()).filter(|name| !name.is_empty());
    let namespace: Text = if args.all_namespaces { "" } else { given.unwrap_or(reader.client.namespace()) }.into();
    ensure!(is_path_step(&namespace), "no namespace can have the name {namespace}");
    let kind = (!kind.is_empty()).then(|| reader.kind_named(kind)).transpose()?;
    let target = Target { kind, namespace, name: name.into() };
    if let Some(key) = target.key() {
        reader.read_named(&key)?;
    }
    let named: Vec<_> = target.named(&reader.objects).into_iter().cloned().collect();
    named.iter().try_for_each(|object| reader.read_family(object))?;
    if named.is_empty() {
        reader.read_workloads(&target.namespace)?;
        let is_missing = target.is_outside(&reader.objects) && reader.lacks_namespace(&target.namespace)?;
        ensure!(!is_missing, "the cluster has no namespace {}", target.namespace);
        reader.read_namesakes(&target)?;
    }

    let stories = |objects: &Objects, is_wanted: fn(&Story) -> bool| -> Vec<ObjectKey> {
        let wanted = target.subjects(objects).into_par_iter().filter(|subject| is_wanted(&Story::of(objects, subject)));
        wanted.map(|subject| ObjectKey::of(objects.top(subject))).collect()
    };
    let namespaces = |keys: &[ObjectKey]| BTreeSet::from_iter(keys.iter().map(|key| key.namespace.clone()));
    let doubtful = stories(&reader.objects, |story| !story.signs.is_empty() || kinds::is_schedule(story.subject));
    reader.read_evidence(&namespaces(&doubtful))?;
    let unplaced = stories(&reader.objects, |story| story.needs_prediction());
    let unstarted = stories(&reader.objects, |story| {
        !story.is_healthy() && story.pods.iter().any(|pod| pod["status"]["phase"] == "Pending")
    });
    let is_custom = |kind: &GroupKind| !kinds::is_built_in(kind);
    let custom = unplaced.iter().map(|key| key.kind.clone()).filter(is_custom);
    let mut need = Need {
        namespaces: namespaces(&[unplaced.clone(), unstarted].concat()),
        custom_kinds: Some(custom.flat_map(podfate_addons::with_custom_children).collect()),
        admission: !unplaced.is_empty(),
        placement: true,
        is_placed: unplaced.is_empty(),
        ..Need::default()
    };
    let hooks = &flags.webhooks;
    let calls = hooks.call_webhooks || !hooks.webhook_url.is_empty();
    let is_told = calls || hooks.record.is_some() || hooks.replay.is_some() || !flags.assume_pass.is_empty();
    let needs_source = is_told || !need.namespaces.is_empty();
    // These flags are checked against the cluster's webhooks and policies, whatever state the workloads are in.
    if is_told && !need.admission {
        output::remark("note: no workload lacks a node, so no request is judged and no webhook is asked");
        (need.admission, need.placement) = (true, !need.namespaces.is_empty());
        need.namespaces.extend(Some(target.namespace.clone()).filter(|name| !name.is_empty()));
    }
    let own_version = reader.client.version.parse().unwrap_or(Version::NEWEST);
    let version = flags.kube_version.unwrap_or(own_version);
    flags.connection.open = Some(reader.client);
    let source =
        needs_source.then(|| ClusterSource::load_with(flags, config, Keeping::Written, |_| need)).transpose()?;
    Ok(Read { target, objects: reader.objects, source, version })
}
