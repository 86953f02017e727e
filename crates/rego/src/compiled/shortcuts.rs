//! The common calls of the common builtins, without converting their arguments. For any other a shortcut gives `None`,
//! and the builtin itself is asked.

use std::fmt::Write;

use super::code::Form;
use super::heap::Heap;
use super::value::Val::{Bool, Int, Str};
use super::value::{Kind, Val};
use crate::builtins;

pub(super) type Shortcut = for<'a> fn(&[Val<'a>], &'a Heap) -> Option<Val<'a>>;

const ALL: &[(&str, Shortcut)] = &[
    ("__and", |a, heap| filtered(a, true, heap)),
    ("__at", |a, _| is_member_at(a)),
    ("__in", |a, _| is_member(a)),
    ("__minus", |a, heap| integers(a, i64::checked_sub).or_else(|| filtered(a, false, heap))),
    ("__mul", |a, _| integers(a, i64::checked_mul)),
    ("__or", |a, heap| both(a, Kind::Set).and_then(|[a, b]| heap.collect(Form::Set, a.values().chain(b.values())))),
    ("__plus", |a, _| integers(a, i64::checked_add)),
    ("all", |a, _| Some(Bool(members(*a.first()?)?.all(|member| matches!(member, Bool(true)))))),
    ("any", |a, _| Some(Bool(members(*a.first()?)?.any(|member| matches!(member, Bool(true)))))),
    ("array.concat", |a, heap| {
        both(a, Kind::Array).and_then(|[a, b]| heap.collect(Form::Array, a.values().chain(b.values())))
    }),
    ("concat", concat),
    ("contains", |a, _| strings(a).map(|[text, part]| Bool(text.contains(part)))),
    ("count", |a, _| count(*a.first()?)),
    ("endswith", |a, _| strings(a).map(|[text, end]| Bool(text.ends_with(end)))),
    ("is_array", |a, _| is(a, Kind::Array)),
    ("is_boolean", |a, _| is(a, Kind::Bool)),
    ("is_null", |a, _| is(a, Kind::Null)),
    ("is_number", |a, _| is(a, Kind::Number)),
    ("is_object", |a, _| is(a, Kind::Object)),
    ("is_set", |a, _| is(a, Kind::Set)),
    ("is_string", |a, _| is(a, Kind::String)),
    ("lower", |a, heap| strings(a).and_then(|[text]| heap.text(&builtins::lower(text)))),
    ("object.get", |a, _| get(a)),
    ("object.keys", |a, heap| {
        let object = a.first().filter(|object| object.kind() == Kind::Object)?;
        heap.collect(Form::Set, object.entries().map(|(key, _)| key))
    }),
    ("re_match", |a, _| is_match(a)),
    ("regex.match", |a, _| is_match(a)),
    ("replace", replace),
    ("split", |a, heap| {
        let [text, separator] = strings(a).filter(|[_, separator]| !separator.is_empty())?;
        heap.collect(Form::Array, text.split(separator).map(Str))
    }),
    ("sprintf", sprintf),
    ("startswith", |a, _| strings(a).map(|[text, start]| Bool(text.starts_with(start)))),
    ("strings.any_prefix_match", |a, _| any_match(a, |text, start| text.starts_with(start))),
    ("strings.any_suffix_match", |a, _| any_match(a, |text, end| text.ends_with(end))),
    ("substring", |a, _| substring(a)),
    ("to_number", |a, _| if let [Str(text)] = a { text.parse().ok().map(Int) } else { None }),
    ("trim", |a, _| strings(a).map(|[text, cut]| Str(text.trim_matches(|c| cut.contains(c))))),
    ("trim_prefix", |a, _| strings(a).map(|[text, start]| Str(text.strip_prefix(start).unwrap_or(text)))),
    ("trim_suffix", |a, _| strings(a).map(|[text, end]| Str(text.strip_suffix(end).unwrap_or(text)))),
];

pub(super) fn find(builtin: &str) -> Option<Shortcut> {
    ALL.iter().find(|(name, _)| *name == builtin).map(|(_, shortcut)| *shortcut)
}

fn strings<'a, const N: usize>(arguments: &[Val<'a>]) -> Option<[&'a str; N]> {
    let mut strings = [""; N];
    for (at, string) in strings.iter_mut().enumerate() {
        *string = arguments.get(at)?.as_str()?;
    }
    Some(strings)
}

fn both<'a>(arguments: &[Val<'a>], kind: Kind) -> Option<[Val<'a>; 2]> {
    <[Val; 2]>::try_from(arguments).ok().filter(|both| both.iter().all(|one| one.kind() == kind))
}

/// Those of an array or a set.
fn members<'a>(collection: Val<'a>) -> Option<impl Iterator<Item = Val<'a>> + Clone> {
    matches!(collection.kind(), Kind::Array | Kind::Set).then(|| collection.values())
}

