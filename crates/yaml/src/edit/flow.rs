//! Edits to values in brackets: JSON, and YAML's flow style.

use podfate_data::Value;

use super::plan::{Editor, Plan, Slot};
use super::tree::{Node, skip_space, skip_trivia};

impl<'a> Editor<'a> {
    /// The indentation before `at`, if nothing else is before it on its line.
    fn own_line(&self, at: usize) -> Option<&'a str> {
        let before = self.text[..at].trim_end_matches([' ', '\t']);
        before.ends_with('\n').then(|| &self.text[before.len()..at])
    }

    pub(super) fn flow_value(&self, value: &Value, slot: Slot) -> String {
        let indent = if let Slot::Flow(entry) = slot { self.own_line(entry) } else { Some("") };
        self.style.flow_entry(None, value, indent)
    }

    /// Removes and adds entries. At least one stays.
    pub(super) fn edit_flow(&mut self, node: &Node, plan: &Plan) {
        let first_kept = plan.kept.iter().position(Option::is_some).unwrap_or_default();
        let indent = self.own_line(node.entries[first_kept].start);
        let separator = self.style.separator(indent);
        for addition in &plan.additions {
            let entry = self.style.flow_entry(addition.key, addition.value, indent);
            let (at, new) = match addition.after {
                Some(index) => (node.entries[index].node.range.end, format!("{separator}{entry}")),
                None => (node.entries[first_kept].start, entry + &separator),
            };
            self.splices.push((at..at, new));
        }
        self.remove_from_flow(node, plan);
    }

    /// An entry goes with the comma after it; the last ones with the comma before, unless a comment is in between.
    fn remove_from_flow(&mut self, node: &Node, plan: &Plan) {
        let mut entries = node.entries.as_slice();
        let last_kept = plan.kept.iter().rposition(Option::is_some).unwrap_or_default();
        if let [kept, gone @ ..] = &entries[last_kept..]
            && let Some(last) = gone.last()
            && self.comments.range(kept.node.range.end..last.node.range.end).next().is_none()
        {
            self.splices.push((kept.node.range.end..last.node.range.end, String::new()));
            entries = &entries[..last_kept];
        }
        for (entry, _) in entries.iter().zip(&plan.kept).filter(|(_, kept)| kept.is_none()) {
            let next = skip_trivia(self.text, entry.node.range.end);
            let end =
                if self.text[next..].starts_with(',') { skip_space(self.text, next + 1) } else { entry.node.range.end };
            self.splice_after_comments(entry.start..end, "");
        }
    }
}
