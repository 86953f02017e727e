//! Istio's sidecar injection.

use podfate_data::{Value, map};

use crate::mock::{desk_for, read_among, serve};
use crate::support::{Desk, Ran, objects};

/// Released sidecar templates, as a snapshot names them.
const V1_22: &str = "digest:c9e2367548b62a98";
const V1_30: &str = "digest:7ec75b5cffb3ffe1";
const GATEWAY: &str = "digest:1c06c54928ddd5f2";
const CNI: &str = "pilot: {cni: {enabled: true}}";

fn yaml(text: &str) -> Value {
    objects(text).remove(0)
}

fn config_map(name: &str, data: Value) -> String {
    let metadata = map! { "name" => name, "namespace" => "istio-system" };
    format!("---\n{}\n", map! { "apiVersion" => "v1", "kind" => "ConfigMap", "metadata" => metadata, "data" => data })
}

/// The injector's webhook and ConfigMap. `config` ends in a comma.
fn istio(template: &str, config: &str, values: &str) -> String {
    let resources = "{requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: 2000m, memory: 1024Mi}}";
    let mut values = yaml(&format!("{{{values}}}"));
    values.entry("global").entry("proxy").set("resources", yaml(resources));
    let mut config =
        yaml(&format!("{{{config} templates: {{sidecar: '{template}', gateway: '{GATEWAY}', own: 'spec: {{}}'}}}}"));
    config.set_default("policy", "enabled");
    let webhook = "---\n{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: istio},
        webhooks: [{name: namespace.sidecar-injector.istio.io, sideEffects: None, admissionReviewVersions: [v1],
        clientConfig: {service: {name: istiod, namespace: istio-system, path: /inject}},
        rules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}]}\n";
    config_map("istio-sidecar-injector", map! { "config" => config.to_string(), "values" => values.to_string() })
        + webhook
}

fn enforcing(level: &str) -> String {
    format!("---\n{}", crate::support::enforcing(level))
}

/// `metadata` and `spec` are further fields, each ending in a comma; `containers` are further items.
fn pod(metadata: &str, spec: &str, containers: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{{metadata} name: web}}, spec: {{{spec} containers: [{containers}
         {{name: app, image: i, readinessProbe: {{tcpSocket: {{port: 80}}}}}}]}}}}"
    )
}

fn annotated(annotations: &str) -> String {
    pod(&format!("annotations: {{{annotations}}},"), "", "")
}

fn check(cluster: &str, manifest: &str, flags: &str) -> Ran {
    Desk::with(&[("c.yaml", cluster)]).pipe(manifest, &format!("check - --cluster c.yaml -o json {flags}"))
}

fn stored(cluster: &str, manifest: &str, flags: &str) -> Value {
    check(cluster, manifest, flags).exits(0).result()["requests"].items().last().unwrap()["object"]["spec"].clone()
}

/// The init containers, and then the others.
fn layout(cluster: &str, manifest: &str, flags: &str) -> String {
    let spec = stored(cluster, manifest, flags);
    let names = |list: &str| Vec::from_iter(spec[list].items().iter().map(|it| it["name"].str())).join(" ");
    format!("{} | {}", names("initContainers"), names("containers"))
}

#[test]
fn the_init_container_needs_privileges_unless_the_cni_plugin_is_on() {
    let plain = pod("", "", "");
    let ran = check(&(istio(V1_30, "", "") + &enforcing("baseline")), &plain, "").exits(1);
    assert_eq!(
        ran.result()["findings"].items().iter().filter(|it| it["introducedBy"].str().ends_with("istio.io")).count(),
        2
    );
    ran.says("container istio-init adds the capability NET_ADMIN").says("Install Istio's CNI plugin");
    let with_cni = istio(V1_30, "", CNI) + &enforcing("baseline");
    assert_eq!(layout(&with_cni, &plain, ""), "istio-validation istio-proxy | app");
    check(&with_cni, &annotated("sidecar.istio.io/interceptionMode: TPROXY"), "")
        .exits(1)
        .says("container istio-proxy adds");
    let dumping = annotated("sidecar.istio.io/enableCoreDump: 'true'");
    assert_eq!(
        [V1_22, V1_30].map(|it| check(&(istio(it, "", CNI) + &enforcing("baseline")), &dumping, "").code),
        [1, 0]
    );
}

