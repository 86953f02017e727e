//! What makes a finding the same one in a later run. Baselines and code scanning store these, so the recipe is a contract.

use std::collections::HashMap;

use podfate_data::pod::template_path;
use podfate_data::{Gvk, Value};
use podfate_finding::Id;
use ring::digest::{SHA256, digest};

use super::{Diagnostic, Judged};

const BYTES: usize = 12;
/// The fields that name an item of a list, the most telling first: mounts of one volume share its name.
const ITEM_KEYS: [&str; 4] = ["mountPath", "name", "containerPort", "key"];

impl Judged {
    /// For each finding that counts, its index and its fingerprint, which holds no file, line or position in a list.
    pub(super) fn fingerprints(&self) -> Vec<(usize, String)> {
        let mut seen = HashMap::<String, usize>::new();
        let counting = self.diagnostics.iter().enumerate().filter(|(_, finding)| finding.counts());
        let numbered = counting.map(|(index, finding)| {
            let digest = self.digest(finding);
            let count = seen.entry(digest.clone()).or_default();
            *count += 1;
            (index, format!("{digest}:{count}"))
        });
        numbered.collect()
    }

    fn digest(&self, finding: &Diagnostic) -> String {
        let subject = &self.fate.subject;
        let holder = if finding.object.is_some() { Value::null() } else { self.subject() };
        let words = if tells_of_the_moment(finding.id) { String::new() } else { without_numbers(&finding.message) };
        let parts: [&str; 10] = [
            &subject.kind.group,
            &subject.kind.kind,
            &subject.namespace,
            &subject.name,
            finding.id.name(),
            finding.severity.name(),
            &finding.actor,
            finding.object.as_deref().unwrap_or_default(),
            &field_by_names(finding.path.as_str(), holder),
            &words,
        ];
        let whole = digest(&SHA256, parts.join("\0").as_bytes());
        whole.as_ref().iter().take(BYTES).map(|byte| format!("{byte:02x}")).collect()
    }
}

/// Whether such messages name the nodes and pods that happen to be there.
fn tells_of_the_moment(id: Id) -> bool {
    matches!(
        id,
        Id::Unschedulable
            | Id::ReplicasDoNotFit
            | Id::Misplaced
            | Id::Preempts
            | Id::QueueFull
            | Id::QueuePreempts
            | Id::DaemonMissesNodes
    )
}

/// `path` with each list's item by its name. A pod template's fields count from the template, so that a CronJob's are
/// those of its Job.
fn field_by_names(path: &str, holder: &Value) -> String {
    let template = template_path(&Gvk::of(holder)).unwrap_or_default();
    let (mut named, mut value, rest) = match path.strip_prefix(template) {
        Some(rest) => ("template".to_owned(), template.split('/').skip(1).fold(holder, |at, key| &at[key]), rest),
        None => (String::new(), holder, path),
    };
    for token in rest.split('/').skip(1) {
        named.push('/');
        match token.parse::<usize>().ok().filter(|_| value.as_map().is_none()) {
            Some(index) => {
                value = value.items().get(index).unwrap_or(Value::null());
                named.extend(ITEM_KEYS.iter().find_map(|key| value.get(key)).map(ToString::to_string));
            }
            None => {
                value = &value[token];
                named.push_str(token);
            }
        }
    }
    named
}

/// `message` without its counts, amounts and indices, which change while the cause stays. A number in a name stays.
fn without_numbers(message: &str) -> String {
    let (mut words, mut in_name) = (String::with_capacity(message.len()), false);
    for c in message.chars() {
        in_name = c.is_alphabetic() || in_name && (c.is_ascii_digit() || matches!(c, '-' | '_'));
        if in_name || !c.is_ascii_digit() {
            words.push(c);
        }
    }
    words
}
