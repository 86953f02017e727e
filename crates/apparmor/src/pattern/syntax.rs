//! From a glob's text to its automaton.

use super::{ByteSet, Pattern, Piece, Step};
use crate::limits;

/// Why a glob does not compile.
#[derive(Debug)]
pub(crate) struct SyntaxError {
    /// The byte of the glob at which the mistake is.
    pub offset: usize,
    pub message: String,
}

fn fail<T>(offset: usize, message: impl Into<String>) -> Result<T, SyntaxError> {
    Err(SyntaxError { offset, message: message.into() })
}

/// The glob that matches `text` alone, and can stand unquoted in a rule.
pub(crate) fn escape(text: impl AsRef<[u8]>) -> String {
    let escape = |byte: &u8| match byte {
        b'*' | b'?' | b'[' | b']' | b'{' | b'}' | b'\\' | b',' | b'^' => format!("\\{}", char::from(*byte)),
        b'!' | b'"' | ..=b' ' | 0x7f.. => format!("\\x{byte:02x}"),
        _ => char::from(*byte).to_string(),
    };
    text.as_ref().iter().map(escape).collect()
}

/// An alternation that is not closed yet.
struct Group {
    offset: usize,
    /// The state before the current alternative, which becomes a fork if another follows.
    head: usize,
    /// The states that end the earlier alternatives.
    exits: Vec<usize>,
}

struct Compiler<'a> {
    text: &'a [u8],
    at: usize,
    groups: Vec<Group>,
    after_slash: bool,
    pattern: Pattern,
}

impl Pattern {
    pub fn new(glob: &str) -> Result<Pattern, SyntaxError> {
        let pattern = Pattern { steps: Vec::with_capacity(glob.len()), ..Pattern::default() };
        let mut compiler = Compiler { text: glob.as_bytes(), at: 0, groups: Vec::new(), after_slash: false, pattern };
        while let Some(byte) = compiler.next() {
            compiler.step(byte)?;
        }
        if let Some(group) = compiler.groups.last() {
            return fail(group.offset, "this `{` is never closed");
        }
        let mut pattern = compiler.pattern;
        let literal = |step: &Step| if let Step::Byte(byte) = step { Some(*byte) } else { None };
        pattern.prefix = pattern.steps.iter().map_while(literal).collect();
        Ok(pattern)
    }
}

