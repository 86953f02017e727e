//! What the server answers to a review.

use podfate_data::{Value, map};
use podfate_harness::served::review;

use super::{Served, assert_says, mutating, pod, policy, requiring, template, yaml};

const OWNED: &str = "object.metadata.?labels.owner.hasValue()";

#[test]
fn a_refusal_gives_every_reason_and_is_counted_and_logged_without_the_object() {
    let served = Served::start(
        &[requiring(OWNED), template("not input.review.object.metadata.labels.owner")].join("---\n"),
        &[],
    );
    assert_eq!(served.refusal(&review(&pod("labels: {owner: a}"), None)), None);
    let refusal = served.refusal(&review(&pod("annotations: {token: hunter2}"), None));
    assert_eq!(refusal.unwrap(), "house: not so; the constraint house refuses: not so");
    served.caller.await_metric(r#"policy_decisions_total{policy="house",decision="deny"}"#, 1).unwrap();
    served.caller.await_metric(r#"review_duration_seconds_count{route="validate"}"#, 2).unwrap();
    served.server.logged("house: deny").unwrap();
    let log = served.server.log().unwrap();
    assert!(log.lines().all(|line| Value::from_json(line).is_ok()), "{log}");
    assert!(log.contains("house: deny") && !log.contains("hunter2"), "{log}");
}

#[test]
fn a_patch_holds_only_the_change_and_loses_no_unknown_field() {
    let changes = "JSONPatch{op: 'add', path: '/spec/containers/0/resources/limits', value: {'cpu': '1'}}, \
                   JSONPatch{op: 'add', path: '/spec/containers/0', value: {'name': 'first', 'image': 'i'}}";
    let served = Served::start(&mutating(changes), &[]);
    let mut pod = pod("");
    pod.entry("spec").set("fromTheFuture", yaml("{a: [1]}"));
    pod.entry("spec").items_of_mut("containers")[0].set("securityContext", map! { "novel" => true });
    let patch = served.patch(&review(&pod, None));
    let operations: Vec<_> = patch.items().iter().map(|step| (step["op"].str(), step["path"].str())).collect();
    assert_eq!(operations, [("add", "/spec/containers/0"), ("add", "/spec/containers/1/resources")], "{patch}");
    assert_eq!(patch[1]["value"]["limits"]["cpu"], "1");
}

#[test]
fn an_update_of_a_pod_gets_only_what_may_change() {
    let changes = "JSONPatch{op: 'add', path: '/metadata/labels', value: {'seen': 'yes'}}, \
                   JSONPatch{op: 'add', path: '/metadata/annotations', \
                     value: {'container.apparmor.security.beta.kubernetes.io/main': 'unconfined'}}, \
                   JSONPatch{op: 'add', path: '/spec/hostPID', value: true}";
    let (served, pod) = (Served::start(&mutating(changes), &[]), pod(""));
    assert_eq!(served.patch(&review(&pod, None)).items().len(), 3);
    let expected = yaml("{op: add, path: /metadata/labels, value: {seen: 'yes'}}");
    assert_eq!(served.patch(&review(&pod, Some(&pod))).items(), [expected]);
}

#[test]
fn gatekeepers_mutators_and_pod_defaults_patch_too() {
    let policies = "
{apiVersion: mutations.gatekeeper.sh/v1, kind: AssignMetadata, metadata: {name: owner},
  spec: {location: metadata.labels.owner, parameters: {assign: {value: ops}}}}
---
{apiVersion: kubeflow.org/v1alpha1, kind: PodDefault, metadata: {name: proxy, namespace: dev},
  spec: {selector: {matchLabels: {proxy: 'on'}}, env: [{name: PROXY, value: here}]}}";
    let served = Served::start(policies, &[]);
    let patched = served.patched(&review(&pod("labels: {proxy: 'on'}"), None));
    assert_eq!(
        (patched.labels()["owner"].str(), patched["spec"]["containers"][0]["env"][0]["value"].str()),
        ("ops", "here")
    );
    assert_eq!(served.patch(&review(&patched, None)).to_string(), "[]");
}

#[test]
fn policies_see_deletions_and_subresources_as_the_server_sent_them() {
    let served =
        Served::start(&requiring("request.operation != 'DELETE' && request.?subResource.orValue('') != 'exec'"), &[]);
    let with = |fields: &str| {
        let mut review = review(&pod(""), None);
        yaml(fields).entries().iter().for_each(|(field, value)| review.entry("request").set(field, value));
        served.refusal(&review)
    };
    assert_says(with("{operation: DELETE, object: null, oldObject: {kind: Pod}}"), "not so");
    assert_says(with("{operation: CONNECT, subResource: exec}"), "not so");
    assert_eq!(with("{operation: CONNECT, subResource: attach}"), None);
}

#[test]
fn what_cannot_be_evaluated_is_refused_and_what_fails_open_is_told() {
    let served = Served::start(&template(r#"http.send({"url": input.review.name}).body"#), &[]);
    let response = served.ask("/validate", &review(&pod(""), None));
    assert!(response["allowed"].is_false() && response["status"]["code"].int() == 500, "{response}");
    assert!(response["status"]["message"].str().starts_with("podfate could not decide: House house"), "{response}");

    let lenient = "failurePolicy: Ignore\n  validations: [{expression: object.spec.nothing == 1}]";
    let served = Served::start(&policy("Validating", lenient, "validationActions: [Deny]"), &[]);
    let response = served.ask("/validate", &review(&pod(""), None));
    assert!(response["allowed"].is_true() && response["warnings"][0].str().ends_with("this is ignored"), "{response}");
}

#[test]
fn an_evaluation_that_outlasts_the_callers_timeout_is_refused() {
    let slow = "r := numbers.range(1, 3000); count([1 | r[a]; r[b]; r[c]; a + b + c < 0]) > 0";
    let response = Served::start(&template(slow), &[]).ask("/validate?timeout=1s", &review(&pod(""), None));
    assert_eq!(response["status"]["message"], "podfate could not decide: it took longer than 900.0ms");
}

#[test]
fn warn_mode_only_tells() {
    let change = mutating("JSONPatch{op: 'add', path: '/spec/hostPID', value: true}");
    let served = Served::start(&[requiring(OWNED), change].join("---\n"), &["--mode=warn"]);
    for (route, warning) in
        [("/validate", "podfate would refuse this: house: not so"), ("/mutate", "podfate would change spec.hostPID")]
    {
        let expected = map! { "allowed" => true, "uid" => "uid-p", "warnings" => Value::from_iter([warning]) };
        assert_eq!(served.ask(route, &review(&pod(""), None)), expected);
    }
}

#[test]
fn what_is_no_review_gets_a_400() {
    let (served, good) = (Served::start(&requiring("true"), &[]), review(&pod(""), None));
    let without = |field| {
        let mut review = good.clone();
        review.entry("request").remove(field);
        review.to_string()
    };
    let texts = ["".into(), "{".into(), "[]".into(), "[".repeat(9999), pod("").to_string()];
    for body in texts.into_iter().chain(["uid", "kind", "operation", "object"].map(without)) {
        assert_eq!(served.caller.post("/mutate", &body).unwrap().0, 400, "{body:.99}");
    }
    assert_eq!(served.caller.get("/validate").unwrap().0, 405);
    assert_eq!(served.refusal(&good), None);
}

#[test]
fn a_kyverno_policy_patches_and_refuses() {
    let policy = "{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: house}, spec: {rules: [
        {name: tier, match: {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {metadata: {labels: {+(tier): low}}}}},
        {name: owner, match: {resources: {kinds: [Pod]}},
         validate: {failureAction: Enforce, message: No owner., pattern: {metadata: {labels: {owner: '?*'}}}}}]}}";
    let served = Served::start(policy, &[]);
    let owned = review(&pod("labels: {owner: a}"), None);
    assert_eq!(served.patch(&owned), yaml("[{op: add, path: /metadata/labels/tier, value: low}]"));
    assert_eq!(served.refusal(&owned), None);
    assert_eq!(served.refusal(&review(&pod(""), None)).unwrap(), "the rule house/owner refuses: No owner");
}

#[test]
fn kyvernos_policies_in_cel_patch_and_refuse() {
    let policy = |kind: &str, own: &str| {
        format!(
            "{{apiVersion: policies.kyverno.io/v1, kind: {kind}, metadata: {{name: house}}, spec: {{{own}, matchConstraints:
            {{resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}}]}}}}}}\n---\n"
        )
    };
    let tier = r#"mutations: [{patchType: ApplyConfiguration,
        applyConfiguration: {expression: 'Object{metadata: Object.metadata{labels: {"tier": "low"}}}'}}]"#;
    let owner = "validationActions: [Deny], validations: [{expression: 'has(object.metadata.labels.owner)', message: No owner}]";
    let served = Served::start(&(policy("MutatingPolicy", tier) + &policy("ValidatingPolicy", owner)), &[]);
    let owned = review(&pod("labels: {owner: a}"), None);
    assert_eq!(served.patch(&owned), yaml("[{op: add, path: /metadata/labels/tier, value: low}]"));
    assert_eq!(served.refusal(&owned), None);
    assert!(served.refusal(&review(&pod("labels: {team: a}"), None)).unwrap().contains("No owner"));
}
