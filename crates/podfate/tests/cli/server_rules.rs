//! What a server's configuration, its order of rules, a conversion webhook or the sender's credentials decide.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::{CertificateParams, KeyPair, PKCS_ECDSA_P256_SHA256, PKCS_ED25519};

use crate::support::{Desk, Ran, deployment, pod};

fn check(cluster: &[&str], manifest: &str, flags: &str) -> Ran {
    let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: default}}";
    let desk = Desk::with(&[("c.yaml", &[&[namespace], cluster].concat().join("\n---\n"))]);
    desk.pipe(manifest, &format!("check - --cluster c.yaml {flags}"))
}

fn first_request(ran: &Ran) -> podfate_data::Value {
    ran.result()["requests"][0].clone()
}

fn configured(plugin: &str, part: &str, cluster: &[&str], manifest: &str, flags: &str) -> Ran {
    let file = format!(
        "{{apiVersion: apiserver.config.k8s.io/v1, kind: AdmissionConfiguration, plugins: [{{name: {plugin}, path: p.yaml}}]}}"
    );
    let desk = Desk::with(&[("a.yaml", &file), ("p.yaml", part)]);
    let file = desk.path().join("a.yaml");
    check(cluster, manifest, &format!("--admission-control-config-file {} {flags}", file.display()))
}

const ACCOUNT: &str = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: default}}";

#[test]
fn a_limited_resource_or_scope_needs_a_quota() {
    let part = "limitedResources: [{resource: pods, matchContains: [requests.nvidia.com/],
        matchScopes: [{scopeName: PriorityClass, operator: In, values: [system-node-critical]}]}]";
    let quota = |spec: &str| {
        format!("{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: q, namespace: default}}, spec: {{{spec}}}}}")
    };
    let run =
        |cluster: &[&str], manifest: &str, flags: &str| configured("ResourceQuota", part, cluster, manifest, flags);
    let refusal = |manifest: &str| {
        first_request(&run(&[ACCOUNT], manifest, "--complete -o json").exits(1))["status"]["message"].text()
    };
    let gpu = pod("a", "", "resources: {limits: {nvidia.com/gpu: 1}},");
    let critical = pod("a", "priorityClassName: system-node-critical,", "");
    assert_eq!(refusal(&gpu), r#"pods "a" is forbidden: insufficient quota to consume: requests.nvidia.com/gpu"#);
    assert_eq!(
        refusal(&critical),
        "insufficient quota to match these scopes: [{PriorityClass In [system-node-critical]}]"
    );
    run(&[], &pod("a", "", ""), "").exits(0);
    run(&[&quota("hard: {pods: 9}")], &gpu, "").exits(1);
    run(&[], &gpu, "").exits(3).says("--assume-pass ResourceQuota");
    run(&[], &gpu, "--assume-pass ResourceQuota").exits(0);
    run(&[&quota("hard: {requests.nvidia.com/gpu: 1}")], &gpu, "").exits(0);
    run(&[&quota("hard: {pods: 9}, scopes: [PriorityClass]")], &critical, "").exits(0);
    configured("ResourceQuota", "limitedResources: pods", &[], &gpu, "").exits(2).says("a list of maps");
}

#[test]
fn the_servers_node_selectors_hold_where_a_namespace_has_none() {
    let part = "podNodeSelectorPluginConfig: {clusterDefaultNodeSelector: pool=a, default: 'pool=a,disk=ssd'}";
    let run = |selector: &str, flags: &str| {
        configured("PodNodeSelector", part, &[], &pod("a", &format!("nodeSelector: {{{selector}}},"), ""), flags)
    };
    assert_eq!(first_request(&run("disk: ssd", "-o json").exits(0))["object"]["spec"]["nodeSelector"]["pool"], "a");
    run("pool: b", "-o json").exits(1).says("conflicts with its namespace node label selector");
    run("disk: hdd", "-o json").exits(1).says("labels conflict with its namespace whitelist");
    run("pool: b", "--disable-admission-plugins PodNodeSelector").exits(0);
}

#[test]
fn the_servers_tolerations_hold_where_a_namespace_has_none() {
    let part = "{default: [{key: shared, operator: Exists, effect: NoExecute}], whitelist: [{operator: Exists, effect: NoExecute}]}";
    let run = |cluster: &[&str], manifest: &str, flags: &str| {
        configured("PodTolerationRestriction", part, cluster, manifest, &format!("-o json {flags}"))
    };
    assert!(
        first_request(&run(&[], &pod("a", "", ""), "").exits(0))["object"]["spec"]["tolerations"].mentions("shared")
    );
    let tolerant = pod("a", "tolerations: [{key: gpu, operator: Exists, effect: NoSchedule}],", "");
    run(&[], &tolerant, "").exits(1).says("conflict with its cluster whitelist");
    let open = "{apiVersion: v1, kind: Namespace, metadata: {name: open,
        annotations: {scheduler.alpha.kubernetes.io/tolerationsWhitelist: ''}}}";
    run(&[open], &tolerant, "-n open").exits(0);
}

