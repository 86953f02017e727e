//! The variables of one rule body, and the types that they get from the terms that they are matched with.

use std::collections::BTreeMap;

use regorus::Value;
use regorus::unstable::Span;

use super::types::Type;

/// A term whose references and calls are replaced by their types. Variables stay, since they may have no type yet.
#[derive(Clone)]
pub enum Term<'a> {
    Scalar(&'a Value),
    Computed(Type),
    Variable(&'a str),
    Wildcard,
    Array(Vec<Term<'a>>),
    Set(Vec<Term<'a>>),
    Object(Vec<(Term<'a>, Term<'a>)>),
}

/// How a variable came into its scope.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Parameter,
    /// By `:=` or `some ... in`.
    Assigned,
    /// By `some` or `every`.
    Declared,
    /// By being mentioned.
    Implicit,
    /// It is no variable, but a rule or an import that the scope has read, and so may not hide any more.
    Document,
}

#[derive(Clone)]
struct Local<'a> {
    origin: Origin,
    /// The declaration by `some` or `every`, until the variable is used.
    unused: Option<&'a Span>,
    /// `None` until something binds the variable, or uses the parameter.
    inferred: Option<Type>,
}

#[derive(Default)]
pub struct Locals<'a> {
    /// The rule's own scope, then one for each comprehension or `every` around the current statement.
    scopes: Vec<BTreeMap<&'a str, Local<'a>>>,
    /// Whether variables are typed `any` from here on, because OPA may check the statements in another order.
    pub is_unsure: bool,
}

impl<'a> Locals<'a> {
    pub fn enter(&mut self) {
        self.scopes.push(BTreeMap::new());
    }

