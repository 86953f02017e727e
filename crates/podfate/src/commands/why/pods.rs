//! What a pod's status and events show, before it has a node and after.

use podfate_cluster::key;
use podfate_data::Value;
use podfate_finding::{Finding, Id, Phase, counted};

use super::kinds::CLAIM;
use super::objects::{Objects, PATIENCE, Provenance, condition, created, time};
use super::sign::{Sign, quoted};
use super::{containers, deletion};
use crate::output::shell_quoted;

pub(super) const KUBELET: &str = "kubelet";

/// Nothing if the pod runs, or has succeeded.
pub(super) fn signs(objects: &Objects, pod: &Value) -> Vec<Sign> {
    let stays = deletion::sign(objects, pod);
    let mut signs = match pod["status"]["phase"].str() {
        _ if stays.is_some() => Vec::from_iter(stays),
        "Succeeded" => Vec::new(),
        "Failed" => failed(objects, pod),
        _ if deletion::is_deleted(pod) => Vec::new(),
        _ if pod["spec"]["nodeName"].is_empty() => unbound(objects, pod),
        _ => bound(objects, pod),
    };
    let named = format!("{} -n {}", shell_quoted(pod.name()), shell_quoted(pod.namespace()));
    for sign in &mut signs {
        sign.pods = vec![pod.name().into()];
        sign.since = sign.since.or(created(pod));
        let node = shell_quoted(pod["spec"]["nodeName"].as_str().unwrap_or("NODE"));
        let filled = |help: &str| help.replace(" POD", &format!(" {named}")).replace(" NODE", &format!(" {node}"));
        sign.finding.help = sign.finding.help.as_deref().map(filled);
    }
    signs
}

/// Whether it has not had the time that a start may take.
pub(super) fn is_new(objects: &Objects, pod: &Value) -> bool {
    objects.is_within(PATIENCE, created(pod))
}

fn unbound(objects: &Objects, pod: &Value) -> Vec<Sign> {
    let scheduler = pod["spec"]["schedulerName"].as_str().unwrap_or("default-scheduler");
    let (scheduled, warnings) = (condition(pod, "PodScheduled"), objects.warnings(pod));
    let since = time(&scheduled["lastTransitionTime"]);
    let gates: Vec<_> = pod["spec"]["schedulingGates"].items().iter().map(|gate| gate["name"].str()).collect();
    let from_event =
        warnings.iter().find(|event| event.reason == "FailedScheduling").map(|event| event.message.as_str());
    let message = scheduled["message"].as_str().or(from_event).unwrap_or_default();
    let first = if gates.iter().any(|gate| gate.starts_with("kueue.x-k8s.io/")) {
        Sign::unexplained(Phase::Queue, "Kueue", "the pod waits for Kueue, and no Workload says why".into(), since)
    } else if !gates.is_empty() {
        let message = format!("the pod waits at the scheduling gate {}", gates.join(", "));
        Sign::new(Phase::Scheduler, Finding::error(Id::Unschedulable, message).by(scheduler), since).deciding("")
    } else if !message.is_empty() {
        let mut sign = Sign::reported(Phase::Scheduler, Id::Unschedulable, scheduler, ("FailedScheduling", message));
        sign.finding.actor = scheduler.into();
        sign.since(since).deciding(message)
    } else if objects.is_overdue(created(pod)) {
        let finding = Finding::error(Id::Stalled, format!("no scheduler by the name {scheduler} has tried the pod"))
            .by(scheduler)
            .help("Start that scheduler, or correct schedulerName.");
        Sign::new(Phase::Scheduler, finding, None)
    } else {
        Sign::unexplained(
            Phase::Scheduler,
            scheduler,
            format!("the pod has no node, and {scheduler} gives no reason"),
            None,
        )
    };
    let mut signs = vec![first];
    // The scheduler does not try a pod whose resource claim cannot be made.
    let unclaimed = warnings.iter().filter(|event| event.reason == "FailedResourceClaimCreation" && message.is_empty());
    signs.extend(unclaimed.map(|event| Sign::of_event(Phase::Scheduler, Id::Stalled, "resource_claim", event)));
    signs.extend(unbound_claims(objects, pod));
    let is_autoscalers = |actor: &str| actor.contains("autoscaler") || actor.contains("karpenter");
    if let Some(event) = objects.events(pod).into_iter().find(|event| is_autoscalers(&event.actor)) {
        let note = Finding::note(Id::Observed, format!("{} says: {}", event.actor, quoted(&event.message)));
        signs.push(Sign::new(Phase::Scheduler, note.by(event.actor.clone()), event.first));
    }
    signs
}

