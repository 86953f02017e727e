//! Reports stay short on a cluster with forty webhooks, and say each thing once.

use std::collections::HashSet;

use podfate_data::{Value, Version};
use podfate_harness::plane::Plane;

use crate::mock::{desk_for, read_among, serve, webhook};
use crate::support::{Desk, Ran, objects, pod};

const CLUSTER: &str = include_str!("reports/cluster.yaml");
const ACCOUNT: &str = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: ml}}";

/// Fourteen mutating webhooks and twenty-six validating ones, for Jobs and pods. They fail open.
fn webhooks(client: &str) -> String {
    let configuration = |number: usize| {
        let kind = if number < 14 { "Mutating" } else { "Validating" };
        format!(
            "{{apiVersion: admissionregistration.k8s.io/v1, kind: {kind}WebhookConfiguration, metadata: {{name: h{number}}}, \
             webhooks: [{{name: h{number}.hooks.example, admissionReviewVersions: [v1], sideEffects: None, failurePolicy: Ignore, \
             clientConfig: {client}, \
             rules: [{{apiGroups: ['', batch], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods, jobs]}}]}}]}}\n"
        )
    };
    (0..40).map(configuration).collect::<Vec<_>>().join("---\n")
}

fn job(spec: &str, cpu: u32) -> String {
    format!(
        "apiVersion: batch/v1\nkind: Job\nmetadata: {{name: train, namespace: ml}}\nspec:\n  template:\n    spec:\n      {spec}\n      \
         restartPolicy: Never\n      containers: [{{name: main, image: train, resources: {{requests: {{cpu: {cpu}}}}}}}]\n"
    )
}

fn desk() -> Desk {
    let hooks = webhooks("{service: {namespace: hooks, name: hook}}");
    let (healthy, stuck) = (job("", 1), job("", 64));
    Desk::with(&[
        ("c/cluster.yaml", CLUSTER),
        ("c/hooks.yaml", &hooks),
        ("healthy.yaml", &healthy),
        ("stuck.yaml", &stuck),
    ])
}

/// Fails unless the report fits in `most` lines, and repeats no finding's title or help.
#[track_caller]
fn fits(ran: Ran, most: usize) -> Ran {
    let mut seen = HashSet::new();
    let mut statements = ran.out.lines().filter(|line| line.contains("= help: ") || line.contains("]: "));
    assert!(statements.all(|line| seen.insert(line.trim())), "a line is repeated:\n{}", ran.out);
    assert!(ran.out.lines().count() + ran.err.lines().count() <= most, "{}{}", ran.out, ran.err);
    assert!(ran.out.lines().all(|line| line.chars().count() <= 330), "{}", ran.out);
    ran
}

#[test]
fn a_healthy_job_is_one_line_and_a_stuck_one_a_screen() {
    let desk = desk();
    fits(desk.run("check healthy.yaml --cluster c --assume-pass all").exits(0), 1).says("each of 40 webhooks lets");
    fits(desk.run("check stuck.yaml --cluster c --assume-pass all").exits(1), 20).says("error[unschedulable]");
    fits(desk.run("check healthy.yaml --cluster c").exits(3), 20)
        .says("each of 14 webhooks may change or refuse")
        .says("each of 26 webhooks may refuse")
        .says("--assume-pass all");
    fits(desk.run("check stuck.yaml --cluster c").exits(3), 40).says("[unschedulable]");
}

#[test]
fn nothing_is_folded_in_json_or_with_verbose() {
    let desk = desk();
    desk.run("check healthy.yaml --cluster c -v").says("h39.hooks.example may refuse").never_says("each of");
    let result = desk.run("check healthy.yaml --cluster c -o json").result();
    assert_eq!(result["findings"].items().iter().filter(|it| it["id"] == "webhook-not-evaluated").count(), 40);
}

