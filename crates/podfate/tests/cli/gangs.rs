//! The queues and gangs of Volcano and KAI, and the steps of an Argo Rollout.

use crate::products::{config_map, gpus, nodes, object, update, webhook};
use crate::releases::{stream, verdicts};
use crate::room::{check, cpu, replicas};

const VOLCANO: &str = "scheduling.volcano.sh/v1beta1";

fn queue(name: &str, spec: &str) -> String {
    object(VOLCANO, "Queue", name, "", &format!("spec: {{weight: 1, {spec}}},"))
}

fn capped(gpus: u32) -> String {
    queue("team", &format!("capability: {{nvidia.com/gpu: {gpus}}}"))
}

fn task(name: &str, own: &str, container: &str) -> String {
    format!("{{name: {name}, {own} template: {{spec: {{containers: [{{{container} name: c, image: i}}]}}}}}},")
}

fn job(own: &str, tasks: &str) -> String {
    object("batch.volcano.sh/v1alpha1", "Job", "w", "", &format!("spec: {{{own} queue: team, tasks: [{tasks}]}},"))
}

fn workers(count: u32, each: u32) -> String {
    job("", &task("t", &format!("replicas: {count},"), &gpus(each)))
}

/// A pod with 4 GPUs. `spec` names its scheduler and node.
fn pod(name: &str, metadata: &str, spec: &str) -> String {
    object("v1", "Pod", name, metadata, &format!("spec: {{{spec} containers: [{{{} name: c, image: i}}]}},", gpus(4)))
}

fn in_queue(name: &str, queue: &str, spec: &str) -> String {
    pod(
        name,
        &format!("annotations: {{scheduling.volcano.sh/queue-name: {queue}}},"),
        &format!("schedulerName: volcano, {spec}"),
    )
}

fn configured(actions: &str, plugins: &str) -> String {
    let plugins = Vec::from_iter(plugins.split(' ').map(|name| format!("{{name: {name}}}"))).join(", ");
    let text = format!("volcano-scheduler.conf: '{{actions: \"{actions}\", tiers: [{{plugins: [{plugins}]}}]}}'");
    config_map("volcano-system", "volcano-scheduler-configmap", &text)
}

#[test]
fn a_volcano_queue_tells_never_from_not_now() {
    let holder = in_queue("sweep", "team", "nodeName: n0,");
    check(&nodes(3, &[&capped(8)]), &workers(2, 4), "").is("passes", "").places(2);
    check(&nodes(3, &[&capped(7)]), &workers(2, 4), "").is("queued", "").says("queue-never-admits");
    check(&nodes(3, &[&capped(8), &holder]), &workers(2, 4), "")
        .is("queued", "")
        .says("queue-full")
        .says("default/sweep");
    check(&nodes(1, &[&capped(8)]), &workers(2, 4), "").is("queued", "").says("what the nodes have in all is 4");
    let elastic = job("minAvailable: 1,", &task("t", "replicas: 2,", &gpus(4)));
    check(&nodes(3, &[&capped(4)]), &elastic, "").is("passes", "").says("queue-admits-part");
    let reserved = "spec: {queue: team, minMember: 1, minResources: {nvidia.com/gpu: 1}}, status: {phase: Inqueue},";
    let reserved = object(VOLCANO, "PodGroup", "next", "", reserved);
    check(&nodes(3, &[&capped(8), &reserved]), &workers(2, 4), "").is("queued", "").says("default/next");
    let own = holder.replace(
        "metadata: {",
        "metadata: {ownerReferences: [{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, name: w, uid: u}],",
    );
    check(&nodes(3, &[&capped(8), &own]), &workers(2, 4), "").is("passes", "");
    check(&nodes(3, &[&queue("team", "capability: {cpu: lots}")]), &workers(1, 1), "")
        .is("unknown", "")
        .says("queue-broken");
}

#[test]
fn the_inputs_share_a_volcano_queue_and_get_what_the_release_deletes() {
    let (sweep, next) = (in_queue("sweep", "team", "nodeName: n0,"), in_queue("next", "team", ""));
    let desk = crate::support::Desk::with(&[
        ("free.yaml", &nodes(3, &[&capped(8)]).join("\n---\n")),
        ("held.yaml", &nodes(3, &[&capped(8), &sweep]).join("\n---\n")),
        ("old.yaml", &sweep),
    ]);
    let both = format!("{next}\n---\n{}", workers(2, 4));
    desk.pipe(&both, "check - --cluster free.yaml").exits(1).says("1 queued").says("held by the inputs before it");
    desk.pipe(&both, "check - --cluster free.yaml --each").exits(0);
    desk.pipe(workers(2, 4), "check - --cluster held.yaml").exits(1);
    desk.pipe(workers(2, 4), "check - --cluster held.yaml --old old.yaml --assume-pass prune")
        .exits(0)
        .says("counted as deleted");
}

