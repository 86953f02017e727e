//! `'%s has %d'.format([...])`, in the locale en-US (`stringFormatter.Fixed` and its like, cel-go/ext/formatting.go).

use podfate_data::go::Quoted;

use super::convert::text_of;
use super::{Body, Cost, Function, function};
use crate::error::{Fail, Outcome, fail};
use crate::value::MOST_WEIGHT;
use crate::{Type, Val};

pub const FUNCTIONS: &[Function] =
    &[function("format", "string.(list(dyn)) string", Body::Versioned(format)).costing(Cost::Scan).since(29)];

const MOST_PRECISION: usize = 100;

enum Piece<'a> {
    Text(&'a str),
    Clause { verb: char, precision: usize },
}

/// The next piece of a template that is not empty, and the rest.
fn piece(template: &str) -> Result<(Piece<'_>, &str), String> {
    let Some(clause) = template.strip_prefix('%') else {
        let (text, rest) = template.split_at(template.find('%').unwrap_or(template.len()));
        return Ok((Piece::Text(text), rest));
    };
    let (precision, clause) = match clause.strip_prefix('.') {
        Some(digits) => digits.split_at(digits.bytes().take_while(u8::is_ascii_digit).count()),
        None => ("6", clause),
    };
    let mut rest = clause.chars();
    let unreadable = |why: String| Err(format!("could not parse formatting clause: {why}"));
    match (rest.next(), precision.parse()) {
        (None, _) => Err("unexpected end of string".into()),
        (Some('%'), _) if template.starts_with("%%") => Ok((Piece::Text("%"), rest.as_str())),
        (Some(verb), Ok(precision)) if "sdfebxXo".contains(verb) => {
            Ok((Piece::Clause { verb, precision }, rest.as_str()))
        }
        (Some(verb), Ok(_)) => unreadable(format!("unrecognized formatting clause \"{verb}\"")),
        (_, Err(_)) => unreadable("error while parsing precision".into()),
    }
}

fn misfit(verb: char, given: &str) -> String {
    let rule = match verb {
        'd' => "decimal clause can only be used on integers",
        'f' => "fixed-point clause can only be used on doubles",
        'e' => "scientific clause can only be used on doubles",
        'b' => "only integers and bools can be formatted as binary",
        'x' | 'X' => "only integers, byte buffers, and strings can be formatted as hex",
        'o' => "octal clause can only be used on integers",
        _ => {
            "string clause can only be used on strings, bools, bytes, ints, doubles, maps, lists, types, durations, \
             and timestamps"
        }
    };
    format!("error during formatting: {rule}, was given {given}")
}

/// Checks a literal template against the types of a literal list.
pub fn check(mut template: &str, types: &[Type]) -> Result<(), String> {
    let mut used = 0;
    while !template.is_empty() {
        let next;
        (next, template) = piece(template)?;
        let Piece::Clause { verb, .. } = next else { continue };
        let given = types.get(used).ok_or_else(|| format!("index {used} out of range"))?;
        let fitting = match given {
            Type::Dyn => "sdfebxXo",
            Type::Int | Type::Uint => "sdbxXo",
            Type::Double => "sfe",
            Type::String => "sfexX",
            Type::Bytes => "sxX",
            Type::Bool => "sb",
            Type::Optional(_) | Type::Opaque(_) | Type::Object(_) => "",
            _ => "s",
        };
        if !fitting.contains(verb) {
            return Err(misfit(verb, &given.to_string()));
        }
        used += 1;
    }
    match types.len() {
        given if given > used => {
            Err(format!("too many arguments supplied to string.format (expected {used}, got {given})"))
        }
        _ => Ok(()),
    }
}

fn format(args: &[Val], server: u8) -> Outcome {
    let [Val::Str(template), Val::List(values)] = args else { return Err(Fail::NoOverload) };
    let (mut text, mut template, mut used) = (String::new(), template.as_str(), 0);
    while !template.is_empty() && text.len() <= MOST_WEIGHT {
        let next;
        (next, template) = piece(template).map_err(Fail::runtime)?;
        match next {
            Piece::Text(plain) => text += plain,
            Piece::Clause { verb, precision } => {
                let Some(value) = values.get(used) else { return fail(format_args!("index {used} out of range")) };
                text += &clause(verb, precision, &value, server).map_err(|failure| match failure {
                    Fail::NoOverload => Fail::runtime(misfit(verb, value.type_name())),
                    other => other,
                })?;
                used += 1;
            }
        }
    }
    Ok(text.into())
}

