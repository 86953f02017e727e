//! Finds unbound variables and recursion. OPA refuses both; regorus may take them for a rule that does not hold.

use std::collections::{BTreeMap, BTreeSet};

use regorus::unstable::{Expr, Span};

/// The names in one rule. Scopes within the rule are not told apart, so only certain faults are found.
#[derive(Default)]
pub(super) struct Mentions {
    pub read: Vec<Span>,
    pub called: Vec<String>,
    bound: BTreeSet<String>,
}

impl Mentions {
    pub fn bind(&mut self, variable: &Span) {
        self.bound.insert(variable.text().into());
    }

    /// Notes the variables of a term that stands where it can be matched.
    pub fn may_bind(&mut self, pattern: &Expr) {
        match pattern {
            Expr::Var { span, .. } => self.bind(span),
            Expr::Array { items, .. } => items.iter().for_each(|item| self.may_bind(item)),
            Expr::Object { fields, .. } => fields.iter().for_each(|(_, _, value)| self.may_bind(value)),
            _ => {}
        }
    }

    /// The names that are read and that nothing in the rule can bind.
    pub fn free(&self) -> impl Iterator<Item = &Span> {
        self.read.iter().filter(|name| !self.bound.contains(name.text()))
    }
}

/// The names on which each rule of a module depends.
#[derive(Default)]
pub(super) struct Dependencies(BTreeMap<String, (Span, Vec<String>)>);

impl Dependencies {
    pub fn add(&mut self, rule: &Span, mentions: &Mentions) {
        let (_, needs) = self.0.entry(rule.text().into()).or_insert_with(|| (rule.clone(), Vec::new()));
        needs.extend(mentions.free().map(|name| name.text().to_owned()).chain(mentions.called.iter().cloned()));
    }

    /// The name of a rule that depends on itself.
    pub fn cycle(&self) -> Option<&Span> {
        let (mut entered, mut left) = (BTreeSet::new(), BTreeSet::new());
        let mut pending: Vec<(&String, bool)> = self.0.keys().rev().map(|name| (name, false)).collect();
        while let Some((name, is_done)) = pending.pop() {
            let Some((rule, needs)) = self.0.get(name).filter(|_| !left.contains(name)) else { continue };
            if is_done {
                left.insert(name);
            } else if entered.insert(name) {
                pending.push((name, true));
                pending.extend(needs.iter().map(|need| (need, false)));
            } else {
                return Some(rule);
            }
        }
        None
    }
}
