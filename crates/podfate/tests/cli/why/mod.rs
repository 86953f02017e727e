//! `podfate why`, on dumps and on a mock server.

mod real;
mod states;

use std::sync::{Arc, Mutex};

use crate::mock::{desk_for, read_among, serve};
use crate::support::{Desk, Ran, findings, objects};

const NODE: &str = "{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {cpu: 8, memory: 8Gi, nvidia.com/gpu: 8, pods: 99}}}";
const READY: &str = "{phase: Running, conditions: [{type: Ready, status: 'True'}]}";
const SPEC: &str = "containers: [{name: app, image: 'app:1', resources: {limits: {memory: 1Gi}}, livenessProbe: {httpGet: {port: 80}}}]";

fn owned(api: &str, kind: &str, name: &str) -> String {
    format!("ownerReferences: [{{apiVersion: {api}, kind: {kind}, name: {name}, uid: {name}, controller: true}}]")
}

/// The Deployment `web` and its ReplicaSet, in `ml`. `spec` is that of its pods.
fn web(replicas: usize, spec: &str) -> String {
    let spec = format!(
        "spec: {{replicas: {replicas}, selector: {{matchLabels: {{app: web}}}}, template: {{metadata: {{labels: {{app: web}}}}, spec: {{{spec}}}}}}}"
    );
    let owner = owned("apps/v1", "Deployment", "web");
    format!(
        "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web, namespace: ml, uid: web}}, {spec}}}\n---\n\
         {{apiVersion: apps/v1, kind: ReplicaSet, metadata: {{name: web-5d, namespace: ml, uid: web-5d, {owner}}}, {spec}}}"
    )
}

fn pod_of(owner: &str, name: &str, spec: &str, status: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: {name}, namespace: ml, uid: {name}, labels: {{app: web, pod-template-hash: 5d}},
           creationTimestamp: '2026-03-01T10:00:00Z', {owner}}}, spec: {{{spec}}}, status: {status}}}"
    )
}

fn web_pod(name: &str, spec: &str, status: &str) -> String {
    pod_of(&owned("apps/v1", "ReplicaSet", "web-5d"), name, spec, status)
}

fn job(spec: &str, status: &str) -> String {
    format!(
        "{{apiVersion: batch/v1, kind: Job, metadata: {{name: train, namespace: ml, uid: train}},
           spec: {{{spec} template: {{spec: {{restartPolicy: Never, {SPEC}}}}}}}, status: {status}}}"
    )
}

fn event(kind: &str, name: &str, reason: &str, message: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Event, metadata: {{name: {}, namespace: ml}}, involvedObject: {{kind: {kind}, name: {name}}},
           type: Warning, reason: {reason}, message: '{message}', firstTimestamp: '2026-03-01T10:01:00Z', lastTimestamp: '2026-03-01T10:30:00Z'}}",
        reason.to_lowercase()
    )
}

fn why(arguments: &str, cluster: &[&str]) -> Ran {
    Desk::with(&[("c.yaml", &[&[NODE], cluster].concat().join("\n---\n"))])
        .run(&format!("why {arguments} --cluster c.yaml"))
}

fn on_node() -> String {
    format!("nodeName: n1, {SPEC}")
}

/// The status of a pod that is not ready, whose container has these fields.
fn unready(phase: &str, container: &str) -> String {
    format!(
        "{{phase: {phase}, conditions: [{{type: Ready, status: 'False', lastTransitionTime: '2026-03-01T10:02:00Z'}}],
           containerStatuses: [{{name: app, {container}}}]}}"
    )
}

#[test]
fn a_healthy_workload_is_one_line_under_each_of_its_names() {
    let cluster = [
        web(1, SPEC),
        web_pod("web-5d-a", &on_node(), READY),
        job("", "{conditions: [{type: Complete, status: 'True'}]}"),
    ];
    let cluster = Vec::from_iter(cluster.iter().map(String::as_str));
    for name in ["deploy/web", "deployment web -n ml", "deployments.apps/web", "Deployment.v1.apps/web -A"] {
        assert_eq!(why(name, &cluster).whole(), (0, "Deployment ml/web: runs, with 1 pod ready\n".into()));
    }
    assert_eq!(why("job/train", &cluster).whole(), (0, "Job ml/train: has completed\n".into()));
    assert_eq!(why("-n ml", &cluster).exits(0).out.lines().count(), 1);
    assert_eq!(why("-A -o json", &cluster).exits(0).json()["results"].items().len(), 2);
}

#[test]
fn a_name_that_does_not_exist_is_bad_usage_with_the_nearest() {
    let cluster = [&*web(1, SPEC), &job("", "{}")];
    why("job/trian -n ml", &cluster).exits(2).says("no job/trian in the namespace ml; the nearest: job/train");
    why("sts/web -n dev", &cluster).exits(2).says("deployment/web -n ml");
    why("deploymnet/web", &cluster).exits(2).says("did you mean deployment?");
    why("node/n1", &cluster).exits(2).says("is no workload");
    why("job/", &cluster).exits(2).says("TYPE/NAME");
    why("-n dev", &cluster).exits(2).says("no namespace dev");
}

