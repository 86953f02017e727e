//! Where Gatekeeper runs, what it leaves alone, and its inventory.

use super::*;

fn config(spec: &str) -> String {
    format!(
        "{{apiVersion: config.gatekeeper.sh/v1alpha1, kind: Config, metadata: {{name: config, namespace: g}}, spec: {{{spec}}}}}"
    )
}

#[test]
fn its_configuration_decides_what_it_sees() {
    let sees = |resource| {
        !passes(&admit_pod(&[
            &always(),
            &constraint("c", ""),
            &configuration("Validating", "validation.gatekeeper.sh", resource),
        ]))
    };
    assert_eq!([sees("pods"), sees("services")], [true, false]);
}

#[test]
fn its_webhook_without_any_policy_is_unknown_unless_there_is_none() {
    let webhook = configuration("Validating", "validation.gatekeeper.sh", "pods");
    assert!(admit_pod(&[&webhook]).has_gap);
    let complete = Settings { complete: true, ..Settings::default() };
    assert!(passes(&create(&cluster_with(complete, &[], &[&webhook, &namespace("shop", "")]), POD)));
}

#[test]
fn namespaces_are_exempt_by_label_and_by_config() {
    let is_exempt = |extra: String| passes(&admit_pod(&[&always(), &constraint("c", ""), &extra]));
    assert!(is_exempt(namespace("shop", "admission.gatekeeper.sh/ignore: always")));
    assert!(is_exempt(config("match: [{excludedNamespaces: ['sh*'], processes: [webhook]}]")));
    assert!(!is_exempt(config("match: [{excludedNamespaces: [shop], processes: [audit, mutation-webhook]}]")));
}

#[test]
fn only_the_namespaces_in_its_flags_may_take_the_ignore_label() {
    let webhook = configuration("Validating", "check-ignore-label.gatekeeper.sh", "namespaces");
    let deployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: gatekeeper-controller-manager, namespace:
        gatekeeper-system}, spec: {template: {spec: {containers: [{name: m, args: [--exempt-namespace-prefix=ops-]}]}}}}";
    let labelled = |name| namespace(name, "admission.gatekeeper.sh/ignore: always");
    let (whole, partial) = (cluster(&[&webhook, deployment]), cluster(&[&webhook]));
    assert!(passes(&create(&whole, &labelled("ops-a"))) && passes(&create(&partial, &namespace("a", ""))));
    assert!(refusal(&create(&whole, &labelled("a"))).ends_with("can have the admission.gatekeeper.sh/ignore label"));
    assert!(create(&partial, &labelled("a")).has_gap);
}

#[test]
fn the_inventory_holds_what_is_replicated() {
    let template = template(
        r#"violation[{"msg": name}] { data.inventory.namespace[input.review.namespace].v1.Service[name] }
        violation[{"msg": "built in"}] { data.inventory.cluster.v1.Namespace["kube-system"] }"#,
    );
    let service =
        |name, home| format!("{{apiVersion: v1, kind: Service, metadata: {{name: {name}, namespace: {home}}}}}");
    let admit = |spec| {
        admit_pod(&[&template, &constraint("c", ""), &service("near", "shop"), &service("far", "other"), &config(spec)])
    };
    let unsaid = admit("");
    assert_eq!(refusal(&unsaid), format!("{DENIED}[c] built in\n[c] near"));
    assert!(findings(&unsaid, Id::Assumed).iter().any(|finding| finding.message.contains("holds each Service")));
    let partial = admit("sync: {syncOnly: [{version: v1, kind: Service}]}");
    assert_eq!(refusal(&partial), format!("{DENIED}[c] near"));
    assert!(findings(&partial, Id::PolicyBroken)[0].message.contains("sees no Namespace"));
    assert!(passes(&admit(
        "sync: {syncOnly: [{version: v1, kind: Service}]}, match: [{excludedNamespaces: [shop], processes: [sync]}]"
    )));
}
