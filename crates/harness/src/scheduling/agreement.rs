//! Whether podfate's result foretells what became of a scenario.

use std::collections::BTreeSet;

use podfate_data::Value;

use super::play::Outcome;
use crate::compare::{Aspect, Difference};
use crate::progress::{is_bound, is_ordered, wanted};

/// The verdict that the outcome calls for. Where pods are both refused and pending, podfate may give either.
pub fn verdicts(real: &Outcome) -> Vec<&'static str> {
    let is_pending = !real.pods.iter().all(is_bound);
    match (real.is_refused, is_pending) {
        (true, true) => vec!["denied", "unschedulable"],
        (true, false) => vec!["denied"],
        (false, false) if real.pods.len() == wanted(&real.workload) => vec!["passes"],
        (false, _) => vec!["unschedulable"],
    }
}

/// Compares a result whose verdict is not `unknown`.
pub fn difference(real: &Outcome, result: &Value) -> Option<Difference> {
    let (verdict, mut expected) = (result["verdict"].str(), verdicts(real));
    let (admitted, placed) = (real.pods.len() as i64, real.pods.iter().filter(|pod| is_bound(pod)).count() as i64);
    let ours = &result["replicas"];
    // An update, or a StatefulSet that starts its pods in order, stops at the first obstacle, while podfate's verdict
    // may name one that lies behind it.
    let is_stuck = expected != ["passes"];
    let (is_update, waits_in_line) = (real.old.is_some(), is_stuck && is_ordered(&real.workload));
    if is_stuck && (is_update || waits_in_line) && has_error(result, "quota-exceeded") {
        expected.push("denied");
    }
    if is_stuck && is_update && (has_error(result, "replicas-do-not-fit") || has_error(result, "unschedulable")) {
        expected.push("unschedulable");
    }
    if !expected.contains(&verdict) {
        return Some(Difference::new(Aspect::Verdict, expected.join(" or "), verdict));
    }
    if real.workload["kind"] != "Pod" {
        let says_at_most = findings(result).any(|finding| finding["message"].str().contains("at most"));
        let is_placed = match ours["placed"].as_int() {
            Some(ours) => placed == ours || says_at_most && placed < ours,
            None => verdict == "denied" || is_stuck && is_update,
        };
        // How many pods an update asks for depends on how many it has placed.
        let may_be_fewer = waits_in_line || is_update && (says_at_most || !ours.has("placed"));
        let is_admitted = admitted == ours["admitted"].int() || may_be_fewer && admitted < ours["admitted"].int();
        if !is_placed || !is_admitted || ours["wanted"].int() != wanted(&real.workload) as i64 {
            return Some(Difference::new(Aspect::Replicas, format!("{admitted} admitted, {placed} placed"), ours));
        }
    }
    victims(real, result).or_else(|| nodes(real, result))
}

fn findings(result: &Value) -> impl Iterator<Item = &Value> {
    result["findings"].items().iter().filter(|finding| finding["severity"] == "error")
}

fn has_error(result: &Value, id: &str) -> bool {
    findings(result).any(|finding| finding["id"] == id)
}

/// The first pod to land is on one of the nodes that podfate names.
fn nodes(real: &Outcome, result: &Value) -> Option<Difference> {
    let taken: BTreeSet<_> = real.pods.iter().filter_map(|pod| pod["spec"]["nodeName"].as_str()).collect();
    let ours = &result["placement"]["nodes"];
    let is_comparable = !taken.is_empty() && real.old.is_none() && real.victims.is_empty();
    (is_comparable && !ours.strs().any(|node| taken.contains(node)))
        .then(|| Difference::new(Aspect::Placement, format!("{taken:?}"), ours))
}

/// One pod's victims must be the real ones, or tie with them. Several pods preempt while the victims of the earlier
/// ones end, so their choice depends on timing, and only whether anybody is evicted is compared.
fn victims(real: &Outcome, result: &Value) -> Option<Difference> {
    let ours: Vec<_> = result["placement"]["victims"].strs().filter_map(|name| name.rsplit('/').next()).collect();
    let theirs: Vec<_> = real.victims.iter().map(|name| name.as_str()).collect();
    let agrees = match wanted(&real.workload) {
        1 => rank(&real.cluster, &ours) == rank(&real.cluster, &theirs),
        _ => ours.is_empty() == theirs.is_empty() || result["verdict"] != "passes",
    };
    (!agrees).then(|| Difference::new(Aspect::Victims, format!("{theirs:?}"), format!("{ours:?}")))
}

/// All that the scheduler weighs in choosing among nodes (`pickOneNodeForPreemption`, in
/// k8s.io/kubernetes/pkg/scheduler/framework/preemption); choices that are equal in it tie.
#[derive(PartialEq, Debug)]
struct Rank<'a> {
    nodes: usize,
    beyond_budgets: i64,
    priorities: Vec<i64>,
    /// When the first of the victims of the highest priority started.
    start: Option<&'a str>,
}

fn rank<'a>(cluster: &'a [Value], victims: &[&str]) -> Rank<'a> {
    let of_kind = |kind: &'static str| cluster.iter().filter(move |object| object["kind"] == kind);
    let mut pods: Vec<_> = of_kind("Pod").filter(|pod| victims.contains(&pod.name())).collect();
    pods.sort_by_key(|pod| (-pod["spec"]["priority"].int(), pod["status"]["startTime"].str()));
    let beyond = |budget: &Value| {
        let covered = pods.iter().filter(|pod| pod.labels()["app"] == budget["spec"]["selector"]["matchLabels"]["app"]);
        (covered.count() as i64 - budget["status"]["disruptionsAllowed"].int()).max(0)
    };
    Rank {
        nodes: BTreeSet::from_iter(pods.iter().map(|pod| pod["spec"]["nodeName"].str())).len(),
        beyond_budgets: of_kind("PodDisruptionBudget").map(beyond).sum(),
        priorities: pods.iter().map(|pod| pod["spec"]["priority"].int()).collect(),
        start: pods.first().map(|pod| pod["status"]["startTime"].str()),
    }
}
