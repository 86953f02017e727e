//! What becomes of an input that is sent right after a rule which it needs. A server loads admission policies once a second
//! (`policyRefreshInterval`, k8s.io/apiserver/pkg/admission/plugin/policy/generic), a policy engine has to watch for its
//! own, and a quota's new limits hold only once its controller has put them into the status.

use std::collections::HashMap;
use std::sync::OnceLock;

use podfate_cluster::{CRD, key};
use podfate_data::{Gvk, ObjectKey, Value};
use podfate_engine::fate::{Fate, Verdict};
use podfate_engine::{Engine, Reach};
use podfate_finding::{Finding, Id, Phase, some_of};

use super::Checker;
use super::early::only_in;
use super::install::{Install, name_of};
use super::plan::Step;
use super::rules::{Rule, is_rule_kind, position};
use crate::input::{Installer, Manifest};

/// The name by which `--assume-pass` vouches that the rules are loaded in time.
const LOADED: &str = "rules-loaded";
const IN_TIME: &str = "the inputs' rules take effect before the inputs that follow them";

/// The slow rules that one installer sends between two waits.
#[derive(Default)]
pub(super) struct Burst {
    rules: Vec<Rule>,
    /// The position of the first that can let more in, by namespace. That is empty for the whole cluster.
    first_help: HashMap<String, usize>,
    /// The engine without those that are surely new, and without all.
    views: [OnceLock<Option<Engine>>; 2],
}

/// The rules among the inputs that take a moment to hold.
#[derive(Default)]
pub(super) struct Lag {
    /// By install, and by the number of waits before them.
    bursts: HashMap<(usize, usize), Burst>,
    /// By install, the turns after which its installer waits, in order.
    waits: HashMap<usize, Vec<usize>>,
    /// The quotas that count a kind whose definition is an input too, each with its step and with that definition.
    of_new_kinds: Vec<(Step, ObjectKey, ObjectKey)>,
}

fn is_slow(object: &Value) -> bool {
    let (version, kind) = (object["apiVersion"].str(), object["kind"].str());
    matches!(kind, "PodDefault" | "ResourceQuota")
        || version.starts_with("admissionregistration.k8s.io/")
        || version.contains("kyverno.io/")
        || version.contains("gatekeeper.sh/")
}

fn is_quota(rule: &Rule) -> bool {
    rule.key.kind.kind == "ResourceQuota"
}

impl Lag {
    pub(super) fn new(checker: &Checker, installs: &[Install], inputs: &[Manifest], steps: &[Step]) -> Lag {
        let (mut lag, mut rules) = (Lag::default(), Vec::new());
        for step in steps.iter().filter(|step| is_slow(&inputs[step.input].object)) {
            let rule = Rule::of(checker, step, installs[step.install].installer, &inputs[step.input].object);
            for quota in rule.iter().filter(|rule| is_quota(rule)) {
                let hard = inputs[step.input].object["spec"]["hard"].entries().iter();
                let definitions = hard.filter_map(|(name, _)| Some(key(&CRD, "", name.strip_prefix("count/")?)));
                let new = definitions.filter(|it| checker.engine.is_input(it) && checker.earlier(it).is_none());
                lag.of_new_kinds.extend(new.map(|definition| (*step, quota.key.clone(), definition)));
            }
            // A new quota stops nothing until it has a status.
            rules.extend(rule.filter(|rule| !is_quota(rule) || rule.earlier.is_some()).map(|rule| (step, rule)));
        }
        for step in steps.iter().filter(|_| !rules.is_empty()) {
            // Argo CD pauses between two waves, even with nothing to wait for.
            if step.turn.is_awaited || installs[step.install].installer == Installer::ArgoCd {
                lag.waits.entry(step.install).or_default().push(step.turn.number);
            }
        }
        lag.waits.values_mut().for_each(|turns| turns.sort_unstable());
        for (step, rule) in rules {
            let key = lag.key(step);
            let burst = lag.bursts.entry(key).or_default();
            if rule.own.helps || rule.own.may_help {
                let first = burst.first_help.entry(rule.key.namespace.to_string()).or_insert(usize::MAX);
                *first = rule.position.min(*first);
            }
            burst.rules.push(rule);
        }
        lag.bursts.retain(|_, burst| !burst.first_help.is_empty());
        lag
    }

    fn key(&self, step: &Step) -> (usize, usize) {
        let waits = self.waits.get(&step.install).map_or(&[][..], Vec::as_slice);
        (step.install, waits.partition_point(|turn| *turn < step.turn.number))
    }

    /// Forgets the engines, which were made from a cluster that has changed since.
    pub(super) fn reset(&mut self) {
        self.bursts.values_mut().for_each(|burst| burst.views = Default::default());
    }

