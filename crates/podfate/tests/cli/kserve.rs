//! KServe's InferenceService, and Knative's Service.

use crate::products::{SECURE, config_map, gpus, nodes, object, quota, restricted, update, webhook};
use crate::room::{check, cpu, desk};

const STANDARD: &str = "serving.kserve.io/deploymentMode: Standard,";

fn runtime(name: &str, format: &str, own: &str, container: &str) -> String {
    let spec = format!(
        "spec: {{{own} supportedModelFormats: [{{name: sklearn, {format}}}],
        containers: [{{name: kserve-container, image: 'server:1', {container}}}]}},"
    );
    object("serving.kserve.io/v1alpha1", "ClusterServingRuntime", name, "", &spec)
}

fn plain(container: &str) -> String {
    runtime("plain", "autoSelect: true", "", container)
}

fn service(annotations: &str, predictor: &str, model: &str) -> String {
    let spec = format!("spec: {{predictor: {{{predictor} model: {{{model} modelFormat: {{name: sklearn}}}}}}}},");
    object("serving.kserve.io/v1beta1", "InferenceService", "m", &format!("annotations: {{{annotations}}},"), &spec)
}

fn stored(predictor: &str, model: &str) -> String {
    service(STANDARD, predictor, &format!("storageUri: 's3://b/m', {model}"))
}

fn knative(annotations: &str, spec: &str, container: &str) -> String {
    let template = format!(
        "{{metadata: {{annotations: {{{annotations}}}}}, spec: {{{spec} containers: [{{{container} image: new}}]}}}}"
    );
    object("serving.knative.dev/v1", "Service", "k", "", &format!("spec: {{template: {template}}},"))
}

fn features(data: &str) -> String {
    config_map("knative-serving", "config-features", data)
}

#[test]
fn the_runtime_of_the_highest_priority_serves_a_model() {
    let (small, large) = (
        runtime("small", "autoSelect: true, priority: 1", "", ""),
        runtime("large", "autoSelect: true, priority: 2", "", &gpus(8)),
    );
    let cluster = nodes(1, &[&small, &large]);
    check(&cluster, &stored("", ""), "").is("unschedulable", "").says("nvidia.com/gpu");
    check(&cluster, &stored("", &gpus(4)), "").is("passes", "");
    check(&cluster, &stored("minReplicas: 3,", "runtime: small,"), "").is("passes", "").places(3);
    check(&cluster, &stored("", "runtime: other,"), "").is("denied", "").says("with the name: other");
    let by_name_only = nodes(1, &[&runtime("a", "", "", "")]);
    check(&by_name_only, &stored("", ""), "").is("denied", "").says("no runtime found");
    check(&by_name_only, &stored("", "runtime: a,"), "").is("passes", "");
    check(&nodes(1, &[]), &stored("", ""), "").is("unknown", "").says("was not given");
    check(&nodes(1, &[]), &stored("", ""), "--assume-pass InferenceService").is("passes", "");
}

#[test]
fn a_malformed_runtime_or_setting_is_shown_at_its_line() {
    let run = |cluster: &[&str], code| {
        desk(&nodes(0, cluster), &stored("", "")).run("check in.yaml --cluster cluster.yaml").exits(code)
    };
    run(&[&plain("").replace("kserve-container", "main")], 1)
        .says("failed to find kserve-container")
        .says("cluster.yaml:2");
    let settings = config_map("kserve", "inferenceservice-config", "storageInitializer: '{\"cpuLimit\": \"lots\"}'");
    run(&[&settings, &plain("")], 3).says("cpuLimit is not an amount").says("cluster.yaml:1");
}

#[test]
fn the_storage_initializer_and_the_agent_count() {
    let hook = ("kserve-webhook-server-service", "inferenceservice.kserve-webhook-server.pod-mutator", "/mutate-pods");
    for shown in [webhook("Mutating", hook, "", "pods"), quota("pods: 9")] {
        let cluster = nodes(1, &[&plain(SECURE), &restricted(), &shown]);
        check(&cluster, &stored("", ""), "").is("denied", "").says("storage-initializer");
        let custom = format!(
            "spec: {{supportedUriFormats: [{{regex: '^s3'}}], container: {{{SECURE} name: storage-initializer}}}},"
        );
        let custom = object("serving.kserve.io/v1alpha1", "ClusterStorageContainer", "c", "", &custom);
        check(&[cluster, vec![custom]].concat(), &stored("", ""), "").is("passes", "");

        let cluster = nodes(1, &[&plain(&cpu(4)), &shown]);
        check(&cluster, &stored("", ""), "").is("passes", "");
        check(&cluster, &stored("logger: {mode: all},", ""), "").is("unschedulable", "").says("cpu");
        check(&cluster, &service(STANDARD, "", "storageUri: 'oci://models/m:1',"), "").is("unschedulable", "");
    }
    let foreign = webhook("Mutating", ("other", "pods.example.com", "/mutate-pods"), "", "pods");
    check(&nodes(1, &[&plain(""), &foreign]), &stored("", ""), "").is("unknown", "");
}

#[test]
fn the_controller_creates_the_config_map_of_a_server_for_many_models() {
    let listed = config_map("default", "other", "");
    check(&nodes(1, &[&plain(""), &listed]), &service(STANDARD, "", ""), "").is("passes", "");
}

