//! Checks the statements of one rule body in order, and infers the types of the rule's head.

use regorus::unstable::{AssignOp, BoolOp, Expr, Literal, LiteralStmt, Query, Span, WithModifier};

use super::locals::{Locals, Origin, Term};
use super::signatures::Signature;
use super::types::Type;
use super::{Definition, Form, Rules};
use crate::names::{Scope, path_of};

pub struct Body<'a, 'r> {
    pub(super) rules: &'r mut Rules<'a>,
    pub scope: &'a Scope<'a>,
    pub locals: Locals<'a>,
    /// Directly in the body of an `every`: whether variables were typed `any` outside it.
    pub every: Option<bool>,
}

impl<'a> Body<'a, '_> {
    pub(super) fn check(rules: &mut Rules<'a>, definition: &Definition<'a>) -> Signature {
        let mut body = Body { rules, scope: definition.scope, locals: Locals::default(), every: None };
        body.scoped(|body| body.definition(definition))
    }

    fn definition(&mut self, definition: &Definition<'a>) -> Signature {
        definition.parameters.iter().for_each(|parameter| self.declare_pattern(parameter, Origin::Parameter));
        let parameters: Vec<_> = definition.parameters.iter().map(|parameter| self.term(parameter)).collect();
        definition.query.inspect(|query| self.query(query));
        let (mut name, mut key) = (definition.name, None);
        while let Expr::RefDot { refr, .. } | Expr::RefBrack { refr, .. } = name {
            if let Expr::RefBrack { index, .. } = name {
                key = Some(self.term(index));
            }
            name = refr;
        }
        let value = definition.value.map_or(Term::Computed(Type::Boolean), |value| self.term(value));
        if definition.is_default && !definition.value.is_none_or(is_constant) {
            self.fail(definition.span, "illegal default rule (value must be constant)".into());
        }
        if let Some(name) = self.locals.never_bound() {
            self.fail(definition.span, format!("var {name} is unsafe"));
        }
        let value = self.locals.type_of(&value);
        let result = match (definition.form, key) {
            (Form::Set, _) => Type::set(value),
            (Form::Object, Some(key)) => Type::object(self.locals.type_of(&key), value),
            _ => value,
        };
        (parameters.iter().map(|parameter| self.locals.type_of(parameter)).collect(), result)
    }

    pub fn query(&mut self, query: &'a Query) {
        query.stmts.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &'a LiteralStmt) {
        statement.with_mods.iter().for_each(|with| self.with(with));
        match &statement.literal {
            Literal::SomeVars { vars, .. } => vars.iter().for_each(|name| self.declare(name, Origin::Declared)),
            Literal::SomeIn { span, key, value, collection } => {
                let collection = self.root(collection);
                key.iter().chain([value]).for_each(|pattern| self.declare_pattern(pattern, Origin::Assigned));
                let key = key.as_ref().map_or(Term::Wildcard, |key| self.key(key));
                let collection = self.collection(&collection);
                let (member, value) = (self.index(&collection, &key, span), self.term(value));
                self.unify(&value, &Term::Computed(member), span);
            }
            Literal::Every { key, value, domain, query, .. } => {
                self.term(domain);
                self.every(key.iter().chain([value]), query);
            }
            Literal::NotExpr { span, expr } if matches!(**expr, Expr::AssignExpr { op: AssignOp::ColEq, .. }) => {
                self.fail(span, "cannot assign vars inside negated expression".into());
            }
            Literal::Expr { expr, .. } => self.expression(expr, true),
            Literal::NotExpr { expr, .. } => self.expression(expr, false),
        }
    }

    fn with(&mut self, with: &'a WithModifier) {
        let target = path_of(&with.refr).into_iter().next().flatten().unwrap_or_default();
        if self.locals.mention(&target) && !self.scope.is_document(&target) {
            self.fail(&with.span, "with keyword target must reference existing input, data, or a function".into());
        }
        if self.scope.function(&with.r#as).is_none() {
            let value = self.term(&with.r#as);
            self.locals.read(&value);
        }
    }

    /// In the body of `every`, OPA checks only references and comprehensions, by the types from outside it (`CheckBody`,
    /// v1/ast/check.go).
    fn every(&mut self, variables: impl Iterator<Item = &'a Span>, query: &'a Query) {
        self.locals.settle_parameters();
        let outer = (self.every, self.locals.is_unsure);
        (self.every, self.locals.is_unsure) = (outer.0.or(Some(outer.1)), true);
        self.scoped(|body| {
            for name in variables {
                body.declare(name, Origin::Declared);
                body.locals.fit(&Term::Variable(name.text()), &Type::Any);
            }
            body.query(query);
        });
        (self.every, self.locals.is_unsure) = outer;
    }

    fn expression(&mut self, expression: &'a Expr, may_bind: bool) {
        let (span, left, right, may_bind) = match expression {
            Expr::AssignExpr { span, op: AssignOp::ColEq, lhs, rhs, .. } => {
                let right = self.term(rhs);
                if !is_assignable(lhs) {
                    self.fail(span, "cannot assign to anything but variables, and arrays and objects of them".into());
                }
                self.declare_pattern(lhs, Origin::Assigned);
                (span, self.term(lhs), right, may_bind)
            }
            Expr::AssignExpr { span, lhs, rhs, .. } => (span, self.term(lhs), self.term(rhs), may_bind),
            // As a whole statement, `==` is checked as `=` is (`rewriteEquals`, v1/ast/compile.go).
            Expr::BoolExpr { span, op: BoolOp::Eq, lhs, rhs, .. } => (span, self.term(lhs), self.term(rhs), false),
            _ => {
                let term = self.term(expression);
                return self.locals.read(&term);
            }
        };
        if !may_bind || self.locals.is_unbound(&left) && self.locals.is_unbound(&right) {
            [&left, &right].into_iter().for_each(|side| self.locals.read(side));
        }
        self.unify(&left, &right, span);
    }

    fn unify(&mut self, left: &Term<'a>, right: &Term<'a>, span: &Span) {
        let types = [left, right].map(|side| self.locals.type_of(side));
        let can_match = match (self.locals.known(left), self.locals.known(right)) {
            (Some(left), Some(right)) => left.overlaps(&right),
            (Some(known), None) => self.locals.fit(right, &known),
            (None, Some(known)) => self.locals.fit(left, &known),
            (None, None) => {
                [left, right].into_iter().for_each(|side| _ = self.locals.fit(side, &Type::Any));
                true
            }
        };
        if !can_match {
            self.type_error(span, format!("match error: {} can never equal {}", types[0], types[1]));
        }
    }

    fn declare_pattern(&mut self, pattern: &'a Expr, origin: Origin) {
        match pattern {
            Expr::Var { span, .. } => self.declare(span, origin),
            Expr::Array { items, .. } => items.iter().for_each(|item| self.declare_pattern(item, origin)),
            Expr::Object { fields, .. } => fields.iter().for_each(|(_, _, value)| self.declare_pattern(value, origin)),
            _ => {}
        }
    }

    pub fn declare(&mut self, name: &'a Span, origin: Origin) {
        let text = name.text();
        if self.scope.is_v1 && matches!(text, "input" | "data") && origin != Origin::Declared {
            self.fail(name, format!("variables must not shadow {text} (use a different variable name)"));
        }
        let message = match (text != "_").then(|| self.locals.declare(name, origin)).flatten() {
            None => return,
            Some(Origin::Parameter) if origin == Origin::Parameter => return,
            Some(Origin::Parameter) => format!("arg {text} redeclared"),
            Some(Origin::Assigned) => format!("var {text} assigned above"),
            Some(Origin::Declared) => format!("var {text} declared above"),
            Some(Origin::Document) if origin == Origin::Document => return,
            Some(Origin::Implicit | Origin::Document) => format!("var {text} referenced above"),
        };
        self.fail(name, message);
    }

    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.locals.enter();
        let result = check(self);
        if let Some(name) = self.locals.leave() {
            self.fail(name, format!("declared var {} unused", name.text()));
        }
        result
    }

    pub fn type_error(&mut self, at: &Span, message: String) {
        if self.every.is_none() {
            self.fail(at, message);
        }
    }

    pub fn fail(&mut self, at: &Span, message: String) {
        self.rules.fail(self.scope, at, message);
    }
}

fn is_assignable(pattern: &Expr) -> bool {
    match pattern {
        Expr::Array { items, .. } => items.iter().all(|item| is_assignable(item)),
        Expr::Object { fields, .. } => fields.iter().all(|(_, _, value)| is_assignable(value)),
        _ => matches!(pattern, Expr::Var { .. }),
    }
}

/// Whether a default rule may have this value. What a comprehension reads does not count.
fn is_constant(value: &Expr) -> bool {
    match value {
        Expr::Array { items, .. } | Expr::Set { items, .. } => items.iter().all(|item| is_constant(item)),
        Expr::Object { fields, .. } => fields.iter().all(|(_, key, value)| is_constant(key) && is_constant(value)),
        _ => !matches!(value, Expr::Var { .. } | Expr::RefDot { .. } | Expr::RefBrack { .. } | Expr::Call { .. }),
    }
}
