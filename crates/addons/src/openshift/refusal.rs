//! Why no SCC admits a pod: in the server's words, and as findings about the SCC that comes closest.

use std::collections::HashSet;

use podfate_admission::plugins::security_context::Fault;
use podfate_admission::stage::{Notes, Outcome, Stop};
use podfate_data::go::{Quoted, aggregate};
use podfate_data::{Pointer, Value};
use podfate_finding::{Finding, Id, Place, Remedy, some_of};

use super::REQUIRED_SCC;
use super::admission::{ACTOR, Miss, Pass, Search};
use super::constraint::RESTRICTED;
use super::project::Project;
use super::provider::Attempt;

const LEGACY_HINT: &str = "no access to scc/restricted: Forbidden: the pod fails to validate against the `restricted-v2` \
    security context constraint, but would validate successfully against the `restricted` security context constraint";

pub(super) struct Refusal<'a> {
    pub(super) search: &'a Search<'a>,
    pub(super) project: &'a Project,
    pub(super) misses: Vec<Miss<'a>>,
}

/// The usable SCC with the fewest causes. One that needs a user namespace comes last, since few pods can take one.
pub(super) fn closest<'a>(misses: &'a [Miss]) -> Option<&'a Attempt> {
    let attempts = misses.iter().filter_map(|miss| if let Miss::Failed(attempt) = miss { Some(attempt) } else { None });
    attempts.min_by_key(|attempt| {
        (attempt.faults.iter().any(|fault| fault.rule.as_str() == "/userNamespaceLevel"), causes(attempt).len())
    })
}

/// One fault for each field. The node's network makes every port a host port, so those do not count beside it.
fn causes(attempt: &Attempt) -> Vec<&Fault> {
    let has_network = attempt.faults.iter().any(|fault| fault.rule.as_str() == "/allowHostNetwork");
    let mut seen = HashSet::new();
    let faults = attempt.faults.iter().filter(|fault| !has_network || fault.rule.as_str() != "/allowHostPorts");
    faults.filter(|fault| seen.insert(source(fault, &attempt.result))).collect()
}

/// The field at fault, rather than the seccomp annotation into which the SCC copied it.
fn source(fault: &Fault, pod: &Value) -> Pointer {
    let is_copy = fault.path == Pointer::new("/metadata/annotations").key(podfate_data::pod::SECCOMP_POD)
        && pod["spec"]["securityContext"].has("seccompProfile");
    if is_copy { "/spec/securityContext/seccompProfile".into() } else { fault.path.clone() }
}