#[test]
fn other_queues_guarantees_and_wishes_bound_a_share() {
    let promised = queue("other", "guarantee: {resource: {nvidia.com/gpu: 1}}");
    check(&nodes(2, &[&capped(8), &promised]), &workers(2, 4), "").is("queued", "").says("guarantees is 7");
    let (other, waiting) = (queue("other", ""), in_queue("waits", "other", ""));
    check(&nodes(2, &[&capped(8), &other, &waiting]), &workers(2, 4), "").is("queued", "").says("its share is 4");
    check(&nodes(3, &[&capped(8), &other, &waiting]), &workers(2, 4), "").is("passes", "");
}

#[test]
fn volcanos_webhook_refuses_a_queue_that_is_missing_or_closed() {
    let hook = ("volcano-admission-service", "validatejob.volcano.sh", "/jobs/validate");
    let hook = webhook("Validating", hook, "batch.volcano.sh", "jobs");
    let refused = check(&nodes(1, &[&hook, &queue("other", "")]), &workers(1, 1), "").is("denied", "");
    assert!(refused.refusal().ends_with(r#"unable to find job queue: queue.scheduling.volcano.sh "team" not found;"#));
    let closed = capped(8).replace("spec:", "status: {state: Closed}, spec:");
    check(&nodes(1, &[&hook, &closed]), &workers(1, 1), "").is("denied", "").says("status is `Closed`");
    check(&nodes(1, &[&closed]), &in_queue("p", "team", ""), "").is("queued", "").says("is Closed");
    let cluster = nodes(1, &[&hook, &capped(8)]);
    update(&cluster, &workers(1, 1), &workers(2, 1)).is("passes", "");
    update(&cluster, &workers(1, 1), &workers(1, 2)).is("denied", "").says("may not change fields");
}

#[test]
fn a_pod_group_makes_a_jobs_pods_a_gang() {
    let group =
        |least: u32| object(VOLCANO, "PodGroup", "g", "", &format!("spec: {{queue: team, minMember: {least}}},"));
    let template = format!(
        "{{metadata: {{annotations: {{scheduling.k8s.io/group-name: g}}}},
        spec: {{schedulerName: volcano, restartPolicy: Never, containers: [{{{} name: c, image: i}}]}}}}",
        gpus(4)
    );
    let job = object("batch/v1", "Job", "w", "", &format!("spec: {{parallelism: 3, template: {template}}},"));
    check(&nodes(2, &[&capped(99), &group(2)]), &job, "").is("passes", "");
    check(&nodes(2, &[&capped(99), &group(3)]), &job, "").is("unschedulable", "").says("at least 3");
    check(&nodes(3, &[&capped(8), &group(3)]), &job, "").is("queued", "");
    check(&nodes(9, &[&capped(99), &group(4)]), &job, "").is("unknown", "").says("starts with 4 pods");
}

#[test]
fn small_pods_do_not_stand_in_for_another_tasks_minimum() {
    let tasks = task("small", "replicas: 9, minAvailable: 1,", &cpu("100m"))
        + &task("large", "replicas: 4, minAvailable: 3,", &gpus(3));
    check(&nodes(3, &[&capped(99)]), &job("", &tasks), "").is("passes", "");
    let two_and_a_half = [nodes(2, &[&capped(99)]), vec![crate::room::node("half", "", "nvidia.com/gpu: 2,")]].concat();
    check(&two_and_a_half, &job("", &tasks), "").is("unschedulable", "");
}

#[test]
fn volcanos_configuration_decides_what_is_known() {
    let with = |actions: &str, plugins: &str, more: &str| nodes(1, &[&capped(4), &configured(actions, plugins), more]);
    let (usual, low) = ("enqueue, allocate", in_queue("low", "other", "nodeName: n0,"));
    check(&with(usual, "gang predicates proportion", ""), &workers(1, 4), "").is("passes", "");
    check(&with(usual, "gang predicates nodegroup", ""), &workers(1, 4), "").is("unknown", "").says("nodegroup");
    check(&with(usual, "gang predicates nodegroup", ""), &workers(1, 4), "--assume-pass Volcano").is("passes", "");
    // Only an action evicts, whatever the priorities.
    let urgent = pod("p", "", "schedulerName: volcano, priorityClassName: system-cluster-critical,");
    check(&with(usual, "gang predicates", &low), &urgent, "").is("unschedulable", "");
    check(&with("allocate, reclaim", "gang predicates", &low), &urgent, "").is("unknown", "").says("may evict");
}

