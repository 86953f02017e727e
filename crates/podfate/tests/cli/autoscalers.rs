//! Which pool Karpenter or cluster-autoscaler would grow for pods that fit no node, or why none.

use crate::mock::{desk_for, read_among, serve};
use crate::room::{APART, SPREAD, check, cpu, desk, node, old_pod, replicas, workload};
use crate::support::{objects, pod};

const TYPE: &str = "node.kubernetes.io/instance-type";
const ZONE: &str = "topology.kubernetes.io/zone";

pub fn gpus(count: u32) -> String {
    format!("resources: {{limits: {{nvidia.com/gpu: {count}}}}},")
}

/// `own` are fields of the pool's spec, and `template` of its nodes' spec.
pub fn pool(name: &str, own: &str, template: &str) -> String {
    format!(
        "{{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {{name: {name}}},
        spec: {{{own} template: {{metadata: {{labels: {{team: ml}}}}, spec: {{{template}}}}}}}}}"
    )
}

fn requires(key: &str, values: &str) -> String {
    format!("requirements: [{{key: {key}, operator: In, values: [{values}]}}],")
}

fn with_pool(own: &str, template: &str) -> Vec<String> {
    vec![node("small", "", ""), pool("gpu", own, template)]
}

/// A pool of one instance type, whose one node has two GPUs.
fn known_pool(own: &str) -> Vec<String> {
    let member = node("g1", &format!("karpenter.sh/nodepool: gpu, {TYPE}: two,"), "nvidia.com/gpu: 2,");
    vec![member, pool("gpu", own, &requires(TYPE, "two"))]
}

#[test]
fn a_node_pool_grows_from_zero_even_in_a_cluster_with_no_node() {
    for cluster in [with_pool("", ""), vec![pool("gpu", "", "")]] {
        check(&cluster, &replicas(2, "", &gpus(8)), "").is("passes", "gpu+2").places(2).says("if the cloud has");
        let elsewhere = pod("p", "nodeSelector: {team: web},", &gpus(1));
        check(&cluster, &elsewhere, "").is("unschedulable", "").says("no node to the pool gpu");
    }
    check(&[pool("gpu", "", "")], &workload("DaemonSet", "", "", ""), "").is("passes", "");
    desk(&with_pool("", ""), &pod("p", "", &gpus(1)))
        .run("check in.yaml --cluster cluster.yaml -v")
        .exits(0)
        .says("1 new node");
}

#[test]
fn a_pool_must_define_custom_labels_and_need_not_define_well_known_ones() {
    let selecting = |labels: &str, template: &str| {
        check(&with_pool("", template), &pod("p", &format!("nodeSelector: {{{labels}}},"), &gpus(1)), "")
    };
    selecting("team: ml", "").is("passes", "gpu+1");
    selecting(&format!("{ZONE}: c, karpenter.sh/capacity-type: spot"), "").is("passes", "gpu+1");
    selecting("disk: ssd", &requires("disk", "hdd, ssd")).is("passes", "gpu+1");
    selecting("disk: ssd", "").is("unschedulable", "").says("does not define the label disk");
    selecting(&format!("{ZONE}: c"), &requires(ZONE, "a, b")).is("unschedulable", "").says("both its requirements");
}

#[test]
fn taints_readiness_and_weight_choose_the_pool() {
    let (taint, wants) = ("[{key: gpu, effect: NoSchedule}],", pod("p", "", &gpus(1)));
    check(&with_pool("", &format!("taints: {taint}")), &wants, "")
        .is("unschedulable", "")
        .says("gpu:NoSchedule is not");
    check(&with_pool("", &format!("startupTaints: {taint}")), &wants, "").is("passes", "gpu+1");
    let unready =
        pool("gpu", "", "").replacen("kind:", "status: {conditions: [{type: Ready, status: 'False'}]}, kind:", 1);
    check(&[unready], &wants, "").is("unschedulable", "").says("it is not ready");
    let two = [pool("a", "weight: 9, limits: {nvidia.com/gpu: 2},", ""), pool("b", "weight: 1,", "")];
    check(&two, &wants, "").is("passes", "a+1");
    check(&two, &replicas(3, "", &gpus(1)), "").is("passes", "a+2 b+1");
}

