//! `scan` and snapshots, offline.

use crate::support::{Desk, enforcing, pod};

const CLUSTER: &str = "
{apiVersion: v1, kind: Node, metadata: {name: n1, labels: {pool: open}}, status: {allocatable: {cpu: 1, pods: 9}}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {pods: 1}}, status: {hard: {pods: 1}, used: {pods: 1}}}
---
{apiVersion: apps/v1, kind: ReplicaSet,
  metadata: {name: web-1, uid: '1', ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: '0', controller: true}]},
  spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}},
    spec: {hostPID: true, containers: [{name: a, image: i, args: [hunter2], resources: {requests: {cpu: 1}}}]}}}}
---
{apiVersion: v1, kind: Pod,
  metadata: {name: web-1-x, labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-1, uid: '1', controller: true}]},
  spec: {nodeName: n1, hostPID: true, containers: [{name: a, image: i, env: [{name: A, value: hunter2}], resources: {requests: {cpu: 1}}}]}}
";

#[test]
fn a_workload_does_not_compete_with_its_own_pods() {
    Desk::with(&[("c.yaml", CLUSTER)]).run("scan --cluster c.yaml").exits(0).says("pods: 1, workloads: 1, passes: 1");
}

#[test]
fn what_a_change_would_break_is_grouped_by_cause_and_owner() {
    let desk = Desk::with(&[("c.yaml", CLUSTER), ("new.yaml", &enforcing("baseline"))]);
    let ran = desk.run("scan --cluster c.yaml --with new.yaml --expect-nodes pool=secret").exits(1);
    ran.says("error[pod-security]: PodSecurity, for 1 of the workloads\n  ✗ Deployment default/web (1 pod)")
        .says("web-1-x on n1")
        .says("(already so today)");
}

#[test]
fn a_snapshot_is_safe_to_share_and_gives_the_same_answers() {
    let desk = Desk::with(&[("c.yaml", CLUSTER), ("new.yaml", &enforcing("baseline"))]);
    let snapshot = desk.run("snapshot --cluster c.yaml").exits(0).never_says("hunter2").out;
    desk.run("snapshot --cluster c.yaml s.yaml.gz").exits(0);
    let scan = |cluster: &str| desk.run(&format!("scan --cluster {cluster} --with new.yaml"));
    assert_eq!(scan("s.yaml.gz").exits(1).out, scan("c.yaml").out);
    for end in ["---", "  nodeName"] {
        desk.write("cut.yaml", &snapshot[..snapshot.rfind(end).unwrap()]);
        scan("cut.yaml").exits(2).says("cut short");
    }
    desk.write("newer.yaml", snapshot.replace("formatVersion: 1", "formatVersion: 2"));
    scan("newer.yaml").exits(2).says("format version 1, not 2");
}

#[test]
fn a_snapshot_keeps_what_a_pod_holds_while_it_shrinks() {
    let cluster = "
{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {cpu: 4, pods: 9}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: default},
  spec: {nodeName: n1, containers: [{name: a, image: i, resources: {requests: {cpu: 1}}}]},
  status: {phase: Running, containerStatuses: [{name: a, imageID: bulk, resources: {requests: {cpu: 3}}}]}}
";
    let desk = Desk::with(&[("c.yaml", cluster), ("pod.yaml", &pod("b", "", "resources: {requests: {cpu: 2}},"))]);
    desk.write("s.yaml", desk.run("snapshot --cluster c.yaml").exits(0).never_says("bulk").out);
    desk.run("check pod.yaml --cluster s.yaml").exits(1).says("Insufficient cpu");
}
