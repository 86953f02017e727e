//! The pods that a workflow's steps and tasks lead to, as far as its parameters tell before the run.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use podfate_data::{Pointer, Value, map};
use podfate_finding::{Finding, Place};
use podfate_workload::{Child, Origin, Reconciled};

use super::{CREATOR, Workflow, pod, referred};
use crate::config_maps::Followed;
use crate::operators::outcome::{depends_on, field, refusal};
use crate::operators::overlay::{Brackets, item, merged, only, printed, without};

pub(super) const BRACKETS: Brackets = Brackets("{{", "}}");
/// Each sort of pod goes through admission, and is placed alone.
const MOST_SORTS: usize = 64;
const MOST_CALLS: usize = 4096;
const DEEPEST: usize = 32;
const SORTS: [&str; 10] =
    ["container", "containerSet", "dag", "data", "http", "plugin", "resource", "script", "steps", "suspend"];

/// A template, and where it stands.
#[derive(Clone)]
pub(super) struct Template {
    pub(super) value: Value,
    /// The object that holds it, unless the workflow does.
    holder: Option<Value>,
    path: Pointer,
}

impl Template {
    pub(super) fn place(&self, field: &str) -> Place {
        let path = self.path.clone().join(&field.into());
        self.holder
            .as_ref()
            .map_or_else(|| Place::field(path.clone(), ""), |holder| Place::of(holder, path.clone(), ""))
    }

    pub(super) fn origin(&self, part: &str, field: &str) -> Origin {
        Origin { part: part.into(), holder: self.holder.clone(), path: self.path.clone().join(&field.into()) }
    }
}

/// `value` with the workflow's variables, and with `own`, filled in.
pub(super) fn filled(workflow: &Workflow, value: &Value, own: &[(String, String)]) -> Value {
    let (object, spec) = (workflow.object, &workflow.spec);
    let lookup = |name: &str| {
        if let Some((_, value)) = own.iter().find(|(known, _)| known == name) {
            return Some(value.clone());
        }
        let name = name.strip_prefix("workflow.")?;
        let value = match name.split_once('.') {
            Some(("parameters", name)) => {
                let (_, parameter) = item(&spec["arguments"]["parameters"], name)?;
                parameter.get("value").unwrap_or(&parameter["default"])
            }
            Some((holder @ ("annotations" | "labels"), key)) => &object["metadata"][holder][key],
            None if name == "serviceAccountName" => &spec[name],
            None if matches!(name, "name" | "namespace" | "uid") => &object["metadata"][name],
            _ => return None,
        };
        (!value.is_null()).then(|| printed(value))
    };
    BRACKETS.fill(value, &lookup)
}

struct Walk<'a> {
    workflow: &'a Workflow<'a>,
    claims: &'a [Value],
    /// Each sort of child, and what tells it from the others.
    sorts: Vec<(Value, Child)>,
    findings: Vec<Finding>,
    /// The templates being followed, with their arguments.
    open: Vec<(Place, Value)>,
    calls: usize,
    /// Whether only the run tells if the current step is taken.
    is_conditional: bool,
}

pub(super) fn follow(workflow: &Workflow, claims: &[Value], into: &mut Reconciled) -> Followed<()> {
    let spec = &workflow.spec;
    if spec["entrypoint"].is_empty() {
        return Err(refusal(field("/spec/entrypoint"), "spec.entrypoint is required"));
    }
    for parameter in spec["arguments"]["parameters"].items() {
        if !["default", "value", "valueFrom"].iter().any(|field| parameter.has(field)) {
            let name = parameter["name"].str();
            let why = format!("spec.arguments.{name}.value or spec.arguments.{name}.valueFrom is required");
            return Err(depends_on(
                field("/spec/arguments"),
                format!("a parameter that `argo submit` must give: {why}"),
            ));
        }
    }
    let mut walk = Walk {
        workflow,
        claims,
        sorts: Vec::new(),
        findings: Vec::new(),
        open: Vec::new(),
        calls: 0,
        is_conditional: false,
    };
    let root = Template { value: Value::Null, holder: None, path: "/spec".into() };
    let entry = map! { "arguments" => &spec["arguments"], "template" => &spec["entrypoint"] };
    walk.step(&root, &merged(&entry, &only(spec, &["hooks", "onExit"])), "/entrypoint", 1);
    let Walk { sorts, mut findings, .. } = walk;
    podfate_finding::drop_repeats(&mut findings);
    into.findings.extend(findings);
    let most = spec["parallelism"].as_int().unwrap_or(i64::MAX).max(1);
    // A step waits for room, so each must only fit alone, beside the daemons.
    let staged = |(stage, (_, child)): (usize, (Value, Child))| match child.min_available {
        Some(_) => Child { stages: vec![stage], count: child.count.min(most), ..child },
        None => child,
    };
    into.children.extend(sorts.into_iter().enumerate().map(staged));
    Ok(())
}

