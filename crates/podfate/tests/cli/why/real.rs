//! Workloads that are stuck on a real control plane, each for another reason. The test stands in for the kubelets.

use anyhow::Result;
use podfate_data::{Value, Version, map};
use podfate_harness::plane::{Plane, Scores};
use rayon::prelude::*;

use crate::support::{Desk, objects, repository, shell_in};

const CONTROLLERS: [&str; 9] = [
    "cronjob",
    "daemonset",
    "deployment",
    "garbagecollector",
    "job",
    "persistentvolume-binder",
    "replicaset",
    "resourcequota",
    "statefulset",
];
const PODS: &str = "/api/v1/pods";

fn overlaid(mut below: Value, above: &Value) -> Value {
    above.entries().iter().for_each(|(key, value)| below.set(key, value));
    below
}

/// Each case has a namespace and a node of its name.
fn surroundings(case: &Value) -> Vec<Value> {
    let name = &case["name"];
    let size = map! { "cpu" => "16", "memory" => "64Gi", "nvidia.com/gpu" => "8", "pods" => "20" };
    let labels = map! { "case" => name, "kubernetes.io/hostname" => name, "pool" => "training" };
    let node = map! {
        "apiVersion" => "v1",
        "kind" => "Node",
        "metadata" => map! { "labels" => labels, "name" => name },
        "spec" => overlaid(map! {}, &case["node"]),
        "status" => map! { "allocatable" => &size, "capacity" => &size },
    };
    let metadata = map! { "labels" => &case["labels"], "name" => name };
    let placed = case["cluster"].items().iter().cloned().map(|mut object| {
        if !["PersistentVolume", "PriorityClass"].contains(&object["kind"].str())
            && !object["kind"].str().contains("Policy")
        {
            object.entry("metadata").set("namespace", name);
        }
        object
    });
    [map! { "apiVersion" => "v1", "kind" => "Namespace", "metadata" => metadata }, node]
        .into_iter()
        .chain(placed)
        .collect()
}

fn workload(case: &Value) -> Value {
    let (kind, labels) = (case["kind"].str(), map! { "app" => "work" });
    let container = overlaid(map! { "image" => "work:1", "name" => "main" }, &case["container"]);
    let mut pod = overlaid(map! { "containers" => vec![container] }, &case["pod"]);
    pod.entry("nodeSelector").set("case", &case["name"]);
    let mut spec = map! { "template" => map! { "metadata" => map! { "labels" => &labels }, "spec" => &pod } };
    match kind {
        "Pod" => spec = pod,
        "Job" => spec.entry("template").entry("spec").set("restartPolicy", "Never"),
        _ => spec.set("selector", map! { "matchLabels" => &labels }),
    }
    map! {
        "apiVersion" => match kind { "Pod" => "v1", "Job" => "batch/v1", _ => "apps/v1" },
        "kind" => kind,
        "metadata" => map! { "labels" => labels, "name" => "work", "namespace" => &case["name"] },
        "spec" => overlaid(spec, &case["spec"]),
    }
}

/// Makes bound pods ready, finishes deletions, and returns the workloads' pods.
fn tend(plane: &Plane) -> Result<Vec<Value>> {
    let (client, pods) = (plane.client(), plane.client().list(PODS)?);
    for pod in pods.iter().filter(|pod| is_bound(pod)) {
        if pod["metadata"].has("deletionTimestamp") {
            client.remove(pod)?;
        } else if pod["status"]["phase"] == "Pending" {
            let status =
                map! { "conditions" => vec![map! { "status" => "True", "type" => "Ready" }], "phase" => "Running" };
            client.merge(&(client.path(pod)? + "/status"), &map! { "status" => status })?;
        }
    }
    Ok(pods.into_iter().filter(|pod| pod.labels()["app"] == "work").collect())
}

fn is_bound(pod: &Value) -> bool {
    !pod["spec"]["nodeName"].is_empty()
}

/// Waits until the cluster has said of each case what it says for good.
fn get_stuck(plane: &Plane, cases: &[Value]) -> Result<()> {
    let client = plane.client();
    plane.wait("the quotas and claims", || {
        let quotas = client.list("/api/v1/resourcequotas")?;
        let claims = client.list("/api/v1/persistentvolumeclaims")?;
        let is_settled = |claim: &Value| !claim["spec"].has("volumeName") || claim["status"]["phase"] == "Bound";
        Ok((quotas.iter().all(|quota| quota["status"].has("used")) && claims.iter().all(is_settled)).then_some(()))
    })?;
    cases.iter().try_for_each(|case| client.create(&workload(case)).map(drop))?;
    for case in cases.iter().filter(|case| case.has("update")) {
        let is_running = |pod: &Value| case["name"] == pod.namespace() && pod["status"]["phase"] == "Running";
        plane.wait("the old pod", || Ok(tend(plane)?.iter().any(is_running).then_some(())))?;
        client.merge(&client.path(&workload(case))?, &case["update"])?.success()?;
    }
    plane.wait("the cluster's own words", || {
        let (pods, events) = (tend(plane)?, client.list("/api/v1/events")?);
        let has_said = |case: &Value| {
            let is_refused = |pod: &Value| pod["status"]["conditions"][0]["status"] == "False";
            case["silent"].is_true()
                || events.iter().any(|event| case["name"] == event.namespace() && event["reason"] == "FailedCreate")
                || pods.iter().any(|pod| case["name"] == pod.namespace() && is_refused(pod))
        };
        let is_tended = pods.iter().all(|pod| !is_bound(pod) || pod["status"]["phase"] == "Running");
        Ok((is_tended && cases.iter().all(has_said)).then_some(()))
    })
}

