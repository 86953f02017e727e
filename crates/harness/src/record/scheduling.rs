//! The modes in which the scheduler runs. Cases share the suite's cluster, so each is undone before the next.

use std::collections::{BTreeMap, BTreeSet};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use podfate_data::{Text, Value, map};

use super::{FOR_REAL, create};
use crate::plane::{Client, Plane, Scores};
use crate::progress::{self, Controller, is_bound, is_terminating, unscheduled, wanted};
use crate::suite::Case;

/// The scheduler's cache drops a pod or a claim a moment after the API does.
const SCHEDULER_LAG: Duration = Duration::from_millis(300);
/// The scheduler says nothing of a pod whose claim or template is missing.
const PATIENCE_WITH_CLAIMS: Duration = Duration::from_secs(20);
/// Marks the row of a case in which the cluster overran its quota.
const VOID: &str = "void";
const MOST_PLAYS: usize = 5;
const CLAIMS: &str = "/apis/resource.k8s.io/v1/resourceclaims";

/// Creates each case's object. If it is admitted, `follow` adds to its row and undoes it.
fn each(plane: &Plane, cases: &[Case], follow: impl Fn(&Value, &mut Value) -> Result<()>) -> Result<Vec<Value>> {
    let answer = |case| {
        let mut row = create(plane.client(), case, FOR_REAL)?;
        if let Some(object) = row.get("object").cloned() {
            follow(&object, &mut row)?;
            sleep(SCHEDULER_LAG);
        }
        Ok(row)
    };
    cases.iter().map(answer).collect()
}

pub(super) fn placements(plane: &Plane, cases: &[Case]) -> Result<Vec<Value>> {
    plane.start_scheduler()?;
    each(plane, cases, |pod, row| {
        row.set("placement", placement(plane, pod, Duration::MAX)?);
        plane.client().remove(pod)
    })
}

