//! What Flux and Argo CD install.

use indoc::formatdoc;

use super::{OWN, QUOTA, WEB, application, desk, errors, flux, run, run_with};
use crate::support::{Desk, enforcing};

#[test]
fn an_application_is_followed_only_into_its_own_repository() {
    let desk = Desk::with(&[
        ("cluster.yaml", &enforcing("baseline")),
        ("apps/a.yaml", &application("path: web")),
        ("web/web.yaml", &format!("{WEB}      hostPID: true\n")),
        (".git/config", "[remote \"origin\"]\n\turl = git@git.example:team/fleet.git\n"),
    ]);
    desk.run("check apps --cluster cluster.yaml").exits(1).says("web/web.yaml:13");
    desk.run("check apps web --cluster cluster.yaml").exits(1).says("2 objects");
    desk.write(".git/config", "[remote \"origin\"]\n\turl = git@git.example:team/other.git\n");
    desk.run("check apps --cluster cluster.yaml").exits(3).says("git clone https://git.example/team/fleet");
    desk.run("check apps --cluster cluster.yaml --repo-url https://git.example/team/fleet").exits(1);
    desk.write("apps/a.yaml", application("path: ../gone"));
    desk.run("check apps --repo-url https://git.example/team/fleet").exits(2).says("the repository has no ../gone");
}

