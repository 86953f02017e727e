//! Keeps the comments in text that an edit replaces or removes.

use std::collections::BTreeMap;
use std::ops::Range;

use super::plan::Editor;
use super::tree::{line_before, line_end};

pub(super) struct Comment<'a> {
    pub text: &'a str,
    /// Whether it ends a line, rather than having one to itself.
    is_trailing: bool,
    /// The last scalar on the line that it ends or stands above, without quotes.
    subject: &'a str,
}

/// The comments of the document at `range`, by position. `scalars` are its keys and values, in order.
pub(super) fn find<'a>(text: &'a str, range: Range<usize>, scalars: &[Range<usize>]) -> BTreeMap<usize, Comment<'a>> {
    let (mut comments, mut at, end) = (BTreeMap::new(), range.start, line_end(text, range.end));
    for (index, next) in scalars.iter().chain([&(end..end)]).enumerate() {
        let gap_start = at;
        while let Some(hash) = text.get(at..next.start).and_then(|gap| gap.find('#')).map(|offset| at + offset) {
            // An anchor's name or a tag may hold a `#`.
            if hash > gap_start && !text[..hash].ends_with(|c: char| c.is_whitespace() || "[]{},".contains(c)) {
                at = hash + 1;
                continue;
            }
            at = line_end(text, hash);
            let is_trailing = !line_before(text, hash).trim().is_empty();
            let subject = if is_trailing {
                scalars[..index].last()
            } else {
                let end = line_end(text, next.start);
                scalars[index..].iter().take_while(|scalar| scalar.start < end).last()
            };
            let subject = subject.map_or("", |scalar| text[scalar.clone()].trim_matches(['"', '\'']));
            comments.insert(hash, Comment { text: &text[hash..at], is_trailing, subject });
        }
        at = at.max(next.end);
    }
    comments
}

impl Editor<'_> {
    /// Takes the comments in `range` that have no new place yet.
    pub(super) fn take_comments(&mut self, range: Range<usize>) -> Vec<String> {
        self.comments.extract_if(range, |_, _| true).map(|(_, comment)| comment.text.to_owned()).collect()
    }

    /// Moves each comment in `old` to the line of the block-style text `new` that has the value it was about.
    /// The first line of `new` continues an old one, and takes none.
    pub(super) fn carry_comments(&mut self, old: Range<usize>, new: &str) -> String {
        let newline = self.style.line(0);
        let mut lines = new.split(&newline);
        let mut out = lines.next().unwrap_or_default().to_owned();
        for line in lines {
            let value = line.split_once(": ").map(|(_, value)| value.trim_matches('"'));
            // Two switches with the same setting are not the same thing.
            let value = value.filter(|value| !matches!(*value, "" | "true" | "false"));
            let indent = &line[..line.len() - line.trim_start().len()];
            let mut trailing = String::new();
            for (_, comment) in self.comments.extract_if(old.clone(), |_, comment| Some(comment.subject) == value) {
                if comment.is_trailing && trailing.is_empty() {
                    trailing = format!("  {}", comment.text);
                } else {
                    out.extend([&newline, indent, comment.text]);
                }
            }
            out.extend([&newline, line, &trailing]);
        }
        out
    }

    /// Puts `new` in the place of `range`, which starts where a comment may, after the comments that were in it.
    pub(super) fn splice_after_comments(&mut self, range: Range<usize>, new: &str) {
        let mut text = String::new();
        for comment in self.take_comments(range.clone()) {
            text.extend([comment, self.style.line(self.column(range.start))]);
        }
        if !text.is_empty() && self.text[..range.start].ends_with(|c: char| !c.is_whitespace()) {
            text.insert(0, ' ');
        }
        self.splices.push((range, text + new));
    }
}
