//! The types of references, calls and comprehensions.

use regorus::unstable::{ArithOp, BinOp, Expr, Query, Ref, Span};

use super::body::Body;
use super::locals::{Origin, Term};
use super::signatures::{self, Signature};
use super::types::{Type, listed};
use crate::builtins;
use crate::names::{dotted, path_of};

impl<'a> Body<'a, '_> {
    pub fn term(&mut self, term: &'a Expr) -> Term<'a> {
        self.rules.depth += 1;
        let found = match term {
            Expr::String { value, .. }
            | Expr::RawString { value, .. }
            | Expr::Number { value, .. }
            | Expr::Bool { value, .. }
            | Expr::Null { value, .. } => Term::Scalar(value),
            Expr::Var { .. } | Expr::RefDot { .. } | Expr::RefBrack { .. } => self.reference(term),
            Expr::Array { items, .. } => Term::Array(self.terms(items)),
            Expr::Set { items, .. } => Term::Set(self.terms(items)),
            Expr::Object { fields, .. } => {
                Term::Object(fields.iter().map(|(_, key, value)| (self.term(key), self.term(value))).collect())
            }
            _ => Term::Computed(self.computed(term).bounded()),
        };
        self.rules.depth -= 1;
        found
    }

    fn terms(&mut self, terms: impl IntoIterator<Item = &'a Ref<Expr>>) -> Vec<Term<'a>> {
        terms.into_iter().map(|term| self.term(term)).collect()
    }

    fn computed(&mut self, term: &'a Expr) -> Type {
        let (name, operands) = match term {
            Expr::ArrayCompr { term, query, .. } => {
                return self.comprehension(query, [term], |[item]| Type::array(item));
            }
            Expr::SetCompr { term, query, .. } => return self.comprehension(query, [term], |[item]| Type::set(item)),
            Expr::ObjectCompr { key, value, query, .. } => {
                return self.comprehension(query, [key, value], |[key, value]| Type::object(key, value));
            }
            Expr::Call { fcn, params, .. } => return self.call(fcn, params),
            Expr::ArithExpr { op, lhs, rhs, .. } => (arithmetic(op), vec![lhs, rhs]),
            Expr::BinExpr { op: BinOp::Union, lhs, rhs, .. } => ("or", vec![lhs, rhs]),
            Expr::BinExpr { op: BinOp::Intersection, lhs, rhs, .. } => ("and", vec![lhs, rhs]),
            Expr::UnaryExpr { expr, .. } => ("minus", vec![expr]),
            // Comparisons and `in` all take any values, and give a boolean.
            Expr::BoolExpr { lhs, rhs, .. } | Expr::AssignExpr { lhs, rhs, .. } => ("equal", vec![lhs, rhs]),
            Expr::Membership { key, value, collection, .. } => {
                ("equal", key.iter().chain([value, collection]).collect())
            }
            _ => return Type::Any,
        };
        let operands = self.terms(operands);
        self.apply(name, signatures::builtin(name), &operands, term.span())
    }

    fn comprehension<const N: usize>(
        &mut self,
        query: &'a Query,
        head: [&'a Ref<Expr>; N],
        collect: fn([Type; N]) -> Type,
    ) -> Type {
        let every = self.every.take();
        self.locals.is_unsure = every.unwrap_or(self.locals.is_unsure);
        let collected = self.scoped(|body| {
            body.query(query);
            let head = head.map(|term| body.term(term));
            head.iter().for_each(|term| body.locals.read(term));
            collect(head.map(|term| body.locals.type_of(&term)))
        });
        self.locals.is_unsure |= every.is_some();
        self.every = every;
        collected
    }

    fn call(&mut self, function: &'a Expr, arguments: &'a [Ref<Expr>]) -> Type {
        let name = dotted(&path_of(function));
        let signature = match self.scope.function(function) {
            Some(full_name) => self.rules.signature(&full_name),
            None if name == "print" => {
                arguments.iter().for_each(|argument| _ = self.scoped(|body| body.term(argument)));
                return Type::Any;
            }
            None => signatures::builtin(&name),
        };
        let mut arguments = self.terms(arguments);
        let has_output = signature.as_ref().is_some_and(|(parameters, _)| parameters.len() + 1 == arguments.len());
        let output = arguments.pop_if(|_| has_output);
        let result = self.apply(&name, signature, &arguments, function.span());
        if let Some(output) = output.filter(|output| !self.locals.fit(output, &result)) {
            let found = self.locals.type_of(&output);
            self.type_error(function.span(), format!("{name}: invalid argument(s): it gives {result}, not {found}"));
        }
        result
    }

    /// Checks the arguments of a call, and returns the type of its result.
    fn apply(&mut self, name: &str, signature: Option<Signature>, arguments: &[Term<'a>], span: &Span) -> Type {
        let (parameters, result) = signature.unwrap_or((Vec::new(), Type::Any));
        arguments.iter().for_each(|argument| self.locals.read(argument));
        let given: Vec<Type> = arguments.iter().map(|argument| self.locals.type_of(argument)).collect();
        let wanted = parameters.iter().chain(std::iter::repeat(&Type::Any));
        let mut fits = |argument: &Term<'a>, wanted: &Type| {
            self.locals.known(argument).is_none_or(|known| known.overlaps(wanted)) && self.locals.fit(argument, wanted)
        };
        if !arguments.iter().zip(wanted).all(|(argument, wanted)| fits(argument, wanted)) {
            let [have, want] = [&given, &parameters].map(|types| listed(types, ", "));
            self.type_error(span, format!("{name}: invalid argument(s): have ({have}), want ({want})"));
        }
        result
    }

    fn reference(&mut self, reference: &'a Expr) -> Term<'a> {
        let (mut root, mut steps) = (reference, Vec::new());
        while let Expr::RefDot { refr, .. } | Expr::RefBrack { refr, .. } = root {
            steps.push(root);
            root = refr;
        }
        let keys = steps.into_iter().rev().map(|step| match step {
            Expr::RefBrack { index, .. } => self.key(index),
            Expr::RefDot { field, .. } => Term::Scalar(&field.1),
            _ => Term::Wildcard,
        });
        let keys: Vec<Term> = keys.collect();
        let (start, keys) = match root {
            Expr::Var { span, .. } if span.text() == "_" => (Term::Wildcard, &keys[..]),
            Expr::Var { span, .. } if self.locals.mention(span.text()) => (Term::Variable(span.text()), &keys[..]),
            Expr::Var { span, .. } if self.scope.is_document(span.text()) => {
                if !matches!(span.text(), "input" | "data") {
                    self.declare(span, Origin::Document);
                }
                let (rule, keys_left) = self.rule(reference);
                (Term::Computed(rule), keys.get(keys.len().saturating_sub(keys_left)..).unwrap_or_default())
            }
            Expr::Var { span, .. } if builtins::find(span.text()).is_some() => {
                (Term::Computed(Type::Function), &keys[..])
            }
            Expr::Var { span, .. } => {
                self.declare(span, Origin::Implicit);
                (Term::Variable(span.text()), &keys[..])
            }
            _ => (self.root(root), &keys[..]),
        };
        if keys.is_empty() {
            return start;
        }
        let start = self.collection(&start);
        Term::Computed(keys.iter().fold(start, |collection, key| self.index(&collection, key, reference.span())))
    }

    /// What is indexed. OPA binds all but a reference to a variable first, and within `every` that has no type.
    pub fn root(&mut self, root: &'a Expr) -> Term<'a> {
        let term = self.term(root);
        if self.every.is_some() && path_of(root).is_empty() { Term::Computed(Type::Any) } else { term }
    }

    /// The same for an index.
    pub fn key(&mut self, key: &'a Expr) -> Term<'a> {
        match self.term(key) {
            plain @ (Term::Scalar(_) | Term::Variable(_)) => plain,
            other if self.every.is_some() => {
                self.locals.fit(&other, &Type::Any);
                Term::Wildcard
            }
            other => other,
        }
    }

    /// The type of the rule that a reference leads into, and how many of the reference's keys lie within that rule.
    fn rule(&mut self, reference: &Expr) -> (Type, usize) {
        let path = self.scope.absolute(path_of(reference));
        let constant = path.iter().take_while(|key| key.is_some()).count();
        let mut prefixes = (1..=constant).map(|length| (dotted(&path[..length]), path.len() - length));
        let found = prefixes.find(|(name, _)| self.rules.definitions.contains_key(name));
        // Where an import leads into a rule, the keys that it holds are not in the reference.
        let Some((name, keys_left)) = found.filter(|(_, left)| *left < path_of(reference).len()) else {
            return (Type::Any, path.len());
        };
        match self.rules.signature(&name) {
            Some((parameters, result)) if parameters.is_empty() => (result, keys_left),
            Some(_) => {
                self.fail(reference.span(), format!("function {name} used as reference, not called"));
                (Type::Any, keys_left)
            }
            None => (Type::Any, keys_left),
        }
    }

    /// The type of a term that is indexed or iterated over. A parameter that is first used so may be anything.
    pub fn collection(&mut self, term: &Term<'a>) -> Type {
        self.locals.read(term);
        self.locals.known(term).unwrap_or_else(|| {
            self.locals.fit(term, &Type::Any);
            self.locals.type_of(term)
        })
    }

    /// The type of `collection[key]`.
    pub fn index(&mut self, collection: &Type, key: &Term<'a>, span: &Span) -> Type {
        let found = match key {
            Term::Scalar(key) => collection.at(key),
            _ => collection.entries().filter(|(keys, _)| self.locals.fit(key, keys)).map(|(_, values)| values),
        };
        found.unwrap_or_else(|| {
            let message = match key {
                Term::Scalar(key) => format!("undefined ref: {collection} has no key {key}"),
                _ => format!("undefined ref: {collection} has no key of type {}", self.locals.type_of(key)),
            };
            self.fail(span, message);
            Type::Any
        })
    }
}

fn arithmetic(op: &ArithOp) -> &'static str {
    match op {
        ArithOp::Add => "plus",
        ArithOp::Sub => "minus",
        ArithOp::Mul => "mul",
        ArithOp::Div => "div",
        ArithOp::Mod => "rem",
    }
}
