//! Undoes every level of escaping at once, and notes where quoted strings lie.
//!
//! Each level adds backslashes, so their number before a quote tells how deeply its string is nested.

use super::{Break, Stripped};
use crate::pattern::Pattern;

/// Stray quotes open strings that never close, so only this many are remembered.
const DEEPEST: usize = 16;

const ENTITIES: [(&str, char); 8] = [
    ("&quot;", '"'),
    ("&#34;", '"'),
    ("&#39;", '\''),
    ("&#x27;", '\''),
    ("&apos;", '\''),
    ("&lt;", '<'),
    ("&gt;", '>'),
    ("&amp;", '&'),
];

/// What a chat or an issue tracker makes of a name with dots.
static LINK: Pattern = Pattern::new(r"^\[(?P<label>[\w./-]{1,253})\]\(https?://[^\s)]{1,300}\)");

#[derive(Default)]
pub struct Unescaper {
    pub stripped: Stripped,
    /// The start of each open string, and the backslashes before its quote.
    open: Vec<(usize, usize)>,
    /// The backslashes that no character has followed yet.
    slashes: usize,
}

impl Unescaper {
    pub fn new_line(&mut self, strength: Break) {
        self.slashes = 0;
        if strength > Break::Wrap {
            self.stripped.breaks.push((self.stripped.text.len(), strength));
        }
        self.stripped.text.push('\n');
    }

    /// Forgets the backslash with which a folded line ends.
    pub fn unfold(&mut self) {
        self.slashes = self.slashes.saturating_sub(1);
    }

    pub fn push(&mut self, mut rest: &str) {
        while !rest.is_empty() {
            let is_special = |byte: u8| !(b' '..=b'~').contains(&byte) || b"\\\"'&[".contains(&byte);
            let ordinary = if self.slashes > 0 { 0 } else { rest.bytes().position(is_special).unwrap_or(rest.len()) };
            let (plain, special) = rest.split_at(ordinary);
            self.stripped.text.push_str(plain);
            rest = self.special(special);
        }
    }

    /// Takes one character, or the sequence that it starts, and gives what follows.
    fn special<'a>(&mut self, text: &'a str) -> &'a str {
        let mut chars = text.chars();
        let Some(first) = chars.next() else { return text };
        let rest = chars.as_str();
        if first == '\\' {
            self.slashes += 1;
            return rest;
        }
        let slashes = std::mem::take(&mut self.slashes);
        let (c, rest) = match first {
            'n' if slashes > 0 => ('\n', rest),
            't' if slashes > 0 => ('\t', rest),
            'r' | '_' if slashes > 0 => (' ', rest),
            'u' if slashes > 0 => coded(rest, 4).unwrap_or((first, rest)),
            'x' if slashes > 0 => {
                coded(rest, 2).filter(|(c, _)| *c < '\u{c0}').unwrap_or((' ', rest.get(2..).unwrap_or(rest)))
            }
            '&' => ENTITIES.iter().find_map(|(name, c)| Some((*c, text.strip_prefix(name)?))).unwrap_or((first, rest)),
            // YAML doubles a single quote.
            '\'' => (first, rest.strip_prefix('\'').unwrap_or(rest)),
            '[' => return self.bracket(text, rest),
            _ => (first, rest),
        };
        match c {
            '"' | '“' | '”' => self.quote(slashes, rest),
            '‘' | '’' => self.stripped.text.push('\''),
            '\n' => self.new_line(Break::Paragraph),
            _ if c == '\t' || podfate_data::go::is_printable(c) => self.stripped.text.push(c),
            _ => self.stripped.text.push(' '),
        }
        rest
    }

    fn bracket<'a>(&mut self, text: &'a str, rest: &'a str) -> &'a str {
        let link = LINK.first(text);
        self.stripped.text.push_str(link.as_ref().map_or("[", |link| link.get("label")));
        link.and_then(|link| text.get(link.span().end..)).unwrap_or(rest)
    }

    fn quote(&mut self, slashes: usize, rest: &str) {
        let text = &mut self.stripped.text;
        let may_open = text.is_empty() || text.ends_with(|c: char| c.is_whitespace() || "=:,([{".contains(c));
        let must_open = may_open && rest.starts_with(char::is_alphanumeric);
        let partner = self.open.iter().rposition(|(_, depth)| *depth <= slashes);
        match partner.and_then(|level| Some((level, *self.open.get(level)?))) {
            Some((level, (start, depth))) if depth == slashes && !must_open => {
                self.stripped.strings.push(start..text.len());
                self.open.truncate(level);
            }
            _ if may_open => {
                self.open.drain(..self.open.len().saturating_sub(DEEPEST));
                self.open.push((text.len() + 1, slashes));
            }
            _ => {}
        }
        text.push('"');
    }
}

/// The character that so many hexadecimal digits name, and what follows them.
fn coded(text: &str, digits: usize) -> Option<(char, &str)> {
    let (code, rest) = text.split_at_checked(digits)?;
    Some((char::from_u32(u32::from_str_radix(code, 16).ok()?)?, rest))
}
