//! `passes` needs proof: what a server did not answer, or a snapshot did not hold, is named and never passes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use podfate_data::{Value, Version, map};
use podfate_harness::plane::Plane;

use crate::mock::{desk_for, read_among, serve};
use crate::support::{Desk, configuration, deployment, objects, pod};

const PLAIN: &str = "{containers: [{name: a, image: i}]}";
const CLUSTER: &str = "
{apiVersion: v1, kind: Namespace, metadata: {name: default}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: pinned, annotations: {scheduler.alpha.kubernetes.io/node-selector: a=b}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: other, namespace: kube-system}, spec: {containers: [{name: a, image: i}]}}
";

/// A server of `version` that lists [`CLUSTER`], hides its metrics, and gives dry runs to `dry_run`.
fn server(version: &'static str, dry_run: impl Fn(&Value) -> (&'static str, Value) + Send + Sync + 'static) -> Desk {
    let stored = objects(CLUSTER);
    desk_for(&serve(move |path, body| {
        let (status, body) = match path {
            "/version" => ("200 OK", map! { "gitVersion" => version }),
            "/metrics" => ("403 Forbidden", map! { "kind" => "Status" }),
            _ if path.contains("dryRun") => dry_run(body),
            _ => return read_among(&stored, path),
        };
        (status.into(), body.to_string())
    }))
}

fn refusal(message: &str) -> Value {
    map! { "kind" => "Status", "message" => message }
}

#[test]
fn a_dry_run_that_the_server_does_not_answer_is_unknown() {
    let failures = [
        ("500 Broken", "etcd is down"),
        ("502 Broken", "no backend"),
        ("429 Slow\r\nRetry-After: 0", "too many requests"),
        ("403 Forbidden", "User a cannot create resource pods"),
    ];
    for (status, message) in failures {
        let desk = server("v1.34.0", move |sent| match sent["kind"].str() {
            "Pod" => (status, refusal(message)),
            _ => {
                let mut stored = sent.clone();
                stored.entry("metadata").set("uid", "u");
                ("201 Created", stored)
            }
        });
        let web = deployment("web", 1, PLAIN);
        desk.pipe(&web, "check --live").exits(3).says("warning[dry-run-unanswered]");
        desk.pipe(&web, "check --live --assume-pass kube-apiserver,PodSecurityDefault").exits(0);
    }
}

#[test]
fn a_server_that_is_newer_than_podfate_still_answers() {
    let asked = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&asked);
    let desk = server("v1.99.1-gke.2", move |sent| {
        counter.fetch_add(usize::from(sent.name() == "mine"), Ordering::SeqCst);
        ("201 Created", sent.clone())
    });
    desk.pipe(pod("mine", "", ""), "check --live").exits(0).says("newer than podfate");
    desk.pipe(pod("mine", "", ""), &format!("check --live --kube-version {}", Version::NEWEST)).exits(0);
    desk.pipe(pod("mine", "", ""), "check --live --kube-version 1.30").says("no dry run is made");
    assert_eq!(asked.load(Ordering::SeqCst), 2);
}

#[test]
fn what_only_the_servers_configuration_says_is_unknown_where_it_could_act() {
    let desk = server("v1.34.0", |_| ("403 Forbidden", refusal("User a cannot create resource pods")));
    desk.run("snapshot s.yaml").exits(0).says("/metrics");
    let waived = "check --cluster s.yaml --assume-pass PodSecurityDefault";
    desk.pipe(pod("a", "", ""), waived).exits(0);
    desk.pipe(pod("a", "", ""), &format!("{waived} -n pinned")).exits(3).says("whether PodNodeSelector acts");
}

