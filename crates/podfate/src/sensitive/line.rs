//! What may be secret in one line of YAML or JSON. It goes by the text alone, since the file may not parse.

use std::ops::Range;

use super::{Class, Field, urls, words};

/// How many lines up the keys that enclose a line are sought.
const FARTHEST: usize = 5000;
/// A port or a count is often what a finding is about.
const MOST_DIGITS_SHOWN: usize = 5;

/// The bytes of `line`, a line of `text`, that may be secret. They are in order, and counted from the line's start.
pub fn spans_in_line(text: &str, line: Range<usize>) -> Vec<Range<usize>> {
    let (own, mut reader) = (&text[line.clone()], Reader::default());
    enclosing(&text[..line.start], own).iter().rev().for_each(|outer| _ = reader.read(outer));
    reader.read(own)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_ascii_start().trim_start().len()
}

/// The lines of `above` that `line` is nested in, from the innermost.
fn enclosing<'a>(above: &'a str, line: &str) -> Vec<&'a str> {
    // A list's dashes may stand right below its key.
    let depth = |line: &str, indent: usize| 2 * indent + usize::from(line[indent..].starts_with("- "));
    let (mut outer, mut least) = (Vec::with_capacity(8), depth(line, indent(line)));
    let above = above.strip_suffix('\n').unwrap_or(above);
    let (starts, mut end) = (memchr::memrchr_iter(b'\n', above.as_bytes()).map(|at| at + 1).chain([0]), above.len());
    for start in starts.take(FARTHEST) {
        if least == 0 {
            break;
        }
        let line = &above[start..std::mem::replace(&mut end, start.saturating_sub(1))];
        let line = line.strip_suffix('\r').unwrap_or(line);
        let indent = indent(line);
        if indent < line.len() && !line[indent..].starts_with('#') && depth(line, indent) < least {
            least = depth(line, indent);
            outer.push(line);
        }
    }
    outer
}

/// Follows keys, dashes and brackets through lines of which each is nested in the one before.
#[derive(Default)]
struct Reader<'a> {
    /// The keys and dashes of block style, by depth.
    block: Vec<(usize, Field<'a>)>,
    /// The open brackets.
    flow: Vec<Field<'a>>,
    /// The place of the next value.
    next: Field<'a>,
    /// Whether a scalar of block style has begun, which deeper lines continue.
    in_scalar: bool,
}

impl<'a> Reader<'a> {
    fn read(&mut self, line: &'a str) -> Vec<Range<usize>> {
        let (mut spans, mut at) = (Vec::new(), indent(line));
        if self.in_scalar && self.block.last().is_some_and(|(depth, _)| 2 * at > *depth) {
            return secret_in(self.next, line, at..line.len());
        }
        self.in_scalar = false;
        // What follows a key is its value, though it may look like another key. So is an argument.
        let mut is_value = false;
        while let Some(first) = line[at..].chars().next() {
            let rest = &line[at..];
            let mut length = first.len_utf8();
            match first {
                '{' | '[' => {
                    self.next = if first == '[' { self.next.item("") } else { self.next };
                    self.flow.push(self.next);
                    is_value = first == '[' && matches!(self.next, Field::Opaque(_));
                }
                '}' | ']' => _ = self.flow.pop(),
                ',' => {
                    self.next = self.flow.last().copied().unwrap_or(self.next);
                    is_value = matches!(self.next, Field::Opaque(_));
                }
                '-' if self.flow.is_empty() && ends_indicator(&rest[1..]) => {
                    self.enter(2 * at + 1, |list| list.item(""));
                    is_value = matches!(self.next, Field::Opaque(_));
                }
                '&' | '!' | '#' => {
                    length = rest.find(' ').filter(|_| first != '#').unwrap_or(rest.len());
                    spans.extend(secret_in(self.next, line, at..at + length));
                }
                _ if first.is_whitespace() => {}
                _ => {
                    length = self.scalar_length(rest, is_value).max(length);
                    match rest[length..].trim_start().strip_prefix(':').filter(|_| !is_value) {
                        Some(after) => {
                            let key = rest[..length].trim_matches(['"', '\'', ' ']);
                            spans.extend(secret_in(Field::Ordinary, line, at..at + length));
                            match self.flow.last() {
                                Some(map) => self.next = map.key(key),
                                None => self.enter(2 * at, |map| map.key(key)),
                            }
                            (length, is_value) = (rest.len() - after.len(), true);
                        }
                        None => {
                            self.in_scalar = self.flow.is_empty();
                            spans.extend(secret_in(self.next, line, at..at + length));
                        }
                    }
                }
            }
            at += length;
        }
        spans
    }

