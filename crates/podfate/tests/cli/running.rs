//! A workload that the cluster has already.

use crate::room::{APART, check, cpu, desk, node, old_pod, replicas, workload};

fn two_nodes() -> Vec<String> {
    vec![node("a", "", ""), node("b", "", "")]
}

fn dumped(manifest: &str) -> String {
    manifest.replacen("{name: w}", "{name: w, uid: u}", 1)
}

#[test]
fn any_change_to_the_stored_template_is_a_rollout() {
    let with = |argument: &str| replicas(2, "", &format!("args: [{argument}], {}", cpu(4)));
    let cluster = [two_nodes(), vec![dumped(&with("--old"))]].concat();
    check(&cluster, &with("--old"), "").is("passes", "");
    check(&cluster, &with("--new"), "").is("unschedulable", "").says("rollout-stuck");

    let saved = desk(&cluster, &with("--new"));
    saved.run("snapshot --cluster cluster.yaml s.yaml").exits(0);
    saved.run("check in.yaml --cluster s.yaml").exits(3).says("rollout-stuck");
    saved.pipe(with("--new").replace("image: new", "image: newer"), "check --cluster s.yaml").exits(1);
}

#[test]
fn a_manifest_without_replicas_keeps_the_stored_ones() {
    let unscaled = workload("Deployment", "", "", &cpu(4));
    let cluster = [two_nodes(), vec![dumped(&replicas(2, "", &cpu(4)))]].concat();
    check(&cluster, &unscaled, "").is("passes", "").places(2);
    let desk = desk(&cluster, &unscaled.replace("image: new", "image: newer"));
    desk.write("old.yaml", &unscaled);
    for flags in ["", "--old old.yaml"] {
        desk.run(&format!("check in.yaml --cluster cluster.yaml {flags}")).exits(1).says("rollout-stuck");
    }
}

#[test]
fn pods_of_another_revision_do_not_repel_by_its_hash() {
    for (spec, code) in
        [(APART.to_owned(), 1), (APART.replace("topologyKey", "matchLabelKeys: [pod-template-hash], topologyKey"), 0)]
    {
        let desk = desk(&two_nodes(), &replicas(2, &spec, ""));
        desk.write("old.yaml", replicas(2, &spec, "").replace("image: new", "image: old"));
        desk.run("check in.yaml --old old.yaml --cluster cluster.yaml").exits(code);
    }
}

#[test]
fn a_cron_job_or_an_operators_job_does_not_compete_with_its_own_pods() {
    let template =
        format!("template: {{spec: {{restartPolicy: Never, containers: [{{{} name: pytorch, image: i}}]}}}}", cpu(4));
    let cron = format!(
        "{{apiVersion: batch/v1, kind: CronJob, metadata: {{name: w}}, spec: {{schedule: '@daily', jobTemplate: {{spec: {{{template}}}}}}}}}"
    );
    let torch = format!(
        "{{apiVersion: kubeflow.org/v1, kind: PyTorchJob, metadata: {{name: w}}, spec: {{pytorchReplicaSpecs: {{Master: {{replicas: 1, {template}}}}}}}}}"
    );
    let quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {cpu: 4}}, status: {hard: {cpu: 4}, used: {cpu: 4}}}";
    for (manifest, kind, owner) in [(cron, "Job", "w-29000000"), (torch, "PyTorchJob", "w")] {
        let cluster = |owner: &str| {
            let pod = format!(
                "{{apiVersion: v1, kind: Pod, metadata: {{name: p, ownerReferences: [{{apiVersion: a/v1, kind: {kind}, name: {owner}, uid: u}}]}},
                spec: {{nodeName: a, containers: [{{{} name: c, image: i}}]}}}}",
                cpu(4)
            );
            [node("a", "", ""), quota.into(), pod]
        };
        check(&cluster(owner), &manifest, "").is("passes", "");
        check(&cluster("other"), &manifest, "").is("denied", "");
    }
}

#[test]
fn a_surge_pod_that_a_spread_with_too_few_domains_refuses_stops_the_rollout() {
    let rule = |key: &str, more: &str| {
        format!(
            "{{labelSelector: {{matchLabels: {{app: w}}}}, topologyKey: {key}, whenUnsatisfiable: DoNotSchedule, {more}}}"
        )
    };
    let (zones, hosts) = (rule("zone", "maxSkew: 3, minDomains: 2"), rule("kubernetes.io/hostname", "maxSkew: 1"));
    let manifest = replicas(3, &format!("topologySpreadConstraints: [{zones}, {hosts}],"), "");
    let old_pods = ["p0", "p1", "p2"].map(|name| old_pod("a", "", "").replace("w-abc-a", name));
    let cluster = [&[node("a", "zone: z,", "")], &old_pods[..]].concat();
    check(&cluster, &manifest, "").is("unschedulable", "").says("rollout-stuck");
}
