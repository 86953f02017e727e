//! The whole workload: every replica, and the rollout. The real scheduler's own answers are in the `rollouts` suite.

use crate::support::{Desk, Ran};

/// Nodes `n0`, `n1` and so on, with these many GPUs, in the zones `z0` and `z1` by turns.
fn nodes(gpus: &[u32]) -> String {
    let node = |(index, gpus)| {
        format!(
            "{{apiVersion: v1, kind: Node, metadata: {{name: n{index}, labels: {{host: n{index}, zone: z{}}}}},
            status: {{allocatable: {{cpu: 64, pods: 110, nvidia.com/gpu: {gpus}}}}}}}\n---\n",
            index % 2
        )
    };
    gpus.iter().enumerate().map(node).collect()
}

fn pod_spec(gpus: u32, more: &str) -> String {
    format!("{{{more} containers: [{{name: a, image: 'a:1', resources: {{limits: {{nvidia.com/gpu: {gpus}}}}}}}]}}")
}

fn workload(kind: &str, own: &str, gpus: u32, more: &str) -> String {
    let (group, selector, more) = match kind {
        "Job" => ("batch", "", format!("restartPolicy: Never, {more}")),
        _ => ("apps", "selector: {matchLabels: {app: w}},", more.into()),
    };
    let template = format!("{{metadata: {{labels: {{app: w}}}}, spec: {}}}", pod_spec(gpus, &more));
    format!(
        "{{apiVersion: {group}/v1, kind: {kind}, metadata: {{name: w}}, spec: {{{selector} template: {template}, {own}}}}}"
    )
}

fn check(cluster: &str, manifest: &str, flags: &str) -> Ran {
    Desk::with(&[("cluster.yaml", cluster)]).pipe(manifest, &format!("check --cluster cluster.yaml {flags}"))
}

/// The verdict, and the replicas that are wanted, admitted and placed.
fn counts(cluster: &str, manifest: &str) -> String {
    let result = check(cluster, manifest, "-o json").result();
    let [wanted, admitted, placed] = ["wanted", "admitted", "placed"].map(|field| &result["replicas"][field]);
    format!("{} {wanted} {admitted} {placed}", result["verdict"].str())
}

fn quota(hard: u32, used: u32) -> String {
    let (hard, used) = (format!("{{requests.nvidia.com/gpu: {hard}}}"), format!("{{requests.nvidia.com/gpu: {used}}}"));
    format!(
        "{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: q}}, spec: {{hard: {hard}}}, status: {{hard: {hard}, used: {used}}}}}\n---\n"
    )
}

#[test]
fn pods_that_need_each_other_must_all_fit_and_others_take_turns() {
    let (cluster, indexed) = (nodes(&[8, 8, 8]), "completionMode: Indexed, completions: 4,");
    let gang = workload("Job", &format!("{indexed} parallelism: 4"), 8, "");
    assert_eq!(counts(&cluster, &gang), "unschedulable 4 4 3");
    check(&cluster, &gang, "").exits(1).says("only 3 of the 4 replicas fit").says("once it has 8 nvidia.com/gpu free");
    assert_eq!(counts(&(quota(16, 0) + &cluster), &gang), "denied 4 2 2");
    let in_turns = workload("Job", "completions: 9, parallelism: 4", 8, "");
    assert_eq!(counts(&cluster, &in_turns), "passes 4 4 3");
    check(&cluster, &in_turns, "").exits(0).says("warning[replicas-do-not-fit]");
    assert_eq!(counts(&(quota(16, 0) + &cluster), &in_turns), "passes 4 2 2");
    assert_eq!(
        counts(&cluster, &workload("Deployment", "replicas: 2000000000", 1, "")),
        "unschedulable 2000000000 2000000000 24"
    );
}

