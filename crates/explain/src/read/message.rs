//! A match of a reader's pattern, with the text around it.

use std::ops::Range;

use super::context::Context;
use crate::pattern::{Hit, Pattern, flat};
use crate::strip::{Break, Stripped};

/// How far before a message its object may be named.
const LEAD: usize = 400;
/// How far from a message its pod may be named. A runtime's error has a long way to its point.
const RECORD: usize = 1200;

static REFUSED: Pattern =
    Pattern::new(r#"(?P<kind>[A-Za-z]+)[\w.]* "(?P<name>[\w.:-]+)" (is forbidden|is invalid|was not valid)"#);
static POD: Pattern =
    Pattern::new(r#"((^|\s)([Pp]od/|pod[=:]\s?")|"Pod":\{"name":")([\w-]+/)?(?P<name>[a-z0-9][a-z0-9.-]*)"#);

/// A row of `kubectl get pods`, up to its status.
static ROW: Pattern = Pattern::new(r"(?P<name>[a-z0-9][a-z0-9.-]*) \d+/\d+ (Init:)?$");
/// A structured log names the pod after the message, and so does the kubelet's back-off.
static POD_AFTER: Pattern =
    Pattern::new(r#"(\b[Pp]od"?[=:]\s?(\{"name":\s?)?"|\bpod=|\bin pod )([\w-]+/)?(?P<name>[a-z0-9][a-z0-9.-]*)["_]"#);
/// The object of a row of `kubectl get events`.
static OBJECT: Pattern =
    Pattern::new(r"(Warning|Normal) \w+ (?P<kind>workload|job|persistentvolumeclaim|nodeclaim|node)/{name}");

pub struct Message<'a> {
    pub context: &'a Context<'a>,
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
    pub fn or<'b>(&self, group: &str, placeholder: &'b str) -> &'b str
    where
        'a: 'b,
    {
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

    /// The match and the rest of its record, on one line.
    pub fn passage(&self) -> String {
        tidy(&[self.hit.whole(), self.after(Some(Break::Record))].concat())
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
            None => match (self.pod(), OBJECT.first(&lead)) {
                (_, Some(object)) => format!("{} {}", object.get("kind"), object.get("name")),
                (pod, None) if pod.is_empty() => pod,
                (pod, None) => format!("pod {pod}"),
            },
        }
    }

    /// The pod that the pattern or the event names, or nothing.
    pub fn pod(&self) -> String {
        let Range { start, end } = self.hit.span();
        let record = self.stripped.before(start, RECORD);
        let in_row = || ROW.first(record.rsplit('\n').next()?);
        let afterwards = || POD_AFTER.first(self.ahead(end, RECORD).split('\n').next()?);
        let named = in_row().or_else(|| POD.all(record).last()).or_else(afterwards).map(|named| named.get("name"));
        let name = self.or("pod", named.unwrap_or_else(|| self.context.pod(start, record)));
        // The kubelet writes NAME_NAMESPACE.
        name.split('_').next().unwrap_or_default().into()
    }

    /// The match with the rest of its line, as offsets.
    pub fn extent(&self) -> Range<usize> {
        let Range { start, end } = self.hit.span();
        start..end + self.after(Some(Break::Paragraph)).len()
    }

    /// Up to `most` bytes of the text before the match, across records.
    pub fn behind(&self, most: usize) -> &'a str {
        let (text, start) = (&self.stripped.text, self.hit.span().start);
        text.get(text.floor_char_boundary(start.saturating_sub(most))..start).unwrap_or_default()
    }

    /// Up to `most` bytes of the text from `offset` on, across records.
    pub fn ahead(&self, offset: usize, most: usize) -> &'a str {
        let text = &self.stripped.text;
        text.get(offset..text.floor_char_boundary(offset + most)).unwrap_or_default()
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
