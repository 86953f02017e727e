//! `fix`: what it changes, what it leaves, and that what it claims holds.

use std::path::Path;

use podfate_data::{Value, Version};
use podfate_harness::plane::Plane;
use podfate_harness::suite::{Suite, stream};

use crate::mock::webhook;
use crate::support::{Desk, configuration, deployment, enforcing, objects, pod};

const QUOTA: &str = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.cpu: 60m, requests.memory: 1Gi}}}";

#[test]
fn write_touches_only_the_lines_concerned_and_only_once() {
    let before = "# ours\r\napiVersion: v1\r\nkind: Pod\r\nmetadata: {name: a}  # named\r\nspec:\r\n    serviceAccountName: runner\r\n    containers:\r\n      - name: app\r\n        image: 'i'\r\n";
    let account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: other}}";
    let desk = Desk::with(&[("pod.yaml", before), ("c/quota.yaml", QUOTA), ("c/account.yaml", account)]);
    desk.run("fix pod.yaml --cluster c").exits(0).says("+kind: ServiceAccount").says("fixed, and passes");
    assert_eq!(desk.read("pod.yaml"), before);
    desk.run("fix pod.yaml --cluster c --write").exits(0);
    let after = desk.read("pod.yaml");
    let (head, rest) = before.split_at("# ours\r\n".len());
    assert!(after.starts_with(head) && after.contains(rest) && !after.replace("\r\n", "").contains('\n'), "{after}");
    assert_eq!(
        objects(&after)[1]["spec"]["containers"][0]["resources"].to_string(),
        r#"{"requests":{"cpu":"50m","memory":"64Mi"}}"#
    );
    desk.run("check pod.yaml --cluster c").exits(0);
    desk.run("fix pod.yaml --cluster c --write").exits(0).says("nothing to fix");
    assert_eq!(desk.read("pod.yaml"), after);
}

#[test]
fn the_stream_has_new_objects_first_and_secrets_whole() {
    let input = format!(
        "{{apiVersion: v1, kind: Secret, metadata: {{name: s}}, stringData: {{a: hunter2}}}}\n---\n{}",
        pod("a", "serviceAccountName: runner,", "")
    );
    let desk = Desk::with(&[]);
    let fixed = desk.pipe(input, "fix - -n ml --complete -o yaml").exits(0).says("hunter2").out;
    assert_eq!(
        objects(&fixed).iter().map(|object| object["kind"].str()).collect::<Vec<_>>(),
        ["Namespace", "ServiceAccount", "Secret", "Pod"]
    );
    desk.pipe(fixed, "check - -n ml --complete").exits(0);
}

#[test]
fn removed_versions_keep_their_meaning() {
    let input = indoc::indoc! {"
        {apiVersion: extensions/v1beta1, kind: DaemonSet, metadata: {name: a}, spec: {template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: i}]}}}}
        ---
        {apiVersion: extensions/v1beta1, kind: Ingress, metadata: {name: a}, spec: {rules: [{http: {paths: [{backend: {serviceName: web, servicePort: 80}}]}}]}}
        ---
        {apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {selector: {}, minAvailable: 1}}
    "};
    let fixed = objects(&Desk::with(&[]).pipe(input, "fix -o yaml").exits(0).out);
    assert_eq!(
        (fixed[0]["spec"]["selector"]["matchLabels"]["app"].str(), fixed[0]["spec"]["updateStrategy"]["type"].str()),
        ("a", "OnDelete")
    );
    assert_eq!(
        fixed[1]["spec"]["rules"][0]["http"]["paths"][0]["backend"].to_string(),
        r#"{"service":{"name":"web","port":{"number":80}}}"#
    );
    assert_eq!((fixed[2]["apiVersion"].str(), fixed[2]["spec"].has("selector")), ("policy/v1", false));
}

