//! What the chart renders, and what it refuses to.

use std::process::Command;

use anyhow::{Result, ensure};
use podfate_data::Value;
use podfate_harness::install;
use podfate_harness::served::Site;
use podfate_harness::suite::{documents, stream, workspace};

use super::{PODFATE, assert_says, policy, requiring, run, template};

pub const HOME: &str = "{apiVersion: v1, kind: Namespace, metadata: {name: podfate, labels: {pod-security.kubernetes.io/enforce: restricted}}}";
pub const ALL_POLICIES: &str = "policies.data-classification.enabled=true,policies.apparmor-default.enabled=true";
pub const IMAGE: &str = "--set=image=registry.example/podfate:1";

pub fn rendered(flags: &[&str]) -> Result<Vec<Value>> {
    let (mut helm, site) = (Command::new(install::helm()?), Site::new()?);
    helm.args(["template", "podfate", "deploy/chart", "--namespace=podfate", IMAGE]).args(flags);
    let output = helm.env("KUBECONFIG", site.path("none")).current_dir(workspace()).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    documents(&String::from_utf8(output.stdout)?)
}

/// The flag that gives the chart `text` as a policy file.
pub fn extra(site: &Site, text: &str) -> Result<String> {
    site.write("extra.yaml", text)?;
    Ok(format!("--set-file=extraPolicies.house\\.yaml={}", site.path("extra.yaml").display()))
}

/// A policy that refuses every new Deployment, with these further fields.
pub fn on_deployments(fields: &str) -> String {
    let fields = format!("validations: [{{expression: 'false', message: not so}}]\n  {fields}");
    policy("Validating", &fields, "validationActions: [Deny]")
        .replace("apiGroups: ['']", "apiGroups: [apps]")
        .replace("['*'], resources: ['*/*']", "[CREATE], resources: [deployments]")
}

fn constraint_on(kinds: &str) -> String {
    template("true").replace("kind: House,", &format!("kind: House, spec: {{match: {{kinds: [{kinds}]}}}},"))
}

/// Each webhook's failure policy, for every resource that it gets.
fn sent(chart: &[Value]) -> Vec<String> {
    let mut sent = Vec::new();
    for webhook in chart.iter().flat_map(|object| object["webhooks"].items()) {
        let resources = webhook["rules"].items().iter().flat_map(|rule| rule["resources"].strs());
        sent.extend(resources.map(|resource| format!("{resource}: {}", webhook["failurePolicy"].str())));
    }
    sent
}

/// Runs the command of the chart's Job, with no cluster.
fn dry_run(chart: &[Value]) -> Result<(i32, String)> {
    let (site, mut hooks) = (Site::new()?, chart.iter().filter(|object| object.name() == "podfate-check"));
    for (file, text) in hooks.clone().flat_map(|object| object["data"].entries()) {
        site.write(&format!("policies/{file}"), text.str())?;
    }
    let job = hooks.find(|object| object["kind"] == "Job").unwrap();
    let arguments = job["spec"]["template"]["spec"]["containers"][0]["args"].strs().filter(|flag| *flag != "--live");
    Ok(run(Command::new(PODFATE)
        .args(arguments.map(|flag| flag.replace("/etc/podfate/", "")))
        .current_dir(site.path(""))))
}

