//! Argo's Workflows, Tekton's runs and SparkApplications.

use crate::products::{SECURE, config_map, gpus, nodes, object, quota, restricted};
use crate::room::{check, cpu};

fn workflow(kind: &str, spec: &str) -> String {
    object("argoproj.io/v1alpha1", kind, "w", "", &format!("spec: {{{spec}}},"))
}

fn one_step(container: &str) -> String {
    format!("entrypoint: a, templates: [{{name: a, container: {{{container} image: i}}}}]")
}

fn tekton(kind: &str, spec: &str) -> String {
    object("tekton.dev/v1", kind, "t", "", &format!("spec: {{{spec}}},"))
}

fn spark(own: &str, executor: &str) -> String {
    let spec = format!("spec: {{{own} image: spark, driver: {{serviceAccount: spark}}, executor: {{{executor}}}}},");
    object("sparkoperator.k8s.io/v1beta2", "SparkApplication", "s", "", &spec)
}

#[test]
fn argos_executor_needs_resources_and_a_security_context() {
    let manifest = workflow("Workflow", &one_step(&format!("{SECURE} {}", cpu(1))));
    check(&[quota("requests.cpu: 2")], &manifest, "").is("denied", "").says("wait");
    check(&[restricted()], &manifest, "").is("denied", "").says("init");
    let executor = format!("executor: '{{{} {}}}'", SECURE.replace('\n', ""), cpu("500m"));
    let settings = config_map("argo", "workflow-controller-configmap", &executor);
    check(&[quota("requests.cpu: 2"), restricted(), settings.clone()], &manifest, "").is("passes", "");
    check(&[quota("requests.cpu: 1400m"), settings], &manifest, "").is("denied", "");
}

#[test]
fn each_step_must_fit_alone_with_its_arguments() {
    let manifest = |step: &str| {
        let templates = format!(
            "{{name: all, steps: [[{{name: s, template: fit, arguments: {{parameters: [{{name: gpus, value: '{{{{item}}}}'}}]}}, {step}}}]]}},
            {{name: fit, inputs: {{parameters: [{{name: gpus}}]}}, container: {{image: i}},
            podSpecPatch: '{{containers: [{{name: main, resources: {{limits: {{nvidia.com/gpu: {{{{inputs.parameters.gpus}}}}}}}}}}]}}'}}"
        );
        workflow("Workflow", &format!("entrypoint: all, templates: [{templates}]"))
    };
    check(&nodes(1, &[]), &manifest("withItems: [4, 4, 3]"), "").is("passes", "").wants(2);
    check(&nodes(1, &[]), &manifest("withItems: [4, 5]"), "").is("unschedulable", "");
    check(&nodes(1, &[]), &manifest("withItems: [5], when: 'gpu == cpu'"), "").is("passes", "");
    check(&nodes(1, &[]), &manifest("withItems: [5], when: 'gpu == gpu'"), "").is("unschedulable", "");
    let by_chance =
        |gpus: u32| manifest(&format!("withItems: [{gpus}], {}", "when: '{{steps.a.outputs.result}} == x'"));
    check(&nodes(1, &[]), &by_chance(4), "").is("passes", "");
    check(&nodes(1, &[]), &by_chance(5), "").is("unknown", "");
    check(&nodes(1, &[]), &manifest("withParam: '{{steps.a.outputs.result}}'"), "")
        .is("unknown", "")
        .says("only in the run");
}

#[test]
fn a_step_needs_the_secrets_of_its_artifacts() {
    let artifact =
        "inputs: {artifacts: [{name: d, path: /d, s3: {key: d, accessKeySecret: {name: bucket, key: id}}}]},";
    let manifest = workflow("Workflow", &one_step("").replace("container:", &format!("{artifact} container:")));
    let secret = |name: &str| object("v1", "Secret", name, "", "data: {id: AAAA},");
    check(&nodes(1, &[&secret("bucket")]), &manifest, "").is("passes", "");
    check(&nodes(1, &[&secret("other")]), &manifest, "").is("fails-on-node", "").says("config-missing");
}

