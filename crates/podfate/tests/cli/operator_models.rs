//! The models of JobSet, LeaderWorkerSet, KubeRay and Kubeflow: their webhooks, children and updates.

use podfate_data::{Value, map};

use crate::mock::{desk_for, read_among, serve};
use crate::room::{Answer, check, cpu, desk, node};
use crate::support::{enforcing, objects};

const SAFE: &str = "securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, runAsNonRoot: true,
    seccompProfile: {type: RuntimeDefault}},";

/// A template that the restricted level admits.
fn template(container: &str, cpus: u32, more: &str) -> String {
    format!("{{spec: {{containers: [{{{SAFE} {} {more} name: {container}, image: 'new:1'}}]}}}}", cpu(cpus))
}

fn custom((version, kind): (&str, &str), name: &str, spec: &str) -> String {
    format!("{{apiVersion: {version}, kind: {kind}, metadata: {{name: {name}}}, spec: {{{spec}}}}}")
}

fn job_set(name: &str, own: &str, job: &str, template: &str) -> String {
    let job =
        format!("{{name: a, {job} template: {{spec: {{parallelism: 2, completions: 2, template: {template}}}}}}}");
    custom(("jobset.x-k8s.io/v1alpha2", "JobSet"), name, &format!("{own} replicatedJobs: [{job}]"))
}

fn leader_worker_set(name: &str, own: &str, group: &str, template: &str) -> String {
    let spec = format!("{own} leaderWorkerTemplate: {{{group} workerTemplate: {template}}}");
    custom(("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet"), name, &spec)
}

fn ray_spec(own: &str) -> String {
    let (head, worker) = (template("head", 1, ""), template("worker", 2, ""));
    format!(
        "{own} headGroupSpec: {{template: {head}}}, workerGroupSpecs: [{{groupName: g, replicas: 1, template: {worker}}}]"
    )
}

fn ray_job(name: &str, own: &str) -> String {
    custom(("ray.io/v1", "RayJob"), name, &format!("{own} rayClusterSpec: {{{}}}", ray_spec("")))
}

fn pytorch(name: &str, container: &str, roles: &[&str]) -> String {
    let role = |role: &&str| format!("{role}: {{replicas: 1, template: {}}},", template(container, 1, ""));
    let spec = format!("pytorchReplicaSpecs: {{{}}}", roles.iter().map(role).collect::<String>());
    custom(("kubeflow.org/v1", "PyTorchJob"), name, &spec)
}

fn mpi(version: &str, own: &str) -> String {
    let pod = template("c", 2, "");
    let spec =
        format!("{own} mpiReplicaSpecs: {{Launcher: {{template: {pod}}}, Worker: {{replicas: 2, template: {pod}}}}}");
    custom((version, "MPIJob"), "w", &spec)
}

fn runtime(policy: &str, template: &str) -> String {
    indoc::formatdoc! {"
        apiVersion: trainer.kubeflow.org/v1alpha1
        kind: ClusterTrainingRuntime
        metadata: {{name: torch}}
        spec:
          mlPolicy: {{numNodes: 1, {policy}}}
          template:
            spec:
              replicatedJobs:
              - name: node
                template:
                  metadata: {{labels: {{trainer.kubeflow.org/trainjob-ancestor-step: trainer}}}}
                  spec:
                    template: {}
    ", template.replace('\n', "")}
}

fn train_job(runtime: &str, own: &str) -> String {
    custom(("trainer.kubeflow.org/v1alpha1", "TrainJob"), "w", &format!("{own} runtimeRef: {{name: {runtime}}}"))
}

fn nodes(count: usize) -> Vec<String> {
    (0..count).map(|index| node(&format!("n{index}"), "", "memory: 16Gi, ephemeral-storage: 50Gi,")).collect()
}

fn with(mut cluster: Vec<String>, more: &[&str]) -> Vec<String> {
    cluster.extend(more.iter().map(|object| (*object).to_owned()));
    cluster
}

/// A configuration with one webhook for `resource`, which is `group/plural`.
fn hook(service: &str, name: &str, path: &str, resource: &str) -> String {
    let (kind, (group, plural)) =
        (if path.starts_with("/mutate") { "Mutating" } else { "Validating" }, resource.split_once('/').unwrap());
    format!(
        "{{apiVersion: admissionregistration.k8s.io/v1, kind: {kind}WebhookConfiguration, metadata: {{name: {service}-{}}},
        webhooks: [{{name: {name}, admissionReviewVersions: [v1], sideEffects: None,
        clientConfig: {{service: {{namespace: system, name: {service}, path: {path}}}}},
        rules: [{{apiGroups: ['{group}'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [{plural}]}}]}}]}}",
        name.len()
    )
}

