//! What stops a pod on its node. The suites with `mode: node` hold what a real node has confirmed.

use crate::support::{Desk, Ran, findings, pod};

const MOUNT: &str = "volumeMounts: [{name: v, mountPath: /v}],";

fn node(labels: &str, runtime: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Node, metadata: {{name: n1, labels: {{{labels}}}}}, status: {{\
         allocatable: {{cpu: 8, memory: 8Gi, pods: 9, nvidia.com/gpu: 8}}, \
         nodeInfo: {{kubeletVersion: v1.34.1, containerRuntimeVersion: '{runtime}'}}}}}}\n"
    )
}

fn check(pod: &str, cluster: &[&str], facts: &str) -> Ran {
    let desk = Desk::with(&[("pod.yaml", pod), ("cluster.yaml", &cluster.join("\n---\n")), ("facts.yaml", facts)]);
    let flag = if facts.is_empty() { "" } else { "--node-facts n1=facts.yaml" };
    desk.run(&format!("check pod.yaml --cluster cluster.yaml -o json {flag}"))
}

#[track_caller]
fn assert_kubelet(ran: Ran, expected: &str) {
    let all = findings(&ran.result());
    let own: Vec<_> = all.iter().filter_map(|finding| finding.strip_suffix(" kubelet")).collect();
    assert_eq!((own.join(", "), ran.code), (expected.into(), expected.contains("error").into()), "{}", ran.out);
}

#[test]
fn image_names_are_parsed() {
    let digest = format!("a/b:1@sha256:{}", "0f".repeat(32));
    let good = ["a", "Host.Example:5000/a__b/c--d:V1.0_x", "my_team/app", "[::1]:5000/a", &digest];
    let bad = ["App", "a/B:1", "a:", "a:-1", "a:1:2", "a//b", "a_.b", "a@sha256:0f", "a:$(TAG)", &"0f".repeat(32)];
    for (images, expected) in [(&good[..], ""), (&bad[..], "error image-name-invalid")] {
        for image in images {
            let pod = pod("p", "", "").replace("image: i", &format!("image: '{image}'"));
            assert_kubelet(check(&pod, &[&node("", "")], ""), expected);
        }
    }
}

#[test]
fn the_runtime_decides_features_and_a_group_alone() {
    for (spec, runtime, expected) in [
        ("hostUsers: false,", "containerd://1.7.20", "error node-feature-missing"),
        ("hostUsers: false,", "containerd://2.0.1", ""),
        ("securityContext: {supplementalGroupsPolicy: Strict},", "containerd://1.7.20", "error node-feature-missing"),
        ("securityContext: {supplementalGroupsPolicy: Strict},", "", ""),
        ("securityContext: {runAsGroup: 5},", "containerd://2.0.1", "error sandbox-fails"),
        ("securityContext: {runAsGroup: 5},", "cri-o://1.33.0", ""),
    ] {
        assert_kubelet(check(&pod("p", spec, ""), &[&node("", runtime)], ""), expected);
    }
}

#[test]
fn several_gpus_need_whole_devices_and_shared_memory() {
    let gpus = "resources: {limits: {nvidia.com/gpu: 2}},";
    assert_kubelet(check(&pod("p", "", gpus), &[&node("", "")], ""), "warning shared-memory-small");
    let roomy = pod("p", "volumes: [{name: v, emptyDir: {medium: Memory}}],", &[gpus, MOUNT].concat());
    let roomy = roomy.replace("mountPath: /v", "mountPath: /dev/shm");
    for (strategy, expected) in
        [("none", ""), ("mps", "error device-unavailable"), ("time-slicing", "warning device-unavailable")]
    {
        assert_kubelet(
            check(&roomy, &[&node(&format!("nvidia.com/gpu.sharing-strategy: {strategy}"), "")], ""),
            expected,
        );
    }
    check(&roomy, &[&node("", "")], "").exits(0).says("whether the topology manager admits");
    check(&roomy, &[&node("", "")], "kubelet: {topologyManagerPolicy: single-numa-node, numaNodes: 2}").exits(3);
    let unlisted = pod("p", "nodeName: n1,", "resources: {limits: {example.com/nic: 1}},");
    assert_kubelet(check(&unlisted, &[&node("", "")], ""), "warning device-unavailable");
}

#[test]
fn a_bound_claim_needs_its_driver_on_the_node() {
    let volume = "{apiVersion: v1, kind: PersistentVolume, metadata: {name: pv}, spec: {csi: {driver: fs.example, volumeHandle: h}}}";
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, spec: {volumeName: pv}, status: {phase: Bound}, \
                 metadata: {name: c, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}}";
    let pod = pod("p", "volumes: [{name: v, persistentVolumeClaim: {claimName: c}}],", MOUNT);
    for (driver, expected) in [("fs.example", ""), ("other.example", "error csi-driver-missing")] {
        let listing = format!(
            "{{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {{name: n1}}, spec: {{drivers: [{{name: {driver}, nodeID: n1}}]}}}}"
        );
        assert_kubelet(check(&pod, &[&node("", ""), volume, claim, &listing], ""), expected);
    }
}