#[test]
fn manifests_on_the_servers_disk_and_foreign_plugins_are_unknown() {
    let (plain, part) = (pod("a", "", ""), "staticManifestsDir: /etc/policies");
    configured("ValidatingAdmissionPolicy", part, &[], &plain, "").exits(3).says("/etc/policies");
    configured("ValidatingAdmissionPolicy", part, &[], &plain, "--assume-pass AdmissionConfiguration").exits(0);
    configured("ValidatingAdmissionWebhook", "kubeConfigFile: /etc/hooks", &[], &plain, "").exits(0);
    configured("vendor.example/Own", "a: b", &[], &plain, "").exits(3).says("vendor.example/Own");
    configured("ImagePolicyWebhook", "imagePolicy: {}", &[], &plain, "").exits(3).says("each image");
}

#[test]
fn limit_ranges_that_default_a_resource_differently_race() {
    let range = |name: &str, cpu: &str| {
        format!(
            "{{apiVersion: v1, kind: LimitRange, metadata: {{name: {name}, namespace: default}},
              spec: {{limits: [{{type: Container, defaultRequest: {{cpu: {cpu}}}}}]}}}}"
        )
    };
    let (a, b, plain) = (range("a", "2"), range("b", "1"), pod("a", "", ""));
    check(&[&a, &b], &plain, "").exits(3).says("default requests.cpu to 2 and 1");
    check(&[&a, &b], &plain, "--assume-pass admission-order").exits(0);
    check(&[&a, &b], &pod("a", "", "resources: {requests: {cpu: 1}},"), "").exits(0);
    check(&[&a, &range("b", "2000m")], &plain, "").exits(0);
    // Only the first by name exceeds the quota.
    let quota =
        "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: default}, spec: {hard: {cpu: 1}}}";
    check(&[&a, &b, quota], &plain, "").exits(3);
    check(&[&a, &b, quota], &plain, "--assume-pass admission-order").exits(1);
}

/// A bound policy for pods and Deployments. `spec` and `binding` are further fields.
fn policy(kind: &str, name: &str, spec: &str, binding: &str) -> String {
    let head = format!("apiVersion: admissionregistration.k8s.io/v1, metadata: {{name: {name}}}, kind: {kind}");
    let rule = "{apiGroups: ['', apps], apiVersions: [v1], operations: [CREATE], resources: [pods, deployments]}";
    format!(
        "{{{head}AdmissionPolicy, spec: {{matchConstraints: {{resourceRules: [{rule}]}}, {spec}}}}}\n---
{{{head}AdmissionPolicyBinding, spec: {{policyName: {name}, {binding}}}}}"
    )
}

fn patching(name: &str, operation: &str, spec: &str, binding: &str) -> String {
    let mutation = format!("{{patchType: JSONPatch, jsonPatch: {{expression: \"[JSONPatch{{{operation}}}]\"}}}}");
    policy("Mutating", name, &format!("reinvocationPolicy: Never, mutations: [{mutation}], {spec}"), binding)
}

#[test]
fn mutating_policies_race_only_where_their_order_shows() {
    let set = |name, value: &str| patching(name, &format!("op: 'add', path: '/spec/hostname', value: {value}"), "", "");
    let tolerate =
        |name| patching(name, &format!("op: 'add', path: '/spec/tolerations/-', value: {{'key': '{name}'}}"), "", "");
    let run =
        |cluster: &[&str], flags: &str| check(cluster, &pod("a", "", ""), &format!("--kube-version 1.36 {flags}"));
    let (one, other) = (set("one", "'x'"), set("other", "'z'"));
    run(&[&one, &other], "").exits(3).says("spec.hostname depends on the order of the mutations of one, other");
    run(&[&one, &other], "--assume-pass admission-order").exits(0);
    run(&[&one, &set("other", "'x'")], "").exits(0);
    run(&[&tolerate("one"), &tolerate("other")], "").exits(0);
    // Only an order that ends with the middle one shows it.
    run(&[&one, &other, &set("third", "'x'")], "").exits(3).says("spec.hostname depends on the order");
    // The first by name fails without the other.
    run(&[&set("before", "object.spec.hostname"), &one], "").exits(3).says("whether the request is refused");

    let params = |name| format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, namespace: default}}}}");
    let each = patching(
        "each",
        "op: 'add', path: '/spec/hostname', value: params.metadata.name",
        "paramKind: {apiVersion: v1, kind: ConfigMap}",
        "paramRef: {selector: {}, parameterNotFoundAction: Deny}",
    );
    run(&[&each, &params("a")], "").exits(0);
    run(&[&each, &params("a"), &params("b")], "").exits(3).says("admission-order");
    let by_length = each.replace("params.metadata.name", "'h' + string(size(params.metadata.name))");
    run(&[&by_length, &params("a"), &params("b"), &params("c")], "").exits(0);
    run(&[&by_length, &params("a"), &params("bb"), &params("c")], "").exits(3).says("admission-order");
}

