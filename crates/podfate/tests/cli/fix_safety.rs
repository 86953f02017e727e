//! `fix` does no harm.

use indoc::{formatdoc, indoc};
use podfate_data::{Quantity, Value, Version, map};
use podfate_harness::plane::Plane;

use crate::mock::webhook;
use crate::support::{Desk, configuration, enforcing, objects, pod};

const MARKER: &str = "marker-not-to-print";
const POD: &str =
    "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n  containers:\n  - name: app\n    image: i\n";
const JOB: &str = "{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}";
const SHARED_MEMORY: [&str; 2] = [
    "volumes: [{name: shm, emptyDir: {medium: Memory, sizeLimit: 16Gi}}],",
    "volumeMounts: [{name: shm, mountPath: /dev/shm}],",
];

fn quota(hard: &str) -> String {
    format!("{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: team}}, spec: {{hard: {{{hard}}}}}}}\n")
}

fn limit_range(limit: &str) -> String {
    format!("{{apiVersion: v1, kind: LimitRange, metadata: {{name: team}}, spec: {{limits: [{{{limit}}}]}}}}\n")
}

fn secret() -> String {
    format!("apiVersion: v1\nkind: Secret\nmetadata:\n  name: hub\nstringData:\n  token: {MARKER}\n")
}

fn json(yaml: &str) -> String {
    objects(yaml)[0].to_string()
}

