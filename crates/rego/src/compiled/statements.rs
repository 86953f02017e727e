//! Compiles statements.
//!
//! As in OPA, the calls within a statement come first (`expandExpr`, v1/ast/compile.go), and under `not` so do the
//! operands (`rewriteDynamics`). So one that is undefined fails the body instead of satisfying the negation.

use podfate_data::Value;
use regorus::unstable::{AssignOp, BoolOp, Expr, Literal, LiteralStmt, Query, Ref, Span};

use super::code::{Body, Form, Loop, Pattern, Step, Term};
use super::rules::Head;
use super::variables::Builder;
use crate::builtins;
use crate::names::{dotted, path_of};

impl<'a> Builder<'a, '_> {
    pub fn body(&mut self, parameters: &'a [Ref<Expr>], query: Option<&'a Query>, head: Head<'a>) -> Option<Body> {
        parameters.iter().try_for_each(|parameter| self.declare_all(parameter))?;
        let parameters = parameters.iter().map(|parameter| self.pattern(parameter)).collect::<Option<_>>()?;
        self.solutions(query, head)?;
        Some(Body { parameters, steps: std::mem::take(&mut self.block.steps) })
    }

    /// The steps that yield `head` for each solution of `query`.
    pub fn solutions(&mut self, query: Option<&'a Query>, head: Head<'a>) -> Option<()> {
        let is_ordered = head.form == Form::Array;
        query.map_or(Some(()), |query| self.query(query, is_ordered))?;
        self.in_one_order(is_ordered, |builder| {
            let key = head.key.map_or(Some(None), |key| builder.whole_term(key).map(Some))?;
            let value = head.value.map_or(Some(Term::Json(Value::Bool(true))), |value| builder.whole_term(value))?;
            let needs_one = head.form == Form::Single && value.is_constant();
            builder.block.steps.push(match key {
                Some(key) => Step::YieldField(key, value),
                None => Step::Yield(value),
            });
            builder.block.steps.extend(needs_one.then_some(Step::Done));
            Some(())
        })
    }

    /// In passes, each of which takes the statements whose variables are bound by then (`reorderBodyForSafety`).
    fn query(&mut self, query: &'a Query, is_ordered: bool) -> Option<()> {
        let mut pending: Vec<&LiteralStmt> = query.stmts.iter().collect();
        while !pending.is_empty() {
            for &statement in &pending {
                statement.with_mods.is_empty().then_some(())?;
                let compile =
                    |builder: &mut Self| builder.in_one_order(is_ordered, |it| it.statement(&statement.literal));
                if !can_wait(&statement.literal, is_ordered) {
                    compile(self)?;
                } else if !self.attempt(compile)? {
                    self.block.waiting.push(statement);
                }
            }
            (self.block.waiting.len() < pending.len()).then_some(())?;
            pending = std::mem::take(&mut self.block.waiting);
        }
        Some(())
    }

    /// If several references of a statement iterate, OPA may nest their loops otherwise, which an array would show.
    fn in_one_order(&mut self, is_ordered: bool, compile: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        self.block.loops = 0;
        compile(self).filter(|()| !is_ordered || self.block.loops <= 1)
    }

    fn statement(&mut self, statement: &'a Literal) -> Option<()> {
        let step = match statement {
            Literal::SomeVars { vars, .. } => return vars.iter().try_for_each(|name| self.declare(name.text(), None)),
            Literal::SomeIn { key, value, collection, .. } => {
                let collection = self.whole_term(collection)?;
                key.iter().chain([value]).try_for_each(|pattern| self.declare_all(pattern))?;
                let key = key.as_ref().map_or(Some(Pattern::Any), |key| self.pattern(key))?;
                Step::Each(Loop { collection, key, value: self.pattern(value)? })
            }
            Literal::Every { key, value, domain, query, .. } => self.every(key.as_ref(), value, domain, query)?,
            Literal::NotExpr { expr, .. } => self.negation(expr)?,
            Literal::Expr { expr, .. } => return self.expression(expr),
        };
        self.block.steps.push(step);
        Some(())
    }

    fn every(&mut self, key: Option<&'a Span>, value: &'a Span, domain: &'a Expr, query: &'a Query) -> Option<Step> {
        let collection = self.whole_term(domain)?;
        let ((key, value), steps) = self.nested(|builder| {
            (key.map(Span::text) != Some(value.text()) || value.text() == "_").then_some(())?;
            let mut bind = |name: &'a str| builder.declare(name, None).and_then(|()| builder.bind(name));
            let patterns = (bind(key.map_or("_", Span::text))?, bind(value.text())?);
            builder.query(query, false)?;
            builder.block.steps.push(Step::Done);
            Some(patterns)
        })?;
        Some(Step::Every(Loop { collection, key, value }, steps))
    }

    fn negation(&mut self, expression: &'a Expr) -> Option<Step> {
        self.hoist_calls_within(expression)?;
        self.block.is_negated = true;
        let term = match expression {
            Expr::AssignExpr { op: AssignOp::Eq, lhs, rhs, .. } | Expr::BoolExpr { op: BoolOp::Eq, lhs, rhs, .. } => {
                self.equality(lhs, rhs)?
            }
            _ => self.term(expression)?,
        };
        self.block.is_negated = false;
        Some(Step::Not(term))
    }

    fn equality(&mut self, left: &'a Expr, right: &'a Expr) -> Option<Term> {
        Some(Term::Compare(BoolOp::Eq, Box::new([self.term(left)?, self.term(right)?])))
    }

    fn expression(&mut self, expression: &'a Expr) -> Option<()> {
        let step = match expression {
            Expr::AssignExpr { op: AssignOp::ColEq, lhs, rhs, .. } => {
                let value = self.whole_term(rhs)?;
                if let Expr::Var { span, .. } = lhs.as_ref() {
                    let slot = self.keep(value);
                    return self.declare(span.text(), Some(slot));
                }
                self.declare_all(lhs)?;
                Step::Match(self.pattern(lhs)?, value)
            }
            Expr::AssignExpr { lhs, rhs, .. } => {
                self.hoist_calls_within(expression)?;
                match (self.is_open(lhs), self.is_open(rhs)) {
                    (false, false) => Step::Test(self.equality(lhs, rhs)?),
                    (true, _) => self.term(rhs).and_then(|value| Some(Step::Match(self.pattern(lhs)?, value)))?,
                    (false, true) => self.term(lhs).and_then(|value| Some(Step::Match(self.pattern(rhs)?, value)))?,
                }
            }
            Expr::Call { fcn, params, .. } => {
                let name = dotted(&path_of(fcn));
                let arity = self.scope.arity(fcn).or_else(|| builtins::find(&name).map(|it| it.arity.into()));
                match params.split_last() {
                    _ if name == "print" && arity.is_none() => return Some(()),
                    Some((output, inputs)) if arity == Some(inputs.len()) => {
                        self.hoist_calls_within(expression)?;
                        let value = self.call(fcn, inputs)?;
                        Step::Match(self.pattern(output)?, value)
                    }
                    _ => Step::Test(self.whole_term(expression)?),
                }
            }
            _ => Step::Test(self.whole_term(expression)?),
        };
        self.block.steps.push(step);
        Some(())
    }

    /// A term that is within no other.
    fn whole_term(&mut self, term: &'a Expr) -> Option<Term> {
        self.hoist_calls_within(term)?;
        self.term(term)
    }

    /// Gives each call within `term` a step, the innermost first. Those within a comprehension stay there.
    fn hoist_calls_within(&mut self, term: &'a Expr) -> Option<()> {
        for part in parts(term) {
            self.hoist_calls_within(part)?;
            if is_call(part) {
                let call = self.term(part)?;
                let slot = self.keep(call);
                self.hoisted.insert(std::ptr::from_ref(part), slot);
            }
        }
        Some(())
    }
}

