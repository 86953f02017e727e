//! Which values of a document stay, change, come and go.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use podfate_data::{EditOp, Text, Value, diff};

use super::Splice;
use super::comments::{self, Comment};
use super::style::Style;
use super::tree::{self, Entry, Node, Shape};
use crate::Error;

/// What makes the document at `range` of `text` say `wanted`, in the order of the text.
pub(super) fn splices(text: &str, range: Range<usize>, wanted: &Value, literals: bool) -> Result<Vec<Splice>, Error> {
    let (root, scalars) = tree::parse(text, range.clone())?;
    let (style, comments) = (Style::of(text, &root, literals), comments::find(text, range, &scalars));
    let mut editor = Editor { text, style, comments, anchors: HashMap::new(), splices: Vec::new() };
    editor.reconcile(&root, wanted, Slot::Root);
    // Stable, so that at one position a nested value's new lines come before its parent's.
    editor.splices.sort_by_key(|(range, _)| (range.start, range.end));
    Ok(editor.splices)
}

pub(super) struct Editor<'a> {
    pub text: &'a str,
    pub style: Style,
    /// Those that no edit has moved yet, by position.
    pub comments: BTreeMap<usize, Comment<'a>>,
    /// What each anchor so far stands for once the edits are made. One that is gone is absent.
    anchors: HashMap<usize, Value>,
    pub splices: Vec<Splice>,
}

/// Where a value stands.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Root,
    /// After the key that starts at this position, in block style.
    Field(usize),
    /// After the dash at this position.
    Item(usize),
    /// In brackets, in the entry that starts at this position.
    Flow(usize),
}

/// What becomes of a collection's entries.
pub(super) struct Plan<'a> {
    /// For each old entry, its new value, or none if it goes.
    pub kept: Vec<Option<Value>>,
    pub additions: Vec<Addition<'a>>,
    /// The kept entries that get another key.
    renamed: Vec<(usize, &'a str)>,
}

pub(super) struct Addition<'a> {
    /// The kept entry that it follows; none if it goes first.
    pub after: Option<usize>,
    pub key: Option<&'a str>,
    pub value: &'a Value,
}

