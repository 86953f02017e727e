//! A fate that is fit to be shown.

use podfate_data::Value;
use podfate_engine::fate::Fate;

use super::Diagnostic;
use super::redact::{Values, is_secret, redacted};

/// A fate with its findings located, and with nothing in it that differs from run to run or must stay secret.
pub struct Judged {
    /// The fate. Its findings have become the diagnostics.
    pub fate: Fate,
    /// The findings, in order.
    pub diagnostics: Vec<Diagnostic>,
}

impl Judged {
    /// `fate` is that of `subject`.
    pub fn new(subject: &Value, mut fate: Fate, mut diagnostics: Vec<Diagnostic>) -> Judged {
        fate.findings = Vec::new();
        let secret = is_secret(subject).then(|| Values::of(subject));
        for trace in &mut fate.requests {
            let versions = trace.steps.iter_mut().flat_map(|step| [&mut step.before, &mut step.after]);
            for object in versions.chain([&mut trace.object]) {
                if object["metadata"].has("creationTimestamp") {
                    object.entry("metadata").remove("creationTimestamp");
                }
                if secret.is_some() {
                    *object = redacted(object);
                }
            }
            let Some(values) = &secret else { continue };
            let refusals = trace.refusal.iter_mut().flat_map(|status| {
                status.causes.iter_mut().map(|cause| &mut cause.message).chain([&mut status.message])
            });
            let findings = trace.findings.iter_mut().map(|finding| &mut finding.message);
            refusals.chain(findings).chain(&mut trace.warnings).for_each(|text| values.scrub(text));
        }
        if let Some(values) = &secret {
            let texts = diagnostics
                .iter_mut()
                .flat_map(|diagnostic| diagnostic.help.iter_mut().chain([&mut diagnostic.message]));
            texts.for_each(|text| values.scrub(text));
        }
        Judged { fate, diagnostics }
    }
}
