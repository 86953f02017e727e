//! What the webhooks of Knative, Tekton and Volcano refuse, and the objects between theirs and the pods.

use crate::products::{SECURE, config_map, nodes, object, quota, restricted, update, webhook};
use crate::room::check;

fn service(annotations: &str, container: &str, rest: &str) -> String {
    let template =
        format!("{{metadata: {{annotations: {{{annotations}}}}}, spec: {{containers: [{{{container} image: new}}]}}}}");
    object("serving.knative.dev/v1", "Service", "k", "", &format!("spec: {{{rest} template: {template}}},"))
}

fn tekton(kind: &str, spec: &str) -> String {
    object("tekton.dev/v1", kind, "t", "", &format!("spec: {{{spec}}},"))
}

/// A cluster that shows nothing of the products.
fn bare() -> [String; 1] {
    [object("v1", "Namespace", "default", "", "")]
}

/// Each manifest passes if its words are empty, and else is denied with them.
#[track_caller]
fn judge<const N: usize>(cluster: &[String], cases: [(String, &str); N]) {
    for (manifest, words) in cases {
        println!("{manifest}");
        check(cluster, &manifest, "").is(if words.is_empty() { "passes" } else { "denied" }, "").says(words);
    }
}

#[test]
fn knative_checks_probes_annotations_and_traffic() {
    let scaled = |annotation: &str| service(&format!("autoscaling.knative.dev/{annotation}"), "", "");
    let routed = |targets: &str| service("", "", &format!("traffic: [{targets}],"));
    let probed = |probe: &str| service("", &format!("readinessProbe: {{{probe}}},"), "");
    let cluster = [config_map("knative-serving", "config-autoscaler", "max-scale-limit: '9'")];
    judge(
        &cluster,
        [
            (probed("httpGet: {path: /}, periodSeconds: 5, timeoutSeconds: 2"), ""),
            (
                probed("httpGet: {path: /}, timeoutSeconds: 2"),
                "timeoutSeconds is disallowed when periodSeconds is zero",
            ),
            (probed("httpGet: {port: web}"), "invalid value: web"),
            (probed("exec: {command: [a]}, tcpSocket: {}"), "got both"),
            (scaled("window: 2m"), ""),
            (scaled("window: 5s"), "expected 6s <= 5s <= 1h0m0s"),
            (scaled("targetUtilizationPercentage: '0'"), "expected 1 <= 0 <= 100"),
            (scaled("max-scale: '10'"), "expected 1 <= 10 <= 9"),
            (scaled("metric: cpu"), "invalid value: cpu"),
            (scaled("metric: cpu, autoscaling.knative.dev/class: hpa.autoscaling.knative.dev"), ""),
            (scaled("initial-scale: '0'"), "not allowed by cluster"),
            (service("serving.knative.dev/progress-deadline: '10'", "", ""), "invalid value: 10"),
            (
                service("", "", "").replace("name: k", "name: k, annotations: {autoscaling.knative.dev/target: '1'}"),
                "must be put under",
            ),
            (routed("{percent: 50, tag: a}, {percent: 50, revisionName: k-1, tag: b}"), ""),
            (routed("{percent: 50, tag: a}, {percent: 50, tag: a}"), "Multiple definitions"),
            (routed("{percent: 100, revisionName: k-1, latestRevision: true}"), "may not set revisionName"),
        ],
    );
    check(&bare(), &scaled("initial-scale: '0'"), "").is("unknown", "").says("allow-zero-initial-scale");
    check(&bare(), &routed("{percent: 100, weight: 1}"), "").is("unknown", "").says("the field weight");

    let named = service("", "", "").replace("annotations: {}", "name: k-a");
    update(&bare(), &named, &named).is("passes", "");
    update(&bare(), &named, &named.replace("new", "newer")).is("denied", "").says("without a name change");

    let created_by = |user: &str| {
        service("", "", "")
            .replace("name: k", &format!("name: k, annotations: {{serving.knative.dev/creator: {user}}}"))
    };
    update(&bare(), &created_by("a"), &created_by("a")).is("passes", "");
    update(&bare(), &created_by("a"), &service("", "", "")).is("passes", "");
    update(&bare(), &created_by("a"), &created_by("b")).is("denied", "").says("annotation value is immutable");
}

#[test]
fn knatives_own_objects_go_through_admission() {
    let hooks = [("Mutating", "webhook"), ("Validating", "validation.webhook")].map(|(kind, name)| {
        webhook(kind, ("webhook", &format!("{name}.serving.knative.dev"), "/"), "serving.knative.dev", "'*'")
    });
    let manifest = service("autoscaling.knative.dev/min-scale: '1'", "", "");
    check(&hooks, &manifest, "").is("passes", "");
    for plural in ["configurations", "revisions", "routes"] {
        check(&[quota(&format!("count/{plural}.serving.knative.dev: 0"))], &manifest, "").is("denied", "").says(plural);
    }
}

