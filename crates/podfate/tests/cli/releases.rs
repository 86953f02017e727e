//! Inputs that are applied in their installer's order, and share one cluster.

use std::collections::BTreeSet;

use crate::support::{Desk, Ran, deployment, enforcing, pod};

pub const NAMESPACE: &str = "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}\n";
pub const ACCOUNT: &str = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: runner}}\n";
const JOB: &str = "{apiVersion: batch/v1, kind: Job, metadata: {name: migrate},
    spec: {template: {spec: {restartPolicy: Never, serviceAccountName: runner, containers: [{name: a, image: i}]}}}}\n";
pub const DEFINITION: &str = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
    metadata: {name: models.ml.example.com}, spec: {group: ml.example.com, scope: Namespaced, names: {kind: Model, plural: models},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}\n";
pub const MODEL: &str = "{apiVersion: ml.example.com/v1, kind: Model, metadata: {name: first}}\n";

pub fn stream(objects: &[&str]) -> String {
    objects.iter().map(|object| format!("---\n{object}\n")).collect()
}

/// As `helm template` prints them.
pub fn chart(objects: &[&str]) -> String {
    objects.iter().map(|object| format!("---\n# Source: app/templates/all.yaml\n{object}\n")).collect()
}

pub fn annotated(object: &str, annotations: &str) -> String {
    object.replacen("metadata: {", &format!("metadata: {{annotations: {{{annotations}}}, "), 1)
}

pub fn check(cluster: &str, inputs: &str, flags: &str) -> Ran {
    let cluster = if cluster.is_empty() { NAMESPACE } else { cluster };
    Desk::with(&[("cluster.yaml", cluster)]).pipe(inputs, &format!("check - --cluster cluster.yaml {flags}"))
}

fn verdicts_in(ran: &Ran) -> String {
    let report = ran.json();
    Vec::from_iter(report["results"].items().iter().map(|result| result["verdict"].str())).join(" ")
}

/// In the order of the inputs.
pub fn verdicts(cluster: &str, inputs: &str, flags: &str) -> String {
    verdicts_in(&check(cluster, inputs, &format!("{flags} -o json")))
}

pub fn nodes(gpus: &[u32]) -> String {
    let node = |(index, gpus)| {
        format!(
            "---\n{{apiVersion: v1, kind: Node, metadata: {{name: n{index}, labels: {{host: n{index}}}}},
            status: {{allocatable: {{cpu: 64, pods: 110, nvidia.com/gpu: {gpus}}}}}}}\n"
        )
    };
    gpus.iter().enumerate().map(node).collect()
}

pub fn with_gpus(name: &str, replicas: u32, gpus: u32) -> String {
    let container = format!("{{name: a, image: i, resources: {{limits: {{nvidia.com/gpu: {gpus}}}}}}}");
    deployment(name, replicas, &format!("{{containers: [{container}]}}"))
}

pub fn quota(resource: &str, hard: &str, used: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: q}}, spec: {{hard: {{{resource}: {hard}}}}},
        status: {{hard: {{{resource}: {hard}}}, used: {{{resource}: {used}}}}}}}\n"
    )
}

#[test]
fn kubectl_sends_objects_in_their_order_and_controllers_try_again() {
    let (namespace, web) = (NAMESPACE.replace("shop", "new"), with_gpus("web", 1, 0));
    let late = stream(&[&web, &namespace]);
    check("", &late, "-n new").exits(1).says("kubectl sends this before it creates Namespace new");
    assert_eq!(verdicts("", &stream(&[&namespace, &web]), "-n new"), "passes passes");
    for flags in ["--each", "--installer helm", "--installer argo-cd", "--installer flux"] {
        assert_eq!(verdicts("", &late, &format!("-n new {flags}")), "passes passes", "{flags}");
    }
    Desk::with(&[]).pipe(&late, "check - -n new").exits(0).says("fails unless the cluster has that already");

    let bare = pod("bare", "serviceAccountName: runner,", "");
    assert_eq!(verdicts("", &stream(&[JOB, &bare, ACCOUNT]), "--complete"), "passes denied passes");
}