impl Walk<'_> {
    /// Follows the step or task at `at` in `caller`, of which there are so many `copies`.
    fn step(&mut self, caller: &Template, step: &Value, at: &str, copies: i64) {
        let sequence = &step["withSequence"];
        let number = |field: &str| printed(&sequence[field]).parse::<i64>().ok();
        let length = number("count").or_else(|| {
            Some(number("end")?.saturating_sub(number("start").unwrap_or(0)).saturating_abs().saturating_add(1))
        });
        let listed = Value::from_json(step["withParam"].str()).unwrap_or_default();
        let rounds = match step.get("withItems").unwrap_or(&listed).as_list() {
            Some(items) => items.iter().map(|item| (item.clone(), 1)).collect(),
            None if sequence.is_null() => vec![(Value::Null, 1)],
            // The first number stands for all.
            None => vec![(number("start").unwrap_or(0).into(), length.unwrap_or(1))],
        };
        for (item, count) in rounds.into_iter().filter(|(_, count)| *count > 0).take(MOST_CALLS + 1) {
            let lookup = |name: &str| match name.split_once('.') {
                Some(("item", key)) => item.get(key).map(printed),
                None if name == "item" && !item.is_null() => Some(printed(&item)),
                _ => None,
            };
            let step = BRACKETS.fill(&without(step, &["withItems", "withParam"]), &lookup);
            let runs = truth(step["when"].str());
            if (sequence.is_null() && runs == Some(false)) || self.calls > MOST_CALLS {
                continue;
            }
            let exit = step.get("onExit").map(|name| map! { "template" => name });
            for call in [&step].into_iter().chain(step["hooks"].entries().iter().map(|(_, hook)| hook)).chain(&exit) {
                let outer = self.is_conditional;
                self.is_conditional |= runs != Some(true) || call.has("expression");
                if let Err(finding) = self.call(caller, call, at, copies.saturating_mul(count)) {
                    self.findings.push(*finding);
                }
                self.is_conditional = outer;
            }
        }
    }

    fn call(&mut self, caller: &Template, call: &Value, at: &str, copies: i64) -> Followed<()> {
        self.calls += 1;
        if self.calls > MOST_CALLS || self.open.len() > DEEPEST {
            return Err(depends_on(
                field("/spec"),
                format!("more than {MOST_CALLS} steps, or {DEEPEST} levels of them"),
            ));
        }
        let mut template = self.find(caller, call, at)?;
        let (entry, workflow) = ((template.place(""), call["arguments"]["parameters"].clone()), self.workflow);
        // A template that calls itself brings no new sort of pod, once its arguments have been seen to change.
        if self.open.contains(&entry) || self.open.iter().filter(|(place, _)| *place == entry.0).count() > 1 {
            return Ok(());
        }
        let mut own = vec![("pod.name".to_owned(), workflow.object.name().to_owned()), ("retries".into(), "0".into())];
        for input in template.value["inputs"]["parameters"].items() {
            let name = input["name"].str();
            let argument = item(&entry.1, name).map_or(Value::null(), |(_, argument)| argument);
            match [&argument["value"], &argument["default"], &input["value"], &input["default"]]
                .into_iter()
                .find(|it| !it.is_null())
            {
                _ if argument.has("valueFrom") => {}
                Some(value) => own.push((format!("inputs.parameters.{name}"), printed(&filled(workflow, value, &own)))),
                None if input.has("valueFrom") => {}
                None => return Err(refusal(caller.place(at), format!("inputs.parameters.{name} was not supplied"))),
            }
        }
        check_inputs(&template)?;
        let other_sorts = Vec::from_iter(SORTS.into_iter().filter(|sort| !template.value.has(sort)));
        let defaults = without(&workflow.spec["templateDefaults"], &other_sorts);
        template.value = filled(workflow, &merged(&defaults, &template.value), &own);
        let value = template.value.clone();
        match SORTS.into_iter().find(|sort| value.has(sort)) {
            Some("dag" | "steps") => {
                check_names(&template)?;
                let tasks = value["dag"]["tasks"]
                    .items()
                    .iter()
                    .enumerate()
                    .map(|(index, it)| (format!("/dag/tasks/{index}"), it));
                let groups = value["steps"].items().iter().enumerate();
                let steps = groups.flat_map(|(group, steps)| {
                    steps.items().iter().enumerate().map(move |(index, it)| (format!("/steps/{group}/{index}"), it))
                });
                self.open.push(entry);
                tasks.chain(steps).for_each(|(at, step)| self.step(&template, step, &at, copies));
                self.open.pop();
                Ok(())
            }
            Some("suspend") => Ok(()),
            Some("http" | "plugin") => {
                Err(depends_on(template.place(""), "Argo's agent, which podfate does not follow"))
            }
            Some(sort) => {
                let (object, origins) = pod::of(workflow, (&template, sort), &caller.value, (self.claims, &own))?;
                let is_daemon = value["daemon"].is_true();
                let child = Child {
                    origins,
                    min_available: (!is_daemon).then_some(1),
                    ..Child::of_operator(object, CREATOR, "/spec")
                };
                self.add(child, copies)?;
                pod::resource(workflow, &template)?.map_or(Ok(()), |child| self.add(child, 1))
            }
            None => {
                let why = "template type unspecified. choose one of: container, containerSet, steps, script, resource, dag, suspend";
                Err(refusal(template.place(""), why))
            }
        }
    }

    /// The template that `call` names. A name counts in the object that holds the caller.
    fn find(&self, caller: &Template, call: &Value, at: &str) -> Followed<Template> {
        let workflow = self.workflow;
        if let Some(inline) = call.get("inline") {
            return Ok(Template {
                value: inline.clone(),
                path: caller.path.clone().join(&at.into()).key("inline"),
                ..caller.clone()
            });
        }
        let (holders, name) = match call.get("templateRef") {
            Some(it) => (
                vec![Some(referred(workflow.cluster, workflow.object.namespace(), it, caller.place(at))?)],
                &it["template"],
            ),
            None if caller.holder.is_some() => (vec![caller.holder.clone()], &call["template"]),
            None => (vec![None, workflow.base.clone()], &call["template"]),
        };
        let name = name.str();
        let found = holders.into_iter().find_map(|holder| {
            let (index, value) = item(&holder.as_ref().unwrap_or(workflow.object)["spec"]["templates"], name)?;
            Some(Template { value: value.clone(), path: Pointer::new("/spec/templates").index(index), holder })
        });
        let by_default = || {
            Some(Template {
                value: item(&workflow.spec["templates"], name)?.1.clone(),
                holder: None,
                path: "/spec".into(),
            })
        };
        found.or_else(|| by_default().filter(|_| !call.has("templateRef"))).ok_or_else(|| match name.contains("{{") {
            true => depends_on(caller.place(at), "a template whose name is known only in the run"),
            false => refusal(caller.place(at), format!("template name '{name}' undefined")),
        })
    }

    fn add(&mut self, child: Child, copies: i64) -> Followed<()> {
        let mut shape = child.object.clone();
        podfate_data::pod::each_container_mut(shape.entry("spec"), |container| {
            let sources: Value = container["env"].items().iter().filter(|variable| variable.has("valueFrom")).collect();
            *container = merged(&without(container, &["args", "command", "env"]), &map! { "env" => sources });
        });
        let is_full = self.sorts.len() >= MOST_SORTS;
        let is_conditional = self.is_conditional;
        match self.sorts.iter_mut().find(|(known, _)| *known == shape) {
            Some((_, known)) => {
                known.is_conditional &= is_conditional;
                if child.object["kind"] == "Pod" {
                    known.count = known.count.saturating_add(copies);
                }
            }
            None if is_full => {
                return Err(depends_on(field("/spec"), format!("more than {MOST_SORTS} sorts of steps")));
            }
            None => self.sorts.push((shape, Child { count: copies, is_conditional, ..child })),
        }
        Ok(())
    }
}

