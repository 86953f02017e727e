//! Where each value of a document is written. Built only when a finding needs a place.

use std::collections::HashMap;
use std::ops::Range;

use granit_parser::{Event, ScalarStyle};
use podfate_data::{Pointer, Text, Value};

use crate::{Error, events, quick, scalar};

/// The places of one document's values.
#[derive(Default)]
pub struct Outline {
    base: usize,
    nodes: Vec<Node>,
    root: Option<usize>,
    open: Vec<usize>,
    anchors: HashMap<usize, usize>,
}

struct Node {
    range: Range<usize>,
    shape: Shape,
}

enum Shape {
    Scalar(Text),
    List(Vec<usize>),
    /// Keys and values in turn.
    Map(Vec<usize>),
}

/// Where a field is written, in bytes of the stream.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spot {
    /// The key, or the start of a list's item, and with it the value if that is a scalar.
    pub range: Range<usize>,
    /// Whether the field itself is written. If not, this is its nearest ancestor that is.
    pub exact: bool,
}

impl Outline {
    /// The outline of the document at `range` of `text`. Text that does not parse gives an empty one.
    pub fn new(text: &str, range: Range<usize>) -> Outline {
        let text = text.get(range.clone()).unwrap_or_default();
        Outline { base: range.start, ..quick::outline(text).unwrap_or_else(|| Outline::parsed(text)) }
    }

    pub(crate) fn parsed(text: &str) -> Outline {
        events::fold(text, Outline::accept).unwrap_or_default()
    }

    /// Where the field at `pointer` is written. A field that comes from an alias or merge is found at its anchor.
    pub fn locate(&self, pointer: &Pointer) -> Spot {
        let Some(mut node) = self.root else { return Spot { range: self.base..self.base, exact: false } };
        let (mut key, mut exact) = (None, true);
        for token in pointer.tokens() {
            let found = match &self.nodes[node].shape {
                Shape::List(items) => token.parse().ok().and_then(|at: usize| Some((None, *items.get(at)?))),
                _ => self.field(node, &token).map(|(key, value)| (Some(key), value)),
            };
            match found {
                Some(found) => (key, node) = found,
                None => {
                    exact = false;
                    break;
                }
            }
        }
        let range = self.heading(key, node);
        Spot { range: self.base + range.start..self.base + range.end, exact }
    }

    fn heading(&self, key: Option<usize>, value: usize) -> Range<usize> {
        let value = &self.nodes[value];
        match (key.map(|key| &self.nodes[key].range), &value.shape) {
            (Some(key), Shape::Scalar(_)) => key.start..key.end.max(value.range.end),
            (Some(key), _) => key.clone(),
            (None, Shape::Map(children)) if children.len() >= 2 => self.heading(Some(children[0]), children[1]),
            (None, _) => value.range.clone(),
        }
    }

    fn field(&self, map: usize, name: &str) -> Option<(usize, usize)> {
        let Shape::Map(children) = &self.nodes[map].shape else { return None };
        children.as_chunks().0.iter().rev().find_map(|&[key, value]| match &self.nodes[key].shape {
            Shape::Scalar(text) if text == name => Some((key, value)),
            Shape::Scalar(text) if text == "<<" => match &self.nodes[value].shape {
                Shape::List(sources) => sources.iter().find_map(|source| self.field(*source, name)),
                _ => self.field(value, name),
            },
            _ => None,
        })
    }

    fn accept(&mut self, event: Event<'_>, range: Range<usize>) -> Result<(), Error> {
        let (shape, anchor) = match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                let resolved = scalar::resolve(&value, matches!(style, ScalarStyle::Plain { .. }), None).ok();
                (Shape::Scalar(resolved.as_ref().and_then(scalar::key).unwrap_or_default()), anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => (Shape::List(Vec::new()), anchor_id),
            Event::MappingStart { anchor_id, .. } => (Shape::Map(Vec::new()), anchor_id),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                self.close();
                return Ok(());
            }
            Event::Alias { anchor_id, .. } => {
                let target = self.anchors.get(&anchor_id).copied().filter(|target| !self.open.contains(target));
                self.attach(target.ok_or_else(|| Error::new(range.start, "an alias of its own parent"))?);
                return Ok(());
            }
            _ => return Ok(()),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, self.nodes.len());
        }
        self.add(shape, range);
        Ok(())
    }

    pub(crate) fn open_map(&mut self) {
        self.add(Shape::Map(Vec::with_capacity(8)), 0..0);
    }

    pub(crate) fn open_list(&mut self) {
        self.add(Shape::List(Vec::new()), 0..0);
    }

    pub(crate) fn close(&mut self) {
        self.open.pop();
    }

    /// A scalar, or an empty map or list, which is shown by its opening bracket.
    pub(crate) fn add_leaf(&mut self, value: &Value, range: Range<usize>) {
        if matches!(value, Value::List(_) | Value::Map(_)) {
            self.add(Shape::List(Vec::new()), range.start..range.start + 1);
            self.close();
        } else {
            self.add(Shape::Scalar(value.text()), range);
        }
    }

    fn add(&mut self, shape: Shape, range: Range<usize>) {
        let node = self.nodes.len();
        self.attach(node);
        if !matches!(shape, Shape::Scalar(_)) {
            self.open.push(node);
        }
        self.nodes.push(Node { range, shape });
    }

    fn attach(&mut self, node: usize) {
        match self.open.last().map(|parent| &mut self.nodes[*parent].shape) {
            Some(Shape::List(children) | Shape::Map(children)) => children.push(node),
            _ => self.root = self.root.or(Some(node)),
        }
    }
}