#[test]
fn a_patch_whose_content_depends_on_the_order_of_a_map_is_unknown() {
    let run = |path: &str, value: &str| {
        let value = value.replace("KEYS", "{'a': 1, 'b': 2}.map(k, 'a.io/' + k)");
        let policy = patching("p", &format!("op: 'add', path: '/metadata/{path}', value: {value}"), "", "");
        check(&[&policy], &pod("a", "", ""), "--kube-version 1.36")
    };
    run("labels", "{KEYS[0]: 'first'}").exits(3).says("a map's keys");
    run("labels", "{KEYS.sort()[0]: 'first'}").exits(0);
    run("annotations", "{'all': KEYS.join(',')}").exits(0);
    run("finalizers", "KEYS").exits(0);
}

#[test]
fn an_expression_that_depends_on_what_only_a_server_knows_is_unknown() {
    let run = |expression: &str, manifest: &str, flags: &str| {
        let spec = format!(
            "variables: [{{name: meta, expression: object.metadata}}], validations: [{{expression: \"{expression}\"}}]"
        );
        check(&[&policy("Validating", "p", &spec, "validationActions: [Deny]")], manifest, flags)
    };
    let (plain, web) = (pod("a", "", ""), deployment("web", 1, "{containers: [{name: a, image: i}]}"));
    for (expression, code) in [
        ("!has(request.userInfo.uid)", 3),
        ("request.userInfo.?uid.orValue('') == ''", 3),
        ("request.userInfo.username == 'admin' || request.userInfo.uid == '1'", 0),
        ("!has(request.userInfo.extra)", 0),
        ("object.metadata.?managedFields.orValue([]).all(f, f.manager != 'helm')", 3),
        ("variables.meta['managed' + 'Fields'].all(f, f.manager != 'helm')", 3),
        ("!has(object.metadata.managedFields)", 1),
        ("variables.meta.name == 'a' && !request.dryRun", 0),
    ] {
        assert_eq!(run(expression, &plain, "").code, code, "{expression}");
    }
    run("!has(request.userInfo.extra)", &web, "").exits(3).says("credentials");
    let no_time = "object.kind == 'Pod' || !has(object.spec.template.metadata.creationTimestamp)";
    run(no_time, &web, "--kube-version 1.33").exits(1);
    run(no_time, &web, "--kube-version 1.34").exits(0);
}

#[test]
fn a_conversion_webhook_without_a_model_is_unknown() {
    let run = |(group, kind): (&str, &str), strategy: &str, version: &str, flags: &str| {
        let (plural, schema) = (kind.to_lowercase() + "s", "served: true, schema: {openAPIV3Schema: {type: object}}");
        let definition = format!(
            "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: {plural}.{group}}},
              spec: {{group: {group}, scope: Cluster, names: {{kind: {kind}, plural: {plural}}}, conversion: {{strategy: {strategy}}},
              versions: [{{name: v1beta1, storage: false, {schema}}}, {{name: v1beta2, storage: true, {schema}}}]}}}}"
        );
        check(&[&definition], &format!("{{apiVersion: {group}/{version}, kind: {kind}, metadata: {{name: a}}}}"), flags)
    };
    let widget = ("example.org", "Widget");
    run(widget, "Webhook", "v1beta1", "").exits(3).says("between v1beta1 and v1beta2");
    run(widget, "Webhook", "v1beta1", "--assume-pass widgets.example.org").exits(0);
    run(widget, "Webhook", "v1beta2", "").exits(0);
    run(widget, "None", "v1beta1", "").exits(0);
    run(("kueue.x-k8s.io", "ResourceFlavor"), "Webhook", "v1beta1", "").exits(0);
}

