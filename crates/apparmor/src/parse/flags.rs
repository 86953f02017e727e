//! A profile's `flags=(…)`.

use super::scan::Kind;
use super::{Parse, Parser, Word};
use crate::Problem;

const MODES: &[&str] = &["enforce", "complain", "kill", "unconfined", "default_allow", "prompt"];

/// The flags of one row exclude each other.
const CHOICES: &[&[&str]] = &[
    MODES,
    &["audit"],
    &["chroot_relative", "namespace_relative"],
    &["mediate_deleted", "delegate_deleted"],
    &["attach_disconnected", "no_attach_disconnected"],
    &["chroot_attach", "chroot_no_attach"],
];

fn is_since_4(flag: &str) -> bool {
    match flag.split_once('=') {
        Some((name, _)) => {
            ["attach_disconnected.path", "attach_disconnected.ipc", "kill.signal", "error"].contains(&name)
        }
        None => ["default_allow", "prompt", "interruptible", "debug"].contains(&flag),
    }
}

impl Parser<'_> {
    /// Parses the flags, if there are any, and returns the one, such as `complain`, that allows what no rule mentions.
    pub(super) fn flags(&mut self) -> Parse<Option<String>> {
        if let Some(key) = self.cursor.take_kind(&[Kind::Key]) {
            self.require_known(&key, "part of a profile's head", &["flags"]);
            self.cursor.skip_blanks();
            self.require_symbol("=")?;
            self.cursor.skip_space();
            self.require_symbol("(")?;
        } else if !self.cursor.eat("(") {
            return Ok(None);
        }
        let opening = self.cursor.last_character();
        let flags = self.list()?;
        if flags.is_empty() {
            self.refuse(opening, "the list of flags is empty");
        }
        let known = CHOICES.concat();
        for flag in &flags {
            if is_since_4(&flag.text) {
                self.needs_apparmor_4(flag.span, "this flag");
            } else {
                self.require_known(flag, "profile flag", &known);
            }
        }
        for problem in CHOICES.iter().filter_map(|choice| conflict(&flags, choice)) {
            self.note(problem);
        }
        let is_permissive = |flag: &String| ["complain", "unconfined", "default_allow"].contains(&flag.as_str());
        Ok(flags.into_iter().map(|flag| flag.text).find(is_permissive))
    }
}

fn conflict(flags: &[Word], choice: &[&str]) -> Option<Problem> {
    let mut chosen = flags.iter().filter(|flag| choice.contains(&flag.text.as_str()));
    let first = chosen.next()?;
    let other = chosen.find(|flag| flag.text != first.text)?;
    Some(Problem::error(other.span, format!("the flags `{}` and `{}` exclude each other", first.text, other.text)))
}
