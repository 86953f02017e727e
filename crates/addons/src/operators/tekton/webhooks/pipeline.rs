//! The checks of a pipeline (pipeline_validation.go and matrix_types.go).

use std::collections::BTreeMap;

use podfate_data::Value;
use podfate_data::go::Quoted;
use podfate_registry::names::Syntax;

use super::params::{Declared, Slot, declared_type, texts, variables};
use super::task::is_artifact;
use super::{BOTH, Check};
use crate::config_maps::TEKTON_DEFAULTS;
use crate::operators::lists::{each, repeats, stuck};
use crate::operators::overlay::item;

const ROOTS: [&str; 6] = ["context", "finally", "params", "results", "tasks", "workspaces"];

/// Whether a reference or an embedded task is one for another controller.
pub(super) fn is_custom(task: &Value) -> bool {
    !task["apiVersion"].is_empty() || !matches!(task["kind"].str(), "" | "Task")
}

/// The variables that are nothing but names, with an index at most. Any other is left to a shell.
pub(super) fn expressions(text: &str) -> impl Iterator<Item = &str> {
    variables(text).filter(|variable| {
        let (names, index) = variable.strip_suffix(']').and_then(|it| it.rsplit_once('[')).unwrap_or((variable, "*"));
        let is_index = index == "*" || index.parse::<u64>().is_ok();
        is_index && !names.is_empty() && names.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
    })
}

/// The list, the task and the result that an expression names.
pub(super) fn result_in(expression: &str) -> Option<(&str, &str, &str)> {
    match Vec::from_iter(expression.split('.'))[..] {
        [list @ ("finally" | "tasks"), task, "results", name]
        | [list @ ("finally" | "tasks"), task, "results", name, _] => Some((list, task, name.split('[').next()?)),
        _ => None,
    }
}

/// The parameters of a task's matrix.
fn of_matrix<'a>(at: &str, task: &'a Value) -> Vec<(String, &'a Value)> {
    let (at, matrix) = (format!("{at}.matrix"), &task["matrix"]);
    let included = each(&at, matrix, "include").into_iter().flat_map(|(at, entry)| each(&at, entry, "params"));
    each(&at, matrix, "params").into_iter().chain(included).collect()
}

/// The texts in a task's parameters, matrix and conditions.
fn inputs<'a>(at: &str, task: &'a Value) -> Vec<(String, &'a str, Slot)> {
    let mut all = Vec::new();
    for (at, param) in each(at, task, "params").into_iter().chain(of_matrix(at, task)) {
        all.extend(texts(&param["value"]).into_iter().map(|(text, slot)| (format!("{at}.value"), text, slot)));
    }
    for (at, test) in each(at, task, "when") {
        all.push((format!("{at}.input"), test["input"].str(), Slot::Plain));
        all.extend(test["values"].strs().map(|text| (format!("{at}.values"), text, Slot::Item)));
    }
    all
}

/// The tasks that a task waits for, each with the field that says so.
fn awaited<'a>(at: &str, task: &'a Value) -> Vec<(String, &'a str)> {
    let mut all = Vec::from_iter(inputs(at, task).into_iter().map(|(field, text, _)| (field, text)));
    for list in ["sidecars", "steps"] {
        for (at, step) in each(&format!("{at}.taskSpec"), &task["taskSpec"], list) {
            let own = ["image", "script", "workingDir"].map(|field| step[field].str());
            let values = step["env"].items().iter().map(|variable| variable["value"].str());
            let texts = own.into_iter().chain(step["args"].strs()).chain(step["command"].strs()).chain(values);
            all.extend(texts.map(|text| (at.clone(), text)));
        }
    }
    let by_result = all.into_iter().flat_map(|(field, text)| {
        expressions(text).filter_map(result_in).map(move |(_, other, _)| (field.clone(), other))
    });
    task["runAfter"].strs().map(|other| (format!("{at}.runAfter"), other)).chain(by_result).collect()
}

