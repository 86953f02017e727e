//! Trainer's webhooks (pkg/webhooks, and each plugin's `Validate`).

use std::collections::BTreeSet;

use podfate_admission::webhook::typed::first_difference;
use podfate_cluster::Lookup;
use podfate_data::go::Quoted;
use podfate_data::{Value, pod};

use super::{CLUSTER_RUNTIME, GROUP, INITIALIZERS, NODE, PRODUCT, RUNTIME};
use super::{container_of, is_runtime, jobs, patches, pod_spec, runtime_kind, runtime_of, step};
use crate::operators::{Hook, Review, Wording, replicas};

macro_rules! validator {
    ($name:literal, $kind:expr, $validate:expr) => {
        Hook::validating(
            concat!("validator.", $name, ".trainer.kubeflow.org"),
            concat!("/validate-trainer-kubeflow-org-v1alpha1-", $name),
            &[(GROUP, $kind)],
            Wording::Aggregate,
            $validate,
        )
    };
}

pub(super) const ALL: &[Hook] = &[
    Hook::defaulting(
        "defaulter.trainjob.trainer.kubeflow.org",
        "/mutate-trainer-kubeflow-org-v1alpha1-trainjob",
        &[(GROUP, "TrainJob")],
        default,
    ),
    validator!("clustertrainingruntime", CLUSTER_RUNTIME, validate_runtime),
    validator!("trainingruntime", RUNTIME, validate_runtime),
    validator!("trainjob", "TrainJob", validate),
];

const PATCHES: &str = "spec.runtimePatches";
const REFERENCE: &str = "spec.runtimeRef";
/// The variables that each ML policy sets itself.
const RESERVED: [(&str, &[&str]); 3] = [
    ("torch", &["PET_MASTER_ADDR", "PET_MASTER_PORT", "PET_NNODES", "PET_NODE_RANK", "PET_NPROC_PER_NODE"]),
    (
        "mpi",
        &[
            "OMPI_MCA_orte_default_hostfile",
            "OMPI_MCA_orte_keep_fqdn_hostnames",
            "OMPI_MCA_orte_set_default_slots",
            "OMPI_MCA_plm_rsh_args",
        ],
    ),
    ("xgboost", &["DMLC_NUM_WORKER", "DMLC_TASK_ID", "DMLC_TRACKER_PORT", "DMLC_TRACKER_URI"]),
];

/// Each patch is stamped with the time at which it was written.
fn default(review: &mut Review, job: &mut Value) {
    let former = review.old.map(|old| old["spec"]["runtimePatches"].items()).unwrap_or_default();
    for patch in job.entry("spec").items_of_mut("runtimePatches") {
        match former.iter().find(|old| old["manager"] == patch["manager"] && old.has("time")) {
            Some(old) if first_difference(&old["trainingRuntimeSpec"], &patch["trainingRuntimeSpec"]).is_none() => {
                patch.set("time", &old["time"]);
            }
            _ => patch.set_default("time", &review.cluster.settings().now),
        }
    }
}

fn warn_if_deprecated(review: &mut Review, runtime: &Value, opening: &str) {
    if runtime["kind"] == CLUSTER_RUNTIME && runtime.labels()["trainer.kubeflow.org/support"] == "deprecated" {
        review.warnings.push(format!(
            "{opening}ClusterTrainingRuntime {} is deprecated and will be removed in a future release of Kubeflow Trainer. \
             See runtime deprecation policy: \
             https://trainer.kubeflow.org/en/latest/operator-guides/runtime.html#runtime-deprecation-policy",
            Quoted(runtime.name())
        ));
    }
}