#[test]
fn privilege_goes_only_with_unsafe() {
    let spec = "{volumes: [{name: h, hostPath: {path: /}}], containers: [{name: a, image: i, securityContext: {privileged: true}, volumeMounts: [{name: h, mountPath: /h}]}]}";
    let (desk, web) = (Desk::with(&[("c.yaml", &enforcing("baseline"))]), deployment("web", 1, spec));
    assert_eq!(desk.pipe(&web, "fix --cluster c.yaml -o yaml").exits(1).says("--unsafe").out, web);
    let fixed = objects(&desk.pipe(&web, "fix --cluster c.yaml -o yaml --unsafe").exits(0).out);
    assert_eq!(fixed[0]["spec"]["template"]["spec"].to_string(), r#"{"containers":[{"image":"i","name":"a"}]}"#);
}

#[test]
fn a_toleration_is_never_added_against_a_placement_rule() {
    let node = |name: &str| {
        format!(
            "---\n{{apiVersion: v1, kind: Node, metadata: {{name: {name}, labels: {{pool: {name}}}}}, spec: {{taints: [{{key: pool, value: {name}, effect: NoSchedule}}]}}, status: {{allocatable: {{pods: 9}}}}}}\n"
        )
    };
    let desk = Desk::with(&[("c.yaml", &(node("open") + &node("secret"))), ("pod.yaml", &pod("a", "", ""))]);
    let fixed =
        objects(&desk.run("fix pod.yaml --cluster c.yaml --unsafe --expect-nodes pool=secret -o yaml").exits(0).out);
    assert_eq!(
        fixed[0]["spec"]["tolerations"].to_string(),
        r#"[{"effect":"NoSchedule","key":"pool","value":"secret"}]"#
    );
    desk.run("fix pod.yaml --cluster c.yaml --unsafe --expect-nodes pool=gone").exits(1).never_says("+++");
    let rules = "[[placement]]\nnodes = 'pool=secret'\n[[placement]]\nnamespaces = ['other']\nnodes = 'pool=open'\n";
    desk.write("podfate.toml", rules);
    desk.run("fix pod.yaml --cluster c.yaml --unsafe -o yaml").exits(0).never_says("open");
}

#[test]
fn experiments_find_the_least_that_a_silent_webhook_accepts_within_the_budget() {
    let url = webhook(
        |request| podfate_data::map! { "allowed" => request["object"]["spec"]["containers"][0]["resources"]["limits"].has("memory") },
    );
    let desk = Desk::with(&[("hook.yaml", &configuration("Validating", "")), ("pod.yaml", &pod("a", "", ""))]);
    let fix = |flags: &str| {
        desk.run(&format!("fix pod.yaml --cluster hook.yaml --webhook-url hook.example={url} -o yaml {flags}"))
    };
    fix("").exits(1).says("give container app a resources.limits.memory").never_says("limits.cpu").never_says("512Mi");
    let fixed = objects(&fix("--unsafe").exits(0).says("refused whenever a container has no resource limit").out);
    assert_eq!(fixed[0]["spec"]["containers"][0]["resources"].to_string(), r#"{"limits":{"memory":"512Mi"}}"#);
    fix("--budget 1").exits(1).says("accepted none of 1");
}

/// The pods of the `pod-security` suite that the server refused: how many, and those that `fix --unsafe` claims.
fn fixed_pods(suite: &Suite, version: Version) -> (usize, Vec<Value>) {
    let cases = suite.recorded_cases(version).unwrap().into_iter();
    let refused: Vec<_> = cases
        .filter(|(case, real)| case.object["kind"] == "Pod" && real["code"].int() == 403 && !real.has("old"))
        .map(|(case, _)| case.object)
        .collect();
    let desk = Desk::with(&[("c.yaml", &suite.cluster_template().unwrap()), ("pods.yaml", &stream(&refused))]);
    let report = desk
        .run(&format!("fix pods.yaml --cluster c.yaml --complete --kube-version {version} --unsafe -o json"))
        .json();
    let claimed = report["results"].items().iter().filter(|result| !result["changes"].is_empty());
    (refused.len(), claimed.map(|result| result["object"].clone()).collect())
}

#[test]
#[ignore = "needs a real control plane"]
fn a_real_server_admits_what_fix_makes_of_the_pods_that_it_refused() {
    let suite = Suite::open(Path::new("pod-security")).unwrap();
    for version in [Version(24), Version(34)] {
        let (refused, claimed) = fixed_pods(&suite, version);
        println!("{version}: {} of {refused} refused pods are fixed", claimed.len());
        assert!(refused > 100 && claimed.len() * 10 >= refused * 9);
        let plane = Plane::start(version, &[]).unwrap();
        plane.load(&objects(&suite.cluster_template().unwrap())).unwrap();
        for pod in claimed {
            let answer =
                plane.client().post(&format!("{}?dryRun=All", plane.client().collection(&pod).unwrap()), &pod).unwrap();
            assert_eq!(answer.code, 201, "{pod}\n{}", answer.body);
        }
    }
}

#[test]
fn a_misspelt_field_is_renamed_rather_than_lost() {
    let ran = Desk::with(&[]).pipe(pod("a", "", "securitycontext: {runAsUser: 7},"), "fix - --unsafe -o json").exits(0);
    assert_eq!(ran.result()["object"]["spec"]["containers"][0]["securityContext"]["runAsUser"].int(), 7);
}

#[test]
fn new_objects_go_below_a_files_head_and_keep_json_one_value() {
    let manifest = pod("a", "serviceAccountName: runner,", "");
    let secret = "apiVersion: v1\nkind: Secret\nstringData: {password: hunter2222}\nmetadata: {name: a}\n---\n";
    let desk = Desk::with(&[
        ("cluster.yaml", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: other}}"),
        ("a.yaml", &format!("# Licence\n\n{secret}{manifest}")),
        ("a.json", &crate::support::objects(&manifest)[0].to_string()),
    ]);
    desk.run("fix a.yaml --cluster cluster.yaml --write").exits(0).never_says("hunter2222");
    assert!(desk.read("a.yaml").starts_with("# Licence\n\napiVersion: v1\nkind: ServiceAccount"));
    desk.run("fix a.json --cluster cluster.yaml --write").exits(0);
    assert_eq!(podfate_data::Value::from_json(desk.read("a.json")).unwrap()["items"][1]["kind"], "Pod");
}

#[test]
fn a_charts_grant_labels_the_namespace_even_if_that_is_an_input() {
    let stream = format!("{}---\n{}", crate::support::enforcing("baseline"), pod("a", "hostPID: true,", ""));
    let ran = Desk::with(&[]).pipe(stream, "fix - --grant --helm").exits(0);
    ran.says("kind: Namespace")
        .says("helm.sh/resource-policy: keep")
        .says("pod-security.kubernetes.io/enforce: privileged")
        .never_says("--write");
}
