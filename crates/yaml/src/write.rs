//! Values as YAML that every reader takes for the same values.

use std::fmt::Write;

use podfate_data::Value;
use podfate_data::go::is_printable;

use crate::scalar;

/// One document in block style, as kubectl prints it.
pub fn write(value: &Value) -> String {
    let mut out = String::new();
    node(&mut out, value, 0);
    out
}

/// Writes `value` from the current position; further lines get `indent` spaces.
fn node(out: &mut String, value: &Value, indent: usize) {
    let start_line = |out: &mut String, position: usize| {
        if position > 0 {
            out.extend(std::iter::repeat_n(' ', indent));
        }
    };
    match value {
        Value::List(items) if !items.is_empty() => {
            for (position, item) in items.iter().enumerate() {
                start_line(out, position);
                out.push_str("- ");
                node(out, item, indent + 2);
            }
        }
        Value::Map(map) if !map.is_empty() => {
            for (position, (key, field)) in map.entries().iter().enumerate() {
                start_line(out, position);
                entry(out, key, field, indent);
            }
        }
        Value::Str(text) => {
            string(out, text);
            out.push('\n');
        }
        other => out.extend([&other.to_string(), "\n"]),
    }
}

/// A key that is longer than this once quoted needs the explicit `?` form.
const LONGEST_SIMPLE_KEY: usize = 1000;

fn entry(out: &mut String, key: &str, field: &Value, indent: usize) {
    let start = out.len();
    string(out, key);
    if out.len() - start > LONGEST_SIMPLE_KEY {
        out.insert_str(start, "? ");
        out.extend(["\n", &" ".repeat(indent)]);
    }
    let nested = if matches!(field, Value::Map(_)) { indent + 2 } else { indent };
    if matches!(field, Value::Map(_) | Value::List(_)) && !field.is_empty() {
        out.extend([":\n", &" ".repeat(nested)]);
    } else {
        out.push_str(": ");
    }
    node(out, field, nested);
}

fn string(out: &mut String, text: &str) {
    if is_safe_plain(text) {
        return out.push_str(text);
    }
    out.push('"');
    for c in text.chars() {
        // Writing to a String cannot fail.
        let _ = match c {
            '"' | '\\' => write!(out, "\\{c}"),
            '\n' => out.write_str("\\n"),
            '\t' => out.write_str("\\t"),
            _ if is_printable(c) => out.write_char(c),
            '\u{10000}'.. => write!(out, "\\U{:08x}", c as u32),
            _ => write!(out, "\\u{:04x}", c as u32),
        };
    }
    out.push('"');
}

fn is_safe_plain(text: &str) -> bool {
    // Other readers take `12:30` for a number and `2026-01-01` for a date.
    let like_time = text.starts_with(|c: char| c.is_ascii_digit()) && text.contains([':', '-']);
    // Other readers also take any spelling of these for a boolean or null.
    let like_word =
        ["yes", "no", "on", "off", "true", "false", "null"].iter().any(|word| text.eq_ignore_ascii_case(word));
    text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '/')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@=+ ,()".contains(c))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !like_time
        && !like_word
        && matches!(scalar::resolve_plain(text), Ok(Value::Str(_)))
}
