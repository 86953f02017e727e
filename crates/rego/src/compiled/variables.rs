//! The state of one body's compilation: its variables and their slots, and the patterns that bind them.

use std::collections::{BTreeMap, BTreeSet};

use regorus::unstable::{Expr, LiteralStmt};

use super::code::{Pattern, Slot, Step, Term};
use super::rules::Rules;
use super::terms::string_of;
use crate::names::Scope;

/// The most attempts that are undone in one body, since nested ones multiply.
const MOST_UNDONE: usize = 32;

pub(super) struct Builder<'a, 'r> {
    pub rules: &'r mut Rules<'a>,
    pub scope: &'a Scope<'a>,
    pub block: Block<'a>,
    /// The blocks around `block`, the innermost last.
    outer: Vec<Block<'a>>,
    pub slots: usize,
    /// Where the result of each nested call is, by the call's address.
    pub hoisted: BTreeMap<*const Expr, Slot>,
    /// The rules and imports that were read. A declaration would hide them from the statements before it too.
    pub documents: BTreeSet<&'a str>,
    undone: usize,
}

/// The body of a rule, of a comprehension or of an `every`.
#[derive(Default)]
pub(super) struct Block<'a> {
    pub steps: Vec<Step>,
    /// `None` for one that is declared and not yet bound.
    variables: BTreeMap<&'a str, Option<Slot>>,
    undeclared: BTreeSet<&'a str>,
    /// The undeclared variables of the blocks within. If this block has one too, OPA binds it here first.
    undeclared_within: BTreeSet<&'a str>,
    pub is_negated: bool,
    /// How many references of the current statement iterate.
    pub loops: usize,
    /// The statements that need a variable which is not yet bound.
    pub waiting: Vec<&'a LiteralStmt>,
}

pub(super) enum Meaning {
    Bound(Slot),
    Free,
    /// `input`, `data`, a rule or an import.
    Document,
}

impl<'a, 'r> Builder<'a, 'r> {
    pub fn new(rules: &'r mut Rules<'a>, scope: &'a Scope<'a>) -> Self {
        let (block, outer, hoisted, documents) = Default::default();
        Builder { rules, scope, block, outer, slots: 0, hoisted, documents, undone: 0 }
    }

    /// What `compile` returns for a block within the current one, and that block's steps.
    pub fn nested<T>(&mut self, compile: impl FnOnce(&mut Self) -> Option<T>) -> Option<(T, Vec<Step>)> {
        self.outer.push(std::mem::take(&mut self.block));
        let compiled = compile(self);
        let inner = std::mem::replace(&mut self.block, self.outer.pop()?);
        self.block.undeclared_within.extend(inner.undeclared.into_iter().chain(inner.undeclared_within));
        Some((compiled?, inner.steps))
    }

    /// Whether `compile` succeeds. If not, what it bound is free again. It must declare nothing in this block.
    pub fn attempt(&mut self, compile: impl FnOnce(&mut Self) -> Option<()>) -> Option<bool> {
        let (steps, first_slot) = (self.block.steps.len(), self.slots);
        if compile(self).is_some() {
            return Some(true);
        }
        let Block { variables, undeclared, .. } = &mut self.block;
        variables.retain(|name, slot| slot.take_if(|slot| *slot >= first_slot).is_none() || !undeclared.remove(name));
        // OPA would make a nested call that needs nothing more here, and not wait with it.
        self.hoisted.values().all(|slot| *slot < first_slot).then_some(())?;
        self.block.steps.truncate(steps);
        self.block.is_negated = false;
        self.undone += 1;
        (self.undone <= MOST_UNDONE).then_some(false)
    }

    pub fn slot(&mut self) -> Slot {
        self.slots += 1;
        self.slots - 1
    }

    /// A slot that a step of its own fills with the term's value.
    pub fn keep(&mut self, term: Term) -> Slot {
        if let Term::Slot(slot) = term {
            return slot;
        }
        let slot = self.slot();
        self.block.steps.push(Step::Match(Pattern::Bind(slot), term));
        slot
    }

    fn variable(&self, name: &str) -> Option<Option<Slot>> {
        self.outer.iter().chain([&self.block]).rev().find_map(|block| block.variables.get(name)).copied()
    }

    pub fn meaning(&self, name: &str) -> Meaning {
        match self.variable(name) {
            Some(Some(slot)) => Meaning::Bound(slot),
            None if name != "_" && self.scope.is_document(name) => Meaning::Document,
            _ => Meaning::Free,
        }
    }

    pub fn declare(&mut self, name: &'a str, slot: Option<Slot>) -> Option<()> {
        let is_taken = self.documents.contains(name) || self.block.undeclared_within.contains(name)
            // It would take this variable for one of the same name that it means.
            || self.block.waiting.iter().any(|statement| statement.span.text().contains(name));
        if name != "_" {
            self.block.variables.insert(name, slot);
        }
        (!is_taken && !matches!(name, "input" | "data")).then_some(())
    }

    /// Declares the variables of a pattern.
    pub fn declare_all(&mut self, pattern: &'a Expr) -> Option<()> {
        match pattern {
            Expr::Var { span, .. } => self.declare(span.text(), None),
            Expr::Array { items, .. } => items.iter().try_for_each(|item| self.declare_all(item)),
            Expr::Object { fields, .. } => fields.iter().try_for_each(|(_, _, value)| self.declare_all(value)),
            _ => Some(()),
        }
    }

    /// Binds a free variable.
    pub fn bind(&mut self, name: &'a str) -> Option<Pattern> {
        if self.block.is_negated {
            return None;
        } else if name == "_" {
            return Some(Pattern::Any);
        } else if !self.block.variables.contains_key(name) {
            (self.variable(name).is_none() && !self.block.undeclared_within.contains(name)).then_some(())?;
            self.block.undeclared.insert(name);
        }
        let slot = self.slot();
        self.block.variables.insert(name, Some(slot));
        Some(Pattern::Bind(slot))
    }

    /// Whether matching it would bind a variable.
    pub fn is_open(&self, pattern: &Expr) -> bool {
        match pattern {
            Expr::Var { span, .. } => matches!(self.meaning(span.text()), Meaning::Free),
            Expr::Array { items, .. } => items.iter().any(|item| self.is_open(item)),
            Expr::Object { fields, .. } => fields.iter().any(|(_, _, value)| self.is_open(value)),
            _ => false,
        }
    }

    pub fn pattern(&mut self, pattern: &'a Expr) -> Option<Pattern> {
        match pattern {
            _ if !self.is_open(pattern) => {
                // A step that it needed would run before the rest of the pattern has bound anything.
                let steps = self.block.steps.len();
                self.term(pattern).filter(|_| self.block.steps.len() == steps).map(Pattern::Equal)
            }
            Expr::Var { span, .. } => self.bind(span.text()),
            Expr::Array { items, .. } => {
                items.iter().map(|item| self.pattern(item)).collect::<Option<_>>().map(Pattern::Array)
            }
            Expr::Object { fields, .. } => {
                let mut keys = BTreeSet::new();
                let fields = fields.iter().map(|(_, key, value)| {
                    Some((string_of(key).filter(|key| keys.insert(*key))?.into(), self.pattern(value)?))
                });
                fields.collect::<Option<_>>().map(Pattern::Object)
            }
            _ => None,
        }
    }
}
