//! The disruption budgets that `scan --without-nodes` meets.

use crate::planned::{node, owned_by};
use crate::support::{Desk, Ran};

const DRAIN: &str = "scan --without-nodes pool=old --cluster";

fn budget(name: &str, spec: &str) -> String {
    format!(
        "{{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {{name: {name}}}, spec: {{selector: {{matchLabels: {{app: a}}}}, {spec}}}}}"
    )
}

/// A pod for each letter: `o` on the old node and `n` on the new one, and in capitals if it is not ready.
fn pods(owner: &str, letters: &str) -> String {
    let pod = |(index, letter): (usize, char)| {
        let node = if letter.eq_ignore_ascii_case(&'o') { "old" } else { "new" };
        let ready = if letter.is_lowercase() { "True" } else { "False" };
        format!(
            "{{apiVersion: v1, kind: Pod, metadata: {{name: a-{index}, uid: u{index}, labels: {{app: a}}, {owner}}},
            spec: {{nodeName: {node}, containers: [{{name: a, image: i}}]}},
            status: {{phase: Running, conditions: [{{type: Ready, status: '{ready}'}}]}}}}"
        )
    };
    Vec::from_iter(letters.chars().enumerate().map(pod)).join("\n---\n")
}

fn replicas(letters: &str) -> String {
    let set = format!(
        "{{apiVersion: apps/v1, kind: ReplicaSet, metadata: {{name: a, uid: a}}, spec: {{replicas: {}, selector: {{matchLabels: {{app: a}}}},
        template: {{metadata: {{labels: {{app: a}}}}, spec: {{containers: [{{name: a, image: i}}]}}}}}}}}",
        letters.len()
    );
    format!("{set}\n---\n{}", pods(&owned_by("apps/v1", "ReplicaSet", "a"), letters))
}

fn desk(objects: &[&str]) -> Desk {
    let nodes = [node("old", "old", 4), node("new", "new", 4)].join("\n---\n");
    Desk::with(&[("c.yaml", &[&[nodes.as_str()], objects].concat().join("\n---\n"))])
}

fn drain(objects: &[&str]) -> Ran {
    desk(objects).run(&format!("{DRAIN} c.yaml"))
}

#[test]
fn a_budget_that_allows_no_eviction_blocks_the_drain_and_one_that_paces_it_does_not() {
    let always = "unhealthyPodEvictionPolicy: AlwaysAllow";
    for (letters, spec, exit) in [
        ("oo", "maxUnavailable: 1", 0),
        ("oo", "minAvailable: 1", 0),
        ("oo", "maxUnavailable: 1%", 0),
        ("nn", "maxUnavailable: 0", 0),
        ("on", "maxUnavailable: 0", 1),
        ("on", "minAvailable: 2", 1),
        ("on", "minAvailable: 51%", 1),
        ("on", "", 1),
        ("oN", "minAvailable: 1", 3),
        ("On", "minAvailable: 1", 0),
        ("ON", "minAvailable: 1", 1),
        ("O", "maxUnavailable: 1", 1),
        ("ON", &format!("minAvailable: 1, {always}"), 0),
        ("o", &format!("minAvailable: 1, {always}"), 1),
    ] {
        let desk = desk(&[&replicas(letters), &budget("b", spec)]);
        desk.run("snapshot --cluster c.yaml s.yaml").exits(0);
        for cluster in ["c.yaml", "s.yaml"] {
            let ran = desk.run(&format!("{DRAIN} {cluster}"));
            let found = (ran.code, ran.out.contains("eviction-blocked"));
            assert_eq!(found, (exit, exit > 0), "{letters} {spec} {cluster}: {}{}", ran.out, ran.err);
        }
    }
    let waiting = desk(&[&replicas("oN"), &budget("b", "minAvailable: 1")]);
    waiting.run(&format!("{DRAIN} c.yaml --assume-pass b")).exits(0).never_says("warning");
    waiting.write("more.yaml", budget("b", "minAvailable: 0"));
    waiting.run(&format!("{DRAIN} c.yaml --with more.yaml")).exits(0);
    drain(&[&replicas("oo")]).exits(0).says("with no PodDisruptionBudget");
}

#[test]
fn a_pod_under_two_budgets_is_never_evicted_unless_it_is_pending() {
    let (loose, all) =
        (budget("b", "minAvailable: 0"), budget("c", "minAvailable: 0").replace("matchLabels: {app: a}", ""));
    drain(&[&replicas("on"), &loose, &all]).exits(1).says("more than one PodDisruptionBudget: b, c");
    drain(&[&replicas("on").replace("Running", "Pending"), &loose, &all]).exits(0);
}

#[test]
fn a_budget_needs_the_scale_of_its_pods_controllers() {
    let (one, share) = (budget("b", "minAvailable: 1"), budget("b", "maxUnavailable: 1"));
    drain(&[&pods("", "on"), &one]).exits(0);
    drain(&[&pods("", "oo"), &one]).exits(1).says("would leave 0");
    drain(&[&pods("", "on"), &share]).exits(1).says("expects no pod");
    let of_job = pods(&owned_by("batch/v1", "Job", "a"), "on");
    drain(&[&of_job, &one]).exits(0);
    drain(&[&of_job, &share]).exits(1).says("Job default/a has no scale");
    let of_operator = pods(&owned_by("example.com/v1", "Fleet", "a"), "on");
    drain(&[&of_operator, &share]).exits(3).says("which is not known");
    drain(&[&of_operator, &share.replace("spec:", "status: {expectedPods: 2}, spec:")]).exits(0);
}
