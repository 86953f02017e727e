//! `fix --grant` opens the cluster to one account, and no further.

use std::path::Path;

use podfate_data::{Value, Version, map};
use podfate_harness::plane::{Identity, Plane};
use podfate_harness::suite::{Suite, stream};

use crate::support::{Desk, objects, repository, run_in};

/// The grant for the example's driver, and then the driver.
fn granted(version: Version) -> Vec<Value> {
    let arguments = format!("fix driver.yaml --config {version}.toml --grant -o yaml");
    objects(
        &run_in(&repository().join("examples/gpu-driver"), &arguments, b"")
            .exits(0)
            .says("Whoever may create pods")
            .out,
    )
}

#[test]
fn where_no_policy_can_hold_the_rest_nothing_is_granted() {
    let ran = run_in(
        &repository().join("examples/gpu-driver"),
        "fix driver.yaml --config 1.34.toml --kube-version 1.29 --grant",
        b"",
    );
    ran.exits(1).says("would open the whole namespace").never_says("+++");
}

/// For each level, the suite's pods in a namespace of that level, and a cluster in which a grant has opened it.
fn held(level: &str) -> (Vec<Value>, Value, Vec<Value>) {
    let namespace = objects(&crate::support::enforcing(level)).remove(0);
    let driver = crate::support::pod("driver", "hostPID: true, serviceAccountName: driver,", "");
    let desk = Desk::with(&[("c.yaml", &namespace.to_string())]);
    let mut grant = objects(&desk.pipe(driver, "fix --cluster c.yaml --grant -o yaml").exits(0).out);
    grant.pop();
    let cases = Suite::open(Path::new("pod-security")).unwrap().cases(Version(34)).unwrap().into_iter();
    let mut pods: Vec<_> = cases.map(|case| case.object).filter(|object| object["kind"] == "Pod").collect();
    pods.iter_mut().for_each(|pod| pod.entry("metadata").set("namespace", "default"));
    (pods, namespace, grant)
}

fn codes(pods: &[Value], cluster: &[Value]) -> Vec<i64> {
    let desk = Desk::with(&[("c.yaml", &stream(cluster)), ("pods.yaml", &stream(pods))]);
    desk.run("check pods.yaml --cluster c.yaml -o json").json()["results"]
        .items()
        .iter()
        .map(|result| result["requests"][0]["code"].int())
        .collect()
}

#[test]
fn the_holding_policy_refuses_exactly_what_the_former_level_did() {
    for level in ["baseline", "restricted"] {
        let (pods, namespace, grant) = held(level);
        let (before, after) = (codes(&pods, &[namespace]), codes(&pods, &grant));
        assert!(before.contains(&201) && before.contains(&403));
        for ((pod, before), after) in pods.iter().zip(before).zip(after) {
            assert_eq!(before, after, "{level}: {pod}");
        }
    }
}

#[test]
#[ignore = "needs a real control plane"]
fn a_real_server_holds_the_namespace_as_the_former_level_did() {
    let (pods, namespace, grant) = held("restricted");
    let plane = Plane::start(Version(34), &[]).unwrap();
    plane.load(&grant).unwrap();
    for (pod, before) in pods.iter().zip(codes(&pods, &[namespace])) {
        let answer =
            plane.client().post("/api/v1/namespaces/default/pods?dryRun=All&fieldValidation=Strict", pod).unwrap();
        assert_eq!(answer.code == 201, before == 201, "{pod}\n{}", answer.body);
    }
}

#[test]
#[ignore = "needs a real control plane"]
fn a_real_server_admits_the_driver_and_no_other_account() {
    let psp = vec!["--enable-admission-plugins=PodSecurityPolicy".to_owned()];
    for (version, file, flags) in [(Version(24), "psp", psp), (Version(34), "pod-security", Vec::new())] {
        let read = |name: &str| {
            objects(
                &std::fs::read_to_string(repository().join(format!("examples/gpu-driver/cluster/{name}.yaml")))
                    .unwrap(),
            )
        };
        let plane = Plane::start(version, &flags).unwrap();
        plane.load(&[read(file), read("common")].concat()).unwrap();
        let mut grant = granted(version);
        let spec = grant.pop().unwrap()["spec"]["template"]["spec"].clone();
        let controller = plane.client().impersonating(&Identity {
            user: Some("system:serviceaccount:kube-system:daemon-set-controller".into()),
            groups: Vec::new(),
        });
        let code = |account: &str| {
            let mut pod =
                map! { "apiVersion" => "v1", "kind" => "Pod", "metadata" => map! { "name" => "a" }, "spec" => &spec };
            pod.entry("spec").set("serviceAccountName", account);
            controller.post("/api/v1/namespaces/gpu-operator/pods?dryRun=All", &pod).unwrap().code
        };
        assert_eq!(code("nvidia-driver"), 403);
        plane.load(&grant).unwrap();
        assert_eq!((code("nvidia-driver"), code("default")), (201, 403), "{version}");
    }
}

#[test]
fn a_second_grant_keeps_the_first() {
    let agent =
        |name: &str, wish: &str| crate::support::pod(name, &format!("{wish}: true, serviceAccountName: {name},"), "");
    let pinned = crate::support::enforcing("baseline")
        .replace("baseline", "baseline, pod-security.kubernetes.io/enforce-version: v1.30");
    let desk = Desk::with(&[("c.yaml", &pinned)]);
    // A bare pod may reach the server before that has loaded the wider policy.
    for (pod, exit) in [(agent("one", "hostPID"), 0), (agent("two", "hostIPC"), 3)] {
        let mut grant = objects(&desk.pipe(pod, "fix --cluster c.yaml --grant -o yaml").exits(exit).out);
        grant.pop();
        desk.write("c.yaml", stream(&grant));
    }
    let pods = objects(&["one", "two", "three"].map(|name| agent(name, "hostPID")).join("---\n"));
    assert_eq!(codes(&pods, &objects(&desk.read("c.yaml"))), [201, 201, 403]);
    assert!(desk.read("c.yaml").contains("baseline:v1.30"));
}
