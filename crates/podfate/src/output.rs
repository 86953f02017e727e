//! Standard output, and text that is safe to show there.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, BufWriter, Write};

use podfate_data::go::is_printable;

/// Buffered standard output. A broken pipe is ignored, so that the exit code still reflects the verdict.
pub struct Stdout(BufWriter<io::Stdout>);

/// Standard output. Flush it to learn of a full disk.
pub fn stdout() -> Stdout {
    Stdout(BufWriter::with_capacity(64 << 10, io::stdout()))
}

fn unless_closed<T>(result: io::Result<T>, instead: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(instead),
        Err(error) => Err(io::Error::new(error.kind(), format!("cannot write the output: {error}"))),
        written => written,
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

/// Whether standard output takes colour: it is a terminal, and `NO_COLOR` is not set.
pub fn has_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// Says something beside the output, on standard error.
pub fn remark(text: &str) {
    _ = writeln!(io::stderr(), "{}", printable(&crate::sensitive::text(text)));
}

/// Whether `text` has only printable ASCII, and no `#`. Most has, and this is a quick way to tell.
pub fn is_inert(text: &str) -> bool {
    text.bytes().fold(true, |inert, byte| inert & matches!(byte, b' '..=b'~') & (byte != b'#'))
}

/// `text` on one line, with everything that a terminal or a CI system would act on spelled out.
///
/// The runner of GitHub Actions takes a line that starts with `::`, after any blanks, for a command, and `##[` anywhere
/// (`ActionCommand`, actions/runner). Azure Pipelines does so with `##vso[`.
pub fn printable(text: &str) -> Cow<'_, str> {
    if is_inert(text) && !text.trim_ascii_start().starts_with("::") {
        return Cow::Borrowed(text);
    }
    let start = text.len() - text.trim_start().len();
    let starts_command = |at: usize| {
        let rest = &text[at..];
        at == start && rest.starts_with("::") || rest.starts_with("##[") || rest.starts_with("##vso[")
    };
    if text.char_indices().all(|(at, c)| is_printable(c) && !starts_command(at)) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        match c {
            _ if is_printable(c) && !starts_command(at) => safe.push(c),
            _ if c.is_control() => safe.extend(c.escape_default()),
            _ => _ = write!(safe, "{}", c.escape_unicode()),
        }
    }
    Cow::Owned(safe)
}

/// `word` as one word of a shell's command line, on one line.
pub fn shell_quoted(word: &str) -> Cow<'_, str> {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=@+,".contains(c)) {
        return Cow::Borrowed(word);
    }
    Cow::Owned(format!("'{}'", printable(word).replace('\'', r"'\''")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_controls_are_spelled_out() {
        assert_eq!(printable("é \x1b[2J\r\n\u{202e}"), "é \\u{1b}[2J\\r\\n\\u{202e}");
        assert_eq!(printable(" ::error::a ##[error]b"), " \\u{3a}:error::a \\u{23}#[error]b");
    }
}
