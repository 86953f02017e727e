//! Judges all inputs as their installers apply them: in order, on one cluster.

use std::collections::{BTreeMap, HashSet};

use podfate_cluster::{Moment, Timeline};
use podfate_data::{ObjectKey, Value};
use podfate_engine::Engine;
use podfate_engine::fate::Fate;
use podfate_engine::ledger::{Allocations, Entry, Ledger};
use podfate_finding::{Finding, Id, Phase};
use rayon::iter::Either;
use rayon::prelude::*;

use super::install::{Install, chart_of};
use super::order::Stage;
use super::plan::{Plan, Step};
use super::{BATCH, Checker, helm, needs};
use crate::cluster_source::{ClusterSource, joins};
use crate::input::{Installer, Manifest};
use crate::report::Judged;

/// Subjects that are judged between two writes, which bounds the memory that their results take.
const CHUNK: usize = 1024;
/// How many refusals may follow from one another, as a definition's, a resource's and then that of a pod that needs it.
const ROUNDS: usize = 6;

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
    checker: Checker<'a>,
    inputs: Vec<Manifest>,
    installs: Vec<Install>,
    plan: Plan,
    is_shared: bool,
    /// The fates that were needed to tell what is admitted, by input.
    known: BTreeMap<usize, Fate>,
    /// What Helm says of a whole release, by the input that shows it.
    of_releases: BTreeMap<usize, Finding>,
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
        let checker = Checker::new(source, &inputs, old)?;
        let installs = Install::all(&inputs, how.installer.map(Installer::from));
        let plan = Plan::new(&checker, &installs, &inputs, !how.each);
        let helms = installs.iter().filter(|install| install.is_helms());
        let of_releases = helms.flat_map(|install| helm::faults(&checker, install, &inputs)).collect();
        let (known, removed, is_shared) = (BTreeMap::new(), Vec::new(), !how.each);
        let mut run = Run { checker, inputs, installs, plan, is_shared, known, of_releases, removed };
        run.settle(old)?;
        Ok(run)
    }

    /// The engine, with every admitted input.
    pub fn cluster(&self) -> &Engine {
        self.checker.cluster()
    }

    /// Judges the inputs that others may need, and takes the refused ones out of the cluster, until no more are refused.
    fn settle(&mut self, old: &[Manifest]) -> anyhow::Result<()> {
        let (mut missing, ended) = self.given_up(old);
        let (mut refused, mut kept_old) = (BTreeMap::new(), Vec::new());
        for round in 1..=ROUNDS {
            let mut timeline = Timeline::default();
            timeline.arrivals.clone_from(&self.plan.arrivals);
            missing.iter().for_each(|object| timeline.take_out(object));
            self.checker.engine.overlay_mut().timeline = timeline.into();
            self.checker.engine = self.checker.engine.without_pods_of(&ended);

            let is_open = |step: &&Step| joins(&self.inputs[step.input].object) && !refused.contains_key(&step.input);
            let open: Vec<_> = self
                .plan
                .steps
                .par_iter()
                .with_min_len(BATCH)
                .filter(|_| self.inputs.len() > 1)
                .filter(is_open)
                .collect();
            let judge = |step: &Step| (step.input, self.fate(&self.checker.engine, step, &self.inputs[step.input]));
            self.known = open.into_par_iter().map(judge).collect();
            let fresh = first_refused(&self.known);
            if fresh.is_empty() || round == ROUNDS {
                break;
            }
            refused.extend(fresh.iter().filter_map(|input| self.known.remove_entry(input)));
            let admitted: HashSet<_> = self.known.values().map(|fate| &fate.subject).collect();
            for input in fresh {
                let object = self.checker.engine.placed(self.inputs[input].object.clone());
                let (key, engine) = (ObjectKey::of(&object), &self.checker.engine);
                let may_exist = engine.before_inputs(&key).is_some() || engine.unread(&key.kind).is_some();
                match self.checker.stored.get(&key) {
                    _ if may_exist || admitted.contains(&key) => {}
                    Some(stored) => {
                        kept_old.push(Manifest { object: stored.object.clone(), ..self.inputs[input].clone() })
                    }
                    None => missing.push(object),
                }
            }
            let kept = self.inputs.iter().enumerate().filter(|(input, _)| !refused.contains_key(input));
            let kept: Vec<_> = kept.map(|(_, manifest)| manifest).chain(&kept_old).cloned().collect();
            self.checker.engine = self.checker.source.cluster(&kept)?.0;
        }
        self.known.append(&mut refused);
        Ok(())
    }

    /// The objects that an upgrade deletes, and the stored workloads whose pods end.
    fn given_up(&mut self, old: &[Manifest]) -> (Vec<Value>, Vec<Value>) {
        let (checker, mut deleted, mut ended) = (&self.checker, Vec::new(), Vec::new());
        if !self.is_shared {
            return (deleted, ended);
        }
        let stored = |key: &ObjectKey| checker.stored.get(key).map(|it| it.object.clone());
        let is_idle = |it: &&Manifest| it.object["spec"]["replicas"].as_int() == Some(0);
        for idle in self.inputs.par_iter().with_min_len(BATCH).filter(is_idle).collect::<Vec<_>>() {
            let key = checker.key_of(&idle.object);
            ended.extend(stored(&key).or_else(|| checker.engine.before_inputs(&key)));
        }
        // A dump may hold more than the release did.
        let earlier: Vec<_> =
            old.iter().filter(|it| !it.object["metadata"].has("uid") && helm::is_deleted(&it.object)).collect();
        let present: HashSet<_> =
            self.inputs.iter().filter(|_| !earlier.is_empty()).map(|it| checker.key_of(&it.object)).collect();
        let is_pruned = self.installs.iter().all(Install::is_helms);
        for manifest in earlier {
            let key = checker.key_of(&manifest.object);
            let Some(object) = stored(&key).filter(|_| !present.contains(&key)) else { continue };
            if !Timeline::follows(&key.kind) {
                self.removed.extend((!joins(&object) || podfate_schema::built_in(&key.kind).is_none()).then_some(key));
                ended.push(object);
            } else if is_pruned && chart_of(manifest).is_some() && !manifest.is_from_crds_folder() {
                deleted.push(object);
            }
        }
        (deleted, ended)
    }

    /// What becomes of one input, at its moment on `engine`.
    fn fate(&self, engine: &Engine, step: &Step, manifest: &Manifest) -> Fate {
        let (install, object) = (&self.installs[step.install], &manifest.object);
        // Helm and Argo CD delete a hook before they create it again.
        let is_new = step.turn.is_hook && !install.is_guessed;
        let is_owned = install.is_helms() && step.turn.stage == Stage::Main;
        let judge = |moment: Option<Moment>| {
            let view = moment.map(|moment| engine.at(Some(moment)));
            self.checker.fate_on(view.as_ref().unwrap_or(engine), object, is_new, |fate, old| {
                let stored = || match old {
                    Some(_) if self.checker.is_earlier_manifest(&fate.subject) => None,
                    old => old.cloned().or_else(|| engine.before_inputs(&fate.subject)),
                };
                let stored = is_owned.then(stored).flatten();
                let refusal = stored.and_then(|it| helm::ownership(install, object, &it, &engine.settings().namespace));
                for finding in refusal.into_iter().chain(self.of_releases.get(&step.input).cloned()) {
                    fate.report(Phase::Request, finding);
                }
            })
        };
        let mut fate = judge(step.moment);
        if needs::may_be_early(&fate) {
            let warnings = needs::explain(engine, &mut fate, object, install.installer);
            if let Some(moment) = step.moment.filter(|_| self.plan.has_doubts) {
                fate = judge(Some(Moment { is_lenient: true, ..moment }));
                needs::explain(engine, &mut fate, object, install.installer);
                fate.findings.extend(warnings);
            }
        }
        if install.installer == Installer::Kubectl {
            fate.findings.extend(needs::second_apply(engine, &fate, object, step.install));
        }
        fate
    }

    /// Judges and renders in parallel, and hands the results to `write` in the order of the inputs. Only the fates that
    /// take something that others need pass through one serial step.
    pub fn judge<T: Send>(
        &mut self,
        render: impl Fn(&Judged) -> T + Sync,
        mut write: impl FnMut(Vec<T>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let is_shared = self.is_shared && self.inputs.len() > 1;
        let mut inputs: Vec<_> = std::mem::take(&mut self.inputs).into_iter().map(Some).collect();
        let (mut known, mut written) = (std::mem::take(&mut self.known), 0);
        let mut waiting: Vec<Option<T>> = inputs.iter().map(|_| None).collect();
        let (checker, engine) = (&self.checker, &self.checker.engine);
        let (mut ledger, mut ports) = (Ledger::new(engine), None);
        let finish = |step: &Step, manifest: Manifest, fate| (step.input, render(&checker.locate(&manifest, fate)));
        for steps in self.plan.steps.chunks(CHUNK) {
            let chunk: Vec<_> = steps
                .iter()
                .filter_map(|step| Some((step, inputs[step.input].take()?, known.remove(&step.input).map(Box::new))))
                .collect();
            let judge = |(step, manifest, known): (_, Manifest, Option<Box<Fate>>)| match known
                .map_or_else(|| self.fate(engine, step, &manifest), |fate| *fate)
            {
                fate if Allocations::concern(&fate) || is_shared && Entry::takes_any(&fate) => {
                    Either::Right(Box::new((step, manifest, Entry::new(engine, fate))))
                }
                fate => Either::Left(finish(step, manifest, fate)),
            };
            let mut judged: Vec<_> = chunk.into_par_iter().map(judge).collect();
            let mut open: Vec<_> = judged.iter_mut().filter_map(|one| one.as_mut().right()).map(Box::as_mut).collect();
            open.sort_by_cached_key(|(.., entry)| !entry.is_shrinking());
            for (step, manifest, entry) in open {
                let stored = checker.stored.values().map(|stored| &stored.object);
                let mut ports = Allocations::concern(&entry.fate)
                    .then(|| ports.get_or_insert_with(|| Allocations::of(engine, stored)));
                ports.iter().for_each(|ports| ports.check(&mut entry.fate));
                if is_shared {
                    ledger.enter(entry, step.pods_stay(&manifest.object), |engine| self.fate(engine, step, manifest));
                    ports.iter_mut().for_each(|ports| ports.allocate(&entry.fate));
                }
            }
            let rest = |open: Box<(&Step, Manifest, Entry)>| finish(open.0, open.1, open.2.fate);
            let rendered: Vec<_> = judged.into_par_iter().map(|one| one.left_or_else(rest)).collect();
            rendered.into_iter().for_each(|(input, entry)| waiting[input] = Some(entry));
            write(std::iter::from_fn(|| waiting.get_mut(written)?.take().inspect(|_| written += 1)).collect())?;
        }
        Ok(())
    }
}