fn clause(verb: char, precision: usize, value: &Val, server: u8) -> Outcome<String> {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(match (verb, value) {
        ('s', _) => plain(value)?,
        ('X', _) => clause('x', precision, value, server)?.to_ascii_uppercase(),
        ('d' | 'b' | 'x' | 'o', Val::Int(number)) => integer(verb, *number < 0, number.unsigned_abs()),
        ('d' | 'b' | 'x' | 'o', Val::Uint(number)) => integer(verb, false, *number),
        ('b', Val::Bool(flag)) => u8::from(*flag).to_string(),
        ('x', Val::Str(text)) => hex(text.as_bytes()),
        ('x', Val::Bytes(bytes)) => hex(bytes),
        ('f' | 'e', Val::Str(text)) if matches!(text.as_str(), "NaN" | "Infinity" | "-Infinity") => {
            text.replace("Infinity", "∞")
        }
        ('f' | 'e', Val::Double(number)) if !number.is_finite() => number.to_string().replace("inf", "∞"),
        ('f' | 'e', Val::Double(_)) if precision > MOST_PRECISION => return Err(Val::too_large()),
        ('f', Val::Double(number)) => fixed(*number, precision),
        ('e', Val::Double(number)) => format!("{:>precision$}", scientific(*number, server)),
        _ => return Err(Fail::NoOverload),
    })
}

fn integer(verb: char, negative: bool, magnitude: u64) -> String {
    let sign = if negative { "-" } else { "" };
    match verb {
        'b' => format!("{sign}{magnitude:b}"),
        'x' => format!("{sign}{magnitude:x}"),
        'o' => format!("{sign}{magnitude:o}"),
        _ => format!("{sign}{magnitude}"),
    }
}

/// With commas between thousands.
fn fixed(number: f64, precision: usize) -> String {
    let mut text = format!("{number:.precision$}");
    let mut end = text.find('.').unwrap_or(text.len());
    while end > 3 + usize::from(text.starts_with('-')) {
        end -= 3;
        text.insert(end, ',');
    }
    text
}

fn scientific(number: f64, server: u8) -> String {
    let times = if server < 33 { "\u{202f}×\u{202f}" } else { "×" };
    let text = format!("{number:.6e}");
    let (digits, power) = text.split_once('e').unwrap_or_default();
    let raised = |c| "-0123456789".chars().zip("⁻⁰¹²³⁴⁵⁶⁷⁸⁹".chars()).find(|(low, _)| *low == c).map(|(_, high)| high);
    let (sign, power) = power.split_at(usize::from(power.starts_with('-')));
    format!("{digits}{times}10") + &format!("{sign}{power:0>2}").chars().filter_map(raised).collect::<String>()
}

fn plain(value: &Val) -> Outcome<String> {
    Ok(match value {
        Val::Null => "null".into(),
        Val::Type(name) => name.to_string(),
        Val::List(list) => {
            format!("[{}]", list.iter().map(|item| nested(&item)).collect::<Outcome<Vec<_>>>()?.join(", "))
        }
        Val::Map(map) => {
            let entries = map.iter().map(|(key, value)| Ok((nested(&key)?, nested(&value)?)));
            let mut entries = entries.collect::<Outcome<Vec<_>>>()?;
            entries.sort();
            format!(
                "{{{}}}",
                entries.iter().map(|(key, value)| format!("{key}:{value}")).collect::<Vec<_>>().join(", ")
            )
        }
        other => text_of(other)?.into(),
    })
}

/// A member of a list or map, which is written more like a literal.
fn nested(value: &Val) -> Outcome<String> {
    Ok(match value {
        Val::Double(number) if number.is_finite() => format!("{number:.6}"),
        Val::Str(_) | Val::Double(_) => Quoted(&text_of(value)?).to_string(),
        Val::Bytes(_) => format!("b{}", Quoted(&text_of(value)?)),
        Val::Duration(_) => format!("duration({})", Quoted(&text_of(value)?)),
        Val::Timestamp(_) => format!("timestamp({})", Quoted(&text_of(value)?)),
        other => plain(other)?,
    })
}