fn job_set_hooks(service: &str) -> Vec<String> {
    let own = |name, verb| {
        hook(service, name, &format!("/{verb}-jobset-x-k8s-io-v1alpha2-jobset"), "jobset.x-k8s.io/jobsets")
    };
    let of_pods = |name, verb| hook(service, name, &format!("/{verb}--v1-pod"), "/pods");
    vec![
        own("mjobset.kb.io", "mutate"),
        own("vjobset.kb.io", "validate"),
        of_pods("mpod.kb.io", "mutate"),
        of_pods("vpod.kb.io", "validate"),
    ]
}

fn definition(version: &str, kind: &str) -> String {
    let ((group, version), plural) = (version.split_once('/').unwrap(), kind.to_lowercase() + "s");
    format!(
        "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: {plural}.{group}}},
        spec: {{group: {group}, scope: Namespaced, names: {{kind: {kind}, plural: {plural}}}, versions: [{{name: {version},
        served: true, storage: true, schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}}}]}}}}"
    )
}

fn update(cluster: &[String], old: &str, new: &str) -> Answer {
    let desk = desk(cluster, new);
    desk.write("old.yaml", old);
    Answer(desk.run("check in.yaml --old old.yaml --cluster cluster.yaml -o json").result())
}

fn requests(answer: &Answer) -> impl Iterator<Item = &Value> {
    answer.0["requests"].items().iter().map(|request| &request["object"])
}

/// The kind and name of each object that is created, but for the pods.
fn created(answer: &Answer) -> String {
    let others = requests(answer).skip(1).filter(|object| object["kind"] != "Pod");
    Vec::from_iter(others.map(|object| format!("{}/{}", object["kind"].str(), object.name()))).join(" ")
}

fn refusal(answer: &Answer) -> &str {
    answer.0["requests"][0]["status"]["message"].str()
}

#[test]
fn a_model_answers_only_for_its_own_products_webhook() {
    let set = job_set("w", "", "", &template("c", 1, ""));
    let answer = check(&job_set_hooks("jobset-webhook-service"), &set, "").is("passes", "").lacks("approximate");
    assert_eq!(requests(&answer).next().unwrap()["spec"]["successPolicy"]["operator"], "All");
    assert_eq!(created(&answer), "Service/w Job/w-a-0");
    check(&job_set_hooks("other-webhook-service"), &set, "").is("unknown", "").says("mjobset.kb.io");
}

#[test]
fn a_job_set_is_refused_in_its_webhooks_words() {
    let (name, pod, hooks) = ("x".repeat(52), template("c", 1, ""), job_set_hooks("jobset-webhook-service"));
    let answer = check(&hooks, &job_set(&name, "", "", &pod), "").is("denied", "");
    assert_eq!(
        refusal(&answer),
        format!(
            "admission webhook \"vjobset.kb.io\" denied the request: JobSet.jobset.x-k8s.io \"{name}\" is invalid: \
             spec.replicatedJobs[0].name: Invalid value: \"{name}-a-0\": JobSet name is too long, pod names generated for \
             this JobSet will exceed 63 characters"
        )
    );
    for cluster in [hooks, nodes(1)] {
        check(&cluster, &job_set(&name, "", "", &pod), "").is("denied", "");
        check(&cluster, &job_set(&name[1..], "", "", &pod), "").is("passes", "");
        check(&cluster, &job_set("w", "coordinator: {replicatedJob: b},", "", &pod), "")
            .is("denied", "")
            .says("b does not exist");
        check(&cluster, &job_set("w", "", "dependsOn: [{name: a, status: Ready}],", &pod), "").is("denied", "");
        check(&cluster, &job_set("w", "failurePolicy: {restartStrategy: InPlaceRestart},", "", &pod), "")
            .is("unknown", "");
        let old = job_set("w", "", "", &pod);
        update(&cluster, &old, &old.replace("new:1", "new:2")).is("denied", "").says("field is immutable");
        update(&cluster, &old, &old.replace("cpu: 1", "cpu: 1000m")).is("passes", "");
    }
}