/// The names of the pod's volume claims.
pub(super) fn claim_names(pod: &Value) -> impl Iterator<Item = String> {
    pod["spec"]["volumes"].items().iter().filter_map(|volume| match volume.has("ephemeral") {
        true => Some(format!("{}-{}", pod.name(), volume["name"].str())),
        false => volume["persistentVolumeClaim"]["claimName"].as_str().map(str::to_owned),
    })
}

/// What provisioners say of the claims that have no volume.
fn unbound_claims(objects: &Objects, pod: &Value) -> Vec<Sign> {
    let claims = claim_names(pod).filter_map(|name| objects.get(&key(&CLAIM, pod.namespace(), &name)));
    let of_claim = |claim: &Value| {
        let events = objects.events(claim);
        let is_cause = |reason: &str| {
            reason == "FailedBinding" || reason == "ExternalProvisioning" && objects.is_overdue(created(claim))
        };
        let event = events.iter().find(|it| it.is_warning).or_else(|| events.iter().find(|it| is_cause(&it.reason)))?;
        let mut sign = Sign::of_event(Phase::Scheduler, Id::ClaimUnbound, "persistentvolume-controller", event);
        sign.finding.message = format!("claim {}: {}", claim.name(), sign.finding.message);
        Some(sign)
    };
    claims.filter(|claim| claim["status"]["phase"] == "Pending").filter_map(of_claim).collect()
}

fn failed(objects: &Objects, pod: &Value) -> Vec<Sign> {
    let (status, disruption) = (&pod["status"], condition(pod, "DisruptionTarget"));
    let since = time(&disruption["lastTransitionTime"]).or(time(&condition(pod, "Ready")["lastTransitionTime"]));
    let is_disrupted = disruption["status"] == "True";
    let cause = if status.has("reason") { Some(status) } else { is_disrupted.then_some(disruption) };
    if let Some(cause) = cause {
        let id = match cause["reason"].str() {
            "DeadlineExceeded" => Id::JobFailed,
            "Evicted" | "Terminated" | "Shutdown" | "NodeShutdown" | "Preempting" => Id::Evicted,
            _ if is_disrupted => Id::Evicted,
            _ => Id::NodeRejectsPod,
        };
        return vec![
            Sign::reported(Phase::Node, id, KUBELET, (cause["reason"].str(), cause["message"].str())).since(since),
        ];
    }
    let mut signs = Vec::from_iter(containers::signs(objects, pod).into_iter().map(|sign| sign.since(since)));
    if !signs.iter().any(Sign::is_error) {
        signs.push(Sign::new(Phase::Node, Finding::error(Id::Stalled, "the pod has failed").by(KUBELET), since));
    }
    signs
}

