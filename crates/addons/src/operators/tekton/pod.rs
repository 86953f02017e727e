//! The pod of a TaskRun (pkg/pod, and the transformers in pkg/internal).

use podfate_cluster::Cluster;
use podfate_data::{GroupKind, Quantity, Value, map, pod};
use podfate_workload::child::{pod_of, set_label};
use podfate_workload::{Child, Reconciled};

use super::{BRACKETS, CREATOR, Definition, ENTRYPOINT, LOG_RESULTS, SHELL, WORKING_DIR, assistant};
use crate::config_maps::{self, Configuration, Followed};
use crate::operators::outcome::{depends_on, field, refusal};
use crate::operators::overlay::{item, merged, only, without};
use crate::operators::stand_ins;

const LIMIT_RANGE: GroupKind = GroupKind::new("", "LimitRange");
const CONTAINER_FIELDS: [&str; 17] = [
    "args",
    "command",
    "env",
    "envFrom",
    "image",
    "imagePullPolicy",
    "lifecycle",
    "livenessProbe",
    "name",
    "ports",
    "readinessProbe",
    "resources",
    "securityContext",
    "startupProbe",
    "volumeDevices",
    "volumeMounts",
    "workingDir",
];

/// One pod template over another. Only variables and volumes merge (`MergePodTemplateWithDefault`).
pub(super) fn over(base: &Value, own: &Value) -> Value {
    let replaced = own.entries().iter().map(|(key, _)| key.as_str()).filter(|key| !matches!(*key, "env" | "volumes"));
    merged(&without(base, &Vec::from_iter(replaced)), own)
}

/// A step or sidecar with `resources` under the name that a container has for them.
fn renamed(step: &Value) -> Value {
    let mut step = step.clone();
    step.remove("computeResources").into_iter().for_each(|resources| step.set("resources", resources));
    step
}

/// One of `count` equal parts of `amount`.
fn part(resource: &str, amount: Quantity, count: usize) -> Quantity {
    let unit = if matches!(resource, "ephemeral-storage" | "memory") { 1_000_000_000 } else { 1_000_000 };
    Quantity::from_nanos(amount.nanos() / unit / count.max(1) as i128 * unit, amount.format())
}

