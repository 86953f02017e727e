//! What one rule reads of `input`, also through the variables that it gives parts of it.
//!
//! Scopes within the rule are not told apart, so a name that is used twice makes more count as read, never less.

use regorus::unstable::Expr;

use crate::Footprint;
use crate::names::{Path, Scope, path_of};

/// Past this many steps from variable to variable for one reference, all of `input` counts as read.
const MOST_STEPS: usize = 64;

#[derive(Default)]
pub(super) struct Reads {
    /// Each reference, and whether more than its existence matters.
    references: Vec<(Path, bool)>,
    /// Each variable that stands for what lies at a path.
    variables: Vec<(String, Path)>,
    /// The addresses of the terms whose content is not read where they stand.
    untouched: Vec<usize>,
}

fn address(term: &Expr) -> usize {
    std::ptr::from_ref(term).addr()
}

impl Reads {
    /// A statement only asks whether `term` is defined and not false.
    pub fn test(&mut self, term: &Expr) {
        self.untouched.push(address(term));
    }

    /// A statement declares `variable` as `value`, or as each of its members in turn.
    pub fn declare(&mut self, variable: &Expr, value: &Expr, iterates: bool) {
        let (Expr::Var { span, .. }, mut path) = (variable, path_of(value)) else { return };
        if !path.is_empty() {
            path.extend(iterates.then_some(None));
            self.variables.push((span.text().into(), path));
            self.untouched.extend([variable, value].map(address));
        }
    }

    pub fn mention(&mut self, reference: &Expr) {
        self.references.push((path_of(reference), !self.untouched.contains(&address(reference))));
    }

    pub fn add_to(self, footprint: &mut Footprint, scope: &Scope) {
        for (path, is_whole) in &self.references {
            let mut pending = vec![path.clone()];
            for _ in 0..MOST_STEPS {
                let Some(path) = pending.pop() else { break };
                let Some((Some(root), rest)) = path.split_first() else { continue };
                let targets = self.variables.iter().filter(|(name, _)| name == root);
                pending.extend(targets.take(MOST_STEPS + 1).map(|(_, target)| [target, rest].concat()));
                scope.note_input_read(&scope.resolve(path), *is_whole, footprint);
            }
            if !pending.is_empty() {
                footprint.add(std::iter::empty(), true);
            }
        }
    }
}
