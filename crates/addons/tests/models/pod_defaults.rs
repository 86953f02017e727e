//! Kubeflow's PodDefaults.

use podfate_admission::request::review::Review;

use super::*;

fn preset(name: &str, fields: &str) -> String {
    format!(
        "{{apiVersion: kubeflow.org/v1alpha1, kind: PodDefault, metadata: {{name: {name}, namespace: shop, resourceVersion: '7'}},
        spec: {{selector: {{matchLabels: {{app: web}}}}, {fields}}}}}"
    )
}

#[test]
fn a_selected_pod_gets_every_part() {
    let fields = "labels: {class: b}, env: [{name: A, value: '1'}], volumes: [{name: v, emptyDir: {}}], args: [x],
        volumeMounts: [{name: v, mountPath: /v}], tolerations: [{key: k, operator: Exists}], sidecars: [{name: s, image: s}]";
    let trace = admit_pod(&[&preset("a", fields), &preset("b", "env: [{name: A, value: '1'}], args: [z]")]);
    assert!(passes(&trace), "{}", refusal(&trace));
    let (pod, containers) = (&trace.object, &trace.object["spec"]["containers"]);
    assert_eq!(pod.labels()["class"], "b");
    assert_eq!(pod.annotations()["poddefault.admission.kubeflow.org/poddefault-b"], "7");
    assert_eq!((&containers[1]["env"], &containers[1]["args"]), (&object("[{name: A, value: '1'}]"), &object("[x]")));
    assert_eq!(containers[0]["volumeMounts"][0]["mountPath"], "/v");
    assert_eq!((containers[2]["name"].str(), containers[2].has("env")), ("s", false));
    assert!(pod["spec"]["tolerations"].items().iter().any(|toleration| toleration["key"] == "k"));
}

#[test]
fn other_pods_are_left_alone() {
    let cluster = cluster(&[&preset("a", "labels: {class: b}")]);
    let excluded = "annotations: {poddefault.admission.kubeflow.org/exclude: 'true'}, labels:";
    for pod in [POD.replace("app: web", "app: db"), POD.replace("shop", "other"), POD.replace("labels:", excluded)] {
        assert!(!create(&cluster, &pod).object.labels().has("class"), "{pod}");
    }
}

#[test]
fn a_conflict_refuses_the_pod_though_the_webhook_fails_open() {
    let webhook = configuration("Mutating", "admission-webhook-deployment.kubeflow.org", "pods");
    let trace = admit_pod(&[&webhook, &preset("a", "labels: {app: db}")]);
    let message = "admission webhook \"admission-webhook-deployment.kubeflow.org\" denied the request: conflict occurred while \
        applying poddefaults: a on pod: web err: merging has conflict on app: \n\"db\"\ndoes not match\n\"web\"\n in pod";
    assert_eq!((trace.code(), refusal(&trace)), (400, message));
    assert_eq!(findings(&trace, Id::WebhookDenied)[0].place.path.as_str(), "/metadata/labels/app");
}

#[test]
fn mounts_conflict_by_name_or_path_but_not_by_spelling() {
    let with = |mount: &str| {
        let first = preset("a", "volumes: [{name: v, emptyDir: {}}], volumeMounts: [{name: v, mountPath: /v}]");
        admit_pod(&[&first, &preset("b", &format!("volumeMounts: [{mount}]"))])
    };
    assert!(refusal(&with("{name: v, mountPath: /w}")).contains("volume mounts for b has a conflict on v:"));
    assert!(refusal(&with("{name: w, mountPath: /v}")).contains("conflict on mount path /v:"));
    assert!(passes(&with("{name: v, mountPath: /v, readOnly: false}")));
}

#[test]
fn a_webhook_that_only_sounds_like_it_is_unknown() {
    let trace = admit_pod(&[
        &configuration("Mutating", "pod-defaults.example.org", "pods"),
        &preset("a", "labels: {class: b}"),
    ]);
    assert!(trace.has_gap && !trace.object.labels().has("class"));
}

#[test]
fn a_value_of_the_wrong_type_is_a_defect() {
    assert_eq!(defect(&[&preset("a", "env: [{name: A, value: 1}]")]).0, "/spec/env/0/value");
}

#[test]
fn a_second_call_changes_nothing() {
    let fields = "sidecars: [{name: s, image: s}], initContainers: [{name: i, image: i}], env: [{name: A, value: '1'}],
        envFrom: [{configMapRef: {name: m}}]";
    let cluster = cluster(&[&preset("a", fields)]);
    let mut request = object("{uid: u, operation: CREATE, namespace: shop, kind: {version: v1, kind: Pod}}");
    request.set("object", create(&cluster, POD).object);
    let (trace, edits) = Review::new(request).unwrap().mutate(&cluster);
    assert_eq!((refusal(&trace), edits.len()), ("", 0));
    assert!(refusal(&create(&cluster, &POD.replace("name: log", "name: s"))).contains("has a conflict on s"));
}
