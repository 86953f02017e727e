//! What the webhooks of these policies answer (pkg/webhooks/resource/{vpol,mpol}/handler.go).

use std::sync::Arc;

use podfate_admission::policy::Fault;
use podfate_admission::stage::{Notes, Request};
use podfate_admission::webhook::{Change, Failure, Reply, Webhook};
use podfate_data::{Pointer, Status, Value};
use podfate_finding::{ASK_LIVE, Finding, Id, Place, Severity};

use super::{CelPolicy, Context, EXCEPTION, Verdict};
use crate::kyverno::config::Config;
use crate::kyverno::exceptions::note_reliance;
use crate::kyverno::lookups::{Lookups, requester};
use crate::kyverno::order::arranged;

/// One webhook. Its policies all mutate, or all validate.
pub(super) struct Hook {
    pub policies: Vec<Arc<CelPolicy>>,
    pub config: Arc<Config>,
}

impl Webhook for Hook {
    fn review(&self, request: &Request, object: &Value, notes: &mut Notes) -> Result<Reply, Failure> {
        let Some(first) = self.policies.first() else { return Ok(Reply::default()) };
        if self.config.filters_out(request) || self.config.excludes(&requester(request, self.config.excludes_by_role()))
        {
            return Ok(Reply::default());
        }
        let answer = |policies: Vec<&CelPolicy>, notes: &mut Notes| {
            let lookups = Lookups::new(request);
            let context = Context { surroundings: &lookups, images: &[] };
            let reply = match first.is_mutating() {
                true => mutate(policies.into_iter(), request, object, &context, notes),
                false => validate(policies.into_iter(), request, object, &context, notes),
            };
            lookups.report(notes);
            reply
        };
        let reply = answer(self.policies.iter().map(Arc::as_ref).collect(), notes);
        if self.policies.iter().any(|policy| !policy.exceptions.is_empty()) {
            note_reliance(&self.config, request, &reply, notes, |notes| {
                answer(self.policies.iter().map(|policy| policy.without_exceptions()).collect(), notes)
            });
        }
        let Some(unread) = request.cluster.unread(&EXCEPTION).filter(|_| reply.denial.is_some()) else {
            return Ok(reply);
        };
        for mut finding in reply.findings {
            finding.doubt();
            notes.add(finding);
        }
        Err(Failure::unknown(unread.gap("whether the policy applies")))
    }
}

/// The reply of a webhook that serves the ValidatingPolicies `policies`.
fn validate<'p>(
    policies: impl Iterator<Item = &'p CelPolicy>,
    request: &Request,
    object: &Value,
    context: &Context,
    notes: &mut Notes,
) -> Reply {
    let (mut reply, mut refusals, mut gaps) = (Reply::default(), Vec::new(), Vec::new());
    for policy in policies {
        let (name, actions) = (policy.object.name(), &policy.object["spec"]["validationActions"]);
        let has = |wanted| actions.strs().any(|action| action == wanted);
        let denies = actions.is_empty() || has("Deny");
        let deed = if denies { "refuses" } else { "would refuse, if it were enforced" };
        let (words, finding) = match policy.evaluate(request, object, context, notes) {
            Verdict::NotMatched | Verdict::Skipped | Verdict::Passed(_) => continue,
            Verdict::Failed { message, field, place } => {
                let finding =
                    Finding::error(Id::Kyverno, format!("the policy {name} {deed}: {}", one_line(&message))).by(name);
                (format!("Policy {name} failed: {message}"), finding.at(field.unwrap_or_default(), "").related(place))
            }
            Verdict::Broken(fault, field) => {
                (format!("Policy {name} error: failed to load context: {}", fault.error), broken(name, fault, field))
            }
            Verdict::Unknown(why, place) if denies => {
                gaps.push(gap(name, &why, place));
                continue;
            }
            Verdict::Unknown(why, place) => {
                notes.add(Finding::note(Id::NotChecked, not_evaluated(name, &why)).by(name).placed(place));
                continue;
            }
        };
        if has("Warn") {
            reply.warnings.push(words.clone());
        }
        if denies {
            refusals.push(words);
            reply.findings.push(finding.help("Comply with it, or ask whoever owns the policy for a PolicyException."));
            continue;
        }
        notes.add(Finding { severity: Severity::Warning, ..finding });
    }
    match refusals.is_empty() {
        true => gaps.into_iter().for_each(|gap| notes.add(gap)),
        false => reply.denial = Some(Status::new(400, "", refusals.join("; "))),
    }
    reply
}

/// The reply of a webhook that serves the MutatingPolicies `policies`. An error in one drops the changes of all.
fn mutate<'p>(
    policies: impl Iterator<Item = &'p CelPolicy>,
    request: &Request,
    object: &Value,
    context: &Context,
    notes: &mut Notes,
) -> Reply {
    let apply =
        |policy: &&CelPolicy, object: &Value| match policy.evaluate(request, object, context, &mut Notes::default()) {
            Verdict::Passed(changed) => Some(changed),
            Verdict::Unknown(..) | Verdict::Broken(..) => None,
            _ => Some(object.clone()),
        };
    let (policies, mut patched) = (Vec::from_iter(policies), object.clone());
    for policy in arranged(&policies, (request, object), |it| it.object.name(), apply, notes) {
        let name = policy.object.name();
        match policy.evaluate(request, &patched, context, notes) {
            Verdict::Passed(changed) => patched = changed,
            Verdict::Unknown(why, place) => notes.add(gap(name, &why, place)),
            Verdict::Broken(fault, field) => {
                let mut finding = broken(name, fault, field);
                finding.message.push_str("; no MutatingPolicy of its webhook changes the object");
                notes.add(Finding { severity: Severity::Warning, ..finding });
                return Reply::default();
            }
            Verdict::NotMatched | Verdict::Skipped | Verdict::Failed { .. } => {}
        }
    }
    Reply { change: if patched == *object { Change::None } else { Change::Object(patched) }, ..Reply::default() }
}

fn one_line(message: &str) -> String {
    message.split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches('.').into()
}

fn broken(name: &str, fault: Fault, field: Option<Pointer>) -> Finding {
    let finding = Finding::error(Id::Kyverno, format!("the policy {name} fails: {}", fault.error)).by(name);
    match field {
        Some(field) => finding.at(field, "").related(*fault.place),
        None => finding.placed(*fault.place),
    }
}

fn not_evaluated(name: &str, why: &str) -> String {
    format!("the Kyverno policy {name} was not evaluated: {why}")
}

fn gap(name: &str, why: &str, place: Place) -> Finding {
    let help = format!("{ASK_LIVE}If it lets this through unchanged, pass --assume-pass {name}.");
    Finding::gap(Id::PolicyNotEvaluated, not_evaluated(name, why)).by(name).placed(place).help(help)
}
