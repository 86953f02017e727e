//! What a real node did with a suite's pods, and podfate beside that.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use podfate_data::{Value, Version, map};

use super::fate::{bound, fates};
use super::{Guest, NODE, Setup, Stack};
use crate::compare::{Aspect, Difference};
use crate::judge::Judge;
use crate::replay::Agreement;
use crate::suite::{Mode, Suite, documents, read_documents, read_lines, stream, write_lines};

/// One suite on one stack.
pub struct Recording {
    /// The Node, before any pod ran.
    pub node: Value,
    /// What `podfate node` printed in the guest.
    pub facts: Value,
    /// A row for each case.
    pub fates: Vec<Value>,
}

fn path(suite: &Suite, version: Version, stack: Stack) -> PathBuf {
    suite.folder().join(format!("recorded/{version}-{stack}.jsonl.gz"))
}

impl Recording {
    /// Runs a suite on a fresh guest.
    pub fn make(suite: &Suite, version: Version, stack: Stack, podfate: &Path) -> Result<Recording> {
        ensure!(suite.mode == Mode::Node, "its mode is not node");
        let (cluster, cases) = (documents(&suite.cluster_template()?)?, suite.cases(version)?);
        let script = suite.folder().join("node.sh");
        let setup = Setup {
            podfate,
            script: if script.exists() { fs::read_to_string(script)? } else { String::new() },
            kernel_arguments: suite.setting("kernel-arguments").strs().map(str::to_owned).collect(),
            server_flags: suite.server_flags(),
        };
        let guest = Guest::start(stack, version, &setup)?;
        guest.plane.load(&cluster)?;
        cluster.iter().filter(|object| object["spec"].has("claimRef")).try_for_each(|volume| bind(&guest, volume))?;
        let mut node = guest.node()?;
        node.entry("metadata").remove("managedFields");
        let volumes = cases.iter().flat_map(|case| case.object["spec"]["volumes"].items());
        let volumes = volumes.chain(cluster.iter().map(|object| &object["spec"]));
        let sources = volumes.flat_map(|volume| [&volume["hostPath"], &volume["local"]]);
        let host_paths = Vec::from_iter(sources.filter_map(|source| source["path"].as_str()));
        Ok(Recording { node, facts: guest.facts(&host_paths)?, fates: fates(&guest, &cases)? })
    }

    /// Reads a suite's recording.
    pub fn read(suite: &Suite, version: Version, stack: Stack) -> Result<Recording> {
        let mut rows = read_lines(&path(suite, version, stack))?.into_iter();
        let head = rows.next().context("the recording is empty")?;
        Ok(Recording { node: head["node"].clone(), facts: head["facts"].clone(), fates: rows.collect() })
    }

    pub(super) fn write(&self, suite: &Suite, version: Version, stack: Stack) -> Result<()> {
        let head = map! { "node" => &self.node, "facts" => &self.facts };
        write_lines(&path(suite, version, stack), &[&[head], &self.fates[..]].concat())
    }

    /// Judges the cases whose name contains `filter` on this Node, with its facts.
    pub fn compare(&self, suite: &Suite, version: Version, filter: &str) -> Result<Agreement> {
        let (cases, written) = (suite.cases(version)?, read_documents(&suite.folder().join("cases.yaml"))?);
        let is_current = cases.iter().map(|case| case.name.as_str()).eq(self.fates.iter().map(|row| row["name"].str()));
        ensure!(is_current, "the cases are not those that were recorded; run `cargo harness node {}`", suite.name);
        let facts = tempfile::Builder::new().suffix(".json").tempfile()?;
        fs::write(&facts, self.facts.to_string())?;
        let mut flags = suite.cluster_flags();
        flags.push(format!("--node-facts={NODE}={}", facts.path().display()));
        // As on the control plane, a Node in cluster.yaml is a change to the guest's, which the recording holds.
        let mut cluster = documents(&suite.cluster_template()?)?;
        cluster.retain(|object| object["kind"] != "Node" || object.name() != NODE);
        let source = Judge::source(&stream(cluster.iter().chain([&self.node])), version, &flags)?;
        let judge = Judge::new(&source)?;

        let mut agreement = Agreement { total: 0, differing: Vec::new() };
        for (case, fate) in cases.iter().zip(&self.fates).filter(|(case, _)| case.name.contains(filter)) {
            let is_excused = written.iter().any(|one| one["name"] == case.name.as_str() && one.has("decided-by"));
            let (result, _) = judge.check(&bound(case), fate).with_context(|| case.name.clone())?;
            let found = Vec::from_iter(differences(fate, &result, is_excused));
            agreement.total += 1;
            agreement.differing.extend((!found.is_empty()).then(|| (case.name.clone(), found)));
        }
        Ok(agreement)
    }
}

/// The kubelet wants the claim's UID in a volume's `claimRef`, and no controller is there to write it.
fn bind(guest: &Guest, volume: &Value) -> Result<()> {
    let (client, wanted) = (guest.plane.client(), &volume["spec"]["claimRef"]);
    let path =
        format!("/api/v1/namespaces/{}/persistentvolumeclaims/{}", wanted["namespace"].str(), wanted["name"].str());
    let reference = map! { "uid" => &client.get(&path)?.success()?["metadata"]["uid"] };
    client.merge(&client.path(volume)?, &map! { "spec" => map! { "claimRef" => reference } })?.success().map(drop)
}

/// Replays a suite on each of its stacks.
pub fn replay(suite: &Suite, version: Version, filter: &str) -> Result<Agreement> {
    let mut all = Agreement { total: 0, differing: Vec::new() };
    for stack in Stack::of(suite)? {
        let Agreement { total, differing } = Recording::read(suite, version, stack)?.compare(suite, version, filter)?;
        all.total += total;
        all.differing.extend(differing.into_iter().map(|(name, found)| (format!("{name} on {stack}"), found)));
    }
    Ok(all)
}

/// A pod that started has no error. One that did not is no `passes`, unless something unseen decides it.
fn differences(fate: &Value, result: &Value, is_excused: bool) -> Option<Difference> {
    if fate["started"].is_true() {
        let error = result["findings"].items().iter().find(|finding| finding["severity"] == "error")?;
        return Some(Difference::new(
            Aspect::Verdict,
            "started",
            format!("{}: {}", error["id"].str(), error["message"].str()),
        ));
    }
    let real = format!("{}: {}", fate["reason"].str(), fate["message"].str());
    (result["verdict"] == "passes" && !is_excused).then(|| Difference::new(Aspect::Verdict, real, "passes"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_false_pass_and_a_false_alarm_differ() {
        let (started, stuck) = (map! { "started" => true }, map! { "started" => false });
        let passes = map! { "verdict" => "passes", "findings" => vec![map! { "severity" => "warning" }] };
        let fails = map! { "verdict" => "fails-on-node", "findings" => vec![map! { "severity" => "error" }] };
        assert!(differences(&stuck, &passes, false).is_some() && differences(&started, &fails, true).is_some());
        assert!(differences(&stuck, &passes, true).is_none() && differences(&stuck, &fails, false).is_none());
        assert!(differences(&started, &passes, false).is_none());
    }
}
