//! The chart and the server behind a real API server. With no kubelet there, the test runs the Deployment's command.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use podfate_data::{Value, Version, map};
use podfate_harness::plane::{Answer, Identity, Plane};
use podfate_harness::served::{Running, Site};
use podfate_harness::suite::{read_documents, workspace};

use super::chart::{ALL_POLICIES, HOME, rendered};
use super::{PODFATE, assert_says, pod, run, yaml};

const PODS: &str = "/api/v1/namespaces/dev/pods";
const SECRET: &str = "/api/v1/namespaces/podfate/secrets/podfate";
const MUTATING: &str = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/podfate";

/// A kubeconfig with the rights of a service account, and no others.
pub fn kubeconfig_of(plane: &Plane, namespace: &str, account: &str) -> Result<String> {
    let request = map! { "apiVersion" => "authentication.k8s.io/v1", "kind" => "TokenRequest", "spec" => map! {} };
    let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token");
    let granted = plane.client().post(&path, &request)?.success()?;
    let mut config = Value::from_json(fs::read(plane.kubeconfig())?)?;
    config.items_of_mut("users")[0].set("user", map! { "token" => &granted["status"]["token"] });
    config.items_of_mut("contexts")[0].entry("context").set("namespace", namespace);
    Ok(config.to_string())
}

/// The chart, installed with its server on loopback.
struct Installed {
    plane: Plane,
    site: Site,
    arguments: Vec<String>,
}

impl Installed {
    fn new(version: Version) -> Result<Installed> {
        let (plane, site) = (Plane::start(version, &[])?, Site::new()?);
        let mut objects = read_documents(&workspace().join("examples/misplaced-notebook/cluster/nodes.yaml"))?;
        objects.push(yaml("{apiVersion: v1, kind: Node, metadata: {name: untainted}, status: {allocatable: {cpu: 64, memory: 256Gi, pods: 99}}}"));
        objects.extend([yaml(HOME), yaml("{apiVersion: v1, kind: Namespace, metadata: {name: dev}}")]);
        plane.load(&objects)?;
        let rendered =
            |values: &str| rendered(&["--no-hooks", "--kube-version", &version.to_string(), "--set", values]);
        for object in rendered(ALL_POLICIES)? {
            let path = format!("{}?dryRun=All&fieldValidation=Strict", plane.client().collection(&object)?);
            let answer = plane.client().post(&path, &object)?;
            assert_eq!((answer.code, &answer.warnings[..]), (201, &[][..]), "{}", answer.body);
        }
        let chart = rendered(&format!("{ALL_POLICIES},webhook.url=https://{}", site.address))?;
        plane.load(&chart)?;

        let of_kind = |kind: &str| chart.iter().find(|object| object["kind"] == kind).unwrap();
        for (file, text) in of_kind("ConfigMap")["data"].entries() {
            // The control plane's scheduler has the admin's credentials.
            site.write(&format!("policies/{file}"), &text.str().replace("system:kube-scheduler", "admin"))?;
        }
        let given = of_kind("Deployment")["spec"]["template"]["spec"]["containers"][0]["args"].strs();
        let local = |flag: &str| flag.replace("/etc/podfate/", "").replace("0.0.0.0:8443", &site.address.to_string());
        let arguments: Vec<_> = given.map(local).collect();
        assert!(arguments.contains(&format!("--listen={}", site.address)));
        site.write("kubeconfig", &kubeconfig_of(&plane, "podfate", "podfate")?)?;
        Ok(Installed { plane, site, arguments })
    }

    fn start(&self) -> Result<Running> {
        let mut serve = Command::new(PODFATE);
        let server =
            self.site.start(serve.args(&self.arguments).args(["--kubeconfig=kubeconfig", "--reload-interval=2s"]))?;
        self.plane.wait("admission to work", || Ok((self.try_pod()?.code == 201).then_some(())))?;
        Ok(server)
    }

    fn try_pod(&self) -> Result<Answer> {
        self.plane.client().post(&format!("{PODS}?dryRun=All"), &notebook("trial"))
    }

    /// The message with which a POST is refused, if it is.
    fn refusal(&self, path: &str, object: &Value) -> Result<Option<String>> {
        let user = Identity { user: Some("user".into()), groups: vec!["system:masters".into()] };
        Ok(self.plane.client().impersonating(&user).post(path, object)?.success().err().map(|error| error.to_string()))
    }

    fn await_refusal(&self, part: &str) -> Result<()> {
        self.plane.wait(part, || Ok(self.try_pod()?.body["message"].str().contains(part).then_some(())))
    }
}

fn notebook(name: &str) -> Value {
    let mut notebook = pod("labels: {notebook.example.org/protected-b: 'true'}");
    notebook.entry("metadata").set("name", name);
    notebook
}