pub(super) fn add(
    cluster: &Cluster,
    run: &Value,
    task: &Definition,
    workspaces: &Value,
    into: &mut Reconciled,
) -> Followed<()> {
    let (features, defaults) =
        (config_maps::TEKTON_FEATURES.read(cluster)?, config_maps::TEKTON_DEFAULTS.read(cluster)?);
    into.findings.extend([&features, &defaults].into_iter().filter_map(Configuration::assumption));
    let (given, steps) = (&run["spec"], task.spec["steps"].items());
    if let Some(index) = steps.iter().position(|step| step.has("ref")) {
        return Err(depends_on(
            task.place(&format!("/steps/{index}/ref")),
            "a StepAction, which podfate does not follow",
        ));
    }
    if matches!(features.text("coschedule")?, "" | "workspaces") && assistant::claims(workspaces).len() > 1 {
        return Err(refusal(field("/spec/workspaces"), "more than one PersistentVolumeClaim is bound"));
    }
    into.findings.extend(features.departure(&[("enforce-nonfalsifiability", "none")])?);
    if !task.spec["sidecars"].is_empty() {
        into.findings.extend(features.departure(&[("enable-kubernetes-sidecar", "false")])?);
    }
    let mut spec = over(&defaults.document("default-pod-template")?, &given["podTemplate"]);
    let variables = spec.remove("env").unwrap_or_default();
    spec.set("restartPolicy", "Never");
    let account = [given["serviceAccountName"].str(), defaults.text("default-service-account")?, "default"];
    spec.set("serviceAccountName", account.into_iter().find(|name| !name.is_empty()).unwrap_or_default());

    // An optional workspace that is not bound has no path.
    let path_of = |variable: &str| -> Option<String> {
        let name = variable.strip_prefix("workspaces.")?.strip_suffix(".path")?;
        Some(item(workspaces, name).map(|_| workspace_path(&task.spec, name)).unwrap_or_default())
    };
    let mut origins = Vec::new();
    for (list, prefix) in [("steps", "step"), ("sidecars", "sidecar")] {
        let overrides = given.get(&format!("{prefix}Specs")).unwrap_or(&given[format!("{prefix}Overrides").as_str()]);
        let base = if list == "steps" { renamed(&task.spec["stepTemplate"]) } else { Value::Null };
        for (index, step) in task.spec[list].items().iter().enumerate() {
            let own = item(overrides, step["name"].str()).map_or(Value::Null, |(_, own)| renamed(own));
            let mut container = only(&merged(&merged(&base, &renamed(step)), &own), &CONTAINER_FIELDS);
            let name = step["name"]
                .as_str()
                .map_or_else(|| format!("{prefix}-unnamed-{index}"), |name| format!("{prefix}-{name}"));
            container.set("name", name[..name.floor_char_boundary(63)].trim_end_matches('-'));
            if let Some(folder) = container.get_mut("workingDir") {
                *folder = BRACKETS.fill(folder, &path_of);
            }
            stand_ins::folder(&mut container, BRACKETS.0);
            // A step runs under Tekton's entrypoint, and a script from a file.
            if list == "steps" {
                variables.items().iter().for_each(|variable| container.entry("env").push(variable));
                stand_ins::words(&mut container, &["args", "command"]);
            } else if !step["script"].is_empty() {
                stand_ins::words(&mut container, &["command"]);
            }
            let (part, field) =
                (format!("/spec/containers/{}", spec["containers"].items().len()), format!("/{list}/{index}"));
            if run["apiVersion"] == "tekton.dev/v1" {
                origins.push(task.origin(&format!("{part}/resources"), &format!("{field}/computeResources")));
            }
            origins.push(task.origin(&part, &field));
            spec.entry("containers").push(container);
        }
    }
    let whole = &given["computeResources"];
    for step in spec.items_of_mut("containers").iter_mut().take(steps.len()).filter(|_| !whole.is_empty()) {
        let amounts = podfate_data::resources::list(whole.get("requests").unwrap_or(&whole["limits"]));
        step.set("resources", only(whole, &["limits"]));
        amounts
            .iter()
            .for_each(|(name, it)| step.entry("resources").entry("requests").set(name, part(name, *it, steps.len())));
    }
    add_helpers(cluster, &features, &task.spec, &mut spec)?;
    add_volumes(&task.spec, workspaces, &mut spec);
    set_default_resources(&defaults.document("default-container-resource-requirements")?, &mut spec);
    share_default_requests(cluster, run.namespace(), &mut spec, steps.len());

    let mut metadata = only(&run["metadata"], &["annotations", "labels"]);
    if let Some(holder) = &task.holder {
        metadata = merged(&only(&holder["metadata"], &["annotations", "labels"]), &metadata);
    }
    metadata.get_mut("annotations").map(|it| it.remove("kubectl.kubernetes.io/last-applied-configuration"));
    let mut pod = pod_of(run, &map! { "metadata" => metadata, "spec" => spec });
    pod.entry("metadata").remove("generateName");
    pod.entry("metadata").set("name", format!("{}-pod", run.name()));
    set_label(&mut pod, "tekton.dev/taskRun", run.name());
    set_label(&mut pod, "app.kubernetes.io/managed-by", "tekton-pipelines");
    if let Some(path) = BRACKETS.left_in(&pod) {
        return Err(depends_on(task.place(""), format!("{}, which is known only in the run", path.to_field_path())));
    }
    let child = Child { origins, ..Child::of_operator(pod, CREATOR, "") };
    into.children.push(
        child.taking("/spec/serviceAccountName", "/spec/serviceAccountName").taking("/spec", "/spec/podTemplate"),
    );
    Ok(())
}

/// What Tekton's own containers have in common.
pub(super) fn helper(features: &Configuration) -> Followed<Value> {
    let mut helper = map! {};
    if features.text("set-security-context")? == "true" {
        helper.set(
            "securityContext",
            map! {
                "allowPrivilegeEscalation" => false,
                "capabilities" => map! { "drop" => Value::from_iter(["ALL"]) },
                "runAsNonRoot" => true,
                "seccompProfile" => map! { "type" => "RuntimeDefault" },
            },
        );
        if features.text("set-security-context-read-only-root-filesystem")? == "true" {
            helper.entry("securityContext").set("readOnlyRootFilesystem", true);
        }
    }
    Ok(helper)
}

