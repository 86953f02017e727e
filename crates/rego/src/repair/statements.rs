//! Rewrites the statements that regorus would evaluate otherwise than OPA.
//!
//! - Under `not`, OPA evaluates nested calls and the operands of a call first, so an undefined one fails the body
//!   instead of satisfying the negation. They are bound to temporaries ahead of the `not`.
//! - `some x in y` yields nothing when `y` is no collection.
//! - `f(x, out)` becomes `out = f(x)`, and `print` is dropped.

use regorus::unstable::{AssignOp, BoolOp, Expr, Literal, LiteralStmt, Query, Ref, Span};

use super::patterns::{holds_object, is_wildcard};
use super::terms::Hoist;
use super::writer::Writer;
use crate::names::{dotted, path_of};
use crate::{ErrorKind, builtins};

impl Writer<'_> {
    pub fn query(&mut self, query: &Query) -> String {
        query.stmts.iter().map(|statement| self.statement(statement)).collect::<Vec<_>>().join("; ")
    }

    pub fn statement(&mut self, statement: &LiteralStmt) -> String {
        let parts = self.statements(|writer| writer.literal(&statement.literal));
        let whole = self.statements(|writer| {
            let modifiers = statement.with_mods.iter().map(|with| {
                format!(" with {} as {}", with.refr.span().text(), writer.term(&with.r#as, Hoist::Nothing))
            });
            let modifiers: String = modifiers.collect();
            parts.join(&format!("{modifiers}; ")) + &modifiers
        });
        whole.join("; ")
    }

    fn literal(&mut self, literal: &Literal) -> String {
        match literal {
            Literal::SomeVars { vars, .. } => {
                format!("some {}", vars.iter().map(Span::text).collect::<Vec<_>>().join(", "))
            }
            // The same as a loop over a reference, which needs no call.
            Literal::SomeIn { key: None, value, collection, .. }
                if matches!(value.as_ref(), Expr::Var { .. })
                    && !is_wildcard(value)
                    && !path_of(collection).is_empty() =>
            {
                self.changed = true;
                self.mentions.may_bind(value);
                self.reads.declare(value, collection, true);
                let (value, text) = (self.term(value, Hoist::Nothing), self.term(collection, Hoist::Nothing));
                format!("{value} := {}[_]", self.looped(collection, text))
            }
            Literal::SomeIn { key, value, collection, .. } => {
                key.iter().chain([value]).for_each(|name| self.mentions.may_bind(name));
                self.reads.declare(value, collection, true);
                let names = key.iter().chain([value]).map(|name| match holds_object(name) {
                    true => self.matched_after(name, ":="),
                    false => self.term(name, Hoist::Nothing),
                });
                let names = names.collect::<Vec<_>>().join(", ");
                let is_literal = matches!(collection.as_ref(), Expr::Array { .. } | Expr::Set { .. });
                let text = self.term(collection, Hoist::Nothing);
                let collection = self.looped(collection, text);
                format!(
                    "some {names} in {}",
                    if is_literal { collection } else { self.helper("__collection", &collection) }
                )
            }
            Literal::Every { key, value, domain, query, .. } => {
                key.iter().chain([value]).for_each(|name| self.mentions.bind(name));
                let names = key.iter().chain([value]).map(Span::text).collect::<Vec<_>>().join(", ");
                format!("every {names} in {} {{ {} }}", self.term(domain, Hoist::Nothing), self.query(query))
            }
            Literal::Expr { expr, .. } => {
                self.reads.test(expr);
                self.expression(expr, Hoist::Nothing)
            }
            Literal::NotExpr { expr, span } => {
                self.reads.test(expr);
                if operands(expr).into_iter().any(has_wildcard) {
                    self.fail(ErrorKind::Invalid, span, "var _ is unsafe");
                }
                format!("not {}", self.expression(expr, Hoist::Inside))
            }
        }
    }

    /// A whole statement's expression. It never starts with a parenthesis, which would call the line before.
    pub fn expression(&mut self, expression: &Expr, hoist: Hoist) -> String {
        match expression {
            // Nothing is bound under `not`, but regorus would wait for a side to be assigned.
            Expr::AssignExpr { op: AssignOp::Eq, lhs, rhs, .. } if hoist != Hoist::Nothing => {
                self.changed = true;
                self.comparison(&BoolOp::Eq, lhs, rhs, hoist)
            }
            Expr::AssignExpr { op: AssignOp::Eq, lhs, rhs, .. } => {
                format!("{} = {}", self.matched_by(rhs, lhs), self.matched_by(lhs, rhs))
            }
            Expr::AssignExpr { lhs, rhs, .. } => {
                self.reads.declare(lhs, rhs, false);
                format!("{} := {}", self.term(lhs, Hoist::Nothing), self.matched_by(lhs, rhs))
            }
            Expr::BoolExpr { op, lhs, rhs, .. } => {
                let hoist = if *op == BoolOp::Eq { hoist } else { hoist.inner() };
                self.comparison(op, lhs, rhs, hoist)
            }
            Expr::Call { fcn, params, .. } => self.call_statement(fcn, params, hoist),
            _ => self.bare_term(expression, hoist),
        }
    }

    fn call_statement(&mut self, function: &Expr, arguments: &[Ref<Expr>], hoist: Hoist) -> String {
        let name = dotted(&path_of(function));
        let arity = self.scope.arity(function).or_else(|| builtins::find(&name).map(|builtin| builtin.arity.into()));
        match arguments.split_last() {
            _ if name == "print" && arity.is_none() => {
                self.changed = true;
                "true".into()
            }
            _ if name == "walk" && arity.is_none() => {
                arguments.iter().skip(1).for_each(|output| self.mentions.may_bind(output));
                let mut texts = Vec::from_iter(arguments.iter().map(|argument| self.term(argument, Hoist::Nothing)));
                if let Some(walked) = texts.first_mut().filter(|_| self.keeps_order) {
                    *walked = self.helper("__walked", walked);
                }
                format!("walk({})", texts.join(", "))
            }
            Some((output, inputs)) if arity == Some(inputs.len()) => {
                self.changed = true;
                let call = self.call(function, inputs, hoist);
                match hoist {
                    Hoist::Nothing => format!("{} := {call}", self.matched_after(output, "=")),
                    _ => format!("{call} == {}", self.term(output, Hoist::All)),
                }
            }
            _ => self.call(function, arguments, hoist),
        }
    }
}

fn operands(expression: &Expr) -> Vec<&Expr> {
    match expression {
        Expr::Call { params, .. } => params.iter().map(AsRef::as_ref).collect(),
        Expr::AssignExpr { lhs, rhs, .. } | Expr::BoolExpr { lhs, rhs, .. } => vec![lhs, rhs],
        Expr::Membership { value, collection, .. } => vec![value, collection],
        _ => vec![expression],
    }
}

/// Whether there is a `_` outside nested calls and comprehensions, which bind their own.
fn has_wildcard(term: &Expr) -> bool {
    match term {
        Expr::RefDot { refr, .. } => has_wildcard(refr),
        Expr::RefBrack { refr, index, .. } => has_wildcard(refr) || has_wildcard(index),
        Expr::Array { items, .. } | Expr::Set { items, .. } => items.iter().any(|item| has_wildcard(item)),
        Expr::Object { fields, .. } => fields.iter().any(|(_, _, value)| has_wildcard(value)),
        _ => is_wildcard(term),
    }
}
