//! The diff that comes with a forbidden pod update, read down to its fields.
//!
//! kube-apiserver has printed it in three forms: the two specs from their first difference on, a Go literal with marked
//! lines, and from 1.34 a unified diff of JSON. All use Go's field names.

mod place;
mod walk;

use podfate_data::Pointer;

use crate::pattern::Pattern;
use walk::{Entry, Step, Walk};

static START: Pattern = Pattern::new(r"(?P<literal>(core|api|v1)\.PodSpec\s*\{)|@@ -\d");
/// In a log that joins the diff's lines, only `+` and `-` show where they began.
static INLINE_MARK: Pattern = Pattern::new(r#"\s([-+]\s+(s?"|[A-Z{}]))"#);
static HALVES: Pattern = Pattern::new(r#"(?s)"(?P<field>[A-Z]\w*)":[^:]*?\sA: (?P<a>\S*).*\sB: (?P<b>\S*)"#);

/// Structs that JSON writes inline.
const EMBEDDED: [&str; 4] = ["VolumeSource", "LocalObjectReference", "ProbeHandler", "Handler"];
const DEEPEST: usize = 16;

/// One field, on the `-` side and on the `+` side; `None` where it is unset.
pub struct Change {
    /// In words, as far as the diff tells.
    pub place: String,
    /// Empty if the diff does not show the whole path.
    pub pointer: Pointer,
    /// The last field of the path.
    pub field: String,
    /// The name of the innermost list item on the path, such as a container; may be empty.
    within: String,
    pub old: Option<Side>,
    pub new: Option<Side>,
}

/// What may be shown of a value.
#[derive(Default)]
pub struct Side {
    /// A short scalar, or an item's name; may be empty.
    label: String,
    /// The fields or keys that are set directly inside it.
    pub fields: Vec<String>,
}

impl Side {
    fn shown(&self) -> String {
        if self.label.is_empty() { self.fields.join(", ") } else { self.label.clone() }
    }
}

impl Change {
    pub fn described(&self) -> String {
        let of = if self.within.is_empty() { String::new() } else { format!(" of {}", self.within) };
        let aside = |shown: String| if shown.is_empty() { shown } else { format!(" ({shown})") };
        match [&self.old, &self.new].map(|side| side.as_ref().map(Side::shown)) {
            [None, Some(new)] => format!("adds {}{of}{}", self.place, aside(new)),
            [Some(old), None] => format!("removes {}{of}{}", self.place, aside(old)),
            [Some(old), Some(new)] if old != new && !old.is_empty() && !new.is_empty() => {
                format!("changes {}{of} from {old} to {new}", self.place)
            }
            [_, new] => format!("changes {}{of}{}", self.place, aside(new.unwrap_or_default())),
        }
    }
}

pub fn changes(text: &str) -> Vec<Change> {
    let start = START.first(text);
    let is_literal = start.as_ref().is_some_and(|start| !start.get("literal").is_empty());
    // A pasted diff may have been cut down to its `+` and `-` lines.
    let body = start.and_then(|start| text.get(start.span().end..)).unwrap_or(text);
    let is_joined = body.lines().next().is_some_and(|line| INLINE_MARK.is_in(line));
    let body = if is_joined { INLINE_MARK.replace(body, "\n$1") } else { body.into() };
    let is_rooted = is_literal && !is_joined;
    let entries = Walk::run(body.lines().skip(1), is_rooted, is_joined);
    if entries.is_empty() {
        return Vec::from_iter(first_difference(text));
    }
    entries.into_iter().map(|entry| located(entry, is_rooted)).collect()
}

fn first_difference(text: &str) -> Option<Change> {
    let halves = HALVES.first(text)?;
    let field = place::json_name(halves.get("field"));
    let [old, new] = ["a", "b"].map(|half| (!halves.get(half).starts_with("null")).then(Side::default));
    Some(Change { place: field.clone(), pointer: Pointer::default(), field, within: String::new(), old, new })
}

fn located(entry: Entry, is_rooted: bool) -> Change {
    let tokens = entry.steps.iter().filter_map(|step| match step {
        Step::Field(key) => (!EMBEDDED.contains(&key.as_str())).then(|| place::json_name(key)),
        Step::Item(index) => Some(if is_rooted { index.to_string() } else { "*".into() }),
    });
    let tokens: Vec<String> = tokens.collect();
    let field = tokens.iter().rfind(|token| token.starts_with(char::is_alphabetic)).cloned().unwrap_or_default();
    let omitted = entry.depth.saturating_sub(entry.steps.len());
    let (place, pointer) = if is_rooted { place::whole(&tokens) } else { place::completed(&tokens, omitted) };
    let [old, new] = entry.sides;
    Change { place, pointer, field, within: entry.within, old, new }
}
