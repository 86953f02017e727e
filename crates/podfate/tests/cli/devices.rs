//! Resource claims, the filters of 1.35 and later, and the warnings about DaemonSets and storage classes.

use crate::support::{Desk, Ran, deployment, pod};

const OWN: &str = "resourceClaims: [{name: card, resourceClaimTemplateName: t}],";
const SHARED: &str = "resourceClaims: [{name: card, resourceClaimName: c}],";
const CLASS: &str =
    r#"spec: {extendedResourceName: x.io/gpu, selectors: [{cel: {expression: "device.driver == 'x.io'"}}]}"#;

fn object(kind: &str, name: &str, rest: &str) -> String {
    format!("---\n{{apiVersion: resource.k8s.io/v1, kind: {kind}, metadata: {{name: {name}}}, {rest}}}\n")
}

fn node(name: &str, labels: &str, taints: &str, status: &str) -> String {
    format!(
        "---\n{{apiVersion: v1, kind: Node, metadata: {{name: {name}, labels: {{{labels}}}}}, spec: {{taints: [{taints}]}},
        status: {{allocatable: {{cpu: 8, pods: 999}}, {status}}}}}\n"
    )
}

/// `count` devices with the same `fields`, in which `#` is each one's number.
fn slice(pool: &str, reach: &str, count: usize, fields: &str) -> String {
    let devices: String =
        (0..count).map(|it| format!("{{name: d#, {fields}}},").replace('#', &it.to_string())).collect();
    let spec = format!("driver: x.io, {reach}, pool: {{name: {pool}, generation: 1, resourceSliceCount: 1}}");
    object("ResourceSlice", pool, &format!("spec: {{{spec}, devices: [{devices}]}}"))
}

/// The nodes `a` and `b`, and the class `gpu`.
fn cluster(more: &str) -> String {
    node("a", "", "", "") + &node("b", "", "", "") + &object("DeviceClass", "gpu", CLASS) + more
}

/// Two H100s on `a`, and one L4 on `b`.
fn gpus() -> String {
    let h100 = "attributes: {model: {string: h100}, index: {int: #}}, capacity: {memory: {value: 80Gi}}";
    cluster(&(slice("a", "nodeName: a", 2, h100) + &slice("b", "nodeName: b", 1, "attributes: {model: {string: l4}}")))
}

fn devices(request: &str) -> String {
    format!("devices: {{requests: [{{name: r, exactly: {{deviceClassName: gpu, {request}}}}}]}}")
}

fn template(request: &str) -> String {
    object("ResourceClaimTemplate", "t", &format!("spec: {{spec: {{{}}}}}", devices(request)))
}

fn selecting(expression: &str) -> String {
    template(&format!("selectors: [{{cel: {{expression: \"{expression}\"}}}}]"))
}

/// The claim `c`, which has the first H100.
fn allocated(consumer: &str) -> String {
    let on_a = "{nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [a]}]}]}";
    let allocation =
        format!("{{devices: {{results: [{{request: r, driver: x.io, pool: a, device: d0}}]}}, nodeSelector: {on_a}}}");
    let status = format!("{{allocation: {allocation}, reservedFor: [{{resource: pods, name: {consumer}, uid: u}}]}}");
    object("ResourceClaim", "c", &format!("spec: {{{}}}, status: {status}", devices("")))
}

fn replicas(count: u32, claims: &str) -> String {
    deployment("w", count, &format!("{{{claims} containers: [{{name: c, image: i}}]}}"))
}

fn daemon_set(spec: &str) -> String {
    format!(
        "{{apiVersion: apps/v1, kind: DaemonSet, metadata: {{name: d}}, spec: {{selector: {{matchLabels: {{app: d}}}},
        template: {{metadata: {{labels: {{app: d}}}}, spec: {{{spec} containers: [{{name: c, image: i}}]}}}}}}}}"
    )
}

/// On 1.34, unless `flags` name a version.
fn check(manifest: &str, cluster: &str, flags: &str) -> Ran {
    let version = if flags.contains("--kube-version") { "" } else { "--kube-version 1.34" };
    let desk = Desk::with(&[("in.yaml", manifest), ("cluster.yaml", cluster)]);
    desk.run(&format!("check in.yaml --cluster cluster.yaml -o json {version} {flags}"))
}

#[track_caller]
fn is(ran: Ran, verdict: &str, nodes: &str) -> Ran {
    let result = ran.result();
    let fitting = result["placement"]["nodes"].strs().collect::<Vec<_>>().join(" ");
    assert_eq!((result["verdict"].str(), &*fitting), (verdict, nodes), "{}", result["findings"]);
    ran
}

