//! Finds the inputs that do not get into the cluster, so that the others do not count on them.

use std::collections::{BTreeMap, HashSet};

use podfate_cluster::Timeline;
use podfate_data::{ObjectKey, Value};
use podfate_engine::fate::Fate;
use podfate_engine::ledger::{Allocations, Entry, Ledger};
use podfate_finding::{Finding, Id};
use rayon::prelude::*;

use super::alternatives::Alternatives;
use super::install::{Install, chart_of};
use super::plan::Step;
use super::run::Run;
use super::{BATCH, helm};
use crate::cluster_source::joins;
use crate::input::Manifest;

/// How many refusals may follow from one another, as a definition's, a resource's and then that of a pod that needs it.
const ROUNDS: usize = 6;

impl Run<'_> {
    /// Judges the inputs that others may need, and takes the refused ones out of the cluster, until no more are refused.
    pub(super) fn settle(&mut self, old: &[Manifest]) -> anyhow::Result<()> {
        let (mut missing, ended) = self.given_up(old);
        let (mut refused, mut kept_old) = (BTreeMap::<usize, Fate>::new(), Vec::new());
        for round in 1..=ROUNDS {
            let mut timeline = Timeline::default();
            timeline.arrivals.clone_from(&self.plan.arrivals);
            missing.iter().for_each(|object| timeline.take_out(object));
            self.checker.engine.overlay_mut().timeline = timeline.into();
            self.checker.engine = self.checker.engine.without_pods_of(&ended);
            self.implied.book(&mut self.checker.engine);
            if !self.is_shared {
                let admitted = self.inputs.iter().enumerate().filter(|(input, _)| !refused.contains_key(input));
                self.alternatives = Alternatives::new(&mut self.checker, admitted.map(|(_, manifest)| manifest))?;
            }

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
            let mut fresh = first_refused(&self.known);
            if fresh.is_empty() {
                fresh = self.refuse_crowded();
            }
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
            let kept: Vec<_> =
                kept.map(|(_, manifest)| manifest).chain(&kept_old).chain(&self.checker.made).cloned().collect();
            self.checker.engine = self.checker.source.cluster(&kept)?.0;
            self.rules.reset();
            self.lag.reset();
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

    /// Refuses the known inputs that find a quota, node port or address taken by earlier ones, and returns them.
    fn refuse_crowded(&mut self) -> Vec<usize> {
        if !self.is_shared || self.known.is_empty() {
            return Vec::new();
        }
        let (engine, mut refused) = (&self.checker.engine, Vec::new());
        // Of a workload's objects, only claims compete with inputs that others need.
        let has_claims = self.known.values().any(|it| it.gvk.is("", "PersistentVolumeClaim") && Entry::takes_any(it));
        let makes_claims = |step: &&Step| self.inputs[step.input].object["spec"].has("volumeClaimTemplates");
        let claimants: Vec<_> = self.plan.steps.iter().filter(|step| has_claims && makes_claims(step)).collect();
        let judge = |step: &Step| (step.input, self.fate(engine, step, &self.inputs[step.input]));
        let claimants: BTreeMap<_, _> = claimants.into_par_iter().map(judge).collect();
        let (mut ledger, mut ports) = (Ledger::new(engine), None);
        for step in &self.plan.steps {
            let Some(alone) = self.known.get(&step.input).or_else(|| claimants.get(&step.input)) else { continue };
            let manifest = &self.inputs[step.input];
            let stored = self.checker.stored.values().map(|stored| &stored.object);
            let ports =
                Allocations::concern(alone).then(|| ports.get_or_insert_with(|| Allocations::of(engine, stored)));
            let beside = ports.as_ref().and_then(|ports| ports.refusal(alone)).or_else(|| {
                ledger.charge(alone, step.pods_stay(&manifest.object), |engine| self.fate(engine, step, manifest))
            });
            ports.into_iter().for_each(|ports| ports.allocate(beside.as_ref().unwrap_or(alone)));
            let is_lost = |fate: &Fate| is_refused(fate) && joins(&manifest.object);
            refused.extend(beside.filter(is_lost).map(|fate| (step.input, fate)));
        }
        let inputs = refused.iter().map(|(input, _)| *input).collect();
        self.known.extend(refused);
        inputs
    }
}

/// Whatever needs an object of a namespace that takes nothing is refused for that itself.
fn is_refused(fate: &Fate) -> bool {
    let is_of_namespace = |it: &Finding| matches!(it.id, Id::NamespaceMissing | Id::NamespaceTerminating);
    fate.requests.first().is_some_and(|own| own.surely_refused() && !own.findings.iter().any(is_of_namespace))
}

/// The inputs that are refused, but for those that only another of them may refuse.
fn first_refused(fates: &BTreeMap<usize, Fate>) -> Vec<usize> {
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
