//! Matching, actions, parameters and expansion.

use podfate_finding::Severity;

use super::*;

#[test]
fn a_refusal_lists_each_violation_and_points_at_its_container() {
    let template = template(
        r#"violation[{"msg": msg}] {
            c := input.review.object.spec.containers[_]
            msg := sprintf("<%v> is %v", [c.name, input.parameters.is])
        }"#,
    );
    let trace =
        admit_pod(&[&template, &constraint("b", "parameters: {is: bad}"), &constraint("a", "parameters: {is: old}")]);
    assert_eq!(
        refusal(&trace),
        format!("{DENIED}[b] <log> is bad\n[a] <log> is old\n[b] <main> is bad\n[a] <main> is old")
    );
    assert_eq!((trace.code(), trace.refusal.as_ref().unwrap().reason.as_str()), (403, "Forbidden"));
    let first = findings(&trace, Id::Gatekeeper)[0];
    assert_eq!((first.actor.as_str(), first.place.path.as_str()), ("b", "/spec/containers/1"));
}

#[test]
fn every_field_of_match_narrows() {
    let pairs = [
        ("kinds: [{apiGroups: [''], kinds: [Pod]}]", "kinds: [{apiGroups: [apps], kinds: ['*']}]"),
        ("kinds: [{kinds: [Job]}, {apiGroups: ['*']}]", "kinds: [{kinds: [Job]}]"),
        ("scope: Namespaced", "scope: Cluster"),
        ("namespaces: ['sh*']", "namespaces: [sh]"),
        ("excludedNamespaces: ['kube-*']", "namespaces: [shop], excludedNamespaces: ['*op']"),
        ("labelSelector: {matchLabels: {app: web}}", "labelSelector: {matchLabels: {app: db}}"),
        ("namespaceSelector: {matchLabels: {tier: a}}", "namespaceSelector: {matchLabels: {app: web}}"),
        ("name: '*e*'", "name: we"),
        ("source: Original", "source: Generated"),
    ];
    let is_refused = |fields| {
        !passes(&admit_pod(&[
            &always(),
            &namespace("shop", "tier: a"),
            &constraint("c", &format!("match: {{{fields}}}")),
        ]))
    };
    for (matching, other) in pairs {
        assert_eq!((is_refused(matching), is_refused(other)), (true, false), "{matching}");
    }
}

#[test]
fn a_namespace_is_matched_by_its_own_name_and_labels() {
    let only = constraint("c", "match: {scope: Cluster, namespaces: [a, b], namespaceSelector: {matchLabels: {k: v}}}");
    let cluster = cluster(&[&always(), &only]);
    let verdicts = [("a", "k: v"), ("b", ""), ("c", "k: v")]
        .map(|(name, labels)| passes(&create(&cluster, &namespace(name, labels))));
    assert_eq!(verdicts, [false, true, true]);
}

#[test]
fn an_update_cannot_escape_by_dropping_its_label() {
    let cluster = cluster(&[&always(), &constraint("c", "match: {labelSelector: {matchLabels: {k: v}}}")]);
    let (old, new, user) = (object(&namespace("a", "k: v")), object(&namespace("a", "")), User::admin());
    let trace = submit(&cluster, Submission { old: Some(&old), ..Submission::create(&new, &user) });
    assert_eq!(refusal(&trace), format!("{DENIED}[c] no"));
}

#[test]
fn warn_and_dryrun_let_the_request_through() {
    let trace = admit_pod(&[
        &always(),
        &constraint("w", "enforcementAction: warn"),
        &constraint("d", "enforcementAction: dryrun"),
    ]);
    assert!(passes(&trace));
    assert_eq!(trace.warnings, ["[w] no"]);
    let severities: Vec<_> = findings(&trace, Id::Gatekeeper).iter().map(|finding| finding.severity).collect();
    assert_eq!(severities, [Severity::Note, Severity::Warning]);
}

#[test]
fn scoped_actions_count_at_the_webhook_only() {
    let scoped = |point: &str| {
        let actions = format!(
            "[{{action: warn, enforcementPoints: [{{name: '*'}}]}}, {{action: deny, enforcementPoints: [{{name: {point}}}]}}]"
        );
        admit_pod(&[
            &always(),
            &constraint("c", &format!("enforcementAction: scoped, scopedEnforcementActions: {actions}")),
        ])
    };
    let (audited, enforced) = (scoped("audit.gatekeeper.sh"), scoped("validation.gatekeeper.sh"));
    assert_eq!((audited.code(), enforced.code()), (201, 403));
    assert_eq!([audited.warnings, enforced.warnings], [["[c] no"]; 2]);
}