fn claiming(cluster: &str, flags: &str) -> Ran {
    check(&pod("p", OWN, ""), cluster, flags)
}

#[test]
fn a_finding_names_the_selector_and_what_the_cluster_has() {
    let model = |name: &str| gpus() + &selecting(&format!("device.attributes['x.io'].model == '{name}'"));
    is(claiming(&model("l4"), ""), "passes", "b");
    is(claiming(&model("b200"), ""), "unschedulable", "")
        .says("0/2 nodes are available: 2 cannot allocate all claims.")
        .says("model == 'b200'` rules out 2 with model h100")
        .says("the class has model h100, l4");
    is(claiming(&(gpus() + &template("count: 3")), ""), "unschedulable", "").says("at most 2 devices");
}

#[test]
fn selectors_have_bindings_and_empty_domains() {
    let big = "cel.bind(c, device.capacity['x.io'], has(c.memory) && c.memory.isGreaterThan(quantity('40Gi')))";
    is(claiming(&(gpus() + &selecting(big)), ""), "passes", "a");
    let unused = "cel.bind(m, device.attributes['other.io'].model, true || m == 'x')";
    is(claiming(&(gpus() + &selecting(unused)), ""), "passes", "a b");
    is(claiming(&(gpus() + &selecting("device.model")), ""), "unschedulable", "").says("is not valid");
}

#[test]
fn a_selector_that_fails_on_one_node_stops_the_pod_on_all() {
    let cluster = gpus() + &selecting("device.attributes['x.io'].index == 0");
    is(claiming(&cluster, ""), "unschedulable", "").says("fails on x.io/b/d0: no such key: index");
}

#[test]
fn what_was_not_given_is_unknown_and_what_is_missing_is_an_error() {
    let no_slices = cluster(&template(""));
    is(claiming(&no_slices, ""), "unknown", "a b").says("was not given the ResourceSlices");
    is(claiming(&no_slices, "--assume-pass card"), "passes", "a b");
    is(claiming(&no_slices, "--complete"), "unschedulable", "").says("no device of the class gpu");
    let other = |from: &str, to: &str| gpus() + &template("").replace(from, to);
    is(claiming(&other("Name: gpu", "Name: tpu"), ""), "unschedulable", "").says("device class tpu does not exist");
    is(claiming(&other("name: t", "name: u"), ""), "unschedulable", "").says("The namespace has u.");
    let holder = format!("---\n{}", pod("old", &format!("nodeName: a, {OWN}"), ""));
    is(claiming(&(gpus() + &template("") + &holder), ""), "unknown", "a b").says("the ResourceClaims of other pods");
}

#[test]
fn the_beta_versions_are_read() {
    let beta =
        cluster(&(slice("a", "nodeName: a", 2, "basic: {attributes: {fast: {bool: true}}}") + &template("count: 2")));
    let request =
        "deviceClassName: gpu, count: 2, selectors: [{cel: {expression: \"device.attributes['x.io'].fast\"}}]";
    let beta = beta
        .replace("exactly: {deviceClassName: gpu, count: 2}", request)
        .replace("extendedResourceName: x.io/gpu,", "");
    let flags = "--kube-version 1.32 --feature-gates DynamicResourceAllocation=true";
    is(claiming(&beta.replace("k8s.io/v1", "k8s.io/v1beta1"), flags), "passes", "a");
}

#[test]
fn each_replica_takes_devices_and_a_shared_claim_takes_them_once() {
    is(check(&replicas(3, OWN), &(gpus() + &template("")), ""), "passes", "a b");
    check(&replicas(4, OWN), &(gpus() + &template("")), "").exits(1).says("only 3 of the 4 replicas fit");
    let network = cluster(&(slice("net", "allNodes: true", 1, "") + &template("")));
    check(&replicas(2, OWN), &network, "").exits(1).says("only 1 of the 2 replicas fit");
    is(check(&daemon_set(OWN), &network, ""), "passes", "a").says("stays pending on 1 of its 2 nodes");
    let shared = gpus() + &object("ResourceClaim", "c", &format!("spec: {{{}}}", devices("count: 2")));
    is(check(&replicas(256, SHARED), &shared, ""), "passes", "a");
    check(&replicas(257, SHARED), &shared, "").exits(1).says("at most 256 consumers");
}

