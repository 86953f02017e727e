//! Kyverno's policies, which are named and not evaluated.

use super::*;

const FOR_PODS: &str =
    "{apiVersion: policies.kyverno.io/v1, kind: ValidatingPolicy, metadata: {name: p}, spec: {matchConstraints:
        {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}}}";

fn policy(rule: &str) -> String {
    format!(
        "{{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: p}}, spec: {{rules: [{{name: r, {rule}}}]}}}}"
    )
}

#[test]
fn a_policy_is_unknown_unless_it_cannot_match() {
    let cases = [
        ("match: {resources: {kinds: [Pod]}}", true),
        ("match: {any: [{resources: {kinds: [Job]}}, {resources: {kinds: ['v1/*'], namespaces: ['s?op']}}]}", true),
        ("match: {any: [{subjects: [{kind: User, name: x}]}]}", true),
        ("match: {resources: {kinds: [Pod]}}, exclude: {any: [{resources: {namespaces: [shop]}, roles: [x]}]}", true),
        ("match: {resources: {kinds: [Pod]}}, exclude: {any: [{resources: {namespaces: ['sh*']}}]}", false),
        ("match: {all: [{resources: {kinds: [Pod]}}, {resources: {selector: {matchLabels: {app: db}}}}]}", false),
        ("match: {resources: {kinds: [Service, Pod/exec]}}", false),
        ("match: {resources: {kinds: [Pod], operations: [DELETE]}}", false),
    ];
    for (rule, may_match) in cases {
        let trace = admit_pod(&[&policy(rule)]);
        let named: Vec<_> = findings(&trace, Id::Kyverno).iter().map(|finding| finding.actor.as_str()).collect();
        assert_eq!((trace.has_gap, named), (may_match, if may_match { vec!["p"] } else { vec![] }), "{rule}");
    }
}

#[test]
fn only_a_mutating_rule_puts_later_refusals_in_doubt() {
    let is_uncertain =
        |part| admit_pod(&[&policy(&format!("match: {{resources: {{kinds: [Pod]}}}}, {part}: {{}}"))]).uncertain;
    assert_eq!([is_uncertain("mutate"), is_uncertain("validate")], [true, false]);
}

#[test]
fn a_rule_for_pods_reaches_their_controllers() {
    let job = "{apiVersion: batch/v1, kind: Job, metadata: {name: j},
        spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}";
    for policy in [FOR_PODS, &policy("match: {resources: {kinds: [Pod]}}")] {
        let cluster = cluster(&[policy]);
        assert!(create(&cluster, job).has_gap && passes(&create(&cluster, &namespace("a", ""))));
    }
}

#[test]
fn its_webhook_passes_only_when_the_policies_are_known() {
    let webhook = configuration("Validating", "validate.kyverno.svc-fail", "pods");
    assert!(admit_pod(&[&webhook]).has_gap);
    assert!(passes(&admit_pod(&[&webhook, &policy("match: {resources: {kinds: [Service]}}")])));
}

#[test]
fn a_policy_that_can_only_audit_is_no_gap() {
    for (spec, validate, is_gap) in [
        ("", "", false),
        ("validationFailureAction: enforce,", "", true),
        ("validationFailureAction: Enforce,", "failureAction: Audit", false),
        ("validationFailureAction: audit,", "failureAction: Enforce", true),
        ("validationFailureActionOverrides: [{action: Enforce, namespaces: [shop]}],", "", true),
        ("", "failureActionOverrides: [{action: Enforce, namespaces: [shop]}]", true),
    ] {
        let rule = format!("match: {{resources: {{kinds: [Pod]}}}}, validate: {{{validate}}}");
        let policy = policy(&rule).replace("spec: {", &format!("spec: {{{spec} "));
        assert_eq!(admit_pod(&[&policy]).has_gap, is_gap, "{policy}");
    }
    let with = |actions: &str| FOR_PODS.replace("spec: {", &format!("spec: {{validationActions: [{actions}], "));
    assert_eq!(["Audit, Warn", "Deny"].map(|actions| admit_pod(&[&with(actions)]).has_gap), [false, true]);
}
