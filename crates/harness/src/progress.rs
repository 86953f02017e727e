//! How far a workload's pods have got on a real control plane, and whether its controller has more to do.

use std::time::Duration;

use anyhow::Result;
use podfate_data::pod::is_finished;
use podfate_data::{Quantity, Value, map, resources};

use crate::plane::Client;

/// Pending pods are at rest once nothing has changed for so long. The scheduler tries a pod again after a backoff of a
/// second, and looks for such pods once a second.
pub const QUIET: Duration = Duration::from_millis(2500);

/// How many pods a workload wants at once.
pub fn wanted(workload: &Value) -> usize {
    let count = ["replicas", "parallelism"].iter().find_map(|field| workload["spec"][*field].as_int());
    count.and_then(|count| count.try_into().ok()).unwrap_or(1)
}

pub fn is_bound(pod: &Value) -> bool {
    pod["spec"].has("nodeName")
}

pub fn is_terminating(pod: &Value) -> bool {
    pod["metadata"].has("deletionTimestamp")
}

pub fn is_ready(pod: &Value) -> bool {
    condition(pod, "Ready")["status"] == "True"
}

/// The scheduler's message, if it has tried the pod and found no node.
pub fn unscheduled(pod: &Value) -> Option<&str> {
    condition(pod, "PodScheduled")["message"].as_str().filter(|_| !is_bound(pod))
}

fn condition<'a>(pod: &'a Value, kind: &str) -> &'a Value {
    pod["status"]["conditions"].items().iter().find(|condition| condition["type"] == kind).unwrap_or(Value::null())
}

/// Whether the workload is a StatefulSet that asks for a pod only once the one before is ready.
pub fn is_ordered(workload: &Value) -> bool {
    workload["kind"] == "StatefulSet" && workload["spec"]["podManagementPolicy"] != "Parallel"
}

/// What a workload's controller is doing.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Controller {
    /// It, or the quota controller, has yet to act on the pods as they are.
    Busy,
    /// It has all the pods that it asks for now.
    Content,
    /// It asks for a pod that the API server refuses.
    Refused,
}

/// `pods` are the workload's own, and `in_namespace` counts all in its namespace.
pub fn controller(client: &Client, workload: &Value, pods: &[&Value], in_namespace: usize) -> Result<Controller> {
    if workload["kind"] == "Pod" {
        return Ok(Controller::Content);
    }
    let namespace = workload.namespace();
    let stored = client.get(&client.path(workload)?)?.success()?;
    let (status, ready) = (&stored["status"], pods.iter().filter(|pod| is_ready(pod)).count());
    let is_current = status["observedGeneration"] == stored["metadata"]["generation"]
        && [status["replicas"].int(), status["readyReplicas"].int()] == [pods.len() as i64, ready as i64];
    let mut makers = vec![stored.clone()];
    let asked = if workload["kind"] == "Deployment" {
        makers = client.list(&format!("/apis/apps/v1/namespaces/{namespace}/replicasets"))?;
        makers.retain(|set| set["metadata"]["ownerReferences"][0]["uid"] == stored["metadata"]["uid"]);
        makers.iter().map(wanted).sum()
    } else if is_ordered(workload) && ready < pods.len() {
        pods.len()
    } else {
        wanted(workload)
    };
    let owned = |maker: &Value| {
        pods.iter().filter(|pod| pod["metadata"]["ownerReferences"][0]["uid"] == maker["metadata"]["uid"]).count()
    };
    if pods.len() >= asked {
        // A step of a rollout moves a pod from one ReplicaSet to the other, and leaves their sum as it was.
        // So do the counts in the Deployment's status, but for `updatedReplicas`.
        let revision = |object: &Value| object.annotations()["deployment.kubernetes.io/revision"].text();
        let is_settled = |set: &Value| {
            let is_own = |pod: &&&Value| pod["metadata"]["ownerReferences"][0]["uid"] == set["metadata"]["uid"];
            let ready = pods.iter().filter(is_own).filter(|pod| is_ready(pod)).count();
            owned(set) == wanted(set)
                && set["status"]["readyReplicas"].int() == ready as i64
                && (revision(set) != revision(&stored) || status["updatedReplicas"].int() == owned(set) as i64)
        };
        let is_each_full = workload["kind"] != "Deployment" || makers.iter().all(is_settled);
        let is_content = pods.len() == asked && is_each_full && (is_current || workload["kind"] == "Job");
        return Ok(if is_content { Controller::Content } else { Controller::Busy });
    }
    if !are_quotas_current(client, namespace, in_namespace)? {
        return Ok(Controller::Busy);
    }
    let mut state = Controller::Refused;
    for maker in makers.iter().filter(|maker| owned(maker) != wanted(maker)) {
        let mut pod = maker["spec"]["template"].clone();
        pod.entry("metadata").set("generateName", "next-");
        if client.post(&format!("/api/v1/namespaces/{namespace}/pods?dryRun=All"), &pod)?.code != 403
            || owned(maker) > wanted(maker)
        {
            // A controller backs off after each refusal, for up to 16 minutes. Any change makes it try again.
            let annotations = map! { "harness/seen" => &maker["metadata"]["resourceVersion"] };
            client.merge(&client.path(maker)?, &map! { "metadata" => map! { "annotations" => annotations } })?;
            state = Controller::Busy;
        }
    }
    // A StatefulSet's controller writes no status in a round in which it was refused.
    Ok(if workload["kind"] == "Deployment" && !is_current { Controller::Busy } else { state })
}

