//! Kueue, beyond the Jobs and Pods of the recorded suites.

use podfate_data::{Value, map};

use crate::mock::{desk_for, read_among, serve};
use crate::support::{Desk, Ran, deployment, findings, objects};

const API: &str = "kueue.x-k8s.io/v1beta2";
const LABELS: &str = "labels: {kueue.x-k8s.io/queue-name: main}";

fn kueue(kind: &str, name: &str, rest: &str) -> String {
    format!("---\n{{apiVersion: {API}, kind: {kind}, metadata: {{name: {name}}}, {rest}}}\n")
}

/// A ClusterQueue with so many CPUs of the flavor `fast`. `spec` ends in a comma.
fn cluster_queue(name: &str, cpus: u32, spec: &str) -> String {
    let group = format!(
        "{{coveredResources: [cpu], flavors: [{{name: fast, resources: [{{name: cpu, nominalQuota: {cpus}}}]}}]}}"
    );
    kueue("ClusterQueue", name, &format!("spec: {{{spec} namespaceSelector: {{}}, resourceGroups: [{group}]}}"))
}

/// Four nodes with four CPUs each, in two racks, which only the flavor's toleration opens; and the queue `main`.
fn cluster(cpus: u32, spec: &str) -> String {
    let node = |index: u32| {
        format!(
            "---\n{{apiVersion: v1, kind: Node, metadata: {{name: n{index}, labels: {{pool: fast, rack: r{}, kubernetes.io/hostname: n{index}}}}}, \
             spec: {{taints: [{{key: fast, effect: NoSchedule}}]}}, status: {{allocatable: {{cpu: 4, memory: 8Gi, pods: 99}}}}}}\n",
            index / 2
        )
    };
    (0..4).map(node).collect::<String>()
        + &kueue(
            "ResourceFlavor",
            "fast",
            "spec: {nodeLabels: {pool: fast}, tolerations: [{key: fast, operator: Exists}]}",
        )
        + &kueue("LocalQueue", "main", "spec: {clusterQueue: pool}")
        + &cluster_queue("pool", cpus, spec)
}

fn pod_spec(cpus: u32) -> String {
    format!("containers: [{{name: app, image: i, resources: {{requests: {{cpu: {cpus}}}}}}}]")
}

fn job_spec(pods: u32, cpus: u32, annotations: &str) -> String {
    let template =
        format!("{{metadata: {{annotations: {{{annotations}}}}}, spec: {{restartPolicy: Never, {}}}}}", pod_spec(cpus));
    format!("{{completionMode: Indexed, parallelism: {pods}, completions: {pods}, template: {template}}}")
}

fn workload(api_version: &str, kind: &str, spec: &str) -> String {
    format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: train, {LABELS}}}, spec: {spec}}}\n")
}

fn job(pods: u32, cpus: u32) -> String {
    workload("batch/v1", "Job", &job_spec(pods, cpus, ""))
}

/// The admitted Workload of the Job `name`, with one pod. `assignment` ends in a comma.
fn running(name: &str, queue: &str, cpus: u32, assignment: &str) -> String {
    let spec =
        format!("{{queueName: main, podSets: [{{name: main, count: 1, template: {{spec: {{{}}}}}}}]}}", pod_spec(cpus));
    let sets =
        format!("[{{{assignment} name: main, count: 1, flavors: {{cpu: fast}}, resourceUsage: {{cpu: {cpus}}}}}]");
    let name = format!("job-{name}, ownerReferences: [{{apiVersion: batch/v1, kind: Job, name: {name}, uid: u}}]");
    kueue(
        "Workload",
        &name,
        &format!("spec: {spec}, status: {{admission: {{clusterQueue: {queue}, podSetAssignments: {sets}}}}}"),
    )
}

fn config(settings: &str) -> String {
    format!(
        "---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: kueue-manager-config, namespace: kueue-system}}, \
         data: {{controller_manager_config.yaml: '{{apiVersion: config.{API}, {settings}}}'}}}}\n"
    )
}

fn run(cluster: &str, input: &str, command: &str) -> Ran {
    Desk::with(&[("cluster.yaml", cluster), ("input.yaml", input)])
        .run(&format!("{command} input.yaml --cluster cluster.yaml"))
}