    /// The quota controller finds new kinds only every 30 seconds, and until then the server refuses their objects
    /// (`hasUsageStats`, k8s.io/apiserver/pkg/admission/plugin/resourcequota). Flux tries again.
    pub(super) fn uncounted(&self, engine: &Engine, step: &Step, installer: Installer, fate: &Fate) -> Option<Finding> {
        let (_, quota, definition) = self.of_new_kinds.iter().find(|(earlier, quota, definition)| {
            let is_counted = |own: &Value| engine.resource_of(own).to_string() == definition.name.as_str();
            (earlier.install, &quota.namespace) == (step.install, &fate.subject.namespace)
                && earlier.turn.number <= step.turn.number
                && installer != Installer::Flux
                && fate.requests.first().is_some_and(|own| is_counted(&own.object))
        })?;
        let message =
            format!("the server refuses this with \"status unknown for quota\" until {quota} has counted the new kind");
        let finding = Finding::warning(Id::QuotaExceeded, message).by("ResourceQuota");
        let finding = finding.help(format!("Install {definition} a minute earlier, or pass --assume-pass {LOADED}."));
        let finding = Finding { is_gap: step.is_surely_new(engine, definition), ..finding };
        Some(engine.options().flags.assume_pass.apply(finding.waived_by(LOADED, IN_TIME)))
    }

    /// The rules that the input at `step` follows with no wait, if one of them could be what lets it in.
    pub(super) fn behind(&self, engine: &Engine, step: &Step, installer: Installer, object: &Value) -> Option<&Burst> {
        if self.bursts.is_empty() {
            return None;
        }
        let (burst, now) = (self.bursts.get(&self.key(step))?, position(step, installer, object));
        let namespace = Some(object.namespace()).filter(|it| !it.is_empty()).unwrap_or(&engine.settings().namespace);
        let is_after = |scope: &str| burst.first_help.get(scope).is_some_and(|first| *first <= now);
        (!is_rule_kind(&Gvk::of(object).group_kind()) && (is_after("") || is_after(namespace))).then_some(burst)
    }
}

impl Burst {
    /// Adds to a `fate` that passes what stops the input if it beats the rules. `judge` answers for it on an engine, of
    /// which `whole` has all inputs, and `engine` is that with what the earlier ones have taken.
    pub(super) fn report(
        &self,
        (whole, engine): (&Engine, &Engine),
        installer: Installer,
        judge: impl Fn(&Engine) -> Fate,
        fate: &mut Fate,
    ) {
        if self.rules.iter().any(|rule| is_quota(rule) && rule.key.namespace == fate.subject.namespace) {
            fate.may_meet_other_quotas();
        }
        // The cluster may have a rule already that is not surely new.
        let is_sure = |rule: &Rule| rule.own.is_sure;
        for (view, takes_all) in self.views.iter().zip([false, true]) {
            let rules = || self.rules.iter().filter(move |rule| takes_all || is_sure(rule));
            if fate.verdict() != Verdict::Passes || self.rules.iter().all(|rule| is_sure(rule) == takes_all) {
                continue;
            }
            // No thread waits for another, which may be running this one's parallel work.
            if view.get().is_none() {
                let earlier = rules().map(|rule| (rule.key.clone(), rule.earlier.clone())).collect();
                _ = view.set(whole.with_earlier(&earlier).ok());
            }
            let Some(view) = view.get().and_then(Option::as_ref) else { continue };
            let Some(unlucky) = lasting_failure(installer, |reach| judge(&engine.under(view, reach))) else { continue };
            let helping = rules().filter(|rule| rule.own.helps || rule.own.may_help);
            let near =
                helping.filter(|rule| rule.key.namespace.is_empty() || rule.key.namespace == fate.subject.namespace);
            let names = some_of(&Vec::from_iter(near.map(|rule| rule.key.to_string())));
            for finding in only_in(&unlucky, fate) {
                let message = format!("if it is sent before the new rules take effect: {}", finding.message);
                let help = format!(
                    "{} sends this right after {names}. Apply that first, and wait a moment.",
                    name_of(installer)
                );
                let finding = Finding { message, remedy: None, ..finding };
                if takes_all {
                    fate.findings.push(finding.help(help));
                } else {
                    let gap = Finding { is_gap: true, ..finding }
                        .help(format!("{help} If something waits between them, pass --assume-pass {LOADED}."))
                        .waived_by(LOADED, IN_TIME);
                    fate.report(Phase::Request, engine.options().flags.assume_pass.apply(gap));
                }
            }
            // What fails without the sure ones would only be said again.
            return;
        }
    }
}

/// A fate without the rules that their coming does not mend. Controllers ask again for a pod that was refused, and so does
/// Flux for its own objects; but what was let in unchanged stays so.
fn lasting_failure(installer: Installer, judge: impl Fn(Reach) -> Fate) -> Option<Fate> {
    let own = judge(Reach::Request);
    let is_retried = installer == Installer::Flux && own.requests.first().is_some_and(|it| it.refusal.is_some());
    if own.verdict().is_failure() {
        return (!is_retried).then_some(own);
    }
    let pods = (own.requests.len() > 1 && own.gvk.kind != "CronJob").then(|| judge(Reach::Pods))?;
    (pods.verdict().is_failure() && pods.verdict() != Verdict::Denied).then_some(pods)
}
