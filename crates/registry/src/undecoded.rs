//! Errors that depend on the API server's Go types, and that podfate's decoded object does not show by itself.

use podfate_data::{Gvk, Pointer, Value, pod};

use crate::{kinds, walk};

/// Decoding drops empty lists, but a few upstream rules tell an empty list from a nil one. Returns `object` with those
/// lists restored from `sent`, if it had any.
pub fn with_empty_lists(gvk: &Gvk, object: &Value, sent: &Value) -> Option<Value> {
    if let Some(template) = pod::template_path(gvk) {
        return in_pod(template, object, sent);
    }
    let mut restored = None;
    for route in kinds::strategy(gvk).kept_if_empty {
        let (written, (holder, key)) = (walk::get(sent, route), route.rsplit_once('.')?);
        if written.is_empty() && !written.is_null() {
            walk::change(restored.get_or_insert_with(|| object.clone()), holder, &mut |holder| {
                holder.set(key, written)
            });
        }
    }
    restored
}

fn in_pod(template: &str, object: &Value, sent: &Value) -> Option<Value> {
    let (written, spec) = (&Pointer::new(template).find(sent)?["spec"], || Pointer::new(template).key("spec"));
    let is_empty = |value: &Value| value.as_list().is_some_and(<[Value]>::is_empty);
    let mut lists =
        Vec::from_iter(is_empty(&written["resources"]["claims"]).then(|| (spec().key("resources"), "claims")));
    for (index, volume) in written["volumes"].items().iter().enumerate() {
        let fields = volume["ephemeral"]["volumeClaimTemplate"]["metadata"].entries().iter();
        let holder = || spec().key("volumes").index(index).join(&"/ephemeral/volumeClaimTemplate/metadata".into());
        lists.extend(fields.filter(|(_, value)| is_empty(value)).map(|(key, _)| (holder(), key.as_str())));
    }
    let mut restored = (!lists.is_empty()).then(|| object.clone())?;
    for (holder, key) in lists {
        holder.find_mut(&mut restored).into_iter().for_each(|holder| holder.set(key, Vec::new()));
    }
    Some(restored)
}

/// An admitted object as it comes back from storage, where protobuf has no empty lists; `None` if that is the same.
pub fn through_storage(gvk: &Gvk, object: &Value) -> Option<Value> {
    let mut stored = None;
    for route in kinds::strategy(gvk).lost_if_empty {
        if walk::get(object, route).as_list().is_some_and(<[Value]>::is_empty) {
            walk::remove(stored.get_or_insert_with(|| object.clone()), route);
        }
    }
    stored
}

/// The field that keeps the API server from converting an object to its internal type, and the error.
pub fn conversion_error(gvk: &Gvk, object: &Value) -> Option<(Pointer, String)> {
    (kinds::strategy(gvk).conversion_error)(object)
}
