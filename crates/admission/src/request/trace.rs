//! The record of one request.

use podfate_data::{Edit, Gvk, Status, Text, Value, diff};
use podfate_finding::Finding;

use crate::stage::{Operation, Passed, Reading};

/// What kind of actor changed an object.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Author {
    /// The API server's own decoding, defaults and preparation.
    Server,
    /// A built-in admission plugin.
    Plugin,
    /// A policy or webhook that somebody installed.
    Extension,
}

/// One actor's change to the object.
#[derive(Clone, Debug)]
pub struct Step {
    /// Who made it.
    pub actor: Text,
    /// What kind of actor that is.
    pub author: Author,
    /// The object that the actor got.
    pub before: Value,
    /// The object that it left.
    pub after: Value,
}

impl Step {
    /// What stands between the names in an actor, where a real server made the change and any of several may have.
    pub const EITHER: &str = " or ";

    /// What changed.
    pub fn edits(&self) -> Vec<Edit> {
        diff(&self.before, &self.after)
    }
}

/// What became of one request.
#[derive(Clone, Debug)]
pub struct Trace {
    /// Whether it created or updated.
    pub operation: Operation,
    /// The object's kind.
    pub gvk: Gvk,
    /// Who sent it.
    pub user: Text,
    /// The object as it is stored, or as far as the chain got with it.
    pub object: Value,
    /// The refusal at which the real chain stops.
    pub refusal: Option<Status>,
    /// Who refuses.
    pub refused_by: Text,
    /// The warnings that the server sends.
    pub warnings: Vec<String>,
    /// Every change to the object, in order.
    pub steps: Vec<Step>,
    /// Findings in the order of the chain. Their paths hold in the object as it was sent.
    pub findings: Vec<Finding>,
    /// Whether a stage of this request could not be evaluated.
    pub has_gap: bool,
    /// Whether something that was not evaluated may have changed the object.
    pub uncertain: bool,
    /// The mutating policies and webhooks that podfate could not evaluate, in their order.
    pub unevaluated_mutators: Vec<Text>,
    /// Whether the object could be read at all.
    pub decoded: bool,
    /// Whether a real server gave the answer.
    pub answered: bool,
    /// Whether a policy or a match condition reads `request.dryRun`.
    pub reads_dry_run: bool,
    /// The policies and webhooks that podfate could not evaluate, and that the real server's answer covers.
    pub settled: Vec<Text>,
    /// What it passed, by validator, for the [`Submission`](crate::Submission) of a later update.
    pub passed: Vec<(Text, Passed)>,
    /// What its policies read, in order.
    pub readings: Vec<Reading>,
}

impl Trace {
    /// The HTTP status code.
    pub fn code(&self) -> u16 {
        match (&self.refusal, self.operation) {
            (Some(status), _) => status.code,
            (None, Operation::Create) => 201,
            (None, Operation::Update) => 200,
        }
    }

    /// Whether it is refused whatever the stages that were not evaluated do.
    pub fn surely_refused(&self) -> bool {
        self.refusal.is_some()
            && self.findings.iter().any(|finding| finding.severity == podfate_finding::Severity::Error)
    }
}
