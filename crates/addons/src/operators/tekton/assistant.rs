//! The affinity assistant, whose pod keeps the tasks of a PipelineRun on one node (pkg/reconciler/pipelinerun/
//! affinity_assistant.go).

use std::collections::BTreeSet;

use podfate_cluster::{Cluster, generated};
use podfate_data::{Value, map};
use podfate_workload::Child;
use podfate_workload::child::owned;

use super::pod::{helper, over};
use super::{CREATOR, NOP};
use crate::config_maps::{self, Followed};
use crate::operators::children::resources;
use crate::operators::copies::REQUIRED;
use crate::operators::overlay::{merged, only};

const NAME: &str = "affinity-assistant";
const COMPONENT: &str = "app.kubernetes.io/component";
const INHERITED: [&str; 5] =
    ["imagePullSecrets", "nodeSelector", "priorityClassName", "securityContext", "tolerations"];

/// The names of the claims that `workspaces` are bound to.
pub(super) fn claims(workspaces: &Value) -> BTreeSet<&str> {
    workspaces.items().iter().filter_map(|it| it["persistentVolumeClaim"]["claimName"].as_str()).collect()
}

/// The StatefulSets of a run: one for each claim, one for all, or none.
pub(super) fn all(cluster: &Cluster, run: &Value, workspaces: &Value) -> Followed<Vec<Child>> {
    let (features, defaults) =
        (config_maps::TEKTON_FEATURES.read(cluster)?, config_maps::TEKTON_DEFAULTS.read(cluster)?);
    let mode = features.text("coschedule")?;
    let groups = match mode {
        "disabled" => BTreeSet::new(),
        "" | "workspaces" => claims(workspaces),
        _ => [""].into(),
    };
    if groups.is_empty() {
        return Ok(Vec::new());
    }
    // The version v1beta1 has these in the spec itself.
    let given = run["spec"].get("taskRunTemplate").unwrap_or(&run["spec"]);
    let template = over(&defaults.document("default-pod-template")?, &given["podTemplate"]);
    let mut spec = over(&defaults.document("default-affinity-assistant-pod-template")?, &only(&template, &INHERITED));
    let account = [given["serviceAccountName"].str(), defaults.text("default-service-account")?, "default"];
    spec.set_default("serviceAccountName", account.into_iter().find(|name| !name.is_empty()).unwrap_or_default());
    template.get("affinity").into_iter().for_each(|affinity| spec.set("affinity", affinity));
    if mode == "isolate-pipelinerun" {
        let others = map! { "matchLabels" => map! { COMPONENT => NAME } };
        let term = map! { "labelSelector" => others, "topologyKey" => "kubernetes.io/hostname" };
        spec.entry("affinity").entry("podAntiAffinity").entry(REQUIRED).push(term);
    }
    // Its claims are judged with the tasks that mount them. Here they would seem to be wanted on two nodes.
    let container = map! {
        "args" => Value::from_iter(["tekton_run_indefinitely"]),
        "image" => NOP.of(cluster),
        "name" => NAME,
        "resources" => resources(("50m", "100Mi"), ("50m", "100Mi")),
    };
    spec.set("containers", vec![merged(&helper(&features)?, &container)]);
    let one = |group: &str| {
        let name = format!("{NAME}-{}", generated::suffix(&[group, run.name()], 10));
        let own = map! { COMPONENT => NAME, "app.kubernetes.io/instance" => name.as_str(), "tekton.dev/pipelineRun" => run.name() };
        let labels = merged(run.labels(), &own);
        let metadata = map! { "labels" => &labels };
        let template = map! { "metadata" => &metadata, "spec" => &spec };
        let spec = map! { "replicas" => 1, "selector" => map! { "matchLabels" => labels }, "template" => template };
        let mut object = owned("apps/v1", "StatefulSet", run, &map! { "metadata" => metadata, "spec" => spec });
        object.entry("metadata").set("name", name);
        Child::of_operator(object, CREATOR, "/spec/workspaces")
            .taking("/spec/template/spec", "/spec/taskRunTemplate/podTemplate")
    };
    Ok(groups.into_iter().map(one).collect())
}