#[test]
fn knative_updates_the_configuration_or_route_that_changes() {
    let hook =
        |plural: &str| [webhook("Validating", ("other", "other.example.com", "/"), "serving.knative.dev", plural)];
    let old = service("", "", "");
    let (newer, tagged) = (old.replace("new", "newer"), service("", "", "traffic: [{percent: 100, tag: a}],"));
    for (plural, changing, sparing) in [("configurations", &newer, &tagged), ("routes", &tagged, &newer)] {
        update(&hook(plural), &old, changing).is("unknown", "").says("other.example.com");
        update(&hook(plural), &old, sparing).is("passes", "");
    }
}

#[test]
fn tekton_checks_tasks() {
    let task = |own: &str, step: &str| tekton("Task", &format!("{own} steps: [{{{step} image: i}}]"));
    let list = "params: [{name: a, type: array}],";
    judge(
        &[config_map("tekton-pipelines", "feature-flags", "")],
        [
            (task(list, "args: ['$(params.a[*])', 'x$(params.a[0])'],"), ""),
            (task(list, "args: ['x$(params.a[*])'],"), "not properly isolated"),
            (task(list, "script: '$(params.a)',"), "variable type invalid"),
            (task("", "script: '$(date) $(params.b)',"), "non-existent variable"),
            (task("params: [{name: a, type: string, default: [x]}],", ""), "does not match default value's type"),
            (task("params: [{name: a, enum: [x]}],", ""), "enable-param-enum"),
            (task("results: [{name: r}],", "script: '$(results.r.path)',"), ""),
            (task("results: [{name: r}],", "script: '$(results.s.path)',"), "non-existent variable"),
            (task("workspaces: [{name: a}, {name: b, mountPath: /workspace/a/}],", ""), "must be unique"),
            (task("sidecars: [{name: s}],", ""), "sidecars[0].image"),
            (task("", "timeout: 5 minutes,"), "unknown unit"),
            (task("", "onError: ignore,"), "invalid value: \"ignore\""),
        ],
    );
    check(&bare(), &task("params: [{name: a, enum: [x]}],", ""), "").is("unknown", "").says("enable-param-enum");
    let older = task("", "resources: {limits: {cpu: 1}},");
    check(&bare(), &older, "").is("unknown", "").says("the field resources");
    check(&bare(), &older, "--assume-pass Tekton").is("passes", "");
    check(&bare(), &older.replace("/v1", "/v1beta1"), "").is("passes", "");
}

#[test]
fn tekton_checks_pipelines_and_runs() {
    let pipeline = |a: &str, b: &str, own: &str| {
        let member = |name: &str, own: &str| format!("{{{own} name: {name}, taskRef: {{name: t}}}}");
        tekton("Pipeline", &format!("{own} tasks: [{}, {}]", member("a", a), member("b", b)))
    };
    let taking = |value: &str| format!("params: [{{name: p, value: '{value}'}}],");
    let run = |own: &str| {
        tekton(
            "PipelineRun",
            &format!("{own} pipelineSpec: {{tasks: [{{name: a, taskSpec: {{steps: [{{image: i}}]}}}}]}}"),
        )
    };
    let keyed = |script: &str| {
        let own =
            run("params: [{name: o, value: {a: x}}],").replace("image: i", &format!("image: i, script: '{script}'"));
        own.replace("taskSpec", "params: [{name: o, value: {b: x}}], taskSpec")
    };
    let matrix = "matrix: {params: [{name: p, value: [x, z]}]},";
    judge(
        &bare(),
        [
            (pipeline("", &taking("$(tasks.a.results.r)"), "results: [{name: r, value: '$(tasks.b.results.r)'}],"), ""),
            (pipeline("runAfter: [b],", &taking("$(tasks.a.results.r)"), ""), "cycle detected"),
            (pipeline("", &taking("$(tasks.c.results.r)"), ""), "c wasn't present"),
            (pipeline("", &taking("$(tasks.a.status)"), ""), "can not refer to execution status"),
            (pipeline("", &taking("$(HOME)"), ""), "must start with a valid prefix"),
            (pipeline(matrix, &taking("$(tasks.a.results.r)"), ""), "only be consumed in aggregate"),
            (pipeline(&(taking("x") + matrix), "", ""), "got both"),
            (pipeline("when: [{input: a, operator: In, values: [a]}],", "", ""), "is not recognized"),
            (pipeline("workspaces: [{name: w}],", "", ""), "none exists in pipeline spec"),
            (pipeline("", "", "results: [{name: r, value: '$(tasks.c.results.r)'}],"), "nonexistent task"),
            (run("timeouts: {pipeline: 2h, tasks: 90m, finally: 30m},"), ""),
            (run("timeouts: {pipeline: 2h, tasks: 91m, finally: 30m},"), "1h31m0s + 30m0s should be <="),
            (run("workspaces: [{name: w}],"), "got neither"),
            (keyed("$(params.o.a)$(params.o.b)"), ""),
            (keyed("$(params.o.c)"), "non-existent variable"),
            (run("status: Stopped,"), "Stopped should be"),
            (
                tekton(
                    "TaskRun",
                    "params: [{name: a, value: x}], taskSpec: {params: [{name: a, type: array}], steps: [{image: i}]}",
                ),
                "types don't match",
            ),
        ],
    );
    check(&bare(), &run("timeouts: {tasks: 2h},"), "").is("unknown", "").says("default-timeout-minutes");
    update(&bare(), &run(&taking("a")), &run(&taking("a"))).is("passes", "");
    update(&bare(), &run(&taking("a")), &run(&taking("b"))).is("denied", "").says("only status updates");
}