    fn enter(&mut self, depth: usize, descend: impl FnOnce(Field<'a>) -> Field<'a>) {
        self.block.truncate(self.block.partition_point(|(outer, _)| *outer < depth));
        self.next = descend(self.block.last().map(|(_, field)| *field).unwrap_or_default());
        self.block.push((depth, self.next));
    }

    /// The length of the key or value that `text` starts with. One whose quote is not closed takes all.
    fn scalar_length(&self, text: &str, is_value: bool) -> usize {
        let mut characters = text.char_indices();
        if let Some(quote) = text.chars().next().filter(|first| matches!(first, '"' | '\'')) {
            characters.next();
            while let Some((at, c)) = characters.next() {
                if c == '\\' && quote == '"' || text[at..].starts_with("''") && quote == '\'' {
                    characters.next();
                } else if c == quote {
                    return at + 1;
                }
            }
        }
        let ends = |(at, c): &(usize, char)| match c {
            ':' => !is_value && ends_indicator(&text[at + 1..]),
            _ => !self.flow.is_empty() && matches!(c, ',' | ']' | '}'),
        };
        characters.find(ends).map_or(text.len(), |(at, _)| at)
    }
}

fn ends_indicator(after: &str) -> bool {
    after.is_empty() || after.starts_with([' ', '\t'])
}

/// What may be secret in the scalar at `span` of `line`, which is at `field`.
fn secret_in(field: Field, line: &str, span: Range<usize>) -> Vec<Range<usize>> {
    let written = &line[span.clone()];
    let value = written.trim_matches(['"', '\'', ' ']);
    let is_shown = match field.class_of(value) {
        _ if matches!(value, "|" | "|-" | "|+" | ">" | ">-") => true,
        None => true,
        Some(Class::Annotation(key)) => words::is_plain(key, value),
        // A variable's name is on another line, so the look of its value proves little.
        Some(_) => words::is_trivial(value) || value.len() <= MOST_DIGITS_SHOWN && value.parse::<u32>().is_ok(),
    };
    if is_shown {
        return Vec::new();
    }
    if !matches!(field, Field::Ordinary | Field::Setting) {
        return Vec::from([span]);
    }
    let assigned = words::assigned_credential(written).map(|start| start..written.len());
    let mut spans = urls::credentials_in(written);
    spans.retain(|url| assigned.as_ref().is_none_or(|assigned| url.start < assigned.start));
    spans.extend(assigned.map(|rest| rest.start.max(spans.last().map_or(0, |url| url.end))..rest.end));
    spans
        .into_iter()
        .filter(|part| !part.is_empty())
        .map(|part| span.start + part.start..span.start + part.end)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> String {
        let line = |line: &str| {
            let start = line.as_ptr().addr() - text.as_ptr().addr();
            urls::without(line, spans_in_line(text, start..start + line.len())).into_owned() + "\n"
        };
        text.lines().map(line).collect()
    }

    #[test]
    fn values_go_in_any_style_and_the_rest_stays() {
        let lines = indoc::indoc! {r#"
            metadata:
              annotations: {db-pass: SECRET, scrape: "true", helm.sh/hook: pre-install}
              labels: {env: production}
            containers:
            - env:
              - name: A
                value: SECRET
              - value: |
                  SECRET
                name: B
              image: registry.example/token:1
              args:
                - SECRET
              command: [SECRET, SECRET]
            - {name: b, env: [{name: C, value: SECRET}, {name: PORT, value: 8080}], hostPID: true}
            url: https://SECRET@host/?t=SECRET
            token: SECRET
            password = SECRET
            {
              "env": [
                {
                  "name": "D",
                  "value": SECRET
        "#};
        for secret in ["swordfish", "'it''s-1-2'"] {
            assert_eq!(
                shown(&lines.replace("SECRET", secret)).replace(")'\n", ")\n"),
                lines.replace("SECRET", "(redacted)")
            );
        }
        assert_eq!(shown("args:\n- Login: a"), "args:\n- (redacted)\n");
        assert_eq!(shown(r#"{"args":["a\"], b"],"x":"y"}"#), "{\"args\":[(redacted)],\"x\":\"y\"}\n");
    }

    #[test]
    fn any_text_is_taken() {
        let parts = [
            "env", ": ", ":", "- ", "\n", "  ", "[", "]", "{", "}", ",", "'", "\"", "é", "\\", "#", "&", "token=",
            "a://b@",
        ];
        let mut seed = 1_u64;
        for _ in 0..5000 {
            let mut part = || {
                seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                parts[(seed >> 33) as usize % parts.len()]
            };
            let text: String = (0..20).map(|_| part()).collect();
            assert!(shown(&format!("{text}\nargs: [hunter2]")).ends_with("args: [(redacted)]\n"), "{text}");
        }
    }
}