#[test]
fn an_application_set_makes_an_application_of_each_folder() {
    let set = |generator: &str| {
        formatdoc! {"
            apiVersion: argoproj.io/v1alpha1
            kind: ApplicationSet
            metadata: {{name: teams}}
            spec:
              goTemplate: true
              generators: [{generator}]
              template:
                metadata: {{name: '{{{{.path.basename}}}}'}}
                spec:
                  source: {{repoURL: 'https://git.example/fleet', path: '{{{{ .path.path }}}}'}}
                  destination: {{namespace: '{{{{index .path.segments 1}}}}'}}
                  syncPolicy: {{syncOptions: [CreateNamespace=true]}}
        "}
    };
    let git =
        "{git: {repoURL: 'https://git.example/fleet', directories: [{path: teams/*}, {path: teams/c, exclude: true}]}}";
    let desk = Desk::with(&[
        ("set.yaml", &set(git)),
        ("teams/a/w.yaml", WEB),
        ("teams/b/w.yaml", WEB),
        ("teams/c/w.yaml", WEB),
    ]);
    desk.run("check set.yaml -v")
        .exits(0)
        .says("Deployment a/web")
        .says("Deployment b/web")
        .says("Namespace b")
        .never_says("c/web");
    desk.write("set.yaml", set("{clusters: {}}"));
    desk.run("check set.yaml").exits(3).says("clusters generator");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn flux_fills_in_variables_and_installs_a_chart_with_its_values() {
    let variables = "postBuild: {substitute: {IPC: 'true'}, substituteFrom: [{kind: Secret, name: hidden}]}";
    let release =
        flux("HelmRelease", "web", &format!("chart: {{spec: {{chart: app, {OWN}}}}}\nvalues:\n  ipc: ${{IPC}}"));
    let desk = desk(&[
        ("repo/clusters/apps.yaml", &flux("Kustomization", "apps", &format!("{OWN}\npath: ./apps\n{variables}"))),
        ("repo/apps/release.yaml", &release),
        ("repo/apps/map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: '${NAME}'}}"),
    ]);
    let ran = run(&desk, "check repo").exits(1).says("repo/apps/release.yaml:8").says("--substitute NAME=VALUE");
    ran.says("4 objects");
    run(&desk, "check repo --substitute NAME=a").says("5 objects").never_says("unknown");
    run(&desk, "check repo --substitute IPC=false").exits(2).says("--substitute IPC has no effect");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_cluster_that_installs_its_own_folder_is_judged_once_and_in_the_order_of_its_dependencies() {
    let late = flux("Kustomization", "a-late", &format!("{OWN}\npath: base\ndependsOn: [{{name: early}}]"));
    let desk = desk(&[
        ("repo/prod/flux-system/kustomization.yaml", "resources: [sync.yaml]"),
        ("repo/prod/flux-system/sync.yaml", &flux("Kustomization", "flux-system", &format!("{OWN}\npath: ./prod"))),
        ("repo/prod/a.yaml", &late),
        ("repo/prod/b.yaml", &flux("Kustomization", "early", &format!("{OWN}\npath: accounts"))),
        ("repo/accounts/a.yaml", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: runner}}"),
    ]);
    let report = run(&desk, "check repo/prod -o json").exits(0).json();
    let names: Vec<_> = report["results"].items().iter().map(|result| result["subject"]["name"].str()).collect();
    assert_eq!(names[3..], ["runner", "web"]);
}

#[test]
#[ignore = "needs helm and kustomize"]
fn flux_patches_what_it_builds_and_what_helm_renders() {
    let patches =
        "patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/template/spec/hostPID, value: true}'}]";
    let chart = format!("chart: {{spec: {{chart: app, {OWN}}}}}\npostRenderers:\n- kustomize:\n    {patches}");
    let desk = desk(&[
        (
            "repo/a.yaml",
            &flux("Kustomization", "a", &format!("{OWN}\npath: base\ntargetNamespace: default\n{patches}")),
        ),
        ("repo/b.yaml", &flux("HelmRelease", "b", &chart)),
    ]);
    assert_eq!(errors(&desk, "repo/a.yaml"), ["repo/a.yaml:9"]);
    assert_eq!(errors(&desk, "repo/b.yaml"), ["repo/b.yaml:9"]);
}

#[test]
#[ignore = "needs helm and kustomize"]
fn argo_cd_renders_a_chart_of_the_repository_or_a_pulled_one() {
    let desk = desk(&[
        ("repo/a.yaml", &application("path: app, helm: {valueFiles: [../prod.yaml]}")),
        ("repo/prod.yaml", "ipc: true\n"),
        (
            "b.yaml",
            &application("chart: app, targetRevision: 1.0.0, helm: {parameters: [{name: debug, value: 'true'}]}"),
        ),
    ]);
    assert_eq!(errors(&desk, "repo"), ["repo/prod.yaml:1"]);
    run(&desk, "check b.yaml").exits(3).says("--untardir .charts/app-1.0.0");
    desk.expect("mkdir .charts && tar -C repo -czf .charts/app-1.0.0.tgz app", 0, "");
    assert_eq!(errors(&desk, "b.yaml --charts .charts"), ["b.yaml:6"]);

    desk.write("b.yaml", application("chart: app, targetRevision: 1.0.0"));
    desk.write("cluster.yaml", QUOTA);
    assert_eq!(errors(&desk, "b.yaml --charts .charts"), ["b.yaml:6"]);
    run(&desk, "fix b.yaml --charts .charts --write").exits(0);
    assert!(desk.read("b.yaml").contains("valuesObject"));
}

#[test]
fn argo_cd_chooses_its_tool_by_the_settings_that_set_something() {
    let desk = desk(&[("repo/base/kustomization.yaml", "kind: Kustomization\nresources: [web.yaml]\n")]);
    let check = |source: &str| {
        desk.write("repo/a.yaml", application(source));
        run_with(&desk, "/none", "check repo/a.yaml")
    };
    check("path: base, directory: {recurse: false, jsonnet: {}}, helm: {}").exits(2).says("needs kustomize");
    check("path: base, directory: {recurse: true}").exits(2).says("remove `directory`");
    check("path: app, directory: {recurse: true}, helm: {releaseName: a}").exits(2).says("both helm and directory");
    check("path: app, helm: {parameters: [{name: ipc, value: true}]}").exits(2).says("must be a string");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn argo_cd_expands_patterns_and_its_variables() {
    let desk = desk(&[("repo/app/a/1.yaml", "ipc: false\n"), ("repo/app/a/2.yaml", "ipc: true\n")]);
    let write = |source: &str| desk.write("repo/a.yaml", application(source));
    write("path: app, helm: {valueFiles: ['${ARGOCD_APP_NAME}/*.yaml'], ignoreMissingValueFiles: true}");
    assert_eq!(errors(&desk, "repo/a.yaml"), ["repo/app/a/2.yaml:1"]);
    write("path: app, helm: {valueFiles: [a/2.yaml, 'a/*.yaml']}");
    run(&desk, "check repo/a.yaml").exits(0);
    write(
        "path: base, kustomize: {commonLabels: {at: $ARGOCD_APP_REVISION_SHORT}, components: [../gone], \
         ignoreMissingComponents: true}",
    );
    run(&desk, "check repo/a.yaml").exits(0).says("2 objects");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn flux_puts_a_target_path_over_inline_values_and_patches_hooks() {
    let chart = format!("chart: {{spec: {{chart: app, {OWN}}}}}");
    let from = "values: {ipc: false}\nvaluesFrom: [{kind: ConfigMap, name: c, valuesKey: a, targetPath: ipc}]";
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: 'true'}}";
    let desk = desk(&[("repo/a.yaml", &format!("{map}\n{}", flux("HelmRelease", "a", &format!("{chart}\n{from}"))))]);
    assert_eq!(errors(&desk, "repo/a.yaml"), ["repo/a.yaml:1"]);

    let hook = "{apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {helm.sh/hook: pre-install}}, \
                spec: {containers: [{name: a, image: a}]}}";
    desk.write("repo/app/templates/hook.yaml", hook);
    let patch = "{target: {kind: Pod}, patch: '- {op: add, path: /spec/hostPID, value: true}'}";
    for (strategy, exit) in [("", 1), ("postRenderStrategy: nohooks", 0)] {
        let spec = format!("{chart}\npostRenderers: [{{kustomize: {{patches: [{patch}]}}}}]\n{strategy}");
        desk.write("repo/a.yaml", flux("HelmRelease", "a", &spec));
        run(&desk, "check repo/a.yaml").exits(exit);
    }
}

#[test]
#[ignore = "needs helm and kustomize"]
fn flux_adopts_what_helm_alone_refuses() {
    let chart = format!("chart: {{spec: {{chart: app, {OWN}}}}}");
    let desk = desk(&[
        ("stored.yaml", WEB),
        ("repo/a.yaml", &flux("HelmRelease", "a", &chart)),
        ("repo/b.yaml", &flux("HelmRelease", "b", &format!("{chart}\ninstall: {{disableTakeOwnership: true}}"))),
    ]);
    for (input, code) in [("app", 1), ("app --take-ownership", 0), ("a.yaml", 0), ("b.yaml", 1)] {
        let ran = run(&desk, &format!("check repo/{input} --cluster stored.yaml")).exits(code);
        assert_eq!(ran.out.contains("helm-not-owner"), code == 1);
    }
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_source_that_names_another_revision_is_an_assumption() {
    let follow = |revision: &str| {
        let source = format!(
            "{{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {{name: flux-system}}, spec: {{ref: {{{revision}}}}}}}\n"
        );
        let objects = source + &flux("Kustomization", "a", &format!("path: repo/base\n{OWN}"));
        run(&desk(&[("flux.yaml", &objects)]), "check flux.yaml").exits(0)
    };
    for revision in ["tag: v1", "branch: v1", "name: v1"] {
        follow(revision).says("the revision v1 of GitRepository flux-system is as the files are now");
    }
    follow("branch: main").never_says("the revision");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_helm_release_that_is_tried_once_must_wait_for_its_namespace() {
    let release = |name: &str, more: &str| {
        let chart = format!("chart: {{spec: {{chart: repo/app, {OWN}}}}}");
        flux("HelmRelease", name, &format!("{chart}\ntargetNamespace: shop\n{more}"))
    };
    let check = |more: &str| {
        let both = release("a", more) + &release("b", "install: {createNamespace: true}");
        run(&desk(&[("flux.yaml", &both)]), "check flux.yaml")
    };
    check("").exits(3).says("does not wait for the release that creates the namespace shop");
    for cure in ["dependsOn: [{name: b}]", "install: {remediation: {retries: 3}}", "storageNamespace: shop"] {
        check(cure).exits(0);
    }
}
