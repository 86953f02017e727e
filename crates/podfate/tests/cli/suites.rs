//! `podfate test`, run as users run it.

use indoc::{formatdoc, indoc};

use crate::support::Desk;

const TEMPLATE: &str = indoc! {r#"
    apiVersion: templates.gatekeeper.sh/v1
    kind: ConstraintTemplate
    metadata: {name: owned}
    spec:
      crd:
        spec:
          names: {kind: Owned}
          validation:
            openAPIV3Schema: {type: object, properties: {label: {type: string}}}
      targets:
      - target: admission.k8s.gatekeeper.sh
        rego: |
          package owned
          violation[{"msg": "no owner"}] { not input.review.object.metadata.labels[input.parameters.label] }
          violation[{"msg": "name taken"}] { data.inventory.cluster.v1.Node[input.review.object.metadata.name] }
          violation[{"msg": input.review.userInfo.username}] { input.review.operation == "DELETE" }
"#};

const FILES: [(&str, &str); 7] = [
    ("template.yaml", TEMPLATE),
    (
        "constraint.yaml",
        "{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Owned, metadata: {name: c},
        spec: {match: {kinds: [{kinds: [Pod]}]}, parameters: {label: owner}}}",
    ),
    ("good.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: a, labels: {owner: me}}}"),
    ("bad.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: a}}"),
    ("node.yaml", "{apiVersion: v1, kind: Node, metadata: {name: a}}"),
    (
        "review.yaml",
        "{apiVersion: admission.k8s.io/v1, kind: AdmissionReview, request: {operation: DELETE, userInfo: {username: ci},
        oldObject: {apiVersion: v1, kind: Pod, metadata: {name: a, labels: {owner: me}}}}}",
    ),
    (
        "expansion.yaml",
        "{apiVersion: expansion.gatekeeper.sh/v1beta1, kind: ExpansionTemplate, metadata: {name: e}, spec: {
        applyTo: [{groups: [batch], versions: [v1], kinds: [Job]}], templateSource: spec.template,
        generatedGVK: {version: v1, kind: Pod}}}",
    ),
];

