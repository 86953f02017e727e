//! The strategic merge by which the injector lays one pod over another.

use podfate_data::Value;

/// The field by which the items of a pod's list are matched; other lists are replaced whole.
fn merge_key(list: &str) -> Option<&'static str> {
    match list {
        "containers" | "env" | "imagePullSecrets" | "initContainers" | "volumes" => Some("name"),
        "ports" => Some("containerPort"),
        "volumeDevices" => Some("devicePath"),
        "volumeMounts" => Some("mountPath"),
        _ => None,
    }
}

/// `base` with `overlay` laid over it.
pub(super) fn merged(base: &Value, overlay: &Value) -> Value {
    if base.as_map().is_none() || overlay.as_map().is_none() {
        return overlay.clone();
    }
    let mut result = base.clone();
    for (field, new) in overlay.entries() {
        let old = &base[field.as_str()];
        let items = merge_key(field).filter(|_| new.as_list().is_some()).map(|key| list(old.items(), new.items(), key));
        result.set(field, items.unwrap_or_else(|| merged(old, new)));
    }
    result
}

/// The overlay's items keep their order. Each comes first, unless the base has it too, and others before it.
fn list(base: &[Value], overlay: &[Value], key: &str) -> Value {
    let position = |items: &[Value], item: &Value| items.iter().position(|other| other[key] == item[key]);
    let mut rest = base.iter().enumerate().filter(|(_, item)| position(overlay, item).is_none()).peekable();
    let mut result = Vec::new();
    for item in overlay {
        let shared = position(base, item);
        let before = std::iter::from_fn(|| rest.next_if(|(index, _)| Some(*index) < shared));
        result.extend(before.map(|(_, item)| item.clone()));
        result.push(shared.map_or_else(|| item.clone(), |index| merged(&base[index], item)));
    }
    result.into_iter().chain(rest.map(|(_, item)| item.clone())).collect()
}
