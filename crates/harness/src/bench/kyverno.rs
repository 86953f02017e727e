//! Kyverno's policies for restricted Pod Security, beside `kyverno apply`: many pods, and one from a cold start.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::slice;

use anyhow::{Result, ensure};
use podfate::input::files_in;
use podfate_data::{Gvk, Value, map};

use super::measure::{Cost, print_table};
use super::{Bench, Refused, ensure_same_verdicts, refused_in};
use crate::install;
use crate::suite::{documents, read_documents};

pub fn run(bench: &Bench) -> Result<()> {
    let mut policies = bench.kyverno_policies.as_deref().map_or_else(restricted, policies_in)?;
    policies.iter_mut().for_each(enforce);
    let namespace = map! { "apiVersion" => "v1", "kind" => "Namespace", "metadata" => map! { "name" => "shop" } };
    let cluster = bench.write("cluster.yaml", &[policies.as_slice(), &[namespace]].concat())?;
    let peer = Peer { program: install::kyverno()?, policies: bench.write("policies.yaml", &policies)? };

    let pods = bench.pods(1_000)?;
    let file = bench.write("pods.yaml", &pods)?;
    let ((ours, we_refused), (theirs, report)) = (bench.check(&file, &cluster)?, bench.repeated(&peer.apply(&file))?);
    println!("Pods from YAML, under {} Kyverno policies.", policies.len());
    ensure_same_verdicts(&we_refused, &failed_in(&report), pods.len())?;
    print_comparison(pods.len(), ours, theirs);

    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for pod in pods.iter().take(20) {
        let file = bench.write("pod.yaml", slice::from_ref(pod))?;
        let (our_run, their_run) =
            (bench.once(&bench.check_command(&file, &cluster))?, bench.once(&peer.apply(&file))?);
        ensure!(refused_in(&our_run.1) == failed_in(&their_run.1), "the verdicts on {} differ", pod.name());
        ours.push(our_run.0);
        theirs.push(their_run.0);
    }
    println!("\nOne pod a run; the median of {}.\n", ours.len());
    print_comparison(1, Cost::median(ours), Cost::median(theirs));
    Ok(())
}

struct Peer {
    program: PathBuf,
    policies: PathBuf,
}

impl Peer {
    fn apply(&self, pods: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.arg("apply").arg(&self.policies).arg("--resource").arg(pods).arg("--remove-color");
        command
    }
}

/// Reads lines such as `policy privileged -> resource shop/Pod/pod-7 failed:`.
fn failed_in(report: &str) -> Refused {
    let names = report.lines().filter_map(|line| line.split_once("-> resource shop/Pod/")?.1.split_once(" failed"));
    names.map(|(name, _)| name.to_owned()).collect()
}

fn print_comparison(pods: usize, ours: Cost, theirs: Cost) {
    print_table(&[("podfate check", pods, ours), ("kyverno apply", pods, theirs)]);
    println!("podfate is {:.1} times as fast.", theirs.times(&ours));
}

pub fn restricted() -> Result<Vec<Value>> {
    let rule = |(index, validate): (usize, &Value)| {
        let mut validate = for_each_container(validate);
        validate.set("message", "The pod breaks restricted Pod Security.");
        let pods = map! { "resources" => map! { "kinds" => Value::from_iter(["Pod"]) } };
        map! { "name" => format!("rule-{index}"), "match" => map! { "any" => vec![pods] }, "validate" => validate }
    };
    let controls = documents(include_str!("data/kyverno.yaml"))?;
    let policies = controls.iter().flat_map(Value::entries).map(|(name, rules)| {
        let spec = map! { "rules" => rules.items().iter().enumerate().map(rule).collect::<Value>() };
        map! { "apiVersion" => "kyverno.io/v1", "kind" => "ClusterPolicy", "metadata" => map! { "name" => name }, "spec" => spec }
    });
    Ok(policies.collect())
}

fn for_each_container(pattern: &Value) -> Value {
    if let Some(items) = pattern.as_list() {
        return items.iter().map(for_each_container).collect();
    }
    let mut expanded = pattern.clone();
    for (key, field) in pattern.entries() {
        expanded.set(key, for_each_container(field));
    }
    if let Some(container) = expanded.remove("EACH") {
        for list in ["containers", "=(initContainers)", "=(ephemeralContainers)"] {
            expanded.set(list, vec![container.clone()]);
        }
    }
    expanded
}

fn policies_in(folder: &Path) -> Result<Vec<Value>> {
    let mut policies = files_in(folder)?.iter().map(|file| read_documents(file)).collect::<Result<Vec<_>>>()?.concat();
    policies.retain(|object| Gvk::of(object).is("kyverno.io", "ClusterPolicy"));
    ensure!(!policies.is_empty(), "{} holds no ClusterPolicy", folder.display());
    Ok(policies)
}

/// The CLI counts a pod as failed under Audit too, and podfate refuses it only under Enforce.
pub fn enforce(policy: &mut Value) {
    let spec = policy.entry("spec");
    spec.remove("validationFailureAction");
    let blocks = spec.items_of_mut("rules").iter_mut().filter_map(|rule| rule.get_mut("validate"));
    blocks.for_each(|validate| validate.set("failureAction", "Enforce"));
}
