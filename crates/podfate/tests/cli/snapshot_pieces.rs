//! A snapshot that is named alone is read piece by piece, and one in a folder whole. Both must give the same.

use std::fmt::Write;

use crate::support::{Desk, Ran, enforcing, pod};

const SPEC: &str = "hostPID: true, containers: [{name: app, image: i, resources: {limits: {cpu: 1}}}]";

/// A node with room for one more pod, beside 600 in several pieces.
fn desk() -> Desk {
    let mut cluster = enforcing("baseline")
        + "---\n{apiVersion: v1, kind: Node, metadata: {name: a}, status: {allocatable: {cpu: 601, pods: 999}}}\n";
    let labels = Vec::from_iter((0..15).map(|index| format!("l{index}: {}", "x".repeat(60)))).join(", ");
    for set in 0..3 {
        let template = format!("{{metadata: {{labels: {{app: s{set}}}}}, spec: {{{SPEC}}}}}");
        let spec = format!("{{replicas: 200, selector: {{matchLabels: {{app: s{set}}}}}, template: {template}}}");
        let identity = "apiVersion: apps/v1, kind: ReplicaSet";
        writeln!(cluster, "---\n{{{identity}, metadata: {{name: s{set}, uid: s{set}}}, spec: {spec}}}").unwrap();
        let owner = format!("{{{identity}, name: s{set}, uid: s{set}, controller: true}}");
        for replica in 0..200 {
            let name = format!("s{set}-{replica}");
            let metadata =
                format!("name: {name}, uid: {name}, labels: {{app: s{set}, {labels}}}, ownerReferences: [{owner}]");
            writeln!(
                cluster,
                "---\n{{apiVersion: v1, kind: Pod, metadata: {{{metadata}}}, spec: {{nodeName: a, {SPEC}}}}}"
            )
            .unwrap();
        }
    }
    let desk =
        Desk::with(&[("cluster.yaml", &cluster), ("pod.yaml", &pod("new", "", "resources: {limits: {cpu: 1}},"))]);
    desk.run("snapshot --cluster cluster.yaml written.yaml").exits(0);
    assert!(desk.read("written.yaml").len() > 600_000);
    desk
}

#[track_caller]
fn both_ways(desk: &Desk, command: &str, file: &str) -> Ran {
    let folder = file.split('/').next().unwrap();
    let [alone, whole] = [file, folder].map(|cluster| desk.run(&format!("{command} --cluster {cluster}")));
    assert_eq!((alone.code, &alone.out, &alone.err), (whole.code, &whole.out, &whole.err));
    alone
}

/// `text` with the first `old` in the pod s1-100, from its name on, replaced; and the line of that.
fn edited(text: &str, old: &str, new: &str) -> (String, usize) {
    let start = text.find("  name: s1-100\n").unwrap();
    let at = start + text[start..].find(old).unwrap();
    ([&text[..at], new, &text[at + old.len()..]].concat(), text[..at].matches('\n').count() + 1)
}

#[test]
fn verdicts_and_lines_are_the_same() {
    let desk = desk();
    let written = desk.read("written.yaml");
    desk.write("plain/s.yaml", &written);
    desk.expect("mkdir packed && gzip < written.yaml > packed/s.yaml.gz", 0, "");
    let line = written[..written.rfind("      hostPID").unwrap()].matches('\n').count() + 1;
    for file in ["plain/s.yaml", "packed/s.yaml.gz"] {
        both_ways(&desk, "check pod.yaml", file).exits(0);
        both_ways(&desk, "scan -o github", file).exits(1).says(&format!("line={line},"));
    }
}

#[test]
fn an_edit_by_hand_counts() {
    let desk = desk();
    let written = desk.read("written.yaml");
    let larger = "---\n{apiVersion: v1, kind: Pod, metadata: {name: s1-100}, spec: {nodeName: a, containers: [{name: app, image: i, resources: {limits: {cpu: 2}}}]}}\n";
    for (text, code) in [
        (edited(&written, "cpu: ", "cpu: 2 # ").0, 1),
        (edited(&written, "cpu: ", "cpu: &two 2 # ").0, 1),
        (written.replace("# end of", &format!("{larger}# end of")), 1),
        (written.replacen("---\n", &format!("{larger}---\n"), 1), 0),
    ] {
        desk.write("in/s.yaml", text);
        both_ways(&desk, "check pod.yaml", "in/s.yaml").exits(code);
    }
}

#[test]
fn a_fault_is_reported_at_its_line() {
    let desk = desk();
    let written = desk.read("written.yaml");
    for (old, new) in
        [("nodeName: a", "nodeName: 7"), ("cpu: ", "cpu: much # "), ("uid: s1-100", "uid: a: b"), ("uid", "\0")]
    {
        let (text, line) = edited(&written, old, new);
        desk.write("in/s.yaml", text);
        for command in ["check pod.yaml", "scan"] {
            both_ways(&desk, command, "in/s.yaml").exits(2).says(&format!("in/s.yaml:{line}"));
        }
    }
    desk.write("in/s.yaml", &written[..written.rfind("---").unwrap()]);
    both_ways(&desk, "check pod.yaml", "in/s.yaml").exits(2).says("cut short");
}
