//! What an operator fills in is a gap for the policies that read it, and for nothing else.

use podfate_data::map;

use crate::mock::webhook;
use crate::products::{config_map, object};
use crate::room::check;
use crate::support::{configuration, pod};

const WHY: &str = "that the operator fills in";

fn task_run() -> String {
    object("tekton.dev/v1", "TaskRun", "t", "", "spec: {taskSpec: {steps: [{name: a, image: corp.example/i}]}},")
}

fn workflow() -> String {
    let spec = "spec: {entrypoint: a, templates: [{name: a, container: {image: corp.example/i}}]},";
    object("argoproj.io/v1alpha1", "Workflow", "w", "", spec)
}

fn operator(name: &str, arguments: &str) -> String {
    let pod = format!(
        "{{metadata: {{labels: {{a: b}}}}, spec: {{containers: [{{name: c, image: i, args: [{arguments}]}}]}}}}"
    );
    let spec = format!("spec: {{selector: {{matchLabels: {{a: b}}}}, template: {pod}}},");
    object("apps/v1", "Deployment", name, "namespace: system,", &spec)
}

fn cel(test: &str) -> String {
    let (version, kind) = ("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy");
    let rules = "{apiGroups: [''], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}";
    let expression = format!("(object.spec.containers + object.spec.?initContainers.orValue([])).all(c, {test})");
    let spec = format!(
        "spec: {{matchConstraints: {{resourceRules: [{rules}]}}, validations: [{{expression: \"{expression}\"}}]}},"
    );
    let binding =
        object(version, &format!("{kind}Binding"), "p", "", "spec: {policyName: p, validationActions: [Deny]},");
    format!("{}\n---\n{binding}", object(version, kind, "p", "", &spec))
}

fn rego(test: &str) -> String {
    let each = |list: &str| format!("all_of[c] {{ c := input.review.object.spec.{list}[_] }}");
    let rule = format!("violation[{{\"msg\": c.name}}] {{ c := all_of[_]; {test} }}");
    let source =
        podfate_data::Value::from(format!("package rule\n{}\n{}\n{rule}", each("containers"), each("initContainers")));
    let spec = format!(
        "spec: {{crd: {{spec: {{names: {{kind: Rule}}}}}}, targets: [{{target: admission.k8s.gatekeeper.sh, rego: {source}}}]}},"
    );
    let constraint = object("constraints.gatekeeper.sh/v1beta1", "Rule", "p", "", "spec: {},");
    format!("{}\n---\n{constraint}", object("templates.gatekeeper.sh/v1", "ConstraintTemplate", "rule", "", &spec))
}

fn kyverno(validate: &str) -> String {
    let rule = format!("{{name: r, match: {{any: [{{resources: {{kinds: [Pod]}}}}]}}, validate: {{{validate}}}}}");
    object(
        "kyverno.io/v1",
        "ClusterPolicy",
        "p",
        "",
        &format!("spec: {{validationFailureAction: Enforce, rules: [{rule}]}},"),
    )
}

fn denying(key: &str, operator: &str, value: &str) -> String {
    kyverno(&format!(
        "deny: {{conditions: {{any: [{{key: \"{{{{ {key} }}}}\", operator: {operator}, value: {value}}}]}}}}"
    ))
}

#[test]
fn an_image_is_unknown_until_the_operators_flag_names_it() {
    let controller =
        |registry: &str| operator("tekton-pipelines-controller", &format!("-entrypoint-image, {registry}/e"));
    for policy in [
        cel("c.image.startsWith('corp.example/')"),
        rego("not startswith(c.image, \"corp.example/\")"),
        kyverno("pattern: {spec: {initContainers: [{image: 'corp.example/*'}]}}"),
        denying("images.initContainers.*.registry", "AnyNotIn", "[corp.example]"),
    ] {
        println!("{policy}");
        check(std::slice::from_ref(&policy), &task_run(), "").is("unknown", "").says(WHY).lacks("snapshot");
        check(&[policy.clone(), controller("corp.example")], &task_run(), "").is("passes", "");
        check(&[policy, controller("other.example")], &task_run(), "").is("denied", "");
    }
    let settings = config_map("argo", "workflow-controller-configmap", "executor: '{image: corp.example/e}'");
    check(&[cel("c.image.startsWith('corp.example/')"), settings], &workflow(), "").is("passes", "");
    check(&[cel("c.image.startsWith('corp.example/')")], &workflow(), "--assume-pass p").is("passes", "");
    check(&[cel("c.image.startsWith('other.example/')")], &workflow(), "").is("denied", "");
}