fn with_schema() -> String {
    let rego = r#"rego: 'package rule violation[{"msg": sprintf("%v", [input.parameters])}] { true }'"#;
    template_of(
        rego,
        "{type: object, default: {}, properties: {most: {type: integer, default: 3}, tag: {type: string}}}",
    )
}

#[test]
fn parameters_get_the_defaults_of_the_schema() {
    for (spec, seen) in [("", r#"{"most": 3}"#), ("parameters: {tag: a, most: null}", r#"{"most": 3, "tag": "a"}"#)] {
        assert_eq!(refusal(&admit_pod(&[&with_schema(), &constraint("c", spec)])), format!("{DENIED}[c] {seen}"));
    }
}

#[test]
fn a_constraint_that_the_cluster_would_refuse_is_a_defect() {
    let cases = [
        ("parameters: {most: many}", "/spec/parameters/most"),
        ("parameters: {mots: 1}", "/spec/parameters/mots"),
        ("match: {namespace: [a]}", "/spec/match/namespace"),
        ("match: {kinds: Pod}", "/spec/match/kinds"),
        ("enforcementAction: Deny", "/spec/enforcementAction"),
        ("enforcementAction: scoped", "/spec/scopedEnforcementActions"),
    ];
    for (spec, path) in cases {
        assert_eq!(defect(&[&with_schema(), &constraint("c", spec)]).0, path);
    }
    let legacy = with_schema().replace("gatekeeper.sh/v1,", "gatekeeper.sh/v1beta1,");
    assert!(refusal(&admit_pod(&[&legacy, &constraint("c", "parameters: {mots: 1}")])).contains("mots"));
}

#[test]
fn a_constraint_without_its_template_is_unknown_where_it_matches() {
    let trace = admit_pod(&[&constraint("c", "")]);
    assert!(trace.has_gap);
    assert_eq!(findings(&trace, Id::PolicyNotEvaluated)[0].actor, "c");
    assert!(passes(&admit_pod(&[&constraint("c", "match: {namespaces: [other]}")])));
}

#[test]
fn a_workload_is_judged_as_the_pod_that_it_expands_to() {
    let expansion = |action: &str| {
        format!(
            "{{apiVersion: expansion.gatekeeper.sh/v1beta1, kind: ExpansionTemplate, metadata: {{name: jobs}}, spec: {{
            applyTo: [{{groups: [batch], versions: [v1], kinds: [Job]}}], templateSource: spec.template,
            generatedGVK: {{version: v1, kind: Pod}}, enforcementAction: '{action}'}}}}"
        )
    };
    let job = "{apiVersion: batch/v1, kind: Job, metadata: {name: train},
        spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}";
    let template = template(r#"violation[{"msg": input.review.object.metadata.name}] { true }"#);
    let for_pods = constraint("c", "match: {kinds: [{kinds: [Pod]}], source: Generated}");
    let [denied, warned] =
        ["", "warn"].map(|action| create(&cluster(&[&template, &for_pods, &expansion(action)]), job));
    assert_eq!(refusal(&denied), format!("{DENIED}[c] [Implied by jobs] train-pod"));
    assert_eq!((warned.code(), &*warned.warnings[0]), (201, "[c] [Implied by jobs] train-pod"));
}

#[test]
fn an_update_skips_only_the_constraints_that_read_nothing_new() {
    let rule = template(r#"violation[{"msg": "no"}] { input.review.object.metadata.labels.app == "db" }"#);
    let (cluster, user) = (cluster(&[&rule, &constraint("c", "")]), User::admin());
    let created = create(&cluster, POD);
    let mut new = created.object.clone();
    new.entry("metadata").entry("labels").set("app", "db");
    let update = Submission { old: Some(&created.object), ..Submission::create(&new, &user) };
    assert_eq!(refusal(&submit(&cluster, Submission { passed: &created.passed, ..update })), format!("{DENIED}[c] no"));
    // Only a claim that this very object passed can show that nothing is evaluated.
    let mut claimed = created.passed.clone();
    claimed[0].1.request.set("object", &new);
    assert!(passes(&submit(&cluster, Submission { passed: &claimed, ..update })));
}
