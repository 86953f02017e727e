//! Changing documents in place. Comments, order, quotes, indentation and line breaks stay as they are.
//! A comment outlasts the field that it stood by, and follows a value that moves.
//!
//! A change never spreads through an alias: where the two ends come to differ, the alias is written out.
//!
//! ```
//! let text = "spec:\n  replicas: 1  # for now\n";
//! let mut wanted = podfate_yaml::read(text)?.remove(0).value;
//! wanted.entry("spec").set("replicas", 3);
//! assert_eq!(podfate_yaml::edit::rewrite(text, &[(0, wanted)])?, "spec:\n  replicas: 3  # for now\n");
//! # Ok::<(), podfate_yaml::Error>(())
//! ```

mod block;
mod comments;
mod flow;
mod plan;
mod style;
mod tree;

use std::collections::BTreeMap;
use std::ops::Range;

use podfate_data::{Edit, EditOp, Pointer, Value};

use crate::{Document, Error, read};

/// New text for a stretch of the old.
type Splice = (Range<usize>, String);

/// `text` with edits made to some of its documents, which count as in [`read`]. An item of a `List` is at `/items/N`.
pub fn apply(text: &str, edits: &[(usize, Vec<Edit>)]) -> Result<String, Error> {
    change(text, |documents| {
        let mut wanted = BTreeMap::new();
        for (index, edits) in edits {
            let document = documents.get(*index).ok_or_else(|| no_document(*index))?;
            let value = wanted.entry(*index).or_insert_with(|| document.value.clone());
            for edit in edits {
                let misses = || format!("cannot {} {}: there is no such place", edit.op.name(), edit.path);
                perform(edit, value).ok_or_else(|| Error::new(document.range.start, misses()))?;
            }
        }
        Ok(wanted)
    })
}

/// `text` changed as little as it takes for some of its documents, which count as in [`read`], to say these values.
pub fn rewrite(text: &str, documents: &[(usize, Value)]) -> Result<String, Error> {
    change(text, |_| Ok(documents.iter().cloned().collect()))
}

fn no_document(index: usize) -> Error {
    Error::new(0, format!("there is no document {}", index + 1))
}

fn change(
    text: &str,
    wanted: impl FnOnce(&[Document]) -> Result<BTreeMap<usize, Value>, Error>,
) -> Result<String, Error> {
    let (mark, text) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
    let documents = read(text)?;
    let wanted = wanted(&documents)?;
    // A block scalar would take in a comment that is indented below it, and needs a line break after it.
    let out = spliced(text, &documents, &wanted, true).or_else(|_| spliced(text, &documents, &wanted, false))?;
    Ok([mark, &out].concat())
}

fn spliced(
    text: &str,
    documents: &[Document],
    wanted: &BTreeMap<usize, Value>,
    literals: bool,
) -> Result<String, Error> {
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for (index, value) in wanted {
        let document = documents.get(*index).ok_or_else(|| no_document(*index))?;
        if document.value == *value {
            continue;
        }
        for (range, new) in plan::splices(text, document.range.clone(), value, literals)? {
            resume(&mut out, text.get(copied..range.start).ok_or_else(|| refusal(document))?);
            out.push_str(&new);
            copied = range.end;
        }
    }
    resume(&mut out, text.get(copied..).unwrap_or_default());
    verify(&out, documents, wanted)?;
    Ok(out)
}

/// Goes on with old text. A comment may have touched a quote or bracket, but cannot touch a bare word.
fn resume(out: &mut String, old: &str) {
    if old.starts_with('#') && out.ends_with(|c: char| !c.is_whitespace()) {
        out.push(' ');
    }
    out.push_str(old);
}

/// Reads the result again: it must say what was asked for, and nothing else may have changed.
fn verify(result: &str, before: &[Document], wanted: &BTreeMap<usize, Value>) -> Result<(), Error> {
    let after = read(result).unwrap_or_default();
    let is_right = |index: usize, old: &Document| {
        after.get(index).is_some_and(|new| {
            new.value == *wanted.get(&index).unwrap_or(&old.value) && new.repeated_keys.len() <= old.repeated_keys.len()
        })
    };
    let wrong = before.iter().enumerate().filter(|(index, old)| !is_right(*index, old));
    let culprit = wrong.min_by_key(|(index, _)| !wanted.contains_key(index)).map(|(_, old)| old);
    match culprit.or(before.last().filter(|_| after.len() != before.len())) {
        Some(document) => Err(refusal(document)),
        None => Ok(()),
    }
}

fn refusal(document: &Document) -> Error {
    Error::new(document.range.start, "this document's layout does not let the change be made in place; make it by hand")
}

fn perform(edit: &Edit, document: &mut Value) -> Option<()> {
    if edit.op == EditOp::Replace {
        *edit.path.find_mut(document)? = edit.new.clone();
        return Some(());
    }
    let last = edit.path.tokens().next_back()?;
    let parent = Pointer::new(edit.path.as_str().rsplit_once('/')?.0).find_mut(document)?;
    let length = parent.items().len();
    let index = if last == "-" { Some(length) } else { last.parse().ok() };
    match (&*parent, edit.op) {
        (Value::List(_), EditOp::Add) => parent.make_list().insert(index.filter(|at| *at <= length)?, edit.new.clone()),
        (Value::List(_), _) => drop(parent.make_list().remove(index.filter(|at| *at < length)?)),
        (Value::Map(_) | Value::Null, EditOp::Add) => parent.set(&last, edit.new.clone()),
        (_, EditOp::Remove) => drop(parent.remove(&last)?),
        _ => return None,
    }
    Some(())
}
