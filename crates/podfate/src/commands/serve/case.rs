//! Runs the policies of one mode on a request.

use std::time::Instant;

use anyhow::anyhow;
use podfate_admission::request::review::Review;
use podfate_data::Value;

use super::answer::{Answer, Phase};
use super::view::View;
use super::{Mode, Server, log};

/// One request, with the view that it is evaluated against.
pub(super) struct Case<'a> {
    pub(super) server: &'a Server,
    pub(super) view: &'a View,
    pub(super) request: &'a Value,
    pub(super) deadline: Instant,
}

impl Case<'_> {
    pub(super) fn answer(&self, mode: Mode, phase: Phase, review: &Review) -> Answer {
        let mut answer = match self.view.engine(mode, review, self.deadline, &self.server.metrics) {
            Ok(engine) => Answer::of(review, phase, &engine),
            Err(error) => return failure(&error),
        };
        self.add_gaps(&mut answer, mode, phase);
        answer
    }

    /// Fails closed on missing data: the engine treats an object that it lacks as absent, which could admit the
    /// request.
    fn add_gaps(&self, answer: &mut Answer, mode: Mode, phase: Phase) {
        let (policies, request) = (&self.view.policies, self.request);
        if !policies.knows_namespace(request) {
            for policy in policies.concerned(request, mode, phase).filter(|policy| policy.reads_namespace) {
                let (name, namespace) = (&policy.name, request["namespace"].str());
                let why = format!("{name} needs the labels of the namespace {namespace}, which the policy files lack");
                answer.add_gap(name, policy.decides, why);
            }
        }
        for kind in self.view.lost() {
            let why = || format!("its watch of {kind} keeps failing");
            for policy in policies.concerned(request, mode, phase).filter(|policy| policy.reads_whole_kinds) {
                answer.add_gap(&policy.name, policy.decides, why());
            }
            let takes_defaults = (mode, phase) == (self.server.mode, Phase::Mutate) && request["kind"]["kind"] == "Pod";
            if takes_defaults && kind.kind == "PodDefault" {
                answer.add_gap(&kind.kind, true, why());
            }
        }
        for (name, why) in std::mem::take(&mut answer.unreplicated) {
            answer.add_gap(&name, policies.outlines.iter().any(|policy| policy.name == name && policy.decides), why);
        }
        if answer.has_assumption && !(policies.lacks_only_claims && self.has_no_claims()) {
            for policy in policies.concerned(request, mode, phase).filter(|policy| policy.reads_whole_kinds) {
                let why = format!("{} reads a kind that neither a cluster nor the policy files supply", policy.name);
                answer.add_gap(&policy.name, policy.decides, why);
            }
        }
    }

    fn has_no_claims(&self) -> bool {
        let volumes = self.request["object"]["spec"]["volumes"].items();
        self.request["kind"]["kind"] == "Pod" && !volumes.iter().any(|volume| volume.has("persistentVolumeClaim"))
    }

    /// What enforcing the policies in warn mode would add. Their mutations are never applied, so they are replayed here
    /// before validating.
    pub(super) fn rehearse(&self, phase: Phase, review: &Review, enforced: Option<&Answer>) -> anyhow::Result<Answer> {
        if phase == Phase::Mutate {
            let patched = enforced.map(|answer| self.patched(answer)).transpose()?.flatten();
            return Ok(self.answer(Mode::Warn, Phase::Mutate, patched.as_ref().unwrap_or(review)));
        }
        let mutation = self.answer(Mode::Warn, Phase::Mutate, review);
        if mutation.refusal.is_some() {
            return Ok(mutation);
        }
        let patched = self.patched(&mutation)?;
        let mut answer = self.answer(Mode::Warn, Phase::Validate, patched.as_ref().unwrap_or(review));
        if let Some(patched) = patched.filter(|_| answer.refusal.is_none() && enforced.is_some()) {
            let later = self.answer(Mode::Enforce, Phase::Validate, &patched);
            answer.refusal = later.refusal;
            answer.readings.extend(later.readings);
        }
        answer.readings.splice(..0, mutation.readings);
        Ok(answer)
    }

    /// The review of the object as `answer` leaves it, if that changes it.
    fn patched(&self, answer: &Answer) -> anyhow::Result<Option<Review>> {
        let (patch, mut request) = (answer.patch(), self.request.clone());
        if patch.is_empty() {
            return Ok(None);
        }
        let object = podfate_admission::patch::apply(&request["object"], &patch);
        request.set("object", object.map_err(|_| anyhow!("its own patch does not apply, which is a bug"))?);
        Review::new(request).map(Some).map_err(anyhow::Error::msg)
    }
}

/// Logs a failure of podfate's own, and refuses.
pub(super) fn failure(error: &anyhow::Error) -> Answer {
    log::error("review failed", error);
    Answer::failed(&format!("{error:#}"))
}