/// The result, which must have this verdict and these errors and warnings of Kueue's.
#[track_caller]
fn expect(cluster: &str, input: &str, verdict: &str, ids: &[&str]) -> Value {
    let result = run(cluster, input, "check -o json").result();
    let own =
        findings(&result).into_iter().filter_map(|it| Some(it.strip_suffix(" Kueue")?.split_once(' ')?.1.to_owned()));
    assert_eq!(
        (result["verdict"].str(), Vec::from_iter(own)),
        (verdict, Vec::from_iter(ids.iter().map(|id| id.to_string()))),
        "{}",
        result["findings"]
    );
    result
}

#[test]
fn never_is_told_from_not_now() {
    let busy = cluster(8, "") + &running("other", "pool", 6, "");
    assert_eq!(expect(&busy, &job(2, 1), "passes", &[])["queue"]["flavors"]["main"]["cpu"], "fast");
    run(&busy, &job(3, 1), "check")
        .exits(1)
        .says("waits in its queue")
        .says("2 free; the quota is held by default/job-other");
    run(&busy, &job(9, 1), "check").exits(1).says("queue-never-admits").says("at most 8").never_says("job-other");
    let greedy = job(1, 1).replace("cpu: 1", "cpu: 1, memory: 1Gi, ephemeral-storage: 1Gi");
    run(&busy, &greedy, "check").exits(1).says("does not cover ephemeral-storage, memory");
}

#[test]
fn an_admitted_job_is_judged_on_its_flavors_nodes() {
    expect(
        &cluster(8, "").replace("nodeLabels: {pool: fast}", "nodeLabels: {pool: gone}"),
        &job(1, 1),
        "unschedulable",
        &[],
    );
    let result = expect(&cluster(8, ""), &job(1, 1), "passes", &[]);
    assert!(result["requests"][0]["object"]["spec"]["suspend"].is_true());
    assert_eq!(result["requests"][1]["object"]["spec"]["nodeSelector"]["pool"], "fast");
}

#[test]
fn usage_comes_from_the_status_where_no_workload_is_given() {
    let status = "status: {flavorsReservation: [{name: fast, resources: [{name: cpu, total: 7}]}]}, spec: {";
    let cluster = cluster(8, "").replace("name: pool}, spec: {", &format!("name: pool}}, {status}"));
    expect(&cluster, &job(1, 1), "passes", &[]);
    expect(&cluster, &job(2, 1), "queued", &["queue-full"]);
}

/// A queue of eight CPUs whose status reports so many as reserved.
fn reserving(cpus: u32) -> String {
    let status = format!("status: {{flavorsReservation: [{{name: fast, resources: [{{name: cpu, total: {cpus}}}]}}]}}");
    cluster(8, "").replace("name: pool}, spec: {", &format!("name: pool}}, {status}, spec: {{"))
}

#[test]
fn usage_is_the_larger_of_the_status_and_the_workloads() {
    for (reserved, given) in [(7, 1), (1, 7), (7, 7)] {
        let cluster = reserving(reserved) + &running("other", "pool", given, "");
        expect(&cluster, &job(1, 1), "passes", &[]);
        expect(&cluster, &job(2, 1), "queued", &["queue-full"]);
    }
}

#[test]
fn a_running_job_that_changes_its_size_returns_to_the_queue() {
    let sized = |pods: u32| {
        let (template, groups) = (format!("{{spec: {{{}}}}}", pod_spec(1)), "workerGroupSpecs");
        let workers = format!("{{groupName: g, replicas: {}, maxReplicas: 99, template: {template}}}", pods - 1);
        workload(
            "ray.io/v1",
            "RayCluster",
            &format!("{{headGroupSpec: {{template: {template}}}, {groups}: [{workers}]}}"),
        )
    };
    let update = |cluster: &str, old: &str, new: &str| {
        let stored = old.replace("name: train,", "name: train, uid: u, resourceVersion: '1',");
        let desk = Desk::with(&[("cluster.yaml", cluster), ("old.yaml", &stored), ("new.yaml", new)]);
        desk.run("check new.yaml --old old.yaml --cluster cluster.yaml -o json").result()["verdict"].text()
    };
    assert_eq!(update(&cluster(8, ""), &sized(2), &sized(8)), "passes");
    assert_eq!(update(&cluster(8, ""), &sized(2), &sized(9)), "queued");
    // Two of the reserved CPUs are its own.
    assert_eq!(update(&reserving(7), &sized(2), &sized(3)), "passes");
    assert_eq!(update(&reserving(7), &sized(2), &sized(4)), "queued");
    let waiting = sized(2).replace("{headGroupSpec", "{suspend: true, headGroupSpec");
    assert_eq!(
        update(&reserving(7), &waiting, &sized(2).replace("{headGroupSpec", "{suspend: false, headGroupSpec")),
        "queued"
    );
    assert_ne!(update(&reserving(8), &sized(2), &sized(2)), "queued");
}

