//! `podfate apparmor`, as users run it.

use indoc::indoc;
use podfate_data::{Value, Version};
use podfate_harness::plane::Plane;

use crate::support::{Desk, pod};

const REVIEWED: &str = include_str!("../../../../examples/driver-profile/reviewed.yaml");
const SLURM: &str = include_str!("../../../../examples/driver-profile/slurm.yaml");

#[test]
fn lint_and_check_point_into_a_manifest() {
    let renamed = REVIEWED.replace("profile cluster-slurm-ns-hpc", "profile other");
    let desk = Desk::with(&[("p.yaml", &renamed), ("marked", "\u{feff}profile p {\r\n}\r\n"), ("slurm.yaml", SLURM)]);
    let report = Value::from_json(desk.expect("podfate apparmor lint p.yaml -o json", 1, "")).unwrap();
    let place = |one: &Value| format!("{} {}:{}", one["id"].str(), one["location"]["line"], one["location"]["column"]);
    let places: Vec<String> = report["findings"].items().iter().map(place).collect();
    assert_eq!(places, ["apparmor-invalid 20:12", "apparmor-negated-class 17:7", "apparmor-name-mismatch 9:13"]);
    desk.expect("podfate check p.yaml", 1, "p.yaml:20:7");
    desk.expect("podfate apparmor query p.yaml /a", 2, "does not compile");
    desk.expect("podfate apparmor lint marked", 1, "byte order mark");
    desk.expect("podfate apparmor query marked /b/../a", 2, "the one that it resolves to");
    desk.expect("podfate apparmor query marked /a", 0, "no rule allows it");
    desk.expect("podfate apparmor lint slurm.yaml", 2, "no AppArmorProfile");
}

