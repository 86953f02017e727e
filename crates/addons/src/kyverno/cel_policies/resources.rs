//! `resource.Get` and `resource.List`, answered from the cluster's objects (pkg/cel/libs/resource).

use podfate_cel::{Error, Val};
use podfate_data::go::Quoted;
use podfate_data::{Gvk, Resource, Value, map};

use super::library::{Answer, Calls, failure};

/// What `ToGVR` gives is the list of an API version and a resource, which the others take in the place of those two.
pub(super) const CLUSTER_WIDE: &[(&str, &str)] = &[
    (
        "resource.Get",
        "(string, string, string, string) map(string, dyn); (list(string), string, string) map(string, dyn)",
    ),
    (
        "resource.List",
        "(string, string, string) map(string, dyn); (string, string, string, map(string, string)) map(string, dyn); \
         (list(string), string) map(string, dyn); (list(string), string, map(string, string)) map(string, dyn)",
    ),
    ("resource.Post", "(string, string, dyn) map(string, dyn); (string, string, string, dyn) map(string, dyn)"),
    ("resource.ToGVR", "(string, string) list(string)"),
];

/// A namespaced policy reads only its own namespace, and so names none.
pub(super) const NAMESPACED: &[(&str, &str)] = &[
    ("resource.Get", "(string, string, string) map(string, dyn); (list(string), string) map(string, dyn)"),
    (
        "resource.List",
        "(string, string) map(string, dyn); (string, string, map(string, string)) map(string, dyn); \
         (list(string)) map(string, dyn); (list(string), map(string, string)) map(string, dyn)",
    ),
    ("resource.Post", "(string, string, dyn) map(string, dyn)"),
    ("resource.ToGVR", "(string, string) list(string)"),
];

pub(super) fn call(calls: &Calls, name: &str, args: &[Val]) -> Option<Answer> {
    let args = args.iter().map(|arg| arg.to_json().ok()).collect::<Option<Vec<_>>>()?;
    let (labels, words): (Vec<_>, Vec<_>) = args.iter().partition(|arg| arg.as_map().is_some());
    let words = words.into_iter().flat_map(|arg| arg.as_list().unwrap_or(std::slice::from_ref(arg)));
    let mut words = words.map(Value::as_str).collect::<Option<Vec<_>>>()?;
    if !calls.namespace.is_empty() && words.len() >= 2 {
        words.insert(2, calls.namespace);
    }
    Some(match (name, &words[..]) {
        ("resource.ToGVR", &[version, kind, ..]) => {
            match podfate_schema::built_in(&Gvk::new(version, kind).group_kind()) {
                Some(resource) => Ok(Val::list([version.into(), Val::Str(resource.plural)])),
                None => Err(Error::Unknown(format!("it looks up the resource of {kind}, which is not built in"))),
            }
        }
        ("resource.Get", &[version, plural, namespace, name]) => get(calls, version, plural, namespace, name),
        ("resource.List", &[version, plural, namespace]) => {
            list(calls, version, plural, namespace, labels.first().copied().unwrap_or(Value::null()))
        }
        _ => return None,
    })
}

fn find(
    calls: &Calls,
    version: &str,
    plural: &str,
    namespace: &str,
    name: &str,
) -> Result<(Resource, Vec<Value>), Error> {
    let surroundings = calls.context.surroundings;
    let resource = (surroundings.resource(&Gvk::new(version, "").group, plural))
        .ok_or_else(|| Error::Unknown(format!("it reads {plural}, of which none was given")))?;
    let objects = surroundings.objects(&resource.gvk.group_kind(), namespace, name).map_err(Error::Unknown)?;
    if objects.iter().any(|object| object["apiVersion"] != version) {
        return Err(Error::Unknown(format!("it reads {plural} as {version}, to which podfate cannot convert them")));
    }
    Ok((resource, objects))
}

fn get(calls: &Calls, version: &str, plural: &str, namespace: &str, name: &str) -> Answer {
    if name.is_empty() {
        return Err(failure("failed to get resource: name is required"));
    }
    let (resource, objects) = find(calls, version, plural, namespace, name)?;
    let object = objects.iter().find(|object| !resource.namespaced || object.namespace() == namespace);
    object
        .map(Val::from)
        .ok_or_else(|| failure(format!("failed to get resource: {resource} {} not found", Quoted(name))))
}

fn list(calls: &Calls, version: &str, plural: &str, namespace: &str, labels: &Value) -> Answer {
    let (resource, mut items) = find(calls, version, plural, namespace, "")?;
    items.retain(|object| labels.entries().iter().all(|(key, value)| object.labels()[key.as_str()] == *value));
    Ok((&map! { "apiVersion" => version, "items" => items, "kind" => format!("{}List", resource.gvk.kind) }).into())
}