#[test]
fn an_allocated_claim_holds_its_devices_until_its_pods_are_replaced() {
    is(check(&pod("p", SHARED, ""), &(gpus() + &allocated("other")), ""), "passes", "a");
    let both = gpus() + &template("count: 2");
    is(claiming(&(both.clone() + &allocated("other")), ""), "unschedulable", "").says("1 in use, 1 free");
    let own = format!("---\n{}", pod("p", &format!("nodeName: a, {OWN}"), ""));
    is(claiming(&(both + &allocated("p") + &own), ""), "passes", "a");
    let admin = gpus() + &template("count: 2, adminAccess: true") + &allocated("other");
    is(claiming(&admin, ""), "passes", "a");
    let unlabelled = admin + "---\n{apiVersion: v1, kind: Namespace, metadata: {name: default}}";
    is(claiming(&unlabelled, ""), "unschedulable", "").says("admin-access=true");
}

#[test]
fn a_pod_that_names_its_node_gets_no_claim_allocated() {
    let named = |claims| pod("p", &format!("nodeName: a, {claims}"), "");
    check(&named(OWN), &(gpus() + &template("")), "").exits(1).says("nothing allocates the resource claim card");
    is(check(&named(SHARED), &(gpus() + &allocated("other")), ""), "passes", "a");
}

#[test]
fn taints_and_incomplete_pools_count_from_their_versions() {
    let tainted = cluster(&slice("a", "nodeName: a", 1, "taints: [{key: hot, effect: NoSchedule}]"));
    is(claiming(&(tainted.clone() + &template("")), ""), "passes", "a");
    is(claiming(&(tainted.clone() + &template("")), "--kube-version 1.36"), "unschedulable", "").says("the taint hot");
    let tolerant = tainted + &template("tolerations: [{key: hot, operator: Exists}]");
    is(claiming(&tolerant, "--kube-version 1.36"), "passes", "a");
    let incomplete = gpus().replace("resourceSliceCount: 1", "resourceSliceCount: 2") + &template("");
    is(claiming(&incomplete, ""), "passes", "a b");
    is(claiming(&incomplete, "--kube-version 1.35"), "unschedulable", "").says("incomplete");
}

#[test]
fn partitions_and_shares_use_up_a_device() {
    let counters = "nodeName: a, sharedCounters: [{name: s, counters: {memory: {value: 40Gi}}}]";
    let parts = slice("a", counters, 4, "consumesCounters: [{counterSet: s, counters: {memory: {value: 20Gi}}}]");
    check(&replicas(3, OWN), &cluster(&(parts + &template(""))), "--kube-version 1.36")
        .exits(1)
        .says("only 2 of the 3");
    let capacity = "{memory: {value: 10Gi, requestPolicy: {default: 1Gi, validRange: {min: 1Gi, step: 2Gi}}}}";
    let shares = slice("a", "nodeName: a", 1, &format!("allowMultipleAllocations: true, capacity: {capacity}"));
    let shares = cluster(&(shares + &template("capacity: {requests: {memory: 2Gi}}")));
    check(&replicas(5, OWN), &shares, "--kube-version 1.36").exits(1).says("only 3 of the 5");
}

#[test]
fn a_class_serves_an_extended_resource() {
    let asking = pod("p", "", "resources: {limits: {x.io/gpu: 2}},");
    is(check(&asking, &gpus(), "--kube-version 1.36"), "passes", "a");
    is(check(&asking, &gpus(), ""), "unschedulable", "").says("Insufficient x.io/gpu");
    is(check(&asking, &cluster(""), "--kube-version 1.36"), "unknown", "a b");
}

#[test]
fn what_is_not_modelled_or_explodes_is_a_gap() {
    let waiting = slice("a", "nodeName: a", 1, "bindingConditions: [attached], bindingFailureConditions: [failed]");
    is(claiming(&cluster(&(waiting + &template(""))), "--kube-version 1.36"), "unknown", "a").says("bindingConditions");
    // The second request can never be served, and every choice for the first is tried to find that out.
    let requests =
        "[{name: r, exactly: {deviceClassName: gpu, count: 20}}, {name: s, exactly: {deviceClassName: gpu}}]";
    let spec = format!(
        "spec: {{spec: {{devices: {{requests: {requests}, constraints: [{{requests: [s], matchAttribute: x.io/no}}]}}}}}}"
    );
    let many = cluster(&(slice("a", "nodeName: a", 60, "") + &object("ResourceClaimTemplate", "t", &spec)));
    is(claiming(&many, ""), "unknown", "a").says("limit of 200000 steps");
}

