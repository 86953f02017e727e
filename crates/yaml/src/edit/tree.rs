//! A document as it is written: every value with the exact stretch of text that holds it.

use std::collections::HashMap;
use std::ops::Range;

use granit_parser::{Event, ScalarStyle, StructureStyle};
use podfate_data::{Map, Text, Value};

use crate::{Error, events, scalar};

pub(super) struct Node {
    /// Just after the `:` or `-` that introduces it.
    pub lead: usize,
    /// Its own text, without anchor and tag.
    pub range: Range<usize>,
    pub value: Value,
    /// The anchor that it defines, or 0.
    pub anchor: usize,
    pub is_tagged: bool,
    pub shape: Shape,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Scalar,
    Alias(usize),
    Block,
    Flow,
    /// A map in a rare notation, such as `? key` or `[a: b]`, which can only be replaced whole.
    Unusual,
}

/// A map's field or a list's item.
pub(super) struct Entry {
    /// Where its key or dash is.
    pub start: usize,
    /// None for an item and for `<<`.
    pub key: Option<Text>,
    pub node: Node,
}

/// The tree of the document at `range` of `text`, and where its scalars are, keys included.
pub(super) fn parse(text: &str, range: Range<usize>) -> Result<(Node, Vec<Range<usize>>), Error> {
    // The first line's indentation belongs to the document.
    let base = text.get(..range.start).unwrap_or_default().trim_end_matches(' ').len();
    let source = text.get(..range.end).unwrap_or_default();
    let built = events::fold(source.get(base..).unwrap_or_default(), |builder: &mut Builder, event, range| {
        builder.at = builder.at.max(base);
        builder.accept(source, event, base + range.end);
        Ok(())
    });
    let built = built.map_err(|error| Error { offset: base + error.offset, ..error })?;
    Ok((built.root.ok_or_else(|| Error::new(base, "the document is empty"))?, built.scalars))
}

#[derive(Default)]
struct Builder {
    /// The end of what has been placed.
    at: usize,
    open: Vec<Open>,
    anchors: HashMap<usize, Value>,
    root: Option<Node>,
    scalars: Vec<Range<usize>>,
}

struct Open {
    node: Node,
    is_map: bool,
    entry_start: usize,
    /// The key whose value comes next.
    key: Option<Option<Text>>,
}

