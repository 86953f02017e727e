//! How much of an instance type Karpenter counts on, before the cluster has a node of it.

use crate::autoscalers::{gpus, pool};
use crate::room::{Answer, check, cpu, node, replicas};
use crate::support::{Desk, pod};

/// `tests` are requirements, such as `type In m5.large; aws/cpu Lt '8'`. `own` are fields of the pool's spec.
fn under(tests: &str, own: &str) -> String {
    let test = |test: &str| {
        let [key, operator, values] = test.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{test}") };
        let key = key.replace("type", "node.kubernetes.io/instance-type").replace("arch", "kubernetes.io/arch");
        let key = key.replace("aws/", "karpenter.k8s.aws/instance-").replace("gcp/", "karpenter.k8s.gcp/instance-");
        let key = key.replace("azure/", "karpenter.azure.com/sku-");
        format!("{{key: {key}, operator: {operator}, values: [{values}]}},")
    };
    pool("p", own, &format!("requirements: [{}]", tests.split("; ").map(test).collect::<String>()))
}

fn asks(amounts: &str) -> String {
    format!("resources: {{requests: {{{amounts}}}}},")
}

fn one(tests: &str, container: &str) -> Answer {
    check(&[under(tests, "")], &pod("p", "", container), "")
}

/// EC2's amounts are those that karpenter-provider-aws publishes; the others follow from their providers' rules.
#[test]
fn a_new_node_has_what_karpenter_leaves_of_it() {
    for (tests, millicores, mib) in [
        ("type In g5.2xlarge", 7910, 29317),
        ("aws/family In g5; aws/size In 2xlarge", 7910, 29317),
        ("type In m6g.large", 1930, 6844),
        ("type In t3.small", 1930, 1418),
        ("type In c5n.large", 1930, 4298),
        ("aws/family In c5", 95690, 173_400),
        ("aws/family In c5; aws/cpu Lt '33'", 15890, 27381),
        ("type In n2-standard-8", 7810, 26729),
        ("gcp/family In e2; gcp/shape In standard", 31750, 112_253),
        ("azure/name In Standard_D8s_v5", 7820, 25915),
        ("azure/family In D; azure/cpu Lt '16'", 7820, 25915),
    ] {
        one(tests, &asks(&format!("cpu: {millicores}m, memory: {mib}Mi"))).is("passes", "p+1");
        one(tests, &asks(&format!("cpu: {}m", millicores + 1))).is("unknown", "");
        one(tests, &asks(&format!("memory: {}Mi", mib + 1))).is("unknown", "");
    }
    one("type In g5.2xlarge", &asks("memory: 29Gi")).is("unknown", "").says("a g5.2xlarge leaves 29317Mi memory");
    one("type In g5.2xlarge", &asks("memory: 32Gi")).is("unschedulable", "");
    one("type In g5.2xlarge", &cpu(8)).is("unschedulable", "");
    one("azure/cpu In '8'", &cpu("7900m")).is("unknown", "").says("leaves 7820m cpu");
}

#[test]
fn replicas_share_only_what_is_left() {
    let many = |tests: &str, cpus: u32, count: u32, container: &str| {
        check(&[under(tests, &format!("limits: {{cpu: {cpus}}},"))], &replicas(count, "", container), "")
    };
    many("aws/cpu In '8'", 8, 2, &cpu(4)).is("unschedulable", "p+1");
    many("type In m5.large", 2, 29, "").is("passes", "p+1");
    many("type In m5.large", 2, 30, "").is("unschedulable", "p+1");
    many("type In i4i.xlarge", 4, 2, &asks("memory: 20Gi")).is("unknown", "p+1").says("how much memory");
    // A node of 4 CPUs holds one such pod, and one of 8 three.
    for tests in ["aws/cpu In '4', '8'", "aws/cpu Gt '3'"] {
        many(tests, 16, 6, &cpu(2)).is("passes", "p+2");
        many(tests, 4, 1, &cpu(2)).is("passes", "p+1");
    }
}

#[test]
fn a_node_of_no_known_size_is_a_gap_only_near_a_limit() {
    let limited = |limits: &str, container: &str, flags: &str| {
        check(&[pool("p", &format!("limits: {{{limits}}},"), "")], &pod("p", "", container), flags)
    };
    limited("cpu: 8, memory: 32Gi", &cpu(5), "").is("passes", "p+1");
    limited("cpu: 6", &cpu(5), "").is("unknown", "p+1").says("may exceed its limit of cpu");
    limited("cpu: 6", &cpu(5), "--assume-pass Karpenter").is("passes", "p+1");
    limited("nvidia.com/gpu: 3", &gpus(3), "").is("unknown", "p+1");
    check(&[under("aws/cpu Gt '15'", "limits: {cpu: 8},")], &pod("p", "", &cpu(1)), "").is("unschedulable", "");
}

#[test]
fn only_a_node_shows_a_disk_beyond_the_default() {
    one("aws/family In m5", &asks("ephemeral-storage: 17Gi")).is("passes", "p+1");
    let large = asks("cpu: 6, ephemeral-storage: 100Gi");
    one("aws/family In m5", &large).is("unknown", "").says("100Gi ephemeral-storage");
    let member = node("a", "karpenter.sh/nodepool: p,", "ephemeral-storage: 180Gi,");
    check(&[under("aws/family In m5", ""), member], &pod("p", "", &large), "").is("passes", "p+1");
}

