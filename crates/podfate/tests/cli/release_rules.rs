//! Quotas, LimitRanges and policies that come in the middle of a release, and what `fix` and `explain` make of its order.

use crate::releases::{
    ACCOUNT, DEFINITION, MODEL, NAMESPACE, annotated, chart, check, nodes, quota, stream, verdicts, with_gpus,
};
use crate::support::{Desk, deployment, enforcing, findings, pod};

const RANGE: &str = "{apiVersion: v1, kind: LimitRange, metadata: {name: sizes},
    spec: {limits: [{type: Container, default: {cpu: 1}}]}}";
const POLICY: &str = "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: owned},
    spec: {matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: [CREATE], resources: [KINDS]}]},
    validations: [{expression: 'has(object.metadata.annotations)'}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: owned},
    spec: {policyName: owned, validationActions: [Deny]}}";

fn config_map(name: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}")
}

fn new_quota(hard: &str) -> String {
    format!("{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: q}}, spec: {{hard: {{{hard}}}}}}}")
}

fn web() -> String {
    deployment("web", 1, "{containers: [{name: a, image: i}]}")
}

#[test]
fn what_finds_a_quota_taken_does_not_exist_for_the_rest() {
    let reader = pod("reader", "", "envFrom: [{configMapRef: {name: b}}],");
    let inputs = stream(&[&config_map("a"), &config_map("b"), &reader]);
    let cluster = |room| quota("configmaps", room, "0") + &nodes(&[0]);
    assert_eq!(verdicts(&cluster("1"), &inputs, ""), "passes denied fails-on-node");
    check(&cluster("1"), &inputs, "").says("ConfigMap default/b is refused itself");
    assert_eq!(verdicts(&cluster("2"), &inputs, ""), "passes passes passes");
    assert_eq!(verdicts(&cluster("1"), &inputs, "--each"), "passes passes passes");
}

#[test]
fn a_claim_that_a_stateful_set_crowds_out_does_not_exist_either() {
    let spec = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 6Gi}}}";
    let set = with_gpus("db", 1, 0).replace("Deployment", "StatefulSet");
    let set = format!("{set}  volumeClaimTemplates: [{{metadata: {{name: data}}, {spec}}}]\n");
    let claim = format!("{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: logs}}, {spec}}}");
    let user = pod("user", "volumes: [{name: v, persistentVolumeClaim: {claimName: logs}}],", "");
    let cluster = quota("requests.storage", "10Gi", "0") + &nodes(&[0]);
    check(&cluster, &stream(&[&set, &claim, &user]), "").says("PersistentVolumeClaim default/logs is refused itself");
}

#[test]
fn a_later_limit_range_gives_a_pod_no_defaults() {
    let (cluster, bare) = (quota("limits.cpu", "8", "0"), pod("bare", "", ""));
    assert_eq!(verdicts(&cluster, &stream(&[RANGE, &bare]), "--complete"), "passes passes");
    let late = stream(&[&bare, RANGE]);
    check(&cluster, &late, "--complete").exits(1).says("kubectl sends this before LimitRange default/sizes");
    check(&cluster, &late, "").exits(0).says("unless the cluster has the later inputs' rules already");
    for flags in ["--each", "--installer helm", "--installer argo-cd"] {
        assert_eq!(verdicts(&cluster, &late, &format!("--complete {flags}")), "passes passes", "{flags}");
    }
    // The ReplicaSet tries again, and a hook has no time to.
    assert_eq!(verdicts(&cluster, &stream(&[&web(), RANGE]), "--complete"), "passes passes");
    let hook = annotated(&bare, "helm.sh/hook: pre-install");
    assert_eq!(verdicts(&cluster, &chart(&[&hook, RANGE]), ""), "denied passes");
    // It passes before both rules, and after both.
    let between = stream(&[&new_quota("limits.cpu: 8"), &bare, RANGE]);
    assert_eq!(verdicts("", &between, "--complete"), "passes denied passes");
}

#[test]
fn a_later_quota_counts_what_it_could_not_stop() {
    let [a, b, c] = ["a", "b", "c"].map(config_map);
    let inputs = stream(&[&a, &b, &new_quota("configmaps: 1"), &c]);
    assert_eq!(verdicts("", &inputs, "--complete"), "passes passes passes denied");
    check("", &inputs, "--complete").says("once the later inputs are applied");

    let wave = annotated(&with_gpus("web", 1, 4), "argocd.argoproj.io/sync-wave: '-1'");
    let inputs = stream(&[&wave, &new_quota("requests.nvidia.com/gpu: 3"), &with_gpus("api", 1, 1)]);
    assert_eq!(verdicts(&nodes(&[8]), &inputs, "--complete"), "passes passes denied");
}

