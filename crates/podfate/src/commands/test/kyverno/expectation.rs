//! One entry of a suite's `results` (`printTestResult`, cmd/cli/kubectl-kyverno/commands/test/output.go in
//! kyverno/kyverno). Kyverno's CLI lets several kinds of wrong entry pass. So does podfate, with a warning.

use podfate_data::{EditOp, Gvk, Map, ObjectKey, Value, diff};
use podfate_kyverno::{RuleKind, Status};

use super::evaluate::{Answer, Evaluator};
use super::suite::{Subject, Suite, placed};
use crate::commands::test::file::Node;
use crate::commands::test::filter::Filter;
use crate::commands::test::outcome::{Outcome, Outcomes};

const RESULTS: [&str; 5] = ["pass", "fail", "warn", "skip", "error"];
/// Without one of these, the CLI takes any outcome for `result: fail`.
const STRICT: [&str; 3] = ["isValidatingPolicy", "isMutatingPolicy", "isValidatingAdmissionPolicy"];
const LENIENCE: &str = "Kyverno's CLI lets this pass";
/// How many differences from a patched resource are listed.
const DIFFERENCES: usize = 10;

pub(super) struct Expectation {
    entry: Node,
    /// The objects in the file `patchedResources`, if it names one.
    patched: Option<Vec<Value>>,
    /// Why podfate has no result for it.
    gap: Option<&'static str>,
    /// Whether the policy has the rule that it names.
    has_rule: bool,
}

impl Expectation {
    pub fn new(entry: Node, suite: &Suite, evaluator: &Evaluator) -> anyhow::Result<Expectation> {
        if !RESULTS.contains(&entry.value["result"].str()) {
            return Err(entry.field("result").error("must be pass, fail, warn, skip or error").into());
        }
        let file = entry.field("patchedResources");
        let patched = (!file.value.is_empty()).then(|| file.all_objects()).transpose()?;
        let patched = patched.map(|found| found.into_iter().map(|manifest| placed(manifest.object)).collect());
        let mut expectation = Expectation { entry, patched, gap: None, has_rule: true };
        let policy = expectation.policy();
        if let Some(mut rules) = evaluator.rules_of(policy).filter(|_| !evaluator.has_cel_policy(policy)) {
            rules.retain(|(name, _)| expectation.names_rule(name));
            let acts_later = rules.iter().any(|(_, kind)| *kind == RuleKind::Background);
            expectation.gap = acts_later.then_some("podfate does not evaluate a rule that acts after the request");
            expectation.has_rule = !rules.is_empty();
        } else if !evaluator.has_cel_policy(policy) {
            if !suite.rules.iter().any(|manifest| manifest.object.name() == policy) {
                return Err(expectation.entry.field("policy").error("names none of the suite's policies").into());
            }
            expectation.gap = Some("podfate does not evaluate this kind of policy");
        } else if !suite.targets.is_empty() {
            expectation.gap = Some("podfate does not evaluate changes to other objects");
        }
        Ok(expectation)
    }

    fn policy(&self) -> &str {
        self.entry.value["policy"].str().rsplit('/').next().unwrap_or_default()
    }

    fn wanted(&self) -> &str {
        self.entry.value["result"].str()
    }

    fn names_rule(&self, name: &str) -> bool {
        let prefix = name.strip_suffix(self.entry.value["rule"].str());
        matches!(prefix, Some("" | "autogen-" | "autogen-cronjob-"))
    }

    /// `message`, after the place of one of its fields.
    fn at(&self, field: &str, message: &str) -> String {
        format!("{}: {message}", self.entry.field(field).excerpt())
    }

    pub fn check(&self, judged: &[(&Subject, Vec<Answer>)], filter: &Filter) -> Outcomes {
        let test = match self.entry.value["rule"].str() {
            "" => self.policy().to_owned(),
            rule => format!("{}/{rule}", self.policy()),
        };
        let selected = |case: Option<&str>, outcome: &dyn Fn() -> Outcome| {
            let name = case.map_or_else(|| test.clone(), |case| format!("{test}/{case}"));
            (name, if filter.selects(&test, case) { outcome() } else { Outcome::Skipped })
        };
        if let Some(why) = self.gap {
            return vec![selected(None, &|| Outcome::Unknown(vec![self.at("policy", why)]))];
        }
        let references = [self.entry.value["resources"].items(), self.entry.value["resourceSpecs"].items()].concat();
        let is_named = |subject: &Subject| references.iter().any(|reference| names(reference, subject));
        let names_any = judged.iter().any(|(subject, _)| is_named(subject));
        let mut outcomes = Outcomes::new();
        for missing in
            references.iter().filter(|reference| !judged.iter().any(|(subject, _)| names(reference, subject)))
        {
            let instead = if names_any { "" } else { ", and tests every resource instead" };
            let line = || self.at("resources", &format!("no resource is named {missing}; {LENIENCE}{instead}"));
            outcomes.push(selected(Some(missing.as_str().unwrap_or(missing["name"].str())), &|| {
                Outcome::Doubtful(vec![line()])
            }));
        }
        for (subject, answers) in judged.iter().filter(|(subject, _)| !names_any || is_named(subject)) {
            let is_own = |answer: &&Answer| {
                answer.policy.name() == self.policy() && answer.rule.as_deref().is_none_or(|rule| self.names_rule(rule))
            };
            let answers: Vec<_> = answers.iter().filter(is_own).collect();
            let (case, is_meant) = match subject {
                Subject::Resource(object) => {
                    let kind = self.entry.value["kind"].str();
                    (ObjectKey::of(object).to_string(), names_any && ["", object["kind"].str()].contains(&kind))
                }
                Subject::Payload(_, name) => (name.to_string(), true),
            };
            // The CLI ignores `kind`, so it also finds the namesakes of a resource, which few rules match.
            if answers.is_empty() && (is_meant || !self.has_rule) {
                outcomes.push(selected(Some(&case), &|| self.unmatched()));
            } else if answers.is_empty() {
                outcomes.push(selected(Some(&case), &|| Outcome::Skipped));
            }
            outcomes.extend(answers.into_iter().map(|answer| selected(Some(&case), &|| self.compare(answer))));
        }
        outcomes
    }