fn add_helpers(cluster: &Cluster, features: &Configuration, task: &Value, spec: &mut Value) -> Followed<()> {
    let mut helper = helper(features)?;
    stand_ins::words(&mut helper, &["args", "command"]);
    let has_script =
        task["steps"].items().iter().chain(task["sidecars"].items()).any(|step| !step["script"].is_empty());
    let is_in_workspace = |path: &str| !path.is_empty() && (!path.starts_with('/') || path.starts_with("/workspace/"));
    let has_folder = spec["containers"].items().iter().any(|step| is_in_workspace(step["workingDir"].str()));
    let logs_results = features.text("results-from")? == "sidecar-logs" && !task["results"].is_empty();
    let helpers = [
        (true, "initContainers", "prepare", ENTRYPOINT),
        (has_script, "initContainers", "place-scripts", SHELL),
        (has_folder, "initContainers", "working-dir-initializer", WORKING_DIR),
        (logs_results, "containers", "sidecar-tekton-log-results", LOG_RESULTS),
    ];
    for (_, list, name, image) in helpers.into_iter().filter(|(is_needed, ..)| *is_needed) {
        spec.entry(list).push(merged(&helper, &map! { "image" => image.of(cluster), "name" => name }));
    }
    Ok(())
}

fn workspace_path(task: &Value, name: &str) -> String {
    let declared = item(&task["workspaces"], name).and_then(|(_, it)| it["mountPath"].as_str());
    declared.map_or_else(|| format!("/workspace/{name}"), String::from)
}

fn add_volumes(task: &Value, workspaces: &Value, spec: &mut Value) {
    task["volumes"].items().iter().for_each(|volume| spec.entry("volumes").push(volume));
    let internal = ["workspace", "home", "results", "steps", "bin"];
    internal.iter().for_each(|name| {
        spec.entry("volumes").push(map! { "emptyDir" => map! {}, "name" => format!("tekton-internal-{name}") })
    });
    for (index, workspace) in workspaces.items().iter().enumerate() {
        let (source, name) = (without(workspace, &["name", "subPath"]), workspace["name"].str());
        // Workspaces on one claim share a volume.
        let is_same = |other: &Value| {
            other.has("persistentVolumeClaim") && other["persistentVolumeClaim"] == source["persistentVolumeClaim"]
        };
        let first = workspaces.items()[..index].iter().position(is_same);
        let volume = format!("ws-{}", first.unwrap_or(index));
        if first.is_none() {
            spec.entry("volumes").push(merged(&source, &map! { "name" => volume.as_str() }));
        }
        let path = workspace_path(task, name);
        for step in spec.items_of_mut("containers").iter_mut().filter(|it| it["name"].str().starts_with("step-")) {
            if step["volumeMounts"].items().iter().all(|mount| mount["mountPath"] != path.as_str()) {
                step.entry("volumeMounts").push(map! { "mountPath" => path.as_str(), "name" => volume.as_str() });
            }
        }
    }
}

/// Gives a container that states no resources those for its name, for a prefix of it, or for all.
fn set_default_resources(defaults: &Value, spec: &mut Value) {
    pod::each_container_mut(spec, |container| {
        let name = container["name"].text();
        let has_prefix = |key: &str| key.strip_prefix("prefix-").is_some_and(|it| name.starts_with(&format!("{it}-")));
        let by_prefix = || defaults.entries().iter().find(|(key, _)| has_prefix(key)).map(|(_, resources)| resources);
        let resources = defaults.get(&name).or_else(by_prefix).or(defaults.get("default"));
        if let Some(resources) = resources.filter(|_| container["resources"].is_empty()) {
            container.set("resources", resources);
        }
    });
}

/// Steps run one after another, so they divide a LimitRange's default request among them.
fn share_default_requests(cluster: &Cluster, namespace: &str, spec: &mut Value, steps: usize) {
    let limits = cluster.list(&LIMIT_RANGE, namespace).iter().flat_map(|range| range["spec"]["limits"].items());
    let limits = Vec::from_iter(limits.filter(|limit| limit["type"] == "Container"));
    for resource in ["cpu", "ephemeral-storage", "memory"] {
        let amounts =
            |field: &'static str| limits.iter().filter_map(move |limit| Quantity::of(&limit[field][resource]));
        let share = amounts("defaultRequest").min().map(|amount| part(resource, amount, steps));
        let Some(amount) = share.max(amounts("min").max()).filter(|amount| !amount.is_zero()) else { continue };
        for step in spec.items_of_mut("containers").iter_mut().take(steps) {
            step.entry("resources").entry("requests").set_default(resource, amount);
        }
    }
}
