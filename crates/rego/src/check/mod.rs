//! Refuses the modules that OPA's compiler refuses for their types and declarations. regorus checks neither, and would
//! evaluate such a rule as one that does not hold.
//!
//! The errors are those of the stages `RewriteLocalVars`, `CheckRuleConflicts` and `CheckTypes` (OPA's
//! v1/ast/compile.go and check.go). Where podfate cannot be sure of the type that OPA infers it takes `any`, so it may
//! miss an error, but does not invent one.

mod body;
mod locals;
mod signatures;
mod terms;
mod types;

use std::collections::BTreeMap;

use regorus::unstable::{Expr, Module, Query, Ref, Rule, RuleHead, Span};

use self::body::Body;
use self::signatures::Signature;
use self::types::Type;
use crate::names::{Scope, dotted, path_of};
use crate::{Error, ErrorKind};

/// A rule that is reached through more nested terms than this counts as `any` there, which bounds the stack.
const DEEPEST: usize = 64;

/// What a rule's head defines.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Complete,
    Set,
    Object,
    Function(usize),
    /// A part of a document, as `a.b[c]` is. Its body is checked, but its type is not inferred.
    Nested,
}

/// One body of a rule, with the terms of the head that it produces.
#[derive(Clone, Copy)]
struct Definition<'a> {
    scope: &'a Scope<'a>,
    span: &'a Span,
    form: Form,
    is_default: bool,
    parameters: &'a [Ref<Expr>],
    name: &'a Expr,
    /// `None` stands for `true`.
    value: Option<&'a Expr>,
    query: Option<&'a Query>,
}

/// The rules of all modules, by full name, such as `data.lib.f`.
struct Rules<'a> {
    definitions: BTreeMap<String, Vec<Definition<'a>>>,
    /// Of the rules that are checked. One that is no function has no parameters.
    signatures: BTreeMap<String, Option<Signature>>,
    /// The rules that are being checked, each of which needs the next, and whether they are defined in parts.
    pending: Vec<(String, bool)>,
    depth: usize,
    error: Option<Error>,
}

pub(crate) fn check(modules: &[Module], scopes: &[Scope]) -> Result<(), Error> {
    let mut rules =
        Rules { definitions: BTreeMap::new(), signatures: BTreeMap::new(), pending: Vec::new(), depth: 0, error: None };
    for (module, scope) in modules.iter().zip(scopes) {
        module.policy.iter().for_each(|rule| rules.add(rule, scope));
    }
    for name in rules.definitions.keys().cloned().collect::<Vec<_>>() {
        rules.signature(&name);
    }
    rules.error.map_or(Ok(()), Err)
}

impl<'a> Rules<'a> {
    fn add(&mut self, rule: &'a Rule, scope: &'a Scope) {
        let (name, parameters, value, bodies) = match rule {
            Rule::Default { refr, args, value, .. } => (refr, &args[..], Some(value), &[][..]),
            Rule::Spec { head, bodies, .. } => match head {
                RuleHead::Set { refr, key, .. } => (refr, &[][..], key.as_ref(), &bodies[..]),
                RuleHead::Compr { refr, assign, .. } => (refr, &[][..], assign.as_ref().map(|a| &a.value), &bodies[..]),
                RuleHead::Func { refr, args, assign, .. } => {
                    (refr, &args[..], assign.as_ref().map(|a| &a.value), &bodies[..])
                }
            },
        };
        let path = path_of(name);
        let has_variable_key = matches!(&**name, Expr::RefBrack { index, .. } if !path_of(index).is_empty());
        let form = match (rule, path.as_slice()) {
            _ if !parameters.is_empty() => Form::Function(parameters.len()),
            (Rule::Spec { head: RuleHead::Set { key: Some(_), .. }, .. }, [_]) => Form::Set,
            (_, [_]) => Form::Complete,
            (Rule::Spec { head: RuleHead::Compr { .. }, .. }, [_, None]) if has_variable_key => Form::Object,
            _ => Form::Nested,
        };
        let (span, is_default, value) = (rule.span(), matches!(rule, Rule::Default { .. }), value.map(AsRef::as_ref));
        let first = Definition { scope, span, form, is_default, parameters, name, value, query: None };
        let named = if parameters.is_empty() { path.get(..1).unwrap_or_default() } else { &path };
        let full_name = format!("data.{}.{}", scope.package, dotted(named));

        let earlier = self.definitions.get(&full_name).map_or(&[][..], Vec::as_slice);
        let is_whole = |other: &&Definition| ![form, other.form].contains(&Form::Nested);
        if earlier.iter().find(is_whole).is_some_and(|other| other.form != form) {
            self.fail(scope, span, format!("conflicting rules {full_name} found"));
        } else if is_default && earlier.iter().filter(is_whole).any(|other| other.is_default) {
            self.fail(scope, span, format!("multiple default rules {full_name} found"));
        }
        let definitions = self.definitions.entry(full_name).or_default();
        definitions.extend(bodies.is_empty().then_some(first));
        definitions.extend(bodies.iter().map(|body| {
            let own = body.assign.as_ref().map(|assign| assign.value.as_ref());
            Definition { value: if body.is_else { own } else { own.or(value) }, query: Some(&body.query), ..first }
        }));
    }

    /// Checks a rule on first use. Its types are those of all its definitions together.
    fn signature(&mut self, name: &str) -> Option<Signature> {
        if let Some(known) = self.signatures.get(name) {
            return known.clone();
        }
        let definitions = self.definitions.get(name).filter(|_| self.depth + self.pending.len() < DEEPEST)?.clone();
        if let Some(start) = self.pending.iter().position(|(pending, _)| pending == name) {
            // One part of a document may well read another.
            if self.pending.iter().skip(start).all(|(_, is_nested)| !is_nested) {
                let Definition { scope, span, .. } = definitions.first()?;
                self.fail(scope, span, format!("rule {name} is recursive"));
            }
            return None;
        }
        let is_nested = definitions.iter().any(|definition| definition.form == Form::Nested);
        self.pending.push((name.into(), is_nested));
        let each = definitions.iter().map(|definition| Body::check(self, definition));
        let signature = each.reduce(|(parameters, result), (more, other)| {
            let parameters = parameters.into_iter().zip(more).map(|(a, b)| a.or(b).bounded());
            (parameters.collect(), merged(result, other).bounded())
        });
        self.pending.pop();
        let signature = signature.filter(|_| !is_nested);
        self.signatures.insert(name.into(), signature.clone());
        signature
    }

    fn fail(&mut self, scope: &Scope, at: &Span, message: String) {
        self.error.get_or_insert(Error::new(ErrorKind::Invalid, scope.module, at.line, message));
    }
}

/// The definitions of a set or an object add up to one collection. Those of any other rule are alternatives.
fn merged(first: Type, second: Type) -> Type {
    match (first, second) {
        (Type::Set(a), Type::Set(b)) => Type::set(a.or(*b)),
        (Type::Object(a, Some(more_a)), Type::Object(b, Some(more_b))) if a.is_empty() && b.is_empty() => {
            Type::object(more_a.0.or(more_b.0), merged(more_a.1, more_b.1))
        }
        (first, second) => first.or(second),
    }
}
