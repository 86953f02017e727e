//! Judges all inputs as their installers apply them: in order, on one cluster.
//!
//! An input is judged at its moment, on the cluster that its own file gives ([`Alternatives`]). Where its installer races
//! with a rule, it is judged the other way too: ahead of a later rule ([`Early`]), or before an earlier one holds
//! ([`Lag`]). Then the [`Ledger`] books what it takes, and last [`Aftermath`] adds what Kyverno writes in the background.

use std::collections::BTreeMap;

use podfate_cluster::Moment;
use podfate_data::{ObjectKey, Value};
use podfate_engine::Engine;
use podfate_engine::fate::Fate;
use podfate_engine::ledger::{Allocations, Entry, Ledger};
use podfate_finding::{Finding, Id, Phase};
use rayon::iter::Either;
use rayon::prelude::*;

use super::aftermath::Aftermath;
use super::alternatives::Alternatives;
use super::early::Early;
use super::implied::Implied;
use super::install::Install;
use super::lag::Lag;
use super::order::Stage;
use super::plan::{Plan, Step};
use super::rules::Rules;
use super::unpruned::Unpruned;
use super::{Checker, helm, needs};
use crate::cluster_source::ClusterSource;
use crate::input::{Installer, Manifest};

/// An input to judge, with its fate if that is known already.
type Pending<'a> = (&'a Step, Manifest, Option<Box<Fate>>);
/// An input that takes something which others need too, before the ledger has seen it.
type Unbooked<'a> = Box<(&'a Step, Manifest, Entry)>;

/// Subjects that are judged between two writes, which bounds the memory that their results take.
const CHUNK: usize = 1024;
/// The most subjects that take each step together, so that its code is fetched once for them all.
const BATCH: usize = 64;
/// The fewest batches that each thread gets of a chunk, so that none is left alone with the end of it.
const BATCHES_A_THREAD: usize = 8;

/// How the inputs are applied.
#[derive(clap::Args, Clone, Copy, Default)]
pub struct Applying {
    /// Judge every input alone, as for a folder of alternatives: in no order, and sharing no quota or node
    #[arg(long)]
    pub each: bool,
    /// Whose order the inputs are applied in [default: as the inputs show, or else kubectl's]
    #[arg(long, value_enum, value_name = "NAME", conflicts_with = "each")]
    pub installer: Option<InstallerName>,
}

/// An [`Installer`] on the command line.
#[derive(Clone, Copy, clap::ValueEnum)]
#[allow(missing_docs)]
pub enum InstallerName {
    Kubectl,
    Helm,
    ArgoCd,
    Flux,
}

impl From<InstallerName> for Installer {
    fn from(name: InstallerName) -> Installer {
        match name {
            InstallerName::Kubectl => Installer::Kubectl,
            InstallerName::Helm => Installer::Helm,
            InstallerName::ArgoCd => Installer::ArgoCd,
            InstallerName::Flux => Installer::Flux,
        }
    }
}

/// The inputs, and a cluster that holds those of them that are admitted.
pub struct Run<'a> {
    pub(super) checker: Checker<'a>,
    pub(super) inputs: Vec<Manifest>,
    pub(super) installs: Vec<Install>,
    pub(super) plan: Plan,
    pub(super) rules: Rules,
    pub(super) lag: Lag,
    pub(super) implied: Implied,
    aftermath: Aftermath,
    unpruned: Unpruned,
    pub(super) is_shared: bool,
    pub(super) alternatives: Alternatives,
    /// The fates that were needed to tell what is admitted, by input.
    pub(super) known: BTreeMap<usize, Fate>,
    /// What Helm says of a whole release, by the input that shows it.
    of_releases: BTreeMap<usize, Vec<Finding>>,
    /// The objects that have been judged. The peak was when all were read, and freed one by one they would give the
    /// engine scattered, cold memory to work in.
    spent: Vec<Value>,
    /// The stored workloads and custom resources that only `--old` has.
    pub removed: Vec<ObjectKey>,
}

