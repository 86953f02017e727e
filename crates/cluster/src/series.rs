//! The stored forms of objects that follow each other and are much alike, as the pods of one workload are.

use std::sync::Arc;

use podfate_data::time::Timestamp;
use podfate_data::{Map, Value};

use crate::builder::Builder;
use crate::defect::Defect;

/// Where the pods of one workload differ. A server stores these strings as they are, and no default depends on them.
enum Own {
    /// Any string but the empty one, which would be omitted.
    Text,
    /// A time in the form in which a server writes it.
    Time,
    Fields(&'static [(&'static str, Own)]),
    /// Every item of a list, or value of a map.
    Each(&'static Own),
}

const CONTAINERS: Own = Own::Each(&Own::Fields(&[("volumeMounts", Own::Each(&Own::Fields(&[("name", Own::Text)])))]));
const VOLUME: Own =
    Own::Fields(&[("name", Own::Text), ("persistentVolumeClaim", Own::Fields(&[("claimName", Own::Text)]))]);
const METADATA: Own = Own::Fields(&[
    ("name", Own::Text),
    ("uid", Own::Text),
    ("annotations", Own::Each(&Own::Text)),
    ("creationTimestamp", Own::Time),
    ("generateName", Own::Text),
    ("labels", Own::Each(&Own::Text)),
    ("namespace", Own::Text),
    ("ownerReferences", Own::Each(&Own::Fields(&[("name", Own::Text), ("uid", Own::Text)]))),
    ("resourceVersion", Own::Text),
]);
const SPEC: Own = Own::Fields(&[
    ("nodeName", Own::Text),
    ("containers", CONTAINERS),
    ("hostname", Own::Text),
    ("initContainers", CONTAINERS),
    ("subdomain", Own::Text),
    ("volumes", Own::Each(&VOLUME)),
]);
const POD: Own =
    Own::Fields(&[("metadata", METADATA), ("spec", SPEC), ("status", Own::Fields(&[("startTime", Own::Time)]))]);

/// Gives what [`Builder::stored_form`] gives. Each result shares the memory of the parts that equal the last one's, and
/// a further replica of a pod is neither decoded nor defaulted.
pub struct Series<'a> {
    builder: &'a Builder,
    /// The last object, as given.
    given: Value,
    /// Its stored form.
    stored: Value,
}

impl<'a> Series<'a> {
    /// One that has had no object yet.
    pub fn new(builder: &'a Builder) -> Series<'a> {
        Series { builder, given: Value::Null, stored: Value::Null }
    }

    /// `object` as the server would store it.
    pub fn stored_form(&mut self, object: Value) -> Result<Value, Defect> {
        let is_pod = object["kind"] == "Pod" && object["apiVersion"] == "v1";
        self.stored = if is_pod && POD.is_all_between(&object, &self.given) {
            carried_over(&object, &self.given, &self.stored)
        } else {
            let mut stored = self.builder.stored_form(object.clone())?;
            stored.share_with(&self.stored);
            shrink(&mut stored);
            stored
        };
        self.given = object;
        Ok(self.stored.clone())
    }
}

impl Own {
    /// Whether `new` and `old` differ in nothing else.
    fn is_all_between(&self, new: &Value, old: &Value) -> bool {
        match (self, new, old) {
            _ if new.shares_storage(old) => true,
            (Own::Text, Value::Str(new), Value::Str(old)) if !new.is_empty() && !old.is_empty() => true,
            (Own::Time, Value::Str(new), Value::Str(old)) if is_stored_time(new) && is_stored_time(old) => true,
            (Own::Each(item), Value::List(new), Value::List(old)) => {
                new.len() == old.len() && new.iter().zip(old.iter()).all(|(new, old)| item.is_all_between(new, old))
            }
            (Own::Each(_) | Own::Fields(_), Value::Map(new), Value::Map(old)) => {
                new.len() == old.len()
                    && new.entries().iter().zip(old.entries()).all(|((key, new), (old_key, old))| {
                        key == old_key && (new == old || self.at(key).is_some_and(|own| own.is_all_between(new, old)))
                    })
            }
            _ => new == old,
        }
    }

