//! `podfate test` on Kyverno's suites.

use indoc::{formatdoc, indoc};

use crate::support::{Desk, deployment, pod};

const POLICIES: &str = indoc! {r#"
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    metadata: {name: house}
    spec:
      background: false
      rules:
      - name: label
        match: {any: [{resources: {kinds: [Pod], names: [good]}}]}
        context: [{name: teams, configMap: {name: teams, namespace: default}}]
        mutate: {patchStrategicMerge: {metadata: {labels: {team: "{{ teams.data.first }}"}}}}
      - name: no-host-pid
        match: {any: [{resources: {kinds: [Pod]}}]}
        validate: {message: No host PID., pattern: {spec: {=(hostPID): false}}}
    ---
    apiVersion: policies.kyverno.io/v1
    kind: ValidatingPolicy
    metadata: {name: listed}
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
      validations:
      - expression: resource.Get('v1', 'configmaps', 'default', 'pods').data[?request.name].orValue('') == request.userInfo.username
    ---
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: named}
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
      validations: [{expression: "object.metadata.name != 'bad'"}]
"#};

const EXCEPTION: &str = indoc! {"
    apiVersion: policies.kyverno.io/v1
    kind: PolicyException
    metadata: {name: spare}
    spec:
      policyRefs: [{name: listed, kind: ValidatingPolicy}]
      matchConditions: [{name: spare, expression: \"object.metadata.name == 'web'\"}]
"};

/// A suite in a hidden folder, whose `results` start at line 11.
fn suite(results: &str) -> Desk {
    let test = formatdoc! {"
        apiVersion: cli.kyverno.io/v1alpha1
        kind: Test
        metadata: {{name: house}}
        policies: [../policies.yaml]
        resources: [resources.yaml]
        variables: values.yaml
        userinfo: user.yaml
        context: context.yaml
        exceptions: [exception.yaml]
        results:
        {results}
    "};
    let resources = [pod("good", "", ""), pod("bad", "hostPID: true,", ""), deployment("web", 1, "{}")].join("\n---\n");
    let labelled =
        |team| pod("good", "", "").replacen("name: good", &format!("name: good, labels: {{team: {team}}}"), 1);
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: pods, namespace: default}, data: {good: ann}}";
    Desk::with(&[
        ("p/policies.yaml", POLICIES),
        ("p/.kyverno-test/kyverno-test.yaml", &test),
        ("p/.kyverno-test/resources.yaml", &resources),
        (
            "p/.kyverno-test/values.yaml",
            "policies: [{name: house, rules: [{name: label, values: {teams.data.first: ml}}]}]",
        ),
        ("p/.kyverno-test/user.yaml", "userInfo: {username: ann}"),
        ("p/.kyverno-test/context.yaml", &format!("spec: {{resources: [{map}]}}")),
        ("p/.kyverno-test/exception.yaml", EXCEPTION),
        ("p/.kyverno-test/ml.yaml", &labelled("ml")),
        ("p/.kyverno-test/other.yaml", &labelled("other")),
    ])
}

#[test]
fn a_suite_runs_with_its_values_user_context_and_exceptions() {
    let desk = suite(indoc! {"
        - {policy: house, rule: label, resources: [good], patchedResources: ml.yaml, result: pass}
        - {policy: house, rule: no-host-pid, resources: [default/good], result: pass}
        - {policy: house, rule: no-host-pid, resources: [bad], result: fail}
        - {policy: listed, isValidatingPolicy: true, resources: [good], result: pass}
        - {policy: listed, isValidatingPolicy: true, resources: [bad], result: fail}
        - {policy: listed, isValidatingPolicy: true, resources: [web], result: skip}
        - {policy: named, isValidatingAdmissionPolicy: true, resources: [bad], result: fail}"});
    desk.run("test .").exits(0).says("PASS: 7 passed\n");
    desk.run("test --run no-host-pid//bad").exits(0).says("PASS: 1 passed, 6 skipped");
}

#[test]
fn a_wrong_result_or_patch_fails_at_its_line() {
    let fails = |entry: &str| suite(entry).run("test").exits(1).says("kyverno-test.yaml:11:");
    fails("- {policy: house, rule: no-host-pid, resources: [bad], result: pass}")
        .says("got fail but want pass")
        .says("No host PID.");
    fails("- {policy: listed, isValidatingPolicy: true, resources: [good], result: fail}")
        .says("got pass but want fail");
    fails("- {policy: house, rule: label, resources: [good], patchedResources: other.yaml, result: pass}")
        .says("the patched resource has another metadata.labels.team");
}

#[test]
fn what_kyvernos_cli_lets_pass_is_a_warning() {
    for (entry, words) in [
        ("rule: no-host-pid, resources: [good], result: fail", "got pass but want fail"),
        ("rule: label, resources: [bad], result: pass", "has no result for this resource"),
        ("rule: mistyped, resources: [bad], result: pass", "has no such rule"),
        ("rule: no-host-pid, resources: [good, gone], result: pass", "no resource is named \"gone\""),
        (
            "rule: no-host-pid, resources: [bad], patchedResources: ml.yaml, result: pass",
            "the file lacks this resource",
        ),
    ] {
        suite(&format!("- {{policy: house, {entry}}}")).run("test").exits(0).says("--- WARN").says(words);
    }
}

#[test]
fn bad_input_is_an_error_and_a_gap_is_unknown() {
    suite("- {policy: none, result: pass}").run("test").exits(2).says("names none of the suite's policies");
    suite("- {policy: house, result: passed}").run("test").exits(2).says("must be pass, fail, warn, skip or error");
    let desk = suite("- {policy: listed, isValidatingPolicy: true, resources: [good], result: pass}");
    desk.write(
        "p/policies.yaml",
        POLICIES.replace("resource.Get('v1', 'configmaps', 'default', 'pods')", "http.Get('/')"),
    );
    desk.run("test").exits(3).says("policies.yaml:21:").says("http.Get() calls a server");
    desk.write("p/policies.yaml", POLICIES.replace("resource.Get", "resource.Fetch"));
    desk.run("test").exits(2).says("policies.yaml:21:");
}
