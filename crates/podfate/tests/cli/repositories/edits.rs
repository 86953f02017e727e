//! What `fix` edits, where its objects are rendered.

use super::{HOST_NETWORK, OWN, QUOTA, WEB, desk, flux, run};
use crate::support::enforcing;

#[test]
#[ignore = "needs helm and kustomize"]
fn fix_edits_values_where_a_render_proves_it() {
    let desk = desk(&[("prod.yaml", "# for production\nipc: true\n")]);
    desk.write("cluster.yaml", format!("{}---\n{QUOTA}", enforcing("baseline")));
    run(&desk, "fix repo/app --values prod.yaml --unsafe").exits(0).says("+++ prod.yaml").says("+ipc: false");
    run(&desk, "fix repo/app --values prod.yaml --unsafe --write").exits(0);
    assert!(desk.read("prod.yaml").starts_with("# for production\n"));
    run(&desk, "check repo/app --values prod.yaml").exits(0);

    // The value now fills a ConfigMap too, which nobody asked to change.
    let other =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: {{ toJson .Values.resources | quote }} } }";
    desk.write("repo/app/templates/other.yaml", other);
    run(&desk, "fix repo/app --write").exits(1).says("changes more");
    assert!(desk.read("repo/app/values.yaml").contains("resources: {}"));
    run(&desk, "fix repo/app -o yaml").exits(0).says("cpu: 100m");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn fix_edits_an_overlay_and_leaves_its_base_alone() {
    let desk = desk(&[
        ("repo/prod/kustomization.yaml", "resources: [../base]\npatches:\n- path: patch.yaml\n"),
        ("repo/prod/patch.yaml", HOST_NETWORK),
    ]);
    desk.write("cluster.yaml", format!("{}---\n{QUOTA}", enforcing("baseline")));
    run(&desk, "fix repo/prod --unsafe --write").exits(0);
    assert_eq!(desk.read("repo/base/web.yaml"), WEB);
    assert!(!desk.read("repo/prod/patch.yaml").contains("hostNetwork"));
    assert!(desk.read("repo/prod/kustomization.yaml").contains("- patch: |\n    - op: add\n"));
    run(&desk, "check repo/prod").exits(0);
}

#[test]
#[ignore = "needs helm and kustomize"]
fn fix_edits_the_values_of_a_helm_release_through_its_kustomization() {
    let desk = desk(&[
        ("repo/apps/kustomization.yaml", "resources: [release.yaml]\n"),
        ("repo/apps/release.yaml", &flux("HelmRelease", "web", &format!("chart: {{spec: {{chart: app, {OWN}}}}}"))),
    ]);
    desk.write("cluster.yaml", QUOTA);
    run(&desk, "check repo/apps").exits(1);
    run(&desk, "fix repo/apps --write").exits(0).says("1 fixed");
    assert!(desk.read("repo/apps/release.yaml").contains("cpu: 100m"));
}