/// Whether the namespace's quotas count so many pods.
///
/// The quota controller counts the pods in its cache, which may lag, and does not count again for five minutes unless a
/// pod ends or a limit changes. So a quota that is wrong gets a new limit on something that nobody uses.
pub fn are_quotas_current(client: &Client, namespace: &str, pods: usize) -> Result<bool> {
    let mut are_current = true;
    for quota in client.list(&format!("/api/v1/namespaces/{namespace}/resourcequotas"))? {
        let (status, is_seen) = (&quota["status"], quota["status"]["hard"] == quota["spec"]["hard"]);
        let is_right = status["used"].get("pods").is_none_or(|used| *used == pods.to_string().as_str());
        if is_seen && !is_right {
            let hard = map! { "services" => &quota["metadata"]["resourceVersion"] };
            client.merge(&client.path(&quota)?, &map! { "spec" => map! { "hard" => hard } })?.success()?;
        }
        are_current &= is_seen && is_right;
    }
    Ok(are_current)
}

/// Whether the namespace's `pods` use more than the quota allows, or than they did when it was as `before`. Admission and
/// the quota controller both write the use, and the controller counts from a cache that may lag.
pub fn has_overrun<'a>(client: &Client, before: &Value, pods: impl Iterator<Item = &'a Value>) -> Result<bool> {
    let now = client.get(&client.path(before)?)?.success()?;
    let live = pods.filter(|pod| !is_terminating(pod) && !is_finished(pod));
    let requests = Vec::from_iter(live.map(|pod| resources::of_pod(&pod["spec"], "requests")));
    let amount = |amounts: &Value, resource: &str| Quantity::of(&amounts[resource]);
    Ok(before["spec"]["hard"].entries().iter().any(|(resource, _)| {
        let allowed = amount(&before["spec"]["hard"], resource).max(amount(&before["status"]["used"], resource));
        // The status may have lost a pod, so those that exist are counted too.
        let counted = match resource.strip_prefix("requests.") {
            Some(name) => requests.iter().filter_map(|pod| pod.get(name).copied()).reduce(|sum, more| sum + more),
            None => Quantity::of(&requests.len().to_string().into()).filter(|_| resource == "pods"),
        };
        amount(&now["status"]["used"], resource).max(counted) > allowed
    }))
}
