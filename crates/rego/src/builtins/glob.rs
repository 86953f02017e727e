//! `glob.match` (OPA's v1/topdown/glob.go), by translation to a regular expression.

use std::str::Chars;

use regorus::Value;

use super::{Arguments, Failure, Outcome, Own, patterns, text};

pub(super) const BUILTINS: &[Own] = &[("glob.match", 3, is_match), ("glob.quote_meta", 1, quote)];

const MALFORMED: &str = "a malformed glob is not evaluated";

fn is_match(arguments: &Arguments) -> Outcome {
    let delimiters = match arguments.get(1) {
        Value::Null => Vec::new(),
        Value::Array(items) if items.is_empty() => vec!['.'],
        other => other.as_array()?.iter().map(delimiter).collect::<Result<_, _>>()?,
    };
    let subject = arguments.str(2)?;
    Ok(patterns::compiled(&translate(arguments.str(0)?, &delimiters)?)?.is_match(subject).into())
}

fn delimiter(value: &Value) -> Result<char, Failure> {
    text(value)?.parse().map_err(|_| Failure::Undefined)
}

fn literal(c: char) -> String {
    format!("\\x{{{:x}}}", u32::from(c))
}

fn translate(glob: &str, delimiters: &[char]) -> Result<String, Failure> {
    let excluded: String = delimiters.iter().copied().map(literal).collect();
    let one = if delimiters.is_empty() { ".".to_owned() } else { format!("[^{excluded}]") };
    let mut regex = String::from("(?s)^(?:");
    let mut open_braces = 0_usize;
    let mut rest = glob.chars();
    while let Some(c) = rest.next() {
        match c {
            '*' if rest.as_str().starts_with('*') => {
                rest.next();
                regex += ".*";
            }
            '*' => regex += &format!("{one}*"),
            '?' => regex += &one,
            '[' => regex += &class(&mut rest).ok_or(MALFORMED)?,
            '{' => {
                open_braces += 1;
                regex += "(?:";
            }
            ',' if open_braces > 0 => regex.push('|'),
            '}' if open_braces > 0 => {
                open_braces -= 1;
                regex.push(')');
            }
            '\\' => regex += &literal(rest.next().ok_or(MALFORMED)?),
            _ => regex += &literal(c),
        }
    }
    if open_braces > 0 { Err(MALFORMED.into()) } else { Ok(regex + ")$") }
}

/// A class is either one range or a list of characters.
fn class(rest: &mut Chars) -> Option<String> {
    let (body, after) = rest.as_str().split_once(']')?;
    *rest = after.chars();
    let (negation, body) = body.strip_prefix('!').map_or(("", body), |body| ("^", body));
    let members = match body.chars().collect::<Vec<_>>().as_slice() {
        [low, '-', high] if low <= high => format!("{}-{}", literal(*low), literal(*high)),
        [] | [_, '-', ..] => return None,
        list if list.contains(&'\\') => return None,
        list => list.iter().copied().map(literal).collect(),
    };
    Some(format!("[{negation}{members}]"))
}

fn quote(arguments: &Arguments) -> Outcome {
    let escaped = |c: char| "*?\\[]{}".contains(c).then_some('\\').into_iter().chain([c]);
    Ok(arguments.str(0)?.chars().flat_map(escaped).collect::<String>().into())
}
