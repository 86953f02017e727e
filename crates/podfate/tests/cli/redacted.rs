//! A value that a snapshot left out is a gap for whatever reads it, and for nothing else.

use crate::mock::webhook;
use crate::support::{Desk, Ran, configuration, findings, objects, pod};

const WAY_OUT: &str = "--live";
const CONTAINER: &str = "args: [--password, hunter2], command: [run-it], env: [{name: DB, value: two-words}],";
const PARAMS: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: p}, data: {token: hunter2, mode: strict}}";
const NAMESPACE: &str = "{apiVersion: v1, kind: Namespace, metadata: {name: default, annotations: {note: two words}}}";

/// A folder with `objects` as `dump.yaml`, and as `snapshot.yaml`.
fn desk(objects: &[&str]) -> Desk {
    let desk = Desk::with(&[("dump.yaml", &objects.join("\n---\n"))]);
    desk.run("snapshot --cluster dump.yaml snapshot.yaml").exits(0);
    desk
}

fn running() -> String {
    pod("web", "", CONTAINER)
}

/// Scans the snapshot of a running pod and `objects`, whose dump passes.
#[track_caller]
fn scan(objects: &[&str]) -> Ran {
    let desk = desk(&[&[&*running(), NAMESPACE], objects].concat());
    desk.run("scan --cluster dump.yaml").exits(0);
    desk.run("scan --cluster snapshot.yaml -o json")
}

fn policy(spec: &str, binding: &str) -> String {
    let head = "apiVersion: admissionregistration.k8s.io/v1, metadata: {name: p}, kind: ValidatingAdmissionPolicy";
    let rules = "{apiGroups: [''], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}";
    format!(
        "{{{head}, spec: {{matchConstraints: {{resourceRules: [{rules}]}}, paramKind: {{apiVersion: v1, kind: ConfigMap}},
        variables: [{{name: c, expression: 'object.spec.containers[0]'}}], {spec}}}}}\n---\n{PARAMS}\n---
{{{head}Binding, spec: {{policyName: p, paramRef: {{name: p, parameterNotFoundAction: Deny}}, {binding}}}}}"
    )
}

fn denying(expression: &str) -> String {
    policy(&format!("validations: [{{expression: \"{expression}\"}}]"), "validationActions: [Deny]")
}

fn gatekeeper(target: &str, spec: &str) -> String {
    format!(
        "{{apiVersion: templates.gatekeeper.sh/v1, kind: ConstraintTemplate, metadata: {{name: rule}}, spec: {{
        crd: {{spec: {{names: {{kind: Rule}}}}}}, targets: [{{target: admission.k8s.gatekeeper.sh, {target}}}]}}}}\n---
{{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Rule, metadata: {{name: p}}, spec: {{{spec}}}}}"
    )
}

fn rego(body: &str) -> String {
    let rule = format!("violation[{{\"msg\": \"no\"}}] {{ c := input.review.object.spec.containers[_]; {body} }}");
    format!("rego: {}", podfate_data::Value::from(format!("package rule\n{rule}")))
}

#[track_caller]
fn is_one_gap(ran: Ran, case: &str) {
    assert_eq!(findings(&ran.result()), ["warning policy-not-evaluated p"], "{case}");
    ran.exits(3).says(WAY_OUT);
}

#[test]
fn cel_that_reads_a_redacted_value_is_unknown() {
    for expression in [
        "variables.c.env.all(e, e.?value.orValue('') != 'all')",
        "variables.c.args.all(a, a != '--insecure')",
        "!('--insecure' in variables.c.args)",
        "!variables.c.args.join(' ').contains('--insecure')",
        "variables.c.env != [{'name': 'DB', 'value': 'all'}]",
        "size(variables.c.command) == 1",
        "!variables.c.?command[?1].hasValue()",
        "params.data.token != 'open'",
        "namespaceObject.metadata.annotations.all(k, namespaceObject.metadata.annotations[k] != 'x')",
        "oldObject == null || oldObject.spec.containers[0].env[0].value != 'all'",
    ] {
        is_one_gap(scan(&[&denying(expression)]), expression);
    }
    let conditional = "matchConditions: [{name: a, expression: \"object.spec.containers[0].env[0].value == 'all'\"}],
        validations: [{expression: 'false'}]";
    is_one_gap(scan(&[&policy(conditional, "validationActions: [Deny]")]), conditional);
}

