use podfate_data::Value;

use super::Aspect::{self, Object, Placement, Reason, Verdict, Warnings};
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
        ("{/placement/message: '0/2 nodes: 1 z, 1 x'}", &[]),
        ("{/placement/message: '0/2 nodes: 2 x'}", &[Placement]),
        ("{/placement/nodes: null}", &[Placement]),
        ("{/verdict: misplaced}", &[Verdict]),
    ];
    let result = format!("{{verdict: unschedulable, requests: [{{code: 201}}], {placement}}}");
    assert_edits(&format!("{{code: 201, {placement}}}"), &result, 1, edits);
}
