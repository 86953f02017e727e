//! `scan` of workload objects, and of a planned change.

use crate::support::{Desk, configuration, deployment, enforcing, pod};

const PLAIN: &str = "{containers: [{name: a, image: i}]}";
const HOST: &str = "{hostPID: true, containers: [{name: a, image: i}]}";
const SCAN: &str = "scan --cluster c.yaml";
const PLAN: &str = "scan --cluster c.yaml --with change.yaml";

fn desk(cluster: &[&str], change: &str) -> Desk {
    Desk::with(&[("c.yaml", &cluster.join("\n---\n")), ("change.yaml", change)])
}

pub fn node(name: &str, pool: &str, cpu: u32) -> String {
    format!(
        "{{apiVersion: v1, kind: Node, metadata: {{name: {name}, labels: {{pool: {pool}}}}}, status: {{allocatable: {{cpu: {cpu}, pods: 9}}}}}}"
    )
}

pub fn owned_by(api_version: &str, kind: &str, name: &str) -> String {
    format!(
        "ownerReferences: [{{apiVersion: {api_version}, kind: {kind}, name: {name}, uid: {name}, controller: true}}]"
    )
}

/// A Deployment as a server holds it, with its ReplicaSet and one pod on `node`. `spec` are further fields.
fn running(name: &str, node: &str, cpu: u32, spec: &str) -> String {
    let spec = format!("{spec} containers: [{{name: a, image: i, resources: {{requests: {{cpu: {cpu}}}}}}}]");
    let template = format!(
        "spec: {{replicas: 1, selector: {{matchLabels: {{app: {name}}}}}, template: {{metadata: {{labels: {{app: {name}}}}}, spec: {{{spec}}}}}}}"
    );
    let (top, set) = (owned_by("apps/v1", "Deployment", name), owned_by("apps/v1", "ReplicaSet", &format!("{name}-1")));
    indoc::formatdoc! {"
        {{apiVersion: apps/v1, kind: Deployment, metadata: {{name: {name}, uid: {name}}}, {template}}}
        ---
        {{apiVersion: apps/v1, kind: ReplicaSet, metadata: {{name: {name}-1, uid: {name}-1, {top}}}, {template}}}
        ---
        {{apiVersion: v1, kind: Pod, metadata: {{name: {name}-1-x, uid: {name}-1-x, labels: {{app: {name}, pod-template-hash: '1'}}, {set}}},
          spec: {{nodeName: {node}, {spec}}}}}
    "}
}

fn needs_owner(operations: &str, resource: &str) -> String {
    let head = "apiVersion: admissionregistration.k8s.io/v1, metadata: {name: owner}, kind: ValidatingAdmissionPolicy";
    let rule =
        format!("{{apiGroups: [apps, batch], apiVersions: [v1], operations: [{operations}], resources: [{resource}]}}");
    format!(
        "{{{head}, spec: {{matchConstraints: {{resourceRules: [{rule}]}}, validations: [{{expression: \"'owner' in object.metadata.?labels.orValue({{}})\"}}]}}}}\n\
         ---\n{{{head}Binding, spec: {{policyName: owner, validationActions: [Deny]}}}}"
    )
}

fn job(name: &str, condition: &str) -> String {
    format!(
        "{{apiVersion: batch/v1, kind: Job, metadata: {{name: {name}, uid: u}}, spec: {{selector: {{matchLabels: {{controller-uid: u}}}}, \
         template: {{metadata: {{labels: {{controller-uid: u, job-name: {name}}}}}, spec: {{restartPolicy: Never, hostPID: true, \
         containers: [{{name: a, image: i}}]}}}}}}, status: {{conditions: [{{type: {condition}, status: 'True'}}]}}}}"
    )
}

#[test]
fn workloads_without_pods_are_judged_and_ended_jobs_are_not() {
    let nightly = "{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: '@daily', suspend: true, \
        jobTemplate: {spec: {template: {spec: {restartPolicy: Never, hostPID: true, containers: [{name: a, image: i}]}}}}}}";
    let cluster = [&*deployment("parked", 0, HOST), nightly, &job("done", "Complete"), &job("due", "Suspended")];
    let desk = desk(&cluster, &enforcing("baseline"));
    desk.run(SCAN).exits(0).says("pods: 0, workloads: 3, passes: 3");
    desk.run("snapshot --cluster c.yaml s.yaml").exits(0);
    for cluster in ["c.yaml", "s.yaml"] {
        desk.run(&format!("scan --cluster {cluster} --with change.yaml"))
            .exits(1)
            .says("breaks 3 workloads: Deployment default/parked, CronJob default/nightly, Job default/due");
    }
}

#[test]
fn an_operators_objects_are_judged_too_and_their_fields_are_not_shown() {
    let job = |name: &str, status: &str| {
        format!(
            "{{apiVersion: kubeflow.org/v1, kind: PyTorchJob, metadata: {{name: {name}}}, spec: {{note: hunter2, runPolicy: {{suspend: true}}, \
             pytorchReplicaSpecs: {{Master: {{replicas: 1, template: {{spec: {{hostPID: true, containers: [{{name: pytorch, image: i}}]}}}}}}}}}}, \
             status: {{conditions: [{{type: {status}, status: 'True'}}]}}}}"
        )
    };
    let desk = desk(&[&job("held", "Suspended"), &job("done", "Succeeded")], &enforcing("baseline"));
    desk.run(SCAN).exits(0).says("workloads: 1,");
    desk.run(PLAN).exits(1).says("breaks 1 workload: PyTorchJob default/held");
    desk.run(&format!("{PLAN} -o json")).exits(1).never_says("hunter2");
}

#[test]
fn a_parked_workload_needs_room_only_under_a_change() {
    let spec = "{nodeSelector: {pool: big}, containers: [{name: a, image: i, resources: {requests: {cpu: 4}}}]}";
    let nodes = [node("n1", "big", 4), node("n2", "small", 1)].join("\n---\n");
    desk(&[&nodes, &deployment("parked", 0, spec), &running("web", "n1", 1, "")], "").run(SCAN).exits(0);
    let free = desk(&[&nodes, &deployment("parked", 0, spec)], "");
    free.run(&format!("{SCAN} --without-nodes pool=small")).exits(0);
    free.run(&format!("{SCAN} --without-nodes pool=big")).exits(1).says("parked (no pod now)");
}

#[test]
fn a_policy_on_the_object_itself_is_met_though_its_pods_pass() {
    let cluster = [&*node("n1", "a", 1), &running("web", "n1", 1, "")];
    for (operations, resource, words) in [
        ("CREATE, UPDATE", "deployments", "Deployment default/web (1 pod)"),
        ("UPDATE", "deployments", "on its next update"),
        ("CREATE", "deployments", "an update would pass"),
        ("CREATE", "replicasets", "Deployment default/web (1 pod)"),
    ] {
        desk(&cluster, &needs_owner(operations, resource))
            .run(PLAN)
            .exits(1)
            .says(words)
            .says("workloads: 1, denied: 1");
    }
    desk(&cluster, &needs_owner("CREATE, UPDATE", "jobs")).run(PLAN).exits(0).says("breaks no workload");
    let json = desk(&cluster, &needs_owner("CREATE, UPDATE", "deployments")).run(&format!("{PLAN} -o json")).result();
    let errors: Vec<_> = json["findings"].items().iter().filter(|finding| finding["severity"] == "error").collect();
    assert_eq!((errors.len(), errors[0]["location"]["line"].int()), (1, 3));
}

#[test]
fn only_what_the_change_breaks_decides_the_exit_code() {
    let cluster = [&*enforcing("baseline"), &deployment("old", 1, HOST)];
    let harmless = desk(&cluster, &needs_owner("CREATE", "jobs"));
    harmless.run(SCAN).exits(1);
    harmless.run(PLAN).exits(0).says("(already so today)").says("denied: 1");
    harmless.run(&format!("{PLAN} -o json")).exits(0).says(r#""excuse":{"kind":"today"}"#);
    desk(&cluster, &needs_owner("CREATE", "deployments")).run(PLAN).exits(1);
}

#[test]
fn an_upgrade_is_compared_with_the_snapshots_version() {
    let probe = "{containers: [{name: a, image: i, livenessProbe: {tcpSocket: {host: h, port: 1}}}]}";
    let desk = desk(&[&enforcing("baseline"), &deployment("old", 1, HOST), &deployment("prober", 1, probe)], "");
    let snapshot = desk.run("snapshot --cluster c.yaml").out;
    let header = snapshot.replace(r#"serverVersion: """#, "serverVersion: v1.32.0");
    assert_ne!(header, snapshot);
    desk.write("c.yaml", header);
    desk.run(&format!("{SCAN} --kube-version 1.33")).exits(0);
    desk.run(&format!("{SCAN} --kube-version 1.34")).exits(1).says("breaks 1 workload: Deployment default/prober");
}

#[test]
fn an_old_gap_counts_only_where_it_could_hide_what_the_change_breaks() {
    let with_hook = |kind: &str, change: &str| desk(&[&configuration(kind, ""), &deployment("web", 1, PLAIN)], change);
    with_hook("Validating", &enforcing("baseline")).run(PLAN).exits(0);
    with_hook("Mutating", &enforcing("baseline")).run(PLAN).exits(3);
    with_hook("Mutating", &enforcing("baseline")).run(&format!("{PLAN} --assume-pass all")).exits(0);
    let elsewhere = "{apiVersion: v1, kind: LimitRange, metadata: {name: a, namespace: other}, spec: {limits: []}}";
    with_hook("Mutating", elsewhere).run(PLAN).exits(0);
}

#[test]
fn assuming_all_never_waives_what_is_under_test() {
    let (web, hook) = (deployment("web", 1, PLAIN), configuration("Validating", ""));
    let all = format!("{PLAN} --assume-pass all");
    desk(&[&web], &hook).run(&all).exits(3).says("webhook-not-evaluated");
    desk(&[&web], &hook).run(&format!("{PLAN} --assume-pass hook.example")).exits(0);
    desk(&[&web, &hook], &hook).run(&all).exits(0);
    desk(&[&web, &hook], &hook.replace("name: hook}", "name: other}")).run(&all).exits(3);
    let signed = "{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: signed}, spec: {validationFailureAction: Enforce, \
        rules: [{name: r, match: {any: [{resources: {kinds: [Pod]}}]}, verifyImages: [{imageReferences: ['*'], \
        attestors: [{entries: [{keys: {publicKeys: k}}]}]}]}]}}";
    desk(&[&web], signed).run(&all).exits(3).says("signed");
    desk(&[&web, signed], &enforcing("baseline")).run(&all).exits(0);
    let foreign = "{apiVersion: policies.example/v1, kind: Rule, metadata: {name: a}}";
    desk(&[&web, &hook], foreign).run(&all).exits(3).says("does not know what a Rule.policies.example does");
    desk(&[&web], &web).run(PLAN).exits(3).says("the workloads in --with are left out");
}

#[test]
fn the_pods_of_removed_nodes_must_all_find_room() {
    let without_old = |spare: u32, more: &str| {
        let (a, b) = (running("a", "n1", 2, ""), running("b", "n1", 2, ""));
        desk(&[&node("n1", "old", 4), &node("n2", "new", spare), &a, &b, more], &node("n3", "new", 2))
    };
    let command = format!("{SCAN} --without-nodes pool=old");
    without_old(4, "").run(&command).exits(0).says("(without 1 node) breaks no workload");
    without_old(3, "").run(&command).exits(1).says("do not all fit on the others").says("passes: 1");
    without_old(3, "").run(&format!("{command} --with change.yaml")).exits(0);
    without_old(1, "").run(&command).exits(1).says("unschedulable: 2");
    without_old(4, "").run(&format!("{command} --without-nodes pool=new")).exits(1).says("no node is left");
    without_old(4, "").run(&format!("{SCAN} --without-nodes pool=typo")).exits(2).says("matches no node");
    without_old(4, &pod("bare", "nodeName: n1,", "")).run(&command).exits(0).says("warning[pod-not-recreated]");
}

#[test]
fn many_like_pods_fit_in_every_order() {
    let pods: Vec<_> = (0..501).map(|index| pod(&format!("p{index}"), "nodeName: n1,", "")).collect();
    for (room, code) in [(501, 0), (500, 1)] {
        let nodes = [node("n1", "old", 1), node("n2", "new", 1).replace("pods: 9", &format!("pods: {room}"))];
        desk(&[&nodes.join("\n---\n"), &pods.join("---\n")], "")
            .run(&format!("{SCAN} --without-nodes pool=old"))
            .exits(code);
    }
}

#[test]
fn a_pod_that_could_not_come_back_is_broken_by_the_removal_of_its_node() {
    let nodes = [node("n1", "old", 4), node("n2", "new", 4), node("n3", "spare", 4)].join("\n---\n");
    let desk = desk(&[&enforcing("baseline"), &nodes, &running("agent", "n1", 1, "hostPID: true,")], "");
    desk.run(&format!("{SCAN} --without-nodes pool=spare")).exits(0).says("already so today");
    desk.run(&format!("{SCAN} --without-nodes pool=old")).exits(1).never_says("already so today");
}

#[test]
fn an_older_snapshot_says_what_it_lacks() {
    let objects = running("web", "n1", 1, "");
    let (_, below) = objects.split_once("---\n").unwrap();
    let header = "{apiVersion: podfate/v1, kind: Snapshot, formatVersion: 1, serverVersion: v1.34.0}";
    let snapshot = |change: &str| desk(&[header, &node("n1", "a", 1), &format!("{below}# end of snapshot\n")], change);
    snapshot("").run(SCAN).exits(0).says("this snapshot holds no Deployments or CronJobs");
    snapshot(&enforcing("baseline")).run(PLAN).exits(0);
    let about_deployments = snapshot(&needs_owner("UPDATE", "deployments"));
    about_deployments.run(PLAN).exits(3);
    about_deployments.run(&format!("{PLAN} --assume-pass Deployment,CronJob")).exits(0).never_says("warning");
}

#[test]
fn each_help_follows_the_workloads_that_it_cures() {
    let privileged = "{containers: [{name: a, image: i, securityContext: {privileged: true}}]}";
    let desk = desk(&[&enforcing("baseline"), &deployment("a", 1, HOST), &deployment("b", 1, privileged)], "");
    let out = desk.run(SCAN).exits(1).out;
    let help_for = |name: &str| out.lines().skip_while(|line| !line.contains(name)).nth(1).unwrap();
    assert!(help_for("default/a").starts_with("  = help: "), "{out}");
    assert!(help_for("default/b").starts_with("  = help: ") && help_for("default/a") != help_for("default/b"), "{out}");

    let lines = "{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {validationFailureAction: Enforce, rules: \
        [{name: r, match: {any: [{resources: {kinds: [Pod]}}]}, validate: {message: \"one\\ntwo\", deny: {}}}]}}";
    desk.write("change.yaml", lines);
    desk.run(PLAN).exits(1).says("one two").never_says("\\n");
}

#[test]
fn a_job_that_its_queue_never_admits_is_not_broken_by_a_change() {
    let kueue = |kind: &str, name: &str, spec: &str| {
        format!("{{apiVersion: kueue.x-k8s.io/v1beta2, kind: {kind}, metadata: {{name: {name}}}, spec: {{{spec}}}}}")
    };
    let pool = |cpus: u32| {
        let flavors = format!("flavors: [{{name: any, resources: [{{name: cpu, nominalQuota: {cpus}}}]}}]");
        kueue(
            "ClusterQueue",
            "pool",
            &format!("namespaceSelector: {{}}, resourceGroups: [{{coveredResources: [cpu], {flavors}}}]"),
        )
    };
    let (flavor, local) = (kueue("ResourceFlavor", "any", ""), kueue("LocalQueue", "main", "clusterQueue: pool"));
    let job = "{apiVersion: batch/v1, kind: Job, metadata: {name: big, labels: {kueue.x-k8s.io/queue-name: main}}, spec: {suspend: true, \
        template: {spec: {restartPolicy: Never, containers: [{name: a, image: i, resources: {requests: {cpu: 8}}}]}}}}";
    let stopped = local.replace("pool", "pool, stopPolicy: Hold");
    for change in [stopped, needs_owner("CREATE, UPDATE", "jobs"), pool(2)] {
        desk(&[&flavor, &local, &pool(4), job], &change).run(PLAN).exits(0).says("breaks no workload");
        desk(&[&flavor, &local, &pool(8), job], &change).run(PLAN).exits(1).says("breaks 1 workload");
    }
}