    fn unmatched(&self) -> Outcome {
        match self.wanted() {
            _ if !self.has_rule => {
                Outcome::Doubtful(vec![self.at("rule", &format!("the policy has no such rule; {LENIENCE}"))])
            }
            "skip" => Outcome::Passed,
            wanted => {
                let message = format!("want {wanted}, but the policy has no result for this resource; {LENIENCE}");
                Outcome::Doubtful(vec![self.at("result", &message)])
            }
        }
    }

    fn compare(&self, answer: &Answer) -> Outcome {
        let got = match answer.status {
            Status::Unknown => return Outcome::Unknown(vec![answer.message.clone()]),
            Status::Pass => "pass",
            Status::Fail if answer.policy.annotations()["policies.kyverno.io/scored"] == "false" => "warn",
            Status::Fail => "fail",
            Status::Skip | Status::NotMatched => "skip",
            Status::Error => "error",
        };
        let mut lines = Vec::new();
        if got != self.wanted() {
            lines.push(self.at("result", &format!("got {got} but want {}", self.wanted())));
            lines.extend((!answer.message.is_empty()).then(|| answer.message.trim().to_owned()));
        }
        if let Some(patched) = &self.patched {
            let is_same = |object: &&Value| {
                ObjectKey::of(object) == ObjectKey::of(&answer.patched) && Gvk::of(object) == Gvk::of(&answer.patched)
            };
            let Some(wanted) = patched.iter().find(is_same) else {
                lines.push(self.at("patchedResources", &format!("the file lacks this resource; {LENIENCE}")));
                return Outcome::Doubtful(lines);
            };
            let differences = differences(wanted, &answer.patched);
            // `result: fail` is also how a suite says that the resource must differ.
            if self.wanted() == "fail" && !differences.is_empty() && !self.is_strict() {
                return Outcome::Passed;
            }
            lines.extend(differences.iter().map(|difference| self.at("patchedResources", difference)));
        }
        match lines.first_mut() {
            None => Outcome::Passed,
            Some(first) if self.wanted() == "fail" && !self.is_strict() => {
                first.push_str(&format!("; {LENIENCE}"));
                Outcome::Doubtful(lines)
            }
            Some(_) => Outcome::Failed(lines),
        }
    }

    fn is_strict(&self) -> bool {
        STRICT.iter().any(|flag| self.entry.value[*flag].is_true())
    }
}

/// Whether an entry of `resources`, which is `[NAMESPACE/]NAME`, or of `resourceSpecs` names `subject`.
fn names(reference: &Value, subject: &Subject) -> bool {
    match (subject, reference.as_str()) {
        (Subject::Payload(_, file), name) => name == Some(file),
        (Subject::Resource(object), Some(name)) => match name.split_once('/') {
            Some(parts) => parts == (object.namespace(), object.name()),
            None => name == object.name(),
        },
        (Subject::Resource(object), None) => {
            let gvk = Gvk::of(object);
            let fields = [
                ("group", &*gvk.group),
                ("version", &gvk.version),
                ("namespace", object.namespace()),
                ("name", object.name()),
            ];
            fields.iter().all(|(field, own)| reference[*field].str() == *own)
        }
    }
}

/// Only paths are given, since a value may be a secret.
fn differences(wanted: &Value, got: &Value) -> Vec<String> {
    let edits = diff(&tidy(wanted), &tidy(got)).into_iter().take(DIFFERENCES);
    let describe = |edit: podfate_data::Edit| {
        let how = match edit.op {
            EditOp::Add => "also has",
            EditOp::Remove => "lacks",
            EditOp::Replace => "has another",
        };
        format!("the patched resource {how} {}", edit.path.to_field_path())
    };
    edits.map(describe).collect()
}

/// Without nulls, empty lists and empty maps, which the CLI does not compare.
fn tidy(value: &Value) -> Value {
    let tidied: Value = match value {
        Value::List(items) => items.iter().map(tidy).filter(|item| !item.is_null()).collect(),
        Value::Map(map) => {
            let fields = map.entries().iter().map(|(key, field)| (key.clone(), tidy(field)));
            fields.filter(|(_, field)| !field.is_null()).collect::<Map>().into()
        }
        scalar => return scalar.clone(),
    };
    if tidied.is_empty() { Value::Null } else { tidied }
}