fn rule(group: &str, resource: &str, operation: &str) -> String {
    format!("[{{apiGroups: ['{group}'], apiVersions: ['*'], operations: [{operation}], resources: [{resource}]}}]")
}

fn policy(rules: &str, expression: &str) -> String {
    let head =
        "---\n{apiVersion: admissionregistration.k8s.io/v1, metadata: {name: p}, kind: ValidatingAdmissionPolicy";
    format!(
        "{head}, spec: {{matchConstraints: {{resourceRules: {rules}}}, validations: [{{expression: \"{expression}\"}}]}}}}\n\
         {head}Binding, spec: {{policyName: p, validationActions: [Deny]}}}}\n"
    )
}

/// A webhook configuration of the `kind` Mutating or Validating, for the creation of Workloads.
fn workload_webhook(kind: &str, name: &str, service: &str) -> String {
    format!(
        "---\n{{apiVersion: admissionregistration.k8s.io/v1, kind: {kind}WebhookConfiguration, metadata: {{name: {service}}}, webhooks: \
         [{{name: {name}, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {{service: {{name: {service}, namespace: kueue-system}}}}, rules: {}}}]}}\n",
        rule("kueue.x-k8s.io", "workloads", "CREATE")
    )
}

fn queued_deployment(replicas: u32) -> String {
    deployment("web", replicas, &format!("{{{}}}", pod_spec(1))).replacen(
        "{name: web}",
        &format!("{{name: web, {LABELS}}}"),
        1,
    )
}

#[test]
fn a_policy_can_refuse_kueues_own_requests() {
    let is_kueue = "request.userInfo.username == 'system:serviceaccount:kueue-system:kueue-controller-manager'";
    for (rules, breach, input, words) in [
        (
            rule("batch", "jobs", "UPDATE"),
            "has(object.spec.template.spec.nodeSelector)",
            job(2, 1),
            "Kueue resumes it is refused",
        ),
        (
            rule("", "pods", "UPDATE"),
            "has(object.spec.nodeSelector)",
            queued_deployment(2),
            "lifts the pod's gate is refused",
        ),
        (
            rule("kueue.x-k8s.io", "workloads", "CREATE"),
            "object.spec.podSets[0].count == 2",
            job(2, 1),
            "its Workload is refused",
        ),
    ] {
        let refusing = cluster(8, "") + &policy(&rules, &format!("!({breach})"));
        assert!(expect(&refusing, &input, "queued", &[])["queue"]["admitted"].is_false());
        run(&refusing, &input, "check").exits(1).says(words);
        expect(
            &(cluster(8, "") + &policy(&rules, is_kueue)),
            &input,
            if rules.contains("pods") { "frozen" } else { "passes" },
            &[],
        );
    }
}

#[test]
fn a_quota_counts_workloads() {
    let limited = |most: u32| {
        let hard = format!("{{count/workloads.kueue.x-k8s.io: {most}}}");
        cluster(8, "")
            + &format!("---\n{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: r}}, spec: {{hard: {hard}}}}}\n")
    };
    expect(&limited(0), &job(2, 1), "queued", &[]);
    expect(&limited(1), &job(2, 1), "passes", &[]);
    expect(&limited(1), &queued_deployment(2), "queued", &[]);
    expect(&limited(2), &queued_deployment(2), "passes", &[]);
}

#[test]
fn only_anothers_webhook_on_workloads_is_unknown() {
    let suspended = job(1, 1).replace("completionMode", "suspend: true, completionMode");
    let own = cluster(8, "")
        + &workload_webhook("Mutating", "mworkload.kb.io", "kueue-webhook-service")
        + &workload_webhook("Validating", "vworkload.kb.io", "kueue-webhook-service");
    let (plain, result) = (expect(&cluster(8, ""), &suspended, "passes", &[]), expect(&own, &suspended, "passes", &[]));
    assert_eq!((findings(&result), result["requests"].items().len()), (findings(&plain), 2));
    let other = own + &workload_webhook("Validating", "other.example.com", "other");
    expect(&other, &suspended, "unknown", &[]);
    run(&other, &suspended, "check --assume-pass other.example.com").exits(0);
}