#[test]
fn claims_from_templates_count_against_quota() {
    let hard = "{gpu.deviceclass.resource.k8s.io/devices: 2}";
    let quota =
        format!("---\n{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: q}}, spec: {{hard: {hard}}}}}\n");
    let cluster = gpus() + &template("") + &quota;
    check(&replicas(2, OWN), &cluster, "").exits(0);
    check(&replicas(3, OWN), &cluster, "").exits(1).says("has room for 2 of 3 more pods' resource claims");
}

#[test]
fn an_update_pays_for_the_claims_that_it_adds() {
    let two = "{gpu.deviceclass.resource.k8s.io/devices: 2}";
    let quota = format!(
        "---\n{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: q}}, spec: {{hard: {two}}}, status: {{hard: {two}, used: {two}}}}}"
    );
    let update = |new: String| {
        let cluster = gpus() + &template("") + &quota;
        let desk = Desk::with(&[("new.yaml", &new), ("old.yaml", &replicas(2, OWN)), ("cluster.yaml", &cluster)]);
        desk.run("check new.yaml --old old.yaml --cluster cluster.yaml")
    };
    update(replicas(2, OWN)).exits(0);
    update(replicas(3, OWN)).exits(1).says("has room for 2 of 3 pods' resource claims");
    update(replicas(2, OWN).replace("image: i", "image: new")).exits(1).says("rollout-stuck").says("ResourceQuota q");
}

#[test]
fn no_pod_is_preempted_for_its_devices() {
    let class = "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 9}\n";
    let low = format!("---\n{}", pod("low", &format!("nodeName: a, {OWN}"), ""));
    let (cluster, urgent) = (gpus() + class + &low + &allocated("low"), format!("priorityClassName: high, {OWN}"));
    is(check(&pod("p", &urgent, ""), &(cluster.clone() + &template("count: 2")), ""), "unschedulable", "");
    check(&replicas(3, &urgent), &(cluster + &template("")), "").exits(1).says("2 of the 3");
}

#[test]
fn preemption_opens_no_node_on_which_a_selector_fails() {
    let class = "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 9}\n";
    let all_cpus = "resources: {requests: {cpu: 8}},";
    let cluster = gpus() + class + "---\n" + &pod("low", "nodeName: b,", all_cpus);
    let urgent = pod("p", &format!("priorityClassName: high, {OWN}"), all_cpus);
    is(check(&urgent, &(cluster.clone() + &selecting("device.attributes['x.io'].model == 'l4'")), ""), "passes", "");
    is(check(&urgent, &(cluster + &selecting("device.attributes['x.io'].index == 7")), ""), "unschedulable", "");
}

#[test]
fn tolerations_compare_numbers() {
    let taint = |value: &str| format!("{{key: sla, value: '{value}', effect: NoSchedule}}");
    let nodes =
        [("a", "950"), ("b", "900"), ("c", "0950")].map(|(name, value)| node(name, "", &taint(value), "")).concat();
    let flags = "--kube-version 1.35 --feature-gates TaintTolerationComparisonOperators=true";
    let tolerating = |test: &str| check(&pod("p", &format!("tolerations: [{{key: sla, {test}}}],"), ""), &nodes, flags);
    is(tolerating("operator: Gt, value: '900'"), "passes", "a");
    is(tolerating("operator: Lt, value: '950'"), "passes", "b");
}

#[test]
fn a_node_must_declare_the_features_that_a_pod_uses() {
    let nodes = node("a", "", "", "declaredFeatures: [RestartAllContainersOnContainerExits]") + &node("b", "", "", "");
    let rules = "restartPolicy: Never, restartPolicyRules: [{action: RestartAllContainers, exitCodes: {operator: In, values: [8]}}],";
    is(check(&pod("p", "", rules), &nodes, "--kube-version 1.36"), "passes", "a");
    is(check(&pod("p", "", ""), &nodes, "--kube-version 1.36"), "passes", "a b");
}

fn storage(provisioner: &str, claim: &str, more: &str, flags: &str) -> Ran {
    let class = format!(
        "---\n{{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {{name: s}}, provisioner: {provisioner}}}\n"
    );
    let spec = format!("{{storageClassName: s, resources: {{requests: {{storage: 1Gi}}}}, {claim}}}");
    let volumes = format!("volumes: [{{name: v, ephemeral: {{volumeClaimTemplate: {{spec: {spec}}}}}}}],");
    check(&pod("p", &volumes, ""), &cluster(&(class + more)), flags)
}