#[test]
fn a_job_sets_jobs_start_in_order_and_then_run_together() {
    let second = format!(
        "{{name: b, dependsOn: [{{name: b, status: Ready}}], template: {{spec: {{template: {}}}}}}}",
        template("c", 4, "")
    );
    let waits = job_set("w", "", "", &template("c", 4, ""));
    let waits = format!("{}, {second}]}}}}", waits.strip_suffix("]}}").unwrap());
    check(&nodes(3), &waits, "").is("denied", "").says("waits for itself");
    let ordered = waits.replace("dependsOn: [{name: b, status: Ready}],", "");
    let ordered = ordered.replace("replicatedJobs:", "startupPolicy: {startupPolicyOrder: InOrder}, replicatedJobs:");
    check(&nodes(3), &ordered, "").is("passes", "").places(3);
    check(&nodes(2), &ordered, "").is("unschedulable", "");
}

#[test]
fn an_operators_claims_exist_for_its_pods() {
    let cluster = with(
        nodes(2),
        &[
            "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: other}, spec: {}}",
            "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: a.example,
              volumeBindingMode: WaitForFirstConsumer}",
        ],
    );
    let pod = template("c", 1, "volumeMounts: [{name: data, mountPath: /data}],");
    for mode in ["ReadWriteMany", "ReadWriteOncePod"] {
        let claim = format!(
            "[{{metadata: {{name: data}}, spec: {{storageClassName: fast, accessModes: [{mode}], resources: {{requests: {{storage: 1Gi}}}}}}}}]"
        );
        let verdict = if mode == "ReadWriteMany" { "passes" } else { "unschedulable" };
        let shared = job_set("w", &format!("volumeClaimPolicies: [{{templates: {claim}}}],"), "", &pod);
        assert!(created(&check(&cluster, &shared, "").is(verdict, "")).contains("PersistentVolumeClaim/data-w "));
        let own = leader_worker_set("w", "replicas: 2,", &format!("size: 3, volumeClaimTemplates: {claim},"), &pod);
        assert!(created(&check(&cluster, &own, "").is("passes", "")).ends_with("PersistentVolumeClaim/data-w-1-2"));
        let quota =
            "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {persistentvolumeclaims: 5}},
            status: {hard: {persistentvolumeclaims: 5}, used: {persistentvolumeclaims: 0}}}";
        check(&with(cluster.clone(), &[quota]), &own, "").is("denied", "");
    }
}

#[test]
fn a_leader_worker_set_has_stateful_sets_whose_names_must_fit() {
    let (pod, service) = (template("c", 1, ""), "lws-webhook-service");
    let path = "/validate-leaderworkerset-x-k8s-io-v1-leaderworkerset";
    let hooks = [
        hook(service, "vleaderworkerset.kb.io", path, "leaderworkerset.x-k8s.io/leaderworkersets"),
        hook(service, "mpod.kb.io", "/mutate--v1-pod", "/pods"),
    ];
    let answer = check(&hooks, &leader_worker_set("w", "replicas: 2,", "size: 2,", &pod), "").is("passes", "");
    assert_eq!(created(&answer), "Service/w StatefulSet/w StatefulSet/w-1");
    let worker = requests(&answer).find(|object| object.name() == "w-1-1").unwrap();
    assert_eq!(worker["spec"]["containers"][0]["env"][0]["value"], "w-1.w.default");
    // The workers' `controller-revision-hash` is their StatefulSet's name and eleven characters.
    let name = "x".repeat(50);
    check(&hooks, &leader_worker_set(&name, "replicas: 10,", "size: 2,", &pod), "").is("passes", "");
    check(&hooks, &leader_worker_set(&name, "replicas: 11,", "size: 2,", &pod), "").is("denied", "");
    let still = "rolloutStrategy: {rollingUpdateConfiguration: {maxUnavailable: 0}},";
    let answer = check(&hooks, &leader_worker_set("w", still, "", &pod), "").is("denied", "");
    assert!(refusal(&answer).ends_with("maxUnavailable: Invalid value: 0: must not be 0 when `maxSurge` is 0"));
    let once = pod.replace("containers:", "restartPolicy: Never, containers:");
    check(&hooks, &leader_worker_set("w", "", "", &once), "").is("denied", "").says("restartPolicy");
}

