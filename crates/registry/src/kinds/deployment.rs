//! Deployments.

use podfate_data::{ServerVersion, Value, map};

use crate::defaults::rolling_strategy;
use crate::field::Field;
use crate::prepare::reset_status;
use crate::strategy::Strategy;
use crate::validate::workload::{at_most_all, selected_replicas, share, unknown_strategy};
use crate::warnings;

pub const STRATEGY: Strategy = Strategy {
    template: Some("spec.template"),
    defaults,
    prepare,
    validate: Some(validate),
    validate_update,
    warn,
    // Annotations count too, since the controller copies them to the ReplicaSets.
    generation: &["spec", "metadata.annotations"],
    ..Strategy::namespaced("apps", "Deployment")
};

/// `SetDefaults_Deployment`, pkg/apis/apps/v1/defaults.go.
fn defaults(deployment: &mut Value, _: &ServerVersion) {
    let spec = deployment.entry("spec");
    spec.set_default("replicas", 1);
    spec.set_default("revisionHistoryLimit", 10);
    spec.set_default("progressDeadlineSeconds", 600);
    rolling_strategy(spec.entry("strategy"), "25%", "25%");
}

/// `deploymentStrategy.PrepareForCreate` and `PrepareForUpdate`, pkg/registry/apps/deployment/strategy.go.
fn prepare(deployment: &mut Value, old: Option<&Value>, _: &ServerVersion) -> Vec<String> {
    reset_status(deployment, old, map! {});
    Vec::new()
}

/// `ValidateDeploymentSpec`, pkg/apis/apps/validation/validation.go.
fn validate(deployment: &Field, _: Option<&Value>) {
    let spec = &deployment.at("spec");
    spec.at("replicas").not_negative();
    selected_replicas(spec);
    let strategy = spec.at("strategy");
    let rolling = strategy.at("rollingUpdate");
    match strategy["type"].str() {
        "Recreate" => rolling.unwanted("may not be specified when strategy `type` is 'Recreate'"),
        "RollingUpdate" => {
            let unavailable = rolling.at("maxUnavailable");
            if [share(&unavailable), share(&rolling.at("maxSurge"))] == [0, 0] {
                unavailable.invalid_int_or_string("may not be 0 when `maxSurge` is 0");
            }
            at_most_all(&unavailable);
        }
        _ => unknown_strategy(
            &strategy,
            ["DeploymentStrategy", "RollingUpdateDeployment"],
            &["Recreate", "RollingUpdate"],
        ),
    }
    spec.at("minReadySeconds").not_negative();
    spec.at("revisionHistoryLimit").not_negative();
    let deadline = spec.at("progressDeadlineSeconds");
    deadline.not_negative();
    deadline.invalid_if(deadline.int() <= spec["minReadySeconds"].int(), "must be greater than minReadySeconds");
}

/// `ValidateDeploymentUpdate`, pkg/apis/apps/validation/validation.go.
fn validate_update(deployment: &Field, old: &Value) {
    deployment.down("spec.selector").immutable(&old["spec"]["selector"]);
}

/// `deploymentStrategy.WarningsOnCreate` and `WarningsOnUpdate`, pkg/registry/apps/deployment/strategy.go.
fn warn(deployment: &Field, old: Option<&Value>) {
    warnings::name_in_pod_names(deployment, old);
    warnings::template(deployment, old, "spec.template");
}
