//! The commands for real clusters, against real control planes: as an admin, and confined to one namespace.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use podfate_data::{Value, Version, map};
use podfate_harness::hooks::Stage;
use podfate_harness::plane::Plane;
use podfate_harness::suite::Suite;

use crate::mock::listen;
use crate::support::{Desk, deployment, findings, objects, pod, repository};

const AUDIT_ALL: &str =
    "apiVersion: audit.k8s.io/v1\nkind: Policy\nomitStages: [RequestReceived]\nrules: [{level: Metadata}]";
const MORE: &str = "
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: confined, namespace: prod},
  roleRef: {kind: ClusterRole, name: edit}, subjects: [{kind: User, name: confined}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: reader},
  roleRef: {kind: ClusterRole, name: podfate-reader}, subjects: [{kind: User, name: reader}]}
---
{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: prod}, stringData: {password: hunter2222}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: prod}, data: {password: hunter2222}}
---
{apiVersion: v1, kind: Pod, metadata: {name: running, namespace: prod},
  spec: {nodeName: useruc-1, hostPID: true, containers: [{name: a, image: i, command: [hunter2222], env: [{name: A, value: hunter2222}]}]}}
";

fn notebook(namespace: &str, spec: &str) -> String {
    pod("notebook", spec, "").replace(
        "name: notebook",
        &format!("name: notebook, namespace: {namespace}, labels: {{notebook.example.org/protected-b: 'true'}}"),
    )
}

/// The admin's kubeconfig, with a context for each other user.
fn kubeconfig(plane: &Plane) -> String {
    let mut config = objects(&std::fs::read_to_string(plane.kubeconfig()).unwrap()).remove(0);
    for name in ["confined", "reader"] {
        let (mut user, mut context) = (config["users"][0].clone(), config["contexts"][0].clone());
        user.set("name", name);
        user.entry("user").set("as", name);
        context.set("name", name);
        context.entry("context").set("user", name);
        context.entry("context").set("namespace", "prod");
        config.entry("users").push(user);
        config.entry("contexts").push(context);
    }
    config.to_string()
}

fn as_admin(desk: &Desk) {
    let placed = |manifest: String| {
        desk.pipe(manifest, "check --live -o json").exits(0).result()["placement"]["nodes"].to_string()
    };
    assert_eq!(placed(notebook("prod", "")), r#"["userpb-1"]"#);
    assert_eq!(placed(notebook("dev", "")), r#"["useruc-1","useruc-2"]"#);
    let refused = desk
        .pipe(
            notebook("dev", "volumes: [{name: w, persistentVolumeClaim: {claimName: workspace-protected}}],"),
            "check --live -o json",
        )
        .exits(1)
        .result();
    assert_eq!(findings(&refused), ["error webhook-denied disks.example.org"]);
    assert!(refused["requests"][0]["status"]["message"].str().ends_with("is protected-b, but the pod is unclassified"));

    let web = deployment("web", 1, "{containers: [{name: a, image: i}]}");
    let result = desk.pipe(&web, "check --live -n prod -o json").exits(0).result();
    assert_eq!(
        (result["requests"][2]["user"].str(), findings(&result)),
        ("system:serviceaccount:kube-system:replicaset-controller", Vec::new())
    );
    let with_namespace = format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: fresh}}}}\n---\n{web}");
    desk.pipe(with_namespace, "check --live -n fresh").exits(3).says("Namespace fresh is as yet only among the inputs");
    desk.pipe(pod("running", "", ""), "check --live -n prod").exits(1).says("pod-update-forbidden");
    desk.pipe(pod("a", "serviceAccountName: runner,", ""), "fix --live -n prod").says("+kind: ServiceAccount");

    let errors: Vec<_> = findings(&desk.run("doctor -o json").exits(1).json())
        .into_iter()
        .filter(|finding| finding.starts_with("error"))
        .collect();
    assert_eq!(errors, ["error webhook-tls dev.pod-defaults.example.org"]);
    desk.run("probe tolerations.example.org --rate 1000").exits(1).says("webhook-not-idempotent");
    desk.run("scan").exits(0).says("pods: 1, workloads: 1, passes: 1");
    desk.write("label.yaml", crate::support::enforcing("baseline").replace("default", "prod"));
    desk.run("scan --with label.yaml --assume-pass all").exits(1).says("Pod prod/running");

    assert_eq!(desk.run("snapshot s.yaml").exits(0).err, "");
    assert!(!desk.read("s.yaml").contains("hunter2222") && !desk.read("s.yaml").contains("aHVudGVy"));
    let offline = desk.pipe(notebook("dev", ""), "check --cluster s.yaml --call-webhooks -o json").exits(0).result();
    assert_eq!(offline["placement"]["nodes"].to_string(), r#"["useruc-1","useruc-2"]"#);
    let reader = desk.run("snapshot --context reader").exits(0).err;
    assert!(
        reader.lines().all(|line| ["Secret ", "PodSecurityDefault"]
            .iter()
            .any(|kind| line.starts_with(&format!("warning: {kind}")))),
        "{reader}"
    );
}

