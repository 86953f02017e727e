//! `helm install` and `helm upgrade` on a real control plane. The test stands in for the kubelet.

use std::collections::HashSet;
use std::fs::File;
use std::process::{Command, Stdio};

use anyhow::Result;
use podfate_data::{Value, Version, map};
use podfate_harness::install;
use podfate_harness::plane::{Answer, Plane};
use podfate_harness::served::Site;
use podfate_harness::suite::workspace;

use super::chart::{HOME, IMAGE, extra, on_deployments};
use super::cluster::kubeconfig_of;
use super::{PODFATE, assert_says, run, yaml};

const HERE: &str = "/api/v1/namespaces/podfate";
const DEPLOYMENT: &str =
    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {a: b}},
    template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}}";

struct ServerVersion {
    plane: Plane,
    /// Where the webhooks are sent.
    site: Site,
    ended_pods: HashSet<String>,
}

impl ServerVersion {
    /// A pod's command, with its policies and its account's rights.
    fn command(&self, site: &Site, spec: &Value) -> Result<Command> {
        let name = spec["volumes"][0]["configMap"]["name"].str();
        for (file, text) in self.plane.client().get(&format!("{HERE}/configmaps/{name}"))?.success()?["data"].entries()
        {
            site.write(&format!("policies/{file}"), text.str())?;
        }
        site.write("kubeconfig", &kubeconfig_of(&self.plane, "podfate", spec["serviceAccountName"].str())?)?;
        let local = |flag: &str| flag.replace("/etc/podfate/", "").replace("0.0.0.0:8443", &site.address.to_string());
        let mut command = Command::new(PODFATE);
        command.args(spec["containers"][0]["args"].strs().map(local)).arg("--kubeconfig=kubeconfig");
        command.current_dir(site.path(""));
        Ok(command)
    }

    /// Runs the new pods of the chart's Job, and returns what they print.
    fn run_jobs(&mut self) -> Result<String> {
        let mut printed = String::new();
        let pods = self.plane.client().get(&format!("{HERE}/pods?labelSelector=job-name"))?.success()?;
        for pod in pods["items"].items() {
            if self.ended_pods.insert(pod.name().into()) {
                let site = Site::new()?;
                let (code, output) = run(&mut self.command(&site, &pod["spec"])?);
                let status = map! { "status" => map! { "phase" => if code == 0 { "Succeeded" } else { "Failed" } } };
                self.plane.client().merge(&format!("{HERE}/pods/{}/status", pod.name()), &status)?.success()?;
                printed.push_str(&output);
            }
        }
        Ok(printed)
    }

    /// Installs or upgrades. If that fails, returns what Helm and the Job print.
    fn upgrade(&mut self, flags: &[&str]) -> Result<Option<String>> {
        let mut helm = Command::new(install::helm()?);
        helm.args(["upgrade", "--install", "podfate", "deploy/chart", "--namespace=podfate", "--timeout=100s", IMAGE]);
        helm.arg(format!("--set=webhook.url=https://{}", self.site.address)).args(flags).current_dir(workspace());
        helm.env("KUBECONFIG", self.plane.kubeconfig()).env("HELM_CACHE_HOME", self.site.path("cache"));
        let (mut helm, mut printed) =
            (helm.stdout(Stdio::null()).stderr(File::create(self.site.path("helm.log"))?).spawn()?, String::new());
        let status = podfate_harness::served::wait("helm", 120, || {
            printed.push_str(&self.run_jobs()?);
            Ok(helm.try_wait()?)
        })?;
        printed.push_str(&std::fs::read_to_string(self.site.path("helm.log"))?);
        Ok((!status.success()).then_some(printed))
    }

    fn deployment(&self) -> Result<Value> {
        self.plane.client().get("/apis/apps/v1/namespaces/podfate/deployments/podfate")?.success()
    }

    /// Waits until a new Deployment gets such an answer.
    fn await_answer(&self, what: &str, is_wanted: impl Fn(&Answer) -> bool) -> Result<()> {
        let ask =
            || self.plane.client().post("/apis/apps/v1/namespaces/default/deployments?dryRun=All", &yaml(DEPLOYMENT));
        self.plane.wait(what, || Ok(is_wanted(&ask()?).then_some(())))
    }

    fn start(&self) -> Result<podfate_harness::served::Running> {
        self.site.start(&mut self.command(&self.site, &self.deployment()?["spec"]["template"]["spec"])?)
    }
}

#[test]
#[ignore = "needs helm and a real control plane"]
fn a_trial_stops_nothing_and_a_bad_policy_fails_the_upgrade() -> Result<()> {
    let (plane, files) = (Plane::start(Version::DEFAULT, &[])?, Site::new()?);
    plane.load(&[yaml(HOME)])?;
    plane.start_controllers()?;
    let mut release = ServerVersion { plane, site: Site::new()?, ended_pods: HashSet::new() };
    let (good, broken) = (on_deployments(""), on_deployments("").replace("'false'", "'1 +'"));

    assert_says(release.upgrade(&[&extra(&files, &broken)?])?, "house.yaml:6");
    let webhooks = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/podfate";
    assert_eq!(release.plane.client().get(webhooks)?.code, 404);

    assert_eq!(release.upgrade(&[&extra(&files, &good)?, "--set=mode=warn"])?, None);
    let server = release.start()?;
    release.await_answer("a warning", |answer| answer.code == 201 && answer.warnings.concat().contains("not so"))?;
    drop(server);
    release.await_answer("admission with no server", |answer| answer.code == 201 && answer.warnings.is_empty())?;

    assert_eq!(release.upgrade(&[&extra(&files, &good)?])?, None);
    let _server = release.start()?;
    let refuses = |answer: &Answer| answer.body["message"].str().ends_with("house: not so");
    release.await_answer("a refusal", refuses)?;

    let with_parameters = on_deployments("paramKind: {apiVersion: v1, kind: ConfigMap}")
        .replace("[Deny]", "[Deny], paramRef: {name: limits, parameterNotFoundAction: Allow}");
    let bad = [
        (&broken, "would refuse this expression"),
        (&good.replace("[deployments]", "[deployment]"), "no resource that the cluster serves"),
        (&with_parameters, "cannot list and watch configmaps"),
    ];
    let before = release.deployment()?["spec"].clone();
    for (text, why) in bad {
        assert_says(release.upgrade(&[&extra(&files, text)?])?, why);
        assert_eq!(release.deployment()?["spec"], before);
    }
    release.await_answer("the same refusal", refuses)?;
    let reads = r#"--set-json=extraReads=[{"apiGroups": [""], "resources": ["configmaps"]}]"#;
    assert_eq!(release.upgrade(&[&extra(&files, &with_parameters)?, reads])?, None);
    Ok(())
}
