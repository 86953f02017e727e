use podfate_admission::plugins::Enabled;

use super::*;

fn enabled(minor: u8, on: &[&str], off: &[&str]) -> Result<Vec<&'static str>, String> {
    let [on, off] = [on, off].map(|names| Vec::from_iter(names.iter().map(|name| name.to_string())));
    Enabled::new(Version(minor), &on, &off).map(|plugins| plugins.names().to_vec()).map_err(|error| error.to_string())
}

#[test]
fn defaults_follow_the_version_and_the_flags() {
    let has = |minor, on, off, name| enabled(minor, on, off).unwrap().contains(&name);
    assert!(has(30, &[], &[], "ValidatingAdmissionPolicy") && !has(25, &[], &[], "ValidatingAdmissionPolicy"));
    assert!(has(24, &["PodSecurityPolicy"], &[], "PodSecurityPolicy") && !has(24, &[], &[], "PodSecurityPolicy"));
    assert!(!has(34, &[], &["Priority"], "Priority"));
}

#[test]
fn flags_that_no_server_would_take_are_errors() {
    let error = |minor, name| enabled(minor, &[name], &["Priority"]).unwrap_err();
    assert!(error(34, "podnodeselector").ends_with("did you mean PodNodeSelector?"));
    assert_eq!(error(34, "Zebra"), "no admission plugin is named \"Zebra\"");
    assert!(error(25, "PodSecurityPolicy").ends_with("that has it is 1.24"));
    assert!(error(34, "Priority").contains("both enabled and disabled"));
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