/// Helm takes away what its earlier manifest had, and the new one lacks.
fn upgrading_what_helm_installed(desk: &Desk, plane: &Plane) {
    let service = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{name: http, port: 80}]}}";
    let class = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: a.example,
        parameters: {tier: ssd}}";
    for (path, manifest) in
        [("/api/v1/namespaces/prod/services", service), ("/apis/storage.k8s.io/v1/storageclasses", class)]
    {
        let (path, body) = (format!("{path}?fieldManager=helm"), objects(manifest).remove(0).to_string());
        plane.client().send("POST", &path, "application/json", &body).unwrap().success().unwrap();
        desk.pipe(manifest, "check --live -n prod").exits(0);
    }
    desk.pipe(service.replace("80", "81"), "check --live -n prod").exits(0);
    desk.pipe(service.replace("name: http", "nmae: http"), "check --live -n prod")
        .says("[unknown-field]")
        .never_says("server-disagrees");
    desk.pipe(class.replace("parameters: {tier: ssd}", "mountOptions: [ro]"), "check --live")
        .exits(1)
        .says("error[immutable-field]")
        .never_says("server-disagrees");
}

fn as_confined_user(desk: &Desk) {
    let web = deployment("web", 1, "{containers: [{name: a, image: i}]}");
    desk.pipe(&web, "check --context confined")
        .exits(3)
        .says(r#"resources: ["nodes"], verbs: ["list"]"#)
        .says("could not be impersonated");
    desk.pipe(&web, "check --context confined --assume-pass Node,Pod").exits(0);
    desk.pipe(&web, "check --context confined -n dev").exits(1).says("rbac-forbidden");
    desk.run("snapshot --context confined c.yaml").exits(0).says("MutatingWebhookConfiguration");
    desk.pipe(&web, "check --cluster c.yaml -n prod").exits(3).says("kind-hidden");
    desk.run("scan --context confined").exits(3).says("pods: 1,");
    desk.run("doctor --context confined").exits(3).says("kind-hidden");
    desk.run("probe disks.example.org --context confined").exits(2).says("the missing rule");
}

/// An HTTP proxy that counts its tunnels, and leads them all to `server`.
fn proxy(server: String, tunnels: Arc<AtomicUsize>) -> String {
    listen(move |mut near| {
        let head: Vec<_> =
            BufReader::new(&near).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        assert!(head[0].starts_with(&format!("CONNECT {server} ")), "{head:?}");
        tunnels.fetch_add(1, Ordering::SeqCst);
        let mut far = TcpStream::connect(&server).unwrap();
        near.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        let (mut from, mut to) = (near.try_clone().unwrap(), far.try_clone().unwrap());
        std::thread::spawn(move || std::io::copy(&mut from, &mut to));
        _ = std::io::copy(&mut far, &mut near);
    })
}

fn through_a_proxy_with_a_credential_plugin(desk: &Desk) {
    let (mut config, tunnels) = (objects(&desk.read("kubeconfig")).remove(0), Arc::default());
    let cluster = config.items_of_mut("clusters")[0].entry("cluster");
    cluster.set("proxy-url", proxy(cluster["server"].str().replace("https://", ""), Arc::clone(&tunnels)));
    let (user, version) = (config.items_of_mut("users")[0].entry("user"), "client.authentication.k8s.io/v1");
    desk.write(
        "token.json",
        map! { "apiVersion" => version, "kind" => "ExecCredential", "status" => &*user }.to_string(),
    );
    let exec = map! { "apiVersion" => version, "args" => Value::from_iter(["token.json"]), "command" => "cat", "interactiveMode" => "Never" };
    *user = map! { "exec" => exec };
    desk.write("indirect", config.to_string());
    desk.run("scan --kubeconfig indirect").exits(0).says("pods: 1, workloads: 1, passes: 1");
    assert!(tunnels.load(Ordering::SeqCst) > 0);
    std::fs::remove_file(desk.path().join("token.json")).unwrap();
    desk.run("scan --kubeconfig indirect").exits(2).says("the credential plugin cat fails");
}

fn every_command_works_and_writes_nothing(version: Version) {
    let desk = Desk::with(&[("audit.yaml", AUDIT_ALL)]);
    let plane =
        Plane::start(version, &[format!("--audit-policy-file={}", desk.path().join("audit.yaml").display())]).unwrap();
    let stage = Stage::set(&Suite::open(Path::new("incident-misplaced-notebook")).unwrap(), 0).unwrap();
    let reader = std::fs::read_to_string(repository().join("deploy/reader.yaml")).unwrap();
    plane.load(&[objects(&stage.cluster), objects(&reader), objects(MORE)].concat()).unwrap();
    desk.write("kubeconfig", kubeconfig(&plane));
    as_admin(&desk);
    upgrading_what_helm_installed(&desk, &plane);
    as_confined_user(&desk);
    through_a_proxy_with_a_credential_plugin(&desk);

    let events = plane.log("audit").unwrap().lines().filter_map(|line| Value::from_json(line).ok()).collect::<Vec<_>>();
    let ours = events.iter().filter(|event| event["userAgent"].str().starts_with("podfate/"));
    let writes: Vec<_> = ours
        .filter(|event| !matches!(event["verb"].str(), "get" | "list"))
        .map(|event| event["requestURI"].str())
        .collect();
    assert!(writes.len() > 10 && writes.iter().all(|uri| uri.contains("dryRun=All")), "{writes:#?}");
}

#[test]
#[ignore = "needs a real control plane"]
fn on_1_24() {
    every_command_works_and_writes_nothing(Version(24));
}

#[test]
#[ignore = "needs a real control plane"]
fn on_1_34() {
    every_command_works_and_writes_nothing(Version(34));
}