#[test]
fn requirements_and_known_instance_types_bound_the_size() {
    let sized = |key: &str, values: &str, container: &str| {
        check(&with_pool("", &requires(key, values)), &replicas(2, "", container), "")
    };
    sized("karpenter.k8s.aws/instance-category", "c, m, r", &gpus(1)).is("unschedulable", "");
    sized(TYPE, "m5.2xlarge", &cpu(8)).is("unschedulable", "").says("at most 8 cpu");
    sized(TYPE, "m5.2xlarge", &cpu(7)).is("passes", "gpu+2");
    sized("karpenter.k8s.aws/instance-gpu-count", "'1', '4'", &gpus(8)).is("unschedulable", "").says("at most 4");
    sized("karpenter.k8s.aws/instance-gpu-count", "'8'", &gpus(4)).is("passes", "gpu+1");
    check(&known_pool(""), &pod("p", "", &gpus(4)), "").is("unschedulable", "").says("no node to the pool gpu");
    check(&with_pool("", ""), &pod("p", "", &gpus(64)), "").is("unknown", "");
    check(&with_pool("", ""), &pod("p", "", "resources: {limits: {example.com/fpga: 1}},"), "").is("unschedulable", "");
}

#[test]
fn limits_are_charged_the_whole_of_a_named_instance_type() {
    let limited = |limits: &str, name: &str, count: u32, container: &str| {
        let cluster = [pool("gpu", &format!("limits: {{{limits}}},"), &requires(TYPE, name))];
        check(&cluster, &replicas(count, APART, container), "")
    };
    limited("cpu: 400", "p5.48xlarge", 2, &gpus(8)).is("passes", "gpu+2");
    limited("cpu: 400", "p5.48xlarge", 10, &gpus(8)).is("unschedulable", "gpu+2").says("its limit of cpu");
    limited("nvidia.com/gpu: 16", "p5.48xlarge", 3, &gpus(1)).is("unschedulable", "gpu+2");
    for name in ["m5.4xlarge", "n2-standard-16", "Standard_D16s_v5"] {
        limited("cpu: 40", name, 3, &cpu(1)).is("unschedulable", "gpu+2");
    }
    limited("cpu: 12", "g5.16xlarge, g5.xlarge", 3, &gpus(1)).is("passes", "gpu+3");
    limited("memory: 130Gi", "m5.4xlarge", 3, &cpu(1)).is("unschedulable", "gpu+2").says("its limit of memory");
    // The name does not tell this family's memory.
    limited("memory: 130Gi", "i4i.4xlarge", 3, &cpu(1)).is("unknown", "").says("how much of its limit of memory");
    limited("memory: 10Ti", "i4i.4xlarge", 3, &cpu(1)).is("passes", "gpu+3");
}

#[test]
fn a_named_instance_type_is_not_taken_to_have_whatever_the_pod_asks_for() {
    let on = |name: &str, container: &str| check(&with_pool("", &requires(TYPE, name)), &pod("p", "", container), "");
    on("g5.xlarge", &gpus(1)).is("passes", "gpu+1");
    on("g5.xlarge", &gpus(8)).is("unknown", "").says("no node shows that a g5.xlarge has 8");
    on("g5.xlarge, g5.48xlarge", &gpus(8)).is("passes", "gpu+1");
    let sized = |cpus: u32, gib: u32| format!("resources: {{requests: {{cpu: {cpus}, memory: {gib}Gi}}}},");
    for (name, cpus, gib) in
        [("i4i.xlarge", 3, 28), ("t3.small", 1, 1), ("Standard_D8s_v5", 6, 25), ("a2-highgpu-2g", 16, 140)]
    {
        on(name, &sized(cpus, gib)).is("passes", "gpu+1");
        on(name, &sized(cpus, 2 * gib)).is("unknown", "");
    }
    on("custom", &cpu(5)).is("unknown", "");
    on("Standard_NC24ads_A100_v4", &gpus(2)).is("unknown", "");
    on("m5.4xlarge", "resources: {requests: {cpu: 8, memory: 100Gi}},").is("unschedulable", "").says("has 64Gi memory");
}