#[test]
fn the_sets_of_an_operator_share_the_nodes_and_the_quota() {
    let job = |name: &str, replicas: u32, gpus| {
        format!(
            "{{name: {name}, replicas: {replicas}, template: {{spec: {{completions: 1, template: {{spec: {}}}}}}}}}",
            pod_spec(gpus, "")
        )
    };
    let set = |leaders, workers| {
        let jobs = format!("{}, {}", job("leader", leaders, 1), job("worker", workers, 8));
        format!(
            "{{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, metadata: {{name: s}}, spec: {{replicatedJobs: [{jobs}]}}}}"
        )
    };
    assert_eq!(counts(&nodes(&[8, 8, 8]), &set(1, 2)), "passes 3 3 3");
    assert_eq!(counts(&nodes(&[8, 8, 8]), &set(1, 3)), "unschedulable 4 4 3");
    assert_eq!(counts(&(quota(16, 0) + &nodes(&[8, 8, 8])), &set(1, 2)), "denied 3 2 2");
    // The two leaders leave room for both workers only if they land on one node.
    assert_eq!(counts(&nodes(&[8, 8, 8]), &set(2, 2)), "unknown 4 4 null");
    check(&nodes(&[8, 8, 8]), &set(2, 2), "").exits(3).says("depends on the order in which they land");
    check(&nodes(&[8, 8, 8]), &set(2, 2), "--assume-pass landing-order").exits(0);
}

fn volume(name: &str, node: usize) -> String {
    format!(
        "{{apiVersion: v1, kind: PersistentVolume, metadata: {{name: {name}}}, spec: {{capacity: {{storage: 1Gi}},
        accessModes: [ReadWriteOnce], storageClassName: local, local: {{path: /a}}, nodeAffinity: {{required:
        {{nodeSelectorTerms: [{{matchExpressions: [{{key: host, operator: In, values: [n{node}]}}]}}]}}}}}}}}\n---\n"
    )
}

const CLAIM: &str = "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}";
const LOCAL: &str = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: local},
    provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}\n---\n";

#[test]
fn each_pod_of_a_stateful_set_needs_a_volume_of_its_own() {
    let set = |replicas| {
        let templates =
            format!("volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {{storageClassName: local, {CLAIM}}}}}]");
        workload("StatefulSet", &format!("replicas: {replicas}, {templates}"), 8, "")
    };
    let cluster = [nodes(&[8, 8, 8]), LOCAL.into(), volume("a", 0), volume("b", 1)].concat();
    assert_eq!([2, 3].map(|replicas| counts(&cluster, &set(replicas))), ["passes 2 2 2", "unschedulable 3 3 2"]);
    let bound = |ordinal, name| {
        format!(
            "{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: data-w-{ordinal}}}, spec: {{volumeName: {name}, {CLAIM}}}}}\n---\n"
        )
    };
    let pinned =
        |second| [nodes(&[8, 8, 8]), volume("a", 0), volume("b", second), bound(0, "a"), bound(1, "b")].concat();
    assert_eq!([1, 0].map(|node| counts(&pinned(node), &set(2))), ["passes 2 2 2", "unschedulable 2 2 1"]);

    let full = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {persistentvolumeclaims: 2}}}";
    check(&(pinned(1) + full), &set(3), "").exits(1).says("data-w-2").says("error[quota-exceeded]");
}

#[test]
fn a_read_write_once_claim_holds_its_pods_to_one_node() {
    let claim =
        format!("{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: weights}}, spec: {{{CLAIM}}}}}");
    let shared = |gpus| {
        workload(
            "Deployment",
            "replicas: 2",
            gpus,
            "volumes: [{name: w, persistentVolumeClaim: {claimName: weights}}],",
        )
    };
    assert_eq!(counts(&(nodes(&[8, 8]) + &claim), &shared(8)), "unschedulable 2 2 1");
    check(&(nodes(&[8, 8]) + &claim), &shared(1), "").exits(3).says("warning[multi-attach]");
    assert_eq!(counts(&(nodes(&[8]) + &claim), &shared(1)), "passes 2 2 2");
    assert_eq!(counts(&(nodes(&[8, 8]) + &claim.replace("Once", "Many")), &shared(8)), "passes 2 2 2");
}