#[test]
fn which_pods_are_injected() {
    let selectors = "neverInjectSelector: [{matchLabels: {a: b}}], alwaysInjectSelector: [{matchLabels: {c: d}}],";
    let cases = [
        ("enabled", pod("", "", ""), true),
        ("enabled", pod("", "hostNetwork: true,", ""), false),
        ("enabled", pod("namespace: kube-system,", "", ""), false),
        ("enabled", annotated("sidecar.istio.io/inject: 'false'"), false),
        ("enabled", pod("labels: {a: b, c: d},", "", ""), false),
        (
            "enabled",
            pod(
                "labels: {a: b, sidecar.istio.io/inject: 'true'}, annotations: {sidecar.istio.io/inject: 'false'},",
                "",
                "",
            ),
            true,
        ),
        ("disabled", pod("", "", ""), false),
        ("disabled", pod("labels: {c: d},", "", ""), true),
        ("other", pod("labels: {sidecar.istio.io/inject: 'true'},", "", ""), false),
    ];
    for (policy, pod, is_injected) in cases {
        let cluster = istio(V1_30, &format!("policy: {policy}, {selectors}"), "");
        assert_eq!(layout(&cluster, &pod, "").contains("istio-proxy"), is_injected, "{policy} {pod}");
    }
}

#[test]
fn a_sidecar_is_native_by_version_setting_or_annotation() {
    let (native, classic) = ("istio-init istio-proxy first | app", "first istio-init | app istio-proxy");
    let with = |annotations: &str| {
        pod(&format!("annotations: {{{annotations}}},"), "initContainers: [{name: first, image: i}],", "")
    };
    let (new, on) = (istio(V1_30, "", ""), "pilot: {env: {ENABLE_NATIVE_SIDECARS: true}}");
    assert_eq!(layout(&new, &with(""), ""), native);
    assert_eq!(layout(&new, &with(""), "--kube-version 1.32"), classic);
    assert_eq!(layout(&new, &with("sidecar.istio.io/nativeSidecar: 'false'"), ""), classic);
    assert_eq!(layout(&istio(V1_22, "", ""), &with("sidecar.istio.io/nativeSidecar: 'true'"), ""), classic);
    assert_eq!(layout(&istio(V1_22, "", on), &with(""), ""), native);
    let holding = istio(V1_22, "", "")
        + &config_map("istio", map! { "mesh" => "defaultConfig: {holdApplicationUntilProxyStarts: true}" });
    assert_eq!(layout(&holding, &with(""), ""), "first istio-init | istio-proxy app");
}

#[test]
fn the_sidecar_counts_against_quota_and_one_annotation_sets_all_amounts_aside() {
    let quota = "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {limits.cpu: 2}}}\n";
    let cluster = istio(V1_30, "", "") + quota;
    let limited =
        |annotations: &str| annotated(annotations).replace("image: i,", "image: i, resources: {limits: {cpu: 1}},");
    check(&cluster, &limited(""), "").exits(1).says("quota-exceeded").says("limits: cpu 2, memory 1Gi");
    check(&cluster, &limited("sidecar.istio.io/proxyCPU: 50m"), "")
        .exits(1)
        .says("quota-must-specify")
        .says("proxyCPULimit");
    check(&cluster, &limited("sidecar.istio.io/proxyCPULimit: 500m"), "").exits(0);
}

#[test]
fn the_pods_own_proxy_overrides_the_template() {
    let own = "{name: istio-proxy, image: auto, resources: {limits: {cpu: 3}}, securityContext: {runAsUser: 7}},";
    let spec =
        stored(&istio(V1_30, "", &format!("{CNI}, global: {{hub: h.example, tag: 1.30.1}}")), &pod("", "", own), "");
    let [validation, proxy] = spec["initContainers"].items() else { panic!("{spec}") };
    assert_eq!(proxy["image"], "h.example/proxyv2:1.30.1");
    assert_eq!(proxy["resources"]["limits"], yaml("{cpu: '3', memory: 1Gi}"));
    assert_eq!([proxy, validation].map(|container| container["securityContext"]["runAsUser"].int()), [7, 7]);
    assert_eq!(
        spec["containers"][0]["readinessProbe"]["httpGet"],
        yaml("{path: /app-health/app/readyz, port: 15020, scheme: HTTP}")
    );
    let gateway = pod("annotations: {inject.istio.io/templates: gateway},", "", own);
    assert_eq!(layout(&istio(V1_30, "", ""), &gateway, ""), " | app istio-proxy");
}

