//! `--each` on a folder whose files hold objects of the same name.

use crate::support::{Desk, pod};

#[test]
fn an_input_finds_the_config_map_of_its_own_file() {
    let sample = |name: &str, key: &str| {
        let volume = format!("volumes: [{{name: code, configMap: {{name: code, items: [{{key: {key}, path: a}}]}}}}],");
        let user = pod(name, &volume, "volumeMounts: [{name: code, mountPath: /code}],");
        format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: code}}, data: {{{name}: x}}}}\n---\n{user}")
    };
    let desk = Desk::with(&[("all/a.yaml", &sample("a", "a")), ("all/b.yaml", &sample("b", "b"))]);
    desk.run("check all --each").exits(0);
    desk.run("check all").exits(1).says("couldn't find key a");
    desk.write("all/a.yaml", sample("a", "b"));
    desk.run("check all --each").exits(1).says("couldn't find key b");
}

#[test]
fn an_input_meets_the_rule_of_its_own_file_and_is_shown_that() {
    let sample = |name: &str, most: u32| {
        let quota =
            format!("{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: q}}, spec: {{hard: {{cpu: {most}}}}}}}");
        format!("{quota}\n---\n{}", pod(name, "", "resources: {requests: {cpu: 2}},"))
    };
    let desk = Desk::with(&[("all/a.yaml", &sample("a", 1)), ("all/b.yaml", &sample("b", 3))]);
    desk.run("check all --each").exits(1).says("1 denied").says("all/a.yaml:1:").never_says("all/b.yaml");
}
