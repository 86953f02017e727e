//! An answer that rests on a PolicyException, where nothing shows whether Kyverno reads those.

use podfate_admission::stage::{Notes, Request};
use podfate_admission::webhook::{Change, Reply};
use podfate_data::Value;
use podfate_finding::{ASK_LIVE, Finding, Id};

use super::config::{Config, EXCEPTIONS_FLAG};

/// Adds a gap for a real cluster, or an assumption for files, if the answer `without` exceptions is not `reply`.
pub(super) fn note_reliance(
    config: &Config,
    request: &Request,
    reply: &Reply,
    notes: &mut Notes,
    without: impl FnOnce(&mut Notes) -> Reply,
) {
    if reply.denial.is_some() || request.review.is_some() || config.has_exceptions_on().is_some() {
        return;
    }
    let mut other_notes = Notes::default();
    let other = without(&mut other_notes);
    if other.denial.is_none() && changed(&other) == changed(reply) && other_notes.gaps() <= notes.gaps() {
        return;
    }
    let statement = format!("Kyverno runs with --{EXCEPTIONS_FLAG}, which is off by default");
    if !request.cluster.settings().observed {
        return notes.add(Finding::note(Id::Assumed, statement));
    }
    let message = "a PolicyException lifts a rule, and the cluster does not show whether Kyverno has exceptions on";
    let help = format!("{ASK_LIVE}If Kyverno runs with --{EXCEPTIONS_FLAG}, pass --assume-pass {EXCEPTIONS_FLAG}.");
    notes.add(Finding::gap(Id::NotChecked, message).help(help).waived_by(EXCEPTIONS_FLAG, statement));
}

fn changed(reply: &Reply) -> Option<&Value> {
    if let Change::Object(object) = &reply.change { Some(object) } else { None }
}