impl Check<'_, '_> {
    /// What holds for a pipeline wherever it stands.
    pub(super) fn pipeline(&mut self, at: &str, spec: &Value) {
        self.refuse_if(spec.entries().iter().all(|(_, it)| it.is_empty()), at, "expected at least one, got none");
        self.declarations(at, spec);
        let (tasks, last) = (each(at, spec, "tasks"), each(at, spec, "finally"));
        let message = format!("invalid value: spec.tasks is empty but spec.finally has {} tasks", last.len());
        self.refuse_if(tasks.is_empty() && !last.is_empty(), &format!("{at}.finally"), message);
        for (at, _) in repeats([tasks.clone(), last.clone()].concat(), "name") {
            self.refuse(&format!("{at}.name"), BOTH);
        }
        for (members, is_final) in [(&tasks, false), (&last, true)] {
            for (at, task) in members {
                self.member(at, task);
                self.matrix(at, task);
                for (field, text, _) in inputs(at, task) {
                    expressions(text).for_each(|it| self.expression((&field, it), spec, is_final));
                }
            }
        }
        for (at, task) in last.iter().filter(|(_, task)| !task["runAfter"].is_empty()) {
            let why = format!("final task {} has runAfter specified", task["name"].str());
            self.refuse(
                &format!("{at}.runAfter"),
                format!("invalid value: no runAfter allowed under spec.finally, {why}"),
            );
        }
        // Tekton looks at the variables of the context in the last task of each list alone.
        for (at, task) in tasks.last().into_iter().chain(last.last()) {
            for (field, text, _) in inputs(at, task).iter().filter(|(field, ..)| field.ends_with(".value")) {
                self.known((field, text), "context.pipelineRun", &|name| matches!(name, "name" | "namespace" | "uid"));
                self.known((field, text), "context.pipeline", &|name| name == "name");
                self.known((field, text), "context.pipelineTask", &|name| name == "retries");
            }
        }
        for (index, (at, workspace)) in each(at, spec, "workspaces").into_iter().enumerate() {
            self.refuse_if(
                workspace["name"].is_empty(),
                &at,
                format!("invalid value: workspace {index} has empty name"),
            );
        }
        for (at, workspace) in repeats(each(at, spec, "workspaces"), "name") {
            self.refuse(
                &at,
                format!("invalid value: workspace with name {} appears more than once", workspace["name"]),
            );
        }
        self.order(at, &tasks);
        self.pipeline_results(at, spec);
    }

    /// A Pipeline that stands alone must declare the parameters and workspaces that it uses.
    pub(super) fn whole_pipeline(&mut self, spec: &Value) {
        for (at, task) in ["tasks", "finally"].into_iter().flat_map(|list| each("spec", spec, list)) {
            self.member_uses(&at, task, &Declared::of(spec));
            if let Some(embedded) = task.get("taskSpec") {
                let mut declared = Declared::of(spec);
                declared.0.extend(Declared::of(embedded).0);
                self.task_uses(&format!("{at}.taskSpec"), embedded, &declared);
            }
            for (at, binding) in repeats(each(&at, task, "workspaces"), "name") {
                self.refuse(&at, format!("workspace name {} must be unique", binding["name"]));
            }
            for (at, binding) in each(&at, task, "workspaces") {
                let name = if binding["workspace"].is_empty() { &binding["name"] } else { &binding["workspace"] };
                let why = format!("expects workspace with name {name} but none exists in pipeline spec");
                let message = format!("invalid value: pipeline task {} {why}", task["name"]);
                self.refuse_if(item(&spec["workspaces"], name.str()).is_none(), &at, message);
            }
        }
    }

    /// A task's inputs may use only the parameters that are `declared`.
    pub(super) fn member_uses(&mut self, at: &str, task: &Value, declared: &Declared) {
        for (field, text, slot) in inputs(at, task) {
            // A matrix's parameter that is no list is filled in the run.
            if slot != Slot::Value || !field.contains(".matrix.params") {
                self.uses((&field, text, slot), declared, true);
            }
        }
    }