/// The names of a template's steps or tasks, and those that the tasks depend on (workflow/validate).
fn check_names(template: &Template) -> Followed<()> {
    let (value, tasks) = (&template.value, &template.value["dag"]["tasks"]);
    let mut seen = BTreeSet::new();
    for step in value["steps"].items().iter().flat_map(Value::items).chain(tasks.items()) {
        let name = step["name"].str();
        let is_valid = name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let why = if !is_valid {
            format!("name '{name}' is invalid: name must consist of alpha-numeric characters or '-'")
        } else if !seen.insert(name) {
            format!("name '{name}' is not unique")
        } else if let Some(other) = step["dependencies"].strs().find(|other| item(tasks, other).is_none()) {
            format!("dependency '{other}' not defined")
        } else {
            continue;
        };
        return Err(refusal(template.place(if tasks.is_null() { "/steps" } else { "/dag/tasks" }), why));
    }
    Ok(())
}

/// A template that makes a pod may use only the parameters that it declares.
fn check_inputs(template: &Template) -> Followed<()> {
    let (value, undeclared) = (&template.value, OnceCell::new());
    BRACKETS.fill(&only(value, &["container", "containerSet", "script"]), &|variable| {
        let name = variable.strip_prefix("inputs.parameters.")?;
        item(&value["inputs"]["parameters"], name)
            .is_none()
            .then(|| undeclared.get_or_init(|| variable.to_owned()).clone())
    });
    undeclared
        .get()
        .map_or(Ok(()), |name| Err(refusal(template.place(""), format!("failed to resolve {{{{{name}}}}}"))))
}

/// What a `when` is before the run. Only a comparison of two plain words is read.
fn truth(condition: &str) -> Option<bool> {
    fn word(text: &str) -> Option<&str> {
        let word = text.trim().trim_matches(['\'', '"']);
        // Numbers compare by their value.
        Some(word).filter(|word| word.chars().all(|c| c.is_ascii_alphabetic() || c == '_'))
    }
    let sides = |operator: &str| condition.split_once(operator).and_then(|(left, right)| word(left).zip(word(right)));
    match condition.trim() {
        "" | "true" => Some(true),
        "false" => Some(false),
        _ => sides("==").map(|(a, b)| a == b).or_else(|| sides("!=").map(|(a, b)| a != b)),
    }
}