fn notebooks_land_on_protected_nodes(installed: &Installed) -> Result<()> {
    let (plane, client) = (&installed.plane, installed.plane.client());
    let mut claim = read_documents(&workspace().join("tests/policies/claims.yaml"))?.remove(0);
    // Each claim is too new for the cache.
    for name in ["a", "b", "c"] {
        claim.entry("metadata").set("name", name);
        let mut mounting = notebook(name);
        mounting
            .entry("spec")
            .entry("volumes")
            .push(map! { "name" => "v", "persistentVolumeClaim" => map! { "claimName" => name } });
        client.post(&client.collection(&claim)?, &claim)?.success()?;
        assert_eq!(installed.refusal(&format!("{PODS}?dryRun=All"), &mounting)?, None);
        mounting.entry("metadata").remove("labels");
        assert_says(installed.refusal(PODS, &mounting)?, "is protected-b, but the pod is unclassified");
    }
    let names = ["one", "two", "three"];
    names.iter().try_for_each(|name| client.post(PODS, &notebook(name))?.success().map(drop))?;
    let binding = yaml("{apiVersion: v1, kind: Binding, metadata: {name: one}, target: {kind: Node, name: useruc-1}}");
    for path in [&format!("{PODS}/one/binding"), "/api/v1/namespaces/dev/bindings"] {
        assert_says(installed.refusal(path, &binding)?, "only a scheduler may bind");
    }
    plane.start_scheduler()?;
    for name in names {
        let node = plane.wait("the scheduler", || {
            Ok(client.get(&format!("{PODS}/{name}"))?.body["spec"].get("nodeName").cloned())
        })?;
        assert_eq!(node, "userpb-1");
    }
    for path in [format!("{PODS}/one"), format!("{PODS}/two/status")] {
        let label = |labels| client.merge(&path, &map! { "metadata" => map! { "labels" => yaml(labels) } });
        assert_eq!([label("{a: b}")?.code, label("{classification: unclassified}")?.code], [200, 403], "{path}");
    }
    Ok(())
}

fn the_watch_follows_a_claim(installed: &Installed) -> Result<()> {
    let client = installed.plane.client();
    let mut claim = read_documents(&workspace().join("tests/policies/claims.yaml"))?.remove(1);
    let mut mounting = notebook("watched");
    mounting.entry("spec").entry("volumes").push(yaml("{name: v, persistentVolumeClaim: {claimName: plain}}"));
    let until = |wanted: &str| {
        let refusal = || installed.refusal(&format!("{PODS}?dryRun=All"), &mounting);
        installed.plane.wait(wanted, || Ok(refusal()?.unwrap_or("admitted".into()).contains(wanted).then_some(())))
    };
    client.post(&client.collection(&claim)?, &claim)?.success()?;
    until("is unclassified")?;
    client.merge(&client.path(&claim)?, &yaml("metadata: {finalizers: null}"))?.success()?;
    client.delete(&client.path(&claim)?)?.success()?;
    until("does not exist")?;
    claim.entry("metadata").set("labels", yaml("classification: protected-b"));
    client.post(&client.collection(&claim)?, &claim)?.success()?;
    until("admitted")
}

fn probe_and_doctor_find_nothing(installed: &Installed) {
    let commands =
        [&["doctor"][..], &["probe", "mutate.podfate.podfate.svc"], &["probe", "validate.podfate.podfate.svc"]];
    for arguments in commands {
        let mut podfate = Command::new(PODFATE);
        let (code, printed) =
            run(podfate.args(arguments).arg("-o=json").arg("--kubeconfig").arg(installed.plane.kubeconfig()));
        assert_eq!(
            (code, Value::from_json(&printed).ok()),
            (0, Some(yaml("findings: []"))),
            "{arguments:?}: {printed}"
        );
    }
}

fn a_rotation_fails_no_request(installed: &Installed, server: &Running) -> Result<()> {
    installed.plane.client().merge(SECRET, &yaml("data: {tls.crt: null}"))?.success()?;
    installed.plane.wait("the new certificate", || {
        installed.try_pod()?.success()?;
        Ok((server.log()?.matches("certificate loaded").count() == 2).then_some(()))
    })?;
    // This makes new connections.
    probe_and_doctor_find_nothing(installed);
    Ok(())
}

fn a_broken_certificate_refuses(installed: &Installed) -> Result<()> {
    let (site, client) = (&installed.site, installed.plane.client());
    let _server = site.start(site.serve(PODFATE.as_ref()).arg("--policies=policies"))?;
    installed.await_refusal("x509")?;

    // As in the incident: the mutating webhook fails its handshake and is skipped, while the validating one works.
    let bundle = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, fs::read(site.path("ca.crt"))?);
    let change = |path: &str, field: &str, value: &str| {
        let patch =
            Value::from(vec![map! { "op" => "add", "path" => format!("/webhooks/0/{field}"), "value" => value }]);
        client.send("PATCH", path, "application/json-patch+json", &patch.to_string())?.success()
    };
    change(&MUTATING.replace("mutating", "validating"), "clientConfig/caBundle", &bundle)?;
    change(MUTATING, "failurePolicy", "Ignore")?;
    installed.await_refusal("data-classification-assign did not run")
}

fn the_chart_enforces(version: Version) -> Result<()> {
    let installed = Installed::new(version)?;
    let server = installed.start()?;
    notebooks_land_on_protected_nodes(&installed)?;
    the_watch_follows_a_claim(&installed)?;
    a_rotation_fails_no_request(&installed, &server)?;
    // With no Service in between, a trial can reach the server before it is ready, and is rightly refused.
    let log = server.log()?;
    let is_error = |line: &str| line.contains(r#""level":"error""#) && !line.contains("have not synced yet");
    ensure!(!log.lines().any(is_error), "{log}");
    drop(server);
    a_broken_certificate_refuses(&installed)
}

#[test]
#[ignore = "needs helm and a real control plane"]
fn the_chart_enforces_on_1_34() -> Result<()> {
    the_chart_enforces(Version(34))
}

#[test]
#[ignore = "needs helm and a real control plane"]
fn the_chart_enforces_on_1_25() -> Result<()> {
    the_chart_enforces(Version(25))
}
