//! Reads the plain block style that tools print, several times faster than the full parser. It gives up on anything
//! else, mistakes included, and the full parser then reads the document.

use podfate_data::{Map, Text, Value};

use crate::{Document, scalar};

/// Well below the limit on nesting, which is the full parser's to report.
const DEEPEST: usize = 60;
/// YAML limits the length of a key on one line.
const LONGEST_KEY: usize = 500;

/// The one document in `text`, if it is a map in that style.
pub(crate) fn document(text: &str) -> Option<Document> {
    if !text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~' | b'\n')) {
        return None;
    }
    let mut reader = Reader { text, next: 0, indent: 0, line: "", fields: Vec::new() };
    reader.advance();
    let start = reader.next.checked_sub(reader.line.len() + 1)?;
    let value = reader.map(reader.indent, 0)?;
    reader.line.is_empty().then(|| Document { value, range: start..text.len(), repeated_keys: Vec::new() })
}

struct Reader<'a> {
    text: &'a str,
    /// Where the next line starts.
    next: usize,
    /// The column of `line`.
    indent: usize,
    /// What is left of the current line; empty at the end of the text.
    line: &'a str,
    /// The fields of all open maps, so that each is allocated once, at its size.
    fields: Vec<(Text, Value)>,
}

impl Reader<'_> {
    /// Goes to the next line that holds more than a comment.
    fn advance(&mut self) {
        while let Some(rest) = self.text.get(self.next..).filter(|rest| !rest.is_empty()) {
            let whole = &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())];
            self.next += whole.len() + 1;
            let content = whole.trim_ascii_start();
            if !content.is_empty() && !content.starts_with('#') {
                (self.indent, self.line) = (whole.len() - content.len(), content);
                return;
            }
        }
        (self.indent, self.line) = (0, "");
    }

    fn is_at_item(&self) -> bool {
        self.line.starts_with("- ")
    }

    fn map(&mut self, indent: usize, depth: usize) -> Option<Value> {
        let first = self.fields.len();
        loop {
            let (key, rest) = split_key(self.line).filter(|_| depth < DEEPEST)?;
            self.advance();
            let value = match rest.trim_ascii_start() {
                rest if !rest.is_empty() && !rest.starts_with('#') => scalar_in(rest)?,
                _ if self.is_at_item() && self.indent >= indent => self.list(self.indent, depth + 1)?,
                _ if self.indent > indent => self.map(self.indent, depth + 1)?,
                _ => Value::Null,
            };
            self.fields.push((key, value));
            if self.line.is_empty() || self.indent < indent {
                break;
            }
            if self.indent > indent {
                return None;
            }
        }
        let written = self.fields.len() - first;
        let map = Map::from(self.fields.drain(first..).collect::<Vec<_>>());
        (map.len() == written).then(|| map.into())
    }

    fn list(&mut self, indent: usize, depth: usize) -> Option<Value> {
        let mut items = Vec::new();
        while self.indent == indent && self.is_at_item() {
            let content = self.line[2..].trim_ascii_start();
            (self.indent, self.line) = (indent + self.line.len() - content.len(), content);
            items.push(match scalar_in(content) {
                Some(value) => {
                    self.advance();
                    value
                }
                None => self.map(self.indent, depth + 1)?,
            });
        }
        items.shrink_to_fit();
        (self.indent <= indent).then(|| items.into())
    }
}

/// A line's plain key, and what follows its colon.
fn split_key(line: &str) -> Option<(Text, &str)> {
    let end =
        line.bytes().position(|byte| !(byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'/' | b'-' | b'_')))?;
    let (key, rest) = (&line[..end], line[end..].strip_prefix(':')?);
    let is_plain = key.starts_with(|c: char| c.is_ascii_alphabetic()) && end <= LONGEST_KEY;
    match scalar::resolve_plain(key) {
        Ok(Value::Str(key)) if is_plain && (rest.is_empty() || rest.starts_with(' ')) => Some((key, rest)),
        _ => None,
    }
}

/// The value that is all of `text` but for a comment: a scalar with no escapes, or an empty map or list.
fn scalar_in(text: &str) -> Option<Value> {
    let ends_line = |rest: &str| {
        rest.trim_ascii_start().is_empty() || rest.starts_with(' ') && rest.trim_ascii_start().starts_with('#')
    };
    match text.as_bytes() {
        [quote @ (b'"' | b'\''), rest @ ..] => {
            let length = memchr::memchr2(*quote, b'\\', rest).filter(|length| rest[*length] == *quote)?;
            ends_line(&text[length + 2..]).then(|| text[1..=length].into())
        }
        [b'{', b'}', ..] if ends_line(&text[2..]) => Some(Map::new().into()),
        [b'[', b']', ..] if ends_line(&text[2..]) => Some(Vec::new().into()),
        [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'/' | b'.' | b'$' | b'_', ..] | [b'-', b'!'..=b'~', ..] => {
            let bytes = text.as_bytes();
            let comment = bytes.windows(2).position(|pair| matches!(pair, [b' ', b'#'] | [b':', b' ']));
            let plain = text[..comment.unwrap_or(text.len())].trim_ascii_end();
            let is_key = plain.ends_with(':') || comment.is_some_and(|end| bytes[end] == b':');
            if is_key { None } else { scalar::resolve_plain(plain).ok() }
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build;

    #[test]
    fn what_it_reads_the_full_parser_reads_alike() {
        let starts = ["a:", "b:", "c.d/e:", "- ", "- a:", "-  b:", "- - ", "on:", "# c", "", "x", "a :", "-", "<<:"];
        let values = [
            "",
            "",
            "",
            " v",
            " 1",
            " 0644",
            " no",
            " ~",
            " 'q' # c",
            " \"q\"",
            " \"a\\n\"",
            " 'a''b'",
            " {}",
            " []",
            " [a]",
            " a b ",
            " a: b",
            " a:b",
            " a:",
            " a #c",
            " a#c",
            " --x",
            " - x",
            " # c",
            " .inf",
            " |",
            " &a v",
            " \"q\"x",
            " ---",
        ];
        let (mut random, mut taken) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..60_000 {
            let mut text = random.choice(["", "\n", "# c\n", "k:\n", "k:\n"]).unwrap().to_owned();
            for _ in 0..random.usize(1..6) {
                let limit = random.usize(1..=starts.len());
                text += &" ".repeat(random.choice([0, 0, 0, 1, 2, 2, 3, 4]).unwrap());
                text += starts[random.usize(..limit)];
                text += random.choice(values).unwrap();
                text += random.choice(["\n", "\n", "\n", "\n", " \n", ""]).unwrap();
            }
            if let Some(quick) = document(&text) {
                let full = build::documents(&text).unwrap_or_else(|error| panic!("{text:?}: {error:?}"));
                assert_eq!(
                    full.iter().map(|full| (&full.value, &full.range)).collect::<Vec<_>>(),
                    [(&quick.value, &quick.range)],
                    "{text:?}"
                );
                assert!(full[0].repeated_keys.is_empty(), "{text:?}");
                taken += 1;
            }
        }
        assert!(taken > 3000, "{taken}");
    }
}
