//! What a stage reports beside its outcome.

use podfate_data::{ObjectKey, Text, Value};
use podfate_finding::Finding;

use super::Request;

/// The warnings and findings that a stage reports, whatever its outcome.
#[derive(Default, Debug)]
pub struct Notes {
    pub(crate) warnings: Vec<String>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) readings: Vec<Reading>,
    pub(crate) reads_dry_run: bool,
    /// A validator finds here what it left for the earlier request about the same object, if there was one.
    pub passed: Option<Passed>,
}

/// A way by which a secret may get into a policy's message or patch. Reports follow these to leave it out.
#[derive(Clone, Debug)]
pub enum Reading {
    /// An object that the policy looked up.
    Object(Value),
    /// A JMESPath expression that calls a function.
    Query {
        /// Its text.
        expression: Text,
        /// What it searched.
        data: Value,
        /// Its value, or the message of its error.
        result: Value,
    },
    /// A message whose variables are filled in.
    Message(Text),
    /// What CEL made, in a way that is not followed, of the data of objects that it looked up.
    Computed {
        /// The policy and the request's object, whose strings do not come from those.
        given: Value,
        /// A message, or the changed object.
        result: Value,
    },
    /// What CEL or Rego made of a request, in a way that is not followed.
    Made {
        /// The policy, and its parameters.
        rules: Vec<Value>,
        /// The request's objects.
        objects: Vec<Value>,
        /// A message, or the changed object.
        result: Value,
    },
}

impl Reading {
    /// What `rules` made of `object`, which is that of `request`.
    pub fn made(rules: &[&Value], request: &Request, object: &Value, result: Value) -> Reading {
        let rules = rules.iter().copied().cloned().chain([Value::from(&request.user.name)]).collect();
        Reading::Made { rules, objects: [object].into_iter().chain(request.old).cloned().collect(), result }
    }
}

/// The rules of a validator that a request passed. The object's next request can skip those that read nothing new.
#[derive(Clone, Debug, Default)]
pub struct Passed {
    /// The request, in the form in which the rules read it.
    pub request: Value,
    /// The rules' positions, in ascending order.
    pub rules: Vec<usize>,
}

impl Notes {
    /// A `Warning` header for the client. Unless the stage adds a warning finding too, the driver makes one of it.
    pub fn warn(&mut self, text: impl Into<String>) {
        self.warnings.push(text.into());
    }

    /// A warning or note for the report. A gap among them leaves the request's outcome unknown.
    pub fn add(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    /// How many gaps were added.
    pub fn gaps(&self) -> usize {
        self.findings.iter().filter(|finding| finding.is_gap).count()
    }

    /// Records what a policy has read.
    pub fn read(&mut self, reading: Reading) {
        self.readings.push(reading);
    }

    /// Takes over the warnings, findings and readings of `other`.
    pub fn absorb(&mut self, other: Notes) {
        self.warnings.extend(other.warnings);
        self.findings.extend(other.findings);
        self.readings.extend(other.readings);
        self.reads_dry_run |= other.reads_dry_run;
    }

    /// Records that `object` is taken to exist, with a statement such as `ServiceAccount ml/runner exists`.
    pub fn assume(&mut self, object: ObjectKey, statement: impl Into<String>) {
        self.add(Finding::assumption(object, statement));
    }
}
