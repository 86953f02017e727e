//! Webhooks' replies in a file. Each answers one request, which the file knows by its digest alone.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Context;
use podfate_admission::webhook::{Endpoint, Failure, Fault};
use podfate_data::{Value, map};

use super::digest::{Cost, Digester};
use super::reply::{self, Injected};
use crate::input::{Excerpt, Source};
use crate::{output, sensitive};

const FORMAT_VERSION: i64 = 2;
const OBJECTS: [&str; 2] = ["object", "oldObject"];

/// Entries by webhook, and then by the request's digest, or in format 1 by the request itself.
type Entries = BTreeMap<String, BTreeMap<String, Value>>;

#[derive(Default)]
pub(super) struct Recording {
    entries: Mutex<Entries>,
    /// `None` in format 1, which holds each request whole, but for a Secret's values.
    digester: Option<Digester>,
    injected: Mutex<Injected>,
}

impl Recording {
    /// An empty one. It takes over the salt of the one at `path`, so that the file changes only where replies do.
    pub(super) fn replacing(path: &Path) -> anyhow::Result<Recording> {
        let former = path.is_file().then(|| std::fs::read(path).ok().and_then(|bytes| Value::from_json(bytes).ok()));
        let digester = match former.flatten().unwrap_or_default()["salt"].str() {
            "" => Digester::with_new_salt()?,
            salt => Digester::with_salt(salt),
        };
        Ok(Recording { digester: Some(digester), ..Recording::default() })
    }

    pub(super) fn read(path: &Path) -> anyhow::Result<Recording> {
        let source = Arc::new(Source::read(path)?);
        let bad = |why: String| Excerpt::new(&source, 0..0, "").error(why);
        let documents = source.documents()?;
        let file = documents.first().map_or(Value::null(), |document| &document.value);
        let Some(replies) = file["replies"].as_list().filter(|_| file["kind"] == "Recording") else {
            return Err(bad("this is no recording of `podfate check --record`".into()).into());
        };
        let digester = match file["formatVersion"].as_int() {
            Some(1) => None,
            Some(FORMAT_VERSION) => Some(Digester::with_salt(file["salt"].str())),
            _ => {
                let version = &file["formatVersion"];
                return Err(bad(format!("this podfate reads format versions 1 and 2, not {version}")).into());
            }
        };
        if replies.iter().any(|entry| sensitive::is_secret(&entry["request"]["object"])) {
            let why = "is of format 1, and answers for a Secret whatever its values are now: record it again";
            output::remark(&format!("warning: {} {why}", source.name));
        }
        let recording = Recording { digester, ..Recording::default() };
        replies.iter().for_each(|entry| recording.insert(entry.clone()));
        Ok(recording)
    }

    pub(super) fn write(&self, path: &Path) -> anyhow::Result<()> {
        let entries = self.entries();
        let is_first = |(key, entry): &(&String, &Value)| entry["digests"][0] == key.as_str();
        let replies: Value = entries.values().flatten().filter(is_first).map(|(_, entry)| entry).collect();
        let file = map! {
            "apiVersion" => "podfate/v1",
            "formatVersion" => FORMAT_VERSION,
            "kind" => "Recording",
            "replies" => replies,
            "salt" => self.digester.as_ref().map_or("", |digester| &digester.salt),
        };
        let text = serde_json::to_string_pretty(&file)? + "\n";
        crate::save::create(path, |out| out.write_all(text.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn insert(&self, entry: Value) {
        let whole = self.digester.is_none().then(|| as_in_format_1(&entry["request"]));
        let keys = entry["digests"].strs().map(str::to_owned).chain(whole);
        self.entries().entry(entry["webhook"].to_string()).or_default().extend(keys.map(|key| (key, entry.clone())));
    }

    pub(super) fn knows(&self, endpoint: &Endpoint) -> bool {
        self.entries().contains_key(&identity(endpoint).to_string())
    }

    pub(super) fn has_markers(&self) -> bool {
        self.entries().values().flat_map(BTreeMap::values).any(podfate_cluster::redaction::holds)
    }

    fn has_slow_digests(&self, webhook: &str) -> bool {
        self.entries().get(webhook).is_some_and(|own| own.keys().any(|key| key.starts_with(Cost::Slow.prefix())))
    }

    pub(super) fn keep(&self, endpoint: &Endpoint, review: &Value, answer: &Result<Value, Failure>) {
        let (request, Some(digester)) = (&review["request"], &self.digester) else { return };
        let sent = question(request);
        let mut injected = self.injected.lock().unwrap_or_else(PoisonError::into_inner);
        let replayed = with_objects(&sent, |object| injected.as_replayed(object));
        let entry = match answer {
            Ok(answer) => reply::kept(request, answer, &mut injected),
            Err(Failure::Call { fault, error }) => {
                Some(map! { "failure" => map! { "error" => &*sensitive::text(error), "fault" => fault.name() } })
            }
            Err(Failure::Unknown(_)) => None,
        };
        drop(injected);
        let Some(mut entry) = entry else { return };
        // A replay may send the request with stand-ins for injected values or with the real ones, so digest both forms.
        let forms = [&sent].into_iter().chain((replayed != sent).then_some(&replayed));
        let cost =
            |form: &Value| if with_objects(form, sensitive::redacted) == *form { Cost::Quick } else { Cost::Slow };
        entry.set("digests", forms.map(|form| digester.digest(form, cost(form))).collect::<Value>());
        let about = [request["operation"].str(), request["kind"]["kind"].str(), request["name"].str()];
        entry.set("about", about.join(" ").trim_end());
        entry.set("webhook", identity(endpoint));
        self.insert(entry);
    }

    pub(super) fn answer(&self, endpoint: &Endpoint, review: &Value) -> Option<Result<Value, Failure>> {
        let (webhook, question) = (identity(endpoint).to_string(), question(&review["request"]));
        let find = |key: String| self.entries().get(&webhook)?.get(&key).cloned();
        let entry = match &self.digester {
            // Trying both keeps a recording good when podfate's idea of what is sensitive changes.
            Some(digester) => find(digester.digest(&question, Cost::Quick))
                .or_else(|| self.has_slow_digests(&webhook).then(|| find(digester.digest(&question, Cost::Slow)))?),
            None => find(as_in_format_1(&question)),
        }?;
        if entry.has("reply") {
            return Some(Ok(reply::restored(&entry, &review["request"])));
        }
        Some(Err(Failure::call(Fault::named(entry["failure"]["fault"].str())?, entry["failure"]["error"].str())))
    }
}

fn identity(endpoint: &Endpoint) -> Value {
    map! { "configuration" => endpoint.configuration.name(), "mutating" => endpoint.is_mutating(), "name" => endpoint.name() }
}

/// What a reply can depend on, without the time.
fn question(request: &Value) -> Value {
    let fields = OBJECTS.into_iter().filter(|field| request.has(field)).chain(["operation", "userInfo"]);
    let question = fields.map(|field| (field, &request[field])).collect::<podfate_data::Map>().into();
    with_objects(&question, |object| {
        let mut object = object.clone();
        object.entry("metadata").remove("creationTimestamp");
        object
    })
}

fn with_objects(question: &Value, change: impl Fn(&Value) -> Value) -> Value {
    let mut changed = question.clone();
    OBJECTS
        .into_iter()
        .filter(|field| question.has(field))
        .for_each(|field| changed.set(field, change(&question[field])));
    changed
}

fn as_in_format_1(question: &Value) -> String {
    with_objects(question, sensitive::without_secret_data).to_string()
}
