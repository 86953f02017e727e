//! Kyverno's rules that write other objects, and the order of those that mutate.

use crate::support::{Desk, Ran};

const NAMESPACE: &str = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop}}\n";
const HERE: &str = "namespace: '{{ request.object.metadata.name }}'";
const QUOTA: &str = "apiVersion: v1, kind: ResourceQuota, name: q, data: {spec: {hard: {pods: '3'}}}";
const SETTINGS: &str = "apiVersion: v1, kind: ConfigMap, name: settings, data: {data: {mode: fast}}";
const READS_MODE: &str = "env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: mode}}}],";

fn policy(name: &str, trigger: &str, rule: &str) -> String {
    format!(
        "---\n{{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: {name}}}, spec: {{
        rules: [{{name: r, match: {{any: [{{resources: {{kinds: [{trigger}]}}}}]}}, {rule}}}]}}}}\n"
    )
}

fn generating(what: &str) -> String {
    policy("p", "Namespace", &format!("generate: {{{HERE}, {what}}}"))
}

fn in_cel(kind: &str, name: &str, trigger: &str, spec: &str) -> String {
    format!(
        "---\n{{apiVersion: policies.kyverno.io/v1beta1, kind: {kind}, metadata: {{name: {name}}}, spec: {{{spec},
        matchConstraints: {{resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [{trigger}]}}]}}}}}}\n"
    )
}

fn pod_spec(spec: &str, container: &str) -> String {
    format!("{{{spec} containers: [{{{container} name: a, image: i}}]}}")
}

fn app(name: &str, replicas: u32, spec: &str, container: &str) -> String {
    format!("---\n{}\n", crate::support::deployment(name, replicas, &pod_spec(spec, container)))
}

fn bare(spec: &str) -> String {
    format!("---\n{{apiVersion: v1, kind: Pod, metadata: {{name: one}}, spec: {}}}\n", pod_spec(spec, ""))
}

fn check(cluster: &str, inputs: &str, flags: &str) -> Ran {
    Desk::with(&[("c.yaml", cluster)]).pipe(inputs, &format!("check - -n shop --cluster c.yaml {flags}"))
}

/// With a new namespace, in a cluster that has nothing else.
fn fresh(cluster: &str, inputs: &str) -> Ran {
    check(cluster, &format!("{NAMESPACE}{inputs}"), "--complete")
}

#[test]
fn a_workload_races_with_a_generated_quota_that_it_exceeds() {
    let cluster = generating(QUOTA);
    fresh(&cluster, &app("web", 3, "", "")).exits(0);
    fresh(&cluster, &app("web", 4, "", "")).exits(3).says("the Kyverno policy p generates ResourceQuota");
    fresh(&cluster, &(app("web", 2, "", "") + &app("api", 2, "", ""))).exits(3);
    check(&cluster, &(NAMESPACE.to_owned() + &app("web", 4, "", "")), "--assume-pass p").exits(0);
    let nightly = format!(
        "---\n{{apiVersion: batch/v1, kind: CronJob, metadata: {{name: nightly}}, spec: {{schedule: '@daily',
        jobTemplate: {{spec: {{template: {{spec: {}}}}}}}}}}}",
        pod_spec("restartPolicy: Never,", "")
    );
    fresh(&cluster.replace("'3'", "'0'"), &nightly).exits(1).says("quota-exceeded");
}

#[test]
fn what_does_not_bear_on_a_workload_or_is_there_already_changes_nothing() {
    let (web, same) = (app("web", 4, "", ""), "apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, name: deny");
    fresh(&generating(&format!("{same}, data: {{spec: {{podSelector: {{}}}}}}")), &web).exits(0);
    fresh(&(generating(QUOTA) + NAMESPACE), &web).exits(0);
    let raised =
        "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: shop}, spec: {hard: {pods: 9}}}";
    let relabelled = NAMESPACE.replace("shop}", "shop, labels: {a: b}}") + &web;
    check(&(generating(QUOTA) + NAMESPACE + raised), &relabelled, "").exits(0);
    check(&(generating(&format!("synchronize: true, {QUOTA}")) + NAMESPACE + raised), &relabelled, "").exits(3);
    let unmet = "preconditions: {all: [{key: '{{ request.object.metadata.name }}', operator: Equals, value: other}]},";
    fresh(&generating(QUOTA).replace("generate:", &format!("{unmet} generate:")), &web).exits(0);
}