#[test]
fn kai_bounds_what_cannot_be_preempted_by_its_quota() {
    let queue = |name: &str, own: &str, gpu: &str| {
        object("scheduling.run.ai/v2", "Queue", name, "", &format!("spec: {{{own} resources: {{gpu: {{{gpu}}}}}}},"))
    };
    let (label, scheduler) = ("labels: {kai.scheduler/queue: team},", "schedulerName: kai-scheduler,");
    let with = |team: &str, more: &str| {
        nodes(3, &[&queue("all", "", "quota: -1, limit: 8"), &queue("team", "parentQueue: all,", team), more])
    };
    let train = pod("p", label, scheduler);
    let serve = |count| {
        replicas(count, scheduler, &gpus(4)).replace("metadata: {name: w}", &format!("metadata: {{{label} name: w}}"))
    };
    check(&with("quota: 0, limit: -1", ""), &train, "").is("passes", "");
    check(&with("quota: 8", ""), &train, "").is("queued", "").says("the limit of the queue team is 0");
    check(&with("quota: 4, limit: -1", ""), &serve(1), "").is("passes", "");
    check(&with("quota: 4, limit: -1", ""), &serve(2), "").is("queued", "").says("cannot be preempted");
    check(&with("quota: -1, limit: -1", ""), &serve(3), "").is("queued", "").says("the limit of the queue all is 8");
    let holder = pod("sweep", label, &format!("{scheduler} nodeName: n0,"));
    check(&with("quota: 4, limit: 4", &holder), &train, "").is("queued", "").says("default/sweep");
    check(&with("quota: 4, limit: 4", &holder), &serve(1), "").is("unknown", "").says("evicts");
    check(&with("limit: -1", ""), &pod("p", "", scheduler), "").is("queued", "").says("default-queue does not exist");
    let shared = pod("p", &format!("{label} annotations: {{gpu-fraction: '0.5'}},"), scheduler);
    check(&with("limit: -1", ""), &shared, "").is("unknown", "");
}

#[test]
fn the_inputs_share_a_kai_queue_and_its_parent() {
    let queue = |name: &str, own: &str, limit: u32| {
        let spec = format!("spec: {{{own} resources: {{gpu: {{quota: 0, limit: {limit}}}}}}},");
        object("scheduling.run.ai/v2", "Queue", name, "", &spec)
    };
    let cluster = |all: u32, each: u32| {
        let [a, b] = ["a", "b"].map(|name| queue(name, "parentQueue: all,", each));
        nodes(3, &[&queue("all", "", all), &a, &b]).join("\n---\n")
    };
    let train = |name: &str, queue: &str| {
        pod(name, &format!("labels: {{kai.scheduler/queue: {queue}}},"), "schedulerName: kai-scheduler,")
    };
    let [together, apart] = ["a", "b"].map(|second| stream(&[&train("first", "a"), &train("second", second)]));
    assert_eq!(verdicts(&cluster(8, 8), &together, ""), "passes passes");
    assert_eq!(verdicts(&cluster(8, 4), &together, ""), "passes queued");
    assert_eq!(verdicts(&cluster(8, 4), &together, "--each"), "passes passes");
    assert_eq!(verdicts(&cluster(8, 4), &apart, ""), "passes passes");
    assert_eq!(verdicts(&cluster(7, 4), &apart, ""), "passes queued");
}

#[test]
fn a_rollout_must_fit_at_every_step() {
    let rollout = |canary: &str, size: u32| {
        let template = format!("{{spec: {{containers: [{{{} name: c, image: new}}]}}}}", gpus(size));
        let spec = format!("spec: {{replicas: 4, strategy: {{canary: {{{canary}}}}}, template: {template}}},");
        object("argoproj.io/v1alpha1", "Rollout", "w", "", &spec)
    };
    let on = |count: usize, canary: &str, verdict: &str| {
        let new = rollout(canary, 4);
        update(&nodes(count, &[]), &new.replace("new", "old"), &new).is(verdict, "");
    };
    on(4, "steps: [{setWeight: 25}]", "passes");
    on(4, "steps: [{setWeight: 25}, {setWeight: 40}]", "unschedulable");
    on(4, "maxSurge: 0, steps: [{setWeight: 40}]", "passes");
    let routed = "trafficRouting: {nginx: {}}, dynamicStableScale: true, steps: [{setWeight: 25}]";
    on(7, routed, "passes");
    on(6, routed, "unschedulable");
    // The last old pod stays until all four larger ones run.
    let growing =
        |count| update(&nodes(count, &[]), &rollout("maxUnavailable: 0", 1), &rollout("maxUnavailable: 0", 4));
    growing(4).is("unschedulable", "").says("3 of 4 new pods");
    growing(5).is("passes", "");
}