#[test]
fn a_family_of_instance_types_has_a_largest_size() {
    let of = |families: &str, container: &str| {
        check(&with_pool("", &requires("karpenter.k8s.aws/instance-family", families)), &pod("p", "", container), "")
    };
    of("g5g", &gpus(4)).is("unschedulable", "").says("at most 2 nvidia.com/gpu");
    of("g5g, g5", &gpus(4)).is("passes", "gpu+1");
    of("g5g, g99", &gpus(4)).is("unknown", "");
    of("t3", &cpu(12)).is("unschedulable", "");
    of("c5", &cpu(12)).is("passes", "gpu+1");
    of("c5", &cpu(120)).is("unschedulable", "").says("at most 96 cpu");
    of("c8i", &cpu(300)).is("passes", "gpu+1");
    of("m5zn", &cpu(60)).is("unschedulable", "");
    for family in ["g4ad", "g6f"] {
        of(family, &gpus(1)).is("unschedulable", "");
    }
    of("g99", &gpus(1)).is("unknown", "");
    of("c99", &cpu(5)).is("unknown", "").says("podfate knows no instance type");
    // One has the CPUs, and the other the memory.
    of("c5, x2iezn", "resources: {requests: {cpu: 90, memory: 900Gi}},").is("unschedulable", "").says("none of its");
    let neuron = "resources: {limits: {aws.amazon.com/neuron: 6}},";
    of("inf2", neuron).is("passes", "gpu+1");
    of("c5", neuron).is("unschedulable", "");
    of("p5", "resources: {limits: {nvidia.com/gpu: 8, vpc.amazonaws.com/efa: 32}},").is("passes", "gpu+1");
}

#[test]
fn all_that_a_pool_says_of_its_instance_types_holds_together() {
    let under = |tests: &[(&str, &str)], own: &str, container: &str| {
        let test = |(key, values): &(&str, &str)| format!("{{key: {key}, operator: In, values: [{values}]}},");
        let tests = tests.iter().map(test).collect::<String>().replace("key: -", "key: karpenter.k8s.aws/instance-");
        check(&[pool("gpu", own, &format!("requirements: [{tests}]"))], &pod("p", "", container), "")
    };
    let memory = |amount: &str| format!("resources: {{requests: {{memory: {amount}}}}},");
    under(&[("-family", "g5"), ("-size", "xlarge, 16xlarge")], "", &gpus(4)).is("unschedulable", "");
    under(&[("-family", "g5"), ("-size", "xlarge, 12xlarge")], "", &gpus(4)).is("passes", "gpu+1");
    under(&[("-family", "c5"), ("-size", "xlarge")], "", &memory("9Gi")).is("unschedulable", "");
    under(&[("-family", "c5"), ("-size", "xlarge")], "", &memory("6Gi")).is("passes", "gpu+1");
    under(&[("-family", "p4d")], "limits: {nvidia.com/gpu: 4},", &gpus(1)).is("unschedulable", "");
    under(&[("-category", "t")], "", &cpu(12)).is("unknown", "");
    under(&[("-category", "c, m, r"), ("-generation", "'5', '6'")], "", &cpu(12)).is("passes", "gpu+1");
    under(&[("-category", "g"), ("kubernetes.io/arch", "arm64")], "", &gpus(4)).is("unknown", "");
    under(&[("-gpu-name", "h100")], "", &gpus(8)).is("passes", "gpu+1");
    under(&[("karpenter.azure.com/sku-family", "D")], "", &cpu(12)).is("passes", "gpu+1");
    under(&[("karpenter.k8s.gcp/instance-family", "e2")], "", &gpus(1)).is("unknown", "");
    under(&[(TYPE, "g5.xlarge")], "", "resources: {limits: {amd.com/gpu: 1}},").is("unknown", "");
    under(&[(TYPE, "g5.xlarge")], "", &memory("15Gi")).is("unknown", "");
}

#[test]
fn limits_count_the_nodes_that_a_pool_has() {
    let limited = known_pool("limits: {nvidia.com/gpu: 7},");
    check(&limited, &replicas(6, "", &gpus(1)), "").is("passes", "gpu+2").places(6);
    for count in [7, 2_000_000_000] {
        let answer = check(&limited, &replicas(count, "", &gpus(1)), "").is("unschedulable", "gpu+2");
        answer.places(6).says("exceed its limit of nvidia.com/gpu");
    }
    check(&known_pool(""), &replicas(2_000_000_000, "", &gpus(1)), "")
        .is("unknown", "gpu+5000")
        .says("at most 10000 pods");
}

#[test]
fn daemon_sets_take_their_share_of_a_new_node() {
    let agent =
        workload("DaemonSet", "", "", "ports: [{containerPort: 9, hostPort: 9}], resources: {limits: {cpu: 1}},");
    let cluster = [known_pool(""), vec![agent.replace("name: w", "name: agent")]].concat();
    check(&cluster, &replicas(4, "", &cpu(2)), "").is("passes", "gpu+2");
    check(&known_pool(""), &replicas(4, "", &cpu(2)), "").is("passes", "gpu+1");
    let port = replicas(2, "", "ports: [{containerPort: 9, hostPort: 9}],");
    check(&cluster, &port, "").is("unschedulable", "").says("a DaemonSet takes host port 9");
}

