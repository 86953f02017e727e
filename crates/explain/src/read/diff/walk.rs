//! Follows a diff's braces. Each side has its own, since a unified diff may pair the braces of different items.

use super::place::json_name;
use super::{DEEPEST, Side};
use crate::pattern::Pattern;

static LINE: Pattern = Pattern::new(
    r#"^\s*((?P<side>[-+])(?P<indent>\s*))?((s?"(?P<quoted>[^"]+)"|(?P<bare>[A-Z]\w*)):)?\s*(?P<value>.*?),?$"#,
);
static SKIPPED: Pattern = Pattern::new(r"^\.\.\. // (?P<count>\d+) identical element");
static SCALAR: Pattern = Pattern::new(r#"^&?(?P<value>"[^"]{0,60}"|-?\d+|true|false)(,|$)"#);
static AMOUNT: Pattern = Pattern::new(r#"^\{i: .*, s: (?P<value>"[^"]*")"#);
static NAMED: Pattern = Pattern::new(r#"^[\w.&\[\]]*\{+Name: (?P<value>"[^"]{0,253}")"#);
static TOKEN: Pattern = Pattern::new(r#"(?P<bare>\b[A-Z]\w*): |"(?P<quoted>[^"]*)"(?P<colon>:)?|[{}]"#);
static UNSET: Pattern = Pattern::new(r#"^(nil|null|""|\[\]|&?[\w.]*\{\})(,|$)"#);

/// An environment variable's value, a header's or an argument may be secret.
const PRIVATE: [&str; 3] = ["Value", "Args", "Command"];
const MOST_CHANGES: usize = 32;
const MOST_FIELDS: usize = 8;

#[derive(Clone, PartialEq)]
pub enum Step {
    Field(String),
    /// With the number of items before it, which only the Go literal tells.
    Item(usize),
}

/// The outermost value that differs.
pub struct Entry {
    pub steps: Vec<Step>,
    /// By its indentation in JSON.
    pub depth: usize,
    pub within: String,
    pub sides: [Option<Side>; 2],
}

/// An open brace on one side.
struct Frame {
    step: Step,
    items: usize,
    name: String,
    /// The entry that it is a part of.
    entry: Option<usize>,
}

struct Line<'a> {
    key: String,
    value: &'a str,
    /// The side that alone has it.
    marked: Option<usize>,
    indent: usize,
}

#[derive(Default)]
pub struct Walk {
    /// Whether a log joined the lines, so that braces do not show the nesting.
    is_joined: bool,
    stacks: [Vec<Frame>; 2],
    entries: Vec<Entry>,
}

impl Walk {
    /// `is_rooted` says that the diff is of the whole spec, and ends with the spec's closing brace.
    pub fn run<'a>(lines: impl Iterator<Item = &'a str>, is_rooted: bool, is_joined: bool) -> Vec<Entry> {
        let mut walk = Walk { is_joined, ..Walk::default() };
        for line in lines.filter_map(Line::read) {
            if line.value.starts_with("@@") {
                walk.stacks = <_>::default();
            } else if is_rooted && line.closes() && walk.stacks.iter().all(Vec::is_empty) {
                break;
            } else {
                (0..2)
                    .filter(|side| line.marked.is_none_or(|own| own == *side))
                    .for_each(|side| walk.step(side, &line));
            }
        }
        walk.entries
    }

    fn step(&mut self, side: usize, line: &Line) {
        let stack = &mut self.stacks[side];
        if line.closes() {
            stack.pop();
            return;
        }
        let Some(step) = line.step(stack.last_mut()) else { return };
        if let Some(frame) = stack.last_mut().filter(|_| line.key == "Name" && line.marked.is_none()) {
            frame.name = SCALAR.first(line.value).map_or("", |name| name.get("value")).into();
        }
        let entry = match stack.last().and_then(|frame| frame.entry) {
            Some(entry) => {
                self.add_inner(entry, side, line);
                Some(entry)
            }
            None if line.marked.is_some() && self.entries.len() < MOST_CHANGES => self.record(step.clone(), side, line),
            None => None,
        };
        if line.value.ends_with(['{', '[', '(']) && self.stacks[side].len() < DEEPEST && !self.is_joined {
            self.stacks[side].push(Frame { step, items: 0, name: String::new(), entry });
        }
    }

    /// Records one side's value in the entry for its path, and returns that entry's index.
    fn record(&mut self, step: Step, side: usize, line: &Line) -> Option<usize> {
        let stack = &self.stacks[side];
        if line.key.is_empty() && !line.value.starts_with(['{', '"', '&']) {
            return None;
        }
        let steps: Vec<_> = stack.iter().map(|frame| frame.step.clone()).chain([step]).collect();
        let is_private = line.key.is_empty() && line.value.starts_with('"')
            || steps.iter().any(|step| matches!(step, Step::Field(key) if PRIVATE.contains(&key.as_str())));
        let position = self.entries.iter().position(|entry| entry.steps == steps).unwrap_or(self.entries.len());
        if position == self.entries.len() {
            let within = stack.iter().map(|frame| &frame.name).rfind(|name| !name.is_empty()).cloned();
            self.entries.push(Entry {
                steps,
                depth: line.indent,
                within: within.unwrap_or_default(),
                sides: [None, None],
            });
        }
        let shown = || if is_private { Side::default() } else { side_of(line.value) };
        self.entries.get_mut(position)?.sides[side] = (!UNSET.is_in(line.value)).then(shown);
        Some(position)
    }

    /// Notes a line inside a value of many lines.
    fn add_inner(&mut self, entry: usize, side: usize, line: &Line) {
        let Some(entry) = self.entries.get_mut(entry) else { return };
        let is_direct = entry.steps.len() == self.stacks[side].len();
        let Some(value) = &mut entry.sides[side] else { return };
        let name = if line.key == "Name" { SCALAR.first(line.value) } else { NAMED.first(line.value) };
        if let Some(name) = name.filter(|_| value.label.is_empty()) {
            value.label = name.get("value").into();
        }
        let is_set = !UNSET.is_in(line.value) && line.value != "false";
        if is_direct && is_set && !line.key.is_empty() && value.fields.len() < MOST_FIELDS {
            value.fields.push(json_name(&line.key));
        }
    }
}

impl<'a> Line<'a> {
    fn read(text: &'a str) -> Option<Line<'a>> {
        let parts = LINE.first(text.trim_end())?;
        Some(Line {
            key: [parts.get("quoted"), parts.get("bare")].concat(),
            value: parts.get("value"),
            marked: ["-", "+"].iter().position(|side| *side == parts.get("side")),
            indent: parts.get("indent").len(),
        })
    }

    fn closes(&self) -> bool {
        self.key.is_empty() && self.value.starts_with(['}', ']', ')'])
    }

    /// The step from `holder` to this line's value, unless the line only says what was left out.
    fn step(&self, holder: Option<&mut Frame>) -> Option<Step> {
        if !self.key.is_empty() {
            return Some(Step::Field(self.key.clone()));
        }
        let is_gap = self.value.starts_with("...");
        let skipped = || SKIPPED.first(self.value).and_then(|found| found.get("count").parse().ok()).unwrap_or(0);
        let index = holder.map_or(0, |list| {
            let later = list.items.saturating_add(if is_gap { skipped() } else { 1 });
            std::mem::replace(&mut list.items, later)
        });
        (!is_gap).then_some(Step::Item(index))
    }
}

/// What may be shown of a value on one line.
fn side_of(value: &str) -> Side {
    let label =
        [&SCALAR, &AMOUNT, &NAMED].iter().find_map(|form| form.first(value)).map_or("", |found| found.get("value"));
    let mut depth = 0_usize;
    let keys = TOKEN.all(value).filter_map(|token| {
        match token.whole() {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        let key = if token.get("colon").is_empty() { token.get("bare") } else { token.get("quoted") };
        (depth == 1 && !key.is_empty()).then(|| json_name(key))
    });
    Side { label: label.into(), fields: keys.take(MOST_FIELDS).collect() }
}