#[test]
fn only_istios_own_webhook_and_templates_are_modelled() {
    let (stock, plain) = (istio(V1_30, "", ""), pod("", "", ""));
    check(&istio("spec: {}", "", ""), &plain, "").exits(3).says("its template sidecar is not");
    check(&istio("spec: {}", "", ""), &annotated("sidecar.istio.io/inject: 'false'"), "").exits(0);
    check(&istio("spec: {}", "", ""), &plain, "--assume-pass all").exits(0);
    check(&stock, &annotated("inject.istio.io/templates: 'sidecar, own'"), "").exits(3);
    check(&stock, &annotated("inject.istio.io/templates: gone"), "")
        .exits(1)
        .says("requested template \\\"gone\\\" not found");
    check(&stock.replace("name: istiod,", "name: other,"), &plain, "").exits(3).says("it was not called");
    let canary = stock.replace("name: istiod,", "name: istiod-canary,");
    check(&canary, &plain, "").exits(3).says("istio-system/istio-sidecar-injector-canary was not given");
    check(&canary.replace("\"istio-sidecar-injector\"", "\"istio-sidecar-injector-canary\""), &plain, "").exits(0);
}

#[test]
fn a_malformed_annotation_is_refused_without_showing_a_secret() {
    let cases = [
        (
            "traffic.sidecar.istio.io/excludeOutboundPorts: '80,x'",
            "excludeOutboundPorts invalid: failed parsing port 'x'",
        ),
        ("traffic.sidecar.istio.io/excludeOutboundIPRanges: 127.0.0.1", "excludeIPRanges invalid: failed parsing cidr"),
        ("sidecar.istio.io/proxyMemory: 1GB", "cannot read the annotation sidecar.istio.io/proxyMemory"),
        (
            "proxy.istio.io/config: '{concurrency: many, proxyMetadata: {A: swordfish-1234}}'",
            "concurrency has the wrong type",
        ),
    ];
    for (annotation, words) in cases {
        check(&istio(V1_30, "", ""), &annotated(annotation), "").exits(1).says(words).never_says("swordfish");
    }
}

#[test]
fn on_openshift_the_sidecar_takes_the_projects_last_id_and_meets_the_sccs() {
    let app = crate::support::deployment("web", 1, "{containers: [{name: app, image: i}]}");
    let openshift = |values: &str| {
        (istio(V1_30, "", values) + &crate::openshift::cluster(""))
            .replace("secret]", "secret, configMap, downwardAPI, projected]")
    };
    assert_eq!(
        stored(&openshift(CNI), &app, "-n shop")["initContainers"][1]["securityContext"]["runAsUser"].int(),
        1_000_509_999
    );
    check(&openshift(""), &app, "-n shop")
        .exits(1)
        .says("container istio-init runs as user 0, which the SCC")
        .says("CNI plugin");
    Desk::with(&[("c.yaml", &openshift(""))])
        .pipe(&app, "fix - -n shop --cluster c.yaml --grant")
        .exits(0)
        .says("NET_RAW");
}

#[test]
fn a_snapshot_gives_the_same_pod_and_holds_no_secret() {
    let values =
        "global: {imagePullSecrets: [registry-login], sds: {token: {aud: istio-ca}}}, pilot: {env: {A: swordfish-1}}";
    let mesh = map! { "mesh" => "defaultConfig: {interceptionMode: NONE, proxyMetadata: {API_TOKEN: swordfish-2}}" };
    let desk = Desk::with(&[("c.yaml", &(istio(V1_30, "", values) + &config_map("istio", mesh)))]);
    desk.run("snapshot --cluster c.yaml s.yaml").exits(0);
    let (snapshot, plain) = (desk.read("s.yaml"), pod("", "", ""));
    assert!(!snapshot.contains("swordfish"), "{snapshot}");
    assert_eq!(layout(&snapshot, &plain, ""), "istio-proxy | app");
    assert_eq!(stored(&snapshot, &plain, "")["imagePullSecrets"][0]["name"], "registry-login");
    check(&desk.read("c.yaml"), &plain, "").exits(0).never_says("swordfish");
}

#[test]
fn a_live_check_reads_the_injectors_settings_and_blames_it() {
    let cluster = objects(&(istio(V1_30, "", "") + &enforcing("baseline")));
    let desk = desk_for(&serve(move |path, sent| {
        if sent["kind"] == "Pod" {
            let why = r#"pods "web" is forbidden: violates PodSecurity "baseline:latest": non-default capabilities (container "istio-init" must not include "NET_ADMIN")"#;
            return ("403 Forbidden".into(), map! { "kind" => "Status", "code" => 403, "message" => why }.to_string());
        }
        match path.starts_with("/api/v1/namespaces/istio-system/configmaps/istio-sidecar-injector") {
            true => ("200 OK".into(), cluster[0].to_string()),
            false => read_among(&cluster, path),
        }
    }));
    desk.pipe(pod("", "", ""), "check - --live")
        .exits(1)
        .says("Install Istio's CNI plugin")
        .never_says("server-disagrees");
}

