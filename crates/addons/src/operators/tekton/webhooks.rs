//! Tekton's webhooks (pkg/apis/pipeline/v1).

use podfate_data::Value;
use podfate_data::go::Quoted;
use podfate_registry::names::Syntax;

use super::{BRACKETS, GROUP};
use crate::config_maps;
use crate::operators::overlay::{item, respell_amounts};
use crate::operators::{Hook, Review, Wording};

const KINDS: &[(&str, &str)] = &[(GROUP, "Pipeline"), (GROUP, "PipelineRun"), (GROUP, "Task"), (GROUP, "TaskRun")];

pub(super) const ALL: &[Hook] = &[
    Hook::defaulting("webhook.pipeline.tekton.dev", "", KINDS, default),
    Hook::validating("validation.webhook.pipeline.tekton.dev", "", KINDS, Wording::Knative, validate).in_part(),
];

fn default(review: &mut Review, object: &mut Value) {
    respell_amounts(object);
    if object["kind"] != "TaskRun" {
        return;
    }
    let read = || {
        let defaults = config_maps::TEKTON_DEFAULTS.read(review.cluster)?;
        Ok::<_, Box<_>>([
            defaults.text("default-service-account")?.to_owned(),
            defaults.text("default-managed-by-label-value")?.to_owned(),
        ])
    };
    match read() {
        Ok([account, manager]) => {
            let or = |given: String, usual: &str| if given.is_empty() { usual.to_owned() } else { given };
            object.entry("spec").set_default("serviceAccountName", or(account, "default"));
            object
                .entry("metadata")
                .entry("labels")
                .set_default("app.kubernetes.io/managed-by", or(manager, "tekton-pipelines"));
        }
        Err(finding) => review.add(*finding),
    }
}

fn refuse(review: &mut Review, field: &str, message: &str) {
    review.refuse(field, format!("{message}: {field}"));
}

fn validate(review: &mut Review, object: &Value) {
    let spec = &object["spec"];
    if object.name().len() > 63 {
        refuse(review, "metadata.name", "Invalid resource name: length must be no more than 63 characters");
    }
    match object["kind"].str() {
        "Task" => {
            task(review, "spec", spec);
            undeclared_params(review, spec);
        }
        "Pipeline" => pipeline(review, "spec", spec),
        "TaskRun" => one_of(review, "spec", spec, "task").into_iter().for_each(|it| task(review, "spec.taskSpec", it)),
        _ => one_of(review, "spec", spec, "pipeline")
            .into_iter()
            .for_each(|it| pipeline(review, "spec.pipelineSpec", it)),
    }
    if spec.has("debug") {
        review.depends_on("spec.debug", "Tekton", "its feature flag enable-api-fields");
    }
    if !spec["computeResources"].is_empty() && spec["stepSpecs"].items().iter().any(|it| it.has("computeResources")) {
        let message = "expected exactly one, got both: spec.computeResources, spec.stepSpecs.resources";
        review.refuse("spec.computeResources", message);
    }
    let is_done = |old: &&Value| old["status"]["conditions"].items().iter().any(|it| it["status"] != "Unknown");
    if let Some(old) = review.old.filter(|old| old["status"].has("startTime") || is_done(old)) {
        let fields = ["params", "pipelineRef", "pipelineSpec", "taskRef", "taskSpec", "workspaces"];
        if fields.iter().any(|field| old["spec"][*field] != spec[*field]) {
            review.depends_on(
                "spec",
                "Tekton",
                "whether this differs from the run that has started, which may not change",
            );
        }
    }
}

/// The embedded task or pipeline of `holder`, which must have that or a reference.
fn one_of<'a>(review: &mut Review, at: &str, holder: &'a Value, noun: &str) -> Option<&'a Value> {
    let embedded = holder.get(&format!("{noun}Spec"));
    if embedded.is_some() == holder.has(&format!("{noun}Ref")) {
        let got = if embedded.is_some() { "both" } else { "neither" };
        review.refuse(at, format!("expected exactly one, got {got}: {at}.{noun}Ref, {at}.{noun}Spec"));
    }
    embedded
}

