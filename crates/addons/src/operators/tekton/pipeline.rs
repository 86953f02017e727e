//! The TaskRuns of a PipelineRun (`createTaskRun`, pkg/reconciler/pipelinerun).

use podfate_cluster::{Cluster, NODE, generated};
use podfate_data::{Value, map, resources};
use podfate_workload::child::{owned, set_label};
use podfate_workload::{Child, Reconciled};

use super::{BRACKETS, CREATOR, Definition, assistant};
use crate::config_maps::Followed;
use crate::operators::outcome::{depends_on, field, followed, if_defined};
use crate::operators::overlay::{item, merged, only, without};

/// Each goes through admission, and is placed alone.
const MOST_TASK_RUNS: usize = 64;

pub(super) fn add_task_runs(
    cluster: &Cluster,
    run: &Value,
    pipeline: &Definition,
    workspaces: &Value,
    into: &mut Reconciled,
) -> Followed<()> {
    let mut runs = Vec::new();
    for list in ["tasks", "finally"] {
        for (index, task) in pipeline.spec[list].items().iter().enumerate().filter(|(_, task)| !is_skipped(task)) {
            let at = format!("/{list}/{index}");
            let is_custom = task["taskRef"].has("apiVersion") || task["taskSpec"].has("apiVersion");
            if is_custom || !task.has("taskRef") && !task.has("taskSpec") {
                into.findings.push(*depends_on(pipeline.place(&at), "a custom task or a nested pipeline"));
                continue;
            }
            for (position, params) in combinations(task).into_iter().enumerate() {
                if runs.len() == MOST_TASK_RUNS {
                    return Err(depends_on(pipeline.place(""), format!("more than {MOST_TASK_RUNS} TaskRuns")));
                }
                let object = task_run(run, task, (position, params), workspaces);
                let origins = ["params", "taskRef", "taskSpec"]
                    .map(|it| pipeline.origin(&format!("/spec/{it}"), &format!("{at}/{it}")));
                // A TaskRun waits for room, so each must only fit alone.
                let child = Child {
                    origins: origins.into(),
                    stages: vec![runs.len()],
                    ..Child::of_operator(object, CREATOR, "")
                };
                runs.push(if_defined(cluster, child.taking("/spec/podTemplate", "/spec/taskRunTemplate/podTemplate"))?);
            }
        }
    }
    let assistants = assistant::all(cluster, run, workspaces)?;
    if !assistants.is_empty() {
        into.findings.extend(pinned(cluster, run, &runs).err().map(|gap| *gap));
    }
    into.children.extend(assistants);
    into.children.extend(runs);
    Ok(())
}

/// Whether one of its `when` is false before the run.
fn is_skipped(task: &Value) -> bool {
    task["when"].items().iter().any(|test| {
        let is_in = test["values"].items().contains(&test["input"]);
        BRACKETS.left_in(test).is_none() && test["operator"] == if is_in { "notin" } else { "in" }
    })
}

/// The parameters of each TaskRun of a task. One that its matrix gives only in the run stays a variable.
fn combinations(task: &Value) -> Vec<Vec<Value>> {
    let mut all = vec![task["params"].items().to_vec()];
    for parameter in task["matrix"]["params"].items() {
        let values = parameter["value"].as_list().unwrap_or(std::slice::from_ref(&parameter["value"]));
        let with = |params: &Vec<Value>, value: &Value| {
            [params.clone(), vec![map! { "name" => &parameter["name"], "value" => value }]].concat()
        };
        all = all
            .iter()
            .flat_map(|params| values.iter().map(move |value| with(params, value)))
            .take(MOST_TASK_RUNS + 1)
            .collect();
    }
    for parameter in task["matrix"]["include"].items().iter().flat_map(|it| it["params"].items()) {
        for params in &mut all {
            params.retain(|other| other["name"] != parameter["name"]);
            params.push(map! { "name" => &parameter["name"], "value" => "$(matrix)" });
        }
    }
    all
}