    fn member(&mut self, at: &str, task: &Value) {
        let name = task["name"].str();
        self.refuse_if(
            !Syntax::DnsLabel.accepts(name),
            &format!("{at}.name"),
            format!("invalid value {}", Quoted(name)),
        );
        self.conditions(at, task);
        self.on_error(at, task);
        self.duration(&format!("{at}.timeout"), &task["timeout"]);
        if matches!(task["onError"].str(), "continue" | "stopAndFail") {
            self.needs_level("beta", &format!("{at}.onError"), "OnError");
        }
        self.refuse_if(
            task["onError"] == "continue" && task["retries"].int() > 0,
            &format!("{at}.onError"),
            "PipelineTask OnError cannot be set to \"continue\" when Retries is greater than 0",
        );
        self.once_each(at, task);
        if task.has("pipelineRef") || task.has("pipelineSpec") {
            return;
        }
        if let Some(embedded) = self.embedded(at, task, "task", "pipeline") {
            for field in ["apiVersion", "kind"].into_iter().filter(|it| !embedded[*it].is_empty()) {
                let message = format!("taskSpec.{field} cannot be specified when using taskSpec.steps");
                self.refuse_if(!embedded["steps"].is_empty(), &format!("{at}.taskSpec.{field}"), message);
            }
            if !is_custom(embedded) {
                self.task(&format!("{at}.taskSpec"), embedded);
            }
        }
        for (field, noun) in
            [("taskRef", "ref"), ("taskSpec", "spec")].into_iter().filter(|(it, _)| is_custom(&task[*it]))
        {
            for part in ["apiVersion", "kind"].into_iter().filter(|part| task[field][*part].is_empty()) {
                self.refuse(
                    &format!("{at}.{field}.{part}"),
                    format!("invalid value: custom task {noun} must specify {part}"),
                );
            }
            let version = &task[field]["apiVersion"];
            let parts = Vec::from_iter(version.str().split('/'));
            self.refuse_if(
                !version.is_empty() && (parts.len() != 2 || parts.contains(&"")),
                &format!("{at}.{field}.apiVersion"),
                format!("invalid value: invalid apiVersion format {version}, must be in the format \"group/version\""),
            );
        }
    }

    fn once_each(&mut self, at: &str, holder: &Value) {
        for (at, param) in repeats(each(at, holder, "params"), "name") {
            let message = format!("parameter names must be unique, the parameter {} is also defined at", param["name"]);
            self.refuse(&format!("{at}.name"), message);
        }
    }

    fn matrix(&mut self, at: &str, task: &Value) {
        const KEY: &str = "default-max-matrix-combinations-count";
        let (matrix, field) = (&task["matrix"], format!("{at}.matrix"));
        let (axes, included) = (&matrix["params"], each(&field, matrix, "include"));
        if axes.is_empty() && included.is_empty() {
            return;
        }
        self.needs_level("beta", &field, "matrix");
        self.once_each(&field, matrix);
        included.iter().for_each(|(at, entry)| self.once_each(at, entry));
        for (at, param) in of_matrix(at, task) {
            self.refuse_if(item(&task["params"], param["name"].str()).is_some(), &at, BOTH);
        }
        let new_in = |entry: &Value| {
            let on_axes = entry["params"].items().iter().filter_map(|param| {
                Some(item(axes, param["name"].str())?.1["value"].items().contains(&param["value"]))
            });
            on_axes.take_while(|is_known| !is_known).count()
        };
        let crossed = axes.items().iter().map(|axis| axis["value"].items().len().max(1)).reduce(usize::saturating_mul);
        let added: usize = included.iter().map(|(_, entry)| new_in(entry)).sum();
        let count = crossed.map_or(included.len(), |count| count.saturating_add(added));
        let most = self.setting(&TEKTON_DEFAULTS, KEY).map(|text| text.parse::<usize>().unwrap_or(256));
        if let Some(most) = most.filter(|most| count > *most) {
            self.refuse_by((&TEKTON_DEFAULTS, KEY), &field, format!("expected 0 <= {count} <= {most}"));
        }
    }

