//! One Job from a cold start, against the snapshot of a cluster with Kyverno, Kueue and forty webhooks, beside `scan` of it.

use std::process::Command;

use anyhow::{Result, ensure};
use podfate::snapshot::{Header, State};
use podfate_data::{Value, map};

use super::measure::print_table;
use super::queues::{self, FLAVORS, GPU};
use super::{Bench, kyverno, scan};
use crate::suite::documents;

const WEBHOOKS: usize = 40;

const JOB: &str = "
apiVersion: batch/v1
kind: Job
metadata: {name: train, namespace: team-0, labels: {kueue.x-k8s.io/queue-name: main}}
spec:
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
      - name: train
        image: registry.example/train:1
        resources: {limits: {nvidia.com/gpu: 1}, requests: {cpu: 4}}
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
";

pub fn run(bench: &Bench) -> Result<()> {
    let nodes = (500 * bench.percent / 100).max(10);
    let whole = podfate_engine::kinds().iter().map(|info| info.kind.clone()).collect();
    let header = Header { server_version: "v1.34.0".into(), whole, ..Header::default() };
    let snapshot = bench.snapshot(State { header, objects: cluster(nodes)? })?;

    let (one, report) = bench.repeated(&bench.check_command(&bench.write("job.yaml", &documents(JOB)?)?, &snapshot))?;
    ensure!(report.contains("passes"), "the Job does not go all the way:\n{report}");
    let (all, _) = bench.repeated(Command::new(&bench.podfate).arg("scan").arg("--cluster").arg(&snapshot))?;
    println!("A snapshot of {nodes} nodes, in {} MB.\n", snapshot.metadata()?.len() / 1_000_000);
    print_table(&[("podfate check", 2, one), ("podfate scan", nodes * 30, all)]);
    println!("The Job takes {:.2} of the time of the scan.", one.times(&all));
    Ok(())
}

fn cluster(nodes: usize) -> Result<Vec<Value>> {
    let mut objects = scan::cluster(nodes, nodes * 3)?;
    for (index, node) in objects.iter_mut().filter(|object| object["kind"] == "Node").enumerate() {
        node.entry("metadata").entry("labels").set("accelerator", FLAVORS[index % 2]);
        node.entry("status").entry("allocatable").set(GPU, "8");
    }
    let mut policies = kyverno::restricted()?;
    policies.iter_mut().for_each(kyverno::enforce);
    objects.extend(policies.into_iter().chain(queues::kueue(nodes / 10)).chain((0..WEBHOOKS).map(webhook)));
    Ok(objects)
}

/// Most webhooks of a cluster serve their operator's own kinds. One in five acts on the pods that opt in.
fn webhook(index: usize) -> Value {
    let only = |item: &str| Value::from_iter([item]);
    let name = format!("operator-{index}.example");
    let is_for_pods = index.is_multiple_of(5);
    let (group, resource) = if is_for_pods { ("", "pods") } else { (name.as_str(), "*") };
    let rule = map! {
        "apiGroups" => only(group), "apiVersions" => only("v1"), "operations" => only("CREATE"), "resources" => only(resource),
    };
    let mut webhook = map! {
        "admissionReviewVersions" => only("v1"),
        "clientConfig" => map! { "url" => "https://127.0.0.1:9443/" },
        "name" => format!("admit.{name}"),
        "rules" => vec![rule],
        "sideEffects" => "None",
    };
    if is_for_pods {
        webhook.set("objectSelector", map! { "matchLabels" => map! { name.as_str() => "enabled" } });
    }
    map! {
        "apiVersion" => "admissionregistration.k8s.io/v1",
        "kind" => ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"][index % 2],
        "metadata" => map! { "name" => name.as_str() },
        "webhooks" => vec![webhook],
    }
}