#[test]
fn the_injectors_config_map_implies_the_stock_webhooks() {
    let whole = istio(V1_30, "", "");
    let alone = &whole[..whole.rfind("---").unwrap()];
    let labelled = |label: &str| {
        format!("{alone}---\n{{apiVersion: v1, kind: Namespace, metadata: {{name: default, labels: {{{label}}}}}}}")
    };
    let asking = |wish: &str| pod(&format!("labels: {{sidecar.istio.io/inject: '{wish}'}},"), "", "");
    for (label, manifest, is_injected) in [
        ("istio-injection: enabled", pod("", "", ""), true),
        ("istio.io/rev: default", pod("", "", ""), true),
        ("istio.io/rev: canary", pod("", "", ""), false),
        ("istio-injection: enabled", asking("false"), false),
        ("istio-injection: disabled", asking("true"), false),
        ("", asking("true"), true),
        ("", pod("", "", ""), false),
    ] {
        assert_eq!(layout(&labelled(label), &manifest, "").contains("istio-init"), is_injected, "{label} {manifest}");
    }
    let strict = labelled("istio-injection: enabled, pod-security.kubernetes.io/enforce: baseline");
    check(&strict, &pod("", "", ""), "").exits(1).says("NET_ADMIN");
}

#[test]
fn a_kyverno_finding_names_the_injected_container_and_its_field() {
    let policy = "---\n{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {
        validationFailureAction: Enforce, rules: [{name: r, match: {any: [{resources: {kinds: [Pod]}}]},
        validate: {pattern: {spec: {=(initContainers): [{securityContext: {runAsUser: '>0'}}]}}}}]}}";
    let desk = Desk::with(&[("c.yaml", &(istio(V1_30, "", "") + policy))]);
    let ran = desk.pipe(pod("", "", ""), "check - --cluster c.yaml").exits(1);
    ran.says("securityContext.runAsUser of the container istio-init must match");
}

#[test]
fn the_proxys_settings_are_read_and_validated_as_istiod_does() {
    for (template, settings, code) in [
        (
            V1_30,
            "{noSuchField: 1, drainDuration: 1m30s, concurrency: \"2\", proxyStatsMatcher: {inclusionPrefixes: [a]}}",
            0,
        ),
        (V1_30, "{tracing: {sampling: 0.5, zipkin: {address: \"$(HOST_IP):9411\"}}, discoveryAddress: \"[::1]:1\"}", 0),
        (V1_30, "{drainDuration: 2h}", 0),
        ("digest:f35c6ec6d0b1a2be", "{drainDuration: 2h}", 1),
        (V1_30, "{drainDuration: 1500ms}", 1),
        (V1_30, "{termination_drain_duration: 30}", 1),
        (V1_30, "{holdApplicationUntilProxyStarts: \"true\"}", 1),
        (V1_30, "{interceptionMode: redirect}", 1),
        (V1_30, "{proxyStatsMatcher: {inclusionPrefixes: a}}", 1),
        (V1_30, "{tracing: {zipkin: {address: zipkin}}}", 1),
        (V1_30, "{statusPort: 0}", 1),
        (V1_30, "{privateKeyProvider: {}}", 3),
        (V1_30, "{statsCompression: maybe}", 3),
    ] {
        let pod = annotated(&format!("proxy.istio.io/config: '{settings}'"));
        assert_eq!(check(&istio(template, "", ""), &pod, "").code, code, "{settings}");
    }
}

/// A policy that admits only a pod for which `test` holds. There `proxy` is its sidecar, and `env` has that one's values.
fn requiring(test: &str) -> String {
    let variables = [
        ("proxy", "object.spec.initContainers[1]"),
        ("env", "variables.proxy.env.filter(e, has(e.value)).transformMapEntry(i, e, {e.name: e.value})"),
    ];
    let variables = Value::from_iter(variables.map(|(name, text)| map! { "name" => name, "expression" => text }));
    let test = Value::from(test.replace("proxy.", "variables.proxy.").replace("env.", "variables.env."));
    format!(
        "---\n{{apiVersion: policies.kyverno.io/v1beta1, kind: ValidatingPolicy, metadata: {{name: p}}, spec: {{
        matchConstraints: {{resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}}]}},
        variables: {variables}, validations: [{{expression: {test}}}]}}}}\n"
    )
}

