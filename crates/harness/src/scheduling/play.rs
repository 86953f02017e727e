//! Plays one scenario on a real control plane, until nothing moves any more. The harness stands in for the kubelets.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use podfate_data::{Text, Value, map};

use super::marker::Marker;
use super::scenario::{SUBJECT, Scenario};
use super::watch::Watch;
use crate::plane::{Client, wait};
use crate::progress::{self, Controller, QUIET, is_bound, is_ordered, is_ready, is_terminating, unscheduled, wanted};

const PATIENCE_IN_SECONDS: u64 = 90;
/// Dozens of scenarios that poll without a pause would starve the servers that they wait for.
const POLL: Duration = Duration::from_millis(300);

/// What was asked of a cluster, and what it did.
pub struct Outcome {
    /// The scenario's objects as they were stored just before the request.
    pub cluster: Vec<Value>,
    /// What was created or applied.
    pub workload: Value,
    /// The stored workload, if the request updated it.
    pub old: Option<Value>,
    /// The pods that exist of the workload's template.
    pub pods: Vec<Value>,
    /// Whether the API server refuses a further pod.
    pub is_refused: bool,
    /// Whether the cluster admitted more than its own quota allows, which nobody can foretell.
    pub overran_quota: bool,
    /// The pods of others that were evicted.
    pub victims: Vec<Text>,
}

/// A scenario whose cluster is stored.
pub struct Stage<'a> {
    client: &'a Client,
    scenario: &'a Scenario,
    cluster: Vec<Value>,
    events: Receiver<Value>,
    /// The pods in the namespace, by name.
    pods: BTreeMap<Text, Value>,
    /// When one of them last came, went, or got further.
    changed: Instant,
    victims: Vec<Text>,
    /// Whether a controller waits for pods to be ready. Otherwise their status is not worth a request.
    starts_pods: bool,
}

