//! Rewrites modules so that regorus gives OPA's answer. Every statement stays on its line.
//!
//! `tokens` fixes the syntax that regorus would misread. Then regorus parses the module, and the `writer` rewrites
//! the `rules`, `statements`, `terms` and `patterns` that regorus would evaluate wrongly.

mod patterns;
mod reads;
mod rules;
mod safety;
mod statements;
mod terms;
mod tokens;
mod writer;

use std::collections::BTreeSet;
use std::ops::Range;

use regorus::unstable::{Module, Parser, Source};

use crate::builtins::Builtin;
use crate::compiled::Program;
use crate::names::Names;
use crate::{DataRead, Error, Footprint, SOURCE_LIMITS, Version, check};

/// The rewritten modules, and what they define and read.
#[derive(Default)]
pub(crate) struct Repaired {
    pub sources: Vec<String>,
    /// The modules as they were written, compiled if they are within the subset.
    pub program: Option<Program>,
    pub packages: Vec<String>,
    /// The names of the first module's rules.
    pub entry_rules: BTreeSet<String>,
    pub builtins: Vec<Builtin>,
    pub data_reads: Vec<DataRead>,
    pub input_reads: Footprint,
}

/// Text to put in place of a stretch of source.
type Edit = (Range<usize>, String);

pub(crate) fn repair(sources: &[&str], version: Version, entry: &str) -> Result<Repaired, Error> {
    let parsed = sources.iter().enumerate().map(|(index, source)| {
        let source = tokens::mend(source, index, version)?;
        let module = parse(&source, index, version).map_err(|error| Error::of_parsing(&error))?;
        Ok((source, module))
    });
    let (sources, modules): (Vec<String>, Vec<Module>) = parsed.collect::<Result<_, Error>>()?;
    let names = Names::of(&modules);
    let scopes: Vec<_> = modules.iter().enumerate().map(|(index, module)| names.scope(index, module)).collect();
    let mut repaired = Repaired::default();
    for ((source, module), scope) in sources.iter().zip(&modules).zip(&scopes) {
        let edits = writer::rewrite(module, scope, &mut repaired)?;
        repaired.sources.push(apply(source, edits));
        if scope.module == 0 {
            repaired.entry_rules = scope.rule_names();
            scope.note_input_read(&[Some(entry.into())], true, &mut repaired.input_reads);
        }
        repaired.packages.push(scope.package.clone());
    }
    check::check(&modules, &scopes)?;
    repaired.program = Program::compile(&modules, &scopes, entry);
    Ok(repaired)
}

fn parse(text: &str, index: usize, version: Version) -> anyhow::Result<Module> {
    let limits = SOURCE_LIMITS;
    let source =
        Source::from_contents_with_limits(index.to_string(), text.into(), limits.max_file_bytes, limits.max_lines)?;
    let mut parser = Parser::new(&source)?;
    parser.set_max_col(limits.max_col);
    if version == Version::V1 {
        parser.enable_rego_v1()?;
    }
    parser.parse()
}

/// Applies edits that do not overlap. The line breaks in replaced text are kept, so that line numbers hold.
fn apply(source: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let mut result = String::with_capacity(source.len());
    let mut done = 0;
    for (range, text) in edits {
        result += source.get(done..range.start).unwrap_or_default();
        result += &text;
        done = range.end;
        result.extend(source.get(range).unwrap_or_default().matches('\n'));
    }
    result + source.get(done..).unwrap_or_default()
}
