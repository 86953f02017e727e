//! From what the policies did to an AdmissionResponse.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use podfate_admission::request::review::Review;
use podfate_admission::request::{Author, Trace};
use podfate_admission::stage::Reading;
use podfate_data::{Edit, EditOp, Status, Text, Value, map};
use podfate_engine::Engine;
use podfate_finding::{Finding, Id, Severity};

use super::shortened;

/// The most reasons that one refusal lists, and the most warnings.
const REASONS: usize = 20;
/// The most bytes of a refusal and of a warning, which may quote a large object.
const REFUSAL_BYTES: usize = 16 << 10;
const WARNING_BYTES: usize = 2 << 10;

#[derive(Clone, Copy, PartialEq)]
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

/// What enforcing some policies does to a request.
#[derive(Clone, Default)]
pub(super) struct Answer {
    pub(super) refusal: Option<Status>,
    edits: Vec<Edit>,
    warnings: Vec<String>,
    /// Each policy that had something to say, and what.
    pub(super) decisions: Vec<(Text, &'static str)>,
    /// Whether a constraint read a kind that a SyncSet lists, and that nothing supplies.
    pub(super) has_assumption: bool,
    /// The constraints that read a kind that no SyncSet lists, each with the message.
    pub(super) unreplicated: Vec<(Text, String)>,
    /// What the policies read, which the log must not quote.
    pub(super) readings: Vec<Reading>,
}

impl Answer {
    pub(super) fn of(review: &Review, phase: Phase, engine: &Engine) -> Answer {
        let (trace, edits) = match phase {
            Phase::Mutate => review.mutate(engine),
            Phase::Validate => (review.validate(engine), Vec::new()),
        };
        let findings = trace.findings.iter().filter_map(|finding| Some((finding.actor.clone(), decision(finding)?)));
        let changes = trace.steps.iter().filter(|step| step.author == Author::Extension && !edits.is_empty());
        let mut decisions: Vec<_> = findings.chain(changes.map(|step| (step.actor.clone(), "patch"))).collect();
        decisions.sort();
        decisions.dedup();
        let mut warnings = trace.warnings.clone();
        warnings.extend(messages(&trace, "skip").take(REASONS));
        let has_assumption = trace.findings.iter().any(|finding| finding.id == Id::Assumed);
        let blind = trace.findings.iter().filter(|it| (it.id, it.severity) == (Id::PolicyBroken, Severity::Warning));
        let unreplicated = blind.map(|finding| (finding.actor.clone(), finding.message.clone())).collect();
        Answer {
            refusal: refusal(&trace),
            edits,
            warnings,
            decisions,
            has_assumption,
            unreplicated,
            readings: trace.readings,
        }
    }

    /// The refusal for a failure of podfate's own.
    pub(super) fn failed(why: &str) -> Answer {
        Answer { refusal: Some(failure(why)), ..Answer::default() }
    }

    /// Records that a policy could not look something up. If it `decides`, the request is refused; otherwise it warns.
    pub(super) fn add_gap(&mut self, policy: &Text, decides: bool, why: String) {
        self.decisions.retain(|(name, decision)| name != policy || !matches!(*decision, "skip" | "error"));
        self.decisions.push((policy.clone(), if decides { "error" } else { "skip" }));
        if decides {
            self.refusal.get_or_insert_with(|| failure(&why));
        } else if !self.warnings.contains(&why) {
            self.warnings.push(why);
        }
    }

    pub(super) fn outcome(&self) -> &'static str {
        match &self.refusal {
            Some(status) if status.code >= 500 => "failed",
            Some(_) => "denied",
            None if self.edits.is_empty() => "allowed",
            None => "patched",
        }
    }

    /// The operations of its JSON patch.
    pub(super) fn patch(&self) -> Vec<Value> {
        self.edits.iter().filter(|_| self.refusal.is_none()).map(operation).collect()
    }

    /// The fields that its patch changes.
    pub(super) fn changed_fields(&self) -> String {
        let fields = self.edits.iter().take(REASONS).map(|edit| edit.path.to_field_path());
        let more = (self.edits.len() > REASONS).then(|| format!("and {} more", self.edits.len() - REASONS));
        fields.chain(more).collect::<Vec<_>>().join(", ")
    }

    /// The warning that says what enforcing would do.
    fn forecast(&self) -> Option<String> {
        match &self.refusal {
            Some(status) => Some(format!("podfate would refuse this: {}", status.message)),
            None if self.edits.is_empty() => None,
            None => Some(format!("podfate would change {}", self.changed_fields())),
        }
    }
}

/// The AdmissionResponse, without its `uid`: it applies `enforced`, and reports `warned` as warnings.
pub(super) fn response(enforced: Option<&Answer>, warned: Option<&Answer>) -> Value {
    let (mut response, patch) = (map! { "allowed" => true }, enforced.map(Answer::patch).unwrap_or_default());
    if let Some(Status { code, reason, message, .. }) = enforced.and_then(|answer| answer.refusal.as_ref()) {
        let message = shortened(message, REFUSAL_BYTES);
        response.set("allowed", false);
        response.set("status", map! { "code" => i64::from(*code), "reason" => reason.as_str(), "message" => message });
    } else if !patch.is_empty() {
        response.set("patch", BASE64_STANDARD.encode(Value::from(patch).to_string()));
        response.set("patchType", "JSONPatch");
    }
    let forecast = warned.and_then(Answer::forecast);
    let warnings = enforced.into_iter().chain(warned).flat_map(|answer| &answer.warnings).chain(&forecast);
    // kube-apiserver drops a warning that holds a control character, such as a line break.
    let warnings: Value = warnings.map(|text| shortened(text, WARNING_BYTES).replace(char::is_control, " ")).collect();
    if !warnings.is_empty() {
        response.set("warnings", warnings);
    }
    response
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

/// Lists every reason, where kube-apiserver gives only the first. A policy that could not be evaluated refuses too.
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

fn operation(edit: &Edit) -> Value {
    let mut operation = map! { "op" => edit.op.name(), "path" => edit.path.as_str() };
    if edit.op != EditOp::Remove {
        operation.set("value", &edit.new);
    }
    operation
}
