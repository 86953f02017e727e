//! OpenShift's security context constraints.

use podfate_data::Value;

use crate::support::{Desk, Ran, deployment, findings, objects, pod};

const RANGES: &str = "openshift.io/sa.scc.uid-range: 1000500000/10000, openshift.io/sa.scc.mcs: 's0:c22,c19'";
const CHECK: &str = "check - -n shop --cluster c.yaml";
const REFUSED: &str = "unable to validate against any security context constraint: ";

fn scc(name: &str, user: &str, fields: &str) -> String {
    format!(
        "---\n{{apiVersion: security.openshift.io/v1, kind: SecurityContextConstraints, metadata: {{name: {name}}}, {fields}
         runAsUser: {{type: {user}}}, seLinuxContext: {{type: MustRunAs}}, volumes: [emptyDir, secret]}}\n"
    )
}

fn namespace(labels: &str, annotations: &str) -> String {
    format!(
        "---\n{{apiVersion: v1, kind: Namespace, metadata: {{name: shop, labels: {{{labels}}}, annotations: {{{annotations}}}}}}}\n"
    )
}

/// Lets the account `name` use an SCC, through a stock role that is not given.
fn binding(scc: &str, name: &str) -> String {
    format!(
        "---\n{{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {{name: {scc}-{name}, namespace: shop}},
         roleRef: {{kind: ClusterRole, name: 'system:openshift:scc:{scc}'}}, subjects: [{{kind: ServiceAccount, name: {name}}}]}}\n"
    )
}

fn constraints() -> String {
    let hardened =
        "allowPrivilegeEscalation: false, requiredDropCapabilities: [ALL], seccompProfiles: [runtime/default],";
    let open =
        "allowPrivilegedContainer: true, allowHostDirVolumePlugin: true, allowHostNetwork: true, allowHostPorts: true,
        allowedCapabilities: ['*'], seccompProfiles: ['*'],";
    scc("restricted-v2", "MustRunAsRange", &format!("{hardened} fsGroup: {{type: MustRunAs}},"))
        + &scc("nonroot-v2", "MustRunAsNonRoot", hardened)
        + &scc("anyuid", "RunAsAny", "priority: 10,")
        + &scc("privileged", "RunAsAny", open)
}

/// A cluster in which only the account `root` has a grant.
pub fn cluster(labels: &str) -> String {
    constraints() + &namespace(labels, RANGES) + &binding("anyuid", "root")
}

fn desk(cluster: &str) -> Desk {
    Desk::with(&[("c.yaml", cluster)])
}

/// `spec` and `container` are further fields, each ending in a comma.
fn app(spec: &str, container: &str) -> String {
    deployment("web", 1, &format!("{{{spec} containers: [{{{container} name: app, image: i}}]}}"))
}

fn check(cluster: &str, manifest: &str, flags: &str) -> Ran {
    desk(cluster).pipe(manifest, &format!("{CHECK} -o json {flags}"))
}

fn last_request(ran: &Ran) -> Value {
    ran.result()["requests"].items().last().unwrap().clone()
}

fn chosen(cluster: &str, manifest: &str) -> String {
    last_request(&check(cluster, manifest, "").exits(0))["object"].annotations()["openshift.io/scc"].str().into()
}

fn refusal(cluster: &str, manifest: &str, flags: &str) -> String {
    let request = last_request(&check(cluster, manifest, flags).exits(1));
    request["status"]["message"].str().split_once("is forbidden: ").unwrap().1.into()
}

fn yaml(text: &str) -> Value {
    objects(text).remove(0)
}

#[test]
fn a_pod_gets_its_projects_ids_and_then_meets_the_restricted_level() {
    let ran = check(&cluster("pod-security.kubernetes.io/enforce: restricted"), &app("", ""), "").exits(0);
    assert_eq!(findings(&ran.result()), [""; 0]);
    let spec = &last_request(&ran)["object"]["spec"];
    let shared = "{fsGroup: 1000500000, seLinuxOptions: {level: 's0:c22,c19'}, seccompProfile: {type: RuntimeDefault}}";
    let own =
        "{runAsUser: 1000500000, runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}";
    assert_eq!([&spec["securityContext"], &spec["containers"][0]["securityContext"]], [&yaml(shared), &yaml(own)]);
}

