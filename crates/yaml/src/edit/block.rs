//! Edits to values in block style, which go by whole lines.

use podfate_data::Value;

use super::plan::{Editor, Plan, Slot};
use super::tree::{Node, Shape, line_before, line_end, skip_space};

impl Editor<'_> {
    pub(super) fn column(&self, at: usize) -> usize {
        line_before(self.text, at).chars().count()
    }

    /// Removes and adds entries. At least one stays.
    pub(super) fn edit_block(&mut self, node: &Node, plan: &Plan) {
        let (text, first_kept) = (self.text, plan.kept.iter().position(Option::is_some).unwrap_or_default());
        let end_of = |index: usize| line_end(text, node.entries[index].node.range.end);
        let column = self.column(node.range.start);
        let gone: Vec<_> = (0..node.entries.len()).filter(|index| plan.kept[*index].is_none()).collect();
        for addition in &plan.additions {
            let (entry, line) = (self.style.block_entry(addition.key, addition.value, column), self.style.line(column));
            let carry =
                |new: String, index: &usize| self.carry_comments(node.entries[*index].start..end_of(*index), &new);
            let (at, new) = match addition.after {
                Some(index) => (end_of(index), gone.iter().fold(line + &entry, carry)),
                None => (node.entries[first_kept].start, entry + &line),
            };
            self.splices.push((at..at, new));
        }
        // The first entry may share its line with a dash, so what follows moves up to where it was.
        if let Some(last_gone) = first_kept.checked_sub(1) {
            self.splice_after_comments(node.range.start..skip_space(text, end_of(last_gone)), "");
        }
        for index in gone.into_iter().filter(|index| *index > first_kept) {
            let (start, end) = (node.entries[index].start, end_of(index));
            let comments = self.take_comments(start..end).join(&self.style.line(column));
            let before = text[..start].trim_end_matches(' ');
            // A line goes with the break before it, unless it has none of its own to leave in its place.
            let unbroken = before.strip_suffix("\r\n").or(before.strip_suffix('\n'));
            let before = unbroken.filter(|_| end < text.len()).unwrap_or(before);
            self.splices.push((if comments.is_empty() { before.len() } else { start }..end, comments));
        }
    }

    /// Replaces all from the `:` or `-` to the end of the value's last line. The comment on its first stays there.
    pub(super) fn replace_lines(&mut self, node: &Node, wanted: &Value, slot: Slot) {
        let (first_end, end) = (line_end(self.text, node.lead), line_end(self.text, node.range.end));
        let old = &self.text[node.range.clone()];
        let comment_from = match node.range.start {
            start if start > first_end => node.lead,
            start if node.shape == Shape::Scalar && old.starts_with(['|', '>']) => start,
            _ => node.range.end.min(first_end),
        };
        let rest = &self.text[comment_from..first_end];
        let comment = rest.find('#').map_or("", |hash| &rest[rest[..hash].trim_end().len()..]);
        let comment = if comment.starts_with('#') { format!(" {comment}") } else { comment.to_owned() };
        let comment = if matches!(slot, Slot::Root) { "" } else { &comment };
        if !comment.is_empty() {
            self.take_comments(comment_from..first_end);
        }
        let (start, new) = match slot {
            Slot::Field(key) => (node.lead, self.style.after_key(wanted, self.column(key))),
            Slot::Item(dash) => (node.lead, format!(" {}", self.style.block(wanted, self.column(dash) + 2))),
            _ => (node.range.start, self.style.block(wanted, self.column(node.range.start))),
        };
        let new = self.carry_comments(start..end, &new);
        let (first_line, further) = new.split_at(line_end(&new, 0));
        let next_line =
            if further.is_empty() { line_before(self.text, start) } else { further.trim_start_matches(['\r', '\n']) };
        let line = self.style.line(next_line.len() - next_line.trim_start().len());
        let others: String = self.take_comments(start..end).iter().flat_map(|other| [line.as_str(), other]).collect();
        self.splices.push((start..end, [first_line, comment, &others, further].concat()));
    }
}