/// Whether a statement declares nothing, and OPA is sure to move it whole. It may leave a nested call in place, and a
/// negation that holds a comprehension. Where the order shows, the statement must have no loop.
fn can_wait(statement: &Literal, is_ordered: bool) -> bool {
    fn count_within(term: &Expr, counts: fn(&Expr) -> bool) -> usize {
        parts(term).into_iter().map(|part| usize::from(counts(part)) + count_within(part, counts)).sum()
    }
    let (Literal::Expr { expr, .. } | Literal::NotExpr { expr, .. }) = statement else { return false };
    let has = |counts: fn(&Expr) -> bool| counts(expr) || count_within(expr, counts) > 0;
    let must_stay = matches!(**expr, Expr::AssignExpr { op: AssignOp::ColEq, .. })
        || count_within(expr, is_call) > 1
        || has(|term| matches!(term, Expr::ArrayCompr { .. } | Expr::SetCompr { .. } | Expr::ObjectCompr { .. }))
        || is_ordered && has(|term| matches!(term, Expr::RefBrack { .. }));
    !must_stay
}

/// Operators are calls too.
fn is_call(term: &Expr) -> bool {
    use Expr::{ArithExpr, BinExpr, BoolExpr, Call, Membership, UnaryExpr};
    matches!(
        term,
        Call { .. } | ArithExpr { .. } | BinExpr { .. } | BoolExpr { .. } | Membership { .. } | UnaryExpr { .. }
    )
}

/// The terms directly within `term`, from left to right.
pub(super) fn parts(term: &Expr) -> Vec<&Expr> {
    let parts: Vec<&Ref<Expr>> = match term {
        Expr::Array { items, .. } | Expr::Set { items, .. } | Expr::Call { params: items, .. } => {
            items.iter().collect()
        }
        Expr::Object { fields, .. } => fields.iter().flat_map(|(_, key, value)| [key, value]).collect(),
        Expr::UnaryExpr { expr, .. } | Expr::RefDot { refr: expr, .. } => vec![expr],
        Expr::RefBrack { refr: lhs, index: rhs, .. }
        | Expr::BinExpr { lhs, rhs, .. }
        | Expr::BoolExpr { lhs, rhs, .. }
        | Expr::ArithExpr { lhs, rhs, .. }
        | Expr::AssignExpr { lhs, rhs, .. } => vec![lhs, rhs],
        Expr::Membership { key, value, collection, .. } => key.iter().chain([value, collection]).collect(),
        _ => Vec::new(),
    };
    parts.into_iter().map(AsRef::as_ref).collect()
}
