//! Takes off what tools put around a message: colours, frames, log prefixes, escapes and hard wraps.
//!
//! The result is one text, with the places at which a message may end. Nothing here knows any message.

mod margin;
mod unescape;

use std::ops::Range;

pub use margin::{Break, Line};
use unescape::Unescaper;

use crate::pattern::Pattern;

/// No message is read further than this.
pub const LONGEST_MESSAGE: usize = 64 * 1024;

/// What clients append to a message that they pass on.
static TRAILER: Pattern = Pattern::new(concat!(
    r"\. Received status:|, metadata=ListMeta|\s\(retried \d+ times\)|\s&& (cannot|failed)|\): error when \w+ing ",
    r"|', '\w+': |\. Maybe missing or invalid|\. Check https?://|, requeuing|; if you choose to ignore",
    r"|[\s,*]+Internal error occurred:\s*$",
));

#[derive(Default)]
pub struct Stripped {
    pub text: String,
    /// Where each line of the input starts.
    lines: Vec<usize>,
    /// By offset.
    breaks: Vec<(usize, Break)>,
    /// The insides of quoted strings, in the order in which they close.
    strings: Vec<Range<usize>>,
}

/// The passage stripped. If a terminal may have cut its lines in mid-word, both readings, the likelier first.
pub fn strip(passage: &str) -> Vec<Stripped> {
    let lines: Vec<Line> = passage.split('\n').map(Line::read).collect();
    hard_wraps(&lines).into_iter().map(|wrap| join(&lines, wrap)).collect()
}

/// `wrap` is the width at which the lines were cut.
fn join(lines: &[Line], wrap: Option<usize>) -> Stripped {
    let mut out = Unescaper::default();
    let mut previous: Option<&Line> = None;
    for line in lines {
        let mut text = line.text.as_str();
        match previous {
            None => {}
            Some(previous) if Some(previous.width) == wrap && line.continues(previous) => {}
            Some(previous) if Some(previous.width + 1) == wrap && line.continues(previous) => out.push(" "),
            // YAML folds a quoted string with a backslash.
            Some(previous) if previous.text.ends_with('\\') && line.opens != Break::Record => {
                text = text.trim_start();
                out.unfold();
            }
            Some(previous) => out.new_line(line.break_after(previous)),
        }
        out.stripped.lines.push(out.stripped.text.len());
        out.push(text);
        previous = Some(line);
    }
    out.stripped
}

/// The widths at which a terminal may have cut these lines, the likelier first; `None` if it did not.
fn hard_wraps(lines: &[Line]) -> Vec<Option<usize>> {
    let Some(widest) = lines.iter().map(|line| line.width).max().filter(|widest| *widest >= 60) else {
        return vec![None];
    };
    let cut = |pair: &&[Line]| matches!(pair, [line, next] if line.width == widest && next.continues(line));
    let ragged = |pair: &[Line]| matches!(pair, [line, next] if (widest - 20..widest - 1).contains(&line.width) && next.continues(line));
    let (cuts, word_wraps) =
        (lines.windows(2).filter(cut).count(), lines.windows(2).filter(|pair| ragged(pair)).count());
    match cuts {
        0 => vec![None],
        _ if cuts > word_wraps && (cuts > 2 || [80, 120].contains(&widest)) => vec![Some(widest), None],
        _ => vec![None, Some(widest)],
    }
}

impl Stripped {
    /// The line of the passage, from 0, that holds this place.
    pub fn line_at(&self, offset: usize) -> usize {
        self.lines.partition_point(|start| *start <= offset).saturating_sub(1)
    }

    /// What follows `span`, up to `limit`, a break as strong as `until`, or the end of the string that holds it.
    pub fn after(&self, span: &Range<usize>, limit: usize, until: Option<Break>) -> &str {
        let limit = limit.min(span.end + LONGEST_MESSAGE);
        let closing = self.strings.iter().skip(self.strings.partition_point(|string| string.end < span.end));
        let holder = closing.take_while(|string| string.end < limit).find(|string| string.start <= span.start);
        let limit = holder.map_or(limit, |string| string.end);
        let later = self.breaks.iter().skip(self.breaks.partition_point(|(offset, _)| *offset < span.end));
        let mut later = later.take_while(|(offset, _)| *offset < limit);
        let end = until.and_then(|until| later.find(|(_, found)| *found >= until)).map_or(limit, |(offset, _)| *offset);
        TRAILER.before(self.text.get(span.end..self.text.floor_char_boundary(end)).unwrap_or_default())
    }

    /// The start of the record that holds this place, or the last `most` bytes of it.
    pub fn before(&self, offset: usize, most: usize) -> &str {
        let earliest = self.text.floor_char_boundary(offset.saturating_sub(most));
        let earlier = self.breaks.iter().take(self.breaks.partition_point(|(place, _)| *place < offset)).rev();
        let start = earlier.take_while(|(place, _)| *place > earliest).find(|(_, found)| *found == Break::Record);
        self.text.get(start.map_or(earliest, |(place, _)| *place)..offset).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(passage: &str, anchor: &str, until: Break) -> String {
        let stripped = strip(passage).remove(0);
        let start = stripped.text.find(anchor).unwrap();
        stripped.after(&(start..start + anchor.len()), stripped.text.len(), Some(until)).into()
    }

    #[test]
    fn a_message_ends_with_the_string_that_it_starts_in() {
        let nested = r#"{"log":"{\"msg\":\"why: a \\\"b\\\" \\u003cc\\u003e\",\"next\":1}"}"#;
        assert_eq!(after(nested, "why: ", Break::Record), r#"a "b" <c>"#);
        assert_eq!(after(r#"why: {"a":"b c"} d"#, "why: ", Break::Record), r#"{"a":"b c"} d"#);
    }

    #[test]
    fn a_message_goes_on_over_wraps_but_not_into_the_next_record() {
        let framed = "\u{1b}[31m│\u{1b}[0m why: one\r\n│ two\r\n│\r\n│ three\r\nE0102 03:04:05.6 1 a.go:1] four";
        assert_eq!(after(framed, "why: ", Break::Paragraph), "one\ntwo");
        assert_eq!(after(framed, "why: ", Break::Record), "one\ntwo\n\nthree");
        assert_eq!(after("why: one\n\n2025/03/14 09:12:44 two", "why: ", Break::Record).trim(), "one");
    }
}
