//! What looks stuck and is not, what looks healthy and is not, and how each is told.

use super::{NODE, READY, SPEC, event, job, on_node, owned, pod_of, unready, web, web_pod, why};
use crate::mock::{desk_for, read_among, serve};
use crate::support::objects;

/// Sets a dump's clock to 10:30. Its pods were made at 10:00.
fn clock() -> String {
    event("Pod", "other", "Failed", "no")
}

/// `object` with more fields in the metadata of its first document.
fn with_metadata(object: &str, fields: &str) -> String {
    object.replacen("metadata: {", &format!("metadata: {{{fields}, "), 1)
}

fn deleted(object: &str, time: &str, finalizers: &str) -> String {
    with_metadata(object, &format!("deletionTimestamp: '2026-03-01T{time}:00Z', finalizers: [{finalizers}]"))
}

fn new_pod(name: &str, spec: &str, status: &str) -> String {
    web_pod(name, spec, status).replace("T10:00:00Z", "T10:29:50Z")
}

#[test]
fn a_deletion_is_stuck_once_it_is_overdue() {
    let done = job("", "{conditions: [{type: Complete, status: 'True'}]}");
    why("job/train", &[&deleted(&done, "10:00", "example.com/keep"), &clock()])
        .exits(1)
        .says("waits for a deletion that does not end")
        .says("stopped in its deletion by example.com/keep, since 2026-03-01T10:00:00Z")
        .says("kubectl describe job train -n ml");
    why("job/train", &[&deleted(&job("", "{}"), "10:29", "example.com/keep"), &clock()])
        .exits(0)
        .says("is being deleted");

    let parent = deleted(&job("", "{}"), "10:00", "foregroundDeletion");
    let pod = pod_of(&owned("batch/v1", "Job", "train"), "a", &on_node(), READY);
    why("job/train", &[&parent, &deleted(&pod, "10:01", ""), &clock()])
        .exits(1)
        .says("the node n1 has not confirmed its end")
        .never_says("foregroundDeletion");
    why("job/train", &[&parent, &deleted(&pod, "11:00", ""), &clock()]).exits(0);
    let ended = pod_of("", "a", &on_node(), "{phase: Succeeded}");
    why("pod/a", &[&deleted(&ended, "10:01", "example.com/keep"), &clock()]).exits(1).says("example.com/keep");
}

#[test]
fn a_pod_that_is_being_deleted_does_not_count_as_ready() {
    let leaving = deleted(&web_pod("a", &on_node(), READY), "10:31", "");
    why("deploy/web", &[&web(1, SPEC), &leaving, &clock()]).exits(3).says("waits for 1 pod to end");
    why("deploy/web", &[&web(1, SPEC), &leaving, &web_pod("b", &on_node(), READY), &clock()])
        .exits(0)
        .says("with 1 pod ready");
}

#[test]
fn a_pending_pod_group_holds_only_a_workload_that_wants_pods() {
    let group = |phase: &str| {
        format!(
            "{{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, metadata: {{name: group, namespace: ml, {}}},
               spec: {{queue: research}}, status: {{phase: {phase}}}}}",
            owned("apps/v1", "ReplicaSet", "web-5d")
        )
    };
    let refusal = event("PodGroup", "group", "Unschedulable", "queue resource quota insufficient");
    let pending = web_pod("a", SPEC, "{phase: Pending}");
    for name in ["deploy/web", "podgroup/group"] {
        why(name, &[&web(1, SPEC), &group("Pending"), &pending, &refusal])
            .exits(1)
            .says("stopped in its queue by volcano")
            .says("pending in the queue research: queue resource quota insufficient");
    }
    why("deploy/web", &[&web(1, SPEC), &group("Running"), &web_pod("a", &on_node(), READY)]).exits(0);
    why("deploy/web", &[&web(0, SPEC), &group("Pending")]).exits(0).says("wants no pod");
}

