//! Regular expressions, in Go's dialect (OPA's v1/topdown/regex.go).

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use podfate_re2::{Captures, Error, Regex};

use super::{Arguments, Failure, MAX_BYTES, Outcome, Own, array, within};

pub(super) const BUILTINS: &[Own] = &[
    ("regex.match", 2, is_match),
    ("re_match", 2, is_match),
    ("regex.is_valid", 1, is_valid),
    ("regex.split", 2, split),
    ("regex.replace", 3, replace),
    ("regex.find_n", 3, |a| find(a, |groups| groups.get(0).map_or("", |whole| whole.as_str()).into())),
    ("regex.find_all_string_submatch_n", 3, |a| {
        find(a, |groups| array(groups.iter().map(|group| group.map_or("", |group| group.as_str()))))
    }),
];

const MAX_CACHED: usize = 256;

thread_local! {
    /// Patterns mostly come from a constraint's parameters, so the same few are asked for again and again.
    static COMPILED: RefCell<HashMap<String, Result<Rc<Regex>, Error>>> = RefCell::default();
}

pub(super) fn compiled(pattern: &str) -> Result<Rc<Regex>, Failure> {
    let found = COMPILED.with_borrow_mut(|cache| {
        if let Some(found) = cache.get(pattern) {
            return found.clone();
        }
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        cache.entry(pattern.into()).or_insert(podfate_re2::compile(pattern).map(Rc::new)).clone()
    });
    found.map_err(|error| match error {
        Error::Unsupported(_) => Failure::Gap(error.to_string().into()),
        _ => Failure::Undefined,
    })
}

fn is_match(arguments: &Arguments) -> Outcome {
    Ok(compiled(arguments.str(0)?)?.is_match(arguments.str(1)?).into())
}

fn is_valid(arguments: &Arguments) -> Outcome {
    match arguments.str(0).and_then(compiled) {
        Err(gap @ Failure::Gap(_)) => Err(gap),
        result => Ok(result.is_ok().into()),
    }
}

/// Unlike Rust, Go yields no empty piece for an empty match at either end.
fn split(arguments: &Arguments) -> Outcome {
    let (pattern, subject) = (arguments.str(0)?, arguments.str(1)?);
    let regex = compiled(pattern)?;
    if subject.is_empty() {
        return Ok(array((!pattern.is_empty()).then_some("")));
    }
    let is_inner = |at: &std::ops::Range<usize>| at.end > 0 && at.start < subject.len();
    let mut pieces = Vec::new();
    let mut start = 0;
    for separator in regex.find_iter(subject).map(|found| found.range()).filter(is_inner) {
        pieces.extend(subject.get(start..separator.start));
        start = separator.end;
    }
    pieces.extend(subject.get(start..));
    Ok(array(pieces))
}

fn replace(arguments: &Arguments) -> Outcome {
    let (subject, regex, template) = (arguments.str(0)?, compiled(arguments.str(1)?)?, arguments.str(2)?);
    within(MAX_BYTES, regex.find_iter(subject).count(), template.len())?;
    within(MAX_BYTES, template.matches('$').count(), subject.len())?;
    Ok(regex.replace_all(subject, template).as_ref().into())
}

fn find(arguments: &Arguments, describe: fn(Captures) -> regorus::Value) -> Outcome {
    let limit = usize::try_from(arguments.int(2)?).unwrap_or(usize::MAX);
    Ok(array(compiled(arguments.str(0)?)?.captures_iter(arguments.str(1)?).take(limit).map(describe)))
}