    /// One expression in the inputs of a task of `spec`.
    fn expression(&mut self, (field, expression): (&str, &str), spec: &Value, is_final: bool) {
        let (root, rest) = expression.split_once('.').unwrap_or((expression, ""));
        if !ROOTS.contains(&root) {
            let rule = "must start with a valid prefix: params, tasks, finally, context, workspaces, or results; if you \
                        meant a shell variable, use ${VAR} instead";
            return self
                .refuse(field, format!("invalid value: invalid variable reference \"$({expression})\", {rule}"));
        }
        if is_artifact(expression) {
            self.needs_flag("enable-artifacts", field, "artifacts feature.");
        }
        if let Some((_, other, result)) = result_in(expression) {
            let opening = "invalid value: invalid task result reference, final task has task result reference from a";
            match item(&spec["tasks"], other) {
                Some((_, source))
                    if !is_final
                        && field.ends_with(".value")
                        && !field.contains(".matrix.")
                        && !of_matrix("", source).is_empty() =>
                {
                    self.of_matrixed((field, expression), &source["taskSpec"], result);
                }
                None if is_final && item(&spec["finally"], other).is_some() => {
                    self.refuse(field, format!("{opening} final task {other}"));
                }
                None if is_final => {
                    self.refuse(field, format!("{opening} task {other} which is not defined in the pipeline"))
                }
                _ => {}
            }
        } else if root == "tasks" && [".reason", ".status"].iter().any(|end| expression.ends_with(end)) {
            let other = rest.rsplit_once('.').map(|(other, _)| other);
            if !is_final {
                let what = "execution status of any other pipeline task or aggregate status of tasks";
                self.refuse(field, format!("invalid value: pipeline tasks can not refer to {what}"));
            } else if let Some(other) = other.filter(|other| item(&spec["tasks"], other).is_none()) {
                self.refuse(field, format!("invalid value: pipeline task {other} is not defined in the pipeline"));
            }
        }
    }

    /// The `result` of a task with a matrix is a string from each of its runs.
    fn of_matrixed(&mut self, (field, expression): (&str, &str), source: &Value, result: &str) {
        let rule = "A matrixed pipelineTask can only be consumed in aggregate using [*] notation";
        self.refuse_if(!expression.ends_with("[*]"), field, format!("{rule}, but is currently set to {expression}"));
        let own = item(&source["results"], result).map_or("string", |(_, declared)| declared_type(declared));
        let rule = "Matrixed PipelineTasks emitting results must have an underlying type string";
        let message = format!("invalid value: {rule}, but result {result} has type {own} in pipelineTask");
        self.refuse_if(own != "string", field, message);
    }

    /// `dag.Build`.
    fn order(&mut self, at: &str, tasks: &[(String, &Value)]) {
        let mut graph = BTreeMap::from_iter(tasks.iter().map(|(_, task)| (task["name"].str(), Vec::new())));
        for (at, task) in tasks {
            let name = task["name"].str();
            for (field, other) in awaited(at, task) {
                if graph.contains_key(other) {
                    graph.entry(name).or_default().push(other);
                } else {
                    let why = format!("task {name} depends on {other} but {other} wasn't present in Pipeline");
                    self.refuse(&field, format!("invalid value: couldn't add link between {name} and {other}: {why}"));
                }
            }
        }
        if let Some((name, others)) = stuck(Vec::from_iter(graph)).first() {
            let others = Vec::from_iter(others.iter().map(|other| Quoted(other).to_string())).join(", ");
            let message = format!("invalid value: cycle detected; task {} depends on {others}", Quoted(name));
            self.refuse(&format!("{at}.tasks"), message);
        }
    }

    fn pipeline_results(&mut self, at: &str, spec: &Value) {
        for (at, result) in each(at, spec, "results") {
            let (value, field) = (&result["value"], format!("{at}.value"));
            let found = Vec::from_iter(texts(value).into_iter().flat_map(|(text, _)| expressions(text)));
            if found.iter().all(|expression| result_in(expression).is_none()) {
                let what = if found.is_empty() { "no expressions were" } else { "an invalid expressions was" };
                let rule = "expected pipeline results to be task result expressions";
                self.refuse(&field, format!("invalid value: {rule} but {what} found"));
                continue;
            }
            // A text is cut at each `$`, and every piece must start with a result.
            let is_result = |piece: &str| {
                let inner = piece.strip_prefix('(').map(|inner| inner.strip_suffix(')').unwrap_or(inner));
                inner.and_then(result_in).is_some_and(|(list, task, _)| item(&spec[list], task).is_some())
            };
            let is_known = value.str().split('$').filter(|piece| !piece.is_empty()).all(is_result);
            self.refuse_if(!is_known, &field, "invalid value: referencing a nonexistent task");
        }
    }
}
