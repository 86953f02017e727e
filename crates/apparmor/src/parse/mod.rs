//! Parses the text of a policy, in the grammar of `apparmor_parser` (apparmor.d(5)).

mod block;
mod conditions;
mod file;
mod flags;
mod ipc;
mod mount;
mod names;
mod preamble;
mod rlimit;
mod scan;
mod sources;
mod system;

use std::collections::HashSet;
use std::path::PathBuf;

pub use names::CAPABILITIES;
use scan::{Cursor, Kind};
pub(crate) use scan::{Word, name_length};

use crate::access::{Callers, Mode};
use crate::limits::{self, Budget};
use crate::problem::quote;
use crate::variables::Declarations;
use crate::{Options, Problem, SourceFile, Span};

/// A policy as it is written.
#[derive(Default)]
pub(crate) struct Parsed {
    pub files: Vec<SourceFile>,
    pub variables: Declarations,
    pub aliases: Vec<(String, String)>,
    pub profiles: Vec<WrittenProfile>,
    pub skipped_includes: Vec<Span>,
    pub problems: Vec<Problem>,
}

pub(crate) struct WrittenProfile {
    pub name: Word,
    pub attachment: Option<Word>,
    pub is_hat: bool,
    pub permissive_flag: Option<String>,
    pub body: Body,
}

#[derive(Default)]
pub(crate) struct Body {
    pub file_rules: Vec<FileRule>,
    /// The patterns of all other rules.
    pub patterns: Vec<(Word, Compiled)>,
    pub children: Vec<WrittenProfile>,
    pub change_profile: Option<Span>,
}

/// Whether every `apparmor_parser` compiles a pattern, or only one whose kernel mediates that kind of rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Compiled {
    Always,
    WhereMediated,
}

pub(crate) struct FileRule {
    pub span: Span,
    pub qualifiers: Qualifiers,
    pub path: Word,
    pub mode: Mode,
    pub link_target: Option<Word>,
    pub exec_target: Option<Word>,
}

/// A rule's qualifiers, such as `audit`, `deny` and `owner`.
#[derive(Clone, Copy)]
pub(crate) struct Qualifiers {
    pub deny: bool,
    pub callers: Callers,
    pub priority: i32,
}

/// An error that the parser cannot recover from ends the parse. Any other is recorded in `out`.
type Parse<T = ()> = Result<T, Problem>;

struct Parser<'a> {
    options: &'a Options,
    cursor: Cursor,
    /// The including files, to be resumed when the current one ends, the innermost last.
    suspended: Vec<Cursor>,
    /// What the current profile has included; a second time has no effect.
    included: HashSet<PathBuf>,
    text_budget: Budget,
    depth: usize,
    apparmor_4: bool,
    out: Parsed,
}

pub(crate) fn parse(file: SourceFile, options: &Options) -> Parsed {
    let length = file.text.len();
    let mut parser = Parser {
        options,
        cursor: Cursor::new(0, file.text.clone()),
        suspended: Vec::new(),
        included: HashSet::new(),
        text_budget: Budget(limits::TEXT_BYTES),
        depth: 0,
        apparmor_4: options.apparmor_4,
        out: Parsed { files: vec![file], ..Parsed::default() },
    };
    let ended = parser.count_text(length, Span::default()).and_then(|()| parser.policy());
    parser.out.problems.extend(ended.err());
    parser.out
}

impl Parser<'_> {
    fn policy(&mut self) -> Parse {
        self.preamble()?;
        while self.next_statement()? {
            let profile = self.top_profile()?;
            self.out.profiles.push(profile);
        }
        Ok(())
    }

    fn note(&mut self, problem: Problem) {
        // Warnings are dropped past the limit, but an error is always recorded, since it decides whether the policy is
        // valid.
        let crowded = self.out.problems.len() >= 10 * limits::PROBLEMS;
        if !crowded || self.out.problems.last().is_some_and(|last| problem.is_error() && !last.is_error()) {
            self.out.problems.push(problem);
        }
    }

    fn refuse(&mut self, span: Span, message: impl Into<String>) {
        self.note(Problem::error(span, message));
    }

    /// Reports `word` unless it is one of the `known` names of a `kind`, such as a capability.
    fn require_known(&mut self, word: &Word, kind: &str, known: &[&str]) {
        if !known.contains(&word.text.as_str()) && self.out.problems.len() <= 10 * limits::PROBLEMS {
            self.note(Problem::unknown(word.span, kind, &word.text, known));
        }
    }

    fn needs_apparmor_4(&mut self, span: Span, what: &str) {
        if !self.apparmor_4 {
            let problem = Problem::error(span, format!("{what} needs AppArmor 4; apparmor_parser 3 refuses it"));
            self.note(problem.help("if every node has AppArmor 4, say so before the profile: abi <abi/4.0>,"));
        }
    }

    /// The error for finding the next token where `expected` should be.
    fn unexpected(&self, expected: &str) -> Problem {
        let rest = self.cursor.rest();
        let length = rest.find([' ', '\t', '\r', '\n', ',']).unwrap_or(rest.len()).max(rest.ceil_char_boundary(1));
        let (span, found) = match &rest[..length] {
            "" => (self.cursor.last_character(), "the end of the file".to_owned()),
            found => (self.cursor.ahead(length), quote(found)),
        };
        let problem = Problem::error(span, format!("expected {expected}, found {found}"));
        match rest.chars().next() {
            Some('#') if !rest.contains('\n') => problem.help("a comment needs a line break after it"),
            Some('#') => problem.help("a comment cannot stand inside this kind of rule"),
            Some('~') => problem.help("a home folder is written @{HOME}"),
            Some('$') => problem.help("a variable is written @{NAME}"),
            Some('"') => problem.help("quotes go around a whole path, in pairs"),
            Some('\u{feff}') => problem.help("save the file without a byte order mark"),
            _ => problem,
        }
    }

    /// Takes the next token, which `length` measures and which must be there.
    fn require(&mut self, length: impl Fn(&str) -> usize, expected: &str) -> Parse<Word> {
        self.cursor.take_with(length).ok_or_else(|| self.unexpected(expected))
    }

    fn require_kind(&mut self, kinds: &[Kind], expected: &str) -> Parse<Word> {
        self.cursor.take_kind(kinds).ok_or_else(|| self.unexpected(expected))
    }

    fn require_symbol(&mut self, symbol: &str) -> Parse {
        if self.cursor.eat(symbol) { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    /// Takes the comma that ends a rule. If it is missing at the end of a line, the error points at that line.
    fn end_rule(&mut self) -> Parse {
        self.cursor.skip_space();
        if self.cursor.eat(",") {
            return Ok(());
        }
        if !self.cursor.is_on_new_line() && !self.cursor.rest().starts_with(['#', '}']) {
            return Err(self.unexpected("the comma that ends the rule"));
        }
        self.note(missing_comma(self.cursor.last_character()));
        Ok(())
    }

    /// The word after `->`, if there is an arrow.
    fn arrow_target(&mut self) -> Parse<Option<Word>> {
        if !self.cursor.eat("->") {
            return Ok(None);
        }
        self.cursor.skip_space();
        self.require(scan::word_length, "a target after `->`").map(Some)
    }
}

fn missing_comma(span: Span) -> Problem {
    Problem::error(span, "this rule does not end with a comma")
}
