//! Tokens. What ends a word depends on where it stands, so the parser says which kind it expects.

use std::ops::Range;
use std::sync::Arc;

use crate::Span;
use crate::access::Mode;

/// A token's text, without its quotes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Word {
    pub text: String,
    /// Where it is written, quotes included.
    pub span: Span,
}

impl Word {
    /// Where `range` of its text is written.
    pub fn part(&self, range: Range<usize>) -> Span {
        let start = self.span.start + usize::from(self.is_quoted());
        Span { start: start + range.start, end: start + range.end, ..self.span }
    }

    pub fn is_quoted(&self) -> bool {
        self.span.end - self.span.start == self.text.len() + 2
    }
}

/// What a token is where a statement, a file rule or a profile's head is expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A path, a label, or a name that is no keyword.
    Id,
    Keyword,
    /// The letters of a file rule.
    Mode,
    /// A name before `=` or `in (`.
    Key,
    Variable,
    Boolean,
    /// Punctuation, or nothing that the language has.
    Other,
    End,
}

/// In order, for a binary search.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "abi", "alias", "allow", "audit", "bind", "capability", "change_profile", "dbus", "defined", "deny", "eavesdrop",
    "else", "file", "hat", "if", "in", "link", "mount", "network", "not", "other", "owner", "peer", "pivot_root",
    "profile", "ptrace", "read", "readby", "receive", "remount", "rewrite", "rlimit", "safe", "send", "set", "signal",
    "subset", "trace", "tracedby", "umount", "unix", "unmount", "unsafe", "user", "write",
];

/// A position in one file.
#[derive(Clone)]
pub(super) struct Cursor {
    file: usize,
    text: Arc<str>,
    at: usize,
    /// The end of the last token that was taken.
    taken: usize,
}

impl Cursor {
    pub fn new(file: usize, text: Arc<str>) -> Cursor {
        Cursor { file, text, at: 0, taken: 0 }
    }

