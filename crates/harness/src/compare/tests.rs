use podfate_data::Value;

use super::Aspect::{self, Object, Placement, Reason, Replicas, Verdict, Victims, Warnings};
use crate::record::edited;
use crate::suite::documents;

fn yaml(text: &str) -> Value {
    documents(text).unwrap().remove(0)
}

/// Asserts, for each edit of a result that agrees, which aspects then differ.
fn assert_edits(real: &str, result: &str, exit_code: u8, edits: &[(&str, &[Aspect])]) {
    for (edit, expected) in [("{}", &[][..])].iter().chain(edits) {
        let found = super::differences(&yaml(real), &edited(&yaml(result), &yaml(edit)).unwrap(), exit_code);
        assert_eq!(found.iter().map(|difference| difference.aspect).collect::<Vec<_>>(), *expected, "{edit}");
    }
}

#[test]
fn an_admitted_pod_is_compared_in_content_warnings_and_verdict() {
    let request = "{code: 201, warnings: [a, b], object: {kind: Pod, metadata: {labels: {pod-template-hash: x}},
        spec: {volumes: [{name: kube-api-access-abcde}]}, status: {qosClass: BestEffort}}}";
    let edits: &[(_, &[_])] = &[
        ("{/requests/0/object/spec/volumes/0/name: kube-api-access-zzzzz, /requests/0/warnings: [b, a]}", &[]),
        ("{/requests/0/code: 200}", &[Verdict]),
        ("{/verdict: unknown}", &[Verdict]),
        ("{/verdict: frozen}", &[Verdict]),
        ("{/requests/0/object/spec/hostPID: false}", &[Object]),
        ("{/requests/0/object/spec/volumes/-: {}}", &[Object]),
        ("{/requests/0/object/status/qosClass: Burstable}", &[Object]),
        ("{/requests/0/object/metadata/labels/pod-template-hash: z}", &[Object]),
        ("{/requests/0/object/metadata/annotations/a: b, /requests/0/warnings/-: a}", &[Object, Warnings]),
    ];
    assert_edits(request, &format!("{{verdict: passes, requests: [{request}]}}"), 0, edits);
}

#[test]
fn a_workload_is_compared_whole_less_what_the_server_generates() {
    let request = "{code: 201, object: {kind: Deployment, metadata: {name: a, uid: u, generation: 1},
        spec: {replicas: 1, template: {spec: {dnsPolicy: ClusterFirst}}}}}";
    let edits: &[(_, &[_])] = &[
        ("{/requests/0/object/metadata/uid: v}", &[]),
        ("{/requests/0/object/spec/replicas: null}", &[Object]),
        ("{/requests/0/object/spec/template/spec/dnsPolicy: Default}", &[Object]),
        ("{/requests/0/object/metadata/generation: 2}", &[Object]),
        ("{/requests/0/object/metadata/finalizers: [f]}", &[Object]),
    ];
    assert_edits(request, &format!("{{verdict: passes, requests: [{request}]}}"), 0, edits);
}

#[test]
fn frozen_is_right_exactly_when_a_later_update_was_refused() {
    let agrees = |update, verdict, exit_code| {
        let result = yaml(&format!("{{verdict: {verdict}, requests: [{{code: 201}}]}}"));
        super::differences(&yaml(&format!("{{code: 201, laterUpdate: {update}}}")), &result, exit_code).is_empty()
    };
    let refused = "{code: 422, status: {message: m}}";
    assert!(agrees(refused, "frozen", 1) && !agrees(refused, "passes", 0));
    for unproved in ["null", "{code: 200}"] {
        assert!(agrees(unproved, "passes", 0) && !agrees(unproved, "frozen", 1), "{unproved}");
    }
}

#[test]
fn a_queues_answer_is_compared_in_its_flavors_and_victims() {
    let agrees = |queue: &str, verdict: &str, exit_code| {
        let real = yaml("{code: 201, queue: {admitted: true, count: 2, flavors: {main: {cpu: a}}, preempts: [v]}}");
        let result = yaml(&format!("{{verdict: {verdict}, requests: [{{code: 201}}], queue: {queue}}}"));
        super::differences(&real, &result, exit_code).is_empty()
    };
    let same = "{admitted: true, count: 2, flavors: {main: {cpu: a}}, preempts: [team/v]}";
    assert!(agrees(same, "passes", 0) && !agrees(same, "queued", 1) && !agrees("null", "passes", 0));
    for (from, to) in [("true", "false"), ("2", "1"), ("cpu: a", "cpu: b"), ("/v", "/w")] {
        assert!(!agrees(&same.replace(from, to), "passes", 0), "{to}");
    }
}

#[test]
fn a_refusal_is_compared_in_its_causes() {
    let request = "{code: 422, status: {message: m, details: {causes: [{field: f, reason: r, message: a b}]}}}";
    let edits: &[(_, &[_])] = &[
        ("{/requests/0/status/message: other}", &[]),
        ("{/requests/0/status/details/causes/0/field: g}", &[Reason]),
        ("{/requests/0/status/details/causes/0/reason: s}", &[Reason]),
        ("{/requests/0/status/details/causes/0/message: a}", &[Reason]),
        ("{/requests/0/status/details: null}", &[Reason]),
        ("{/verdict: frozen}", &[Verdict]),
    ];
    assert_edits(request, &format!("{{verdict: denied, requests: [{request}]}}"), 1, edits);
}