const ONE_BY_ONE: &str = "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}";

#[test]
fn a_volume_that_was_kept_for_an_earlier_claim_of_the_name_is_not_free() {
    let templates =
        format!("volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {{storageClassName: local, {CLAIM}}}}}]");
    let verdict = |uid: &str| {
        let holder = format!("claimRef: {{namespace: default, name: data-w-0, {uid}}}, local:");
        let cluster = [nodes(&[8]), LOCAL.into(), volume("a", 0).replace("local:", &holder)].concat();
        counts(&cluster, &workload("StatefulSet", &format!("replicas: 1, {templates}"), 8, ""))
    };
    assert_eq!(["", "uid: gone"].map(verdict), ["passes 1 1 1", "unschedulable 1 1 0"]);
}

fn update(cluster: &str, old: &str, new: &str, command: &str) -> Ran {
    let desk = Desk::with(&[("cluster.yaml", cluster), ("old.yaml", old), ("new.yaml", &new.replace("a:1", "a:2"))]);
    desk.run(&format!("{command} new.yaml --old old.yaml --cluster cluster.yaml"))
}

#[test]
fn a_rollout_that_waits_for_the_pods_that_it_replaces_is_an_error_with_its_cure() {
    let server = |strategy: &str| workload("Deployment", &format!("replicas: 2, {strategy}"), 8, "");
    for (cluster, cause) in
        [(nodes(&[8, 8]), "nvidia.com/gpu"), (quota(16, 16) + &nodes(&[8, 8, 8]), "ResourceQuota q")]
    {
        update(&cluster, &server(""), &server(""), "check")
            .exits(1)
            .says("error[rollout-stuck]")
            .says(cause)
            .says("maxSurge: 0");
        update(&cluster, &server(""), &server(ONE_BY_ONE), "check").exits(0);
        update(&cluster, &server(""), &server(""), "fix --unsafe").says("maxUnavailable: 1");
    }
    update(&nodes(&[8, 8, 8]), &server(""), &server(""), "check").exits(0);
}

#[test]
fn larger_pods_may_need_several_old_ones_to_end_first() {
    let (old, new) = (workload("Deployment", "replicas: 2", 4, ""), |more| workload("Deployment", more, 8, ""));
    let one_by_one = format!("replicas: 2, {ONE_BY_ONE}");
    let pod = |index| {
        format!(
            "{{apiVersion: v1, kind: Pod, metadata: {{name: w-a-{index}, labels: {{pod-template-hash: a}}, ownerReferences:
            [{{apiVersion: apps/v1, kind: ReplicaSet, name: w-a, uid: u}}]}}, spec: {}}}\n---\n",
            pod_spec(4, &format!("nodeName: n{index},"))
        )
    };
    update(&[nodes(&[8, 8]), pod(0), pod(1)].concat(), &old, &new(&one_by_one), "check").exits(0);
    let single = format!(
        "replicas: 1, {}",
        ONE_BY_ONE.replace("maxSurge: 0, maxUnavailable: 1", "maxSurge: 1, maxUnavailable: 0")
    );
    update(&[nodes(&[8, 8]), pod(0), pod(1)].concat(), &old, &new(&single), "check").exits(0);
    // Without --old, pods that differ from the template show that it has changed.
    check(&[nodes(&[8, 8]), pod(0), pod(1)].concat(), &new("replicas: 2"), "").exits(1).says("rollout-stuck");
    check(&[nodes(&[4, 4]), pod(0), pod(1)].concat(), &old, "").exits(0);
}

