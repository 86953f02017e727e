//! What becomes of the inputs once Kyverno has generated or changed objects for them. It does that in the background, so
//! the run is judged again with those objects, and an input that fares otherwise then races with Kyverno.

use std::collections::{HashMap, HashSet};

use podfate_addons::kyverno::background::Deed;
use podfate_cluster::{KindInfo, NAMESPACE, Role};
use podfate_data::{ObjectKey, Value};
use podfate_engine::Engine;
use podfate_engine::fate::{Fate, Verdict};
use podfate_finding::{Evidence, Finding, Id, Phase};
use podfate_kyverno::wildcard_matches;

use super::early::only_in;
use super::effects::{self, Cause};
use super::needs;
use super::plan::Step;
use super::run::{Applying, Run};
use crate::cluster_source::joins;
use crate::input::Manifest;

/// The run with some of Kyverno's objects.
struct Sequel {
    causes: Vec<Cause>,
    /// By input.
    fates: Vec<Fate>,
    /// Whether they are only what pods wait for, and no rules.
    is_of_parts: bool,
    /// The inputs that are changed themselves.
    changed: HashSet<usize>,
}

/// Nothing, unless an input sets a rule off.
#[derive(Default)]
pub(super) struct Aftermath {
    sequels: Vec<Sequel>,
    unknown: Vec<Cause>,
}

impl Cause {
    /// Whether pods wait for the object, or their controller does.
    fn is_part(&self) -> bool {
        let kind = &self.key.kind;
        kind.group == "rbac.authorization.k8s.io"
            || kind.group.is_empty()
                && matches!(kind.kind.as_str(), "ConfigMap" | "PersistentVolumeClaim" | "Secret" | "ServiceAccount")
    }

    fn is_near(&self, subject: &ObjectKey) -> bool {
        let scope = if self.key.kind == NAMESPACE { &self.key.name } else { &self.key.namespace };
        scope.is_empty() || !subject.namespace.is_empty() && wildcard_matches(scope, &subject.namespace)
    }

    fn may_be(&self, key: &ObjectKey) -> bool {
        self.key.kind == key.kind && self.is_near(key) && wildcard_matches(&self.key.name, &key.name)
    }

    fn policy(&self) -> &str {
        self.effect.rule.object.as_ref().map_or("", |policy| &policy.name)
    }

    fn deed(&self) -> String {
        let verb = match self.effect.deed {
            Deed::Create | Deed::Synchronize => "generates",
            Deed::Change => "changes",
            Deed::Unknown(_) => "may write",
        };
        format!("the Kyverno policy {} {verb} {}", self.policy(), self.key)
    }

    fn gap(&self, engine: &Engine, finding: Finding, cure: &str) -> Finding {
        let (name, own) = (self.policy(), finding.help.as_ref().map(|help| format!("{help} ")).unwrap_or_default());
        let help = format!("{own}{cure} To take the best case, pass --assume-pass {name}.");
        let gap = Finding { is_gap: true, ..finding }.related(self.effect.rule.clone()).help(help);
        engine
            .options()
            .flags
            .assume_pass
            .apply(gap.waived_by(name, format!("what the policy {name} writes stops nothing")))
    }
}

impl Aftermath {
    pub(super) fn of(run: &Run, old: &[Manifest], how: Applying) -> anyhow::Result<Aftermath> {
        let is_unknown = |cause: &Cause| matches!(cause.effect.deed, Deed::Unknown(_));
        let (unknown, known): (Vec<_>, Vec<_>) = effects::of_run(run).into_iter().partition(is_unknown);
        let (parts, rules): (Vec<_>, Vec<_>) = known.into_iter().partition(|it| it.is_part() && it.effect.is_sure);
        let (mut sequels, mut made) = (Vec::new(), Vec::new());
        for (causes, is_of_parts) in [(parts, true), (rules, false)].into_iter().filter(|(it, _)| !it.is_empty()) {
            let positions: HashMap<_, _> =
                run.inputs.iter().map(|it| run.checker.key_of(&it.object)).zip(0..).collect();
            let (mut inputs, mut workloads, mut changed) = (run.inputs.clone(), Vec::new(), HashSet::new());
            for cause in &causes {
                let Some(like) = run.inputs.get(cause.trigger.map_or(0, |step| step.input)) else { continue };
                let manifest = Manifest { object: cause.effect.object.clone(), ..like.clone() };
                match positions.get(&cause.key).copied() {
                    _ if joins(&manifest.object) => made.push(manifest),
                    Some(input) => {
                        changed.insert(input);
                        inputs[input].object = manifest.object;
                    }
                    None => workloads.extend((cause.effect.deed != Deed::Change).then_some(manifest)),
                }
            }
            // A generated workload may be the first to take quota and nodes.
            let count = workloads.len();
            workloads.append(&mut inputs);
            let fates = Run::beside(run.checker.source, workloads, made.clone(), old, how)?.fates()?.split_off(count);
            sequels.push(Sequel { causes, fates, is_of_parts, changed });
        }
        Ok(Aftermath { sequels, unknown })
    }

