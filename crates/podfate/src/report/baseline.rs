//! The baseline file: the findings that a repository had when it began to count new ones.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use podfate_finding::counted;
use serde::{Deserialize, Serialize};

use super::{Diagnostic, Judged, repository};
use crate::input::Source;
use crate::save;

/// The key that marks the file. It has no `apiVersion` or `kind`, so that a folder of manifests may hold it.
const MARK: &str = "podfateBaseline";
const FORMAT_VERSION: u32 = 1;

#[derive(Deserialize)]
struct File {
    #[serde(rename = "podfateBaseline")]
    version: u32,
    findings: Vec<Known>,
}

/// One finding. All but the last two fields are for people.
#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Known {
    #[serde(default)]
    subject: String,
    #[serde(default)]
    id: String,
    #[serde(default)]
    message: String,
    #[serde(default)]
    file: String,
    fingerprint: String,
}

pub(super) struct Baseline {
    path: PathBuf,
    /// By fingerprint, the files of the entries that no finding has matched yet. Overlays have like objects.
    unmatched: HashMap<String, Vec<String>>,
    /// The findings of this run, if they are to replace the file's.
    update: Option<Vec<Known>>,
    known: usize,
    new: usize,
}

impl Baseline {
    pub(super) fn open(path: &Path, updates: bool) -> anyhow::Result<Baseline> {
        ensure!(path != Path::new("-"), "--baseline takes a file, and not standard input");
        let name = path.display();
        ensure!(updates || path.exists(), "there is no baseline {name}: add --update-baseline to write it");
        let text = if path.exists() { Source::read(path)?.text } else { String::new() };
        let findings = match serde_json::from_str::<File>(&text) {
            Ok(File { version: FORMAT_VERSION, findings }) => findings,
            Ok(File { version, .. }) => {
                bail!("{name}:1: this podfate reads baselines of format version {FORMAT_VERSION}, not {version}")
            }
            // One with a merge conflict is written anew, but no other file is overwritten.
            Err(_) if updates && (text.trim().is_empty() || text.contains(MARK)) => Vec::new(),
            Err(error) => bail!(
                "{name}:{}: this is no baseline as --update-baseline writes it{}",
                error.line().max(1),
                if updates { ", so it is left alone" } else { "" }
            ),
        };
        let mut unmatched = HashMap::<_, Vec<_>>::new();
        findings.into_iter().for_each(|known| unmatched.entry(known.fingerprint).or_default().push(known.file));
        Ok(Baseline { path: path.to_owned(), unmatched, update: updates.then(Vec::new), known: 0, new: 0 })
    }

    /// Whether the baseline has `finding` only in other files, whose own findings have the first claim.
    pub(super) fn has_elsewhere(&self, finding: &Diagnostic, fingerprint: &str) -> bool {
        let files = self.unmatched.get(fingerprint).filter(|files| self.update.is_none() && !files.is_empty());
        files.is_some_and(|files| !files.contains(&file_of(finding)))
    }

    /// Whether the baseline covers `finding`. Each entry covers one.
    pub(super) fn covers(&mut self, judged: &Judged, finding: &Diagnostic, fingerprint: &str) -> bool {
        let file = file_of(finding);
        let files = self.unmatched.get_mut(fingerprint).filter(|files| !files.is_empty());
        let is_known = files.is_some();
        if let Some(files) = files {
            files.remove(files.iter().position(|own| *own == file).unwrap_or(0));
        }
        *(if is_known { &mut self.known } else { &mut self.new }) += 1;
        let Some(update) = &mut self.update else { return is_known };
        update.push(Known {
            subject: judged.fate.subject.to_string(),
            id: finding.id.name().into(),
            message: finding.message.clone(),
            file,
            fingerprint: fingerprint.into(),
        });
        true
    }

    /// Writes the file if that was asked for, and says how the run compares with it.
    pub(super) fn finish(self) -> anyhow::Result<String> {
        let (name, gone) = (self.path.display(), self.unmatched.values().map(Vec::len).sum::<usize>());
        let Some(mut findings) = self.update else {
            let rest = if gone > 0 { format!("; {gone} gone, which --update-baseline drops") } else { String::new() };
            return Ok(format!("{}, and {} in {name}{rest}", counted(self.new, "new finding"), self.known));
        };
        // Sorted and a line each, so that diffs are small and merges rarely conflict.
        findings.sort();
        let lines = findings.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?.join(",\n");
        save::create(&self.path, |out| writeln!(out, "{{\"{MARK}\": {FORMAT_VERSION}, \"findings\": [\n{lines}\n]}}"))
            .with_context(|| format!("cannot write {name}"))?;
        Ok(format!("{name} now holds {}: {} added, {gone} dropped", counted(findings.len(), "finding"), self.new))
    }
}

fn file_of(finding: &Diagnostic) -> String {
    let Some(excerpt) = &finding.excerpt else { return String::new() };
    let path = excerpt.source.path.as_deref().map(repository::relative);
    path.or_else(|| excerpt.template.clone()).unwrap_or_default()
}
