//! A webhook's reply as a recording keeps it: what the API server reads of it, without sensitive values.

use std::cell::LazyCell;
use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use podfate_data::{Pointer, Text, Value, map};

use crate::sensitive::{self, Class, Field, Found, REDACTED, Values};

/// Stands for the request's own uid.
const OWN_UID: &str = "(the request's)";
/// Starts the stand-in for a value that a patch repeats from the object. The rest points to it there.
const REPEATED: &str = "(redacted) as at ";

/// The stand-ins of the values that patches have injected.
#[derive(Default)]
pub(super) struct Injected(HashMap<Text, Text>);

impl Injected {
    /// Values that differ get stand-ins that differ, or a pod that each update changes would seem unchanged.
    fn stand_in(&mut self, found: &Found) -> Text {
        let number = self.0.len() + 1;
        let new = || if found.class == Class::Url { found.stand_in() } else { format!("{REDACTED} {number}").into() };
        self.0.entry(found.text.into()).or_insert_with(new).clone()
    }

    /// `object` as it is in a replay, where earlier patches have injected stand-ins.
    pub(super) fn as_replayed(&self, object: &Value) -> Value {
        sensitive::rewritten(object, |found| self.0.get(found.text).cloned())
    }
}

/// The `reply` and `patch` of the entry for `answer` to `request`. `None` if they would not replay without a secret.
pub(super) fn kept(request: &Value, answer: &Value, injected: &mut Injected) -> Option<Value> {
    let only = |value: &Value, fields: &[&str]| {
        let mut value = value.clone();
        if value.as_map().is_some() {
            value.make_map().retain(|field, _| fields.contains(&field.as_str()));
        }
        value
    };
    let mut quoted = Values::default();
    [&request["object"], &request["oldObject"]].into_iter().for_each(|object| quoted.add_object(object, |_| true));
    let mut entry = map! {};
    let mut response = only(&answer["response"], &["allowed", "patch", "patchType", "status", "uid", "warnings"]);
    match operations(&response["patch"]) {
        Patch::Absent => {}
        Patch::Broken(stand_in) => response.set("patch", stand_in),
        Patch::Operations(operations) => {
            response.remove("patch");
            entry.set("patch", without_values(&operations, &request["object"], injected, &mut quoted)?);
        }
    }
    if response["uid"] == request["uid"] {
        response.set("uid", OWN_UID);
    }
    for field in ["status", "warnings"] {
        response.get_mut(field).into_iter().for_each(|texts| quoted.scrub_all(texts));
    }
    if response.as_map().is_none() {
        quoted.scrub_all(&mut response);
    }
    let mut reply = only(answer, &["apiVersion", "kind"]);
    reply.set(
        "response",
        Field::Ordinary.rewritten(&response, |found| Some(sensitive::text(found.text).as_ref().into())),
    );
    entry.set("reply", reply);
    Some(entry)
}

/// The answer to `request` that `entry` keeps.
pub(super) fn restored(entry: &Value, request: &Value) -> Value {
    let mut answer = entry["reply"].clone();
    if answer["response"]["uid"] == OWN_UID {
        answer.entry("response").set("uid", &request["uid"]);
    }
    if let Some(patch) = entry.get("patch") {
        answer.entry("response").set("patch", STANDARD.encode(with_repeated(patch, &request["object"]).to_string()));
    }
    answer
}

enum Patch {
    Absent,
    /// An invalid patch, replaced by a value that is invalid in the same way and holds no secret.
    Broken(Value),
    Operations(Value),
}

fn operations(patch: &Value) -> Patch {
    let Some(text) = patch.as_str().filter(|text| !text.is_empty()) else {
        return if patch.is_null() || patch.as_str().is_some() {
            Patch::Absent
        } else {
            Patch::Broken(vec![REDACTED.into()].into())
        };
    };
    match STANDARD.decode(text.replace(['\r', '\n'], "")).map(Value::from_json) {
        Err(_) => Patch::Broken(REDACTED.into()),
        Ok(Ok(Value::Null)) => Patch::Absent,
        Ok(Ok(Value::List(items))) if items.iter().all(|item| item.as_map().is_some()) => {
            Patch::Operations(Value::List(items))
        }
        Ok(_) => Patch::Broken(STANDARD.encode(REDACTED).into()),
    }
}

/// `operations` on `object`, with stand-ins for their sensitive values. Those that they inject join `quoted`.
fn without_values(operations: &Value, object: &Value, injected: &mut Injected, quoted: &mut Values) -> Option<Value> {
    let places = LazyCell::new(|| {
        let mut places = HashMap::new();
        note_places(object, Pointer::default(), &mut places);
        places
    });
    let (mut operations, mut has_injected) = (operations.clone(), false);
    for operation in operations.items_mut() {
        let path = Pointer::new(operation["path"].str());
        let Some(value) = operation.get_mut("value") else { continue };
        let tokens: Vec<_> = path.tokens().collect();
        let (mut field, mut holder) = (Field::root(object), object);
        for token in &tokens {
            // An earlier operation may have made the list.
            let is_index = holder.as_map().is_none() && (token == "-" || token.parse::<usize>().is_ok());
            holder = if is_index { &holder[token.parse().unwrap_or(usize::MAX)] } else { &holder[&**token] };
            let name = if holder.is_null() { value["name"].str() } else { holder["name"].str() };
            field = if is_index { field.item(name) } else { field.key(token) };
        }
        let redacted = field.rewritten(value, |found| match places.get(found.text) {
            Some(place) => Some(format!("{REPEATED}{place}").into()),
            None if found.is_plain() => None,
            None => {
                has_injected = true;
                quoted.add(found.text);
                Some(injected.stand_in(found))
            }
        });
        *value = redacted;
    }
    // A stand-in is not base64, so the server would seem to refuse the patched Secret.
    (!has_injected || !sensitive::is_secret(object)).then_some(operations)
}

fn note_places<'a>(value: &'a Value, place: Pointer, places: &mut HashMap<&'a str, Pointer>) {
    value.items().iter().enumerate().for_each(|(index, item)| note_places(item, place.clone().index(index), places));
    value.entries().iter().for_each(|(key, inner)| note_places(inner, place.clone().key(key), places));
    if let Some(text) = value.as_str() {
        places.entry(text).or_insert(place);
    }
}

fn with_repeated(value: &Value, object: &Value) -> Value {
    match value {
        Value::List(items) => items.iter().map(|item| with_repeated(item, object)).collect(),
        Value::Map(_) => {
            let fields = value.entries().iter().map(|(key, inner)| (key.clone(), with_repeated(inner, object)));
            fields.collect::<podfate_data::Map>().into()
        }
        _ => value
            .str()
            .strip_prefix(REPEATED)
            .and_then(|place| Pointer::new(place).find(object))
            .unwrap_or(value)
            .clone(),
    }
}
