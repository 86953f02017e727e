//! What no recording shows of the built-in kinds: findings' places, versions that cannot be run, and the server's
//! admission configuration file.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use indoc::{formatdoc, indoc};
use podfate_data::Version;
use podfate_harness::plane::Plane;

use crate::support::{Desk, Ran, deployment, objects, pod};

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

fn service(spec: &str) -> String {
    object("v1", "Service", &format!("spec: {{{spec}}}"))
}

fn node_port(number: u32) -> String {
    service(&format!("type: NodePort, ports: [{{port: 80, nodePort: {number}}}]"))
}

fn api_server(flags: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: kube-apiserver-a, namespace: kube-system}},
          spec: {{containers: [{{name: a, image: i, command: [kube-apiserver, {flags}]}}]}}}}"
    )
}

fn on(cluster: &str, manifest: &str, flags: &str) -> Ran {
    Desk::with(&[("cluster.yaml", cluster)]).pipe(manifest, &format!("check --cluster cluster.yaml {flags}"))
}

#[test]
fn a_node_port_must_be_in_the_range_that_the_cluster_shows() {
    let desk = Desk::with(&[]);
    desk.pipe(node_port(30080), "check").exits(0);
    desk.pipe(node_port(8080), "check").exits(3).says("30000-32767");
    desk.pipe(node_port(8080), "check --assume-pass service-node-port-range").exits(0);
    for (flags, port, code) in [
        ("--etcd-servers=e", 8080, 1),
        ("--etcd-servers=e, --service-node-port-range=8000-9000", 8080, 0),
        ("--etcd-servers=e, --service-node-port-range, 8000+80", 8080, 0),
        ("--etcd-servers=e, --service-node-port-range=8000-9000", 30080, 1),
        ("(redacted)", 8080, 3),
    ] {
        on(&api_server(flags), &node_port(port), "").exits(code);
    }
    let others =
        [(2000, "b"), (31000, "c")].map(|(port, name)| node_port(port).replace("name: a", &format!("name: {name}")));
    on(&others.join("---\n"), &node_port(8080), "").exits(0);
    on(&others.join("---\n"), &node_port(80), "--complete").exits(3);
}

#[test]
fn a_cluster_ip_and_a_family_must_be_among_those_that_the_cluster_shows() {
    let asking = |what: &str| service(&format!("{what}, ports: [{{port: 80}}]"));
    let range = |name: &str, list: &str| {
        object("networking.k8s.io/v1", "ServiceCIDR", &format!("spec: {{cidrs: [{list}]}}\n---"))
            .replace("name: a", &format!("name: {name}"))
    };
    let holding = |name: &str, address: &str| {
        asking(&format!("clusterIP: '{address}'")).replace("name: a", &format!("name: {name}")) + "---\n"
    };
    let (single, dual) = (range("kubernetes", "10.96.0.0/16"), range("kubernetes", "10.96.0.0/16, 'fd00::/108'"));
    let (added, seen) = (range("more", "10.97.0.0/16"), holding("b", "10.96.0.1") + &holding("c", "10.96.9.9"));
    for (cluster, what, flags, code) in [
        (&single, "clusterIP: 10.96.0.10", "", 0),
        (&single, "clusterIP: 10.97.0.10", "", 1),
        (&format!("{single}{added}"), "clusterIP: 10.97.0.10", "", 0),
        (&added, "clusterIP: 10.96.0.10", "", 3),
        (&added, "clusterIP: 10.96.0.10", "--assume-pass service-cluster-ip-range", 0),
        (&seen, "clusterIP: 10.96.0.10", "--kube-version 1.32", 0),
        (&seen, "clusterIP: 10.96.9.10", "--kube-version 1.32", 3),
        (&single, "ipFamilyPolicy: RequireDualStack", "", 1),
        (&dual, "ipFamilyPolicy: RequireDualStack", "", 0),
        (&seen, "ipFamilies: [IPv6]", "", 3),
        (&seen, "ipFamilies: [IPv4]", "", 0),
        (&holding("b", "fd00::1"), "ipFamilies: [IPv6]", "", 0),
        (&holding("b", "fd00::1"), "ipFamilies: [IPv4]", "", 3),
    ] {
        on(cluster, &asking(what), flags).exits(code);
    }
}

