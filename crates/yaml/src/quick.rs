//! Reads the plain block style that tools print, several times faster than the full parser. It gives up on anything
//! else, mistakes included, and the full parser then reads the document.

use podfate_data::{Map, Text, Value};

use crate::repeats::{Block, Line, Place, Repeats};
use crate::{Document, Outline, scalar, skim};

/// Well below the limit on nesting, which is the full parser's to report.
const DEEPEST: usize = 60;
/// YAML limits the length of a key on one line.
const LONGEST_KEY: usize = 500;

/// The one document in `text`, if it is a map in that style.
pub(crate) fn document(text: &str) -> Option<Document> {
    read(text, None, None)
}

/// The same, sharing what it repeats of earlier documents.
pub(crate) fn document_after<'a>(text: &'a str, repeats: &mut Repeats<'a>) -> Option<Document> {
    read(text, None, Some(repeats))
}

/// The outline of such a document.
pub(crate) fn outline(text: &str) -> Option<Outline> {
    let mut outline = Outline::default();
    read(text, Some(&mut outline), None).map(|_| outline)
}

fn read<'a>(text: &'a str, outline: Option<&mut Outline>, repeats: Option<&mut Repeats<'a>>) -> Option<Document> {
    if !text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~' | b'\n')) {
        return None;
    }
    let mut reader = Reader {
        text,
        next: 0,
        indent: 0,
        line: "",
        fields: Vec::with_capacity(32),
        items: Vec::with_capacity(8),
        outline,
        repeats,
    };
    reader.advance();
    let start = reader.offset()?;
    let can_skim = reader.indent == 0 && text.len() <= skim::LONGEST;
    let value = reader.map(reader.indent, Place::default())?;
    reader.line.is_empty().then(|| Document { value, range: start..text.len(), repeated_keys: Vec::new(), can_skim })
}

struct Reader<'a, 'b> {
    text: &'a str,
    /// Where the next line starts.
    next: usize,
    /// The column of `line`.
    indent: usize,
    /// What is left of the current line; empty at the end of the text.
    line: &'a str,
    // The children of all open collections share two stacks, so that each is allocated once, at its size.
    fields: Vec<(Text, Value)>,
    items: Vec<Value>,
    outline: Option<&'b mut Outline>,
    repeats: Option<&'b mut Repeats<'a>>,
}

impl Reader<'_, '_> {
    fn advance(&mut self) {
        (self.indent, self.line) = next_line(self.text, &mut self.next);
    }

    fn is_at_item(&self) -> bool {
        self.line.starts_with("- ")
    }

    /// Where `line` starts.
    fn offset(&self) -> Option<usize> {
        self.next.checked_sub(self.line.len() + 1)
    }

    fn note(&mut self, add: impl FnOnce(&mut Outline)) {
        self.outline.as_deref_mut().map(add);
    }

    /// The scalar, or empty map or list, that is all of `line`. It moves on to the next line.
    fn scalar(&mut self) -> Option<Value> {
        let (start, (value, length)) = (self.offset()?, scalar_in(self.line)?);
        self.note(|outline| outline.add_leaf(&value, start..start + length));
        self.advance();
        Some(value)
    }

    /// Only a reader that looks for repeats needs more of a place than its depth.
    fn below(&self, place: Place, step: &[u8]) -> Place {
        place.below(if self.repeats.is_some() { step } else { &[] })
    }

    /// The list or map that starts at `line`.
    fn block(&mut self, place: Place) -> Option<Value> {
        let (start, indent, is_list) = (self.offset()?, self.indent, self.is_at_item());
        let slot = self.repeats.is_some().then(|| Repeats::slot(place, self.line));
        if let Some(value) = slot.and_then(|slot| self.repeated(slot, place)) {
            return Some(value);
        }
        let value = if is_list { self.list(indent, place) } else { self.map(indent, place) }?;
        let end = if self.line.is_empty() { self.text.len() } else { self.offset()? - self.indent };
        let text = self.text.get(start..end).filter(|text| text.ends_with('\n'));
        if let (Some(repeats), Some(slot), Some(text)) = (self.repeats.as_deref_mut(), slot, text) {
            repeats.blocks[slot] = Some(Block { text, indent, place, value: value.clone() });
        }
        Some(value)
    }