#[test]
fn a_leader_worker_sets_update_is_unknown_where_old_and_new_pods_may_block_each_other() {
    let set = |cpus: u32, memory: u32| {
        let pod = template("c", cpus, "").replace("cpu:", &format!("memory: {memory}Gi, cpu:"));
        leader_worker_set("w", "replicas: 2,", "", &pod)
    };
    update(&nodes(2), &set(3, 8), &set(4, 9)).is("passes", "");
    update(&nodes(2), &set(4, 9), &set(3, 8)).is("passes", "");
    update(&nodes(2), &set(3, 9), &set(4, 8)).is("unknown", "").says("rollout-stuck");
    update(&nodes(4), &set(3, 9), &set(4, 8)).is("passes", "");
}

#[test]
fn added_containers_meet_pod_security() {
    let restricted = [enforcing("restricted")];
    let cluster = |own: &str| custom(("ray.io/v1", "RayCluster"), "w", &ray_spec(own));
    let refused = [
        (ray_job("w", ""), "ray-job-submitter"),
        (ray_job("w", "submissionMode: SidecarMode,"), "ray-job-submitter"),
        (cluster("enableInTreeAutoscaling: true,"), "autoscaler"),
        (pytorch("w", "pytorch", &["Master", "Worker"]), "init-pytorch"),
        (mpi("kubeflow.org/v1", ""), "kubectl-delivery"),
    ];
    for (manifest, container) in refused {
        check(&restricted, &manifest, "").is("denied", "").says(container);
    }
    let admitted = [
        ray_job("w", "submissionMode: HTTPMode,"),
        cluster(&format!("enableInTreeAutoscaling: true, autoscalerOptions: {{{SAFE}}},")),
        pytorch("w", "pytorch", &["Worker"]),
        mpi("kubeflow.org/v2beta1", ""),
    ];
    for manifest in admitted {
        check(&restricted, &manifest, "").is("passes", "");
    }
}

#[test]
fn what_an_operator_creates_for_its_pods_is_not_missing() {
    let others = ["ConfigMap", "Secret", "ServiceAccount"]
        .map(|kind| format!("{{apiVersion: v1, kind: {kind}, metadata: {{name: other}}}}"));
    let cluster = [nodes(2), others.into()].concat();
    let answer = check(&cluster, &mpi("kubeflow.org/v2beta1", ""), "").is("passes", "").places(3);
    assert_eq!(created(&answer), "Service/w ConfigMap/w-config Secret/w-ssh Job/w-launcher");
    check(&cluster, &mpi("kubeflow.org/v1", ""), "").is("passes", "").places(3);
    check(&cluster, &custom(("ray.io/v1", "RayCluster"), "w", &ray_spec("enableInTreeAutoscaling: true,")), "")
        .is("passes", "");
    let cluster = with(cluster, &[&runtime("mpi: {}", &template("node", 1, ""))]);
    check(&cluster, &train_job("torch", ""), "").is("passes", "");
}

#[test]
fn the_kinds_that_an_operator_creates_come_with_it() {
    let cluster = [definition("ray.io/v1", "RayJob"), enforcing("baseline")];
    for flags in ["", "--complete"] {
        let answer = check(&cluster, &ray_job("w", ""), flags).is("passes", "");
        assert!(answer.0["assumptions"].to_string().contains("rayclusters.ray.io"));
    }
    let version = "trainer.kubeflow.org/v1alpha1";
    let cluster = [definition(version, "TrainJob"), runtime("", &template("node", 1, "")), enforcing("baseline")];
    check(&cluster, &train_job("torch", ""), "").is("passes", "");
    check(&cluster, &train_job("torch", ""), "--complete").is("denied", "").says("JobSet");
}

#[test]
fn a_launcher_or_submitter_must_fit_beside_the_workers() {
    check(&nodes(1), &mpi("kubeflow.org/v2beta1", ""), "").is("unschedulable", "");
    check(&nodes(1), &ray_job("w", ""), "").is("passes", "").places(3);
    check(&nodes(1), &ray_job("w", "").replace("cpu: 2", "cpu: 3"), "").is("unschedulable", "");
}

