//! Turns a `patchStrategicMerge` with anchors into a plain one for one object
//! (pkg/engine/mutate/patch/strategicPreprocessing.go).

use podfate_data::{Text, Value, map};

use crate::halt::{Evaluated, Halt};
use crate::pattern::{Anchor, Fit, Pattern};
use crate::request::Request;

/// Why a part of a patch does not apply.
enum Unmet {
    /// A conditional anchor fails, which in a list sets one item aside.
    Condition,
    /// A global anchor fails, which sets the patch aside unless another item meets it.
    Global,
    Halt(Halt),
}

pub(super) fn resolve(patch: &Value, object: &Value, request: &Request) -> Evaluated<Value> {
    let mut patch = patch.clone();
    match settle(&mut patch, object, request) {
        Ok(()) => {}
        Err(Unmet::Condition | Unmet::Global) => return Ok(map! {}),
        Err(Unmet::Halt(halt)) => return Err(halt),
    }
    for key in keys(&patch, |_| true) {
        if is_spent(patch.entry(&key), Anchor::of(&key).is_conditional())? {
            patch.remove(&key);
        }
    }
    Ok(patch)
}

fn keys(map: &Value, wanted: impl Fn(Anchor) -> bool) -> Vec<Text> {
    map.entries().iter().map(|(key, _)| key).filter(|key| wanted(Anchor::of(key))).cloned().collect()
}

fn is_for_patches(anchor: Anchor) -> bool {
    anchor.is_conditional() || anchor == Anchor::AddIfAbsent
}

/// Kyverno also takes a string such as `(a)` for an anchor.
fn has_anchor(patch: &Value, wanted: fn(Anchor) -> bool) -> bool {
    Anchor::of(patch.str()).is_conditional()
        || patch.items().iter().any(|item| has_anchor(item, wanted))
        || patch.entries().iter().any(|(key, inner)| wanted(Anchor::of(key)) || has_anchor(inner, wanted))
}

/// Decides each `+()` of a map. Returns whether there was any.
fn settle_additions(patch: &mut Value, found: &Value) -> bool {
    let additions = keys(patch, |anchor| anchor == Anchor::AddIfAbsent);
    for written in &additions {
        let (key, value) = (Anchor::split(written).1, patch.remove(written).unwrap_or_default());
        if found.get(key).is_none() {
            patch.set(key, value);
        }
    }
    !additions.is_empty()
}

/// Decides the additions in `patch` and tests its conditions, for the part `found` of the object.
fn settle(patch: &mut Value, found: &Value, request: &Request) -> Result<(), Unmet> {
    request.budget.spend(1).map_err(Unmet::Halt)?;
    if patch[0].as_map().is_some() {
        return settle_items(patch, found, request);
    }
    settle_additions(patch, found);
    for (anchor, unmet) in [(Anchor::Global, Unmet::Global), (Anchor::Condition, Unmet::Condition)] {
        for written in keys(patch, |own| own == anchor) {
            let Some(value) = found.get(Anchor::split(&written).1) else { return Err(unmet) };
            let wanted = patch.entry(&written);
            if settle_additions(wanted, value) {
                continue;
            }
            match Pattern::new(&as_text(wanted)).fit(&as_text(value), request.is_redacted()) {
                Fit::Matches => {}
                Fit::Hidden => return Err(Unmet::Halt(Halt::redacted())),
                Fit::Skipped(_) | Fit::Differs { .. } => return Err(unmet),
            }
        }
    }
    let plain = keys(patch, |anchor| !is_for_patches(anchor));
    plain.iter().try_for_each(|key| settle(patch.entry(key), &found[key.as_str()], request))
}

/// A condition reads a scalar as its text.
fn as_text(value: &Value) -> Value {
    match value {
        Value::Str(_) | Value::List(_) | Value::Map(_) => value.clone(),
        _ => value.to_string().into(),
    }
}

/// An item with anchors is copied, by name, for each item of the object that meets its conditions. All the copies come
/// from one draft, so the first item that reaches a `+()` decides it for the rest.
fn settle_items(list: &mut Value, found: &Value, request: &Request) -> Result<(), Unmet> {
    let anchored: Vec<_> = list.items().iter().filter(|item| has_anchor(item, is_for_patches)).cloned().collect();
    for mut draft in anchored {
        let is_global = has_anchor(&draft, |anchor| anchor == Anchor::Global);
        let (mut is_met, mut is_unmet) = (false, false);
        for item in if found.is_null() { std::slice::from_ref(found) } else { found.items() } {
            match settle(&mut draft, item, request) {
                Err(Unmet::Condition) => {}
                Err(Unmet::Global) => is_unmet = true,
                Err(halt) => return Err(halt),
                Ok(()) if is_global => is_met = true,
                Ok(()) => {
                    request.budget.weigh(&draft).map_err(Unmet::Halt)?;
                    let mut copy = draft.clone();
                    if item.has("name") && !is_spent(&mut copy, true).map_err(Unmet::Halt)? {
                        copy.set("name", &item["name"]);
                        list.push(copy);
                    }
                }
            }
        }
        if is_unmet && !is_met {
            return Err(Unmet::Global);
        }
    }
    Ok(())
}

/// Takes the conditions out of `patch`, and returns whether nothing is left. Kyverno says that of an empty map too, so
/// it drops `emptyDir: {}`.
fn is_spent(patch: &mut Value, is_condition: bool) -> Evaluated<bool> {
    match patch {
        Value::Map(_) => {
            for written in keys(patch, Anchor::is_conditional) {
                let mut inner = patch.remove(&written).unwrap_or_default();
                if !is_spent(&mut inner, true)? {
                    patch.set(Anchor::split(&written).1, inner);
                }
            }
            for key in keys(patch, |_| true) {
                if is_spent(patch.entry(&key), false)? {
                    patch.remove(&key);
                }
            }
            Ok(patch.is_empty())
        }
        Value::List(items) if !items.is_empty() => {
            let mut spent = Vec::new();
            for (index, item) in patch.items_mut().iter_mut().enumerate() {
                if has_anchor(item, is_for_patches) || is_spent(item, false)? {
                    spent.push(index);
                }
            }
            // Kyverno removes by the positions that the items had at first, though each removal moves the rest up.
            for index in spent {
                if index >= patch.items().len() {
                    return Err(Halt::Unknown(
                        "a list in its patch has several anchored items, on which Kyverno crashes".into(),
                    ));
                }
                patch.make_list().remove(index);
            }
            Ok(patch.is_empty())
        }
        _ => Ok(is_condition && patch.as_list().is_none()),
    }
}
