//! The subjects of a page: one after another, or under their causes. The page's script filters each `.row`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use podfate_finding::{Verdict, counted};

use super::Entry;
use super::findings::{Cause, Part, label};
use super::markup::{chip, folded, text};

/// If more subjects than these have something to show, all start closed.
const MOST_OPEN: usize = 5;

/// A subject's way, findings and requests.
pub(super) fn story(entry: &Entry) -> String {
    let findings: String = entry.parts.iter().map(|part| part.markup.as_str()).collect();
    format!(
        "{}{}{findings}{}",
        entry.way,
        entry.remarks,
        folded("Every step", &format!("<pre>{}</pre>", entry.timeline))
    )
}

/// The worst first, and else in the order of the inputs.
pub(super) fn by_subject(entries: &[Entry]) -> String {
    let has_alerts = |entry: &Entry| !entry.parts.is_empty();
    let are_few = entries.iter().filter(|entry| has_alerts(entry)).count() <= MOST_OPEN;
    let mut entries = Vec::from_iter(entries);
    entries.sort_by_key(|entry| (Reverse(entry.exit), entry.verdict, !has_alerts(entry)));
    let rows = entries.into_iter().map(|entry| {
        let outcome = if entry.verdict == Verdict::Passes { "" } else { entry.outcome.as_str() };
        row(entry, outcome, &story(entry), are_few && has_alerts(entry))
    });
    format!(r#"<div class="card group">{}</div>"#, rows.collect::<String>())
}

/// Errors without an excuse first, and of those the ones that stop the most.
pub(super) fn by_cause(entries: &[Entry]) -> String {
    let mut causes = BTreeMap::<&Cause, Vec<(&Entry, &Part)>>::new();
    for entry in entries {
        entry.parts.iter().for_each(|part| causes.entry(&part.cause).or_default().push((entry, part)));
    }
    let mut causes = Vec::from_iter(causes);
    causes.sort_by_key(|(cause, owners)| (cause.excuse.is_some(), cause.severity, Reverse(owners.len())));
    let mut markup = String::new();
    for (Cause { excuse, severity, id, actors }, owners) in causes {
        let shared = owners.first().filter(|(_, first)| owners.iter().all(|(_, part)| part.help == first.help));
        let rows =
            owners.iter().map(|(entry, part)| row(entry, &part.gist, &(entry.way.clone() + &part.markup), false));
        markup += &format!(
            "<div class=\"card group {}\"><h3 class=\"label\">{} <small>{}</small></h3>{}\n{}</div>\n",
            severity.name(),
            label(*severity, *id, actors),
            excuse.iter().fold(counted(owners.len(), "workload"), |count, excuse| text(format!("{count}, {excuse}"))),
            shared.map_or("", |(_, part)| part.help.as_str()),
            rows.collect::<String>()
        );
    }
    let quiet = Vec::from_iter(entries.iter().filter(|entry| entry.parts.is_empty()));
    if !quiet.is_empty() {
        let rows: String =
            quiet.iter().map(|entry| row(entry, "", &(entry.way.clone() + &entry.remarks), false)).collect();
        let count = counted(quiet.len(), "workload");
        markup += &format!("<div class=\"card group\"><h3>No findings <small>{count}</small></h3>\n{rows}</div>\n");
    }
    markup
}

/// The filter's fields. The script shows them, since they do nothing without it.
pub(super) fn filter(entries: &[Entry]) -> String {
    let choice = |name: &str, label: &str, values: BTreeSet<&str>| {
        let options: String =
            values.iter().filter(|it| !it.is_empty()).map(|it| format!("<option>{it}</option>")).collect();
        format!(r#"<label>{label} <select id="{name}"><option value="">all</option>{options}</select></label>"#)
    };
    format!(
        r#"<div id="filter" role="search" hidden><label>Filter <input id="words" type="search" placeholder="name, cause or actor" autocomplete="off"></label>{}{}<output id="found"></output></div>"#,
        choice("namespace", "Namespace", entries.iter().map(|entry| entry.namespace.as_str()).collect()),
        choice("verdict", "Verdict", entries.iter().map(|entry| entry.verdict.name()).collect()),
    )
}

fn row(entry: &Entry, gist: &str, body: &str, is_open: bool) -> String {
    let Entry { subject, namespace, verdict, .. } = entry;
    format!(
        "<details class=\"row\" data-namespace=\"{namespace}\" data-verdict=\"{}\"{}>\
         <summary class=\"says\">{} <b>{subject}</b> <span>{gist}</span></summary>{body}</details>\n",
        text(verdict.name()),
        if is_open { " open" } else { "" },
        chip(*verdict, verdict.name()),
    )
}
