//! Runs the stages in order, with reinvocation (apiserver/admission/reinvocation.go) and failure policies, and records
//! who changed what.

use std::borrow::Borrow;

use podfate_cluster::trace_back;
use podfate_data::go::is_printable;
use podfate_data::{Pointer, Text, Value};
use podfate_finding::{Finding, Id, Severity};

use super::origin::introduced_by;
use super::trace::{Author, Step, Trace};
use crate::stage::{Mutator, Notes, Outcome, Passed, Refusal, Request, Stage, Stop, Validator};

/// The actor of the API server's own work.
pub(super) const SERVER: &str = "kube-apiserver";

/// A request under way.
pub(super) struct Chain {
    trace: Trace,
    sent: Value,
    /// Whether kube-apiserver would have stopped at a refusal, so that the client gets no later warning.
    ended: bool,
    /// The policies and webhooks that are known to let it through unchanged.
    trusted: Vec<Text>,
}

/// The stage whose outcome is being recorded.
#[derive(Clone, Copy)]
struct Acting<'a> {
    actor: &'a str,
    fails_open: bool,
    mutates: bool,
}

impl<'a> Acting<'a> {
    fn stage(stage: &'a dyn Stage, mutates: bool) -> Acting<'a> {
        Acting { actor: stage.actor(), fails_open: stage.fails_open(), mutates }
    }
}

impl Chain {
    pub(super) fn new(request: &Request, object: Value, uncertain: bool) -> Chain {
        let trace = Trace {
            operation: request.operation(),
            gvk: request.resource.gvk.clone(),
            user: request.user.name.clone(),
            object: object.clone(),
            refusal: None,
            refused_by: Text::default(),
            warnings: Vec::new(),
            steps: Vec::with_capacity(6),
            findings: Vec::new(),
            has_gap: false,
            uncertain,
            unevaluated_mutators: Vec::new(),
            decoded: false,
            answered: false,
            reads_dry_run: false,
            settled: Vec::new(),
            passed: Vec::new(),
            readings: Vec::new(),
        };
        Chain { trace, sent: object, ended: false, trusted: Vec::new() }
    }

    /// With what an earlier request about the same object passed.
    pub(super) fn after(mut self, passed: &[(Text, Passed)]) -> Chain {
        self.trace.passed = passed.to_vec();
        self
    }

    pub(super) fn trusting(self, actors: &[Text]) -> Chain {
        Chain { trusted: actors.to_vec(), ..self }
    }

    fn trusts(&self, stage: &dyn Stage) -> bool {
        self.trusted.iter().any(|trusted| trusted == stage.actor())
    }

    pub(super) fn object(&self) -> &Value {
        &self.trace.object
    }

    /// Whether a policy or webhook has changed the object.
    pub(super) fn was_patched(&self) -> bool {
        self.trace.steps.iter().any(|step| step.author == Author::Extension)
    }

    /// Replaces the object with its decoded form. What decoding normalizes is not recorded as a step.
    pub(super) fn decoded(&mut self, object: Value) {
        self.trace.object = object;
        self.trace.decoded = true;
    }

    /// Runs one of the server's own checks.
    pub(super) fn check(&mut self, actor: &str, request: &Request, check: impl FnOnce(&Value, &mut Notes) -> Outcome) {
        let mut notes = Notes::default();
        let outcome = check(&self.trace.object, &mut notes);
        if has_news(&outcome, &notes) {
            self.book(Acting { actor, fails_open: false, mutates: false }, request, outcome, notes);
        }
        self.end_if_refused();
    }

    /// Records a gap in what the mutating phase makes of the object.
    pub(super) fn doubt(&mut self, request: &Request, gap: Finding) {
        self.note(Acting { actor: SERVER, fails_open: false, mutates: true }, request, gap);
    }

    /// Runs one of the server's own changes.
    pub(super) fn change(&mut self, change: impl FnOnce(&mut Value)) {
        let before = self.trace.object.clone();
        change(&mut self.trace.object);
        self.record(SERVER, Author::Server, before);
    }

    pub(super) fn apply_defaults(&mut self, request: &Request) {
        self.change(|object| podfate_registry::set_defaults(&request.resource.gvk, object, request.cluster.release()));
    }

    pub(super) fn mutate_by_plugin(&mut self, request: &Request, plugin: &dyn Mutator) {
        self.invoke(request, plugin, Author::Plugin, Value::null());
    }