fn is<'a>(arguments: &[Val<'a>], kind: Kind) -> Option<Val<'a>> {
    Some(Bool(arguments.first()?.kind() == kind))
}

fn integers<'a>(arguments: &[Val<'a>], operation: fn(i64, i64) -> Option<i64>) -> Option<Val<'a>> {
    if let [Int(a), Int(b)] = arguments { operation(*a, *b).map(Int) } else { None }
}

fn count(value: Val) -> Option<Val> {
    value.size().or_else(|| Some(value.as_str()?.chars().count()))?.try_into().ok().map(Int)
}

/// The members of the first set that are in the second, or those that are not.
fn filtered<'a>(arguments: &[Val<'a>], is_in_second: bool, heap: &'a Heap) -> Option<Val<'a>> {
    let [first, second] = both(arguments, Kind::Set)?;
    heap.collect(Form::Set, first.values().filter(|member| second.get(*member).is_ok() == is_in_second))
}

fn is_member<'a>(arguments: &[Val<'a>]) -> Option<Val<'a>> {
    let &[wanted, collection] = arguments else { return None };
    Some(Bool(match collection.kind() {
        Kind::Set => collection.get(wanted).is_ok(),
        _ => collection.values().any(|value| value == wanted),
    }))
}

fn is_member_at<'a>(arguments: &[Val<'a>]) -> Option<Val<'a>> {
    let &[key @ (Str(_) | Int(_)), wanted, collection] = arguments else { return None };
    Some(Bool(collection.kind() != Kind::Set && collection.get(key) == Ok(wanted)))
}

fn get<'a>(arguments: &[Val<'a>]) -> Option<Val<'a>> {
    let &[mut value @ (Val::Map(_) | Val::Object(..)), path, default] = arguments else { return None };
    if path.kind() != Kind::Array {
        return Some(value.get(path).unwrap_or(default));
    }
    for key in path.values() {
        let Some(inner) = value.field(key.as_str().filter(|_| value.kind() != Kind::Set)?) else {
            return Some(default);
        };
        value = inner;
    }
    Some(value)
}

fn is_match<'a>(arguments: &[Val<'a>]) -> Option<Val<'a>> {
    let [pattern, subject] = strings(arguments)?;
    Some(Bool(builtins::regex(pattern)?.is_match(subject)))
}

fn any_match<'a>(arguments: &[Val<'a>], matches: fn(&str, &str) -> bool) -> Option<Val<'a>> {
    let &[Str(text), parts] = arguments else { return None };
    members(parts)?.try_fold(false, |found, part| Some(found | matches(text, part.as_str()?))).map(Bool)
}

fn substring<'a>(arguments: &[Val<'a>]) -> Option<Val<'a>> {
    let &[Str(text), Int(start), Int(length)] = arguments else { return None };
    let offset = |text: &str, count: usize| text.char_indices().nth(count).map_or(text.len(), |(at, _)| at);
    let rest = text.get(offset(text, start.try_into().ok()?)..)?;
    rest.get(..length.try_into().map_or(rest.len(), |length| offset(rest, length))).map(Str)
}

fn concat<'a>(arguments: &[Val<'a>], heap: &'a Heap) -> Option<Val<'a>> {
    let &[Str(separator), parts] = arguments else { return None };
    let parts: Vec<&str> = members(parts)?.map(Val::as_str).collect::<Option<_>>()?;
    let size = parts.iter().map(|part| part.len() + separator.len()).fold(0, usize::saturating_add);
    heap.room_for(size)?.text(&parts.join(separator))
}

fn replace<'a>(arguments: &[Val<'a>], heap: &'a Heap) -> Option<Val<'a>> {
    let [text, old, new] = strings(arguments).filter(|[_, old, _]| !old.is_empty())?;
    heap.room_for((text.len() + 1).saturating_mul(new.len()))?.text(&text.replace(old, new))
}

/// Bare verbs, with as many strings and integers.
fn sprintf<'a>(arguments: &[Val<'a>], heap: &'a Heap) -> Option<Val<'a>> {
    let &[Str(mut rest), operands @ (Val::List(_) | Val::Array(..))] = arguments else { return None };
    let mut text = String::with_capacity(rest.len() + 96);
    for operand in operands.values() {
        let (literal, after) = rest.split_once('%')?;
        let (verb, after) = after.split_at_checked(1)?;
        text += literal;
        match (verb, operand) {
            ("v" | "s", Str(operand)) => text += heap.room_for(text.len()).map(|_| operand)?,
            ("v" | "d", Int(operand)) => write!(text, "{operand}").ok()?,
            _ => return None,
        }
        rest = after;
    }
    if rest.contains('%') { None } else { heap.text(&(text + rest)) }
}
