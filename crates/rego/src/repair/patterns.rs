//! Makes patterns as strict as OPA's: regorus lets an object pattern match an object with further keys.

use std::collections::BTreeSet;

use regorus::unstable::{Expr, Ref};

use super::terms::Hoist;
use super::writer::Writer;

impl Writer<'_> {
    /// A temporary to stand in the place of `pattern`, which is matched against it after the statement.
    pub fn matched_after(&mut self, pattern: &Expr, operator: &str) -> String {
        self.mentions.may_bind(pattern);
        let name = self.temporary();
        let matching = format!("{} {operator} {name}", self.term(pattern, Hoist::Nothing));
        self.around.after.push(matching);
        self.require_fit(&name, pattern);
        name
    }

    /// The other side of a unification with `pattern`.
    pub fn matched_by(&mut self, pattern: &Expr, value: &Expr) -> String {
        self.mentions.may_bind(pattern);
        let text = self.term(value, Hoist::Nothing);
        let name = match value {
            _ if !holds_object(pattern) || is_wildcard(value) => return text,
            Expr::Array { .. } | Expr::Object { .. } => return text,
            Expr::Var { .. } => text,
            _ => self.ahead(&text),
        };
        self.require_fit(&name, pattern);
        name
    }

    /// Requires that each object in the variable `name` has as many keys as its counterpart in `pattern`.
    pub fn require_fit(&mut self, name: &str, pattern: &Expr) {
        if holds_object(pattern) {
            let shape = self.shape(pattern);
            let check = self.helper("__fits", &format!("{name}, {shape}"));
            self.around.after.push(check);
        }
    }

    fn shape(&mut self, pattern: &Expr) -> String {
        match pattern {
            Expr::Array { items, .. } => {
                format!("[{}]", items.iter().map(|item| self.shape(item)).collect::<Vec<_>>().join(", "))
            }
            Expr::Object { fields, .. } => {
                let fields = fields
                    .iter()
                    .map(|(_, key, value)| format!("{}: {}", self.term(key, Hoist::Nothing), self.shape(value)));
                format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
            }
            _ => "null".into(),
        }
    }
}

pub(super) fn is_wildcard(term: &Expr) -> bool {
    matches!(term, Expr::Var { span, .. } if span.text() == "_")
}

pub(super) fn holds_object(pattern: &Expr) -> bool {
    match pattern {
        Expr::Array { items, .. } => items.iter().any(|item| holds_object(item)),
        other => matches!(other, Expr::Object { .. }),
    }
}

/// Whether a variable occurs twice among the patterns, which regorus takes for two variables.
pub(super) fn repeat(patterns: &[Ref<Expr>]) -> bool {
    fn repeats<'a>(pattern: &'a Expr, seen: &mut BTreeSet<&'a str>) -> bool {
        match pattern {
            Expr::Var { span, .. } => !is_wildcard(pattern) && !seen.insert(span.text()),
            Expr::Array { items, .. } => items.iter().any(|item| repeats(item, seen)),
            _ => false,
        }
    }
    let mut seen = BTreeSet::new();
    patterns.iter().any(|pattern| repeats(pattern, &mut seen))
}
