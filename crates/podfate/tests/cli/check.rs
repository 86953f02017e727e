//! `check`: verdicts, findings and defaults. The servers' own answers are replayed by the harness.

use crate::support::{Desk, configuration, deployment, enforcing, findings, pod};

const PRIVILEGED: &str = "{containers: [{name: app, image: i, securityContext: {privileged: true}}]}";

#[test]
fn a_refused_pod_is_shown_at_its_line_in_the_template() {
    let desk = Desk::with(&[("cluster.yaml", &enforcing("baseline")), ("web.yaml", &deployment("web", 1, PRIVILEGED))]);
    let result = desk.run("check web.yaml --cluster cluster.yaml -o json").exits(1).result();
    let requests: Vec<_> =
        result["requests"].items().iter().map(|request| (request["kind"].str(), request["code"].int())).collect();
    assert_eq!(requests, [("Deployment", 201), ("ReplicaSet", 201), ("Pod", 403)]);
    assert_eq!(findings(&result), ["error pod-security PodSecurity"]);
    let finding = result["findings"].items().iter().find(|finding| finding["severity"] == "error").unwrap();
    assert_eq!(finding["path"], "/spec/template/spec/containers/0/securityContext/privileged");
    assert_eq!((finding["location"]["file"].str(), finding["location"]["line"].int()), ("web.yaml", 9));
    desk.run("check web.yaml --cluster cluster.yaml").says("--> web.yaml:9:").says("gets no pod").never_says("\x1b");
}

#[test]
fn blockers_behind_the_first_refusal_are_listed() {
    let desk = Desk::with(&[("cluster.yaml", &enforcing("baseline"))]);
    let ran = desk.pipe(
        pod("a", "hostPID: true, serviceAccountName: gone,", ""),
        "check - --cluster cluster.yaml --complete -o json",
    );
    assert_eq!(
        findings(&ran.result()),
        ["error service-account-missing ServiceAccount", "error pod-security PodSecurity"]
    );
}

#[test]
fn a_pod_that_nobody_asks_for_is_a_warning_only() {
    let desk = Desk::with(&[("cluster.yaml", &enforcing("baseline"))]);
    let result =
        desk.pipe(deployment("web", 0, PRIVILEGED), "check - --cluster cluster.yaml -o json").exits(0).result();
    assert!(result["requests"].items().iter().all(|request| request["kind"] != "Pod"));
    assert!(findings(&result).contains(&"warning pod-security PodSecurity".to_owned()));
}

#[test]
fn what_is_missing_is_assumed_until_the_cluster_is_known() {
    let (desk, pod) = (Desk::with(&[]), pod("a", "serviceAccountName: runner,", ""));
    desk.pipe(&pod, "check -").exits(0).says("assumed").says("runner");
    desk.pipe(&pod, "check - --complete").exits(1).says("service-account-missing");
    desk.pipe(
        format!("{{apiVersion: v1, kind: ServiceAccount, metadata: {{name: runner}}}}\n---\n{pod}"),
        "check - --complete",
    )
    .exits(0);
}

#[test]
fn an_input_that_loosens_the_cluster_is_a_warning() {
    let desk = Desk::with(&[("cluster.yaml", &enforcing("restricted"))]);
    desk.pipe(format!("{}---\n{}", enforcing("privileged"), pod("a", "", "")), "check - --cluster cluster.yaml")
        .exits(0)
        .says("warning[cluster-loosened]");
}

#[test]
fn a_quota_with_room_for_some_replicas_denies_the_workload() {
    let quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {pods: 3}}, status: {hard: {pods: 3}, used: {pods: 1}}}";
    let desk = Desk::with(&[("cluster.yaml", quota)]);
    let check = |replicas| {
        desk.pipe(deployment("web", replicas, "{containers: [{name: a, image: i}]}"), "check - --cluster cluster.yaml")
    };
    check(5).exits(1).says("gets too few pods").says("room for 2 of 5");
    check(2).exits(0).never_says("quota-exceeded");
}