    /// The mutating phase, once the `plugins` have run. If a policy or webhook changes anything, one more pass repeats
    /// them, and those policies that ask for it, and those webhooks that ask for it and have not seen the latest change.
    pub(super) fn mutate<M: Borrow<Box<dyn Mutator>>>(
        &mut self,
        request: &Request,
        plugins: &[Box<dyn Mutator>],
        extensions: [&[M]; 2],
    ) {
        let policies = extensions[0].len();
        let extensions = || extensions.into_iter().flatten().map(M::borrow).map(Box::as_ref);
        let (start, entering) = (self.trace.steps.len(), self.trace.object.clone());
        let mut steps_seen = Vec::new();
        for extension in extensions() {
            let invoked = self.invoke(request, extension, Author::Extension, &entering);
            steps_seen.push((invoked && extension.reinvoked()).then_some(self.trace.steps.len()));
        }
        if self.trace.steps.len() == start {
            return;
        }
        plugins.iter().for_each(|plugin| self.mutate_by_plugin(request, plugin.as_ref()));
        let entering = self.trace.object.clone();
        for (position, (extension, seen)) in extensions().zip(steps_seen).enumerate() {
            if seen.is_some_and(|seen| position < policies || seen < self.trace.steps.len()) {
                self.invoke(request, extension, Author::Extension, &entering);
            }
        }
    }

    /// Returns whether the mutator applied. `entering` is the object as the plugins left it in this pass.
    fn invoke(&mut self, request: &Request, mutator: &dyn Mutator, author: Author, entering: &Value) -> bool {
        let mut notes = Notes::default();
        let selected = !self.trusts(mutator) && mutator.selected(request, entering, &mut notes);
        let applies = if selected { mutator.applies(request, &self.trace.object, &mut notes) } else { Ok(false) };
        let invoked = matches!(applies, Ok(true));
        let mut outcome = applies.map(drop);
        if invoked {
            let before = self.trace.object.clone();
            outcome = mutator.mutate(request, &mut self.trace.object, &mut notes);
            if outcome.is_err() {
                self.trace.object = before;
            } else if self.record(mutator.actor(), author, before) && author == Author::Extension {
                self.apply_defaults(request);
            }
        }
        if has_news(&outcome, &notes) {
            self.book(Acting::stage(mutator, true), request, outcome, notes);
        }
        self.end_if_refused();
        invoked
    }

    /// Runs validators that the server runs side by side: all of their warnings count, and the first refusal.
    pub(super) fn validate(&mut self, request: &Request, validators: &[Box<dyn Validator>]) {
        for validator in validators {
            if self.trusts(validator.as_ref()) {
                continue;
            }
            let earlier = self.trace.passed.iter().position(|(actor, _)| actor == validator.actor());
            let passed = earlier.map(|position| self.trace.passed.remove(position));
            let (object, mut notes) =
                (&self.trace.object, Notes { passed: passed.map(|(_, passed)| passed), ..Notes::default() });
            let outcome = match validator.applies(request, object, &mut notes) {
                Ok(true) => validator.validate(request, object, &mut notes),
                other => other.map(drop),
            };
            if let Some(passed) = notes.passed.take() {
                self.trace.passed.push((validator.actor().into(), passed));
            }
            if has_news(&outcome, &notes) {
                self.book(Acting::stage(validator.as_ref(), false), request, outcome, notes);
            }
        }
        self.end_if_refused();
    }

    fn end_if_refused(&mut self) {
        self.ended = self.trace.refusal.is_some();
    }

    /// Returns whether anything changed.
    fn record(&mut self, actor: &str, author: Author, before: Value) -> bool {
        let changed = before != self.trace.object;
        if changed {
            self.trace.steps.push(Step { actor: actor.into(), author, before, after: self.trace.object.clone() });
        }
        changed
    }

    #[cold]
    fn book(&mut self, acting: Acting, request: &Request, outcome: Outcome, notes: Notes) {
        self.trace.readings.extend(notes.readings);
        self.trace.reads_dry_run |= notes.reads_dry_run;
        let explained = notes.findings.iter().any(|finding| finding.severity == Severity::Warning);
        for finding in notes.findings {
            self.note(acting, request, finding);
        }
        for warning in notes.warnings.into_iter().filter(|warning| is_sendable(warning)) {
            if !explained {
                self.report(acting, warning_finding(&warning, &self.trace.object));
            }
            if !self.ended && !self.trace.warnings.contains(&warning) {
                self.trace.warnings.push(warning);
            }
        }
        match outcome {
            Ok(()) => {}
            Err(Stop::Malfunction { open, .. }) if acting.fails_open => self.report(acting, *open),
            Err(Stop::Refused(refusal) | Stop::Malfunction { closed: refusal, .. }) => self.refuse(acting, *refusal),
            Err(Stop::Unknown(gap)) => {
                self.note(acting, request, Finding { is_gap: true, severity: Severity::Warning, ..*gap })
            }
        }
    }