fn task_run(run: &Value, task: &Value, (position, mut params): (usize, Vec<Value>), workspaces: &Value) -> Value {
    let (given, name) = (&run["spec"], task["name"].str());
    let own = given["taskRunSpecs"].items().iter().find(|it| it["pipelineTaskName"] == name).unwrap_or(Value::null());
    let mut spec = only(task, &["taskRef"]);
    // The version v1beta1 has these under other names.
    for (field, older) in [("podTemplate", "taskPodTemplate"), ("serviceAccountName", "taskServiceAccountName")] {
        let layers = [&given[field], &given["taskRunTemplate"][field], &own[older], &own[field]];
        let laid = |all: Value, layer: &Value| match all.as_map() {
            Some(_) => super::pod::over(&all, layer),
            None => merged(&all, layer),
        };
        Some(layers.into_iter().fold(Value::Null, laid))
            .into_iter()
            .filter(|it| !it.is_null())
            .for_each(|it| spec.set(field, it));
    }
    spec = merged(
        &spec,
        &only(own, &["computeResources", "sidecarOverrides", "sidecarSpecs", "stepOverrides", "stepSpecs"]),
    );
    if let Some(embedded) = task.get("taskSpec") {
        spec.set("taskSpec", without(embedded, &["metadata"]));
        // An embedded task sees the run's parameters and workspaces.
        let passed = Vec::from_iter(
            given["params"].items().iter().filter(|it| params.iter().all(|own| own["name"] != it["name"])).cloned(),
        );
        params.extend(passed);
    }
    spec.set("params", params);
    for binding in task["workspaces"].items() {
        let source = item(workspaces, binding["workspace"].as_str().unwrap_or(binding["name"].str()));
        source
            .into_iter()
            .for_each(|(_, source)| spec.entry("workspaces").push(merged(source, &only(binding, &["name"]))));
    }
    if task.has("taskSpec") {
        let text = task["taskSpec"].to_string();
        let is_used = |it: &&Value| {
            text.contains(&format!("$(workspaces.{}.", it["name"].str()))
                && item(&task["workspaces"], it["name"].str()).is_none()
        };
        workspaces.items().iter().filter(is_used).for_each(|workspace| spec.entry("workspaces").push(workspace));
    }
    let layers = [&task["taskSpec"]["metadata"], &run["metadata"], &own["metadata"]];
    let mut metadata = layers.iter().fold(map! {}, |all, layer| merged(&all, &only(layer, &["annotations", "labels"])));
    metadata.get_mut("annotations").map(|it| it.remove("kubectl.kubernetes.io/last-applied-configuration"));
    let mut object = owned(run["apiVersion"].str(), "TaskRun", run, &map! { "metadata" => metadata, "spec" => spec });
    let mut full =
        if task.has("matrix") { format!("{}-{name}-{position}", run.name()) } else { format!("{}-{name}", run.name()) };
    if full.len() > 63 {
        full = format!("{}{}", &full[..full.floor_char_boundary(53)], generated::suffix(&[&full], 10));
    }
    object.entry("metadata").set("name", full);
    set_label(&mut object, "tekton.dev/pipelineRun", run.name());
    set_label(&mut object, "tekton.dev/pipelineTask", name);
    object
}

/// The gap if an affinity assistant ties tasks to a node that it chooses without regard to their needs.
fn pinned(cluster: &Cluster, run: &Value, runs: &[Child]) -> Followed<()> {
    let has_needs = |child: &Child| {
        let pods = followed(&child.object, |into| super::reconcile(cluster, &child.object, into)).children;
        pods.iter().any(|pod| {
            !resources::of_pod(&pod.object["spec"], "requests").is_empty()
                || !resources::of_pod(&pod.object["spec"], "limits").is_empty()
        })
    };
    let has_own_template =
        run["spec"]["taskRunSpecs"].items().iter().any(|it| it.has("podTemplate") || it.has("taskPodTemplate"));
    if cluster.all(&NODE).len() < 2 || !has_own_template && !runs.iter().any(has_needs) {
        return Ok(());
    }
    Err(depends_on(
        field("/spec/workspaces"),
        "the node of Tekton's affinity assistant, which lands without regard to their needs",
    ))
}