#[test]
fn a_profile_may_come_from_the_inputs_the_cluster_or_the_nodes() {
    let desk = Desk::with(&[("slurm.yaml", SLURM)]);
    for (file, loaded) in [("with.json", "gpu"), ("without.json", "other")] {
        let facts = format!(r#"{{"apparmor": {{"enabled": true, "profiles": {{"{loaded}": "enforce"}}}}}}"#);
        desk.write(file, facts);
    }
    desk.expect("podfate apparmor generate --preset nvidia --name gpu -o loader > loader.yaml", 0, "");
    desk.expect("podfate apparmor attach slurm.yaml --name gpu --write", 0, "");
    desk.expect("podfate check slurm.yaml", 0, "warning[apparmor-profile-missing]");
    for more in ["--cluster loader.yaml", "--node-facts n=with.json", "loader.yaml --node-facts n=without.json"] {
        assert!(!desk.expect(&format!("podfate check slurm.yaml {more}"), 0, "").contains("warning["), "{more}");
    }
    let printed =
        desk.expect("podfate check slurm.yaml --cluster loader.yaml --node-facts n=without.json", 1, "error[");
    assert!(!printed.contains("warning["));
}

#[test]
fn every_generated_form_protects_the_driver() {
    let desk = Desk::with(&[]);
    for form in ["text", "spo-0.8", "spo-0.9", "spo-1.0", "loader"] {
        desk.expect(&format!("podfate apparmor generate --preset nvidia --name gpu -o {form} > out"), 0, "");
        desk.expect("podfate apparmor lint out", 0, "1 valid, 0 invalid, 0 warnings");
        desk.expect("podfate apparmor query out --preset nvidia --expect-denied", 0, "0 of ");
        desk.expect("podfate apparmor query out /usr/bin/nvcc --expect-denied", 1, "allowed");
    }
    let excepting = "podfate apparmor generate --preset nvidia --name gpu --except 'libnvidia-ml.so*' -o";
    desk.expect(&format!("{excepting} spo-0.9 | podfate apparmor query - --preset nvidia"), 0, "\n24 of ");
    desk.expect(&format!("{excepting} spo-1.0"), 2, "no brackets or commas");
}

#[test]
fn a_path_that_the_operator_refuses_is_an_error_from_1_0() {
    let resource = |version: &str, path: &str| {
        let spec = format!("{{abstract: {{filesystem: {{readOnlyPaths: ['{path}']}}}}}}");
        format!("{{apiVersion: {GROUP}/{version}, kind: AppArmorProfile, metadata: {{name: a}}, spec: {spec}}}")
    };
    for (version, path, code) in
        [("v1", "/{a,b}/c", 1), ("v1", "/[ab]", 1), ("v1", "/proc/@{pid}/a*", 0), ("v1alpha1", "/{a,b}/c", 0)]
    {
        let desk = Desk::with(&[("p.yaml", &resource(version, path))]);
        desk.expect("podfate apparmor lint p.yaml", code, if code == 1 { "never loads" } else { "1 valid" });
    }
}

#[test]
fn attach_and_check_name_what_a_containers_capabilities_leave_open() {
    for (context, words) in [
        ("privileged: true", Some("CRI-O")),
        ("capabilities: {add: [CAP_SYS_ADMIN]}", Some("has SYS_ADMIN")),
        ("capabilities: {add: [ALL], drop: [SYS_ADMIN, DAC_READ_SEARCH]}", Some("has SYS_MODULE")),
        ("capabilities: {add: [IPC_LOCK]}", None),
    ] {
        let desk = Desk::with(&[("pod.yaml", &pod("a", "", &format!("securityContext: {{{context}}},")))]);
        desk.run("check pod.yaml").never_says("apparmor-bypassable");
        for command in ["apparmor attach pod.yaml --name gpu -w", "check pod.yaml"] {
            let ran = desk.run(command).exits(0);
            match words {
                Some(words) => ran.says("apparmor-bypassable").says(words),
                None => ran.never_says("apparmor-bypassable"),
            };
        }
    }
}

#[test]
fn query_knows_what_the_kernel_asks_for_each_operation() {
    let desk = Desk::with(&[("p", "profile p {\n  /a rk,\n  /b rwk,\n  /c rw,\n}\n")]);
    let allowed = |access: &str| {
        let answers = desk.run(&format!("apparmor query p /a /b /c -o json --access {access}")).json();
        Vec::from_iter(answers["answers"].items().iter().map(|answer| answer["allowed"].is_true()))
    };
    assert_eq!(allowed("k"), [true, true, false]);
    assert_eq!(allowed("exclusive-lock"), [false, true, false]);
    assert_eq!([allowed("utime"), allowed("setxattr")], [[true; 3]; 2]);
    desk.expect("podfate apparmor query p /a --access k", 0, "only a shared lock");
}

#[test]
fn the_driver_is_protected_in_a_chroot() {
    let desk = Desk::with(&[]);
    let ask = |flags: &str, path: &str, code| {
        let generate = format!("podfate apparmor generate --preset nvidia --name gpu {flags}");
        desk.expect(&format!("{generate} | podfate apparmor query - {path} --expect-denied"), code, "");
    };
    ask("", "/mnt/jail/usr/bin/nvidia-smi", 0);
    ask("-o spo-1.0", "/mnt/jail/usr/bin/nvidia-smi", 0);
    ask("", "/home/a/build/usr/bin/", 1);
    ask("--allow-mount", "/tmp/nested/usr/bin/nvidia-smi", 1);
    ask("--allow-mount --chroot /mnt/jail/", "/mnt/jail/usr/bin/nvidia-smi /mnt/jail/usr/bin/ /mnt/", 0);
    desk.expect("podfate apparmor generate --preset nvidia --name gpu --chroot jail", 2, "resolved path");
}

#[test]
fn the_files_may_come_from_a_cdi_spec() {
    let spec = "cdiVersion: 0.5.0\ncontainerEdits:\n  mounts:\n  - containerPath: /opt/libcuda.so.550.120\n";
    let desk = Desk::with(&[("cdi.yaml", spec), ("list", "/dev/nvidia0\n/opt/libcuda.so.550.120\n")]);
    for list in ["cdi.yaml", "list"] {
        desk.expect(&format!("podfate apparmor generate --files {list} --name gpu"), 0, "opt/libcuda.so.*.* wl,");
    }
}

#[test]
fn attach_changes_only_the_lines_concerned() {
    let pod = indoc! {"
        apiVersion: v1
        kind: Pod
        metadata:
            name: a  # first
        spec:
            containers:
              - {name: one, image: i}
              - name: two
                image: i
    "};
    let desk = Desk::with(&[("pod.yaml", &pod.replace('\n', "\r\n"))]);
    desk.write(
        "task.yaml",
        "{apiVersion: example.com/v1, kind: Task, metadata: {name: a}, spec: {containers: [{image: i}]}}",
    );
    desk.expect("podfate apparmor attach pod.yaml task.yaml --name gpu", 0, "Task a is no built-in workload");
    desk.expect("podfate apparmor attach pod.yaml --name gpu -c tow -w", 2, "container tow");
    desk.expect("podfate apparmor attach pod.yaml --name gpu -c two -w --kube-version 1.29", 0, "");
    let annotation =
        "# first\n    annotations:\n        container.apparmor.security.beta.kubernetes.io/two: localhost/gpu\n";
    assert_eq!(desk.read("pod.yaml"), pod.replace("# first\n", annotation).replace('\n', "\r\n"));
    desk.expect(
        "podfate apparmor attach pod.yaml --name other -c two --keep-own --deliver pod.yaml > kept",
        0,
        "keeps",
    );
    assert_eq!(desk.read("kept"), desk.read("pod.yaml"));

    desk.expect("podfate apparmor attach pod.yaml --name new -c two -w", 0, "instead of localhost/gpu");
    let field =
        ["securityContext:", "    appArmorProfile:", "        type: Localhost", "        localhostProfile: new"];
    let field = field.map(|line| format!("        {line}\n")).concat();
    assert_eq!(desk.read("pod.yaml"), format!("{pod}{field}").replace('\n', "\r\n"));
}

const DEFINITIONS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const GROUP: &str = "security-profiles-operator.x-k8s.io";

/// Replaces the operator's definition with a minimal one, whose `spec` has only `fields`.
fn define(plane: &Plane, version: &str, scope: &str, fields: &str) {
    let (client, path) = (plane.client(), format!("{DEFINITIONS}/apparmorprofiles.{GROUP}"));
    client.delete(&path).unwrap();
    plane.wait("the old definition to go", || Ok((client.get(&path)?.code == 404).then_some(()))).unwrap();
    let definition = format!(
        "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
          metadata: {{name: apparmorprofiles.{GROUP}}},
          spec: {{group: {GROUP}, scope: {scope}, names: {{kind: AppArmorProfile, plural: apparmorprofiles}},
            versions: [{{name: {version}, served: true, storage: true, schema: {{openAPIV3Schema:
              {{type: object, properties: {{spec: {{type: object, properties: {{{fields}}}}}}}}}}}}}]}}}}"
    );
    client.post(DEFINITIONS, &podfate_yaml::read(&definition).unwrap()[0].value).unwrap().success().unwrap();
    let is_served = || {
        let served = client.get(&format!("/apis/{GROUP}/{version}"))?.body;
        Ok((served["resources"][0]["namespaced"].as_bool() == Some(scope == "Namespaced")).then_some(()))
    };
    plane.wait("the definition to be served", is_served).unwrap();
}

