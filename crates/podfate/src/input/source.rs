//! The text of one file, and places in it.

use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, bail};

use super::lines::{Lines, Position};

/// How far the ends of a line are sought before the index is asked.
const NEAR: usize = 256;

/// A file's text.
#[derive(Debug)]
pub struct Source {
    /// Its name in reports.
    pub name: String,
    /// Where it is; `None` for standard input and for text that podfate made.
    pub path: Option<PathBuf>,
    /// Its text, without a byte order mark.
    pub text: String,
    lines: OnceLock<Lines>,
}

impl Source {
    /// The largest file that is read, after decompression.
    pub(crate) const LARGEST: u64 = 512 << 20;
    /// How a compressed file starts.
    pub(crate) const GZIP: [u8; 2] = [0x1f, 0x8b];

    /// Text that lies in no file.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Source {
        Source { name: name.into(), path: None, text: text.into(), lines: OnceLock::new() }
    }

    /// What `path` is called in reports.
    pub fn name_of(path: &Path) -> String {
        if path == Path::new("-") { "<stdin>".into() } else { path.display().to_string() }
    }

    /// Where it is, behind any links.
    pub fn real_path(&self) -> Option<PathBuf> {
        self.path.as_ref()?.canonicalize().ok()
    }

    /// Reads a file, or standard input for `-`, in UTF-8 or UTF-16 and with or without gzip.
    pub fn read(path: &Path) -> anyhow::Result<Source> {
        Source::decode(path, Source::bytes_of(path)?)
    }

    pub(crate) fn bytes_of(path: &Path) -> anyhow::Result<Vec<u8>> {
        let bytes = if path == Path::new("-") { read_bounded(std::io::stdin().lock(), 0) } else { read_file(path) };
        bytes.and_then(decompress).with_context(|| format!("cannot read {}", Source::name_of(path)))
    }

    pub(super) fn decode(path: &Path, bytes: Vec<u8>) -> anyhow::Result<Source> {
        let name = Source::name_of(path);
        // UTF-16 and UTF-32 without a mark are valid UTF-8, full of NULs. YAML allows none.
        let nul = |text: &str| memchr::memchr(0, text.as_bytes()).map(|at| text[..at].matches('\n').count() + 1);
        let line = match podfate_yaml::decode(bytes).map(|text| (nul(&text), text)) {
            Ok((None, text)) => {
                return Ok(Source {
                    path: (path != Path::new("-")).then(|| path.to_owned()),
                    ..Source::new(name, text)
                });
            }
            Ok((Some(line), _)) | Err(podfate_yaml::NotText { line }) => line,
        };
        bail!("{name}:{line}: this is not text in UTF-8, or in UTF-16 with a byte order mark: save it as UTF-8")
    }

    /// Its YAML documents or JSON values.
    pub fn documents(self: &Arc<Source>) -> Result<Vec<podfate_yaml::Document>, InputError> {
        podfate_yaml::read(&self.text).map_err(|error| self.error(error))
    }

    /// What the YAML reader or editor found wrong with it, at its place.
    pub fn error(self: &Arc<Source>, error: podfate_yaml::Error) -> InputError {
        let secret = error.is_past_limit || self.text.contains("Secret");
        Excerpt { secret, ..Excerpt::new(self, error.offset..error.offset, "") }.error(error.message)
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::of(&self.text))
    }

    /// Where the byte at `offset` is.
    pub fn position(&self, offset: usize) -> Position {
        self.lines().position(&self.text, offset)
    }

    /// The bytes of the line that holds `offset`, without its end.
    pub fn line_at(&self, offset: usize) -> Range<usize> {
        let (bytes, offset) = (self.text.as_bytes(), offset.min(self.text.len()));
        let (before, after) =
            (&bytes[offset.saturating_sub(NEAR)..offset], &bytes[offset..bytes.len().min(offset + NEAR)]);
        match memchr::memrchr(b'\n', before).zip(memchr::memchr(b'\n', after)) {
            Some((last, next)) => {
                let start = offset - before.len() + last + 1;
                start..start + self.text[start..offset + next].trim_end_matches('\r').len()
            }
            None => self.line(self.position(offset).line),
        }
    }

    /// The bytes of a line, counted from 1, without its end.
    pub fn line(&self, number: usize) -> Range<usize> {
        let [start, next] = [number, number.max(1) + 1].map(|number| self.lines().start(&self.text, number));
        start..start + self.text[start..next].trim_end_matches(['\n', '\r']).len()
    }
}

fn read_file(path: &Path) -> anyhow::Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    let size = file.metadata()?.len();
    read_bounded(file, size)
}

fn read_bounded(reader: impl Read, size: u64) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if size <= Source::LARGEST {
        bytes.reserve(usize::try_from(size)?);
        reader.take(Source::LARGEST + 1).read_to_end(&mut bytes)?;
    }
    if size.max(bytes.len() as u64) > Source::LARGEST {
        bail!("it is larger than the limit of {} MiB", Source::LARGEST >> 20);
    }
    Ok(bytes)
}

fn decompress(bytes: Vec<u8>) -> anyhow::Result<Vec<u8>> {
    if bytes.starts_with(&Source::GZIP) {
        read_bounded(flate2::read::MultiGzDecoder::new(&bytes[..]), 0)
    } else {
        Ok(bytes)
    }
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

    /// Its first line.
    pub(super) fn line(&self) -> &str {
        &self.source.text[self.source.line_at(self.range.start)]
    }

    /// Line `line`, from 1, of the text that this is: a block scalar, or a whole file. Anything else stays as it is.
    pub(super) fn line_of_text(self, line: usize) -> Excerpt {
        let header = self.line().split(" #").next().unwrap_or_default();
        let is_block = header.trim_end().trim_end_matches(|c: char| matches!(c, '+' | '-' | '0'..='9')).ends_with('|');
        let range = match self.range == (0..self.source.text.len()) {
            true => self.source.line(line),
            false if is_block => self.source.line(self.position().line + line),
            false => return self,
        };
        Excerpt { range: range.end - self.source.text[range.clone()].trim_start().len()..range.end, ..self }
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
