//! Moves the work of a rule's head into its bodies.
//!
//! In OPA an undefined head term fails one solution of one body. In regorus it discards the solutions before it, and
//! skips the `else`.

use regorus::unstable::{Expr, Query, Ref, RuleBody, RuleHead, Span};

use super::patterns;
use super::safety::Mentions;
use super::terms::Hoist;
use super::writer::Writer;

impl Writer<'_> {
    pub fn rule(&mut self, span: &Span, head: &RuleHead, bodies: &[RuleBody]) {
        let first = if let RuleHead::Func { args, .. } = head { self.parameters(args) } else { Vec::new() };
        let mut last = Vec::new();
        for term in head_terms(head) {
            self.move_to(term, &mut last);
        }
        if bodies.is_empty() {
            return self.add_body(span, &[first, last].concat());
        }
        for body in bodies {
            body.assign.iter().for_each(|assign| self.move_to(&assign.value, &mut last));
            if body.is_else && body.assign.is_none() {
                // regorus would leave a function that has a value undefined here.
                let keyword_end = body.span.start as usize + "else".len();
                self.edits.push((keyword_end..keyword_end, " = true".into()));
            }
            if body.query.stmts.is_empty() {
                self.add_body(&body.span, &[&first[..], &last].concat());
            }
            self.body(&body.query, &first, &last);
            last.clear();
        }
    }

    /// A default value is constant but for its comprehensions, which may read `input` and call builtins.
    pub fn default_value(&mut self, value: &Expr) {
        self.changed = false;
        let text = self.term(value, Hoist::Nothing);
        if self.changed {
            self.replace(value.span(), text);
        }
        self.mentions = Mentions::default();
    }

    /// Statements that match the arguments against the parameters' patterns, where regorus would match more loosely
    /// than OPA.
    fn parameters(&mut self, parameters: &[Ref<Expr>]) -> Vec<String> {
        parameters.iter().for_each(|parameter| self.mentions.may_bind(parameter));
        if !parameters.iter().any(|parameter| patterns::holds_object(parameter)) && !patterns::repeat(parameters) {
            return Vec::new();
        }
        let names: Vec<String> = parameters.iter().map(|_| self.temporary()).collect();
        parameters.iter().zip(&names).for_each(|(parameter, name)| self.replace(parameter.span(), name.clone()));
        self.statements(|writer| {
            let arguments = writer.ahead(&format!("[{}]", names.join(", ")));
            parameters.iter().zip(&names).for_each(|(parameter, name)| writer.require_fit(name, parameter));
            format!("[{}] := {arguments}", writer.list(parameters, Hoist::Nothing))
        })
    }

    fn move_to(&mut self, term: &Expr, statements: &mut Vec<String>) {
        if let Some(name) = self.bind_last(term, statements) {
            self.replace(term.span(), name);
        }
    }

    /// A temporary that further `statements` bind to `term`, unless that is a constant.
    pub fn bind_last(&mut self, term: &Expr, statements: &mut Vec<String>) -> Option<String> {
        use Expr::{Bool, Null, Number, RawString, String};
        if matches!(term, String { .. } | RawString { .. } | Number { .. } | Bool { .. } | Null { .. }) {
            return None;
        }
        let name = self.temporary();
        statements.extend(self.statements(|writer| format!("{name} := {}", writer.term(term, Hoist::Nothing))));
        Some(name)
    }

    fn add_body(&mut self, after: &Span, statements: &[String]) {
        if !statements.is_empty() {
            let keyword = if self.scope.is_v1 { " if" } else { "" };
            self.insert_after(after, format!("{keyword} {{ {} }}", statements.join("; ")));
        }
    }

    fn body(&mut self, query: &Query, first: &[String], last: &[String]) {
        for (index, statement) in query.stmts.iter().enumerate() {
            let first = if index == 0 { first } else { &[] };
            let last = if index + 1 == query.stmts.len() { last } else { &[] };
            self.changed = !first.is_empty() || !last.is_empty();
            let text = [first, &[self.statement(statement)], last].concat().join("; ");
            if self.changed {
                let has_braces = query.span.start != statement.span.start;
                self.replace(&statement.span, if has_braces { text } else { format!("{{ {text} }}") });
            }
        }
    }
}

/// The keys and the value.
fn head_terms(head: &RuleHead) -> Vec<&Ref<Expr>> {
    let (mut name, value) = match head {
        RuleHead::Set { refr, key, .. } => (refr, key.as_ref()),
        RuleHead::Compr { refr, assign, .. } | RuleHead::Func { refr, assign, .. } => {
            (refr, assign.as_ref().map(|assign| &assign.value))
        }
    };
    let mut terms = Vec::from_iter(value);
    while let Expr::RefBrack { refr, .. } | Expr::RefDot { refr, .. } = name.as_ref() {
        if let Expr::RefBrack { index, .. } = name.as_ref() {
            terms.push(index);
        }
        name = refr;
    }
    terms
}
