//! `podfate apparmor lint`.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use podfate_apparmor::Options;
use podfate_finding::Severity;
use rayon::prelude::*;

use super::written::{Reading, Written};
use crate::exit::Exit;
use crate::report::{Diagnostic, PlainFormat};

#[derive(clap::Args)]
pub struct Args {
    /// Profiles, manifests that hold profiles, folders of either, or - for standard input
    #[arg(value_name = "FILE|DIR|-", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    /// The report's format
    #[arg(short, long, value_enum, default_value_t)]
    output: PlainFormat,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Exit> {
    let options = args.reading.options();
    let mut files = Vec::new();
    for path in &args.paths {
        if path.is_dir() {
            let inside = podfate_apparmor::files_in(path).with_context(|| format!("cannot read {}", path.display()))?;
            files.extend(inside.into_iter().map(|file| (file, false)));
        } else {
            files.push((path.clone(), true));
        }
    }
    let results: Vec<_> = files.par_iter().map(|(path, is_named)| lint(path, *is_named, &options)).collect();
    let policies: Vec<Vec<Diagnostic>> = results.into_iter().collect::<anyhow::Result<Vec<_>>>()?.concat();
    if policies.is_empty() {
        bail!("there is no profile among these files");
    }
    let is_error = |diagnostic: &Diagnostic| diagnostic.severity == Severity::Error;
    let invalid = policies.iter().filter(|found| found.iter().any(is_error)).count();
    let findings = policies.concat();
    let warnings = findings.iter().filter(|found| !is_error(found)).count();
    let plural = if warnings == 1 { "" } else { "s" };
    let summary = format!("{} valid, {invalid} invalid, {warnings} warning{plural}", policies.len() - invalid);
    args.output.print_findings(&findings, &summary)
}

/// The findings of each policy in a file. In a folder, manifests of other things are no mistake.
fn lint(path: &Path, is_named: bool, options: &Options) -> anyhow::Result<Vec<Vec<Diagnostic>>> {
    let all = if is_named { Written::some_in(path, options) } else { Written::all_in(path, options) };
    Ok(all?.iter().map(Written::diagnostics).collect())
}