    /// Moves past the block at `line`, if it is written just as the one in `slot`.
    fn repeated(&mut self, slot: usize, place: Place) -> Option<Value> {
        let (start, block) = (self.offset()?, self.repeats.as_ref()?.blocks[slot].as_ref()?);
        if (block.indent, block.place) != (self.indent, place) || !self.text.get(start..)?.starts_with(block.text) {
            return None;
        }
        let (value, indent, before) = (block.value.clone(), self.indent, (self.next, self.indent, self.line));
        self.next = start + block.text.len();
        self.advance();
        let ends_list = self.indent == indent && value.as_list().is_some() && !self.is_at_item();
        if self.line.is_empty() || self.indent < indent || ends_list {
            return Some(value);
        }
        (self.next, self.indent, self.line) = before;
        None
    }

    /// The key at `line`, and its value if that is on the same line. It moves on to the next line.
    #[inline]
    fn field(&mut self) -> Option<(Text, Option<Value>)> {
        let text = self.line;
        let known = self.repeats.as_deref().map(|repeats| &repeats.lines[Repeats::slot(Place::default(), text)]);
        if let Some(line) = known.and_then(Option::as_ref).filter(|line| line.text == text) {
            let field = (line.key.clone(), line.value.clone());
            self.advance();
            return Some(field);
        }
        let (start, (key, rest)) = (self.offset()?, split_key(text)?);
        self.note(|outline| outline.add_leaf(&(&key).into(), start..start + key.len()));
        self.line = rest.trim_ascii_start();
        let value = if self.line.is_empty() || self.line.starts_with('#') {
            self.advance();
            None
        } else {
            Some(self.scalar()?)
        };
        if let Some(repeats) = &mut self.repeats {
            repeats.lines[Repeats::slot(Place::default(), text)] =
                Some(Line { text, key: key.clone(), value: value.clone() });
        }
        Some((key, value))
    }

    fn map(&mut self, indent: usize, place: Place) -> Option<Value> {
        let first = self.fields.len();
        self.note(Outline::open_map);
        loop {
            let (start, (key, inline)) = (self.offset()?, self.field().filter(|_| place.depth < DEEPEST)?);
            let end = start + key.len();
            let value = if let Some(value) = inline {
                value
            } else if self.indent > indent || self.indent == indent && self.is_at_item() {
                self.block(self.below(place, key.as_bytes()))?
            } else {
                self.note(|outline| outline.add_leaf(&Value::Null, end..end));
                Value::Null
            };
            self.fields.push((key, value));
            if self.line.is_empty() || self.indent < indent {
                break;
            }
            if self.indent > indent {
                return None;
            }
        }
        self.note(Outline::close);
        let written = self.fields.len() - first;
        let map = Map::from(taken(&mut self.fields, first));
        (map.len() == written).then(|| map.into())
    }

    fn list(&mut self, indent: usize, place: Place) -> Option<Value> {
        let first = self.items.len();
        self.note(Outline::open_list);
        while self.indent == indent && self.is_at_item() {
            let content = self.line[2..].trim_ascii_start();
            (self.indent, self.line) = (indent + self.line.len() - content.len(), content);
            let place = self.below(place, &(self.items.len() - first).to_le_bytes());
            let item = self.scalar().or_else(|| if self.is_at_item() { None } else { self.block(place) })?;
            self.items.push(item);
        }
        self.note(Outline::close);
        (self.indent <= indent).then(|| taken(&mut self.items, first).into())
    }
}