impl<'a> Run<'a> {
    /// `old` is as for [`Checker::new`].
    pub fn new(
        source: &'a ClusterSource,
        inputs: Vec<Manifest>,
        old: &[Manifest],
        how: Applying,
    ) -> anyhow::Result<Run<'a>> {
        let mut run = Run::beside(source, inputs, Vec::new(), old, how)?;
        run.aftermath = Aftermath::of(&run, old, how)?;
        run.unpruned = Unpruned::of(&run, old, how)?;
        Ok(run)
    }

    /// A run on a cluster that holds `made` too, and in which no policy writes other objects.
    pub(super) fn beside(
        source: &'a ClusterSource,
        inputs: Vec<Manifest>,
        made: Vec<Manifest>,
        old: &[Manifest],
        how: Applying,
    ) -> anyhow::Result<Run<'a>> {
        let (checker, aftermath) = (Checker::beside(source, &inputs, made, old)?, Aftermath::default());
        let installs = Install::all(&inputs, how.installer.map(Installer::from));
        let plan = Plan::new(&checker, &installs, &inputs, !how.each);
        let rules = if how.each { Rules::default() } else { Rules::new(&checker, &installs, &inputs, &plan.steps) };
        let lag = if how.each { Lag::default() } else { Lag::new(&checker, &installs, &inputs, &plan.steps) };
        let helms = installs.iter().filter(|install| install.is_helms());
        let (implied, of_secrets) = Implied::new(&checker, &installs, &inputs);
        let mut of_releases = BTreeMap::<usize, Vec<Finding>>::new();
        for (input, finding) in helms.flat_map(|install| helm::faults(&checker, install, &inputs)).chain(of_secrets) {
            of_releases.entry(input).or_default().push(finding);
        }
        let (known, spent, removed, is_shared) = (BTreeMap::new(), Vec::new(), Vec::new(), !how.each);
        let alternatives = Alternatives::default();
        let mut run = Run {
            checker,
            inputs,
            installs,
            plan,
            rules,
            lag,
            implied,
            is_shared,
            alternatives,
            aftermath,
            unpruned: Unpruned::default(),
            known,
            of_releases,
            spent,
            removed,
        };
        run.settle(old)?;
        Ok(run)
    }

    /// The engine, with every admitted input.
    pub fn cluster(&self) -> &Engine {
        self.checker.cluster()
    }

    /// The checker, whose cluster has every admitted input.
    pub fn checker(&self) -> &Checker<'a> {
        &self.checker
    }

    /// What becomes of one input, at its moment on `engine`.
    pub(super) fn fate(&self, engine: &Engine, step: &Step, manifest: &Manifest) -> Fate {
        let engine = self.alternatives.engine_for(manifest).unwrap_or(engine);
        let (rules, whole, installer) = (&self.rules, &self.checker.engine, self.installs[step.install].installer);
        let judge = |engine: &Engine| self.fate_under_rules(engine, step, manifest, None);
        let mut fate = match rules.ahead(whole, step, installer, &manifest.object) {
            Some(ahead) => Early { rules, ahead, installer, whole }.fate(engine, judge),
            None => judge(engine),
        };
        if let Some(burst) = self.lag.behind(whole, step, installer, &manifest.object) {
            burst.report((whole, engine), installer, judge, &mut fate);
        }
        fate
    }

    /// Whether [`Run::fate`] judges the input once, on the engine that it is given.
    fn is_judged_once(&self, step: &Step, manifest: &Manifest) -> bool {
        let (whole, installer) = (&self.checker.engine, self.installs[step.install].installer);
        self.alternatives.engine_for(manifest).is_none()
            && self.rules.ahead(whole, step, installer, &manifest.object).is_none()
            && self.lag.behind(whole, step, installer, &manifest.object).is_none()
    }

    /// As [`Run::fate`] for each that has none yet. Those that are judged once, as new objects, are judged side by side.
    fn fates_of(&self, engine: &Engine, batch: &mut [Pending]) -> Vec<Fate> {
        let views = Vec::from_iter(
            batch
                .iter()
                .map(|(step, _, known)| step.moment.filter(|_| known.is_none()).map(|moment| engine.at(Some(moment)))),
        );
        let questions = Vec::from_iter(batch.iter().zip(&views).map(|((step, manifest, known), view)| {
            let is_open = known.is_none() && self.is_judged_once(step, manifest);
            Some((view.as_ref().unwrap_or(engine), is_open.then(|| self.checker.plain_question(&manifest.object))??))
        }));
        let mut judged = podfate_engine::judge_all(&Vec::from_iter(questions.iter().flatten().copied())).into_iter();
        let are_plain = Vec::from_iter(questions.iter().map(Option::is_some));
        let fate = |((step, manifest, known), is_plain): (&mut Pending, bool)| match known.take() {
            Some(known) => *known,
            None if is_plain => self.fate_under_rules(engine, step, manifest, judged.next()),
            None => self.fate(engine, step, manifest),
        };
        batch.iter_mut().zip(are_plain).map(fate).collect()
    }

    /// As [`Run::fate`], if `engine` has the rules that hold then.
    fn fate_under_rules(&self, engine: &Engine, step: &Step, manifest: &Manifest, judged: Option<Fate>) -> Fate {
        let (install, object) = (&self.installs[step.install], &manifest.object);
        // Helm and Argo CD delete a hook before they create it again.
        let is_new = step.turn.is_hook && !install.is_guessed;
        let is_owned = install.is_helms() && step.turn.stage == Stage::Main;
        let judge = |moment: Option<Moment>, judged| {
            let view = moment.map(|moment| engine.at(Some(moment)));
            self.checker.fate_on(view.as_ref().unwrap_or(engine), object, is_new, judged, |fate, old| {
                let stored = || match old {
                    Some(_) if self.checker.is_earlier_manifest(&fate.subject) => None,
                    old => old.cloned().or_else(|| engine.before_inputs(&fate.subject)),
                };
                let stored = is_owned.then(stored).flatten();
                let refusal = stored.and_then(|it| helm::ownership(install, object, &it, &engine.settings().namespace));
                let of_release = self.of_releases.get(&step.input).cloned().unwrap_or_default();
                for finding in refusal.into_iter().chain(of_release) {
                    fate.report(Phase::Request, finding);
                }
            })
        };
        let mut fate = judge(step.moment, judged);
        if needs::may_be_early(&fate) {
            let warnings = needs::explain(engine, &mut fate, object, install.installer);
            if let Some(moment) = step.moment.filter(|_| self.plan.has_doubts) {
                fate = judge(Some(Moment { is_lenient: true, ..moment }), None);
                needs::explain(engine, &mut fate, object, install.installer);
                fate.findings.extend(warnings);
            }
        }
        // Helm and Flux keep no copy of an object in its annotations, as kubectl does.
        if install.is_helms() || install.installer == Installer::Flux {
            fate.findings.retain(|finding| finding.id != Id::NotChecked || finding.actor != "kubectl");
        }
        let uncounted = self.lag.uncounted(engine, step, install.installer, &fate);
        for finding in
            needs::unknown_kind(engine, &self.plan, step, install.installer, object).into_iter().chain(uncounted)
        {
            fate.report(Phase::Request, finding);
        }
        fate
    }

    /// The fates, in the order of the inputs.
    pub fn fates(&mut self) -> anyhow::Result<Vec<Fate>> {
        let mut all = Vec::new();
        let keep = |fates: Vec<Fate>| {
            all.extend(fates);
            Ok(())
        };
        self.judge(|| |_: &Checker, _: &Manifest, fate: Fate| fate, keep)?;
        Ok(all)
    }

    /// Judges and renders in parallel, and hands the results to `write` in the order of the inputs. Only the fates that
    /// take something that others need pass through one serial step. Each task gets its own `renderer`.
    pub fn judge<T: Send, R: FnMut(&Checker, &Manifest, Fate) -> T>(
        &mut self,
        renderer: impl Fn() -> R + Sync,
        mut write: impl FnMut(Vec<T>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let is_shared = self.is_shared && self.inputs.len() > 1;
        self.spent.extend(self.inputs.iter().map(|manifest| manifest.object.clone()));
        let mut inputs: Vec<_> = std::mem::take(&mut self.inputs).into_iter().map(Some).collect();
        let (mut known, mut written) = (std::mem::take(&mut self.known), 0);
        let mut waiting: Vec<Option<T>> = inputs.iter().map(|_| None).collect();
        let (checker, engine) = (&self.checker, &self.checker.engine);
        let (mut ledger, mut ports) = (Ledger::new(engine), None);
        let finish = |render: &mut R, step: &Step, manifest: Manifest, fate| {
            let fate = self.unpruned.amend(engine, step, fate);
            (step.input, render(checker, &manifest, self.aftermath.amend(engine, step, &manifest.object, fate)))
        };
        let mut ready = None;
        for steps in self.plan.steps.chunks(CHUNK) {
            let chunk: Vec<_> = steps
                .iter()
                .filter_map(|step| Some((step, inputs[step.input].take()?, known.remove(&step.input).map(Box::new))))
                .collect();
            let judge = |render: &mut R, mut batch: Vec<_>| {
                let fates = self.fates_of(engine, &mut batch);
                Vec::from_iter(batch.into_iter().zip(fates).map(|((step, manifest, _), fate)| {
                    if Allocations::concern(&fate) || is_shared && Entry::takes_any(&fate) {
                        Either::Right(Box::new((step, manifest, Entry::new(engine, fate))))
                    } else {
                        Either::Left(finish(render, step, manifest, fate))
                    }
                }))
            };
            let size = (chunk.len() / BATCHES_A_THREAD / rayon::current_num_threads()).clamp(1, BATCH);
            let judge_all = || {
                let batches = chunk.into_par_iter().chunks(size).with_max_len(1);
                batches.map_init(&renderer, judge).collect::<Vec<_>>().into_iter().flatten().collect()
            };
            let mut judged = Vec::new();
            match ready.take() {
                Some(entries) => rayon::in_place_scope(|scope| {
                    scope.spawn(|_| judged = judge_all());
                    write(entries)
                })?,
                None => judged = judge_all(),
            }
            let mut open: Vec<_> = judged.iter_mut().filter_map(|one| one.as_mut().right()).map(Box::as_mut).collect();
            let least = if open.is_empty() { CHUNK } else { 1 };
            open.sort_by_cached_key(|(.., entry)| !entry.is_shrinking());
            for (step, manifest, entry) in open {
                let stored = checker.stored.values().map(|stored| &stored.object);
                let mut ports = Allocations::concern(&entry.fate)
                    .then(|| ports.get_or_insert_with(|| Allocations::of(engine, stored)));
                if let Some(refused) = ports.as_ref().and_then(|ports| ports.refusal(&entry.fate)) {
                    entry.fate = refused;
                }
                if is_shared {
                    ledger.enter(entry, step.pods_stay(&manifest.object), |engine| self.fate(engine, step, manifest));
                    ports.iter_mut().for_each(|ports| ports.allocate(&entry.fate));
                }
            }
            let rest = |render: &mut R, one: Either<(usize, T), Unbooked>| {
                one.left_or_else(|open| finish(render, open.0, open.1, open.2.fate))
            };
            let rendered: Vec<_> = judged.into_par_iter().with_min_len(least).map_init(&renderer, rest).collect();
            rendered.into_iter().for_each(|(input, entry)| waiting[input] = Some(entry));
            ready = Some(std::iter::from_fn(|| waiting.get_mut(written)?.take().inspect(|_| written += 1)).collect());
        }
        ready.map_or(Ok(()), write)
    }
}
