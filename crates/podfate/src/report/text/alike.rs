//! Says once what is the same for many webhooks or policies.

use std::borrow::Cow;
use std::collections::HashMap;

use podfate_admission::request::Step;
use podfate_finding::{Id, Severity, some_of};

use crate::report::Diagnostic;

/// So many actors are counted, not named one by one.
pub(super) const SEVERAL: usize = 3;
/// The most wordings that one finding lists.
const MOST_WORDINGS: usize = 3;
/// Stands for the actor's name in a statement. No report prints this character.
const NAME: char = '\0';

/// `statement` with a stand-in for `name`, if it holds that as a word.
pub(super) fn without_name(statement: &str, name: &str) -> Option<String> {
    let is_of_a_name = |c: char| c.is_alphanumeric() || c == '-';
    let (mut result, mut copied) = (String::new(), 0);
    for (start, _) in statement.match_indices(name).filter(|_| !name.is_empty()) {
        let (before, after) = (&statement[..start], &statement[start + name.len()..]);
        if !before.ends_with(|c| is_of_a_name(c) || c == '.')
            && !after.trim_start_matches('.').starts_with(is_of_a_name)
        {
            result.push_str(&statement[copied..start]);
            result.push(NAME);
            copied = start + name.len();
        }
    }
    (copied > 0).then(|| result + &statement[copied..])
}

pub(super) fn with_name(statement: &str, name: &str) -> String {
    statement.replace(NAME, name)
}

/// `each of 40 webhooks`, which takes the place of one name in a sentence.
pub(super) fn each_of(names: &[impl AsRef<str>]) -> String {
    format!("each of {} {}", names.len(), noun(names))
}

/// A webhook's name has to be a domain, and a policy's seldom is.
fn noun(names: &[impl AsRef<str>]) -> &'static str {
    match names.iter().filter(|name| name.as_ref().contains('.')).count() {
        0 => "policies",
        count if count == names.len() => "webhooks",
        _ => "webhooks and policies",
    }
}

/// The actor of a change. A real server does not say which of the mutators made it.
pub(super) fn blamed(actor: &str) -> String {
    let names: Vec<_> = actor.split(Step::EITHER).collect();
    if names.len() < SEVERAL { actor.into() } else { format!("one of {} mutating {}", names.len(), noun(&names)) }
}

/// `diagnostic` without a long list of suspects, if it has one.
pub(super) fn with_short_blame(diagnostic: &Diagnostic) -> Option<Diagnostic> {
    let long = diagnostic.introduced_by.as_deref().unwrap_or(&diagnostic.actor);
    let short = long.contains(Step::EITHER).then(|| blamed(long)).filter(|short| short != long)?;
    Some(Diagnostic {
        message: diagnostic.message.replace(long, &short),
        help: diagnostic.help.as_ref().map(|help| help.replace(long, &short)),
        introduced_by: diagnostic.introduced_by.as_ref().map(|_| short),
        ..diagnostic.clone()
    })
}

/// The findings in their order, with one in place of those that differ only in their webhook or policy.
pub fn each_cause_once<'a>(findings: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<Cow<'a, Diagnostic>> {
    let (mut groups, mut positions) = (Vec::<Vec<&Diagnostic>>::new(), HashMap::new());
    for finding in findings {
        let position = cause(finding).map_or(groups.len(), |cause| *positions.entry(cause).or_insert(groups.len()));
        match groups.get_mut(position) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    let shown = |group: Vec<&'a Diagnostic>| match group[..] {
        [first, _, ..] if group.len() >= SEVERAL || !first.id.is_not_evaluated() => {
            vec![Cow::Owned(as_one(first, &group))]
        }
        _ => group.into_iter().map(Cow::Borrowed).collect(),
    };
    groups.into_iter().flat_map(shown).collect()
}

/// What findings of one cause have in common.
fn cause(finding: &Diagnostic) -> Option<(Id, Severity, bool, String)> {
    let words = match finding.id {
        // These differ in their details, and have one cure.
        Id::WebhookNotEvaluated | Id::PolicyNotEvaluated | Id::WebhookFailsOpen => help(finding),
        Id::WebhookTls
        | Id::WebhookUnreachable
        | Id::WebhookTimeout
        | Id::WebhookFailedOpen
        | Id::WebhookCertExpiring
        | Id::WebhookGuardsItself
        | Id::WebhookMutatesUpdates => without_name(&finding.message, &finding.actor)?,
        _ => return None,
    };
    Some((finding.id, finding.severity, finding.likely, words))
}

fn help(finding: &Diagnostic) -> String {
    let help = finding.help.as_deref().unwrap_or_default();
    without_name(help, &finding.actor).unwrap_or_else(|| help.into())
}

fn as_one(first: &Diagnostic, group: &[&Diagnostic]) -> Diagnostic {
    let (mut wordings, mut sentences) = (Vec::<(String, Vec<&str>)>::new(), Vec::<String>::new());
    for finding in group {
        // Only a webhook's name stands alone in its message. A policy's comes with a noun or a rule.
        let wording = without_name(&finding.message, &finding.actor).filter(|_| finding.id != Id::PolicyNotEvaluated);
        let wording = wording.unwrap_or_else(|| finding.message.clone());
        match wordings.iter_mut().find(|(known, _)| *known == wording) {
            Some((_, names)) => names.push(&finding.actor),
            None => wordings.push((wording, vec![finding.actor.as_str()])),
        }
        for (position, sentence) in help(finding).split_inclusive(". ").map(str::trim).enumerate() {
            if !sentences.iter().any(|known| known == sentence) {
                sentences.insert(position.min(sentences.len()), sentence.into());
            }
        }
    }
    let mut lines = Vec::new();
    // Each of those lists the webhooks after it.
    let most = if first.id == Id::WebhookFailsOpen { 1 } else { MOST_WORDINGS };
    for (wording, names) in wordings.iter().take(most) {
        let who = if let [only] = names[..] { only.to_owned() } else { each_of(names) };
        lines.push(with_name(wording, &who));
    }
    let names: Vec<_> = group.iter().map(|finding| finding.actor.as_str()).collect();
    lines.push(format!("the {} are {}; -v shows each", noun(&names), some_of(&names)));
    let mut help = with_name(&sentences.join(" "), "NAME");
    if first.id == Id::WebhookNotEvaluated {
        help = help.replace("--assume-pass NAME", "--assume-pass NAME, or --assume-pass all");
    }
    let help = Some(help).filter(|help| !help.is_empty());
    Diagnostic { message: lines.join("\n"), help, related: Vec::new(), ..first.clone() }
}