fn bound(objects: &Objects, pod: &Value) -> Vec<Sign> {
    let (status, ready) = (&pod["status"], condition(pod, "Ready"));
    // A snapshot keeps nothing that says why, and a pod that was written by hand has no status.
    if (ready.is_null() || objects.provenance == Provenance::Snapshot) && status["phase"] != "Pending" {
        return Vec::new();
    }
    let since = time(&ready["lastTransitionTime"]).or(time(&condition(pod, "PodScheduled")["lastTransitionTime"]));
    let mut signs = containers::signs(objects, pod);
    let all = status["containerStatuses"].items();
    let has_ended = |container: &Value| container["state"].has("terminated");
    // A job's pod is not ready once one of its containers has done its work.
    let is_ending = all.iter().any(has_ended) && all.iter().all(|it| has_ended(it) || it["ready"].is_true());
    if ready["status"] == "True" || is_ending || signs.iter().any(Sign::is_trouble) {
        return signs.into_iter().map(|sign| sign.since(since)).collect();
    }
    // An event from before the latest step forward is about something that has passed.
    let steps = ["Pulling", "Pulled", "Created", "Started"];
    let progress =
        objects.events(pod).into_iter().find(|it| steps.contains(&it.reason.as_str())).and_then(|it| it.last);
    for event in objects.warnings(pod).into_iter().filter(|event| event.last >= progress) {
        let id = match event.reason.as_str() {
            "FailedScheduling" | "Unhealthy" | "DNSConfigForming" | "FailedToRetrieveImagePullSecret" => continue,
            "FailedResourceClaimCreation" | "ProbeWarning" => continue,
            "FailedMount" | "FailedAttachVolume" | "FailedMapVolume" => Id::MountFails,
            "FailedCreatePodSandBox" => Id::SandboxFails,
            "FailedPrepareDynamicResources" => Id::DeviceUnavailable,
            "NodeNotReady" | "NetworkNotReady" => Id::NodeNotReady,
            _ => Id::Stalled,
        };
        signs.push(Sign::of_event(Phase::Node, id, KUBELET, event));
    }
    if !signs.iter().any(Sign::is_error) {
        signs.push(unready(objects, pod, since));
    }
    signs
}

/// For a bound pod of which nothing reports a failure.
fn unready(objects: &Objects, pod: &Value, since: Option<i64>) -> Sign {
    let (node, status) = (pod["spec"]["nodeName"].str(), &pod["status"]);
    let gates = pod["spec"]["readinessGates"].items().iter().map(|gate| gate["conditionType"].str());
    let mut closed = gates.filter(|gate| condition(pod, gate)["status"] != "True");
    let are_ready = condition(pod, "ContainersReady")["status"] == "True";
    let error =
        |id: Id, actor: &str, message: String| Sign::new(Phase::Node, Finding::error(id, message).by(actor), since);
    let preparing =
        status["initContainerStatuses"].items().iter().find(|it| it["state"].has("running") && !it["ready"].is_true());
    let silence = if is_new(objects, pod) { "it is under two minutes old" } else { "no event says why" };
    let message = match (closed.next(), preparing) {
        (Some(gate), _) if are_ready && is_new(objects, pod) => {
            format!("the pod waits for its readiness gate {gate}, and {silence}")
        }
        (Some(gate), _) if are_ready => {
            return error(Id::Stalled, gate, format!("the pod waits for its readiness gate {gate}"));
        }
        (None, _) if are_ready => {
            return error(
                Id::NodeNotReady,
                "node-controller",
                format!("the node {node} has stopped reporting on the pod"),
            );
        }
        _ if !status.has("startTime") && !status.has("containerStatuses") && objects.is_overdue(since) => {
            return error(Id::NodeNotReady, KUBELET, format!("the kubelet of {node} has not taken the pod up"));
        }
        (_, Some(container)) => format!("the init container {} still runs", container["name"].str()),
        _ if status["phase"] == "Running" => {
            let waiting = status["containerStatuses"].items().iter().filter(|it| !it["ready"].is_true()).count();
            format!("the pod runs with {} not yet ready, and {silence}", counted(waiting, "container"))
        }
        _ => match objects.events(pod).first().filter(|event| event.reason == "Pulling") {
            Some(event) => format!("the pod is starting: {}", quoted(&event.message)),
            None => format!("the pod has a node and has not started, and {silence}"),
        },
    };
    Sign::unexplained(Phase::Node, KUBELET, message, since)
}