#[test]
fn a_refusal_has_openshifts_words_and_a_finding_for_each_field() {
    let manifest = app("securityContext: {runAsUser: 7, fsGroup: 8}, initContainers: [{name: first, image: i}],", "");
    let closed = |name: &str| format!("provider \"{name}\": Forbidden: not usable by user or serviceaccount");
    let user = "runAsUser: Invalid value: 7: must be in the ranges: [1000500000, 1000509999]";
    for (version, groups) in [("1.33", "[]int64{8}"), ("1.34", "[8]")] {
        let words = [
            closed("anyuid"),
            format!(
                "provider restricted-v2: .spec.securityContext.fsGroup: Invalid value: {groups}: 8 is not an allowed group"
            ),
            format!("provider restricted-v2: .initContainers[0].{user}"),
            format!("provider restricted-v2: .containers[0].{user}"),
            closed("nonroot-v2"),
            closed("privileged"),
        ];
        let given = refusal(&cluster(""), &manifest, &format!("--kube-version {version}"));
        assert_eq!(given, format!("{REFUSED}[{}]", words.join(", ")));
    }
    // Pod Security has nothing to say of the fields that the SCC would have filled in.
    let ran = check(&cluster("pod-security.kubernetes.io/enforce: restricted"), &manifest, "");
    assert_eq!(findings(&ran.result()), ["error scc SecurityContextConstraint"; 2]);
    ran.says("/spec/template/spec/securityContext/runAsUser").says("such as nonroot-v2");
}

#[test]
fn each_rule_refuses_and_is_cured_by_a_fix_or_a_grant() {
    let cases = [
        ("", "securityContext: {privileged: true},", ".containers[0].privileged: Invalid value: true: Privileged"),
        (
            "",
            "securityContext: {capabilities: {add: [KILL]}},",
            ".containers[0].capabilities.add: Invalid value: \"KILL\"",
        ),
        ("", "securityContext: {allowPrivilegeEscalation: true},", "Allowing privilege escalation for containers"),
        ("", "securityContext: {runAsUser: 0},", "runAsUser: Invalid value: 0"),
        ("", "ports: [{containerPort: 80, hostPort: 80}],", ".containers[0].containers[0].hostPort: Invalid value: 80"),
        (
            "hostNetwork: true,",
            "ports: [{containerPort: 80}],",
            ".spec.securityContext.hostNetwork: Invalid value: true",
        ),
        ("hostIPC: true,", "", ".containers[0].hostIPC: Invalid value: true: Host IPC is not allowed to be used"),
        ("volumes: [{name: v, hostPath: {path: /}}],", "", " spec.volumes[0]: Invalid value: \"hostPath\""),
        ("securityContext: {seccompProfile: {type: Unconfined}},", "", "Valid values are [runtime/default]"),
        (
            "securityContext: {seLinuxOptions: {level: 's0:c1'}},",
            "",
            "level: Invalid value: \"s0:c1\": must be s0:c22,c19",
        ),
        ("securityContext: {fsGroup: 1000500001},", "", "1000500001 is not an allowed group"),
        ("securityContext: {sysctls: [{name: kernel.msgmax, value: '1'}]},", "", "unsafe sysctl \"kernel.msgmax\""),
    ];
    let desk = desk(&cluster(""));
    for (spec, container, words) in cases {
        let (manifest, fix) = (app(spec, container), "fix - -n shop --cluster c.yaml -o yaml");
        let given = refusal(&cluster(""), &manifest, "");
        assert!(given.contains(words), "{words} is not in {given}");
        let ran = check(&cluster(""), &manifest, "");
        assert_eq!(findings(&ran.result()).iter().filter(|finding| finding.contains(" scc ")).count(), 1, "{words}");
        desk.pipe(&manifest, fix).exits(1).says("it takes --unsafe to confine it, or --grant");
        desk.pipe(desk.pipe(&manifest, &format!("{fix} --unsafe")).exits(0).out, CHECK).exits(0);
        desk.pipe(desk.pipe(&manifest, &format!("{fix} --grant")).exits(0).out, CHECK).exits(0);
    }
}

#[test]
fn sccs_are_tried_by_priority_then_restriction_then_name() {
    let everyone = "groups: ['system:serviceaccounts:shop'],";
    assert_eq!(chosen(&cluster(""), &app("serviceAccountName: root,", "")), "anyuid");
    let more = cluster("") + &scc("b", "MustRunAsNonRoot", everyone) + &scc("c", "MustRunAsNonRoot", everyone);
    let more = more + &scc("a", "RunAsAny", "users: ['system:serviceaccount:shop:default'],");
    let as_user = |user: u32| app("", &format!("securityContext: {{runAsUser: {user}}},"));
    assert_eq!([app("", ""), as_user(7), as_user(0)].map(|app| chosen(&more, &app)), ["restricted-v2", "b", "a"]);
}