/// All that a report says of a case's workload.
fn said(report: &Value, case: &Value) -> String {
    let is_its =
        |result: &&Value| result["subject"]["namespace"] == case["name"] && result["subject"]["name"] == "work";
    let findings = report["results"].items().iter().filter(is_its).flat_map(|result| result["findings"].items());
    let line = |it: &Value| {
        format!("{}[{}]: {}\n{}", it["severity"].str(), it["id"].str(), it["message"].str(), it["help"].str())
    };
    Vec::from_iter(findings.map(line)).join("\n")
}

fn commands(said: &str) -> Vec<&str> {
    said.lines().map(str::trim).filter(|line| line.starts_with("kubectl ")).collect()
}

/// The shipped role suffices, and a user with fewer rights is told the rule that is missing.
fn as_other_users(desk: &Desk) {
    let mut config = objects(&desk.read("kubeconfig")).remove(0);
    for user in ["reader", "nobody"] {
        config.items_of_mut("users")[0].entry("user").set("as", user);
        desk.write(user, config.to_string());
    }
    desk.run("why deploy/work -n taint --kubeconfig reader").exits(1).says("kubectl --kubeconfig reader patch");
    desk.run("why deploy/work -n taint --kubeconfig nobody").exits(3).says(r#"resources: ["deployments"]"#);
    desk.run("why deploy wrok -n taint").exits(2).says("the nearest: deployment/work");
}

#[test]
#[ignore = "needs a real control plane"]
fn each_cause_is_named_and_each_cure_gets_the_pods_bound() -> Result<()> {
    let (cases, plane) = (objects(include_str!("stuck.yaml")), Plane::start(Version::DEFAULT, &[])?);
    let mut cluster = objects(&std::fs::read_to_string(repository().join("deploy/reader.yaml"))?);
    cluster.extend(objects(
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: reader},
          roleRef: {kind: ClusterRole, name: podfate-reader}, subjects: [{kind: User, name: reader}]}",
    ));
    cluster.extend(cases.iter().flat_map(surroundings));
    plane.start_only(&CONTROLLERS)?;
    plane.start_preempting_scheduler(Scores::Unlogged)?;
    plane.load(&cluster)?;
    get_stuck(&plane, &cases)?;

    let desk = Desk::with(&[("kubeconfig", &std::fs::read_to_string(plane.kubeconfig())?)]);
    as_other_users(&desk);
    let alone = desk.run("why job/work -n two-blockers").exits(1).says("The cure, checked again");
    assert!(alone.out.lines().count() <= 25, "{}", alone.out);
    let dump = "kubectl get all,events,pvc,quota,limits,sa,nodes,namespaces -A -o yaml > dump.yaml";
    let kubectl = format!("export PATH='{}':$PATH KUBECACHEDIR=cache", plane.bin().display());
    shell_in(desk.path(), &format!("{kubectl}; {dump}")).exits(0);
    let dumped = desk.run("why --cluster dump.yaml -o json").exits(1).json();
    let [careful, bold] = ["", "--unsafe"].map(|flag| desk.run(&format!("why -A -o json {flag}")).exits(1).json());
    let fault = |case: &Value| {
        let (careful, bold) = (said(&careful, case), said(&bold, case));
        let dumped = said(&dumped, case);
        let has_cures = [&careful, &bold].map(|said| !commands(said).is_empty());
        let is_right = case["says"].strs().all(|words| bold.contains(words))
            && dumped.contains("error[")
            && has_cures == [case["cure"] == "safe", case.has("cure")];
        (!is_right).then(|| format!("{}:\n{bold}\nIn the dump:\n{dumped}\n", case["name"]))
    };
    let faults: Vec<_> = cases.iter().filter_map(fault).collect();
    assert!(cases.len() >= 15 && faults.is_empty(), "{}", faults.join("\n"));

    cases.par_iter().filter(|case| case.has("cure")).for_each(|case| {
        shell_in(desk.path(), &format!("{kubectl}; {}", commands(&said(&bold, case)).join(" && "))).exits(0);
    });
    let (cured, uncured): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case.has("cure"));
    let mut left = Vec::new();
    let waited = plane.wait("the cured pods", || {
        let pods = tend(&plane)?;
        let runs = |case: &Value| {
            let own: Vec<_> = pods.iter().filter(|pod| case["name"] == pod.namespace()).collect();
            let is_new = |pod: &Value| !case.has("update") || pod.annotations().has("updated");
            own.len() as i64 == case["pods"].as_int().unwrap_or(1)
                && own.iter().all(|pod| is_bound(pod) && pod["status"]["phase"] == "Running" && is_new(pod))
        };
        left = cured.iter().filter(|case| !runs(case)).map(|case| case["name"].text()).collect();
        Ok(left.is_empty().then_some(()))
    });
    assert!(waited.is_ok(), "{left:?} are not cured: {waited:?}");

    let report = desk.run("why -A -o json").exits(1).json();
    let failing = report["results"].items().iter().filter(|result| result["verdict"] != "passes");
    let mut expected: Vec<_> = uncured.iter().map(|case| case["name"].str()).collect();
    expected.sort_unstable();
    assert_eq!(Vec::from_iter(failing.map(|result| result["subject"]["namespace"].str())), expected);
    assert_eq!(desk.run("why deploy/work -n taint").exits(0).out, "Deployment taint/work: runs, with 1 pod ready\n");
    Ok(())
}
