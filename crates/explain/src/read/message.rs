//! A match of a reader's pattern, with the text around it.

use std::ops::Range;

use crate::pattern::{Hit, Pattern, flat};
use crate::strip::{Break, Stripped};

/// How far before a message its object may be named.
const LEAD: usize = 400;

static REFUSED: Pattern =
    Pattern::new(r#"(?P<kind>[A-Za-z]+)[\w.]* "(?P<name>[\w.:-]+)" (is forbidden|is invalid|was not valid)"#);
static POD: Pattern = Pattern::new(r#"(^|\s)([Pp]od/|pod[=:]\s?")([\w-]+/)?(?P<name>[a-z0-9][a-z0-9.-]*)"#);

pub struct Message<'a> {
    pub stripped: &'a Stripped,
    pub hit: Hit<'a>,
    /// The offset of the pattern's next match, where this message ends at the latest.
    pub limit: usize,
}

impl<'a> Message<'a> {
    /// What a group of the pattern captured; empty if it did not match.
    pub fn get(&self, group: &str) -> &'a str {
        self.hit.get(group)
    }

    /// What a group captured, or else `placeholder`.
    pub fn or(&self, group: &str, placeholder: &'a str) -> &'a str {
        Some(self.get(group)).filter(|caught| !caught.is_empty()).unwrap_or(placeholder)
    }

    /// The rest of a message of one line, however it was wrapped.
    pub fn rest(&self) -> String {
        tidy(self.after(Some(Break::Paragraph)))
    }

    /// The match and the rest of its line.
    pub fn sentence(&self) -> String {
        tidy(&[self.hit.whole(), self.after(Some(Break::Paragraph))].concat())
    }

    /// The rest of a message that may have several lines, on one line.
    pub fn block(&self) -> String {
        tidy(self.after(Some(Break::Record)))
    }

    /// The lines that follow, whatever they look like.
    pub fn lines(&self) -> &'a str {
        self.after(None)
    }

    /// What comes before it in its record.
    pub fn lead(&self) -> &'a str {
        self.stripped.before(self.hit.span().start, LEAD)
    }

    /// The match with the words just before it and those that follow.
    pub fn reach(&self) -> Range<usize> {
        let Range { start, end } = self.hit.span();
        let line = self.lead().rsplit('\n').next().unwrap_or_default();
        start - line.len()..end + self.after(Some(Break::Record)).len()
    }

    /// The object that it is about, such as `Job migrate`, or nothing.
    pub fn subject(&self) -> String {
        let lead = [self.lead(), self.hit.whole()].concat();
        match REFUSED.all(&lead).last() {
            Some(named) if named.get("kind") == "pods" => format!("pod {}", named.get("name")),
            Some(named) => format!("{} {}", named.get("kind"), named.get("name")),
            None => Some(self.pod()).filter(|pod| !pod.is_empty()).map(|pod| format!("pod {pod}")).unwrap_or_default(),
        }
    }

    /// The pod that the pattern or the event names, or nothing.
    pub fn pod(&self) -> String {
        self.or("pod", POD.all(self.lead()).last().map_or("", |named| named.get("name"))).into()
    }

    fn after(&self, until: Option<Break>) -> &'a str {
        self.stripped.after(&self.hit.span(), self.limit, until)
    }
}

/// On one line, without the punctuation and the lone quote that a wrapper leaves at the ends.
pub fn tidy(text: &str) -> String {
    let line = flat(text);
    let mut text = line.trim_matches([' ', ':', ',', ';']);
    for quote in ['"', '\'', '`'] {
        text = text.strip_suffix(quote).filter(|rest| rest.matches(quote).count() % 2 == 0).unwrap_or(text);
    }
    text.trim_end_matches(['.', ' ', '*']).into()
}
