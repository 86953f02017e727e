//! A template's Rego.

use std::sync::OnceLock;

use podfate_cluster::Defect;
use podfate_data::{Pointer, Value};
use podfate_finding::Place;
use podfate_rego::{DataRead, Document, Error, ErrorKind, Footprint, Policy, Version};

use super::review::Evidence;
use super::template::{Code, Message, Silence};

pub(super) struct Rego {
    sources: Sources,
    policy: Policy,
    pub review_reads: Footprint,
    /// `None` stands for any kind.
    pub inventory_kinds: Vec<Option<String>>,
    /// Its first evaluation that ran out of time in a forecast, where each later one would add as much to the run.
    timeout: OnceLock<Error>,
}

/// The map in a template that holds `rego` and `libs`.
struct Sources {
    template: Value,
    at: Pointer,
}

impl Sources {
    /// Line 0 is none.
    fn place(&self, module: usize, line: u32) -> Place {
        let path = match module.checked_sub(1) {
            None => self.at.clone().key("rego"),
            Some(library) => self.at.clone().key("libs").index(library),
        };
        Place { line: (line > 0).then_some(line as usize), ..Place::of(&self.template, path, "") }
    }

    fn defect(&self, module: usize, line: u32, message: impl Into<String>) -> Defect {
        let Place { path, line, .. } = self.place(module, line);
        Defect { line, ..Defect::new(&self.template, path, message) }
    }
}

impl Rego {
    pub fn compile(template: &Value, at: &Pointer) -> Result<Code, Defect> {
        let sources = Sources { template: template.clone(), at: at.clone() };
        let fields = at.find(template).unwrap_or(Value::null());
        let modules: Vec<&str> = [fields["rego"].str()].into_iter().chain(fields["libs"].strs()).collect();
        let version = if fields["version"] == "v1" { Version::V1 } else { Version::V0 };
        let policy = match Policy::compile(&modules, version, "violation") {
            Ok(policy) => policy,
            Err(error) if error.kind == ErrorKind::Invalid => {
                return Err(sources.defect(error.module, error.line, error.message));
            }
            Err(Error { module, line, message, .. }) => {
                return Ok(Code::Unusable(message, sources.place(module, line)));
            }
        };
        let is_library = |package: &str| package.starts_with("lib.") || package == "lib";
        if let Some((module, _)) =
            policy.packages().iter().enumerate().skip(1).find(|(_, package)| !is_library(package))
        {
            return Err(sources.defect(module, 1, "a library's package must start with lib"));
        }
        let mut inventory_kinds = Vec::new();
        for read in policy.data_reads() {
            match read.path.first().and_then(Option::as_deref) {
                Some("lib") => {}
                Some("inventory") => inventory_kinds.push(kind_read(read)),
                _ => {
                    return Err(sources.defect(read.module, read.line, "only data.inventory and data.lib may be read"));
                }
            }
        }
        let review_reads = policy.input_reads().below("review");
        Ok(Code::Rego(Box::new(Rego { sources, policy, review_reads, inventory_kinds, timeout: OnceLock::new() })))
    }

    pub fn evaluate(&self, parameters: &Document, evidence: &Evidence) -> Result<Vec<Message>, Silence> {
        let reads_inventory = !self.inventory_kinds.is_empty();
        if let Some(kind) = evidence.inventory.without_values(&self.inventory_kinds) {
            let why = format!("it reads each {kind}, whose values were left out");
            return Err(Silence::Unknown(why, self.sources.place(0, 0)));
        }
        let loaded =
            reads_inventory.then(|| evidence.inventory.loaded_into(self.sources.template.name(), &self.policy));
        let policy = loaded.as_deref().map_or(Ok(&self.policy), Result::as_ref);
        let input = Document::object([("review", evidence.document().clone()), ("parameters", parameters.clone())]);
        let policy = self.timeout.get().filter(|_| evidence.review.is_forecast).map_or(policy, Err);
        let keys = policy.map_err(Error::clone).and_then(|policy| policy.keys(&input));
        if let Some(error) = keys.as_ref().err().filter(|error| error.is_timeout()) {
            _ = self.timeout.set(error.clone());
        }
        match keys {
            Ok(violations) => messages(&violations),
            // Gatekeeper makes an error of the evaluation the constraint's violation.
            Err(Error { kind: ErrorKind::Conflict, module, line, message }) => {
                let file =
                    module.checked_sub(1).map_or("template".into(), |library| format!("libs[\"lib_{library}\"]"));
                Ok(vec![(format!("{file}:{line}: eval_conflict_error: {message}"), None)])
            }
            Err(Error { module, line, message, .. }) => {
                Err(Silence::Unknown(message, self.sources.place(module, line)))
            }
        }
    }
}

/// Objects lie at `cluster[version][kind]` and `namespace[name][version][kind]`.
fn kind_read(read: &DataRead) -> Option<String> {
    let position = if read.path.get(1)?.as_deref()? == "cluster" { 3 } else { 4 };
    read.path.get(position)?.clone()
}

/// Violations differ by `msg` and `details` alone, and one without `msg` does not count.
fn messages(violations: &[Value]) -> Result<Vec<Message>, Silence> {
    let mut distinct = std::collections::BTreeSet::new();
    for violation in violations {
        let Some(message) = violation.get("msg") else { continue };
        let Some(message) = message.as_str() else {
            return Err(Silence::Failed(format!(
                "extracting message binding: .msg accessor error: {message} is no string"
            )));
        };
        distinct.insert((message, violation.get("details").map_or("{}".into(), Value::to_string)));
    }
    Ok(distinct.into_iter().map(|(message, _)| (message.to_owned(), None)).collect())
}