    /// Returns a variable of the scope that was declared and never used.
    pub fn leave(&mut self) -> Option<&'a Span> {
        self.scopes.pop()?.values().find_map(|local| local.unused)
    }

    /// Returns the origin of the variable that the innermost scope already has under this name.
    pub fn declare(&mut self, name: &'a Span, origin: Origin) -> Option<Origin> {
        let local = Local { origin, unused: (origin == Origin::Declared).then_some(name), inferred: None };
        Some(self.scopes.last_mut()?.insert(name.text(), local)?.origin)
    }

    /// Notes a use of `name`, and returns whether it is a variable.
    pub fn mention(&mut self, name: &str) -> bool {
        self.find_mut(name).filter(|local| local.origin != Origin::Document).map(|local| local.unused = None).is_some()
    }

    fn find(&self, name: &str) -> Option<&Local<'a>> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    fn find_mut(&mut self, name: &str) -> Option<&mut Local<'a>> {
        self.scopes.iter_mut().rev().find_map(|scope| scope.get_mut(name))
    }

    /// A variable of the rule's own scope that no statement has bound.
    pub fn never_bound(&self) -> Option<&'a str> {
        let is_unbound = |local: &Local| local.origin == Origin::Implicit && local.inferred.is_none();
        self.scopes.first()?.iter().find(|(_, local)| is_unbound(local)).map(|(name, _)| *name)
    }

    /// Gives up on inferring the parameters that have no type yet.
    pub fn settle_parameters(&mut self) {
        let parameters = self.scopes.iter_mut().flatten().filter(|(_, local)| local.origin == Origin::Parameter);
        parameters.for_each(|(_, local)| _ = local.inferred.get_or_insert(Type::Any));
    }

    /// Whether the term holds a variable that no earlier statement has bound.
    pub fn is_unbound(&self, term: &Term) -> bool {
        match term {
            Term::Variable(name) => {
                self.find(name).is_none_or(|local| local.inferred.is_none() && local.origin != Origin::Parameter)
            }
            Term::Wildcard => true,
            _ => term.parts().any(|part| self.is_unbound(part)),
        }
    }

    /// Notes that a statement needs the term's value. OPA moves the statement after one that binds its variables.
    pub fn read(&mut self, term: &Term) {
        self.is_unsure |= self.is_unbound(term);
    }

    /// The term's type, if every variable in it has one.
    pub fn known(&self, term: &Term) -> Option<Type> {
        self.type_with(term, None)
    }

    /// The term's type, with `any` for the variables that have none.
    pub fn type_of(&self, term: &Term) -> Type {
        self.type_with(term, Some(&Type::Any)).unwrap_or(Type::Any)
    }

    fn type_with(&self, term: &Term, untyped: Option<&Type>) -> Option<Type> {
        let of = |term| self.type_with(term, untyped);
        let all =
            |terms: &'_ [Term]| terms.iter().map(|term| self.type_with(term, untyped)).collect::<Option<Vec<_>>>();
        let found = match term {
            Term::Scalar(value) => Type::of_scalar(value),
            Term::Computed(computed) => computed.clone(),
            Term::Variable(name) => self.find(name).and_then(|local| local.inferred.as_ref()).or(untyped)?.clone(),
            Term::Wildcard => untyped?.clone(),
            Term::Array(items) if items.is_empty() => Type::array(Type::Any),
            Term::Array(items) => Type::Tuple(all(items)?),
            Term::Set(members) => Type::set(Type::union(all(members)?).unwrap_or(Type::Any)),
            Term::Object(entries) if entries.is_empty() => Type::object(Type::Any, Type::Any),
            Term::Object(entries) => {
                let (mut fields, mut keys, mut values) = (BTreeMap::new(), Vec::new(), Vec::new());
                for (key, value) in entries {
                    if let Term::Scalar(key) = key {
                        fields.insert((*key).clone(), of(value)?);
                    } else {
                        keys.push(of(key)?);
                        values.push(of(value)?);
                    }
                }
                Type::Object(fields, Type::union(keys).zip(Type::union(values)).map(Box::new))
            }
        };
        Some(found.bounded())
    }

    /// Whether the term can have the type `wanted`. Its variables that had no type take theirs from `wanted`.
    pub fn fit(&mut self, term: &Term<'a>, wanted: &Type) -> bool {
        self.fit_within(term, wanted, false)
    }

    /// Where a literal collection meets a choice of types, OPA checks only its constants, and adds each choice to the
    /// types of its variables.
    fn fit_within(&mut self, term: &Term<'a>, wanted: &Type, is_choice: bool) -> bool {
        match (term, wanted) {
            (Term::Variable(name), _) if is_choice || self.known(term).is_none() => {
                match self.find_mut(name).and_then(|local| local.inferred.as_mut()) {
                    Some(inferred) => *inferred = inferred.clone().or(wanted.clone()).bounded(),
                    None => self.infer(name, wanted.clone()),
                }
                true
            }
            (Term::Computed(_), _) if is_choice => true,
            (Term::Scalar(_) | Term::Computed(_) | Term::Variable(_) | Term::Wildcard, _) => {
                self.type_of(term).overlaps(wanted)
            }
            (_, Type::Any) => term.parts().all(|part| self.fit_within(part, wanted, true)),
            (_, Type::Union(choices)) => choices.iter().filter(|one| self.fit_within(term, one, true)).count() > 0,
            (Term::Array(items), Type::Tuple(each)) => {
                items.len() == each.len()
                    && items.iter().zip(each).all(|(item, wanted)| self.fit_within(item, wanted, is_choice))
            }
            (Term::Array(items), Type::Array(each)) | (Term::Set(items), Type::Set(each)) => {
                items.iter().all(|item| self.fit_within(item, each, is_choice))
            }
            (Term::Object(entries), Type::Object(fields, others)) => {
                (others.is_some() || entries.len() == fields.len())
                    && entries.iter().all(|(key, value)| {
                        let wanted = if let Term::Scalar(key) = key { wanted.at(key) } else { Some(Type::Any) };
                        wanted.is_some_and(|wanted| self.fit_within(value, &wanted, is_choice))
                    })
            }
            _ => false,
        }
    }

    /// What a comprehension infers of a variable from outside holds only within it.
    fn infer(&mut self, name: &'a str, inferred: Type) {
        let Some(local) = self.find(name).cloned() else { return };
        // A later statement outside the comprehension may bind an undeclared variable, and OPA would check that first.
        let may_be_outer = self.scopes.len() > 1 && local.origin == Origin::Implicit;
        let inferred = Some(if self.is_unsure || may_be_outer { Type::Any } else { inferred });
        if let Some(scope) = self.scopes.last_mut() {
            scope.entry(name).or_insert(Local { origin: Origin::Implicit, ..local }).inferred = inferred;
        }
    }
}

impl<'a> Term<'a> {
    /// The terms directly inside a literal collection.
    fn parts(&self) -> impl Iterator<Item = &Term<'a>> {
        let (items, entries) = match self {
            Term::Array(items) | Term::Set(items) => (&items[..], &[][..]),
            Term::Object(entries) => (&[][..], &entries[..]),
            _ => (&[][..], &[][..]),
        };
        items.iter().chain(entries.iter().flat_map(|(key, value)| [key, value]))
    }
}
