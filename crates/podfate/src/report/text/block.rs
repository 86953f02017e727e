//! The layout of a finding: a title, quoted lines and footers.
//!
//! annotate-snippets defines it. That takes longer than judging a pod, so the usual block, in which nothing is
//! coloured, cut or wider than one column, is written directly.

use std::borrow::Cow;
use std::fmt::Write;
use std::iter::repeat_n;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use podfate_finding::Severity;

use crate::input::Position;

const WIDTH: usize = 120;
/// What the library keeps on either side of a span when it cuts a line.
const AROUND_SPAN: usize = 6;
/// It cuts a deeper indentation short.
const DEEPEST_INDENT: usize = 26;

/// All of its texts are printable already.
pub(super) struct Block<'a> {
    pub(super) severity: Severity,
    pub(super) id: Option<&'static str>,
    pub(super) title: Cow<'a, str>,
    pub(super) quotes: Vec<Quote<'a>>,
    pub(super) footers: Vec<(Footer, Cow<'a, str>)>,
}

/// A place in a file.
pub(super) struct Quote<'a> {
    pub(super) path: Cow<'a, str>,
    pub(super) position: Position,
    /// The line and the span in it, if they may be shown.
    pub(super) line: Option<(String, Range<usize>)>,
    pub(super) label: Cow<'a, str>,
    pub(super) is_primary: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Footer {
    /// A further line of the message.
    More,
    Note,
    Help,
}

impl Block<'_> {
    /// Its text, ending in a newline.
    pub(super) fn render(&self, colour: bool) -> String {
        (!colour).then(|| self.written()).flatten().unwrap_or_else(|| self.drawn(colour))
    }

    fn drawn(&self, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let title = self.id.into_iter().fold(level.primary_title(&*self.title), |title, id| title.id(id));
        let footers = self.footers.iter().map(|(footer, text)| match footer {
            Footer::More => Level::NOTE.no_name().message(&**text),
            Footer::Note => Level::NOTE.message(&**text),
            Footer::Help => Level::HELP.message(&**text),
        });
        let group = Group::with_title(title).elements(self.quotes.iter().map(Quote::element)).elements(footers);
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let text = renderer.term_width(WIDTH).render(&[group]) + "\n";
        if self.quotes.last().is_some_and(|quote| quote.line.is_some()) {
            return text;
        }
        // The library closes a quotation before the footers, even where there is none.
        let mut lines = Vec::from_iter(text.split_inclusive('\n'));
        let is_bar = |line: &&str| anstream::adapter::strip_str(line).to_string().trim() == "|";
        let last_place = lines.iter().rposition(|line| line.contains("--> ") || line.contains("::: "));
        let start = last_place.filter(|_| !self.quotes.is_empty()).unwrap_or(0);
        if let Some(bar) = lines[start..].iter().position(is_bar) {
            lines.remove(start + bar);
        }
        lines.concat()
    }

    /// The same bytes without colour, if the block is a usual one.
    fn written(&self) -> Option<String> {
        let last_line = self.quotes.iter().map(|quote| quote.position.line).max();
        let digits = last_line.and_then(usize::checked_ilog10).map_or(0, |log| log as usize + 1);
        let mut text = String::with_capacity(640);
        text.extend([self.severity.name(), "[", self.id?, "]: ", &self.title, "\n"]);
        let margin = |text: &mut String, rest: &str| {
            text.extend(repeat_n(' ', digits));
            text.push_str(rest);
        };
        for (index, quote) in self.quotes.iter().enumerate() {
            let (line, span) = quote.line.as_ref().filter(|(line, span)| is_shown_as_it_is(line, span, digits))?;
            if index > 0 {
                margin(&mut text, " |\n");
            }
            margin(&mut text, if index == 0 { "--> " } else { "::: " });
            _ = writeln!(text, "{}:{}:{}", quote.path, quote.position.line, span.start + 1);
            margin(&mut text, " |\n");
            _ = writeln!(text, "{:digits$} | {line}", quote.position.line);
            margin(&mut text, " | ");
            text.extend(repeat_n(' ', span.start));
            text.extend(repeat_n(if quote.is_primary { '^' } else { '-' }, span.len().max(1)));
            text.extend([if quote.label.is_empty() { "" } else { " " }, &quote.label, "\n"]);
        }
        if !self.footers.is_empty() && !self.quotes.is_empty() {
            margin(&mut text, " |\n");
        }
        for (footer, words) in &self.footers {
            let lead = match footer {
                _ if words.contains('\n') => return None,
                Footer::More => " = ",
                Footer::Note => " = note: ",
                Footer::Help => " = help: ",
            };
            margin(&mut text, lead);
            text.extend([words, "\n"]);
        }
        Some(text)
    }
}