#[test]
fn a_tls_pair_that_is_damaged_or_does_not_fit_gets_a_warning() {
    let [curve, other_curve, edwards, other_edwards] =
        [&PKCS_ECDSA_P256_SHA256, &PKCS_ECDSA_P256_SHA256, &PKCS_ED25519, &PKCS_ED25519]
            .map(|algorithm| KeyPair::generate_for(algorithm).unwrap());
    let certificate = |signer: &KeyPair| CertificateParams::default().self_signed(signer).unwrap().pem();
    let of_texts = |chain: &str, key: &str| {
        let [chain, key] = [chain, key].map(|text| STANDARD.encode(text));
        let secret = format!(
            "{{apiVersion: v1, kind: Secret, metadata: {{name: a}}, type: kubernetes.io/tls, data: {{tls.crt: {chain}, tls.key: {key}}}}}"
        );
        first_request(&check(&[], &secret, "-o json").exits(0))["warnings"][0].text()
    };
    let warning = |signer: &KeyPair, key: &KeyPair| of_texts(&certificate(signer), &key.serialize_pem());
    let block = |kind: &str, body: &str| format!("-----BEGIN {kind}-----\n{body}\n-----END {kind}-----\n");
    let (chain, key) = (certificate(&curve), curve.serialize_pem());
    assert_eq!(of_texts(&block("CERTIFICATE", "..."), &key), "tls: failed to find any PEM data in certificate input");
    assert_eq!(of_texts(&block("CERTIFICATE", "AAAA"), &key), "x509: malformed certificate");
    assert_eq!(of_texts(&chain, &block("ENCRYPTED PRIVATE KEY", "MAQwAAQA")), "tls: failed to parse private key");
    assert_eq!(of_texts(&chain, &chain), "tls: found a certificate rather than a key in the PEM for the private key");
    assert_eq!([warning(&curve, &curve), warning(&edwards, &edwards)], ["", ""]);
    assert_eq!(warning(&curve, &other_curve), "tls: private key does not match public key");
    assert_eq!(warning(&edwards, &other_edwards), "tls: private key does not match public key");
    assert_eq!(warning(&curve, &edwards), "tls: private key type does not match public key type");
}

#[test]
fn openshifts_other_plugins_are_unknown_where_they_would_act() {
    let run = |more: &[&str], manifest: &str, flags: &str| {
        let cluster = crate::openshift::cluster("");
        check(&[&[cluster.trim_start_matches("---\n")], more].concat(), manifest, &format!("-n shop {flags}"))
    };
    let acts = |plugin: &str, more: &[&str], manifest: &str, flags: &str| {
        run(more, manifest, flags).exits(3).says(&format!("--assume-pass {plugin}"));
        run(more, manifest, &format!("{flags} --assume-pass {plugin}")).exits(0);
    };
    let plain = pod("a", "", "");
    let annotated = |annotation: &str| plain.replacen("name: a", &format!("name: a, annotations: {{{annotation}}}"), 1);
    let managed = annotated("target.workload.openshift.io/management: '{}'");
    acts("ManagementCPUsOverride", &[], &managed, "");
    run(&["{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {pods: 9}}}"], &managed, "")
        .exits(0);
    acts("MixedCPUs", &[], &pod("a", "", "resources: {limits: {workload.openshift.io/enable-shared-cpus: 1}},"), "");

    let inline = pod("a", "volumes: [{name: v, csi: {driver: d.example}}],", "");
    let driver = "{apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {volumeLifecycleModes: [Ephemeral]},
        metadata: {name: d.example, labels: {security.openshift.io/csi-ephemeral-volume-profile: restricted}}}";
    run(&[], &inline, "").says("--assume-pass CSIInlineVolumeSecurity");
    let idle = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {replicas: 0, selector: {matchLabels: {a: b}},
        template: {metadata: {labels: {a: b}}, spec: {volumes: [{name: v, csi: {driver: d.example}}], containers: [{name: c, image: i}]}}}}";
    acts("CSIInlineVolumeSecurity", &[], idle, "");
    run(&[driver], &inline, "").never_says("CSIInlineVolumeSecurity");
    run(&[], &inline, "--kube-version 1.25").never_says("CSIInlineVolumeSecurity");

    let stream = "{apiVersion: image.openshift.io/v1, kind: ImageStream, metadata: {name: i, namespace: shop},
        spec: {lookupPolicy: {local: true}}}";
    let images = "validations: [{expression: \"object.spec.containers.all(c, c.image != '')\"}]";
    let images = policy("Validating", "p", images, "validationActions: [Deny]");
    acts("ImagePolicy", &[stream, &images], &plain, "");
    acts("ImagePolicy", &[&images], &annotated("alpha.image.policy.openshift.io/resolve-names: '*'"), "");
    run(&[stream], &plain, "").exits(0);
    run(&[&images], &plain, "").exits(0);

    let grant = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: own, namespace: shop},
        rules: [{apiGroups: ['*'], resources: [services, endpoints, routes], verbs: [create]}]}\n---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: own, namespace: shop},
        roleRef: {kind: Role, name: own}, subjects: [{kind: User, name: kim}]}";
    for (plugin, kind, body) in [
        ("ExternalIPRanger", "v1, kind: Service", "spec: {ports: [{port: 80}], externalIPs: [192.0.2.1]}"),
        ("RestrictedEndpointsAdmission", "v1, kind: Endpoints", "subsets: [{addresses: [{ip: 10.128.0.9}]}]"),
        ("RouteHostAssignment", "route.openshift.io/v1, kind: Route", "spec: {host: a.example}"),
        ("RouteHostAssignment", "route.openshift.io/v1, kind: Route", "spec: {tls: {certificate: c}}"),
    ] {
        let manifest = format!("{{apiVersion: {kind}, metadata: {{name: a}}, {body}}}");
        acts(plugin, &[grant], &manifest, "--as kim");
        run(&[grant], &manifest, "").exits(0);
    }
    let editor = grant.replace("verbs: [create]", "verbs: [create, get, patch, update]");
    let route = "{apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: a, namespace: shop}, spec: {host: a.example}}";
    let desk = Desk::with(&[("old.yaml", route)]);
    let update = format!("--as kim --old {}", desk.path().join("old.yaml").display());
    acts("RouteHostAssignment", &[&editor], &route.replace("a.example", "b.example"), &update);
    run(&[&editor], route, &update).exits(0);
    let restriction = "{apiVersion: authorization.openshift.io/v1, kind: RoleBindingRestriction, metadata: {name: r, namespace: shop}}";
    acts("RestrictSubjectBindings", &[restriction], grant, "");

    let tagged = stream.replace("spec: {", "spec: {tags: [{name: bulky}], ");
    let dump = Desk::with(&[("c.yaml", &format!("{tagged}\n---\n{restriction}"))]);
    dump.run("snapshot --cluster c.yaml s.yaml").exits(0);
    let kept = dump.read("s.yaml");
    assert!(kept.contains("lookupPolicy") && kept.contains("RoleBindingRestriction"), "{kept}");
    assert!(!kept.contains("bulky"), "{kept}");
}