impl Compiler<'_> {
    fn rest(&self) -> &[u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn next(&mut self) -> Option<u8> {
        let byte = *self.rest().first()?;
        self.at += 1;
        Some(byte)
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.rest().first() == Some(&byte) && self.next().is_some()
    }

    fn step(&mut self, byte: u8) -> Result<(), SyntaxError> {
        let (offset, after_slash) = (self.at - 1, std::mem::take(&mut self.after_slash));
        match byte {
            b'*' => self.star(after_slash),
            b'?' => self.pattern.push(Piece::One(ByteSet::NAME)),
            b'[' => self.class(offset)?,
            b']' => return fail(offset, "this `]` closes no `[`"),
            b'{' => self.open_group(offset)?,
            b',' if !self.groups.is_empty() => self.next_alternative(),
            b'}' => self.close_group(offset)?,
            // Slashes in a row count as one, except for exactly two at the start.
            b'/' if after_slash && (offset > 1 || self.rest().starts_with(b"/")) => self.after_slash = true,
            _ => {
                let byte = if byte == b'\\' { self.escaped()? } else { byte };
                self.pattern.steps.push(Step::Byte(byte));
                self.after_slash = byte == b'/';
            }
        }
        Ok(())
    }

    fn star(&mut self, after_slash: bool) {
        // Stars that make up a whole part of the path match at least one byte: `/a/*` is not `/a/`.
        if after_slash && self.rest().iter().find(|byte| **byte != b'*').is_none_or(|byte| *byte == b'/') {
            self.pattern.push(Piece::One(ByteSet::NAME));
        }
        let set = if self.eat(b'*') { ByteSet::PATH } else { ByteSet::NAME };
        while self.eat(b'*') {}
        self.pattern.push(Piece::Many(set));
    }

    /// The byte that the text after a backslash stands for.
    fn escaped(&mut self) -> Result<u8, SyntaxError> {
        if let Some(byte) = self.number(8, 3) {
            return Ok(byte);
        }
        Ok(match self.next() {
            None => return fail(self.at - 1, "this `\\` has nothing to escape"),
            Some(b'x') => self.number(16, 2).unwrap_or(b'x'),
            Some(b'd') => self.number(10, 3).unwrap_or(b'd'),
            Some(b'a') => 0x07,
            Some(b'e') => 0x1b,
            Some(b'f') => 0x0c,
            Some(b'n') => b'\n',
            Some(b'r') => b'\r',
            Some(b't') => b'\t',
            Some(byte) => byte,
        })
    }

    fn number(&mut self, radix: u32, digits: usize) -> Option<u8> {
        let mut value = None;
        for _ in 0..digits {
            let digit = self.rest().first().and_then(|byte| char::from(*byte).to_digit(radix));
            let longer = digit.and_then(|digit| u8::try_from(u32::from(value.unwrap_or(0)) * radix + digit).ok());
            if longer.is_none() {
                break;
            }
            (value, self.at) = (longer, self.at + 1);
        }
        value
    }

    /// The members of a class up to its `]`, each with whether it is escaped.
    fn class_members(&mut self, offset: usize) -> Result<Vec<(u8, bool)>, SyntaxError> {
        let mut members = Vec::new();
        loop {
            match self.next() {
                None => return fail(offset, "this `[` is never closed"),
                Some(b']') => return Ok(members),
                Some(b'\\') => members.push((self.escaped()?, true)),
                Some(byte) => members.push((byte, false)),
            }
        }
    }

    fn class(&mut self, offset: usize) -> Result<(), SyntaxError> {
        let negated = self.eat(b'^');
        let mut members = self.class_members(offset)?;
        // The `]` of an empty class counts as a member, so the class goes on.
        let runs_on = members.is_empty() && matches!(self.rest(), [b'*' | b'?', ..]);
        if runs_on {
            members.extend([(b']', true), (self.next().unwrap_or_default(), false)]);
        }
        // `apparmor_parser` expands `*` and `?` even inside a class, to a class of their own, whose `]` then closes
        // this one.
        let wildcard = members.iter().position(|member| matches!(member, (b'*' | b'?', false)));
        let garbled = members.split_off(wildcard.unwrap_or(members.len()));
        let mut members: Vec<u8> = members.into_iter().map(|(byte, _)| byte).collect();
        members.extend(wildcard.map_or(&b""[..], |_| b"[^/\0"));
        let set = class_set(&members).or_else(|message| fail(offset, message))?;
        self.pattern.negated.extend(negated.then_some(self.pattern.len()));
        let set = if negated { set.inverse() } else { set };
        self.pattern.push(if garbled.first() == Some(&(b'*', false)) { Piece::Many(set) } else { Piece::One(set) });
        if let Some(tail) = garbled.get(1..) {
            self.pattern
                .steps
                .extend(tail.iter().map(|(byte, _)| *byte).chain((!runs_on).then_some(b']')).map(Step::Byte));
            self.pattern.has_garbled_class = true;
        }
        Ok(())
    }

    fn open_group(&mut self, offset: usize) -> Result<(), SyntaxError> {
        if self.groups.len() == limits::ALTERNATION_DEPTH {
            return fail(offset, format!("alternations nest past the limit of {} levels", limits::ALTERNATION_DEPTH));
        }
        let head = self.pass_on();
        self.groups.push(Group { offset, head, exits: Vec::new() });
        Ok(())
    }

    /// Adds a state that only leads to the next, to be redirected later.
    fn pass_on(&mut self) -> usize {
        let state = self.pattern.len();
        self.pattern.steps.push(Step::Jump(state as u32 + 1));
        state
    }

    fn next_alternative(&mut self) {
        let (exit, head) = (self.pass_on(), self.pass_on());
        if let Some(group) = self.groups.last_mut() {
            self.pattern.steps[std::mem::replace(&mut group.head, head)] = Step::Fork(head as u32);
            group.exits.push(exit);
        }
    }

    fn close_group(&mut self, offset: usize) -> Result<(), SyntaxError> {
        let Some(group) = self.groups.pop() else { return fail(offset, "this `}` closes no `{`") };
        if group.exits.is_empty() {
            return fail(group.offset, "an alternation needs at least two choices, as in `{a,b}` or `{a,}`");
        }
        let end = Step::Jump(self.pattern.len() as u32);
        group.exits.into_iter().for_each(|exit| self.pattern.steps[exit] = end);
        Ok(())
    }
}

fn class_set(members: &[u8]) -> Result<ByteSet, &'static str> {
    if members.is_empty() {
        return Err("this class is empty");
    }
    let (mut set, mut rest) = (ByteSet::default(), members);
    loop {
        let (low, high, after) = match rest {
            [] => return Ok(set),
            [b'-', ..] if rest.len() < members.len() => return Err(STRAY_DASH),
            [_, b'-'] | [_, b'-', b'-', ..] => return Err(STRAY_DASH),
            [low, b'-', high, after @ ..] => (*low, *high, after),
            [only, after @ ..] => (*only, *only, after),
        };
        (set, rest) = (set.or(ByteSet::of(low.min(high)..=low.max(high))), after);
    }
}

const STRAY_DASH: &str = "a `-` in a class stands first, or between the two ends of a range";