/// A suite of one test, whose cases start on line 8.
fn suite(cases: &[&str]) -> String {
    let cases: String = cases.iter().map(|case| format!("  - {{{case}}}\n")).collect();
    formatdoc! {"
        apiVersion: test.gatekeeper.sh/v1alpha1
        kind: Suite
        tests:
        - name: owners
          template: template.yaml
          constraint: constraint.yaml
          cases:
        {cases}"}
}

/// The exit code, and all that is printed. `files` lie in `rules/`, beside or in place of the usual ones.
fn run(files: &[(&str, &str)], arguments: &[&str]) -> (i32, String) {
    let desk = Desk::with(&[]);
    FILES.iter().chain(files).for_each(|(name, text)| desk.write(&format!("rules/{name}"), text));
    desk.run(&format!("test {}", arguments.join(" "))).whole()
}

const GOOD: &str = "name: good, object: good.yaml, assertions: [{violations: no}]";
const WRONG: &str = "name: wrong, object: bad.yaml, assertions: [{violations: 2, message: own}]";

#[test]
fn cases_may_have_inventory_reviews_and_expansions() {
    let cases = suite(&[
        GOOD,
        "name: bad, object: bad.yaml, assertions: [{violations: 'yes'}, {message: taken, violations: 0}]",
        "name: taken, object: bad.yaml, inventory: [node.yaml], assertions: [{violations: 2}, {message: '^name t'}]",
        "name: other kind, object: node.yaml, assertions: [{violations: no}]",
        "name: deleted, object: review.yaml, assertions: [{violations: 1}, {message: ^ci$}]",
        "name: expanded, object: job.yaml, assertions: [{message: 'Implied by e. no owner'}]",
    ]);
    let cases = format!("\u{feff}{cases}  expansion: expansion.yaml\n").replace('\n', "\r\n");
    let job = "{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {template: {}}}";
    let found = run(&[("suite.yaml", &cases), ("job.yaml", job)], &["rules/suite.yaml"]);
    assert_eq!(found, (0, "ok    rules/suite.yaml\nPASS: 6 passed\n".into()));
}

#[test]
fn a_failed_assertion_is_shown_at_its_line_with_the_violations() {
    let expected = indoc! {r#"
        FAIL  rules/suite.yaml
          --- FAIL: owners/wrong
              rules/suite.yaml:9:51: got 1 violation matching "own" but want exactly 2
              violation: no owner
        FAIL: 1 passed, 1 failed
    "#};
    assert_eq!(run(&[("suite.yaml", &suite(&[GOOD, WRONG]))], &["rules"]), (1, expected.into()));
}

#[test]
fn only_three_dots_look_below_a_folder() {
    let code = |arguments: &[&str]| run(&[("suite.yaml", &suite(&[GOOD])), ("chart.yaml", "a: {{ [")], arguments).0;
    assert_eq!([code(&["./..."]), code(&["..."]), code(&[]), code(&["rules/"])], [0; 4]);
    assert_eq!([code(&["."]), code(&["rules/good.yaml"]), code(&["absent/..."])], [2; 3]);
}

#[test]
fn run_and_skip_leave_cases_out() {
    let code = |filter| run(&[("suite.yaml", &suite(&[GOOD, WRONG]))], &["rules", "--run", filter]).0;
    assert_eq!(
        ["good", "owners//^g", "other//wrong", "owners", "//wrong", "(", "a//b//c"].map(code),
        [0, 0, 2, 1, 1, 2, 2]
    );
    let (code, printed) = run(&[("suite.yaml", &suite(&[&format!("{WRONG}, skip: true")]))], &["-v"]);
    assert!(code == 0 && printed.contains("--- SKIP: owners/wrong"), "{printed}");
}

#[test]
fn invalid_expects_the_schema_to_refuse_the_constraint() {
    let (expecting, numbered) = (suite(&[]) + "  invalid: true\n", FILES[1].1.replace("owner", "7"));
    assert_eq!(run(&[("suite.yaml", &expecting), ("constraint.yaml", &numbered)], &[]).0, 0);
    assert_eq!(run(&[("suite.yaml", &expecting)], &[]).0, 1);
}

#[test]
fn bad_input_is_exit_2_at_its_line() {
    let broken = TEMPLATE.replace("data.inventory", "inventory");
    let cases = [
        ("suite.yaml", suite(&["object: absent.yaml, assertions: [{}]"]), "suite.yaml:8:"),
        ("suite.yaml", suite(&["object: good.yaml"]), "assertions must not be empty"),
        ("suite.yaml", suite(&["object: good.yaml, assertions: [{violations: -1}]"]), "must be yes, no"),
        ("suite.yaml", suite(&["object: good.yaml, assertions: [{message: (}]"]), "error parsing regexp"),
        ("suite.yaml", suite(&["object: ["]), "suite.yaml:8:"),
        ("good.yaml", format!("{0}\n---\n{0}", FILES[2].1), "holds 2 objects"),
        ("constraint.yaml", FILES[1].1.replace("Owned", "Other"), "holds no Owned"),
        ("template.yaml", broken, "template.yaml:15:"),
    ];
    for (name, text, words) in cases {
        let (code, printed) = run(&[("suite.yaml", &suite(&[GOOD])), (name, &text)], &[]);
        assert!(code == 2 && printed.contains(words), "{text}\n{printed}");
    }
}

#[test]
fn what_is_not_evaluated_does_not_pass() {
    let calling = TEMPLATE.replace(r#"input.review.operation == "DELETE""#, "http.send({})");
    let (code, printed) = run(&[("suite.yaml", &suite(&[GOOD])), ("template.yaml", &calling)], &[]);
    assert!(code == 3 && printed.contains("template.yaml:16:7: http.send needs the network"), "{printed}");
}

#[test]
fn a_flag_chooses_rego_over_cel() {
    let both = format!(
        "{TEMPLATE}    code: [{{engine: K8sNativeValidation, source: {{validations: [{{expression: 'false'}}]}}}}]"
    );
    let code = |arguments: &[&str]| run(&[("suite.yaml", &suite(&[GOOD])), ("template.yaml", &both)], arguments).0;
    assert_eq!([code(&[]), code(&["--enable-k8s-native-validation=false"])], [1, 0]);
}

#[test]
fn a_misspelt_suite_does_not_pass() {
    let typos = [("cases:", "case:", "hold no case"), ("violations:", "violation:", "neither violations nor message")];
    for (right, wrong, why) in typos {
        let (code, printed) = run(&[("suite.yaml", &suite(&[GOOD]).replace(right, wrong))], &["rules"]);
        assert!(code == 2 && printed.contains(why), "{printed}");
    }
}
