//! Compiles terms. A reference that iterates leaves a loop in the steps, and constants are folded.
//!
//! Recursion is bounded by the parser's limit on depth.

use std::collections::VecDeque;
use std::sync::OnceLock;

use podfate_data::{Map, Text, Value};
use regorus::unstable::{BinOp, Expr, Query, Ref};

use super::code::{Call, Form, Key, Loop, Pattern, Search, Step, Term};
use super::rules::Head;
use super::shortcuts;
use super::statements::parts;
use super::value::Val;
use super::variables::{Builder, Meaning};
use crate::builtins;
use crate::names::{dotted, path_of};

/// A key of a reference, as it is written.
enum Written<'a> {
    Field(Text),
    Term(&'a Expr),
}

impl<'a> Builder<'a, '_> {
    pub fn term(&mut self, term: &'a Expr) -> Option<Term> {
        if let Some(slot) = self.hoisted.get(&std::ptr::from_ref(term)) {
            return Some(Term::Slot(*slot));
        }
        match term {
            Expr::String { .. } | Expr::RawString { .. } => Some(Term::Json(string_of(term)?.into())),
            Expr::Number { value, .. } => Some(match crate::document::of_number(value)? {
                Ok(integer) => i64::try_from(integer).map_or(Term::Big(integer.into()), |it| Term::Json(it.into())),
                Err(float) => Term::Json(float.into()),
            }),
            Expr::Bool { value, .. } => Some(Term::Json((*value.as_bool().ok()?).into())),
            Expr::Null { .. } => Some(Term::Json(Value::Null)),
            Expr::Var { .. } | Expr::RefDot { .. } | Expr::RefBrack { .. } => self.reference(term),
            Expr::Array { .. } => self.collection(Form::Array, term),
            Expr::Set { .. } => self.collection(Form::Set, term),
            Expr::Object { .. } => self.collection(Form::Object, term),
            Expr::ArrayCompr { term, query, .. } => self.comprehension(Form::Array, None, term, query),
            Expr::SetCompr { term, query, .. } => self.comprehension(Form::Set, None, term, query),
            Expr::ObjectCompr { key, value, query, .. } => self.comprehension(Form::Object, Some(key), value, query),
            Expr::Call { fcn, params, .. } => self.call(fcn, params),
            Expr::UnaryExpr { expr, .. } => builtin("__minus", vec![Term::Json(0.into()), self.operand(expr)?]),
            Expr::BoolExpr { op, lhs, rhs, .. } => {
                Some(Term::Compare(op.clone(), Box::new([self.operand(lhs)?, self.operand(rhs)?])))
            }
            Expr::BinExpr { op: BinOp::Union, .. } => builtin("__or", self.operands(term)?),
            Expr::BinExpr { op: BinOp::Intersection, .. } => builtin("__and", self.operands(term)?),
            Expr::ArithExpr { op, .. } => builtin(builtins::arithmetic(op), self.operands(term)?),
            Expr::Membership { key, .. } => builtin(if key.is_some() { "__at" } else { "__in" }, self.operands(term)?),
            Expr::AssignExpr { .. } => None,
        }
    }

    /// A term within another, which is evaluated ahead of a negation.
    fn operand(&mut self, term: &'a Expr) -> Option<Term> {
        let term = self.term(term)?;
        Some(if self.block.is_negated && !term.is_constant() { Term::Slot(self.keep(term)) } else { term })
    }

    fn operands(&mut self, term: &'a Expr) -> Option<Vec<Term>> {
        parts(term).into_iter().map(|part| self.operand(part)).collect()
    }

    fn collection(&mut self, form: Form, term: &'a Expr) -> Option<Term> {
        let parts = self.operands(term)?;
        Some(folded(form, &parts).unwrap_or(Term::Collection(form, parts)))
    }

    fn comprehension(&mut self, form: Form, key: Option<&'a Expr>, value: &'a Expr, query: &'a Query) -> Option<Term> {
        let ((), steps) =
            self.nested(|builder| builder.solutions(Some(query), Head { form, key, value: Some(value) }))?;
        Some(Term::Comprehension(form, steps))
    }

    pub fn call(&mut self, function: &'a Expr, arguments: &'a [Ref<Expr>]) -> Option<Term> {
        let arguments: Vec<Term> = arguments.iter().map(|argument| self.operand(argument)).collect::<Option<_>>()?;
        let Some(name) = self.scope.function(function) else { return builtin(&dotted(&path_of(function)), arguments) };
        let position = self.rules.position(&name, arguments.len())?;
        Some(if arguments.is_empty() { Term::Rule(position) } else { Term::Function(position, arguments) })
    }

    fn reference(&mut self, reference: &'a Expr) -> Option<Term> {
        let (mut root, mut written) = (reference, VecDeque::new());
        while let Expr::RefDot { refr, .. } | Expr::RefBrack { refr, .. } = root {
            written.push_front(match root {
                Expr::RefBrack { index, .. } => {
                    string_of(index).map_or(Written::Term(index), |it| Written::Field(it.into()))
                }
                Expr::RefDot { field, .. } => Written::Field(field.0.text().into()),
                _ => return None,
            });
            root = refr;
        }
        let mut term = match root {
            Expr::Var { span, .. } => match self.meaning(span.text()) {
                Meaning::Bound(slot) => Term::Slot(slot),
                Meaning::Document => self.document(span.text(), &mut written)?,
                Meaning::Free => return None,
            },
            _ => self.operand(root)?,
        };
        let (mut keys, mut iterates) = (Vec::new(), false);
        for key in written {
            match key {
                Written::Field(name) => keys.push(Key::Field(name)),
                Written::Term(key) if self.is_open(key) => {
                    let (key, slot) = (self.pattern(key)?, self.slot());
                    let collection = std::mem::replace(&mut term, Term::Slot(slot)).at(std::mem::take(&mut keys));
                    self.block.steps.push(Step::Each(Loop { collection, key, value: Pattern::Bind(slot) }));
                    iterates = true;
                }
                Written::Term(key) => keys.push(Key::Computed(self.operand(key)?)),
            }
        }
        self.block.loops += usize::from(iterates);
        Some(term.at(keys))
    }

    /// The input, the data or the rule into which `name` and `keys` lead. The keys are left as those within that.
    fn document(&mut self, name: &'a str, keys: &mut VecDeque<Written<'a>>) -> Option<Term> {
        self.documents.insert(name);
        let mut path = self.scope.absolute(vec![Some(name.into())]).into_iter();
        let mut full_name = path.next()??;
        path.rev().try_for_each(|key| key.map(|key| keys.push_front(Written::Field(key.into()))))?;
        match keys.front() {
            _ if full_name == "input" => return Some(Term::Input),
            Some(Written::Field(first)) if !self.rules.package_roots.contains(first.as_str()) => {
                return Some(Term::Data);
            }
            _ => {}
        }
        while !self.rules.has(&full_name) {
            let Some(Written::Field(key)) = keys.pop_front() else { return None };
            full_name = (!key.contains('.')).then(|| format!("{full_name}.{key}"))?;
        }
        self.rules.position(&full_name, 0).map(Term::Rule)
    }
}

