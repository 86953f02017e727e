//! New values, written the way the document writes its own.

use podfate_data::go::is_printable;
use podfate_data::{Text, Value};

use super::tree::{Node, Shape, line_before};
use crate::write;

pub(super) struct Style {
    newline: &'static str,
    /// How far a map, and a list, is indented under its key.
    map_indent: usize,
    list_indent: usize,
    is_json: bool,
    /// Whether text of several lines may be a block scalar.
    literals: bool,
    /// One level of indentation in JSON; empty if it is all on one line.
    json_indent: String,
    /// What follows a colon or comma in brackets.
    gap: &'static str,
}

impl Style {
    pub fn of(text: &str, root: &Node, literals: bool) -> Style {
        let first = root.entries.first();
        let is_json =
            root.shape == Shape::Flow && first.is_none_or(|entry| text[entry.start..].starts_with(['"', '{']));
        let json_indent = first.map(|entry| line_before(text, entry.start)).filter(|before| before.trim().is_empty());
        let is_compact =
            is_json && first.is_some_and(|entry| entry.key.is_some() && entry.node.lead == entry.node.range.start);
        let line_break = text[root.range.start..].find('\n').map(|at| root.range.start + at).or(text.rfind('\n'));
        Style {
            newline: if line_break.is_some_and(|at| text[..at].ends_with('\r')) { "\r\n" } else { "\n" },
            map_indent: indent_of(text, root, true).unwrap_or(2).max(1),
            list_indent: indent_of(text, root, false).unwrap_or(0),
            is_json,
            literals: literals && !is_json,
            json_indent: json_indent.filter(|_| is_json).unwrap_or_default().to_owned(),
            gap: if is_compact { "" } else { " " },
        }
    }

    /// A line break and indentation.
    pub fn line(&self, column: usize) -> String {
        format!("{}{:column$}", self.newline, "")
    }

    /// A scalar or an empty collection, in the quotes of the `old` text where that is simple.
    pub fn single_line(&self, value: &Value, old: &str, in_brackets: bool) -> Option<String> {
        if matches!(value, Value::Map(_) | Value::List(_)) && !value.is_empty() {
            return None;
        }
        if self.is_json {
            return Some(value.to_string());
        }
        let text = write(value).trim_end_matches('\n').to_owned();
        let is_bare = value.as_str().is_some() && !text.starts_with('"');
        Some(match value.as_str() {
            Some(string) if old.starts_with('\'') && !text.contains(['\\', '\'']) => format!("'{string}'"),
            _ if is_bare && (old.starts_with('"') || in_brackets && text.contains([',', ':'])) => format!("\"{text}\""),
            _ => text,
        })
    }

    pub fn key(&self, key: &str, in_brackets: bool) -> String {
        self.single_line(&key.into(), "", in_brackets).unwrap_or_default()
    }

    /// `value` in block style, starting at `column`.
    pub fn block(&self, value: &Value, column: usize) -> String {
        self.single_line(value, "", false).unwrap_or_else(|| {
            let entries: Vec<String> =
                entries(value).map(|(key, value)| self.block_entry(key, value, column)).collect();
            entries.join(&self.line(column))
        })
    }

    pub fn block_entry(&self, key: Option<&str>, value: &Value, column: usize) -> String {
        match key {
            Some(key) => format!("{}:{}", self.key(key, false), self.after_key(value, column)),
            None => format!("- {}", self.block(value, column + 2)),
        }
    }

    /// What follows the colon of a key at `column`.
    pub fn after_key(&self, value: &Value, column: usize) -> String {
        if let Some(literal) = self.literal(value.str(), column + self.map_indent) {
            return literal;
        }
        let inner = column + if value.as_map().is_some() { self.map_indent } else { self.list_indent };
        match self.single_line(value, "", false) {
            Some(text) => format!(" {text}"),
            None => self.line(inner) + &self.block(value, inner),
        }
    }

    /// Whole lines as a block scalar, unless one of them needs an escape or an indicator.
    fn literal(&self, text: &str, column: usize) -> Option<String> {
        let lines = text.strip_suffix('\n').filter(|_| self.literals && !text.starts_with(' '))?.split('\n');
        let is_fit = |line: &str| !line.is_empty() && !line.ends_with(' ') && line.chars().all(is_printable);
        let write = || lines.clone().fold(" |".to_owned(), |block, line| block + &self.line(column) + line);
        lines.clone().all(is_fit).then(write)
    }

    /// What parts two entries in brackets, which have `indent` if each has its own line.
    pub fn separator(&self, indent: Option<&str>) -> String {
        indent.map_or_else(|| format!(",{}", self.gap), |indent| format!(",{}{indent}", self.newline))
    }

    pub fn flow_entry(&self, key: Option<&str>, value: &Value, indent: Option<&str>) -> String {
        let key = key.map(|key| format!("{}:{}", self.key(key, true), self.gap)).unwrap_or_default();
        if let Some(text) = self.single_line(value, "", true) {
            return key + &text;
        }
        let indent = indent.filter(|_| !self.json_indent.is_empty());
        let inner = indent.map(|indent| format!("{indent}{}", self.json_indent));
        let inner = inner.as_deref();
        let entries: Vec<String> = entries(value).map(|(key, value)| self.flow_entry(key, value, inner)).collect();
        let line = |indent: Option<&str>| indent.map(|indent| [self.newline, indent].concat()).unwrap_or_default();
        let (open, close) = if value.as_map().is_some() { ('{', '}') } else { ('[', ']') };
        format!("{key}{open}{}{}{}{close}", line(inner), entries.join(&self.separator(inner)), line(indent))
    }
}

/// A collection's entries, with the fields that say what a map is before the others.
fn entries(value: &Value) -> impl Iterator<Item = (Option<&str>, &Value)> {
    let mut fields: Vec<&(Text, Value)> = value.entries().iter().collect();
    fields.sort_by_key(|(key, _)| !["apiVersion", "key", "kind", "name", "type"].contains(&key.as_str()));
    let fields = fields.into_iter().map(|(key, value)| (Some(key.as_str()), value));
    fields.chain(value.items().iter().map(|item| (None, item)))
}

/// How far the first block map, or list, under a key is indented.
fn indent_of(text: &str, node: &Node, of_map: bool) -> Option<usize> {
    node.entries.iter().filter(|entry| entry.node.shape == Shape::Block).find_map(|entry| {
        let is_example = entry.key.is_some() && entry.node.value.as_map().is_some() == of_map;
        let column = |at| line_before(text, at).len();
        let own = is_example.then(|| column(entry.node.range.start).saturating_sub(column(entry.start)));
        own.or_else(|| indent_of(text, &entry.node, of_map))
    })
}