impl<'a> Stage<'a> {
    pub fn set(client: &'a Client, watch: &Watch, scenario: &'a Scenario) -> Result<Stage<'a>> {
        let starts_pods = scenario.update.is_some() || is_ordered(&scenario.workload);
        let (events, (pods, victims)) = (watch.subscribe(&scenario.name), Default::default());
        let cluster = scenario.cluster.iter().map(|object| client.create(object)).collect::<Result<_>>()?;
        Ok(Stage { client, scenario, cluster, events, pods, changed: Instant::now(), victims, starts_pods })
    }

    /// `marker` must have passed since the stage was set.
    pub fn play(mut self, marker: &Marker) -> Result<Outcome> {
        let outcome = self.create_and_update(marker);
        self.stop(outcome.as_ref().map_or(true, |outcome| outcome.is_refused))?;
        outcome
    }

    fn create_and_update(&mut self, marker: &Marker) -> Result<Outcome> {
        let (client, scenario, mut cluster) = (self.client, self.scenario, std::mem::take(&mut self.cluster));
        while self.step(Duration::ZERO)? {}
        self.refresh(&mut cluster, &["ResourceQuota"])?;
        let outcome = self.apply(cluster, &scenario.workload, None, marker)?;
        let placed = outcome.pods.iter().filter(|pod| is_bound(pod)).count();
        let Some(mut update) = scenario.update.clone().filter(|_| placed > 0) else { return Ok(outcome) };
        if placed < wanted(&scenario.workload) {
            // Its owner makes do with the pods that fit, so the update meets a cluster or a quota that is full.
            let mut smaller = scenario.workload.clone();
            smaller.entry("spec").set("replicas", placed as i64);
            client.put(&client.path(&smaller)?, &smaller)?.success()?;
            self.settle(&smaller, marker)?;
            if self.own_pods().len() != placed || !self.own_pods().into_iter().all(is_bound) {
                return Ok(outcome);
            }
            if wanted(&update) == wanted(&scenario.workload) {
                update.entry("spec").set("replicas", placed as i64);
            }
        }
        let mut cluster = outcome.cluster;
        let old = wait("the workload's status", PATIENCE_IN_SECONDS, || {
            std::thread::sleep(POLL);
            let stored = client.get(&client.path(&update)?)?.success()?;
            Ok((stored["status"]["availableReplicas"].int() == wanted(&stored) as i64).then_some(stored))
        })?;
        self.refresh(&mut cluster, &["ResourceQuota", "PersistentVolume"])?;
        let made = match update["kind"].str() {
            "Deployment" => format!("/apis/apps/v1/namespaces/{}/replicasets", scenario.name),
            _ => format!("/api/v1/namespaces/{}/persistentvolumeclaims", scenario.name),
        };
        cluster
            .extend(client.list(&made)?.into_iter().chain(self.own_pods().into_iter().cloned()).chain([old.clone()]));
        self.apply(cluster, &update, Some(old), marker)
    }

    fn own_pods(&self) -> Vec<&Value> {
        self.pods.values().filter(|pod| pod.labels()["app"] == SUBJECT).collect()
    }

    /// Takes the next event, as a kubelet would. Returns whether there was one in time.
    fn step(&mut self, timeout: Duration) -> Result<bool> {
        let event = match self.events.recv_timeout(timeout) {
            Ok(event) => event,
            Err(RecvTimeoutError::Timeout) => return Ok(false),
            Err(RecvTimeoutError::Disconnected) => bail!("the watch of pods has failed"),
        };
        let (pod, name) = (&event["object"], event["object"]["metadata"]["name"].text());
        let is_own = pod.labels()["app"] == SUBJECT;
        if event["type"] == "DELETED" {
            self.pods.remove(&name);
            self.victims.extend((!is_own).then_some(name));
            self.changed = Instant::now();
            return Ok(true);
        }
        // The scheduler's message counts other scenarios' nodes too, so a change in it alone is no progress.
        let progress = |pod: &Value| [is_bound(pod), is_ready(pod), is_terminating(pod), waits(pod)];
        if self.pods.insert(name, pod.clone()).is_some_and(|before| progress(&before) == progress(pod)) {
            return Ok(true);
        }
        self.changed = Instant::now();
        // The uid keeps a late request from hitting a StatefulSet's next pod of that name.
        let (path, uid) = (self.client.path(pod)?, map! { "uid" => &pod["metadata"]["uid"] });
        if is_terminating(pod) {
            let options = map! { "gracePeriodSeconds" => 0, "preconditions" => uid };
            self.client.send("DELETE", &path, "application/json", &options.to_string())?;
        } else if is_own && self.starts_pods && is_bound(pod) && !is_ready(pod) {
            let ready = map! { "type" => "Ready", "status" => "True", "lastTransitionTime" => "2025-06-01T00:00:00Z" };
            let status = map! { "phase" => "Running", "conditions" => vec![ready] };
            self.client.merge(&format!("{path}/status"), &map! { "metadata" => uid, "status" => status })?;
        }
        Ok(true)
    }

    /// Reads the objects of these kinds again, a quota once its controller has counted every pod.
    fn refresh(&self, cluster: &mut [Value], kinds: &[&str]) -> Result<()> {
        if cluster.iter().any(|object| object["kind"] == "ResourceQuota") {
            wait("the quota's status", PATIENCE_IN_SECONDS, || {
                std::thread::sleep(POLL);
                Ok(progress::are_quotas_current(self.client, &self.scenario.name, self.pods.len())?.then_some(()))
            })?;
        }
        for object in cluster.iter_mut().filter(|object| kinds.contains(&object["kind"].str())) {
            *object = self.client.get(&self.client.path(object)?)?.success()?;
        }
        Ok(())
    }

    fn apply(&mut self, cluster: Vec<Value>, workload: &Value, old: Option<Value>, marker: &Marker) -> Result<Outcome> {
        let answer = match old {
            Some(_) => self.client.put(&self.client.path(workload)?, workload)?,
            None => self.client.post(&self.client.collection(workload)?, workload)?,
        };
        let is_refused = answer.code == 403 || {
            answer.success()?;
            self.settle(workload, marker)? == Controller::Refused
        };
        let pods = self.own_pods().into_iter().filter(|pod| is_of(pod, workload)).cloned().collect();
        let overran_quota = match cluster.iter().find(|object| object["kind"] == "ResourceQuota") {
            Some(quota) => progress::has_overrun(self.client, quota, self.pods.values())?,
            None => false,
        };
        Ok(Outcome {
            cluster,
            workload: workload.clone(),
            old,
            pods,
            is_refused,
            overran_quota,
            victims: self.victims.clone(),
        })
    }

    /// Waits until all pods of the workload's template have nodes, or nobody has anything left to do.
    fn settle(&mut self, workload: &Value, marker: &Marker) -> Result<Controller> {
        self.changed = Instant::now();
        loop {
            let pods = self.own_pods();
            let runs = |pod: &Value| is_bound(pod) && (is_ready(pod) || !self.starts_pods);
            let is_tried = pods.iter().all(|pod| runs(pod) || waits(pod)) && !self.pods.values().any(is_terminating);
            if is_tried && pods.len() == wanted(workload) && pods.iter().all(|pod| runs(pod) && is_of(pod, workload)) {
                return Ok(Controller::Content);
            }
            let (changed, still) = (self.changed, self.changed.elapsed());
            if is_tried && still >= QUIET {
                let controller = progress::controller(self.client, workload, &pods, self.pods.len())?;
                // With nothing pending and nothing refused, the controller is merely late.
                if controller == Controller::Refused
                    || controller == Controller::Content && pods.iter().any(|pod| waits(pod))
                {
                    marker.pass()?;
                    while self.step(Duration::ZERO)? {}
                    if self.changed == changed {
                        return Ok(controller);
                    }
                    continue;
                }
            }
            ensure!(still.as_secs() < PATIENCE_IN_SECONDS, "the pods do not come to rest");
            self.step(QUIET.checked_sub(still).unwrap_or(QUIET))?;
            while self.step(Duration::ZERO)? {}
        }
    }

    /// Removes what the controllers and the scheduler would go on trying.
    fn stop(&self, is_refused: bool) -> Result<()> {
        let pending = Vec::from_iter(self.own_pods().into_iter().filter(|pod| !is_bound(pod)));
        if is_refused || !pending.is_empty() {
            self.client.remove(&self.scenario.workload)?;
            if self.scenario.workload["kind"] == "Deployment" {
                self.client.delete(&format!("/apis/apps/v1/namespaces/{}/replicasets", self.scenario.name))?;
            }
        }
        pending.into_iter().try_for_each(|pod| self.client.remove(pod))
    }
}

/// Whether the scheduler has found the pod no node, and evicts nobody for it.
fn waits(pod: &Value) -> bool {
    unscheduled(pod).is_some() && !pod["status"].has("nominatedNodeName")
}

/// Every update changes the image.
fn is_of(pod: &Value, workload: &Value) -> bool {
    let template = workload["spec"].get("template").unwrap_or(workload);
    pod["spec"]["containers"][0]["image"] == template["spec"]["containers"][0]["image"]
}
