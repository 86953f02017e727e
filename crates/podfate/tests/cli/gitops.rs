//! What Flux and Argo CD permit, where they send it, and what a remote source may bring.
#![cfg(unix)]

use crate::repositories::{OWN, WEB, application, desk, flux, run, run_with};
use crate::support::{Desk, enforcing, findings, pod};

#[test]
fn a_project_refuses_sources_destinations_and_kinds() {
    let role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r}}";
    let desk = Desk::with(&[("web/web.yaml", WEB), ("web/role.yaml", role)]);
    let open = [
        ("sourceRepos", "['https://git.example/team/*']"),
        ("destinations", "[{name: in-cluster, namespace: 'def*'}]"),
        ("clusterResourceWhitelist", "[{group: '*', kind: 'Cluster*'}]"),
    ];
    let check = |field: &str, value: &str, destination: &str| {
        let fields = open.into_iter().filter(|(own, _)| *own != field).chain([(field, value)]);
        let spec = fields.map(|(field, value)| format!("{field}: {value}")).collect::<Vec<_>>().join(", ");
        let project =
            format!("{{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {{name: p}}, spec: {{{spec}}}}}");
        let own = application("path: web").replace("destination: {", &format!("destination: {{{destination}"));
        desk.write("a.yaml", format!("{own}  project: p\n---\n{project}"));
        desk.run("check a.yaml")
    };
    check("description", "a", "").exits(0);
    check("sourceRepos", "['!https://git.example/other/*']", "").exits(0);
    let refusals = [
        ("sourceRepos", "['https://git.example/*']", "the source https://git.example/team/fleet"),
        ("sourceRepos", "['*', '!https://GIT.example/team/fleet.git']", "the source"),
        ("destinations", "[{server: '*', namespace: ml}]", "the namespace \"default\""),
        ("destinations", "[{server: '*', namespace: '*'}, {server: '*', namespace: '!default'}]", "the namespace"),
        ("clusterResourceWhitelist", "[]", "to apply ClusterRole r"),
        ("clusterResourceBlacklist", "[{group: 'rbac.*', kind: '*'}]", "to apply ClusterRole r"),
        ("namespaceResourceWhitelist", "[{group: '', kind: '*'}]", "to apply Deployment web"),
        ("namespaceResourceBlacklist", "[{group: apps, kind: Deployment}]", "to apply Deployment web"),
    ];
    for (field, value, words) in refusals {
        check(field, value, "").exits(1).says("operator-refuses").says(words);
    }
    check("destinations", "[{name: dev, namespace: '*'}]", "name: prod, ").exits(1);
    check("destinations", "[{server: 'https://a.example', namespace: '*'}]", "name: prod, ")
        .exits(3)
        .says("another name");
    desk.write("a.yaml", application("path: web") + "  project: gone");
    desk.run("check a.yaml").exits(0);
    desk.write("c.yaml", "{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: p}}");
    desk.run("check a.yaml --cluster c.yaml").exits(1).says("the project gone does not exist");
}

#[test]
fn what_goes_to_another_cluster_is_judged_only_by_that_one() {
    let desk = Desk::with(&[
        ("cluster.yaml", &enforcing("baseline")),
        ("repo/a.yaml", &application("path: web").replace("destination: {", "destination: {name: prod, ")),
        ("repo/web/web.yaml", &format!("{WEB}      hostPID: true\n")),
    ]);
    let check = |flags: &str| desk.run(&format!("check repo --cluster cluster.yaml {flags}"));
    check("").exits(3).says("--destination prod").never_says("hostPID");
    check("--destination prod").exits(1).says("hostPID").says("1 object");
    check("--destination in-cluster").exits(0);
    check("--destination dev").exits(2).says("to which nothing goes");
    desk.run("check repo -v").exits(0).says("Deployment default/web");
    desk.write("repo/a.yaml", application("chart: db").replace("destination: {", "destination: {name: prod, "));
    check("--destination prod").exits(3).says("helm pull db");
}

#[test]
fn argo_cd_applies_hidden_files() {
    let desk = Desk::with(&[
        ("cluster.yaml", &enforcing("baseline")),
        ("repo/a.yaml", &application("path: web")),
        ("repo/web/web.yaml", WEB),
        ("repo/web/.yamllint.yaml", "extends: default\n"),
    ]);
    desk.run("check repo --cluster cluster.yaml").exits(0);
    desk.write("repo/web/.bad.yaml", pod("bad", "hostPID: true,", ""));
    desk.run("check repo --cluster cluster.yaml").exits(1).says("hostPID");
}

