//! What becomes of pods on the guest.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use podfate_data::{Value, map};

use super::{Guest, NODE};
use crate::suite::Case;

/// More pods at once only slow each other down.
const AT_ONCE: usize = 6;
/// The kubelet tries again after a warning, so a pod has this long to start all the same.
const SECOND_CHANCE: Duration = Duration::from_secs(15);
/// A busy kubelet says these of a pod that it goes on to start.
const PASSING_TROUBLES: [&str; 3] = ["failed to sync", "context deadline exceeded", "failed to reserve"];

/// The pod of a case, bound to the guest.
pub(super) fn bound(case: &Case) -> Case {
    let mut case = case.clone();
    case.object.entry("spec").set_default("nodeName", NODE);
    case
}

/// For each case, `started`, and for a pod that did not, the kubelet's `reason` and `message`.
pub fn fates(guest: &Guest, cases: &[Case]) -> Result<Vec<Value>> {
    let (client, mut fates) = (guest.plane.client(), Vec::new());
    for batch in cases.chunks(AT_ONCE) {
        let mut watched = Vec::new();
        for case in batch.iter().map(bound) {
            let path = client.collection(&case.object)? + "?fieldValidation=Strict";
            let created = client.impersonating(&case.identity).post(&path, &case.object)?.success();
            let pod = created.with_context(|| format!("{} never reaches the node", case.name))?;
            watched.push(Watched { pod, first_warned: None, fate: None });
        }
        guest.wait(&format!("the fates of {} and the pods after it", batch[0].name), || {
            sleep(Duration::from_millis(500));
            watched.iter_mut().filter(|one| one.fate.is_none()).try_for_each(|one| one.look(guest))?;
            Ok(watched.iter().all(|one| one.fate.is_some()).then_some(()))
        })?;
        for (case, Watched { pod, fate, .. }) in batch.iter().zip(watched) {
            client.delete(&(client.path(&pod)? + "?gracePeriodSeconds=0"))?.success()?;
            let mut fate = fate.unwrap_or_default();
            fate.set("name", case.name.as_str());
            fates.push(fate);
        }
    }
    Ok(fates)
}

struct Watched {
    pod: Value,
    first_warned: Option<Instant>,
    fate: Option<Value>,
}

impl Watched {
    fn look(&mut self, guest: &Guest) -> Result<()> {
        let client = guest.plane.client();
        self.fate = shown_by(&client.get(&client.path(&self.pod)?)?.success()?["status"]);
        if self.fate.is_some() {
            return Ok(());
        }
        // A volume or a sandbox that fails leaves the pod `ContainerCreating`, and only an event tells.
        let uid = self.pod["metadata"]["uid"].str();
        let events = client.get(&format!("/api/v1/events?fieldSelector=type=Warning,involvedObject.uid={uid}"))?.body;
        let is_failure = |event: &&Value| event["reason"].str().starts_with("Failed") && !is_passing(event);
        if let Some(event) = events["items"].items().iter().find(is_failure) {
            let has_waited = self.first_warned.get_or_insert_with(Instant::now).elapsed() > SECOND_CHANCE;
            self.fate = has_waited.then(|| failure(event));
        }
        Ok(())
    }
}

fn is_passing(said: &Value) -> bool {
    PASSING_TROUBLES.iter().any(|words| said["message"].str().contains(words))
}

fn failure(said: &Value) -> Value {
    map! { "started" => false, "reason" => &said["reason"], "message" => &said["message"] }
}

/// The fate that a pod's status shows, if it shows one yet. A pod has started once each container's process has.
fn shown_by(status: &Value) -> Option<Value> {
    if status.has("reason") {
        return Some(failure(status));
    }
    let (inits, mains) = (status["initContainerStatuses"].items(), status["containerStatuses"].items());
    for container in inits.iter().chain(mains) {
        let ends = [&container["state"]["terminated"], &container["lastState"]["terminated"]];
        if let Some(end) = ends.into_iter().find(|end| end["reason"] == "StartError") {
            return Some(failure(end));
        }
        let waiting = &container["state"]["waiting"];
        let is_on_its_way =
            matches!(waiting["reason"].str(), "" | "ContainerCreating" | "PodInitializing" | "CrashLoopBackOff");
        if !is_on_its_way && !is_passing(waiting) {
            return Some(failure(waiting));
        }
    }
    let has_run = |container: &Value| !container["state"].has("waiting") || container["lastState"].has("terminated");
    if !mains.is_empty() && mains.iter().all(has_run) {
        return Some(map! { "started" => true });
    }
    let mut ends = inits.iter().map(|container| &container["state"]["terminated"]);
    ends.find(|end| status["phase"] == "Failed" && end["exitCode"].int() != 0).map(failure)
}
