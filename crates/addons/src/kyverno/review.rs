//! What Kyverno's webhooks answer for ClusterPolicies and Policies (pkg/webhooks/resource/{mutation,validation}).

use std::sync::Arc;

use podfate_admission::stage::{Notes, Request};
use podfate_admission::webhook::{Change, Failure, Reply, Webhook};
use podfate_data::{Pointer, Status as ApiStatus, Value};
use podfate_finding::{ASK_LIVE, Finding, Id, Place, Severity};
use podfate_kyverno::{Cause, Exception, Policy, RuleResult, Status};

use super::EXCEPTION;
use super::config::Config;
use super::exceptions::note_reliance;
use super::lookups::{Lookups, requester};
use super::order::arranged;
use super::refusal::{Failures, blocked};

#[derive(Clone)]
pub(super) struct Hook {
    pub policies: Vec<Arc<Policy>>,
    pub exceptions: Arc<[Exception]>,
    pub config: Arc<Config>,
    pub is_mutating: bool,
    /// `failurePolicy: Ignore`.
    pub ignores_errors: bool,
    /// Whether anything depends on the user's roles.
    pub reads_roles: bool,
}

impl Webhook for Hook {
    fn review(&self, request: &Request, object: &Value, notes: &mut Notes) -> Result<Reply, Failure> {
        let reply = self.answer(request, object, notes);
        if !self.exceptions.is_empty() {
            note_reliance(&self.config, request, &reply, notes, |notes| {
                Hook { exceptions: Arc::from(Vec::new()), ..self.clone() }.answer(request, object, notes)
            });
        }
        match request.cluster.unread(&EXCEPTION).filter(|_| reply.denial.is_some()) {
            None => Ok(reply),
            Some(unread) => {
                for mut finding in reply.findings {
                    finding.doubt();
                    notes.add(finding);
                }
                Err(Failure::unknown(unread.gap("whether the rule applies")))
            }
        }
    }
}

impl Hook {
    fn answer(&self, request: &Request, object: &Value, notes: &mut Notes) -> Reply {
        if self.policies.is_empty() || self.config.filters_out(request) {
            return Reply::default();
        }
        let requester = requester(request, self.reads_roles);
        if self.config.excludes(&requester) {
            return Reply::default();
        }
        let lookups = Lookups::new(request);
        let seen = podfate_kyverno::Request::of_admission(
            request,
            object,
            requester,
            self.config.default_registry(),
            &lookups,
        );
        let reply = match self.is_mutating {
            true => self.mutate(request, seen, object, notes),
            false => self.validate(&seen, &lookups, request.old.filter(|_| object.is_null()).unwrap_or(object), notes),
        };
        lookups.report(notes);
        reply
    }

    /// A policy with an error changes nothing.
    fn mutate(
        &self,
        request: &Request,
        mut seen: podfate_kyverno::Request,
        object: &Value,
        notes: &mut Notes,
    ) -> Reply {
        let (mut reply, mut patched) = (Reply::default(), object.clone());
        let mut tiers =
            self.policies.chunk_by(|a, b| a.object().namespace().is_empty() == b.object().namespace().is_empty());
        let mut waiting = Vec::new().into_iter();
        // ClusterPolicies run before Policies.
        while let Some(policy) = waiting.next().or_else(|| {
            let apply = |policy: &Arc<Policy>, object: &Value| self.result(policy, &seen, object);
            waiting = arranged(tiers.next()?, (request, &patched), |it| it.object().name(), apply, notes).into_iter();
            waiting.next()
        }) {
            let (name, response) = (policy.object().name(), policy.mutate(&seen, &self.exceptions));
            let mut is_broken = false;
            for result in &response.rules {
                is_broken |= result.status == Status::Error;
                match result.status {
                    Status::Unknown => notes.add(not_evaluated(policy, result)),
                    Status::Error if !self.ignores_errors => {
                        let (rule, why) = (&result.rule, &result.message);
                        let message = format!(
                            "mutation policy {name} error: failed to apply policy {name} rules [{rule}: {why}]"
                        );
                        let findings = findings(policy, result, Severity::Error);
                        return Reply { denial: Some(ApiStatus::new(400, "", message)), findings, ..Reply::default() };
                    }
                    Status::Error => {
                        reply.warnings.push(warning(policy, result));
                        findings(policy, result, Severity::Warning).into_iter().for_each(|finding| notes.add(finding));
                    }
                    Status::Pass if emits_warnings(policy) => reply.warnings.push(warning(policy, result)),
                    _ => {}
                }
            }
            if !is_broken && response.patched != patched {
                seen = seen.with_object(&response.patched);
                patched = response.patched;
            }
        }
        Reply { change: if patched == *object { Change::None } else { Change::Object(patched) }, ..reply }
    }

