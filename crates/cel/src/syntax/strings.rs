//! String and bytes literals.

use super::lexer::unrecognized;
use crate::Val;

/// The literal that `text` starts with and its length, if it starts with one.
pub fn literal(text: &str) -> Option<Result<(Val, usize), String>> {
    let after_b = text.strip_prefix(['b', 'B']);
    let after_r = after_b.unwrap_or(text).strip_prefix(['r', 'R']);
    let quoted = after_r.or(after_b).unwrap_or(text);
    let (quote, body) =
        ["\"\"\"", "'''", "\"", "'"].into_iter().find_map(|quote| Some((quote, quoted.strip_prefix(quote)?)))?;
    let Some((content, rest)) = content(body, quote, after_r.is_some(), after_b.is_some()) else {
        return Some(Err(unrecognized(text.chars().take_while(|c| *c != '\n'))));
    };
    let value =
        if after_b.is_some() { Val::Bytes(content.into()) } else { (&*String::from_utf8_lossy(&content)).into() };
    Some(Ok((value, text.len() - rest.len())))
}

fn content<'a>(mut rest: &'a str, quote: &str, raw: bool, bytes: bool) -> Option<(Vec<u8>, &'a str)> {
    let mut content = Vec::new();
    loop {
        if let Some(after) = rest.strip_prefix(quote) {
            return Some((content, after));
        }
        let mut chars = rest.chars();
        let next = chars.next()?;
        rest = chars.as_str();
        let meant = match next {
            '\n' | '\r' if quote.len() == 1 => return None,
            '\r' if rest.starts_with('\n') => continue,
            '\r' => '\n',
            '\\' if !raw => {
                let code;
                let unicode = rest.starts_with(['u', 'U']);
                (code, rest) = escape(rest)?;
                if bytes {
                    content.push(u8::try_from(code).ok().filter(|_| !unicode)?);
                    continue;
                }
                char::from_u32(code)?
            }
            plain => plain,
        };
        content.extend(meant.encode_utf8(&mut [0; 4]).bytes());
    }
}

/// The code that follows a backslash, and the text after it.
fn escape(text: &str) -> Option<(u32, &str)> {
    let (letter, rest) = text.split_at_checked(1)?;
    let (digits, length, radix) = match letter {
        "x" | "X" => (rest, 2, 16),
        "u" => (rest, 4, 16),
        "U" => (rest, 8, 16),
        "0" | "1" | "2" | "3" => (text, 3, 8),
        _ => {
            let at = "abfnrtv\"'\\?`".find(letter)?;
            return Some((u32::from(*b"\x07\x08\x0c\n\r\t\x0b\"'\\?`".get(at)?), rest));
        }
    };
    let (digits, rest) = digits.split_at_checked(length).filter(|(digits, _)| !digits.starts_with('+'))?;
    Some((u32::from_str_radix(digits, radix).ok()?, rest))
}
