//! Workloads of ordinary shapes on clusters with room to spare, which are too large to search. They must pass.

use crate::support::{Desk, Ran};

/// Nodes with 96 CPUs and these many GPUs, in three zones by turns.
fn nodes(prefix: &str, count: usize, gpus: u32) -> String {
    let node = |index| {
        format!(
            "{{apiVersion: v1, kind: Node, metadata: {{name: {prefix}{index}, labels: {{host: {prefix}{index}, zone: z{}}}}},
            status: {{allocatable: {{cpu: 96, memory: 1Ti, pods: 110, nvidia.com/gpu: {gpus}}}}}}}\n---\n",
            index % 3
        )
    };
    (0..count).map(node).collect()
}

fn template(role: &str, (cpus, gpus): (u32, u32), more: &str) -> String {
    format!(
        "{{metadata: {{labels: {{app: w, role: {role}}}}}, spec: {{{more} containers:
        [{{name: a, image: 'a:1', resources: {{limits: {{cpu: {cpus}, nvidia.com/gpu: {gpus}}}}}}}]}}}}"
    )
}

fn spread(keys: &[&str]) -> String {
    let by = |key| {
        format!(
            "{{topologyKey: {key}, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {{matchLabels: {{app: w}}}}}},"
        )
    };
    format!("topologySpreadConstraints: [{}],", keys.iter().map(by).collect::<String>())
}

fn affinity(kind: &str, key: &str, label: &str) -> String {
    format!(
        "affinity: {{{kind}: {{requiredDuringSchedulingIgnoredDuringExecution:
        [{{topologyKey: {key}, labelSelector: {{matchLabels: {{{label}}}}}}}]}}}},"
    )
}

fn workload(kind: &str, own: &str, more: &str) -> String {
    format!(
        "{{apiVersion: apps/v1, kind: {kind}, metadata: {{name: w}}, spec: {{selector: {{matchLabels: {{app: w}}}}, {own},
        template: {}}}}}",
        template("w", (1, 1), more)
    )
}

/// A RayCluster with a head and groups of workers, each with its replicas.
fn ray(head: &str, workers: &[(u32, String)]) -> String {
    let group = |(index, (replicas, template)): (usize, &(u32, String))| {
        format!(
            "{{groupName: g{index}, replicas: {replicas}, minReplicas: 0, maxReplicas: {replicas}, template: {template}}},"
        )
    };
    format!(
        "{{apiVersion: ray.io/v1, kind: RayCluster, metadata: {{name: w}},
        spec: {{headGroupSpec: {{template: {head}}}, workerGroupSpecs: [{}]}}}}",
        workers.iter().enumerate().map(group).collect::<String>()
    )
}

fn check(cluster: &str, manifest: &str) -> Ran {
    Desk::with(&[("cluster.yaml", cluster)]).pipe(manifest, "check --cluster cluster.yaml")
}

fn update(cluster: &str, old: &str) -> Ran {
    let desk = Desk::with(&[("cluster.yaml", cluster), ("old.yaml", old), ("new.yaml", &old.replace("a:1", "a:2"))]);
    desk.run("check new.yaml --old old.yaml --cluster cluster.yaml")
}

#[test]
fn a_rollout_under_spreads_starts_from_old_pods_that_keep_to_them() {
    for (count, replicas) in [(6, 20), (12, 60), (60, 400)] {
        for keys in [&["zone", "host"][..], &["host", "zone"], &["zone"], &["host"]] {
            let own = format!("replicas: {replicas}, strategy: {{rollingUpdate: {{maxSurge: 0, maxUnavailable: 1}}}}");
            update(&nodes("g", count, 8), &workload("Deployment", &own, &spread(keys))).exits(0);
        }
    }
}

#[test]
fn a_rollout_whose_spreads_count_one_revision_ends_whichever_old_pods_go_first() {
    for keys in [&["zone", "host"][..], &["zone"], &["host"]] {
        let spread = spread(keys).replace("maxSkew", "matchLabelKeys: [pod-template-hash], maxSkew");
        update(&nodes("g", 12, 8), &workload("Deployment", "replicas: 40", &spread)).exits(0);
    }
}