    fn at(&self, key: &str) -> Option<&Own> {
        match self {
            Own::Fields(fields) => fields.iter().find(|(name, _)| *name == key).map(|(_, own)| own),
            Own::Each(own) => Some(own),
            Own::Text | Own::Time => None,
        }
    }
}

/// As `2026-01-02T03:04:05Z`. The zero time is stored as null.
fn is_stored_time(text: &str) -> bool {
    matches!(text.as_bytes(), [.., b'T', _, _, b':', _, _, b':', _, _, b'Z'])
        && !text.starts_with("000")
        && Timestamp::parse(text).is_some()
}

/// `stored`, which was made of `old`, with the strings in which `new` differs from that.
fn carried_over(new: &Value, old: &Value, stored: &Value) -> Value {
    let carry = |new: &Value, old: &Value, stored: &Value| {
        if new == old { stored.clone() } else { carried_over(new, old, stored) }
    };
    match stored {
        _ if stored.shares_storage(old) => new.clone(),
        Value::List(items) => {
            items.iter().enumerate().map(|(index, item)| carry(&new[index], &old[index], item)).collect()
        }
        Value::Map(map) => {
            let mut fields = map.entries().to_vec();
            for ((key, new), (_, old)) in new.entries().iter().zip(old.entries()).filter(|(new, old)| new.1 != old.1) {
                if let Some((_, field)) = fields.iter_mut().find(|(name, _)| name == key) {
                    *field = carried_over(new, old, field);
                }
            }
            Map::from(fields).into()
        }
        _ => new.clone(),
    }
}

/// Frees the room that defaulting has left in the maps that `value` shares with no other.
fn shrink(value: &mut Value) {
    match value {
        Value::Map(map) => {
            if let Some(map) = Arc::get_mut(map) {
                map.iter_mut().for_each(|(_, inner)| shrink(inner));
                *map = Map::from(map.entries().to_vec());
            }
        }
        Value::List(items) => Arc::get_mut(items).into_iter().flatten().for_each(shrink),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use podfate_data::{Pointer, ServerVersion, Version};

    use super::*;
    use crate::Settings;

    const REPLICA: &str = r#"{"apiVersion": "v1", "kind": "Pod",
        "metadata": {"name": "a", "namespace": "n", "uid": "u", "generateName": "g", "resourceVersion": "1",
          "creationTimestamp": "2026-01-02T03:04:05Z", "labels": {"a": "b"},
          "annotations": {"a": "b", "pod.beta.kubernetes.io/init-containers": "c"},
          "ownerReferences": [{"apiVersion": "v1", "kind": "K", "name": "o", "uid": "u"}]},
        "spec": {"nodeName": "n", "hostname": "h", "subdomain": "s", "serviceAccountName": "a", "hostNetwork": true,
          "initContainers": [{"name": "i", "image": "i", "volumeMounts": [{"name": "v", "mountPath": "/"}]}],
          "containers": [{"name": "c", "image": "c:1", "ports": [{"containerPort": 80}],
            "resources": {"limits": {"cpu": "0.5"}}, "volumeMounts": [{"name": "v", "mountPath": "/"}]}],
          "volumes": [{"name": "v"}, {"name": "w", "persistentVolumeClaim": {"claimName": "c"}}]},
        "status": {"phase": "Running", "startTime": "2026-01-02T03:04:05Z"}}"#;

    fn places(value: &Value, at: Pointer) -> Vec<Pointer> {
        let fields = value.entries().iter().flat_map(|(key, inner)| places(inner, at.clone().key(key)));
        let items = value.items().iter().enumerate().flat_map(|(index, item)| places(item, at.clone().index(index)));
        fields.chain(items).chain([at.clone()]).collect()
    }

    #[test]
    fn a_pod_is_stored_alike_whichever_comes_before_it() {
        let values = r#"["x", "x:latest", "", null, 0, 7, false, {}, [], "2027-01-02T03:04:05Z", "2027-01-02T03:04:05.5Z",
            "2027-01-02T03:04:05+01:00", "2027-01-02T3:04:05Z", "2027-13-02T03:04:05Z", "0001-01-01T00:00:00Z"]"#;
        let (pod, values) = (Value::from_json(REPLICA).unwrap(), Value::from_json(values).unwrap());
        let mut replicas = 0;
        for version in [Version::OLDEST, Version::NEWEST] {
            let builder = Builder::new(Settings { release: ServerVersion::stock(version), ..Settings::default() }, &[]);
            for place in places(&pod, Pointer::default()) {
                for value in values.items() {
                    let mut changed = pod.clone();
                    *place.find_mut(&mut changed).unwrap() = value.clone();
                    replicas += usize::from(POD.is_all_between(&changed, &pod));
                    let mut series = Series::new(&builder);
                    for object in [&pod, &changed, &pod] {
                        let [after, alone] = [series.stored_form(object.clone()), builder.stored_form(object.clone())];
                        assert_eq!(after.map_err(|it| it.message), alone.map_err(|it| it.message), "{place}: {value}");
                    }
                }
            }
        }
        assert!(replicas > 200, "{replicas}");
    }
}
