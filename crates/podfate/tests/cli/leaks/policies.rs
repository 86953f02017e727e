//! Secrets that a policy looks up, and what it makes of them.

use std::path::Path;

use indoc::{formatdoc, indoc};
use podfate_harness::served::{Site, review};

use super::{assert_clean, given_back, planted_pod, run_clean};
use crate::support::{Desk, objects, pod};

/// `planted` in base64 is in the Secret's `a`. The ConfigMap's `password` needs escapes, and is long enough to be folded.
const LOOKED_UP: &str = indoc! {"
    {apiVersion: v1, kind: Secret, metadata: {name: s, namespace: default}, data: {a: Y2x1c3Rlci1wbGFudGVkLWtleQ==}}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: m, namespace: default}, data: {level: debug,
      password: \"it's <planted>  one\\nplanted two planted three planted four planted five planted six planted.\"}}
    ---
"};

/// A ClusterPolicy for pods with the variables `s` and `m`, and this `body` in its rule.
fn looking_up(body: &str) -> String {
    formatdoc! {"
        {{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: p}}, spec: {{validationFailureAction: Enforce,
          rules: [{{name: r, match: {{any: [{{resources: {{kinds: [Pod]}}}}]}}, {body}, context: [
            {{name: s, apiCall: {{urlPath: /api/v1/namespaces/default/secrets/s, jmesPath: data.a}}}},
            {{name: m, configMap: {{name: m, namespace: default}}}},
            {{name: loud, variable: {{jmesPath: 'to_upper(base64_decode(s))'}}}}]}}]}}}}
    "}
}

fn looking_up_in_cel(kind: &str, body: &str) -> String {
    formatdoc! {r#"
        {{apiVersion: policies.kyverno.io/v1, kind: {kind}, metadata: {{name: p}}, spec: {{{body},
          matchConstraints: {{resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}}]}},
          variables: [{{name: s, expression: 'resource.Get("v1", "secrets", "default", "s").data.a'}},
            {{name: loud, expression: 'string(base64.decode(string(variables.s))).upperAscii()'}}]}}}}
    "#}
}

#[test]
fn what_a_kyverno_policy_looks_up_or_computes_is_left_out() {
    let own = "request.object.spec.containers[0].env[0].value";
    let denying = |message: &str| looking_up(&format!("validate: {{deny: {{}}, message: \"{message}\"}}"));
    let labelling = "mutate: {patchStrategicMerge: {metadata: {labels: {a: 'x-{{loud}}', '{{base64_decode(s)}}': b}}}}";
    let patch = r#"'Object{metadata: Object.metadata{labels: {"a": variables.loud}}}'"#;
    let cases = [
        (denying("no {{s}} {{base64_decode(s)}} x-{{loud}}"), 1, "no (redacted) (redacted) x-(redacted)"),
        (denying("{{m.data.level}} {{to_upper(request.object.kind)}} {{m.data.password}}"), 1, "debug POD (redacted)"),
        (denying("no {{m.data}}"), 1, "(redacted)"),
        (denying(&format!("x-{{{{{own}}}}} {{{{base64_encode({own})}}}}")), 1, "x-(redacted) (redacted)"),
        (denying(&format!("no {{{{to_upper('{{{{{own}}}}}')}}}}")), 1, "no (redacted)"),
        (looking_up("validate: {pattern: {metadata: {labels: {a: '{{loud}}'}}}}"), 1, "p/r"),
        (looking_up(labelling), 0, "x-(redacted)"),
        (
            looking_up_in_cel(
                "ValidatingPolicy",
                "validations: [{expression: 'false', messageExpression: variables.loud}]",
            ),
            1,
            "refuses: (redacted)",
        ),
        (
            looking_up_in_cel(
                "MutatingPolicy",
                &format!("mutations: [{{patchType: ApplyConfiguration, applyConfiguration: {{expression: {patch}}}}}]"),
            ),
            0,
            "(redacted)",
        ),
    ];
    let pod = |name| planted_pod(name, "own").replace("always", "Always");
    for (policy, code, words) in cases {
        let cluster = format!("{LOOKED_UP}{policy}---\n{}", pod("running"));
        let desk = Desk::with(&[("in.yaml", &pod("new")), ("c.yaml", &cluster)]);
        let checks = ["text -v", "json", "sarif", "html -v"]
            .map(|format| (format!("check in.yaml --cluster c.yaml -o {format}"), given_back(format)));
        let others =
            ["scan", "scan -o json", "fix in.yaml"].map(|start| (format!("{start} --cluster c.yaml"), &[][..]));
        for (command, allowed) in checks.into_iter().chain(others) {
            let ran = run_clean(&desk, &command, code, allowed);
            assert!(!ran.out.contains("PLANTED"), "{command} leaks in:\n{}", ran.out);
        }
        desk.run("check in.yaml --cluster c.yaml -v").says(words);
    }
}

