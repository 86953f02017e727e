//! No flag, file or setting is passed over in silence.

use crate::mock::{desk_for, read_among, serve};
use crate::support::{Desk, configuration, enforcing, objects, pod, repository, run_in};

const PODS: &str = "apiVersion: v1\nitems:\n- {apiVersion: v1, kind: Pod, metadata: {name: b}}\nkind: List\n";
const SPACE: &str = "apiVersion: v1\nkind: Namespace\nmetadata: {name: default}\n";

#[test]
fn a_kubeconfig_that_is_named_is_asked() {
    let cluster = objects(SPACE);
    let desk = desk_for(&serve(move |path, sent| match sent["kind"].str() {
        "Pod" => ("403 Forbidden".into(), r#"{"kind": "Status", "message": "not on Fridays"}"#.into()),
        _ => read_among(&cluster, path),
    }));
    desk.write("pod.yaml", pod("a", "", ""));
    desk.run("check pod.yaml --kubeconfig kubeconfig").exits(1).says("not on Fridays");
    desk.run("fix pod.yaml --kubeconfig gone").exits(2).says("cannot read the kubeconfig gone");
}

#[test]
fn a_flag_that_would_have_no_effect_is_refused() {
    let desk = Desk::with(&[("pod.yaml", &pod("a", "", "")), ("c.yaml", SPACE), ("log", "all is well")]);
    let cases = [
        ("check pod.yaml --cluster c.yaml", "--kubeconfig k"),
        ("check pod.yaml", "--request-timeout 1s"),
        ("check pod.yaml --call-webhooks --record r.json", "--replay r.json"),
        ("fix pod.yaml", "--request-timeout 1s"),
        ("fix pod.yaml --grant", "--budget 3"),
        ("fix pod.yaml --grant --helm", "--output json"),
        ("scan --cluster c.yaml", "--request-timeout 1s"),
        ("snapshot --cluster c.yaml", "--kubeconfig k"),
        ("doctor --cluster c.yaml", "--kubeconfig k"),
        ("probe --url http://127.0.0.1:0/", "--cluster c.yaml"),
        ("probe --url http://127.0.0.1:0/", "--context a"),
        ("explain log", "--cluster c.yaml"),
        ("explain log", "--live"),
        ("explain --all", "--kube-version 1.30"),
        ("serve --policies gone --tls-cert a --tls-key b", "--request-timeout 1s"),
        ("apparmor attach pod.yaml --name p", "--namespace ml"),
        ("apparmor generate --preset nvidia --name p", "--namespace ml"),
        ("apparmor generate --preset nvidia --name p", "--loader-image i"),
    ];
    for (command, flag) in cases {
        let name = flag.split(' ').next().unwrap();
        desk.run(&format!("{command} {flag}")).exits(2).says(&format!("{name} has no effect"));
    }
    desk.run("explain quota-exceeded -f pod.yaml").exits(2).says("-f has no effect");
    desk.run("check pod.yaml --old pod.yaml --kubeconfig k").exits(2).says("cannot be used with");
    desk.run("check pod.yaml --runtime-config resource.k8s.io=true").exits(2).says("no built-in GROUP/VERSION");
    desk.run("check pod.yaml --runtime-config resouce.k8s.io/v1beta1=true").exits(2).says("no built-in");
    desk.run("check pod.yaml --runtime-config resource.k8s.io/v1beta1=true,api/all=true").exits(0);
    desk.write("root/etc/crio/crio.conf", "");
    desk.run("node --root root --containerd-version 2.0").says("--containerd-version has no effect");
    desk.run("check pod.yaml --call-webhooks").exits(0).says("no webhook is called or replayed");
}

#[test]
fn a_waiver_that_matches_nothing_says_so() {
    let twice = pod("a", "hostname: a, hostname: b,", "");
    let desk = Desk::with(&[("pod.yaml", &twice), ("c.yaml", &configuration("Validating", ""))]);
    let check = |names: &str| desk.run(&format!("check pod.yaml --cluster c.yaml --assume-pass {names}"));
    check("*.example").exits(3).says("--assume-pass *.example matches nothing").says("no patterns");
    check("hooks").exits(3).says("--assume-pass hooks matches nothing");
    assert_eq!(check("hook.example,all").exits(0).err, "");
    let gated = pod("a", "schedulerName: volcano, schedulingGates: [{name: queue}],", "");
    desk.write("node.yaml", "{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {pods: '9'}}}");
    assert_eq!(desk.pipe(gated, "check --cluster node.yaml --assume-pass volcano,queue").exits(0).err, "");

    let ignore = |name: &str| format!("[[ignore]]\nid = 'duplicate-key'\nname = '{name}'\nreason = 'known'\n");
    desk.write("podfate.toml", format!("exclude = ['gone']\n{}{}", ignore("a"), ignore("typo")));
    let ran = desk.run("check pod.yaml").exits(0).says("ignored (known)").says("`exclude` names gone");
    ran.says("podfate.toml:6:1: this [[ignore]] of duplicate-key matches no warning").never_says("toml:2:");
}

#[test]
fn appended_dumps_are_both_read_or_refused_with_the_line() {
    let desk = Desk::with(&[("pod.yaml", &pod("a", "hostPID: true,", ""))]);
    for (first, second, line) in [(PODS, PODS, 5), (PODS, SPACE, 5), (SPACE, PODS, 4), (SPACE, SPACE, 4)] {
        desk.write("c/all.yaml", format!("{first}{second}"));
        for command in ["check pod.yaml --cluster c", "check pod.yaml --cluster c/all.yaml", "check c"] {
            desk.run(command).exits(2).says(&format!("all.yaml:{line}:1: a second dump or manifest starts here"));
        }
    }
    let json = |text: &str| objects(text)[0].to_string();
    desk.write("c/all.yaml", json(&enforcing("baseline")) + &json(PODS));
    desk.run("check pod.yaml --cluster c").exits(1).says("pod-security");
    desk.write("c/all.yaml", json(&enforcing("baseline")) + "\n" + PODS);
    desk.run("check pod.yaml --cluster c").exits(2).says("all.yaml:2:");
}

#[test]
fn a_failed_or_partial_dump_is_no_cluster() {
    let desk = Desk::with(&[("pod.yaml", &pod("a", "", "")), ("c/space.yaml", SPACE)]);
    let cases = [
        (r#"{"kind": "Status", "apiVersion": "v1", "reason": "Forbidden", "code": 403}"#.into(), "403 Forbidden"),
        (format!("{PODS}metadata: {{continue: abc}}"), "only one page"),
        (PODS.replace("kind: List", "kind: LIST"), "ends in `List`"),
        (PODS.replace("kind: List", ""), "is cut short"),
        (format!("{PODS}Error from server: etcdserver timed out\n"), "a command's error"),
        ("{apiVersion: meta.k8s.io/v1, kind: Table, rows: []}".into(), "only a part"),
        ("{apiVersion: v1, kind: resourcequota, metadata: {name: a}}".into(), "write ResourceQuota in v1"),
        ("{apiVersion: v1, kind: PriorityClass, metadata: {name: a}}".into(), "in scheduling.k8s.io/v1"),
        ("{apiVersion: v1, kind: Pod., metadata: {name: a}}".into(), "no cluster has the kind Pod."),
        ("apiVersion: v1\nkind: Node\n".into(), "has no name"),
        ("NAME   READY   STATUS\nweb    1/1     Running\n".into(), ""),
        ("Error from server (Forbidden): pods is forbidden: User \"a\" cannot list\n".into(), ""),
        (String::new(), ""),
    ];
    for (text, why) in cases {
        desk.write("c/pods.yaml", &text);
        for command in ["check pod.yaml --cluster c", "check pod.yaml --cluster c/pods.yaml", "snapshot --cluster c"] {
            desk.run(command).exits(2).says("pods.yaml:").says(why);
        }
    }
    desk.write("c/pods.yaml", "{apiVersion: v1, kind: PodList, metadata: {resourceVersion: '7'}}");
    desk.run("check pod.yaml --cluster c").exits(0);
    desk.write("c/pods.yaml", "{apiVersion: v1, kind: NewerKind, metadata: {name: a, uid: '1'}}");
    desk.run("check pod.yaml --cluster c").exits(0);
    desk.write("c/pods.yaml", "{apiVersion: v1, kind: ResourceQuota, metadata: {name: a}, spec: {hrad: {pods: '0'}}}");
    desk.run("check pod.yaml --cluster c").exits(0).says("warning: c/pods.yaml:1:").says("no field spec.hrad");
    desk.write("d/pods.txt", PODS);
    desk.run("check pod.yaml --cluster d").exits(2).says("d:1: there is no Kubernetes object");
}

#[test]
fn a_failed_render_in_a_folder_is_an_error() {
    let desk = Desk::with(&[("out/a.yaml", &pod("a", "", ""))]);
    let failures = [
        "Error: failed to download \"charts/worker\"\n",
        "Pulled: example.com/a:1\nError: no repository definition\n",
        "Error: template: a/b.yaml:3:4: nil pointer\n\nUse --debug flag to render out invalid YAML\n",
        "error: must build at directory\n",
        "bash: helm: command not found\n",
        "404: Not Found",
        "404 page not found\n",
        "<!DOCTYPE html>\n<html style=\"a: b\">\n<p>a: b: c</p>\n",
        r#"{"message": "Not Found", "status": "404"}"#,
        "\0\0\0\0",
    ];
    for text in failures {
        desk.write("out/b.yaml", text);
        desk.run("check out").exits(2).says("out/b.yaml:");
    }
    let honest = [
        "replicas: 2\n",
        "on: push\njobs: {a: {steps: [{run: 'echo Error: no'}]}}\n",
        "title: Shop\nerror: Try again\n404: Nothing here\n",
        "- op: remove\n  path: /spec\n",
        "$ANSIBLE_VAULT;1.1;AES256\n6162\n",
    ];
    for text in honest {
        desk.write("out/b.yaml", text);
        desk.run("check out").exits(0).says("skipped, as no manifest: out/b.yaml");
    }
    desk.run("fix out").exits(0).says("skipped, as no manifest: out/b.yaml");
    desk.write("out/b.yaml", "");
    desk.run("check out").exits(0).says("warning: out/b.yaml holds no object");
}

#[test]
fn podfate_toml_is_found_beside_the_input() {
    let job = "check examples/silent-webhook/job.yaml";
    run_in(&repository(), job, b"").exits(1).says("the defaults are those of examples/silent-webhook/podfate.toml");
    let desk = Desk::with(&[
        ("a/podfate.toml", "kube-version = '1.30'"),
        ("a/deep/pod.yaml", &pod("a", "", "")),
        ("b/pod.yaml", &pod("b", "", "")),
    ]);
    desk.run("check a/deep/pod.yaml").exits(0).says("Kubernetes 1.30");
    desk.pipe(pod("c", "", ""), "check - a").exits(0).says("Kubernetes 1.30");
    for inputs in ["a b", "b/pod.yaml a/deep/pod.yaml", "."] {
        desk.run(&format!("check {inputs}"))
            .exits(2)
            .says("the inputs disagree on podfate.toml")
            .says("a/podfate.toml");
    }
    desk.run("check . --no-config").exits(0).says("Kubernetes 1.34");
    desk.run("check . --config a/podfate.toml").exits(0).says("Kubernetes 1.30");
    run_in(&desk.path().join("a/deep"), "check ../../b ./pod.yaml", b"").exits(0).says("Kubernetes 1.30");
}

#[test]
fn explain_shows_an_error_behind_any_number_of_warnings_or_lines() {
    let warning = |n| format!("Warning: Validation failed for ValidatingAdmissionPolicy 'p{n}' with binding 'b': no\n");
    let error = "Error: admission\nwebhook \"owners.example\" denied the\nrequest: no owner\n";
    for lead in [(0..300).map(warning).collect(), "INFO all is well\n".repeat(20_000)] {
        Desk::with(&[("log", &(lead + error))]).run("explain log").exits(1).says("owners.example");
    }
}

#[test]
fn text_that_kubectl_cannot_decode_is_refused_by_its_line_alone() {
    let text = pod("hunter2", "", "");
    let unmarked: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let utf32 = format!("\u{feff}{text}").chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    for (bytes, line) in [(unmarked, 1), (utf32, 1), ([text.as_bytes(), b"# caf\xe9"].concat(), 2)] {
        Desk::with(&[])
            .pipe(bytes, "check")
            .exits(2)
            .says(&format!("<stdin>:{line}: this is not text"))
            .never_says("hunter2");
    }
}

#[test]
fn a_feature_gate_that_changes_nothing_is_named() {
    let check =
        |gate: &str| Desk::with(&[]).pipe(pod("a", "", ""), &format!("check --feature-gates {gate}=true")).exits(0);
    check("ImageVolumes").says("the feature gate ImageVolumes has no effect");
    for gate in ["ImageVolume", "MutatingAdmissionPolicy", "CRDValidationRatcheting"] {
        check(gate).never_says("no effect");
    }
}
