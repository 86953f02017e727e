use super::*;

fn default_namespace(metadata: &str) -> String {
    format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: default, {metadata}}}}}")
}

#[test]
fn every_missing_object_is_listed_once_though_the_server_names_the_first() {
    let complete = build(complete(), &[], &[]);
    let trace = create(&complete, &pod("serviceAccountName: a, priorityClassName: b, runtimeClassName: c"));
    let expected = [
        "service-account-missing /spec/serviceAccountName",
        "priority-class-missing /spec/priorityClassName",
        "runtime-class-missing /spec/runtimeClassName",
    ];
    assert_eq!((errors(&trace), trace.refused_by.as_str()), (expected.map(String::from).into(), "ServiceAccount"));
}

#[test]
fn a_limit_range_blames_each_container_and_points_at_its_bound() {
    let range =
        "{apiVersion: v1, kind: LimitRange, metadata: {name: r}, spec: {limits: [{type: Container, max: {cpu: 1}}]}}";
    let greedy = "image: a, resources: {limits: {cpu: 2}}";
    let trace =
        create(&cluster(&[range]), &pod(&format!("containers: [{{name: a, {greedy}}}, {{name: b, {greedy}}}]")));
    let expected =
        |index| format!("limit-range /spec/containers/{index}/resources/limits/cpu <- /spec/limits/0/max/cpu");
    assert_eq!(errors(&trace), [0, 1].map(expected));
}

#[test]
fn a_selector_conflict_does_not_make_the_overhead_a_second_cause() {
    let class = "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: kata}, handler: kata,
        overhead: {podFixed: {cpu: 1}}, scheduling: {nodeSelector: {pool: a}}}";
    let trace = create(&cluster(&[class]), &pod("runtimeClassName: kata, nodeSelector: {pool: b}"));
    assert_eq!(errors(&trace), ["admission-plugin /spec/nodeSelector/pool <- /scheduling/nodeSelector/pool"]);
}

#[test]
fn pod_security_blames_each_field_and_points_at_the_label() {
    let namespace = default_namespace("labels: {pod-security.kubernetes.io/enforce: baseline}");
    let trace = create(&cluster(&[&namespace]), &pod("hostPID: true, volumes: [{name: v, hostPath: {path: /}}]"));
    let expected = |path| format!("pod-security {path} <- /metadata/labels/pod-security.kubernetes.io~1enforce");
    assert_eq!(errors(&trace), ["/spec/hostPID", "/spec/volumes/0"].map(expected));
}

#[test]
fn a_stricter_label_warns_of_the_pods_that_run() {
    let running = ["a", "b"].map(|name| pod("hostPID: true").to_string().replace("\"p\"", &format!("\"{name}\"")));
    let cluster = cluster(&[&running[0], &running[1], &pod("").to_string()]);
    let (old, admin) = (object(&default_namespace("resourceVersion: '1'")), User::admin());
    let new = object(&default_namespace("labels: {pod-security.kubernetes.io/enforce: baseline}"));
    let trace = submit(&cluster, Submission { old: Some(&old), ..Submission::create(&new, &admin) });
    let headline =
        r#"existing pods in namespace "default" violate the new PodSecurity enforce level "baseline:latest""#;
    assert_eq!(trace.warnings, [headline, "a (and 1 other pod): host namespaces"]);
}

#[test]
fn psp_blames_the_fields_that_the_closest_policy_refuses() {
    let policy = |name, rules| {
        format!(
            "{{apiVersion: policy/v1beta1, kind: PodSecurityPolicy, metadata: {{name: {name}}}, spec: {{volumes: ['*'],
            runAsUser: {{rule: RunAsAny}}, seLinux: {{rule: RunAsAny}}, fsGroup: {{rule: RunAsAny}},
            supplementalGroups: {{rule: RunAsAny}}, {rules}}}}}"
        )
    };
    let cluster = build(settings(24, &["PodSecurityPolicy"]), &[&policy("a", ""), &policy("b", "hostIPC: true")], &[]);
    let trace = create(&cluster, &pod("hostPID: true, hostIPC: true"));
    assert_eq!(errors(&trace), ["psp /spec/hostPID <- /spec/hostPID"]);
    assert_eq!(trace.findings[0].related[0].object.as_ref().unwrap().name, "b");
}

#[test]
fn any_text_in_a_namespaces_annotations_is_read_or_refused_with_a_cause() {
    const PIECES: [&str; 16] =
        ["[", "]", "{", "}", "\"key\"", ":", ",", "nul", "null", "1", "é", "\n", "=", "a", " ", "\""];
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..400 {
        let text: String = (0..random.usize(..9)).filter_map(|_| random.choice(PIECES)).collect();
        let key = ["node-selector", "defaultTolerations", "tolerationsWhitelist"][round % 3];
        let annotations =
            format!("annotations: {{scheduler.alpha.kubernetes.io/{key}: {}}}", Value::from(text.as_str()));
        let plugins = settings(34, &["PodNodeSelector", "PodTolerationRestriction"]);
        let trace = create(&build(plugins, &[&default_namespace(&annotations)], &[]), &pod(""));
        assert_eq!(trace.refusal.is_some(), trace.surely_refused(), "{key}: {text}");
    }
}