#[test]
fn a_csi_driver_can_keep_pods_off_nodes_that_lack_it() {
    let more = "---\n{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: x.io}, spec: {preventPodSchedulingIfMissing: true}}
---\n{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: b}, spec: {drivers: [{name: x.io, nodeID: b}]}}\n";
    is(storage("x.io", "accessModes: [ReadWriteOnce]", more, "--kube-version 1.37"), "passes", "b");
    is(storage("x.io", "accessModes: [ReadWriteOnce]", more, "--kube-version 1.36"), "passes", "a b");
}

#[test]
fn a_class_of_disks_gives_no_shared_file_system() {
    let (many, id) = ("accessModes: [ReadWriteMany]", "access-mode-unsupported");
    let other = "---\n{apiVersion: v1, kind: PersistentVolume, metadata: {name: other}, spec: {}}\n";
    storage("ebs.csi.aws.com", many, other, "").exits(1).says(id);
    storage("cinder.csi.openstack.org", many, other, "").exits(3).says("multiattach");
    storage("ebs.csi.aws.com", many, "", "").exits(3).says(id);
    storage("ebs.csi.aws.com", many, "", "--assume-pass s").exits(0);
    storage("ebs.csi.aws.com", &format!("{many}, volumeMode: Block"), "", "").exits(0).never_says(id);
    storage("efs.csi.aws.com", many, "", "").exits(0).never_says(id);
}

#[test]
fn a_daemon_set_is_warned_only_of_nodes_that_it_seems_meant_for() {
    let nodes = [
        node("plain", "pool: general, role: worker", "", ""),
        node("gpu", "pool: gpu, role: worker", "{key: x.io/gpu, value: 'true', effect: NoSchedule}", ""),
        node("db", "pool: db", "{key: dedicated, value: db, effect: NoSchedule}", ""),
        node("logs", "pool: logs", "{key: dedicated, value: logs, effect: NoSchedule}", ""),
        node("control", "", "{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}", ""),
    ];
    let run = |spec: &str| check(&daemon_set(spec), &nodes.concat(), "").exits(0);
    run("tolerations: [{key: x.io/gpu, value: present}],")
        .says("x.io/gpu=true:NoSchedule, though it tolerates x.io/gpu=present");
    run("tolerations: [{key: x.io/gpu, operator: Exists, effect: NoExecute}],").says("daemon-misses-nodes");
    run("tolerations: [{key: node-role.kubernetes.io/master, operator: Exists}],").says("daemon-misses-nodes");
    run("nodeSelector: {pool: gpu},").says("though it selects them by pool=gpu");
    for ordinary in ["", "nodeSelector: {role: worker},", "tolerations: [{key: dedicated, value: logs}],"] {
        run(ordinary).never_says("daemon-misses-nodes");
    }
}

#[test]
fn the_order_of_a_nodes_slices_is_unknown_only_where_it_decides() {
    let model = |name: &str| format!("attributes: {{model: {{string: {name}}}}}");
    let pools = |h100s| {
        cluster(&(slice("p", "nodeName: a", 2, &model("l4")) + &slice("q", "nodeName: a", h100s, &model("h100"))))
    };
    let h100 = r#"selectors: [{cel: {expression: "device.attributes['x.io'].model == 'h100'"}}]"#;
    // The request for any device may take an H100, which a later pod then lacks.
    let both = template("")
        .replace("requests: [", &format!("requests: [{{name: big, exactly: {{deviceClassName: gpu, {h100}}}}}, "));
    let ask = |h100s, count, flags| check(&replicas(count, OWN), &(pools(h100s) + &both), flags);
    is(ask(2, 1, ""), "passes", "a");
    is(ask(2, 2, ""), "unknown", "a").says("tries their ResourceSlices");
    is(ask(2, 2, "--kube-version 1.36"), "passes", "a");
    is(ask(2, 3, ""), "unschedulable", "a").says("at most 2 of the 3");
    is(ask(4, 2, ""), "passes", "a");
    is(check(&replicas(4, OWN), &(pools(2) + &template("")), ""), "passes", "a");

    let mixed = |first, second| {
        cluster(&(slice("p", "nodeName: a", 1, first) + &slice("q", "nodeName: a", 1, second))) + &template(h100)
    };
    let (fine, bare) = (model("h100"), "attributes: {}");
    for (first, second, sorted) in [(fine.as_str(), bare, 0), (bare, fine.as_str(), 1)] {
        claiming(&mixed(first, second), "").exits(3).says("in any order");
        claiming(&mixed(first, second), "--kube-version 1.36").exits(sorted);
    }
}
