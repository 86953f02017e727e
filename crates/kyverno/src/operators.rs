//! The operators of conditions (pkg/engine/variables/operator). One that cannot compare its sides is false.

use std::borrow::Cow;
use std::cmp::Ordering;

use podfate_data::time::parse_duration;
use podfate_data::{Quantity, Value};
use podfate_jmespath::{go_display, wildcard_matches};

use crate::pattern::{Scalar, split_range};

const SECOND: f64 = 1e9;

#[derive(Clone, Copy)]
pub(crate) enum Operator {
    Equals,
    NotEquals,
    /// Whether any, or else all, of the keys are inside, or else outside, the value.
    Set {
        any: bool,
        inside: bool,
    },
    /// The deprecated `In` and `NotIn`.
    OldSet {
        inside: bool,
    },
    Order(fn(Ordering) -> bool),
    DurationOrder(fn(Ordering) -> bool),
}

impl Operator {
    pub fn named(name: &str) -> Option<Operator> {
        let order = |name: &str| -> Option<fn(Ordering) -> bool> {
            match name {
                "GreaterThan" => Some(Ordering::is_gt),
                "GreaterThanOrEquals" => Some(Ordering::is_ge),
                "LessThan" => Some(Ordering::is_lt),
                "LessThanOrEquals" => Some(Ordering::is_le),
                _ => None,
            }
        };
        Some(match name.to_ascii_lowercase().as_str() {
            "equal" | "equals" => Operator::Equals,
            "notequal" | "notequals" => Operator::NotEquals,
            "anyin" => Operator::Set { any: true, inside: true },
            "allin" => Operator::Set { any: false, inside: true },
            "anynotin" => Operator::Set { any: true, inside: false },
            "allnotin" => Operator::Set { any: false, inside: false },
            "in" => Operator::OldSet { inside: true },
            "notin" => Operator::OldSet { inside: false },
            _ => match name.strip_prefix("Duration") {
                Some(rest) => Operator::DurationOrder(order(rest)?),
                None => Operator::Order(order(name)?),
            },
        })
    }

    pub fn holds(self, key: &Value, value: &Value) -> bool {
        let result = match (self, key) {
            (_, Value::Null) => None,
            (Operator::Equals, _) => equal(key, value),
            (Operator::NotEquals, _) => equal(key, value).map(|is_equal| !is_equal),
            (Operator::Order(wanted), _) => compare(key, value).map(wanted),
            (Operator::DurationOrder(wanted), _) => {
                seconds(key).zip(seconds(value)).and_then(|(key, value)| key.partial_cmp(&value)).map(wanted)
            }
            (_, Value::Map(_)) => None,
            (Operator::Set { any, inside }, Value::List(keys)) => {
                let test = membership(keys, value, any, inside);
                let fits = |test: Membership| {
                    let mut results = keys.iter().map(|key| test(&printed(key)) == inside);
                    if any { results.any(|fits| fits) } else { results.all(|fits| fits) }
                };
                test.map(fits)
            }
            (Operator::Set { inside, .. }, _) => contains(value, &printed(key)).map(|found| found == inside),
            (Operator::OldSet { inside }, Value::List(keys)) => match value {
                _ if value.as_str().is_some() && keys.len() == 1 && keys[0] == *value => Some(true),
                _ => strings(value).map(|all| keys.iter().all(|key| all.items().contains(key)) == inside),
            },
            (Operator::OldSet { inside }, _) => {
                let key = printed(key);
                let is_text = value.as_str().is_some_and(|text| !wildcard_matches(text, &key));
                let is_usable = !is_text || strings(value).is_some();
                contains(value, &key).filter(|_| is_usable).map(|found| found == inside)
            }
        };
        result.unwrap_or(false)
    }
}

fn printed(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Str(text) => text.as_str().into(),
        Value::Int(number) => number.to_string().into(),
        _ => go_display(value).into(),
    }
}

fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Int(number) => Some(*number as f64),
        Value::Float(number) => Some(*number),
        _ => value.as_str()?.parse().ok(),
    }
}

fn quantity(value: &Value) -> Option<Quantity> {
    value.as_str()?.parse().ok()
}

/// A duration, or a number as whole seconds.
fn seconds(value: &Value) -> Option<f64> {
    match value.as_str() {
        Some(text) => parse_duration(text).ok().map(|nanos| nanos as f64 / SECOND),
        None => number(value).map(f64::trunc),
    }
}