#[test]
fn what_is_refused_does_not_exist_for_the_rest() {
    let invalid = ACCOUNT.replace("runner}", "runner, labels: {chart: a+b}}");
    check("", &stream(&[&invalid, JOB]), "")
        .exits(1)
        .says("2 denied")
        .says("ServiceAccount default/runner is refused itself");
    assert_eq!(verdicts(ACCOUNT, &stream(&[&invalid, JOB]), ""), "denied passes");
    let broken = DEFINITION.replace("scope:", "scoop: 1, scope:");
    assert_eq!(verdicts("", &stream(&[&broken, MODEL]), ""), "denied denied");
}

#[test]
fn a_hook_finds_only_the_hooks_before_it() {
    let hook =
        |object, weight| annotated(object, &format!("helm.sh/hook: pre-install, helm.sh/hook-weight: '{weight}'"));
    let job = hook(JOB, 0);
    check("", &chart(&[ACCOUNT, &job]), "")
        .exits(1)
        .says("Helm sends this before it creates ServiceAccount default/runner");
    // Of equal weights, the name decides.
    for (weight, verdict) in [(-1, "passes"), (0, "denied"), (1, "denied")] {
        assert_eq!(verdicts("", &chart(&[&job, &hook(ACCOUNT, weight)]), ""), format!("{verdict} passes"));
    }
    assert_eq!(verdicts("", &chart(&[&annotated(JOB, "helm.sh/hook: post-install"), ACCOUNT]), ""), "passes passes");
    let passing = annotated(ACCOUNT, "helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded");
    check("", &chart(&[&passing, JOB]), "").exits(1).says("exists only while hooks run");
}

#[test]
fn an_upgrade_runs_its_own_hooks_anew() {
    let job = annotated(JOB, "helm.sh/hook: 'pre-install,pre-upgrade'");
    let earlier = chart(&[ACCOUNT, &job]);
    Desk::with(&[("old.yaml", &earlier)])
        .pipe(earlier.replace("image: i", "image: j"), "check - --old old.yaml")
        .exits(0);
}

#[test]
fn a_wave_waits_for_its_workloads() {
    let settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}";
    let web = deployment("web", 1, "{containers: [{name: a, image: i, envFrom: [{configMapRef: {name: settings}}]}]}");
    for wave in [0, 1] {
        let inputs = stream(&[&web, &annotated(settings, &format!("argocd.argoproj.io/sync-wave: '{wave}'"))]);
        let ran = check("", &inputs, "--complete").exits(wave);
        assert_eq!(ran.out.contains("Argo CD sends this before it creates ConfigMap default/settings"), wave == 1);
    }
}

#[test]
fn a_webhook_sees_only_what_helm_sends_after_it() {
    let hooks = crate::support::configuration("Validating", "").replace("hook.example", "hook.example.com");
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: keys}}";
    let late = annotated(&secret.replace("keys", "later"), "helm.sh/hook: post-install");
    assert_eq!(verdicts("", &chart(&[&hooks, secret, &late]), ""), "passes passes unknown");
}

#[test]
fn helm_knows_only_the_kinds_of_its_crds_folder() {
    check("", &chart(&[DEFINITION, MODEL]), "").exits(1).says("error[crd-missing]").says("crds/ folder");
    let folder = format!("---\n# Source: app/crds/all.yaml\n{}---\n{DEFINITION}", DEFINITION.replace("odel", "ill"));
    assert_eq!(verdicts("", &(folder + &chart(&[MODEL])), ""), "passes passes passes");
}

