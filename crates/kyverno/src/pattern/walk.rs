//! Holds a value against a pattern (pkg/engine/validate/validate.go, pkg/engine/anchor/handlers.go).

use podfate_cluster::redaction;
use podfate_data::{Pointer, Value};
use podfate_finding::Remedy;
use podfate_jmespath::{go_display, wildcard_matches};

use super::{Anchor, Field, Fields, Node, Scalar, remedy};
use crate::response::Cause;

/// How many fields of one failure are shown.
const MOST_CAUSES: usize = 20;

pub(crate) enum Fit {
    Matches,
    /// An anchor sets the pattern aside, with this message.
    Skipped(String),
    Differs {
        /// The path that Kyverno names, such as `/spec/containers/0/image/`. It names none, and counts the rule as
        /// broken, if the key of an anchor was never found.
        path: Option<String>,
        error: String,
        /// That field, and the others that differ.
        causes: Vec<Cause>,
    },
    /// It depends on a value that a snapshot left out.
    Hidden,
}

/// The way from the value under test to one of its parts.
#[derive(Clone, Copy)]
enum Trail<'a> {
    Root,
    Key(&'a Trail<'a>, &'a str),
    Index(&'a Trail<'a>, usize),
}

impl Trail<'_> {
    fn pointer(&self) -> Pointer {
        match self {
            Trail::Root => Pointer::default(),
            Trail::Key(parent, key) => parent.pointer().key(key),
            Trail::Index(parent, index) => parent.pointer().index(*index),
        }
    }

    fn path(&self) -> String {
        match self {
            Trail::Root => "/".into(),
            Trail::Key(parent, key) => parent.path() + key + "/",
            Trail::Index(parent, index) => parent.path() + &index.to_string() + "/",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Reason {
    Mismatch,
    Negation,
    /// A conditional or global anchor does not match.
    Condition,
    /// Conditions set a map or all the items of a list aside. A sibling anchor that matches outweighs this.
    Skipped,
}

struct Miss<'p> {
    reason: Reason,
    /// Kyverno's error.
    error: String,
    /// The path that Kyverno names.
    path: String,
    field: Pointer,
    /// What the field should match.
    wanted: Option<&'p Node>,
    /// What differs in the parts that Kyverno no longer looks at.
    further: Vec<Miss<'p>>,
}

impl Miss<'_> {
    fn skips(&self) -> bool {
        matches!(self.reason, Reason::Condition | Reason::Skipped)
    }

    fn add_causes(&self, object: &Value, causes: &mut Vec<Cause>) {
        let field = self.field.clone();
        match self.wanted {
            Some(wanted) => remedy::add_causes(wanted, field, object, causes),
            None => {
                causes.push(Cause { label: "must be absent".into(), remedy: Some(Remedy::Remove), ..Cause::at(field) })
            }
        }
        self.further.iter().for_each(|miss| miss.add_causes(object, causes));
    }
}

type Walked<'p> = Result<(), Box<Miss<'p>>>;

fn miss<'p>(reason: Reason, error: String, at: &Trail, wanted: Option<&'p Node>) -> Walked<'p> {
    let (path, field) = if reason == Reason::Skipped { Default::default() } else { (at.path(), at.pointer()) };
    Err(Box::new(Miss { reason, error, path, field, wanted, further: Vec::new() }))
}

fn skipped<'p>(errors: &[String]) -> Walked<'p> {
    miss(Reason::Skipped, errors.join("; "), &Trail::Root, None)
}

struct Walk<'p> {
    /// Each conditional or existence anchor that was reached, and whether any map had its key.
    anchors: Vec<(&'p Field, bool)>,
    is_redacted: bool,
    has_read_marker: bool,
    has_global_anchor: bool,
}

pub(super) fn fit(pattern: &Node, value: &Value, is_redacted: bool) -> Fit {
    let mut walk = Walk::new(is_redacted);
    let walked = walk.node(pattern, value, &Trail::Root);
    // Where no anchor can set the pattern aside, a known field that differs fails it whatever the markers hide.
    if walk.has_read_marker && (walked.is_ok() || walk.has_global_anchor || !walk.anchors.is_empty()) {
        return Fit::Hidden;
    }
    let miss = match walked {
        Ok(()) => return Fit::Matches,
        Err(miss) if miss.skips() => return Fit::Skipped(miss.error),
        Err(miss) => *miss,
    };
    let mut causes = Vec::new();
    miss.add_causes(value, &mut causes);
    causes.truncate(MOST_CAUSES);
    let lacks_anchor = miss.reason == Reason::Mismatch && walk.anchors.iter().any(|(_, is_found)| !is_found);
    Fit::Differs { path: Some(miss.path).filter(|path| !lacks_anchor && !path.is_empty()), error: miss.error, causes }
}

