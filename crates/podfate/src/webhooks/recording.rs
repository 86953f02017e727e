//! Webhooks' replies in a file. Each is kept with its whole request, and answers that request only.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Context;
use podfate_data::{Value, map};
use podfate_engine::webhook::{Endpoint, Failure, Fault};

use crate::input::{Excerpt, Source};
use crate::report::redact::{self, redacted};

const FORMAT_VERSION: i64 = 1;
/// Stands for the request's own uid in a reply.
const OWN_UID: &str = "(the request's)";

/// Entries by webhook, and then by request.
type Entries = BTreeMap<String, BTreeMap<String, Value>>;

#[derive(Default)]
pub(super) struct Recording(Mutex<Entries>);

impl Recording {
    pub(super) fn read(path: &Path) -> anyhow::Result<Recording> {
        let source = Arc::new(Source::read(path)?);
        let bad = |why: String| Excerpt::new(&source, 0..0, "").error(why);
        let documents = source.documents()?;
        let file = documents.first().map_or(Value::null(), |document| &document.value);
        if file["kind"] != "Recording" || file["replies"].as_list().is_none() {
            return Err(bad("this is no recording of `podfate check --record`".into()).into());
        }
        if file["formatVersion"].as_int() != Some(FORMAT_VERSION) {
            return Err(bad(format!(
                "this podfate reads format version {FORMAT_VERSION}, not {}",
                file["formatVersion"]
            ))
            .into());
        }
        let recording = Recording::default();
        file["replies"].items().iter().for_each(|entry| recording.insert(entry.clone()));
        Ok(recording)
    }

    pub(super) fn write(&self, path: &Path) -> anyhow::Result<()> {
        let replies: Value = self.entries().values().flat_map(BTreeMap::values).collect();
        let file = map! { "apiVersion" => "podfate/v1", "formatVersion" => FORMAT_VERSION, "kind" => "Recording", "replies" => replies };
        let text = serde_json::to_string_pretty(&file)? + "\n";
        crate::save::create(path, |out| out.write_all(text.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn insert(&self, entry: Value) {
        self.entries().entry(entry["webhook"].to_string()).or_default().insert(entry["request"].to_string(), entry);
    }

    pub(super) fn knows(&self, endpoint: &Endpoint) -> bool {
        self.entries().contains_key(&identity(endpoint).to_string())
    }

    pub(super) fn keep(&self, endpoint: &Endpoint, review: &Value, answer: &Result<Value, Failure>) {
        let mut entry = map! { "request" => question(review), "webhook" => identity(endpoint) };
        let object = &review["request"]["object"];
        match answer {
            // A patch to a Secret may hold its values, so that request stays unknown.
            Ok(answer) if redact::is_secret(object) && answer["response"].has("patch") => return,
            Ok(answer) => {
                let mut reply = with_uid(answer, review["request"]["uid"].str(), OWN_UID);
                for values in [object, &review["request"]["oldObject"]].map(redact::Values::of) {
                    values.scrub_reply(&mut reply);
                }
                entry.set("reply", reply);
            }
            Err(Failure::Call { fault, error }) => {
                entry.set("failure", map! { "error" => error.as_str(), "fault" => fault.name() })
            }
            Err(Failure::Unknown(_)) => return,
        }
        self.insert(entry);
    }

    pub(super) fn answer(&self, endpoint: &Endpoint, review: &Value) -> Option<Result<Value, Failure>> {
        let (webhook, request) = (identity(endpoint).to_string(), question(review).to_string());
        let entry = self.entries().get(&webhook)?.get(&request)?.clone();
        if entry.has("reply") {
            return Some(Ok(with_uid(&entry["reply"], OWN_UID, review["request"]["uid"].str())));
        }
        Some(Err(Failure::call(Fault::named(entry["failure"]["fault"].str())?, entry["failure"]["error"].str())))
    }
}

fn identity(endpoint: &Endpoint) -> Value {
    map! { "configuration" => endpoint.configuration.name(), "mutating" => endpoint.is_mutating(), "name" => endpoint.name() }
}

/// What a reply can depend on, without the time and without secrets.
fn question(review: &Value) -> Value {
    let request = &review["request"];
    let mut question = map! { "operation" => &request["operation"], "userInfo" => &request["userInfo"] };
    for field in ["object", "oldObject"].into_iter().filter(|field| request.has(field)) {
        let mut object = redacted(&request[field]);
        object.entry("metadata").remove("creationTimestamp");
        question.set(field, object);
    }
    question
}

/// Many webhooks echo the request, which is left out.
fn with_uid(answer: &Value, from: &str, to: &str) -> Value {
    let mut answer = answer.clone();
    answer.remove("request");
    if answer["response"]["uid"] == from {
        answer.entry("response").set("uid", to);
    }
    answer
}