#[test]
fn the_users_own_image_is_refused_beside_one_that_is_not_known() {
    let only = "{image: 'other.example/*'}";
    let each = |list: &str| format!("{{list: request.object.spec.{list}, pattern: {only}}}");
    for policy in [
        rego("not startswith(c.image, \"other.example/\")"),
        kyverno(&format!("pattern: {{spec: {{'=(initContainers)': [{only}], containers: [{only}]}}}}")),
        kyverno(&format!("foreach: [{}, {}]", each("initContainers"), each("containers"))),
    ] {
        println!("{policy}");
        check(std::slice::from_ref(&policy), &workflow(), "").is("denied", "");
        check(&[policy.replace("other.example", "corp.example")], &workflow(), "").is("unknown", "").says(WHY);
    }
    let by_image = "pattern: {spec: {containers: [{'(image)': 'other.example/*', name: other}]}}";
    check(&[kyverno(by_image)], &workflow(), "").is("unknown", "").says(WHY);
}

#[test]
fn a_real_webhooks_refusal_counts_only_without_stand_ins() {
    let url = webhook(|_| map! { "allowed" => false, "status" => map! { "message" => "an unsigned image" } });
    let (cluster, flags) = ([configuration("Validating", "")], format!("--webhook-url hook.example={url}"));
    check(&cluster, &workflow(), &flags).is("unknown", "").says("an unsigned image");
    check(&cluster, &pod("a", "", ""), &flags).is("denied", "");
}

#[test]
fn a_working_folder_may_begin_with_a_variable() {
    let run = |folder: &str| {
        let task = format!("{{workspaces: [{{name: w}}], steps: [{{name: a, image: i, workingDir: '{folder}'}}]}}");
        let spec = format!("spec: {{workspaces: [{{name: w, emptyDir: {{}}}}], taskSpec: {task}}},");
        object("tekton.dev/v1", "TaskRun", "t", "", &spec)
    };
    let policy = [cel("c.name != 'step-a' || c.workingDir == '/workspace/w/src'")];
    check(&policy, &run("$(workspaces.w.path)/src"), "").is("passes", "");
    check(&policy, &run("$(credentials.path)"), "").is("unknown", "").says(WHY);
}