impl<'p> Walk<'p> {
    fn new(is_redacted: bool) -> Walk<'p> {
        Walk { anchors: Vec::new(), is_redacted, has_read_marker: false, has_global_anchor: false }
    }

    fn node(&mut self, node: &'p Node, value: &Value, at: &Trail) -> Walked<'p> {
        let error = match (node, value) {
            (Node::Scalar(scalar), _) if self.accepts(scalar, value) => return Ok(()),
            (Node::Map(fields), Value::Map(_)) => return self.map(fields, value, at),
            (Node::List(items), Value::List(_)) => return self.list(node, items, value, at),
            (Node::Scalar(scalar), _) => {
                let (found, wanted) = (go_display(value), go_display(&scalar.written));
                format!("resource value '{found}' does not match '{wanted}' at path {}", at.path())
            }
            (Node::Map(_), _) => format!(
                "pattern and resource have different structures. Path: {}. Expected map[string]interface {{}}, found {}",
                at.path(),
                go_type(value)
            ),
            (Node::List(_), _) => format!(
                "validation rule failed at path {}, resource does not satisfy the expected overlay pattern",
                at.path()
            ),
        };
        miss(Reason::Mismatch, error, at, Some(node))
    }

    /// A scalar pattern holds for each item of a list. A marker is let through, so that the walk goes on.
    fn accepts(&mut self, scalar: &Scalar, value: &Value) -> bool {
        if self.is_redacted && scalar.written != "*" && scalar.written != "?*" && holds_marker(value) {
            self.has_read_marker = true;
            return true;
        }
        value.as_list().map_or_else(|| scalar.accepts(value), |items| items.iter().all(|item| scalar.accepts(item)))
    }

    fn map(&mut self, fields: &'p Fields, map: &Value, at: &Trail) -> Walked<'p> {
        let (mut skips, mut has_match, mut has_false_condition) = (Vec::new(), false, false);
        fields.anchored.iter().for_each(|field| self.note_anchor(field, map));
        for (index, field) in fields.anchored.iter().enumerate() {
            match self.field(field, map, at) {
                Ok(()) => has_match = true,
                Err(miss) if miss.skips() => {
                    has_false_condition |= miss.reason == Reason::Condition;
                    skips.push(miss.error);
                }
                Err(_) if has_false_condition => {}
                Err(miss) if fields.anchored.iter().any(|field| field.anchor == Anchor::Condition) => return Err(miss),
                Err(miss) => {
                    let rest = fields.anchored[index + 1..].iter().chain(&fields.others);
                    return self.with_rest(miss, rest, |walk, field| walk.field(field, map, at));
                }
            }
        }
        if has_false_condition || !skips.is_empty() && !has_match {
            return skipped(&skips);
        }
        let mut rest = fields.others.iter();
        match rest.try_for_each(|field| self.field(field, map, at)) {
            Err(miss) if !miss.skips() => self.with_rest(miss, rest, |walk, field| walk.field(field, map, at)),
            result => result,
        }
    }

    /// Kyverno stops at `first`. The `rest` is walked apart, only to show every field that needs a change.
    fn with_rest<T>(
        &self,
        mut first: Box<Miss<'p>>,
        rest: impl Iterator<Item = T>,
        step: impl Fn(&mut Walk<'p>, T) -> Walked<'p>,
    ) -> Walked<'p> {
        let mut apart = Walk::new(self.is_redacted);
        let misses =
            rest.filter_map(|part| step(&mut apart, part).err().filter(|miss| !miss.skips() && !apart.has_read_marker));
        first.further.extend(misses.take(MOST_CAUSES).map(|miss| *miss));
        Err(first)
    }

    fn note_anchor(&mut self, field: &'p Field, map: &Value) {
        if matches!(field.anchor, Anchor::Condition | Anchor::Existence) {
            let is_found = map.get(key_in(field, map)).is_some();
            match self.anchors.iter_mut().find(|(seen, _)| (seen.anchor, &seen.key) == (field.anchor, &field.key)) {
                Some((_, was_found)) => *was_found |= is_found,
                None => self.anchors.push((field, is_found)),
            }
        }
    }

    fn field(&mut self, field: &'p Field, map: &Value, holder: &Trail) -> Walked<'p> {
        let (key, node) = (key_in(field, map), &field.node);
        let at = &Trail::Key(holder, key);
        let unmet = |kind: &str, why: &str| {
            miss(Reason::Condition, format!("{kind} anchor mismatch: {why}"), &Trail::Root, None)
        };
        match (field.anchor, map.get(key)) {
            (Anchor::Condition, None) => unmet("conditional", "conditional anchor key doesn't exist in the resource"),
            (Anchor::Condition, Some(value)) => {
                self.node(node, value, at).or_else(|own| unmet("conditional", &own.error))
            }
            (Anchor::Global, Some(value)) => {
                self.has_global_anchor = true;
                self.node(node, value, at).or_else(|own| unmet("global", &own.error))
            }
            (Anchor::Equality, Some(value)) => self.node(node, value, at),
            (Anchor::Existence, Some(value)) => self.some_item(node, value, at),
            (Anchor::Negation, Some(_)) => {
                let error = format!("negation anchor matched in resource: {} is not allowed", at.path());
                miss(Reason::Negation, error, at, None)
            }
            (Anchor::Global | Anchor::Equality | Anchor::Existence | Anchor::Negation, None) => Ok(()),
            (Anchor::None | Anchor::AddIfAbsent, value) => match (node, value.unwrap_or(Value::null())) {
                (Node::Scalar(scalar), Value::Null) if scalar.written == "*" => {
                    let error = format!("{}/{key} not found", holder.path());
                    let missing = miss(Reason::Mismatch, error, at, Some(node));
                    missing.map_err(|own| Box::new(Miss { path: holder.path(), ..*own }))
                }
                (Node::Scalar(scalar), _) if scalar.written == "*" => Ok(()),
                (_, value) => self.node(node, value, at),
            },
        }
    }

    /// Each map in the list `node` must match some item of `value`.
    fn some_item(&mut self, node: &'p Node, value: &Value, at: &Trail) -> Walked<'p> {
        let fail = |error: String| miss(Reason::Mismatch, error, at, Some(node));
        let Some(items) = value.as_list() else {
            let found = go_type(value);
            return fail(format!(
                "invalid resource type {found}: Existence ^ () anchor can be used only on list/array type resource"
            ));
        };
        let Node::List(wanted) = node else {
            return fail("invalid pattern type: Pattern has to be of list to compare against resource".into());
        };
        for wanted in wanted {
            let mut tried = items.iter().enumerate();
            if !matches!(wanted, Node::Map(_))
                || !tried.any(|(index, item)| self.node(wanted, item, &Trail::Index(at, index)).is_ok())
            {
                return fail(format!("existence anchor validation failed at path {}", at.path()));
            }
        }
        Ok(())
    }

    /// The first item of a pattern decides: it holds for every item, unless it is a list itself.
    fn list(&mut self, node: &'p Node, wanted: &'p [Node], list: &Value, at: &Trail) -> Walked<'p> {
        let items = list.items();
        match wanted.first() {
            None => miss(Reason::Mismatch, "pattern Array empty".into(), at, Some(node)),
            Some(scalar @ Node::Scalar(_)) => self.node(scalar, list, at),
            Some(map @ Node::Map(_)) => self.pairs(std::iter::repeat(map).zip(items), at),
            Some(Node::List(_)) if items.len() >= wanted.len() => self.pairs(wanted.iter().zip(items), at),
            Some(Node::List(_)) => {
                let error = format!(
                    "validate Array failed, array length mismatch, resource Array len is {} and pattern Array len is {}",
                    items.len(),
                    wanted.len()
                );
                miss(Reason::Mismatch, error, at, Some(node))
                    .map_err(|own| Box::new(Miss { path: String::new(), ..*own }))
            }
        }
    }

    fn pairs<'v>(&mut self, pairs: impl Iterator<Item = (&'p Node, &'v Value)>, at: &Trail) -> Walked<'p> {
        let (mut skips, mut has_match) = (Vec::new(), false);
        let step = |walk: &mut Walk<'p>, (index, (node, item))| walk.node(node, item, &Trail::Index(at, index));
        let mut pairs = pairs.enumerate();
        while let Some(pair) = pairs.next() {
            match step(self, pair) {
                Ok(()) => has_match = true,
                Err(miss) if miss.skips() => skips.push(miss.error),
                Err(miss) => return self.with_rest(miss, pairs, step),
            }
        }
        if has_match || skips.is_empty() { Ok(()) } else { skipped(&skips) }
    }
}

/// A key with wildcards stands for one key that fits. Kyverno takes any; this takes the first.
fn key_in<'a>(field: &'a Field, map: &'a Value) -> &'a str {
    if !field.is_wildcard {
        return &field.key;
    }
    map.entries().iter().map(|(key, _)| key).find(|key| wildcard_matches(&field.key, key)).unwrap_or(&field.key)
}

fn holds_marker(value: &Value) -> bool {
    redaction::is_marker(value) || value.items().iter().any(redaction::is_marker)
}

pub(crate) fn go_type(value: &Value) -> &'static str {
    match value {
        Value::Null => "<nil>",
        Value::Bool(_) => "bool",
        Value::Int(_) => "int64",
        Value::Float(_) => "float64",
        Value::Str(_) => "string",
        Value::List(_) => "[]interface {}",
        Value::Map(_) => "map[string]interface {}",
    }
}
