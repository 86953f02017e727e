//! Bytes to text, as editors and shells save it.

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
    Utf32Le,
    Utf32Be,
}

impl Encoding {
    fn of(bytes: &[u8]) -> Encoding {
        match bytes {
            [0xff, 0xfe, 0, 0, ..] | [_, 0, 0, 0, ..] => Encoding::Utf32Le,
            [0, 0, ..] => Encoding::Utf32Be,
            [0xff, 0xfe, ..] | [_, 0, ..] => Encoding::Utf16Le,
            [0xfe, 0xff, ..] | [0, _, ..] => Encoding::Utf16Be,
            _ => Encoding::Utf8,
        }
    }

    fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Encoding::Utf8 => text.into(),
            Encoding::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Encoding::Utf32Le => text.chars().map(u32::from).flat_map(u32::to_le_bytes).collect(),
            Encoding::Utf32Be => text.chars().map(u32::from).flat_map(u32::to_be_bytes).collect(),
        }
    }
}

/// `text` in the encoding of the file `original`, with a byte order mark if that has one.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let encoding = Encoding::of(original);
    let mut bytes = Some(encoding.encode("\u{feff}")).filter(|mark| original.starts_with(mark)).unwrap_or_default();
    bytes.extend(encoding.encode(text));
    bytes
}

/// The text of a file in UTF-8, UTF-16 or UTF-32, with or without a byte order mark.
///
/// The error is the text up to the first byte that is not valid, which tells its line.
pub fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let mut text = match Encoding::of(&bytes) {
        Encoding::Utf32Le => utf32(&bytes, u32::from_le_bytes),
        Encoding::Utf32Be => utf32(&bytes, u32::from_be_bytes),
        Encoding::Utf16Le => utf16(&bytes, u16::from_le_bytes),
        Encoding::Utf16Be => utf16(&bytes, u16::from_be_bytes),
        Encoding::Utf8 => String::from_utf8(bytes).map_err(|error| {
            String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]).into_owned()
        }),
    }?;
    // Files that were joined with `cat` carry a mark at the start of each part.
    if memchr::memmem::find(text.as_bytes(), "\u{feff}".as_bytes()).is_some() {
        text = text.trim_start_matches('\u{feff}').replace("\n\u{feff}", "\n");
    }
    if memchr::memchr(b'\n', text.as_bytes()).is_none() {
        text = text.replace('\r', "\n");
    }
    Ok(text)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (units, rest) = bytes.as_chunks();
    collect(char::decode_utf16(units.iter().copied().map(unit)).map(Result::ok), rest)
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Result<String, String> {
    let (units, rest) = bytes.as_chunks();
    collect(units.iter().copied().map(unit).map(char::from_u32), rest)
}

fn collect(characters: impl Iterator<Item = Option<char>>, rest: &[u8]) -> Result<String, String> {
    let mut text = String::new();
    for character in characters {
        match character {
            Some(character) => text.push(character),
            None => return Err(text),
        }
    }
    if rest.is_empty() { Ok(text) } else { Err(text) }
}