/// The nodes that pass the filters are those that the scheduler scores, or the only one, which it binds at once.
/// A pod that is not tried within `patience` has neither nodes nor a message.
fn placement(plane: &Plane, pod: &Value, patience: Duration) -> Result<Value> {
    let (path, start) = (plane.client().path(pod)?, Instant::now());
    let decided = plane.wait(&format!("a decision on {}", pod.name()), || {
        let now = plane.client().get(&path)?.body;
        Ok((is_bound(&now) || unscheduled(&now).is_some() || start.elapsed() > patience).then_some(now))
    })?;
    let Some(chosen) = decided["spec"]["nodeName"].as_str() else {
        let mut placement = map! { "nodes" => Vec::new() };
        unscheduled(&decided).into_iter().for_each(|message| placement.set("message", message));
        return Ok(placement);
    };
    let log = plane.log("kube-scheduler")?;
    let marker = format!(r#"final score for pod" pod="{}/{}" node=""#, pod.namespace(), pod.name());
    let scored = log.split(&marker).skip(1).filter_map(|rest| rest.split('"').next());
    let nodes: BTreeSet<&str> = scored.chain([chosen]).collect();
    Ok(map! { "nodes" => Value::from_iter(nodes) })
}

pub(super) fn devices(plane: &Plane, cases: &[Case]) -> Result<Vec<Value>> {
    let client = plane.client();
    let uid = |claim: &Value| claim["metadata"]["uid"].text();
    let statuses = || -> Result<BTreeMap<Text, Value>> {
        Ok(client.list(CLAIMS)?.iter().map(|claim| (uid(claim), claim["status"].clone())).collect())
    };
    let standing = statuses()?;
    plane.start_only(&["resourceclaim-controller"])?;
    plane.start_scheduler()?;
    each(plane, cases, |pod, row| {
        row.set("placement", placement(plane, pod, PATIENCE_WITH_CLAIMS)?);
        client.remove(pod)?;
        for claim in client.list(CLAIMS)? {
            match standing.get(&uid(&claim)) {
                None => client.remove(&claim)?,
                Some(status) if status.has("reservedFor") => {
                    let patch = map! { "status" => map! { "reservedFor" => &status["reservedFor"] } };
                    client.merge(&(client.path(&claim)? + "/status"), &patch)?.success()?;
                }
                Some(_) => {}
            }
        }
        plane.wait("the devices to be freed", || Ok((statuses()? == standing).then_some(())))
    })
}

/// With no kubelet, victims only turn terminating.
pub(super) fn preemptions(plane: &Plane, cases: &[Case]) -> Result<Vec<Value>> {
    let client = plane.client();
    plane.start_preempting_scheduler(Scores::Logged)?;
    let residents = client.list("/api/v1/pods")?;
    each(plane, cases, |pod, row| {
        let mut placement = placement(plane, pod, Duration::MAX)?;
        if let Some(message) = placement.get_mut("message") {
            // What the postFilter plugins append to the filters' reasons.
            let cut = |text: &str, at| text.split(at).next().unwrap_or_default().to_owned();
            *message = cut(&cut(message.str(), " no new claims"), " preemption:").into();
        }
        let mut victims = client.list("/api/v1/pods")?;
        victims.retain(is_terminating);
        row.set("placement", placement);
        row.set("victims", Value::from_iter(BTreeSet::from_iter(victims.iter().map(Value::name))));
        client.remove(pod)?;
        let is_victim =
            |old: &&Value| victims.iter().any(|it| (it.namespace(), it.name()) == (old.namespace(), old.name()));
        residents.iter().filter(is_victim).try_for_each(|old| restore(client, old))
    })
}

fn restore(client: &Client, pod: &Value) -> Result<()> {
    let mut again = pod.clone();
    again.entry("metadata").make_map().retain(|field, _| ["name", "namespace", "labels"].contains(&&**field));
    client.remove(pod)?;
    client.create(&again).map(drop)
}

/// No pod becomes ready, so a StatefulSet must start its pods in parallel.
pub(super) fn rollouts(plane: &Plane, cases: &[Case]) -> Result<Vec<Value>> {
    let client = plane.client();
    plane.start_only(&["deployment", "replicaset", "statefulset", "job", "garbagecollector", "resourcequota"])?;
    plane.start_scheduler()?;
    let play = |case: &Case| {
        each(plane, std::slice::from_ref(case), |workload, row| {
            let quotas = client.list(&format!("/api/v1/namespaces/{}/resourcequotas", workload.namespace()))?;
            let (replicas, pods) = replicas_at_rest(plane, workload)?;
            row.set("replicas", replicas);
            for mut quota in quotas {
                // Its use is already that of this workload's first pods.
                quota.remove("status");
                if progress::has_overrun(client, &quota, pods.iter())? {
                    row.set(VOID, true);
                }
            }
            remove_with_pods(plane, workload)
        })
    };
    // A cluster that overran its own quota has given no answer, so it is asked again.
    let answer = |case: &Case| {
        let mut rows = (0..MOST_PLAYS).map(|_| play(case));
        let valid = rows.find(|rows| !rows.as_ref().is_ok_and(|rows| rows.iter().any(|row| row.has(VOID))));
        valid.context("the cluster overran its quota each time")?
    };
    Ok(cases.iter().map(answer).collect::<Result<Vec<_>>>()?.concat())
}

fn is_own(object: &Value, workload: &Value) -> bool {
    object.labels()["app"] == workload.name()
}

/// The counts of the workload's pods once nothing moves, and all pods in its namespace.
fn replicas_at_rest(plane: &Plane, workload: &Value) -> Result<(Value, Vec<Value>)> {
    let (client, mut before) = (plane.client(), None);
    let ([admitted, placed], all) = plane.wait(&format!("the pods of {}", workload.name()), || {
        let all = client.list(&format!("/api/v1/namespaces/{}/pods", workload.namespace()))?;
        let pods = Vec::from_iter(all.iter().filter(|pod| is_own(pod, workload)));
        let counts = [pods.len(), pods.iter().filter(|pod| is_bound(pod)).count()];
        let is_at_rest = pods.iter().all(|pod| is_bound(pod) || unscheduled(pod).is_some())
            && progress::controller(client, workload, &pods, all.len())? != Controller::Busy;
        before = before.filter(|(earlier, _)| *earlier == counts && is_at_rest).or(Some((counts, Instant::now())));
        let is_quiet = before.is_some_and(|(_, since)| since.elapsed() > progress::QUIET);
        Ok((counts[1] == wanted(workload) || is_quiet).then_some((counts, all)))
    })?;
    let [wanted, admitted, placed] = [wanted(workload), admitted, placed].map(|count| count as i64);
    Ok((map! { "wanted" => wanted, "admitted" => admitted, "placed" => placed }, all))
}

fn remove_with_pods(plane: &Plane, workload: &Value) -> Result<()> {
    let (client, namespace) = (plane.client(), workload.namespace());
    client.remove(workload)?;
    plane.wait(&format!("the end of {}", workload.name()), || {
        let sets = client.list(&format!("/apis/apps/v1/namespaces/{namespace}/replicasets"))?;
        let pods = client.list(&format!("/api/v1/namespaces/{namespace}/pods"))?;
        pods.iter().filter(|pod| is_own(pod, workload)).try_for_each(|pod| client.remove(pod))?;
        let is_gone = !sets.iter().chain(&pods).any(|object| is_own(object, workload));
        let is_counted = is_gone && progress::are_quotas_current(client, namespace, pods.len())?;
        let quotas = client.list(&format!("/api/v1/namespaces/{namespace}/resourcequotas"))?;
        let mut used = quotas.iter().flat_map(|quota| quota["status"]["used"].entries());
        Ok((is_counted && used.all(|(_, amount)| *amount == "0")).then_some(()))
    })
}
