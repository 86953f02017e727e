//! Recovers the manifest that a stored object was last applied from, for a three-way merge.

use podfate_data::{Map, Value};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// Helm adds these labels and annotations itself, so an upgrade keeps them though the chart lacks them.
const HELMS_OWN: [&str; 3] =
    ["app.kubernetes.io/managed-by", "meta.helm.sh/release-name", "meta.helm.sh/release-namespace"];

/// The last-applied annotation, or else the `managedFields` that Helm or a server-side apply owns.
pub(super) fn manifest_of(stored: &Value) -> Option<Value> {
    Value::from_json(stored.annotations()[LAST_APPLIED].str()).ok().or_else(|| {
        let installs =
            |entry: &&Value| !entry.has("subresource") && (entry["operation"] == "Apply" || entry["manager"] == "helm");
        let owners = stored["metadata"]["managedFields"].items().iter().filter(installs);
        // A controller that applies a few fields is not the installer.
        let fields = owners.map(|entry| &entry["fieldsV1"]).max_by_key(|fields| fields.to_string().len())?;
        let mut manifest = owned(stored, fields);
        for (_, part) in manifest.entry("metadata").make_map().iter_mut().filter(|(_, part)| part.as_map().is_some()) {
            part.make_map().retain(|key, _| !HELMS_OWN.contains(&key.as_str()));
        }
        Some(manifest)
    })
}

/// The part of `value` in a set of managed fields. An empty set stands for all of it.
fn owned(value: &Value, fields: &Value) -> Value {
    match value {
        _ if fields.is_empty() => value.clone(),
        Value::List(items) => {
            items.iter().filter_map(|item| Some(owned(item, fields_of_item(item, fields)?))).collect()
        }
        _ => {
            let own = |(key, inner): &(podfate_data::Text, Value)| {
                Some((key.clone(), owned(inner, fields.get(&format!("f:{key}"))?)))
            };
            value.entries().iter().filter_map(own).collect::<Map>().into()
        }
    }
}

/// `FieldsV1` names a list item by its keys, as in `k:{"name":"a"}`, or by its value, as in `v:"a"`.
fn fields_of_item<'a>(item: &Value, fields: &'a Value) -> Option<&'a Value> {
    let names_item = |name: &str| match name.split_once(':').map(|(how, text)| (how, Value::from_json(text))) {
        Some(("k", Ok(keys))) => keys.entries().iter().all(|(key, value)| item[key.as_str()] == *value),
        Some(("v", Ok(value))) => *item == value,
        _ => false,
    };
    fields.entries().iter().find(|(name, _)| names_item(name)).map(|(_, inner)| inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_installer_owns_is_its_manifest() -> anyhow::Result<()> {
        let stored = Value::from_json(
            r#"{"metadata": {"labels": {"a": "1", "b": "2", "app.kubernetes.io/managed-by": "Helm"}, "managedFields": [
                {"manager": "scaler", "operation": "Apply", "fieldsV1": {"f:replicas": {}}},
                {"manager": "helm", "operation": "Update", "fieldsV1": {
                    "f:metadata": {"f:labels": {".": {}, "f:a": {}, "f:app.kubernetes.io/managed-by": {}}},
                    "f:ports": {"k:{\"port\":80}": {"f:port": {}}}, "f:args": {}}}]},
                "replicas": 3, "args": ["x"], "ports": [{"port": 80, "nodePort": 30000}, {"port": 81}]}"#,
        )?;
        let wanted = r#"{"metadata": {"labels": {"a": "1"}}, "args": ["x"], "ports": [{"port": 80}]}"#;
        assert_eq!(manifest_of(&stored), Some(Value::from_json(wanted)?));
        Ok(())
    }
}