#[test]
fn a_snapshot_of_files_proves_no_more_than_they_do() {
    let unrelated = workload_webhook("Mutating", "other.example.com", "other").replace("[workloads]", "[others]");
    let kueues = workload_webhook("Mutating", "mworkload.kb.io", "kueue-webhook-service");
    let suspended = job(9, 1).replace("completionMode", "suspend: true, completionMode");
    for (webhooks, input) in [(unrelated, queued_deployment(9)), (kueues, suspended)] {
        let desk = Desk::with(&[("cluster.yaml", &(cluster(8, "") + &webhooks)), ("input.yaml", &input)]);
        desk.run("snapshot --cluster cluster.yaml snapshot.yaml").exits(0);
        for source in ["cluster.yaml", "snapshot.yaml"] {
            assert_eq!(desk.run(&format!("check input.yaml -o json --cluster {source}")).result()["verdict"], "queued");
        }
    }
}

#[test]
fn inputs_that_fit_only_one_at_a_time_wait_for_each_other() {
    let two = |pods| format!("{}---\n{}", job(5, 1), job(pods, 1).replace("name: train", "name: tune"));
    run(&cluster(8, ""), &two(4), "check").exits(1).says("1 queued").says("it needs 4 of cpu").says("has 3 free");
    run(&cluster(8, ""), &two(4), "check --each").exits(0);
    run(&cluster(8, ""), &two(3), "check").exits(0).never_says("queue-full");
}

#[test]
fn v1beta1_is_read_too() {
    let old = |spec| (cluster(2, spec) + &cluster_queue("lender", 4, "cohort: lab,")).replace("v1beta2", "v1beta1");
    expect(&old("cohort: lab,"), &job(6, 1), "passes", &[]);
    expect(&old(""), &job(6, 1), "queued", &["queue-never-admits"]);
}

#[test]
fn each_kind_has_its_pod_sets() {
    let template = format!("{{spec: {{{}}}}}", pod_spec(1));
    let job_set =
        format!("{{replicatedJobs: [{{name: workers, replicas: 2, template: {{spec: {}}}}}]}}", job_spec(3, 1, ""));
    let named = template.replace("name: app", "name: pytorch");
    let torch = format!(
        "{{pytorchReplicaSpecs: {{Master: {{replicas: 1, template: {named}}}, Worker: {{replicas: 5, template: {named}}}}}}}"
    );
    let ray = format!(
        "{{headGroupSpec: {{template: {template}}}, workerGroupSpecs: [{{groupName: gpu, replicas: 5, minReplicas: 5, maxReplicas: 5, template: {template}}}]}}"
    );
    let groups = format!(
        "{{replicas: 2, leaderWorkerTemplate: {{size: 3, leaderTemplate: {template}, workerTemplate: {template}}}}}"
    );
    let replicas = format!(
        "{{replicas: 6, selector: {{matchLabels: {{a: b}}}}, template: {{metadata: {{labels: {{a: b}}}}, spec: {{{}}}}}}}",
        pod_spec(1)
    );
    for (input, sets) in [
        (workload("jobset.x-k8s.io/v1alpha2", "JobSet", &job_set), "workers"),
        (workload("kubeflow.org/v1", "PyTorchJob", &torch), "master worker"),
        (workload("ray.io/v1", "RayCluster", &ray), "gpu head"),
        (workload("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", &groups), "leader worker"),
        (workload("apps/v1", "StatefulSet", &replicas), "main"),
        (workload("apps/v1", "Deployment", &replicas), "main"),
    ] {
        let queue = expect(&cluster(6, ""), &input, "passes", &[])["queue"].clone();
        let names = Vec::from_iter(queue["flavors"].entries().iter().map(|(name, _)| name.as_str())).join(" ");
        assert_eq!((names.as_str(), queue["count"].int()), (sets, 6));
        expect(&cluster(5, ""), &input, "queued", &["queue-never-admits"]);
    }
}

#[test]
fn a_train_jobs_pod_sets_are_its_runtimes() {
    let template = format!(
        "{{spec: {{template: {{spec: {{{}}}}}}}, metadata: {{labels: {{trainer.kubeflow.org/trainjob-ancestor-step: trainer}}}}}}",
        pod_spec(1).replace("name: app", "name: node")
    );
    let runtime = format!(
        "---\n{{apiVersion: trainer.kubeflow.org/v1alpha1, kind: ClusterTrainingRuntime, metadata: {{name: plain}}, spec: \
         {{mlPolicy: {{numNodes: 1}}, template: {{spec: {{replicatedJobs: [{{name: node, template: {template}}}]}}}}}}}}\n"
    );
    let train_job =
        workload("trainer.kubeflow.org/v1alpha1", "TrainJob", "{runtimeRef: {name: plain}, trainer: {numNodes: 6}}");
    let queue = expect(&(cluster(6, "") + &runtime), &train_job, "passes", &[])["queue"].clone();
    assert_eq!((queue["flavors"]["node"]["cpu"].str(), queue["count"].int()), ("fast", 6));
    expect(&(cluster(5, "") + &runtime), &train_job, "queued", &["queue-never-admits"]);
}