#[test]
fn replicas_keep_their_distance_on_new_nodes() {
    check(&[pool("any", "", "")], &replicas(3, APART, &cpu(1)), "").is("passes", "any+3");
    check(&[pool("any", "", "")], &replicas(3, "", &cpu(1)), "").is("passes", "any+1");
    let zoned = [pool("any", "", &requires(ZONE, "a, b"))];
    check(&zoned, &replicas(6, SPREAD, &cpu(1)), "").is("passes", "any+2").places(6);
    let by_zone = APART.replace("kubernetes.io/hostname", ZONE);
    check(&zoned, &replicas(3, &by_zone, &cpu(1)), "").is("unschedulable", "any+2").places(2);
}

#[test]
fn pods_that_are_tied_to_a_node_get_no_new_one() {
    check(&with_pool("", ""), &workload("DaemonSet", "", "", &cpu(8)), "").is("unschedulable", "");
    check(&with_pool("", ""), &pod("p", "nodeName: small,", &cpu(8)), "").is("fails-on-node", "");
}

#[test]
fn a_new_node_is_held_to_the_placement_rules() {
    let wants = pod("p", "", &gpus(1));
    check(&with_pool("", ""), &wants, "--expect-nodes team=ml").is("passes", "gpu+1");
    check(&with_pool("", ""), &wants, "--expect-nodes team=web").is("misplaced", "gpu+1");
}

#[test]
fn a_surge_pod_that_gets_a_node_is_not_stuck() {
    let running = |limits| [known_pool(limits), vec![old_pod("g1", "", &gpus(2))]].concat();
    check(&running(""), &replicas(1, "", &gpus(2)), "").is("passes", "gpu+1");
    let stuck = check(&running("limits: {nvidia.com/gpu: 2},"), &replicas(1, "", &gpus(2)), "");
    stuck.is("unschedulable", "").says("rollout-stuck").says("its limit");
}

fn status(text: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: cluster-autoscaler-status, namespace: kube-system}},
        data: {{status: {text:?}}}}}"
    )
}

/// The status of one group, in both formats.
fn statuses(name: &str, size: u32, scale_up: &str) -> [String; 2] {
    let yaml = format!(
        "time: 2026-01-01 00:00:00 +0000 UTC\nnodeGroups:\n- name: {name}\n  scaleUp: {{status: {scale_up}}}\n  \
         health: {{status: Healthy, cloudProviderTarget: {size}, minSize: 0, maxSize: 3}}\n"
    );
    let text = format!(
        "Cluster-autoscaler status at 2026-01-01 00:00:00 +0000 UTC:\nCluster-wide:\n  Health: Healthy (ready=1)\n\n\
         NodeGroups:\n  Name:    {name}\n  Health:  Healthy (ready={size} cloudProviderTarget={size} (minSize=0, maxSize=3))\n  \
         ScaleUp: {scale_up} (ready={size} cloudProviderTarget={size})\n"
    );
    [status(&yaml), status(&text)]
}

#[test]
fn a_group_grows_by_copies_of_its_node_up_to_its_maximum() {
    let member = node("gke-c-gpu-1f-x", "eks.amazonaws.com/nodegroup: gpu,", "nvidia.com/gpu: 2,");
    let ask = |status: String, count, each| check(&[member.clone(), status], &replicas(count, "", &gpus(each)), "");
    for name in ["eks-gpu-2c1f", "gke-c-gpu-1f-grp"] {
        for status in statuses(&format!("https://cloud.example/{name}"), 1, "NoActivity") {
            ask(status.clone(), 3, 2).is("passes", &format!("{name}+2")).places(3);
            ask(status.clone(), 4, 2).is("unschedulable", &format!("{name}+2")).says("no more nodes");
            ask(status, 1, 4).is("unschedulable", "").says("4 nvidia.com/gpu wanted, 2 free");
        }
    }
    for (size, scale_up, why) in [(3, "NoActivity", "maximum size of 3"), (1, "Backoff", "backoff")] {
        statuses("gpu", size, scale_up).into_iter().for_each(|it| _ = ask(it, 2, 2).is("unschedulable", "").says(why));
    }
}