#[test]
fn what_happens_after_the_start_is_read_from_status_and_events() {
    let waiting = |reason: &str| format!("state: {{waiting: {{reason: {reason}}}}}");
    let looping =
        |end: &str| format!("{}, restartCount: 7, lastState: {{terminated: {{{end}}}}}", waiting("CrashLoopBackOff"));
    let creating = unready("Pending", &waiting("ContainerCreating"));
    let cases = [
        (
            unready("Pending", &waiting("ImagePullBackOff")),
            ("Failed", r#"Failed to pull image "app:1": not found"#),
            "image-pull-fails",
            "app:1",
        ),
        (
            unready("Running", &looping("exitCode: 127")),
            ("BackOff", "Back-off"),
            "crash-loop",
            "exits with 127, after 7 restarts",
        ),
        (
            unready("Running", &looping("exitCode: 137, reason: OOMKilled")),
            ("BackOff", "Back-off"),
            "oom-killed",
            "limit of 1Gi",
        ),
        (
            unready("Running", &looping("exitCode: 137")),
            ("Unhealthy", "Liveness probe failed: HTTP probe failed with statuscode: 500"),
            "probe-fails",
            "statuscode: 500",
        ),
        (
            unready("Running", "state: {running: {}}"),
            ("Unhealthy", "Readiness probe failed: no"),
            "probe-fails",
            "readiness probe",
        ),
        (
            creating.clone(),
            ("FailedMount", r#"MountVolume.SetUp failed for volume "a" : secret "login" not found"#),
            "config-missing",
            "login",
        ),
        (creating.clone(), ("FailedMount", "the share is gone"), "mount-fails", "the share is gone"),
        (creating, ("FailedPrepareDynamicResources", "the driver is busy"), "device-unavailable", "the driver is busy"),
        (
            "{phase: Failed, reason: Evicted, message: 'The node was low on resource: memory.'}".into(),
            ("Evicted", "low"),
            "evicted",
            "memory",
        ),
    ];
    for (status, (reason, message), id, words) in cases {
        let cluster =
            [&*web(1, SPEC), &web_pod("web-5d-a", &on_node(), &status), &event("Pod", "web-5d-a", reason, message)];
        let result = why("deploy/web -o json", &cluster).exits(1).says(words).says("stopped on the node").result();
        let found = findings(&result);
        assert!(found.len() == 1 && found[0].starts_with(&format!("error {id} ")), "{id}: {found:?}");
        assert_eq!(result["verdict"], "fails-on-node");
    }
}

#[test]
fn replicas_with_one_cause_are_one_finding_and_another_cause_is_a_second() {
    let ended =
        |name, end| web_pod(name, &on_node(), &unready("Running", &format!("state: {{terminated: {{{end}}}}}")));
    let pods = [ended("a", "exitCode: 1"), ended("b", "exitCode: 1"), ended("c", "exitCode: 137, reason: OOMKilled")];
    let ran = why("deploy/web -o json", &[&web(3, SPEC), &pods[0], &pods[1], &pods[2]]).exits(1);
    assert_eq!(findings(&ran.result()), ["error crash-loop kubelet", "error oom-killed kubelet"]);
    ran.says("(pods a, b)").says("since 2026-03-01T10:02:00Z").says("kubectl logs a -n ml -c app");
}

#[test]
fn a_standstill_with_no_cause_is_unknown() {
    why("deploy/web", &[&web(2, SPEC), &web_pod("a", &on_node(), READY)]).exits(3).says("has 1 of 2 pods");
    let starting = web_pod("a", &on_node(), &unready("Pending", "state: {waiting: {reason: ContainerCreating}}"));
    why("deploy/web", &[&web(1, SPEC), &starting]).exits(3).says("has not started");
}

#[test]
fn a_failed_job_names_its_last_pods_cause() {
    let failed = job("", "{conditions: [{type: Failed, status: 'True', reason: BackoffLimitExceeded}]}");
    let status = unready("Failed", "state: {terminated: {exitCode: 137, reason: OOMKilled}}");
    let pod = pod_of(&owned("batch/v1", "Job", "train"), "train-a", &on_node(), &status);
    why("job/train", &[&failed, &pod]).exits(1).says("BackoffLimitExceeded").says("error[oom-killed]");
}

#[test]
fn a_workloads_own_pods_do_not_count_against_it() {
    let spec = "nodeSelector: {pool: gone}, containers: [{name: app, image: a, resources: {limits: {nvidia.com/gpu: 8}, requests: {nvidia.com/gpu: 8}}}]";
    let quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: gpus, namespace: ml}, spec: {hard: {requests.nvidia.com/gpu: 8}},
        status: {hard: {requests.nvidia.com/gpu: 8}, used: {requests.nvidia.com/gpu: 8}}}";
    let cluster = [&*web(1, spec), &web_pod("a", spec, "{phase: Pending}"), quota];
    let result = why("deploy/web -o json", &cluster).exits(1).result();
    assert_eq!(findings(&result), ["error unschedulable default-scheduler"]);
    why("pod/a", &cluster)
        .exits(1)
        .says("it belongs to Deployment ml/web")
        .says("--unsafe")
        .never_says("kubectl patch");
    why("pod/a --unsafe", &cluster).exits(1).says("kubectl patch deployment web -n ml");

    let desk = Desk::with(&[("c.yaml", &cluster.join("\n---\n"))]);
    let other = crate::support::pod("other", "", "resources: {limits: {nvidia.com/gpu: 1}},");
    desk.pipe(other, "check -n ml --cluster c.yaml").exits(1).says("It is held by Deployment web (8).");
}

