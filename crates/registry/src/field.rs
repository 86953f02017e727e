//! A cursor into an object, and the words in which rules are written: `port.at("protocol").one_of(PROTOCOLS)`.
//!
//! A cursor links to its parent on the stack, so a path is put into words only when something is wrong.

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::ops::{Deref, RangeInclusive};

use podfate_data::go::Quoted;
use podfate_data::{Gate, Pointer, Release, Value};

use crate::names::Syntax;
use crate::{ErrorKind, FieldError, Problem, walk};

/// Collects what the rules say of one object.
pub struct Report<'a> {
    release: &'a Release,
    errors: RefCell<Vec<FieldError>>,
    warnings: RefCell<Vec<String>>,
}

impl<'a> Report<'a> {
    pub fn new(release: &'a Release) -> Report<'a> {
        Report { release, errors: RefCell::default(), warnings: RefCell::default() }
    }

    pub fn root(&'a self, object: &'a Value) -> Field<'a> {
        let top = Link { parent: None, step: Step::Stay };
        Field { value: object, shown: top, real: top, report: self }
    }

    pub fn into_errors(self) -> Vec<FieldError> {
        self.errors.into_inner()
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings.into_inner()
    }
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Stay,
    /// One or more field names, joined by dots.
    Route(&'a str),
    Index(usize),
    Key(&'a str),
}

#[derive(Clone, Copy)]
struct Link<'a> {
    parent: Option<&'a Field<'a>>,
    step: Step<'a>,
}

/// A value with two paths: the one that the server shows, and the real one.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub value: &'a Value,
    shown: Link<'a>,
    real: Link<'a>,
    report: &'a Report<'a>,
}

impl Deref for Field<'_> {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.value
    }
}

/// The path as the server shows it.
impl Display for Field<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let above = self.shown.parent.map(ToString::to_string).unwrap_or_default();
        match self.shown.step {
            Step::Stay => formatter.write_str(&above),
            Step::Route(route) if above.is_empty() => formatter.write_str(route),
            Step::Route(route) => write!(formatter, "{above}.{route}"),
            Step::Index(index) => write!(formatter, "{above}[{index}]"),
            Step::Key(key) => write!(formatter, "{above}[{key}]"),
        }
    }
}

/// Moving about.
impl<'a> Field<'a> {
    fn below(&'a self, step: Step<'a>, value: &'a Value) -> Field<'a> {
        let link = Link { parent: Some(self), step };
        Field { value, shown: link, real: link, report: self.report }
    }

    /// A field, present or not.
    pub fn at(&'a self, name: &'a str) -> Field<'a> {
        self.below(Step::Route(name), &self.value[name])
    }

