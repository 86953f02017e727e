//! Known secrets, to be taken out of messages: a policy, a webhook or a server may quote what it was sent.

use std::collections::{BTreeMap, HashSet};
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use podfate_data::Value;

use super::{Class, Found, REDACTED, each_string, is_secret, rewritten, urls, words};

/// A shorter value is too likely to be part of an ordinary word.
const SHORTEST_SOUGHT: usize = 4;
/// So few values are sought one by one, which is quicker than building an automaton.
const FEW: usize = 16;

/// Where a value counts as quoted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sought {
    /// Only as a whole word, since the value may be harmless and part of a longer name.
    Alone,
    Anywhere,
}

/// Values that must not be shown. Taking them out is linear in their size and the text's.
#[derive(Default)]
pub struct Values {
    values: BTreeMap<String, Sought>,
    searcher: OnceLock<Option<AhoCorasick>>,
}

impl Values {
    /// What may be secret in `object`, and does not look like a setting.
    pub fn of(object: &Value) -> Values {
        let mut values = Values::default();
        values.add_object(object, |_| true);
        values
    }

    /// The values of `object`, plain and encoded; none unless it is a Secret.
    pub fn of_secret(object: &Value) -> Values {
        let mut values = Values::default();
        values.add_secret(object);
        values
    }

    /// Adds a credential, such as a token.
    pub fn add(&mut self, credential: &str) {
        self.insert(credential, Sought::Anywhere);
    }

    /// Adds what [`Values::of`] finds in `object`, as far as `is_wanted`. A Secret's values are always added.
    pub fn add_object(&mut self, object: &Value, mut is_wanted: impl FnMut(&Found) -> bool) {
        self.add_secret(object);
        let mut parts = Vec::new();
        let rest = rewritten(object, |found| {
            if found.is_plain() || !is_wanted(found) {
                return None;
            }
            each_part(found, |part| parts.push(part.to_owned()));
            Some(found.stand_in())
        });
        if parts.is_empty() {
            return;
        }
        // A variable may repeat the object's name or namespace, which every message needs.
        let mut public = HashSet::new();
        each_string(&rest, &mut |text| _ = public.insert(text));
        for part in parts.iter().filter(|part| !public.contains(part.as_str()) && !part.contains(REDACTED)) {
            self.insert(part, Sought::Alone);
        }
    }

    fn add_secret(&mut self, object: &Value) {
        let entries = object["data"].entries().iter().chain(object["stringData"].entries());
        let is_secret = is_secret(object);
        for (_, value) in entries.filter(|(_, value)| is_secret && *value != REDACTED) {
            let decoded = STANDARD.decode(value.str()).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            [value.str(), &STANDARD.encode(value.str())].into_iter().chain(decoded.as_deref()).for_each(|form| {
                self.add(form);
            });
        }
    }

    fn insert(&mut self, value: &str, sought: Sought) {
        let value = value.trim();
        if value.len() < SHORTEST_SOUGHT || self.values.get(value).is_some_and(|known| *known >= sought) {
            return;
        }
        // A message may quote it with escapes.
        let quoted = Value::from(value).to_string();
        self.values.extend([value, &quoted[1..quoted.len() - 1]].map(|form| (form.to_owned(), sought)));
        self.searcher.take();
    }

    /// Each of them, in every form that is sought.
    pub(super) fn forms(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Takes them out of `text`.
    pub fn scrub(&self, text: &mut String) {
        if self.values.len() <= FEW && !self.values.keys().any(|value| text.contains(value)) {
            return;
        }
        let build = || {
            let mut builder = AhoCorasick::builder();
            builder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).match_kind(MatchKind::LeftmostLongest);
            builder.build(self.values.keys()).ok()
        };
        let Some(searcher) = self.searcher.get_or_init(build) else {
            *text = REDACTED.into();
            return;
        };
        let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '/');
        let is_quoted = |span: &std::ops::Range<usize>| {
            self.values.get(&text[span.clone()]) == Some(&Sought::Anywhere)
                || !text[..span.start].ends_with(is_in_name) && !text[span.end..].starts_with(is_in_name)
        };
        let spans = searcher.find_iter(text.as_str()).map(|found| found.range()).filter(is_quoted).collect();
        *text = urls::without(text, spans).into_owned();
    }

    /// Takes them out of every string in `value`.
    pub fn scrub_all(&self, value: &mut Value) {
        match value {
            _ if self.is_empty() => {}
            Value::Str(text) => {
                let mut scrubbed = text.to_string();
                self.scrub(&mut scrubbed);
                *text = scrubbed.into();
            }
            Value::Map(_) => value.make_map().iter_mut().for_each(|(_, inner)| self.scrub_all(inner)),
            _ => value.items_mut().iter_mut().for_each(|item| self.scrub_all(item)),
        }
    }
}

/// Calls `visit` on each piece of `found` that a message may quote.
pub(super) fn each_part(found: &Found, visit: impl FnMut(&str)) {
    let text = found.text;
    let in_urls = urls::credentials_in(text).into_iter().map(|span| &text[span]);
    let passwords = in_urls.clone().filter_map(|user| Some(user.split_once(':')?.1));
    let assigned = words::assigned_credential(text).map(|start| &text[start..]);
    let whole = (found.class != Class::Url).then_some(text);
    in_urls.chain(passwords).chain(assigned).chain(whole).for_each(visit);
}

#[cfg(test)]
mod tests {
    use podfate_data::{Map, map};

    use super::*;
    use crate::sensitive::without_secret_data;

    #[test]
    fn quoted_values_go_and_names_stay() {
        let pod = "{metadata: {name: web-app}, spec: {env: [{name: A, value: web-app}, {name: B, value: gpu-pool}, \
                   {name: C, value: INFO}], args: [--token=hunter2], url: 'https://u:hunter3@h'}}";
        let mut text = "web-app on gpu-pool-1 has INFO, \"gpu-pool\", hunter2 and hunter3".to_owned();
        Values::of(&podfate_yaml::read(pod).unwrap()[0].value).scrub(&mut text);
        assert_eq!(text, "web-app on gpu-pool-1 has INFO, \"(redacted)\", (redacted) and (redacted)");
    }

    /// Seeking each value in each annotation would take billions of steps.
    #[test]
    fn a_secret_with_many_keys_and_annotations_is_redacted() {
        let many = |start: &str| (0..20_000).map(|n| (format!("k{n}"), format!("{start}v{n}x."))).collect::<Map>();
        let metadata = map! { "annotations" => many("has ") };
        let secret =
            map! { "apiVersion" => "v1", "kind" => "Secret", "metadata" => metadata, "stringData" => many("") };
        assert!(without_secret_data(&secret).annotations().entries().iter().all(|(_, text)| *text == "has (redacted)"));
    }
}
