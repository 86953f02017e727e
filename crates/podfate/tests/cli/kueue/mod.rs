//! Kueue, beyond the Jobs and Pods of the recorded suites.

mod pod_sets;
mod requests;
mod usage;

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

fn queued_deployment(replicas: u32) -> String {
    deployment("web", replicas, &format!("{{{}}}", pod_spec(1))).replacen(
        "{name: web}",
        &format!("{{name: web, {LABELS}}}"),
        1,
    )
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
fn pods_that_a_topology_may_pin_together_must_not_share_a_host_port() {
    let topology =
        kueue("Topology", "racks", "spec: {levels: [{nodeLabel: rack}, {nodeLabel: kubernetes.io/hostname}]}");
    let idle = cluster(99, "").replace("spec: {nodeLabels", "spec: {topologyName: racks, nodeLabels") + &topology;
    for (cpus, ports, verdict) in [(1, "hostPort: 80", "unknown"), (3, "hostPort: 80", "passes"), (1, "", "passes")] {
        let spec = job_spec(2, cpus, "kueue.x-k8s.io/podset-required-topology: rack")
            .replace("image:", &format!("ports: [{{containerPort: 80, {ports}}}], image:"));
        let in_rack = workload("batch/v1", "Job", &spec);
        assert_eq!(crate::releases::verdicts(&idle, &in_rack, ""), verdict);
        assert_eq!(crate::releases::verdicts(&idle, &in_rack, "--assume-pass Kueue"), "passes");
    }
}

#[test]
fn what_goes_wrong_in_only_some_domains_is_merely_likely() {
    let topology =
        kueue("Topology", "racks", "spec: {levels: [{nodeLabel: rack}, {nodeLabel: kubernetes.io/hostname}]}");
    let idle = cluster(99, "").replace("spec: {nodeLabels", "spec: {topologyName: racks, nodeLabels") + &topology;
    let in_rack = workload("batch/v1", "Job", &job_spec(2, 4, "kueue.x-k8s.io/podset-required-topology: rack"));
    for (nodes, verdict) in [("pool=fast", "passes"), ("rack=r0", "unknown"), ("rack=r9", "misplaced")] {
        assert_eq!(crate::releases::verdicts(&idle, &in_rack, &format!("--expect-nodes {nodes}")), verdict);
    }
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
