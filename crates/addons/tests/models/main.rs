//! The webhooks that are evaluated in process, seen through whole requests.
#![cfg(test)]

mod constraints;
mod installation;
mod kyverno;
mod mutators;
mod pod_defaults;
mod templates;

use std::sync::LazyLock;

use podfate_addons::{Extensions, all};
use podfate_admission::request::{Trace, submit};
use podfate_admission::{ApiServer, Flags, Submission};
use podfate_cluster::{Builder, KindInfo, Settings, User};
use podfate_data::Value;
use podfate_finding::{AssumePass, Finding, Id};

const DENIED: &str = "admission webhook \"validation.gatekeeper.sh\" denied the request: ";

const POD: &str = "{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop, labels: {app: web}}, spec: {
    automountServiceAccountToken: false, containers: [{name: main, image: 'nginx:1'}, {name: log, image: a.io/log}]}}";

fn object(yaml: &str) -> Value {
    podfate_yaml::read(yaml).unwrap().remove(0).value
}

fn cluster_with(settings: Settings, assumed: &[&str], objects: &[&str]) -> ApiServer {
    static KINDS: LazyLock<Vec<KindInfo>> =
        LazyLock::new(|| all().iter().flat_map(|addon| addon.kinds()).cloned().collect());
    let mut builder = Builder::new(settings, &KINDS);
    for yaml in objects {
        builder.add(builder.stored_form(object(yaml)).unwrap());
    }
    let (cluster, mut extensions) = (builder.build(), Extensions::default());
    all().iter().for_each(|addon| addon.register(&cluster, &mut extensions));
    let flags = Flags {
        assume_pass: AssumePass::new(assumed.iter().map(|name| name.to_string()).collect()),
        ..Flags::default()
    };
    ApiServer::new(cluster, &flags, extensions.webhooks, None).unwrap()
}

fn cluster(objects: &[&str]) -> ApiServer {
    cluster_with(Settings::default(), &[], objects)
}

fn create(cluster: &ApiServer, yaml: &str) -> Trace {
    assert_eq!(cluster.defects().next(), None);
    submit(cluster, Submission::create(&object(yaml), &User::admin()))
}

fn admit_pod(objects: &[&str]) -> Trace {
    create(&cluster(objects), POD)
}

fn refusal(trace: &Trace) -> &str {
    trace.refusal.as_ref().map_or("", |status| &status.message)
}

fn passes(trace: &Trace) -> bool {
    trace.refusal.is_none() && !trace.has_gap
}

fn findings(trace: &Trace, id: Id) -> Vec<&Finding> {
    trace.findings.iter().filter(|finding| finding.id == id).collect()
}

/// The field, line and message of the first defect.
fn defect(objects: &[&str]) -> (String, Option<usize>, String) {
    let defect = cluster(objects).defects().next().unwrap().clone();
    (defect.path.to_string(), defect.line, defect.message)
}

/// The template of the kind `Rule`, with these fields in its target and this schema.
fn template_of(target: &str, schema: &str) -> String {
    format!(
        "{{apiVersion: templates.gatekeeper.sh/v1, kind: ConstraintTemplate, metadata: {{name: rule}}, spec: {{
        crd: {{spec: {{names: {{kind: Rule}}, validation: {{openAPIV3Schema: {schema}}}}}}},
        targets: [{{target: admission.k8s.gatekeeper.sh, {target}}}]}}}}"
    )
}

fn template(rules: &str) -> String {
    template_of(&format!("rego: {}", Value::from(format!("package rule\n{rules}"))), "null")
}

fn always() -> String {
    template(r#"violation[{"msg": "no"}] { true }"#)
}

fn constraint(name: &str, spec: &str) -> String {
    format!(
        "{{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Rule, metadata: {{name: {name}}}, spec: {{{spec}}}}}"
    )
}

fn namespace(name: &str, labels: &str) -> String {
    format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: {name}, labels: {{{labels}}}}}}}")
}

/// A `Mutating` or `Validating` configuration of one webhook for one resource.
fn configuration(role: &str, name: &str, resource: &str) -> String {
    format!(
        "{{apiVersion: admissionregistration.k8s.io/v1, kind: {role}WebhookConfiguration, metadata: {{name: {name}}},
        webhooks: [{{name: {name}, sideEffects: None, failurePolicy: Ignore, admissionReviewVersions: [v1],
        clientConfig: {{service: {{name: hook, namespace: gatekeeper-system}}}},
        rules: [{{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [{resource}]}}]}}]}}"
    )
}
