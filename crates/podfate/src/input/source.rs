//! The text of one file, and places in it.

use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, bail};

/// The largest file that is read, after decompression.
const LARGEST: u64 = 512 << 20;
const GZIP: [u8; 2] = [0x1f, 0x8b];

/// A file's text.
#[derive(Debug)]
pub struct Source {
    /// Its name in reports.
    pub name: String,
    /// Where it is; `None` for standard input and for text that podfate made.
    pub path: Option<PathBuf>,
    /// Its text, without a byte order mark.
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Source {
    /// Text that lies in no file.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Source {
        Source { name: name.into(), path: None, text: text.into(), line_starts: OnceLock::new() }
    }

    /// What `path` is called in reports.
    pub fn name_of(path: &Path) -> String {
        if path == Path::new("-") { "<stdin>".into() } else { path.display().to_string() }
    }

    /// Reads a file, or standard input for `-`, in any Unicode encoding and with or without gzip.
    pub fn read(path: &Path) -> anyhow::Result<Source> {
        let (name, is_stdin) = (Source::name_of(path), path == Path::new("-"));
        let bytes = if is_stdin { read_bounded(std::io::stdin().lock(), 0) } else { read_file(path) };
        let bytes = bytes.and_then(decompress).with_context(|| format!("cannot read {name}"))?;
        match podfate_yaml::decode(bytes) {
            Ok(text) => Ok(Source { path: (!is_stdin).then(|| path.to_owned()), ..Source::new(name, text) }),
            Err(valid) => bail!("{name}:{}: this is not UTF-8 or UTF-16 text", valid.matches('\n').count() + 1),
        }
    }

    fn line_starts(&self) -> &[usize] {
        let ends = || memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|end| end + 1);
        self.line_starts.get_or_init(|| std::iter::once(0).chain(ends()).collect())
    }

    /// Where the byte at `offset` is.
    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_starts().partition_point(|start| *start <= offset);
        Position {
            line,
            column: self.text.get(self.line(line).start..offset).map_or(0, |before| before.chars().count()) + 1,
        }
    }

    /// The bytes of a line, counted from 1, without its end.
    pub fn line(&self, number: usize) -> Range<usize> {
        let start_of = |index: usize| self.line_starts().get(index).copied().unwrap_or(self.text.len());
        let start = start_of(number.saturating_sub(1));
        start..start + self.text[start..start_of(number.max(1))].trim_end_matches(['\n', '\r']).len()
    }
}

fn read_file(path: &Path) -> anyhow::Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    let size = file.metadata()?.len();
    read_bounded(file, size)
}

fn read_bounded(reader: impl Read, size: u64) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if size <= LARGEST {
        bytes.reserve(usize::try_from(size)?);
        reader.take(LARGEST + 1).read_to_end(&mut bytes)?;
    }
    if size.max(bytes.len() as u64) > LARGEST {
        bail!("it is larger than the limit of {} MiB", LARGEST >> 20);
    }
    Ok(bytes)
}

fn decompress(bytes: Vec<u8>) -> anyhow::Result<Vec<u8>> {
    if bytes.starts_with(&GZIP) { read_bounded(flate2::read::MultiGzDecoder::new(&bytes[..]), 0) } else { Ok(bytes) }
}

/// A stretch of a source.
#[derive(Clone, Debug)]
pub struct Excerpt {
    /// The source.
    pub source: Arc<Source>,
    /// The bytes meant. Only their first line is shown.
    pub range: Range<usize>,
    /// A few words to print under them; may be empty.
    pub label: String,
    /// Whether the line may hold a secret, so that only its place is told.
    pub secret: bool,
    /// The chart template that rendered it.
    pub template: Option<String>,
}

impl Excerpt {
    /// The bytes `range` of `source`.
    pub fn new(source: &Arc<Source>, range: Range<usize>, label: impl Into<String>) -> Excerpt {
        Excerpt { source: Arc::clone(source), range, label: label.into(), secret: false, template: None }
    }

    /// Where it starts.
    pub fn position(&self) -> Position {
        self.source.position(self.range.start)
    }

    /// Bad input at this place.
    pub fn error(self, message: impl Into<String>) -> InputError {
        InputError { excerpt: self, message: message.into() }
    }
}

/// `file:line:column`.
impl fmt::Display for Excerpt {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Position { line, column } = self.position();
        write!(formatter, "{}:{line}:{column}", self.source.name)
    }
}

/// Bad input, at its place.
#[derive(Clone, Debug)]
pub struct InputError {
    /// Where.
    pub excerpt: Excerpt,
    /// The cause.
    pub message: String,
}

impl fmt::Display for InputError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.excerpt, self.message)
    }
}

impl std::error::Error for InputError {}