#[test]
fn tektons_affinity_assistant_is_judged() {
    let claim = "volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    let task = format!("taskSpec: {{workspaces: [{{name: w}}], steps: [{{{SECURE} image: i}}]}}");
    let pipeline = format!("workspaces: [{{name: w}}], tasks: [{{name: a, workspaces: [{{name: w}}], {task}}}]");
    let run = tekton("PipelineRun", &format!("workspaces: [{{name: w, {claim}}}], pipelineSpec: {{{pipeline}}}"));
    let flags = |data: &str| config_map("tekton-pipelines", "feature-flags", data);
    check(&nodes(2, &[]), &run, "").is("passes", "").wants(2);
    check(&[quota("pods: 1")], &run, "").is("denied", "");
    check(&[quota("pods: 1"), flags("coschedule: disabled")], &run, "").is("passes", "");
    check(&[restricted()], &run, "").is("denied", "").says("affinity-assistant");
    check(&[restricted(), flags("set-security-context: 'true'")], &run, "").is("passes", "");
}

#[test]
fn volcano_checks_jobs_and_queues() {
    let job = |task: &str, container: &str| {
        let template = format!("{{spec: {{containers: [{{{container} name: c, image: i}}]}}}}");
        let spec = format!(
            "spec: {{tasks: [{{name: a, replicas: 1, template: {template}}}, {{{task} name: b, template: {template}}}]}},"
        );
        object("batch.volcano.sh/v1alpha1", "Job", "j", "", &spec)
    };
    let policy = "{exitCode: 3, action: AbortJob}";
    judge(
        &bare(),
        [
            (job("replicas: 4, partitionPolicy: {totalPartitions: 2, partitionSize: 2},", ""), ""),
            (
                job("replicas: 5, partitionPolicy: {totalPartitions: 2, partitionSize: 2},", ""),
                "'Replicas' are not equal",
            ),
            (job("replicas: 1, topologyPolicy: restricted,", "resources: {limits: {cpu: 2}},"), ""),
            (job("replicas: 1, topologyPolicy: restricted,", "resources: {limits: {cpu: 1500m}},"), "an integer"),
            (job(&format!("replicas: 1, policies: [{policy}, {policy}],"), ""), "duplicate exitCode 3"),
            (
                job("replicas: 0,", "")
                    .replace("name: b, template: {spec: {", "name: b, template: {spec: {dnsPolicy: x, "),
                "dnsPolicy",
            ),
        ],
    );
    let queue = |name: &str, spec: &str| {
        object("scheduling.volcano.sh/v1beta1", "Queue", name, "", &format!("spec: {{{spec}}},"))
    };
    let cluster =
        [queue("top", "capability: {cpu: 8}, deserved: {cpu: 4}"), queue("other", "parent: top, deserved: {cpu: 3}")];
    judge(
        &cluster,
        [
            (queue("q", "parent: top, capability: {cpu: 8}, deserved: {cpu: 1}"), ""),
            (queue("q", "parent: top, deserved: {cpu: 2}"), "sum of children's deserved"),
            (queue("q", "parent: top, capability: {cpu: 9}"), "exceeds its ancestor's capability=8"),
            (queue("q", "parent: none"), "failed to get parent queue"),
            (queue("q", "capability: {cpu: 1}, deserved: {cpu: 2}"), "must be <= capability"),
        ],
    );
}
