//! Placement and the node, as users see them. The scheduler's own answers are in the `scheduling-*` suites.

use std::path::{Path, PathBuf};

use podfate_data::Value;

use crate::support::{repository, run_in};

const NODES: &str = "
{apiVersion: v1, kind: Node, metadata: {name: cpu-1, labels: {zone: a, host: cpu-1, kubernetes.io/os: linux}},
  status: {allocatable: {cpu: 4, pods: 9}, runtimeHandlers: [{name: ''}, {name: runc}]}}
---
{apiVersion: v1, kind: Node, metadata: {name: cpu-2, labels: {zone: b, host: cpu-2, kubernetes.io/os: linux}},
  status: {allocatable: {cpu: 2, pods: 9}}}
---
{apiVersion: v1, kind: Node, metadata: {name: gpu-1, labels: {zone: b, host: gpu-1, pool: gpu-a100}},
  spec: {taints: [{key: gpu, value: a100, effect: NoSchedule}]}, status: {allocatable: {cpu: 8, pods: 9, nvidia.com/gpu: 2}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: old-abc-x, labels: {pod-template-hash: abc},
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: old-abc, uid: '1'}]},
  spec: {nodeName: cpu-1, containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}]}}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: kata}, handler: kata}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 9}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: fast}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: in-a}, provisioner: disk.example,
  allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a]}]}]}
";

fn podfate(folder: &Path, arguments: &str) -> (i32, String) {
    run_in(folder, arguments, b"").whole()
}

fn example(name: &str) -> PathBuf {
    repository().join("examples").join(name)
}

/// One result of a JSON report.
struct Judged(Value);

impl Judged {
    fn of(printed: &str) -> Judged {
        let report = Value::from_json(printed).unwrap_or_else(|_| panic!("{printed}"));
        Judged(report["results"].items().last().unwrap().clone())
    }

    #[track_caller]
    fn is(self, verdict: &str, nodes: &str) -> Judged {
        let fitting = self.0["placement"]["nodes"].strs().collect::<Vec<_>>().join(" ");
        assert_eq!((self.0["verdict"].str(), &*fitting), (verdict, nodes), "{}", self.0["findings"]);
        let has_error = self.0["findings"].items().iter().any(|finding| finding["severity"] == "error");
        assert_eq!(has_error, !matches!(verdict, "passes" | "unknown"), "{}", self.0["findings"]);
        self
    }

    fn lines(&self) -> Vec<String> {
        let line = |found: &Value| ["severity", "id", "message", "help"].map(|field| found[field].str()).join(" ");
        self.0["findings"].items().iter().map(line).collect()
    }

    /// Some finding starts with `kind`, its severity and id, and has `words`.
    #[track_caller]
    fn says(self, kind: &str, words: &str) -> Judged {
        assert!(self.lines().iter().any(|line| line.starts_with(kind) && line.contains(words)), "{:#?}", self.lines());
        self
    }

    #[track_caller]
    fn lacks(self, words: &str) -> Judged {
        assert!(!self.lines().iter().any(|line| line.contains(words)), "{:#?}", self.lines());
        self
    }
}

fn run_with(manifest: &str, flags: &str, files: &[(&str, &str)]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("in.yaml", manifest), ("nodes.yaml", NODES)].iter().chain(files) {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    podfate(folder.path(), &format!("check in.yaml -o json {flags}"))
}

fn check(manifest: &str, flags: &str) -> Judged {
    Judged::of(&run_with(manifest, &format!("--cluster nodes.yaml {flags}"), &[]).1)
}

fn pod(container: &str, spec: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: p}}, spec: {{containers: [{{name: c, image: i, {container}}}], {spec}}}}}"
    )
}

fn workload(kind: &str, name: &str, own: &str, container: &str, spec: &str) -> String {
    let template = format!(
        "{{metadata: {{labels: {{app: w}}}}, spec: {{containers: [{{name: c, image: i, {container}}}], {spec}}}}}"
    );
    format!(
        "{{apiVersion: apps/v1, kind: {kind}, metadata: {{name: {name}}},
        spec: {{selector: {{matchLabels: {{app: w}}}}, template: {template}, {own}}}}}"
    )
}

fn cpu(amount: &str) -> String {
    format!("resources: {{requests: {{cpu: {amount}}}}}")
}

