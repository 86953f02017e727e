//! Charts, overlays, and what Flux and Argo CD install, rendered by the real helm and kustomize.
#![cfg(unix)]

mod deliveries;
mod edits;

use indoc::{formatdoc, indoc};
use podfate_data::Version;
use podfate_harness::install;

use crate::support::{Desk, Ran, enforcing, shell_in};

pub const WEB: &str = indoc! {"
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
          - name: main
            image: registry.example/web:1
"};

const HOST_NETWORK: &str = indoc! {"
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      template:
        spec:
          hostNetwork: true
          terminationGracePeriodSeconds: 5
"};

const QUOTA: &str =
    "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: default}, spec: {hard: {requests.cpu: 9}}}";

/// A desk whose `cluster.yaml` enforces the baseline level, with the chart `app` and the base `base`.
pub fn desk(files: &[(&str, &str)]) -> Desk {
    let template = formatdoc! {"
        {WEB}        resources:
                  {{{{- toYaml .Values.resources | nindent 10 }}}}
              hostIPC: {{{{ .Values.ipc }}}}
              {{{{- if .Values.debug }}}}
              hostPID: true
              {{{{- end }}}}
    "};
    let desk = Desk::with(&[
        ("cluster.yaml", &enforcing("baseline")),
        ("repo/app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}"),
        ("repo/app/values.yaml", "ipc: false\ndebug: false\nresources: {}\n"),
        ("repo/app/templates/web.yaml", &template),
        ("repo/base/kustomization.yaml", "resources: [web.yaml]\n"),
        ("repo/base/web.yaml", WEB),
    ]);
    files.iter().for_each(|(name, text)| desk.write(name, text));
    desk
}

pub fn run_with(desk: &Desk, path: &str, arguments: &str) -> Ran {
    shell_in(desk.path(), &format!("PATH='{path}'; podfate {arguments} --cluster cluster.yaml"))
}

pub fn run(desk: &Desk, arguments: &str) -> Ran {
    let folders = [install::helm(), install::kustomize()].map(|tool| tool.unwrap().with_file_name(""));
    run_with(desk, std::env::join_paths(folders).unwrap().to_str().unwrap(), arguments)
}

/// `file:line` of each error.
fn errors(desk: &Desk, arguments: &str) -> Vec<String> {
    let report = run(desk, &format!("check {arguments} -o json")).exits(1).json();
    let findings = report["results"].items().iter().flat_map(|result| result["findings"].items());
    let places = findings.filter(|finding| finding["severity"] == "error").map(|finding| &finding["location"]);
    places.map(|place| format!("{}:{}", place["file"].str(), place["line"])).collect()
}

pub fn flux(kind: &str, name: &str, spec: &str) -> String {
    let api = if kind == "HelmRelease" { "helm.toolkit.fluxcd.io/v2" } else { "kustomize.toolkit.fluxcd.io/v1" };
    let spec: String = spec.lines().map(|line| format!("  {line}\n")).collect();
    format!("---\napiVersion: {api}\nkind: {kind}\nmetadata: {{name: {name}, namespace: default}}\nspec:\n{spec}")
}

pub const OWN: &str = "sourceRef: {kind: GitRepository, name: flux-system}";

pub fn application(source: &str) -> String {
    formatdoc! {"
        apiVersion: argoproj.io/v1alpha1
        kind: Application
        metadata: {{name: a}}
        spec:
          destination: {{namespace: default}}
          source: {{repoURL: 'https://git.example/team/fleet', {source}}}
    "}
}

#[test]
fn a_missing_tool_is_bad_input_and_so_is_a_flag_that_nothing_uses() {
    let desk = desk(&[]);
    run_with(&desk, "/none", "check repo/app").exits(2).says("helm is not on PATH");
    run_with(&desk, "/none", "check repo/base").exits(2).says("neither that nor kubectl is on PATH");
    run_with(&desk, "/none", "check repo/base/web.yaml --set a=b").exits(2).says("--set has no effect");
    desk.write("repo/base/podfate.toml", "complete = true");
    run_with(&desk, "/none", "check repo").exits(2).says("the inputs disagree on podfate.toml");
}

#[test]
fn what_is_remote_is_unknown_and_reaches_no_tool() {
    let release = flux(
        "HelmRelease",
        "db",
        "chart: {spec: {chart: db, version: 1.2.3, sourceRef: {kind: HelmRepository, name: r}}}",
    );
    let source = "{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: r}, spec: {url: 'https://charts.example'}}";
    let desk = desk(&[
        ("release.yaml", &format!("{source}\n{release}")),
        ("mesh/kustomization.yaml", "resources: [../repo/base]\ncomponents: ['https://git.example/mesh//on']\n"),
        ("umbrella/Chart.yaml", "{name: u, dependencies: [{name: db, repository: 'https://charts.example'}]}"),
    ]);
    let check = |arguments: &str| run_with(&desk, "/none", &format!("check {arguments}"));
    check("release.yaml").exits(3).says("helm pull db --repo https://charts.example --version 1.2.3");
    check("release.yaml --assume-pass HelmRelease").exits(0);
    check("mesh").exits(3).says("mesh/kustomization.yaml:2").says("kustomize build mesh | podfate check -");
    check("umbrella --complete").exits(3).says("helm dependency build umbrella");
    check("umbrella --assume-pass Source").exits(0);
    for format in ["json", "sarif", "junit", "markdown", "html"] {
        check(&format!("umbrella -o {format}")).exits(3).says("helm dependency build");
    }
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_finding_in_a_chart_points_at_the_value_or_else_the_template() {
    let desk = desk(&[("prod.yaml", "debug: false\nipc: true\n")]);
    run(&desk, "check repo/app").exits(0);
    assert_eq!(errors(&desk, "repo/app --values prod.yaml"), ["prod.yaml:2"]);
    assert_eq!(errors(&desk, "repo/app --values prod.yaml --set ipc=false,debug=true"), ["<--set>:1"]);
    desk.write("repo/app/templates/web.yaml", format!("{WEB}      hostPID: true\n"));
    assert_eq!(errors(&desk, "repo/app"), ["repo/app/templates/web.yaml:13"]);
    desk.write("repo/app/templates/web.yaml", "{{ required \"a name is needed\" .Values.name }}");
    run(&desk, "check repo/app").exits(2).says("a name is needed");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_chart_is_told_of_its_release_and_cluster() {
    let told = "{{ fail (print .Release.Name \" \" .Release.Namespace \" \" .Capabilities.KubeVersion.Minor \" \" \
                (.Capabilities.APIVersions.Has \"apps/v1/Deployment\") (.Capabilities.APIVersions.Has \"a.example/v1\")) }}";
    let desk = desk(&[("repo/app/templates/web.yaml", told)]);
    run(&desk, "check repo/app").says("app default 34 true false");
    run(&desk, "check repo/app --release-name r -n ml --kube-version 1.30 --api-versions a.example/v1")
        .says("r ml 30 true true");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_dependency_in_the_repository_is_rendered_with_its_parents_values() {
    let chart = "{apiVersion: v2, name: all, version: 1.0.0, dependencies: [{name: app, alias: web, version: 1.0.0, repository: 'file://../app'}]}";
    let desk = desk(&[("repo/all/Chart.yaml", chart), ("repo/all/values.yaml", "web:\n  ipc: true\n")]);
    assert_eq!(errors(&desk, "repo/all"), ["repo/all/values.yaml:2"]);
}

#[test]
#[ignore = "needs helm, kustomize and kubectl"]
fn an_overlay_is_judged_in_place_of_its_base_and_patches() {
    let desk = desk(&[
        ("repo/prod/kustomization.yaml", "resources: [../base]\nnamePrefix: prod-\npatches: [{path: patch.yaml}]\n"),
        ("repo/prod/patch.yaml", HOST_NETWORK),
    ]);
    assert_eq!(errors(&desk, "repo"), ["repo/prod/patch.yaml:7"]);
    run(&desk, "check repo").says("2 objects");
    let kubectl = install::kubernetes(Version::DEFAULT).unwrap();
    run_with(&desk, kubectl.to_str().unwrap(), "check repo/prod").exits(1).says("repo/prod/patch.yaml:7");
    let inline = "patches:\n- target: {kind: Deployment}\n  patch: |\n    - op: add\n      path: /spec/template/spec/hostPID\n      value: true\n";
    desk.write("repo/prod/kustomization.yaml", format!("resources: [../base, 'https://git.example/more']\n{inline}"));
    assert_eq!(errors(&desk, "repo/prod"), ["repo/prod/kustomization.yaml:7"]);
    run(&desk, "check repo/prod").says("1 unknown").says("no kustomization lists them: repo/prod/patch.yaml");
    desk.write("repo/prod/kustomization.yaml", "resources: [../base, gone.yaml]");
    run(&desk, "check repo/prod").exits(2).says("gone.yaml").never_says("/copy/");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn no_tool_downloads_anything() {
    // Go sends nothing for loopback through a proxy, so only podfate's own reading keeps the tools from this server.
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/a.yaml", server.local_addr().unwrap());
    let was_asked = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
    let flag = std::sync::Arc::clone(&was_asked);
    std::thread::spawn(move || server.incoming().for_each(|_| flag.store(true, std::sync::atomic::Ordering::SeqCst)));
    let desk = desk(&[]);
    let fields = [
        "bases: ['URL']",
        "Components: ['URL']",
        "patches: [{path: 'URL'}]",
        "patchesStrategicMerge: ['URL']",
        "configMapGenerator: [{name: a, files: ['key=URL']}]",
        "transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: \"URL\"}']",
        "helmCharts: [{name: a, repo: 'URL'}]",
    ];
    for field in fields {
        desk.write("repo/prod/kustomization.yaml", format!("resources: [../base]\n{}", field.replace("URL", &url)));
        run(&desk, "check repo/prod").exits(3);
    }
    for schema in [r#"{"$ref": "URL"}"#, r#"{"$id": "URL", "$ref": "b.json"}"#] {
        desk.write("repo/app/values.schema.json", schema.replace("URL", &url));
        run(&desk, "check repo/app").exits(3).says("1 passes");
    }
    assert!(!was_asked.load(std::sync::atomic::Ordering::SeqCst));
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_value_that_becomes_a_secret_is_never_shown() {
    let template = format!(
        "{WEB}        env:\n        - name: A\n          value: {{{{ .Values.word }}}}\n        resources: {{{{ toJson .Values.resources }}}}\n"
    );
    let desk = desk(&[("repo/app/templates/web.yaml", &template), ("w.yaml", "word: swordfish-9\nresources: {}\n")]);
    run(&desk, "check repo/app --set word=73914628551").exits(1).never_says("73914628551");
    desk.write("cluster.yaml", QUOTA);
    run(&desk, "fix repo/app --values w.yaml").says("1 fixed").never_says("swordfish-9");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn an_overlay_that_is_named_is_judged_though_another_builds_on_it() {
    let undo = "{target: {kind: Deployment}, patch: '- {op: remove, path: /spec/template/spec/hostNetwork}'}";
    let desk = desk(&[
        ("repo/prod/kustomization.yaml", "resources: [../base]\npatches: [{path: patch.yaml}]\n"),
        ("repo/prod/patch.yaml", HOST_NETWORK),
        ("repo/canary/kustomization.yaml", &format!("resources: [../prod]\npatches: [{undo}]\n")),
    ]);
    assert_eq!(errors(&desk, "repo/canary repo/prod"), ["repo/prod/patch.yaml:7"]);
}

#[test]
#[ignore = "needs helm and kustomize"]
fn values_are_taken_as_helm_and_kustomize_take_them() {
    let inflated =
        "helmGlobals: {chartHome: ..}\nhelmCharts: [{name: app, valuesMerge: merge, valuesInline: {ipc: true}}]";
    let desk =
        desk(&[("on.yaml", "ipc: true\n"), ("off.yaml", "ipc: false\n"), ("repo/k/kustomization.yaml", inflated)]);
    run(&desk, "check repo/app --values off.yaml,on.yaml").exits(1);
    run(&desk, "check repo/app -f on.yaml").exits(2).says("go with --values");
    run(&desk, "check repo/k").exits(0);
    desk.write("other/Chart.yaml", "{apiVersion: v2, name: other, version: 1.0.0}");
    desk.write("other/templates/a.yaml", "{{ if not .Values.ipc }}{{ fail \"no values\" }}{{ end }}");
    run(&desk, "check repo/app other --values - < on.yaml").exits(1);
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_chart_finds_a_removed_api_only_where_it_is_served() {
    let budget = indoc! {r#"
        apiVersion: {{ if .Capabilities.APIVersions.Has "policy/v1beta1" }}policy/v1beta1{{ else }}policy/v1{{ end }}
        kind: PodDisruptionBudget
        metadata: {name: web}
        spec: {minAvailable: 1}
    "#};
    let desk = desk(&[("repo/app/templates/budget.yaml", budget)]);
    run(&desk, "check repo/app").exits(0);
    run(&desk, "check repo/app --kube-version 1.24").says("policy/v1beta1");
    let asking = r#"{{ $api := "policy/v1beta1" }}{{ $all := .Capabilities.APIVersions }}
        {{ fail (print ($all.Has $api) ($api | $all.Has) (has $api .Capabilities.APIVersions) ($all.Has (print "v1"))) }}"#;
    desk.write("repo/app/templates/budget.yaml", asking);
    run(&desk, "check repo/app").says("false false false true");
    run(&desk, "check repo/app --kube-version 1.24").says("true true true true");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn no_complaint_of_a_tool_shows_a_secret() {
    let desk = desk(&[("repo/app/templates/a.yaml", "{{ range .Values.a }}{{ end }}"), ("a.yaml", "a: swordfish-9")]);
    for flag in ["--values a.yaml", "--set a=swordfish-9", "--set a=b,swordfish", "--set-json 'a={\"b\":\"swordfish\"'"]
    {
        run(&desk, &format!("check repo/app {flag}")).exits(2).says("helm cannot render").never_says("swordfish");
    }
    for value in ["swordfish", "zq7", "73914628"] {
        desk.write("a.yaml", format!("a: {value}"));
        desk.write(
            "repo/app/templates/a.yaml",
            r#"{{ fail (print "not " .Values.a ", " (upper (print .Values.a))) }}"#,
        );
        run(&desk, "check repo/app --values a.yaml").exits(2).says("a.yaml:1:3): not (redacted), (redacted)");
    }
    desk.write("a.yaml", "a: swordfish");
    desk.write(
        "repo/app/templates/a.yaml",
        r#"{{ fail (print "not " (trunc 5 .Values.a) " or " (b32enc .Values.a)) }}"#,
    );
    run(&desk, "check repo/app --values a.yaml").exits(2).says("not (redacted) or (redacted)");
    desk.write("repo/prod/a.env", b"\xff=swordfish\n");
    for field in ["secretGenerator: [{name: a, envs: [a.env]}]", "patches: [{patch: 'stringData: {a: swordfish'}]"] {
        desk.write("repo/prod/kustomization.yaml", format!("resources: [../base]\n{field}"));
        run(&desk, "check repo/prod").exits(2).says("cannot render").never_says("swordfish").never_says("115 119");
    }
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_planned_change_is_what_its_overlay_builds() {
    let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: default}}";
    let level = "labels: [{pairs: {pod-security.kubernetes.io/enforce: baseline}}]";
    let desk = desk(&[
        ("cluster.yaml", &format!("{namespace}\n---\n{WEB}      hostPID: true\n")),
        ("rules/kustomization.yaml", &format!("resources: [namespace.yaml]\n{level}")),
        ("rules/namespace.yaml", namespace),
    ]);
    run(&desk, "scan --with rules").exits(1).says("hostPID");
    run(&desk, "scan --with rules --baseline b.json --update-baseline").exits(0).says("breaks only what");
    desk.write("rules/kustomization.yaml", "resources: [namespace.yaml, 'https://git.example/more']");
    run(&desk, "scan --with rules").exits(2).says("is not in this repository");
}

#[test]
fn a_planned_change_that_can_have_no_effect_says_so() {
    let policy = indoc! {"
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicy
        metadata: {name: never}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
          validations: [{expression: 'false'}]
    "};
    let desk = desk(&[("cluster.yaml", WEB), ("quota.yaml", &QUOTA.replace("hard", "hart")), ("policy.yaml", policy)]);
    run_with(&desk, "/none", "scan --with quota.yaml").exits(2).says("hart");
    run_with(&desk, "/none", "scan --with policy.yaml").exits(0).says("no binding names it");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn the_earlier_form_is_rendered_too() {
    let desk = desk(&[
        ("repo/old/kustomization.yaml", "{resources: [../base], namePrefix: p-}"),
        ("repo/new/kustomization.yaml", "{resources: [../base], namePrefix: p-, commonLabels: {a: b}}"),
    ]);
    run(&desk, "check repo/new --old repo/old").exits(1).says("selector");
    run(&desk, "check repo/old --old repo/old").exits(0);
    run(&desk, "check repo/app --old repo/app --release-name mine").exits(0);
    run(&desk, "check repo/app --old repo/app --set debug=false").exits(2).says("helm get manifest");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn helm_needs_its_namespace_before_the_chart_creates_it() {
    let desk = desk(&[("repo/app/templates/ns.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: ml}}")]);
    run(&desk, "check repo/app -n ml").exits(1).says("a first install fails");
    run(&desk, "check repo/app -n ml --create-namespace").exits(0);
    run(&desk, "check repo/app").exits(0);
}

#[test]
#[ignore = "needs helm"]
fn a_dependency_that_the_values_switch_off_is_not_missed() {
    let chart = "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [\
        {name: db, version: 1.x, repository: 'https://charts.example', condition: 'db.enabled,global.db'}]}";
    let values = "{ipc: false, debug: false, resources: {}, db: {enabled: false}}";
    let desk = desk(&[("repo/app/Chart.yaml", chart), ("repo/app/values.yaml", values)]);
    run(&desk, "check repo/app").exits(0);
    run(&desk, "check repo/app --set ipc=true").exits(1).says("error[pod-security]");
    for flags in ["--set db.enabled=true", "--set db.enabled=null", r#"--set-json '{"db":{"enabled":true}}'"#] {
        run(&desk, &format!("check repo/app {flags}")).exits(3).says("helm dependency build");
    }
}

#[test]
#[ignore = "needs helm"]
fn a_charts_own_words_after_a_line_break_are_shown() {
    let desk = desk(&[("repo/app/templates/stop.yaml", r#"{{ fail "Not yet.\nOnce it is ready, try again." }}"#)]);
    run(&desk, "check repo/app").exits(2).says("Once it is ready");
}

#[test]
fn the_users_helm_decides_on_an_object_that_is_rendered_twice() {
    let account = crate::releases::ACCOUNT;
    let twice = crate::releases::chart(&[account, account]);
    for (version, exit) in [("v3.19.0", 1), ("v4.2.0", 0)] {
        let helm = format!("#!/bin/sh\nif [ $1 = version ]; then echo {version}; else echo '{twice}'; fi\n");
        let desk = desk(&[("bin/helm", &helm), ("old.yaml", account)]);
        shell_in(desk.path(), "chmod +x bin/helm").exits(0);
        run_with(&desk, "bin", "check repo/app").exits(exit).says("Helm 3 refuses");
        run_with(&desk, "bin", "check repo/app --old old.yaml").exits(0);
    }
}
