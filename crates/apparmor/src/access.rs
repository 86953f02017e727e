//! File permissions, and whether they apply to the file's owner or to anyone.

use std::fmt;

/// One thing that a task does to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Access {
    Read,
    Write,
    Append,
    Lock,
    /// Making a hard link with this name.
    Link,
    /// Mapping as executable code.
    Map,
    Execute,
}

impl Access {
    /// Every access.
    pub const ALL: [Access; 7] =
        [Access::Read, Access::Write, Access::Append, Access::Lock, Access::Link, Access::Map, Access::Execute];

    /// Its letter in a rule.
    pub fn letter(self) -> char {
        b"rwaklmx"[self as usize].into()
    }

    /// Its name as a verb.
    pub fn name(self) -> &'static str {
        ["read", "write", "append", "lock", "link", "map", "execute"][self as usize]
    }

    /// The access with this letter.
    pub fn from_letter(letter: char) -> Option<Access> {
        Access::ALL.into_iter().find(|access| access.letter() == letter)
    }
}

/// Whether the task owns the file, which `owner` rules ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Caller {
    Owner,
    Other,
}

/// The callers to whom a rule applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Callers(u8);

impl Callers {
    pub const ALL: Callers = Callers(0b11);

    pub fn only(caller: Caller) -> Callers {
        Callers(1 << caller as u8)
    }

    pub fn and(self, other: Callers) -> Callers {
        Callers(self.0 & other.0)
    }

    pub fn covers(self, other: Callers) -> bool {
        self.and(other) == other
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// A set of accesses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Accesses(u8);

impl Accesses {
    pub fn has(self, access: Access) -> bool {
        self.0 & 1 << access as u8 != 0
    }

    pub fn add(&mut self, access: Access) {
        self.0 |= 1 << access as u8;
    }

    pub fn iter(self) -> impl Iterator<Item = Access> {
        Access::ALL.into_iter().filter(move |access| self.has(*access))
    }
}

impl FromIterator<Access> for Accesses {
    fn from_iter<I: IntoIterator<Item = Access>>(accesses: I) -> Accesses {
        Accesses(accesses.into_iter().fold(0, |bits, access| bits | 1 << access as u8))
    }
}

impl fmt::Display for Accesses {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let implied = |access: &Access| *access == Access::Append && self.has(Access::Write);
        formatter.write_str(&self.iter().filter(|access| !implied(access)).map(Access::letter).collect::<String>())
    }
}

/// An exec transition, such as `ix` or `Px`: the profile under which an executed program runs. Rules that match one
/// path must agree on it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Transition {
    pub target: Target,
    /// The current profile applies, at once or when the target is not loaded.
    pub inherits: bool,
    /// No profile applies when the target is not loaded.
    pub falls_to_unconfined: bool,
    pub keeps_environment: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Target {
    #[default]
    Unset,
    Unconfined,
    Profile,
    Child,
    Named(String),
}

/// The letters of a file rule.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mode {
    pub accesses: Accesses,
    pub transition: Option<Transition>,
}

impl Mode {
    /// The length of the letters at the start of `text` that are spelt like a mode.
    pub fn spelling(text: &str) -> usize {
        let mut length = 0;
        while let Some(unit) = unit_length(&text.as_bytes()[length..]) {
            length += unit;
        }
        length
    }

    pub fn parse(mut letters: &str) -> Result<Mode, &'static str> {
        let (mut mode, mut appends) = (Mode::default(), false);
        while let Some((unit, rest)) = unit_length(letters.as_bytes()).map(|length| letters.split_at(length)) {
            letters = rest;
            match unit.as_bytes() {
                [b'a' | b'A'] if mode.accesses.has(Access::Write) => return Err(WRITE_AND_APPEND),
                [b'w' | b'W'] if appends => return Err(WRITE_AND_APPEND),
                [b'a' | b'A'] => appends = true,
                [letter] => Access::from_letter(letter.to_ascii_lowercase().into()).into_iter().for_each(|access| {
                    mode.accesses.add(access);
                }),
                qualified => mode.execute(transition(qualified))?,
            }
        }
        if appends || mode.accesses.has(Access::Write) {
            mode.accesses.add(Access::Append);
        }
        Ok(mode)
    }

    fn execute(&mut self, transition: Transition) -> Result<(), &'static str> {
        let conflicts = match &self.transition {
            Some(earlier) => *earlier != transition,
            None => self.accesses.has(Access::Execute) && transition.target != Target::Unset,
        };
        if conflicts {
            return Err("a rule takes one way to execute, such as `ix` or `px`, and this has two");
        }
        self.accesses.add(Access::Execute);
        self.transition = Some(transition);
        Ok(())
    }
}

const WRITE_AND_APPEND: &str = "`w` and `a` exclude each other; `w` alone also covers appending";

/// The length of one letter, or of an `x` with its qualifiers.
fn unit_length(text: &[u8]) -> Option<usize> {
    if b"rRwWalLmMkxX".contains(text.first()?) {
        return Some(1);
    }
    let is = |at: usize, letters: &[u8]| usize::from(text.get(at).is_some_and(|byte| letters.contains(byte)));
    let target = is(0, b"pPcC");
    let qualifiers = target + is(target, b"iIuU");
    (is(qualifiers, b"xX") == 1).then_some(qualifiers + 1)
}

fn transition(unit: &[u8]) -> Transition {
    let (first, lower) = (unit.first().copied().unwrap_or_default(), unit.to_ascii_lowercase());
    let target = match first.to_ascii_lowercase() {
        b'u' => Target::Unconfined,
        b'p' => Target::Profile,
        b'c' => Target::Child,
        _ => Target::Unset,
    };
    Transition {
        keeps_environment: first.is_ascii_lowercase() && target != Target::Unset,
        inherits: lower.contains(&b'i'),
        falls_to_unconfined: lower.get(1) == Some(&b'u'),
        target,
    }
}