/// The inputs that are refused, but for those that only another of them may refuse.
fn first_refused(fates: &BTreeMap<usize, Fate>) -> Vec<usize> {
    // Whatever needs an object of a namespace that takes nothing is refused for that itself.
    let is_of_namespace = |it: &Finding| matches!(it.id, Id::NamespaceMissing | Id::NamespaceTerminating);
    let is_refused = |fate: &Fate| {
        fate.requests.first().is_some_and(|own| own.surely_refused() && !own.findings.iter().any(is_of_namespace))
    };
    let refused: Vec<_> = fates.iter().filter(|(_, fate)| is_refused(fate)).collect();
    let keys: HashSet<_> = refused.iter().map(|(_, fate)| &fate.subject).collect();
    let blames_another = |fate: &Fate| {
        let errors = fate.findings.iter().filter(|finding| finding.is_blocker());
        let mut places = errors.flat_map(|finding| finding.related.iter().chain([&finding.place]));
        places.any(|place| place.object.as_ref().is_some_and(|key| *key != fate.subject && keys.contains(key)))
    };
    let (second, first): (Vec<_>, Vec<_>) = refused.into_iter().partition(|(_, fate)| blames_another(fate));
    if first.is_empty() { second } else { first }.into_iter().map(|(input, _)| *input).collect()
}