impl Editor<'_> {
    fn reconcile(&mut self, node: &Node, wanted: &Value, slot: Slot) {
        let plan = match (node.shape, &node.value, wanted) {
            (Shape::Alias(anchor), ..) if self.anchors.get(&anchor) == Some(wanted) => return,
            (Shape::Block | Shape::Flow, Value::Map(_), Value::Map(_)) => Some(self.plan_map(node, wanted)),
            (Shape::Block | Shape::Flow, Value::List(_), Value::List(_)) => Some(plan_list(node, wanted)),
            _ => None,
        };
        let keeps_anchor = match plan.filter(|plan| plan.kept.iter().any(Option::is_some)) {
            Some(plan) => {
                self.follow(node, &plan);
                true
            }
            None if self.meaning(node).as_ref() == Some(wanted) => true,
            None => self.replace(node, wanted, slot),
        };
        if keeps_anchor && node.anchor != 0 {
            self.anchors.insert(node.anchor, wanted.clone());
        }
    }

    /// What `node` says if its own text is left alone; none if that is not certain.
    fn meaning(&self, node: &Node) -> Option<Value> {
        let is_unaffected = |entry: &Entry| self.meaning(&entry.node).as_ref() == Some(&entry.node.value);
        match (node.shape, &node.value) {
            (Shape::Alias(anchor), _) => self.anchors.get(&anchor).cloned(),
            (_, Value::List(_)) => node.entries.iter().map(|entry| self.meaning(&entry.node)).collect(),
            _ => node.entries.iter().all(is_unaffected).then(|| node.value.clone()),
        }
    }

    fn follow(&mut self, node: &Node, plan: &Plan) {
        for (entry, wanted) in node.entries.iter().zip(&plan.kept) {
            let slot = match (node.shape, &node.value) {
                (Shape::Flow, _) => Slot::Flow(entry.start),
                (_, Value::Map(_)) => Slot::Field(entry.start),
                _ => Slot::Item(entry.start),
            };
            wanted.iter().for_each(|wanted| self.reconcile(&entry.node, wanted, slot));
        }
        for (index, key) in &plan.renamed {
            let Entry { start, node: value, .. } = &node.entries[*index];
            let old = self.text[*start..value.lead].trim_end_matches(':').trim_end();
            self.splices.push((*start..start + old.len(), self.style.key(key, node.shape == Shape::Flow)));
        }
        if !plan.additions.is_empty() || plan.kept.contains(&None) {
            if node.shape == Shape::Flow { self.edit_flow(node, plan) } else { self.edit_block(node, plan) }
        }
    }

    /// Writes `wanted` in the place of `node`, and says whether its anchor stays.
    fn replace(&mut self, node: &Node, wanted: &Value, slot: Slot) -> bool {
        let old = &self.text[node.range.clone()];
        let in_brackets = matches!(slot, Slot::Flow(_)) || matches!(slot, Slot::Root) && node.shape == Shape::Flow;
        let is_word = !old.is_empty() && node.shape != Shape::Block && !old.starts_with(['|', '>']) && !node.is_tagged;
        let new = match self.style.single_line(wanted, old, in_brackets) {
            Some(new) => new,
            None if in_brackets => self.flow_value(wanted, slot),
            None => {
                self.replace_lines(node, wanted, slot);
                return false;
            }
        };
        match slot {
            _ if is_word => self.splice_after_comments(node.range.clone(), &new),
            Slot::Flow(_) => self.splice_after_comments(node.lead..node.range.end, &format!(" {new}")),
            _ => self.replace_lines(node, wanted, slot),
        }
        is_word
    }

    fn plan_map<'a>(&self, node: &Node, wanted: &'a Value) -> Plan<'a> {
        let mut kept = Vec::new();
        // The entry that has the last word on each key, with the value if it is a `<<`.
        let mut sources: HashMap<Text, (usize, Option<Value>)> = HashMap::new();
        for (index, entry) in node.entries.iter().enumerate() {
            if let Some(key) = &entry.key {
                kept.push(wanted.get(key).map(|_| entry.node.value.clone()));
                sources.insert(key.clone(), (index, None));
                continue;
            }
            // A merged field can be overridden, but only leaving out the `<<` takes it away.
            let is_wanted = |maps: &Value| tree::merged_fields(maps).iter().all(|(key, _)| wanted.get(key).is_some());
            let maps = self.meaning(&entry.node).filter(is_wanted);
            let fields = maps.iter().flat_map(tree::merged_fields);
            sources.extend(fields.map(|(key, value)| (key, (index, Some(value)))));
            kept.push(maps);
        }
        let (mut added, mut renamed) = (Vec::new(), Vec::new());
        let mut leaving: Vec<_> = (0..kept.len())
            .filter(|index| {
                kept[*index].is_none() && node.entries[*index].key.as_ref().is_some_and(|key| !wanted.has(key))
            })
            .collect();
        for (key, value) in wanted.entries() {
            match sources.get(key) {
                Some((index, None)) => kept[*index] = Some(value.clone()),
                Some((_, Some(merged))) if merged == value => {}
                Some(_) => {
                    let hidden =
                        node.entries.iter().zip(&mut kept).filter(|(entry, _)| entry.key.as_ref() == Some(key));
                    hidden.for_each(|(_, kept)| *kept = None);
                    added.push((key, value));
                }
                None => match leaving.iter().position(|index| is_successor(&node.entries[*index].node.value, value)) {
                    Some(position) => {
                        let index = leaving.remove(position);
                        kept[index] = Some(value.clone());
                        renamed.push((index, key.as_str()));
                    }
                    None => added.push((key, value)),
                },
            }
        }
        let after = kept.iter().rposition(Option::is_some);
        Plan {
            kept,
            renamed,
            additions: added.into_iter().map(|(key, value)| Addition { after, key: Some(key), value }).collect(),
        }
    }
}

/// Whether a new field is an old one under another name: it has the same value, or is a map with all of its scalars.
fn is_successor(old: &Value, new: &Value) -> bool {
    fn scalars(value: &Value) -> Vec<&Value> {
        match value {
            Value::Map(_) => value.entries().iter().flat_map(|(_, inner)| scalars(inner)).collect(),
            Value::List(items) => items.iter().flat_map(scalars).collect(),
            Value::Null | Value::Bool(_) => Vec::new(),
            _ => vec![value],
        }
    }
    let (before, after) = (scalars(old), scalars(new));
    let are_maps = old.as_map().is_some() && new.as_map().is_some();
    old == new && (are_maps || !before.is_empty())
        || are_maps && !before.is_empty() && before.iter().all(|scalar| after.contains(scalar))
}

fn plan_list<'a>(node: &Node, wanted: &'a Value) -> Plan<'a> {
    let edits = if node.value == *wanted { Vec::new() } else { diff(&node.value, wanted) };
    let own = edits.iter().filter(|edit| edit.op != EditOp::Replace);
    let mut own = own.filter_map(|edit| Some((edit.path.as_str().get(1..)?.parse().ok()?, edit.op))).peekable();
    let (mut plan, mut after) = (Plan { kept: Vec::new(), additions: Vec::new(), renamed: Vec::new() }, None);
    for (index, value) in wanted.items().iter().enumerate() {
        while own.next_if_eq(&(index, EditOp::Remove)).is_some() {
            plan.kept.push(None);
        }
        if own.next_if_eq(&(index, EditOp::Add)).is_some() {
            plan.additions.push(Addition { after, key: None, value });
        } else {
            after = Some(plan.kept.len());
            plan.kept.push(Some(value.clone()));
        }
    }
    plan.kept.resize(node.entries.len(), None);
    plan
}