#[test]
fn what_a_remote_source_may_install_is_unknown_and_no_error() {
    let definition = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
        metadata: {name: helmreleases.helm.toolkit.fluxcd.io}, spec: {group: helm.toolkit.fluxcd.io, scope: Namespaced,
        names: {kind: HelmRelease, plural: helmreleases}, versions: [{name: v2, served: true, storage: true,
        schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}";
    let remote = flux("HelmRelease", "db", "chart: {spec: {chart: db, sourceRef: {kind: HelmRepository, name: r}}}");
    let desk = Desk::with(&[("cluster.yaml", definition), ("remote.yaml", &remote)]);
    let check = |arguments: &str| run_with(&desk, "/none", &format!("check in.yaml --complete {arguments}"));
    let needy = [
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, namespace: db}}".into(),
        "{apiVersion: db.example/v1, kind: Table, metadata: {name: a}}".into(),
        pod("a", "serviceAccountName: db,", ""),
        pod("a", "runtimeClassName: db,", ""),
        pod("a", "priorityClassName: db,", ""),
        pod("a", "", "envFrom: [{secretRef: {name: db}}],"),
    ];
    for input in needy {
        desk.write("in.yaml", &input);
        check("").exits(1);
        assert_eq!(check("remote.yaml -o json").exits(3).result()["verdict"], "unknown", "{input}");
        check("remote.yaml --assume-pass HelmRelease").exits(0);
    }
    // The chart goes to another namespace.
    desk.write("remote.yaml", remote + "  targetNamespace: db\n");
    check("remote.yaml").exits(1);
}

#[test]
#[ignore = "needs helm and kustomize"]
fn flux_applies_as_its_account() {
    let binding = |role: &str| {
        format!(
            "{{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {{name: b}}, subjects: [{{kind: \
             ServiceAccount, name: tenant, namespace: default}}], roleRef: {{kind: ClusterRole, name: {role}}}}}"
        )
    };
    let own = flux("Kustomization", "a", &format!("{OWN}\npath: base\nserviceAccountName: tenant"));
    let desk = desk(&[("repo/a.yaml", &own), ("view.yaml", &binding("view")), ("all.yaml", &binding("cluster-admin"))]);
    let report = run(&desk, "check repo/a.yaml --cluster view.yaml -o json").exits(1).json();
    assert_eq!(findings(&report["results"][1]), ["error rbac-forbidden RBAC"]);
    run(&desk, "check repo/a.yaml --cluster all.yaml").exits(0);
}

#[test]
#[ignore = "needs helm and kustomize"]
fn flux_leaves_out_what_its_source_ignores() {
    let source = "{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: flux-system}, spec: {ignore: 'RULE'}}";
    let desk = Desk::with(&[
        ("cluster.yaml", &enforcing("baseline")),
        ("repo/apps/web.yaml", WEB),
        ("repo/apps/drafts/bad.yaml", &pod("bad", "hostPID: true,", "")),
        ("repo/.sourceignore", "# not yet\ndrafts/\n"),
    ]);
    let check = |rule: &str| {
        desk.write(
            "repo/a.yaml",
            source.replace("RULE", rule) + "\n" + &flux("Kustomization", "a", &format!("{OWN}\npath: apps")),
        );
        run(&desk, "check repo")
    };
    check("").exits(0).says("3 objects");
    check("!/apps/**/bad.yaml").exits(1);
    desk.write("repo/apps/kustomization.yaml", "resources: [web.yaml, drafts/bad.yaml]");
    check("").exits(2).says("Flux lacks repo/apps/drafts/bad.yaml");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn flux_applies_the_hidden_files_that_its_source_keeps() {
    let own = flux("Kustomization", "a", &format!("{OWN}\npath: apps"));
    let cases = [(".bad.yaml", 1), (".old/bad.yaml", 1), (".sops.yaml", 0), (".github/a/bad.yaml", 0)];
    for (name, code) in cases {
        let desk = Desk::with(&[("cluster.yaml", &enforcing("baseline")), ("repo/apps/web.yaml", WEB)]);
        desk.write("repo/a.yaml", &own);
        desk.write(&format!("repo/apps/{name}"), pod("bad", "hostPID: true,", ""));
        run(&desk, "check repo").exits(code);
    }
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_target_path_with_an_index_keeps_the_other_items() {
    let from = "values: {a: {b: [{c: 1}, {c: 2, d: 3}]}}\nvaluesFrom: [{kind: ConfigMap, name: c, valuesKey: a, targetPath: 'a.b[1].c'}]";
    let release = flux("HelmRelease", "a", &format!("chart: {{spec: {{chart: app, {OWN}}}}}\n{from}"));
    let desk = desk(&[
        (
            "repo/a.yaml",
            &format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: c}}, data: {{a: '7'}}}}\n{release}"),
        ),
        ("repo/app/templates/web.yaml", &pod("p{{ range .Values.a.b }}-{{ .c }}{{ .d }}{{ end }}", "", "")),
    ]);
    run(&desk, "check repo/a.yaml -v").exits(0).says("Pod default/p-1-73");
}
