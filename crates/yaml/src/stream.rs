//! A stream's documents.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;

use podfate_data::{Text, Value};

use crate::{Error, Repeats, build, limits, quick};

/// One document that is not empty.
#[derive(Clone, Debug)]
pub struct Document {
    /// What it says.
    pub value: Value,
    /// Its bytes in the stream.
    pub range: Range<usize>,
    /// Each key that hides an earlier one in the same YAML map, with its offset in the stream.
    pub repeated_keys: Vec<(Text, usize)>,
    /// Whether it is so short and plainly written that [`skim`](crate::skim) finds its fields.
    pub can_skim: bool,
}

/// The documents of a YAML stream, or of JSON values that follow each other.
pub fn read(text: &str) -> Result<Vec<Document>, Error> {
    let (stream, mut documents) = (Stream::new(text)?, Vec::new());
    for section in stream.sections() {
        documents.extend(stream.read(section)?);
    }
    Ok(documents)
}

/// A stream cut before each `---` line, as kubectl cuts it. Its sections can be read in parallel.
pub struct Stream<'a> {
    text: &'a str,
    sections: Vec<Range<usize>>,
    /// The fields that `<<` has copied so far, in all sections.
    merged: AtomicUsize,
}

impl<'a> Stream<'a> {
    /// Fails if `text` is past a limit.
    pub fn new(text: &'a str) -> Result<Stream<'a>, Error> {
        limits::check_stream(text)?;
        let mut start = 0;
        let ends = cuts(text).take(limits::DOCUMENTS).chain([text.len()]);
        let sections: Vec<_> = ends.map(|end| std::mem::replace(&mut start, end)..end).collect();
        limits::check_sections(&sections)?;
        Ok(Stream { text, sections, merged: AtomicUsize::new(0) })
    }

    /// The bytes of each section.
    pub fn sections(&self) -> &[Range<usize>] {
        &self.sections
    }

    /// The documents in one section.
    pub fn read(&self, section: &Range<usize>) -> Result<Vec<Document>, Error> {
        let (base, body) = self.body(section);
        let mut documents = self.parse(body).map_err(|error| Error { offset: base + error.offset, ..error })?;
        for document in &mut documents {
            document.range = base + document.range.start..base + document.range.end;
            document.repeated_keys.iter_mut().for_each(|(_, offset)| *offset += base);
        }
        Ok(documents)
    }

    /// The one document of a section in the plain block style that tools print, which repeats no key. `None` for any
    /// other section.
    pub fn read_plain(&self, section: &Range<usize>, repeats: &mut Repeats<'a>) -> Option<Document> {
        let (base, body) = self.body(section);
        limits::check_values(body).ok()?;
        let document = quick::document_after(body, repeats)?;
        Some(Document { range: base + document.range.start..base + document.range.end, ..document })
    }

    /// A section without its framing, and where that starts.
    fn body(&self, section: &Range<usize>) -> (usize, &'a str) {
        let body = without_framing(self.text.get(section.clone()).unwrap_or_default());
        let base = section.start + body.start;
        (base, self.text.get(base..section.start + body.end).unwrap_or_default())
    }

    fn parse(&self, body: &str) -> Result<Vec<Document>, Error> {
        if body.bytes().all(|byte| byte == b'\n') {
            return Ok(Vec::new());
        }
        limits::check_values(body)?;
        let in_full = || build::documents(body, &self.merged);
        // What starts like JSON may still be YAML in flow style; when it is neither, JSON's complaint is the clearer one.
        if body.trim_start().starts_with(['{', '[']) {
            json(body).or_else(|error| {
                limits::check_yaml(body).map_err(|_| error.clone())?;
                in_full().map_err(|other| if other.is_past_limit { other } else { error })
            })
        } else {
            quick::document(body)
                .map_or_else(|| limits::check_yaml(body).and_then(|()| in_full()), |document| Ok(vec![document]))
        }
    }
}

/// Where each `---` line starts, but for one at the very start.
fn cuts(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let is_marker = |start: &usize| bytes.get(start + 3).is_none_or(|next| b" \t\r\n#".contains(next));
    memchr::memmem::find_iter(bytes, b"\n---").map(|newline| newline + 1).filter(is_marker)
}

/// Leaves out the section's own `---`, and directives such as `%YAML 1.1` that belong to the next.
fn without_framing(section: &str) -> Range<usize> {
    let marked = section
        .strip_prefix("---")
        .is_some_and(|rest| rest.bytes().next().is_none_or(|next| b" \t\r\n#".contains(&next)));
    let start = if marked { 3 } else { 0 };
    let mut end = section.len();
    for line in section[start..].split_inclusive('\n').rev() {
        if !line.starts_with("%YAML ") && !line.starts_with("%TAG ") {
            break;
        }
        end -= line.len();
    }
    start..end
}

fn json(text: &str) -> Result<Vec<Document>, Error> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let (mut documents, mut start) = (Vec::new(), 0);
    while let Some(value) = values.next() {
        let value = value.map_err(|error| json_error(text, &error))?;
        let range = std::mem::replace(&mut start, values.byte_offset())..start;
        documents.push(Document { value, range, repeated_keys: Vec::new(), can_skim: false });
    }
    Ok(documents)
}

fn json_error(text: &str, error: &serde_json::Error) -> Error {
    let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = text.floor_char_boundary(line + error.column().saturating_sub(1));
    let message = error.to_string();
    match message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause) {
        "recursion limit exceeded" => crate::events::too_deep(offset),
        cause => Error::new(offset, format!("malformed JSON: {cause}")),
    }
}