    /// `fate` is what becomes of `object` if Kyverno does nothing.
    pub(super) fn amend(&self, engine: &Engine, step: &Step, object: &Value, fate: Fate) -> Fate {
        if self.sequels.is_empty() && self.unknown.is_empty() {
            return fate;
        }
        let mut fate = self.sequels.iter().fold(fate, |fate, sequel| sequel.race(engine, step, fate));
        self.doubt_what_is_missing(engine, object, &mut fate);
        let is_rule =
            |cause: &Cause| match KindInfo::find(podfate_engine::kinds(), &cause.key.kind).map(|info| info.role) {
                _ if cause.is_part() || !joins(&cause.effect.object) => false,
                _ if cause.key.kind.kind == "ResourceQuota" => true,
                role => role.is_some_and(|role| role != Role::PodPart) && (!joins(object) || fate.requests.len() > 1),
            };
        let cause = self
            .unknown
            .iter()
            .find(|it| it.is_near(&fate.subject) && is_rule(it) || !joins(object) && it.may_be(&fate.subject));
        if let Some(cause) = cause.filter(|_| !fate.verdict().is_failure()) {
            let gap = Finding::gap(Id::PolicyNotEvaluated, unevaluated(cause)).by(cause.policy());
            fate.report(Phase::Request, cause.gap(engine, gap, "Put what it reads in --cluster."));
        }
        fate
    }

    /// If all that stops it is the lack of objects that Kyverno may make.
    fn doubt_what_is_missing(&self, engine: &Engine, object: &Value, fate: &mut Fate) {
        let maker = |finding: &Finding| {
            let keys = needs::keys_behind(engine, finding, &fate.subject, object);
            self.unknown.iter().find(|cause| keys.iter().any(|key| cause.may_be(key)))
        };
        let makers: Option<Vec<_>> = fate.findings.iter().filter(|it| it.is_blocker()).map(maker).collect();
        let Some(makers) = makers.filter(|makers| !makers.is_empty()) else { return };
        for (finding, cause) in fate.findings.iter_mut().filter(|it| it.is_blocker()).zip(makers) {
            finding.help = Some(format!("But {}. Put what it reads in --cluster.", unevaluated(cause)));
            finding.related.push(cause.effect.rule.clone());
        }
        fate.doubt();
    }
}

fn unevaluated(cause: &Cause) -> String {
    let why = if let Deed::Unknown(why) = &cause.effect.deed { why.as_str() } else { "" };
    format!("{}, and is not evaluated: {why}", cause.deed())
}

/// The installer sends its request once.
fn is_turned_away(fate: &Fate) -> bool {
    fate.requests.first().is_some_and(|own| own.surely_refused())
        || fate.evidence(Phase::Request).any(|evidence| matches!(evidence, Evidence::Failed(_)))
}

impl Sequel {
    /// `first` is the fate without these objects.
    fn race(&self, engine: &Engine, step: &Step, first: Fate) -> Fate {
        let Some(second) = self.fates.get(step.input) else { return first };
        let (early, late) = (first.verdict(), second.verdict());
        if !early.is_failure() && !late.is_failure() {
            return if self.is_of_parts || late < early { second.clone() } else { first };
        }
        if self.changed.contains(&step.input) && is_turned_away(&first) {
            return first;
        }
        let near = || self.causes.iter().filter(|cause| cause.is_near(&first.subject));
        let comes_later = |trigger: Step| trigger.install == step.install && trigger.turn.number > step.turn.number;
        let is_sure =
            near().all(|it| it.effect.is_sure && !(step.turn.is_awaited && it.trigger.is_some_and(comes_later)));
        let is_later = first.gvk.kind == "CronJob";
        let meets_them = match early.is_failure() {
            true => !is_turned_away(&first) && (self.is_of_parts || is_later || early == Verdict::Denied),
            false => !is_turned_away(second) && (is_later || self.is_of_parts && late != Verdict::Denied),
        };
        if is_sure && meets_them {
            return second.clone();
        }
        if early.is_failure() && late.is_failure() {
            return first;
        }
        let (mut fate, other, when) = match early.is_failure() {
            true => (second.clone(), &first, "before"),
            false => (first.clone(), second, "after"),
        };
        let mut findings = only_in(other, &fate);
        if findings.is_empty() {
            findings.push(Finding::warning(Id::NotChecked, "it does not run").by("podfate"));
        }
        for finding in findings {
            let is_named = |cause: &&Cause| {
                let mut places = finding.related.iter().chain([&finding.place]);
                cause.key == fate.subject || places.any(|place| place.object.as_ref() == Some(&cause.key))
            };
            let is_read = |cause: &&Cause| KindInfo::find(podfate_engine::kinds(), &cause.key.kind).is_some();
            let cause = near().find(is_named).or_else(|| near().find(is_read)).or(self.causes.first());
            let Some(cause) = cause else { continue };
            let message = format!("if it comes {when} {}: {}", cause.deed(), finding.message);
            let cure = "Kyverno writes it in the background, so either may be first.";
            fate.report(Phase::Request, cause.gap(engine, Finding { message, ..finding }, cure));
        }
        fate
    }
}
