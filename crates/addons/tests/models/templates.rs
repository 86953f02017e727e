//! Rego and CEL in templates.

use super::*;

fn message(template: &str) -> String {
    refusal(&admit_pod(&[template, &constraint("c", "parameters: {most: 1}")])).replace(DENIED, "")
}

fn cel(source: &str) -> String {
    template_of(&format!("code: [{{engine: K8sNativeValidation, source: {{{source}}}}}]"), "null")
}

#[test]
fn rego_v1_may_use_libraries() {
    let source = r#"version: v1, libs: ["package lib.say\nloud(x) := upper(x)"],
        rego: "package p\nimport data.lib.say\nviolation contains {\"msg\": say.loud(input.review.name)} if true""#;
    assert_eq!(message(&template_of(&format!("code: [{{engine: Rego, source: {{{source}}}}}]"), "null")), "[c] WEB");
}

#[test]
fn the_review_holds_the_request_and_the_defaulted_object() {
    let rules = r#"violation[{"msg": sprintf("%v", [[r.operation, r.userInfo.username, r.kind.kind, r.oldObject,
        r.namespaceObject.metadata.name, r.object.spec.restartPolicy]])}] { r := input.review }"#;
    assert_eq!(message(&template(rules)), r#"[c] ["CREATE", "admin", "Pod", null, "shop", "Always"]"#);
}

#[test]
fn violations_may_be_the_keys_of_an_object_and_need_a_message() {
    let rules =
        "import future.keywords.if\nviolation[{\"msg\": \"a\"}] if { true }\nviolation[{\"text\": \"b\"}] if { true }";
    assert_eq!(message(&template(rules)), "[c] a");
}

#[test]
fn one_pass_is_not_taken_for_another() {
    let template =
        template(r#"violation[{"msg": "no"}] { input.review.object.metadata.labels.app == input.parameters.app }"#);
    let [against_db, against_web] =
        ["db", "web"].map(|app| cluster(&[&template, &constraint("c", &format!("parameters: {{app: {app}}}"))]));
    let (renamed, db) = (POD.replace("name: web", "name: other"), POD.replace("app: web", "app: db"));
    let requests =
        [(&against_db, POD), (&against_db, &renamed), (&against_db, &db), (&against_db, POD), (&against_web, POD)];
    assert_eq!(requests.map(|(cluster, pod)| create(cluster, pod).code()), [201, 201, 403, 201, 403]);
}

#[test]
fn a_conflict_is_the_violation() {
    let rules = "name := input.review.object.spec.containers[_].name\nviolation[{\"msg\": name}] { true }";
    assert_eq!(
        message(&template(rules)),
        "[c] template:2: eval_conflict_error: complete rules must not produce multiple outputs"
    );
}

#[test]
fn a_template_may_be_for_some_operations() {
    let for_updates = always().replace("rego:", "operations: [UPDATE], rego:");
    assert_eq!([message(&for_updates), message(&for_updates.replace("UPDATE", "CREATE"))], ["", "[c] no"]);
}

#[test]
fn what_is_not_evaluated_is_unknown_until_each_constraint_is_assumed() {
    let template = template(r#"violation[{"msg": "no"}] { external_data({}).errors[_] }"#);
    let webhook = configuration("Validating", "validation.gatekeeper.sh", "pods");
    let is_open = |assumed: &[&str]| {
        create(
            &cluster_with(
                Settings::default(),
                assumed,
                &[&webhook, &template, &constraint("a", ""), &constraint("b", "")],
            ),
            POD,
        )
        .has_gap
    };
    assert_eq!([is_open(&[]), is_open(&["a"]), is_open(&["b"]), is_open(&["a", "b"])], [true, true, true, false]);
    assert!(passes(&admit_pod(&[&template, &constraint("a", "enforcementAction: warn")])));
}

#[test]
fn a_broken_template_is_a_defect_at_its_line() {
    let cases = [
        ("violation[{\"msg\": \"a\"}] {\n  x := := 1\n}", 3, "expecting"),
        ("violation[{\"msg\": msg}] { true }", 2, "var msg is unsafe"),
        ("violation contains {\"msg\": \"a\"} if true", 2, "import rego.v1"),
        ("violation[{\"msg\": \"a\"}] {\n\n  data.secrets }", 4, "only data.inventory"),
        ("deny { true }", 1, "missing required rules"),
    ];
    for (rules, line, words) in cases {
        let (path, found, message) = defect(&[&template(rules)]);
        assert_eq!((&*path, found), ("/spec/targets/0/rego", Some(line)), "{message}");
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(defect(&[&always().replace("name: rule", "name: other")]).0, "/metadata/name");
    assert_eq!(defect(&[&always().replace("rego:", "libs: [package other], rego:")]).0, "/spec/targets/0/libs/0");
    assert_eq!(
        defect(&[&cel("validations: [{expression: '1 +'}]")]).0,
        "/spec/targets/0/code/0/source/validations/0/expression"
    );
}

#[test]
fn cel_has_parameters_and_variables_and_wins_over_rego() {
    let template = cel(r#"variables: [{name: count, expression: 'size(variables.anyObject.spec.containers)'}],
        validations: [{expression: 'variables.count <= variables.params.most', messageExpression: 'string(variables.count)'}]"#);
    assert_eq!(message(&template.replace("code:", "rego: 'package p violation[1] { false }', code:")), "[c] 2");
}

#[test]
fn an_error_in_cel_follows_the_failure_policy_of_the_template() {
    let broken = "validations: [{expression: 'object.absent == 1'}]";
    assert_eq!(message(&cel(broken)), "[c] expression 'object.absent == 1' resulted in error: no such key: absent");
    assert_eq!(message(&cel(&format!("failurePolicy: Ignore, {broken}"))), "");
    assert_eq!(message(&cel(&format!("matchCondition: [{{name: never, expression: 'false'}}], {broken}"))), "");
}