impl Refusal<'_> {
    /// Refuses the pod. Where an SCC or a binding that was not given could admit it, the refusal is only likely.
    pub(super) fn stop(&self, notes: &mut Notes) -> Outcome {
        let Search { request, pod, .. } = *self.search;
        let mut findings = self.findings();
        if let Some(gap) = self.doubt() {
            let gap = request.server.assume_pass.apply(gap.by(ACTOR));
            let is_waived = !gap.is_gap;
            notes.add(gap);
            if is_waived {
                return Ok(());
            }
            findings.iter_mut().for_each(Finding::doubt);
        }
        let why = format!("unable to validate against any security context constraint: {}", self.words());
        Err(Stop::refused(request.forbidden(pod, why), findings))
    }

    fn would_admit(&self, scc: &Value) -> bool {
        self.search.is_success(&self.search.attempt(scc, self.project))
    }

    fn words(&self) -> String {
        let mut words = Vec::new();
        for miss in &self.misses {
            match miss {
                Miss::Failed(attempt) => words.extend(attempt.faults.iter().map(|fault| fault.words.clone())),
                Miss::Unusable { scc, .. } => {
                    words.push(format!(
                        "provider {}: Forbidden: not usable by user or serviceaccount",
                        Quoted(scc.name())
                    ));
                }
            }
        }
        let is_legacy_closed = |miss: &Miss| {
            matches!(miss, Miss::Unusable { scc, .. }
                if scc.name() == "restricted" && self.search.attempt(scc, self.project).faults.is_empty())
        };
        let has_both = self.misses.len() > 1 && self.search.constraints.all.iter().any(|scc| scc.name() == RESTRICTED);
        if has_both && self.search.request.cluster.release().since(25) && self.misses.iter().any(is_legacy_closed) {
            words.push(LEGACY_HINT.into());
        }
        match self.search.pass {
            Pass::Validate => format!("[{}]", words.join(" ")),
            _ if words.is_empty() => "<nil>".into(),
            _ => aggregate(words),
        }
    }

    fn doubt(&self) -> Option<Finding> {
        let may_be_bound = |miss: &Miss| match miss {
            Miss::Unusable { scc, is_sure: false } if self.would_admit(scc) => Some(scc.name().to_owned()),
            _ => None,
        };
        let open = Vec::from_iter(self.misses.iter().filter_map(may_be_bound));
        let (message, missing) = if !open.is_empty() {
            let names = some_of(&open);
            (format!("whether the pod may use an SCC that admits it ({names}) is not known"), "roles and bindings")
        } else if !self.search.constraints.is_complete && self.search.required().is_none() {
            ("the cluster's SCCs were not given, and another of them may admit the pod".into(), "SCCs and bindings")
        } else {
            return None;
        };
        let help =
            format!("Put the cluster's {missing} in --cluster. If one does admit it, pass --assume-pass {ACTOR}.");
        Some(
            Finding::gap(Id::PolicyNotEvaluated, message).help(help).waived_by(ACTOR, "an SCC admits the pod as it is"),
        )
    }

    fn findings(&self) -> Vec<Finding> {
        let (Search { request, pod, .. }, grant) = (self.search, self.grant_advice());
        let Some(closest) = closest(&self.misses) else {
            let (what, path) = match self.search.required() {
                Some(name) => {
                    (format!("the required SCC {name}"), Pointer::new("/metadata/annotations").key(REQUIRED_SCC))
                }
                None => ("any SCC".into(), "/spec/serviceAccountName".into()),
            };
            let message = format!("neither {} nor the pod's service account may use {what}", request.user.name);
            return vec![Finding::error(Id::Scc, message).at(path, "").help(format!("To admit it, {grant}"))];
        };
        let name = closest.scc.name();
        let rule = |path: Pointer| Place::of(&closest.scc, path, "the closest SCC that the pod may use");
        let refused = causes(closest).into_iter().map(|fault| {
            let (remedy, advice) = cure(closest, fault);
            Finding::error(Id::Scc, format!("{}, which the SCC {name} does not allow", fault.fact))
                .at(source(fault, pod), "")
                .related(rule(fault.rule.clone()))
                .help(format!("{advice} If the pod needs it, {grant}"))
                .cured_by(remedy)
        });
        let changes = if closest.faults.is_empty() { podfate_data::diff(pod, &closest.result) } else { Vec::new() };
        let unfilled = changes.into_iter().map(|edit| {
            let field = edit.path.to_field_path();
            Finding::error(Id::Scc, format!("the SCC {name} would fill in {field}, but may no longer change the pod"))
                .at(edit.path, "")
                .related(rule(Pointer::default()))
                .help(format!("Set it to {} wherever the pod is changed, or create the pod again.", edit.new))
        });
        refused.chain(unfilled).collect()
    }

    /// How to get the pod an SCC that admits it, as the end of a sentence.
    fn grant_advice(&self) -> String {
        let Search { request, pod, constraints, .. } = self.search;
        let account = pod["spec"]["serviceAccountName"].as_str().unwrap_or("default");
        let is_candidate = |scc: &&Value| self.search.required().is_none_or(|name| scc.name() == name);
        let admitting = constraints.by_restriction().filter(is_candidate).find(|scc| self.would_admit(scc));
        let is_modest = |scc: &&Value| !scc["allowPrivilegedContainer"].is_true();
        let example = admitting.filter(is_modest).map(|scc| format!(", such as {}", scc.name())).unwrap_or_default();
        format!(
            "let ServiceAccount {}/{account} use an SCC that allows it{example}; `podfate fix --grant` writes the narrowest.",
            request.namespace
        )
    }
}

/// The change to the pod, and a sentence on it.
fn cure(attempt: &Attempt, fault: &Fault) -> (Remedy, String) {
    let user = &attempt.scc["runAsUser"];
    let advice = match fault.rule.as_str() {
        "/userNamespaceLevel" => return (Remedy::Set(false.into()), "Set hostUsers: false.".into()),
        "/runAsUser" if user["type"] == "MustRunAsRange" => {
            let (min, max) = (user["uidRangeMin"].int(), user["uidRangeMax"].int());
            format!("Leave it unset, and OpenShift assigns a user between {min} and {max}.")
        }
        "/fsGroup" | "/supplementalGroups" | "/seLinuxContext" => "Leave it unset, and OpenShift assigns one.".into(),
        _ => "Take it out of the pod.".into(),
    };
    (Remedy::Remove, advice)
}