#[test]
fn a_pod_may_require_one_scc() {
    let requiring = |name: &str| {
        let annotated = format!("metadata: {{annotations: {{openshift.io/required-scc: {name}}}, labels");
        app("serviceAccountName: root,", "").replace("metadata: {labels", &annotated)
    };
    assert_eq!(chosen(&cluster(""), &requiring("restricted-v2")), "restricted-v2");
    let closed = "provider \"privileged\": Forbidden: not usable by user or serviceaccount";
    assert_eq!(refusal(&cluster(""), &requiring("privileged"), ""), format!("{REFUSED}{closed}"));
    assert!(refusal(&cluster(""), &requiring("gone"), "").starts_with("failed to retrieve the required SCC \"gone\""));
}

#[test]
fn the_sender_counts_for_a_bare_pod_and_some_pods_need_no_scc() {
    let (root, cluster) = ("securityContext: {runAsUser: 0},", cluster(""));
    check(&cluster, &pod("p", "", root), "").exits(0).says("only because its sender, admin, may use that");
    check(&cluster, &pod("p", "", root), "--as dev").exits(1).says("runs as user 0");
    check(&self::cluster("openshift.io/run-level: '1'"), &app("", root), "").exits(0);
    desk(&cluster).pipe(app("", root), "check - --cluster c.yaml -o json").exits(0).says("applies no SCC");
    assert_eq!(chosen(&cluster, &app("os: {name: windows},", "")), "");
}

#[test]
fn what_was_not_given_decides_only_where_it_cannot_matter() {
    let as_user = |user: u32| app(&format!("securityContext: {{runAsUser: {user}}},"), "");
    let no_ranges = constraints() + &binding("anyuid", "root");
    let no_bindings = constraints() + &namespace("", RANGES);
    let no_sccs = namespace("", RANGES) + &binding("anyuid", "root");
    for (cluster, codes) in [(no_ranges, [0, 1, 3]), (no_bindings, [0, 3, 0]), (no_sccs, [0, 3, 0])] {
        assert_eq!([app("", ""), as_user(7), as_user(1_000_500_001)].map(|app| check(&cluster, &app, "").code), codes);
    }
    check(&namespace("", RANGES), &as_user(7), "--assume-pass SecurityContextConstraint").exits(0);
    check(&namespace("", ""), &as_user(7), "").exits(0).never_says("SCC");
    let half = constraints() + &namespace("", "openshift.io/sa.scc.uid-range: 5/5");
    assert!(refusal(&half, &app("", ""), "").ends_with("unable to find annotation openshift.io/sa.scc.mcs"));
}

#[test]
fn a_grant_binds_an_scc_that_exists_unless_that_opens_too_much() {
    let granted = |container: &str| {
        let ran =
            desk(&cluster("")).pipe(app("", container), "fix - -n shop --cluster c.yaml --grant -o yaml").exits(0);
        objects(&ran.out).remove(0)
    };
    assert_eq!(granted("securityContext: {runAsUser: 7},")["rules"][0]["resourceNames"][0], "nonroot-v2");
    assert_eq!(granted("securityContext: {runAsUser: 0},")["rules"][0]["resourceNames"][0], "anyuid");
    let own = granted("securityContext: {capabilities: {add: [IPC_LOCK]}},");
    assert_eq!(own["allowedCapabilities"], Value::from_iter(["NET_BIND_SERVICE", "IPC_LOCK"]));
    assert!(own["allowPrivilegedContainer"].is_false() && own["runAsUser"]["type"] == "MustRunAsRange");
}

#[test]
fn pod_security_labels_follow_the_accounts_sccs() {
    let gate = "---\n{apiVersion: config.openshift.io/v1, kind: FeatureGate, metadata: {name: cluster},
        status: {featureGates: [{enabled: [{name: OpenShiftPodSecurityAdmission}]}]}}\n";
    let privileged = pod("p", "", "securityContext: {privileged: true},");
    check(&cluster(""), &privileged, "").exits(0).says("would violate PodSecurity \\\"restricted:latest");
    check(&(cluster("") + gate), &privileged, "").exits(1).says("violates PodSecurity");
    check(&(cluster("") + gate + &binding("privileged", "default")), &privileged, "").exits(0).never_says("violate");
    check(&(cluster("security.openshift.io/scc.podSecurityLabelSync: 'false'") + gate), &privileged, "")
        .never_says("violate");
    // A level that the namespace's owner chose stays.
    let owned = cluster("pod-security.kubernetes.io/enforce: baseline") + gate + &binding("privileged", "default");
    check(&owned, &privileged, "").exits(1);
}