#[test]
fn a_ray_job_must_shut_down_and_its_submitter_counts() {
    let spec = format!("entrypoint: a, rayClusterSpec: {{headGroupSpec: {{template: {{spec: {{{}}}}}}}}}", pod_spec(1));
    let ray_job = |more: &str| workload("ray.io/v1", "RayJob", &format!("{{{more} {spec}}}"));
    run(&cluster(8, ""), &ray_job(""), "check").exits(1).says("should delete the cluster after finishing");
    run(&cluster(8, ""), &ray_job("shutdownAfterJobFinishes: true,"), "check").exits(1).says("does not cover memory");
    let lenient = cluster(8, "")
        + &config("integrations: {frameworks: [ray.io/rayjob]}, resources: {excludeResourcePrefixes: [memory]}");
    assert_eq!(expect(&lenient, &ray_job("shutdownAfterJobFinishes: true,"), "passes", &[])["queue"]["count"].int(), 2);
}

#[test]
fn a_rollout_that_ends_no_old_pod_needs_quota_for_one_more() {
    let old = deployment("web", 1, &format!("{{{}}}", pod_spec(2))).replacen(
        "{name: web}",
        &format!("{{name: web, {LABELS}}}"),
        1,
    );
    let pod = format!(
        "---\n{{apiVersion: v1, kind: Pod, metadata: {{name: web-1-a, labels: {{app: web, pod-template-hash: '1'}}, ownerReferences: \
         [{{apiVersion: apps/v1, kind: ReplicaSet, name: web-1, uid: u, controller: true}}]}}, spec: {{nodeName: n0, {}}}}}\n",
        pod_spec(2)
    );
    let held = pod + &running("web-1-a", "pool", 2, "").replace("kind: Job", "kind: Pod");
    let update = |cpus, new: &str| {
        let desk = Desk::with(&[("cluster.yaml", &(cluster(cpus, "") + &held)), ("old.yaml", &old), ("new.yaml", new)]);
        desk.run("check new.yaml --old old.yaml --cluster cluster.yaml")
    };
    update(2, &old).exits(0);
    update(2, &old.replace("image: i", "image: j")).exits(1).says("the rollout ends no old pod first");
    update(4, &old.replace("image: i", "image: j")).exits(0);
}

#[test]
fn a_renamed_job_gets_the_quota_of_the_one_that_is_deleted() {
    let full = cluster(4, "") + &running("train", "pool", 4, "");
    let desk = Desk::with(&[("cluster.yaml", &full), ("old.yaml", &job(1, 4))]);
    let renamed = job(1, 4).replace("name: train", "name: tune");
    desk.pipe(&renamed, "check - --cluster cluster.yaml").exits(1).says("queue-full");
    desk.pipe(&renamed, "check - --cluster cluster.yaml --old old.yaml").exits(0);
}

#[test]
fn a_job_does_not_compete_with_its_own_workload() {
    let full = cluster(4, "stopPolicy: Hold,") + &running("train", "pool", 4, "");
    assert!(expect(&full, &job(1, 4), "passes", &[])["queue"]["admitted"].is_true());
    expect(&full.replace("stopPolicy: Hold,", ""), &job(2, 2), "passes", &[]);
    let pod = format!(
        "---\n{{apiVersion: v1, kind: Pod, metadata: {{name: train-0, ownerReferences: [{{apiVersion: batch/v1, kind: Job, name: train, \
         uid: u, controller: true}}]}}, spec: {{nodeName: n0, {}}}, status: {{phase: Running}}}}\n",
        pod_spec(4)
    );
    let desk = Desk::with(&[(
        "cluster.yaml",
        &format!("{full}{pod}---\n{}", job(1, 4).replace("name: train,", "name: train, uid: u,")),
    )]);
    desk.run("scan --cluster cluster.yaml").exits(0).says("passes: 1");
}