impl Builder {
    /// The parser tells where a value ends. Where it starts follows from the end of the one before.
    fn accept(&mut self, text: &str, event: Event<'_>, end: usize) {
        let is_map = matches!(event, Event::MappingStart { .. });
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let plain = matches!(style, ScalarStyle::Plain { .. });
                let mut node = self.begin(text, anchor_id, tag.is_some());
                let is_omitted =
                    plain && (value.is_empty() || value == "~" && !text[node.range.start..].starts_with('~'));
                node.range = match text.as_bytes().get(node.range.start) {
                    _ if is_omitted => self.at..self.at,
                    Some(b'|' | b'>') => node.range.start..block_scalar_end(text, node.range.start, end, &value),
                    _ => node.range.start..end.max(node.range.start),
                };
                node.value = scalar::resolve(&value, plain, tag.as_ref().map(|tag| tag.suffix())).unwrap_or_default();
                // The first line of a block scalar may end in a comment.
                let Range { start, end } = node.range;
                let start = if text[start..end].starts_with(['|', '>']) { line_end(text, start) } else { start };
                self.scalars.extend((start < end).then_some(start..end));
                self.place(node, plain && value == "<<");
            }
            Event::Alias { anchor_id, .. } => {
                let node = self.begin(text, 0, false);
                let value = self.anchors.get(&anchor_id).cloned().unwrap_or_default();
                self.place(Node { range: node.range.start..end, value, shape: Shape::Alias(anchor_id), ..node }, false);
            }
            Event::MappingStart { style, anchor_id, tag, .. } | Event::SequenceStart { style, anchor_id, tag, .. } => {
                let mut node = self.begin(text, anchor_id, tag.is_some());
                node.shape = match style {
                    StructureStyle::Block => Shape::Block,
                    _ if text[node.range.start..].starts_with(if is_map { '{' } else { '[' }) => Shape::Flow,
                    _ => Shape::Unusual,
                };
                self.at = node.range.start + usize::from(node.shape == Shape::Flow);
                self.open.push(Open { node, is_map, entry_start: 0, key: None });
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => self.close(text),
            _ => {}
        }
    }

    /// Steps over the punctuation, anchor and tag before a value.
    fn begin(&mut self, text: &str, anchor: usize, is_tagged: bool) -> Node {
        if let Some(parent) = self.open.last_mut() {
            let mut eat = |symbol: char| {
                let next = skip_trivia(text, self.at);
                let found = text[next..].starts_with(symbol) && (symbol != '?' || text[next + 1..].starts_with(' '));
                self.at = if found { next + 1 } else { self.at };
                found.then_some(next)
            };
            if parent.key.is_some() {
                parent.node.shape = eat(':').map_or(Shape::Unusual, |_| parent.node.shape);
            } else if parent.node.shape == Shape::Block && !parent.is_map {
                parent.entry_start = eat('-').unwrap_or_default();
            } else {
                eat(',');
                parent.node.shape = eat('?').map_or(parent.node.shape, |_| Shape::Unusual);
                self.at = skip_trivia(text, self.at);
                parent.entry_start = self.at;
            }
        }
        let lead = self.at;
        for _ in 0..usize::from(anchor != 0) + usize::from(is_tagged) {
            let next = skip_trivia(text, self.at);
            if text[next..].starts_with(['&', '!']) {
                self.at = text[next..].find([' ', '\t', '\r', '\n', ',', ']', '}']).map_or(text.len(), |n| next + n);
            }
        }
        let start = skip_trivia(text, self.at);
        Node { lead, range: start..start, value: Value::Null, anchor, is_tagged, shape: Shape::Scalar, entries: vec![] }
    }

    fn close(&mut self, text: &str) {
        let Some(Open { mut node, is_map, .. }) = self.open.pop() else { return };
        if node.shape != Shape::Block && text[node.range.start..].starts_with(if is_map { '{' } else { '[' }) {
            let next = skip_trivia(text, self.at);
            let bracket = if text[next..].starts_with(',') { skip_trivia(text, next + 1) } else { next };
            self.at = text.ceil_char_boundary(bracket + 1);
        }
        node.range.end = self.at;
        node.value = match is_map {
            true => Map::from_iter(node.entries.iter().flat_map(Entry::fields)).into(),
            false => node.entries.iter().map(|entry| entry.node.value.clone()).collect(),
        };
        self.place(node, false);
    }

    fn place(&mut self, node: Node, is_merge_key: bool) {
        self.at = node.range.end;
        if node.anchor != 0 {
            self.anchors.insert(node.anchor, node.value.clone());
        }
        match self.open.last_mut() {
            None => self.root = self.root.take().or(Some(node)),
            Some(Open { is_map: true, key: key @ None, .. }) => {
                *key = Some(scalar::key(&node.value).filter(|_| !is_merge_key));
            }
            Some(parent) => {
                parent.node.entries.push(Entry { start: parent.entry_start, key: parent.key.take().flatten(), node });
            }
        }
    }
}

impl Entry {
    /// The fields that it gives its map.
    fn fields(&self) -> Vec<(Text, Value)> {
        match &self.key {
            Some(key) => vec![(key.clone(), self.node.value.clone())],
            None => merged_fields(&self.node.value).into(),
        }
    }
}

/// The fields that `<<` takes from a map or a list of maps; a later one wins.
pub(super) fn merged_fields(sources: &Value) -> Box<[(Text, Value)]> {
    let maps = sources.as_list().unwrap_or(std::slice::from_ref(sources));
    maps.iter().rev().flat_map(Value::entries).cloned().collect()
}

/// The end of a `|` or `>` scalar's last line, counting the empty ones that it keeps.
fn block_scalar_end(text: &str, start: usize, end: usize, value: &str) -> usize {
    let content = text.get(..end).unwrap_or_default().trim_end_matches([' ', '\r', '\n']).len();
    let mut end = line_end(text, if value.trim().is_empty() { start } else { content.max(start) });
    let blank_tail = &value[value.trim_end_matches([' ', '\n']).len()..];
    for _ in 1..blank_tail.matches('\n').count() {
        end = text[end..].find('\n').map_or(end, |newline| line_end(text, end + newline + 1));
    }
    end
}

/// The first position from `at` on that is neither white space nor comment.
pub(super) fn skip_trivia(text: &str, mut at: usize) -> usize {
    loop {
        at = skip_space(text, at);
        if !text[at..].starts_with('#') {
            return at;
        }
        at = line_end(text, at);
    }
}

pub(super) fn skip_space(text: &str, at: usize) -> usize {
    text.len() - text.get(at..).unwrap_or_default().trim_start_matches([' ', '\t', '\r', '\n']).len()
}

/// Where the line break after `at` starts.
pub(super) fn line_end(text: &str, at: usize) -> usize {
    text.get(at..).and_then(|rest| rest.find(['\r', '\n'])).map_or(text.len(), |length| at + length)
}

/// The text between the start of the line and `at`.
pub(super) fn line_before(text: &str, at: usize) -> &str {
    text.get(..at).unwrap_or_default().rsplit('\n').next().unwrap_or_default()
}