#[test]
fn only_a_policy_that_reads_added_words_or_variables_is_unknown() {
    for policy in [
        cel("c.?env.orValue([]).all(e, e.name != 'ARGO_TEMPLATE')"),
        cel("!has(c.command) || c.command[0] != 'argoexec'"),
        rego("count(c.args) > 5"),
        denying("request.object.spec.containers[0].command[1] || ''", "Equals", "wait"),
        rego(r#"contains(json.marshal(c), "ARGO_TEMPLATE")"#),
        rego("c.env[_].name == \"ARGO_TEMPLATE\""),
        denying("request.object.spec.containers[].env[?name=='ARGO_TEMPLATE'][] | length(@)", "GreaterThan", "0"),
    ] {
        println!("{policy}");
        check(&[policy], &workflow(), "").is("unknown", "").says(WHY);
    }
    for policy in [
        cel("!c.?securityContext.?privileged.orValue(false)"),
        cel("c.?env.orValue([]).all(e, !has(e.valueFrom))"),
        cel("!(c.image in object.spec.containers.map(o, o.name).filter(n, n == 'none'))"),
        rego("c.securityContext.privileged"),
        rego("not startswith(c.image, \"exempt.example/\"); c.securityContext.privileged"),
        denying("to_string(request.namespace)", "Equals", "other"),
        rego(
            r#"image := object.get(c, "image", ""); startswith(image, object.get(input.parameters, "exempt", [])[_])"#,
        ),
        kyverno("pattern: {spec: {containers: [{name: '?*', '=(securityContext)': {'=(privileged)': false}}]}}"),
        denying("request.object.spec.containers[?name=='other'] | length(@)", "GreaterThan", "0"),
    ] {
        println!("{policy}");
        check(&[policy], &workflow(), "").is("passes", "");
    }
    check(&[rego("not c.resources.limits")], &workflow(), "").is("denied", "");
}

#[test]
fn what_only_a_server_fills_in_is_unknown() {
    let pod = crate::support::pod("p", "", "");
    for policy in [
        rego(r#"input.review.object.metadata.managedFields[_].manager == "kubectl""#),
        rego("not input.review.object.metadata.managedFields"),
        // The pod's later update has an old object.
        rego("input.review.oldObject.metadata.managedFields"),
        rego(r#"input.review.userInfo.uid == "1""#),
        denying("request.object.metadata.managedFields[0].manager || ''", "Equals", "kubectl"),
        denying("request.userInfo.uid || ''", "Equals", "one"),
        kyverno("pattern: {metadata: {'=(managedFields)': [{manager: helm}]}}"),
    ] {
        println!("{policy}");
        check(&[policy], &pod, "").is("unknown", "").says("which only a server fills in");
    }
    for policy in [
        rego(r#"c.name == "other"; input.review.userInfo.uid == "1""#),
        rego(r#"input.review.userInfo.username == "uid""#),
        denying("request.userInfo.username", "Equals", "other"),
    ] {
        println!("{policy}");
        check(&[policy], &pod, "").is("passes", "");
    }
}

#[test]
fn only_a_controllers_extra_is_unknown() {
    let deployment = crate::support::deployment("d", 1, "{containers: [{name: c, image: i}]}");
    for policy in [
        rego(r#"input.review.userInfo.extra.scopes[_] == "one""#),
        rego(r#"object.get(input.review.userInfo, ["extra", "scopes"], []) == ["one"]"#),
        denying("request.userInfo.extra.scopes[0] || ''", "Equals", "one"),
    ] {
        println!("{policy}");
        let cluster = [policy];
        check(&cluster, &deployment, "").is("unknown", "").says("extra, which only a server fills in");
        check(&cluster, &pod("p", "", ""), "").is("passes", "");
    }
}

#[test]
fn the_names_of_common_variables_are_known() {
    let template = "template: {spec: {containers: [{name: pytorch, image: i}]}}";
    let torch = object(
        "kubeflow.org/v1",
        "PyTorchJob",
        "j",
        "",
        &format!("spec: {{pytorchReplicaSpecs: {{Master: {{{template}}}}}}},"),
    );
    let ray = object("ray.io/v1", "RayCluster", "r", "", &format!("spec: {{headGroupSpec: {{{template}}}}},"));
    for (manifest, name) in [(torch, "WORLD_SIZE"), (ray, "RAY_NODE_TYPE_NAME")] {
        let each = |test: &str| [cel(&format!("c.env.all(e, {test})"))];
        check(&each("e.name != 'NVIDIA_VISIBLE_DEVICES'"), &manifest, "").is("passes", "");
        check(&each(&format!("e.name != '{name}'")), &manifest, "").is("denied", "");
        check(&each("e.value != 'all'"), &manifest, "").is("unknown", "").says(WHY);
    }
}

#[test]
fn an_operator_that_is_set_otherwise_is_a_gap() {
    let argo = |arguments: &str| [operator("argo-workflow-controller", arguments)];
    check(&argo("--namespaced"), &workflow(), "").is("unknown", "").says("does not watch the namespace default");
    check(&argo("--namespaced"), &workflow(), "--assume-pass argo-workflow-controller").is("passes", "");
    check(&argo("--namespaced, --managed-namespace, default"), &workflow(), "").is("passes", "");

    let spec = "spec: {pytorchReplicaSpecs: {Master: {template: {spec: {containers: [{name: pytorch, image: i}]}}}}},";
    let job = object("kubeflow.org/v1", "PyTorchJob", "j", "", spec);
    check(&[operator("training-operator", "--namespace=default")], &job, "").is("passes", "");
    check(&[operator("training-operator", "--gang-scheduler-name=volcano")], &job, "")
        .is("unknown", "")
        .says("gang-scheduler-name");

    let flags = config_map("tekton-pipelines", "feature-flags", "enforce-nonfalsifiability: spire");
    check(&[flags], &task_run(), "").is("unknown", "").says("enforce-nonfalsifiability");
}

#[test]
fn an_operators_gates_and_variables_are_a_gap_where_they_change_its_pods() {
    let head = "headGroupSpec: {rayStartParams: {}, template: {spec: {containers: [{name: ray, image: i}]}}}";
    let ray = object("ray.io/v1", "RayCluster", "r", "", &format!("spec: {{{head}}},"));
    let kuberay = operator("kuberay-operator", "'--feature-gates=RayCronJob=false,RayMultiHostIndexing=false'");
    let injecting = |value: &str| {
        let variable = format!("env: [{{name: ENABLE_INIT_CONTAINER_INJECTION, value: '{value}'}}], args:");
        check(&[kuberay.replace("args:", &variable)], &ray, "")
    };
    injecting("true").is("passes", "");
    injecting("false").is("unknown", "").says("ENABLE_INIT_CONTAINER_INJECTION");

    let spec = "spec: {image: spark, driver: {serviceAccount: spark}, executor: {}},";
    let spark = object("sparkoperator.k8s.io/v1beta2", "SparkApplication", "s", "", spec);
    let gated = |gates: &str| [operator("spark-operator-controller", &format!("'--feature-gates={gates}'"))];
    check(&gated("PartialRestart=true,LoadSparkDefaults=false"), &spark, "").is("passes", "");
    check(&gated("LoadSparkDefaults=true"), &spark, "").is("unknown", "").says("LoadSparkDefaults");
}
