//! Judges a manifest again in each order of the policies that have no fixed one, so that none passes or fails by luck.

use std::sync::Arc;

use podfate_addons::kyverno::MOST_ORDERS;
use podfate_admission::ORDER;
use podfate_finding::{Finding, Id, Phase, Severity};

use crate::engine::Engine;
use crate::fate::{Fate, Question, Verdict};
use crate::pipeline::judge;

/// The note that there is a further order.
fn further(fate: &Fate) -> Option<&Finding> {
    let mut notes = fate.findings.iter().filter(|it| it.severity == Severity::Note && !it.is_gap);
    notes.find(|it| it.waiver.as_ref().is_some_and(|waiver| waiver.name == ORDER))
}

fn in_order(engine: &Engine, number: usize) -> Engine {
    let mut own = engine.clone();
    own.overlay_mut().policy_order = number;
    own.later = engine.later.as_deref().map(|(later, reach)| Arc::new((in_order(later, number), *reach)));
    own
}

/// `fate` is that of the first order. A real server is asked only for that one.
pub(crate) fn in_every_order(engine: &Engine, question: Question, fate: Fate) -> Fate {
    let Some(note) = further(&fate).cloned() else { return fate };
    let is_live = engine.options().flags.live.is_some();
    for number in 1..=MOST_ORDERS {
        let other = judge(&in_order(engine, number), question);
        let is_last = further(&other).is_none();
        let is_open = fate.verdict() == Verdict::Passes && other.verdict() == Verdict::Unknown && !is_live;
        if is_open || other.verdict().is_failure() != fate.verdict().is_failure() {
            return if other.verdict() < fate.verdict() {
                by_luck(fate, &other, note)
            } else {
                by_luck(other, &fate, note)
            };
        }
        if is_last {
            break;
        }
    }
    fate
}

/// The findings of `worse` are only named, since they may quote what its objects alone hold.
fn by_luck(mut better: Fate, worse: &Fate, note: Finding) -> Fate {
    let cause = worse.findings.iter().find(|it| it.is_blocker()).or_else(|| worse.findings.iter().find(|it| it.is_gap));
    let cause = cause.map(|it| format!(" ({}, by {})", it.id.name(), it.actor)).unwrap_or_default();
    let message = format!("{}: in one order the verdict is {}{cause}", note.message, worse.verdict().name());
    let help = format!("Make them rules of one policy. To go by their names, pass --assume-pass {ORDER}.");
    better.findings.retain(|finding| finding.message != note.message);
    better.report(Phase::Request, Finding::gap(Id::PolicyNotEvaluated, message).by(note.actor).help(help));
    better
}