#[test]
#[ignore = "needs helm"]
fn the_chart_passes_check() -> Result<()> {
    let site = Site::new()?;
    site.write("home.yaml", HOME)?;
    for values in [ALL_POLICIES, "certManager.enabled=true,clientCaConfigMap=clients,podDefaults=true,mode=warn"] {
        for version in ["1.24", "1.34"] {
            site.write("chart.yaml", &stream(&rendered(&["--set", values, "--kube-version", version])?))?;
            let mut check = Command::new(PODFATE);
            check.args(["check", "home.yaml", "chart.yaml", "--no-config", "--kube-version", version]);
            let (code, printed) = run(check.current_dir(site.path("")));
            assert_eq!(code, 0, "{printed}");
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs helm"]
fn an_old_cluster_gets_its_apparmor_profile_by_annotation() -> Result<()> {
    for (version, by_annotation) in [("1.29.3-eks-1", true), ("1.30.0", false)] {
        let chart = stream(&rendered(&["--kube-version", version, "--set", ALL_POLICIES])?);
        assert_eq!(chart.contains("useAnnotation: true"), by_annotation);
    }
    Ok(())
}

#[test]
#[ignore = "needs helm"]
fn values_that_could_not_start_do_not_render() -> Result<()> {
    let refusal = |flag: &str| rendered(&[flag]).err().map(|error| error.to_string());
    let values = [
        ("image=", "no image of podfate is published"),
        ("mode=audit", "mode"),
        ("mdoe=warn", "mdoe"),
        ("policies.sgx.enabled=false", "no policy is in force"),
        ("policies.sgx.mode=audit", "mode"),
        ("replicas=0", "replicas"),
        ("listenAddress=localhost", "listenAddress"),
        ("webhook.timeoutSeconds=31", "timeoutSeconds"),
        ("webhook.url=http://127.0.0.1", "url"),
        ("resources.limits.memory=512m", "memory"),
        ("extraArgs={--mode=warn}", "extraArgs"),
    ];
    values.into_iter().for_each(|(value, why)| assert_says(refusal(&format!("--set={value}")), why));
    let files = [
        ("404: Not Found".into(), "without an apiVersion"),
        ("# nothing".into(), "is empty"),
        ("a: [".into(), "is not YAML"),
        (on_deployments("").replace("policyName: house", "policyName: mouse"), "names no policy"),
        (requiring("true"), "is for every resource"),
        (template("true"), "is for every resource"),
    ];
    for (text, why) in files {
        assert_says(refusal(&extra(&Site::new()?, &text)?), why);
    }
    Ok(())
}

#[test]
#[ignore = "needs helm"]
fn what_only_warns_fails_open() -> Result<()> {
    for values in [&format!("{ALL_POLICIES},mode=warn"), "policies.sgx.mode=warn"] {
        let sent = sent(&rendered(&["--set", values])?);
        assert!(!sent.is_empty() && sent.iter().all(|resource| resource.ends_with(": Ignore")), "{sent:?}");
    }
    let trial = on_deployments("").replace("{name: house}", "{name: house, annotations: {podfate.dev/mode: warn}}");
    let chart = rendered(&[&extra(&Site::new()?, &trial)?])?;
    assert_eq!(sent(&chart), ["pods: Fail", "pods: Fail", "deployments: Ignore"]);
    Ok(())
}

#[test]
#[ignore = "needs helm"]
fn the_webhooks_get_what_the_policies_are_for_or_the_check_fails() -> Result<()> {
    let site = Site::new()?;
    let narrowed = "matchResources: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [services]}]}";
    let assign =
        "{apiVersion: mutations.gatekeeper.sh/v1, kind: Assign, metadata: {name: a}, spec: {location: spec.paused,
        applyTo: [{groups: [apps], versions: [v1], kinds: [Deployment]}], parameters: {assign: {value: true}}}}";
    let cases = [
        (on_deployments(""), "deployments"),
        (requiring("true").replace("policyName: house,", &format!("policyName: house, {narrowed},")), "services"),
        (constraint_on("{apiGroups: [networking.k8s.io], kinds: [Ingress, NetworkPolicy]}"), "networkpolicies"),
        (constraint_on("{kinds: [Pod, Endpoints]}"), "pods/ephemeralcontainers"),
        (assign.into(), "deployments"),
    ];
    for (text, resource) in cases {
        let chart =
            rendered(&[&extra(&site, &text)?, "--set", ALL_POLICIES, "--set=policies.data-classification.mode=warn"])?;
        assert!(sent(&chart).contains(&format!("{resource}: Fail")), "{:?}", sent(&chart));
        let (code, printed) = dry_run(&chart)?;
        assert_eq!(code, 0, "{printed}");
    }
    let (code, printed) = dry_run(&rendered(&[&extra(&site, &constraint_on("{kinds: [PodExecOptions]}"))?])?)?;
    assert!(code == 2 && printed.contains("house.yaml:") && printed.contains("pods/exec"), "{printed}");
    Ok(())
}