pub(super) fn string_of(term: &Expr) -> Option<&str> {
    let (Expr::String { value, .. } | Expr::RawString { value, .. }) = term else { return None };
    value.as_string().ok().map(AsRef::as_ref)
}

fn builtin(name: &str, mut arguments: Vec<Term>) -> Option<Term> {
    let builtin = builtins::find(name).filter(|builtin| usize::from(builtin.arity) == arguments.len())?;
    if let ("regex.match" | "re_match", [Term::Json(Value::Str(pattern)), _]) = (name, arguments.as_slice()) {
        let (pattern, regex) = (pattern.clone(), OnceLock::new());
        return Some(Term::Matches(Box::new(Search { pattern, regex, subject: arguments.pop()? })));
    }
    Some(Term::Builtin(Box::new(Call { builtin, shortcut: shortcuts::find(name), arguments })))
}

/// A collection of JSON constants, as one constant.
fn folded(form: Form, parts: &[Term]) -> Option<Term> {
    let json = |part: &Term| if let Term::Json(value) = part { Some(value.clone()) } else { None };
    let mut parts: Vec<Value> = parts.iter().map(json).collect::<Option<_>>()?;
    match form {
        Form::Set => {
            parts.sort_by(|a, b| Val::from(a).cmp(&Val::from(b)));
            parts.dedup_by(|a, b| Val::from(&*a) == Val::from(&*b));
            Some(Term::Members(parts))
        }
        Form::Object => {
            let (fields, _) = parts.as_chunks();
            let map: Map = fields.iter().map(|[key, value]| Some((key.as_str()?, value))).collect::<Option<_>>()?;
            (map.len() == fields.len()).then(|| Term::Json(map.into()))
        }
        Form::Array | Form::Single => Some(Term::Json(parts.into())),
    }
}
