//! Tokens.

use super::strings;
use crate::{CompileError, Val};

#[derive(Clone, Debug, PartialEq)]
pub enum Class {
    Name,
    Symbol,
    /// Its value depends on a sign before it.
    Int,
    Literal(Val),
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub at: usize,
}

/// The tokens of `source`, without an end marker.
pub fn tokens(source: &str) -> Result<Vec<Token<'_>>, CompileError> {
    let mut tokens = Vec::new();
    let mut rest = skip_blanks(source);
    while !rest.is_empty() {
        let at = source.len() - rest.len();
        let (class, length) = token(rest).map_err(|message| CompileError::at(source, at, message))?;
        let (text, after) = rest.split_at_checked(length).unwrap_or((rest, ""));
        tokens.push(Token { class, text, at });
        rest = skip_blanks(after);
    }
    Ok(tokens)
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches([' ', '\t', '\r', '\n', '\u{c}']);
        let Some(comment) = text.strip_prefix("//") else { return text };
        text = comment.split_once('\n').unwrap_or_default().1;
    }
}

fn token(text: &str) -> Result<(Class, usize), String> {
    if let Some(read) = strings::literal(text) {
        return read.map(|(value, length)| (Class::Literal(value), length));
    }
    match text.as_bytes() {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number(text),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            let word = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or(text);
            let class = match word {
                "true" | "false" => Class::Literal(Val::Bool(word == "true")),
                "null" => Class::Literal(Val::Null),
                "in" => Class::Symbol,
                _ => Class::Name,
            };
            Ok((class, word.len()))
        }
        [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => Ok((Class::Symbol, 2)),
        [symbol, ..] if b"()[]{}.,-!?:+*/%<>".contains(symbol) => Ok((Class::Symbol, 1)),
        _ => Err(unrecognized(text.chars().take(1))),
    }
}

pub fn unrecognized(text: impl Iterator<Item = char>) -> String {
    format!("Syntax error: token recognition error at: '{}'", text.collect::<String>())
}

fn number(text: &str) -> Result<(Class, usize), String> {
    let bytes = text.as_bytes();
    let run =
        |from: usize, radix| from + bytes.iter().skip(from).take_while(|b| char::from(**b).is_digit(radix)).count();
    let hex = text.starts_with("0x") && run(2, 16) > 2;
    let whole = if hex { run(2, 16) } else { run(0, 10) };
    let mut end = whole;
    if !hex && bytes.get(end) == Some(&b'.') && run(end + 1, 10) > end + 1 {
        end = run(end + 1, 10);
    }
    if !hex && matches!(bytes.get(end), Some(b'e' | b'E')) {
        let digits = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        end = if run(digits, 10) > digits { run(digits, 10) } else { end };
    }
    let written = text.get(..end).unwrap_or(text);
    if end > whole {
        let value = written.parse().ok().filter(|value: &f64| value.is_finite()).ok_or("invalid double literal")?;
        Ok((Class::Literal(Val::Double(value)), end))
    } else if matches!(bytes.get(end), Some(b'u' | b'U')) {
        Ok((Class::Literal(Val::Uint(magnitude(written).ok_or("invalid uint literal")?)), end + 1))
    } else {
        Ok((Class::Int, end))
    }
}

/// The value of decimal or `0x` digits.
pub fn magnitude(digits: &str) -> Option<u64> {
    digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16)).ok()
}