fn validate_runtime(review: &mut Review, runtime: &Value) {
    if review.old.is_none() {
        warn_if_deprecated(review, runtime, "");
    } else if runtime["kind"] == RUNTIME {
        return;
    }
    for (index, job) in jobs(runtime).iter().enumerate() {
        let Some(wanted) = container_of(step(job)) else { continue };
        let (field, containers) = (format!("spec.template.spec.replicatedJobs[{index}]"), &pod_spec(job)["containers"]);
        if replicas(job) != 1 {
            review.invalid(&format!("{field}.replicas"), replicas(job), "always must be 1");
        }
        if containers.items().iter().all(|container| container["name"] != wanted) {
            let detail = format!("must contain the required container for the ancestor: {}", step(job));
            review.invalid(&format!("{field}.template.spec.template.spec.containers"), containers, detail);
        }
    }
}

/// Refuses a TrainJob whose runtime does not exist.
pub(super) fn refuse_for_runtime(review: &mut Review, job: &Value) {
    let (kind, reference) = (runtime_kind(job), &job["spec"]["runtimeRef"]);
    let (field, noun) = if kind.kind == RUNTIME {
        (REFERENCE, "trainingRuntime")
    } else {
        ("spec.RuntimeRef", "clusterTrainingRuntime")
    };
    let name = Quoted(reference["name"].str());
    let detail = format!("{kind} {name} not found: specified {noun} must be created before the TrainJob is created");
    match is_runtime(&kind) {
        true => review.invalid(field, reference, detail).at("/spec/runtimeRef/name"),
        false => review.refuse(REFERENCE, format!("unsupported runtime: {kind}")).at("/spec/runtimeRef"),
    }
}

fn validate(review: &mut Review, job: &Value) {
    let runtime = match runtime_of(review.cluster, job) {
        Lookup::Present(runtime) => runtime,
        Lookup::Absent => return refuse_for_runtime(review, job),
        // The controller's model reports this gap.
        Lookup::Unknown => return,
    };
    warn_if_deprecated(review, &runtime, "Referenced ");
    let (spec, policy) = (&job["spec"], &runtime["spec"]["mlPolicy"]);
    let named = |name: &str| jobs(&runtime).iter().find(|job| job["name"] == name);
    for (field, name) in INITIALIZERS.into_iter().filter(|(field, _)| spec["initializer"].has(field)) {
        let container = named(name).map(|job| pod::containers(pod_spec(job)).find(|it| it.name() == name));
        let detail = match container {
            None => format!("must have {name} job when trainJob is configured with input {field}Config"),
            Some(None) => format!("must have container with name - {name} in the {name} job"),
            Some(Some(it)) if it.fields["volumeMounts"].items().iter().any(|mount| mount["name"] == "initializer") => {
                continue;
            }
            _ if is_mounted_by_patch(job, name) => continue,
            _ => format!("must have volumeMount with name - initializer in container {name} of the {name} job"),
        };
        review.invalid(REFERENCE, &spec["runtimeRef"], detail).at(format!("/spec/initializer/{field}").as_str());
    }
    validate_patches(review, job, &runtime);
    let nodes = spec["trainer"]["numNodes"].int();
    if policy["mpi"]["runLauncherAsNode"].is_true() && nodes > 1 && named("launcher").and(named(NODE)).is_none() {
        let detail = "must have 1 when MPI trainingRuntime with enabled runLauncherAsNode does not have either launcher and node";
        review.invalid("spec.trainer.numNodes", nodes, detail);
    }
    validate_variables(review, &spec["trainer"]["env"], policy);
    if policy.has("torch") && spec["trainer"]["command"].strs().eq(["tune", "run"]) {
        validate_tuning(review, spec);
    }
}

fn is_mounted_by_patch(job: &Value, name: &str) -> bool {
    let mounts =
        |container: &Value| container["volumeMounts"].items().iter().any(|mount| mount["name"] == "initializer");
    patches::all(job).iter().any(|patch| patch.job == name && patch.pod_spec()["containers"].items().iter().any(mounts))
}

