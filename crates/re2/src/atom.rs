//! Single characters and classes. Each reader takes the text from its construct on, and returns what follows it.

use crate::{Error, invalid};

const BAD_RANGE: &str = "invalid character class range";
const POSIX_CLASSES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "word",
    "xdigit",
];

/// The part of `text` that was read to get to `rest`.
pub fn consumed<'a>(text: &'a str, rest: &str) -> &'a str {
    text.strip_suffix(rest).unwrap_or(text)
}

/// Writes `c` so that it means itself, in a class or outside.
pub fn literal(c: char, out: &mut String) {
    if r"\.+*?()|[]{}^$#&-~:".contains(c) {
        out.push('\\');
    }
    out.push(c);
}

/// Reads one character, plain or escaped.
pub fn character(text: &str) -> Result<(char, &str), Error> {
    let mut chars = text.chars();
    let escaped = match (chars.next(), chars.clone().next()) {
        (Some('\\'), Some(escaped)) => escaped,
        (Some('\\') | None, _) => return invalid("trailing backslash at end of expression", ""),
        (Some(plain), _) => return Ok((plain, chars.as_str())),
    };
    let body = chars.as_str();
    chars.next();
    let rest = chars.as_str();
    let number = |digits: &str, radix| {
        let plain = digits.chars().all(|digit| digit.is_digit(radix));
        u32::from_str_radix(digits, radix).ok().filter(|_| plain).and_then(char::from_u32)
    };
    let read = match escaped {
        '0'..='7' => {
            let (digits, rest) = body.split_at(body.chars().take(3).take_while(|digit| digit.is_digit(8)).count());
            number(digits, 8).filter(|_| escaped == '0' || digits.len() > 1).zip(Some(rest))
        }
        'x' => match rest.strip_prefix('{') {
            Some(braced) => braced.split_once('}'),
            None => rest.split_at_checked(2),
        }
        .and_then(|(digits, rest)| number(digits, 16).zip(Some(rest))),
        _ if escaped.is_ascii() && !escaped.is_ascii_alphanumeric() => Some((escaped, rest)),
        _ => "aftnrv".find(escaped).and_then(|at| "\u{7}\u{c}\t\n\r\u{b}".chars().nth(at)).zip(Some(rest)),
    };
    read.map_or_else(|| invalid("invalid escape sequence", consumed(text, rest)), Ok)
}

/// Reads `\d`, `\p{Greek}` and their like, if `text` starts with one.
pub fn shorthand<'a>(text: &'a str, out: &mut String) -> Result<Option<&'a str>, Error> {
    let Some((escape, rest)) = text.split_at_checked(2) else { return Ok(None) };
    out.push_str(match escape {
        r"\d" => "[0-9]",
        r"\D" => "[^0-9]",
        r"\w" => "[0-9A-Za-z_]",
        r"\W" => "[^0-9A-Za-z_]",
        r"\s" => r"[\t\n\f\r ]",
        r"\S" => r"[^\t\n\f\r ]",
        r"\p" | r"\P" => return unicode_class(text, rest, out).map(Some),
        _ => return Ok(None),
    });
    Ok(Some(rest))
}

fn unicode_class<'a>(text: &str, after_letter: &'a str, out: &mut String) -> Result<&'a str, Error> {
    let split = after_letter.strip_prefix('{').map_or(after_letter.split_at_checked(1), |rest| rest.split_once('}'));
    let Some((written, rest)) = split else { return invalid(BAD_RANGE, text) };
    let name = written.strip_prefix('^').unwrap_or(written);
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphabetic() || c == '_') {
        return invalid(BAD_RANGE, consumed(text, rest));
    }
    let negated = text.starts_with(r"\P") != written.starts_with('^');
    out.extend([if negated { r"\P{" } else { r"\p{" }, name, "}"]);
    Ok(rest)
}

fn posix_class<'a>(text: &'a str, out: &mut String) -> Result<Option<&'a str>, Error> {
    let Some(inner) = text.strip_prefix("[:") else { return Ok(None) };
    let after_name = inner.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '^');
    let Some(rest) = after_name.strip_prefix(":]") else { return Ok(None) };
    let name = consumed(inner, after_name);
    if !POSIX_CLASSES.contains(&name.strip_prefix('^').unwrap_or(name)) {
        return invalid(BAD_RANGE, consumed(text, rest));
    }
    out.push_str(consumed(text, rest));
    Ok(Some(rest))
}

/// Reads a bracketed class.
pub fn class<'a>(text: &'a str, out: &mut String) -> Result<&'a str, Error> {
    let mut rest = text.strip_prefix("[^").or(text.strip_prefix('[')).unwrap_or(text);
    out.push_str(consumed(text, rest));
    loop {
        if rest.is_empty() {
            return invalid("missing closing ]", text);
        }
        rest = class_member(rest, out)?;
        if let Some(rest) = rest.strip_prefix(']') {
            out.push(']');
            return Ok(rest);
        }
    }
}

fn class_member<'a>(text: &'a str, out: &mut String) -> Result<&'a str, Error> {
    if let Some(rest) = posix_class(text, out)? {
        return Ok(rest);
    }
    if let Some(rest) = shorthand(text, out)? {
        return Ok(rest);
    }
    let (low, rest) = character(text)?;
    literal(low, out);
    let Some(upper) = rest.strip_prefix('-').filter(|upper| !upper.is_empty() && !upper.starts_with(']')) else {
        return Ok(rest);
    };
    let (high, rest) = character(upper)?;
    if high < low {
        return invalid(BAD_RANGE, consumed(text, rest));
    }
    out.push('-');
    literal(high, out);
    Ok(rest)
}
