//! The pod of one step, with the executor's containers `init` and `wait` (workflow/controller/workflowpod.go).

use podfate_data::{Value, map, pod};
use podfate_workload::child::{pod_of, set_label};
use podfate_workload::{Child, Origin};

use super::steps::{BRACKETS, Template, filled};
use super::{CONTROLLER, LABEL, Workflow};
use crate::config_maps::{self, Followed};
use crate::operators::outcome::{depends_on, if_defined, refusal};
use crate::operators::overlay::{item, merged, only, without};
use crate::operators::stand_ins::{self, Image};

/// The fields of a pod that a template takes from the workflow, with their names there. A template takes the first
/// three from the steps or DAG around it before that.
const INHERITED: [(&str, &str, &str); 12] = [
    ("affinity", "affinity", "affinity"),
    ("nodeSelector", "nodeSelector", "nodeSelector"),
    ("tolerations", "tolerations", "tolerations"),
    ("dnsConfig", "", "dnsConfig"),
    ("dnsPolicy", "", "dnsPolicy"),
    ("hostNetwork", "", "hostNetwork"),
    ("imagePullSecrets", "", "imagePullSecrets"),
    ("priorityClassName", "priorityClassName", "podPriorityClassName"),
    ("resourceClaims", "resourceClaims", "resourceClaims"),
    ("resources", "podResources", "podResources"),
    ("schedulerName", "schedulerName", "schedulerName"),
    ("securityContext", "securityContext", "securityContext"),
];

