use podfate_engine::plugins::Enabled;

use super::*;

#[test]
fn defaults_follow_the_version_and_the_flags() {
    let has = |settings: Settings, name| Enabled::new(&settings).unwrap().has(name);
    assert!(
        has(settings(30, &[]), "ValidatingAdmissionPolicy") && !has(settings(25, &[]), "ValidatingAdmissionPolicy")
    );
    assert!(
        has(settings(24, &["PodSecurityPolicy"]), "PodSecurityPolicy") && !has(settings(24, &[]), "PodSecurityPolicy")
    );
    assert!(!has(Settings { disable_plugins: vec!["Priority".into()], ..Settings::default() }, "Priority"));
}

#[test]
fn flags_that_no_server_would_take_are_errors() {
    let error = |settings| Enabled::new(&settings).err().unwrap().to_string();
    assert!(error(settings(34, &["podnodeselector"])).ends_with("did you mean PodNodeSelector?"));
    assert_eq!(error(settings(34, &["Zebra"])), "no admission plugin is named \"Zebra\"");
    assert!(error(settings(25, &["PodSecurityPolicy"])).ends_with("that has it is 1.24"));
    let both = Settings { disable_plugins: vec!["Priority".into()], ..settings(34, &["Priority"]) };
    assert!(error(both).contains("both enabled and disabled"));
}

#[test]
fn a_plugin_that_is_not_modelled_leaves_a_gap_only_where_it_could_act() {
    let has_gap = |plugin, user: User| {
        let cluster = build(settings(34, &[plugin]), &[], &[]);
        submit(&cluster, Submission::create(&pod(""), &user)).has_gap
    };
    assert!(has_gap("ImagePolicyWebhook", User::admin()));
    assert!(has_gap("NodeRestriction", User::new("system:node:a", &["system:nodes"])));
    assert!(!has_gap("NodeRestriction", User::admin()) && !has_gap("EventRateLimit", User::admin()));
}

#[test]
fn what_was_not_given_is_assumed_and_named() {
    let mut pod =
        pod("serviceAccountName: a, priorityClassName: b, priority: 7, runtimeClassName: c, overhead: {cpu: 1}");
    pod.entry("metadata").set("namespace", "ml");
    let trace = create(&cluster(&[]), &pod);
    let expected = [
        "Namespace ml exists, with no labels",
        "ServiceAccount ml/a exists",
        "PriorityClass b exists",
        "RuntimeClass c exists",
    ];
    assert_eq!((trace.code(), assumptions(&trace)), (201, expected.into()));
}

#[test]
fn no_class_with_the_reserved_prefix_is_assumed() {
    let trace = create(&cluster(&[]), &pod("priorityClassName: system-critical"));
    assert_eq!(errors(&trace), ["priority-class-missing /spec/priorityClassName"]);
}
