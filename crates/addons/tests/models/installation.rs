//! Where Gatekeeper runs, what it leaves alone, and its inventory.

use super::*;

fn config(spec: &str) -> String {
    format!(
        "{{apiVersion: config.gatekeeper.sh/v1alpha1, kind: Config, metadata: {{name: config, namespace: gatekeeper-system}}, spec: {{{spec}}}}}"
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
    let partial = admit("sync: {syncOnly: [{version: v1, kind: Service}]}");
    assert_eq!(refusal(&partial), format!("{DENIED}[c] near"));
    assert!(findings(&partial, Id::PolicyBroken)[0].message.contains("sees no Namespace"));
    assert!(passes(&admit(
        "sync: {syncOnly: [{version: v1, kind: Service}]}, match: [{excludedNamespaces: [shop], processes: [sync]}]"
    )));
}

#[test]
fn only_the_config_in_its_own_namespace_counts() {
    let is_exempt = |home: &str, place: &str| {
        let webhook =
            configuration("Validating", "validation.gatekeeper.sh", "pods").replace("gatekeeper-system", home);
        let config =
            config("match: [{excludedNamespaces: [shop], processes: ['*']}]").replace("gatekeeper-system", place);
        passes(&admit_pod(&[&always(), &constraint("c", ""), &webhook, &config]))
    };
    assert_eq!([is_exempt("policy", "policy"), is_exempt("policy", "gatekeeper-system")], [true, false]);
}

#[test]
fn a_kind_that_was_not_given_whole_is_a_gap_once_it_is_read() {
    for read in [
        r#"not data.inventory.namespace.shop.v1.Service.web"#,
        r#"data.inventory.namespace[_][_].Service[_]"#,
        r#"data.inventory.cluster[version].Node[name]"#,
        r#"data.inventory[_][_]; false"#,
        r#"all := data.inventory; count(all) > 9"#,
        r#"count([x | x := data.inventory.cluster.v1.Node[_]]) > 9"#,
    ] {
        let admit = |app: &str, spec: &str| {
            let rule = format!(
                "violation[{{\"msg\": \"no\"}}] {{ input.review.object.metadata.labels.app == \"{app}\"; {read} }}"
            );
            admit_pod(&[&template(&rule), &constraint("c", spec)])
        };
        let reached = admit("web", "");
        assert!(reached.has_gap && reached.refusal.is_none(), "{read}");
        assert!(passes(&admit("db", "")) && passes(&admit("web", "enforcementAction: dryrun")), "{read}");
    }
}

#[test]
fn its_webhook_is_unknown_while_a_template_lacks_its_constraints() {
    let (webhook, shop) = (configuration("Validating", "validation.gatekeeper.sh", "pods"), namespace("shop", ""));
    let objects = [&*webhook, &always(), &shop];
    assert!(findings(&admit_pod(&objects), Id::PolicyNotEvaluated)[0].message.ends_with("were not given: Rule"));
    assert!(passes(&create(&cluster_with(Settings { complete: true, ..Settings::default() }, &[], &objects), POD)));
    assert!(passes(&admit_pod(&[&webhook, &always(), &constraint("c", "match: {name: other}")])));
}

#[test]
fn the_generated_policy_enforces_what_is_scoped_to_it() {
    let cel = |more: &str| {
        let source = format!("{{{more} validations: [{{expression: 'false', message: never}}]}}");
        template_of(&format!("code: [{{engine: K8sNativeValidation, source: {source}}}]"), "null")
    };
    let scoped = |action: &str, points: &str| {
        let actions = format!("[{{action: {action}, enforcementPoints: [{points}]}}]");
        constraint("c", &format!("enforcementAction: scoped, scopedEnforcementActions: {actions}"))
    };
    let (denying, names) = (scoped("deny", "{name: vap.k8s.io}"), "'gatekeeper-rule' with binding 'gatekeeper-rule-c'");
    let denied = admit_pod(&[&cel(""), &denying]);
    let message = format!("pods \"web\" is forbidden: ValidatingAdmissionPolicy {names} denied request: never");
    assert_eq!((denied.code(), refusal(&denied)), (422, &*message));
    let warned = admit_pod(&[&cel(""), &scoped("warn", "{name: vap.k8s.io}")]);
    assert_eq!(warned.warnings, [format!("Validation failed for ValidatingAdmissionPolicy {names}: never")]);
    assert_eq!(findings(&admit_pod(&[&cel(""), &scoped("deny", "{name: '*'}")]), Id::Gatekeeper).len(), 1);

    let binding = "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: b},
        spec: {policyName: gatekeeper-rule, paramRef: {name: c, parameterNotFoundAction: Allow}, validationActions: [Deny]}}";
    let elsewhere = configuration("Validating", "validation.gatekeeper.sh", "services");
    let exempting = config("match: [{excludedNamespaces: [shop], processes: [webhook]}]");
    for other in [binding, &elsewhere, &exempting] {
        assert!(passes(&admit_pod(&[&cel(""), &denying, other])), "{other}");
    }
    assert!(passes(&admit_pod(&[&cel("generateVAP: false,"), &denying])) && passes(&admit_pod(&[&always(), &denying])));
}
