//! Limits that bound time and memory. These are tested before anything is parsed.

use std::ops::Range;

use crate::Error;

/// A snapshot of the largest cluster has a fifth of these.
pub(crate) const DOCUMENTS: usize = 1_000_000;
/// What `<<` may copy in a whole stream. Aliases cost nothing to keep, but merged fields do.
pub(crate) const MERGED_FIELDS: usize = 5_000_000;
const LINES: usize = 40_000_000;
const VALUES: usize = 20_000_000;
/// The full parser holds all of a flow collection's tokens at once. No server takes an object of half this size.
const YAML_BYTES: usize = 8 << 20;

pub(crate) fn check_stream(text: &str) -> Result<(), Error> {
    if text.len() > LINES && memchr::memchr_iter(b'\n', text.as_bytes()).count() > LINES {
        return Err(Error::past_limit(0, format!("a file may hold {LINES} lines")));
    }
    Ok(())
}

pub(crate) fn check_sections(sections: &[Range<usize>]) -> Result<(), Error> {
    let refuse =
        |beyond: &Range<usize>| Err(Error::past_limit(beyond.start, format!("a file may hold {DOCUMENTS} documents")));
    sections.get(DOCUMENTS).map_or(Ok(()), refuse)
}

pub(crate) fn check_values(document: &str) -> Result<(), Error> {
    let may_start_value = |byte: &u8| matches!(byte, b',' | b'\n' | b'[' | b'{' | b'-');
    if document.len() > VALUES && document.bytes().filter(may_start_value).count() > VALUES {
        return Err(Error::past_limit(0, format!("a document may hold about {VALUES} values")));
    }
    Ok(())
}

/// For a document that is to go to the full parser. The items of a `List` in block style count one by one.
pub(crate) fn check_yaml(document: &str) -> Result<(), Error> {
    if document.len() <= YAML_BYTES {
        return Ok(());
    }
    let indent = document.split_once("items:").map_or("", |(_, rest)| {
        let item = rest.trim_start_matches(['\r', '\n']);
        &item[..item.len() - item.trim_start_matches(' ').len()]
    });
    let marker = format!("\n{indent}- ");
    let mut start = 0;
    for end in memchr::memmem::find_iter(document.as_bytes(), &marker).chain([document.len()]) {
        if end - start > YAML_BYTES {
            return Err(Error::past_limit(start, format!("an object in YAML may have {} MiB", YAML_BYTES >> 20)));
        }
        start = end;
    }
    Ok(())
}
