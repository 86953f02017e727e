//! One Rego module on many pods, as a Gatekeeper template in podfate and as a policy in conftest.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use podfate_data::{Value, map};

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
    let (ours, we_refused) = bench.check(&bench.write("pods.yaml", &pods)?, &bench.write("cluster.yaml", &cluster)?)?;

    let parameters = &cluster.last().context("no constraint")?["spec"]["parameters"];
    let review = |pod: &Value| map! { "review" => map! { "object" => pod }, "parameters" => parameters };
    let reviews = bench.write("reviews.yaml", &pods.iter().map(review).collect::<Vec<_>>())?;
    fs::write(bench.folder.path().join("house.rego"), MODULE)?;
    let mut conftest = Command::new(install::peers()?.join("conftest"));
    conftest.args(["test", "--policy=house.rego", "--namespace=house", "--output=json"]).arg(reviews);
    let (theirs, printed) = bench.repeated(&conftest)?;

    println!("Five Rego rules on pods from YAML. podfate also defaults, validates and admits each pod.");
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
