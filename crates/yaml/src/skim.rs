//! Finds one field of a plainly written document by its lines' indentation, and builds nothing.

use std::ops::Range;

use podfate_data::{Pointer, Value};

use crate::{Spot, quick};

/// Each search starts at the top, so a longer document is better served by an outline.
pub(crate) const LONGEST: usize = 16 << 10;

/// What [`Outline::locate`](crate::Outline::locate) gives, for the document at `range` of `text` if that
/// [`can_skim`](crate::Document::can_skim).
pub fn skim(text: &str, range: Range<usize>, pointer: &Pointer) -> Spot {
    let text = text.get(..range.end).unwrap_or_default();
    let mut cursor = Cursor { text, next: range.start, indent: 0, line: "" };
    cursor.advance();
    let (mut range, mut shape) = (cursor.clone().field().map_or(range.start..range.start, |it| it.0), Shape::Map);
    for token in pointer.tokens() {
        let found = match shape {
            Shape::Map => cursor.find_field(&token),
            Shape::List => token.parse().ok().and_then(|index| cursor.find_item(index)),
            Shape::Leaf => None,
        };
        let Some(found) = found else { return Spot { range, exact: false } };
        (range, shape) = found;
    }
    Spot { range, exact: true }
}

enum Shape {
    Map,
    List,
    Leaf,
}

/// What stands for a value in a report, and what it holds. The cursor is then at its first field or item.
type Heading = (Range<usize>, Shape);

#[derive(Clone)]
struct Cursor<'a> {
    text: &'a str,
    /// Where the next line starts.
    next: usize,
    /// The column of `line`.
    indent: usize,
    /// What is left of the current line; empty at the end of the text.
    line: &'a str,
}

impl Cursor<'_> {
    fn advance(&mut self) {
        (self.indent, self.line) = quick::next_line(self.text, &mut self.next);
    }

    fn is_at_item(&self) -> bool {
        self.line.starts_with("- ")
    }

    fn offset(&self) -> usize {
        self.next.saturating_sub(self.line.len() + 1)
    }

    /// Goes to the next line that is not indented further. It has to be at the same column.
    fn pass(&mut self) -> Option<()> {
        let own = self.indent;
        self.advance();
        while self.indent > own {
            self.advance();
        }
        (self.indent == own && !self.line.is_empty()).then_some(())
    }

    fn key(&self) -> &str {
        &self.line[..self.line.bytes().position(|byte| byte == b':').unwrap_or(0)]
    }

    fn find_field(&mut self, name: &str) -> Option<Heading> {
        // A list's dashes may stand right below its key.
        while self.is_at_item() || !self.line.starts_with(name) || self.key().len() != name.len() {
            self.pass()?;
        }
        self.field()
    }

    fn field(&mut self) -> Option<Heading> {
        let (own, key) = (self.indent, self.offset()..self.offset() + self.key().len());
        self.line = self.line.get(key.len() + 1..)?.trim_ascii_start();
        if !self.line.is_empty() && !self.line.starts_with('#') {
            let end = match quick::scalar_in(self.line)? {
                (Value::List(_) | Value::Map(_), _) => key.end,
                (_, length) => self.offset() + length,
            };
            return Some((key.start..end, Shape::Leaf));
        }
        self.advance();
        let shape = match self.indent {
            indent if indent >= own && self.is_at_item() => Shape::List,
            indent if indent > own => Shape::Map,
            _ => Shape::Leaf,
        };
        Some((key, shape))
    }

    fn find_item(&mut self, index: usize) -> Option<Heading> {
        for _ in 0..index {
            self.pass().filter(|()| self.is_at_item())?;
        }
        let content = self.line.get(2..)?.trim_ascii_start();
        (self.indent, self.line) = (self.indent + self.line.len() - content.len(), content);
        let start = self.offset();
        Some(match quick::scalar_in(content) {
            Some((Value::List(_) | Value::Map(_), _)) => (start..start + 1, Shape::Leaf),
            Some((_, length)) => (start..start + length, Shape::Leaf),
            None => (self.clone().field()?.0, Shape::Map),
        })
    }
}
