//! The checks of runs (taskrun_validation.go, pipelinerun_validation.go and workspace_validation.go).

use podfate_admission::webhook::typed::first_difference;
use podfate_cluster::redaction;
use podfate_data::{Value, pod};
use podfate_jmespath::go_duration;

use super::params::{Declared, texts};
use super::pipeline::{expressions, result_in};
use super::{BOTH, Check, MISSING};
use crate::config_maps::TEKTON_DEFAULTS;
use crate::operators::lists::each;
use crate::operators::overlay::{only, without};

/// The sources of a workspace, each with the field that it must have.
const SOURCES: [(&str, &str); 7] = [
    ("configMap", "name"),
    ("csi", "driver"),
    ("emptyDir", ""),
    ("persistentVolumeClaim", "claimName"),
    ("projected", "sources"),
    ("secret", "secretName"),
    ("volumeClaimTemplate", ""),
];
const DEFAULT_TIMEOUT: &str = "default-timeout-minutes";
const MINUTE: i64 = 60_000_000_000;

impl Check<'_, '_> {
    pub(super) fn task_run(&mut self, run: &Value) {
        let spec = &run["spec"];
        self.run(run, &["TaskRunCancelled", "TaskRunPending"]);
        self.of_one_task("spec", spec);
        if let Some(task) = self.embedded("spec", spec, "task", "taskrun") {
            self.task("spec.taskSpec", task);
            // A PipelineRun has filled in the arrays and objects of its own.
            if pod::controller_of(run).is_none_or(|owner| owner["kind"] != "PipelineRun") {
                let declared = Declared::default().passing(spec).declaring(task);
                self.names("spec.taskSpec", &declared);
                self.task_uses("spec.taskSpec", task, &declared);
            }
        }
        let (retries, note) = (spec["retries"].int(), spec["statusMessage"].str());
        self.refuse_if(retries < 0, "spec.retries", format!("invalid value: {retries} should be >= 0"));
        self.refuse_if(
            spec["status"].is_empty() && !note.is_empty(),
            "spec.statusMessage",
            format!(
                "invalid value: statusMessage should not be set if status is not set, but it is currently set to {note}"
            ),
        );
    }

    pub(super) fn pipeline_run(&mut self, run: &Value) {
        let spec = &run["spec"];
        self.run(run, &["Cancelled", "CancelledRunFinally", "StoppedRunFinally", "PipelineRunPending"]);
        self.variables_of("spec.taskRunTemplate.podTemplate", &spec["taskRunTemplate"]["podTemplate"]);
        self.variables_of("spec.podTemplate", &spec["podTemplate"]);
        each("spec", spec, "taskRunSpecs").iter().for_each(|(at, own)| self.of_one_task(at, own));
        self.timeouts(spec);
        for (at, param) in each("spec", spec, "params") {
            let all = texts(&param["value"]).into_iter().flat_map(|(text, _)| expressions(text));
            let results = Vec::from_iter(all.filter(|it| result_in(it).is_some())).join(" ");
            let message =
                format!("invalid value: cannot use result expressions in [{results}] as PipelineRun parameter values");
            self.refuse_if(!results.is_empty(), &format!("{at}.value"), message);
        }
        let Some(pipeline) = self.embedded("spec", spec, "pipeline", "pipelinerun") else { return };
        self.pipeline("spec.pipelineSpec", pipeline);
        // Each task may use what any of them is given or declares.
        let tasks = each("spec.pipelineSpec", pipeline, "tasks");
        let own = Declared::default().passing(spec).declaring(pipeline);
        let declared = tasks.iter().fold(own, |all, &(_, task)| all.passing(task).declaring(&task["taskSpec"]));
        for (at, task) in &tasks {
            self.member_uses(at, task, &declared);
            if task["taskSpec"].has("steps") {
                self.names("spec", &declared);
                self.task_uses(&format!("{at}.taskSpec"), &task["taskSpec"], &declared);
            }
        }
    }

    /// What both kinds of run have.
    fn run(&mut self, run: &Value, states: &[&str]) {
        let (spec, state) = (&run["spec"], run["spec"]["status"].str());
        if let Some((last, others)) = states.split_last().filter(|_| !state.is_empty() && !states.contains(&state)) {
            self.refuse("spec.status", format!("invalid value: {state} should be {} or {last}", others.join(", ")));
        }
        self.unique("spec", spec, "params");
        self.unique("spec", spec, "workspaces");
        for (at, binding) in each("spec", spec, "workspaces") {
            match Vec::from_iter(SOURCES.into_iter().filter(|(source, _)| binding.has(source)))[..] {
                [] => self.refuse(&at, "expected exactly one, got neither"),
                [(_, "")] => {}
                [(source, field)] => {
                    self.refuse_if(binding[source][field].is_empty(), &format!("{at}.{source}.{field}"), MISSING);
                }
                _ => self.refuse(&at, BOTH),
            }
        }
        if let Some(old) = self.review.old {
            self.update(run, old);
        }
    }

