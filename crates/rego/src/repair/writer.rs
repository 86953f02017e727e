//! The state of one module's rewriting.

use regorus::unstable::{Expr, Module, Rule, RuleHead, Span};

use super::reads::Reads;
use super::safety::{Dependencies, Mentions};
use super::{Edit, Repaired};
use crate::builtins::{self, Builtin};
use crate::names::Scope;
use crate::{Error, ErrorKind};

pub(super) struct Writer<'a> {
    pub scope: &'a Scope<'a>,
    pub found: &'a mut Repaired,
    pub edits: Vec<Edit>,
    /// Whether the rewritten text differs in meaning from the source, and so must replace it.
    pub changed: bool,
    /// Whether the order of loops shows here, as it does in an array comprehension.
    pub keeps_order: bool,
    pub around: Around,
    pub mentions: Mentions,
    pub reads: Reads,
    dependencies: Dependencies,
    temporaries: usize,
    error: Option<Error>,
}

/// What the statement being written needs before and after it.
#[derive(Default)]
pub(super) struct Around {
    pub before: Vec<String>,
    pub after: Vec<String>,
}

pub(super) fn rewrite(module: &Module, scope: &Scope, found: &mut Repaired) -> Result<Vec<Edit>, Error> {
    let mut writer = Writer {
        scope,
        found,
        edits: Vec::new(),
        changed: false,
        keeps_order: false,
        around: Around::default(),
        mentions: Mentions::default(),
        reads: Reads::default(),
        dependencies: Dependencies::default(),
        temporaries: 0,
        error: None,
    };
    for rule in module.policy.iter().filter(|rule| !scope.is_alias(rule)) {
        match rule.as_ref() {
            Rule::Spec { span, head, bodies } => {
                writer.rule(span, head, bodies);
                writer.check_names(head);
            }
            Rule::Default { value, .. } => writer.default_value(value),
        }
        std::mem::take(&mut writer.reads).add_to(&mut writer.found.input_reads, scope);
    }
    if let Some(rule) = writer.dependencies.cycle().cloned() {
        writer.fail(ErrorKind::Invalid, &rule, format!("rule {} is recursive", rule.text()));
    }
    writer.error.map_or(Ok(writer.edits), Err)
}

impl Writer<'_> {
    fn check_names(&mut self, head: &RuleHead) {
        let mentions = std::mem::take(&mut self.mentions);
        let is_known = |name: &str| self.scope.is_document(name) || builtins::find(name).is_some();
        if let Some(name) = mentions.free().find(|name| !is_known(name.text())) {
            self.fail(ErrorKind::Invalid, name, format!("var {} is unsafe", name.text()));
        }
        let (RuleHead::Set { refr, .. } | RuleHead::Compr { refr, .. } | RuleHead::Func { refr, .. }) = head;
        if let Expr::Var { span, .. } = refr.as_ref() {
            self.dependencies.add(span, &mentions);
        }
    }

    /// The statement that `write` returns, with the statements that must come before and after it.
    pub fn statements(&mut self, write: impl FnOnce(&mut Self) -> String) -> Vec<String> {
        let outer = std::mem::take(&mut self.around);
        let text = write(self);
        let Around { before, after } = std::mem::replace(&mut self.around, outer);
        [before, vec![text], after].concat()
    }

    pub fn temporary(&mut self) -> String {
        self.temporaries += 1;
        self.changed = true;
        format!("__{}", self.temporaries)
    }

    /// A temporary that is bound to `term` before the statement being written.
    pub fn ahead(&mut self, term: &str) -> String {
        let name = self.temporary();
        self.around.before.push(format!("{name} := {term}"));
        name
    }

    /// A call of one of the builtins that only repaired code uses.
    pub fn helper(&mut self, name: &str, arguments: &str) -> String {
        self.changed = true;
        builtins::find(name).into_iter().for_each(|builtin| self.require(builtin));
        format!("{name}({arguments})")
    }

    pub fn require(&mut self, builtin: Builtin) {
        if !self.found.builtins.iter().any(|known| known.name == builtin.name) {
            self.found.builtins.push(builtin);
        }
    }

    pub fn fail(&mut self, kind: ErrorKind, at: &Span, message: impl Into<String>) {
        self.error.get_or_insert(Error::new(kind, self.scope.module, at.line, message));
    }

    pub fn replace(&mut self, span: &Span, text: String) {
        self.edits.push((extent(span), text));
    }

    pub fn insert_after(&mut self, span: &Span, text: String) {
        let end = extent(span).end;
        self.edits.push((end..end, text));
    }
}

/// regorus leaves the quotes out of a span that starts or ends with a string.
fn extent(span: &Span) -> std::ops::Range<usize> {
    let source = span.source.contents().as_bytes();
    let is_quote = |at: usize| usize::from(matches!(source.get(at), Some(b'"' | b'`')));
    let (start, end) = (span.start as usize, span.end as usize);
    start - start.checked_sub(1).map_or(0, is_quote)..end + is_quote(end)
}