#[test]
fn a_suspended_workload_asks_for_no_pod() {
    let cluster =
        with(vec![node("n0", "", "").replace("cpu: 4", "cpu: 0")], &[&runtime("torch: {}", &template("node", 1, ""))]);
    let suspended = [
        job_set("w", "suspend: true,", "", &template("c", 1, "")),
        ray_job("w", "suspend: true, shutdownAfterJobFinishes: true,"),
        mpi("kubeflow.org/v2beta1", "runPolicy: {suspend: true},"),
        train_job("torch", "suspend: true,"),
    ];
    for manifest in suspended {
        check(&cluster, &manifest, "").is("passes", "").says("it is suspended");
        check(&cluster, &manifest.replace("suspend: true", "suspend: false"), "").is("unschedulable", "");
    }
    check(&cluster, &ray_job("w", "suspend: true,"), "").is("denied", "").says("not allowed to be suspended");
}

#[test]
fn names_must_leave_room_for_what_the_operator_appends() {
    let notebook =
        |name: &str| custom(("kubeflow.org/v1", "Notebook"), name, &format!("template: {}", template("c", 1, "")));
    let kinds = [(notebook("NAME"), 52), (pytorch("NAME", "pytorch", &["Master"]), 54), (ray_job("NAME", ""), 47)];
    for (manifest, longest) in kinds {
        let manifest = |name: &str| manifest.replace("NAME", name);
        check(&nodes(1), &manifest(&"x".repeat(longest)), "").is("passes", "");
        for name in ["x".repeat(longest + 1), "7b".into(), "v3.1".into()] {
            check(&nodes(1), &manifest(&name), "").is("denied", "");
        }
    }
}

#[test]
fn a_containers_ports_must_make_a_valid_service() {
    let with_port = |manifest: String, port: &str| manifest.replace("image:", &format!("ports: [{{{port}}}], image:"));
    let (torch, ray) = (|| pytorch("w", "pytorch", &["Worker"]), || ray_job("w", ""));
    check(&nodes(1), &with_port(torch(), "containerPort: 80"), "").is("denied", "").says("port 80 has no name");
    check(&nodes(1), &with_port(torch(), "containerPort: 80, name: web"), "").is("passes", "");
    check(&nodes(1), &with_port(ray(), "containerPort: 8080, name: web"), "").is("denied", "").says("8080 twice");
    check(&nodes(1), &with_port(ray(), "containerPort: 8080, name: metrics"), "").is("passes", "");
}

#[test]
fn rays_labels_for_a_batch_scheduler_count_only_where_it_may_be_installed() {
    let manifest = ray_job("w", "").replace("{name: w}", "{name: w, labels: {volcano.sh/queue-name: a}}");
    check(&nodes(1), &manifest, "").is("unknown", "").says("--batch-scheduler");
    check(&with(nodes(1), &[&definition("ray.io/v1", "RayJob")]), &manifest, "").is("passes", "");
}

#[test]
fn a_training_job_needs_its_frameworks_container() {
    let name = "validator.pytorchjob.training-operator.kubeflow.org";
    let hooks = [hook("training-operator", name, "/validate-kubeflow-org-v1-pytorchjob", "kubeflow.org/pytorchjobs")];
    assert_eq!(
        created(&check(&hooks, &pytorch("w", "pytorch", &["Worker"]), "").is("passes", "")),
        "Service/w-worker-0"
    );
    let uncounted = pytorch("w", "pytorch", &["Master"]).replace("replicas: 1,", "");
    check(&hooks, &uncounted, "").is("denied", "").says("must be 1");
    check(&nodes(1), &uncounted, "").is("passes", "").says("Master without replicas");
    let answer = check(&hooks, &pytorch("w", "main", &["Worker"]), "").is("denied", "");
    let words = "spec.pytorchReplicaSpecs[Worker].template.spec.containers: Required value: must have at least one \
                 container with name pytorch";
    assert_eq!(refusal(&answer), format!("admission webhook \"{name}\" denied the request: {words}"));
}

