//! The checks of a task (task_validation.go, container_validation.go and result_validation.go).

use std::collections::BTreeSet;

use podfate_data::Value;
use podfate_data::go::Quoted;
use podfate_jmespath::{clean_path, go_duration};
use podfate_registry::names::Syntax;

use super::params::{Declared, Slot, type_of, variables};
use super::{BOTH, Check, MISSING};
use crate::operators::lists::{each, repeats};
use crate::operators::overlay::{item, merged, only};

/// The texts of a step in which variables are checked.
fn texts<'a>(at: &str, step: &'a Value) -> Vec<(String, &'a str, Slot)> {
    let mut all = Vec::from_iter(
        ["image", "name", "script", "workingDir"]
            .map(|field| (format!("{at}.{field}"), step[field].str(), Slot::Plain)),
    );
    for list in ["args", "command"] {
        all.extend(each(at, step, list).into_iter().map(|(at, item)| (at, item.str(), Slot::Item)));
    }
    for (list, field) in
        [("env", "value"), ("volumeMounts", "mountPath"), ("volumeMounts", "name"), ("volumeMounts", "subPath")]
    {
        all.extend(
            each(at, step, list).into_iter().map(|(at, it)| (format!("{at}.{field}"), it[field].str(), Slot::Plain)),
        );
    }
    all.retain(|(_, text, _)| text.contains("$("));
    all
}

/// Whether a text in `value` has a variable for which `is_wanted` holds.
fn names(value: &Value, is_wanted: fn(&str) -> bool) -> bool {
    variables(value.str()).any(is_wanted)
        || value.items().iter().chain(value.entries().iter().map(|(_, inner)| inner)).any(|it| names(it, is_wanted))
}

pub(super) fn is_artifact(variable: &str) -> bool {
    let is_passed =
        matches!(Vec::from_iter(variable.split('.'))[..], ["steps" | "tasks", _, "inputs" | "outputs", _, ..]);
    is_passed || matches!(variable, "artifacts.path" | "step.artifacts.path")
}

fn is_step_result(variable: &str) -> bool {
    variable.starts_with("steps.") && variable.contains(".results.")
}

fn is_result_name(name: &str) -> bool {
    let is_end = |c: char| c.is_ascii_alphanumeric();
    name.starts_with(is_end) && name.ends_with(is_end) && name.chars().all(|c| is_end(c) || "-._".contains(c))
}

impl Check<'_, '_> {
    /// What holds for a task wherever it stands.
    pub(super) fn task(&mut self, at: &str, spec: &Value) {
        self.refuse_if(spec["steps"].is_empty(), &format!("{at}.steps"), MISSING);
        for (at, volume) in repeats(each(at, spec, "volumes"), "name") {
            self.refuse(&format!("{at}.name"), format!("multiple volumes with same name {}", volume["name"]));
        }
        for (at, _) in repeats(each(at, spec, "steps"), "name") {
            self.refuse(&format!("{at}.name"), BOTH);
        }
        self.workspaces(at, spec);
        self.declarations(at, spec);
        self.results(at, spec);
        let declared = Declared::of(spec);
        self.names(at, &declared);
        for (at, step) in each(at, spec, "steps") {
            // The template does not reach a step that refers to an action.
            self.step(&at, &if step.has("ref") { step.clone() } else { merged(&spec["stepTemplate"], step) });
            for (field, text, slot) in texts(&at, step) {
                self.uses((&field, text, slot), &declared, false);
                self.known((&field, text), "context.taskRun", &|name| matches!(name, "name" | "namespace" | "uid"));
                self.known((&field, text), "context.task", &|name| matches!(name, "name" | "retry-count"));
            }
            let (field, script) = (format!("{at}.script"), step["script"].str());
            self.known((&field, script), "results", &|name| item(&spec["results"], name).is_some());
            if step.has("results") {
                self.known((&field, script), "step.results", &|name| item(&step["results"], name).is_some());
            }
        }
        for (at, sidecar) in each(at, spec, "sidecars") {
            let reserved = "Invalid: cannot use reserved sidecar name tekton-log-results ";
            self.refuse_if(sidecar["name"] == "tekton-log-results", &format!("{at}.name"), reserved);
            self.refuse_if(sidecar["image"].is_empty(), &format!("{at}.image"), MISSING);
            self.one_program(&at, sidecar);
        }
    }

    /// The steps may use only the parameters that are `declared`.
    pub(super) fn task_uses(&mut self, at: &str, spec: &Value, declared: &Declared) {
        self.keyed(at, declared);
        for (at, step) in each(at, spec, "steps") {
            texts(&at, step).iter().for_each(|(field, text, slot)| self.uses((field, text, *slot), declared, true));
            self.known((&format!("{at}.onError"), step["onError"].str()), "params", &|it| declared.0.contains_key(it));
        }
    }

    fn one_program(&mut self, at: &str, container: &Value) {
        let has_both = !container["script"].is_empty() && !container["command"].is_empty();
        self.refuse_if(has_both, &format!("{at}.script"), "script cannot be used with command");
    }

