//! What becomes of an input that is sent before some of the release's rules. Its own request never meets them. Its
//! controllers' requests race with them, unless the installer waits, and are made again if they are refused.

use podfate_engine::fate::{Fate, Verdict};
use podfate_engine::{Engine, Reach};
use podfate_finding::{Finding, Id, Phase, Place, some_of};

use super::install::name_of;
use super::needs;
use super::rules::{Ahead, Rules};
use crate::input::Installer;
use crate::sensitive::Values;

/// An input, with the rules that come after it.
pub(super) struct Early<'a> {
    pub(super) rules: &'a Rules,
    pub(super) ahead: Ahead,
    pub(super) installer: Installer,
    /// The engine with all inputs, of which none has taken anything yet.
    pub(super) whole: &'a Engine,
}

fn is_same(a: &Finding, b: &Finding) -> bool {
    (a.id, &a.actor, &a.place.path) == (b.id, &b.actor, &b.place.path)
}

fn decides(finding: &Finding) -> bool {
    finding.is_blocker() || finding.is_gap
}

/// The blockers of `other` that `fate` does not show, as warnings. They may quote what only `other`'s objects hold.
pub(super) fn only_in(other: &Fate, fate: &Fate) -> Vec<Finding> {
    let is_new = |new: &&Finding| new.is_blocker() && !fate.findings.iter().any(|it| decides(it) && is_same(it, new));
    let mut findings: Vec<_> = other.findings.iter().filter(is_new).cloned().collect();
    let mut values = Values::default();
    for trace in other.requests.iter().filter(|_| !findings.is_empty()) {
        let versions = trace.steps.iter().map(|step| &step.before).chain([&trace.object]);
        versions.for_each(|object| values.add_object(object, |_| true));
    }
    for finding in &mut findings {
        finding.disarm();
        finding.behind_refusal = false;
        let labels = finding.related.iter_mut().chain([&mut finding.place]).map(|place| &mut place.label);
        labels.chain(&mut finding.help).chain([&mut finding.message]).for_each(|text| values.scrub(text));
    }
    findings
}

impl Early<'_> {
    /// `judge` answers for the input on an engine, of which `engine` is the one with all rules.
    pub(super) fn fate(&self, engine: &Engine, judge: impl Fn(&Engine) -> Fate) -> Fate {
        let (mut fate, sorts) = (judge(engine), self.ahead.sorts);
        let reach = if self.ahead.is_awaited { Reach::Pods } else { Reach::Request };
        if sorts.helps || sorts.is_sure && fate.verdict() != Verdict::Passes {
            fate = match self.rules.view(self.whole, &self.ahead, false) {
                Some(view) => self.before(fate, reach, |reach| judge(&engine.under(view, reach))),
                None => self.beyond_views(fate, |view| judge(&engine.under(view, Reach::Pods))),
            };
        }
        let is_open = sorts.may_help && !fate.verdict().is_failure();
        if let Some(view) = is_open.then(|| self.rules.view(self.whole, &self.ahead, true)).flatten() {
            for mut finding in only_in(&judge(&engine.under(view, reach)), &fate) {
                finding.message += ", unless the cluster has the later inputs' rules already";
                fate.findings.push(self.explained(finding));
            }
        }
        fate
    }

    /// `last` is the fate under all rules, and `judge` gives it without the later ones.
    fn before(&self, last: Fate, reach: Reach, judge: impl Fn(Reach) -> Fate) -> Fate {
        let mut fate = judge(reach);
        for finding in fate.findings.iter_mut().filter(|it| it.is_blocker()) {
            if !last.findings.iter().any(|it| decides(it) && is_same(it, finding)) {
                *finding = self.explained(finding.clone());
            }
        }
        if reach == Reach::Request && fate.requests.len() > 1 && fate.gvk.kind != "CronJob" {
            fate = self.race(judge(Reach::Pods), fate);
        }
        for mut finding in only_in(&last, &fate) {
            finding.message = format!("once the later inputs are applied: {}", finding.message);
            let what = format!("{}, so it gets in, but would not a second time.", self.story());
            finding.help = Some(finding.help.map_or(what.clone(), |help| format!("{what} {help}")));
            fate.findings.push(finding);
        }
        fate
    }

    /// The fate, if it is `first` for the pods that beat the later rules, and `second` for the others.
    fn race(&self, first: Fate, second: Fate) -> Fate {
        let (mut fate, other, when) = match (first.verdict(), second.verdict()) {
            (early, late) if late.is_failure() && !early.is_failure() => (first, second, "after"),
            (early, late) if !late.is_failure() && early < late && early != Verdict::Denied => {
                (second, first, "before")
            }
            _ => return second,
        };
        let mut findings = only_in(&other, &fate);
        if findings.is_empty() {
            findings.push(Finding::warning(Id::NotChecked, "podfate cannot tell what becomes of them"));
        }
        for finding in findings {
            let message = format!("if its pods are created {when} the later inputs: {}", finding.message);
            fate.report(Phase::PodRequests, self.explained(Finding { message, is_gap: true, ..finding }));
        }
        fate
    }

    /// With no engine for its very moment, only a refusal stands that owes nothing to the inputs' rules.
    fn beyond_views(&self, last: Fate, judge: impl Fn(&Engine) -> Fate) -> Fate {
        let bare = self.rules.bare(self.whole).filter(|_| last.verdict().is_failure()).map(judge);
        let mut fate = match bare {
            Some(bare) if bare.verdict().is_failure() => return last,
            Some(mut bare) => {
                bare.findings.extend(only_in(&last, &bare));
                bare
            }
            None => last,
        };
        let message = "rules and other inputs alternate too often for podfate to tell which of them it meets";
        fate.report(Phase::Request, self.explained(Finding::gap(Id::NotChecked, message).by("podfate")));
        fate
    }

    fn story(&self) -> String {
        let names: Vec<_> = self.ahead.keys.iter().map(ToString::to_string).collect();
        format!("{} sends this before {}", name_of(self.installer), some_of(&names))
    }

    fn explained(&self, mut finding: Finding) -> Finding {
        let order = format!("{}. {}", self.story(), needs::cure(self.installer));
        finding.help = Some(finding.help.map_or(order.clone(), |help| format!("{order} {help}")));
        if finding.related.is_empty() {
            let place = |key| Place { object: Some(key), ..Place::field("/metadata/name", "comes later") };
            finding.related.extend(self.ahead.keys.first().cloned().map(place));
        }
        if finding.actor.is_empty() { finding.by(name_of(self.installer)) } else { finding }
    }
}
