//! Events to values: aliases, merges and duplicate keys.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use granit_parser::{Event, ScalarStyle};
use podfate_data::{Map, Text, Value};

use crate::limits::MERGED_FIELDS;
use crate::{Document, Error, MAX_DEPTH, events, scalar};

/// Aliases may make a document this many times as large as it is written...
const ALIAS_FACTOR: usize = 100;
/// ...and may add this many values at most.
const ALIAS_VALUES: usize = 2_000_000;
/// Text weighs as one value for each so many bytes.
const BYTES_PER_VALUE: usize = 32;

/// The documents in `text`, with offsets that count from its start. `merged` counts the fields that `<<` copies.
pub(crate) fn documents(text: &str, merged: &AtomicUsize) -> Result<Vec<Document>, Error> {
    let accept = |builder: &mut Builder, event: Event<'_>, range: Range<usize>| {
        let offset = range.start;
        builder.accept(event, range)?;
        let more = std::mem::take(&mut builder.merged);
        if more > 0 && merged.fetch_add(more, Ordering::Relaxed) + more > MERGED_FIELDS {
            return Err(Error::past_limit(offset, format!("<< may copy {MERGED_FIELDS} fields in a file")));
        }
        Ok(())
    };
    Ok(events::fold(text, accept)?.documents)
}

#[derive(Default)]
struct Builder {
    documents: Vec<Document>,
    start: usize,
    open: Vec<Collection>,
    // The children of all open collections share two stacks, so each finished one is allocated once, at its size.
    items: Vec<Value>,
    fields: Vec<(Text, Value)>,
    key_offsets: Vec<Option<usize>>,
    anchors: HashMap<usize, Node>,
    repeated_keys: Vec<(Text, usize)>,
    written: usize,
    aliased: usize,
    /// The fields that the last event copied.
    merged: usize,
}

#[derive(Clone)]
struct Node {
    value: Value,
    weight: usize,
    height: usize,
}

struct Collection {
    expects: Expects,
    first_child: usize,
    anchor: usize,
    offset: usize,
    weight: usize,
    height: usize,
}

enum Expects {
    Item,
    Key,
    Value(Text, usize),
    Merge,
}

impl Builder {
    fn accept(&mut self, event: Event<'_>, range: Range<usize>) -> Result<(), Error> {
        let offset = range.start;
        match event {
            Event::DocumentStart { .. } => self.start = offset,
            Event::DocumentEnd { .. } => self.end_document(range.end),
            Event::SequenceStart { anchor_id, .. } => self.begin(Expects::Item, self.items.len(), anchor_id, offset),
            Event::MappingStart { anchor_id, .. } => self.begin(Expects::Key, self.fields.len(), anchor_id, offset),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end_collection()?,
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, offset)?,
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let plain = matches!(style, ScalarStyle::Plain { .. });
                if let Some(Collection { expects: expects @ Expects::Key, .. }) = self.open.last_mut()
                    && plain
                    && value == "<<"
                {
                    *expects = Expects::Merge;
                    return Ok(());
                }
                let tag = tag.as_ref().map(|tag| tag.suffix());
                let weight = 1 + value.len() / BYTES_PER_VALUE;
                let value = scalar::resolve(&value, plain, tag).map_err(|why| Error::new(offset, why))?;
                self.written += weight;
                self.place(Node { value, weight, height: 0 }, anchor_id, offset)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn begin(&mut self, expects: Expects, first_child: usize, anchor: usize, offset: usize) {
        self.written += 1;
        self.open.push(Collection { expects, first_child, anchor, offset, weight: 1, height: 1 });
    }

    fn alias(&mut self, anchor: usize, offset: usize) -> Result<(), Error> {
        let node = self.anchors.get(&anchor).cloned();
        let node = node.ok_or_else(|| Error::new(offset, "this alias lies inside the value that it refers to"))?;
        self.aliased += node.weight;
        if self.aliased > (self.written * ALIAS_FACTOR).min(ALIAS_VALUES) {
            let limit = format!("{ALIAS_FACTOR} times its written size, or {ALIAS_VALUES} values");
            return Err(Error::new(offset, format!("aliases expand this document past the limit of {limit}")));
        }
        if self.open.len() + node.height > MAX_DEPTH {
            return Err(events::too_deep(offset));
        }
        self.place(node, 0, offset)
    }

    fn end_collection(&mut self) -> Result<(), Error> {
        let Some(done) = self.open.pop() else { return Ok(()) };
        let value = match done.expects {
            Expects::Item => self.items.drain(done.first_child..).collect(),
            _ => self.finish_map(done.first_child).into(),
        };
        self.place(Node { value, weight: done.weight, height: done.height }, done.anchor, done.offset)
    }

    fn finish_map(&mut self, first: usize) -> Map {
        let fields = &self.fields[first..];
        let repeats = |at: usize| fields[..at].iter().any(|(key, _)| *key == fields[at].0);
        if fields.len() > 32 || (1..fields.len()).any(repeats) {
            let mut seen = std::collections::HashSet::new();
            let written =
                fields.iter().zip(&self.key_offsets[first..]).filter_map(|((key, _), at)| Some((key, (*at)?)));
            self.repeated_keys.extend(written.filter(|(key, _)| !seen.insert(*key)).map(|(key, at)| (key.clone(), at)));
        }
        self.key_offsets.truncate(first);
        self.fields.drain(first..).collect::<Vec<_>>().into()
    }

    fn place(&mut self, node: Node, anchor: usize, offset: usize) -> Result<(), Error> {
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        let Some(parent) = self.open.last_mut() else {
            self.items.push(node.value);
            return Ok(());
        };
        parent.weight += node.weight;
        parent.height = parent.height.max(node.height + 1);
        parent.expects = match std::mem::replace(&mut parent.expects, Expects::Key) {
            Expects::Item => {
                self.items.push(node.value);
                Expects::Item
            }
            Expects::Key => {
                let not_text =
                    || Error::new(offset, format!("a map's key cannot be of type {}", node.value.type_name()));
                Expects::Value(scalar::key(&node.value).ok_or_else(not_text)?, offset)
            }
            Expects::Value(key, key_offset) => {
                self.fields.push((key, node.value));
                self.key_offsets.push(Some(key_offset));
                Expects::Key
            }
            Expects::Merge => {
                // Later fields win, so in a list of maps the first goes last.
                for source in node.value.as_list().unwrap_or(std::slice::from_ref(&node.value)).iter().rev() {
                    let source =
                        source.as_map().ok_or_else(|| Error::new(offset, "<< takes a map or a list of maps"))?;
                    self.fields.extend_from_slice(source.entries());
                    self.merged += source.len();
                }
                self.key_offsets.resize(self.fields.len(), None);
                Expects::Key
            }
        };
        Ok(())
    }

    fn end_document(&mut self, end: usize) {
        let repeated_keys = std::mem::take(&mut self.repeated_keys);
        if let Some(value) = self.items.pop().filter(|value| !value.is_null()) {
            self.documents.push(Document { value, range: self.start..end, repeated_keys, can_skim: false });
        }
    }
}
