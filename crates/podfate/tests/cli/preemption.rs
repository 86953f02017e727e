//! Who is evicted for a pod of higher priority.

use crate::room::{APART, SPREAD, check, cpu, desk, node, old_pod, replicas, workload};
use crate::support::pod;

const HIGH: &str = "priorityClassName: high,";
const CLASSES: &str = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 100}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: patient}, value: 100, preemptionPolicy: Never}";

/// A pod whose label `app` is its name, and which started on that `day`.
fn bound(name: &str, node: &str, priority: i32, day: u8, container: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: {name}, labels: {{app: {name}}}}},
        spec: {{nodeName: {node}, priority: {priority}, containers: [{{{container} name: c, image: i}}]}},
        status: {{phase: Running, startTime: '2026-01-0{day}T00:00:00Z'}}}}"
    )
}

fn cluster(pods: &[String]) -> Vec<String> {
    let nodes =
        [("n1", "a"), ("n2", "b")].map(|(name, zone)| node(name, &format!("topology.kubernetes.io/zone: {zone},"), ""));
    [&[CLASSES.into()], &nodes[..], pods].concat()
}

/// Both nodes are full.
fn full() -> Vec<String> {
    cluster(&[bound("a", "n1", 1, 1, &cpu(2)), bound("b", "n1", 1, 2, &cpu(2)), bound("c", "n2", 5, 1, &cpu(4))])
}

fn budget(app: &str, allowed: u8) -> String {
    format!(
        "{{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {{name: keep}},
        spec: {{selector: {{matchExpressions: [{{key: app, operator: In, values: [{app}]}}]}}}},
        status: {{disruptionsAllowed: {allowed}}}}}"
    )
}

#[test]
fn the_least_important_pods_that_make_room_are_evicted() {
    let answer = check(&full(), &pod("p", HIGH, &cpu(2)), "").is("passes", "default/b").lacks("chance");
    let placement = answer.says("warning preempts the scheduler makes room on n1").0["placement"].clone();
    assert!(placement["nodes"].is_empty());
    assert_eq!(placement["message"], "0/2 nodes are available: 2 Insufficient cpu.");
    check(&full(), &pod("p", HIGH, &cpu(3)), "").is("passes", "default/a default/b");
    desk(&full(), &pod("p", HIGH, &cpu(2)))
        .run("check in.yaml --cluster cluster.yaml")
        .exits(0)
        .says("preempts default/b");
}

#[test]
fn nothing_is_evicted_in_vain_or_without_the_right() {
    check(&full(), &pod("p", HIGH, &cpu(5)), "").is("unschedulable", "");
    check(&full(), &pod("p", "", &cpu(2)), "").is("unschedulable", "");
    check(&full(), &pod("p", "priorityClassName: patient,", &cpu(2)), "").is("unschedulable", "");
    check(&full(), &pod("p", &format!("{HIGH} nodeName: n1,"), &cpu(2)), "").is("fails-on-node", "");
    check(&full(), &pod("p", &format!("{HIGH} schedulingGates: [{{name: g}}],"), &cpu(2)), "").is("unschedulable", "");
}

#[test]
fn a_budget_sways_the_choice_and_forbids_nothing() {
    let with = |budget: String| check(&[full(), vec![budget]].concat(), &pod("p", HIGH, &cpu(2)), "");
    with(budget("b", 0)).is("passes", "default/a").lacks("violates");
    with(budget("b", 1)).is("passes", "default/b");
    with(budget("a, b", 0)).is("passes", "default/c");
    with(budget("a, b, c", 0)).is("passes", "default/b").says("violates the PodDisruptionBudget keep");
}

#[test]
fn a_tie_is_said_to_be_left_to_chance() {
    let tied = cluster(&[bound("a", "n1", 1, 1, &cpu(4)), bound("b", "n2", 1, 1, &cpu(4))]);
    check(&tied, &replicas(1, HIGH, &cpu(4)), "").is("passes", "default/a").says("chance");
    check(&tied, &replicas(2, HIGH, &cpu(4)), "").is("passes", "default/a default/b").lacks("chance");
}

#[test]
fn ports_and_affinities_count_as_well_as_resources() {
    let port = "ports: [{containerPort: 80, hostPort: 80}],";
    let held = cluster(&[bound("a", "n1", 1, 1, port), bound("b", "n1", 0, 1, ""), bound("c", "n2", 100, 1, port)]);
    check(&held, &pod("p", HIGH, port), "").is("passes", "default/a");
    let shunned = cluster(&[bound("w", "n1", 1, 1, ""), bound("b", "n1", 0, 1, ""), bound("c", "n2", 100, 1, &cpu(4))]);
    check(&shunned, &pod("p", &format!("{HIGH} {APART}"), &cpu(1)), "").is("passes", "default/w");
    // The scheduler first takes away the very pod that the preemptor must be near.
    let drawn = format!("{HIGH} {}", APART.replace("podAntiAffinity", "podAffinity").replace("app: w", "app: a"));
    check(&full(), &pod("p", &drawn, &cpu(2)), "").is("unschedulable", "");
}

