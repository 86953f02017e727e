//! What rendered charts bring: many objects in one namespace, `# Source:` lines, and agents with many host mounts.

use crate::support::{Desk, deployment, enforcing, pod};

fn accounts(names: &[(&str, &str)]) -> String {
    let account = |(namespace, name): &(&str, &str)| {
        format!("---\n{{apiVersion: v1, kind: ServiceAccount, metadata: {{namespace: {namespace}, name: {name}}}}}\n")
    };
    names.iter().map(account).collect()
}

#[test]
fn a_missing_namespace_is_told_once_and_its_other_objects_are_listed() {
    let desk = Desk::with(&[("chart.yaml", &accounts(&[("ml", "a"), ("ml", "b"), ("ml", "c"), ("web", "d")]))]);
    let errors = |flags: &str| {
        let ran = desk.run(&format!("check chart.yaml --complete {flags}")).exits(1).says("4 denied");
        ran.out.matches("error[namespace-missing]").count()
    };
    assert_eq!((errors(""), errors("-v")), (2, 4));
    desk.run("check chart.yaml --complete")
        .says("also refused, since Namespace ml does not exist: ServiceAccount ml/b, ServiceAccount ml/c\n");
}

#[test]
fn a_removed_api_in_helms_output_points_to_the_flag_that_tells_a_chart_what_is_served() {
    let budget = "{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}}\n";
    let desk = Desk::with(&[]);
    desk.pipe(format!("---\n# Source: app/templates/pdb.yaml\n{budget}"), "check -").exits(1).says("--api-versions");
    desk.pipe(budget, "check -").exits(1).says("api-removed").never_says("--api-versions");
}

#[test]
fn each_mount_that_a_fix_removes_is_told_by_its_volume() {
    let volumes = "volumes: [{name: proc, hostPath: {path: /proc}}, {name: sys, hostPath: {path: /sys}}],";
    let mounts = "volumeMounts: [{name: proc, mountPath: /host/proc}, {name: sys, mountPath: /host/sys}],";
    Desk::with(&[("cluster.yaml", &enforcing("baseline")), ("agent.yaml", &pod("agent", volumes, mounts))])
        .run("fix agent.yaml --cluster cluster.yaml --unsafe")
        .exits(0)
        .says("whose volume proc is gone")
        .says("whose volume sys is gone")
        .says("use --grant instead");
}

const JOB: &str = "{apiVersion: batch/v1, kind: Job, metadata: {name: a, annotations: {helm.sh/hook: pre-install}},
    spec: {template: {spec: {restartPolicy: Never, serviceAccountName: runner, containers: [{name: a, image: 'i:1'}]}}}}\n";

#[test]
fn an_upgrade_is_checked_against_the_earlier_manifests() {
    let web = deployment("web", 1, "{containers: [{name: a, image: 'i:1'}]}");
    let earlier = format!("{web}---\n{JOB}---\n{}", pod("a", "", "").replace("image: i", "image: 'i:1'"));
    let desk = Desk::with(&[("old.yaml", &earlier)]);
    desk.pipe(&earlier, "check - --old old.yaml").exits(0).never_says("warning[");
    let ran = desk.pipe(earlier.replace("i:1", "i:2"), "check - --old old.yaml").exits(1);
    ran.says("Job default/a: is refused").says("immutable-field").says("1 denied, 2 pass");
}

#[test]
fn a_workload_that_waits_for_its_pods_does_not_pass_by_being_unchanged() {
    let web = deployment("web", 2, "{hostPID: true, containers: [{name: a, image: i}]}")
        .replace("{name: web}", "{name: web, uid: u}");
    let stored = |replicas| format!("{web}status: {{observedGeneration: 1, replicas: {replicas}}}");
    let desk =
        Desk::with(&[("c.yaml", &enforcing("baseline")), ("whole.yaml", &stored(2)), ("stuck.yaml", &stored(0))]);
    desk.pipe(&web, "check - --cluster c.yaml --old whole.yaml").exits(0);
    desk.pipe(&web, "check - --cluster c.yaml --old stuck.yaml").exits(1).says("error[pod-security]");
}

#[test]
fn a_hook_that_comes_before_its_account_is_a_warning() {
    let (desk, account) = (Desk::with(&[]), accounts(&[("default", "runner")]));
    desk.pipe(format!("{JOB}{account}"), "check -").exits(0).says("before it creates ServiceAccount default/runner");
    let early =
        account.replace("runner}", "runner, annotations: {helm.sh/hook: pre-install, helm.sh/hook-weight: '-1'}}");
    desk.pipe(format!("{JOB}{early}"), "check -").exits(0).never_says("warning");
}

#[test]
fn a_secret_that_the_chart_may_make_is_unknown() {
    let role = "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: certs},
        rules: [{apiGroups: [''], resources: [secrets], verbs: [create]}]}";
    let (desk, needy) = (Desk::with(&[]), pod("a", "", "envFrom: [{secretRef: {name: tls}}],"));
    desk.pipe(&needy, "check - --complete").exits(1);
    desk.pipe(needy.clone() + role, "check - --complete").exits(3).says("Role default/certs allows that");
    for name in ["Secret", "all"] {
        desk.pipe(needy.clone() + role, &format!("check - --complete --assume-pass {name}"))
            .exits(0)
            .never_says("warning");
    }
}

#[test]
fn what_podfate_does_not_follow_is_said() {
    let desk = Desk::with(&[]);
    let resource = "{apiVersion: example.com/v1, kind: Store, metadata: {name: a}, spec: {hostNetwork: true}}";
    desk.pipe(resource, "check -").exits(3).says("this Store seems to make pods");
    desk.pipe(resource, "check - --assume-pass Store").exits(0);
    let large =
        format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a}}, data: {{a: {}}}}}", "x".repeat(300_000));
    desk.pipe(&large, "check -").exits(0).says("without --server-side: ConfigMap default/a");
    desk.pipe(&large, "check - --installer flux").exits(0).never_says("--server-side");
}

#[test]
fn a_warning_that_names_two_fields_is_not_repeated_for_the_pod() {
    let container =
        |name: &str, port: u32| format!("{{name: {name}, image: i, ports: [{{name: http, containerPort: {port}}}]}}");
    let spec = format!("{{containers: [{}, {}]}}", container("a", 80), container("b", 81));
    Desk::with(&[]).pipe(deployment("a", 1, &spec), "check -").exits(0).says("duplicate port name").says("1 warning");
}

#[test]
fn a_remark_that_holds_for_two_groups_is_one_line() {
    let template = "template: {spec: {containers: [{name: a, image: i}]}}";
    let group = |name: &str| format!("{{groupName: {name}, replicas: 0, minReplicas: 0, maxReplicas: 1, {template}}}");
    let spec = format!("{{headGroupSpec: {{{template}}}, workerGroupSpecs: [{}, {}]}}", group("a"), group("b"));
    let cluster = format!("{{apiVersion: ray.io/v1, kind: RayCluster, metadata: {{name: a}}, spec: {spec}}}");
    let report = Desk::with(&[]).pipe(cluster, "check - -v").exits(0).out;
    assert_eq!(report.matches("asks for no pod now").count(), 1, "{report}");
}