#[test]
fn a_scan_gives_a_groups_pod_what_its_running_pods_were_given() {
    let metadata =
        "labels: {a: b}, annotations: {kueue.x-k8s.io/pod-suspending-parent: leaderworkerset.x-k8s.io/leaderworkerset}";
    let spec = pod_spec(1);
    let group = format!(
        "---\n{{apiVersion: apps/v1, kind: StatefulSet, metadata: {{name: serve, uid: u}}, spec: {{selector: {{matchLabels: {{a: b}}}}, \
         template: {{metadata: {{{metadata}}}, spec: {{{spec}}}}}}}}}\n\
         ---\n{{apiVersion: v1, kind: Pod, metadata: {{name: serve-0, {metadata}, ownerReferences: [{{apiVersion: apps/v1, \
         kind: StatefulSet, name: serve, uid: u, controller: true}}]}}, spec: {{nodeName: n0, {spec}, \
         tolerations: [{{key: fast, operator: Exists}}]}}, status: {{phase: Running}}}}\n"
    );
    let scan =
        |group: &str| Desk::with(&[("cluster.yaml", &(cluster(1, "") + group))]).run("scan --cluster cluster.yaml");
    scan(&group).exits(0).says("passes: 1");
    scan(&group.replace("key: fast", "key: other")).exits(1).says("unschedulable: 1");
}

