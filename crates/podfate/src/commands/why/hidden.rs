//! A user with one namespace's rights is denied a dozen kinds. A report to read names them in one finding.

use std::collections::{BTreeMap, BTreeSet};

use podfate_finding::Id;

use crate::live::list::Rule;
use crate::report::Diagnostic;

/// `diagnostics` with one in place of all that are about a kind which RBAC hides.
pub(super) fn folded(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let is_hidden = |it: &Diagnostic| it.id == Id::KindHidden && it.is_gap && it.excuse.is_none();
    let rule = |it: &Diagnostic| it.help.as_deref().filter(|_| is_hidden(it)).and_then(Rule::named_in);
    let rules: Vec<_> = diagnostics.iter().filter_map(rule).collect();
    let Some(first) = diagnostics.iter().find(|it| rule(it).is_some()).filter(|_| rules.len() > 1).cloned() else {
        return diagnostics;
    };
    let mut resources = BTreeMap::<_, BTreeSet<_>>::new();
    for Rule { group, verb, resources: own } in rules {
        resources.entry((group, verb)).or_default().extend(own);
    }
    let merged = resources.into_iter().map(|((group, verb), all)| Rule { group, verb, resources: Vec::from_iter(all) });
    let help = merged.fold("The missing rules are:".to_owned(), |help, rule| format!("{help}\n  {rule}"));
    diagnostics.retain(|it| rule(it).is_none());
    let message = "RBAC hides kinds that may show more, or decide its way".into();
    diagnostics.push(Diagnostic { message, help: Some(help), actor: "RBAC".into(), ..first });
    diagnostics
}