#[test]
fn no_fit_gives_every_reason_per_pool_and_the_nearest_miss() {
    check(&pod("resources: {limits: {nvidia.com/gpu: 1, cpu: 3}}", ""), "")
        .is("unschedulable", "")
        .says(
            "error unschedulable",
            r#"gpu-1 would fit with the toleration {key: gpu, value: "a100", effect: NoSchedule}"#,
        )
        .says("note", "pool cpu, 2 nodes: 3 cpu wanted, 2 free (1 of them); 1 nvidia.com/gpu wanted, none free")
        .says("note", "pool gpu-a100, 1 node: taint gpu=a100:NoSchedule is not tolerated")
        .lacks("preemption");
}

#[test]
fn replicas_are_bounded_by_room_ports_anti_affinity_and_spread() {
    let term = "labelSelector: {matchLabels: {app: w}}, topologyKey: zone";
    let apart =
        format!("affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{{{term}}}]}}}}");
    let spread = format!("topologySpreadConstraints: [{{{term}, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}}]");
    let port = "ports: [{containerPort: 80, hostPort: 80}]";
    for (container, spec, most) in [(&*cpu("1"), "", 5), (port, "", 2), ("", &apart, 2), (&cpu("500m"), &spread, 9)] {
        let scaled =
            |replicas| check(&workload("Deployment", "w", &format!("replicas: {replicas}"), container, spec), "");
        scaled(most).is("passes", "cpu-1 cpu-2").lacks("replicas");
        scaled(most + 1)
            .is("unschedulable", "cpu-1 cpu-2")
            .says("error replicas-do-not-fit", &format!("only {most} of"));
    }
}

#[test]
fn a_workload_does_not_compete_with_its_own_pods() {
    check(&workload("Deployment", "old", "strategy: {type: Recreate}", &cpu("4"), ""), "").is("passes", "cpu-1");
    check(&workload("Deployment", "new", "", &cpu("4"), ""), "").is("unschedulable", "");
}

#[test]
fn a_daemon_set_is_placed_on_each_of_its_nodes() {
    let daemon = |amount| check(&workload("DaemonSet", "d", "", &cpu(amount), ""), "");
    daemon("1").is("passes", "cpu-1 cpu-2").lacks("pending");
    daemon("3").is("passes", "cpu-1").says("warning unschedulable", "pending on 1 of its 2 nodes: cpu-2");
    let message = daemon("4").is("unschedulable", "").0["placement"]["message"].clone();
    assert!(
        message.str().starts_with("0/3 nodes are available: 1 Insufficient cpu, 2 node(s) didn't satisfy"),
        "{message}"
    );
}

#[test]
fn a_named_node_is_asked_by_the_kubelet_alone() {
    check(&pod("", "nodeName: gpu-1"), "").is("passes", "gpu-1");
    check(&pod("", "nodeName: gpu-1"), "--expect-nodes zone=a")
        .is("misplaced", "gpu-1")
        .says("error", "names that node");
    check(&pod(&cpu("3"), "nodeName: cpu-2"), "").is("fails-on-node", "cpu-2").says("error", "3 cpu wanted, 2 free");
    check(&pod("", "nodeName: gone"), "").is("fails-on-node", "gone").says("error", "does not exist");
}

#[test]
fn claims_that_a_controller_is_about_to_make_count() {
    let claim = |class| {
        format!(
            "{{accessModes: [ReadWriteOnce], storageClassName: {class}, resources: {{requests: {{storage: 1Gi}}}}}}"
        )
    };
    let set = |class| {
        workload(
            "StatefulSet",
            "s",
            &format!("volumeClaimTemplates: [{{metadata: {{name: d}}, spec: {}}}]", claim(class)),
            "",
            "",
        )
    };
    check(&set("in-a"), "--complete").is("passes", "cpu-1");
    check(&set("absent"), "--complete").is("unschedulable", "").says("error", "the claim d-s-0 has no volume");
    let ephemeral = format!("volumes: [{{name: d, ephemeral: {{volumeClaimTemplate: {{spec: {}}}}}}}]", claim("in-a"));
    check(&pod("", &ephemeral), "--complete").is("passes", "cpu-1");
    let named = pod("", "volumes: [{name: d, persistentVolumeClaim: {claimName: data}}]");
    check(&named, "").is("passes", "cpu-1 cpu-2").says("note assumed", "the claim data exists");
}

