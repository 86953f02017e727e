//! Kyverno's ClusterPolicies through the commands.

use crate::support::{Desk, deployment, pod};

const POLICY: &str = "apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: house}
spec:
  rules:
  - name: rule
    match: {any: [{resources: {kinds: [Pod]}}]}
    validate:
      failureAction: Enforce
      message: Keep the house rules.
      pattern:
        metadata: {labels: {tier: gold | silver}}
        spec: {containers: [{securityContext: {allowPrivilegeEscalation: 'false'}}]}
";
const SPEC: &str = "{containers: [{name: a, image: i}, {name: b, image: i}]}";

#[test]
fn fix_satisfies_a_pattern() {
    let desk = Desk::with(&[("policy.yaml", POLICY), ("app.yaml", &deployment("web", 1, SPEC))]);
    desk.run("check app.yaml --cluster policy.yaml").exits(1).says("error[kyverno]").says("policy.yaml:6");
    desk.run("fix app.yaml --cluster policy.yaml --write").never_says("passes");
    assert!(!desk.read("app.yaml").contains("allowPrivilegeEscalation"));
    desk.run("fix app.yaml --cluster policy.yaml --write --unsafe").exits(0);
    assert!(desk.read("app.yaml").contains("tier: gold"));
    desk.run("check app.yaml --cluster policy.yaml").exits(0);
}

#[test]
fn scan_previews_a_policy() {
    let desk = Desk::with(&[("policy.yaml", POLICY), ("cluster.yaml", &pod("web", "", ""))]);
    desk.run("scan --cluster cluster.yaml").exits(0);
    desk.run("scan --cluster cluster.yaml --with policy.yaml").exits(1).says("Keep the house rules");
}

#[test]
fn a_policy_that_does_not_compile_is_an_error_at_its_line() {
    let desk = Desk::with(&[("policy.yaml", &POLICY.replace("the house", "{{ request.[ }}"))]);
    desk.pipe(pod("web", "", ""), "check --cluster policy.yaml").exits(2).says("policy.yaml:10").says("is no JMESPath");
    desk.run("check policy.yaml").exits(1).says("policy.yaml:10");
}

#[test]
fn a_snapshot_keeps_the_config_maps_that_rules_read_and_hides_the_rest() {
    let reading = |key: &str| {
        let condition = format!("{{key: \"{{{{ {key} }}}}\", operator: Equals, value: closed}}");
        let (head, _) = POLICY.split_once("      pattern:").unwrap();
        format!("{head}      deny: {{conditions: [{condition}]}}\n    context: [{{name: m, configMap: {{name: m}}}}]\n")
    };
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: m, namespace: default}, data: {state: closed}}";
    let running = pod("web", "", "env: [{name: DB, value: two-words}],");
    for (key, codes) in [("m.data.state", [1, 1]), ("to_upper(request.object.spec.containers[0].env[0].value)", [0, 3])]
    {
        let desk = Desk::with(&[("dump.yaml", &[&*reading(key), map, &running].join("\n---\n"))]);
        desk.run("snapshot --cluster dump.yaml snapshot.yaml").exits(0);
        desk.run("scan --cluster dump.yaml").exits(codes[0]);
        desk.run("scan --cluster snapshot.yaml").exits(codes[1]);
    }
}
