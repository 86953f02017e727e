//! Values as Go programs print them, since API servers' messages quote them.

use std::fmt::{self, Write};

/// Displays a string as Go's `%q` does.
#[derive(Clone, Copy)]
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_char('"')?;
        for c in self.0.chars() {
            match c {
                '"' | '\\' => write!(formatter, "\\{c}")?,
                '\u{7}'..='\r' => write!(formatter, "\\{}", char::from(b"abtnvfr"[c as usize - 7]))?,
                '\0'..' ' | '\u{7f}' => write!(formatter, "\\x{:02x}", c as u32)?,
                _ if is_printable(c) => formatter.write_char(c)?,
                '\u{10000}'.. => write!(formatter, "\\U{:08x}", c as u32)?,
                _ => write!(formatter, "\\u{:04x}", c as u32)?,
            }
        }
        formatter.write_char('"')
    }
}

/// Whether `c` shows as itself: no control, formatting or private character, and no space but the ASCII one.
pub fn is_printable(c: char) -> bool {
    let invisible = matches!(c,
        '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}'
        | '\u{e000}'..='\u{f8ff}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}'
        | '\u{e0000}'..='\u{e007f}' | '\u{f0000}'..);
    c == ' ' || !(c.is_control() || c.is_whitespace() || invisible)
}

/// Joins errors as `NewAggregate` does (k8s.io/apimachinery/pkg/util/errors/errors.go): one alone, several as `[first,
/// second]`, and repeats left out.
pub fn aggregate<S: AsRef<str>>(messages: impl IntoIterator<Item = S>) -> String {
    let mut seen = std::collections::HashSet::new();
    let distinct: Vec<String> = messages
        .into_iter()
        .map(|message| message.as_ref().to_owned())
        .filter(|message| seen.insert(message.clone()))
        .collect();
    if distinct.len() > 1 { format!("[{}]", distinct.join(", ")) } else { distinct.concat() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoting_escapes_what_go_escapes() {
        assert_eq!(Quoted("a\"\\\n\t\u{1b}é\u{a0}").to_string(), r#""a\"\\\n\t\x1bé\u00a0""#);
    }

    #[test]
    fn aggregates_drop_repeats() {
        assert_eq!([aggregate(["a", "a"]), aggregate(["a", "b", "a"])], ["a", "[a, b]"]);
    }
}
