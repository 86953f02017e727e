//! A template's Rego, as the driver in open-policy-agent/frameworks runs it.

use std::sync::OnceLock;

use podfate_cluster::{Defect, REDACTED, redaction};
use podfate_data::{Pointer, Value, map};
use podfate_finding::Place;
use podfate_rego::{DataRead, Error, ErrorKind, Footprint, Policy, Version};

use super::review::TemplateInput;
use super::template::{Code, Message, Silence};

/// A `data.inventory` whose rules conflict, so that an evaluation which reads any of it fails.
const FAILING_INVENTORY: &str = "package inventory\ncluster = input\ncluster = 1\nnamespace = input\nnamespace = 1";

/// A field that a server's review has and a manifest lacks: the map that holds it, and its name.
type Unseen = (&'static [&'static str], &'static str);

const UNSEEN: [Unseen; 4] = [
    (&["object", "metadata"], "managedFields"),
    (&["oldObject", "metadata"], "managedFields"),
    (&["userInfo"], "uid"),
    (&["userInfo"], "extra"),
];

pub(super) struct Rego {
    sources: Sources,
    policy: Policy,
    /// The policy with [`FAILING_INVENTORY`], compiled when it is first needed.
    guarded: OnceLock<Option<Policy>>,
    pub review_reads: Footprint,
    /// Those that its text names.
    unseen: Vec<Unseen>,
    /// `None` stands for any kind.
    pub inventory_kinds: Vec<Option<String>>,
    /// Its first timeout. Outside `serve` it is not evaluated again, since each try would take as long.
    timeout: OnceLock<Error>,
}

/// The map in a template that holds `rego` and `libs`.
struct Sources {
    template: Value,
    at: Pointer,
}

impl Sources {
    fn compile(&self, extra_module: Option<&str>) -> Result<Policy, Error> {
        let fields = self.at.find(&self.template).unwrap_or(Value::null());
        let modules: Vec<&str> =
            [fields["rego"].str()].into_iter().chain(fields["libs"].strs()).chain(extra_module).collect();
        Policy::compile(&modules, if fields["version"] == "v1" { Version::V1 } else { Version::V0 }, "violation")
    }

    /// The place of `line` in `module`. Line 0 stands for the whole module.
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
        let policy = match sources.compile(None) {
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
        let names = |word: &str| at.find(template).is_some_and(|fields| fields.mentions(word));
        let is_named = |(holder, field): &Unseen| names(field) && holder.last().is_some_and(|last| names(last));
        let unseen = UNSEEN.into_iter().filter(is_named).collect();
        let (guarded, timeout) = Default::default();
        Ok(Code::Rego(Box::new(Rego { sources, policy, guarded, review_reads, unseen, inventory_kinds, timeout })))
    }

    pub fn evaluate(&self, parameters: &Value, given: &TemplateInput) -> Result<Vec<Message>, Silence> {
        let unknown = |why: String| Err(Silence::Unknown(why, self.sources.place(0, 0)));
        let input = map! { "parameters" => parameters, "review" => &given.review.request };
        // Its text alone shows too much as read, once a container is in a set or an argument.
        if given.shows_marker_to(&self.review_reads) {
            if !self.inventory_kinds.is_empty() {
                return unknown(redaction::WHY.into());
            }
            let (violations, is_all) = self.policy.sure_keys(&input, redaction::is_marked);
            let found = messages(&violations)?;
            return if is_all || !found.is_empty() { Ok(found) } else { unknown(redaction::WHY.into()) };
        }
        let is_lacking = |field: &str| given.review.forecast.is_some_and(|it| field != "extra" || it.is_controllers);
        let mut unseen = self.unseen.iter().filter(|(_, field)| is_lacking(field));
        if let Some((_, field)) = unseen.find(|it| self.depends_on(**it, &input)) {
            return unknown(format!("it reads {field}, which only a server fills in"));
        }
        let run = |policy: &Policy| self.run(policy, &input, given.review.forecast.is_some());
        let (inventory, kinds) = (given.inventory, &self.inventory_kinds);
        if kinds.is_empty() {
            return run(&self.policy);
        }
        let with_inventory = || run(&inventory.loaded_into(self.sources.template.name(), &self.policy));
        let redacted = inventory.redacted_kind(kinds);
        let partial = inventory.partial_kind(kinds).filter(|_| given.review.forecast.is_some());
        if redacted.is_none() && partial.is_none() || !self.reaches_inventory(&input) {
            return with_inventory();
        }
        if let Some(kind) = redacted {
            return unknown(format!(
                "it reads each {kind}, some of whose values were left out; a dump would show them"
            ));
        }
        // A violation that only a given object brings about stands. One that an empty inventory has too may be wrong.
        let (mut violations, when_empty) = (with_inventory()?, run(&self.policy)?);
        violations.retain(|violation| !when_empty.contains(violation));
        match partial.filter(|_| violations.is_empty()) {
            Some(kind) => {
                unknown(format!("it reads every {kind} in the cluster; give them in --cluster, or pass --complete"))
            }
            None => Ok(violations),
        }
    }

    /// Whether the answer to `input` may be another with that field.
    fn depends_on(&self, (holder, field): Unseen, input: &Value) -> bool {
        let mut shown = input.clone();
        let found = holder.iter().try_fold(shown.entry("review"), |outer, key| outer.get_mut(key));
        let Some(found) = found else { return false };
        found.set(field, if field == "managedFields" { Value::from_iter([REDACTED]) } else { Value::from(REDACTED) });
        !self.review_reads.confuses(&input["review"], &shown["review"])
            && (!self.inventory_kinds.is_empty()
                || !self.policy.sure_keys(&shown, redaction::is_marked).1
                || self.policy.keys(&shown).ok() != self.policy.keys(input).ok())
    }

    /// Whether the evaluation of `input` gets as far as reading `data.inventory`.
    fn reaches_inventory(&self, input: &Value) -> bool {
        let guarded = self.guarded.get_or_init(|| self.sources.compile(Some(FAILING_INVENTORY)).ok());
        self.timeout.get().is_some() || guarded.as_ref().is_none_or(|guarded| guarded.keys(input).is_err())
    }

    fn run(&self, policy: &Policy, input: &Value, is_forecast: bool) -> Result<Vec<Message>, Silence> {
        let earlier = self.timeout.get().filter(|_| is_forecast).cloned();
        let keys = earlier.map_or_else(|| policy.keys(input), Err);
        if let Some(error) = keys.as_ref().err().filter(|error| error.is_timeout()) {
            _ = self.timeout.set(error.clone());
        }
        match keys {
            Ok(violations) => messages(&violations),
            // Gatekeeper reports an evaluation error as a violation of the constraint.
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

/// Violations with equal `msg` and `details` count once, and one without `msg` is ignored.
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
