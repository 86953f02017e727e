//! Tells manifests from what else a repository holds: values, chart templates and tools' settings.

use podfate_data::{Gvk, Value};

/// Groups whose objects configure tools, and never go to a cluster.
const TOOL_GROUPS: [&str; 10] = [
    "backstage.io",
    "eksctl.io",
    "k3d.io",
    "kind.x-k8s.io",
    "kubeadm.k8s.io",
    "kubelet.config.k8s.io",
    "kustomize.config.k8s.io",
    "podfate",
    "skaffold",
    "test.gatekeeper.sh",
];

/// An object or a list has at least two of these. kubectl prints `kind` last, so a truncated dump lacks it.
const MARKS: [&str; 4] = ["apiVersion", "kind", "metadata", "items"];

/// How the actions of Helm's templates start.
const ACTIONS: &str = ".|$|/*|if |range |with |include |template |define |toYaml |tpl |default |required |printf ";

/// A custom kind may end in `List` too, but has a name. A server's empty list may have no `items`.
pub(super) fn is_list(object: &Value) -> bool {
    object["kind"].str().ends_with("List")
        && (object.get("items").is_some()
            || object.name().is_empty() && object["metadata"].get("resourceVersion").is_some())
        && (object.name().is_empty() || object["kind"] == "List" || object["items"][0].has("metadata"))
}

/// The field at fault, and why.
pub(super) fn not_an_object(object: &Value) -> Option<(&'static str, String)> {
    if object.as_map().is_none() {
        return Some(("/kind", format!("this is no Kubernetes object, but a {}", object.type_name())));
    }
    if let Some(field) = ["kind", "apiVersion"].into_iter().find(|field| object[*field].str().is_empty()) {
        return Some(("/kind", format!("this is no Kubernetes object: it has no {field}")));
    }
    let gvk = Gvk::of(object);
    match gvk.group.as_str() {
        "kustomize.config.k8s.io" => Some(("/kind", "this configures kustomize: name its folder instead".into())),
        "podfate" if gvk.kind == "Snapshot" => None,
        group if TOOL_GROUPS.contains(&group) => Some(("/kind", format!("a {} is no object of a cluster", gvk.kind))),
        _ => None,
    }
}

/// The first `{{` that starts a line or a value. Rendered manifests have these only inside strings.
pub(super) fn template_action(text: &str) -> Option<usize> {
    let (mut start, mut block) = (0, None);
    for line in text.split_inclusive('\n') {
        let indent = line.len() - line.trim_start_matches(' ').len();
        block = block.filter(|outer| indent > *outer || line.trim().is_empty());
        if block.is_none() {
            if let Some((offset, _)) = line.match_indices("{{").find(|(offset, _)| is_action(line, *offset)) {
                return Some(start + offset);
            }
            block = line.trim_end().trim_end_matches(['+', '-']).ends_with(['|', '>']).then_some(indent);
        }
        start += line.len();
    }
    None
}

fn is_action(line: &str, offset: usize) -> bool {
    let (before, action) =
        (line[..offset].trim_end_matches([' ', '\t']), line[offset + 2..].trim_start_matches(['-', ' ']));
    (before.is_empty() || before.ends_with([':', '-'])) && ACTIONS.split('|').any(|word| action.starts_with(word))
}

/// Whether text that cannot be read as manifests was meant to be some.
pub(super) fn is_meant_as_manifests(text: &str) -> bool {
    let resembles = |value: &Value| {
        let marks = MARKS.iter().filter(|field| value.has(field)).count();
        marks >= 2 && !TOOL_GROUPS.contains(&Gvk::of(value).group.as_str())
    };
    let has_key = |key: &str| {
        let is_key = |piece: &str| {
            piece
                .trim_start_matches(['-', ' ', '\t'])
                .strip_prefix(key)
                .is_some_and(|rest| rest.starts_with([':', ' ']))
        };
        text.contains(&format!("\"{key}\"")) || text.split(['\n', ',', '{']).any(is_key)
    };
    // A chart's values may hold `{{ }}` too, but never at the start of a line.
    let is_template = || template_action(text).is_some_and(|offset| offset == 0 || text[..offset].ends_with('\n'));
    match podfate_yaml::read(text) {
        Ok(documents) => {
            documents.iter().any(|document| resembles(&document.value) || document.value.items().iter().any(resembles))
        }
        Err(error) => {
            // Any JSON schema has `items`, so here it counts only beside `apiVersion`.
            let marks = MARKS.into_iter().filter(|key| has_key(key) && (*key != "items" || has_key("apiVersion")));
            error.is_past_limit || marks.count() >= 2 || is_template()
        }
    }
}