#[test]
fn a_rollout_that_makes_no_new_pod_is_stuck_though_the_old_ones_run() {
    let ask = |spec: &str, status: &str| {
        let fields = format!("status: {{observedGeneration: 2, replicas: 1, {status}}}, spec: {{{spec} replicas:");
        let web = web(1, SPEC).replacen("spec: {replicas:", &fields, 1);
        // It is of an earlier rollout, and must not pass for progress.
        let starting = new_pod("b", &on_node(), &unready("Pending", "state: {waiting: {reason: ContainerCreating}}"));
        why("deploy/web", &[&web, &web_pod("a", &on_node(), READY), &starting, &clock()])
    };
    ask("paused: true,", "").exits(1).says("its rollout never ends").says("/spec/paused");
    ask("paused: true,", "updatedReplicas: 1").exits(0);
    let stopped = |reason: &str, message: &str| {
        format!("conditions: [{{type: Progressing, status: 'False', reason: {reason}, message: '{message}'}}]")
    };
    ask("", &stopped("ReplicaSetCreateError", r#"admission webhook "a.example" denied the request: no"#))
        .exits(1)
        .says("a.example");
    ask("", &stopped("ProgressDeadlineExceeded", "")).exits(3).says("past its deadline");
}

#[test]
fn a_new_pod_is_given_time_to_start() {
    let creating = unready("Pending", "state: {waiting: {reason: ContainerCreating}}");
    let (web, old) = (web(1, SPEC), web_pod("a", &on_node(), READY));
    let new = new_pod("b", &on_node(), &creating);
    why("deploy/web", &[&web, &new, &clock()]).exits(3).says("under two minutes old");
    why("deploy/web", &[&web, &old, &new, &clock()]).exits(0).says("1 pod ready and 1 starting");
    why("deploy/web", &[&web, &old, &web_pod("b", &on_node(), &creating), &clock()]).exits(3);

    let probed = |failures: usize| {
        let probe = format!("startupProbe: {{failureThreshold: {failures}, httpGet: {{port: 80}}}}, livenessProbe");
        let status = unready("Running", "state: {running: {startedAt: '2026-03-01T10:20:00Z'}}");
        let pod = web_pod("a", &on_node().replace("livenessProbe", &probe), &status);
        why("deploy/web", &[&web, &pod, &event("Pod", "a", "Unhealthy", "Startup probe failed: refused")])
    };
    probed(90).exits(3).says("within the time for its start");
    probed(30).exits(1).says("starts, but fails its probes");
}

#[test]
fn restarts_are_a_loop_only_if_they_are_recent_and_quick() {
    let restarted = |from: &str, to: &str| {
        let last = format!("exitCode: 1, startedAt: '2026-03-01T{from}:00Z', finishedAt: '2026-03-01T{to}:00Z'");
        let container = format!(
            "name: app, ready: true, restartCount: 9, state: {{running: {{}}}}, lastState: {{terminated: {{{last}}}}}"
        );
        web_pod("a", &on_node(), &READY.replacen('{', &format!("{{containerStatuses: [{{{container}}}], "), 1))
    };
    let web = web(1, SPEC);
    why("deploy/web", &[&web, &restarted("10:27", "10:28"), &clock()]).exits(1).says("starts, but keeps ending");
    why("deploy/web", &[&web, &restarted("10:01", "10:28"), &clock()]).exits(0).says("warning[crash-loop]");
    why("deploy/web", &[&web, &restarted("10:01", "10:02"), &clock()]).exits(0).never_says("crash-loop");
    // With no event, a dump does not show how long ago that was.
    why("deploy/web", &[&web, &restarted("10:01", "10:02")]).exits(3).says("how long it has run since");
    let later = new_pod("b", &on_node(), READY);
    why("deploy/web", &[&web, &restarted("10:01", "10:02"), &later]).exits(0).never_says("crash-loop");
}

#[test]
fn a_program_that_ends_well_is_a_loop_only_where_it_is_started_again() {
    let ended = unready("Running", "restartCount: 5, state: {terminated: {exitCode: 0, reason: Completed}}");
    why("deploy/web", &[&web(1, SPEC), &web_pod("a", &on_node(), &ended)]).exits(1).says("Keep it in the foreground");
    let spec = format!(
        "restartPolicy: OnFailure, initContainers: [{{name: proxy, image: a, restartPolicy: Always}}], {}",
        on_node()
    );
    let status =
        ended.replacen('{', "{initContainerStatuses: [{name: proxy, state: {terminated: {exitCode: 143}}}], ", 1);
    why("pod/a", &[&pod_of("", "a", &spec, &status)]).exits(0);
}

#[test]
fn what_has_started_is_headed_by_what_became_of_it() {
    let evicted = pod_of("", "a", &on_node(), "{phase: Failed, reason: Evicted, message: low}");
    why("all", &[&evicted]).exits(1).says("Pod ml/a: was evicted");
    for condition in ["Failed", "FailureTarget"] {
        let failed = job("", &format!("{{conditions: [{{type: {condition}, status: 'True'}}]}}"));
        why("job/train", &[&failed]).exits(1).says("Job ml/train: has failed");
    }
}

#[test]
fn a_job_between_attempts_has_not_failed_and_shows_the_last() {
    let attempt = |name: &str, phase: &str, state: &str| {
        let status = unready(phase, &format!("state: {{{state}}}"));
        pod_of(&owned("batch/v1", "Job", "train"), name, &format!("restartPolicy: Never, {}", on_node()), &status)
    };
    let (job, last) = (job("", "{failed: 1}"), attempt("a", "Failed", "terminated: {exitCode: 2}"));
    why("job/train", &[&job, &last])
        .exits(1)
        .says("since 2026-03-01T10:02:00Z")
        .says("will try again")
        .never_says("has failed");
    let next = attempt("b", "Pending", "waiting: {reason: ContainerCreating}");
    why("job/train", &[&job, &last, &next]).exits(3).says("warning[crash-loop]: the container app exits with 2");
}

#[test]
fn markdown_has_the_stop_and_whole_commands_on_their_own_lines() {
    let tainted = NODE
        .replace("status:", &format!("spec: {{taints: [{{key: {}, effect: NoSchedule}}]}}, status:", "k".repeat(60)));
    let cluster = [
        &*tainted,
        &job("parallelism: 1,", "{}"),
        &pod_of(&owned("batch/v1", "Job", "train"), "a", SPEC, "{phase: Pending}"),
    ];
    let commands = |out: &str| {
        Vec::from_iter(out.lines().map(str::trim).filter(|line| line.starts_with("kubectl ")).map(str::to_owned))
    };
    let (text, markdown) = (why("job/train", &cluster).exits(1), why("job/train -o markdown", &cluster).exits(1));
    assert_eq!(commands(&text.out).len(), 2, "{}", text.out);
    assert_eq!(commands(&markdown.out), commands(&text.out));
    markdown.says("\n    ```sh\n    kubectl get ").says(".json\n    ```\n").says("stopped at the scheduler");
}

#[test]
fn the_kinds_that_rbac_hides_are_one_finding_with_all_the_rules() {
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, namespace: ml}}";
    let pod = web_pod("a", &on_node(), &unready("Running", "state: {running: {}}"));
    let stored = objects(&[NODE, &web(1, SPEC), &pod, &clock(), claim].join("\n---\n"));
    let desk =
        desk_for(&serve(move |path, _| match path.contains("/events") || path.contains("/persistentvolumeclaims") {
            true => ("403 Forbidden".into(), r#"{"kind": "Status"}"#.into()),
            false => read_among(&stored, path),
        }));
    let hidden = |flag: &str| desk.run(&format!("why deploy/web -n ml {flag}")).exits(3);
    let terse =
        hidden("").says(r#"{apiGroups: [""], resources: ["events", "persistentvolumeclaims"], verbs: ["list"]}"#);
    assert_eq!([terse, hidden("-v")].map(|ran| ran.out.matches("[kind-hidden]").count()), [1, 2]);
}

#[test]
fn a_flag_that_cannot_apply_to_running_pods_is_refused() {
    why("--expect-nodes pool=a", &[]).exits(2).says("podfate scan");
    why("--client-version 1.30", &[]).exits(2).says("podfate scan");
}

#[test]
fn a_cure_gets_through_its_rollout() {
    let spec = |gpus: u32, more: &str| {
        format!("{more} containers: [{{name: app, image: a, resources: {{limits: {{nvidia.com/gpu: {gpus}}}}}}}]")
    };
    let ask = |gpus| {
        let (old, new) = (spec(gpus, ""), spec(gpus, "nodeSelector: {pool: trainng},"));
        let former = web(1, &old).split_once("---\n").unwrap().1.replace("web-5d", "web-4c");
        let running = web_pod("a", &format!("nodeName: n1, {old}"), READY).replace("5d", "4c");
        let node = NODE.replace("name: n1", "name: n1, labels: {pool: training}");
        why("deploy/web", &[&node, &web(1, &new), &former, &running, &web_pod("b", &new, "{phase: Pending}")]).exits(1)
    };
    ask(4).says("The cure, checked again: write training for trainng.").never_says("maxSurge");
    ask(8).says("write training for trainng; let old pods end before new ones start.").says(r#""maxSurge":0"#);
}

#[test]
fn a_dump_without_kueues_kinds_is_told_which_to_add() {
    let queued = with_metadata(&job("suspend: true,", "{}"), "labels: {kueue.x-k8s.io/queue-name: main}");
    why("job/train", &[&queued]).exits(3).says("kubectl get clusterqueues,localqueues,resourceflavors,workloads -A");
}
