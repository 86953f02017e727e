//! Semantic versions (`SemverLib`, k8s.io/apiserver/pkg/cel/library/semverlib.go).

use std::cmp::Ordering;

use podfate_data::Text;
use podfate_data::go::Quoted;

use super::{Cost, Function, given, pure};
use crate::Val;
use crate::error::{Fail, Outcome, fail};
use crate::value::Opaque;

const TEST: &str = "Semver.(Semver) bool";

pub const FUNCTIONS: &[Function] = &[
    pure("semver", "(string) Semver; (string, bool) Semver", semver).costing(Cost::Passes(1)).since(33),
    pure("isSemver", "(string) bool; (string, bool) bool", |args| Ok(read(args)?.is_some().into()))
        .costing(Cost::Passes(1))
        .since(33),
    pure("isGreaterThan", TEST, |args| Ok(compare(args)?.is_gt().into())).since(33),
    pure("isLessThan", TEST, |args| Ok(compare(args)?.is_lt().into())).since(33),
    pure("compareTo", "Semver.(Semver) int", |args| Ok(Val::Int(compare(args)? as i64))).since(33),
    pure("major", "Semver.() int", given!([value] => Val::Int(version(value)?.numbers[0] as i64))).since(33),
    pure("minor", "Semver.() int", given!([value] => Val::Int(version(value)?.numbers[1] as i64))).since(33),
    pure("patch", "Semver.() int", given!([value] => Val::Int(version(value)?.numbers[2] as i64))).since(33),
];

/// A version without its build metadata. The derived order is the standard's.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Semver {
    numbers: [u64; 3],
    released: bool,
    prerelease: Vec<Identifier>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Identifier {
    Number(u64),
    Word(Text),
}

fn number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|number: &u64| number.to_string() == text)
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

fn identifier(text: &str) -> Option<Identifier> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return number(text).map(Identifier::Number);
    }
    is_word(text).then(|| Identifier::Word(text.into()))
}

pub fn parse(text: &str) -> Option<Semver> {
    let (text, build) = text.split_once('+').unwrap_or((text, "none"));
    let (core, prerelease) = text.split_once('-').map_or((text, None), |(core, rest)| (core, Some(rest)));
    let numbers = core.split('.').map(number).collect::<Option<Vec<_>>>()?.try_into().ok()?;
    let prerelease: Vec<_> =
        prerelease.iter().flat_map(|rest| rest.split('.')).map(identifier).collect::<Option<_>>()?;
    build.split('.').all(is_word).then_some(Semver { numbers, released: prerelease.is_empty(), prerelease })
}

/// Without a `v` or leading zeros, and with all three numbers.
fn normalized(text: &str) -> String {
    let parts = text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(|part| {
        let bare = part.trim_start_matches('0');
        let lost_its_number = !part.is_empty() && !bare.starts_with(|c: char| c.is_ascii_digit());
        if lost_its_number { format!("0{bare}") } else { bare.to_owned() }
    });
    parts.chain(std::iter::repeat("0".to_owned())).take(3).collect::<Vec<_>>().join(".")
}

fn read(args: &[Val]) -> Outcome<Option<Semver>> {
    match args {
        [Val::Str(text)] | [Val::Str(text), Val::Bool(false)] => Ok(parse(text)),
        [Val::Str(text), Val::Bool(true)] => Ok(parse(&normalized(text))),
        _ => Err(Fail::NoOverload),
    }
}

fn semver(args: &[Val]) -> Outcome {
    let text = args.iter().find_map(Val::as_str).unwrap_or_default();
    read(args)?.map_or_else(|| fail(fault(text)), |version| Ok(Opaque::Semver(version).into()))
}

/// The API server's error for text that is no version.
fn fault(text: &str) -> String {
    let parts: Vec<_> = text.split(['-', '+']).next().unwrap_or_default().splitn(3, '.').collect();
    match parts.iter().zip(["Major", "Minor", "Patch"]).find(|(part, _)| number(part).is_none()) {
        _ if text.is_empty() => "Version string empty".into(),
        _ if parts.len() < 3 => "No Major.Minor.Patch elements found".into(),
        Some((part, name)) if part.parse::<u64>().is_ok() => {
            format!("{name} number must not contain leading zeroes {}", Quoted(part))
        }
        Some((part, name)) => format!("Invalid character(s) found in {} number {}", name.to_lowercase(), Quoted(part)),
        None => format!("Invalid character(s) found in prerelease or build meta data of {}", Quoted(text)),
    }
}

fn version(value: &Val) -> Outcome<&Semver> {
    if let Some(Opaque::Semver(version)) = value.as_opaque() { Ok(version) } else { Err(Fail::NoOverload) }
}

fn compare(args: &[Val]) -> Outcome<Ordering> {
    let [a, b] = args else { return Err(Fail::NoOverload) };
    Ok(version(a)?.cmp(version(b)?))
}
