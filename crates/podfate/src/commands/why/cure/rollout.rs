//! A Deployment whose new pods wait for what its own old pods hold.

use podfate_data::pod::controller_of;
use podfate_data::{Value, map};
use podfate_finding::{Finding, Id, Phase, counted};

use super::super::objects::Objects;
use super::super::story::Story;

/// For a Deployment whose pods would all run if its present ones were gone: the error, and the Deployment with a
/// strategy that lets them go.
pub(in super::super) fn stuck(objects: &Objects, story: &Story) -> Option<(Finding, Value)> {
    let deployment = objects.top(story.subject);
    let is_for_room =
        |id: Id, phase: Phase| id == Id::QuotaExceeded || id == Id::Unschedulable && phase == Phase::Scheduler;
    if deployment["kind"] != "Deployment"
        || !story.signs.iter().any(|it| it.is_error() && is_for_room(it.finding.id, it.phase))
    {
        return None;
    }
    let revision = |set: &&Value| set.annotations()["deployment.kubernetes.io/revision"].str().parse::<i64>().ok();
    let new = objects.children(deployment).into_iter().filter(|it| it["kind"] == "ReplicaSet").max_by_key(revision)?;
    let whole = Story::of(objects, deployment);
    let is_old = |pod: &&Value| controller_of(pod).is_some_and(|owner| owner["name"] != new.name());
    let old: Vec<_> = whole.live_pods().filter(is_old).collect();
    let demand = |spec: &Value| {
        let requests = spec["containers"].items().iter().map(|container| container["resources"].clone());
        (Vec::from_iter(requests), spec["nodeSelector"].clone(), spec["affinity"].clone())
    };
    let former = objects.controller(old.first()?)?;
    // One old pod makes room for one new pod only if both ask for the same.
    let is_alike = demand(&former["spec"]["template"]["spec"]) == demand(&new["spec"]["template"]["spec"]);
    let all_are_kept = old.len() as i64 >= deployment["spec"]["replicas"].as_int().unwrap_or(1);
    let unavailable = if is_alike && all_are_kept { Value::from(1) } else { "100%".into() };
    let mut cured = deployment.clone();
    let strategy = map! { "maxSurge" => 0, "maxUnavailable" => unavailable };
    cured.entry("spec").entry("strategy").set("rollingUpdate", strategy);
    let message =
        format!("the new pods need what its {} hold, and its strategy keeps those", counted(old.len(), "old pod"));
    let message =
        if old.len() == 1 { message.replace(" hold, ", " holds, ").replace("those", "that") } else { message };
    let finding = Finding::error(Id::RolloutStuck, message).by("deployment-controller").at("/spec/strategy", "");
    (deployment["spec"]["strategy"]["type"] != "Recreate").then_some((finding, cured))
}