/// Whether each byte of `line` takes one column, and none is left out beside a line number of so many `digits`.
fn is_shown_as_it_is(line: &str, span: &Range<usize>, digits: usize) -> bool {
    let room = WIDTH.saturating_sub(digits + " | ".len());
    let is_all_span = span.start <= AROUND_SPAN && span.end + AROUND_SPAN >= line.len() && span.len() <= 2 * room;
    line.bytes().fold(!line.is_empty(), |plain, byte| plain & matches!(byte, b' '..=b'~'))
        && line.len() - line.trim_ascii_start().len() <= DEEPEST_INDENT
        && (line.len() <= room || is_all_span)
}

impl Quote<'_> {
    fn element(&self) -> Element<'_> {
        let Some((text, span)) = &self.line else {
            return Origin::path(&*self.path).line(self.position.line).char_column(self.position.column).into();
        };
        let kind = if self.is_primary { AnnotationKind::Primary } else { AnnotationKind::Context };
        let annotation = kind.span(span.clone()).label(Some(&*self.label).filter(|label| !label.is_empty()));
        let snippet = Snippet::source(text.as_str()).line_start(self.position.line).path(&*self.path);
        snippet.fold(false).annotation(annotation).into()
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn words(random: &mut Rng) -> Cow<'static, str> {
        random.choice(["", "a", "two words ", " 宽 é", "a\n\nb"]).unwrap().into()
    }

    fn quote(random: &mut Rng, is_primary: bool) -> Quote<'static> {
        let indent = random.choice([0, 2, 4, 4, 6, 7, 26, 27, 40]).unwrap();
        let length = random.choice([0..4, 0..40, 0..40, 100..125, 220..240]).unwrap();
        let line = " ".repeat(indent) + &"x".repeat(random.usize(length)) + random.choice(["", "", " ", "\t"]).unwrap();
        let start = random.choice([indent, indent, indent + 1, 0]).unwrap().min(line.len());
        let end = line.len().saturating_sub(random.choice([0, 0, 1, 6, 7, 300]).unwrap()).max(start);
        Quote {
            path: random.choice(["a.yaml", "é/b.yaml"]).unwrap().into(),
            position: Position { line: random.choice([1, 9, 10, 132, 100_000]).unwrap(), column: 3 },
            line: (random.u8(..20) > 0).then_some((line, start..end)),
            label: words(random).replace('\n', "").into(),
            is_primary,
        }
    }

    #[test]
    fn no_bar_closes_a_quotation_that_is_not_there() {
        let place = || Quote { line: None, ..quote(&mut Rng::with_seed(1), true) };
        for (quotes, colour) in [(0, false), (0, true), (1, false), (1, true)] {
            let block = Block {
                severity: Severity::Error,
                id: Some("an-id"),
                title: "a".into(),
                quotes: (0..quotes).map(|_| place()).collect(),
                footers: vec![(Footer::Help, "b".into())],
            };
            let text = block.render(colour);
            assert!(!text.contains('|') && text.lines().count() == 2 + quotes, "{text}");
        }
    }

    #[test]
    fn what_is_written_directly_is_what_the_library_draws() {
        let (mut random, mut written) = (Rng::with_seed(1), 0);
        for _ in 0..10_000 {
            let (has_primary, kinds) = (random.bool(), [Footer::More, Footer::Note, Footer::Help]);
            let block = Block {
                severity: random.choice([Severity::Error, Severity::Warning, Severity::Note]).unwrap(),
                id: Some("an-id"),
                title: words(&mut random).replace('\n', "").into(),
                quotes: (0..random.usize(..4)).map(|index| quote(&mut random, has_primary && index == 0)).collect(),
                footers: (0..random.usize(..3)).map(|_| (random.choice(kinds).unwrap(), words(&mut random))).collect(),
            };
            if let Some(text) = block.written() {
                assert_eq!(text, block.drawn(false));
                written += usize::from(!block.quotes.is_empty());
            }
        }
        assert!(written > 1000, "{written}");
    }
}