#[test]
fn pods_wait_for_what_is_generated_and_a_bare_pod_does_not() {
    let web = app("web", 1, "", READS_MODE);
    fresh(&generating(QUOTA), &web).exits(1).says("config-missing");
    fresh(&generating(SETTINGS), &web).exits(0);
    fresh(&generating(&SETTINGS.replace("mode", "other")), &web).exits(1).says("couldn't find key mode");
    fresh(&policy("p", "Pod", &format!("generate: {{namespace: shop, {SETTINGS}}}")), &web).exits(0);
    let (account, own) =
        (generating("apiVersion: v1, kind: ServiceAccount, name: own, data: {}"), "serviceAccountName: own,");
    fresh(&account, &app("web", 1, own, "")).exits(0);
    fresh(&account, &bare(own)).exits(3).says("if it comes before");
}

#[test]
fn a_clone_needs_its_source_and_a_list_makes_one_object_for_each_element() {
    let (web, of_kind) = (app("web", 1, "", READS_MODE), "apiVersion: v1, kind: ConfigMap");
    let source =
        "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: default}, data: {mode: a}}";
    let cloning = generating(&format!("{of_kind}, name: settings, clone: {{namespace: default, name: settings}}"));
    fresh(&cloning, &web).exits(1);
    fresh(&(cloning.clone() + source), &web).exits(0);
    fresh(&(generating("cloneList: {namespace: default, kinds: [v1/ConfigMap]}") + source), &web).exits(0);
    let each = format!("list: \"['other', 'settings']\", {HERE}, {}", SETTINGS.replace("settings", "'{{ element }}'"));
    fresh(&policy("p", "Namespace", &format!("generate: {{foreach: [{{{each}}}]}}")), &web).exits(0);
    let timed = generating(&SETTINGS.replace("fast", "'{{ time_now() }}'"));
    fresh(&timed, &web).exits(3).says("may write ConfigMap");
    fresh(&timed, &web.replace("settings", "other")).exits(1);
    let unseen = cloning.replace("ConfigMap", "LimitRange");
    check(&unseen, &(NAMESPACE.to_owned() + &app("web", 1, "", "")), "").exits(3).says("may write LimitRange");
}

#[test]
fn a_policy_among_the_inputs_is_sure_to_act_only_on_existing_objects() {
    let web = app("web", 1, "", READS_MODE);
    let existing = generating(&format!("generateExisting: true, {SETTINGS}"));
    let other = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: other, namespace: default}}\n";
    let cluster = other.to_owned() + NAMESPACE;
    check(&cluster, &(existing + &web), "").exits(0);
    check(&cluster, &(generating(SETTINGS) + &web), "").exits(1).says("config-missing");
    check(other, &(generating(SETTINGS) + NAMESPACE + &web), "").exits(3);
}

#[test]
fn scan_judges_what_a_planned_policy_writes_for_existing_objects() {
    let cluster = NAMESPACE.to_owned() + &bare("").replace("name: one", "name: one, namespace: shop");
    let limits = "apiVersion: v1, kind: LimitRange, name: l, data: {spec: {limits: [{type: Pod, max: {cpu: '1'}}]}}";
    let existing = generating(&format!("generateExisting: true, {limits}"));
    for (policy, code) in [(generating(limits), 0), (existing.replace("'1'", "'{{ time_now() }}'"), 3), (existing, 1)] {
        Desk::with(&[("c.yaml", &cluster), ("p.yaml", &policy)]).run("scan --cluster c.yaml --with p.yaml").exits(code);
    }
}

#[test]
fn a_rule_may_change_a_namespace_or_a_workload_afterwards() {
    let changing = |target: &str, patch: &str| {
        policy("p", "Namespace", &format!("mutate: {{targets: [{{{target}}}], patchStrategicMerge: {patch}}}"))
    };
    let web = app("web", 1, "hostNetwork: true,", "");
    let strict = "{metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}}";
    fresh(&changing("apiVersion: v1, kind: Namespace, name: shop", strict), &web).exits(3).says("changes Namespace");
    let deployments = "apiVersion: apps/v1, kind: Deployment, namespace: shop";
    let template = |fields: &str| changing(deployments, &format!("{{spec: {{template: {{{fields}}}}}}}"));
    fresh(&template("spec: {priorityClassName: gone}"), &web).exits(3).says("changes Deployment");
    fresh(&template("metadata: {annotations: {at: '{{ time_now() }}'}}"), &web).exits(0);
    fresh(&template("spec: {hostname: '{{ time_now() }}'}"), &web).exits(3);
}