    fn step(&mut self, at: &str, step: &Value) {
        let (name, field) = (step["name"].str(), |field: &str| format!("{at}.{field}"));
        let is_label = name.is_empty() || Syntax::DnsLabel.accepts(name);
        self.refuse_if(!is_label, &field("name"), format!("invalid value {}", Quoted(name)));
        if let Some(reference) = step.get("ref") {
            self.reference(&field("ref"), reference);
            for own in ["args", "command", "env", "image", "results", "script", "volumeMounts", "workingDir"] {
                let word = if own == "workingDir" { "working dir" } else { own };
                self.refuse_if(!step[own].is_empty(), &field(own), format!("{word} cannot be used with Ref"));
            }
        } else {
            self.refuse_if(!step["params"].is_empty(), &field("params"), "params cannot be used without Ref");
            self.refuse_if(step["image"].is_empty(), &field("Image"), MISSING);
            self.one_program(at, step);
        }
        if let Some(nanos) = self.duration(&field("timeout"), &step["timeout"]).filter(|nanos| *nanos < 0) {
            self.refuse(&field("timeout"), format!("invalid value: {}", go_duration(nanos)));
        }
        for (at, mount) in each(at, step, "volumeMounts") {
            let (name, given, path) = (&mount["name"], &mount["mountPath"], clean_path(mount["mountPath"].str()));
            self.refuse_if(
                path.starts_with("/tekton/") && !path.starts_with("/tekton/home"),
                &format!("{at}.mountPath"),
                format!("volumeMount cannot be mounted under /tekton/ (volumeMount {name} mounted at {given})"),
            );
            self.refuse_if(
                name.str().starts_with("tekton-internal-"),
                &format!("{at}.name"),
                format!("volumeMount name {name} cannot start with \"tekton-internal-\""),
            );
        }
        self.on_error(at, step);
        self.conditions(at, step);
        self.results(at, step);
        if step["script"].str().trim().starts_with("#!win") {
            self.needs_level("alpha", &field("script"), "windows script support");
        }
        for stream in ["stderr", "stdout"].into_iter().filter(|stream| step.has(&format!("{stream}Config"))) {
            self.needs_level("alpha", &field(&format!("{stream}Config")), &format!("step {stream} stream support"));
        }
        if names(&only(step, &["args", "command", "env", "script"]), is_artifact) {
            self.needs_flag("enable-artifacts", at, "artifacts feature.");
        }
        for own in ["envFrom", "image", "imagePullPolicy", "script", "volumeDevices", "volumeMounts", "workingDir"] {
            let message = "stepResult substitutions are only allowed in env, command and args. Found usage in";
            self.refuse_if(names(&step[own], is_step_result), &field(own), message);
            let message =
                "stepArtifact substitutions are only allowed in env, command, args and script. Found usage in";
            self.refuse_if(
                own != "script" && names(&step[own], |it| it.starts_with("step") && is_artifact(it)),
                &field(own),
                message,
            );
        }
    }

    fn workspaces(&mut self, at: &str, spec: &Value) {
        for (at, workspace) in repeats(each(at, spec, "workspaces"), "name") {
            self.refuse(&format!("{at}.name"), format!("workspace name {} must be unique", workspace["name"]));
        }
        let mounts =
            spec["steps"].items().iter().chain([&spec["stepTemplate"]]).flat_map(|it| it["volumeMounts"].items());
        let mut taken = BTreeSet::from_iter(mounts.map(|mount| clean_path(mount["mountPath"].str())));
        for (at, workspace) in each(at, spec, "workspaces") {
            let path = match workspace["mountPath"].str() {
                "" => clean_path(&format!("/workspace/{}", workspace["name"].str())),
                given => clean_path(given),
            };
            let message = format!("workspace mount path {} must be unique", Quoted(&path));
            self.refuse_if(!taken.insert(path), &format!("{at}.mountpath"), message);
        }
        for noun in ["sidecar", "step"] {
            for (at, container) in each(at, spec, &format!("{noun}s")) {
                for (at, used) in each(&at, container, "workspaces") {
                    self.needs_level("beta", &at, &format!("{noun} workspaces"));
                    let is_declared = item(&spec["workspaces"], used["name"].str()).is_some();
                    self.refuse_if(
                        !is_declared,
                        &format!("{at}.name"),
                        format!("undefined workspace {}", used["name"]),
                    );
                }
            }
        }
    }

    /// The results of a task or a step.
    fn results(&mut self, at: &str, holder: &Value) {
        for (at, result) in each(at, holder, "results") {
            let (name, own, field) = (result["name"].str(), result["type"].str(), format!("{at}.value"));
            self.refuse_if(!is_result_name(name), &format!("{at}.name"), format!("invalid key name {}", Quoted(name)));
            let is_type = matches!(own, "" | "array" | "object" | "string");
            self.refuse_if(!is_type, &format!("{at}.type"), format!("invalid value: {own}"));
            self.refuse_if(own == "object" && !result.has("properties"), &format!("{at}.properties"), MISSING);
            self.properties(&at, result);
            let value = &result["value"];
            let source = variables(value.str()).find_map(|it| it.strip_prefix("steps.")?.split_once(".results."));
            match source {
                _ if type_of(value) != "string" => {
                    self.refuse(&field, format!("Invalid Type. Wanted string but got: \"{}\"", type_of(value)));
                }
                _ if value.is_empty() => {}
                Some((step, _)) if !Syntax::DnsLabel.accepts(step) => {
                    self.refuse(&field, format!("invalid extracted step name {}", Quoted(step)));
                }
                Some((_, name)) => {
                    self.refuse_if(
                        !is_result_name(name),
                        &field,
                        format!("invalid extracted result name {}", Quoted(name)),
                    );
                }
                None => {
                    let form = "Expected value to look like $(steps.<stepName>.results.<resultName>)";
                    self.refuse(&field, format!("Could not extract step name and result name. {form} but got {value}"));
                }
            }
        }
    }
}