#[test]
fn what_is_not_modelled_is_named_and_can_be_assumed() {
    let foreign = pod(&cpu("9"), "schedulerName: volcano");
    check(&foreign, "").is("unknown", "").says("warning placement-unknown", "the scheduler volcano");
    check(&foreign, "--assume-pass volcano").is("unschedulable", "");
    let claiming = pod("", "resourceClaims: [{name: card, resourceClaimName: c}]");
    check(&claiming, "").is("unknown", "cpu-1 cpu-2").says("warning placement-unknown", "the resource claim card");
    let gated = pod("", "schedulingGates: [{name: queue}]");
    check(&gated, "").is("unschedulable", "").says("error", "would then fit cpu-1, cpu-2");
    check(&gated, "--assume-pass queue").is("passes", "cpu-1 cpu-2");
}

#[test]
fn with_no_node_placement_is_null_and_no_expectation_passes() {
    let alone = |flags| Judged::of(&run_with(&pod("", ""), flags, &[]).1);
    assert!(alone("").is("passes", "").says("note not-checked", "no node is known").0["placement"].is_null());
    alone("--expect-nodes zone=a").is("unknown", "");
}

#[test]
fn a_pod_that_can_leave_its_nodes_is_misplaced() {
    check(&pod("", "nodeSelector: {zone: a}"), "--expect-nodes zone=a").is("passes", "cpu-1");
    check(&pod("", ""), "--expect-nodes zone=a")
        .is("misplaced", "cpu-1 cpu-2")
        .says("error misplaced", "on cpu-2, outside zone=a");
    check(&pod("", "tolerations: [{key: gpu, operator: Exists}]"), "--expect-nodes !pool")
        .says("error misplaced", "the toleration gpu lets it");
    check(&pod(&cpu("3"), ""), "--expect-nodes zone=a").is("passes", "cpu-1").lacks("misplaced");
    check(&pod(&cpu("4"), "tolerations: [{operator: Exists}]"), "--expect-nodes pool")
        .is("passes", "gpu-1")
        .says("warning misplaced", "only other pods keep the pod off cpu-1");

    let rules = [("podfate.toml", "cluster = 'nodes.yaml'\n[[placement]]\npods = 'app=w'\nnodes = 'zone=a'")];
    assert_eq!(run_with(&workload("Deployment", "w", "", "", ""), "", &rules).0, 1);
    assert_eq!(run_with(&pod("", ""), "", &rules).0, 0);
}

#[test]
fn the_kubelet_goes_by_status_and_facts_and_says_what_it_lacks() {
    let facts = "{runtime: {handlers: [kata]}, apparmor: {enabled: true, profiles: {jail: enforce}},
        kubelet: {seccompProfiles: [a.json], allowedUnsafeSysctls: [kernel.msg*]}}";
    let files = [("good.json", facts), ("bare.json", "{apparmor: {enabled: false}}")];
    let with = |flags: &str, spec: &str| {
        Judged::of(&run_with(&pod("", spec), &format!("--cluster nodes.yaml {flags}"), &files).1)
    };
    let both = |context: &str| {
        with("--node-facts cpu-1=good.json --node-facts cpu-2=good.json", &format!("securityContext: {{{context}}}"))
    };
    let local = |kind: &str, name: &str| format!("{kind}Profile: {{type: Localhost, localhostProfile: {name}}}");
    let sysctl = |name: &str| format!("sysctls: [{{name: {name}, value: '1'}}]");

    with("", "runtimeClassName: kata")
        .is("fails-on-node", "cpu-1 cpu-2")
        .says(
            "error runtime-handler-missing",
            r#"cpu-1 (1 of the 2 nodes that fit): no runtime for "kata" is configured"#,
        )
        .says("note not-checked", "cpu-2");
    for (works, fails, id) in [
        (local("appArmor", "jail"), local("appArmor", "other"), "error apparmor-profile-missing"),
        (local("seccomp", "a.json"), local("seccomp", "b.json"), "error seccomp-profile-missing"),
        (sysctl("kernel/msgmax"), sysctl("net.core.somaxconn"), "error sysctl-forbidden"),
    ] {
        both(&works).is("passes", "cpu-1 cpu-2").lacks("not checked");
        both(&fails).is("fails-on-node", "cpu-1 cpu-2").says(id, "on cpu-1, cpu-2: ");
        with("", &format!("securityContext: {{{fails}}}"))
            .is("passes", "cpu-1 cpu-2")
            .says("", "not checked on cpu-1, cpu-2");
    }
    with("--node-facts cpu-2=bare.json", "securityContext: {appArmorProfile: {type: RuntimeDefault}}")
        .says("error apparmor-disabled", "AppArmor is not enabled on the host");
    with("", "os: {name: windows}").says("error node-rejects-pod", "OS field doesn't match");
    for flags in ["--node-facts cpu-9=good.json", "--node-facts cpu-1=nodes.yaml", "--expect-nodes="] {
        assert_eq!(run_with(&pod("", ""), &format!("--cluster nodes.yaml {flags}"), &files).0, 2, "{flags}");
    }
}