/// The indentation and the rest of the first line from `next` that holds more than a comment. `next` moves past it.
#[inline]
pub(crate) fn next_line<'a>(text: &'a str, next: &mut usize) -> (usize, &'a str) {
    while let Some(rest) = text.get(*next..).filter(|rest| !rest.is_empty()) {
        let whole = &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())];
        *next += whole.len() + 1;
        let content = whole.trim_ascii_start();
        if !content.is_empty() && !content.starts_with('#') {
            return (whole.len() - content.len(), content);
        }
    }
    (0, "")
}

/// The top of `stack`, with no room to spare.
fn taken<T>(stack: &mut Vec<T>, first: usize) -> Vec<T> {
    let mut top = Vec::with_capacity(stack.len() - first);
    top.extend(stack.drain(first..));
    top
}

/// Which bytes a plain key may hold.
const IN_KEY: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'/' | b'-' | b'_');
        byte += 1;
    }
    table
};

/// A line's plain key, and what follows its colon.
fn split_key(line: &str) -> Option<(Text, &str)> {
    let (key, rest) = line.split_at(line.bytes().position(|byte| !IN_KEY[usize::from(byte)])?);
    let rest = rest.strip_prefix(':').filter(|rest| rest.is_empty() || rest.starts_with(' '))?;
    let is_plain = key.starts_with(|c: char| c.is_ascii_alphabetic()) && key.len() <= LONGEST_KEY;
    (is_plain && scalar::keyword(key).is_none()).then(|| (key.into(), rest))
}

/// The value that is all of `text` but for a comment, and its length: a scalar on one line, or an empty map or list.
pub(crate) fn scalar_in(text: &str) -> Option<(Value, usize)> {
    let ends_line = |rest: &str| {
        rest.trim_ascii_start().is_empty() || rest.starts_with(' ') && rest.trim_ascii_start().starts_with('#')
    };
    match text.as_bytes() {
        [quote @ (b'"' | b'\''), rest @ ..] => {
            let length = memchr::memchr2(*quote, b'\\', rest)?;
            let (value, length) = match rest[length] {
                b'\\' if *quote == b'"' => unescaped(&text[1..])?,
                b'\\' => return None,
                _ => (text[1..=length].into(), length),
            };
            ends_line(&text[length + 2..]).then_some((value, length + 2))
        }
        [b'{', b'}', ..] if ends_line(&text[2..]) => Some((Map::new().into(), 2)),
        [b'[', b']', ..] if ends_line(&text[2..]) => Some((Vec::new().into(), 2)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'/' | b'.' | b'$' | b'_', ..] | [b'-', b'!'..=b'~', ..] => {
            let bytes = text.as_bytes();
            let comment = bytes.windows(2).position(|pair| matches!(pair, [b' ', b'#'] | [b':', b' ']));
            let plain = text[..comment.unwrap_or(text.len())].trim_ascii_end();
            let is_key = plain.ends_with(':') || comment.is_some_and(|end| bytes[end] == b':');
            if is_key { None } else { Some((scalar::resolve_plain(plain).ok()?, plain.len())) }
        }
        _ => None,
    }
}

/// The string up to the closing double quote, and the bytes before that. It knows only the commonest escapes.
fn unescaped(text: &str) -> Option<(Value, usize)> {
    let (mut value, mut rest) = (String::new(), text);
    loop {
        let (plain, special) = rest.split_at(memchr::memchr2(b'"', b'\\', rest.as_bytes())?);
        value.push_str(plain);
        value.push(match special.as_bytes() {
            [b'"', ..] => return Some((value.into(), text.len() - special.len())),
            [_, b'n', ..] => '\n',
            [_, b't', ..] => '\t',
            [_, byte @ (b'"' | b'\\'), ..] => char::from(*byte),
            _ => return None,
        });
        rest = &special[2..];
    }
}

#[cfg(test)]
mod tests {
    use podfate_data::Pointer;

