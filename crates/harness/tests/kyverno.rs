//! Generated policies and pods, judged by podfate and by Kyverno's CLI.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result, anyhow, ensure};
use fastrand::Rng;
use podfate_addons::kyverno::cel_policies::{CelPolicy, Context, Verdict};
use podfate_admission::stage::{Notes, Request};
use podfate_admission::{ApiServer, Flags};
use podfate_cluster::{Builder, Settings, User};
use podfate_data::Value;
use podfate_harness::grammar::Grammar;
use podfate_harness::install;
use podfate_harness::suite::{read_documents, stream};
use podfate_kyverno::{Policy, StandIns, Status};

/// The result and a failure's message, by policy and pod.
type Results = BTreeMap<(String, String), (String, String)>;

fn generate(template: &str, count: usize) -> Result<Vec<Value>> {
    let (grammar, mut rng) = (Grammar::parse(include_str!("kyverno.yaml"))?, Rng::with_seed(1));
    let one = |index| {
        let text = grammar.generate(template, &mut rng)?.to_string();
        let mut object =
            Value::from_json(text.replace(" OR ", " | ").replace(" ELSE ", " || ").replace("SOME(", "^("))?;
        object.entry("metadata").set("name", format!("{}-{index}", template.to_lowercase()));
        Ok(object)
    };
    (0..count).map(one).collect()
}

/// What `kyverno apply` prints.
fn apply(folder: &Path, policies: &[Value], pods: &[Value], flags: &[&str]) -> Result<String> {
    fs::write(folder.join("policies.yaml"), stream(policies))?;
    fs::write(folder.join("pods.yaml"), stream(pods))?;
    let mut command = Command::new(install::kyverno()?);
    let output =
        command.args(["apply", "policies.yaml", "--resource=pods.yaml"]).args(flags).current_dir(folder).output()?;
    let printed = String::from_utf8(output.stdout)?;
    ensure!(!printed.is_empty(), "kyverno: {}", String::from_utf8_lossy(&output.stderr));
    Ok(printed)
}

fn ensure_agreement(policies: &[Value], pods: &[Value], ours: &Results) -> Result<()> {
    let printed = apply(tempfile::tempdir()?.path(), policies, pods, &["--policy-report", "--output-format=json"])?;
    let report = Value::from_json(printed.lines().find(|line| line.starts_with('{')).context(printed.clone())?)?;
    let row = |row: &Value| {
        let message = if row["result"] == "fail" { row["message"].str() } else { "" };
        (
            (row["policy"].str().into(), row["resources"][0]["name"].str().into()),
            (row["result"].str().into(), message.into()),
        )
    };
    let theirs: Results = report["results"].items().iter().map(row).collect();
    let keys: BTreeSet<_> = ours.keys().chain(theirs.keys()).filter(|key| ours.get(key) != theirs.get(key)).collect();
    if let Some(key @ (policy, pod)) = keys.first() {
        let involved =
            policies.iter().chain(pods).filter(|object| [policy, pod].iter().any(|name| object.name() == *name));
        let (count, ours, theirs) = (keys.len(), ours.get(key), theirs.get(key));
        return Err(anyhow!("{count} results differ, as {ours:?} from Kyverno's {theirs:?} on\n{}", stream(involved)));
    }
    let seen: BTreeSet<_> = theirs.values().map(|(result, _)| result.as_str()).collect();
    ensure!(seen.len() == 4, "the cases are too one-sided to show much: {seen:?}");
    Ok(())
}

#[test]
#[ignore = "needs Kyverno's CLI"]
fn generated_rules_validate_as_in_kyverno() -> Result<()> {
    let (policies, pods, mut ours) = (generate("validating", 120)?, generate("pod", 30)?, Results::new());
    for object in &policies {
        let policy = Policy::compile(object).map_err(|defect| anyhow!("{defect:?}"))?;
        for pod in &pods {
            for rule in policy.validate(&StandIns::default().request(pod), &[]).rules {
                let message = if rule.status == Status::Fail { rule.message } else { String::new() };
                ours.insert(
                    (object.name().into(), pod.name().into()),
                    (format!("{:?}", rule.status).to_lowercase(), message),
                );
            }
        }
    }
    ensure_agreement(&policies, &pods, &ours)
}

#[test]
#[ignore = "needs Kyverno's CLI"]
fn generated_expressions_validate_as_in_kyverno() -> Result<()> {
    let (policies, pods, mut ours) = (generate("inCel", 12)?, generate("pod", 12)?, Results::new());
    let server = ApiServer::new(Builder::new(Settings::default(), &[]).build(), &Flags::default(), Vec::new(), None)?;
    let context = Context { surroundings: &StandIns::default(), images: &[] };
    for object in &policies {
        let policy = CelPolicy::compile(object, []).map_err(|defect| anyhow!("{defect:?}"))?;
        for pod in &pods {
            let request = Request {
                cluster: &server,
                server: server.state(),
                resource: &server.resource_of(pod),
                namespace: pod.namespace().into(),
                name: pod.name().into(),
                user: &User::admin(),
                old: None,
                sent: pod,
                after: &[],
                owners: &[],
                shared: &[],
                review: None,
            };
            let (result, message) = match policy.evaluate(&request, pod, &context, &mut Notes::default()) {
                Verdict::Passed(_) => ("pass", String::new()),
                Verdict::Skipped => ("skip", String::new()),
                Verdict::Broken(..) => ("error", String::new()),
                Verdict::Failed { message, .. } => ("fail", message),
                other => ("none", format!("{other:?}")),
            };
            ours.insert((object.name().into(), pod.name().into()), (result.into(), message));
        }
    }
    ensure_agreement(&policies, &pods, &ours)
}

#[test]
#[ignore = "needs Kyverno's CLI"]
fn generated_rules_mutate_as_in_kyverno() -> Result<()> {
    let (pods, mut changed) = (generate("pod", 12)?, 0);
    for object in generate("mutating", 10)? {
        let folder = tempfile::tempdir()?;
        apply(folder.path(), std::slice::from_ref(&object), &pods, &["--output=patched"])?;
        let policy = Policy::compile(&object).map_err(|defect| anyhow!("{defect:?}"))?;
        for pod in &pods {
            let ours = policy.mutate(&StandIns::default().request(pod), &[]).patched;
            let written = read_documents(&folder.path().join(format!("patched/{}-mutated.yaml", pod.name())))?;
            let theirs = written.first().context("a pod is missing")?;
            ensure!(ours == *theirs, "{object} makes of {pod}\n{ours}\nand in Kyverno\n{theirs}");
            changed += usize::from(ours != *pod);
        }
    }
    ensure!(changed > 50, "only {changed} pods were changed, which shows little");
    Ok(())
}
