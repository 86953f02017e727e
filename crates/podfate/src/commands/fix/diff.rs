//! An edited file as a unified diff that `patch` and `git apply` take, and that shows nothing sensitive.

use std::fmt::Write as _;
use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

use podfate_data::{Pointer, Value};
use podfate_yaml::Outline;
use similar::{Algorithm, DiffTag};

use crate::input::{Edited, Manifest, Source, manifests_in};
use crate::sensitive::{Values, is_secret, redacted, spans_in_line};

const CONTEXT: usize = 3;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Lines of the old text, and those of the new that take their place.
struct Change {
    old: Range<usize>,
    new: Range<usize>,
}

/// The diff of `file`; none if a line that it needs is sensitive. `secrets` are those of what is rendered from it.
pub(super) fn of(file: &Edited, secrets: &Values) -> Option<String> {
    if file.text == file.source.text {
        return Some(String::new());
    }
    let mark = if has_mark(&file.source) { BYTE_ORDER_MARK } else { "" };
    let texts = [&file.source.text, &file.text].map(|text| format!("{mark}{text}"));
    let [old, new] = texts.each_ref().map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let hidden = |source: &Arc<Source>| {
        if file.holds_manifests() { sensitive_lines(source) } else { Some(sensitive_settings(&source.text, secrets)) }
    };
    let hidden_old = hidden(&file.source)?;
    let hidden_new = hidden(&Arc::new(Source::new("", file.text.as_str())))?;
    let changes = changes(&old, &new);
    let hides = |hidden: &[bool], lines: &Range<usize>| hidden[lines.clone()].contains(&true);
    if changes.iter().any(|change| hides(&hidden_old, &change.old) || hides(&hidden_new, &change.new)) {
        return None;
    }

    // A tab ends a name that has a space.
    let name = crate::output::printable(&file.source.name) + if file.source.name.contains(' ') { "\t" } else { "" };
    let (mut out, mut shown_to) = (format!("--- {name}\n+++ {name}\n"), 0);
    let is_near = |a: &Change, b: &Change| {
        b.old.start - a.old.end <= 2 * CONTEXT && !hides(&hidden_old, &(a.old.end..b.old.start))
    };
    for hunk in changes.chunk_by(is_near) {
        let (first, last) = (hunk.first()?, hunk.last()?);
        let after = (last.old.end..old.len()).take(CONTEXT).take_while(|line| !hidden_old[*line]).count();
        // `git apply` puts a hunk with no context after it at the end of the file.
        if after == 0 && last.old.end < old.len() {
            return None;
        }
        // `patch` takes a hunk with less context after it than before to be at the end of the file.
        let most = if last.old.end + after == old.len() { CONTEXT } else { after };
        let before = (shown_to..first.old.start).rev().take(most).take_while(|line| !hidden_old[*line]).count();
        let span = |start: usize, end: usize| match end + after - (start - before) {
            0 => format!("{start},0"),
            1 => (start - before + 1).to_string(),
            length => format!("{},{length}", start - before + 1),
        };
        _ = writeln!(out, "@@ -{} +{} @@", span(first.old.start, last.old.end), span(first.new.start, last.new.end));
        shown_to = first.old.start - before;
        for change in hunk {
            write_lines(&mut out, " ", &old[shown_to..change.old.start]);
            write_lines(&mut out, "-", &old[change.old.clone()]);
            write_lines(&mut out, "+", &new[change.new.clone()]);
            shown_to = change.old.end;
        }
        write_lines(&mut out, " ", &old[shown_to..shown_to + after]);
        shown_to += after;
    }
    Some(out)
}

fn changes(old: &[&str], new: &[&str]) -> Vec<Change> {
    // Patience anchors on lines that are unique, such as names, so that a long stream of like objects stays fast.
    let steps = similar::capture_diff_slices(Algorithm::Patience, old, new);
    let (mut changes, mut at) = (Vec::new(), (0, 0));
    for step in steps {
        let next = (at.0 + step.old_range().len(), at.1 + step.new_range().len());
        changes.extend((step.tag() != DiffTag::Equal).then_some(Change { old: at.0..next.0, new: at.1..next.1 }));
        at = next;
    }
    changes
}

