//! What a failed command leaves where its output should be: an error, or only a part of a dump.

use podfate_data::{Gvk, ServerVersion, Text, Value, Version};
use podfate_schema::Availability;

use super::recognise::is_list;

/// How tools and shells start the line on which they give up.
const COMPLAINTS: [&str; 15] = [
    "Error: ",
    "Error from server",
    "ERROR: ",
    "FATAL",
    "Traceback (",
    "Unable to connect to ",
    "The connection to the server ",
    "bash: ",
    "curl: (",
    "error: ",
    "fatal: ",
    "panic: ",
    "sh: ",
    "wget: ",
    "zsh: ",
];

/// The fields of a typical web service's error reply. The first three hold its message.
const ERROR_FIELDS: [&str; 10] = [
    "error",
    "errors",
    "message",
    "code",
    "detail",
    "details",
    "documentation_url",
    "error_description",
    "reason",
    "status",
];

/// Where text that is no manifest shows itself to be the output of a failed command.
pub(super) fn in_text(text: &str) -> Option<usize> {
    let mut start = 0;
    let lines = text.split_inclusive('\n').map(|line| {
        start += line.len();
        (start - line.len(), line)
    });
    let lines: Vec<_> = lines.filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#')).collect();
    let (first, first_line) = *lines.first()?;
    let complaints = || lines.iter().filter(|(_, line)| is_complaint(line));
    let complaint = complaints().next().map(|(offset, _)| *offset);
    let Ok(documents) = podfate_yaml::read(text) else {
        let is_data = first_line.starts_with(['{', '[', '-', '/', ' ']) || first_line.contains(':');
        return complaint.or((!is_data || first_line.starts_with('<')).then_some(first));
    };
    let is_prose = |value: &Value| value.as_str().is_some_and(|text| !text.starts_with("$ANSIBLE_VAULT;"));
    if documents.iter().any(|document| is_prose(&document.value) || is_error_reply(&document.value)) {
        return complaint.or(Some(first));
    }
    // Settings may have a key `error` or `404` too, among others. Helm's `Error:` follows any number of log lines.
    let is_only_complaints = complaints().count() == lines.len();
    complaints().find(|(_, line)| is_only_complaints || line.starts_with(char::is_uppercase)).map(|(offset, _)| *offset)
}

fn is_complaint(line: &str) -> bool {
    let is_status = |(code, _): (&str, &str)| code.parse::<u16>().is_ok_and(|code| (400..600).contains(&code));
    COMPLAINTS.iter().any(|start| line.starts_with(start))
        || line.split_once(": ").is_some_and(is_status)
        || line.trim_end().ends_with("command not found")
}

fn is_error_reply(value: &Value) -> bool {
    let is_among = |fields: &[&str], key: &Text| fields.contains(&key.to_lowercase().as_str());
    let mut keys = value.entries().iter().map(|(key, _)| key);
    keys.clone().any(|key| is_among(&ERROR_FIELDS[..3], key)) && keys.all(|key| is_among(&ERROR_FIELDS, key))
}

/// The field which shows that `object` is a refusal or only a part of a dump, and what to do.
pub(super) fn in_object(object: &Value) -> Option<(&str, String)> {
    let kind = object["kind"].str();
    let is_from_meta = matches!(object["apiVersion"].str(), "v1" | "meta.k8s.io/v1" | "meta.k8s.io/v1beta1");
    let is_complaint = |key: &&Text| key.starts_with("Error") || *key == "error" && is_list(object);
    if let Some(key) = object.entries().iter().map(|(key, _)| key).find(is_complaint) {
        return Some((key, "this is a command's error, so its output is not whole: run it again".into()));
    }
    match kind {
        "Status" if is_from_meta => {
            let (code, reason) = (object["code"].int(), object["reason"].str());
            Some(("kind", format!("this is a server's Status ({code} {reason}), and no object: dump it again")))
        }
        "Table" | "PartialObjectMetadata" | "PartialObjectMetadataList" if is_from_meta => {
            Some(("kind", format!("a {kind} holds only a part of each object: dump them with `kubectl get -o yaml`")))
        }
        _ if is_list(object) && !object["metadata"]["continue"].is_empty() => {
            let advice = "dump it with `kubectl get -o yaml`, which reads every page";
            Some(("metadata", format!("this is only one page of a list, since it has a continue token: {advice}")))
        }
        // kubectl prints a List's kind after its items.
        "" if object.has("items") => Some(("items", "this list has no kind, as when a dump is cut short".into())),
        _ if !is_list(object) && object.has("items") && object.name().is_empty() => {
            Some(("kind", format!("a {kind} has items, but the kind of a list ends in `List`")))
        }
        _ => None,
    }
}

/// Why no cluster can hold `object`. Nothing would look it up, so its policy or its resource usage would be missed.
pub(super) fn in_cluster(object: &Value) -> Option<String> {
    let gvk = Gvk::of(object);
    if object.name().is_empty() && object["metadata"]["generateName"].is_empty() {
        return Some(format!("this {} has no name, so no cluster holds it; the dump may be cut short", gvk.kind));
    }
    if podfate_schema::built_in(&gvk.group_kind()).is_some() {
        return None;
    }
    // A newer server may have kinds that podfate does not know. Its objects have a uid.
    match podfate_schema::availability(&gvk, &ServerVersion::stock(Version::DEFAULT)) {
        Availability::NoSuchKind { suggestion } if !object["metadata"].has("uid") => {
            let advice = suggestion.map(|meant| format!(": write {} in {}", meant.kind, meant.api_version()));
            Some(format!("no cluster has the kind {} in {}{}", gvk.kind, gvk.api_version(), advice.unwrap_or_default()))
        }
        _ => None,
    }
}

/// Where a second dump or manifest starts inside one YAML document, as `>>` leaves it. YAML keeps only the last.
pub(super) fn appended(text: &str, repeated_keys: &[(Text, usize)]) -> Option<usize> {
    let top =
        || repeated_keys.iter().filter(|(_, offset)| text.get(..*offset).is_some_and(|text| text.ends_with('\n')));
    let repeats = |name: &str| top().any(|(key, _)| key == name);
    let is_appended = repeats("items") || repeats("kind") && (repeats("apiVersion") || repeats("metadata"));
    top().map(|(_, offset)| *offset).min().filter(|_| is_appended)
}