#[test]
fn a_rollout_heeds_host_ports_anti_affinity_and_exclusive_volumes() {
    let claim = format!("{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: db}}, spec: {{{CLAIM}}}}}");
    let apart = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
        [{topologyKey: host, labelSelector: {matchLabels: {app: w}}}]}},";
    let with_port = workload("Deployment", "replicas: 2", 0, "")
        .replace("image:", "ports: [{containerPort: 80, hostPort: 80}], image:");
    for (manifest, cause) in
        [(with_port.clone(), "host port 80"), (workload("Deployment", "replicas: 2", 0, apart), "shares its host")]
    {
        update(&nodes(&[8, 8]), &manifest, &manifest, "check").exits(1).says("rollout-stuck").says(cause);
    }
    let database = workload("Deployment", "", 0, "volumes: [{name: d, persistentVolumeClaim: {claimName: db}}],");
    update(&(nodes(&[8, 8]) + &claim), &database, &database, "check").exits(3).says("holds the ReadWriteOnce claim db");
    update(&(nodes(&[8]) + &claim.replace("Once", "OncePod")), &database, &database, "check")
        .exits(1)
        .says("ReadWriteOncePod");

    let daemon = |strategy| with_port.replace("Deployment", "DaemonSet").replace("replicas: 2", strategy);
    let running = "{apiVersion: v1, kind: Pod, metadata: {name: w-a, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: w, uid: u}]},
        spec: {nodeName: n0, containers: [{name: a, image: 'a:1', ports: [{containerPort: 80, hostPort: 80}]}]}}";
    let surging = daemon("updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}");
    update(&(nodes(&[8]) + running), &daemon(""), &surging, "check").exits(1).says("rollout-stuck");
    update(&(nodes(&[8]) + running), &daemon(""), &daemon(""), "check").exits(0);
}

/// The verdict of an update, and the new pods that are admitted and placed.
fn stop(cluster: &str, old: &str, new: &str) -> String {
    let result = update(cluster, old, new, "check -o json").result();
    format!("{} {} {}", result["verdict"].str(), result["replicas"]["admitted"], result["replicas"]["placed"])
}

#[test]
fn an_update_that_raises_replicas_first_adds_old_pods() {
    let server = |replicas: u32| workload("Deployment", &format!("replicas: {replicas}"), 8, "");
    for cluster in [nodes(&[8, 8, 8]), quota(24, 8) + &nodes(&[8, 8, 8, 8])] {
        update(&cluster, &server(1), &server(3), "check").exits(1).says("error[rollout-stuck]").says("at most 2 of 3");
    }
    assert_eq!(stop(&(quota(24, 8) + &nodes(&[8, 8, 8, 8])), &server(1), &server(3)), "denied 2 2");
    assert_eq!(stop(&nodes(&[8, 8, 8, 8]), &server(1), &server(3)), "passes 3 3");
}

#[test]
fn an_update_whose_pods_cannot_all_fit_has_the_counts_at_which_it_stops() {
    let server = |gpus| workload("Deployment", "replicas: 3", gpus, "");
    assert_eq!(counts(&nodes(&[8, 8, 4]), &server(8)), "unschedulable 3 3 2");
    assert_eq!(stop(&nodes(&[8, 8]), &server(4), &server(8)), "unschedulable 1 0");
}

/// A running pod of the workload `w`, which belongs to the `owner` kind.
fn running(owner: &str, index: usize, node: usize, gpus: u32) -> String {
    let name = if owner == "ReplicaSet" { "w-a" } else { "w" };
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: {name}-{index}, labels: {{pod-template-hash: a}}, ownerReferences:
        [{{apiVersion: apps/v1, kind: {owner}, name: {name}, uid: u}}]}}, spec: {}}}\n---\n",
        pod_spec(gpus, &format!("nodeName: n{node},"))
    )
}

fn all_running(owner: &str, nodes: &[usize], gpus: u32) -> String {
    nodes.iter().enumerate().map(|(index, node)| running(owner, index, *node, gpus)).collect()
}

