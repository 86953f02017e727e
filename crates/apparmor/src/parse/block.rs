//! Profiles, and the statements between their braces.

use super::scan::{self, Kind};
use super::{Body, Parse, Parser, Qualifiers, Word, WrittenProfile};
use crate::access::Callers;
use crate::problem::quote;
use crate::{Access, Caller, Problem, Span, limits};

impl Parser<'_> {
    pub(super) fn top_profile(&mut self) -> Parse<WrittenProfile> {
        if let Some(profile) = self.keyword_profile()? {
            return Ok(profile);
        }
        match self.cursor.peek() {
            (Kind::Id, name) if name.trim_start_matches('"').starts_with(['/', ':']) => {
                let name = self.require_kind(&[Kind::Id], "a name")?;
                self.profile(name, false)
            }
            (Kind::Variable | Kind::Boolean, _) | (Kind::Keyword, "abi" | "alias") => {
                Err(self.unexpected("a profile").help("variables, aliases and `abi` go before the first profile"))
            }
            (Kind::Keyword, _) => Err(self.unexpected("a profile").help("rules go between a profile's braces")),
            _ => Err(self.unexpected("a profile, as in `profile NAME {`")),
        }
    }

    /// A profile that starts with `profile`, `hat` or `^`, if one comes next.
    fn keyword_profile(&mut self) -> Parse<Option<WrittenProfile>> {
        let is_hat = match self.cursor.peek() {
            (Kind::Keyword, "profile") => false,
            (Kind::Keyword, "hat") | (Kind::Other, "^") => true,
            _ => return Ok(None),
        };
        if self.cursor.take_kind(&[Kind::Keyword]).is_some() {
            self.cursor.skip_blanks();
        } else {
            self.cursor.eat("^");
        }
        let name = self.require(scan::word_length, "the profile's name")?;
        self.profile(name, is_hat).map(Some)
    }

    fn profile(&mut self, name: Word, is_hat: bool) -> Parse<WrittenProfile> {
        if let Some(fault) = name_fault(&name.text) {
            self.refuse(name.span, fault);
        }
        if name.text.ends_with('{') && !name.is_quoted() {
            return Err(Problem::error(name.span, "a profile needs a name, and a blank between that and its `{`"));
        }
        let attachment = self.cursor.take_kind(&[Kind::Id, Kind::Variable]);
        if let Some(path) = attachment.as_ref().filter(|path| !starts_like_path(&path.text)) {
            let problem =
                Problem::error(path.span, format!("{} is no path to attach the profile to", quote(&path.text)));
            self.note(problem.help("a name with blanks needs quotes, and flags are written flags=(…)"));
        }
        self.cursor.skip_comments();
        if let Some((group, attributes)) = self.group()? {
            self.require_known(&group, "condition of a profile", &["xattrs"]);
            if is_hat && self.depth > 0 && !attributes.is_empty() {
                self.refuse(group.span, "a hat cannot attach by extended attributes");
            }
        }
        let permissive_flag = self.flags()?;
        let outer_includes = std::mem::take(&mut self.included);
        let body = self.block()?;
        self.included = outer_includes;
        Ok(WrittenProfile { name, attachment, is_hat, permissive_flag, body })
    }

    fn block(&mut self) -> Parse<Body> {
        self.cursor.skip_comments();
        let brace = self.cursor.ahead(1);
        self.require_symbol("{")?;
        if self.depth == limits::NESTING {
            return Err(Problem::past_limit(brace, "blocks nest", limits::NESTING, "levels"));
        }
        self.depth += 1;
        let mut body = Body::default();
        loop {
            if !self.next_statement()? {
                return Err(Problem::error(brace, "this `{` is never closed"));
            }
            if self.cursor.eat("}") {
                self.depth -= 1;
                return Ok(body);
            }
            self.statement(&mut body)?;
        }
    }

    fn statement(&mut self, body: &mut Body) -> Parse {
        if let Some(child) = self.keyword_profile()? {
            body.children.push(child);
            return Ok(());
        }
        match self.cursor.peek() {
            (Kind::Keyword, "abi") => self.abi(),
            (Kind::Keyword, "set") => self.rlimit(),
            (Kind::Keyword, "if") => self.conditional(body),
            _ => self.rule(body),
        }
    }

    fn conditional(&mut self, body: &mut Body) -> Parse {
        let mut chosen = None;
        loop {
            let is_last = !self.cursor.eat_keyword("if");
            let holds = is_last || self.condition()?;
            let branch = self.block()?;
            chosen = chosen.or(holds.then_some(branch));
            if is_last || !self.cursor.eat_keyword("else") {
                break;
            }
        }
        let chosen = chosen.unwrap_or_default();
        body.file_rules.extend(chosen.file_rules);
        body.patterns.extend(chosen.patterns);
        body.children.extend(chosen.children);
        body.change_profile = body.change_profile.or(chosen.change_profile);
        Ok(())
    }

    fn qualifiers(&mut self) -> Parse<Qualifiers> {
        let mut priority = 0;
        if self.cursor.peek() == (Kind::Key, "priority") {
            let condition = self.key_and_values()?;
            self.needs_apparmor_4(condition.key.span, "`priority`");
            let number = condition.values.first().and_then(|value| value.text.parse().ok());
            priority = (number.filter(|number| (-1000..=1000).contains(number)))
                .ok_or_else(|| Problem::error(condition.key.span, "a priority is a number from -1000 to 1000"))?;
        }
        self.cursor.eat_keyword("audit");
        let deny = !self.cursor.eat_keyword("allow") && self.cursor.eat_keyword("deny");
        let callers = if self.cursor.eat_keyword("owner") || self.cursor.eat_keyword("user") {
            Callers::only(Caller::Owner)
        } else if self.cursor.eat_keyword("other") {
            Callers::only(Caller::Other)
        } else {
            Callers::ALL
        };
        if let (Kind::Keyword, "audit" | "allow" | "deny" | "owner") = self.cursor.peek() {
            return Err(self.unexpected("a rule").help("the order is `audit`, then `allow` or `deny`, then `owner`"));
        }
        Ok(Qualifiers { deny, callers, priority })
    }

    fn rule(&mut self, body: &mut Body) -> Parse {
        let start = self.cursor.ahead(0);
        let qualifiers = self.qualifiers()?;
        let rule: fn(&mut Self, &Word, &mut Body) -> Parse = match self.cursor.peek() {
            (Kind::Keyword, "capability") => |parser, _, _| parser.capability(),
            (Kind::Keyword, "network") => |parser, _, _| parser.network(),
            (Kind::Keyword, "change_profile") => Self::change_profile,
            (Kind::Keyword, "mount" | "remount" | "umount" | "unmount") => Self::mount,
            (Kind::Keyword, "pivot_root") => |parser, _, body| parser.pivot_root(body),
            (Kind::Keyword, "signal" | "ptrace" | "dbus" | "unix") | (Kind::Id, "userns" | "mqueue" | "io_uring") => {
                Self::ipc
            }
            (Kind::Other, "{") => return self.qualified_block(start, qualifiers, body),
            _ => {
                body.file_rules.extend(self.file_rule(start, qualifiers)?);
                return Ok(());
            }
        };
        let keyword = self.require_kind(&[Kind::Keyword, Kind::Id], "a rule")?;
        if qualifiers.callers != Callers::ALL {
            self.refuse(self.cursor.since(start), format!("`owner` is for file rules, not for {}", keyword.text));
        }
        rule(self, &keyword, body)
    }

    /// `owner { … }` and its like, of which `apparmor_parser` keeps the file rules alone.
    fn qualified_block(&mut self, start: Span, qualifiers: Qualifiers, body: &mut Body) -> Parse {
        if qualifiers.deny {
            self.refuse(self.cursor.since(start), "`deny` cannot stand before a block; put it before each rule");
        }
        for mut rule in self.block()?.file_rules {
            if rule.mode.accesses.has(Access::Execute) && rule.mode.transition.is_none() && !rule.qualifiers.deny {
                self.refuse(rule.span, super::file::BARE_EXECUTE);
            }
            rule.qualifiers.callers = rule.qualifiers.callers.and(qualifiers.callers);
            body.file_rules.push(rule);
        }
        Ok(())
    }
}

pub(super) fn starts_like_path(text: &str) -> bool {
    text.starts_with('/') || text.starts_with("@{")
}

fn name_fault(name: &str) -> Option<&'static str> {
    match name.strip_prefix(':').map(|rest| rest.split_once(':')) {
        _ if name.starts_with('&') => Some("a profile's name cannot start with `&`"),
        None if name.is_empty() => Some("a profile's name cannot be empty"),
        Some(None | Some(("", _) | (_, "" | "//"))) => Some("a name in a namespace is written :NAMESPACE:NAME"),
        _ => None,
    }
}
