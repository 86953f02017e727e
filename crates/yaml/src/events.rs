//! The parser's events, with byte offsets and Kubernetes' leniency.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{Event, Parser};

use crate::{Error, MAX_DEPTH};

/// Each repair parses the section again, so their number is bounded.
const MAX_REPAIRS: usize = 100;

/// Feeds the events of `text` to a fresh `T`. Offsets count from the start of `text`.
pub(crate) fn fold<T: Default>(
    text: &str,
    accept: impl Fn(&mut T, Event<'_>, Range<usize>) -> Result<(), Error>,
) -> Result<T, Error> {
    let mut text = Cow::Borrowed(text);
    let mut repairs = 0;
    loop {
        match attempt(&text, &accept) {
            // Kubernetes takes a comment that touches a quote or bracket, as in `"x"#c`; the YAML standard does not.
            Err(error) if repairs < MAX_REPAIRS && touching_comment(&text, error.offset) => {
                let length = text[error.offset..].find(['\r', '\n']).unwrap_or(text.len() - error.offset);
                text.to_mut().replace_range(error.offset..error.offset + length, &" ".repeat(length));
                repairs += 1;
            }
            result => return result,
        }
    }
}

fn touching_comment(text: &str, offset: usize) -> bool {
    text.split_at_checked(offset)
        .is_some_and(|(before, after)| after.starts_with('#') && before.ends_with(['"', '\'', ']', '}']))
}

fn attempt<T: Default>(
    text: &str,
    accept: &impl Fn(&mut T, Event<'_>, Range<usize>) -> Result<(), Error>,
) -> Result<T, Error> {
    let (mut state, mut depth) = (T::default(), 0);
    for parsed in Parser::new_from_str(text) {
        let (event, span) =
            parsed.map_err(|error| Error::new(error.marker().byte_offset().unwrap_or_default(), error.info()))?;
        let range = span.byte_range().unwrap_or_default();
        match event {
            Event::MappingStart { .. } | Event::SequenceStart { .. } if depth == MAX_DEPTH => {
                return Err(too_deep(range.start));
            }
            Event::MappingStart { .. } | Event::SequenceStart { .. } => depth += 1,
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => depth = depth.saturating_sub(1),
            _ => {}
        }
        accept(&mut state, event, range)?;
    }
    Ok(state)
}

pub(crate) fn too_deep(offset: usize) -> Error {
    Error::new(offset, format!("lists and maps nest deeper than the limit of {MAX_DEPTH} levels"))
}
