//! What becomes of the inputs if the workloads that only `--old` has stay, as they do unless kubectl gets `--prune`.

use std::collections::{BTreeMap, HashSet};

use podfate_engine::Engine;
use podfate_engine::fate::{Fate, Verdict};
use podfate_finding::{Finding, Id, Phase, some_of};

use super::early::only_in;
use super::install::Install;
use super::plan::Step;
use super::run::{Applying, Run};
use crate::input::{Installer, Manifest};

/// The name by which `--assume-pass` vouches that they are deleted.
const PRUNE: &str = "prune";

/// Nothing, unless kubectl would leave a workload behind.
#[derive(Default)]
pub(super) struct Unpruned {
    /// Those workloads, in words.
    names: String,
    /// The fates beside them that are no pass, by input.
    fates: BTreeMap<usize, Fate>,
}

impl Unpruned {
    pub(super) fn of(run: &Run, old: &[Manifest], how: Applying) -> anyhow::Result<Unpruned> {
        let is_kubectls = |install: &Install| install.installer == Installer::Kubectl;
        if run.removed.is_empty() || !run.installs.iter().any(is_kubectls) {
            return Ok(Unpruned::default());
        }
        let removed: HashSet<_> = run.removed.iter().collect();
        let earlier = Install::all(old, how.installer.map(Installer::from)).into_iter().filter(is_kubectls);
        let keys =
            earlier.flat_map(|install| install.members).map(|member| run.checker.key_of(&old[member.input].object));
        let left: HashSet<_> = keys.filter(|key| removed.contains(key)).collect();
        if left.is_empty() {
            return Ok(Unpruned::default());
        }
        // What `--old` does not name stays as the cluster has it.
        let rest: Vec<_> = old.iter().filter(|it| !left.contains(&run.checker.key_of(&it.object))).cloned().collect();
        let fates = Run::beside(run.checker.source, run.inputs.clone(), Vec::new(), &rest, how)?.fates()?;
        let fates = fates.into_iter().enumerate().filter(|(_, fate)| fate.verdict() != Verdict::Passes).collect();
        let names: Vec<_> = run.removed.iter().filter(|key| left.contains(*key)).map(ToString::to_string).collect();
        Ok(Unpruned { names: some_of(&names), fates })
    }

    /// `fate` is what becomes of the input once they are deleted.
    pub(super) fn amend(&self, engine: &Engine, step: &Step, mut fate: Fate) -> Fate {
        let is_worse = |other: &&Fate| !fate.verdict().is_failure() && other.verdict() < fate.verdict();
        let Some(other) = self.fates.get(&step.input).filter(is_worse) else { return fate };
        let mut findings = only_in(other, &fate);
        if findings.is_empty() {
            findings.push(Finding::warning(Id::NotChecked, "it may find no room").by("podfate"));
        }
        for finding in findings {
            let message = format!("if what only --old has is not deleted: {}", finding.message);
            let help = format!(
                "kubectl leaves {} in place, unless it gets --prune. If that is deleted, pass --assume-pass {PRUNE}.",
                self.names
            );
            let gap = Finding { message, remedy: None, is_gap: true, ..finding }
                .help(help)
                .waived_by(PRUNE, "what only --old has is deleted");
            fate.report(Phase::Request, engine.options().flags.assume_pass.apply(gap));
        }
        fate
    }
}