/// The pod of `template`, which is of this `sort` and is called by `caller`, and where its parts come from.
pub(super) fn of(
    workflow: &Workflow,
    (template, sort): (&Template, &str),
    caller: &Value,
    (claims, variables): (&[Value], &[(String, String)]),
) -> Followed<(Value, Vec<Origin>)> {
    let given = &template.value;
    let global = &filled(workflow, &without(&workflow.spec, &["templates"]), variables);
    if workflow.setting("initlessPod")?["enabled"].is_true() {
        return Err(depends_on(
            workflow.settings.place("initlessPod"),
            "the layout initlessPod, which podfate does not follow",
        ));
    }
    let (mut spec, mut origins) = (map! { "restartPolicy" => "Never" }, Vec::new());
    let account = ("serviceAccountName", "serviceAccountName", "serviceAccountName");
    for (position, (field, own, inherited)) in INHERITED.into_iter().chain([account]).enumerate() {
        let around = if position < 3 { &caller[own] } else { Value::null() };
        if let Some(value) = [&given[own], around, &global[inherited]].into_iter().find(|value| !value.is_empty()) {
            spec.set(field, value);
        }
        if given[own].is_empty() && workflow.object["spec"].has(inherited) {
            let (part, path) = (format!("/spec/{field}"), format!("/spec/{inherited}"));
            origins.push(Origin { part: part.as_str().into(), holder: None, path: path.as_str().into() });
        }
    }
    let mounts_token = given.get("automountServiceAccountToken").unwrap_or(&global["automountServiceAccountToken"]);
    if mounts_token.is_false() {
        if [given, global].iter().all(|holder| holder["executor"]["serviceAccountName"].is_empty()) {
            let why = "executor.serviceAccountName must not be empty if automountServiceAccountToken is false";
            return Err(refusal(template.place(""), why));
        }
        spec.set("automountServiceAccountToken", false);
    }

    let image = Image { operator: CONTROLLER, flag: "executor-image", repository: "quay.io/argoproj/argoexec" };
    let mut executor = merged(
        &map! { "image" => stand_ins::image(image.repository) },
        &only(&workflow.setting("executor")?, &["image", "imagePullPolicy", "resources", "securityContext"]),
    );
    image.shown(workflow.cluster).into_iter().for_each(|image| executor.set("image", image));
    stand_ins::words(&mut executor, &["args", "command"]);
    if sort == "resource" {
        executor.set_default(
            "securityContext",
            map! {
                "allowPrivilegeEscalation" => false,
                "capabilities" => map! { "drop" => Value::from_iter(["ALL"]) },
                "runAsNonRoot" => true,
                "runAsUser" => 8737,
                "seccompProfile" => map! { "type" => "RuntimeDefault" },
            },
        );
    }
    let called = |name: &str, container: &Value| merged(container, &map! { "name" => name });
    spec.entry("initContainers").push(called("init", &executor));
    let mains = match sort {
        "data" | "resource" => vec![called("main", &executor)],
        _ => {
            spec.entry("containers").push(called("wait", &executor));
            let set = &given["containerSet"];
            let of_set = |it: &Value| merged(&only(set, &["volumeMounts"]), &without(it, &["dependencies"]));
            let mut mains = Vec::from_iter(set["containers"].items().iter().map(of_set));
            mains.extend((sort != "containerSet").then(|| called("main", &without(&given[sort], &["source"]))));
            mains
        }
    };
    let defaults = workflow.setting("mainContainer")?;
    for (index, main) in mains.iter().enumerate() {
        let field =
            if sort == "containerSet" { format!("/containerSet/containers/{index}") } else { format!("/{sort}") };
        origins.push(template.origin(&format!("/spec/containers/{}", spec["containers"].items().len()), &field));
        spec.entry("containers").push(merged(&defaults, main));
    }
    for (list, field) in [("containers", "sidecars"), ("initContainers", "initContainers")] {
        for (index, container) in given[field].items().iter().enumerate() {
            origins.push(
                template.origin(&format!("/spec/{list}/{}", spec[list].items().len()), &format!("/{field}/{index}")),
            );
            spec.entry(list).push(without(container, &["mirrorVolumeMounts"]));
        }
    }
    origins.extend([template.origin("/spec", ""), template.origin("/metadata/labels", "/metadata/labels")]);

    let mut volumes =
        Value::from_iter(["var-run-argo", "tmp-dir-argo"].map(|name| map! { "emptyDir" => map! {}, "name" => name }));
    let mounts = pod::containers(&spec).flat_map(|container| container.fields["volumeMounts"].items());
    for name in mounts.map(|mount| mount["name"].str()) {
        let mut known = given["volumes"].items().iter().chain(global["volumes"].items()).chain(claims);
        match known.find(|volume| volume["name"] == name) {
            _ if item(&volumes, name).is_some() || name.contains("{{") => {}
            Some(volume) => volumes.push(volume),
            None => return Err(refusal(template.place(""), format!("volume '{name}' not found in workflow spec"))),
        }
    }
    // The executor mounts the Secrets with which it fetches and stores artifacts.
    let artifacts = ["inputs", "outputs"].into_iter().flat_map(|side| given[side]["artifacts"].items());
    let settings = artifacts.flat_map(Value::entries).flat_map(|(_, store)| store.entries());
    for (index, (_, secret)) in settings.filter(|(key, it)| key.ends_with("Secret") && it.has("name")).enumerate() {
        let (name, items) = (format!("artifact-{index}"), vec![map! { "key" => &secret["key"], "path" => "key" }]);
        let mount = map! { "mountPath" => format!("/argo/secret/{name}"), "name" => name.as_str() };
        spec.items_of_mut("initContainers").iter_mut().take(1).for_each(|init| init.entry("volumeMounts").push(&mount));
        volumes.push(map! { "name" => name, "secret" => map! { "items" => items, "secretName" => &secret["name"] } });
    }
    spec.set("volumes", volumes);
    for patch in [&global["podSpecPatch"], &given["podSpecPatch"]].into_iter().filter_map(Value::as_str) {
        let place = template.place("/podSpecPatch");
        if patch.contains("{{") || patch.contains("$patch") {
            return Err(depends_on(
                place,
                "a podSpecPatch with a directive, or with a value that is known only in the run",
            ));
        }
        let patch = config_maps::document(patch)
            .map_err(|why| refusal(place, format!("Error applying PodSpecPatch: {why}")))?;
        spec = merged(&spec, &patch);
    }
    // Each program is started through the executor, and a script from a file.
    for container in spec.items_of_mut("containers") {
        stand_ins::words(container, if sort == "script" { &["args", "command"] } else { &["command"] });
        stand_ins::folder(container, BRACKETS.0);
    }
    let metadata = merged(&only(&global["podMetadata"], &["annotations", "labels"]), &given["metadata"]);
    let mut pod = pod_of(workflow.object, &map! { "metadata" => metadata, "spec" => spec });
    pod.entry("metadata").set(
        "generateName",
        format!("{}-{}-", workflow.object.name(), given["name"].as_str().unwrap_or("inline").to_lowercase()),
    );
    set_label(&mut pod, LABEL, workflow.object.name());
    set_label(&mut pod, "workflows.argoproj.io/completed", "false");
    match BRACKETS.left_in(&pod) {
        Some(path) => {
            Err(depends_on(template.place(""), format!("{}, which is known only in the run", path.to_field_path())))
        }
        None => Ok((pod, origins)),
    }
}

/// The object that a template of the sort `resource` creates, as the pod's service account.
pub(super) fn resource(workflow: &Workflow, template: &Template) -> Followed<Option<Child>> {
    let (given, namespace) = (&template.value["resource"], workflow.object.namespace());
    if matches!(given["action"].str(), "" | "delete" | "get") {
        return Ok(None);
    }
    let mut object = config_maps::document(given["manifest"].str()).unwrap_or_default();
    let is_known = matches!(given["action"].str(), "apply" | "create")
        && !object["kind"].is_empty()
        && !object["apiVersion"].is_empty()
        && BRACKETS.left_in(&object).is_none();
    if !is_known {
        return Err(depends_on(template.place("/resource"), "an object that is known only in the run"));
    }
    if workflow.cluster.resource_of(&object).namespaced {
        object.entry("metadata").set_default("namespace", namespace);
    }
    let accounts = [&template.value, &workflow.spec].map(|holder| holder["serviceAccountName"].str());
    let account = accounts.into_iter().find(|name| !name.is_empty()).unwrap_or("default");
    let user = podfate_cluster::User::service_account(namespace, account);
    let origins = vec![template.origin("", "/resource/manifest")];
    let child = Child { user, origins, needs_permission: true, ..Child::of_operator(object, "", "/spec") };
    if_defined(workflow.cluster, child).map(Some)
}