#[test]
fn a_required_topology_needs_room_in_one_domain() {
    let topology =
        kueue("Topology", "racks", "spec: {levels: [{nodeLabel: rack}, {nodeLabel: kubernetes.io/hostname}]}");
    let idle = cluster(99, "").replace("spec: {nodeLabels", "spec: {topologyName: racks, nodeLabels") + &topology;
    let asking = |pods, annotations: &str| workload("batch/v1", "Job", &job_spec(pods, 4, annotations));
    let required = |pods| asking(pods, "kueue.x-k8s.io/podset-required-topology: rack");
    expect(&idle, &required(2), "passes", &[]);
    expect(&idle, &asking(3, "kueue.x-k8s.io/podset-preferred-topology: rack"), "passes", &[]);
    let message = expect(&idle, &required(3), "queued", &["queue-never-admits"])["queue"]["message"].clone();
    assert!(message.str().ends_with(r#"topology "racks" allows to fit only 2 out of 3 pod(s)"#), "{message}");

    let listed = "topologyAssignment: {domains: [{values: [n0], count: 1}]},";
    let packed = "topologyAssignment: {slices: [{domainCount: 1, podCounts: {universal: 1}, valuesPerLevel: [{individual: {prefix: 'n', roots: ['2']}}]}]},";
    let busy = idle + &running("a", "pool", 1, listed) + &running("b", "pool", 1, packed);
    expect(&busy, &required(2), "queued", &["queue-full"]);
    expect(&busy, &asking(2, ""), "passes", &[]);
    let slices = "kueue.x-k8s.io/podset-slice-required-topology: rack, kueue.x-k8s.io/podset-slice-size: '2'";
    expect(&busy, &asking(2, slices), "queued", &["queue-full"]);
}

#[test]
fn inputs_share_the_domains_of_a_topology() {
    let topology =
        kueue("Topology", "racks", "spec: {levels: [{nodeLabel: rack}, {nodeLabel: kubernetes.io/hostname}]}");
    let idle = cluster(99, "").replace("spec: {nodeLabels", "spec: {topologyName: racks, nodeLabels") + &topology;
    let in_rack = |name: &str, pods, cpus| {
        let spec = job_spec(pods, cpus, "kueue.x-k8s.io/podset-required-topology: rack");
        "---\n".to_owned() + &workload("batch/v1", "Job", &spec).replace("train", name)
    };
    // Each rack keeps two CPUs, so the nodes have room for the third job, and no rack has.
    let three = in_rack("a", 6, 1) + &in_rack("b", 6, 1) + &in_rack("c", 3, 1);
    assert_eq!(crate::releases::verdicts(&idle, &three, ""), "passes passes queued");
    assert_eq!(crate::releases::verdicts(&idle, &three, "--each"), "passes passes passes");
    assert_eq!(crate::releases::verdicts(&idle, &three.replace(": 3,", ": 2,"), ""), "passes passes passes");

    // Two pods that Kueue does not place may land in both racks, and one cannot.
    for (pods, verdict) in [(1, "passes"), (2, "unknown")] {
        let strays = deployment("web", pods, &format!("{{tolerations: [{{operator: Exists}}], {}}}", pod_spec(1)));
        assert_eq!(crate::releases::verdicts(&idle, &(strays + &in_rack("a", 2, 4)), ""), format!("passes {verdict}"));
    }
}

#[test]
fn fair_sharing_evicts_from_a_borrower_with_a_larger_share() {
    let cohort = cluster(0, "cohortName: lab, preemption: {reclaimWithinCohort: Any},")
        + &cluster_queue("lender", 8, "cohortName: lab,")
        + &cluster_queue("hog", 0, "cohortName: lab,")
        + &(0..4).map(|index| running(&format!("hog-{index}"), "hog", 2, "")).collect::<String>();
    let fair = cohort.clone() + &config("fairSharing: {}");
    expect(&cohort, &job(4, 1), "queued", &["queue-full"]);
    assert_eq!(expect(&fair, &job(4, 1), "passes", &["queue-preempts"])["queue"]["preempts"].items().len(), 2);
    expect(&fair, &job(7, 1), "queued", &["queue-full"]);
}

#[test]
fn the_configuration_decides_what_is_managed_and_counted_in_a_snapshot_too() {
    let (unlabelled, with_memory) = (job(1, 1).replace(LABELS, ""), job(1, 1).replace("cpu: 1", "cpu: 1, memory: 1Gi"));
    let doubled = "resources: {transformations: [{input: cpu, strategy: Replace, outputs: {cpu: 2}}]}";
    for (settings, input, verdict) in [
        ("manageJobsWithoutQueueName: true", &unlabelled, "queued"),
        ("manageJobsWithoutQueueName: false", &unlabelled, "unschedulable"),
        ("integrations: {frameworks: [deployment]}", &job(1, 1), "unschedulable"),
        ("resources: {excludeResourcePrefixes: [mem]}", &with_memory, "passes"),
        ("resources: {quotaCheckStrategy: IgnoreUndeclared}", &with_memory, "passes"),
        (doubled, &job(4, 1), "passes"),
        (doubled, &job(5, 1), "queued"),
    ] {
        let settings = format!("internalCertManagement: {{webhookSecretName: serving-cert}}, {settings}");
        let desk = Desk::with(&[("cluster.yaml", &(cluster(8, "") + &config(&settings))), ("job.yaml", input)]);
        desk.run("snapshot --cluster cluster.yaml snapshot.yaml").exits(0);
        for source in ["cluster.yaml", "snapshot.yaml"] {
            assert_eq!(
                desk.run(&format!("check job.yaml -o json --cluster {source}")).result()["verdict"],
                verdict,
                "{settings} {source}"
            );
        }
    }
    expect(&(cluster(8, "") + &config("[")), &job(1, 1), "unknown", &["queue-not-evaluated"]);
}

#[test]
fn a_queue_that_was_not_given_may_open_nodes() {
    let without_flavor = cluster(8, "").replace("kind: ResourceFlavor", "kind: Other");
    expect(&without_flavor, &job(1, 1), "unknown", &["queue-not-evaluated"]);
}

#[test]
fn devices_count_under_the_name_that_the_configuration_gives_their_class() {
    let template = "---\n{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: two}, spec: {spec: \
                    {devices: {requests: [{name: a, exactly: {deviceClassName: gpus, count: 2}}]}}}}\n";
    let claims = "resourceClaims: [{name: a, resourceClaimTemplateName: two}], containers";
    let (cluster, job) = (
        cluster(8, "").replace("[cpu]", "[gpu]").replace("name: cpu", "name: gpu") + template,
        job(5, 0).replace("containers", claims),
    );
    let mapped = config("resources: {deviceClassMappings: [{name: gpu, deviceClassNames: [gpus]}]}");
    run(&(cluster.clone() + &mapped), &job, "check").exits(1).says("it needs 10 of gpu");
    run(&(cluster.clone() + &config("resources: {}")), &job, "check").exits(1).says("lack DeviceClass gpus");
    run(&cluster, &job, "check").says("its configuration, which says how, was not given");
}

#[test]
fn quota_that_a_strict_queue_may_keep_for_its_head_is_not_counted_on() {
    let cohort = cluster(0, "cohortName: lab,")
        + &cluster_queue("strict", 8, "cohortName: lab, queueingStrategy: StrictFIFO,")
        + &kueue("LocalQueue", "strict", "spec: {clusterQueue: strict}")
        + &running("first", "strict", 4, "");
    expect(&cohort, &job(2, 1), "passes", &[]);
    let head = kueue("Workload", "head", "spec: {queueName: strict}");
    expect(&(cohort + &head), &job(2, 1), "unknown", &["queue-not-evaluated"]);
}

#[test]
fn an_admission_check_is_unknown() {
    let check = kueue(
        "AdmissionCheck",
        "budget",
        "spec: {controllerName: a.example/b}, status: {conditions: [{type: Active, status: 'True'}]}",
    );
    let checked = cluster(8, "admissionChecksStrategy: {admissionChecks: [{name: budget}]},") + &check;
    assert!(expect(&checked, &job(1, 1), "unknown", &["queue-not-evaluated"])["queue"]["admitted"].is_false());
    expect(&checked, &job(9, 1), "queued", &["queue-never-admits"]);
    run(&checked, &job(1, 1), "check --assume-pass Kueue").exits(0);
}

#[test]
fn a_malformed_queue_is_shown_at_its_file_and_line() {
    let broken = |text: String| text.replace("nominalQuota: 8", "\n nominalQuota: eight");
    run(&broken(cluster(8, "")), &job(1, 1), "check").exits(1).says("queue-broken").says("cluster.yaml:15:");
    run(&cluster(8, ""), &broken(cluster_queue("new", 8, "")), "check")
        .exits(1)
        .says("must be a quantity")
        .says("input.yaml:3:");
    let flavorless = cluster_queue("new", 8, "").replace("name: fast", "name: slow");
    run(&cluster(8, ""), &flavorless, "check").exits(0).says("its ResourceFlavor slow does not exist");
}

#[test]
fn fix_sets_the_queue_states_a_request_and_tolerates_a_flavor() {
    let plain = cluster(8, "");
    run(&plain, &job(1, 1).replace("queue-name: main", "queue-name: mian"), "fix")
        .says("fixed, and passes")
        .says("queue-name: main");
    let range = "---\n{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, defaultRequest: {cpu: 2}}]}}\n";
    run(&(plain.clone() + range), &job(1, 1).replace("requests", "limits"), "fix")
        .says("fixed, and passes")
        .says("requests.cpu");
    let tainted =
        plain.replace("tolerations: [{key: fast, operator: Exists}]", "nodeTaints: [{key: fast, effect: NoSchedule}]");
    run(&tainted, &job(1, 1), "fix").exits(1).never_says("fixed, and passes");
    run(&tainted, &job(1, 1), "fix --unsafe").says("fixed, and passes").says("tolerations");
}

/// Kueue's pod webhook looks up a pod's owner, and a dry run has not stored that.
#[test]
fn a_live_check_reads_the_configuration_and_gets_past_a_missing_owner() {
    let webhook = "---\n{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: kueue}, webhooks: \
                   [{name: mjob.kb.io, sideEffects: None, clientConfig: {service: {name: kueue-webhook-service, namespace: kueue-system}}, \
                   rules: [{apiGroups: [batch], apiVersions: [v1], operations: [CREATE], resources: [jobs]}]}]}\n\
                   ---\n{apiVersion: v1, kind: Namespace, metadata: {name: default}}\n";
    let listed = cluster(8, "").replace("name: main}", "name: main, namespace: default}") + webhook;
    let stored = objects(&(listed + &config("resources: {excludeResourcePrefixes: [memory]}")));
    let desk = desk_for(&serve(move |path, sent| {
        let (status, body) = match path {
            "/metrics" => ("403 Forbidden", map! { "kind" => "Status" }),
            "/api/v1/namespaces/kueue-system/configmaps/kueue-manager-config" => {
                ("200 OK", stored[stored.len() - 1].clone())
            }
            _ if !path.contains("dryRun") => return read_among(&stored, path),
            _ if sent["metadata"].has("ownerReferences") => {
                let message = "admission webhook \"mpod.kb.io\" denied the request: workload owner not found\nJob.batch \"train\" not found";
                ("403 Forbidden", map! { "code" => 403, "kind" => "Status", "message" => message })
            }
            _ => {
                let mut stored = sent.clone();
                stored.entry("metadata").set("uid", "u");
                ("201 Created", stored)
            }
        };
        (status.into(), body.to_string())
    }));
    let result = desk.pipe(job(2, 1).replace("cpu: 1", "cpu: 1, memory: 1Gi"), "check --live -o json").result();
    let is_answered = result["requests"][1]["answeredByServer"].is_true() && result["requests"][1].has("object");
    assert!(result["queue"]["admitted"].is_true() && is_answered, "{result}");
}