#[test]
fn some_pods_start_on_no_node() {
    let key = |key: &str, rest: &str| {
        format!("env: [{{name: A, valueFrom: {{configMapKeyRef: {{name: settings, key: {key}, {rest}}}}}}}]")
    };
    let volume = "volumes: [{name: v, configMap: {name: absent}}]";
    for (container, spec, words) in [
        (
            "securityContext: {runAsUser: 0}",
            "securityContext: {runAsNonRoot: true, runAsUser: 1}",
            "breaks non-root policy",
        ),
        ("", "securityContext: {sysctls: [{name: vm.swappiness, value: '1'}]}", r#""vm.swappiness" not allowlisted"#),
        (&key("speed", ""), "", "couldn't find key speed in ConfigMap default/settings"),
        ("volumeMounts: [{name: v, mountPath: /v}]", volume, r#"configmap "absent" not found"#),
    ] {
        check(&pod(container, spec), "").is("fails-on-node", "cpu-1 cpu-2").says("error", words);
    }
    for (container, spec) in
        [(&*key("mode", ""), volume), (&key("speed", "optional: true"), ""), ("envFrom: [{secretRef: {name: s}}]", "")]
    {
        check(&pod(container, spec), "").is("passes", "cpu-1 cpu-2");
    }
}

#[test]
fn the_notebook_example_leads_from_the_certificate_to_the_pool() {
    let run = |arguments: &str| podfate(&example("misplaced-notebook"), &format!("check {arguments}")).1;
    Judged::of(&run("notebook.yaml --replay replies/broken.json -o json"))
        .is("misplaced", "useruc-1 useruc-2")
        .says(
            "error webhook-failed-open",
            "never got the label classification=protected-b With that label it would fit userpb-1",
        )
        .says("error webhook-failed-open", "caBundle")
        .says("error misplaced", "classification=unclassified, which tolerations.example.org added");
    let text = run("notebook.yaml --replay replies/broken.json");
    assert!(text.contains("✗ fits useruc-1, useruc-2; expected classification=protected-b"), "{text}");
    Judged::of(&run("notebook-with-volume.yaml --replay replies/broken.json -o json"))
        .is("denied", "")
        .says("error gatekeeper", "pod-defaults.example.org failed");
    for manifest in ["notebook.yaml", "notebook-with-volume.yaml"] {
        Judged::of(&run(&format!("{manifest} --replay replies/healthy.json -o json"))).is("passes", "userpb-1");
    }
}

#[test]
fn the_gpu_example_finds_the_config_that_containerd_reads() {
    let (folder, scratch) = (example("gpu-driver/runtime"), tempfile::tempdir().unwrap());
    let k3s = "CONTAINERD_CONFIG=/var/lib/rancher/k3s/agent/etc/containerd/config.toml and CONTAINERD_SOCKET=/run/k3s/";
    for (node, setting) in [("kops", "CONTAINERD_CONFIG=/etc/containerd/config-kops.toml"), ("k3s", k3s)] {
        let (code, text) = podfate(&folder, &format!("node --root {node}"));
        assert!(code == 0 && text.contains(setting) && text.contains("- name: CONTAINERD_SOCKET"), "{text}");
        std::fs::write(scratch.path().join("facts.json"), podfate(&folder, &format!("node --root {node} -o json")).1)
            .unwrap();
        for file in ["device-plugin.yaml", "cluster.yaml"] {
            std::fs::copy(folder.join(file), scratch.path().join(file)).unwrap();
        }
        let arguments = "check device-plugin.yaml --cluster cluster.yaml --node-facts gpu-1=facts.json -o json";
        Judged::of(&podfate(scratch.path(), arguments).1)
            .is("fails-on-node", "gpu-1")
            .says("error runtime-handler-missing", r#"no runtime for "nvidia" is configured"#)
            .says("error runtime-handler-missing", setting);
    }
}