    /// Nothing but the status may change.
    fn update(&mut self, run: &Value, old: &Value) {
        let (kind, spec) = (run["kind"].str(), &run["spec"]);
        let former = redaction::filled(&old["spec"], spec);
        let is_late = old["status"].has("startTime") && spec["status"].str().ends_with("Pending");
        self.refuse_if(is_late, "spec.status", format!("invalid value: {kind} cannot be Pending after it is started"));
        let fixed = |spec: &Value| {
            let is_defaulted = !former.has("serviceAccountName");
            without(spec, &["status", "statusMessage", if is_defaulted { "serviceAccountName" } else { "" }])
        };
        let undefaulted = |spec: &Value| only(spec, &["params", "workspaces"]);
        if let Some(path) = first_difference(&undefaulted(spec), &undefaulted(&former)) {
            let allowed = if kind == "TaskRun" { "status and statusMessage" } else { "status" };
            let message = format!("invalid value: Once the {kind} has started, only {allowed} updates are allowed");
            self.refuse(&format!("spec.{}", path.to_field_path()), message);
        } else if first_difference(&fixed(spec), &fixed(&former)).is_some() {
            let what = "whether this differs from the stored run by more than defaults, which it may not";
            self.review.depends_on("spec", "Tekton", what);
        }
    }

    /// What a TaskRun has, and a PipelineRun may have for each task.
    fn of_one_task(&mut self, at: &str, spec: &Value) {
        for field in ["computeResources", "sidecarSpecs", "stepSpecs"].into_iter().filter(|it| !spec[*it].is_empty()) {
            self.needs_level("beta", &format!("{at}.{field}"), field);
        }
        for list in ["sidecarOverrides", "sidecarSpecs", "stepOverrides", "stepSpecs"] {
            self.unique(at, spec, list);
            for (at, own) in each(at, spec, list) {
                self.refuse_if(own["name"].is_empty(), &format!("{at}.name"), MISSING);
                let has_resources = !own["computeResources"].is_empty() || !own["resources"].is_empty();
                self.refuse_if(list.starts_with("step") && has_resources && spec.has("computeResources"), &at, BOTH);
            }
        }
        self.variables_of(&format!("{at}.podTemplate"), &spec["podTemplate"]);
        self.timeout(&format!("{at}.timeout"), &spec["timeout"]);
    }

    fn variables_of(&mut self, at: &str, template: &Value) {
        if template["env"].is_empty() {
            return;
        }
        let read = TEKTON_DEFAULTS.read(self.review.cluster);
        let forbidden = match read.and_then(|settings| Ok(settings.text("default-forbidden-env")?.to_owned())) {
            Ok(forbidden) => forbidden,
            Err(gap) => return self.review.add(*gap),
        };
        for (at, variable) in each(at, template, "env") {
            let name = variable["name"].str();
            let is_forbidden = !name.is_empty() && forbidden.split(',').any(|it| it.trim() == name);
            self.refuse_if(
                is_forbidden,
                &at,
                format!("invalid value: PodTemplate cannot update a forbidden env: {name}"),
            );
        }
    }

    fn timeout(&mut self, field: &str, value: &Value) -> Option<i64> {
        let nanos = self.duration(field, value)?;
        self.refuse_if(nanos < 0, field, format!("invalid value: {} should be >= 0", go_duration(nanos)));
        Some(nanos)
    }

    /// Each part must end within the whole. Zero is no limit.
    fn timeouts(&mut self, spec: &Value) {
        let [last, whole, tasks] = ["finally", "pipeline", "tasks"]
            .map(|part| self.timeout(&format!("spec.timeouts.{part}"), &spec["timeouts"][part]));
        let older = self.timeout("spec.timeout", &spec["timeout"]);
        self.refuse_if(older.is_some() && spec.has("timeouts"), "spec.timeouts", "must not set the field(s)");
        let own = each("spec", spec, "taskRunSpecs").into_iter().map(|(at, own)| (format!("{at}.timeout"), own));
        let own = Vec::from_iter(own.filter_map(|(at, own)| Some((self.duration(&at, &own["timeout"])?, at))));
        if own.is_empty() && last.or(tasks).is_none() {
            return;
        }
        let whole = whole.or(older);
        let usual = || {
            Some(self.setting(&TEKTON_DEFAULTS, DEFAULT_TIMEOUT)?.parse::<i64>().unwrap_or(60).saturating_mul(MINUTE))
        };
        let Some(most) = whole.or_else(usual) else { return };
        let mut faults = Vec::new();
        for (part, nanos) in [("tasks", tasks), ("finally", last)] {
            if let Some(nanos) = nanos.filter(|nanos| most != 0 && (*nanos == 0 || *nanos > most)) {
                let shown = go_duration(nanos) + if nanos == 0 { " (no timeout)" } else { "" };
                faults.push((format!("spec.timeouts.{part}"), format!("{shown} should be <= pipeline duration")));
            }
        }
        if let Some((tasks, last)) = tasks.zip(last).filter(|(tasks, last)| tasks.saturating_add(*last) > most) {
            let sum = format!("{} + {}", go_duration(tasks), go_duration(last));
            faults.push(("spec.timeouts.tasks".into(), format!("{sum} should be <= pipeline duration")));
        }
        let (bound, noun) = tasks.map_or((most, "pipeline"), |tasks| (tasks, "pipeline tasks"));
        for (nanos, field) in own.into_iter().filter(|(nanos, _)| bound != 0 && *nanos > bound) {
            faults.push((field, format!("{} should be <= {noun} duration {}", go_duration(nanos), go_duration(bound))));
        }
        for (field, fault) in faults {
            match whole {
                Some(_) => self.refuse(&field, format!("invalid value: {fault}")),
                None => self.refuse_by((&TEKTON_DEFAULTS, DEFAULT_TIMEOUT), &field, format!("invalid value: {fault}")),
            }
        }
    }
}
