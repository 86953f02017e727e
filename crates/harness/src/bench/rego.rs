//! One Rego module on many pods, as a Gatekeeper template in podfate and as a policy in conftest.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use podfate_data::Value;

use super::measure::print_table;
use super::{Bench, Refused, ensure_same_verdicts};
use crate::install;
use crate::suite::documents;

pub const MODULE: &str = include_str!("data/house.rego");

const GATEKEEPER: &str = "
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: houserules}
spec:
  crd:
    spec:
      names: {kind: HouseRules}
      validation:
        openAPIV3Schema:
          type: object
          properties:
            labels: {type: array, items: {type: string}}
            registries: {type: array, items: {type: string}}
  targets:
  - target: admission.k8s.gatekeeper.sh
    code: [{engine: Rego, source: {version: v1, rego: MODULE}}]
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: HouseRules
metadata: {name: pods}
spec:
  match: {kinds: [{apiGroups: [''], kinds: [Pod]}]}
  parameters: {labels: [team], registries: [mirror.example/, registry.example/]}
";

/// The ConstraintTemplate, and its constraint.
pub fn gatekeeper_objects() -> Result<Vec<Value>> {
    documents(&GATEKEEPER.replace("MODULE", &Value::from(MODULE).to_string()))
}

pub fn run(bench: &Bench) -> Result<()> {
    let (pods, cluster) = (bench.pods(2000)?, gatekeeper_objects()?);
    let file = bench.write("pods.yaml", &pods)?;
    let (ours, we_refused) = bench.check(&file, &bench.write("cluster.yaml", &cluster)?)?;

    // conftest's users give it manifests, and write a policy's parameters into the policy.
    let parameters = &cluster.last().context("no constraint")?["spec"]["parameters"];
    let module = MODULE.replace("input.review.object", "input").replace("input.parameters", "parameters");
    fs::write(bench.folder.path().join("house.rego"), format!("{module}\nparameters := {parameters}\n"))?;
    let mut conftest = Command::new(install::peers()?.join("conftest"));
    conftest.args(["test", "--policy=house.rego", "--namespace=house", "--output=json"]).arg(file);
    let (theirs, printed) = bench.repeated(&conftest)?;

    println!("Five Rego rules on the same file of pods. podfate also defaults, validates and admits each pod.");
    ensure_same_verdicts(&we_refused, &refused_by_conftest(&printed)?, pods.len())?;
    print_table(&[("podfate check", pods.len(), ours), ("conftest test", pods.len(), theirs)]);
    println!("podfate is {:.1} times as fast.", theirs.times(&ours));
    Ok(())
}

/// Each of the module's messages starts with the pod's name.
fn refused_by_conftest(printed: &str) -> Result<Refused> {
    let files = Value::from_json(printed).with_context(|| format!("conftest printed: {printed:.2000}"))?;
    let failures = files.items().iter().flat_map(|file| file["failures"].items());
    Ok(failures.filter_map(|failure| failure["msg"].str().split(' ').next()).map(str::to_owned).collect())
}
