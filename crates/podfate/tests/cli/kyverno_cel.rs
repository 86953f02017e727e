//! Kyverno's ValidatingPolicy and MutatingPolicy, in `check`.

use podfate_data::Value;

use crate::support::{Desk, Ran, deployment, findings, pod};

const PODS: &str = "{resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}";

fn policy(kind: &str, name: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: policies.kyverno.io/v1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec:\n  \
         matchConstraints: {PODS}\n  {spec}\n"
    )
}

fn validating(name: &str, action: &str, expression: &str) -> String {
    let validations = format!("validations: [{{expression: \"{expression}\", message: Not so.}}]");
    policy("ValidatingPolicy", name, &format!("validationActions: [{action}]\n  {validations}"))
}

fn check(cluster: &str, workload: &str) -> Ran {
    Desk::with(&[("cluster.yaml", cluster), ("w.yaml", workload)]).run("check w.yaml --cluster cluster.yaml -o json")
}

fn refusal(ran: Ran) -> String {
    ran.exits(1).result()["requests"][0]["status"]["message"].str().into()
}

const NO_HOST_PID: &str = "!object.spec.?hostPID.orValue(false)";

#[test]
fn a_refusal_has_kyvernos_words_and_points_at_the_field() {
    let cluster = validating("a", "Deny", NO_HOST_PID) + &validating("b", "Deny", "object.spec.missing == 1");
    let ran = check(&cluster, &pod("p", "hostPID: true,", "")).says("/spec/hostPID");
    assert_eq!(
        refusal(ran),
        "admission webhook \"vpol.validate.kyverno.svc-fail\" denied the request: Policy a failed: Not so.; \
         Policy b error: failed to load context: no such key: missing"
    );
}

#[test]
fn autogen_refuses_the_controller_unless_it_is_left_out() {
    let (cluster, workload) = (
        validating("a", "Deny", NO_HOST_PID),
        deployment("d", 1, "{hostPID: true, containers: [{name: a, image: i}]}"),
    );
    assert!(refusal(check(&cluster, &workload)).ends_with("Policy a failed: Not so."));
    let without = cluster + "  autogen: {podControllers: {controllers: [jobs]}}\n";
    assert_eq!(check(&without, &workload).exits(1).result()["requests"][0]["code"], Value::Int(201));
}

#[test]
fn audit_is_a_warning_and_never_unknown() {
    let cluster = validating("a", "Audit", NO_HOST_PID) + &validating("b", "Audit", "http.Get('/') == 1");
    let result = check(&cluster, &pod("p", "hostPID: true,", "")).exits(0).result();
    assert_eq!(findings(&result), ["warning kyverno a"]);
}

#[test]
fn a_server_or_registry_is_unknown_only_where_it_is_reached() {
    for call in ["http.Get('/').ok == true", "image.GetMetadata('a').size() > 0", "time.now().getHours() > 8"] {
        let cluster = validating("a", "Deny", &format!("{NO_HOST_PID} || {call}"));
        check(&cluster, &pod("p", "", "")).exits(0);
        check(&cluster, &pod("p", "hostPID: true,", "")).exits(3).says("the Kyverno policy a was not evaluated");
    }
}

#[test]
fn resources_are_read_from_the_cluster() {
    let map = |name: &str, open: bool| {
        let metadata = format!("{{name: {name}, namespace: default, labels: {{open: '{open}'}}}}");
        format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {metadata}, data: {{pod: {name}}}}}\n")
    };
    let maps = map("p", true) + &map("q", false);
    for expression in [
        "resource.Get('v1', 'configmaps', 'default', 'p').data.pod == object.metadata.name",
        "resource.List(resource.ToGVR('v1', 'ConfigMap'), '', {'open': 'true'}).items.exists(m, m.data.pod == request.name)",
    ] {
        let cluster = validating("a", "Deny", expression);
        check(&(cluster.clone() + &maps), &pod("p", "", "")).exits(0);
        check(&(cluster.clone() + &maps), &pod("q", "", "")).exits(1);
        check(&cluster, &pod("p", "", "")).exits(3);
    }
}

#[test]
fn kyvernos_functions_give_its_answers() {
    let expression = [
        "image('nginx').registry() + image('nginx').repository() + image('nginx').tag() == 'index.docker.iolibrary/nginxlatest'",
        "!image('ghcr.io/a/b:1').containsDigest() && !isImage('A B')",
        "parseServiceAccount('system:serviceaccount:ml:bot').Namespace == 'ml'",
        "json.unmarshal('[1]')[0] + 0.5 == 1.5 && yaml.parse('a: b').a == 'b'",
        "md5('t').startsWith('e358efa4') && base64.encode(base64.decode('dA==')) == 'dA=='",
        "math.greatest(1, 3, 2) == 3 && math.round(1.256, 2) == 1.26 && 'ab'.reverse() == 'ba' && [1, 2].reverse()[0] == 2",
        "listObjToMap([{'k': 'a'}], [{'v': 'b'}], 'k', 'v').a == 'b'",
        "time.toCron(time.truncate(timestamp('2024-03-10T08:37:00Z'), duration('15m'))) == '30 8 10 3 0'",
    ];
    check(&validating("a", "Deny", &expression.join(" && ")), &pod("p", "", "")).exits(0);
}

fn mutating(name: &str, expression: &str) -> String {
    let mutation = format!("{{patchType: ApplyConfiguration, applyConfiguration: {{expression: \"{expression}\"}}}}");
    policy("MutatingPolicy", name, &format!("mutations: [{mutation}]"))
}

#[test]
fn a_mutation_reaches_a_template_and_an_error_drops_every_change() {
    let cluster = mutating("a", "Object{spec: Object.spec{hostname: 'set'}}");
    let result = check(&cluster, &deployment("d", 1, "{containers: [{name: a, image: i}]}")).exits(0).result();
    assert_eq!(result["requests"][0]["object"]["spec"]["template"]["spec"]["hostname"], "set");

    let cluster = cluster + &mutating("b", "Object{spec: Object.spec{nodeSelector: {'a': 'b'}}}");
    let result = check(&cluster, &pod("p", "", "")).exits(0).says("may not mutate atomic").result();
    assert!(!result["requests"][0]["object"]["spec"].has("hostname"));
}

#[test]
fn a_path_made_of_the_pods_own_name_is_shown() {
    let variable = |value: &str| {
        let env = format!("env: [Object.spec.containers.env{{name: 'HOME', value: '/cache/' + {value}}}]");
        let cluster = mutating(
            "a",
            &format!("Object{{spec: Object.spec{{containers: [Object.spec.containers{{name: 'app', {env}}}]}}}}"),
        );
        check(&cluster, &pod("experimentation", "", "")).result()["requests"][0]["object"]["spec"]["containers"][0]["env"][0]["value"].clone()
    };
    assert_eq!(
        [variable("object.metadata.name"), variable("'kqzvhwxrtplm'")],
        ["/cache/experimentation", "(redacted)"]
    );
}

#[test]
fn a_policy_that_does_not_compile_is_an_error_at_its_line() {
    let desk = Desk::with(&[("policy.yaml", &validating("a", "Deny", "nosuch(object)"))]);
    desk.run("check policy.yaml").exits(1).says("policy.yaml:8:").says("undeclared reference to 'nosuch'");
}