fn json_list(items: &[&str]) -> String {
    let items: Vec<_> = items.iter().map(|item| json(item)).collect();
    format!(r#"{{"apiVersion":"v1","kind":"List","items":[{}]}}"#, items.join(","))
}

fn resources(result: &Value) -> &Value {
    &result["object"]["spec"]["containers"][0]["resources"]
}

#[test]
fn a_limit_that_is_demanded_is_named_and_not_chosen() {
    let cases = [
        (quota("limits.memory: 900Gi"), "resources: {limits: {nvidia.com/gpu: 8}},", "memory"),
        (quota("limits.cpu: 64"), "", "cpu"),
        (quota("limits.cpu: 64, limits.memory: 256Gi"), "resources: {limits: {memory: 256Mi}},", "cpu"),
        (limit_range("type: Pod, max: {memory: 64Gi}"), "", "memory"),
        (limit_range("type: Pod, max: {ephemeral-storage: 64Gi}"), "", "ephemeral-storage"),
        (limit_range("type: Container, default: {memory: 1Gi}"), "resources: {requests: {memory: 2Gi}},", "memory"),
        (limit_range("type: Container, maxLimitRequestRatio: {cpu: 2}"), "resources: {requests: {cpu: 1}},", "cpu"),
    ];
    for (cluster, container, resource) in cases {
        let manifest = pod("a", "", container);
        let desk = Desk::with(&[("c.yaml", &cluster), ("a.yaml", &manifest)]);
        let ran = desk.run("fix a.yaml --cluster c.yaml --write").exits(1).says("it needs limits");
        ran.says(&format!("give container app a resources.limits.{resource}"));
        assert_eq!(desk.read("a.yaml"), manifest);
        desk.run("fix a.yaml --cluster c.yaml --unsafe").exits(0);
    }
}

#[test]
fn a_request_is_not_guessed_where_admission_makes_it_the_limit() {
    let url = webhook(|request| {
        let requests = &request["object"]["spec"]["containers"][0]["resources"]["requests"];
        if requests.is_empty() {
            return map! { "allowed" => true };
        }
        let patch = format!(r#"[{{"op":"add","path":"/spec/containers/0/resources/limits","value":{requests}}}]"#);
        map! { "allowed" => true, "patch" => Value::from_json(patch).unwrap() }
    });
    let desk = Desk::with(&[
        ("c/hook.yaml", &configuration("Mutating", "")),
        ("c/quota.yaml", &quota("requests.memory: 9Gi")),
    ]);
    let fix = format!("fix --cluster c --webhook-url hook.example={url}");
    desk.pipe(POD, &fix).exits(1).says("admission derives its limit").never_says("+++");
    desk.pipe(POD, &format!("{fix} --unsafe")).exits(0);
}

#[test]
fn a_cpu_limit_follows_the_share_of_the_quota_that_the_author_took_of_memory() {
    let desk = Desk::with(&[("c.yaml", &quota("limits.cpu: 64, limits.memory: 256Gi"))]);
    let ran = desk.pipe(pod("a", "", "resources: {limits: {memory: 48Gi}},"), "fix --cluster c.yaml -o json").exits(0);
    let wanted = r#"{"limits":{"cpu":"12","memory":"48Gi"},"requests":{"cpu":"100m"}}"#;
    assert_eq!(resources(&ran.result()).to_string(), wanted);
    desk.pipe(pod("a", "", "resources: {limits: {memory: 48Gi}, requests: {cpu: 20}},"), "fix --cluster c.yaml")
        .exits(1);
}

#[test]
fn a_guessed_limit_is_never_below_what_the_pod_shows_that_it_needs() {
    let cases = [
        (SHARED_MEMORY[0], SHARED_MEMORY[1], "16Gi"),
        ("", "resources: {requests: {memory: 6Gi}},", "6Gi"),
        ("", "args: [java, -Xmx4g],", "4Gi"),
        ("", "env: [{name: GOMEMLIMIT, value: 3GiB}],", "3Gi"),
        ("", "resources: {limits: {nvidia.com/gpu: 8}},", "64Gi"),
    ];
    let desk =
        Desk::with(&[("wide.yaml", &quota("limits.memory: 900Gi")), ("tight.yaml", &quota("limits.memory: 1Gi"))]);
    for (spec, container, needed) in cases {
        let manifest = pod("a", spec, container);
        let result = desk.pipe(&manifest, "fix --cluster wide.yaml --unsafe -o json").exits(0).result();
        assert!(Quantity::of(&resources(&result)["limits"]["memory"]) >= needed.parse().ok(), "{result}");
        let result = desk.pipe(&manifest, "fix --cluster tight.yaml --unsafe -o json").exits(1).result();
        assert!(result["changes"].is_empty(), "{result}");
    }
    desk.write("max.yaml", limit_range("type: Container, max: {memory: 8Gi}"));
    let manifest =
        pod("a", SHARED_MEMORY[0], &format!("{} resources: {{limits: {{memory: 20Gi}}}},", SHARED_MEMORY[1]));
    desk.pipe(manifest, "fix --cluster max.yaml --unsafe").exits(1).never_says("+++");
}

#[test]
fn data_is_never_deleted() {
    let cases = [
        (format!("{}sops:\n  mac: ENC[a]\n  age: [{{enc: key}}]\n", secret()), "sops --decrypt"),
        (format!("{}password: {MARKER}\n", secret()), "never deletes"),
        (format!("{}stringdata: {{other: {MARKER}}}\n", secret()), "never deletes"),
        ("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: b}\nretries: 0\n".into(), "never deletes"),
        (
            pod("a", "volumes: [{name: v, nfs: {server: s, path: /}}],", "volumeMounts: [{name: v, mountPath: /v}],"),
            "not fixed",
        ),
    ];
    for (manifest, advice) in cases {
        let desk = Desk::with(&[("a.yaml", &manifest), ("c.yaml", &enforcing("restricted"))]);
        desk.run("fix a.yaml --cluster c.yaml --unsafe --write").exits(1).says(advice).never_says(MARKER);
        assert_eq!(desk.read("a.yaml"), manifest);
    }
}

#[test]
fn an_encrypted_file_is_never_edited() {
    let encrypted = format!("{POD}sops:\n  mac: ENC[a]\n");
    let desk = Desk::with(&[("m/a.yaml", &encrypted), ("m/b.yaml", &pod("b", "", ""))]);
    desk.run("fix m -n ml --complete --write").exits(1);
    desk.run("apparmor attach m --name p --write").exits(2).says("m/a.yaml:9").says("SOPS");
    assert_eq!(desk.read("m/a.yaml"), encrypted);
    assert_eq!(objects(&desk.read("m/b.yaml"))[0]["kind"], "Namespace");
}

#[cfg(unix)]
mod writing {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    use super::*;

    const FILES: usize = 300;

    fn folder() -> Desk {
        let desk = Desk::with(&[("c.yaml", &quota("requests.cpu: 1000"))]);
        (0..FILES).for_each(|index| desk.write(&format!("m/{index:03}.yaml"), pod(&format!("p{index}"), "", "")));
        desk
    }

    /// How many files there are, and how many of them are fixed.
    fn census(desk: &Desk) -> (usize, usize) {
        let paths: Vec<_> =
            std::fs::read_dir(desk.path().join("m")).unwrap().map(|entry| entry.unwrap().path()).collect();
        (paths.len(), paths.iter().filter(|path| std::fs::read_to_string(path).unwrap().contains("requests")).count())
    }

    #[test]
    fn a_signal_leaves_all_files_or_none_changed_and_no_copies() {
        for signal in [1, 2, 15] {
            let desk = folder();
            let mut command = Command::new(env!("CARGO_BIN_EXE_podfate"));
            command.args(["fix", "m", "--cluster", "c.yaml", "--write"]).current_dir(desk.path());
            // The diff overfills a pipe that nobody reads, so the process is still there for the signal.
            let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
            let has_begun = || {
                std::fs::read_dir(desk.path().join("m")).unwrap().count() > FILES
                    || desk.read("m/000.yaml").contains("requests")
            };
            while !has_begun() {
                assert!(child.try_wait().unwrap().is_none());
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
            desk.expect(&format!("kill -{signal} {}", child.id()), 0, "");
            assert_eq!(child.wait().unwrap().signal(), Some(signal));
            assert!(matches!(census(&desk), (FILES, 0 | FILES)), "{:?}", census(&desk));
        }
    }

    #[test]
    fn a_failing_write_changes_nothing_and_leaves_no_copies() {
        let desk = folder();
        desk.write("m/200.yaml", format!("#{}\n{}", "-".repeat(9000), pod("long", "", "")));
        desk.expect("ulimit -f 4; podfate fix m --cluster c.yaml --write", 2, "cannot write m/200.yaml");
        desk.expect("ulimit -f 4; podfate apparmor attach m --name p --write", 2, "cannot write m/200.yaml");
        assert_eq!(census(&desk), (FILES, 0));
        assert_eq!(desk.read("m/000.yaml"), pod("p0", "", ""));
    }
}

#[test]
fn comments_survive_a_move_to_a_new_version() {
    let old = indoc! {"
        apiVersion: extensions/v1beta1 # old
        kind: Ingress
        metadata: {name: a}
        spec:
          # for unknown hosts
          backend:
            serviceName: sorry  # a static page
            servicePort: 80
          rules:
          - http:
              paths:
              - backend:  # the shop
                  # see the runbook
                  serviceName: web
                  servicePort: http  # not 443
    "};
    let new = indoc! {"
        apiVersion: networking.k8s.io/v1 # old
        kind: Ingress
        metadata: {name: a}
        spec:
          # for unknown hosts
          defaultBackend:
            service:
              name: sorry  # a static page
              port:
                number: 80
          rules:
          - http:
              paths:
              - backend:  # the shop
                  service:
                    # see the runbook
                    name: web
                    port:
                      name: http  # not 443
                pathType: ImplementationSpecific
    "};
    assert_eq!(Desk::with(&[]).pipe(old, "fix -o yaml").exits(0).out, new);
}

#[test]
fn json_stays_one_value_and_keeps_what_it_held() {
    let list = json_list(&[&secret(), POD]).replacen('{', r#"{"metadata":{"resourceVersion":"7"},"#, 1);
    for (text, count) in [(list, 3), (json(&secret()), 2), (format!("[{}]", json(&secret())), 2)] {
        let desk = Desk::with(&[("a.json", &text)]);
        desk.run("fix a.json -n ml --complete --write").exits(0).never_says(MARKER);
        let written = Value::from_json(desk.read("a.json")).unwrap();
        let items = written.as_list().unwrap_or(written["items"].items());
        assert_eq!(
            (items.len(), items[0]["kind"].str(), items[1]["stringData"]["token"].str()),
            (count, "Namespace", MARKER)
        );
        assert_eq!(written["metadata"].has("resourceVersion"), text.contains("resourceVersion"));
        desk.run("check a.json -n ml --complete").exits(0);
    }
}

#[test]
fn a_diff_applies_and_gives_what_write_gives() {
    let texts = [
        format!("\u{feff}{POD}"),
        format!("\u{feff}# head\n{POD}").replace('\n', "\r\n"),
        POD.trim_end().to_owned(),
        format!("{}---\n{POD}", secret()),
        format!("{POD}---\n{}", secret()),
        format!("\u{feff}{}", json(POD)),
    ];
    let cluster = quota("requests.cpu: 4").replace("team", "team, namespace: ml");
    for text in texts {
        let desk = Desk::with(&[("c.yaml", &cluster), ("m/a.yaml", &text)]);
        let fix = "fix m --cluster c.yaml -n ml --complete";
        desk.write("a.diff", desk.run(fix).exits(0).never_says(MARKER).out);
        desk.run(&format!("{fix} --write")).exits(0);
        let written = desk.read("m/a.yaml");
        for apply in ["patch -p0 --fuzz=0 --binary < a.diff", "git apply -p0 a.diff"] {
            desk.write("m/a.yaml", &text);
            desk.expect(apply, 0, "");
            assert_eq!(desk.read("m/a.yaml"), written, "{apply}");
        }
    }
}

#[test]
fn only_the_stream_and_the_files_hold_a_secrets_values() {
    let fixable = POD.replace("name: a\n", "name: b\n");
    let secret_first = formatdoc! {"
        ---
        # was: {MARKER}
        stringData:
          token: {MARKER}
          token: |
            {MARKER}
            {MARKER}
        apiVersion: v1
        kind: Secret
        metadata: {{name: hub}}
    "};
    let cases = [
        (format!("{POD}{secret_first}---\n{fixable}"), "+++"),
        (format!("{}---\n{POD}", secret().replace("stringData", "stringdata")), "is withheld"),
        (json_list(&[&secret(), POD]), "is withheld"),
        (format!("{}{}", json(&secret()), json(POD)), "is withheld"),
        (
            format!(
                "apiVersion: v1\nkind: List\nitems:\n- {}\n- {}\n- {}\n",
                json(POD),
                json(&secret()),
                json(&fixable)
            ),
            "is withheld",
        ),
    ];
    for (text, diff) in cases {
        let desk = Desk::with(&[("c.yaml", &quota("requests.cpu: 4")), ("a.yaml", &text)]);
        let fix = |flags: &str| desk.run(&format!("fix a.yaml --cluster c.yaml --unsafe {flags}")).exits(0);
        fix("").never_says(MARKER).says(diff);
        fix("-o json").never_says(MARKER);
        assert!(!fix("-o yaml").says(MARKER).err.contains(MARKER));
        fix("--write").never_says(MARKER);
        assert_eq!(desk.read("a.yaml").matches(MARKER).count(), text.matches(MARKER).count());
    }
}

#[test]
fn a_diff_and_a_report_show_no_other_credential() {
    let tails = [
        format!("    env:\n    - name: TOKEN\n      value: {MARKER}\n"),
        format!("    args:\n    - |\n      login\n      {MARKER}\n"),
        format!("    # password: {MARKER}\n    tty: true\n"),
    ];
    for tail in tails {
        let desk = Desk::with(&[("c.yaml", &quota("requests.cpu: 4")), ("a.yaml", &format!("{POD}{tail}"))]);
        desk.run("fix a.yaml --cluster c.yaml -o json").exits(0).never_says(MARKER);
        desk.write("a.diff", desk.run("fix a.yaml --cluster c.yaml").exits(0).never_says(MARKER).out);
        desk.expect("git apply a.diff && podfate check a.yaml --cluster c.yaml", 0, "");
        assert!(desk.read("a.yaml").contains(&tail));
    }
}

#[test]
fn a_grant_copies_no_secret_annotation_from_the_cluster() {
    let annotations = format!("annotations: {{owner: ml, hook-token: {MARKER}, lost: (redacted)}}, labels");
    let desk = Desk::with(&[("c.yaml", &enforcing("baseline").replace("labels", &annotations))]);
    for flags in ["", "-o yaml", "-o json", "--helm"] {
        let ran = desk.pipe(pod("a", "hostPID: true,", ""), &format!("fix --cluster c.yaml --grant {flags}")).exits(0);
        ran.says("owner").says("annotation hook-token").never_says(MARKER).never_says("(redacted)");
    }
}

#[test]
fn a_fix_that_a_stored_job_cannot_take_is_explained() {
    let old = JOB.replace("spec: {template", "spec: {suspend: true, template");
    let desk = Desk::with(&[("c.yaml", &quota("requests.cpu: 4")), ("a.yaml", JOB), ("old.yaml", &old)]);
    let ran = desk.run("fix a.yaml --old old.yaml --cluster c.yaml").exits(1).never_says("+++");
    ran.says("delete that object").says("withheld: set spec.template.spec.containers[0].resources.requests.cpu");
}

#[test]
#[ignore = "needs a real control plane"]
fn a_fix_that_a_real_servers_job_cannot_take_is_explained() {
    let plane = Plane::start(Version(34), &[]).unwrap();
    let job = JOB.replace("{name: a}", "{name: a, namespace: default}");
    let account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: default}}";
    plane.load(&objects(&format!("{}---\n{account}\n---\n{job}", enforcing("restricted")))).unwrap();
    let desk = Desk::with(&[("kubeconfig", &std::fs::read_to_string(plane.kubeconfig()).unwrap()), ("a.yaml", &job)]);
    desk.run("fix a.yaml --live --unsafe").exits(1).never_says("+++").says("delete that object").says("withheld: set");
    desk.write("a.yaml", job.replace("{name: a, namespace", "{name: b, namespace"));
    desk.run("fix a.yaml --live --unsafe").exits(0).says("+++");
}

#[test]
fn an_update_gains_none_of_the_stored_objects_defaults() {
    let web = crate::support::deployment("web", 1, "{containers: [{name: a, image: i}]}");
    let old = web.replace("image: i", "image: h");
    let desk = Desk::with(&[("c.yaml", &quota("requests.cpu: 4")), ("a.yaml", &web), ("old.yaml", &old)]);
    let result = desk.run("fix a.yaml --old old.yaml --cluster c.yaml -o json").exits(0).result();
    let wanted = r#"{"containers":[{"image":"i","name":"a","resources":{"requests":{"cpu":"100m"}}}]}"#;
    assert_eq!(result["object"]["spec"]["template"]["spec"].to_string(), wanted);
}

#[test]
fn many_missing_namespaces_are_each_added_once() {
    let pods = (0..600).map(|index| pod(&format!("p{index}, namespace: n{}", index / 2), "", ""));
    let report = Desk::with(&[]).pipe(pods.collect::<Vec<_>>().join("---\n"), "fix --complete -o json").exits(0).json();
    assert_eq!(report["newObjects"].items().len(), 300);
}
