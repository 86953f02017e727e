//! What a policy's rules say of a request.

use podfate_data::{Pointer, Text, Value};
use podfate_finding::Remedy;

use crate::halt::Halt;

/// What a rule does.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum RuleKind {
    /// It changes the request's object.
    Mutate,
    /// It judges the request.
    Validate,
    /// It verifies images, and may add their digests. Its result is [`Status::Unknown`] where an image is selected.
    VerifyImages,
    /// It generates or changes other objects after the request, and so has no result here.
    Background,
}

/// A rule's result.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Status {
    /// The object complies, or was changed.
    Pass,
    /// The object breaks the rule.
    Fail,
    /// A precondition, an anchor or an exception sets the rule aside, or its patch changes nothing.
    Skip,
    /// The rule fails, as it does in Kyverno.
    Error,
    /// Kyverno reports no result: the rule does not match, or its `foreach` has no element to judge.
    NotMatched,
    /// podfate cannot tell. The message says why.
    Unknown,
}

/// A field that makes a rule fail.
#[derive(Clone, PartialEq, Debug, Default)]
pub struct Cause {
    /// The field, which may be missing.
    pub field: Pointer,
    /// What is wrong, without the frame that Kyverno puts around a message; empty if the result's message says it.
    pub words: String,
    /// What the rule wants of it, in a few words; may be empty.
    pub label: String,
    /// The edit of the field that the rule asks for, if there is just one.
    pub remedy: Option<Remedy>,
}

impl Cause {
    pub(crate) fn at(field: Pointer) -> Cause {
        Cause { field, ..Cause::default() }
    }
}

/// The result of one rule.
#[derive(Clone, Debug)]
pub struct RuleResult {
    /// The rule's name, such as `autogen-check`.
    pub rule: Text,
    /// The position in `spec.rules` of the rule, or of the one that it was generated from.
    pub index: usize,
    /// Never [`Status::NotMatched`].
    pub status: Status,
    /// Kyverno's message.
    pub message: String,
    /// Whether the rule's failure action is Enforce for this request. A rule that mutates always is.
    pub is_enforced: bool,
    /// The fields that make it fail, where they are known.
    pub causes: Vec<Cause>,
}

/// The results of a policy.
#[derive(Clone, Debug)]
pub struct Response {
    /// The rules that have a result, in order.
    pub rules: Vec<RuleResult>,
    /// The object after the rules that passed.
    pub patched: Value,
}

impl Response {
    /// The result of the rule with this name, if it has one.
    pub fn result_of(&self, rule: &str) -> Option<&RuleResult> {
        self.rules.iter().find(|result| result.rule == rule)
    }

    /// The status of the rule with this name.
    pub fn status_of(&self, rule: &str) -> Status {
        self.result_of(rule).map_or(Status::NotMatched, |result| result.status)
    }
}

/// The result of a rule, or of a part of one.
#[derive(Debug)]
pub(crate) struct Outcome {
    pub status: Status,
    pub message: String,
    pub causes: Vec<Cause>,
}

impl Outcome {
    pub const NONE: Outcome = Outcome { status: Status::NotMatched, message: String::new(), causes: Vec::new() };

    pub fn new(status: Status, message: impl Into<String>) -> Outcome {
        Outcome { status, message: message.into(), causes: Vec::new() }
    }

    pub fn fail(message: String, causes: impl IntoIterator<Item = Cause>) -> Outcome {
        Outcome { status: Status::Fail, message, causes: causes.into_iter().collect() }
    }
}

impl From<Halt> for Outcome {
    fn from(halt: Halt) -> Outcome {
        match halt {
            Halt::Error(message) => Outcome::new(Status::Error, message),
            Halt::Unknown(why) => Outcome::new(Status::Unknown, why),
        }
    }
}
