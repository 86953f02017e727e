//! The patterns for single values, such as `>=2Gi & <8Gi | 0` (`Validate`, pkg/engine/pattern/pattern.go).

use std::borrow::Cow;
use std::cmp::Ordering;

use podfate_data::time::parse_duration;
use podfate_data::{Quantity, Text, Value};
use podfate_jmespath::wildcard_matches;

pub(crate) struct Scalar {
    pub written: Value,
    /// For a string: one of these must hold, in all its terms.
    alternatives: Vec<Vec<Term>>,
}

enum Term {
    One(Comparison),
    Within(Comparison, Comparison),
    Outside(Comparison, Comparison),
}

struct Comparison {
    sign: &'static str,
    operand: Text,
    duration: Option<i64>,
    quantity: Option<Quantity>,
}

/// The comparison that `text` starts with, which is empty for equality, and the rest.
pub(crate) fn split_comparison(text: &str) -> (&'static str, &str) {
    let sign = [">=", "<=", ">", "<", "!"].into_iter().find(|sign| text.len() > 1 && text.starts_with(sign));
    sign.map_or(("", text), |sign| (sign, &text[sign.len()..]))
}

/// The bounds of `1-10` or `1Gi!-2Gi`, and whether it means what lies outside them.
pub(crate) fn split_range(text: &str) -> Option<(&str, &str, bool)> {
    let is_bound = |bound: &str| {
        let unsigned = bound.strip_prefix(['-', '+', '|']).unwrap_or(bound);
        let mut parts = unsigned.trim_end_matches(|c: char| c.is_ascii_alphabetic()).splitn(2, '.');
        parts.all(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let (dash, _) = text.match_indices('-').find(|(at, _)| *at > 0)?;
    let (low, high) = (&text[..dash], &text[dash + 1..]);
    let (low, is_outside) = low.strip_suffix('!').map_or((low, false), |low| (low, true));
    (is_bound(low) && is_bound(high)).then_some((low, high, is_outside))
}

impl Scalar {
    pub fn new(written: &Value) -> Scalar {
        let terms = |all: &str| all.split('&').map(|term| Term::new(term.trim_matches(' '))).collect();
        let alternatives = written.as_str().into_iter().flat_map(|text| text.split('|')).map(terms).collect();
        Scalar { written: written.clone(), alternatives }
    }

    pub fn accepts(&self, value: &Value) -> bool {
        match (&self.written, value) {
            (Value::Null, Value::List(_) | Value::Map(_)) => false,
            (Value::Null, _) => value.is_empty() || value.is_false() || *value == Value::Int(0),
            (Value::Int(wanted), Value::Str(text)) => text.parse() == Ok(*wanted),
            (Value::Float(wanted), Value::Str(text)) => text.parse() == Ok(*wanted),
            (written, _) => {
                written == value || self.alternatives.iter().any(|all| all.iter().all(|term| term.accepts(value)))
            }
        }
    }

    /// The first value that it spells out and accepts.
    pub fn example(&self) -> Option<Value> {
        if self.written.as_str().is_none() {
            return Some(self.written.clone()).filter(|written| !written.is_null());
        }
        let operands = self.alternatives.iter().flatten().filter_map(|term| match term {
            Term::One(Comparison { operand, .. }) | Term::Within(_, Comparison { operand, .. }) => Some(operand),
            Term::Outside(..) => None,
        });
        operands.filter(|operand| !operand.contains(['*', '?'])).map(Value::from).find(|value| self.accepts(value))
    }
}

impl Term {
    fn new(text: &str) -> Term {
        match split_range(text) {
            Some((low, high, false)) => Term::Within(Comparison::new(">=", low), Comparison::new("<=", high)),
            Some((low, high, true)) => Term::Outside(Comparison::new("<", low), Comparison::new(">", high)),
            None => {
                let (sign, operand) = split_comparison(text);
                Term::One(Comparison::new(sign, operand.trim()))
            }
        }
    }

    fn accepts(&self, value: &Value) -> bool {
        match self {
            Term::One(only) => only.accepts(value),
            Term::Within(low, high) => low.accepts(value) && high.accepts(value),
            Term::Outside(low, high) => low.accepts(value) || high.accepts(value),
        }
    }
}

impl Comparison {
    fn new(sign: &'static str, operand: &str) -> Comparison {
        let (duration, quantity) = (parse_duration(operand).ok(), operand.parse().ok());
        Comparison { sign, operand: operand.into(), duration, quantity }
    }

    fn accepts(&self, value: &Value) -> bool {
        let text: Cow<str> = match value {
            Value::List(_) | Value::Map(_) => return false,
            Value::Str(text) => text.as_str().into(),
            Value::Bool(flag) => if *flag { "true" } else { "false" }.into(),
            Value::Int(number) => number.to_string().into(),
            Value::Float(number) => number.to_string().into(),
            // A missing field compares as zero, but matches no text.
            Value::Null => "0".into(),
        };
        let by_duration = self.duration.and_then(|own| Some(parse_duration(&text).ok()?.cmp(&own)));
        let order =
            by_duration.or_else(|| self.quantity.and_then(|own| Some(text.parse::<Quantity>().ok()?.cmp(&own))));
        match (order, self.sign) {
            (Some(Ordering::Less), sign) => matches!(sign, "<" | "<=" | "!"),
            (Some(Ordering::Equal), sign) => matches!(sign, "" | "<=" | ">="),
            (Some(Ordering::Greater), sign) => matches!(sign, ">" | ">=" | "!"),
            (None, "" | "!") if !value.is_null() => wildcard_matches(&self.operand, &text) == self.sign.is_empty(),
            (None, _) => false,
        }
    }
}
