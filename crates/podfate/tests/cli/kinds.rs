//! What no recording shows of the built-in kinds: findings' places, versions that cannot be run, and the server's
//! admission configuration file.

use indoc::{formatdoc, indoc};
use podfate_data::Version;
use podfate_harness::plane::Plane;

use crate::support::{Desk, deployment, objects, pod};

fn object(api: &str, kind: &str, body: &str) -> String {
    format!("apiVersion: {api}\nkind: {kind}\nmetadata: {{name: a}}\n{body}\n")
}

#[test]
fn a_finding_lies_at_the_line_that_was_written() {
    let service = object("v1", "Service", "spec:\n  ports:\n  - port: 80\n  clusterIP: none");
    let definition = indoc! {"
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: things.example.com}
        spec:
          group: example.com
          scope: Cluster
          names: {plural: things, kind: Thing}
          versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema:
                type: object
                properties:
                  size: {type: integer, default: large}
    "};
    let desk = Desk::with(&[("service.yaml", &service), ("crd.yaml", definition)]);
    desk.run("check service.yaml").exits(1).says("service.yaml:7");
    desk.run("check crd.yaml").exits(1).says("crd.yaml:16").says("the default does not fit its schema");
    desk.pipe(service.replace("none", "None"), "check").exits(0).never_says("not-checked");
}

#[test]
fn a_refusal_repeats_no_secret() {
    let secret = object("v1", "Secret", "type: kubernetes.io/dockercfg\nstringData: {.dockercfg: '{\"a\": hunter2}'}");
    let hook = "webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], \
                clientConfig: {url: 'https://me:hunter2@localhost'}}]";
    for manifest in [secret, object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", hook)] {
        for format in ["text", "json"] {
            Desk::with(&[]).pipe(&manifest, &format!("check -o {format}")).exits(1).never_says("hunter2");
        }
    }
}

#[test]
fn later_versions_follow_their_gates() {
    let to_zero = "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, minReplicas: 0, maxReplicas: 2, \
                   metrics: [{type: External, external: {metric: {name: m}, target: {type: Value, value: 1}}}]}";
    let ambiguous = "spec: {podSelector: {}, egress: [{to: [{ipBlock: {cidr: 192.0.2.1/24}}]}]}";
    let digit = object("v1", "Service", "spec: {ports: [{port: 80}]}").replace("name: a", "name: 7b");
    for (manifest, admitting, refusing) in [
        (object("autoscaling/v2", "HorizontalPodAutoscaler", to_zero), 37, 36),
        (object("networking.k8s.io/v1", "NetworkPolicy", ambiguous), 35, 36),
        (digit, 36, 35),
    ] {
        Desk::with(&[]).pipe(&manifest, &format!("check --kube-version 1.{admitting}")).exits(0);
        Desk::with(&[]).pipe(&manifest, &format!("check --kube-version 1.{refusing}")).exits(1).says("invalid-object");
    }
}

const POD_SECURITY: &str = indoc! {"
    apiVersion: pod-security.admission.config.k8s.io/v1
    kind: PodSecurityConfiguration
    defaults:
      enforce: baseline
      enforce-version: v1.30
      warn: restricted
    exemptions:
      namespaces: [system]
      usernames: [operator]
      runtimeClasses: [kata]
"};
const CLUSTER: &str = "
{apiVersion: v1, kind: Namespace, metadata: {name: system, labels: {pod-security.kubernetes.io/enforce: restricted}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: open, labels: {pod-security.kubernetes.io/enforce: privileged}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: strict, labels: {pod-security.kubernetes.io/enforce: restricted}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: plain}}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: kata}, handler: kata}";

fn desk() -> Desk {
    let admission = formatdoc! {"
        apiVersion: apiserver.config.k8s.io/v1
        kind: AdmissionConfiguration
        plugins:
        - name: PodSecurity
          path: pod-security.yaml
    "};
    Desk::with(&[("admission.yaml", &admission), ("pod-security.yaml", POD_SECURITY), ("cluster.yaml", CLUSTER)])
}

const CHECK: &str = "check --cluster cluster.yaml --admission-control-config-file admission.yaml";

#[test]
fn the_admission_configuration_sets_defaults_and_exemptions() {
    let (desk, host) = (desk(), pod("a", "hostPID: true,", ""));
    desk.pipe(&host, "check --cluster cluster.yaml -n plain").exits(0);
    desk.pipe(&host, &format!("{CHECK} -n plain")).exits(1).says("baseline").says("the server's default");
    desk.pipe(&host, &format!("{CHECK} -n open")).exits(0).says("restricted");
    desk.pipe(&host, &format!("{CHECK} -n system")).exits(0).never_says("pod-security");
    desk.pipe(&host, &format!("{CHECK} -n plain --as operator")).exits(0);
    desk.pipe(pod("a", "hostPID: true, runtimeClassName: kata,", ""), &format!("{CHECK} -n plain")).exits(0);
    // A controller, which is not exempt, creates the pods of an exempt user's workload.
    let workload = deployment("a", 1, "{hostPID: true, containers: [{name: a, image: i}]}");
    desk.pipe(workload, &format!("{CHECK} -n plain --as operator")).exits(1).says("error[pod-security]");
    desk.write("podfate.toml", "admission-control-config-file = \"pod-security.yaml\"");
    desk.pipe(&host, "check --cluster cluster.yaml -n plain --config podfate.toml").exits(1);
}

#[test]
fn a_configuration_with_which_no_server_starts_is_bad_input() {
    for (from, to, line) in [
        ("enforce: baseline", "enforce: Baseline", 4),
        ("v1.30", "'1.30'", 5),
        ("warn:", "warning:", 6),
        ("[system]", "[system, system]", 8),
        ("[operator]", "operator", 9),
    ] {
        let desk = desk();
        desk.write("pod-security.yaml", POD_SECURITY.replace(from, to));
        desk.pipe(pod("a", "", ""), CHECK).exits(2).says(&format!("pod-security.yaml:{line}"));
    }
}

#[test]
#[ignore = "needs a real control plane"]
fn a_real_server_reads_the_admission_configuration_alike() {
    let desk = desk();
    let flag = format!("--admission-control-config-file={}", desk.path().join("admission.yaml").display());
    let plane = Plane::start(Version(34), &[flag]).unwrap();
    plane.load(&objects(CLUSTER)).unwrap();
    desk.write("kubeconfig", std::fs::read(plane.kubeconfig()).unwrap());
    let workload = |spec: &str| deployment("a", 0, &format!("{{{spec} containers: [{{name: a, image: i}}]}}"));
    let relabelled = "{apiVersion: v1, kind: Namespace, metadata: {name: system, labels: {
        pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: latest}}}";
    let mut manifests = vec![relabelled.to_owned()];
    for spec in ["", "hostPID: true,", "hostPID: true, runtimeClassName: kata,"] {
        manifests.extend([pod("a", spec, ""), workload(spec)]);
    }
    for (manifest, namespace) in
        manifests.iter().flat_map(|one| ["plain", "open", "strict", "system"].map(|name| (one, name)))
    {
        let answer = |command: &str| {
            let request =
                desk.pipe(manifest, &format!("{command} -n {namespace} -o json")).result()["requests"][0].clone();
            (request["status"]["message"].clone(), request["warnings"].clone())
        };
        assert_eq!(answer(CHECK), answer("check --live"), "{manifest} in {namespace}");
    }
}