/// Both sides in seconds, if one is a duration and the other a duration or a number. The string `0` is neither.
fn durations(key: &Value, value: &Value) -> Option<(f64, f64)> {
    let is_usable = (key.as_str().is_some() || value.as_str().is_some()) && *key != "0" && *value != "0";
    if is_usable { Some((seconds(key)?, seconds(value)?)) } else { None }
}

/// `None` where both `Equals` and `NotEquals` are false: a quantity beside a string that is none.
fn equal(key: &Value, value: &Value) -> Option<bool> {
    let Value::Str(text) = key else {
        return Some(key == value || number(key).is_some_and(|key| number(value) == Some(key)));
    };
    if let Some((key, value)) = durations(key, value) {
        return Some(key == value);
    }
    match (quantity(key), value.as_str()) {
        (_, None) | (Some(_), Some("")) => Some(false),
        (Some(key), Some(_)) => quantity(value).map(|value| key == value),
        (None, Some(pattern)) => Some(wildcard_matches(pattern, text)),
    }
}

fn compare(key: &Value, value: &Value) -> Option<Ordering> {
    if let Some((key, value)) = durations(key, value) {
        return key.partial_cmp(&value);
    }
    if let Some((key, value)) = quantity(key).zip(quantity(value)) {
        return Some(key.cmp(&value));
    }
    let Some(key) = number(key) else {
        let version = |side: &Value| semver::Version::parse(side.as_str()?).ok();
        return Some(version(key)?.cmp_precedence(&version(value)?));
    };
    match durations(&key.into(), value) {
        Some((key, value)) => key.partial_cmp(&value),
        None => key.partial_cmp(&number(value)?),
    }
}

/// A list of strings, or one written as JSON.
fn strings(value: &Value) -> Option<Value> {
    let list = value.as_str().map_or_else(|| Some(value.clone()), |text| Value::from_json(text).ok())?;
    list.as_list()?.iter().all(|item| item.as_str().is_some()).then_some(list)
}

/// The strings that a string stands for: those of a JSON list, or else itself. Other JSON stands for nothing.
fn listed_in(text: &Value) -> Option<Value> {
    match Value::from_json(text.str()) {
        Err(_) => Some(vec![text.clone()].into()),
        Ok(Value::Null) => Some(Vec::new().into()),
        Ok(_) => strings(text),
    }
}

fn is_range(text: &str) -> bool {
    split_range(text).is_some_and(|(_, _, is_outside)| !is_outside)
}

/// Either side may have wildcards.
fn is_among(list: &Value, key: &str) -> bool {
    list.items().iter().map(printed).any(|item| wildcard_matches(&item, key) || wildcard_matches(key, &item))
}

/// Whether a single key is in `value`. Wildcards do not work in a list that is written as JSON.
fn contains(value: &Value, key: &str) -> Option<bool> {
    match value {
        Value::List(_) => Some(is_among(value, key)),
        Value::Str(text) if wildcard_matches(text, key) => Some(true),
        Value::Str(text) if is_range(text) => Some(Scalar::new(value).accepts(&key.into())),
        Value::Str(_) => Some(listed_in(value)?.strs().any(|item| item == key)),
        _ => None,
    }
}

type Membership = Box<dyn Fn(&str) -> bool>;

/// The test of whether one of a list of keys is in `value`. Only the `Any` operators take a number or a boolean.
fn membership(keys: &[Value], value: &Value, any: bool, inside: bool) -> Option<Membership> {
    let list = match value {
        Value::List(_) => value.clone(),
        Value::Str(text) if matches!(keys, [only] if printed(only) == text.as_str()) => {
            return Some(Box::new(|_| true));
        }
        // `AnyNotIn` looks for a key beyond the bounds, which one that is no number never is.
        Value::Str(text) if is_range(text) && any && !inside => {
            let beyond = Scalar::new(&text.replacen('-', "!-", 1).into());
            return Some(Box::new(move |key| !beyond.accepts(&key.into())));
        }
        Value::Str(text) if is_range(text) => {
            let range = Scalar::new(value);
            return Some(Box::new(move |key| range.accepts(&key.into())));
        }
        Value::Str(_) => listed_in(value)?,
        Value::Bool(_) | Value::Int(_) | Value::Float(_) if any => vec![value.clone()].into(),
        _ => return None,
    };
    Some(Box::new(move |key| is_among(&list, key)))
}