#[test]
fn a_policy_reads_the_stock_arguments_and_variables() {
    let cluster = istio(V1_30, "", "global: {network: east}");
    let annotations = "sidecar.istio.io/logLevel: debug, prometheus.io/port: '9090',
        proxy.istio.io/config: '{terminationDrainDuration: 1m, concurrency: 0, statusPort: 15020}'";
    let pod = annotated(annotations).replace("image: i,", "image: i, ports: [{name: web, containerPort: 80}],");
    for test in [
        "proxy.args[4] == '--proxyLogLevel=debug' && proxy.args[6] == '--log_output_level=default:info'",
        r#"env.PROXY_CONFIG == '{"concurrency":0,"terminationDrainDuration":"60s"}\n'"#,
        r#"env.ISTIO_META_POD_PORTS == '[\n    {"name":"web","containerPort":80,"protocol":"TCP"}\n]'"#,
        r#"env.ISTIO_KUBE_APP_PROBERS == '{"/app-health/app/readyz":{"tcpSocket":{"port":80},"timeoutSeconds":1}}'"#,
        r#"env.ISTIO_PROMETHEUS_ANNOTATIONS == '{"scrape":"","path":"","port":"9090"}'"#,
        "env.ISTIO_META_OWNER == 'kubernetes://apis/v1/namespaces/default/pods/web' && env.ISTIO_META_NETWORK == 'east'",
    ] {
        assert_eq!(check(&(cluster.clone() + &requiring(test)), &pod, "").code, 0, "{test}");
    }
    check(&(cluster + &requiring("!has(env.CA_ADDR)")), &pod, "").exits(1);
}

#[test]
fn proxy_config_objects_lie_over_the_meshs_settings_and_a_selecting_one_over_the_annotation() {
    let object = |namespace: &str, name: &str, spec: &str| {
        format!(
            "---\n{{apiVersion: networking.istio.io/v1beta1, kind: ProxyConfig,
            metadata: {{name: {name}, namespace: {namespace}}}, spec: {{{spec}}}}}\n"
        )
    };
    let cluster = istio(V1_30, "", "global: {tag: t}")
        + &object("istio-system", "a", "image: {imageType: root}, environmentVariables: {A: root, B: swordfish-3}")
        + &object("default", "b", "image: {imageType: near}, environmentVariables: {A: near}")
        + &object("default", "c", "selector: {matchLabels: {app: web}}, image: {imageType: chosen}");
    let own = "annotations: {proxy.istio.io/config: '{image: {imageType: own}}'},";
    let labelled = format!("{own} labels: {{app: web}},");
    for (metadata, variant) in [("namespace: far,", "root"), ("", "near"), (own, "own"), (&labelled, "chosen")] {
        let image = stored(&cluster, &pod(metadata, "", ""), "")["initContainers"][1]["image"].clone();
        assert_eq!(image.str(), format!("docker.io/istio/proxyv2:t-{variant}"));
    }
    let tested = cluster + &requiring("env.A == 'near' && env.B.size() == 11");
    check(&tested, &pod("", "", ""), "").exits(0).never_says("swordfish");
    let desk = Desk::with(&[("c.yaml", &tested)]);
    desk.run("snapshot --cluster c.yaml s.yaml").exits(0);
    assert!(!desk.read("s.yaml").contains("swordfish"));
}

#[test]
fn with_multus_the_cni_plugins_network_is_added() {
    let cluster = istio(V1_30, "", "pilot: {cni: {enabled: true, provider: multus}}");
    for (given, wanted) in [
        ("", "default/istio-cni"),
        ("fast", "fast, default/istio-cni"),
        ("default/istio-cni", "default/istio-cni"),
        (r#"[{"name": "fast"}]"#, r#"[{"name": "fast"}, {"name": "istio-cni", "namespace": "default"}]"#),
    ] {
        let test = requiring(&format!("object.metadata.annotations['k8s.v1.cni.cncf.io/networks'] == '{wanted}'"));
        check(&(cluster.clone() + &test), &annotated(&format!("k8s.v1.cni.cncf.io/networks: '{given}'")), "").exits(0);
    }
}

#[test]
fn the_form_of_multuss_network_follows_the_patch_release() {
    let pod = annotated(r#"k8s.v1.cni.cncf.io/networks: '[{"name": "fast"}]'"#);
    let test = requiring("object.metadata.annotations['k8s.v1.cni.cncf.io/networks'].contains('namespace')");
    for (tag, code) in [("1.24.3", 1), ("1.24.4", 0)] {
        let values = format!("global: {{tag: {tag}}}, pilot: {{cni: {{enabled: true, provider: multus}}}}");
        check(&(istio("digest:9afffc4e96ca2451", "", &values) + &test), &pod, "").exits(code);
    }
}
