//! With no cluster, a policy that looks something up is enforced or refuses. It is never passed over.

use podfate_data::Value;
use podfate_harness::served::{Site, review};

use super::{Served, assert_says, pod, policy, refused_start, requiring, shipped_policy, template, yaml};

const PRODUCTION: &str = "namespaceSelector: {matchLabels: {env: prod}}";
const REFUSE: &str = "validations: [{expression: 'false', message: not so}]";
const NAMESPACES: &str = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {env: prod}}}\n\
                          ---\n{apiVersion: v1, kind: Namespace, metadata: {name: dev}}\n";

fn pod_in(namespace: &str) -> Value {
    let mut pod = pod("");
    pod.entry("metadata").set("namespace", namespace);
    review(&pod, None)
}

fn bound_to(selector: &str, action: &str) -> String {
    policy("Validating", REFUSE, &format!("validationActions: [{action}], matchResources: {{{selector}}}"))
}

/// Each refuses a pod in a namespace with `env: prod`.
fn reading_labels() -> [String; 4] {
    [
        bound_to(PRODUCTION, "Deny"),
        requiring("false").replace("matchConstraints: {", &format!("matchConstraints: {{{PRODUCTION}, ")),
        requiring("!('env' in namespaceObject.metadata.labels)"),
        template("true").replace("kind: House,", &format!("kind: House, spec: {{match: {{{PRODUCTION}}}}},")),
    ]
}

fn refusal_of_start(policies: &str) -> Option<String> {
    let site = Site::new().unwrap();
    site.write("policies/rules.yaml", policies).unwrap();
    Some(refused_start(&site))
}

#[test]
fn a_policy_that_can_never_find_what_it_looks_up_stops_the_start() {
    let mutator = format!(
        "{{apiVersion: mutations.gatekeeper.sh/v1, kind: AssignMetadata, metadata: {{name: owner}}, spec: {{
          match: {{{PRODUCTION}}}, location: metadata.labels.owner, parameters: {{assign: {{value: ops}}}}}}}}"
    );
    for policies in reading_labels().into_iter().chain([mutator]) {
        assert_says(refusal_of_start(&policies), "needs the labels of namespaces: pass --live");
    }
    let lenient = policy(
        "Validating",
        &format!("paramKind: {{apiVersion: v1, kind: ConfigMap}}\n  {REFUSE}"),
        "validationActions: [Deny], paramRef: {name: limits, parameterNotFoundAction: Allow}",
    );
    let misnamed = format!("{lenient}---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: limit}}}}");
    assert_says(refusal_of_start(&misnamed), "it finds no parameters");

    let services = template("data.inventory.namespace[_].v1.Service[_]");
    let set = "{apiVersion: syncset.gatekeeper.sh/v1alpha1, kind: SyncSet, metadata: {name: s}, spec: {gvks: [{version: v1, kind: Service}]}}";
    assert_says(refusal_of_start(&services), "it reads data.inventory");
    assert_says(refusal_of_start(&format!("{services}---\n{set}")), "each Service");
}

#[test]
fn a_review_in_a_namespace_whose_labels_are_needed_and_unknown_is_refused() {
    for policies in reading_labels() {
        let served = Served::start(&(policies + NAMESPACES), &[]);
        assert_says(served.refusal(&pod_in("shop")), "not so");
        assert_eq!(served.refusal(&pod_in("dev")), None);
        for unknown in ["lab", "default"] {
            assert_says(served.refusal(&pod_in(unknown)), "could not decide: house needs the labels of the namespace");
        }
    }
    let response = Served::start(&(bound_to(PRODUCTION, "Warn") + NAMESPACES), &[]).ask("/validate", &pod_in("lab"));
    assert!(response["allowed"].is_true() && response["warnings"][0].str().contains("needs the labels"), "{response}");
}

#[test]
fn a_selector_of_names_needs_no_labels() {
    let served =
        Served::start(&bound_to("namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}", "Deny"), &[]);
    assert_eq!(["shop", "lab"].map(|name| served.refusal(&pod_in(name)).is_some()), [true, false]);
}

#[test]
fn a_constraint_sees_the_inventory_of_the_files_and_refuses_for_a_kind_that_they_lack() {
    let service = "---\n{apiVersion: v1, kind: Service, metadata: {name: p, namespace: shop}}";
    let reading = |kind: &str| {
        let rego = format!("data.inventory.namespace[input.review.namespace].v1.{kind}[_]");
        Served::start(&(template(&rego) + service), &[])
    };
    let served = reading("Service");
    assert_eq!(["shop", "lab"].map(|name| served.refusal(&pod_in(name)).is_some()), [true, false]);
    assert_says(reading("Secret").refusal(&pod_in("shop")), "could not decide: house sees no Secret");
}

#[test]
fn only_a_pod_with_claims_needs_claims() {
    let policies = format!("--policies={}", shipped_policy("data-classification").display());
    let served = Served::start(&requiring("true"), &[&policies]);
    let mut pod = pod("");
    assert_eq!(served.refusal(&review(&pod, None)), None);
    pod.entry("spec").entry("volumes").push(yaml("{name: v, persistentVolumeClaim: {claimName: data}}"));
    assert_says(served.refusal(&review(&pod, None)), "the claim data");
}

#[test]
fn only_the_files_exempt_a_namespace_from_constraints() {
    let exemptions = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: free, labels: {admission.gatekeeper.sh/ignore: x}}}\n\
        ---\n{apiVersion: config.gatekeeper.sh/v1alpha1, kind: Config, metadata: {name: config, namespace: gatekeeper-system},
          spec: {match: [{excludedNamespaces: [excluded], processes: ['*']}]}}";
    let served = Served::start(&(template("true") + exemptions), &[]);
    let refused = ["free", "excluded", "gatekeeper-system"].map(|name| served.refusal(&pod_in(name)).is_some());
    assert_eq!(refused, [false, false, true]);
}