fn task(review: &mut Review, at: &str, spec: &Value) {
    if spec["steps"].is_empty() {
        refuse(review, &format!("{at}.steps"), "missing field(s)");
    }
    for (index, step) in spec["steps"].items().iter().enumerate() {
        let (name, at) = (step["name"].str(), format!("{at}.steps[{index}]"));
        if !name.is_empty() && item(&spec["steps"], name).is_some_and(|(first, _)| first < index) {
            refuse(review, &format!("{at}.name"), "expected exactly one, got both");
        }
        if !name.is_empty() && !Syntax::DnsLabel.accepts(name) {
            refuse(review, &format!("{at}.name"), &format!("invalid value {}", Quoted(name)));
        }
        let has = |field: &str| !step[field].is_empty() || !spec["stepTemplate"][field].is_empty();
        if !step.has("ref") && !has("image") {
            refuse(review, &format!("{at}.Image"), "missing field(s)");
        }
        if has("script") && has("command") {
            refuse(review, &format!("{at}.script"), "script cannot be used with command");
        }
        for (index, mount) in step["volumeMounts"].items().iter().enumerate() {
            let (name, path) = (mount["name"].str(), mount["mountPath"].str());
            if path.starts_with("/tekton/") && !path.starts_with("/tekton/home") {
                let message = format!(
                    "volumeMount cannot be mounted under /tekton/ (volumeMount {} mounted at {})",
                    Quoted(name),
                    Quoted(path)
                );
                refuse(review, &format!("{at}.volumeMounts[{index}].mountPath"), &message);
            }
        }
    }
}

/// A Task that stands alone may use only the parameters that it declares.
fn undeclared_params(review: &mut Review, spec: &Value) {
    let undeclared = |name: &str| {
        let name = name.strip_prefix("params.")?;
        let stem = name.split(['.', '[']).next().unwrap_or_default();
        (item(&spec["params"], stem).is_none() && item(&spec["params"], name).is_none()).then(String::new)
    };
    for (index, step) in spec["steps"].items().iter().enumerate() {
        for (field, value) in step.entries().iter().filter(|(_, value)| BRACKETS.fill(value, &undeclared) != *value) {
            let text = value.strs().find(|text| BRACKETS.fill_text(text, &undeclared) != *text).unwrap_or(value.str());
            refuse(
                review,
                &format!("spec.steps[{index}].{field}"),
                &format!("non-existent variable in {}", Quoted(text)),
            );
        }
    }
}

fn pipeline(review: &mut Review, at: &str, spec: &Value) {
    for list in ["tasks", "finally"] {
        for (index, given) in spec[list].items().iter().enumerate() {
            let (name, at) = (given["name"].str(), format!("{at}.{list}[{index}]"));
            if !Syntax::DnsLabel.accepts(name) {
                refuse(review, &format!("{at}.name"), &format!("invalid value {}", Quoted(name)));
            }
            if item(&spec[list], name).is_some_and(|(first, _)| first < index) {
                refuse(review, &format!("{at}.name"), "expected exactly one, got both");
            }
            if !given.has("pipelineRef") && !given.has("pipelineSpec") {
                let embedded = one_of(review, &at, given, "task").filter(|it| !it.has("apiVersion"));
                embedded.into_iter().for_each(|it| task(review, &format!("{at}.taskSpec"), it));
            }
            for other in given["runAfter"].strs().filter(|other| item(&spec["tasks"], other).is_none()) {
                let message = format!(
                    "invalid value: couldn't add link between {name} and {other}: task {name} depends on {other} but \
                     {other} wasn't present in Pipeline"
                );
                refuse(review, &format!("{at}.runAfter"), &message);
            }
        }
    }
}
