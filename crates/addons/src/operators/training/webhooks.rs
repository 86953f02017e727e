//! training-operator's webhooks (pkg/webhooks). They only validate; the controllers apply the defaults.

use podfate_data::go::Quoted;
use podfate_data::{Pointer, Value};
use podfate_finding::{Finding, Id};
use podfate_registry::names::Syntax;

use super::{Framework, GROUP, MULTI_KUEUE};
use crate::operators::{Hook, Review, Wording};

macro_rules! hook {
    ($name:literal, $kind:literal) => {
        Hook::validating(
            concat!("validator.", $name, ".training-operator.kubeflow.org"),
            concat!("/validate-kubeflow-org-v1-", $name),
            &[(GROUP, $kind)],
            Wording::Aggregate,
            validate,
        )
    };
}

pub(super) const ALL: &[Hook] = &[
    hook!("jaxjob", "JAXJob"),
    hook!("paddlejob", "PaddleJob"),
    hook!("pytorchjob", "PyTorchJob"),
    hook!("tfjob", "TFJob"),
    hook!("xgboostjob", "XGBoostJob"),
];

fn validate(review: &mut Review, job: &Value) {
    let (kind, spec, framework) = (job["kind"].str(), &job["spec"], Framework::of(job));
    let faults = Syntax::Dns1035Label.faults(job.name(), review.cluster.release()).join(",");
    if !faults.is_empty() {
        review.invalid("metadata.name", job.name(), format!("should match: {faults}"));
    }
    let (field, manager) = ("spec.runPolicy.managedBy", &spec["runPolicy"]["managedBy"]);
    if let Some(old) = review.old.filter(|_| !matches!(kind, "JAXJob" | "PyTorchJob")) {
        review.immutable(field, manager, &old["spec"]["runPolicy"]["managedBy"]);
    }
    if let Some(manager) = manager.as_str().filter(|_| kind != "JAXJob") {
        review.one_of(field, manager, &["kubeflow.org/training-operator", MULTI_KUEUE]);
    }
    let (field, roles) = (format!("spec.{}", framework.field), &spec[framework.field]);
    if kind == "PyTorchJob" && spec.has("elasticPolicy") {
        if !roles.has("Worker") {
            review.required(&format!("{field}[Worker]"), "must be configured if elastic policy is used");
        }
        if spec["elasticPolicy"].has("nProcPerNode") {
            review.warnings.push("spec.elasticPolicy.nProcPerNode is deprecated, use spec.nprocPerNode instead".into());
            if spec.has("nprocPerNode") {
                review.forbidden("spec.elasticPolicy.nProcPerNode", "must not be used with spec.nprocPerNode");
            }
        }
    }
    if roles.is_null() {
        review.required(&field, "must be required");
    }
    for (name, role) in roles.entries() {
        validate_role(review, (kind, &framework), (name, role), &format!("{field}[{name}]"));
    }
    if kind == "TFJob" && roles.has("Chief") && roles.has("Master") {
        review.forbidden(&field, "must not have more than 1 Chief or Master role");
    }
    if kind == "XGBoostJob" && !roles.has("Master") {
        review.required(&format!("{field}[Master]"), "must be present");
    }
}

fn validate_role(
    review: &mut Review,
    (kind, framework): (&str, &Framework),
    (name, role): (&str, &Value),
    field: &str,
) {
    if !framework.roles.is_empty() {
        review.one_of(field, name, framework.roles);
    }
    let (list, containers) =
        (format!("{field}.template.spec.containers"), role["template"]["spec"]["containers"].items());
    if containers.is_empty() {
        review.required(&list, "must be specified");
    }
    for (index, _) in containers.iter().enumerate().filter(|(_, container)| container["image"].is_empty()) {
        review.required(&format!("{list}[{index}].image"), "must be required");
    }
    if containers.iter().all(|container| container["name"] != framework.container) {
        let wanted =
            if kind == "PaddleJob" { Quoted(framework.container).to_string() } else { framework.container.into() };
        review.required(&list, format!("must have at least one container with name {wanted}"));
    }
    let (field, count) = (format!("{field}.replicas"), role["replicas"].as_int());
    if name == "Master" && matches!(kind, "PyTorchJob" | "XGBoostJob") {
        // Without the webhook, the controller takes a missing count for 1.
        if count.is_none() && review.is_presumed {
            let message = "training-operator's webhook, where it is installed, refuses a Master without replicas: 1";
            let path = Pointer::new("/spec").key(framework.field).key(name);
            review.add(Finding::warning(Id::WebhookDenied, message).at(path, ""));
        } else if count != Some(1) {
            review.forbidden(&field, "must be 1");
        }
    } else if kind == "PyTorchJob" && count.is_some_and(|count| count < 1) {
        review.forbidden(&field, "must be at least 1");
    }
}