#[test]
fn a_malformed_scc_is_an_error_at_its_line() {
    let cases = [
        ("MustRunAs", "", "runAsUser.uid is needed"),
        ("Whoever", "", "runAsUser.type must be one of"),
        ("RunAsAny", "allowHostPID: 'no',", "allowHostPID must be true or false"),
        ("RunAsAny", "fsGroup: {type: MustRunAs, ranges: [{min: 2, max: 1}]},", "cannot be greater than max"),
        ("RunAsAny", "allowedCapabilities: [KILL], requiredDropCapabilities: [KILL],", "contradicts"),
    ];
    for (user, fields, words) in cases {
        let desk = Desk::with(&[("scc.yaml", &scc("own", user, fields)), ("app.yaml", &app("", ""))]);
        desk.run("check scc.yaml").exits(1).says("policy-broken").says(words).says("scc.yaml:");
        desk.run("check app.yaml --cluster scc.yaml").exits(2).says(words).says("scc.yaml:");
    }
}

#[test]
fn a_snapshot_keeps_sccs_and_a_scan_finds_what_could_not_start_again() {
    let stored = "{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: old, namespace: shop, uid: '1'},
        spec: {selector: {matchLabels: {app: old}}, template: {metadata: {labels: {app: old}}, spec: SPEC}}}\n---
{apiVersion: v1, kind: Pod, spec: SPEC, metadata: {name: old-x, namespace: shop, labels: {app: old},
        ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: old, uid: '1', controller: true}]}}"
        .replace("SPEC", "{containers: [{name: a, image: i, securityContext: {runAsUser: 0}}]}");
    let desk = desk(&format!("{}---\n{stored}", cluster("")));
    desk.run("snapshot --cluster c.yaml s.yaml").exits(0);
    desk.pipe(app("", ""), "check - -n shop --cluster s.yaml").exits(0);
    desk.run("scan --cluster s.yaml").exits(1).says("restricted-v2");
}

#[test]
fn a_projects_node_selector_applies_and_a_cluster_quota_is_a_gap() {
    for key in ["openshift.io/node-selector", "scheduler.alpha.kubernetes.io/node-selector"] {
        let cluster = constraints() + &namespace("", &format!("{RANGES}, {key}: pool=a"));
        assert_eq!(
            last_request(&check(&cluster, &app("", ""), "").exits(0))["object"]["spec"]["nodeSelector"]["pool"],
            "a"
        );
        assert!(
            refusal(&cluster, &app("nodeSelector: {pool: b},", ""), "")
                .starts_with("pod node label selector conflicts")
        );
    }
    let scheduler = "---\n{apiVersion: config.openshift.io/v1, kind: Scheduler, metadata: {name: cluster},
        spec: {defaultNodeSelector: pool=a}}\n";
    let elsewhere = |own: &str| {
        let cluster = constraints() + &namespace("", &format!("{RANGES}, {own}")) + scheduler;
        check(&cluster, &app("nodeSelector: {pool: b},", ""), "").code
    };
    assert_eq!(["", "openshift.io/node-selector: ''"].map(elsewhere), [1, 0]);
    let quota = "---\n{apiVersion: quota.openshift.io/v1, kind: ClusterResourceQuota, metadata: {name: team},
        spec: {selector: {labels: {matchLabels: {team: a}}}}}\n";
    assert_eq!(["team: a", "team: b"].map(|label| check(&(cluster(label) + quota), &app("", ""), "").code), [3, 0]);
}

#[test]
fn a_namespaces_labels_give_a_pod_its_change_policies() {
    let labelled = cluster(
        "storage.openshift.io/fsgroup-change-policy: OnRootMismatch, storage.openshift.io/selinux-change-policy: Other",
    );
    let context = |spec: &str, version: &str| {
        let ran = check(&labelled, &app(spec, ""), &format!("--kube-version {version}"));
        last_request(&ran)["object"]["spec"]["securityContext"].clone()
    };
    let defaulted = context("", "1.33");
    assert_eq!(defaulted["fsGroupChangePolicy"].str(), "OnRootMismatch");
    assert!(!defaulted.has("seLinuxChangePolicy"));
    assert!(!context("", "1.32").has("fsGroupChangePolicy"));
    let own = context("securityContext: {fsGroupChangePolicy: Always},", "1.33");
    assert_eq!(own["fsGroupChangePolicy"].str(), "Always");
}
