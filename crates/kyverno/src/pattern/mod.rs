//! Patterns: the shape that an object must have (`MatchPattern`, pkg/engine/validate/validate.go).

mod anchor;
mod remedy;
mod scalar;
mod walk;

use podfate_data::{Text, Value};

pub(crate) use anchor::Anchor;
pub(crate) use scalar::{Scalar, split_comparison, split_range};
pub(crate) use walk::{Fit, go_type};

/// A parsed pattern. Every value is one.
pub struct Pattern(Node);

enum Node {
    Scalar(Scalar),
    List(Vec<Node>),
    Map(Fields),
}

/// A map's fields, in the order in which Kyverno tests them.
struct Fields {
    /// The conditional, equality, existence and negation anchors.
    anchored: Vec<Field>,
    others: Vec<Field>,
}

struct Field {
    anchor: Anchor,
    key: Text,
    /// Whether the key is a label's or an annotation's, and has wildcards.
    is_wildcard: bool,
    node: Node,
}

/// What a map in a pattern describes.
#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Metadata,
    /// Labels or annotations.
    Tags,
    Other,
}

impl Pattern {
    /// Parses a pattern whose variables have been replaced.
    pub fn new(pattern: &Value) -> Pattern {
        Pattern(Node::new(pattern, Holder::Other))
    }

    /// Whether `value` matches, and no anchor sets the pattern aside.
    pub fn matches(&self, value: &Value) -> bool {
        matches!(self.fit(value, false), Fit::Matches)
    }

    /// `is_redacted` if `value` may hold a snapshot's markers.
    pub(crate) fn fit(&self, value: &Value, is_redacted: bool) -> Fit {
        walk::fit(&self.0, value, is_redacted)
    }
}

impl Node {
    fn new(pattern: &Value, holder: Holder) -> Node {
        match pattern {
            Value::List(items) => Node::List(items.iter().map(|item| Node::new(item, Holder::Other)).collect()),
            Value::Map(_) => Node::Map(Fields::new(pattern, holder)),
            _ => Node::Scalar(Scalar::new(pattern)),
        }
    }

    fn has_anchors(&self) -> bool {
        match self {
            Node::Scalar(_) => false,
            Node::List(items) => items.iter().any(Node::has_anchors),
            Node::Map(fields) => !fields.anchored.is_empty() || fields.others.iter().any(Field::goes_first),
        }
    }
}

impl Fields {
    fn new(pattern: &Value, holder: Holder) -> Fields {
        // Among labels and annotations Kyverno drops whatever is no string (pkg/engine/wildcards/wildcards.go).
        let kept = pattern.entries().iter().filter(|(_, inner)| holder != Holder::Tags || inner.as_str().is_some());
        let fields = kept.map(|(written, inner)| Field::new(written, inner, holder));
        let (others, anchored): (Vec<_>, _) =
            fields.partition(|field| matches!(field.anchor, Anchor::None | Anchor::Global));
        let (mut others, rest): (Vec<_>, Vec<_>) = others.into_iter().partition(Field::goes_first);
        others.reverse();
        others.extend(rest);
        Fields { anchored, others }
    }
}

impl Field {
    fn new(written: &str, inner: &Value, holder: Holder) -> Field {
        let (anchor, key) = match Anchor::split(written) {
            (Anchor::AddIfAbsent, _) => (Anchor::None, written),
            parts => parts,
        };
        let below = match key {
            "metadata" => Holder::Metadata,
            "labels" | "annotations" if holder == Holder::Metadata => Holder::Tags,
            _ => Holder::Other,
        };
        let is_wildcard = holder == Holder::Tags && key.contains(['*', '?']);
        Field { anchor, key: key.into(), is_wildcard, node: Node::new(inner, below) }
    }

    /// A field that may set the pattern aside is tested before those that can only fail.
    fn goes_first(&self) -> bool {
        self.anchor == Anchor::Global || self.node.has_anchors()
    }
}
