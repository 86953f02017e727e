//! What is wrong with a policy, and where.

/// A stretch of one of a policy's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    /// An index into [`Policy::files`](crate::Policy::files); 0 is the policy's own text.
    pub file: usize,
    /// The first byte.
    pub start: usize,
    /// The byte after the last.
    pub end: usize,
}

/// What kind of thing is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `apparmor_parser` refuses the policy.
    Invalid,
    /// The policy goes past one of the [limits](crate::limits).
    PastLimit,
    /// A `[^m]` leaves out more than one name.
    NegatedClass,
    /// Deny rules take away what an allow rule grants.
    DeadAllow,
    /// Something else compiles, but does not mean what it seems to.
    Misleading,
    /// The search for warnings was given up.
    Unfinished,
}

/// One finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// What kind of thing is wrong.
    pub kind: Kind,
    /// Where the mistake is.
    pub span: Span,
    /// The cause.
    pub message: String,
    /// How to fix it, as a clause.
    pub help: Option<String>,
}

impl Problem {
    /// Whether it makes the policy invalid.
    pub fn is_error(&self) -> bool {
        matches!(self.kind, Kind::Invalid | Kind::PastLimit)
    }

    pub(crate) fn error(span: Span, message: impl Into<String>) -> Problem {
        Problem { kind: Kind::Invalid, span, message: message.into(), help: None }
    }

    pub(crate) fn warning(kind: Kind, span: Span, message: impl Into<String>) -> Problem {
        Problem { kind, ..Problem::error(span, message) }
    }

    pub(crate) fn past_limit(span: Span, what: &str, limit: usize, unit: &str) -> Problem {
        Problem { kind: Kind::PastLimit, ..Problem::error(span, format!("{what} past the limit of {limit} {unit}")) }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Problem {
        Problem { help: Some(help.into()), ..self }
    }

    /// `word` is none of the `known` names of a `kind` of thing.
    pub(crate) fn unknown(span: Span, kind: &str, word: &str, known: &[&str]) -> Problem {
        let problem = Problem::error(span, format!("{} is no {kind}", quote(word)));
        match nearest(word, known) {
            Some(name) => problem.help(format!("did you mean `{name}`?")),
            None if (1..=16).contains(&known.len()) => problem.help(format!("use one of: {}", known.join(", "))),
            None => problem,
        }
    }
}

/// The user's text in a message: on one line, and short.
pub(crate) fn quote(text: &str) -> String {
    let shown = &text[..text.floor_char_boundary(160)];
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    format!("`{}{}`", shown.chars().map(escape).collect::<String>(), if shown == text { "" } else { "…" })
}

pub(crate) fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let word = word[..word.floor_char_boundary(40)].to_lowercase();
    let bare = word.strip_prefix("cap_").or(word.strip_prefix("sig")).unwrap_or(&word);
    let scored = known.iter().filter(|name| name.len() <= 40).map(|name| {
        let lower = name.to_lowercase();
        (distance(&word, &lower).min(distance(bare, &lower)), *name)
    });
    scored.min().filter(|(edits, name)| *edits <= (name.len() / 4).min(2)).map(|(_, name)| name)
}

fn distance(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for x in a.bytes() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (at, y) in b.bytes().enumerate() {
            let best = (diagonal + usize::from(x != y)).min(row[at] + 1).min(row[at + 1] + 1);
            diagonal = std::mem::replace(&mut row[at + 1], best);
        }
    }
    row[b.len()]
}
