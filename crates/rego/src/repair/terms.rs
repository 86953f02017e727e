//! Rewrites terms. Arithmetic, set operators and `in` become builtins, which are undefined where regorus's would fail.
//!
//! Recursion is bounded by the parser's limit on depth.

use regorus::Value;
use regorus::unstable::{BinOp, BoolOp, Expr, Query, Ref};

use super::patterns;
use super::writer::Writer;
use crate::names::{dotted, path_of};
use crate::{DataRead, ErrorKind, builtins};

/// Which parts of a term are hoisted: bound to temporaries before the statement that holds them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hoist {
    Nothing,
    /// The term is negated itself, or is a side of a negated equality: only what is inside it is hoisted.
    Inside,
    /// The term is hoisted too, unless it cannot be undefined.
    All,
}

impl Hoist {
    pub fn inner(self) -> Hoist {
        if self == Hoist::Nothing { Hoist::Nothing } else { Hoist::All }
    }
}

impl Writer<'_> {
    pub fn comparison(&mut self, op: &BoolOp, left: &Expr, right: &Expr, hoist: Hoist) -> String {
        let (op, builtin) = match op {
            BoolOp::Lt => ("<", Some("__lt")),
            BoolOp::Le => ("<=", Some("__lte")),
            BoolOp::Eq => ("==", None),
            BoolOp::Ge => (">=", Some("__gte")),
            BoolOp::Gt => (">", Some("__gt")),
            BoolOp::Ne => ("!=", None),
        };
        // regorus has sets before objects, which cannot show in a comparison with a number.
        let has_number = matches!(left, Expr::Number { .. }) || matches!(right, Expr::Number { .. });
        let (left, right) = (self.term(left, hoist), self.term(right, hoist));
        match builtin {
            Some(builtin) if !has_number => self.helper(builtin, &format!("{left}, {right}")),
            _ => format!("{left} {op} {right}"),
        }
    }

    /// A term within an expression, or the temporary that holds it.
    pub fn term(&mut self, term: &Expr, hoist: Hoist) -> String {
        let goes_ahead = match term {
            Expr::Call { .. }
            | Expr::BinExpr { .. }
            | Expr::BoolExpr { .. }
            | Expr::ArithExpr { .. }
            | Expr::Membership { .. } => hoist != Hoist::Nothing,
            Expr::RefDot { .. } | Expr::RefBrack { .. } => hoist == Hoist::All,
            Expr::Var { span, .. } => hoist == Hoist::All && self.scope.is_document(span.text()),
            _ => false,
        };
        if !goes_ahead {
            return self.bare_term(term, hoist);
        }
        let text = self.bare_term(term, Hoist::Nothing);
        self.ahead(&text)
    }

    pub fn bare_term(&mut self, term: &Expr, hoist: Hoist) -> String {
        let inner = hoist.inner();
        match term {
            Expr::String { value, .. } | Expr::RawString { value, .. } => quoted(value),
            Expr::Number { span, .. } | Expr::Bool { span, .. } | Expr::Null { span, .. } => span.text().into(),
            Expr::Var { .. } | Expr::RefDot { .. } | Expr::RefBrack { .. } => {
                self.note_read(term);
                self.reference(term, inner)
            }
            Expr::Array { items, .. } => format!("[{}]", self.list(items, inner)),
            Expr::Set { items, .. } if items.is_empty() => "set()".into(),
            Expr::Set { items, .. } => format!("{{{}}}", self.list(items, inner)),
            Expr::Object { fields, .. } => {
                let fields: Vec<_> = fields.iter().map(|(_, key, value)| self.field(key, value, inner)).collect();
                format!("{{{}}}", fields.join(", "))
            }
            Expr::ArrayCompr { term, query, .. } => format!("[{}]", self.comprehension(&[term], query, true)),
            Expr::SetCompr { term, query, .. } => format!("{{{}}}", self.comprehension(&[term], query, false)),
            Expr::ObjectCompr { key, value, query, .. } => {
                format!("{{{}}}", self.comprehension(&[key, value], query, false))
            }
            Expr::Call { fcn, params, .. } => self.call(fcn, params, hoist),
            Expr::UnaryExpr { expr, .. } => {
                let operands = format!("0, {}", self.term(expr, inner));
                self.helper("__minus", &operands)
            }
            // `[a < b][0]` groups as parentheses would, and is safe at the start of a statement.
            Expr::BoolExpr { op, lhs, rhs, .. } => format!("[{}][0]", self.comparison(op, lhs, rhs, inner)),
            Expr::AssignExpr { .. } => self.expression(term, hoist),
            Expr::BinExpr { op: BinOp::Union, lhs, rhs, .. } => self.operator("__or", [lhs, rhs], inner),
            Expr::BinExpr { op: BinOp::Intersection, lhs, rhs, .. } => self.operator("__and", [lhs, rhs], inner),
            Expr::ArithExpr { op, lhs, rhs, .. } => self.operator(builtins::arithmetic(op), [lhs, rhs], inner),
            Expr::Membership { key: None, value, collection, .. } => self.operator("__in", [value, collection], inner),
            Expr::Membership { key: Some(key), value, collection, .. } => {
                self.operator("__at", [key, value, collection], inner)
            }
        }
    }

    fn comprehension(&mut self, head: &[&Ref<Expr>], query: &Query, keeps_order: bool) -> String {
        let outer = std::mem::replace(&mut self.keeps_order, keeps_order);
        let mut statements = vec![self.query(query)];
        let head = head.iter().map(|term| match term.as_ref() {
            Expr::Var { .. } => self.bare_term(term, Hoist::Nothing),
            _ => self.bind_last(term, &mut statements).unwrap_or_else(|| self.bare_term(term, Hoist::Nothing)),
        });
        let head = head.collect::<Vec<_>>().join(": ");
        self.keeps_order = outer;
        format!("{head} | {}", statements.join("; "))
    }

    /// `text`, which is that of `collection`, with a check of the order in which a loop meets its parts, where that shows.
    pub fn looped(&mut self, collection: &Expr, text: String) -> String {
        let path = self.scope.resolve(path_of(collection));
        // Packages and the inventory have strings for keys.
        let is_named = |at: usize, name: &str| path.get(at).is_some_and(|key| key.as_deref() == Some(name));
        let is_plain = is_named(0, "data") && (path.len() < 3 || is_named(1, "inventory"));
        if self.keeps_order && !is_plain { self.helper("__looped", &text) } else { text }
    }

    fn reference(&mut self, reference: &Expr, keys: Hoist) -> String {
        match reference {
            Expr::Var { span, .. } => {
                self.mentions.read.push(span.clone());
                span.text().into()
            }
            Expr::RefDot { refr, field, .. } => format!("{}.{}", self.reference(refr, keys), field.0.text()),
            Expr::RefBrack { refr, index, .. } if keys == Hoist::Nothing && patterns::holds_object(index) => {
                let collection = self.reference(refr, keys);
                format!("{}[{}]", self.looped(refr, collection), self.matched_after(index, "="))
            }
            Expr::RefBrack { refr, index, .. } => {
                if keys == Hoist::Nothing {
                    self.mentions.may_bind(index);
                }
                let mut collection = self.reference(refr, keys);
                if keys == Hoist::Nothing && matches!(**index, Expr::Var { .. } | Expr::Array { .. }) {
                    collection = self.looped(refr, collection);
                }
                format!("{collection}[{}]", self.key(index, keys))
            }
            _ => self.term(reference, keys),
        }
    }

    /// What stands in a reference's brackets, with a check that it is no whole float, if it can be one.
    fn key(&mut self, key: &Expr, hoist: Hoist) -> String {
        let text = self.term(key, hoist);
        match key {
            _ if patterns::is_wildcard(key) => text,
            // The reference itself may bind the variable.
            Expr::Var { .. } if hoist == Hoist::Nothing => {
                let check = self.helper("__is_key", &text);
                self.around.after.push(check);
                text
            }
            Expr::Number { .. } if !text.contains('.') => text,
            Expr::Number { .. }
            | Expr::Var { .. }
            | Expr::Call { .. }
            | Expr::RefDot { .. }
            | Expr::RefBrack { .. } => self.helper("__key", &text),
            _ => text,
        }
    }

    fn field(&mut self, key: &Expr, value: &Expr, hoist: Hoist) -> String {
        format!("{}: {}", self.term(key, hoist), self.term(value, hoist))
    }

    pub fn list<'e>(&mut self, terms: impl IntoIterator<Item = &'e Ref<Expr>>, hoist: Hoist) -> String {
        terms.into_iter().map(|term| self.term(term, hoist)).collect::<Vec<_>>().join(", ")
    }

    fn operator<const N: usize>(&mut self, name: &str, operands: [&Ref<Expr>; N], hoist: Hoist) -> String {
        let operands = self.list(operands, hoist);
        self.helper(name, &operands)
    }

    pub fn call(&mut self, function: &Expr, arguments: &[Ref<Expr>], hoist: Hoist) -> String {
        if let Err((kind, message)) = self.check_call(function, arguments.len()) {
            self.fail(kind, function.span(), message);
        }
        let name = dotted(&path_of(function));
        self.mentions.called.push(name.clone());
        format!("{name}({})", self.list(arguments, hoist.inner()))
    }

    /// regorus would notice a bad call only on reaching it; OPA refuses the policy.
    fn check_call(&mut self, function: &Expr, given: usize) -> Result<(), (ErrorKind, String)> {
        let name = dotted(&path_of(function));
        let arity = match (self.scope.arity(function), builtins::find(&name)) {
            (Some(arity), _) => arity,
            (None, Some(_)) if self.scope.is_v1 && builtins::is_deprecated(&name) => {
                return Err((ErrorKind::Invalid, format!("deprecated built-in function calls in expression: {name}")));
            }
            (None, Some(builtin)) => {
                self.require(builtin);
                builtin.arity.into()
            }
            (None, None) if builtins::may_exist(&name) => {
                return Err((ErrorKind::Unsupported, format!("the builtin {name} is not evaluated")));
            }
            (None, None) => return Err((ErrorKind::Invalid, format!("undefined function {name}"))),
        };
        if given != arity {
            return Err((ErrorKind::Invalid, format!("{name}: arity mismatch: have {given}, want {arity}")));
        }
        Ok(())
    }

    fn note_read(&mut self, reference: &Expr) {
        self.reads.mention(reference);
        let mut path = self.scope.resolve(path_of(reference)).into_iter();
        if path.next().flatten().is_some_and(|root| root == "data") {
            let line = reference.span().line;
            self.found.data_reads.push(DataRead { module: self.scope.module, line, path: path.collect() });
        }
    }
}

fn quoted(string: &Value) -> String {
    serde_json::Value::from(string.as_string().map_or("", |text| text)).to_string()
}
