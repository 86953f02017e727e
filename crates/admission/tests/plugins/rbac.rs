use podfate_admission::rbac::{Access, Decision};

use super::*;

fn decide(server: &ApiServer, user: &User, access: &Access) -> Decision {
    server.state().rbac.decide(server, user, access)
}

fn rbac(kind: &str, name: &str, rest: &str) -> String {
    format!("{{apiVersion: rbac.authorization.k8s.io/v1, kind: {kind}, metadata: {{name: {name}}}, {rest}}}")
}

fn binding(role_kind: &str, role: &str) -> String {
    rbac(
        "RoleBinding",
        role,
        &format!("roleRef: {{kind: {role_kind}, name: {role}}}, subjects: [{{kind: User, name: dev}}]"),
    )
}

fn dev() -> User {
    User::new("dev", &["team"])
}

fn pods(verb: &str) -> Access<'_> {
    Access { verb, resource: "pods", namespace: "default", ..Access::default() }
}

#[test]
fn built_in_roles_aggregate_and_hold_only_where_they_are_bound() {
    let cluster = cluster(&[&binding("ClusterRole", "view")]);
    let ask = |access| decide(&cluster, &dev(), &access);
    let reason = r#"RBAC: allowed by RoleBinding "view/default" of ClusterRole "view" to User "dev""#;
    assert_eq!(ask(Access { subresource: "log", ..pods("get") }), Decision::Allowed(reason.into()));
    let elsewhere = Access { namespace: "other", ..pods("get") };
    for access in [pods("create"), Access { subresource: "exec", ..pods("get") }, elsewhere] {
        assert_eq!(ask(access), Decision::Denied(String::new()), "{access}");
    }
}

#[test]
fn paths_match_whole_or_by_prefix() {
    let cluster = cluster(&[&binding("ClusterRole", "view")]);
    let get = |path| decide(&cluster, &dev(), &Access { verb: "get", path: Some(path), ..Access::default() });
    assert_eq!(
        ["/healthz", "/apis/apps", "/metrics"].map(|path| matches!(get(path), Decision::Allowed(_))),
        [true, true, false]
    );
}

#[test]
fn bindings_or_roles_that_were_not_given_leave_the_answer_open() {
    assert_eq!(decide(&cluster(&[&binding("Role", "absent")]), &dev(), &pods("get")), Decision::Unknown);
    let trace = submit(&cluster(&[]), Submission::create(&pod(""), &dev()));
    assert_eq!((trace.code(), assumptions(&trace)), (201, vec!["dev may create pods in namespace default"]));
}

#[test]
fn an_aggregate_may_select_itself_and_loses_its_own_rules() {
    let rules = "aggregationRule: {clusterRoleSelectors: [{matchExpressions: [{key: loop, operator: Exists}]}]},
        rules: [{verbs: [get], apiGroups: [''], resources: [pods]}]";
    let role = rbac("ClusterRole", "a, labels: {loop: a}", rules);
    let cluster = cluster(&[&role, &binding("ClusterRole", "a")]);
    assert_eq!(decide(&cluster, &dev(), &pods("get")), Decision::Denied(String::new()));
}

#[test]
fn a_binding_among_the_inputs_does_not_allow_its_own_creation() {
    let grab = binding("ClusterRole", "cluster-admin");
    let cluster = build(Setup::default(), &[&binding("ClusterRole", "admin")], &[&grab]);
    let trace = submit(&cluster, Submission::create(&object(&grab), &dev()));
    assert_eq!(errors(&trace), ["rbac-forbidden /roleRef/name"]);
}

#[test]
fn a_role_of_countless_permissions_is_not_compared() {
    let list: Value = (0..200).map(|index| format!("a{index}")).collect();
    let role = rbac("Role", "huge", &format!("rules: [{{verbs: {list}, apiGroups: {list}, resources: {list}}}]"));
    assert!(submit(&cluster(&[&binding("ClusterRole", "admin")]), Submission::create(&object(&role), &dev())).has_gap);
}