#[test]
fn an_unread_pod_security_default_is_unknown_unless_something_shows_that_the_pod_passes() {
    let desk = server("v1.34.0", |sent| match sent.name() {
        "a" => ("201 Created", sent.clone()),
        _ => ("403 Forbidden", refusal("User a cannot create resource pods")),
    });
    desk.run("snapshot s.yaml").exits(0);
    let (plain, offline) = (pod("a", "", ""), "check --cluster s.yaml");
    desk.pipe(&plain, offline).exits(3).says("breaks restricted").says("PodSecurityDefault");
    desk.pipe(&plain, "check --live").exits(0);
    // Another input is no witness.
    let twins = format!("{plain}\n---\n{}", pod("b", "", ""));
    desk.pipe(twins, &format!("{offline} -o json")).exits(3).never_says("\"verdict\": \"passes\"");
    let strict = pod(
        "a",
        "securityContext: {runAsNonRoot: true, runAsUser: 1, seccompProfile: {type: RuntimeDefault}},",
        "securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}},",
    );
    desk.pipe(&strict, offline).exits(0);
    // Nor is a pod that `restricted` admits.
    desk.write("strict.yaml", strict.replace("name: a}", "name: strict}"));
    desk.pipe(pod("b", "", ""), &format!("{offline} --cluster strict.yaml")).exits(3);
    let beside_other = format!("{offline} -n kube-system");
    desk.pipe(&plain, &beside_other).exits(0);
    desk.pipe(pod("a", "hostPID: true,", ""), &beside_other).exits(3).says("breaks baseline");
}

#[test]
fn a_kind_that_an_older_snapshot_never_listed_is_a_gap_only_if_its_product_is_there() {
    let snapshot = |objects: &str| {
        format!(
            "{{apiVersion: podfate/v1, kind: Snapshot, formatVersion: 1, whole: [Namespace]}}\n{objects}\n# end of snapshot\n"
        )
    };
    let definition = "---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
        metadata: {name: namespacedvalidatingpolicies.policies.kyverno.io}, spec: {group: policies.kyverno.io, scope: Namespaced,
        names: {kind: NamespacedValidatingPolicy, plural: namespacedvalidatingpolicies}}}";
    let desk = Desk::with(&[("bare.yaml", &snapshot("")), ("kyverno.yaml", &snapshot(definition))]);
    desk.pipe(pod("a", "", ""), "check --cluster bare.yaml").exits(0);
    desk.pipe(pod("a", "", ""), "check --cluster kyverno.yaml").exits(3).says("NamespacedValidatingPolicy");
}

#[test]
fn what_is_assumed_is_listed_and_counted() {
    let spec = "serviceAccountName: trainer, priorityClassName: high,";
    let manifest = pod("a", spec, "envFrom: [{secretRef: {name: token}}],");
    let desk = Desk::with(&[]);
    let listed = r#"[{"kind":"Namespace","name":"ml"},{"kind":"Node"},{"kind":"Secret","name":"token","namespace":"ml"},
        {"kind":"ServiceAccount","name":"trainer","namespace":"ml"},{"kind":"PriorityClass","name":"high"}]"#;
    assert_eq!(
        desk.pipe(&manifest, "check -n ml -o json").exits(0).result()["assumptions"],
        objects(&format!("a: {listed}"))[0]["a"]
    );
    desk.pipe(&manifest, "check -n ml").says("1 passes, 5 assumptions");
}

#[test]
fn a_webhook_that_sees_only_updates_of_pods_is_a_gap() {
    let hook = configuration("Validating", "").replace("operations: ['*']", "operations: [UPDATE]");
    let desk = Desk::with(&[("cluster.yaml", &hook)]);
    desk.pipe(pod("a", "", ""), "check --cluster cluster.yaml").exits(3).says("whether the pod can be updated later");
    desk.pipe(pod("a", "", ""), "check --cluster cluster.yaml --assume-pass all").exits(0);
}

#[test]
fn a_custom_resource_is_unknown_if_it_stands_for_pods_and_passes_if_it_is_inert() {
    let check = |api_version: &str, kind: &str, spec: &str| {
        let manifest = format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: a}}, spec: {spec}}}");
        Desk::with(&[]).pipe(manifest, "check")
    };
    check("a.example/v1", "Sweep", "{runner: {container: {image: i}}}").exits(3).says("pod-template-unknown");
    check("a.example/v1", "Recipe", "{steps: [{name: a, image: i}]}").exits(3);
    check("a.example/v1", "Database", "{instances: 3, imageName: i}").exits(3);
    check("helm.toolkit.fluxcd.io/v2", "HelmRelease", "{chart: {}}").exits(3).says("--assume-pass HelmRelease");
    check("argoproj.io/v1alpha1", "Application", "{source: {path: a}}").exits(3);
    check("monitoring.coreos.com/v1", "ServiceMonitor", "{selector: {matchLabels: {image: a}}}").exits(0);
    check("image.toolkit.fluxcd.io/v1", "ImageRepository", "{image: a.example/b}").exits(0);
}