#[test]
fn kubectl_needs_a_second_run_for_a_kind_that_the_first_defines() {
    let both = stream(&[DEFINITION, MODEL]);
    check("", &both, "--complete").exits(1).says("kubectl looks up every kind before it creates");
    check("", &both, "").exits(0).says("fails unless the cluster has that already");
    assert_eq!(verdicts("", &both, "--complete --installer flux"), "passes passes");
    check("", &stream(&[MODEL, DEFINITION]), "--complete").exits(1).says("error[crd-missing]");
    check(DEFINITION, &stream(&[MODEL, DEFINITION]), "--complete").exits(0).never_says("crd-missing");
}

#[test]
fn a_new_version_or_a_new_constraints_kind_is_looked_up_too_early_as_well() {
    let second = "versions: [{name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}, ";
    let revised = DEFINITION.replace("versions: [", second);
    let inputs = stream(&[&revised, MODEL, &MODEL.replace("/v1", "/v2").replace("first", "second")]);
    assert_eq!(verdicts(DEFINITION, &inputs, ""), "passes passes denied");
    assert_eq!(verdicts(&revised, &inputs, ""), "passes passes passes");

    let template = "{apiVersion: templates.gatekeeper.sh/v1, kind: ConstraintTemplate, metadata: {name: idle},
        spec: {crd: {spec: {names: {kind: Idle}}}, targets: [{target: admission.k8s.gatekeeper.sh,
        rego: \"package idle\\nviolation[{\\\"msg\\\": \\\"no\\\"}] { false }\"}]}}";
    let inputs =
        stream(&[template, "{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Idle, metadata: {name: all}}"]);
    let other = template.replace("idle", "other").replace("Idle", "Other");
    check(&other, &inputs, "").exits(1).says("kubectl looks up constraints.gatekeeper.sh/v1beta1 Idle before");
    check(template, &inputs, "").exits(0).never_says("crd-missing");
}

#[test]
fn helm_takes_over_only_what_names_its_release() {
    let labelled = |labels: &str| ACCOUNT.replace("runner}", &format!("runner, uid: u, labels: {{{labels}}}}}"));
    let owned = |name: &str| {
        let stored = labelled(&format!("app.kubernetes.io/managed-by: Helm, app.kubernetes.io/instance: {name}"));
        annotated(&stored, &format!("meta.helm.sh/release-name: {name}, meta.helm.sh/release-namespace: default"))
    };
    let rendered = chart(&[&labelled("app.kubernetes.io/instance: shop").replace("uid: u,", "")]);
    check(&labelled(""), &rendered, "").exits(1).says("error[helm-not-owner]").says("no meta.helm.sh/release-name");
    check(&owned("other"), &rendered, "").exits(1).says("is other, not shop");
    check(&owned("shop"), &rendered, "").exits(0).never_says("helm-not-owner");
    check(&labelled("app.kubernetes.io/managed-by: Helm"), &rendered, "").exits(0).says("warning[helm-not-owner]");
    check(&labelled(""), &rendered, "--installer argo-cd").exits(0).never_says("helm-not-owner");
}

#[test]
fn a_release_must_fit_one_secret_once_it_is_packed() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut release = |is_random: bool| {
        let mut map = |name| {
            let data: String = (0..600_000).map(|_| if is_random { random.alphanumeric() } else { 'x' }).collect();
            format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n  a: x{data}\n")
        };
        chart(&[&map("a"), &map("b")])
    };
    check("", &release(true), "").exits(1).says("error[helm-release-too-large]");
    check("", &release(false), "").exits(0);

    // Helm stores the chart's templates too, and not those of a subchart.
    let data: String = (0..600_000).map(|_| random.alphanumeric()).collect();
    let half = chart(&[&format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  a: x{data}\n")]);
    check("", &half, "").exits(3).says("before the chart's own files are added");
    check("", &half, "--assume-pass release-size").exits(0);
    check("", &half.replace("app/templates", "app/charts/db/templates"), "").exits(0);
}

#[test]
fn a_node_port_belongs_to_one_service() {
    let service = |name: &str, port: u32| {
        format!(
            "{{apiVersion: v1, kind: Service, metadata: {{name: {name}}}, spec: {{type: NodePort, ports: [{{port: 80, nodePort: {port}}}]}}}}"
        )
    };
    let (a, b) = (service("a", 30080), service("b", 30080));
    let message =
        r#"Service "b" is invalid: spec.ports[0].nodePort: Invalid value: 30080: provided port is already allocated"#;
    assert_eq!(
        check("", &stream(&[&a, &b]), "-o json").exits(1).json()["results"][1]["requests"][0]["status"]["message"],
        message
    );
    assert_eq!(verdicts("", &stream(&[&a, &b]), "--each"), "passes passes");
    assert_eq!(verdicts(&a, &stream(&[&b, &a]), ""), "denied passes");
    assert_eq!(verdicts(&a, &stream(&[&service("a", 30081), &b]), ""), "passes passes");
}

#[test]
fn a_cluster_ip_belongs_to_one_service() {
    let service = |name: &str, address: &str| {
        format!(
            "{{apiVersion: v1, kind: Service, metadata: {{name: {name}}}, spec: {{clusterIP: {address}, ports: [{{port: 80}}]}}}}"
        )
    };
    let (a, b) = (service("a", "127.77.0.50"), service("b", "127.77.0.50"));
    let message = r#"Service "b" is invalid: spec.clusterIPs: Invalid value: ["127.77.0.50"]: failed to allocate IP 127.77.0.50: provided IP is already allocated"#;
    let report = check("", &stream(&[&a, &b]), "-o json").exits(1).json();
    assert_eq!(report["results"][1]["requests"][0]["status"]["message"], message);
    assert_eq!(verdicts(&a, &stream(&[&b, &a]), ""), "denied passes");
    assert_eq!(verdicts("", &stream(&[&service("a", "None"), &service("b", "None")]), ""), "passes passes");
}

#[test]
fn an_object_that_a_chart_renders_twice_is_a_warning() {
    check("", &chart(&[ACCOUNT, ACCOUNT]), "").exits(0).says("Helm 3 refuses");
    check("", &stream(&[ACCOUNT, ACCOUNT]), "").exits(0).never_says("Helm");
}

#[test]
fn workloads_share_the_nodes() {
    let together = |gpus: &[u32], sizes: &[(u32, u32)], flags| {
        let workloads =
            sizes.iter().zip(0..).map(|((replicas, gpus), index)| with_gpus(&format!("w{index}"), *replicas, *gpus));
        verdicts(&nodes(gpus), &workloads.map(|it| format!("---\n{it}")).collect::<String>(), flags)
    };
    assert_eq!(together(&[8], &[(1, 4), (1, 4)], ""), "passes passes");
    assert_eq!(together(&[8], &[(1, 6), (1, 4), (1, 2)], ""), "passes unschedulable passes");
    assert_eq!(together(&[8], &[(1, 8), (1, 8)], "--each"), "passes passes");
    // The two small pods may land on both nodes.
    assert_eq!(together(&[8, 8], &[(2, 1), (1, 8)], ""), "passes unknown");
    assert_eq!(together(&[8, 8], &[(2, 1), (1, 8)], "--assume-pass landing-order"), "passes passes");
    assert_eq!(together(&[8, 8], &[(2, 5), (1, 4)], ""), "passes unschedulable");
    let many = together(&[8; 8], &[(1, 1); 66], "");
    assert_eq!(many, ["passes "; 64].concat() + "unschedulable unschedulable");
}

/// Every way in which `pods` more pods of `size` can land, as what the nodes have left; and whether any way falls short.
fn landings(mut states: BTreeSet<Vec<u32>>, (pods, size): (u32, u32)) -> (BTreeSet<Vec<u32>>, bool) {
    let mut falls_short = false;
    for _ in 0..pods {
        let mut next = BTreeSet::new();
        for free in states {
            falls_short |= free.iter().all(|left| *left < size);
            for node in (0..free.len()).filter(|node| free[*node] >= size) {
                let mut after = free.clone();
                after[node] -= size;
                next.insert(after);
            }
        }
        states = next;
    }
    (states, falls_short)
}

#[test]
fn a_verdict_on_shared_nodes_holds_wherever_the_earlier_pods_land() {
    let (mut random, mut seen) = (fastrand::Rng::with_seed(7), BTreeSet::new());
    for _ in 0..40 {
        let gpus = Vec::from_iter((0..random.usize(1..5)).map(|_| random.u32(4..9)));
        let sizes = Vec::from_iter((0..6).map(|_| (random.u32(1..4), random.u32(1..5))));
        let inputs = sizes.iter().zip(0..).map(|((pods, size), index)| with_gpus(&format!("w{index}"), *pods, *size));
        let found = verdicts(&nodes(&gpus), &inputs.map(|it| format!("---\n{it}")).collect::<String>(), "");
        let mut states = BTreeSet::from([gpus.clone()]);
        for (verdict, size) in found.split(' ').zip(&sizes) {
            let falls_short;
            (states, falls_short) = landings(states, *size);
            seen.insert(verdict.to_owned());
            match verdict {
                "passes" => assert!(!falls_short, "{gpus:?} {sizes:?}: {found}"),
                "unschedulable" => assert!(states.is_empty(), "{gpus:?} {sizes:?}: {found}"),
                _ => {}
            }
            if falls_short {
                break;
            }
        }
    }
    assert_eq!(Vec::from_iter(seen), ["passes", "unknown", "unschedulable"]);
}

#[test]
fn many_small_workloads_pass_until_the_nodes_are_nearly_full() {
    // Four nodes hold 256 such pods by their CPUs, and 440 by their count.
    let small = |index| pod(&format!("p{index}"), "", "resources: {requests: {cpu: 1}},");
    let inputs: String = (0..258).map(|index| format!("---\n{}", small(index))).collect();
    assert_eq!(verdicts(&nodes(&[0; 4]), &inputs, ""), ["passes "; 256].concat() + "unschedulable unschedulable");
}

#[test]
fn pods_heed_those_of_other_inputs() {
    let with = |name, rule: &str| {
        let term = "{labelSelector: {matchLabels: {app: cache}}, topologyKey: host}";
        let affinity = format!("{{{rule}: {{requiredDuringSchedulingIgnoredDuringExecution: [{term}]}}}}");
        deployment(name, 1, &format!("{{affinity: {affinity}, containers: [{{name: a, image: i}}]}}"))
    };
    let (cluster, cache) = (nodes(&[0]), with_gpus("cache", 1, 0));
    assert_eq!(verdicts(&cluster, &stream(&[&with("web", "podAffinity"), &cache]), ""), "passes passes");
    assert_eq!(verdicts(&cluster, &stream(&[&cache, &with("web", "podAntiAffinity")]), ""), "passes unschedulable");
    let on_port =
        |name, protocol| pod(name, "", &format!("ports: [{{containerPort: 53, hostPort: 53, protocol: {protocol}}}],"));
    let three = stream(&[&on_port("a", "TCP"), &on_port("b", "UDP"), &on_port("c", "TCP")]);
    assert_eq!(verdicts(&cluster, &three, ""), "passes passes unschedulable");
    let daemon = with_gpus("agent", 1, 1).replace("Deployment", "DaemonSet").replace("  replicas: 1\n", "");
    assert_eq!(verdicts(&nodes(&[8, 8]), &stream(&[&with_gpus("web", 1, 8), &daemon]), ""), "unschedulable passes");
}

#[test]
fn a_hook_needs_room_and_keeps_none() {
    let job = |event| {
        let job = JOB
            .replace("serviceAccountName: runner, ", "")
            .replace("image: i", "image: i, resources: {limits: {nvidia.com/gpu: 8}}");
        annotated(&job, &format!("helm.sh/hook: {event}"))
    };
    let web = with_gpus("web", 1, 8);
    assert_eq!(verdicts(&nodes(&[8]), &chart(&[&web, &job("pre-install")]), ""), "passes passes");
    assert_eq!(verdicts(&nodes(&[8]), &chart(&[&web, &job("post-install")]), ""), "passes unschedulable");
}

#[test]
fn an_update_frees_what_it_removes_renames_or_shrinks() {
    let running = "---\n{apiVersion: v1, kind: Pod, metadata: {name: web-h-x, labels: {app: web, pod-template-hash: h},
        ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-h, uid: u, controller: true}]},
        spec: {nodeName: n0, containers: [{name: a, image: i, resources: {limits: {nvidia.com/gpu: 8}}}]}}";
    let [web, smaller] = [8, 4].map(|gpus| with_gpus("web", 1, gpus) + "  strategy: {type: Recreate}\n");
    let api = with_gpus("api", 1, 4);
    for (cluster, short) in
        [(quota("requests.nvidia.com/gpu", "8", "8"), "denied"), (nodes(&[8]) + running, "unschedulable")]
    {
        let desk = Desk::with(&[("cluster.yaml", &cluster), ("old.yaml", &web)]);
        let upgrade = |inputs: &[&str]| {
            verdicts_in(&desk.pipe(stream(inputs), "check - --cluster cluster.yaml --old old.yaml -o json"))
        };
        assert_eq!(upgrade(&[&api]), "unknown");
        for (flags, exit) in [("", 3), ("--assume-pass prune", 0), ("--installer helm", 0)] {
            desk.pipe(&api, &format!("check - --cluster cluster.yaml --old old.yaml {flags}")).exits(exit);
        }
        assert_eq!(upgrade(&[&deployment("idle", 1, "{containers: [{name: a, image: i}]}")]), "passes");
        assert_eq!(upgrade(&[&api, &web]), format!("{short} passes"));
        assert_eq!(upgrade(&[&api, &smaller]), "passes passes");
        assert_eq!(upgrade(&[&api, &with_gpus("web", 0, 8)]), "passes passes");
    }
    let desk = Desk::with(&[("old.yaml", &chart(&[ACCOUNT]))]);
    desk.pipe(chart(&[JOB]), "check - --old old.yaml").exits(1).says("the upgrade deletes it");
}

