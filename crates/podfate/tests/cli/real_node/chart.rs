//! The Helm chart, with podfate's own image.

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use podfate_data::Value;
use podfate_harness::install;
use podfate_harness::node::{Guest, IMAGE, is_ready};
use podfate_harness::suite::workspace;

use crate::support::objects;

const HOME: &str = "{apiVersion: v1, kind: Namespace, metadata: {name: podfate, labels: {pod-security.kubernetes.io/enforce: restricted}}}";

pub fn it_guards_the_cluster(guest: &Guest) {
    let client = guest.plane.client();
    guest.run("ctr --namespace k8s.io images import /share/podfate.tar").unwrap();
    guest.start_services().unwrap();
    client.create(&objects(HOME)[0]).unwrap();
    // Helm waits for the Job that checks the policies.
    let mut helm = Command::new(install::helm().unwrap());
    helm.args(["install", "podfate", "deploy/chart", "--namespace=podfate", "--timeout=10m"]);
    helm.arg(format!("--set=image={IMAGE},webhook.timeoutSeconds=30"));
    let ended = helm.env("KUBECONFIG", guest.plane.kubeconfig()).current_dir(workspace()).output().unwrap();
    let logs = || guest.logs("podfate*").unwrap_or_default();
    assert!(ended.status.success(), "{}{}", String::from_utf8_lossy(&ended.stderr), logs());

    let are_ready = || {
        sleep(Duration::from_millis(300));
        let pods = client.list("/api/v1/namespaces/podfate/pods")?;
        Ok((pods.iter().filter(|pod| is_ready(pod)).count() == 2).then_some(()))
    };
    guest.wait("both replicas", are_ready).unwrap_or_else(|error| panic!("{error:?}\n{}", logs()));

    // Until kube-apiserver has seen the webhooks it admits the pod, and until it has their authority it answers 500.
    let answer = |pod: Value, code: u16| {
        let mut last = Value::default();
        let is_answered = guest.wait("the webhooks", || {
            guest.route("podfate", "podfate")?;
            let answer = client.post("/api/v1/namespaces/ml/pods?dryRun=All", &pod)?;
            last = answer.body;
            Ok((answer.code == code).then_some(()))
        });
        is_answered.unwrap_or_else(|error| panic!("{error:?}\n{last}\n{}", logs()));
        last
    };
    let refusal = answer(enclave("1Ti"), 403);
    let words = r#"admission webhook "validate.podfate.podfate.svc" denied the request"#;
    let says = |words| refusal["message"].str().contains(words);
    assert!(says(words) && says("asks for 1Ti of sgx.intel.com/epc"), "{refusal}");
    assert_eq!(answer(enclave("1Mi"), 201).name(), "enclave");
}

fn enclave(memory: &str) -> Value {
    objects(&format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: enclave}}, spec: {{containers:
          [{{name: main, image: registry.example/tools:1, resources: {{limits: {{sgx.intel.com/epc: {memory}}}}}}}]}}}}"
    ))
    .remove(0)
}