#[test]
fn a_ray_service_needs_room_for_a_second_cluster_only_when_its_pods_change() {
    let service =
        |own: &str| custom(("ray.io/v1", "RayService"), "w", &format!("{own} rayClusterConfig: {{{}}}", ray_spec("")));
    let (old, new) = (service(""), service("").replace("new:1", "new:2"));
    update(&nodes(1), &old, &new).is("unschedulable", "").says("second RayCluster");
    update(&nodes(3), &old, &new).is("passes", "");
    update(&nodes(1), &old, &old.replace("replicas: 1", "replicas: 1, maxReplicas: 5")).is("passes", "");
    update(&nodes(1), &old, &service("upgradeStrategy: {type: None},").replace("new:1", "new:2")).is("passes", "");

    let running = |cluster: &str| {
        let pod = |(role, cpus): (&str, u32)| {
            format!(
                "{{apiVersion: v1, kind: Pod, metadata: {{name: {role}, labels: {{ray.io/cluster: {cluster}}}}},
                spec: {{nodeName: n0, containers: [{{{} name: {role}, image: 'new:1'}}]}}}}",
                cpu(cpus).replace("cpu:", "memory: 1Gi, cpu:")
            )
        };
        [nodes(1), [("head", 1), ("worker", 2)].map(pod).into()].concat()
    };
    let [old, new] = [old, new].map(|manifest| manifest.replace("cpu:", "memory: 1Gi, cpu:"));
    check(&running("w-x7k2p"), &old, "").is("passes", "");
    check(&running("w-x7k2p"), &new, "").is("unschedulable", "").says("rollout-stuck");
    check(&running("w-train"), &old, "").is("unschedulable", "");
}

#[test]
fn a_train_job_is_its_runtime_with_its_own_settings() {
    let cluster = with(nodes(2), &[&runtime("torch: {}", &template("node", 1, ""))]);
    let sized = |count: u32| {
        train_job("torch", &format!("trainer: {{numNodes: {count}, resourcesPerNode: {{requests: {{cpu: 4}}}}}},"))
    };
    assert_eq!(created(&check(&cluster, &sized(2), "").is("passes", "").places(2)), "JobSet/w Service/w Job/w-node-0");
    check(&cluster, &sized(3), "").is("unschedulable", "");
    let patched = |job: &str| {
        let jobs =
            format!("[{{name: {job}, template: {{spec: {{template: {{spec: {{nodeSelector: {{pool: none}}}}}}}}}}}}]");
        let patch =
            format!("manager: a.example/b, trainingRuntimeSpec: {{template: {{spec: {{replicatedJobs: {jobs}}}}}}}");
        train_job("torch", &format!("runtimePatches: [{{{patch}}}],"))
    };
    check(&cluster, &patched("node"), "").is("unschedulable", "");
    check(&cluster, &patched("other"), "").is("denied", "").says("doesn't exist in the runtime");
    check(&cluster, &train_job("torch", "trainer: {env: [{name: PET_NNODES}]},"), "")
        .is("denied", "")
        .says("reserved envs");
    check(&cluster, &train_job("other", ""), "").is("denied", "").says("\"other\" not found");
    check(&nodes(1), &train_job("torch", ""), "").is("unknown", "").says("was not given");
}

#[test]
fn a_runtimes_fault_is_reported_at_its_line() {
    let privileged = "{spec: {containers: [{name: node, image: i, securityContext: {privileged: true}}]}}";
    for (template, words) in
        [(privileged, "error[pod-security]"), ("{spec: {containers: []}}", "error[operator-refuses]")]
    {
        let desk = desk(&[runtime("torch: {}", template), enforcing("baseline")], &train_job("torch", ""));
        desk.run("check in.yaml --cluster cluster.yaml").exits(1).says(words).says("cluster.yaml:13");
    }
    let desk = desk(&nodes(1), &runtime("", &template("main", 1, "")));
    desk.run("check in.yaml --cluster cluster.yaml").exits(1).says("in.yaml:13");
}

#[test]
fn a_snapshot_keeps_the_runtimes() {
    let kinds = [("trainer.kubeflow.org/v1alpha1", "TrainJob"), ("jobset.x-k8s.io/v1alpha2", "JobSet")];
    let mut cluster = with(nodes(1), &[&runtime("torch: {}", &template("node", 5, "")), &enforcing("baseline")]);
    cluster.extend(kinds.map(|(version, kind)| definition(version, kind)));
    let stored = objects(&cluster.join("\n---\n"));
    let desk = desk_for(&serve(move |path, _| read_among(&stored, path)));
    desk.run("snapshot s.yaml").exits(0);
    let result = desk.pipe(train_job("torch", ""), "check --cluster s.yaml -o json").result();
    Answer(result).says("cpu").lacks("was not given");
}

