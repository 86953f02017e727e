//! `doctor` and `probe`, on the webhooks of the incidents.

use std::path::Path;

use podfate_harness::hooks::Stage;
use podfate_harness::suite::Suite;

use crate::support::{Desk, configuration, findings};

fn staged(suite: &str) -> (Stage, Desk) {
    let stage = Stage::set(&Suite::open(Path::new(suite)).unwrap(), 0).unwrap();
    let desk = Desk::with(&[("cluster.yaml", &stage.cluster)]);
    (stage, desk)
}

#[test]
fn only_the_webhook_with_the_wrong_bundle_is_sick() {
    let (_stage, desk) = staged("incident-misplaced-notebook");
    let found = findings(&desk.run("doctor --cluster cluster.yaml -o json").exits(1).json());
    let errors: Vec<_> = found.iter().filter(|finding| finding.starts_with("error")).collect();
    assert_eq!(errors, ["error webhook-tls dev.pod-defaults.example.org"]);
    assert!(found.contains(&"warning webhook-fails-open prod.pod-defaults.example.org".to_owned()));
}

#[test]
fn a_healthy_cluster_gives_no_error() {
    let (_stage, desk) = staged("incident-apparmor-dropped");
    assert_eq!(
        findings(&desk.run("doctor --cluster cluster.yaml -o json").exits(0).json()),
        ["warning webhook-mutates-updates pods.telemetry.example.com"]
    );
}

/// A signer's certificate in base64, which ends so many days from now.
fn bundle(days: i64) -> String {
    use base64::Engine;
    let end = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days)).to_zoned(jiff::tz::TimeZone::UTC);
    let mut params = rcgen::CertificateParams::default();
    params.not_after = rcgen::date_time_ymd(end.year().into(), end.month().unsigned_abs(), end.day().unsigned_abs());
    base64::engine::general_purpose::STANDARD
        .encode(params.self_signed(&rcgen::KeyPair::generate().unwrap()).unwrap().pem())
}

#[test]
fn bundles_and_services_are_examined_without_a_handshake() {
    let service =
        "{apiVersion: v1, kind: Service, metadata: {name: hook, namespace: hooks}, spec: {ports: [{port: 443}]}}";
    let slice = |ready: bool| {
        format!(
            "{{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {{name: a, namespace: hooks, labels: {{kubernetes.io/service-name: hook}}}}, \
             addressType: IPv4, ports: [{{port: 9443}}], endpoints: [{{addresses: [127.77.0.9], conditions: {{ready: {ready}}}, targetRef: {{kind: Pod, name: p}}}}]}}"
        )
    };
    let examine = |bundle: &str, service: &str, ready| {
        let hook = configuration("Validating", "")
            .replace("clientConfig: {", &format!("clientConfig: {{caBundle: '{bundle}', "));
        Desk::with(&[("c/a.yaml", &hook), ("c/b.yaml", service), ("c/c.yaml", &slice(ready))]).run("doctor --cluster c")
    };
    examine("", service, true).exits(1).says("its caBundle is empty").says("failed calling webhook");
    examine(&bundle(-3), service, true).exits(1).says("its caBundle has expired");
    examine(&bundle(9), service, true)
        .exits(3)
        .says("webhook-cert-expiring")
        .says("only a live cluster")
        .says("webhook-guards-itself");
    examine(&bundle(99), service, false).exits(1).says("has no ready endpoint").never_says("expir");
    examine(&bundle(99), &service.replace("name: hook,", "name: other,"), true)
        .exits(1)
        .says("Service hooks/hook does not exist");
}

#[test]
fn an_empty_bundle_is_no_fault_before_its_injector_has_run() {
    let hook = |metadata: &str| {
        configuration("Validating", "").replace("{name: hooks}", &format!("{{name: hooks, {metadata}}}"))
    };
    let role = |verb: &str| {
        format!(
            "{}---\n{{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {{name: r}}, rules: [{{verbs: [{verb}], \
             apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations]}}]}}",
            hook("")
        )
    };
    let examine = |cluster: &str| Desk::with(&[("c.yaml", cluster)]).run("doctor --cluster c.yaml");
    let annotation = "annotations: {cert-manager.io/inject-ca-from: hooks/serving}";
    examine(&hook(annotation)).exits(3).says("once it is installed");
    examine(&role("update")).exits(3).says("once it is installed");
    examine(&role("list")).exits(1).says("its caBundle is empty");
    examine(&hook(&format!("uid: u, {annotation}"))).exits(1).says("its caBundle is empty");
}

#[test]
fn probe_catches_the_webhooks_of_the_incidents() {
    let (_stage, desk) = staged("incident-apparmor-dropped");
    let ran = desk.run("probe pods.telemetry.example.com --cluster cluster.yaml --rate 1000");
    ran.exits(1)
        .says("error[field-dropped]")
        .says("error[pod-update-forbidden]")
        .says("a pod with an AppArmor annotation");
    let (_stage, desk) = staged("incident-sgx-webhook");
    let ran = desk.run("probe sgx-validate-config.kube-system.svc --cluster cluster.yaml --rate 1000");
    ran.exits(1).says("error[webhook-denied-silently]").says("a pod with no requests").never_says("a pod with a GPU");
}

#[test]
fn webhooks_that_share_a_name_are_told_apart() {
    let sick = configuration("Mutating", "");
    let unreached = configuration("Validating", "")
        .replace("clientConfig: {", &format!("clientConfig: {{caBundle: '{}', ", bundle(99)));
    let desk = Desk::with(&[("c.yaml", &format!("{sick}---\n{unreached}"))]);
    desk.run("doctor --cluster c.yaml").exits(1).says("2 examined, 1 sick");
    desk.run("probe hook.example --cluster c.yaml").exits(2).says("mutating/hook.example or validating/hook.example");
    desk.run("probe validating/hook.example --cluster c.yaml").exits(3).says("was not probed");
}
