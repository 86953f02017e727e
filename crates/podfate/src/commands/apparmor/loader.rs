//! Delivery without an operator: a ConfigMap, and a DaemonSet that loads it with each node's own parser.

use anyhow::Context;
use podfate_data::{Pointer, Value, map};

const DAEMON_SET: &str = include_str!("loader.yaml");

pub(super) fn objects(name: &str, text: &str, namespace: Option<&str>, image: &str) -> anyhow::Result<Vec<Value>> {
    super::check_object_name(name)?;
    // A label's value is shorter than a name; the end is where derived names differ.
    let instance = name[name.len().saturating_sub(63)..].trim_start_matches(['-', '.']);
    let labels = map! { "app.kubernetes.io/name" => "apparmor-loader", "app.kubernetes.io/instance" => instance };
    let mut metadata = map! { "name" => name, "labels" => &labels };
    if let Some(namespace) = namespace {
        super::check_object_name(namespace)?;
        metadata.set("namespace", namespace);
    }
    let mut daemon_set = podfate_yaml::read(DAEMON_SET)?.pop().context("the loader is empty")?.value;
    let fields = [
        ("/metadata", metadata.clone()),
        ("/spec/selector/matchLabels", labels.clone()),
        ("/spec/template/metadata/labels", labels),
        ("/spec/template/spec/containers/0/image", image.into()),
        ("/spec/template/spec/volumes/0/configMap/name", name.into()),
    ];
    for (path, value) in fields {
        *Pointer::new(path).find_mut(&mut daemon_set).with_context(|| format!("the loader has no {path}"))? = value;
    }
    let data = map! { name => text };
    Ok(vec![map! { "apiVersion" => "v1", "kind" => "ConfigMap", "metadata" => metadata, "data" => data }, daemon_set])
}