    fn refuse(&mut self, acting: Acting, refusal: Refusal) {
        for mut finding in refusal.findings {
            finding.behind_refusal = self.trace.refusal.is_some();
            // A mutator that was not evaluated may prevent a refusal, unless that comes from authorization or decoding.
            if self.trace.uncertain && self.trace.decoded {
                finding.likely = true;
                finding.soften();
            }
            self.report(acting, finding);
        }
        if self.trace.refusal.is_none() {
            self.trace.refusal = Some(refusal.status);
            self.trace.refused_by = acting.actor.into();
        }
    }

    fn note(&mut self, acting: Acting, request: &Request, mut finding: Finding) {
        if finding.actor.is_empty() {
            finding.actor = acting.actor.into();
        }
        let finding = request.server.assume_pass.apply_within(acting.actor, finding);
        self.trace.has_gap |= finding.is_gap;
        self.trace.uncertain |= finding.is_gap && acting.mutates;
        if acting.mutates && finding.id.is_not_evaluated() && !self.trace.unevaluated_mutators.contains(&finding.actor)
        {
            self.trace.unevaluated_mutators.push(finding.actor.clone());
        }
        self.report(acting, finding);
    }

    fn report(&mut self, acting: Acting, mut finding: Finding) {
        if finding.actor.is_empty() {
            finding.actor = acting.actor.into();
        }
        if finding.place.object.is_none() && finding.severity != Severity::Note {
            finding.introduced_by = introduced_by(&finding.place.path, &self.trace.steps);
        }
        // The manifest has no line for this field, and Kyverno's message does not name it.
        if finding.id == Id::Kyverno && finding.introduced_by.is_some() {
            let field = field_in_words(&finding.place.path, &self.trace.object);
            finding.place.label = format!("{field} {}", finding.place.label).trim_end().into();
        }
        for path in finding.own_paths() {
            *path = trace_back(path, &self.trace.object, &self.sent);
        }
        self.trace.findings.push(finding);
    }

    pub(super) fn finish(mut self) -> Trace {
        podfate_finding::drop_repeats(&mut self.trace.findings);
        shorten_warnings(&mut self.trace.warnings);
        self.trace
    }
}

/// Most stages have nothing to say of most requests.
fn has_news(outcome: &Outcome, notes: &Notes) -> bool {
    outcome.is_err()
        || !notes.findings.is_empty()
        || !notes.warnings.is_empty()
        || !notes.readings.is_empty()
        || notes.reads_dry_run
}

/// The field at `path`, with the name of its container if it lies in one.
fn field_in_words(path: &Pointer, object: &Value) -> String {
    let holder = podfate_data::pod::containers(&object["spec"]).find(|container| path.is_within(&container.pointer()));
    let Some(container) = holder else { return path.to_field_path() };
    match path.as_str().strip_prefix(container.pointer().as_str()).unwrap_or_default() {
        "" => format!("the container {}", container.name()),
        rest => format!("{} of the container {}", Pointer::new(rest).to_field_path(), container.name()),
    }
}

/// A warning travels in an HTTP header, which cannot be empty or hold control characters.
fn is_sendable(warning: &str) -> bool {
    !warning.is_empty() && warning.chars().all(|c| is_printable(c) || !c.is_control())
}

/// Most of the server's warnings start with the path of their field.
pub(super) fn warning_finding(warning: &str, object: &Value) -> Finding {
    let start = warning.split_once(": ").map_or("", |(start, _)| start);
    let is_path =
        ["spec.", "metadata.", "template."].iter().any(|root| start.starts_with(root)) && !start.contains(' ');
    let path = if is_path { Pointer::from_field_path(start, object) } else { Pointer::default() };
    Finding::warning(Id::ServerWarning, warning).at(path, "")
}

/// Past 4096 characters in all, kube-apiserver truncates each warning (`AddWarning`, apiserver/endpoints/filters).
fn shorten_warnings(warnings: &mut Vec<String>) {
    const TOTAL: usize = 4096;
    const EACH: usize = 256;
    if warnings.iter().map(|warning| warning.chars().count()).sum::<usize>() <= TOTAL {
        return;
    }
    let mut sent = 0;
    warnings.retain_mut(|warning| {
        let room = sent < TOTAL;
        *warning = warning.chars().take(EACH).collect();
        sent += warning.chars().count();
        room
    });
}
