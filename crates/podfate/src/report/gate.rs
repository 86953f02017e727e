//! Which findings decide the exit code. A finding that is excused keeps its severity, and its subject keeps its verdict.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use podfate_finding::{Severity, Verdict, some_of};

use super::baseline::Baseline;
use super::{Diagnostic, Judged};
use crate::cluster_source::{Ignores, Waivers};
use crate::exit::Exit;

/// The flags that say what fails a run.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "The exit code")]
#[group(id = "gate")]
pub struct GateFlags {
    /// Let only the findings that this file lacks decide the exit code
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write this run's errors and warnings to the baseline
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
    /// The least severity that is exit 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value_t)]
    fail_on: FailOn,
}

/// The least severity that fails a run.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug, clap::ValueEnum)]
#[allow(missing_docs)]
pub enum FailOn {
    Warning,
    #[default]
    Error,
}

/// Why a finding does not decide the exit code.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Excuse {
    /// It holds without the planned change too.
    Today,
    /// An `[[ignore]]` waives it, for this reason.
    Waived(String),
    /// The baseline has it.
    Baseline,
}

impl Excuse {
    /// The name in reports.
    pub fn name(&self) -> &'static str {
        match self {
            Excuse::Today => "today",
            Excuse::Waived(_) => "waived",
            Excuse::Baseline => "baseline",
        }
    }
}

/// The words that follow a finding's message.
impl std::fmt::Display for Excuse {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Excuse::Today => formatter.write_str("already so today"),
            Excuse::Waived(reason) => write!(formatter, "waived: {reason}"),
            Excuse::Baseline => formatter.write_str("in the baseline"),
        }
    }
}

/// Excuses the findings that are waived or in the baseline. The default excuses none.
#[derive(Default)]
pub struct Gate {
    fail_on: FailOn,
    ignores: Ignores,
    baseline: Option<Baseline>,
    /// Where several results may have one subject: whether the baseline covers each fingerprint that was seen.
    answered: Option<HashMap<String, bool>>,
    /// By reason, the errors that were waived.
    waived: BTreeMap<String, BTreeSet<String>>,
}

impl GateFlags {
    /// Reads the baseline.
    pub fn open(&self, waivers: &Waivers) -> anyhow::Result<Gate> {
        let baseline = self.baseline.as_deref().map(|path| Baseline::open(path, self.update_baseline)).transpose()?;
        Ok(Gate { fail_on: self.fail_on, ignores: waivers.ignores(), baseline, ..Gate::default() })
    }
}

impl Gate {
    /// Counts a finding once for its subject, as for a Deployment whose ReplicaSets are judged one by one.
    #[must_use]
    pub fn once_a_subject(self) -> Gate {
        Gate { answered: Some(HashMap::new()), ..self }
    }

    /// The least severity that fails the run.
    pub fn fail_on(&self) -> FailOn {
        self.fail_on
    }

    pub(super) fn may_excuse(&self) -> bool {
        self.baseline.is_some() || !self.ignores.is_empty()
    }

    /// Whether `judged` should be excused last, since it would take what the baseline has for another file.
    pub(super) fn should_wait(&self, judged: &Judged) -> bool {
        self.baseline.as_ref().is_some_and(|baseline| {
            let fingerprints = judged.fingerprints();
            fingerprints.iter().any(|(index, own)| baseline.has_elsewhere(&judged.diagnostics[*index], own))
        })
    }

    /// Marks the findings of `judged` that have an excuse.
    pub fn excuse(&mut self, judged: &mut Judged) {
        let subject = &judged.fate.subject;
        for finding in judged.diagnostics.iter_mut().filter(|finding| finding.severity == Severity::Error) {
            if let Some(reason) = self.ignores.reason(subject, finding.id, &finding.actor, finding.severity) {
                self.waived.entry(reason.into()).or_default().insert(format!("{} of {subject}", finding.id));
                finding.excuse = Some(Excuse::Waived(reason.into()));
            }
        }
        let Some(baseline) = &mut self.baseline else { return };
        for (index, fingerprint) in judged.fingerprints() {
            let finding = &judged.diagnostics[index];
            if finding.excuse.is_some() {
                continue;
            }
            let earlier = self.answered.as_ref().and_then(|answered| answered.get(&fingerprint).copied());
            let is_covered = earlier.unwrap_or_else(|| baseline.covers(judged, finding, &fingerprint));
            if let Some(answered) = &mut self.answered {
                answered.insert(fingerprint, is_covered);
            }
            judged.diagnostics[index].excuse = is_covered.then_some(Excuse::Baseline);
        }
    }

    /// Updates the baseline if that was asked for. Returns the lines that say what was excused.
    pub fn finish(self) -> anyhow::Result<Vec<String>> {
        let waived = self.waived.iter().map(|(reason, errors)| {
            let errors: Vec<_> = errors.iter().collect();
            format!("waived ({reason}): {}", some_of(&errors))
        });
        Ok(waived.chain(self.baseline.map(Baseline::finish).transpose()?).collect())
    }
}

impl Judged {
    /// The exit that its verdict and its findings without an excuse call for.
    pub fn exit(&self, fail_on: FailOn) -> Exit {
        let least = if fail_on == FailOn::Warning { Severity::Warning } else { Severity::Error };
        let (excused, open): (Vec<&Diagnostic>, Vec<_>) = self.diagnostics.iter().partition(|it| it.excuse.is_some());
        let is_excused = match self.fate.verdict() {
            Verdict::Passes => false,
            Verdict::Unknown => excused.iter().any(|finding| finding.leaves_doubt()),
            _ => excused.iter().any(|finding| finding.severity == Severity::Error),
        };
        if open.iter().any(|finding| finding.severity <= least) {
            Exit::Failed
        } else if !is_excused {
            self.fate.verdict().into()
        } else if open.iter().any(|finding| finding.leaves_doubt()) {
            Exit::Unknown
        } else {
            Exit::Fine
        }
    }
}
