//! What a real cluster does seldom, from a stand-in for its API server.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::mock::{desk_for, read_among, serve};
use crate::support::{Desk, configuration, objects, pod};

#[test]
fn a_listing_survives_paging_expiry_throttling_and_a_broken_api() {
    let calls = AtomicUsize::new(0);
    let url = serve(move |path, _| {
        let page = |name: &str, next: &str| {
            format!(r#"{{"metadata": {{"continue": "{next}"}}, "items": [{{"metadata": {{"name": "{name}"}}}}]}}"#)
        };
        let resource =
            |plural: &str, kind: &str| format!(r#"{{"name": "{plural}", "kind": "{kind}", "verbs": ["list"]}}"#);
        let (status, body) = match path.split('?').next().unwrap() {
            "/version" => ("200 OK", r#"{"gitVersion": "v1.31.2-eks-1"}"#.into()),
            "/apis" => ("200 OK", r#"{"groups": [{"name": "kyverno.io", "versions": [{"version": "v1"}]}]}"#.into()),
            "/api/v1" => (
                "200 OK",
                format!(r#"{{"resources": [{}, {}]}}"#, resource("namespaces", "Namespace"), resource("nodes", "Node")),
            ),
            "/api/v1/nodes" => ("403 Forbidden", "{}".into()),
            "/api/v1/namespaces" => match (calls.fetch_add(1, Ordering::SeqCst), path.ends_with("continue=a%2Fb")) {
                (0, _) => ("429 Slow\r\nRetry-After: 0", "{}".into()),
                (1 | 3, false) => ("200 OK", page("one", "a/b")),
                (2, true) => ("410 Gone", "{}".into()),
                (4, true) => ("200 OK", page("two", "")),
                _ => ("500 Unexpected", "{}".into()),
            },
            _ => ("503 Broken", "{}".into()),
        };
        (status.into(), body)
    });
    let desk = desk_for(&url);
    desk.run("snapshot s.yaml")
        .exits(0)
        .says(r#"resources: ["nodes"], verbs: ["list"]"#)
        .says("kyverno.io/v1 does not work");
    assert_eq!(
        objects(&desk.read("s.yaml")).iter().map(|object| object.name()).collect::<Vec<_>>(),
        ["", "one", "two"]
    );
    let ran = desk.pipe(pod("a", "", ""), "check --cluster s.yaml -n one").exits(3);
    ran.says("Kubernetes 1.31").says("Node could not be read").says("ClusterPolicy.kyverno.io could not be read");
    desk.pipe(pod("a", "", ""), "check --cluster s.yaml -n three").exits(1).says("namespace-missing");
}

#[test]
fn a_server_that_cannot_be_used_is_one_line_and_leaves_no_file() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let cases = [
        (serve(|_, _| ("401 Unauthorized".into(), "{}".into())), "may have expired"),
        (format!("http://{closed}"), "cannot reach"),
        (format!("http://{}", silent.local_addr().unwrap()), "does not answer within 2s"),
    ];
    for (url, error) in cases {
        let desk = desk_for(&url);
        assert_eq!(
            desk.run("snapshot s.yaml --request-timeout 2s")
                .exits(2)
                .says(error)
                .never_says("hunter2")
                .err
                .lines()
                .count(),
            1
        );
        assert_eq!(std::fs::read_dir(desk.path()).unwrap().count(), 1);
    }
    Desk::with(&[("kubeconfig", "users: [{token: hunter2")]).run("doctor").exits(2).never_says("hunter2");
}

const CLUSTER: &str = "
{apiVersion: v1, kind: Namespace, metadata: {name: default}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: banned, namespace: default}, data: {image: i}}
---
{apiVersion: example.com/v1, kind: Ban, metadata: {name: banned, namespace: default}, data: {image: j}}
---
{apiVersion: v1, kind: Pod, metadata: {name: running, namespace: default}, spec: {containers: [{name: a, image: i}]}}
";

/// A desk with a server that holds `cluster`, and answers every dry run of a pod with `status`.
fn desk_with(cluster: &str, status: &'static str) -> Desk {
    let cluster = objects(cluster);
    desk_for(&serve(move |path, sent| match status {
        _ if sent["kind"] == "ValidatingWebhookConfiguration" => ("201 Created".into(), sent.to_string()),
        _ if sent["kind"] != "Pod" => read_among(&cluster, path),
        "201 Created" => (status.into(), sent.to_string()),
        _ => (status.into(), r#"{"kind": "Status", "message": "etcdserver: leader changed"}"#.into()),
    }))
}

fn banning(kind: &str) -> String {
    indoc::formatdoc! {"
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicy
        metadata: {{name: ban}}
        spec:
          paramKind: {kind}
          matchConstraints: {{resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}}]}}
          validations: [{{expression: 'object.spec.containers[0].image != params.data.image'}}]
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicyBinding
        metadata: {{name: ban}}
        spec: {{policyName: ban, validationActions: [Deny], paramRef: {{name: banned, parameterNotFoundAction: Deny}}}}
    "}
}

#[test]
fn a_new_policy_gets_its_parameters_from_the_cluster_or_is_unknown() {
    let desk = desk_with(CLUSTER, "201 Created");
    desk.write("map.yaml", banning("{apiVersion: v1, kind: ConfigMap}"));
    desk.write("custom.yaml", banning("{apiVersion: example.com/v1, kind: Ban}"));
    desk.run("scan --with map.yaml").exits(1).says("failed expression");
    desk.run("scan --with custom.yaml").exits(0);
    desk.run("snapshot s.yaml").exits(0);
    desk.run("scan --cluster s.yaml --with map.yaml").exits(3).says("the values of its ConfigMap banned were left out");
    desk.write("given.yaml", objects(CLUSTER)[1].to_string());
    desk.run("scan --cluster s.yaml --with map.yaml --with given.yaml").exits(1);
    desk.run("scan -n typo").exits(2).says("the cluster has no namespace typo");
}

#[test]
fn the_server_does_not_answer_for_a_webhook_that_it_lacks() {
    let hook = configuration("Validating", "");
    let inputs = format!("{hook}---\n{}", pod("a", "", ""));
    let pod_of = |cluster: &str| {
        desk_with(cluster, "201 Created").pipe(&inputs, "check --live -o json").json()["results"][1].clone()
    };
    assert_eq!(pod_of(CLUSTER)["verdict"], "unknown");
    let installed = "  failurePolicy: Fail\n  matchPolicy: Equivalent\n  namespaceSelector: {}\n  objectSelector: {}\n  timeoutSeconds: 10\n";
    let installed = format!("{}\n{installed}", hook.trim_end()).replace("secrets]}", "secrets], scope: '*'}");
    let installed = installed.replace("name: hook}", "name: hook, port: 443}");
    assert_eq!(pod_of(&format!("{CLUSTER}---\n{installed}"))["verdict"], "passes");
    let narrower = installed.replace("objectSelector: {}", "objectSelector: {matchLabels: {a: b}}");
    assert_eq!(pod_of(&format!("{CLUSTER}---\n{narrower}"))["verdict"], "unknown");
}

#[test]
fn a_servers_own_trouble_is_no_refusal() {
    let ran = desk_with(CLUSTER, "500 Broken").pipe(pod("a", "", ""), "check --live").exits(3);
    ran.says("dry-run-unanswered").says("etcdserver: leader changed");
}

#[cfg(unix)]
#[test]
fn a_kubeconfig_that_is_listed_and_missing_is_passed_over() {
    desk_with(CLUSTER, "201 Created").expect("export KUBECONFIG=gone:kubeconfig; podfate scan", 0, "pods: 1");
}
