//! What needs a feature gate or a newer version than the cluster is taken to have.

use crate::support::{Desk, Ran, deployment, findings, pod};

const TO_ZERO: &str = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {minReplicas: 0, \
    maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, \
    metrics: [{type: External, external: {metric: {name: q}, target: {type: Value, value: 1}}}]}}";
const WITH_MODEL: &str = "{volumes: [{name: a, emptyDir: {}}, {name: model, image: {reference: model}}], \
    containers: [{name: app, image: i, volumeMounts: [{name: model, mountPath: /model}]}]}";
const SNAPSHOT: &str = "{apiVersion: podfate/v1, kind: Snapshot, formatVersion: 1, serverVersion: v1.33.0, objects: 0}\n# end of snapshot\n";

fn check(input: &str, flags: &str) -> Ran {
    Desk::with(&[("snapshot.yaml", SNAPSHOT)]).pipe(input, &format!("check - {flags}"))
}

#[test]
fn a_refused_value_names_the_flags_with_which_it_passes() {
    let compared = pod("a", "tolerations: [{key: a, operator: Gt, value: '1'}],", "");
    for (input, flags) in [
        (TO_ZERO, "--feature-gates HPAScaleToZero=true"),
        (&compared, "--kube-version 1.35 --feature-gates TaintTolerationComparisonOperators=true"),
    ] {
        check(input, "").exits(1).says(&format!("pass {flags}."));
        check(input, flags).exits(0);
        check(input, "--cluster snapshot.yaml").exits(1).never_says("--feature-gates");
    }
    check(&TO_ZERO.replace("minReplicas: 0", "minReplicas: -1"), "").exits(1).never_says("If the cluster has");
}

#[test]
fn a_field_that_is_dropped_in_silence_is_one_warning() {
    let input = deployment("a", 1, WITH_MODEL);
    assert_eq!(findings(&check(&input, "-o json").exits(0).result()), ["warning field-dropped kube-apiserver"]);
    let dropped = "spec.template.spec.volumes[1] is dropped in silence, since the feature gate ImageVolume is off";
    check(&input, "").says(dropped).says("pass --feature-gates ImageVolume=true.");
    check(&input, "--cluster snapshot.yaml").says(dropped).never_says("--feature-gates");
    check(&input, "--feature-gates ImageVolume=true").exits(0).never_says("warning");
    check(&pod("a", "hostUsers: true,", ""), "--kube-version 1.30").exits(0).never_says("warning");
    check(&pod("a", "hostUsers: false,", ""), "--kube-version 1.30").says("UserNamespacesSupport=true");
}

#[test]
fn what_is_too_new_names_the_version_unless_a_server_has_told_its_own() {
    let template = "{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: a}, spec: {}}";
    for input in [template, &pod("a", "hostnameOverride: a,", "")] {
        check(input, "--kube-version 1.33").exits(1).says("Kubernetes 1.34 or later, pass its --kube-version.");
        check(input, "--cluster snapshot.yaml").exits(1).never_says("--kube-version");
    }
}