#[test]
fn cel_that_reads_no_redacted_value_is_decided() {
    for expression in [
        "(object.spec.containers + object.spec.?initContainers.orValue([])).all(c, c.image == 'i')",
        "variables.c.env.all(e, e.name != 'LD_PRELOAD')",
        "variables.c.env.all(e, e.name != 'GPUS' || e.value != 'all')",
        "variables.c.env.all(e, e.value != 'all' || e.name != 'GPUS')",
        "has(variables.c.command) && size(variables.c.args) == 2 && variables.c.env != [] && 'env' in variables.c",
        "oldObject == null || object.spec.containers == oldObject.spec.containers",
        "params.data.mode == 'strict'",
    ] {
        assert_eq!(scan(&[&denying(expression)]).code, 0, "{expression}");
    }
    let both = "validations: [{expression: \"variables.c.args[0] == 'a'\"}, {expression: 'false'}]";
    desk(&[&running(), &policy(both, "validationActions: [Deny]")]).run("scan --cluster snapshot.yaml").exits(1);
}

#[test]
fn what_can_only_warn_leaves_no_gap() {
    let reading = "validations: [{expression: \"variables.c.args[0] != 'a'\"}],
        auditAnnotations: [{key: a, valueExpression: 'string(variables.c.args[0])'}]";
    for action in ["Warn", "Audit"] {
        scan(&[&policy(reading, &format!("validationActions: [{action}]"))]).exits(0);
    }
    for action in ["warn", "dryrun"] {
        scan(&[&gatekeeper(&rego("c.args[_] == \"a\""), &format!("enforcementAction: {action}"))]).exits(0);
    }
}

#[test]
fn the_marker_is_ordinary_text_without_a_snapshot() {
    let desk = Desk::with(&[("policy.yaml", &denying("variables.c.args[0] != '(redacted)'"))]);
    desk.pipe(pod("web", "", "args: [(redacted)],"), "check - --cluster policy.yaml").exits(1);
}

#[test]
fn a_constraint_is_unknown_only_if_it_reads_a_redacted_value() {
    let cel = |expression: &str| {
        let validation = format!("{{expression: \"object.spec.containers.all(c, {expression})\"}}");
        format!("code: [{{engine: K8sNativeValidation, source: {{validations: [{validation}]}}}}]")
    };
    for target in [rego("c.env[_].value == \"all\""), rego("count(c.command) > 1"), cel("c.args[0] != 'a'")] {
        is_one_gap(scan(&[&gatekeeper(&target, "")]), &target);
    }
    for target in [rego("c.image != \"i\""), rego("c.env[_].name == \"LD_PRELOAD\""), cel("c.image == 'i'")] {
        assert_eq!(scan(&[&gatekeeper(&target, "")]).code, 0, "{target}");
    }
}

#[test]
fn an_inventory_with_redacted_values_is_unknown() {
    let reading = rego("data.inventory.namespace[_].v1.Pod[_].spec.containers[_].args[_] == c.name");
    let desk = desk(&[&running(), &gatekeeper(&reading, "")]);
    desk.pipe(pod("new", "", ""), "check - --cluster dump.yaml").exits(0);
    desk.pipe(pod("new", "", ""), "check - --cluster snapshot.yaml").exits(3).says("reads each Pod");
}