#[test]
fn what_the_cluster_said_stands_when_the_prediction_finds_nothing() {
    let refusal = event(
        "Job",
        "train",
        "FailedCreate",
        r#"Error creating: admission webhook "a.example" denied the request: no"#,
    );
    why("job/train", &[&job("", "{}"), &refusal]).exits(1).says("error[webhook-denied]").says("may have passed");
}

#[test]
fn a_queues_workload_is_read_with_its_admission_checks() {
    let workload = |status: &str| {
        let owner = owned("batch/v1", "Job", "train");
        format!(
            "{{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {{name: job-train, namespace: ml, {owner}}}, status: {status}}}"
        )
    };
    let checked = workload(
        "{conditions: [{type: QuotaReserved, status: 'True'}], admissionChecks: [{name: capacity, state: Pending}]}",
    );
    let suspended = job("suspend: true,", "{}");
    for name in ["job/train", "workload/job-train"] {
        let ran =
            why(&format!("{name} -o json"), &[&suspended, &checked]).exits(1).says("the admission check capacity");
        assert_eq!(ran.never_says("resume it").result()["verdict"], "queued");
    }
    why("job/train", &[&suspended]).exits(1).says(r#"[{"op":"replace","path":"/spec/suspend","value":false}]"#);
}

#[test]
fn a_cure_that_a_policy_refuses_is_not_given_as_a_command() {
    let policy = "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: freeze},
          spec: {matchConstraints: {resourceRules: [{apiGroups: [batch], apiVersions: [v1], operations: [UPDATE], resources: [jobs]}]},
            validations: [{expression: 'false'}]}}";
    let binding = "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: freeze},
          spec: {policyName: freeze, validationActions: [Deny]}}";
    let suspended = job("suspend: true,", "{}");
    why("job/train", &[&suspended, policy, binding])
        .exits(1)
        .says("that freeze refuses: resume it")
        .never_says("kubectl patch");
}

#[test]
fn an_operators_workload_is_walked_to_its_pods_and_cured_in_its_own_template() {
    let job = "{apiVersion: kubeflow.org/v1, kind: PyTorchJob, metadata: {name: llm, namespace: ml, uid: llm},
        spec: {pytorchReplicaSpecs: {Master: {replicas: 1, template: {spec: {containers: [{name: pytorch, image: a}]}}}}}}";
    let tainted = NODE.replace("status:", "spec: {taints: [{key: gpu, effect: NoSchedule}]}, status:");
    let pod = pod_of(&owned("kubeflow.org/v1", "PyTorchJob", "llm"), "llm-master-0", SPEC, "{phase: Pending}");
    why("pytorchjobs/llm", &[&tainted, job, &pod])
        .exits(1)
        .says("stopped at the scheduler")
        .says("/spec/pytorchReplicaSpecs/Master/template/spec/tolerations");
    // With no pod, the scheduler is not what has stopped it.
    why("pytorchjob/llm", &[&tainted, job]).exits(1).says("waits at its controller").says("error[unschedulable]");
}

#[test]
fn a_snapshot_shows_what_keeps_pods_from_their_nodes() {
    let spec = "containers: [{name: app, image: a, resources: {requests: {cpu: 6}}}]";
    let other = pod_of("", "sweep", &format!("nodeName: n1, {spec}"), READY);
    let desk = Desk::with(&[(
        "c.yaml",
        &[NODE, &web(1, spec), &web_pod("a", spec, "{phase: Pending}"), &other].join("\n---\n"),
    )]);
    desk.run("snapshot --cluster c.yaml s.yaml").exits(0);
    desk.run("why -A --cluster s.yaml")
        .exits(1)
        .says("cpu is held by Pod ml/sweep (6)")
        .says("a snapshot does not show");
}