#[test]
fn serve_logs_nothing_that_a_kyverno_policy_computes_from_a_secret() -> anyhow::Result<()> {
    let site = Site::new()?;
    let policy = "{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {
        validationFailureAction: Enforce, rules: [{name: r, match: {any: [{resources: {kinds: [Pod]}}]},
        validate: {deny: {}, message: 'no {{base64_encode(request.object.spec.containers[0].env[0].value)}}'}}]}}";
    site.write("policies/p.yaml", policy)?;
    let mut command = site.serve(Path::new(env!("CARGO_BIN_EXE_podfate")));
    let mut server = site.start(command.args(["--policies=policies", "--mode=warn"]))?;
    site.caller(None)?.ask("/validate", &review(&objects(&planted_pod("a", "cluster"))[0], None).to_string())?;
    server.terminate()?;
    server.ended()?;
    assert!(server.log()?.contains("no (redacted)"), "{}", server.log()?);
    assert_clean("the log", &server.log()?, &[]);
    Ok(())
}

#[test]
fn a_secret_among_params_or_in_the_inventory_is_left_out() {
    let with_params = "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: p},
        spec: {paramKind: {apiVersion: v1, kind: Secret}, validations: [{expression: 'false',
        messageExpression: '\"no \" + string(params.data.a)'}], matchConstraints: {resourceRules: [
        {apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}}}\n---
        {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: p}, spec: {
        policyName: p, validationActions: [Deny], paramRef: {name: s, namespace: default, parameterNotFoundAction: Deny}}}";
    let with_inventory = r#"{apiVersion: templates.gatekeeper.sh/v1, kind: ConstraintTemplate, metadata: {name: all}, spec: {
        crd: {spec: {names: {kind: All}}}, targets: [{target: admission.k8s.gatekeeper.sh, rego: "package all\n
        violation[{\"msg\": concat(\" \", [\"no\", a])}] { a := data.inventory.namespace[_].v1.Secret.s.data.a }"}]}}
---
        {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: All, metadata: {name: a}}
---
        {apiVersion: syncset.gatekeeper.sh/v1alpha1, kind: SyncSet, metadata: {name: a},
        spec: {gvks: [{group: '', version: v1, kind: Secret}]}}"#;
    for policy in [with_params, with_inventory] {
        let desk = Desk::with(&[("in.yaml", &pod("a", "", "")), ("c.yaml", &format!("{LOOKED_UP}{policy}"))]);
        run_clean(&desk, "check in.yaml --cluster c.yaml -o json", 1, &[]).says("no (redacted)");
    }
}

#[test]
fn what_cel_or_rego_makes_of_a_secret_is_left_out() {
    let in_cel = |resource: &str, value: &str| {
        formatdoc! {r#"
            {{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {{name: p}}, spec: {{
              validations: [{{expression: 'false', messageExpression: '"no " + {value} + " in " + object.metadata.name'}}],
              matchConstraints: {{resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [{resource}]}}]}}}}}}
            ---
            {{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {{name: p}},
              spec: {{policyName: p, validationActions: [Deny]}}}}
        "#}
    };
    let in_rego = r#"{apiVersion: templates.gatekeeper.sh/v1, kind: ConstraintTemplate, metadata: {name: all}, spec: {
        crd: {spec: {names: {kind: All}}}, targets: [{target: admission.k8s.gatekeeper.sh, rego: "package all\n
        violation[{\"msg\": concat(\" \", [\"no\", a, \"in\", input.review.name])}] {
        a := upper(base64.decode(input.review.object.data.a)) }"}]}}
---
        {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: All, metadata: {name: a}}"#;
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {a: swordfish}}";
    let pod = pod("web", "", "env: [{name: DB_PASS, value: swordfish}],");
    let cases = [
        (in_cel("secrets", "string(object.data.a).substring(0, 3)"), secret, "no (redacted) in web"),
        (in_rego.into(), secret, "no (redacted) in web"),
        (in_cel("pods", "object.spec.containers[0].env[0].value.upperAscii()"), &pod, "no (redacted) in web"),
        (in_cel("pods", "object.spec.containers[0].name.upperAscii()"), &pod, "no APP in web"),
    ];
    for (policy, input, words) in cases {
        let desk = Desk::with(&[("in.yaml", input), ("c.yaml", &policy)]);
        for format in ["text -v", "json"] {
            let ran = desk.run(&format!("check in.yaml --cluster c.yaml -o {format}")).exits(1);
            ran.says(words).never_says("SWORDFISH").never_says("c3d");
        }
    }
}
