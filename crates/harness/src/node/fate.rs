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
/// The kubelet says these of a pod that it goes on to start, most of them when it is busy.
const PASSING_TROUBLES: [&str; 4] =
    ["failed to sync", "context deadline exceeded", "failed to reserve", "image pull secrets"];

/// The pod of a case, bound to the guest.
pub(super) fn bound(case: &Case) -> Case {
    let mut case = case.clone();
    case.object.entry("spec").set_default("nodeName", NODE);
    case
}

/// For each case, `started`, and for a pod that did not, the kubelet's `reason` and `message`.
///
/// A case's programs end by themselves and succeed, so a pod has started if it ends as `Succeeded`.
pub fn fates(guest: &Guest, cases: &[Case]) -> Result<Vec<Value>> {
    let client = guest.plane.client();
    let (mut waiting, mut watched, mut fates) =
        (cases.iter().enumerate(), Vec::new(), vec![Value::default(); cases.len()]);
    loop {
        for (index, case) in waiting.by_ref().take(AT_ONCE - watched.len()) {
            watched.push(Watched { index, pod: create(guest, case)?, first_warned: None, fate: None });
        }
        let Some(first) = watched.first() else { return Ok(fates) };
        let done = guest.wait(&format!("the fate of {}", cases[first.index].name), || {
            sleep(Duration::from_millis(500));
            watched.iter_mut().try_for_each(|one| one.look(guest))?;
            Ok(watched.iter().position(|one| one.fate.is_some()))
        })?;
        // The kubelet would keep trying a pod that fails, and slow the others down.
        let Watched { index, pod, fate, .. } = watched.remove(done);
        client.delete(&(client.path(&pod)? + "?gracePeriodSeconds=0"))?.success()?;
        fates[index] = fate.unwrap_or_default();
        fates[index].set("name", cases[index].name.as_str());
    }
}

fn create(guest: &Guest, case: &Case) -> Result<Value> {
    let (client, mut pod) = (guest.plane.client().impersonating(&case.identity), bound(case).object);
    // runc reports a failed `execve` only in the container's log.
    for container in pod.entry("spec").items_of_mut("containers") {
        container.set_default("terminationMessagePolicy", "FallbackToLogsOnError");
    }
    let created = client.post(&(client.collection(&pod)? + "?fieldValidation=Strict"), &pod)?.success();
    created.with_context(|| format!("{} never reaches the node", case.name))
}

struct Watched {
    index: usize,
    pod: Value,
    first_warned: Option<Instant>,
    fate: Option<Value>,
}

impl Watched {
    fn look(&mut self, guest: &Guest) -> Result<()> {
        let client = guest.plane.client();
        let status = &client.get(&client.path(&self.pod)?)?.success()?["status"];
        self.fate = shown_by(status);
        if self.fate.is_some() {
            return Ok(());
        }
        // Only an event tells of a volume, a sandbox or a hook that fails.
        let uid = self.pod["metadata"]["uid"].str();
        let events = client.get(&format!("/api/v1/events?fieldSelector=type=Warning,involvedObject.uid={uid}"))?.body;
        let is_failure = |event: &&Value| event["reason"].str().starts_with("Failed") && !is_passing(event);
        let event = events["items"].items().iter().find(is_failure);
        if status["phase"] == "Failed" {
            let mut ends = containers(status).map(|container| &container["state"]["terminated"]);
            self.fate = event.or(ends.find(|end| end["exitCode"].int() != 0)).map(failure);
        } else if let Some(event) = event {
            let has_waited = self.first_warned.get_or_insert_with(Instant::now).elapsed() > SECOND_CHANCE;
            self.fate = has_waited.then(|| failure(event));
        }
        Ok(())
    }
}

fn containers(status: &Value) -> impl Iterator<Item = &Value> {
    status["initContainerStatuses"].items().iter().chain(status["containerStatuses"].items())
}

fn is_passing(said: &Value) -> bool {
    PASSING_TROUBLES.iter().any(|words| said["message"].str().contains(words))
}

fn failure(said: &Value) -> Value {
    map! { "started" => false, "reason" => &said["reason"], "message" => &said["message"] }
}

/// The fate that a pod's status shows, if it shows one yet.
fn shown_by(status: &Value) -> Option<Value> {
    if status.has("reason") {
        return Some(failure(status));
    }
    for container in containers(status) {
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
    (status["phase"] == "Succeeded").then(|| map! { "started" => true })
}