#[test]
#[ignore = "needs a real control plane"]
fn a_real_server_refuses_a_node_port_that_its_dry_run_admits() {
    let (plane, desk) = (Plane::start(Version(34), &[]).unwrap(), Desk::with(&[]));
    desk.write("kubeconfig", std::fs::read(plane.kubeconfig()).unwrap());
    desk.pipe(node_port(8080), "check --live").exits(3).says("30000-32767");
    let health =
        service("type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 81, ports: [{port: 80}]");
    for manifest in [node_port(8080), health] {
        let real = plane.client().post("/api/v1/namespaces/default/services", &objects(&manifest)[0]).unwrap();
        let ours = on(&api_server("--etcd-servers=e"), &manifest, "-o json").exits(1).result();
        assert_eq!(ours["requests"][0]["status"]["message"], real.body["message"]);
    }
}

#[test]
#[ignore = "needs a real control plane"]
fn what_a_dry_run_makes_up_for_two_services_is_no_clash() {
    let (plane, desk) = (Plane::start(Version(34), &[]).unwrap(), Desk::with(&[]));
    desk.write("kubeconfig", std::fs::read(plane.kubeconfig()).unwrap());
    let twice = |one: String| format!("{one}---\n{}", one.replace("name: a", "name: b"));
    let open = service("type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]");
    desk.pipe(twice(open), "check --live").exits(0);
    desk.pipe(twice(node_port(30080)), "check --live").exits(1).says("node port 30080 already");
    let fixed = service("clusterIP: 127.77.0.9, ports: [{port: 80}]");
    desk.pipe(twice(fixed), "check --live").exits(1).says("cluster IP 127.77.0.9 already");
}

#[test]
fn what_podfate_cannot_validate_is_unknown_as_an_input_only() {
    let attachment = object("storage.k8s.io/v1", "VolumeAttachment", "spec: {attacher: a, nodeName: b, source: {}}");
    let folder = pod("a", "volumes: [{name: v, emptyDir: {mode: 99999}}],", "");
    let cost = "spec: {selectors: [{cel: {expression: 'google.protobuf.Int64Value{value: 1} == 1'}}]}";
    let desk = Desk::with(&[]);
    desk.pipe(&attachment, "check").exits(3).says("--assume-pass VolumeAttachment");
    desk.pipe(&attachment, "check --assume-pass VolumeAttachment").exits(0);
    on(&attachment, &pod("a", "", ""), "").exits(0);
    desk.pipe(&folder, "check --kube-version 1.37").exits(0);
    desk.pipe(&folder, "check --kube-version 1.37 --feature-gates EmptyDirVolumeMode=true").exits(3);
    desk.pipe(object("resource.k8s.io/v1", "DeviceClass", cost), "check").exits(3).says("cannot be estimated");
}

#[test]
fn a_signing_request_that_is_none_is_not_repeated() {
    let encoded = |label: &str| STANDARD.encode(format!("-----BEGIN {label}-----\nAAAA\n-----END {label}-----\n"));
    let request = |label: &str| {
        let spec = format!("spec: {{signerName: example.com/a, usages: [any], request: {}}}", encoded(label));
        object("certificates.k8s.io/v1", "CertificateSigningRequest", &spec)
    };
    let refused = Desk::with(&[]).pipe(request("PRIVATE KEY"), "check -o json").exits(1);
    refused.says("must be CERTIFICATE REQUEST").never_says(&encoded("PRIVATE KEY"));
    Desk::with(&[]).pipe(request("CERTIFICATE REQUEST"), "check").exits(3);
}
