//! A file of profiles, with all that it includes.

use std::sync::Arc;

use crate::{Includes, Problem, Profile, Span, compile, limits, lint, parse};

/// How to read a policy.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Where included files come from.
    pub includes: Includes,
    /// Whether to accept the rules and flags that came with AppArmor 4, as `abi <abi/4.0>,` in the policy does too.
    pub apparmor_4: bool,
}

/// A policy's own text, or a file that it includes.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Its path.
    pub name: String,
    /// Its content.
    pub text: Arc<str>,
}

/// What a file of profiles means.
#[derive(Debug)]
pub struct Policy {
    /// The files that were read; spans point into them.
    pub files: Vec<SourceFile>,
    /// Every profile, each before its hats and children. Incomplete unless the policy [is valid](Policy::is_valid).
    pub profiles: Vec<Profile>,
    /// The includes that were not followed, under [`Includes::Skip`].
    pub skipped_includes: Vec<Span>,
    problems: Vec<Problem>,
}

impl Policy {
    /// Reads the policy in `text`, which messages call `name`. What is wrong with it is told by [`Policy::lint`].
    pub fn read(name: &str, text: &str, options: &Options) -> Policy {
        let mut parsed = parse::parse(SourceFile { name: name.to_owned(), text: text.into() }, options);
        let profiles = compile::profiles(&mut parsed);
        Policy { files: parsed.files, profiles, skipped_includes: parsed.skipped_includes, problems: parsed.problems }
    }

    /// Whether `apparmor_parser` would compile it.
    pub fn is_valid(&self) -> bool {
        self.problems.iter().all(|problem| !problem.is_error())
    }

    /// Its errors, then what misleads in its own text, each in the order of the text.
    pub fn lint(&self) -> Vec<Problem> {
        let (mut errors, mut warnings): (Vec<_>, Vec<_>) =
            self.problems.iter().cloned().partition(|problem| problem.is_error());
        warnings.extend(lint::warnings(self));
        warnings.retain(|warning| warning.span.file == 0);
        for problems in [&mut errors, &mut warnings] {
            problems.sort_by_key(|problem| problem.span);
            problems.dedup();
            problems.truncate(limits::PROBLEMS);
        }
        errors.extend(warnings);
        errors
    }

    /// The line on which `span` starts, from 1.
    pub fn line_of(&self, span: Span) -> usize {
        line_of(&self.files, span)
    }

    /// The text of `span`.
    pub fn text_of(&self, span: Span) -> &str {
        self.files.get(span.file).and_then(|file| file.text.get(span.start..span.end)).unwrap_or_default()
    }
}

fn line_of(files: &[SourceFile], span: Span) -> usize {
    let before = files.get(span.file).and_then(|file| file.text.get(..span.start)).unwrap_or_default();
    before.bytes().filter(|byte| *byte == b'\n').count() + 1
}

/// `span` for a message about `from`: its line, and its file if that is another.
pub(crate) fn place(files: &[SourceFile], span: Span, from: Span) -> String {
    match files.get(span.file).filter(|_| span.file != from.file) {
        Some(file) => format!("{}:{}", file.name, line_of(files, span)),
        None => format!("line {}", line_of(files, span)),
    }
}
