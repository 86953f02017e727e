//! A workload whose new pods wait for what its own old pods hold, now or once it is cured.

use podfate_data::pod::controller_of;
use podfate_data::{Value, map};
use podfate_engine::fate::Question;
use podfate_engine::judge;
use podfate_finding::{Finding, Id, Phase, Remedy, counted};

use super::super::objects::Objects;
use super::super::story::Story;
use super::{Draft, Search};

pub(super) const OLD_PODS_FIRST: &str = "let old pods end before new ones start";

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

/// `draft`, whose pods would all run, with a strategy that gets there from the pods that have nodes now; and whether that
/// is sure. `None` if no strategy does.
pub(super) fn completed(search: &Search, draft: &Draft) -> Option<(Draft, bool)> {
    let Some(old) = as_it_runs(search.story, &draft.object) else { return Some((draft.clone(), true)) };
    let engine = search.clinic.engine_with(&draft.changes, false)?;
    let fate = judge(&engine, Question { old: Some(&old), ..search.clinic.question(&draft.object) });
    let Some(stop) = fate.findings.iter().find(|it| it.id == Id::RolloutStuck && (it.is_gap || it.is_blocker())) else {
        return Some((draft.clone(), fate.requests.iter().all(|request| !request.uncertain)));
    };
    let mut cure = draft.clone();
    match (&stop.remedy, stop.place.path.find_mut(&mut cure.object)) {
        (Some(Remedy::Set(strategy)), Some(field)) if search.may_edit => *field = strategy.clone(),
        (Some(Remedy::Set(strategy)), None) if search.may_edit && old["kind"] == "Deployment" => {
            cure.object.entry("spec").set("strategy", strategy);
        }
        _ => return (stop.is_gap || stop.likely).then_some((cure, false)),
    }
    if cure.words.iter().all(|words| words != OLD_PODS_FIRST) {
        cure.words.push(OLD_PODS_FIRST.into());
    }
    Some((cure, true))
}

/// The stored workload with the template of its pods that have nodes, if `cured` would replace those.
fn as_it_runs(story: &Story, cured: &Value) -> Option<Value> {
    let template = |holder: &Value| {
        let mut template = holder["spec"]["template"].clone();
        template.entry("metadata").entry("labels").remove("pod-template-hash");
        template
    };
    let bound = story.live_pods().filter(|pod| !pod["spec"]["nodeName"].is_empty());
    let owners = Vec::from_iter(bound.filter_map(controller_of));
    let has_pods = |maker: &&&Value| owners.iter().any(|it| it["kind"] == maker["kind"] && it["name"] == maker.name());
    let former =
        story.members.iter().filter(has_pods).map(|maker| template(maker)).find(|it| *it != template(cured))?;
    let count = match story.subject["kind"].str() {
        "Deployment" | "StatefulSet" => "replicas",
        "DaemonSet" => "currentNumberScheduled",
        _ => return None,
    };
    let mut old = story.subject.clone();
    old.entry("spec").set("template", former);
    // Its pending pods hold quota too, and end first.
    old.set("status", map! { "observedGeneration" => 1, count => story.live_pods().count() as i64 });
    Some(old)
}
