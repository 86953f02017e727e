//! What a queue says of a workload, in Kueue's Workload or Volcano's PodGroup.

use podfate_data::Value;
use podfate_finding::{Finding, Id, Phase};

use super::kinds::KUEUE_WORKLOAD;
use super::objects::{Objects, Provenance, condition, created, time};
use super::sign::{Sign, quoted};

const KUEUE: &str = "Kueue";

pub(super) fn signs(objects: &Objects, queued: &Value) -> Vec<Sign> {
    if queued["kind"] == "PodGroup" { Vec::from_iter(of_pod_group(objects, queued)) } else { of_workload(queued) }
}

/// For a gap of Kueue's in a dump: the kinds to add, if it has no object of some.
pub(super) fn missing_kinds(objects: &Objects, finding: &Finding) -> Option<String> {
    if !finding.is_gap || finding.actor != KUEUE || objects.provenance != Provenance::Dump {
        return None;
    }
    let lacks =
        |kind: &&str| !objects.iter().any(|(key, _)| key.kind.kind == *kind && key.kind.group == KUEUE_WORKLOAD.group);
    let missing = ["ClusterQueue", "LocalQueue", "ResourceFlavor", "Workload"].into_iter().filter(lacks);
    let plurals = Vec::from_iter(missing.map(|kind| kind.to_lowercase() + "s")).join(",");
    (!plurals.is_empty()).then(|| format!("Add Kueue's kinds to the dump: kubectl get {plurals} -A -o yaml"))
}

fn of_workload(workload: &Value) -> Vec<Sign> {
    let holds = |name: &str| condition(workload, name)["status"] == "True";
    if holds("Admitted") || holds("Finished") {
        return Vec::new();
    }
    let (name, reserved) = (workload.name(), condition(workload, "QuotaReserved"));
    let since = time(&reserved["lastTransitionTime"]).or(created(workload));
    let error = |id: Id, message: String| Sign::new(Phase::Queue, Finding::error(id, message).by(KUEUE), since);
    let mut signs = Vec::new();
    if workload["spec"]["active"].is_false() {
        let mut sign = error(Id::QueueNeverAdmits, format!("its Workload {name} is deactivated"));
        sign.finding.help = Some("Set spec.active of the Workload to true.".into());
        signs.push(sign);
    } else if holds("QuotaReserved") {
        let checks = workload["status"]["admissionChecks"].items().iter().filter(|check| check["state"] != "Ready");
        signs.extend(checks.map(|check| {
            let words = quoted(&format!("{} {}", check["state"].str(), check["message"].str()));
            error(
                Id::QueueFull,
                format!("it has its quota, and waits for the admission check {}: {words}", check["name"].str()),
            )
        }));
    }
    if signs.is_empty() {
        signs.push(match reserved["message"].str() {
            _ if holds("QuotaReserved") => error(Id::QueueFull, format!("its Workload {name} is not yet admitted")),
            "" => error(Id::QueueFull, format!("its Workload {name} has not had its turn")).deciding(""),
            message => Sign::reported(Phase::Queue, Id::QueueFull, KUEUE, ("", message)).since(since).deciding(message),
        });
    }
    if holds("Evicted") {
        let message = format!("Kueue evicted it earlier: {}", quoted(condition(workload, "Evicted")["message"].str()));
        signs.push(Sign::new(Phase::Queue, Finding::note(Id::Observed, message).by(KUEUE), since));
    }
    signs
}

/// Volcano makes no pod for a group until its queue takes it in.
fn of_pod_group(objects: &Objects, group: &Value) -> Option<Sign> {
    if group["status"]["phase"] != "Pending" {
        return None;
    }
    let events = objects.events(group);
    let about_queue = events.iter().map(|event| event.message.as_str()).find(|message| message.contains("queue"));
    let message = about_queue.unwrap_or(condition(group, "Unschedulable")["message"].str());
    let queue = group["spec"]["queue"].as_str().unwrap_or("default");
    let words = if message.is_empty() { String::new() } else { format!(": {}", quoted(message)) };
    let finding = Finding::error(Id::QueueFull, format!("its PodGroup is pending in the queue {queue}{words}"));
    Some(Sign::new(Phase::Queue, finding.by("volcano"), created(group)).deciding(message))
}
