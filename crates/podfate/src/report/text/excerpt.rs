//! A finding or an error with its source lines, as compilers print them.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

use clap::error::{ContextKind, ContextValue};
use podfate_finding::{Id, Severity};

use super::Style;
use super::block::{Block, Footer, Quote};
use crate::input::{Excerpt, InputError};
use crate::output::{is_inert, printable};
use crate::report::Diagnostic;
use crate::sensitive::{self, REDACTED};

/// A longer line is a whole document, and is not shown.
const LONGEST_LINE: usize = 2000;

impl Style {
    /// A finding, ending in a newline.
    pub fn diagnostic(self, diagnostic: &Diagnostic) -> String {
        let shortened = super::alike::with_short_blame(diagnostic).filter(|_| !self.verbose);
        let diagnostic = shortened.as_ref().unwrap_or(diagnostic);
        let message = sensitive::text(&diagnostic.message);
        let mut lines = message.lines().map(printable);
        let first = lines.next().unwrap_or_default();
        let own = diagnostic.excerpt.iter().map(|excerpt| quote(excerpt, true));
        let more = lines.filter(|line| !line.trim().is_empty()).map(|line| (Footer::More, line));
        let remarks = remarks(diagnostic).map(|remark| (Footer::Note, printable(&remark).into_owned().into()));
        let block = Block {
            severity: diagnostic.severity,
            id: Some(diagnostic.id.name()),
            title: if diagnostic.likely { format!("likely: {first}").into() } else { first },
            quotes: own.chain(diagnostic.related.iter().map(|excerpt| quote(excerpt, false))).collect(),
            footers: more
                .chain(remarks)
                .chain(diagnostic.help.iter().map(|it| (Footer::Help, printable_lines(it))))
                .collect(),
        };
        block.render(self.colour)
    }
}

fn printable_lines(text: &str) -> Cow<'_, str> {
    if is_inert(text) { printable(text) } else { text.lines().map(printable).collect::<Vec<_>>().join("\n").into() }
}

pub(in crate::report) fn remarks(diagnostic: &Diagnostic) -> impl Iterator<Item = String> {
    let template = diagnostic.excerpt.as_ref().and_then(|excerpt| excerpt.template.as_ref());
    [
        diagnostic
            .object
            .as_ref()
            .filter(|_| diagnostic.excerpt.is_none())
            .map(|object| format!("in {object}, at {}", diagnostic.path.to_field_path())),
        template.map(|template| format!("rendered from {template}")),
        template.filter(|_| diagnostic.id == Id::ApiRemoved).map(|_| {
            "a chart that picks the version from .Capabilities needs --api-versions on `helm template`".into()
        }),
        diagnostic.introduced_by.as_ref().map(|actor| format!("{actor} put this there; it is not in the manifest")),
        diagnostic.likely.then(|| "something that was not evaluated comes first, and could change this".into()),
        diagnostic
            .behind_refusal
            .then(|| "the cluster would say so only once the first refusal is out of the way".into()),
    ]
    .into_iter()
    .flatten()
}

fn quote(excerpt: &Excerpt, is_primary: bool) -> Quote<'_> {
    let (path, label) = (printable(&excerpt.source.name), printable(&excerpt.label));
    Quote { path, position: excerpt.position(), line: shown_line(excerpt), label, is_primary }
}

/// The excerpt's line without its secrets, and the span in that; `None` if the line must not be shown.
pub(in crate::report) fn shown_line(excerpt: &Excerpt) -> Option<(String, Range<usize>)> {
    let source = &excerpt.source;
    let line = source.line_at(excerpt.range.start);
    if excerpt.secret || line.len() > LONGEST_LINE {
        return None;
    }
    let text = &source.text[line.clone()];
    let within = |offset: usize| text.floor_char_boundary(offset.saturating_sub(line.start));
    let span = within(excerpt.range.start)..within(excerpt.range.end.max(excerpt.range.start));
    Some(harmless(text, span, &sensitive::spans_in_line(&source.text, line.clone())))
}

/// The line with a stand-in for each of `secrets` and for each character that a terminal would act on, and the span in
/// that.
fn harmless(line: &str, span: Range<usize>, secrets: &[Range<usize>]) -> (String, Range<usize>) {
    if secrets.is_empty() && is_inert(line) {
        return (line.to_owned(), span);
    }
    let (mut shown, mut moved, mut secrets) = (String::new(), 0..0, secrets.iter().peekable());
    for (at, c) in line.char_indices() {
        while secrets.next_if(|secret| secret.end <= at).is_some() {}
        match secrets.peek().filter(|secret| secret.contains(&at)) {
            Some(secret) if secret.start == at => shown.push_str(REDACTED),
            Some(_) => {}
            None => shown.push(if c == '\t' || podfate_data::go::is_printable(c) { c } else { '\u{fffd}' }),
        }
        moved.start = if at < span.start { shown.len() } else { moved.start };
        moved.end = if at < span.end { shown.len() } else { moved.end };
    }
    // The runner of GitHub Actions finds `##[` anywhere in a line. The stand-in has the same length.
    (shown.replace("##[", "#?["), moved)
}

/// Prints why a command could not run, on standard error.
pub fn print_error(error: &anyhow::Error) {
    let colour = anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never;
    let message = sensitive::text(&format!("{error:#}")).into_owned();
    let excerpt = error.downcast_ref::<InputError>().map(|error| &error.excerpt).filter(|excerpt| !excerpt.secret);
    let quotes = Vec::from_iter(excerpt.map(|excerpt| quote(excerpt, true)));
    let block =
        Block { severity: Severity::Error, id: None, title: printable_lines(&message), quotes, footers: Vec::new() };
    _ = std::io::stderr().write_all(block.render(colour).as_bytes());
}

/// Ends the process as clap does, whose message repeats a bad argument as it was given.
pub fn exit_for_usage(error: &clap::Error) -> ! {
    let said = error.render().to_string();
    let repeated = error.context().filter_map(|(kind, value)| match (kind, value) {
        (
            ContextKind::InvalidArg | ContextKind::InvalidSubcommand | ContextKind::InvalidValue,
            ContextValue::String(given),
        ) => Some(given),
        _ => None,
    });
    let safe = repeated.fold(said.clone(), |text, given| text.replace(given, &printable(&sensitive::url(given))));
    if safe == said {
        error.exit();
    }
    _ = std::io::stderr().write_all(safe.as_bytes());
    std::process::exit(error.exit_code())
}