    pub fn rest(&self) -> &str {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// The next `length` bytes.
    pub fn ahead(&self, length: usize) -> Span {
        Span { file: self.file, start: self.at, end: self.at + length }
    }

    /// From `start` to the end of the last token.
    pub fn since(&self, start: Span) -> Span {
        Span { end: self.taken.max(start.start), ..start }
    }

    /// The last character of the last token.
    pub fn last_character(&self) -> Span {
        Span { file: self.file, start: self.text.floor_char_boundary(self.taken.saturating_sub(1)), end: self.taken }
    }

    /// Whether a line break lies between the last token and the next.
    pub fn is_on_new_line(&self) -> bool {
        self.text.get(self.taken..self.at).is_some_and(|gap| gap.contains('\n')) || self.rest().is_empty()
    }

    pub fn take(&mut self, length: usize) -> Word {
        let written = self.rest().get(..length).unwrap_or_default();
        let text = written.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(written).to_owned();
        let span = self.ahead(length);
        (self.at, self.taken) = (span.end, span.end);
        Word { text, span }
    }

    /// Takes the token that `length` measures, unless that is empty.
    pub fn take_with(&mut self, length: impl Fn(&str) -> usize) -> Option<Word> {
        Some(length(self.rest())).filter(|length| *length > 0).map(|length| self.take(length))
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        if found {
            self.at += text.len();
            self.taken = self.at;
        }
        found
    }

    pub fn skip_blanks(&mut self) {
        self.at += blanks(self.rest());
    }

    /// Skips blanks and line breaks. Inside most rules, a `#` starts no comment.
    pub fn skip_space(&mut self) {
        loop {
            match self.rest().as_bytes() {
                [b' ' | b'\t' | b'\n', ..] | [b'\r', b'\n', ..] => self.at += 1,
                _ => return,
            }
        }
    }

    /// Skips comments too. `#include` starts no comment, and nor does a `#` on a last line without a line break.
    pub fn skip_comments(&mut self) {
        self.skip_space();
        while self.rest().starts_with('#')
            && !self.rest().starts_with("#include")
            && let Some(length) = self.rest().find('\n')
        {
            self.at += length;
            self.skip_space();
        }
    }

    /// The next token's kind and text, past comments.
    pub fn peek(&mut self) -> (Kind, &str) {
        self.skip_comments();
        let (kind, length) = classify(self.rest());
        (kind, self.rest().get(..length).unwrap_or_default())
    }

    /// Takes the next token if it is of one of `kinds`.
    pub fn take_kind(&mut self, kinds: &[Kind]) -> Option<Word> {
        let (kind, text) = self.peek();
        let length = text.len();
        kinds.contains(&kind).then(|| self.take(length))
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.peek() == (Kind::Keyword, keyword) && self.eat(keyword)
    }

    /// Takes `symbol` if it comes next, past comments.
    pub fn eat_symbol(&mut self, symbol: &str) -> bool {
        self.skip_comments();
        self.eat(symbol)
    }
}

fn classify(text: &str) -> (Kind, usize) {
    let (name, variable, label) = (name_length(text), variable_length(text), label_length(text));
    let mode = Mode::spelling(text);
    match text.as_bytes() {
        [] => (Kind::End, 0),
        _ if is_key(text) => (Kind::Key, name),
        [b'@', ..] if variable > 0 && variable >= label => (Kind::Variable, variable),
        [b'$', ..] if variable > 0 => (Kind::Boolean, variable),
        [b'"', b'/' | b'@' | b':' | b'&', ..] if quoted_length(text) > 0 => (Kind::Id, quoted_length(text)),
        _ if label > 0 => (Kind::Id, label),
        _ if mode > 0 && text[mode..].starts_with([' ', '\t', '\n', '\r', '\x0b', '\x0c', ',']) => (Kind::Mode, mode),
        _ if &text[..name] == "include" && blanks(&text[name..]) > 0 => (Kind::Keyword, name),
        _ if KEYWORDS.binary_search(&&text[..name]).is_ok() => (Kind::Keyword, name),
        _ if name > 0 => (Kind::Id, name),
        _ => (Kind::Other, text.ceil_char_boundary(1)),
    }
}

pub(super) fn blanks(text: &str) -> usize {
    text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

pub(super) fn after_blanks(text: &str) -> &str {
    &text[blanks(text)..]
}

/// The length of a keyword or of a variable's name.
pub(crate) fn name_length(text: &str) -> usize {
    if !text.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return 0;
    }
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

/// Whether `text` starts with `NAME=` or `NAME in (`.
pub(super) fn is_key(text: &str) -> bool {
    let (name, after) = text.split_at(name_length(text));
    let is_in = || after_blanks(after).strip_prefix("in").is_some_and(|rest| after_blanks(rest).starts_with('('));
    !name.is_empty() && (after_blanks(after).starts_with('=') || is_in())
}

/// Whether `text` starts with `peer=(` or `xattrs=(`, which hold further conditions.
pub(super) fn is_group(text: &str) -> bool {
    let after = text.strip_prefix("peer").or(text.strip_prefix("xattrs"));
    after
        .and_then(|after| after_blanks(after).strip_prefix('='))
        .is_some_and(|rest| after_blanks(rest).starts_with('('))
}

/// The length of `@{NAME}`, `@NAME`, `${NAME}` or `$NAME`.
fn variable_length(text: &str) -> usize {
    let Some(after) = text.strip_prefix(['@', '$']) else { return 0 };
    match after.strip_prefix('{').map(|inner| inner.split_at(name_length(inner))) {
        Some((name, rest)) if !name.is_empty() && rest.starts_with('}') => name.len() + 3,
        _ => Some(name_length(after)).filter(|name| *name > 0).map_or(0, |name| name + 1),
    }
}

/// The length of a path or label without quotes: it starts with `/`, `:`, `&` or a variable.
fn label_length(text: &str) -> usize {
    let variable = variable_length(text);
    match text.as_bytes() {
        [b'/' | b':' | b'&', ..] => run(text, WORD_ENDS, true),
        [b'@', ..] if variable > 0 && text[variable..].starts_with('\r') => variable + 1,
        [b'@', b'{', ..] if variable > 0 && !text[variable..].starts_with(['=', '+']) => run(text, WORD_ENDS, true),
        [b'@', b'{', ..] => 0,
        [b'@', ..] if variable > 2 || variable == 2 && !text[2..].starts_with(['=', '+']) => run(text, WORD_ENDS, true),
        _ => 0,
    }
}

const WORD_ENDS: &[u8] = b" \t\r\n\"!,";

/// The length of the text up to one of `ends` that has no backslash before it.
/// With `inner_commas`, a comma that more text follows belongs to the word, as in `{a,b}`.
fn run(text: &str, ends: &[u8], inner_commas: bool) -> usize {
    let mut length = 0;
    loop {
        length += match text.as_bytes().get(length..).unwrap_or_default() {
            [b'\\', next, ..] if ends.contains(next) && !b"\r\n<>".contains(next) => 2,
            [b',', next, ..] if inner_commas && !ends.contains(next) => 2,
            [byte, ..] if byte.is_ascii_alphanumeric() || !ends.contains(byte) => 1,
            _ => return length,
        }
    }
}

fn quoted_length(text: &str) -> usize {
    let mut length = 0;
    if text.starts_with('"') {
        for (at, _) in text.match_indices('"').skip(1) {
            length = at + 1;
            if !text[..at].ends_with('\\') {
                break;
            }
        }
    }
    length
}

/// The length of a value, a profile's name or a target.
pub(super) fn word_length(text: &str) -> usize {
    run(text, WORD_ENDS, true).max(quoted_length(text))
}

/// The length of a value in parentheses.
pub(super) fn item_length(text: &str) -> usize {
    run(text, b" \t\n\"!,()", false).max(quoted_length(text))
}

/// The length of a key inside a group.
pub(super) fn group_key_length(text: &str) -> usize {
    text.bytes().take_while(|byte| !b" \t\n\"!,=)".contains(byte)).count()
}

/// The length of an access or a path in a rule that takes conditions.
pub(super) fn operand_length(text: &str) -> usize {
    // Unlike a path, a bare word here takes no escapes.
    let ends = |rest: &str| rest.is_empty() || rest.starts_with([' ', '\t', '\n', '"', '!', ',', '=', ')']);
    let is_end = |at: &usize| ends(&text[*at..]) && text[*at..].strip_prefix(',').is_none_or(ends);
    let end = text.char_indices().map(|(at, _)| at).find(is_end).unwrap_or(text.len());
    let bare = if text.starts_with(['(', '+', '&', ',']) { 0 } else { end };
    bare.max(label_length(text)).max(quoted_length(text))
}

/// The length of the file's name after `include` or `abi`.
pub(super) fn file_name_length(text: &str) -> usize {
    let Some(inner) = text.strip_prefix('<') else {
        return run(text, b" \t\r\n\"!,<>", true).max(quoted_length(text));
    };
    let name = inner.find(['"', '>', '\t', '\r', '\n']).unwrap_or(0).max(quoted_length(inner));
    if name > 0 && inner[name..].starts_with('>') { name + 2 } else { 0 }
}
