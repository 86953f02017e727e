//! What a queue counts as in use, and what an update adds to it.

use super::{LABELS, cluster, expect, job, pod_spec, running, workload};
use crate::support::{Desk, deployment};

#[test]
fn usage_comes_from_the_status_where_no_workload_is_given() {
    let status = "status: {flavorsReservation: [{name: fast, resources: [{name: cpu, total: 7}]}]}, spec: {";
    let cluster = cluster(8, "").replace("name: pool}, spec: {", &format!("name: pool}}, {status}"));
    expect(&cluster, &job(1, 1), "passes", &[]);
    expect(&cluster, &job(2, 1), "queued", &["queue-full"]);
}

/// A queue of eight CPUs whose status reports so many as reserved.
fn reserving(cpus: u32) -> String {
    let status = format!("status: {{flavorsReservation: [{{name: fast, resources: [{{name: cpu, total: {cpus}}}]}}]}}");
    cluster(8, "").replace("name: pool}, spec: {", &format!("name: pool}}, {status}, spec: {{"))
}

#[test]
fn usage_is_the_larger_of_the_status_and_the_workloads() {
    for (reserved, given) in [(7, 1), (1, 7), (7, 7)] {
        let cluster = reserving(reserved) + &running("other", "pool", given, "");
        expect(&cluster, &job(1, 1), "passes", &[]);
        expect(&cluster, &job(2, 1), "queued", &["queue-full"]);
    }
}

#[test]
fn a_running_job_that_changes_its_size_returns_to_the_queue() {
    let sized = |pods: u32| {
        let (template, groups) = (format!("{{spec: {{{}}}}}", pod_spec(1)), "workerGroupSpecs");
        let workers = format!("{{groupName: g, replicas: {}, maxReplicas: 99, template: {template}}}", pods - 1);
        workload(
            "ray.io/v1",
            "RayCluster",
            &format!("{{headGroupSpec: {{template: {template}}}, {groups}: [{workers}]}}"),
        )
    };
    let update = |cluster: &str, old: &str, new: &str| {
        let stored = old.replace("name: train,", "name: train, uid: u, resourceVersion: '1',");
        let desk = Desk::with(&[("cluster.yaml", cluster), ("old.yaml", &stored), ("new.yaml", new)]);
        desk.run("check new.yaml --old old.yaml --cluster cluster.yaml -o json").result()["verdict"].text()
    };
    assert_eq!(update(&cluster(8, ""), &sized(2), &sized(8)), "passes");
    assert_eq!(update(&cluster(8, ""), &sized(2), &sized(9)), "queued");
    // Two of the reserved CPUs are its own.
    assert_eq!(update(&reserving(7), &sized(2), &sized(3)), "passes");
    assert_eq!(update(&reserving(7), &sized(2), &sized(4)), "queued");
    let waiting = sized(2).replace("{headGroupSpec", "{suspend: true, headGroupSpec");
    assert_eq!(
        update(&reserving(7), &waiting, &sized(2).replace("{headGroupSpec", "{suspend: false, headGroupSpec")),
        "queued"
    );
    assert_ne!(update(&reserving(8), &sized(2), &sized(2)), "queued");
}

#[test]
fn a_rollout_that_ends_no_old_pod_needs_quota_for_one_more() {
    let old = deployment("web", 1, &format!("{{{}}}", pod_spec(2))).replacen(
        "{name: web}",
        &format!("{{name: web, {LABELS}}}"),
        1,
    );
    let pod = format!(
        "---\n{{apiVersion: v1, kind: Pod, metadata: {{name: web-1-a, labels: {{app: web, pod-template-hash: '1'}}, ownerReferences: \
         [{{apiVersion: apps/v1, kind: ReplicaSet, name: web-1, uid: u, controller: true}}]}}, spec: {{nodeName: n0, {}}}}}\n",
        pod_spec(2)
    );
    let held = pod + &running("web-1-a", "pool", 2, "").replace("kind: Job", "kind: Pod");
    let update = |cpus, new: &str| {
        let desk = Desk::with(&[("cluster.yaml", &(cluster(cpus, "") + &held)), ("old.yaml", &old), ("new.yaml", new)]);
        desk.run("check new.yaml --old old.yaml --cluster cluster.yaml")
    };
    update(2, &old).exits(0);
    update(2, &old.replace("image: i", "image: j")).exits(1).says("the rollout ends no old pod first");
    update(4, &old.replace("image: i", "image: j")).exits(0);
}

#[test]
fn a_renamed_job_gets_the_quota_of_the_one_that_is_deleted() {
    let full = cluster(4, "") + &running("train", "pool", 4, "");
    let desk = Desk::with(&[("cluster.yaml", &full), ("old.yaml", &job(1, 4))]);
    let renamed = job(1, 4).replace("name: train", "name: tune");
    desk.pipe(&renamed, "check - --cluster cluster.yaml").exits(1).says("queue-full");
    desk.pipe(&renamed, "check - --cluster cluster.yaml --old old.yaml").exits(3).says("unless it gets --prune");
    desk.pipe(&renamed, "check - --cluster cluster.yaml --old old.yaml --assume-pass prune").exits(0);
}

#[test]
fn a_job_does_not_compete_with_its_own_workload() {
    let full = cluster(4, "stopPolicy: Hold,") + &running("train", "pool", 4, "");
    assert!(expect(&full, &job(1, 4), "passes", &[])["queue"]["admitted"].is_true());
    expect(&full.replace("stopPolicy: Hold,", ""), &job(2, 2), "passes", &[]);
    let pod = format!(
        "---\n{{apiVersion: v1, kind: Pod, metadata: {{name: train-0, ownerReferences: [{{apiVersion: batch/v1, kind: Job, name: train, \
         uid: u, controller: true}}]}}, spec: {{nodeName: n0, {}}}, status: {{phase: Running}}}}\n",
        pod_spec(4)
    );
    let desk = Desk::with(&[(
        "cluster.yaml",
        &format!("{full}{pod}---\n{}", job(1, 4).replace("name: train,", "name: train, uid: u,")),
    )]);
    desk.run("scan --cluster cluster.yaml").exits(0).says("passes: 1");
}

#[test]
fn a_scan_gives_a_groups_pod_what_its_running_pods_were_given() {
    let metadata =
        "labels: {a: b}, annotations: {kueue.x-k8s.io/pod-suspending-parent: leaderworkerset.x-k8s.io/leaderworkerset}";
    let spec = pod_spec(1);
    let group = format!(
        "---\n{{apiVersion: apps/v1, kind: StatefulSet, metadata: {{name: serve, uid: u}}, spec: {{selector: {{matchLabels: {{a: b}}}}, \
         template: {{metadata: {{{metadata}}}, spec: {{{spec}}}}}}}}}\n\
         ---\n{{apiVersion: v1, kind: Pod, metadata: {{name: serve-0, {metadata}, ownerReferences: [{{apiVersion: apps/v1, \
         kind: StatefulSet, name: serve, uid: u, controller: true}}]}}, spec: {{nodeName: n0, {spec}, \
         tolerations: [{{key: fast, operator: Exists}}]}}, status: {{phase: Running}}}}\n"
    );
    let scan =
        |group: &str| Desk::with(&[("cluster.yaml", &(cluster(1, "") + group))]).run("scan --cluster cluster.yaml");
    scan(&group).exits(0).says("passes: 1");
    scan(&group.replace("key: fast", "key: other")).exits(1).says("unschedulable: 1");
}
