//! Functions on strings (`Strings`, cel-go/ext/strings.go). Positions count code points.

use super::convert::text_of;
use super::{Body, Cost, Function, Offered, function, given, pure};
use crate::error::{Fail, Outcome, fail};
use crate::value::MOST_WEIGHT;
use crate::{List, Val};

const TEST: &str = "string.(string) bool";
const CHANGE: &str = "string.() string";
const SEARCH: &str = "string.(string) int; string.(string, int) int";

pub const FUNCTIONS: &[Function] = &[
    pure("contains", TEST, |args| test(args, |text, part| text.contains(part))).costing(Cost::Search),
    pure("startsWith", TEST, |args| test(args, |text, part| text.starts_with(part))).costing(Cost::Scan),
    pure("endsWith", TEST, |args| test(args, |text, part| text.ends_with(part))).costing(Cost::Scan),
    pure("charAt", "string.(int) string", char_at),
    function("indexOf", SEARCH, Body::Versioned(index_of)).costing(Cost::Walk),
    function("lastIndexOf", SEARCH, Body::Versioned(last_index_of)).costing(Cost::Walk),
    pure("lowerAscii", CHANGE, given!([Val::Str(text)] => text.to_ascii_lowercase().into())).costing(Cost::Passes(1)),
    pure("upperAscii", CHANGE, given!([Val::Str(text)] => text.to_ascii_uppercase().into())).costing(Cost::Passes(1)),
    pure("trim", CHANGE, given!([Val::Str(text)] => text.trim().into())).costing(Cost::Passes(1)),
    pure("replace", "string.(string, string) string; string.(string, string, int) string", replace)
        .costing(Cost::Passes(2)),
    pure("split", "string.(string) list(string); string.(string, int) list(string)", split).costing(Cost::Passes(2)),
    pure("substring", "string.(int) string; string.(int, int) string", substring).costing(Cost::Passes(1)),
    pure("join", "list(string).() string; list(string).(string) string", join).costing(Cost::Join),
    pure("strings.quote", "(string) string", given!([Val::Str(text)] => quote(text))).costing(Cost::Scan).since(29),
    pure("jsonpatch.escapeKey", "(string) string", given!([Val::Str(key)] => escape_key(key)))
        .costing(Cost::Passes(1))
        .offered(Offered::InPatches),
];

fn test(args: &[Val], holds: fn(&str, &str) -> bool) -> Outcome {
    let [Val::Str(text), Val::Str(part)] = args else { return Err(Fail::NoOverload) };
    Ok(Val::Bool(holds(text, part)))
}

/// An optional last argument that caps a count. A negative one does not.
pub fn limit(rest: &[Val]) -> Outcome<usize> {
    match rest {
        [] => Ok(usize::MAX),
        [Val::Int(most)] => Ok(usize::try_from(*most).unwrap_or(usize::MAX)),
        _ => Err(Fail::NoOverload),
    }
}

/// The text before and from a position, which may be its end.
fn cut(text: &str, position: i64) -> Outcome<(&str, &str)> {
    let mut starts = text.char_indices().map(|(start, _)| start).chain([text.len()]);
    let start = usize::try_from(position).ok().and_then(|position| starts.nth(position));
    start.map_or_else(|| out_of_range(position), |start| Ok(text.split_at(start)))
}

fn out_of_range<T>(position: i64) -> Outcome<T> {
    fail(format_args!("index out of range: {position}"))
}

fn char_at(args: &[Val]) -> Outcome {
    let [Val::Str(text), Val::Int(position)] = args else { return Err(Fail::NoOverload) };
    Ok(cut(text, *position)?.1.chars().take(1).collect::<String>().into())
}

fn substring(args: &[Val]) -> Outcome {
    match args {
        [Val::Str(text), Val::Int(start)] => Ok(cut(text, *start)?.1.into()),
        [Val::Str(_), Val::Int(start), Val::Int(end)] if start > end => {
            fail(format_args!("invalid substring range. start: {start}, end: {end}"))
        }
        [Val::Str(text), Val::Int(start), Val::Int(end)] => {
            cut(text, *start)?;
            Ok(cut(cut(text, *end)?.0, *start)?.1.into())
        }
        _ => Err(Fail::NoOverload),
    }
}

