//! The diff that comes with a forbidden pod update, read down to its fields.
//!
//! Servers have printed it in three forms: the two specs from their first difference on, a Go literal with marked
//! lines, and from 1.34 a unified diff of JSON. All use Go's field names.

use podfate_data::{Gvk, Pointer, Release, Version};
use podfate_schema::{Shape, Type};

use crate::pattern::Pattern;

static START: Pattern = Pattern::new(r"(?P<literal>core\.PodSpec\s*\{)|@@ -\d");
static LINE: Pattern = Pattern::new(
    r#"^\s*((?P<side>[-+])(?P<indent>\s+))?((s?"(?P<quoted>[^"]+)"|(?P<bare>[A-Z]\w*)):)?\s*(?P<value>.*?),?$"#,
);
/// A log that joins lines leaves only the marks.
static INLINE_MARK: Pattern = Pattern::new(r#"\s([-+]\s+(s?"|[A-Z{}]))"#);
static SKIPPED: Pattern = Pattern::new(r"^\.\.\. // (?P<count>\d+) identical element");
static NAME: Pattern = Pattern::new(r#"^\{?"?Name"?: (?P<name>"[^"]*")"#);
static SCALAR: Pattern = Pattern::new(r#"^&?(?P<value>"[^"]{0,60}"|-?\d+|true|false)(,|$)|, s: (?P<amount>"[^"]*")"#);
static HALVES: Pattern = Pattern::new(r#"(?s)"(?P<field>[A-Z]\w*)":[^:]*?\sA: (?P<a>\S*).*\sB: (?P<b>\S*)"#);

/// Structs that JSON writes inline.
const EMBEDDED: [&str; 5] = ["VolumeSource", "LocalObjectReference", "ProbeHandler", "Handler", "VolumeProjection"];
const MOST_CHANGES: usize = 32;
const DEEPEST: usize = 16;

/// One field, on the `-` side and on the `+` side. A value is `None` if it is unset, and empty if it is not shown.
pub struct Change {
    /// In words, as far as the diff tells.
    pub place: String,
    /// Empty if the diff does not show the whole way.
    pub pointer: Pointer,
    /// The last field on the way.
    pub field: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Change {
    pub fn described(&self) -> String {
        let was = |value: &str| if value.is_empty() { String::new() } else { format!(" ({value})") };
        match (self.old.as_deref(), self.new.as_deref()) {
            (None, Some(new)) => format!("adds {}{}", self.place, was(new)),
            (Some(old), None) => format!("removes {}{}", self.place, was(old)),
            (Some(old), Some(new)) if old != new => format!("changes {} from {old} to {new}", self.place),
            _ => format!("changes {}", self.place),
        }
    }
}

#[derive(Clone, PartialEq)]
enum Step {
    Field(String),
    /// With the number of items before it, which only the Go literal tells.
    Item(usize),
}

/// An open brace on one side.
struct Frame {
    step: Step,
    items: usize,
    /// The change that opened it; what is inside is a part of that.
    change: Option<usize>,
}

struct Entry {
    steps: Vec<Step>,
    /// By its indentation in JSON.
    depth: usize,
    sides: [Option<String>; 2],
}

#[derive(Default)]
struct Walk {
    /// Whether the lines were joined, so that braces tell nothing.
    is_joined: bool,
    stacks: [Vec<Frame>; 2],
    entries: Vec<Entry>,
}

pub fn changes(text: &str) -> Vec<Change> {
    let Some(start) = START.first(text) else { return Vec::from_iter(first_difference(text)) };
    let body = text.get(start.span().end..).unwrap_or_default();
    let is_joined = body.lines().next().is_some_and(|line| line.len() > 60);
    let body = if is_joined { INLINE_MARK.replace(body, "\n$1") } else { body.into() };
    let is_rooted = !start.get("literal").is_empty() && !is_joined;
    let mut walk = Walk { is_joined, ..Walk::default() };
    for line in body.lines().skip(1) {
        if line.trim_start().starts_with("@@") {
            walk.stacks = <_>::default();
        } else if is_rooted && line.trim_start().starts_with('}') && walk.stacks[0].is_empty() {
            break;
        } else {
            walk.line(line);
        }
    }
    walk.entries.into_iter().map(|entry| entry.into_change(is_rooted)).collect()
}

fn first_difference(text: &str) -> Option<Change> {
    let halves = HALVES.first(text)?;
    let field = json_name(halves.get("field"));
    let side = |name| (!halves.get(name).starts_with("null")).then(String::new);
    Some(Change { place: field.clone(), pointer: Pointer::default(), field, old: side("a"), new: side("b") })
}

impl Walk {
    fn line(&mut self, line: &str) {
        let Some(parts) = LINE.first(line.trim_end()) else { return };
        let (key, value) = ([parts.get("quoted"), parts.get("bare")].concat(), parts.get("value"));
        let marked = ["-", "+"].iter().position(|side| *side == parts.get("side"));
        for (side, stack) in
            self.stacks.iter_mut().enumerate().filter(|(side, _)| marked.is_none_or(|own| own == *side))
        {
            if key.is_empty() && value.starts_with(['}', ']', ')']) {
                stack.pop();
                continue;
            }
            let skipped = SKIPPED.first(value).and_then(|found| found.get("count").parse().ok());
            let step = match stack.last_mut().filter(|_| key.is_empty()) {
                _ if value.starts_with("...") && skipped.is_none() => continue,
                Some(list) => {
                    let later = list.items.saturating_add(skipped.unwrap_or(1));
                    Step::Item(std::mem::replace(&mut list.items, later))
                }
                None if key.is_empty() => Step::Item(0),
                None => Step::Field(key.clone()),
            };
            let mut change = stack.last().and_then(|frame| frame.change);
            if let Some(entry) = change.and_then(|change| self.entries.get_mut(change)) {
                entry.name_item(side, line);
            } else if marked.is_some() && self.entries.len() < MOST_CHANGES {
                let steps = stack.iter().map(|frame| frame.step.clone()).chain([step.clone()]).collect();
                change = Some(record(&mut self.entries, steps, parts.get("indent").len(), side, value));
            }
            if value.ends_with(['{', '[', '(']) && stack.len() < DEEPEST && !self.is_joined {
                stack.push(Frame { step, items: 0, change });
            }
        }
    }
}

/// Notes one side's value, with the other's if that is known, and gives the entry's position.
fn record(entries: &mut Vec<Entry>, steps: Vec<Step>, depth: usize, side: usize, value: &str) -> usize {
    let position = entries.iter().position(|entry| entry.steps == steps).unwrap_or(entries.len());
    // An environment variable's value or an argument may be secret.
    let is_private =
        steps.iter().any(|step| matches!(step, Step::Field(key) if ["Value", "Args", "Command"].contains(&&**key)));
    let is_text_item = matches!(steps.last(), Some(Step::Item(_))) && value.starts_with('"');
    if position == entries.len() {
        entries.push(Entry { steps, depth, sides: [None, None] });
    }
    let scalar = SCALAR.first(value).map(|found| [found.get("value"), found.get("amount")].concat());
    let shown = scalar.or_else(|| NAME.first(value).map(|named| named.get("name").into()));
    let is_unset = ["nil", "null", "\"\"", "{}", "[]"].iter().any(|unset| value.split(',').next() == Some(unset));
    if let Some(slot) = entries.get_mut(position).and_then(|entry| entry.sides.get_mut(side)) {
        *slot = (!is_unset).then(|| shown.filter(|_| !is_private && !is_text_item).unwrap_or_default());
    }
    position
}

impl Entry {
    /// A value of many lines is shown by the first name in it.
    fn name_item(&mut self, side: usize, line: &str) {
        let named = NAME.first(line.trim_start_matches(['-', '+', ' ', '\t']));
        if let (Some(Some(shown)), Some(named)) = (self.sides.get_mut(side), named)
            && shown.is_empty()
        {
            *shown = named.get("name").into();
        }
    }

    fn into_change(self, is_rooted: bool) -> Change {
        let tokens = self.steps.iter().filter_map(|step| match step {
            Step::Field(key) => (!EMBEDDED.contains(&key.as_str())).then(|| json_name(key)),
            Step::Item(index) => Some(if is_rooted { index.to_string() } else { "*".into() }),
        });
        let tokens: Vec<String> = tokens.collect();
        let field = tokens.iter().rfind(|token| token.starts_with(char::is_alphabetic)).cloned().unwrap_or_default();
        let hidden = self.depth.saturating_sub(self.steps.len());
        let (place, pointer) = if is_rooted { whole(&tokens) } else { completed(&tokens, hidden) };
        let [old, new] = self.sides;
        Change { place, pointer, field, old, new }
    }
}

fn below(start: &str, tokens: &[String]) -> Pointer {
    tokens.iter().fold(Pointer::new(start), |pointer, token| pointer.key(token))
}

fn whole(tokens: &[String]) -> (String, Pointer) {
    let known = tokens.split(|token| token == "*").next().unwrap_or_default();
    (below("/spec", tokens).to_field_path(), below("/spec", known))
}

/// A unified diff shows only the last steps of a way. The schema tells which `hidden` steps can lead to them.
fn completed(shown: &[String], hidden: usize) -> (String, Pointer) {
    let pod = Type::of(&Gvk::new("v1", "Pod"), &Release::stock(Version::NEWEST));
    let mut ways: Vec<_> =
        pod.and_then(|pod| pod.field("spec")).map(|spec| (Vec::new(), spec.value_type())).into_iter().collect();
    for _ in 0..hidden.min(DEEPEST) {
        let steps = |(way, holder): &(Vec<String>, Type)| {
            let fields = holder.fields().map(|field| (field.name(), field.value_type()));
            let inner = fields.chain(holder.item().map(|item| ("*", item)));
            inner.map(|(name, inner)| ([&way[..], &[name.into()]].concat(), inner)).collect::<Vec<_>>()
        };
        ways = ways.iter().flat_map(steps).collect();
    }
    let step = |holder: Type, token: &String| match holder.shape() {
        Shape::Struct => holder.field(token).map(|field| field.value_type()),
        Shape::List if token != "*" => None,
        _ => holder.item(),
    };
    ways.retain(|(_, holder)| shown.iter().try_fold(*holder, step).is_some());
    // A map takes any key, so it counts only if no struct has the field.
    if ways.iter().any(|(_, holder)| holder.shape() != Shape::Map) {
        ways.retain(|(_, holder)| holder.shape() != Shape::Map);
    }
    let ways: Vec<Vec<String>> = ways.into_iter().map(|(way, _)| [&way[..], shown].concat()).collect();
    let in_container =
        |way: &[String]| way.first().filter(|list| list.ends_with("ontainers")).and(way.get(2..)).map(<[_]>::to_vec);
    let words = |tokens: &[String]| below("", tokens).to_field_path();
    match (&ways[..], ways.first().and_then(|way| in_container(way))) {
        ([only], _) => whole(only),
        (_, Some(inner)) if !inner.is_empty() && ways.iter().all(|way| in_container(way).as_ref() == Some(&inner)) => {
            (format!("a container's {}", words(&inner)), Pointer::default())
        }
        _ if shown == ["*"] => ("an item of a list".into(), Pointer::default()),
        _ => (words(shown), Pointer::default()),
    }
}

/// `dnsPolicy` for `DNSPolicy`. The key of a map stays as it is.
fn json_name(go: &str) -> String {
    let capitals = go.bytes().take_while(u8::is_ascii_uppercase).count();
    let (head, tail) = go.split_at(if capitals > 1 && capitals < go.len() { capitals - 1 } else { capitals });
    head.to_lowercase() + tail
}