#[test]
#[ignore = "needs a real control plane"]
fn apply_delivers_only_in_the_generation_that_is_served() {
    let plane = Plane::start(Version::DEFAULT, &[]).unwrap();
    let desk = Desk::with(&[("slurm.yaml", &SLURM.replace("hpc", "default")), ("own", "profile own {\n  file,\n}\n")]);
    let connected = |line: &str| format!("podfate apparmor apply --kubeconfig {} {line}", plane.kubeconfig().display());
    let apply = |flags: &str| connected(&format!("--preset nvidia --name gpu {flags}"));
    let stored = |path: &str| plane.client().get(&format!("/apis/{GROUP}/{path}/gpu")).unwrap();
    desk.expect(&apply(""), 1, "generate -o loader");

    desk.expect("podfate apparmor generate --preset nvidia --name gpu -n default -o loader > loader", 0, "");
    desk.expect("podfate apparmor attach slurm.yaml --name gpu --keep-own --deliver loader > all", 0, "");
    plane
        .load(&podfate_yaml::read(&desk.read("all")).unwrap().into_iter().map(|one| one.value).collect::<Vec<_>>())
        .unwrap();

    define(&plane, "v1alpha1", "Namespaced", "policy: {type: string}");
    let path = "v1alpha1/namespaces/default/apparmorprofiles";
    desk.expect(&apply("--dry-run"), 0, "created (dry run)");
    desk.expect(&apply("--if-wanted-by slurm.yaml"), 0, "nothing was changed");
    assert_eq!(stored(path).code, 404);
    desk.expect(&apply("--if-wanted-by all --owner sts/worker"), 0, "created");
    let first = stored(path).body;
    assert!(first["spec"]["policy"].str().starts_with("profile gpu "));
    assert_eq!(first["metadata"]["ownerReferences"][0]["kind"], "StatefulSet");
    desk.expect(&apply("--owner statefulset.apps/worker"), 0, "unchanged");
    assert_eq!(stored(path).body, first);
    desk.expect(&apply("--except nvidia-smi"), 0, "configured");
    desk.expect(&connected("own"), 0, "AppArmorProfile own");

    let lists = "abstract: {type: object, x-kubernetes-preserve-unknown-fields: true}";
    define(&plane, "v1alpha1", "Cluster", lists);
    desk.expect(&connected("own"), 2, "cannot express");
    desk.expect(&apply("--owner sts/worker"), 2, "no namespace");
    desk.expect(&apply("--except 'libnvidia-ml.so*' --owner namespace/default"), 0, "created");
    assert!(!stored("v1alpha1/apparmorprofiles").body["spec"]["abstract"]["filesystem"]["readOnlyPaths"].is_empty());

    define(&plane, "v1", "Cluster", &format!("{lists}, mode: {{type: string}}"));
    desk.expect(&apply("--except 'libnvidia-ml.so*'"), 2, "no brackets");
    desk.expect(&apply(""), 0, "/v1) created");
    assert_eq!(stored("v1/apparmorprofiles").body["spec"]["mode"], "Enforce");
}
