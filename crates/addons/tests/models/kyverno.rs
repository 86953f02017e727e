//! Kyverno's webhooks, with ClusterPolicies and Policies.

use super::*;

const NO_WEB: &str =
    "validate: {failureAction: Enforce, message: No web., pattern: {metadata: {labels: {app: '!web'}}}}";

fn policy_with(spec: &str, rule: &str) -> String {
    let scope = if rule.contains("match:") { "" } else { "match: {any: [{resources: {kinds: [Pod]}}]}," };
    format!(
        "{{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: p}}, spec: {{{spec} rules: [{{name: r, {scope} {rule}}}]}}}}"
    )
}

fn policy(rule: &str) -> String {
    policy_with("", rule)
}

/// A rule that refuses if the context entry `it`, from `source`, is `yes`.
fn reading(source: &str, variable: &str) -> String {
    let condition = format!("{{key: '{{{{ {variable} }}}}', operator: Equals, value: 'yes'}}");
    policy(&format!(
        "context: [{{name: it, {source}}}], validate: {{failureAction: Enforce, deny: {{conditions: [{condition}]}}}}"
    ))
}

/// `refused`, `unknown` or `passes`.
fn outcome(objects: &[&str]) -> &'static str {
    let trace = admit_pod(objects);
    if trace.has_gap { "unknown" } else { trace.refusal.map_or("passes", |_| "refused") }
}

#[test]
fn a_refusal_has_kyvernos_words_and_points_at_the_field_and_the_rule() {
    let trace =
        admit_pod(&[&policy(&NO_WEB.replace("No web.", "The label app may be anything; as long as it isn't web"))]);
    let words = "admission webhook \"validate.kyverno.svc-fail\" denied the request: \n\n\
        resource Pod/shop/web was blocked due to the following policies \n\np:\n  \
        r: 'validation error: The label app may be anything; as long as it isn''t web. rule\n    \
        r failed at path /metadata/labels/app/'\n";
    assert_eq!((refusal(&trace), trace.refusal.as_ref().unwrap().code), (words, 400));
    let finding = findings(&trace, Id::Kyverno)[0];
    let places = [&finding.place, &finding.related[0]].map(|place| place.path.as_str());
    assert_eq!((finding.actor.as_str(), places), ("p", ["/metadata/labels/app", "/spec/rules/0/name"]));
}

#[test]
fn audit_warns_and_each_rule_has_its_own_action() {
    for (spec, validate, wanted) in [
        ("", "", "passes"),
        ("validationFailureAction: enforce,", "", "refused"),
        ("validationFailureAction: Enforce,", "failureAction: Audit,", "passes"),
        ("validationFailureActionOverrides: [{action: Enforce, namespaces: ['sh*']}],", "", "refused"),
        ("", "failureAction: Enforce, failureActionOverrides: [{action: Audit, namespaces: [shop]}],", "passes"),
    ] {
        let policy = policy_with(spec, &NO_WEB.replace("failureAction: Enforce,", validate));
        assert_eq!((outcome(&[&policy]), findings(&admit_pod(&[&policy]), Id::Kyverno).len()), (wanted, 1), "{policy}");
    }
    let of_each_container = policy("validate: {pattern: {spec: {containers: [{tty: true}]}}}");
    assert_eq!(findings(&admit_pod(&[&of_each_container]), Id::Kyverno).len(), 1);
    let warnings = |spec| admit_pod(&[&policy_with(spec, &NO_WEB.replace("Enforce", "Audit"))]).warnings.len();
    assert_eq!(["", "emitWarning: true,"].map(warnings), [0, 1]);
}

#[test]
fn an_error_refuses_unless_it_is_ignored() {
    let mutation = "mutate: {patchStrategicMerge: {metadata: {labels: {a: '{{ request.object.nothing }}'}}}}";
    assert!(
        refusal(&admit_pod(&[&policy(mutation)]))
            .contains("mutation policy p error: failed to apply policy p rules [r: ")
    );
    assert_eq!(outcome(&[&policy_with("failurePolicy: Ignore,", mutation)]), "passes");
}

#[test]
fn a_mutation_comes_before_validation() {
    let mutation =
        policy("mutate: {patchStrategicMerge: {metadata: {labels: {app: api}}}}").replace("name: p}", "name: q}");
    assert_eq!(outcome(&[&policy(NO_WEB), &mutation]), "passes");
}

