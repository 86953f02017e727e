//! From what the policies did to an AdmissionResponse.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use podfate_data::{Edit, EditOp, Status, Text, Value, map};
use podfate_engine::request::review::Review;
use podfate_engine::request::{Author, Trace};
use podfate_engine::{Engine, Finding, Id, Severity};

use super::Mode;

/// The most reasons that one refusal lists.
const REASONS: usize = 20;

#[derive(Clone, Copy)]
pub(super) enum Phase {
    Mutate,
    Validate,
}

impl Phase {
    pub(super) fn name(self) -> &'static str {
        match self {
            Phase::Mutate => "mutate",
            Phase::Validate => "validate",
        }
    }
}

/// What would be done to a request in enforcing mode.
#[derive(Default)]
pub(super) struct Answer {
    refusal: Option<Status>,
    edits: Vec<Edit>,
    warnings: Vec<String>,
    /// Each policy that had something to say, and what.
    pub(super) decisions: Vec<(Text, &'static str)>,
}

impl Answer {
    pub(super) fn of(review: &Review, phase: Phase, cluster: &Engine) -> Answer {
        let (trace, edits) = match phase {
            Phase::Mutate => review.mutate(cluster),
            Phase::Validate => (review.validate(cluster), Vec::new()),
        };
        let findings = trace.findings.iter().filter_map(|finding| Some((finding.actor.clone(), decision(finding)?)));
        let changes = trace.steps.iter().filter(|step| step.author == Author::Extension && !edits.is_empty());
        let mut decisions: Vec<_> = findings.chain(changes.map(|step| (step.actor.clone(), "patch"))).collect();
        decisions.sort();
        decisions.dedup();
        let mut warnings = trace.warnings.clone();
        warnings.extend(messages(&trace, "skip"));
        Answer { refusal: refusal(&trace), edits, warnings, decisions }
    }

    /// The refusal for a failure of podfate's own.
    pub(super) fn failed(why: &str) -> Answer {
        Answer { refusal: Some(failure(why)), ..Answer::default() }
    }

    pub(super) fn outcome(&self) -> &'static str {
        match &self.refusal {
            Some(status) if status.code >= 500 => "failed",
            Some(_) => "denied",
            None if self.edits.is_empty() => "allowed",
            None => "patched",
        }
    }

    /// The AdmissionResponse, without its `uid`.
    pub(super) fn into_response(self, mode: Mode) -> Value {
        let (mut response, mut warnings) = (map! { "allowed" => true }, self.warnings);
        match (self.refusal, mode) {
            (Some(Status { code, reason, message, .. }), Mode::Enforce) => {
                response.set("allowed", false);
                response.set("status", map! { "code" => i64::from(code), "reason" => reason, "message" => message });
            }
            (Some(status), Mode::Warn) => warnings.push(format!("podfate would refuse this: {}", status.message)),
            (None, _) if self.edits.is_empty() => {}
            (None, Mode::Enforce) => {
                let patch: Value = self.edits.into_iter().map(operation).collect();
                response.set("patch", BASE64_STANDARD.encode(patch.to_string()));
                response.set("patchType", "JSONPatch");
            }
            (None, Mode::Warn) => {
                let fields: Vec<_> = self.edits.iter().map(|edit| edit.path.to_field_path()).collect();
                warnings.push(format!("podfate would change {}", fields.join(", ")));
            }
        }
        if !warnings.is_empty() {
            // A server drops a warning that holds a line break.
            response
                .set("warnings", warnings.iter().map(|text| text.replace(char::is_control, " ")).collect::<Value>());
        }
        response
    }
}

fn decision(finding: &Finding) -> Option<&'static str> {
    let is_excused = finding.related.iter().any(|place| place.path.as_str() == "/spec/failurePolicy");
    Some(match (finding.severity, finding.id) {
        (Severity::Error, _) => "deny",
        _ if finding.likely => "deny",
        (Severity::Warning, Id::PolicyNotEvaluated | Id::WebhookNotEvaluated) => "error",
        (Severity::Warning, id) if is_excused || id == Id::PolicyBroken => "skip",
        (Severity::Warning, _) => "warn",
        (Severity::Note, Id::AdmissionPolicy | Id::Gatekeeper) => "audit",
        (Severity::Note, _) => return None,
    })
}

fn messages<'a>(trace: &'a Trace, wanted: &'a str) -> impl Iterator<Item = String> + 'a {
    trace
        .findings
        .iter()
        .filter(move |finding| decision(finding) == Some(wanted))
        .map(|finding| finding.message.clone())
}

/// It gives every reason, where a server gives the first. A policy that could not be evaluated refuses too.
fn refusal(trace: &Trace) -> Option<Status> {
    let reasons = |wanted| messages(trace, wanted).take(REASONS).collect::<Vec<_>>().join("; ");
    let Some(status) = &trace.refusal else { return trace.has_gap.then(|| failure(&reasons("error"))) };
    let message = Some(reasons("deny")).filter(|reasons| !reasons.is_empty()).unwrap_or_else(|| status.message.clone());
    // With 422, kubectl would print the causes and hide the message.
    Some(if status.code >= 500 { failure(&message) } else { Status::new(403, "Forbidden", message) })
}

fn failure(why: &str) -> Status {
    Status::new(500, "InternalError", format!("podfate could not decide: {why}"))
}

fn operation(edit: Edit) -> Value {
    let mut operation = map! { "op" => edit.op.name(), "path" => edit.path.as_str() };
    if edit.op != EditOp::Remove {
        operation.set("value", edit.new);
    }
    operation
}