    /// A field several names down, present or not.
    pub fn down(&'a self, route: &'a str) -> Field<'a> {
        self.below(Step::Route(route), walk::get(self.value, route))
    }

    /// A field that is present.
    pub fn given(&'a self, name: &'a str) -> Option<Field<'a>> {
        Some(self.at(name)).filter(|field| !field.is_null())
    }

    /// Applies a rule to a field if it is present.
    pub fn with(&'a self, name: &'a str, rule: impl FnOnce(&Field<'a>)) {
        self.given(name).as_ref().map(rule);
    }

    /// Applies a rule to each item of the list in a field.
    pub fn for_each(&self, name: &str, mut rule: impl FnMut(&Field)) {
        self.at(name).each().for_each(|item| rule(&item));
    }

    /// An entry of a map, present or not.
    pub fn key(&'a self, key: &'a str) -> Field<'a> {
        self.below(Step::Key(key), &self.value[key])
    }

    /// An item of a list, present or not.
    pub fn item(&'a self, index: usize) -> Field<'a> {
        self.below(Step::Index(index), &self.value[index])
    }

    /// The items of a list.
    pub fn each(&'a self) -> impl Iterator<Item = Field<'a>> + Clone {
        (0..self.value.items().len()).map(|index| self.item(index))
    }

    /// The entries of a map.
    pub fn each_entry(&'a self) -> impl Iterator<Item = (&'a str, Field<'a>)> {
        self.value.entries().iter().map(|(key, value)| (key.as_str(), self.below(Step::Key(key), value)))
    }

    /// The same place, where the server shows another name for the last step.
    pub fn shown_as(self, route: &'a str) -> Field<'a> {
        Field { shown: Link { step: Step::Route(route), ..self.shown }, ..self }
    }

    /// The same place, where the server leaves out the last step.
    pub fn unshown(self) -> Field<'a> {
        Field { shown: Link { step: Step::Stay, ..self.shown }, ..self }
    }

    /// The same place, where the server shows the path of `other`.
    pub fn shown_at(self, other: &Field<'a>) -> Field<'a> {
        Field { shown: other.shown, ..self }
    }

    /// The same place, where the server shows `path` and nothing above it.
    pub fn shown_alone(self, path: &'a str) -> Field<'a> {
        Field { shown: Link { parent: None, step: Step::Route(path) }, ..self }
    }

    /// The same place, judged as if it held `value`.
    pub fn holding(self, value: &'a Value) -> Field<'a> {
        Field { value, ..self }
    }

    fn pointer(&self) -> Pointer {
        let above = self.real.parent.map(Field::pointer).unwrap_or_default();
        match self.real.step {
            Step::Stay => above,
            Step::Route(route) => route.split('.').fold(above, Pointer::key),
            Step::Index(index) => above.index(index),
            Step::Key(key) => above.key(key),
        }
    }

    pub fn release(&self) -> &'a Release {
        self.report.release
    }

    pub fn since(&self, minor: u8) -> bool {
        self.release().since(minor)
    }

    pub fn before(&self, minor: u8) -> bool {
        self.release().before(minor)
    }

    pub fn enabled(&self, gate: Gate) -> bool {
        self.release().enabled(gate)
    }

    /// The wording that changed in 1.`minor`.
    pub fn reworded<T>(&self, minor: u8, before: T, since: T) -> T {
        if self.since(minor) { since } else { before }
    }
}

/// Saying what is wrong.
impl Field<'_> {
    #[cold]
    pub fn fail(&self, kind: ErrorKind, value: Option<String>, detail: &dyn Display) {
        let (field, detail, place) = (self.to_string(), detail.to_string(), self.pointer());
        self.report.errors.borrow_mut().push(FieldError {
            field,
            kind,
            value,
            detail,
            place,
            problem: Problem::Invalid,
        });
    }

    /// A value as this version prints it. An absent one is taken for a string.
    fn print(&self, value: &Value) -> Option<String> {
        Some(match value {
            Value::Null | Value::Str(_) => Quoted(value.str()).to_string(),
            _ => value.to_string(),
        })
    }

    pub fn warn(&self, message: impl Display) {
        self.report.warnings.borrow_mut().push(format!("{self}: {message}"));
    }

    pub fn required(&self, detail: impl Display) {
        self.fail(ErrorKind::Required, None, &detail);
    }

    pub fn forbidden(&self, detail: impl Display) {
        self.fail(ErrorKind::Forbidden, None, &detail);
    }

    pub fn invalid(&self, detail: impl Display) {
        self.invalid_as(self.value, detail);
    }

    /// Invalid, where the server quotes something other than the field's value.
    pub fn invalid_as(&self, value: impl Into<Value>, detail: impl Display) {
        self.fail(ErrorKind::Invalid, self.print(&value.into()), &detail);
    }

    /// Invalid, of an optional field: the server prints an absent one as null.
    pub fn invalid_optional(&self, detail: impl Display) {
        if self.is_null() {
            self.fail(ErrorKind::Invalid, Some(self.reworded(34, "\"null\"", "null").into()), &detail);
        } else {
            self.invalid(detail);
        }
    }

    /// Invalid, of a list or map, which is never printed as a string.
    pub fn invalid_structure(&self, detail: impl Display) {
        self.fail(ErrorKind::Invalid, Some(self.value.to_string()), &detail);
    }

    /// Invalid, of a field that takes a number or a string.
    pub fn invalid_int_or_string(&self, detail: impl Display) {
        let (kind, number, text) = (u8::from(self.as_str().is_some()), self.int(), Quoted(self.str()));
        let dump = format!("intstr.IntOrString{{Type:{kind}, IntVal:{number}, StrVal:{text}}}");
        let json = if self.is_null() { "0".into() } else { self.value.to_string() };
        self.fail(ErrorKind::Invalid, Some(self.reworded(34, dump, json)), &detail);
    }

    pub fn unsupported(&self, supported: &[&str]) {
        let list: Vec<String> = supported.iter().map(|value| Quoted(value).to_string()).collect();
        self.fail(ErrorKind::NotSupported, self.print(self), &format_args!("supported values: {}", list.join(", ")));
    }

    pub fn duplicate(&self) {
        self.duplicate_as(self.value);
    }

    pub fn duplicate_as(&self, value: impl Into<Value>) {
        self.fail(ErrorKind::Duplicate, self.print(&value.into()), &"");
    }

    pub fn not_found(&self) {
        self.fail(ErrorKind::NotFound, self.print(self), &"");
    }

    pub fn too_long(&self, most: usize) {
        let bound = self.reworded(32, "must have at most", "may not be more than");
        self.fail(ErrorKind::TooLong, None, &format_args!("{bound} {most} bytes"));
    }

    /// How many errors there are so far.
    pub fn error_count(&self) -> usize {
        self.report.errors.borrow().len()
    }

    /// Applies rules whose errors are about a change and not about a value.
    pub fn classed(&self, problem: Problem, rules: impl FnOnce()) {
        let first = self.error_count();
        rules();
        self.report.errors.borrow_mut().iter_mut().skip(first).for_each(|error| error.problem = problem);
    }
}

/// Rules that many fields share. Those that return a flag tell whether the field passed.
impl Field<'_> {
    /// Must be present, and not an empty string or list.
    pub fn needed(&self) -> bool {
        let missing = self.is_empty() && self.as_map().is_none();
        if missing {
            self.required("");
        }
        !missing
    }

    /// Each of these fields is [needed](Field::needed).
    pub fn needs(&self, names: &[&str]) {
        for name in names {
            self.at(name).needed();
        }
    }

    /// Must be absent.
    pub fn unwanted(&self, detail: impl Display) {
        if !self.is_null() {
            self.forbidden(detail);
        }
    }

    /// If present, must be one of these.
    pub fn one_of(&self, supported: &[&str]) -> bool {
        let passes = self.is_null() || supported.contains(&self.str());
        if !passes {
            self.unsupported(supported);
        }
        passes
    }

    /// Must be present and one of these.
    pub fn needs_one_of(&self, supported: &[&str]) -> bool {
        self.needed() && self.one_of(supported)
    }

    /// Must have this syntax; an absent value is judged as an empty one.
    pub fn is(&self, syntax: Syntax) -> bool {
        self.text_is(self.str(), syntax)
    }

    /// If present, must have this syntax.
    pub fn may_be(&self, syntax: Syntax) -> bool {
        self.is_null() || self.is(syntax)
    }

    /// Must be present and have this syntax.
    pub fn needs_to_be(&self, syntax: Syntax) -> bool {
        self.needed() && self.is(syntax)
    }

    /// `text`, such as this entry's key, must have this syntax.
    pub fn text_is(&self, text: &str, syntax: Syntax) -> bool {
        let faults = syntax.faults(text, self.release());
        faults.iter().for_each(|fault| self.invalid_as(text, fault));
        faults.is_empty()
    }

    pub fn not_negative(&self) {
        if self.int() < 0 {
            self.invalid("must be greater than or equal to 0");
        }
    }

    /// If present, must lie in the range.
    pub fn within(&self, range: RangeInclusive<i64>) {
        self.within_or(range.clone(), format_args!("must be between {} and {}, inclusive", range.start(), range.end()));
    }

    /// If present, must lie in the range, or else `detail` is said.
    pub fn within_or(&self, range: RangeInclusive<i64>, detail: impl Display) {
        if self.as_int().is_some_and(|number| !range.contains(&number)) {
            self.invalid(detail);
        }
    }

    /// A list must be no longer than this.
    pub fn at_most_items(&self, most: usize) -> bool {
        let count = self.items().len();
        if count > most {
            self.fail(ErrorKind::TooMany, Some(count.to_string()), &format_args!("must have at most {most} items"));
        }
        count <= most
    }

    /// Must be as it was.
    pub fn immutable(&self, old: &Value) {
        if self.value != old {
            self.classed(Problem::Immutable, || self.invalid_optional("field is immutable"));
        }
    }
}
