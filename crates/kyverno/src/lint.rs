//! What Kyverno's own webhook refuses in a policy or an exception (`Validate`, pkg/validation/policy/validate.go).

use podfate_cluster::Defect;
use podfate_data::{Pointer, Selector, Value};

use crate::mutate::parse_json_patch;
use crate::operators::Operator;
use crate::query::Query;
use crate::template::find_variables;

/// A variable must mention one of these, call a function, or start with the name of a context entry.
const BUILT_IN: [&str; 7] = ["request", "serviceAccountName", "element", "@", "image", "target", "("];
const TESTS: [&str; 7] = ["pattern", "anyPattern", "deny", "foreach", "podSecurity", "cel", "manifests"];

/// A part of a policy or an exception.
#[derive(Clone)]
struct Part<'a> {
    owner: &'a Value,
    value: &'a Value,
    path: Pointer,
}

type Linted = Result<(), Defect>;

pub(crate) fn policy(policy: &Value) -> Linted {
    let spec = Part { owner: policy, value: policy, path: Pointer::default() }.field("spec");
    spec.field("validationFailureAction").action()?;
    spec.field("validationFailureActionOverrides").items().try_for_each(|entry| entry.field("action").action())?;
    spec.field("rules")
        .require(spec.value["rules"].is_null() || spec.value["rules"].as_list().is_some(), "rules must be a list")?;
    let mut names = std::collections::HashSet::new();
    for rule in spec.field("rules").items() {
        let name = rule.value["name"].str();
        rule.require(!name.is_empty(), "the rule has no name")?;
        rule.field("name").require(names.insert(name), "an earlier rule has this name")?;
        rule.rule()?;
    }
    Ok(())
}

pub(crate) fn exception(exception: &Value) -> Linted {
    let spec = Part { owner: exception, value: exception, path: Pointer::default() }.field("spec");
    spec.field("match").filters()?;
    spec.field("conditions").conditions()
}

impl<'a> Part<'a> {
    fn field(&self, name: &str) -> Part<'a> {
        Part { owner: self.owner, value: &self.value[name], path: self.path.clone().key(name) }
    }

    fn items(&self) -> impl Iterator<Item = Part<'a>> + use<'a> {
        let list = self.clone();
        let item = move |(index, value)| Part { value, path: list.path.clone().index(index), ..list };
        self.value.items().iter().enumerate().map(item)
    }

    fn require(&self, holds: bool, message: &str) -> Linted {
        if holds { Ok(()) } else { Err(self.defect(message)) }
    }

    fn defect(&self, message: impl Into<String>) -> Defect {
        Defect::new(self.owner, self.path.clone(), message)
    }

    fn action(&self) -> Linted {
        let is_known = self.value.is_null() || matches!(self.value.str(), "Audit" | "Enforce" | "audit" | "enforce");
        self.require(is_known, "the action must be Audit or Enforce")
    }

    fn rule(&self) -> Linted {
        let deeds =
            ["mutate", "validate", "generate", "verifyImages"].iter().filter(|deed| !self.value[**deed].is_empty());
        self.require(deeds.count() == 1, "a rule needs exactly one of mutate, validate, generate and verifyImages")?;
        self.require(!self.value["match"].is_empty(), "the rule has no match")?;
        self.field("match").filters()?;
        self.field("exclude").filters()?;
        self.field("preconditions").conditions()?;
        let validate = self.field("validate");
        validate.field("failureAction").action()?;
        validate.field("failureActionOverrides").items().try_for_each(|entry| entry.field("action").action())?;
        validate.validation()?;
        self.field("mutate").mutation()?;
        let mut entries = Vec::new();
        entry_names(self.value, &mut entries);
        ["context", "preconditions", "validate", "mutate"]
            .iter()
            .try_for_each(|part| self.field(part).variables(&entries))
    }

    fn filters(&self) -> Linted {
        self.require(self.value["any"].is_empty() || self.value["all"].is_empty(), "any and all cannot both be set")?;
        for filter in [self.clone()].into_iter().chain(self.field("any").items()).chain(self.field("all").items()) {
            for name in ["selector", "namespaceSelector"].into_iter().filter(|name| filter.value["resources"].has(name))
            {
                let selector = filter.field("resources").field(name);
                Selector::from_value(selector.value).map_err(|error| selector.defect(error.to_string()))?;
            }
        }
        Ok(())
    }

    fn conditions(&self) -> Linted {
        for condition in self.items().chain(self.field("any").items()).chain(self.field("all").items()) {
            let operator = condition.field("operator");
            operator.require(Operator::named(operator.value.str()).is_some(), "Kyverno has no such operator")?;
        }
        Ok(())
    }

    fn validation(&self) -> Linted {
        let tests: Vec<_> = TESTS.into_iter().filter(|test| self.value.has(test)).collect();
        if tests.len() > 1 {
            return Err(self.defect(format!("only one of {} may be set", tests.join(" and "))));
        }
        let any = self.field("anyPattern");
        any.require(any.value.is_null() || any.value.as_list().is_some(), "anyPattern must be a list of patterns")?;
        self.field("deny").field("conditions").conditions()?;
        self.field("foreach").items().try_for_each(|each| each.each().and_then(|()| each.validation()))
    }

    fn mutation(&self) -> Linted {
        let patch = self.field("patchesJson6902");
        patch.require(patch.value.is_null() || patch.value.as_str().is_some(), "the patch must be a string")?;
        if !patch.value.is_empty() && !patch.value.str().contains("{{") {
            parse_json_patch(patch.value.str()).map_err(|error| patch.defect(error))?;
        }
        self.field("foreach").items().try_for_each(|each| each.each().and_then(|()| each.mutation()))
    }

    /// An entry of `foreach`.
    fn each(&self) -> Linted {
        self.require(!self.value["list"].is_empty(), "foreach needs a list")?;
        self.field("preconditions").conditions()
    }

    fn variables(&self, entries: &[&str]) -> Linted {
        let text = self.value.str();
        for range in find_variables(text) {
            let source = text[range.start + 2..range.end - 2].trim();
            let query = Query::new(source.strip_prefix('-').unwrap_or(source));
            let unquoted = query.text.replace('"', "");
            let is_known = BUILT_IN.iter().any(|name| unquoted.contains(name))
                || entries.iter().any(|name| unquoted.starts_with(name));
            let message = match query.syntax_error() {
                Some(error) => format!("the variable {{{{ {source} }}}} is no JMESPath: {error}"),
                None if is_known => continue,
                None => {
                    format!("the variable {{{{ {source} }}}} names neither the request nor an entry of the context")
                }
            };
            let line = text.trim_end().contains('\n').then(|| text[..range.start].matches('\n').count() + 1);
            return Err(Defect { line, ..self.defect(message) });
        }
        self.items().try_for_each(|item| item.variables(entries))?;
        let fields =
            self.value.entries().iter().filter(|(_, inner)| inner.as_str().is_none_or(|text| text.contains("{{")));
        fields.into_iter().try_for_each(|(name, _)| self.field(name).variables(entries))
    }
}

fn entry_names<'a>(part: &'a Value, names: &mut Vec<&'a str>) {
    names.extend(part["context"].items().iter().map(|entry| entry["name"].str()));
    let inner = ["validate", "mutate"].into_iter().filter_map(|field| part.get(field));
    inner.chain(part["foreach"].items()).chain(part["targets"].items()).for_each(|inner| entry_names(inner, names));
}