/// A pool with a limit of 8 CPUs, and its node class with these fields.
fn with_class(tests: &str, fields: &str) -> Vec<String> {
    let reference = "nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: c}, requirements:";
    vec![
        under(tests, "limits: {cpu: 8},").replace("requirements:", reference),
        format!("{{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {{name: c}}, spec: {{{fields}}}}}"),
    ]
}

#[test]
fn a_node_class_changes_what_is_left() {
    let disks = "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 10Gi}}, \
                 {deviceName: /dev/xvdb, ebs: {volumeSize: 100Gi}}]";
    let bottlerocket = format!("amiSelectorTerms: [{{alias: bottlerocket@latest}}], {disks}");
    for (fields, resource, most, unit, beyond) in [
        ("kubelet: {kubeReserved: {cpu: 500m}, systemReserved: {cpu: 1}}", "cpu", 6500, "m", "unknown"),
        ("kubelet: {systemReserved: {memory: 1Gi}}", "memory", 28293, "Mi", "unknown"),
        ("kubelet: {evictionHard: {memory.available: 10%}}", "memory", 26386, "Mi", "unknown"),
        ("kubelet: {maxPods: 110}", "memory", 29317, "Mi", "unknown"),
        ("amiFamily: Bottlerocket, kubelet: {maxPods: 110}", "memory", 28745, "Mi", "unknown"),
        (disks, "ephemeral-storage", 8, "Gi", "unschedulable"),
        (bottlerocket.as_str(), "ephemeral-storage", 89, "Gi", "unschedulable"),
    ] {
        let cluster = with_class("type In g5.2xlarge", fields);
        let asking = |amount: i32| check(&cluster, &pod("p", "", &asks(&format!("{resource}: {amount}{unit}"))), "");
        asking(most).is("passes", "p+1");
        asking(most + 1).is(beyond, "");
    }
    for tests in ["type In g5.2xlarge", "aws/cpu In '8'"] {
        for fields in ["kubelet: {maxPods: 16}", "kubelet: {podsPerCore: 2}"] {
            check(&with_class(tests, fields), &replicas(16, "", &cpu("100m")), "").is("passes", "p+1");
            check(&with_class(tests, fields), &replicas(17, "", &cpu("100m")), "").is("unschedulable", "p+1");
        }
    }
}

#[test]
fn another_providers_class_is_followed_or_a_gap() {
    let of = |group: &str, kind: &str, tests: &str, fields: &str| {
        let moved = |object: &String| object.replace("karpenter.k8s.aws", group).replace("EC2NodeClass", kind);
        Vec::from_iter(with_class(tests, fields).iter().map(moved))
    };
    let azure = of("karpenter.azure.com", "AKSNodeClass", "type In Standard_D8s_v5", "maxPods: 16");
    check(&azure, &replicas(16, "", &cpu("100m")), "").is("passes", "p+1");
    check(&azure, &replicas(17, "", &cpu("100m")), "").is("unschedulable", "p+1");
    let google = |fields: &str, container: &str| {
        check(&of("karpenter.k8s.gcp", "GCENodeClass", "type In n2-standard-8", fields), &pod("p", "", container), "")
    };
    google("disks: [{sizeGiB: 10}]", &cpu(1)).is("passes", "p+1");
    google("disks: [{sizeGiB: 10}]", &asks("ephemeral-storage: 12Gi")).is("unknown", "");
    google("kubeletConfiguration: {systemReserved: {cpu: 2}}", &cpu(7)).is("unknown", "").says("systemReserved");
}

#[test]
fn a_snapshot_keeps_a_node_class_without_its_script() {
    let cluster = with_class("type In m5.large", "userData: join with hunter2, kubelet: {maxPods: 16}");
    let desk = Desk::with(&[("dump.yaml", &cluster.join("\n---\n"))]);
    desk.run("snapshot --cluster dump.yaml snapshot.yaml").exits(0);
    let snapshot = desk.read("snapshot.yaml");
    assert!(snapshot.contains("maxPods") && !snapshot.contains("hunter2"), "{snapshot}");
}

#[test]
fn a_row_of_another_cloud_counts_only_if_it_meets_every_requirement() {
    for (tests, container, verdict) in [
        ("azure/family In 'N'", gpus(8), "passes"),
        ("azure/family In 'N'; azure/gpu-name In T4", gpus(4), "passes"),
        ("azure/family In 'N'; azure/gpu-name In T4", gpus(8), "unknown"),
        ("azure/family In 'N'; azure/cpu Lt '33'", gpus(2), "unknown"),
        ("azure/family In D; azure/version Gt '3'", cpu(90), "passes"),
        ("azure/family In D; azure/version In '3'", cpu(90), "unknown"),
        ("azure/family In D; arch In arm64", cpu(90), "unknown"),
        ("gcp/family In n2d", asks("memory: 700Gi"), "passes"),
        ("gcp/family In n2d; gcp/shape In highcpu", asks("memory: 700Gi"), "unknown"),
        ("gcp/family In g2", gpus(1), "passes"),
        ("gcp/family In g2", gpus(8), "unknown"),
        ("type In a2-highgpu-8g", gpus(1), "passes"),
        ("type In a2-highgpu-8g", gpus(8), "unknown"),
    ] {
        one(tests, &container).is(verdict, if verdict == "passes" { "p+1" } else { "" });
    }
}