#[test]
fn a_workflows_template_is_looked_up() {
    let (template, by_reference) =
        (workflow("WorkflowTemplate", &one_step(&gpus(5))), "workflowTemplateRef: {name: w}");
    let cron = workflow("CronWorkflow", &format!("schedules: ['0 0 * * *'], workflowSpec: {{{by_reference}}}"));
    for manifest in [workflow("Workflow", by_reference), cron] {
        check(&nodes(1, &[&template]), &manifest, "").is("unschedulable", "");
        check(&nodes(1, &[&template.replace("name: w", "name: x")]), &manifest, "").is("denied", "").says("not found");
        check(&nodes(1, &[]), &manifest, "").is("unknown", "");
    }
    let looping = "entrypoint: a, templates: [{name: a, steps: [[{name: s, template: a}, {name: t, template: b}]]}]";
    check(&nodes(1, &[]), &workflow("Workflow", looping), "").is("denied", "").says("template name 'b' undefined");
    let undeclared = workflow("Workflow", &one_step("args: ['{{inputs.parameters.x}}'],"));
    check(&nodes(1, &[]), &undeclared, "").is("denied", "").says("failed to resolve");
}

#[test]
fn a_tasks_steps_share_one_pod() {
    let step = "{image: i, computeResources: {requests: {cpu: '$(params.cpus)'}}}";
    let task = tekton("Task", &format!("params: [{{name: cpus, default: '2'}}], steps: [{step}, {step}]"));
    let cluster = nodes(1, &[&task]);
    check(&cluster, &tekton("TaskRun", "taskRef: {name: t}"), "").is("passes", "");
    check(&cluster, &tekton("TaskRun", "taskRef: {name: t}, params: [{name: cpus, value: '3'}]"), "")
        .is("unschedulable", "");
    check(&cluster, &tekton("TaskRun", "taskRef: {name: other}"), "").is("denied", "").says("not found");
    check(&cluster, &tekton("TaskRun", "taskRef: {resolver: git}"), "").is("unknown", "");
    let pipeline = |cpus: &str| {
        let matrix = format!("matrix: {{params: [{{name: cpus, value: [{cpus}]}}]}}");
        tekton("PipelineRun", &format!("pipelineSpec: {{tasks: [{{name: a, taskRef: {{name: t}}, {matrix}}}]}}"))
    };
    check(&cluster, &pipeline("'2', '2'"), "").is("passes", "");
    check(&cluster, &pipeline("'2', '3'"), "").is("unschedulable", "");
}

#[test]
fn tektons_own_containers_are_secure_only_by_a_flag() {
    let run =
        |step: &str| tekton("TaskRun", &format!("taskSpec: {{steps: [{{{SECURE} image: i, script: ls, {step}}}]}}"));
    check(&[restricted()], &run(""), "").is("denied", "").says("place-scripts");
    let flags = config_map("tekton-pipelines", "feature-flags", "set-security-context: 'true'");
    check(&[restricted(), flags], &run(""), "").is("passes", "");
    check(&nodes(1, &[]), &run("command: [sh]"), "").is("denied", "").says("script cannot be used with command");
}

#[test]
fn sparks_memory_includes_its_overhead() {
    // The driver takes 1024 + 384 MiB, and each executor 10240 + 1024, or 10240 + 4096 for Python.
    let executors = "instances: 2, memory: 10g";
    check(&[quota("requests.memory: 23936Mi")], &spark("", executors), "").is("passes", "").wants(3);
    check(&[quota("requests.memory: 23935Mi")], &spark("", executors), "").is("denied", "");
    check(&[quota("requests.memory: 30105Mi")], &spark("type: Python,", executors), "").is("passes", "");
    check(&[quota("requests.memory: 30104Mi")], &spark("type: Python,", executors), "").is("denied", "");
    check(&nodes(1, &[]), &spark("", "memory: 1.5g"), "").is("denied", "").says("cannot read the size");
    check(&nodes(1, &[]), &spark("", "instances: 1, gpu: {name: nvidia.com/gpu, quantity: 5}"), "")
        .is("unschedulable", "");
    let dynamic = spark("dynamicAllocation: {enabled: true, minExecutors: 2, initialExecutors: 9},", "");
    check(&nodes(1, &[]), &dynamic, "").is("passes", "").says("wait for their turn");
}

#[test]
fn sparks_driver_must_be_allowed_to_create_pods() {
    let binding = |account: &str| {
        let fields = format!(
            "roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}},
            subjects: [{{kind: ServiceAccount, name: {account}, namespace: default}}],"
        );
        ["RoleBinding", "ClusterRoleBinding"].map(|kind| object("rbac.authorization.k8s.io/v1", kind, "b", "", &fields))
    };
    check(&binding("spark"), &spark("", ""), "").is("passes", "");
    check(&binding("other"), &spark("", ""), "").is("denied", "").says("rbac-forbidden");
}