#[test]
fn how_far_a_rollout_gets_depends_on_which_old_pods_end() {
    let server = |gpus| {
        workload("Deployment", "replicas: 6, strategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}", gpus, "")
    };
    // One new pod lands on n1. A second follows only if the old pod that ends for it is on n1 too.
    let cluster = nodes(&[3, 6]) + &all_running("ReplicaSet", &[0, 0, 0, 1, 1, 1], 1);
    assert_eq!(stop(&cluster, &server(1), &server(2)), "unschedulable 4 null");
}

#[test]
fn a_stateful_set_with_claims_needs_room_at_each_step() {
    let set = |gpus| {
        let templates = format!("volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {{{CLAIM}}}}}]");
        workload("StatefulSet", &format!("replicas: 2, {templates}"), gpus, "")
    };
    let verdict =
        |gpus: &[u32]| update(&(nodes(gpus) + &all_running("StatefulSet", &[0, 1], 3)), &set(3), &set(4), "check");
    // Both new pods fit n0, and the first of them is kept out by the old w-0.
    verdict(&[8, 3]).exits(0);
    let cluster = nodes(&[8, 3]) + &all_running("StatefulSet", &[0, 1], 3).replacen("gpu: 3", "gpu: 5", 1);
    update(&cluster, &set(3), &set(4), "check").exits(1).says("the rollout stops at w-1");
    verdict(&[8, 8]).exits(0);
}

#[test]
fn pods_below_a_partition_stay_as_they_are() {
    let set = |partition, gpus| {
        let strategy = format!("updateStrategy: {{rollingUpdate: {{partition: {partition}}}}}");
        workload("StatefulSet", &format!("replicas: 3, {strategy}"), gpus, "")
    };
    let cluster = nodes(&[4, 4, 8]) + &all_running("StatefulSet", &[0, 1, 2], 4);
    assert_eq!(stop(&cluster, &set(0, 4), &set(2, 8)), "passes 1 1");
    assert_eq!(stop(&cluster, &set(0, 4), &set(1, 8)), "unschedulable 2 1");
    let short = quota(15, 12) + &cluster;
    update(&short, &set(0, 4), &set(2, 8), "check").exits(1).says("ResourceQuota q");
    update(&(quota(16, 12) + &cluster), &set(0, 4), &set(2, 8), "check").exits(0);
}

#[test]
fn a_spread_may_wait_for_the_old_pod_in_one_zone() {
    let spread = "topologySpreadConstraints: [{topologyKey: zone, maxSkew: 2, minDomains: 3, whenUnsatisfiable:
        DoNotSchedule, labelSelector: {matchLabels: {app: w}}}],";
    let server = workload("Deployment", "replicas: 3, strategy: {rollingUpdate: {maxUnavailable: 0}}", 1, spread);
    let verdict = |gpus: &[u32]| stop(&(nodes(gpus) + &all_running("ReplicaSet", &[0, 1, 2], 1)), &server, &server);
    // Two new pods fill z0's share, and the old pods that end for them may both be there too.
    assert!(verdict(&[2, 1, 2]).starts_with("unknown"));
    assert_eq!(verdict(&[2, 3, 2]), "passes 3 3");
}

#[test]
fn pods_that_preempt_at_once_may_gather_in_any_zone() {
    let together = "priority: 2000000000, priorityClassName: system-cluster-critical, affinity: {podAffinity:
        {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: w}}}]}},";
    let gang = workload("Deployment", "replicas: 4", 2, together);
    let full = |gpus: &[u32]| {
        let others = gpus.iter().enumerate().map(|(node, gpus)| running("Job", node, node, *gpus));
        nodes(gpus) + &String::from_iter(others)
    };
    assert_eq!(counts(&full(&[4, 8]), &gang), "unknown 4 4 null");
    assert_eq!(counts(&full(&[8]), &gang), "passes 4 4 4");
}
