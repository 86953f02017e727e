//! Checks the manifests, to see whether they reproduce the pasted failure.

use std::collections::HashSet;

use podfate_engine::fate::Fate;
use podfate_finding::Severity;

use super::Shown;
use crate::checker::{Applying, Checker, Run, Subjects};
use crate::input::Manifest;
use crate::report::Diagnostic;
use crate::sensitive::Values;

pub(super) fn against(subjects: Subjects, applying: Applying, shown: &mut [Shown]) -> anyhow::Result<()> {
    let (inputs, old, source) = subjects.load()?;
    let mut found = Vec::new();
    let keep = |more: Vec<Vec<Diagnostic>>| {
        found.extend(more);
        Ok(())
    };
    let located = |checker: &Checker, manifest: &Manifest, fate: Fate| checker.locate(manifest, fate).diagnostics;
    Run::new(&source, inputs.manifests.clone(), &old, applying)?.judge(|| located, keep)?;
    let judged: Vec<(&Manifest, Vec<Diagnostic>)> = inputs.manifests.iter().zip(found).collect();
    let mut secrets = Values::default();
    inputs.manifests.iter().for_each(|manifest| secrets.add_object(&manifest.object, |_| true));
    for shown in shown {
        let pasted = &mut shown.diagnostic;
        secrets.scrub(&mut pasted.message);
        // A paste that names one of the manifests is about that one.
        let any_is_named = judged.iter().any(|(manifest, _)| is_named(manifest, pasted));
        let meant: Vec<_> = judged.iter().filter(|(manifest, _)| !any_is_named || is_named(manifest, pasted)).collect();
        let found = meant.iter().flat_map(|(_, found)| found).filter(|found| agrees(found, pasted));
        let best = found
            .rev()
            .max_by_key(|found| {
                (found.severity == pasted.severity, found.path == pasted.path, shared_words(found, pasted))
            })
            .cloned();
        shown.confirmed = Some(best.is_some());
        match best {
            Some(found) => adopt(pasted, found),
            None => {
                let has_field = |manifest: &&Manifest| pasted.path.find(&manifest.object).is_some();
                let holder = meant.iter().map(|(manifest, _)| *manifest).find(has_field);
                let holder = holder.filter(|_| !pasted.path.as_str().is_empty());
                pasted.excerpt = holder.map(|manifest| manifest.origin.excerpt(&pasted.path, ""));
            }
        }
    }
    source.finish()
}

/// A pod's name starts with its workload's.
fn is_named(manifest: &Manifest, pasted: &Diagnostic) -> bool {
    let name = manifest.object.name();
    let subjects = pasted.message.strip_suffix(')').and_then(|message| message.rsplit_once(" ("));
    let mut words = subjects.into_iter().flat_map(|(_, subjects)| subjects.split([' ', ',']));
    words.any(|word| word.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('-')))
}

/// The same id is not enough where the actor is a webhook or policy with a name, or the finding is about one field.
fn agrees(found: &Diagnostic, pasted: &Diagnostic) -> bool {
    use podfate_finding::Id::{AdmissionPolicy, Gatekeeper, ImmutableField, InvalidObject, UnknownField};
    let names = |actor: &str| found.actor.contains(actor) || found.message.contains(actor);
    let same_thing = match found.id {
        AdmissionPolicy | Gatekeeper => names(&pasted.actor),
        ImmutableField | InvalidObject | UnknownField => {
            found
                .path
                .tokens()
                .rfind(|token| token.parse::<usize>().is_err())
                .is_some_and(|field| pasted.message.contains(&*field))
                || pasted.path.tokens().next_back().is_some_and(|field| found.message.contains(&*field))
        }
        id => !id.name().starts_with("webhook-") || names(&pasted.actor),
    };
    found.id == pasted.id && found.severity != Severity::Note && same_thing
}

fn shared_words(a: &Diagnostic, b: &Diagnostic) -> usize {
    fn words(diagnostic: &Diagnostic) -> HashSet<&str> {
        diagnostic.message.split(|c: char| !c.is_alphanumeric()).collect()
    }
    words(a).intersection(&words(b)).count()
}

/// Replaces the guess from the pasted text with the finding from `check`.
fn adopt(pasted: &mut Diagnostic, found: Diagnostic) {
    let advice = found.help.or_else(|| pasted.help.take()).unwrap_or_default();
    *pasted = Diagnostic {
        severity: pasted.severity,
        message: std::mem::take(&mut pasted.message),
        help: Some(format!("In the manifests: {}.\n{advice}", found.message).trim_end().into()),
        likely: false,
        behind_refusal: false,
        ..found
    };
}