#[test]
fn a_service_named_after_a_program_overrides_its_port() {
    let service = "{apiVersion: v1, kind: Service, metadata: {name: sglang}, spec: {ports: [{port: 80}]}}";
    for (spec, container, expected) in [
        ("", "command: [sglang],", "warning service-link-clash"),
        ("", "command: [sglang], env: [{name: SGLANG_PORT, value: '80'}],", ""),
        ("enableServiceLinks: false,", "command: [sglang],", ""),
        ("", "", ""),
    ] {
        assert_kubelet(check(&pod("p", spec, container), &[&node("", ""), service], ""), expected);
    }
}

#[test]
fn a_value_that_was_left_out_is_not_taken_for_empty() {
    let mount = "envFrom: [{configMapRef: {name: c}}], volumeMounts: [{name: v, mountPath: /v, subPathExpr: $(RUN)}],";
    let pod = pod("p", "volumes: [{name: v, emptyDir: {}}],", mount);
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {RUN: ''}}";
    assert_kubelet(check(&pod, &[&node("", ""), map], ""), "error mount-fails");
    let trimmed = map.replace("name: c", "name: c, annotations: {podfate.dev/values-left-out: 'true'}");
    check(&pod, &[&node("", ""), &trimmed], "").exits(3).says("the subPathExpr was not expanded");
}

#[test]
fn left_out_values_are_unknown_only_if_enough_objects_hold_them_to_overfill_the_environment() {
    let with = |objects: usize, keys: usize, flags: &str| {
        let map = |index: usize| {
            let data = Vec::from_iter((0..keys).map(|key| format!("K{index}_{key}: ''"))).join(", ");
            format!(
                "{{apiVersion: v1, kind: ConfigMap, data: {{{data}}},
                metadata: {{name: c{index}, annotations: {{podfate.dev/values-left-out: 'true'}}}}}}\n---\n"
            )
        };
        let sources = Vec::from_iter((0..objects).map(|index| format!("{{configMapRef: {{name: c{index}}}}}")));
        let desk = Desk::with(&[("c.yaml", &((0..objects).map(map).collect::<String>() + &node("", "")))]);
        let manifest = pod("p", "", &format!("envFrom: [{}],", sources.join(", ")));
        desk.pipe(manifest, &format!("check --cluster c.yaml{flags}"))
    };
    with(6, 200, "").exits(0);
    with(12, 3, "").exits(0);
    with(7, 8, "").exits(3).says("--assume-pass environment-size");
    with(7, 8, " --assume-pass environment-size").exits(0);
}

#[test]
fn node_facts_decide_programs_paths_and_profiles() {
    let config = "version = 3\n[plugins.'io.containerd.cri.v1.runtime']\ndisable_apparmor = true";
    let desk = Desk::with(&[
        ("etc/containerd/config.toml", config),
        ("usr/bin/containerd-shim-runc-v2", ""),
        ("var/lib/kubelet/seccomp/cut.json", "{"),
        ("data/file", ""),
    ]);
    let facts = || desk.run("node --root . --host-path /data/file --host-path /models -o json");
    let (broken, cluster) = (facts().exits(1).out, node("", ""));
    assert_kubelet(check(&pod("p", "", ""), &[&cluster], &broken), "error runtime-handler-missing");
    desk.write("usr/bin/runc", "");
    let facts = facts().exits(0).out;
    let host_path = |fields| format!("volumes: [{{name: v, hostPath: {{{fields}}}}}],");
    for (spec, expected) in [
        (host_path("path: /data/file, type: File"), ""),
        (host_path("path: /data/file, type: DirectoryOrCreate"), "error mount-fails"),
        (host_path("path: /models/big, type: Directory"), "error mount-fails"),
        (host_path("path: /elsewhere, type: Directory"), ""),
    ] {
        assert_kubelet(check(&pod("p", &spec, MOUNT), &[&cluster], &facts), expected);
    }
    for (context, expected) in [
        ("appArmorProfile: {type: RuntimeDefault}", "error apparmor-disabled"),
        ("seccompProfile: {type: Localhost, localhostProfile: cut.json}", "error seccomp-profile-missing"),
    ] {
        assert_kubelet(
            check(&pod("p", &format!("securityContext: {{{context}}},"), ""), &[&cluster], &facts),
            expected,
        );
    }
}

