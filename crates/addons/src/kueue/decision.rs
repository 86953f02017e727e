//! The forms of Kueue's answer.

use podfate_data::{Pointer, Value};
use podfate_finding::{Finding, Id};
use podfate_workload::{Admission, Decision, Effect};

use super::integration::Integration;
use super::names::KUEUE;
use super::resume;

/// The job is followed as if it were admitted, though to no flavor.
pub(super) fn unevaluated(integration: &Integration, job: &Value, findings: Vec<Finding>) -> Decision {
    Decision { effect: resume::effect(integration, job, Vec::new()), findings, ..Decision::default() }
}

pub(super) fn gap(message: String, path: impl Into<Pointer>) -> Finding {
    Finding::gap(Id::QueueNotEvaluated, message)
        .by(KUEUE)
        .at(path, "")
        .help("If you know that Kueue admits it, pass --assume-pass Kueue.")
        .waived_by(KUEUE, "Kueue admits it")
}

pub(super) fn held(admission: Admission, findings: Vec<Finding>) -> Decision {
    Decision {
        admission: Some(Admission { by: KUEUE.into(), ..admission }),
        effect: Effect::Pending,
        findings,
        ..Decision::default()
    }
}