#[test]
fn inputs_that_fit_a_quota_alone_and_not_together_are_refused() {
    let quota =
        "{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {cpu: 5, configmaps: 1}}}\n---\n";
    let two_cpus =
        |name| deployment(name, 2, "{containers: [{name: a, image: i, resources: {requests: {cpu: 1}}}]}") + "---\n";
    let [a, b, c] = ["a", "b", "c"].map(two_cpus);
    let map = |name| format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}\n---\n");
    let desk = Desk::with(&[("quota.yaml", quota)]);
    let check = |inputs: String, flags| desk.pipe(inputs, &format!("check - --cluster quota.yaml {flags}"));

    check(format!("{a}{b}{c}"), "")
        .exits(1)
        .says("Deployment default/c")
        .says("ResourceQuota team has room for 1 of 2 more pods")
        .never_says("Deployment default/b");
    check(map("one") + &map("two"), "").exits(1).says("ConfigMap default/two: is refused");
    for (inputs, flags) in [([&a, &b, &b], ""), ([&a, &b, &c], "--each")] {
        check(inputs.map(String::as_str).concat(), flags).exits(0).never_says("quota-exceeded");
    }
}

#[test]
fn a_refusal_behind_an_unevaluated_mutator_is_only_likely() {
    let desk = Desk::with(&[
        ("cluster/ns.yaml", &enforcing("baseline")),
        ("cluster/hook.yaml", &configuration("Mutating", "")),
    ]);
    let web = deployment("web", 1, PRIVILEGED);
    let result = desk.pipe(&web, "check - --cluster cluster -o json").exits(3).result();
    assert!(findings(&result).iter().all(|finding| finding.starts_with("warning")));
    assert!(findings(&result).contains(&"warning webhook-not-evaluated hook.example".to_owned()));
    desk.pipe(&web, "check - --cluster cluster --assume-pass hook.example").exits(1);
    desk.pipe(&web, "check - --cluster cluster --assume-pass other.example").exits(3).says("likely:");
}

#[test]
fn custom_resources_are_followed_by_table_and_never_passed_in_silence() {
    let custom = |api_version: &str, kind: &str, spec: &str| {
        format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: a}}, spec: {spec}}}")
    };
    let template = format!("{{template: {{spec: {PRIVILEGED}}}}}");
    let desk = Desk::with(&[("cluster.yaml", &enforcing("baseline"))]);
    let known = [
        custom("kubeflow.org/v1", "Notebook", &template),
        custom("kubeflow.org/v1", "PyTorchJob", &format!("{{pytorchReplicaSpecs: {{Worker: {template}}}}}")),
        custom("kubeflow.org/v2beta1", "MPIJob", &format!("{{mpiReplicaSpecs: {{Launcher: {template}}}}}")),
        custom(
            "ray.io/v1",
            "RayCluster",
            &format!("{{workerGroupSpecs: [{{replicas: 1, template: {{spec: {PRIVILEGED}}}}}]}}"),
        ),
        custom(
            "jobset.x-k8s.io/v1alpha2",
            "JobSet",
            &format!("{{replicatedJobs: [{{template: {{spec: {template}}}}}]}}"),
        ),
        custom("batch.volcano.sh/v1alpha1", "Job", &format!("{{tasks: [{template}]}}")),
    ];
    for manifest in known {
        desk.pipe(manifest, "check - --cluster cluster.yaml").exits(1).says("error[pod-security]");
    }
    let own = custom("example.com/v1", "Fleet", &format!("{{ships: [{template}]}}"));
    desk.pipe(&own, "check - --cluster cluster.yaml").exits(3).says("pod-template-unknown");
    desk.write("podfate.toml", "cluster = 'cluster.yaml'\n[[pod-templates]]\ngroup = 'example.com'\nkind = 'Fleet'\npaths = ['spec.ships[*].template']");
    desk.pipe(&own, "check -").exits(1).says("error[pod-security]").says("approximate");
}

