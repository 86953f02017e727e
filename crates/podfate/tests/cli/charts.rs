//! What rendered charts bring: many objects in one namespace, `# Source:` lines, and agents with many host mounts.

use crate::support::{Desk, enforcing, pod};

fn accounts(names: &[(&str, &str)]) -> String {
    let account = |(namespace, name): &(&str, &str)| {
        format!("---\n{{apiVersion: v1, kind: ServiceAccount, metadata: {{namespace: {namespace}, name: {name}}}}}\n")
    };
    names.iter().map(account).collect()
}

#[test]
fn a_missing_namespace_is_told_once_and_its_other_objects_are_listed() {
    let desk = Desk::with(&[("chart.yaml", &accounts(&[("ml", "a"), ("ml", "b"), ("ml", "c"), ("web", "d")]))]);
    let errors = |flags: &str| {
        let ran = desk.run(&format!("check chart.yaml --complete {flags}")).exits(1).says("4 denied");
        ran.out.matches("error[namespace-missing]").count()
    };
    assert_eq!((errors(""), errors("-v")), (2, 4));
    desk.run("check chart.yaml --complete")
        .says("also refused, since Namespace ml does not exist: ServiceAccount ml/b, ServiceAccount ml/c\n");
}

#[test]
fn a_removed_api_in_helms_output_points_to_the_flag_that_tells_a_chart_what_is_served() {
    let budget = "{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}}\n";
    let desk = Desk::with(&[]);
    desk.pipe(format!("---\n# Source: app/templates/pdb.yaml\n{budget}"), "check -").exits(1).says("--api-versions");
    desk.pipe(budget, "check -").exits(1).says("api-removed").never_says("--api-versions");
}

#[test]
fn each_mount_that_a_fix_removes_is_told_by_its_volume() {
    let volumes = "volumes: [{name: proc, hostPath: {path: /proc}}, {name: sys, hostPath: {path: /sys}}],";
    let mounts = "volumeMounts: [{name: proc, mountPath: /host/proc}, {name: sys, mountPath: /host/sys}],";
    Desk::with(&[("cluster.yaml", &enforcing("baseline")), ("agent.yaml", &pod("agent", volumes, mounts))])
        .run("fix agent.yaml --cluster cluster.yaml --unsafe")
        .exits(0)
        .says("whose volume proc is gone")
        .says("whose volume sys is gone");
}
