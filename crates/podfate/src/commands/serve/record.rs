//! What the log and the metrics keep of a review.

use std::time::Duration;

use podfate_admission::stage::Reading;
use podfate_data::{Value, map};

use super::answer::{Answer, Phase};
use super::decision::Decision;
use super::policies::PolicySet;
use super::{Server, log};
use crate::sensitive::{Read, Values};

/// The largest review whose secrets are scrubbed from a logged message, and the memory that this takes per byte.
const LARGEST_SOUGHT: usize = 128 << 10;
const SEARCH_COST: usize = 150;

/// An `AdmissionRequest` without its objects, of which only the name and the owner stay.
pub(super) fn heading(request: &Value) -> Value {
    let mut heading = request.clone();
    let [new, old] = ["object", "oldObject"].map(|field| heading.remove(field).unwrap_or_default());
    let metadata = &if new.is_null() { &old } else { &new }["metadata"];
    let owners = metadata["ownerReferences"].items();
    if let Some(owner) = owners.iter().find(|owner| owner["controller"].is_true()).or(owners.first()) {
        heading.set("owner", format!("{}/{}", owner["kind"].str(), owner["name"].str()));
    }
    // A pod with `generateName` has no name yet.
    if heading["name"].is_empty() {
        heading.set("name", metadata.get("name").unwrap_or(&metadata["generateName"]));
    }
    heading
}

/// The memory that [`reason`] takes for a review of `length` bytes.
pub(super) fn cost_of_reason(length: usize) -> usize {
    if length <= LARGEST_SOUGHT { length * SEARCH_COST } else { 0 }
}

/// A policy's message, without the secrets that it quotes of its `readings` or of a request of `length` bytes.
pub(super) fn reason(
    message: &str,
    readings: &[Reading],
    request: &Value,
    length: usize,
    policies: &PolicySet,
) -> String {
    if policies.reads_secrets {
        return "(left out, since the policies read Secrets)".into();
    }
    // Cutting a message could leave half a secret, which nothing would recognise.
    if message.len() > log::FIELD_BYTES || length > LARGEST_SOUGHT {
        return "(left out, since it or the review is too large)".into();
    }
    let (mut message, mut values) = (message.to_owned(), Values::of(&request["object"]));
    values.add_object(&request["oldObject"], |_| true);
    Read::by_policies(&[&request["object"], &request["oldObject"]], readings.iter()).scrub(&mut message);
    values.scrub(&mut message);
    message
}

pub(super) fn review(server: &Server, phase: Phase, decision: &Decision, took: Duration) {
    let Decision { request, enforced, warned, reason, .. } = decision;
    server.metrics.review(phase.name(), enforced.as_ref().or(warned.as_ref()).map_or("allowed", Answer::outcome), took);
    let is_notable = |answer: &&Answer| answer.outcome() != "allowed" || !answer.decisions.is_empty();
    if let Some(answer) = enforced.as_ref().filter(is_notable) {
        write(server, phase, request, answer, map! { "enforced" => true });
    }
    // Nobody sees the warnings that a controller gets, so the log has to tell what they say.
    if let Some(answer) = warned.as_ref().filter(is_notable) {
        let mut fields = map! { "enforced" => false };
        match reason {
            Some(reason) => fields.set("reason", reason.as_str()),
            None if answer.outcome() == "patched" => fields.set("changes", answer.changed_fields()),
            None => {}
        }
        write(server, phase, request, answer, fields);
    }
}

fn write(server: &Server, phase: Phase, request: &Value, answer: &Answer, mut fields: Value) {
    answer.decisions.iter().for_each(|(policy, decision)| server.metrics.decision(policy, decision));
    let decisions = answer.decisions.iter().map(|(policy, decision)| format!("{policy}: {decision}"));
    fields.set("decisions", decisions.collect::<Value>());
    fields.set("kind", request["kind"]["kind"].text());
    fields.set("outcome", answer.outcome());
    fields.set("route", phase.name());
    fields.set("user", request["userInfo"]["username"].text());
    ["uid", "operation", "namespace", "name"].into_iter().for_each(|field| fields.set(field, request[field].text()));
    if let Some(owner) = request["owner"].as_str() {
        fields.set("owner", owner);
    }
    log::info("review", fields);
}
