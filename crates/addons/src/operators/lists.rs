//! What webhooks ask of lists.

use std::collections::BTreeSet;

use podfate_data::Value;

/// The items of the list `name` in `holder`, each with its path. `at` is the path of `holder`.
pub(super) fn each<'a>(at: &str, holder: &'a Value, name: &str) -> Vec<(String, &'a Value)> {
    holder[name].items().iter().enumerate().map(|(index, item)| (format!("{at}.{name}[{index}]"), item)).collect()
}

/// Those of `items` whose `key` is not empty, and is that of an earlier one.
pub(super) fn repeats<'a>(mut items: Vec<(String, &'a Value)>, key: &str) -> Vec<(String, &'a Value)> {
    let mut seen = BTreeSet::new();
    items.retain(|&(_, item)| !item[key].is_empty() && !seen.insert(item[key].str()));
    items
}

/// Of tasks that each have a name and wait for others, those that never start.
pub(super) fn stuck<'a>(mut open: Vec<(&'a str, Vec<&'a str>)>) -> Vec<(&'a str, Vec<&'a str>)> {
    let mut done = BTreeSet::new();
    loop {
        let before = open.len();
        open.retain_mut(|(name, awaited)| {
            awaited.retain(|other| !done.contains(other));
            done.extend(awaited.is_empty().then_some(*name));
            !awaited.is_empty()
        });
        if open.len() == before {
            return open;
        }
    }
}
