//! Checks that many fields share, such as `ValidateImmutableField` and `ValidateNonnegativeField` of
//! k8s.io/apimachinery/pkg/api/validation. Those that return a flag tell whether the field passed.

use std::collections::HashSet;
use std::fmt::Display;
use std::hash::BuildHasher;
use std::ops::RangeInclusive;

use podfate_data::{Text, Value};

use super::Field;
use crate::names::Syntax;
use crate::{ErrorKind, Problem, change};

impl Field<'_> {
    /// Must be present, and not an empty string or list.
    pub fn needed(&self) -> bool {
        self.needed_or("")
    }

    /// As [`Field::needed`], with `detail` in the error.
    pub fn needed_or(&self, detail: impl Display) -> bool {
        let missing = self.is_empty() && self.as_map().is_none();
        if missing {
            self.required(detail);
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
    #[inline]
    pub fn one_of(&self, supported: &[&str]) -> bool {
        let passes = self.is_null() || supported.contains(&self.str());
        if !passes {
            self.unsupported(supported);
        }
        passes
    }

    /// Must be one of these; an absent value is judged as an empty one.
    pub fn among(&self, supported: &[&str]) {
        if !supported.contains(&self.str()) {
            self.unsupported(supported);
        }
    }

    /// Reports a duplicate if the string is in `seen`, and adds it.
    pub fn unique(&self, seen: &mut HashSet<Text, impl BuildHasher>) -> bool {
        let first = seen.insert(self.text());
        if !first {
            self.duplicate();
        }
        first
    }

    /// Is invalid if `faulty`.
    pub fn invalid_if(&self, faulty: bool, detail: impl Display) {
        if faulty {
            self.invalid(detail);
        }
    }

    /// Is forbidden if `faulty`.
    pub fn forbidden_if(&self, faulty: bool, detail: impl Display) {
        if faulty {
            self.forbidden(detail);
        }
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
    #[inline]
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

    /// Must have this syntax; all that is wrong with it makes one error.
    pub fn is_in_one(&self, syntax: Syntax) -> bool {
        let faults = syntax.faults(self.str(), self.release());
        self.invalid_if(!faults.is_empty(), faults.join(","));
        faults.is_empty()
    }

    /// A number must lie in the range; an absent one is judged as 0.
    pub fn number_within(&self, range: RangeInclusive<i64>, detail: impl Display) {
        if !range.contains(&self.int()) {
            self.invalid_as(self.int(), detail);
        }
    }

    /// As [`Field::needed_or`], with a `detail` that 1.34 dropped.
    pub fn needed_once_with(&self, detail: &str) -> bool {
        self.needed_or(self.reworded(34, detail, ""))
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

    /// As [`Field::within`], with `detail` in the error.
    pub fn within_or(&self, range: RangeInclusive<i64>, detail: impl Display) {
        if self.as_int().is_some_and(|number| !range.contains(&number)) {
            self.invalid(detail);
        }
    }

    /// The length limit of the string fields that 1.30 added, whose error was at first worded unlike the others.
    pub fn at_most_length(&self, most: usize) {
        if self.str().len() > most && self.before(32) {
            self.fail(ErrorKind::TooLong, None, &format_args!("may not be longer than {most}"));
        } else if self.str().len() > most {
            self.too_long(most);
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

    /// Must equal the stored value.
    pub fn immutable(&self, old: &Value) {
        if !change::is_same(old, self) {
            self.classed(Problem::Immutable, || self.invalid_optional("field is immutable"));
        }
    }
}