fn validate_patches(review: &mut Review, job: &Value, runtime: &Value) {
    let given = &job["spec"]["runtimePatches"];
    if let Some(old) = review.old.filter(|old| first_difference(&old["spec"]["runtimePatches"], given).is_some())
        && !old["spec"]["suspend"].is_true()
        && !job["spec"]["suspend"].is_true()
    {
        review.forbidden(
            PATCHES,
            "RuntimePatches can only be modified when the TrainJob is suspended before or after the update",
        );
    }
    given.items().iter().for_each(|patch| review.manager("spec.runtimePatches.manager", patch["manager"].str()));
    for patch in patches::all(job) {
        let mut refuse = |detail: &str| review.invalid(PATCHES, given, detail).at(patch.path.as_str());
        let Some(own) = jobs(runtime).iter().find(|job| job["name"] == patch.job) else {
            refuse("must not have replicated job that doesn't exist in the runtime job template");
            continue;
        };
        for (list, noun) in [("initContainers", "initContainer"), ("containers", "container")] {
            for container in patch.pod_spec()[list].items() {
                let name = container["name"].str();
                if pod::containers(pod_spec(own)).all(|it| it.name() != name) {
                    refuse(&format!("must not have {noun} that doesn't exist in the runtime job {}", patch.job));
                } else if !container["env"].is_empty() && (name == NODE || INITIALIZERS.iter().any(|it| it.1 == name)) {
                    refuse("must not have envs for the dataset-initializer, model-initializer, node containers");
                }
            }
        }
    }
}

fn validate_variables(review: &mut Review, variables: &Value, policy: &Value) {
    let Some((framework, reserved)) = RESERVED.into_iter().find(|(framework, _)| policy.has(framework)) else { return };
    let names = variables.items().iter().map(|variable| variable["name"].str()).enumerate();
    let taken: Vec<_> = names.filter(|(_, name)| reserved.contains(name)).collect();
    if framework == "xgboost" {
        for (index, name) in taken {
            review.forbidden(
                &format!("spec.trainer.env[{index}]"),
                format!("{name} is reserved for the XGBoost runtime"),
            );
        }
    } else if !taken.is_empty() {
        let names = Vec::from_iter(BTreeSet::from_iter(taken.into_iter().map(|(_, name)| name))).join(" ");
        review.invalid(
            "spec.trainer.env",
            variables,
            format!("must not have reserved envs, invalid envs configured: [{names}]"),
        );
    }
}

/// TorchTune's model is read from the runtime's name, such as `torchtune-llama3.2-1b` (torch/torchtune.go).
fn validate_tuning(review: &mut Review, spec: &Value) {
    let (runtime, trainer) = (spec["runtimeRef"]["name"].str(), &spec["trainer"]);
    let model = match Vec::from_iter(runtime.split('-'))[..] {
        [_, family, size] => format!("{}/{}", family.replace('.', "_"), size.to_uppercase()),
        _ => String::new(),
    };
    if !matches!(&*model, "llama3_2/1B" | "llama3_2/3B" | "llama3_3/70B" | "qwen2_5/1.5B") {
        let detail = format!("must have a supported pretrained model, invalid model configured: {model}");
        review.invalid("spec.runtimeRef.name", runtime, detail);
    }
    if trainer["numNodes"].int() > 1 && model != "llama3_3/70B" {
        review.invalid("spec.trainer.numNodes", &trainer["numNodes"], format!("must be 1 for {model} model"));
    }
    for (index, argument) in trainer["args"].strs().enumerate() {
        let (key, field) = (argument.split('=').next().unwrap_or_default(), format!("spec.trainer.args[{index}]"));
        match key {
            "checkpointer.checkpoint_dir" | "output_dir" | "tokenizer.merges_file" | "tokenizer.path" => {
                let detail = format!(
                    "must not set immutable config {} in trainer args; it is managed by the runtime",
                    Quoted(key)
                );
                review.invalid(&field, argument, detail);
            }
            "model.lora_attn_modules" if trainer["numNodes"].int() > 1 => {
                let detail = "LoRA fine-tuning is not supported for multi-node training in TorchTune";
                review.invalid("spec.trainer.numNodes", &trainer["numNodes"], detail);
            }
            "model.quantize_base" => {
                review.depends_on(&field, PRODUCT, "its rules for QLoRA, which podfate does not follow")
            }
            _ => {}
        }
    }
}