#[test]
fn live_compares_the_models_with_the_servers_answer() {
    let definition = &definition("jobset.x-k8s.io/v1alpha2", "JobSet");
    let cluster = with(job_set_hooks("jobset-webhook-service"), &[definition, &enforcing("baseline")]);
    let manifest = job_set("w", "suspend: true,", "", &template("c", 1, ""));
    let modelled = requests(&check(&cluster, &manifest, "")).next().unwrap().clone();
    let run = |status: &'static str, answer: Value| {
        let other = job_set("other", "", "", "{}").replace("name: other", "name: other, namespace: default");
        let stored = objects(&with(cluster.clone(), &[&other]).join("\n---\n"));
        let desk = desk_for(&serve(move |path, body| match path.contains("dryRun") {
            true if body["kind"] == "JobSet" => (status.into(), answer.to_string()),
            true => ("200 OK".into(), body.to_string()),
            false => read_among(&stored, path),
        }));
        Answer(desk.pipe(&manifest, "check --live -o json").result())
    };
    let (mut respelled, mut other) = (modelled.clone(), modelled);
    respelled.entry("spec").items_of_mut("replicatedJobs")[0].entry("template").set("metadata", map! {});
    run("200 OK", respelled).lacks("stores the JobSet otherwise");
    other.entry("spec").entry("successPolicy").set("operator", "Any");
    run("200 OK", other)
        .says("stores the JobSet otherwise than podfate's own chain, first at spec.successPolicy.operator");
    let message = "admission webhook \"vjobset.kb.io\" denied the request: a newer rule";
    run("403 Forbidden", map! { "kind" => "Status", "code" => 403, "message" => message }).says("did not foresee");
}

#[test]
fn a_count_a_flag_or_a_list_of_another_type_is_an_error_at_its_line() {
    let pod = template("c", 1, "");
    let ray = |groups: &str| custom(("ray.io/v1", "RayCluster"), "r", &format!("workerGroupSpecs: {groups}"));
    let train_job = custom(("trainer.kubeflow.org/v1alpha1", "TrainJob"), "t", "trainer: {numNodes: '64'}");
    for (manifest, words) in [
        (
            job_set("j", "", "replicas: '64',", &pod),
            "spec.replicatedJobs[0].replicas must be an integer, and is a string",
        ),
        (job_set("j", "suspend: 'true',", "", &pod), "spec.suspend must be a boolean, and is a string"),
        (leader_worker_set("l", "", "size: 1.5,", &pod), "size must be an integer, and is a number"),
        (ray("{groupName: g}"), "spec.workerGroupSpecs must be a list, and is a map"),
        (ray("[g]"), "spec.workerGroupSpecs[0] must be a map, and is a string"),
        (pytorch("p", "pytorch", &["Master"]).replace("replicas: 1", "replicas: '1'"), "replicas must be an integer"),
        (train_job, "spec.trainer.numNodes must be an integer"),
    ] {
        let ran = crate::support::Desk::with(&[("in.yaml", &manifest)]).run("check in.yaml").exits(1);
        assert_eq!(ran.says(words).says("--> in.yaml:").out.matches("error[").count(), 1, "{manifest}");
    }
}

#[test]
fn fix_starts_from_the_default_submitter() {
    let policy = "{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {
        validationFailureAction: Enforce, rules: [{name: r, match: {any: [{resources: {kinds: [Pod]}}]},
        validate: {pattern: {metadata: {labels: {team: ml}}}}}]}}";
    let desk = crate::support::Desk::with(&[("in.yaml", &ray_job("w", "")), ("c.yaml", policy)]);
    let fixed = objects(&desk.run("fix in.yaml --cluster c.yaml -o yaml").exits(0).out).remove(0);
    let template = &fixed["spec"]["submitterPodTemplate"];
    let container = &template["spec"]["containers"][0];
    assert_eq!((template.labels()["team"].str(), container["image"].str()), ("ml", "new:1"));
    assert!(!container.has("command"));
}