#[test]
fn pods_that_their_volumes_tie_to_zones_fit_if_the_zones_come_out_even() {
    let claim = |ordinal: usize, zone: usize| {
        format!(
            "{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: d-w-{ordinal}, annotations:
            {{pv.kubernetes.io/bind-completed: 'yes'}}}}, spec: {{accessModes: [ReadWriteOnce], volumeName: v{ordinal}}}}}\n---\n\
            {{apiVersion: v1, kind: PersistentVolume, metadata: {{name: v{ordinal}}}, spec: {{nodeAffinity: {{required:
            {{nodeSelectorTerms: [{{matchExpressions: [{{key: zone, operator: In, values: [z{zone}]}}]}}]}}}}}}}}\n---\n"
        )
    };
    let own = "replicas: 30, volumeClaimTemplates:
        [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]";
    let even: String = (0..30).map(|ordinal| claim(ordinal, ordinal % 3)).collect();
    for (count, keys) in [(30, &["zone"][..]), (30, &["zone", "host"]), (12, &["host"])] {
        check(&(nodes("g", count, 8) + &even), &workload("StatefulSet", own, &spread(keys))).exits(0);
    }
    let uneven: String = (0..30).map(|ordinal| claim(ordinal, ordinal % 4 % 3)).collect();
    check(&(nodes("g", 30, 8) + &uneven), &workload("StatefulSet", own, &spread(&["zone"])))
        .says("[replicas-do-not-fit]")
        .says("the spread by zone");
}

#[test]
fn small_pods_block_only_as_many_nodes_as_their_demand_covers() {
    let small = template("small", (4, 0), "");
    let manifest = |count| ray(&small, &[(16, template("large", (32, 8), "")), (count, small.clone())]);
    let cluster = nodes("g", 20, 8) + &nodes("c", 20, 0);
    check(&cluster, &manifest(20)).exits(0);
    // Seventeen of them block a node, so 85 block five.
    check(&cluster, &manifest(84)).exits(3).says("the nodes run out of cpu");
}

#[test]
fn sets_whose_terms_count_each_other_pass() {
    let (apart, near) = (affinity("podAntiAffinity", "host", "app: w"), affinity("podAffinity", "zone", "app: w"));
    let shapes = [
        spread(&["zone"]),
        spread(&["host"]),
        spread(&["zone", "host"]),
        spread(&["zone"]) + &apart,
        spread(&["host"]) + &near,
        apart,
        near,
    ];
    let manifest = |head: &str, more: &str| {
        let workers = [(20, template("a", (8, 2), more)), (20, template("b", (2, 1), more))];
        ray(&template("head", (4, 0), head), &workers)
    };
    for more in shapes {
        check(&nodes("g", 150, 8), &manifest(&more, &more)).exits(0);
    }
    for more in [affinity("podAffinity", "zone", "role: head"), spread(&["zone"]), spread(&["host"])] {
        check(&nodes("g", 150, 8), &manifest("", &more)).exits(0);
    }
}

#[test]
fn two_spreads_over_unequal_zones_are_named_as_the_cause() {
    let manifest = workload("Deployment", "replicas: 40", &spread(&["zone", "host"]));
    check(&nodes("g", 8, 8), &manifest).exits(1).says("the spread by zone, or more would break the spread by host");
}

#[test]
fn devices_are_counted_and_named_as_the_cause() {
    let devices: String = (0..8).map(|index| format!("{{name: d{index}}},")).collect();
    let slice = |node| {
        format!(
            "{{apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {{name: g{node}}}, spec: {{driver: a.io, nodeName: g{node},
            pool: {{name: g{node}, generation: 1, resourceSliceCount: 1}}, devices: [{devices}]}}}}\n---\n"
        )
    };
    let claim = |count| {
        format!(
            "{{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {{name: t{count}}},
            spec: {{spec: {{devices: {{requests: [{{name: g, exactly: {{deviceClassName: gpu, count: {count}}}}}]}}}}}}}}\n---\n"
        )
    };
    let class = "{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}, spec: {}}\n---\n";
    let cluster =
        |count| [nodes("g", count, 8), (0..count).map(slice).collect(), claim(1), claim(2), class.into()].concat();
    let claims = |count| format!("resourceClaims: [{{name: g, resourceClaimTemplateName: t{count}}}],");
    for more in [String::new(), spread(&["zone"]), spread(&["zone", "host"])] {
        let workers = [1, 2].map(|count| (16, template("w", (1, 0), &(claims(count) + &more))));
        check(&cluster(60), &ray(&template("head", (1, 0), &more), &workers)).exits(0);
    }
    let own = "replicas: 8, strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}";
    update(&cluster(2), &workload("Deployment", own, &claims(2))).exits(1).says("rollout-stuck").says("device");
}