#[test]
fn a_new_quota_counts_the_inputs_that_exist_already() {
    let [a, b] = ["a", "b"].map(config_map);
    assert_eq!(verdicts(&a, &stream(&[&new_quota("configmaps: 1"), &a, &b]), ""), "passes passes denied");
    let full = stream(&[&a, &quota("configmaps", "1", "1")]);
    assert_eq!(verdicts(&full, &stream(&[&a, &b]), ""), "passes denied");
}

#[test]
fn helms_own_secret_counts_against_a_quota() {
    let (secret, settings) = (config_map("s").replace("ConfigMap", "Secret"), config_map("a"));
    for resource in ["secrets", "count/secrets"] {
        assert_eq!(verdicts(&quota(resource, "2", "0"), &chart(&[&secret]), ""), "passes");
        assert_eq!(verdicts(&quota(resource, "2", "1"), &chart(&[&secret]), ""), "denied");
        assert_eq!(verdicts(&quota(resource, "2", "1"), &chart(&[&secret]), "--installer argo-cd"), "passes");
    }
    let full = quota("secrets", "1", "1");
    check(&full, &chart(&[&settings]), "").exits(1).says("Helm stores each revision in a Secret");
    let elsewhere = settings.replace("name: a", "name: a, namespace: shop");
    assert_eq!(verdicts(&stream(&[&full, NAMESPACE]), &chart(&[&elsewhere]), ""), "passes");
    // An upgrade may delete an old revision first.
    let desk = Desk::with(&[("cluster.yaml", &full), ("in.yaml", &chart(&[&settings]))]);
    desk.run("check in.yaml --old in.yaml --cluster cluster.yaml").exits(3);
    desk.write("new.yaml", chart(&[&settings, &secret]));
    for (used, exit) in [("1", 0), ("2", 3), ("3", 1)] {
        desk.write("cluster.yaml", quota("secrets", "3", used));
        desk.run("check new.yaml --old in.yaml --cluster cluster.yaml").exits(exit);
    }
    // The chart's own quota comes too late to stop it.
    assert_eq!(verdicts("", &chart(&[&new_quota("secrets: 0"), &settings]), ""), "passes passes");
    assert_eq!(verdicts("", &chart(&[&new_quota("secrets: 1"), &secret]), ""), "passes denied");
}

#[test]
fn a_new_namespace_starts_with_a_config_map_and_an_account() {
    let (namespace, settings) = (NAMESPACE.replace("shop", "new"), config_map("a"));
    for (resource, object) in [("configmaps", settings.as_str()), ("count/serviceaccounts", ACCOUNT)] {
        for (room, verdict) in [(1, "denied"), (2, "passes")] {
            let inputs = stream(&[&namespace, &new_quota(&format!("{resource}: {room}")), object]);
            assert_eq!(verdicts("", &inputs, "-n new"), format!("passes passes {verdict}"), "{resource}");
        }
    }
}

#[test]
fn a_rule_that_is_loosened_later_holds_as_it_was() {
    let ([a, b], raised) = (["a", "b"].map(config_map), new_quota("configmaps: 9"));
    let cluster = quota("configmaps", "1", "0");
    assert_eq!(verdicts(&cluster, &stream(&[&a, &b, &raised]), ""), "passes denied passes");
    assert_eq!(verdicts(&cluster, &stream(&[&raised, &a, &b]), ""), "passes passes unknown");
    let (full, racing) = (quota("configmaps", "1", "1"), stream(&[&raised, &a]));
    check(&full, &racing, "").exits(3).says("before the new rules take effect");
    check(&full, &racing, "--assume-pass rules-loaded").exits(0);
    check(&full, &racing, "--installer flux").exits(0);
    check(&quota("pods", "1", "1"), &stream(&[&new_quota("pods: 9"), &web()]), "").exits(0);
    let (strict, open) = (enforcing("restricted"), enforcing("privileged"));
    assert_eq!(verdicts(&strict, &stream(&[&pod("p", "", ""), &open]), ""), "denied passes");
    assert_eq!(verdicts(&strict, &stream(&[&web(), &open]), ""), "passes passes");
}

#[test]
fn a_later_policy_refuses_only_the_next_time_and_races_with_pods() {
    let first = |kinds, object: &str, flags: &str| {
        let result =
            check("", &stream(&[object, &POLICY.replace("KINDS", kinds)]), &format!("-o json {flags}")).result();
        format!("{}: {}", result["verdict"].str(), findings(&result).join(", "))
    };
    assert_eq!(first("deployments", &web(), "--complete"), "passes: warning admission-policy owned");
    assert_eq!(first("pods", &web(), "--complete"), "unknown: warning admission-policy owned");
    // A cluster that was not given may have the policy already.
    assert_eq!(first("deployments", &web(), ""), "denied: error admission-policy owned");
    assert_eq!(first("pods", &web(), "--complete --each"), "denied: error admission-policy owned");
    let nightly = "{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: '@daily',
        jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}}";
    assert_eq!(first("pods", nightly, "--complete"), "denied: error admission-policy owned");
}