fn write_lines(out: &mut String, sign: &str, lines: &[&str]) {
    for line in lines {
        out.extend([sign, line, if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" }]);
    }
}

/// Whether the file starts with a byte order mark. `Source` strips it, but `patch` counts it as part of line 1.
fn has_mark(source: &Source) -> bool {
    let mut start = [0; BYTE_ORDER_MARK.len()];
    // A pipe cannot be read again.
    let file = source.path.as_ref().filter(|path| path.is_file()).and_then(|path| std::fs::File::open(path).ok());
    file.is_some_and(|mut file| file.read_exact(&mut start).is_ok()) && start == BYTE_ORDER_MARK.as_bytes()
}

/// For each line of values, a patch or a kustomization, whether it may hold something sensitive.
fn sensitive_settings(text: &str, secrets: &Values) -> Vec<bool> {
    let mut start = 0;
    let is_sensitive = |line: &str| {
        let (range, mut scrubbed) = (start..start + line.trim_end().len(), line.to_owned());
        start += line.len();
        secrets.scrub(&mut scrubbed);
        scrubbed != line || !spans_in_line(text, range).is_empty()
    };
    text.split_inclusive('\n').map(is_sensitive).collect()
}

/// For each line of `source`, whether it may hold something sensitive.
fn sensitive_lines(source: &Arc<Source>) -> Option<Vec<bool>> {
    let (text, manifests) = (&source.text, manifests_in(source).ok()?);
    let starts: Vec<_> = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let line_of = |offset: usize| starts.partition_point(|start| *start <= offset) - 1;
    let lines_of = |range: Range<usize>| {
        let length = text.get(range.clone()).unwrap_or_default().trim_end().len();
        line_of(range.start)..=line_of(range.start + length.saturating_sub(1))
    };
    let line = |index: usize| text[starts[index]..starts.get(index + 1).copied().unwrap_or(text.len())].trim();
    // A commented-out setting may hold a secret too.
    let has_secret_comment = |index| {
        let comment = line(index).split_once('#').map_or("", |(_, comment)| comment);
        !comment.is_empty() && !spans_in_line(comment, 0..comment.len()).is_empty()
    };
    let mut hidden: Vec<_> = (0..starts.len()).map(has_secret_comment).collect();

    let same_document = |a: &Manifest, b: &Manifest| Arc::ptr_eq(&a.origin.document, &b.origin.document);
    let documents: Vec<_> = manifests.chunk_by(same_document).collect();
    let range_of = |index: usize| documents.get(index).map(|manifests| manifests[0].origin.document.range.clone());
    for (index, manifests) in documents.iter().enumerate() {
        let document = &manifests[0].origin.document;
        let outline = std::cell::LazyCell::new(|| Outline::new(text, document.range.clone()));
        let spot =
            |manifest: &Manifest, path: &Pointer| outline.locate(&manifest.origin.within.clone().join(path)).range;
        for (position, manifest) in manifests.iter().enumerate() {
            let mut paths = Vec::new();
            differing_scalars(&manifest.object, &redacted(&manifest.object), Pointer::default(), &mut paths);
            paths.iter().for_each(|path| hidden[lines_of(spot(manifest, path))].fill(true));
            // Comments and the first value of a repeated key are in no object, and may be an earlier password.
            if is_secret(&manifest.object) || !document.repeated_keys.is_empty() {
                let line_at = |manifest| line_of(spot(manifest, &Pointer::default()).start);
                let after_earlier =
                    index.checked_sub(1).and_then(range_of).map_or(0, |range| lines_of(range).end() + 1);
                let start = if position == 0 { after_earlier } else { line_at(manifest) };
                let next_document = range_of(index + 1).map(|range| line_of(range.start));
                let end = manifests.get(position + 1).map(line_at).or(next_document).unwrap_or(starts.len());
                let plain = ["/apiVersion", "/kind"].map(|path| spot(manifest, &path.into()));
                let plain = plain.map(|range| text.get(range).unwrap_or_default());
                for (index, is_hidden) in hidden.iter_mut().enumerate().take(end).skip(start) {
                    let is_plain = plain.contains(&line(index).trim_end_matches(','));
                    *is_hidden |= !is_plain && line(index).contains(char::is_alphanumeric);
                }
            }
        }
    }
    Some(hidden)
}

/// Collects the paths of the scalars of `value` that `shown` does not have.
fn differing_scalars(value: &Value, shown: &Value, path: Pointer, paths: &mut Vec<Pointer>) {
    match value {
        _ if value == shown => {}
        Value::Map(_) => {
            for (key, inner) in value.entries() {
                differing_scalars(inner, &shown[key.as_str()], path.clone().key(key), paths);
            }
        }
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                differing_scalars(item, &shown[index], path.clone().index(index), paths);
            }
        }
        _ => paths.push(path),
    }
}
