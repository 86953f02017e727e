//! What a real cluster does seldom, from a stand-in for its API server.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::{Desk, objects, pod, serve};

fn desk_for(url: &str) -> Desk {
    let kubeconfig = format!(
        "{{apiVersion: v1, kind: Config, current-context: a, clusters: [{{name: a, cluster: {{server: '{url}'}}}}], \
         contexts: [{{name: a, context: {{cluster: a, user: a}}}}], users: [{{name: a, user: {{token: hunter2}}}}]}}"
    );
    Desk::with(&[("kubeconfig", &kubeconfig)])
}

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