#[test]
fn every_replica_preempts_in_turn() {
    check(&full(), &replicas(3, HIGH, &cpu(1)), "").is("passes", "default/a default/b").places(3);
    for spec in [APART, SPREAD] {
        check(&full(), &replicas(2, &format!("{HIGH} {spec}"), &cpu(1)), "").is("passes", "default/b default/c");
    }
    for count in [9, 2_000_000_000] {
        let all = "default/a default/b default/c";
        check(&full(), &replicas(count, HIGH, &cpu(1)), "").is("unschedulable", all).places(8).says("run out of cpu");
    }
    let half = cluster(&[bound("c", "n2", 5, 1, &cpu(4))]);
    check(&half, &replicas(2, HIGH, &cpu(4)), "").is("passes", "default/c").places(2);
}

#[test]
fn a_daemon_preempts_on_its_own_node() {
    let daemon = workload("DaemonSet", "", HIGH, &cpu(1));
    check(&full(), &daemon, "").is("passes", "default/b default/c").places(2).lacks("pending");
}

#[test]
fn a_surge_pod_that_preempts_is_not_stuck() {
    let running = cluster(&[old_pod("n1", "priority: 100,", &cpu(4)), bound("c", "n2", 5, 1, &cpu(4))]);
    check(&running, &replicas(1, HIGH, &cpu(4)), "").is("passes", "default/c");
    check(&running, &replicas(1, "priorityClassName: patient,", &cpu(4)), "")
        .is("unschedulable", "")
        .says("rollout-stuck");
}

#[test]
fn the_node_that_a_pod_gains_is_checked_like_any_other() {
    let rule = |zone| format!("--expect-nodes topology.kubernetes.io/zone={zone}");
    check(&full(), &pod("p", HIGH, &cpu(2)), &rule("b")).is("misplaced", "default/b").says("can land on n1");
    check(&full(), &pod("p", HIGH, &cpu(2)), &rule("a")).is("passes", "default/b");
    let sysctl = format!("{HIGH} securityContext: {{sysctls: [{{name: vm.swappiness, value: '1'}}]}},");
    check(&full(), &pod("p", &sysctl, &cpu(2)), "").is("fails-on-node", "default/b");
}

#[test]
fn a_large_gang_evicts_one_pod_for_each_of_its_own() {
    let pair = |n: u32| [node(&format!("n{n}"), "", ""), bound(&format!("v{n}"), &format!("n{n}"), 1, 1, &cpu(4))];
    let large: Vec<_> = (0..300).flat_map(pair).chain([CLASSES.into()]).collect();
    for spec in ["", APART] {
        let answer = check(&large, &replicas(256, &format!("{HIGH} {spec}"), &cpu(3)), "").places(256).says("chance");
        assert_eq!(answer.0["placement"]["victims"].items().len(), 256);
    }
}

/// The verdict on a pod of two CPUs and priority 5, on a node of four that has a pod with this spec and status.
fn beside(spec: &str, status: &str) -> String {
    let other =
        format!("{{apiVersion: v1, kind: Pod, metadata: {{name: other}}, spec: {{{spec}}}, status: {{{status}}}}}");
    let class = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: five}, value: 5, preemptionPolicy: Never}";
    let desk = desk(&[node("a", "", ""), other, class.into()], &pod("p", "priorityClassName: five,", &cpu(2)));
    desk.run("snapshot --cluster cluster.yaml s.yaml").exits(0);
    let verdict =
        |file: &str| desk.run(&format!("check in.yaml -o json --cluster {file}")).result()["verdict"].str().to_owned();
    assert_eq!(verdict("cluster.yaml"), verdict("s.yaml"));
    verdict("s.yaml")
}

#[test]
fn a_nominated_pod_holds_its_room_against_no_higher_priority() {
    let spec = |priority| format!("priority: {priority}, containers: [{{{} name: c, image: i}}]", cpu(3));
    assert_eq!([4, 5].map(|priority| beside(&spec(priority), "nominatedNodeName: a")), ["passes", "unschedulable"]);
    assert_eq!(beside(&spec(5), ""), "passes");
}

#[test]
fn a_pod_that_is_being_resized_counts_with_the_most_that_it_may_hold() {
    let main = |amount| format!("nodeName: a, containers: [{{{} name: c, image: i}}],", cpu(amount));
    let sidecar = format!("{} initContainers: [{{{} name: s, image: i, restartPolicy: Always}}]", main(0), cpu(1));
    assert_eq!(beside(&sidecar, ""), "passes");
    assert_eq!(beside(&sidecar, &format!("initContainerStatuses: [{{{} name: s}}]", cpu(3))), "unschedulable");
    assert_eq!(beside(&main(1), "containerStatuses: [{name: c, allocatedResources: {cpu: 3}}]"), "unschedulable");
    let small = format!("containerStatuses: [{{{} name: c}}],", cpu(1));
    assert_eq!(beside(&main(3), &small), "unschedulable");
    let refused = small + "conditions: [{type: PodResizePending, status: 'True', reason: Infeasible}]";
    assert_eq!(beside(&main(3), &refused), "passes");
}