#[test]
fn a_controllers_pod_is_compared_less_its_generated_names() {
    let pod = "{kind: Pod, operation: CREATE, user: u, code: 201,
        object: {kind: Pod, metadata: {labels: {pod-template-hash: x, job: a-29970000}}}}";
    let result = format!("{{verdict: passes, requests: [{{code: 201}}, {pod}]}}");
    let edits: &[(_, &[_])] = &[
        ("{/requests/1/object/metadata/labels: {pod-template-hash: z, job: a-29970001}}", &[]),
        ("{/requests/1/object/metadata/labels/pod-template-hash: null}", &[Object]),
        ("{/requests/1/user: v}", &[Object]),
        ("{/requests/1: null}", &[Verdict]),
    ];
    assert_edits(&format!("{{code: 201, pod: {pod}}}"), &result, 0, edits);
    let no_pod = "{verdict: passes, requests: [{code: 201}]}";
    assert_edits("{code: 201, pod: null}", no_pod, 0, &[(&format!("{{/requests/-: {pod}}}"), &[Verdict])]);
}

#[test]
fn placement_is_compared_in_nodes_and_message() {
    let result = "{verdict: passes, requests: [{code: 201}], placement: {nodes: [b, a]}}";
    assert_edits("{code: 201, placement: {nodes: [a, b]}}", result, 0, &[("{/placement/nodes: [a]}", &[Placement])]);

    let placement = "placement: {nodes: [], message: '0/2 nodes: 1 x, 1 z'}";
    let edits: &[(_, &[_])] = &[
        ("{/placement/message: '0/2 nodes: 1 z, 1 x'}", &[Placement]),
        ("{/placement/message: '0/2 nodes: 2 x'}", &[Placement]),
        ("{/placement/nodes: null}", &[Placement]),
        ("{/verdict: misplaced}", &[Verdict]),
    ];
    let result = format!("{{verdict: unschedulable, requests: [{{code: 201}}], {placement}}}");
    assert_edits(&format!("{{code: 201, {placement}}}"), &result, 1, edits);
}

#[test]
fn only_a_refusal_that_a_companion_recorded_calls_for_denied() {
    let result = |verdict| format!("{{verdict: {verdict}, requests: [{{code: 201}}]}}");
    let agrees = |companion, verdict, exit_code| {
        let real = yaml(&format!("{{code: 201, companion: {companion}}}"));
        super::differences(&real, &yaml(&result(verdict)), exit_code).is_empty()
    };
    for refused in ["{pod: {status: {code: 403}}}", "{pod: null, intermediate: {status: {code: 422}}}"] {
        assert!(agrees(refused, "denied", 1) && !agrees(refused, "passes", 0), "{refused}");
    }
    for unproved in ["null", "{pod: null}", "{pod: {code: 201}}", "{status: {code: 422}, pod: null}"] {
        assert!(agrees(unproved, "passes", 0) && !agrees(unproved, "denied", 1), "{unproved}");
    }
}

#[test]
fn a_refused_replica_set_is_compared_less_its_hash() {
    let set = r#"{user: u, code: 422, status: {message: 'sets "web-5d4f": web-5d4f lacks a'}}"#;
    let edits: &[(_, &[_])] = &[
        (r#"{/requests/1/status/message: 'sets "web-77b": web-77b lacks a'}"#, &[]),
        (r#"{/requests/1/status/message: 'sets "db-5d4f": db-5d4f lacks a'}"#, &[Reason]),
        (r#"{/requests/1/status/message: 'sets "web-5d4f": web-5d4f lacks b'}"#, &[Reason]),
        ("{/requests/1: null}", &[Verdict]),
    ];
    let result = format!("{{verdict: denied, requests: [{{code: 201}}, {set}]}}");
    assert_edits(&format!("{{code: 201, pod: null, intermediate: {set}}}"), &result, 1, edits);
}

#[test]
fn replicas_are_compared_in_every_count_and_decide_the_verdict() {
    let counts = "replicas: {wanted: 4, admitted: 4, placed: 3}";
    let edits: &[(_, &[_])] = &[
        ("{/replicas/placed: 2}", &[Replicas]),
        ("{/replicas/placed: null}", &[Replicas]),
        ("{/replicas/admitted: 3}", &[Replicas]),
        ("{/verdict: denied}", &[Verdict]),
    ];
    let result = format!("{{verdict: unschedulable, requests: [{{code: 201}}], {counts}}}");
    assert_edits(&format!("{{code: 201, {counts}}}"), &result, 1, edits);
}

#[test]
fn victims_are_compared_by_name_and_let_the_pod_pass() {
    let real = "{code: 201, placement: {nodes: [], message: 0/1 nodes}, victims: [a, b]}";
    let result =
        "{verdict: passes, requests: [{code: 201}], placement: {nodes: [], message: 0/1 nodes, victims: [x/b, x/a]}}";
    let edits: &[(_, &[_])] = &[
        ("{/placement/victims/0: x/c}", &[Victims]),
        ("{/placement/victims: null}", &[Victims]),
        ("{/verdict: unschedulable}", &[Verdict]),
    ];
    assert_edits(real, result, 0, edits);
}
