//! Bytes to text and back, by the byte order mark, as kubectl reads a file.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Bytes that are no text. It holds none of them, since the file may be secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} is not UTF-8, or UTF-16 with a byte order mark")]
pub struct NotText {
    /// The first line at fault, from 1.
    pub line: usize,
}

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark.
pub fn decode(bytes: Vec<u8>) -> Result<String, NotText> {
    // A snapshot may have hundreds of megabytes, so UTF-8 is read once and not copied.
    let text = match String::from_utf8(bytes) {
        Ok(text) => text,
        Err(other) => match UTF_8.decode(other.as_bytes()) {
            (text, _, false) => text.into_owned(),
            (text, _, true) => {
                return Err(NotText { line: text.lines().take_while(|line| !line.contains('\u{fffd}')).count() + 1 });
            }
        },
    };
    // Files that were joined with `cat` carry a mark at the start of each part.
    if memchr::memmem::find(text.as_bytes(), "\u{feff}".as_bytes()).is_some() {
        return Ok(with_line_feeds(text.trim_start_matches('\u{feff}').replace("\n\u{feff}", "\n")));
    }
    Ok(with_line_feeds(text))
}

/// YAML takes a lone carriage return for a line break, and so must whatever counts lines.
fn with_line_feeds(text: String) -> String {
    if memchr::memchr(b'\n', text.as_bytes()).is_none() { text.replace('\r', "\n") } else { text }
}

/// `text` in the encoding of the file `original`, with a byte order mark if that has one.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark) = Encoding::for_bom(original).unwrap_or((UTF_8, 0));
    let mut bytes = original[..mark].to_vec();
    // `encoding_rs` has no encoder for UTF-16.
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend(text.as_bytes());
    }
    bytes
}
