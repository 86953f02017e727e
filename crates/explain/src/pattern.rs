//! Regular expressions for text that may have been wrapped or quoted again, compiled on first use.
//!
//! They are ASCII. A space stands for any white space, line breaks too, and `{name}` for a name in any quotes or none.
//! A name holds nothing that a shell would act on, so it may go into a suggested command.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Captures, Regex, RegexBuilder};

pub struct Pattern {
    source: &'static str,
    compiled: OnceLock<Option<Regex>>,
}

/// One match.
pub struct Hit<'t> {
    text: &'t str,
    captures: Captures<'t>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Pattern {
        Pattern { source, compiled: OnceLock::new() }
    }

    pub fn first<'t>(&self, text: &'t str) -> Option<Hit<'t>> {
        Some(Hit { text, captures: self.regex()?.captures(text.as_bytes())? })
    }

    pub fn all<'t>(&self, text: &'t str) -> impl Iterator<Item = Hit<'t>> {
        let matches = self.regex().into_iter().flat_map(|regex| regex.captures_iter(text.as_bytes()));
        matches.map(move |captures| Hit { text, captures })
    }

    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        Some(self.regex()?.find(text.as_bytes())?.range())
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text.as_bytes()))
    }

    /// The text up to the first match, or all of it.
    pub fn before<'t>(&self, text: &'t str) -> &'t str {
        self.find(text).and_then(|found| text.get(..found.start)).unwrap_or(text)
    }

    /// Each match with the text from its end to the next match.
    pub fn sections<'t>(&self, text: &'t str) -> Vec<(Hit<'t>, &'t str)> {
        let hits: Vec<_> = self.all(text).collect();
        let ends: Vec<_> = hits.iter().skip(1).map(|hit| hit.span().start).chain([text.len()]).collect();
        let with_rest = |(hit, end): (Hit<'t>, usize)| {
            let rest = text.get(hit.span().end..end).unwrap_or_default();
            (hit, rest)
        };
        hits.into_iter().zip(ends).map(with_rest).collect()
    }

    pub fn replace(&self, text: &str, with: &str) -> String {
        let Some(regex) = self.regex() else { return text.into() };
        String::from_utf8_lossy(&regex.replace_all(text.as_bytes(), with.as_bytes())).into_owned()
    }

    pub fn regex(&self) -> Option<&Regex> {
        let compile = || {
            let built = RegexBuilder::new(&expand(self.source)).unicode(false).build();
            debug_assert!(built.is_ok(), "{built:?}");
            built.ok()
        };
        self.compiled.get_or_init(compile).as_ref()
    }
}

fn expand(source: &str) -> String {
    let mut expanded = String::new();
    for piece in source.replace(' ', r"\s+").split_inclusive('}') {
        let placeholder = piece.strip_suffix('}').and_then(|open| open.rsplit_once('{'));
        match placeholder.filter(|(_, name)| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase())) {
            Some((before, name)) => {
                expanded.extend([before, r#"(?:["'`]+\s*)?(?P<"#, name, r#">[\w.:/@+=-]*[\w-])["'`]*"#]);
            }
            None => expanded.push_str(piece),
        }
    }
    expanded
}

impl<'t> Hit<'t> {
    /// What the group captured; empty if it did not match.
    pub fn get(&self, group: &str) -> &'t str {
        self.captures.name(group).and_then(|found| self.text.get(found.range())).unwrap_or_default()
    }

    pub fn span(&self) -> Range<usize> {
        self.captures.get(0).map(|whole| whole.range()).unwrap_or_default()
    }

    pub fn whole(&self) -> &'t str {
        self.text.get(self.span()).unwrap_or_default()
    }
}

/// The words of `text` on one line.
pub fn flat(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_ascii_whitespace() {
        line.extend([if line.is_empty() { "" } else { " " }, word]);
    }
    line
}