    use super::*;
    use crate::build;

    /// Every place in `value`, and some below each that may be missing.
    fn pointers(value: &Value, at: Pointer) -> Vec<Pointer> {
        let fields = value.entries().iter().flat_map(|(key, inner)| pointers(inner, at.clone().key(key)));
        let items = value.items().iter().enumerate().flat_map(|(index, item)| pointers(item, at.clone().index(index)));
        let others = ["missing", "a", "b", "0", "1", "a: a", ""].map(|key| at.clone().key(key));
        fields.chain(items).chain(others).chain([at.clone()]).collect()
    }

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
            r#" "\"a\\\t" # c"#,
            r#" "a\""#,
            r#" "\x41""#,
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
        let mut texts = Vec::new();
        for _ in 0..60_000 {
            let mut text = random.choice(["", "\n", "# c\n", "k:\n", "k:\n"]).unwrap().to_owned();
            for _ in 0..random.usize(1..6) {
                let limit = random.usize(1..=starts.len());
                text += &" ".repeat(random.choice([0, 0, 0, 1, 2, 2, 3, 4]).unwrap());
                text += starts[random.usize(..limit)];
                text += random.choice(values).unwrap();
                text += random.choice(["\n", "\n", "\n", "\n", " \n", ""]).unwrap();
            }
            // Each start of a text comes before it, so that blocks are met again with more behind them.
            texts.extend(text.match_indices('\n').map(|(end, _)| text[..=end].to_owned()));
            texts.push(text);
        }
        let mut repeats = Repeats::default();
        for text in &texts {
            let value = |document: Document| document.value;
            assert_eq!(document_after(text, &mut repeats).map(value), document(text).map(value), "{text:?}");
            if let Some(quick) = document(text) {
                let full = build::documents(text, &0.into()).unwrap_or_else(|error| panic!("{text:?}: {error:?}"));
                assert_eq!(
                    full.iter().map(|full| (&full.value, &full.range)).collect::<Vec<_>>(),
                    [(&quick.value, &quick.range)],
                    "{text:?}"
                );
                assert!(full[0].repeated_keys.is_empty(), "{text:?}");
                let outlines = [outline(text).unwrap(), Outline::parsed(text)];
                for pointer in pointers(&quick.value, Pointer::default()) {
                    let spot = outlines[1].locate(&pointer);
                    assert_eq!(outlines[0].locate(&pointer), spot, "{pointer} in {text:?}");
                    if quick.can_skim {
                        assert_eq!(crate::skim(text, quick.range.clone(), &pointer), spot, "{pointer} in {text:?}");
                    }
                }
                taken += 1;
            }
        }
        assert!(taken > 3000, "{taken}");
    }

    #[test]
    fn a_repeated_block_is_shared() {
        let mut repeats = Repeats::default();
        let texts = ["a:\n  b:\n  - c: 1\n  d: 1\n", "a:\n  b:\n  - c: 1\n  d: 2\n", "a:\n  b:\n  - c: 1\n  - 2\n"];
        let [first, second, third] = texts.map(|text| document_after(text, &mut repeats).unwrap().value["a"].clone());
        assert!(second["b"].shares_storage(&first["b"]) && third["b"][0].shares_storage(&first["b"][0]));
        assert_eq!((second["d"].int(), third["b"][1].int()), (2, 2));
    }

    #[test]
    fn equal_blocks_of_one_document_stay_apart() {
        let (mut repeats, text) = (Repeats::default(), "a:\n- c:\n    d: 1\n- c:\n    d: 1\nb:\n- c:\n    d: 1\n");
        for _ in 0..2 {
            let object = document_after(text, &mut repeats).unwrap().value;
            let [first, second, third] = [&object["a"][0], &object["a"][1], &object["b"][0]].map(|item| &item["c"]);
            assert!(first == second && !first.shares_storage(second) && !first.shares_storage(third));
        }
    }
}