#[test]
fn the_holder_of_a_volume_is_named() {
    let spec = format!("volumes: [{{name: a, persistentVolumeClaim: {{claimName: data}}}}], {SPEC}");
    let cluster = [
        &*web(1, &spec),
        &web_pod(
            "a",
            &format!("nodeName: n1, {spec}"),
            &unready("Pending", "state: {waiting: {reason: ContainerCreating}}"),
        ),
        &pod_of("", "notebook", &format!("nodeName: n2, {spec}"), READY),
        "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: ml}, spec: {accessModes: [ReadWriteOnce]}}",
        &event(
            "Pod",
            "a",
            "FailedAttachVolume",
            r#"Multi-Attach error for volume "pv" Volume is already exclusively attached"#,
        ),
    ];
    why("deploy/web", &cluster).exits(1).says("The claim data is held by the pod notebook on n2.");
}

#[test]
fn the_holder_of_claimed_devices_is_named() {
    let requests = "devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example}}]}";
    let object = |kind: &str, metadata: &str, rest: &str| {
        format!("{{apiVersion: resource.k8s.io/v1, kind: {kind}, metadata: {{{metadata}}}, {rest}}}")
    };
    let status =
        "status: {allocation: {devices: {results: [{request: gpu, driver: gpu.example, pool: n1, device: a}]}},
        reservedFor: [{resource: pods, name: sweep, uid: sweep}]}";
    let spec = format!("resourceClaims: [{{name: gpu, resourceClaimTemplateName: one}}], {SPEC}");
    let slice = "spec: {driver: gpu.example, nodeName: n1, pool: {name: n1, generation: 1, resourceSliceCount: 1}, devices: [{name: a}]}";
    let cluster = [
        &*web(1, &spec),
        &web_pod("a", &spec, "{phase: Pending}"),
        &pod_of("", "sweep", &on_node(), READY),
        &object("DeviceClass", "name: gpu.example", "spec: {}"),
        &object("ResourceSlice", "name: n1", slice),
        &object("ResourceClaimTemplate", "name: one, namespace: ml", &format!("spec: {{spec: {{{requests}}}}}")),
        &object("ResourceClaim", "name: sweep-gpu, namespace: ml", &format!("spec: {{{requests}}}, {status}")),
    ];
    why("deploy/web", &cluster).exits(1).says("Devices of the class gpu.example are held by Pod ml/sweep (1).");
}

#[test]
fn owners_that_own_each_other_end_the_walk() {
    let [a, b] =
        [("a", "b"), ("b", "a")].map(|(name, owner)| pod_of(&owned("v1", "Pod", owner), name, &on_node(), READY));
    why("pod/a", &[&a, &b]).exits(0);
}

#[test]
fn of_a_live_cluster_only_what_the_workload_needs_is_read() {
    let ask = |status: &str, forbidden: &'static str| {
        let events = event("Pod", "other", "Failed", "no");
        let stored = objects(&[NODE, &web(1, SPEC), &web_pod("a", &on_node(), status), &events].join("\n---\n"));
        let asked = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&asked);
        let desk = desk_for(&serve(move |path, _| {
            log.lock().unwrap().push(path.to_owned());
            match path.contains(forbidden) {
                true => ("403 Forbidden".into(), r#"{"kind": "Status"}"#.into()),
                false => read_among(&stored, path),
            }
        }));
        let ran = desk.run("why deploy/web -n ml");
        let lists = Vec::from_iter(asked.lock().unwrap().iter().filter(|path| path.contains('?')).cloned());
        (ran, lists)
    };
    let (ran, lists) = ask(READY, "/nothing");
    ran.exits(0);
    assert!(
        lists.len() == 3 && lists.iter().all(|path| path.contains("/namespaces/ml/") && path.contains("Selector=")),
        "{lists:?}"
    );
    let (ran, lists) = ask(&unready("Running", "state: {running: {}}"), "/events");
    ran.exits(3).says(r#"resources: ["events"], verbs: ["list"]"#);
    assert!(lists.iter().all(|path| path.contains("/namespaces/ml/")), "{lists:?}");
    ask(READY, "/pods").0.exits(3).says(r#"resources: ["pods"]"#);
    ask(READY, "/deployments").0.exits(3).says(r#"resources: ["deployments"]"#);
}

#[test]
fn flags_for_webhooks_are_checked_though_all_is_well() {
    let stored = objects(&[NODE, &web(1, SPEC), &web_pod("a", &on_node(), READY)].join("\n---\n"));
    let desk = desk_for(&serve(move |path, _| read_among(&stored, path)));
    desk.run("why deploy/web -n ml --assume-pass gone").exits(0).says("--assume-pass gone matches nothing");
    desk.run("why deploy/web -n ml --record r.json").exits(2).says("--record keeps the replies");
}