#[test]
fn the_nearest_podfate_toml_gives_defaults_and_flags_win() {
    let ignore = "[[ignore]]\nid = 'duplicate-key'\nreason = 'the chart is not ours'";
    let desk = Desk::with(&[
        ("podfate.toml", &format!("cluster = 'c.yaml'\nkube-version = '1.30'\n{ignore}")),
        ("c.yaml", &enforcing("baseline")),
    ]);
    desk.write("charts/pod.yaml", pod("a", "hostPID: true,", "name: first,"));
    let below = |arguments| crate::support::run_in(&desk.path().join("charts"), arguments, b"");
    below("check pod.yaml").exits(1).says("Kubernetes 1.30").never_says("warning[").says("the chart is not ours");
    below("check pod.yaml --kube-version 1.33").says("Kubernetes 1.33");
    below("check pod.yaml --no-config").exits(0).says("warning[duplicate-key]");
    for key in ["live = true", "call-webhooks = true", "context = 'prod'", "[[ignore]]\nid = 'psp'"] {
        desk.write("podfate.toml", format!("\n{key}"));
        below("check pod.yaml").exits(2).says("podfate.toml:2:");
    }
}

#[test]
fn a_broken_policy_is_bad_input_in_the_cluster_and_a_finding_among_the_inputs() {
    let policy = indoc::indoc! {"
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicy
        metadata: {name: broken}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
          validations:
          - expression: object.spec.(
    "};
    let desk = Desk::with(&[("policy.yaml", policy)]);
    desk.pipe(pod("a", "", ""), "check - --cluster policy.yaml").exits(2).says("policy.yaml:7:");
    desk.run("check policy.yaml").exits(1).says("error[policy-broken]");
}

#[test]
fn a_rule_that_finds_no_template_does_not_hide_one() {
    let fleet = "{apiVersion: example.com/v1, kind: Fleet, metadata: {name: a}, spec: {ship: {spec: {containers: [{name: a, image: i}]}}}}";
    let rule = |path| format!("[[pod-templates]]\ngroup = 'example.com'\nkind = 'Fleet'\npaths = ['{path}']");
    Desk::with(&[("podfate.toml", &rule("spec.ship"))]).pipe(fleet, "check").exits(0);
    Desk::with(&[("podfate.toml", &rule("spec.shop"))]).pipe(fleet, "check").exits(3).says("pod-template-unknown");
}

#[test]
fn an_api_can_be_switched_off() {
    let (desk, web) = (Desk::with(&[]), deployment("web", 1, "{containers: [{name: a, image: i}]}"));
    desk.pipe(&web, "check --runtime-config apps/v1=false").exits(1).says("switches apps/v1 Deployment off");
    desk.pipe(&web, "check --runtime-config api/all=false,apps/v1=true,api/v1=true").exits(0);
}

#[test]
fn one_mistake_is_said_once() {
    let web = deployment("web", 1, "{containers: [{name: a, image: i, resources: {requests: {memory: 512m}}}]}");
    let desk = Desk::with(&[]);
    desk.pipe(&web, "check").exits(0).says("fractional byte").says("1 warning");
    desk.pipe(web.replace("image: i, ", ""), "check")
        .exits(1)
        .says("]: spec.template.spec.containers[0].image is required");
}

#[test]
fn a_policy_that_the_server_would_refuse_shows_a_refused_request() {
    let policy = "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: a}, spec: {
        matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]},
        validations: [{expression: '1 +'}]}}";
    let request = Desk::with(&[]).pipe(policy, "check -o json").exits(1).result()["requests"][0].clone();
    assert_eq!(request["code"].int(), 422);
    assert_eq!(request["status"]["details"]["causes"][0]["field"], "spec.validations[0].expression");
}