#[test]
fn a_mutator_is_unknown_only_if_it_compares_a_redacted_value() {
    let mutator = |kind: &str, field: &str, parameters: &str| {
        format!(
            "{{apiVersion: mutations.gatekeeper.sh/v1, kind: {kind}, metadata: {{name: p}}, spec: {{parameters: {{{parameters}}},
            applyTo: [{{groups: [''], versions: [v1], kinds: [Pod]}}], location: 'spec.containers[name: *].{field}'}}}}"
        )
    };
    is_one_gap(scan(&[&mutator("ModifySet", "args", "operation: prune, values: {fromList: [--debug]}")]), "prune");
    scan(&[&mutator("ModifySet", "env", "values: {fromList: [{name: OTHER, value: a-b}]}")]).exits(0);
    scan(&[&mutator("Assign", "env[name: DB].value", "assign: {value: a-b}")]).exits(0);
}

#[test]
fn a_pod_default_may_conflict_by_a_redacted_value() {
    let preset = "{apiVersion: kubeflow.org/v1alpha1, kind: PodDefault, metadata: {name: p, resourceVersion: '7'},
        spec: {selector: {}, env: [{name: DB, value: two-words}]}}";
    let check =
        |container: &str| desk(&[preset]).pipe(pod("web", "", container), "check - --cluster snapshot.yaml -o json");
    is_one_gap(check(CONTAINER), "one name");
    check("env: [{name: OTHER, value: a}],").exits(0);
    check("env: [{name: DB, valueFrom: {fieldRef: {fieldPath: metadata.name}}}],").exits(1);

    is_one_gap(scan(&[preset]), "a pod that is older than the PodDefault");
    let merged =
        running().replace("name: web", "name: web, annotations: {poddefault.admission.kubeflow.org/poddefault-p: '7'}");
    desk(&[&merged, preset]).run("scan --cluster snapshot.yaml").exits(0);
}

#[test]
fn no_webhook_is_sent_a_marker() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let desk = desk(&[&running(), &configuration("Validating", "timeoutSeconds: 1")]);
    let arguments =
        format!("scan --cluster snapshot.yaml --webhook-url hook.example=http://{}", listener.local_addr().unwrap());
    desk.run(&format!("{arguments} -o json")).exits(3).says("left out").says(WAY_OUT);
    assert!(listener.accept().is_err());
}

#[test]
fn validation_takes_a_marker_for_a_valid_value() {
    let mounted = pod(
        "web",
        "volumes: [{name: v, emptyDir: {}}],",
        "volumeMounts: [{name: v, mountPath: /v}], terminationMessagePolicy: File,",
    );
    let desk = desk(&[&mounted]);
    desk.write("snapshot.yaml", desk.read("snapshot.yaml").replace("Policy: File", "Policy: (redacted)"));
    desk.run("scan --cluster snapshot.yaml").exits(0);
}

#[test]
fn an_update_of_a_redacted_object_is_refused_only_for_what_surely_changes() {
    let desk = desk(&[&running()]);
    desk.pipe(running(), "check - --cluster snapshot.yaml --old snapshot.yaml").exits(3).says("left out");
    desk.pipe(pod("web", "hostPID: true,", CONTAINER), "check - --cluster snapshot.yaml --old snapshot.yaml").exits(1);
}

#[test]
fn a_policy_that_reads_what_a_recording_left_out_is_a_gap() {
    let reply =
        "{allowed: true, patch: [{op: add, path: /spec/containers/0/env, value: [{name: TOKEN, value: hunter2}]}]}";
    let url = webhook(|_| objects(reply).remove(0));
    let desk = Desk::with(&[
        ("hook.yaml", &configuration("Mutating", "")),
        ("reads.yaml", &denying("variables.c.env[0].value != 'hunter2'")),
        ("other.yaml", &denying("variables.c.env[0].name == 'TOKEN'")),
        ("pod.yaml", &pod("a", "", "")),
    ]);
    let check = |rest: &str| desk.run(&format!("check pod.yaml --cluster hook.yaml {rest}"));
    check(&format!("--cluster reads.yaml --webhook-url hook.example={url}")).exits(1);
    check(&format!("--webhook-url hook.example={url} --record r.json")).exits(0);
    check("--cluster reads.yaml --replay r.json").exits(3).says("recording left out");
    check("--cluster other.yaml --replay r.json").exits(0);
}