#[test]
fn many_changes_and_many_failures_are_counted() {
    let desk = desk();
    let with = |url: &str| {
        let urls: String =
            (0..14).map(|number| format!(" --webhook-url h{number}.hooks.example={url}/{number}")).collect();
        desk.run(&format!("check stuck.yaml --cluster c --assume-pass all{urls}"))
    };
    let labelling = webhook(|request| {
        let labels = request["object"].annotations().entries().len();
        let patch = match labels {
            0 => r#"{"op": "add", "path": "/metadata/annotations", "value": {"a0": "b"}}"#.into(),
            count => format!(r#"{{"op": "add", "path": "/metadata/annotations/a{count}", "value": "b"}}"#),
        };
        Value::from_json(format!(r#"{{"allowed": true, "patch": [{patch}]}}"#)).unwrap()
    });
    fits(with(&labelling).exits(1), 40).says("and 4 more made more changes");
    let failing = serve(|_, _| ("500 Internal Server Error".into(), "{}".into()));
    fits(with(&failing).exits(1), 40).says("each of 14 webhooks failed and was skipped");
}

#[test]
fn a_servers_change_is_put_down_to_the_mutators_alone() {
    // A product often gives its mutating and its validating webhook one name.
    let hooks = webhooks("{service: {namespace: hooks, name: hook}}").replace("h39.hooks", "h0.hooks");
    let cluster = [objects(&hooks), objects(CLUSTER), objects(ACCOUNT)].concat();
    let desk = desk_for(&serve(move |path, body| {
        let mut stored = body.clone();
        stored.entry("metadata").entry("labels").set("team", "ml");
        if path.contains("dryRun") { ("201 Created".into(), stored.to_string()) } else { read_among(&cluster, path) }
    }));
    let pod = pod("web", "", "");
    let verbose = desk.pipe(&pod, "check --live -n ml -v").out;
    let blame = verbose.lines().find(|line| line.contains(" or h1.hooks.example or ")).unwrap_or(&verbose);
    assert_eq!(blame.matches(".hooks.example").count(), 14, "{verbose}");
    desk.pipe(&pod, "check --live -n ml --expect-nodes pool=gpu")
        .says("one of 14 mutating webhooks ")
        .never_says(" or h1.");
}

#[test]
fn doctor_names_a_dead_service_once() {
    let desk = desk();
    desk.write("c/service.yaml", "{apiVersion: v1, kind: Service, metadata: {name: other, namespace: hooks}}");
    let ran = fits(desk.run("doctor --cluster c").exits(1), 50).says("40 examined, 40 sick");
    assert_eq!(ran.out.matches("Service hooks/hook does not exist").count(), 1, "{}", ran.out);
    assert_eq!(desk.run("doctor --cluster c -v").out.matches("Service hooks/hook does not exist").count(), 40);
}

#[test]
#[ignore = "needs a real control plane"]
fn a_live_cluster_gives_short_reports_that_do_not_advise_live() {
    let (desk, plane) = (desk(), Plane::start(Version(34), &[]).unwrap());

    let stored = objects(&job("hostPID: true", 1).replace("name: train", "name: stored"));
    let cluster = objects(CLUSTER).into_iter().filter(|object| object["kind"] != "Pod").collect();
    plane.load(&[cluster, objects(ACCOUNT), stored, objects(&desk.read("c/hooks.yaml"))].concat()).unwrap();
    desk.write("kubeconfig", std::fs::read(plane.kubeconfig()).unwrap());

    fits(desk.run("check healthy.yaml --live").exits(0), 1);
    fits(desk.run("check stuck.yaml --live").exits(1), 40);
    let fresh = format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: new}}}}\n---\n{}", job("", 1));
    let unasked = desk.pipe(fresh.replace("namespace: ml", "namespace: new"), "check --live").exits(3);
    fits(unasked, 40).says("--assume-pass").never_says("--live");
    desk.pipe(job("hostPID: true", 1).replace("name: train", "name: stored"), "fix --live --unsafe")
        .says("withheld: ")
        .says("immutable in the stored object");

    desk.run("check healthy.yaml --live --record replies.json").exits(0);
    desk.run("snapshot s.yaml").exits(0);
    fits(desk.run("check healthy.yaml --cluster s.yaml --replay replies.json").exits(0), 40)
        .says("each of 40 webhooks failed and was skipped");
}

#[test]
fn thousands_of_pods_keep_their_order_and_every_assumption() {
    let numbered = |number: usize| {
        let name = if number % 350 == 349 { format!("Bad{number}") } else { format!("p{number}") };
        pod(&name, "", &format!("envFrom: [{{configMapRef: {{name: c{}}}}}],", number % 40))
    };
    let pods = (0..1100).map(numbered).collect::<Vec<_>>().join("---\n");
    let desk = Desk::with(&[("pods.yaml", &pods)]);
    let [brief, verbose] = ["check pods.yaml", "check -v pods.yaml"].map(|line| desk.run(line).exits(1).whole().1);
    let refused: Vec<_> = brief.lines().filter_map(|line| line.strip_suffix(": is refused")).collect();
    assert_eq!(refused, [349, 699, 1049].map(|number| format!("Pod default/Bad{number}")));
    assert_eq!(brief.lines().last(), verbose.lines().last());
    let assumed = |report: &str| report.lines().filter(|line| line.starts_with("assumed: ")).count();
    assert!(brief.contains(&format!("assumed: {} more, which -v shows", assumed(&verbose) - 12)), "{brief}");
}