#[test]
fn pods_that_beat_a_mutator_keep_what_they_lack() {
    let tolerate = "{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: tolerate,
        annotations: {pod-policies.kyverno.io/autogen-controllers: none}}, spec: {rules: [{name: add,
        match: {any: [{resources: {kinds: [Pod], operations: [CREATE]}}]},
        mutate: {patchStrategicMerge: {spec: {tolerations: [{key: gpu, operator: Exists}]}}}}]}}";
    let other = tolerate.replace("name: tolerate", "name: other").replace("[Pod]", "[Secret]");
    let node = nodes(&[0]).replace("status:", "spec: {taints: [{key: gpu, effect: NoSchedule}]}, status:");
    let cluster = stream(&[&other]) + &node;
    let first = stream(&[tolerate, &web()]);
    check(&cluster, &first, "").exits(3).says("before the new rules take effect").says("--assume-pass rules-loaded");
    check(&cluster, &first, "--assume-pass rules-loaded").exits(0).never_says("warning");
    check(&node, &first, "").exits(0).says("before the new rules take effect");
    check(&stream(&[&other, &nodes(&[0])]), &first, "").exits(0).never_says("take effect");
    let wave = annotated(&web(), "argocd.argoproj.io/sync-wave: '1'");
    assert_eq!(verdicts(&cluster, &stream(&[tolerate, &wave]), ""), "passes passes");
    check(&cluster, &stream(&[&web(), tolerate]), "").exits(3).says("if its pods are created before the later inputs");
    assert_eq!(verdicts(&cluster, &stream(&[&pod("p", "", ""), tolerate]), ""), "unschedulable passes");
}

#[test]
fn many_namespaces_share_the_engines_and_too_many_turns_are_unknown() {
    let (mut apart, mut alternating) = (String::new(), String::new());
    for index in 0..100 {
        let namespace = NAMESPACE.replace("shop", &format!("n{index}"));
        let own = stream(&[&new_quota("limits.cpu: 8"), &pod("bare", "", ""), RANGE]);
        apart += &(stream(&[&namespace]) + &own.replace("metadata: {", &format!("metadata: {{namespace: n{index}, ")));
        alternating += &stream(&[&config_map(&format!("c{index}")), &RANGE.replace("sizes", &format!("r{index}"))]);
    }
    assert_eq!(verdicts("", &apart, "--complete"), ["passes passes denied passes"; 100].join(" "));
    let found = verdicts("", &alternating, "--complete");
    assert!(found.starts_with("passes passes") && found.ends_with("unknown passes"), "{found}");
}

#[test]
fn fix_does_not_call_fixed_what_check_then_refuses() {
    let both = stream(&[&web(), &web().replace("web", "api")]);
    let desk = Desk::with(&[("cluster.yaml", &quota("requests.cpu", "150m", "0")), ("in.yaml", &both)]);
    desk.run("fix in.yaml --cluster cluster.yaml --each").exits(0).says("2 fixed, 0 not fixed");
    desk.run("fix in.yaml --cluster cluster.yaml --write").exits(1).says("1 fixed, 1 not fixed").says("alone");
    desk.run("check in.yaml --cluster cluster.yaml").exits(1).says("1 denied");

    let late = stream(&[&pod("bare", "serviceAccountName: runner,", ""), ACCOUNT]);
    desk.pipe(&late, "fix - --complete").exits(1).says("kubectl sends this before").never_says("nothing to fix");
    desk.pipe(&late, "fix - --complete --installer helm").exits(0).says("nothing to fix");
}

#[test]
fn explain_confirms_what_only_the_inputs_together_show() {
    let error = "Error from server (Forbidden): error when creating \"in.yaml\": configmaps \"b\" is forbidden: \
        exceeded quota: q, requested: configmaps=1, used: configmaps=1, limited: configmaps=1";
    let inputs = stream(&[&config_map("a"), &config_map("b")]);
    let desk = Desk::with(&[("cluster.yaml", &quota("configmaps", "1", "0")), ("in.yaml", &inputs)]);
    desk.pipe(error, "explain -f in.yaml --cluster cluster.yaml").says("confirmed: podfate check finds the same");
    desk.pipe(error, "explain -f in.yaml --cluster cluster.yaml --each").says("not confirmed");
    desk.pipe(error, "explain --each").exits(2).says("--each has no effect");
}

#[test]
fn a_new_quota_cannot_count_a_new_kind_at_once() {
    let (counting, argo) = (new_quota("count/models.ml.example.com: 9"), "--complete --installer argo-cd");
    let inputs = stream(&[DEFINITION, &counting, MODEL]);
    check("", &inputs, argo).exits(3).says("status unknown for quota");
    check("", &inputs, &format!("{argo} --assume-pass rules-loaded")).exits(0);
    check("", &inputs, "--complete --installer flux").exits(0);
    check(DEFINITION, &inputs, argo).exits(0).never_says("status unknown");
    check("", &stream(&[DEFINITION, &new_quota("configmaps: 9"), MODEL]), argo).exits(0);
}