/// Searches from a character with `find`, which gives a byte. Before 1.32, to start past the last one was an error.
fn search(text: &str, part: &str, from: i64, server: u8, find: impl Fn(usize) -> Option<usize>) -> Outcome {
    match cut(text, from) {
        _ if part.is_empty() => Ok(Val::Int(from)),
        Ok((before, after)) if !after.is_empty() => {
            let found = find(before.len()).and_then(|byte| text.get(..byte));
            Ok(found.map_or(Val::Int(-1), |before| before.chars().count().into()))
        }
        _ if from < 0 || server < 32 => out_of_range(from),
        _ => Ok(Val::Int(-1)),
    }
}

fn index_of(args: &[Val], server: u8) -> Outcome {
    let (text, part, from) = match args {
        [Val::Str(text), Val::Str(part)] => (text, part, 0),
        [Val::Str(text), Val::Str(part), Val::Int(from)] => (text, part, *from),
        _ => return Err(Fail::NoOverload),
    };
    search(text, part, from, server, |start| Some(start + text.get(start..)?.find(part.as_str())?))
}

fn last_index_of(args: &[Val], server: u8) -> Outcome {
    let (text, part, from) = match args {
        [Val::Str(text), Val::Str(part)] if text.len() < part.len() && server >= 34 => return Ok(Val::Int(-1)),
        [Val::Str(text), Val::Str(part)] => (text, part, text.chars().count() as i64 - i64::from(!part.is_empty())),
        [Val::Str(text), Val::Str(part), Val::Int(from)] => (text, part, *from),
        _ => return Err(Fail::NoOverload),
    };
    search(text, part, from, server, |start| {
        text.get(..text.floor_char_boundary(start + part.len()))?.rfind(part.as_str())
    })
}

fn replace(args: &[Val]) -> Outcome {
    let [Val::Str(text), Val::Str(old), Val::Str(new), rest @ ..] = args else { return Err(Fail::NoOverload) };
    let count = text.matches(old.as_str()).take(limit(rest)?).count();
    if count.saturating_mul(new.len()) > MOST_WEIGHT {
        return Err(Val::too_large());
    }
    Ok(text.replacen(old.as_str(), new, count).into())
}

fn split(args: &[Val]) -> Outcome {
    let [Val::Str(text), Val::Str(separator), rest @ ..] = args else { return Err(Fail::NoOverload) };
    let most = limit(rest)?;
    if !separator.is_empty() {
        return List::build(text.splitn(most, separator.as_str()).map(Val::from).collect());
    }
    let starts: Vec<usize> = text.char_indices().map(|(start, _)| start).take(most).collect();
    let ends = starts.iter().copied().skip(1).chain([text.len()]);
    List::build(starts.iter().zip(ends).filter_map(|(start, end)| text.get(*start..end)).map(Val::from).collect())
}

fn join(args: &[Val]) -> Outcome {
    let (list, separator) = match args {
        [Val::List(list)] => (list, ""),
        [Val::List(list), Val::Str(separator)] => (list, separator.as_str()),
        _ => return Err(Fail::NoOverload),
    };
    let mut joined = String::new();
    for (position, item) in list.iter().enumerate() {
        match item {
            _ if joined.len() > MOST_WEIGHT => return Err(Val::too_large()),
            Val::Str(text) => joined.extend([if position == 0 { "" } else { separator }, &text]),
            _ if position == 0 => return Err(Fail::NoOverload),
            other => return fail(format_args!("join: invalid input: {}", text_of(&other)?)),
        }
    }
    Ok(joined.into())
}

fn quote(text: &str) -> Val {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match "\u{7}\u{8}\t\n\u{b}\u{c}\r\\\"".chars().zip("abtnvfr\\\"".chars()).find(|(special, _)| *special == c) {
            Some((_, letter)) => quoted.extend(['\\', letter]),
            None => quoted.push(c),
        }
    }
    (quoted + "\"").into()
}

fn escape_key(key: &str) -> Val {
    key.replace('~', "~0").replace('/', "~1").into()
}