#[test]
fn an_autoscaler_whose_pools_are_not_shown_makes_the_verdict_unknown() {
    let [empty_group, _] = statuses("gpu", 0, "NoActivity");
    let signs = [
        (empty_group, "cluster-autoscaler"),
        (status(""), "cluster-autoscaler"),
        (node("k1", "karpenter.sh/nodepool: unseen,", ""), "Karpenter"),
    ];
    for (sign, name) in signs {
        let cluster = [node("small", "", ""), sign];
        check(&cluster, &replicas(1, "", &cpu(1)), "").is("passes", "").lacks(name);
        for manifest in [replicas(1, "", &gpus(1)), replicas(9, "", &cpu(1))] {
            check(&cluster, &manifest, "").is("unknown", "").says(&format!("--assume-pass {name}"));
            check(&cluster, &manifest, &format!("--assume-pass {name}")).is("passes", "");
        }
    }
}

#[test]
fn a_snapshot_and_a_live_cluster_show_the_groups() {
    let member = node("a", "eks.amazonaws.com/nodegroup: gpu,", "nvidia.com/gpu: 2,");
    let manifest = replicas(2, "", &gpus(2));
    for status in statuses("https://cloud.example/eks-gpu-2c1f", 1, "NoActivity") {
        let saved = desk(&[member.clone(), status.clone()], &manifest);
        saved.run("snapshot --cluster cluster.yaml s.yaml").exits(0);
        saved.run("check in.yaml --cluster s.yaml -v").exits(0).says("1 new node in the pool eks-gpu-2c1f");

        let account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: default}}";
        let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: default}}";
        let cluster = objects(&[&status, &member, account, namespace].join("\n---\n"));
        let live = desk_for(&serve(move |path, _| match path {
            "/api/v1/namespaces/kube-system/configmaps/cluster-autoscaler-status" => {
                ("200 OK".into(), cluster[0].to_string())
            }
            _ => read_among(&cluster, path),
        }));
        live.run("snapshot -n default s.yaml").exits(0);
        live.pipe(&manifest, "check --cluster s.yaml -v --assume-pass PodSecurityDefault")
            .says("1 new node in the pool eks-gpu-2c1f");
    }
}

/// The verdicts of one pod for each of `sizes`, in GPUs.
fn together(cluster: &[String], sizes: &[u32], spec: &str, flags: &str) -> String {
    let pods = sizes.iter().zip(0..).map(|(size, index)| pod(&format!("p{index}"), spec, &gpus(*size)));
    crate::releases::verdicts(&cluster.join("\n---\n"), &Vec::from_iter(pods).join("\n---\n"), flags)
}

#[test]
fn inputs_share_a_pools_limits() {
    let limited = |gpus: u32| with_pool(&format!("limits: {{nvidia.com/gpu: {gpus}}},"), "");
    assert_eq!(together(&limited(24), &[8, 8, 8], "", ""), "passes passes passes");
    assert_eq!(together(&limited(20), &[8, 8, 8, 4], "", ""), "passes passes unschedulable passes");
    assert_eq!(together(&limited(8), &[8, 8], "", "--each"), "passes passes");
    assert_eq!(together(&with_pool("", ""), &[8, 8], "", ""), "passes passes");
    let spare = [limited(8), vec![pool("more", "limits: {nvidia.com/gpu: 8},", "")]].concat();
    assert_eq!(together(&spare, &[8, 8, 8], "", ""), "passes passes unschedulable");
    // One large node may hold both.
    assert_eq!(together(&with_pool("limits: {nodes: 1},", ""), &[1, 1], "", ""), "passes unknown");
}

#[test]
fn an_input_uses_the_room_on_the_new_nodes_of_earlier_ones() {
    // The one node that the pool has is full after the first pod, and it may have two more.
    let cluster = known_pool("limits: {nvidia.com/gpu: 6},");
    assert_eq!(together(&cluster, &[2, 1, 1, 1, 1, 1], "", ""), ["passes "; 5].concat() + "unschedulable");
    assert_eq!(together(&cluster, &[2, 1, 2, 2, 1], "", ""), "passes passes passes unschedulable passes");
    // Sums do not show whether such pods can share a node.
    assert_eq!(together(&cluster, &[2, 1, 1, 1], APART, ""), "passes passes passes unknown");
    assert_eq!(together(&cluster, &[2, 1, 1, 1], APART, "--assume-pass landing-order"), ["passes"; 4].join(" "));
}