#[test]
fn a_snapshot_keeps_only_the_flags_of_kyverno_that_decide() {
    let spec = "{containers: [{name: kyverno, image: k, args: [--enablePolicyException=true, --other=hunter2]}]}";
    let desk = Desk::with(&[("c.yaml", &deployment("kyverno", 1, spec))]);
    desk.run("snapshot --cluster c.yaml s.yaml").exits(0);
    let snapshot = std::fs::read_to_string(desk.path().join("s.yaml")).unwrap();
    assert!(snapshot.contains("--enablePolicyException=true") && !snapshot.contains("hunter2"));
}

#[test]
fn a_clouds_authorizer_may_allow_a_person_what_rbac_does_not() {
    let run = |version: &str, labels: &str, flags: &str| {
        let snapshot = format!(
            "{{apiVersion: podfate/v1, kind: Snapshot, formatVersion: 1, serverVersion: {version}}}\n---
{{apiVersion: v1, kind: Node, metadata: {{name: n1, labels: {{{labels}}}}}}}\n# end of snapshot\n"
        );
        let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";
        Desk::with(&[("s.yaml", &snapshot)]).pipe(map, &format!("check - --cluster s.yaml --complete {flags}"))
    };
    run("v1.34.0", "", "--as jane").exits(1);
    run("v1.34.0-gke.1", "", "--as jane").exits(3).says("the authorizer of GKE");
    run("v1.34.0", "kubernetes.azure.com/cluster: a", "--as jane").exits(3).says("the authorizer of AKS");
    run("v1.34.0-eks-1", "", "--as jane --assume-pass cloud-iam").exits(0);
    run("v1.34.0-eks-1", "", "--as system:serviceaccount:default:ci").exits(1);
}

#[test]
fn a_route_is_assumed_to_be_valid() {
    let api = "{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.route.openshift.io},
        spec: {group: route.openshift.io, version: v1, groupPriorityMinimum: 1, versionPriority: 1}}";
    let route = "{apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: a}, spec: {to: {name: a}}}";
    check(&[api], route, "--complete").exits(0).says("OpenShift finds this Route valid");
    check(&[], route, "").exits(0).says("1 assumption");
}