#[test]
fn policies_in_cel_write_other_objects_too() {
    let quota = r#"{"apiVersion": dyn("v1"), "kind": dyn("ResourceQuota"), "metadata": dyn({"name": "q"}),
        "spec": dyn({"hard": {"pods": "3"}})}"#;
    let spec = format!("generate: [{{expression: 'generator.Apply(object.metadata.name, [{quota}])'}}]");
    let hook = crate::support::configuration("Validating", "")
        .replace("hook.example", "gpol.validate.kyverno.svc-ignore")
        .replace("name: hook}", "name: hook, path: /gpol/p}")
        .replace("pods, secrets", "namespaces");
    let cluster = in_cel("GeneratingPolicy", "p", "namespaces", &spec) + "---\n" + &hook;
    fresh(&cluster, &app("web", 3, "", "")).exits(0);
    fresh(&cluster, &app("web", 4, "", "")).exits(3).says("generates ResourceQuota");
    let spec = "evaluation: {mutateExisting: {enabled: true}},
        targetMatchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments]}]},
        mutations: [{patchType: JSONPatch, jsonPatch: {expression:
        '[JSONPatch{op: \"add\", path: \"/spec/template/spec/priorityClassName\", value: \"gone\"}]'}}]";
    let ran = fresh(&in_cel("MutatingPolicy", "p", "namespaces", spec), &app("web", 1, "", ""));
    ran.exits(3).says("changes Deployment").never_says("fails");
}

#[test]
fn no_workload_passes_or_fails_by_the_order_of_policies() {
    let merging = |name: &str, patch: &str| policy(name, "Pod", &format!("mutate: {{patchStrategicMerge: {patch}}}"));
    let tiers = |key: &str, tiers: &[&str]| {
        let one = |(at, tier)| merging(&format!("p{at}"), &format!("{{metadata: {{labels: {{{key}: {tier}}}}}}}"));
        let rule = "validate: {failureAction: Enforce, pattern: {metadata: {labels: {tier: '!bad'}}}}";
        String::from_iter(tiers.iter().enumerate().map(one)) + &policy("v", "Pod", rule)
    };
    let (pod, web) = (bare(""), app("web", 1, "", ""));
    for (key, given, code) in [
        ("tier", &["a", "b"][..], 0),
        ("tier", &["bad", "b"], 3),
        ("tier", &["a", "bad"], 3),
        ("tier", &["bad", "bad"], 1),
        ("+(tier)", &["a", "bad", "a"], 3),
        ("tier", &["a", "a", "a", "a", "a"], 0),
        ("tier", &["a", "b", "c", "d", "e"], 3),
    ] {
        assert_eq!([&pod, &web].map(|it| check(&tiers(key, given), it, "").code), [code; 2], "{key} {given:?}");
    }
    check(&tiers("tier", &["bad", "b"]), &pod, "").says("in one order the verdict is denied (kyverno, by v)");
    check(&tiers("tier", &["a", "bad"]), &pod, "--assume-pass admission-order").exits(1);
    let local =
        tiers("tier", &["bad", "b"]).replace("ClusterPolicy, metadata: {name: p1", "Policy, metadata: {name: p1");
    check(&local, &pod, "").exits(0);
    let variables = (0..6).map(|at| {
        merging(&format!("p{at}"), &format!("{{spec: {{containers: [{{name: a, env: [{{name: V{at}}}]}}]}}}}"))
    });
    let on_creation =
        String::from_iter(variables.clone()).replace("kinds: [Pod]", "kinds: [Pod], operations: [CREATE]");
    check(&on_creation, &pod, "").exits(0);
    check(&String::from_iter(variables.take(2)), &pod, "").exits(3).says("in one order the verdict is frozen");
    let class = |name: &str, class: &str| {
        let patch = format!("Object{{spec: Object.spec{{runtimeClassName: \"{class}\"}}}}");
        let spec =
            format!("mutations: [{{patchType: ApplyConfiguration, applyConfiguration: {{expression: '{patch}'}}}}]");
        in_cel("MutatingPolicy", name, "pods", &spec)
    };
    let runtime = "---\n{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: there}, handler: runc}";
    check(&(class("a", "gone") + &class("b", "there") + runtime), &pod, "").exits(3).says("no fixed order");
}
