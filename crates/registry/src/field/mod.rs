//! A cursor into an object, on which rules are written: `port.at("protocol").one_of(PROTOCOLS)`.
//!
//! A cursor links to its parent on the stack, so a field path is formatted only when there is an error.

mod faults;
mod rules;

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::ops::Deref;

use podfate_data::pod::CONTAINER_LISTS;
use podfate_data::{Gate, Pointer, Quantity, QuantityFormat, ServerVersion, Value};

use crate::{FieldError, walk};

/// Collects the errors and warnings for one object.
pub struct Report<'a> {
    release: &'a ServerVersion,
    errors: RefCell<Vec<FieldError>>,
    warnings: RefCell<Vec<String>>,
}

impl<'a> Report<'a> {
    pub fn new(release: &'a ServerVersion) -> Report<'a> {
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

/// A value with two paths: the one in the API server's message, which is sometimes wrong, and its true location, at
/// which findings point.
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

/// The path as the API server shows it.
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

/// Navigation.
impl<'a> Field<'a> {
    #[inline]
    fn below(&'a self, step: Step<'a>, value: &'a Value) -> Field<'a> {
        let link = Link { parent: Some(self), step };
        Field { value, shown: link, real: link, report: self.report }
    }

    /// A field, present or not.
    #[inline]
    pub fn at(&'a self, name: &'a str) -> Field<'a> {
        self.below(Step::Route(name), &self.value[name])
    }

    /// A field several names down, present or not.
    pub fn down(&'a self, route: &'a str) -> Field<'a> {
        self.below(Step::Route(route), walk::get(self.value, route))
    }

    /// A field that is present.
    #[inline]
    pub fn given(&'a self, name: &'a str) -> Option<Field<'a>> {
        Some(self.at(name)).filter(|field| !field.is_null())
    }

    /// Applies a rule to a field if it is present.
    #[inline]
    pub fn with<T>(&'a self, name: &'a str, rule: impl FnOnce(&Field<'a>) -> T) {
        self.given(name).as_ref().map(rule);
    }

    /// Applies a rule to each item of the list in a field.
    #[inline]
    pub fn for_each(&self, name: &str, mut rule: impl FnMut(&Field)) {
        if let Some(list) = self.given(name) {
            list.visit_items(&mut rule);
        }
    }

    fn visit_items(&self, rule: &mut dyn FnMut(&Field)) {
        for (index, item) in self.value.items().iter().enumerate() {
            rule(&self.below(Step::Index(index), item));
        }
    }

    /// Applies a rule to every container of a pod spec.
    pub fn for_each_container(&self, mut rule: impl FnMut(&Field)) {
        for list in CONTAINER_LISTS {
            self.for_each(list, &mut rule);
        }
    }

    /// An entry of a map, present or not.
    #[inline]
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

    /// The same field, with `route` as the last part of the path in messages.
    pub fn shown_as(self, route: &'a str) -> Field<'a> {
        Field { shown: Link { step: Step::Route(route), ..self.shown }, ..self }
    }

    /// The same field, with the last part of the path left out of messages.
    pub fn unshown(self) -> Field<'a> {
        Field { shown: Link { step: Step::Stay, ..self.shown }, ..self }
    }

    /// The same field, with the path of `other` in messages.
    pub fn shown_at(self, other: &Field<'a>) -> Field<'a> {
        Field { shown: other.shown, ..self }
    }

    /// The same field, with `path` as the whole path in messages.
    pub fn shown_alone(self, path: &'a str) -> Field<'a> {
        Field { shown: Link { parent: None, step: Step::Route(path) }, ..self }
    }

    /// The same field, with an index after the path in messages.
    pub fn shown_with_index(&'a self, index: usize) -> Field<'a> {
        Field { shown: Link { parent: Some(self), step: Step::Index(index) }, ..*self }
    }

    /// The same field, validated as if it held `value`.
    pub fn holding(self, value: &'a Value) -> Field<'a> {
        Field { value, ..self }
    }

    pub fn pointer(&self) -> Pointer {
        let above = self.real.parent.map(Field::pointer).unwrap_or_default();
        match self.real.step {
            Step::Stay => above,
            Step::Route(route) => route.split('.').fold(above, Pointer::key),
            Step::Index(index) => above.index(index),
            Step::Key(key) => above.key(key),
        }
    }

    /// The quantity, or zero.
    pub fn amount(&self) -> Quantity {
        Quantity::of(self).unwrap_or_default()
    }

    /// Whether the quantity is no whole number. The API server counts thousandths in 64 bits, which `1Ei` overflows.
    pub fn is_fractional(&self) -> bool {
        let Some(amount) = Quantity::of(self) else { return false };
        if let Ok(nanos) = i64::try_from(amount.nanos())
            && nanos % 1_000_000_000 == 0
        {
            return false;
        }
        let millis = amount.rounded_to_millis().nanos() / 1_000_000;
        let counted = if amount.format() == QuantityFormat::Binary { (millis as i64).into() } else { millis };
        counted % 1000 != 0
    }

    pub fn release(&self) -> &'a ServerVersion {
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

    /// Picks the text of a message that changed in 1.`minor`.
    pub fn reworded<T>(&self, minor: u8, before: T, since: T) -> T {
        if self.since(minor) { since } else { before }
    }
}