#[test]
fn the_validator_refuses_in_its_own_words() {
    let hook = ("kserve-webhook-server-service", "inferenceservice.kserve-webhook-server.validator", "/validate");
    let cluster = nodes(1, &[&plain(""), &webhook("Validating", hook, "serving.kserve.io", "inferenceservices")]);
    let refused = check(&cluster, &stored("minReplicas: 3, maxReplicas: 2,", ""), "").is("denied", "");
    assert!(refused.refusal().ends_with("denied the request: 'MinReplicas' cannot be greater than MaxReplicas"));
    check(&cluster, &stored("", "env: [{name: PYTHONPATH, value: /}],"), "").is("denied", "").says("PYTHONPATH");
    check(&cluster, &stored("workerSpec: {},", ""), "").is("denied", "").says("Storage Protocol(s3)");
}

#[test]
fn a_model_across_nodes_gets_workers_and_gpus() {
    let workers =
        "workerSpec: {containers: [{name: worker-container, image: w, resources: {requests: {nvidia.com/gpu: 4}}}]},";
    let annotations = format!("{STANDARD} serving.kserve.io/autoscalerClass: none,");
    let sizes = "workerSpec: {tensorParallelSize: 4, pipelineParallelSize: 3},";
    let (runtime, model) =
        (runtime("r", "autoSelect: true", workers, ""), service(&annotations, sizes, "storageUri: 'oci://m:1',"));
    check(&nodes(3, &[&runtime]), &model, "").is("passes", "").places(3);
    check(&nodes(2, &[&runtime]), &model, "").is("unschedulable", "");
}

#[test]
fn an_update_needs_a_gpu_beside_the_old_pod() {
    let model = |predictor: &str, version: u32| stored(predictor, &format!("runtimeVersion: v{version},"));
    let runtime = plain(&gpus(4));
    update(&nodes(1, &[&runtime]), &model("", 1), &model("", 2)).is("unschedulable", "").says("rollout-stuck");
    update(&nodes(2, &[&runtime]), &model("", 1), &model("", 2)).is("passes", "");
    update(&nodes(2, &[&runtime]), &model("minReplicas: 2,", 1), &model("", 1)).is("passes", "");
    let recreate = "deploymentStrategy: {type: Recreate},";
    update(&nodes(1, &[&runtime]), &model(recreate, 1), &model(recreate, 2)).is("passes", "");
    let revision = knative("", "", &gpus(4));
    update(&nodes(1, &[]), &revision.replace("new", "old"), &revision).is("unschedulable", "");
    update(&nodes(1, &[]), &revision, &revision).is("passes", "");
}

#[test]
fn knatives_flags_decide_which_fields_a_model_may_have() {
    let model = service("", "nodeSelector: {kubernetes.io/hostname: n0},", "storageUri: 's3://b/m',");
    let with = |flags: &str| nodes(1, &[&plain(""), &features(flags)]);
    check(&with(""), &model, "").is("denied", "").says("kubernetes.podspec-nodeselector");
    check(&with("kubernetes.podspec-nodeselector: Enabled"), &model, "").is("passes", "");
    check(&nodes(1, &[&plain("")]), &model, "").is("unknown", "").says("config-features");

    let hook = webhook(
        "Validating",
        ("webhook", "validation.webhook.serving.knative.dev", "/"),
        "serving.knative.dev",
        "services",
    );
    let manifest = knative("", "nodeSelector: {a: b}, tolerations: [{operator: Exists}],", "");
    let refused = check(&[features(""), hook], &manifest, "").is("denied", "");
    let words =
        "validation failed: must not set the field(s): spec.template.spec.nodeSelector, spec.template.spec.tolerations";
    assert!(refused.refusal().ends_with(words), "{}", refused.refusal());
}

#[test]
fn queue_proxy_takes_its_share() {
    check(&nodes(1, &[]), &knative("", "", &cpu("3975m")), "").is("passes", "");
    check(&nodes(1, &[]), &knative("", "", &cpu("3976m")), "").is("unschedulable", "");
    check(&nodes(1, &[]), &knative("autoscaling.knative.dev/min-scale: '3'", "", &cpu(1)), "")
        .is("passes", "")
        .places(3);
    let limited = knative("", "", "resources: {limits: {cpu: 1}},");
    check(&[quota("limits.cpu: 2")], &limited, "").is("denied", "").says("queue-proxy");
    check(&[quota("limits.cpu: 2"), features("queueproxy.resource-defaults: enabled")], &limited, "").is("passes", "");
    check(&[restricted(), features("secure-pod-defaults: enabled")], &knative("", "", ""), "").is("passes", "");
    check(&[restricted(), features("")], &knative("", "", ""), "").is("denied", "").says("user-container");
}

#[test]
fn a_snapshot_keeps_runtimes_and_configuration() {
    let amounts =
        r#"{"image": "agent", "cpuRequest": "2", "cpuLimit": "2", "memoryRequest": "1Gi", "memoryLimit": "1Gi"}"#;
    let settings = config_map("kserve", "inferenceservice-config", &format!("agent: '{amounts}'"));
    let argo = config_map("argo", "workflow-controller-configmap", "persistence: 'host: db.internal'");
    let hook = ("kserve-webhook-server-service", "inferenceservice.kserve-webhook-server.pod-mutator", "/mutate-pods");
    let cluster = nodes(1, &[&plain(&cpu(3)), &settings, &argo, &webhook("Mutating", hook, "", "pods")]);
    let desk = desk(&cluster, &stored("logger: {mode: all},", ""));
    desk.run("snapshot --cluster cluster.yaml snapshot.yaml").exits(0);
    assert!(!desk.read("snapshot.yaml").contains("db.internal"));
    for file in ["cluster.yaml", "snapshot.yaml"] {
        assert_eq!(desk.run(&format!("check in.yaml --cluster {file} -o json")).result()["verdict"], "unschedulable");
    }
}