#[test]
fn a_workload_that_names_a_queue_is_unknown_unless_the_cluster_has_none() {
    let queued =
        deployment("web", 1, PLAIN).replacen("{name: web}", "{name: web, labels: {kueue.x-k8s.io/queue-name: q}}", 1);
    let desk = Desk::with(&[]);
    desk.pipe(&queued, "check").exits(3).says("queue-not-evaluated");
    desk.pipe(&queued, "check --assume-pass Kueue").exits(0);
    desk.pipe(&queued, "check --complete").exits(0);
}

#[test]
fn a_scan_shows_the_warnings_of_what_passes() {
    let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {pod-security.kubernetes.io/warn: baseline}}}";
    let desk =
        Desk::with(&[("cluster.yaml", &format!("{namespace}\n---\n{}", pod("a", "hostPID: true, nodeName: n1,", "")))]);
    desk.run("scan --cluster cluster.yaml").exits(0).says("warning[pod-security]").says("passes: 1");
}

const BASELINE_BY_DEFAULT: &str = "
{apiVersion: apiserver.config.k8s.io/v1, kind: AdmissionConfiguration, plugins: [{name: PodSecurity, configuration: {
  apiVersion: pod-security.admission.config.k8s.io/v1, kind: PodSecurityConfiguration,
  defaults: {enforce: baseline}, exemptions: {namespaces: [kube-system]}}}]}";

#[test]
#[ignore = "needs a real control plane"]
fn a_servers_default_pod_security_and_a_pending_pod_are_seen() {
    let desk = Desk::with(&[("admission.yaml", &objects(BASELINE_BY_DEFAULT)[0].to_string())]);
    let flag = format!("--admission-control-config-file={}", desk.path().join("admission.yaml").display());
    let plane = Plane::start(Version(34), &[flag]).unwrap();
    let job =
        "{apiVersion: batch/v1, kind: Job, metadata: {name: train, namespace: default}, spec: {manualSelector: true,
        selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never,
        containers: [{name: a, image: i, resources: {requests: {cpu: 9}}}]}}}}";
    let stored = "
{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {cpu: 1, pods: 9}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: train-a, namespace: default, labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}";
    let running = job.replacen("{apiVersion", "{status: {active: 1, startTime: '2026-01-01T00:00:00Z'}, apiVersion", 1);
    plane.load(&[objects(stored), objects(&running)].concat()).unwrap();
    desk.write("kubeconfig", std::fs::read(plane.kubeconfig()).unwrap());

    let agent = |spec: &str| deployment("agent", 1, &format!("{{{spec} containers: [{{name: a, image: i}}]}}"));
    let account =
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: new}, automountServiceAccountToken: false}\n---\n";
    let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: fresh}}\n---\n";
    desk.pipe(account.to_owned() + &agent("serviceAccountName: new, hostPID: true,"), "check --live")
        .exits(1)
        .says("error[pod-security]");
    desk.pipe(account.to_owned() + &agent("serviceAccountName: new,"), "check --live")
        .exits(0)
        .says("default account")
        .never_says("disagrees");
    desk.pipe(namespace.to_owned() + &agent("hostPID: true,"), "check --live -n fresh")
        .exits(1)
        .says("the server's default");
    desk.pipe(namespace.to_owned() + &agent(""), "check --live -n fresh").exits(0);
    desk.run("snapshot s.yaml").exits(0);
    desk.pipe(agent("hostPID: true,"), "check --cluster s.yaml").exits(1).says("error[pod-security]");
    desk.pipe(agent("hostPID: true,"), "check --cluster s.yaml -n kube-system").exits(0);
    desk.pipe(job, "check --live").exits(1).says("error[unschedulable]");
}