const SCRIPTS: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {run: '#!/bin/sh'}}";

fn running(volume: &str) -> String {
    pod("p", &format!("volumes: [{{name: v, {volume}}}],"), &["command: [/v/run],", MOUNT].concat())
}

#[test]
fn a_script_is_judged_by_as_much_as_is_known_of_it() {
    let (runnable, cluster) = (running("configMap: {name: c, defaultMode: 0755}"), node("", ""));
    assert_kubelet(check(&runnable, &[&cluster, SCRIPTS], ""), "");
    assert_kubelet(check(&runnable, &[&cluster, &SCRIPTS.replace("#!", "")], ""), "error program-fails");
    let trimmed =
        SCRIPTS.replace("#!/bin/sh", "").replace("c}", "c, annotations: {podfate.dev/values-left-out: 'true'}}");
    check(&runnable, &[&cluster, &trimmed], "").exits(3).says("depends on its first line, which was left out");
    // Whichever keys a ConfigMap that was not given has, none of them can be run.
    assert_kubelet(check(&running("configMap: {name: c}"), &[&cluster], ""), "error program-fails");
    assert_kubelet(check(&runnable, &[&cluster], ""), "");
    assert_kubelet(check(&running("hostPath: {path: /opt}"), &[&cluster], ""), "");
}

#[test]
fn a_command_that_only_the_image_can_save_is_a_warning() {
    for (container, expected) in [
        ("command: [python train.py],", "warning program-fails"),
        ("command: [python], env: [{name: PATH, value: '/opt/bin:$PATH'}],", "warning program-fails"),
        ("command: [python], env: [{name: PATH, value: '/usr/bin:$PATH'}],", ""),
        ("command: [sh, -c, python train.py],", ""),
    ] {
        assert_kubelet(check(&pod("p", "", container), &[&node("", "")], ""), expected);
    }
}

#[test]
fn fix_makes_a_script_runnable_and_turns_millions_of_cpus_into_thousandths() {
    let pod = running("configMap: {name: c}").replace("command:", "resources: {limits: {cpu: 500M}}, command:");
    let desk = Desk::with(&[("pod.yaml", &[SCRIPTS, &pod].join("\n---\n"))]);
    desk.run("check pod.yaml").exits(1);
    desk.run("fix pod.yaml --write");
    desk.run("check pod.yaml").exits(0);
    let fixed = desk.read("pod.yaml");
    assert!(fixed.contains("defaultMode: 493") && fixed.contains("500m"), "{fixed}");
}

#[test]
fn fix_knows_the_plain_cures() {
    let spec = "volumes: [{name: v, emptyDir: {medium: memory}}], \
                securityContext: {runAsGroup: 7, sysctls: [{name: net.ipv4.ip_local_port_range, value: 2000-3000}]},";
    let container = ["resources: {limits: {memory: 512m}, requests: {memory: 256m}},", MOUNT].concat();
    let desk = Desk::with(&[("pod.yaml", &pod("p", spec, &container))]);
    desk.run("check pod.yaml").exits(1);
    desk.run("fix pod.yaml --write");
    desk.run("check pod.yaml").exits(0);
    let fixed = desk.read("pod.yaml");
    assert!(["512Mi", "256Mi", "Memory", "2000 3000", "runAsGroup"].iter().all(|cure| fixed.contains(cure)), "{fixed}");
}

#[test]
fn an_image_that_is_known_to_run_as_root_is_a_warning() {
    let with = |image: &str, user: &str| {
        let context = format!("securityContext: {{runAsNonRoot: true, {user}}},");
        check(&pod("p", &context, "").replace("image: i", &format!("image: '{image}'")), &[&node("", "")], "")
    };
    assert_kubelet(with("docker.io/library/nginx:1.27", ""), "warning run-as-non-root");
    assert_kubelet(with("nginx", "runAsUser: 101"), "");
    assert_kubelet(with("node:5000/nginx", ""), "");
    assert_kubelet(with("golang:1.26-nanoserver-ltsc2025", ""), "");
}

#[test]
fn a_snapshot_shows_that_no_variable_could_hold_a_value_that_it_leaves_out() {
    for (length, exit) in [(100, 0), (140_000, 1)] {
        let value = "x".repeat(length);
        for field in [format!("env: [{{name: A, value: {value}}}],"), format!("args: [{value}],")] {
            let desk = Desk::with(&[("c.yaml", &format!("{}---\n{}", node("", ""), pod("p", "", &field)))]);
            desk.run("snapshot --cluster c.yaml s.yaml").exits(0);
            desk.run("scan --cluster s.yaml").exits(exit);
            assert!(!desk.read("s.yaml").contains("xxxx"));
        }
    }
}