#[test]
fn the_claims_of_one_pod_share_a_quota() {
    let claim = |name| {
        format!(
            "{{metadata: {{name: {name}}}, spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 6Gi}}}}}}}}"
        )
    };
    let set = with_gpus("db", 1, 0).replace("Deployment", "StatefulSet");
    let set = format!("{set}  volumeClaimTemplates: [{}, {}]\n", claim("data"), claim("log"));
    assert_eq!(verdicts(&quota("requests.storage", "10Gi", "0"), &set, ""), "denied");
    assert_eq!(verdicts(&quota("requests.storage", "12Gi", "0"), &set, ""), "passes");
}

#[test]
fn inputs_that_are_judged_side_by_side_keep_their_own_verdicts() {
    let input = |index: usize| {
        let name = format!("app-{index}");
        match index % 7 {
            0 => (pod(&name, "hostPID: true,", ""), "denied"),
            1 => (pod(&name, "hostPID: maybe,", ""), "denied"),
            2 => (deployment(&name, 1, "{containers: [{name: a, image: i}]}").replace("  replicas: 1\n", ""), "passes"),
            3 => (pod(&name, "", "securityContext: {runAsNonRoot: true, runAsUser: 0},"), "fails-on-node"),
            4 => (ACCOUNT.replace("runner", &name), "passes"),
            _ => (pod(&name, "", ""), "passes"),
        }
    };
    let (inputs, expected): (Vec<_>, Vec<_>) = (0..600).map(input).unzip();
    let inputs = stream(&Vec::from_iter(inputs.iter().map(String::as_str)));
    assert_eq!(verdicts(&enforcing("baseline"), &inputs, ""), expected.join(" "));
}
