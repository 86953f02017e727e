//! A subject's findings, grouped by cause, each with its source line.

use std::collections::BTreeMap;

use podfate_finding::{Id, Severity, some_of};

use super::markup::{escaped, text};
use crate::input::Excerpt;
use crate::report::text::{remarks, shown_line};
use crate::report::{Diagnostic, Excuse};

/// Of one subject's findings with one cause, the others are only counted.
const MOST_SHOWN: usize = 20;

/// What findings of several subjects have in common.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cause {
    pub(super) excuse: Option<Excuse>,
    pub(super) severity: Severity,
    pub(super) id: Id,
    /// Who acts. All the webhooks that were not evaluated are one cause, and so are the policies.
    pub(super) actors: String,
}

/// One subject's findings of one cause.
pub(super) struct Part {
    pub(super) cause: Cause,
    /// The first line of the first, as markup.
    pub(super) gist: String,
    /// The help that all of them have, as markup.
    pub(super) help: String,
    pub(super) markup: String,
}

/// What has no excuse comes first, and of that the errors, and else the order stays.
pub(super) fn parts<'a>(diagnostics: impl Iterator<Item = &'a Diagnostic>) -> Vec<Part> {
    let mut groups = BTreeMap::<_, (usize, Vec<&Diagnostic>)>::new();
    for (index, found) in diagnostics.enumerate() {
        let actor = if found.id.is_not_evaluated() { "" } else { found.actor.as_str() };
        groups
            .entry((&found.excuse, found.severity, found.id, actor))
            .or_insert_with(|| (index, Vec::new()))
            .1
            .push(found);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|((excuse, severity, ..), (index, _))| (excuse.is_some(), *severity, *index));
    groups.into_iter().filter_map(|(_, (_, group))| part(&group)).collect()
}

fn part(group: &[&Diagnostic]) -> Option<Part> {
    let first = group.first()?;
    let mut actors = Vec::from_iter(group.iter().map(|found| found.actor.as_str()));
    actors.dedup();
    let shown = if actors.len() > 1 { 1 } else { MOST_SHOWN };
    let mut markup: String = group.iter().take(shown).map(|found| finding(found)).collect();
    if group.len() > shown {
        let who = if actors.len() > 1 { format!(": {}", actors[1..].join(", ")) } else { String::new() };
        markup += &format!(r#"<p class="aside says">And {} more like it{}</p>"#, group.len() - shown, text(who));
    }
    let more = if group.len() > 1 { format!(", and {} more", group.len() - 1) } else { String::new() };
    Some(Part {
        cause: Cause { excuse: first.excuse.clone(), severity: first.severity, id: first.id, actors: some_of(&actors) },
        gist: text(first.message.lines().next().unwrap_or_default()) + &more,
        help: if group.iter().all(|found| found.help == first.help) { help(first) } else { String::new() },
        markup,
    })
}

/// A finding's severity, id and actor.
pub(super) fn label(severity: Severity, id: Id, actor: &str) -> String {
    format!(r#"<span class="severity">{}</span> <code>{id}</code> <b>{}</b>"#, severity.name(), text(actor))
}

fn finding(found: &Diagnostic) -> String {
    let excerpts: String = found.excerpt.iter().chain(&found.related).map(excerpt).collect();
    let remarks: String = remarks(found).map(|remark| format!(r#"<p class="aside">{}</p>"#, text(remark))).collect();
    format!(
        r#"<div class="finding {}"><p class="label says">{}</p><p class="message says">{}{}</p>{excerpts}{remarks}{}</div>"#,
        found.severity.name(),
        label(found.severity, found.id, &found.actor),
        if found.likely { "likely: " } else { "" },
        text(&found.message),
        help(found),
    )
}

/// A line that is a command is selected whole by one click.
fn help(found: &Diagnostic) -> String {
    let Some(help) = &found.help else { return String::new() };
    let line = |line: &str| match line.trim_start().starts_with("kubectl ") {
        true => format!("<code>{}</code>", line.trim_start()),
        false => line.to_owned(),
    };
    format!(r#"<p class="help">{}</p>"#, Vec::from_iter(text(help).lines().map(line)).join("\n"))
}

fn excerpt(excerpt: &Excerpt) -> String {
    let place = format!("<cite>{}:{}</cite>", text(&excerpt.source.name), excerpt.position().line);
    let line = shown_line(excerpt).map(|(line, span)| {
        let [before, marked, after] =
            [0..span.start, span.clone(), span.end..line.len()].map(|it| line.get(it).unwrap_or_default());
        // The line is without secrets already, and the search for them would misread its pieces.
        format!("<code>{}<mark>{}</mark>{}</code>", escaped(before.trim_start()), escaped(marked), escaped(after))
    });
    let label = if excerpt.label.is_empty() { String::new() } else { format!("<i>{}</i>", text(&excerpt.label)) };
    format!(r#"<p class="excerpt">{place}{}{label}</p>"#, line.unwrap_or_default())
}
