//! A chart's values: `--set` and its like, and how Helm merges them.

use podfate_data::{Value, map};

use crate::input::Excerpt;
use crate::input::trace::Layer;

/// `MaxIndex`, pkg/strvals.
const LAST_INDEX: usize = 65536;

/// `--set` or one of its like.
#[derive(Clone, Debug)]
pub(super) struct Assignment {
    pub argument: String,
    /// What it sets, as far as that is understood.
    pub layers: Vec<Layer>,
}

impl Assignment {
    /// `place` tells where a key's assignment is written.
    pub fn new(flag: &str, text: &str, place: impl Fn(&str) -> Excerpt) -> Assignment {
        let layer = |part: &str| {
            let (key, text) = part.split_once('=')?;
            let value = match flag {
                "--set" => typed(text),
                "--set-json" => Value::from_json(text).ok()?,
                _ => text.into(),
            };
            Some(Layer::shown_at(nested(key, value)?, place(key)))
        };
        let parts = if flag == "--set-json" { vec![text] } else { text.split(',').collect() };
        Assignment { argument: format!("{flag}={text}"), layers: parts.into_iter().filter_map(layer).collect() }
    }

    /// `KEY=VALUE`, as it was given.
    pub fn text(&self) -> &str {
        self.argument.split_once('=').map_or("", |(_, text)| text)
    }
}

/// As `--set` reads a value (`typedVal`, helm's pkg/strvals).
pub(super) fn typed(text: &str) -> Value {
    match text.to_lowercase().as_str() {
        "true" => true.into(),
        "false" => false.into(),
        "null" => Value::Null,
        _ if text.starts_with('0') && text != "0" => text.into(),
        _ => text.parse::<i64>().map_or_else(|_| text.into(), Value::from),
    }
}

/// `value` under a key such as `a.b\.c`; none if the key has an index.
pub(super) fn nested(key: &str, value: Value) -> Option<Value> {
    let protected = key.replace("\\.", "\0");
    let wrap = |inner: Value, key: &str| map! { key.replace('\0', ".") => inner };
    (!key.contains('[')).then(|| protected.rsplit('.').fold(value, wrap))
}

/// The values that put `value` under any key, such as `a.b[1].c`. A list is replaced whole, so it keeps the other
/// items that it has in `earlier`. None if Helm refuses the key.
pub(super) fn assigned(key: &str, value: Value, earlier: &Value) -> Option<Value> {
    let Some((to_list, _)) = key.split_once('[') else { return nested(key, value) };
    let (protected, mut all) = (key.replace("\\.", "\0"), earlier.clone());
    let mut place = &mut all;
    for step in protected.split('.') {
        let mut parts = step.split('[');
        place = place.entry(&parts.next()?.replace('\0', "."));
        for index in parts {
            let index = index.strip_suffix(']')?.parse::<usize>().ok().filter(|index| *index <= LAST_INDEX)?;
            let list = place.make_list();
            list.resize(list.len().max(index + 1), Value::Null);
            place = &mut list[index];
        }
    }
    *place = value;
    let list = to_list.replace("\\.", "\0").split('.').fold(&all, |map, key| &map[key.replace('\0', ".").as_str()]);
    nested(to_list, list.clone())
}

/// Lays `over` on `base` as Helm merges values files.
pub(super) fn merge(base: &mut Value, over: &Value) {
    if base.as_map().is_none() || over.as_map().is_none() {
        *base = over.clone();
        return;
    }
    over.entries().iter().for_each(|(key, value)| merge(base.entry(key), value));
}