    /// What `policy` makes of `object`, unless it refuses that or is not evaluated.
    fn result(&self, policy: &Policy, seen: &podfate_kyverno::Request, object: &Value) -> Option<Value> {
        let response = policy.mutate(&seen.clone().with_object(object), &self.exceptions);
        let has = |status: Status| response.rules.iter().any(|result| result.status == status);
        match has(Status::Error) {
            true => self.ignores_errors.then(|| object.clone()),
            false => (!has(Status::Unknown)).then(|| response.patched.clone()),
        }
    }

    fn validate(&self, seen: &podfate_kyverno::Request, lookups: &Lookups, object: &Value, notes: &mut Notes) -> Reply {
        let mut results = Vec::new();
        for policy in &self.policies {
            let mut rules = policy.validate(seen, &self.exceptions).rules;
            // `fix` must not copy a Secret's value from a pattern into a manifest.
            if lookups.gave_secret() {
                rules.iter_mut().flat_map(|rule| &mut rule.causes).for_each(|cause| cause.remedy = None);
            }
            let rules = rules.into_iter();
            results.extend(
                rules.filter(|own| !matches!(own.status, Status::Pass | Status::Skip)).map(|own| (policy, own)),
            );
        }
        let refuses = |result: &RuleResult| {
            result.is_enforced
                && (result.status == Status::Fail || result.status == Status::Error && !self.ignores_errors)
        };
        let is_refused = results.iter().any(|(_, result)| refuses(result));
        let (mut reply, mut failures) = (Reply::default(), Failures::new());
        for (policy, result) in &results {
            if result.status == Status::Unknown {
                notes.add(not_evaluated(policy, result));
                continue;
            }
            if is_refused && result.is_enforced {
                failures.entry(policy.object().name()).or_default().insert(&result.rule, &result.message);
            } else if !is_refused && (result.is_enforced || emits_warnings(policy)) {
                reply.warnings.push(warning(policy, result));
            }
            match refuses(result) {
                true => reply.findings.extend(findings(policy, result, Severity::Error)),
                false => findings(policy, result, Severity::Warning).into_iter().for_each(|finding| notes.add(finding)),
            }
        }
        Reply { denial: is_refused.then(|| ApiStatus::new(400, "", blocked(object, &failures))), ..reply }
    }
}

fn emits_warnings(policy: &Policy) -> bool {
    policy.object()["spec"]["emitWarning"].is_true()
}

/// The warning that the client gets.
fn warning(policy: &Policy, result: &RuleResult) -> String {
    format!("policy {}.{}: {}", policy.object().name(), result.rule, result.message)
}

/// The rule as its author named it, so that a template and its pods give one finding, and the place of that name.
fn written(policy: &Policy, result: &RuleResult, label: &str) -> (String, Place) {
    let object = policy.object();
    let name = format!("{}/{}", object.name(), object["spec"]["rules"][result.index]["name"].str());
    (name, Place::of(object, Pointer::new("/spec/rules").index(result.index).key("name"), label))
}

/// A finding for each field at fault. A warning is given once, at the first.
fn findings(policy: &Policy, result: &RuleResult, severity: Severity) -> Vec<Finding> {
    let ((rule, place), name) = (written(policy, result, "the rule"), policy.object().name());
    let (deed, help) = match (result.status == Status::Error && result.causes.is_empty(), severity) {
        (true, Severity::Error) => {
            ("fails, and so refuses", Some("Set the field that it reads, or give its variable a default with ||."))
        }
        (true, _) => ("fails, which is ignored", None),
        (false, Severity::Error) => {
            ("refuses", Some("Comply with it, or ask whoever owns the policy for a PolicyException."))
        }
        (false, _) => ("would refuse, if it were enforced", None),
    };
    let finding = |cause: &Cause| {
        let words = if cause.words.is_empty() { &result.message } else { &cause.words };
        let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
        let message = format!("the rule {rule} {deed}: {}", words.trim_end_matches('.'));
        let finding = Finding::new(severity, Id::Kyverno, message).by(name).at(cause.field.clone(), &cause.label);
        Finding { help: help.map(String::from), ..finding.related(place.clone()).cured_by(cause.remedy.clone()) }
    };
    let mut findings: Vec<_> = result.causes.iter().map(finding).collect();
    if severity != Severity::Error {
        findings.dedup_by(|later, first| later.message == first.message);
    }
    if findings.is_empty() { vec![finding(&Cause::default())] } else { findings }
}

/// A gap, or a note for a rule that only audits.
fn not_evaluated(policy: &Policy, result: &RuleResult) -> Finding {
    let ((rule, place), name) = (written(policy, result, ""), policy.object().name());
    let message = format!("the Kyverno rule {rule} applies, and is not evaluated: {}", result.message);
    if !result.is_enforced {
        return Finding::note(Id::NotChecked, message).by(name).placed(place);
    }
    let help = format!("{ASK_LIVE}If it lets this through unchanged, pass --assume-pass {name}.");
    Finding::gap(Id::PolicyNotEvaluated, message).by(name).placed(place).help(help)
}
