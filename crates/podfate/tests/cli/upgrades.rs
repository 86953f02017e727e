//! `check --old` with the manifests of an earlier release: quotas during a rollout, and what the manifests do not show.

use crate::support::{Desk, deployment};

fn quota(hard: &str, used: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: q}}, spec: {{hard: {{cpu: {hard}}}}},
        status: {{hard: {{cpu: {hard}}}, used: {{cpu: {used}}}}}}}"
    )
}

/// `strategy` is a line of the spec.
fn workload(kind: &str, strategy: &str, replicas: u32, cpu: &str) -> String {
    let spec = format!("{{containers: [{{name: a, image: old, resources: {{requests: {{cpu: {cpu}}}}}}}]}}");
    let web = deployment("web", replicas, &spec).replace("Deployment", kind) + &format!("  {strategy}\n");
    if kind == "DaemonSet" { web.replace("  replicas: 1\n", "") } else { web }
}

const UPGRADE: &str = "check - --cluster cluster.yaml --old old.yaml";

#[test]
fn a_full_quota_stops_only_a_rollout_that_makes_a_pod_before_it_ends_one() {
    for (kind, strategy, replicas, exit) in [
        ("Deployment", "", 3, 1),
        ("Deployment", "", 4, 0),
        ("Deployment", "strategy: {type: Recreate}", 1, 0),
        ("Deployment", "strategy: {rollingUpdate: {maxSurge: 0}}", 1, 0),
        ("Deployment", "strategy: {rollingUpdate: {maxUnavailable: 0}}", 4, 1),
        ("StatefulSet", "", 2, 0),
        ("DaemonSet", "", 1, 0),
        ("DaemonSet", "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}", 1, 1),
    ] {
        let (old, cpus) = (workload(kind, strategy, replicas, "1"), replicas.to_string());
        let desk = Desk::with(&[("cluster.yaml", &quota(&cpus, &cpus)), ("old.yaml", &old)]);
        let ran = desk.pipe(old.replace("image: old", "image: new"), UPGRADE).exits(exit);
        assert_eq!(ran.out.contains("quota-exceeded"), exit == 1, "{kind} {strategy}: {}", ran.out);
    }
}

#[test]
fn a_rollout_that_outgrows_a_quota_is_told() {
    let set = |cpu| workload("StatefulSet", "", 2, cpu);
    let desk = Desk::with(&[("cluster.yaml", &quota("500m", "200m")), ("old.yaml", &set("100m"))]);
    desk.pipe(set("250m"), UPGRADE).exits(0).never_says("quota-exceeded");
    desk.pipe(set("300m"), UPGRADE).exits(1).says("room for 1 of 2 pods");
    desk.pipe(set("450m"), UPGRADE).exits(1).says("error[quota-exceeded]");
}

#[test]
fn what_updates_add_to_a_quota_is_summed() {
    let web = |replicas| workload("Deployment", "", replicas, "1");
    let both = |first, second| format!("{}---\n{}", web(first), web(second).replace("web", "api"));
    let desk = Desk::with(&[("cluster.yaml", &quota("3", "2")), ("old.yaml", &both(1, 1))]);
    desk.pipe(both(2, 1), UPGRADE).exits(0).never_says("quota-exceeded");
    desk.pipe(both(2, 2), UPGRADE).exits(1).says("Deployment default/api").says("error[quota-exceeded]");
}

#[test]
fn a_claim_of_an_earlier_release_is_bound_unless_the_cluster_shows_otherwise() {
    let class = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: c}, provisioner: a.example,
        allowVolumeExpansion: true}";
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
        spec: {storageClassName: c, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    let held = claim.replace("{name: data},", "{name: data, uid: u}, status: {phase: Pending},");
    let desk = Desk::with(&[("cluster.yaml", class), ("old.yaml", claim), ("pending.yaml", &held)]);
    let grown = claim.replace("1Gi", "2Gi");
    desk.pipe(&grown, UPGRADE).exits(0).says("assumed: PersistentVolumeClaim default/data is bound");
    desk.pipe(&grown, &format!("{UPGRADE} --cluster pending.yaml")).exits(1);
}

#[test]
fn a_service_that_was_given_an_address_cannot_become_headless() {
    let service = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}";
    let (desk, headless) = (Desk::with(&[("old.yaml", service)]), service.replace("ports", "clusterIP: None, ports"));
    desk.pipe(service.replace("80", "81"), "check - --old old.yaml").exits(0);
    desk.pipe(headless, "check - --old old.yaml").exits(1).says("error[immutable-field]");
}

#[test]
fn an_address_that_is_stated_later_must_be_the_one_that_was_given() {
    let service = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}";
    let at = |address| service.replace("ports", &format!("clusterIP: {address}, ports"));
    let held = at("127.77.0.5").replace("name: web", "name: web, uid: u");
    let desk = Desk::with(&[("old.yaml", service), ("cluster.yaml", &held)]);
    desk.pipe(at("127.77.0.5"), "check - --old old.yaml").exits(3).says("unless this is the address");
    desk.pipe(at("127.77.0.5"), UPGRADE).exits(0);
    desk.pipe(at("127.77.0.6"), UPGRADE).exits(1);
}

#[test]
fn a_stateful_set_that_grows_adds_its_pod_before_it_ends_one() {
    let set = |replicas| workload("StatefulSet", "", replicas, "1");
    let desk = Desk::with(&[("cluster.yaml", &quota("2", "2")), ("old.yaml", &set(2))]);
    desk.pipe(set(3), UPGRADE).exits(1).says("Pod web-2");
    desk.pipe(set(3).replace("image: old", "image: new"), UPGRADE).exits(1).says("error[quota-exceeded]");
}

#[test]
fn a_stateful_set_that_grows_needs_room_for_the_claims_of_its_new_pods() {
    let templates = "volumeClaimTemplates: [{metadata: {name: data},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]";
    let set = |replicas| workload("StatefulSet", templates, replicas, "1");
    let cluster = |hard| {
        let first = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-web-0},
            spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
        format!("{}\n---\n{first}", quota(hard, "1Gi").replace("cpu", "requests.storage"))
    };
    for image in ["image: old", "image: new"] {
        let check = |hard, replicas| {
            let desk = Desk::with(&[("cluster.yaml", &cluster(hard)), ("old.yaml", &set(1))]);
            desk.pipe(set(replicas).replace("image: old", image), UPGRADE)
        };
        check("1Gi", 1).exits(0).never_says("quota-exceeded");
        check("1Gi", 2).exits(1).says("data-web-1").says("error[quota-exceeded]");
        check("2Gi", 2).exits(0).never_says("quota-exceeded");
        check("2Gi", 3).exits(1).says("room for 1 of 2 more like it: each takes 1Gi of requests.storage");
    }
}
