//! The compiled form of rules: every name is resolved, and every loop is a step of its own.

use std::sync::OnceLock;

use podfate_data::{Text, Value};
use podfate_re2::Regex;
use regorus::unstable::BoolOp;

use super::shortcuts::Shortcut;
use crate::builtins::Builtin;

/// The position of a variable among those of its rule.
pub(super) type Slot = usize;

/// All definitions of a rule or a function.
pub(super) struct Rule {
    pub form: Form,
    /// Each is a body and its `else` bodies.
    pub definitions: Vec<Vec<Body>>,
    pub default: Option<Body>,
    pub slots: usize,
}

/// What is made of the values that steps yield.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// They must all be equal.
    Single,
    Array,
    Set,
    /// They are keys and values in turn.
    Object,
}

pub(super) struct Body {
    pub parameters: Vec<Pattern>,
    pub steps: Vec<Step>,
}

/// A step that does not hold goes back to the last loop.
pub(super) enum Step {
    /// The term is defined and not false.
    Test(Term),
    Not(Term),
    Match(Pattern, Term),
    /// Runs the following steps for each entry that matches.
    Each(Loop),
    /// These steps reach their `Done` for each entry.
    Every(Loop, Vec<Step>),
    Yield(Term),
    YieldField(Term, Term),
    /// No further solution is sought.
    Done,
}

pub(super) struct Loop {
    pub collection: Term,
    pub key: Pattern,
    pub value: Pattern,
}

pub(super) enum Pattern {
    Any,
    Bind(Slot),
    Equal(Term),
    Array(Vec<Pattern>),
    /// With distinct keys.
    Object(Vec<(Text, Pattern)>),
}

/// A term has one value, or none.
pub(super) enum Term {
    Json(Value),
    /// A constant set, in order.
    Members(Vec<Value>),
    /// An integer of more than 64 bits.
    Big(Box<i128>),
    Slot(Slot),
    Input,
    Data,
    /// By its position in the program.
    Rule(usize),
    Path(Box<Term>, Vec<Key>),
    Collection(Form, Vec<Term>),
    Comprehension(Form, Vec<Step>),
    Compare(BoolOp, Box<[Term; 2]>),
    Function(usize, Vec<Term>),
    Builtin(Box<Call>),
    Matches(Box<Search>),
}

pub(super) enum Key {
    Field(Text),
    Computed(Term),
}

pub(super) struct Call {
    pub builtin: Builtin,
    pub shortcut: Option<Shortcut>,
    pub arguments: Vec<Term>,
}

/// `regex.match` with a constant pattern, which is compiled when it is first needed.
pub(super) struct Search {
    pub pattern: Text,
    pub regex: OnceLock<Option<Regex>>,
    pub subject: Term,
}

impl Term {
    pub fn is_constant(&self) -> bool {
        matches!(self, Term::Json(_) | Term::Members(_) | Term::Big(_))
    }

    /// What lies at `keys` below it.
    pub fn at(self, keys: Vec<Key>) -> Term {
        if keys.is_empty() { self } else { Term::Path(Box::new(self), keys) }
    }
}