#[test]
fn a_context_entry_is_answered_from_the_cluster_or_unknown() {
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: m, namespace: shop}, data: {closed: 'yes'}}";
    let by_name = reading("configMap: {name: m, namespace: '{{ request.namespace }}'}", "it.data.closed");
    let listed =
        reading("apiCall: {urlPath: /api/v1/namespaces/shop/configmaps, jmesPath: 'items[0].data.closed'}", "it");
    for policy in [by_name, listed] {
        assert_eq!(
            [outcome(&[&policy, map]), outcome(&[&policy, &map.replace("yes", "no")]), outcome(&[&policy])],
            ["refused", "passes", "unknown"]
        );
    }
}

#[test]
fn what_lies_outside_the_cluster_is_unknown_only_where_it_is_reached() {
    let registry = "imageRegistry: {reference: a}";
    assert_eq!(
        [outcome(&[&reading(registry, "it.a")]), outcome(&[&reading(registry, "request.name")])],
        ["unknown", "passes"]
    );
    assert_eq!(outcome(&[&reading(registry, "it.a").replace("Enforce", "Audit")]), "passes");
    let verifying = |images: &str| policy(&format!("verifyImages: [{{imageReferences: ['{images}']}}]"));
    assert_eq!([outcome(&[&verifying("a.io/*")]), outcome(&[&verifying("b.io/*")])], ["unknown", "passes"]);
    for name in ["p", "all"] {
        assert!(passes(&create(&cluster_with(Settings::default(), &[name], &[&verifying("*")]), POD)));
    }
}

#[test]
fn a_role_is_read_from_the_bindings() {
    let excluding = format!("exclude: {{any: [{{clusterRoles: [cluster-admin]}}]}}, {NO_WEB}");
    assert_eq!(outcome(&[&policy(&excluding)]), "passes");
    assert_eq!(outcome(&[&policy(&format!("match: {{any: [{{clusterRoles: [edit]}}]}}, {NO_WEB}"))]), "unknown");
}

#[test]
fn the_installation_filters_requests_and_may_ignore_exceptions() {
    let policy = policy(NO_WEB);
    assert!(passes(&create(&cluster(&[&policy]), &POD.replace("shop", "kube-system"))));
    let config = "{apiVersion: v1, kind: ConfigMap, metadata: {name: kyverno, namespace: kyverno}, data: {resourceFilters: '[Pod,sh*,*]'}}";
    assert_eq!(outcome(&[&policy, config]), "passes");
    let exception = "{apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {name: e, namespace: shop},
        spec: {exceptions: [{policyName: p, ruleNames: [r]}], match: {any: [{resources: {kinds: [Pod]}}]}}}";
    let controller = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: k, namespace: kyverno}, spec: {selector: {matchLabels: {a: b}},
        template: {metadata: {labels: {a: b}}, spec: {containers: [{name: kyverno, image: k, args: [--enablePolicyException=false]}]}}}}";
    assert_eq!([outcome(&[&policy, exception]), outcome(&[&policy, exception, controller])], ["passes", "refused"]);
    assert_eq!(outcome(&[&policy, exception, &controller.replace("--enablePolicyException=false", "-v=2")]), "refused");

    let is_assumed = |finding: &Finding| finding.id == Id::Assumed && finding.message.contains("enablePolicyException");
    assert!(admit_pod(&[&policy, exception]).findings.iter().any(is_assumed));
    let has_gap = |assumed: &[&str], controller: &str, pod: &str| {
        let settings = Settings { observed: true, ..Settings::default() };
        create(&cluster_with(settings, assumed, &[&policy, exception, controller]), pod).has_gap
    };
    let hidden = controller.replace("--enablePolicyException=false", "'(redacted)'");
    assert!(has_gap(&[], &hidden, POD));
    assert!(!has_gap(&["enablePolicyException"], &hidden, POD));
    assert!(!has_gap(&[], &hidden, &POD.replace("app: web", "app: other")));
    assert!(!has_gap(&[], &controller.replace("=false", ""), POD));
}

#[test]
fn its_webhook_runs_the_policies_only_when_they_are_known() {
    let webhook = configuration("Validating", "validate.kyverno.svc-fail", "pods");
    assert_eq!([outcome(&[&webhook]), outcome(&[&webhook, &policy(NO_WEB)])], ["unknown", "refused"]);
    assert_eq!(outcome(&[&webhook.replace("[pods]", "[services]"), &policy(NO_WEB)]), "passes");
}
