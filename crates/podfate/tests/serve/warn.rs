//! Warn mode refuses and changes nothing, and tells exactly what enforcing would do.

use podfate_data::Value;
use podfate_harness::served::review;

use super::{Served, assert_says, mutating, pod, policy, requiring, shipped_policy, template, yaml};

const WARNS: &str = "annotations: {podfate.dev/mode: warn}";

/// `policies` under another name, in warn mode.
fn on_trial(policies: &str) -> String {
    policies
        .replace("{name: house}", &format!("{{name: trial, {WARNS}}}"))
        .replace("house", "trial")
        .replace("House", "Trial")
}

/// The warnings of a response that neither refuses nor patches.
fn warnings(served: &Served, route: &str, pod: &Value) -> Vec<String> {
    let response = served.ask(route, &review(pod, None));
    assert!(response["allowed"].is_true() && !response.has("patch"), "{response}");
    response["warnings"].strs().map(String::from).collect()
}

#[test]
fn validators_judge_the_object_as_the_mutators_would_leave_it() {
    let policies = format!("--policies={}", shipped_policy("data-classification").display());
    let served = Served::start(&requiring("true"), &[&policies, "--mode=warn"]);
    let notebook = pod("labels: {notebook.example.org/protected-b: 'true'}");
    assert_says(warnings(&served, "/mutate", &notebook).pop(), "podfate would change");
    assert_eq!(warnings(&served, "/validate", &notebook), [""; 0]);

    let (change, rule) =
        (mutating("JSONPatch{op: 'add', path: '/spec/hostPID', value: true}"), requiring("!has(object.spec.hostPID)"));
    for (policies, flags) in [([&change, &rule], &["--mode=warn"][..]), ([&on_trial(&change), &rule], &[])] {
        let served = Served::start(&policies.map(String::as_str).join("---\n"), flags);
        assert_eq!(warnings(&served, "/mutate", &pod("")), ["podfate would change spec.hostPID"]);
        assert_eq!(warnings(&served, "/validate", &pod("")), ["podfate would refuse this: house: not so"]);
    }
}

#[test]
fn one_policy_can_warn_while_the_others_enforce() {
    let labelling = mutating("JSONPatch{op: 'add', path: '/metadata/labels/seen', value: 'yes'}");
    for (trial, why) in
        [(requiring("false"), "trial: not so"), (template("true"), "the constraint trial refuses: not so")]
    {
        let policies = [requiring("has(object.metadata.labels)"), labelling.clone(), on_trial(&trial)];
        let (served, labelled) = (Served::start(&policies.join("---\n"), &[]), pod("labels: {a: b}"));
        assert_eq!(warnings(&served, "/validate", &labelled), [format!("podfate would refuse this: {why}")]);
        assert_eq!(served.refusal(&review(&pod(""), None)).unwrap(), "house: not so");
        assert_eq!(served.patched(&review(&labelled, None)).labels()["seen"], "yes");
    }
    let served = Served::start(&on_trial(&requiring("false")), &[]);
    assert_eq!(warnings(&served, "/validate", &pod("")).len(), 1);
}

#[test]
fn a_policy_in_warn_mode_that_fails_or_is_slow_refuses_nothing() {
    let slow = "r := numbers.range(1, 3000); count([1 | r[a]; r[b]; r[c]; a + b + c < 0]) > 0";
    for rego in [r#"http.send({"url": input.review.name}).body"#, slow] {
        let served = Served::start(&[requiring("true"), on_trial(&template(rego))].join("---\n"), &[]);
        assert_says(warnings(&served, "/validate?timeout=2s", &pod("")).pop(), "podfate could not decide");
    }
}

#[test]
fn the_log_has_the_reason_and_the_owner_and_no_secret() {
    let quoting = "validations: [{expression: 'false', messageExpression: \"'it has ' + \
                   (has(object.data) ? object.data.key : object.spec.containers[0].env[0].value)\"}]";
    let served = Served::start(&policy("Validating", quoting, "validationActions: [Deny]"), &["--mode=warn"]);
    let pod = yaml(
        "{apiVersion: v1, kind: Pod, spec: {containers: [{name: c, image: i, env: [{name: TOKEN, value: hunter2hunter2}]}]},
          metadata: {generateName: web-5d-, namespace: dev, ownerReferences: [{kind: ReplicaSet, name: web-5d, controller: true}]}}",
    );
    let secret = yaml("{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: dev}, data: {key: c3dvcmRmaXNo}}");
    [&pod, &secret].into_iter().for_each(|object| drop(warnings(&served, "/validate", object)));
    let line = served.server.logged(r#""kind":"Pod""#).unwrap();
    assert_eq!(["owner", "name"].map(|field| line[field].str()), ["ReplicaSet/web-5d", "web-5d-"]);
    assert!(line["reason"].str().starts_with("house: it has ") && line["enforced"].is_false(), "{line}");
    served.server.logged(r#""kind":"Secret""#).unwrap();
    let log = served.server.log().unwrap();
    assert!(!log.contains("hunter2") && !log.contains("c3dvcmRmaXNo"), "{log}");
}
