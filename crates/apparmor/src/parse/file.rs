//! File and link rules.

use super::scan::Kind;
use super::{FileRule, Parse, Parser, Qualifiers, Word};
use crate::access::{Accesses, Mode, Transition};
use crate::problem::{nearest, quote};
use crate::{Access, Problem, Span};

pub(super) const BARE_EXECUTE: &str = "`x` needs a way to execute, such as `ix` to stay in this profile";
const LETTERS: &str = "permissions are r, w, a, k, l, m and a way to execute such as ix, written together";
const PATH: &[Kind] = &[Kind::Id, Kind::Variable];

impl Parser<'_> {
    /// A file rule, unless it has a mistake that leaves it without a meaning.
    pub(super) fn file_rule(&mut self, start: Span, qualifiers: Qualifiers) -> Parse<Option<FileRule>> {
        let (path, mode) = (Word::default(), Mode::default());
        let mut rule = FileRule { span: start, qualifiers, path, mode, link_target: None, exec_target: None };
        if self.cursor.eat_keyword("link") {
            self.link(&mut rule)?;
        } else if self.everything_keyword() {
            rule.path = Word { text: "/{**,}".to_owned(), span: self.cursor.since(start) };
            let inherit = Transition { inherits: true, ..Transition::default() };
            rule.mode = Mode { accesses: Accesses::from_iter(Access::ALL), transition: Some(inherit) };
            if qualifiers.deny {
                let problem = Problem::error(rule.path.span, "`file` alone includes `ix`, which `deny` cannot take");
                self.note(problem.help("write: deny /{,**} rwklmx,"));
            }
        } else if !self.path_and_mode(&mut rule)? {
            return Ok(None);
        }
        self.cursor.skip_comments();
        self.end_rule()?;
        rule.span = self.cursor.since(start);
        Ok(Some(rule))
    }

    /// Takes `file` or `all`, and says whether that is the whole rule.
    fn everything_keyword(&mut self) -> bool {
        if self.cursor.rest().starts_with("all,") {
            let keyword = self.cursor.take(3);
            self.needs_apparmor_4(keyword.span, "`all`");
            return true;
        }
        let before = self.cursor.eat_keyword("file").then(|| self.cursor.clone());
        let Some(mut ahead) = before else { return false };
        match ahead.peek() {
            (Kind::Id | Kind::Variable | Kind::Mode, _) | (Kind::Keyword, "safe" | "unsafe") => false,
            (_, next) => next == "," || ahead.is_on_new_line(),
        }
    }

    fn link(&mut self, rule: &mut FileRule) -> Parse {
        self.cursor.eat_keyword("subset");
        rule.path = self.require_kind(PATH, "the link's path")?;
        rule.mode.accesses.add(Access::Link);
        self.cursor.skip_comments();
        rule.link_target = Some(self.arrow_target()?.ok_or_else(|| self.unexpected("`->` and the link's target"))?);
        Ok(())
    }

    /// Path and letters in either order, and a target. False if the line ends before the letters.
    fn path_and_mode(&mut self, rule: &mut FileRule) -> Parse<bool> {
        let keeps_environment = match self.cursor.peek() {
            (Kind::Keyword, word @ ("safe" | "unsafe")) => Some(word == "unsafe"),
            _ => None,
        };
        let safety = keeps_environment.and_then(|_| self.cursor.take_kind(&[Kind::Keyword]));
        let leading = self.cursor.take_kind(&[Kind::Mode]);
        let subset = leading.is_some() && self.cursor.eat_keyword("subset");
        rule.path = self.require_kind(PATH, if leading.is_some() { "a path" } else { "a rule" })?;
        let Some(letters) = leading.clone().or_else(|| self.cursor.take_kind(&[Kind::Mode])) else {
            return self.missing_letters(&rule.path).map(|()| false);
        };
        rule.mode = Mode::parse(&letters.text).map_err(|why| Problem::error(letters.span, why))?;
        self.cursor.skip_comments();
        let target = self.arrow_target()?;
        let (links, executes) = (rule.mode.accesses.has(Access::Link), rule.mode.accesses.has(Access::Execute));
        *(if leading.is_some() && links { &mut rule.link_target } else { &mut rule.exec_target }) = target;
        if subset && rule.mode.accesses != Accesses::from_iter([Access::Link]) {
            self.refuse(letters.span, "`subset` goes with `l` alone");
        }
        if let Some(safety) = safety.filter(|_| !executes) {
            self.refuse(safety.span, format!("`{}` is for rules that execute", safety.text));
        }
        match (&mut rule.mode.transition, keeps_environment) {
            (Some(transition), Some(keeps)) => transition.keeps_environment = keeps,
            (none, Some(true)) => *none = Some(Transition { keeps_environment: true, ..Transition::default() }),
            _ => {}
        }
        if let Some(fault) = mode_fault(rule) {
            self.refuse(letters.span, fault);
        }
        Ok(true)
    }

    fn missing_letters(&mut self, path: &Word) -> Parse {
        #[rustfmt::skip]
        const STARTS: &[&str] = &[
            "allow", "audit", "capability", "change_profile", "dbus", "deny", "file", "include", "link", "mount",
            "network", "owner", "pivot_root", "profile", "ptrace", "remount", "signal", "umount", "unix",
        ];
        if path.text.starts_with(|c: char| c.is_ascii_alphabetic()) {
            let problem = Problem::error(path.span, format!("no rule starts with {}", quote(&path.text)));
            return Err(problem.help(match nearest(&path.text, STARTS) {
                Some(keyword) => format!("did you mean `{keyword}`?"),
                None => "a path starts with `/` or a variable, and a comment with `#`".to_owned(),
            }));
        }
        if self.cursor.rest().starts_with(['=', '+']) {
            return Err(Problem::error(path.span, "variables are declared before the first profile, not inside one"));
        }
        if self.cursor.rest().starts_with('{') {
            return Err(Problem::error(path.span, "a profile inside another starts with `profile`, a hat with `^`"));
        }
        let at_line_end = self.cursor.is_on_new_line();
        if !at_line_end && !self.cursor.eat(",") {
            return Err(self.unexpected("permissions").help(LETTERS));
        }
        let lacks = if at_line_end { "no permissions and no comma" } else { "no permissions" };
        self.note(Problem::error(path.span, format!("this rule has {lacks}")).help("end it with, for instance, ` w,`"));
        Ok(())
    }
}

fn mode_fault(rule: &FileRule) -> Option<&'static str> {
    let executes = rule.mode.accesses.has(Access::Execute);
    match (&rule.mode.transition, &rule.link_target) {
        (_, Some(_)) if executes => Some("after `l` and `x` together, `->` could name a file or a profile"),
        (_, Some(target)) if target.text.starts_with(':') => Some("a link's target is a file, not a profile"),
        (Some(_), _) if rule.qualifiers.deny => Some("`deny` takes a plain `x`, without a way to execute"),
        (None, _) if executes && !rule.qualifiers.deny && rule.exec_target.is_none() => Some(BARE_EXECUTE),
        _ => None,
    }
}
