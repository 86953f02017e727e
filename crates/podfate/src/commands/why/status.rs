//! What a workload's own status says.

use podfate_data::Value;

use super::deletion::is_deleted;
use super::objects::{condition, time};
use super::sign::quoted;

/// How a job has ended.
pub(super) enum Ending {
    Completed,
    Failed { words: String, since: Option<i64> },
}

/// Each operator has its own field for this.
pub(super) fn ending(job: &Value) -> Option<Ending> {
    let status = &job["status"];
    let holds = |name: &str, state: &str| Some(condition(job, name)).filter(|it| it["status"] == state);
    let states = [
        &status["phase"],
        &status["state"]["phase"],
        &status["jobDeploymentStatus"],
        &status["applicationState"]["state"],
    ];
    let is_in = |names: &[&str]| states.iter().any(|it| names.iter().any(|name| it.str().eq_ignore_ascii_case(name)));
    let done = ["Complete", "Completed", "Succeeded", "SuccessCriteriaMet"];
    if done.iter().any(|name| holds(name, "True").is_some()) || is_in(&done) {
        return Some(Ending::Completed);
    }
    let failure =
        holds("Failed", "True").or_else(|| holds("FailureTarget", "True")).or_else(|| holds("Succeeded", "False"));
    let failure = failure.or_else(|| is_in(&["Failed", "Error", "Aborted"]).then_some(status))?;
    let words = [failure["reason"].str(), failure["message"].str()].into_iter().filter(|it| !it.is_empty());
    Some(Ending::Failed {
        words: quoted(&Vec::from_iter(words).join(": ")),
        since: time(&failure["lastTransitionTime"]),
    })
}

/// How many pods a built-in controller wants now, and how many its status counts, and counts as ready.
pub(super) fn counts(object: &Value) -> (i64, i64, i64) {
    let (spec, status) = (&object["spec"], &object["status"]);
    match object["kind"].str() {
        "DaemonSet" => (
            status["desiredNumberScheduled"].int(),
            status["currentNumberScheduled"].int(),
            status["numberReady"].int(),
        ),
        "Job" => {
            let (parallelism, succeeded) = (spec["parallelism"].as_int().unwrap_or(1), status["succeeded"].int());
            // With no completions, the first success ends the making of pods.
            let unbounded = if succeeded > 0 { 0 } else { parallelism };
            let left = spec["completions"].as_int().map_or(unbounded, |all| all.saturating_sub(succeeded));
            (parallelism.min(left), status["active"].int(), status["ready"].int())
        }
        _ => (spec["replicas"].as_int().unwrap_or(1), status["replicas"].int(), status["readyReplicas"].int()),
    }
}

/// Whether its controller says that some of the `wanted` pods still have an old template.
pub(super) fn is_rolling_out(object: &Value, wanted: i64) -> bool {
    let updated = match object["kind"].str() {
        "Deployment" => "updatedReplicas",
        "DaemonSet" if object["spec"]["updateStrategy"]["type"] != "OnDelete" => "updatedNumberScheduled",
        _ => return false,
    };
    object["status"].has("observedGeneration") && object["status"][updated].int() < wanted
}

pub(super) fn is_ready(pod: &Value) -> bool {
    condition(pod, "Ready")["status"] == "True" && !is_deleted(pod)
}
