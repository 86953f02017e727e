//! What stands before the first profile: variables, aliases and the ABI.

use super::scan::{self, Kind};
use super::{Parse, Parser, Word};
use crate::Problem;
use crate::variables::{Declared, PROFILE_NAME};

impl Parser<'_> {
    pub(super) fn preamble(&mut self) -> Parse {
        while self.next_statement()? {
            if self.cursor.peek() == (Kind::Keyword, "abi") {
                self.abi()?;
            } else if self.cursor.eat_keyword("alias") || self.cursor.eat_keyword("rewrite") {
                self.alias()?;
            } else if let Some(variable) = self.cursor.take_kind(&[Kind::Variable, Kind::Boolean]) {
                self.assignment(&variable)?;
            } else {
                break;
            }
        }
        Ok(())
    }

    fn alias(&mut self) -> Parse {
        let from = self.require_kind(&[Kind::Id], "a path")?;
        self.cursor.skip_comments();
        let to = self.arrow_target()?.ok_or_else(|| self.unexpected("`->`"))?;
        self.out.aliases.push((from.text, to.text));
        self.cursor.skip_comments();
        self.end_rule()
    }

    fn assignment(&mut self, variable: &Word) -> Parse {
        let is_set = variable.text.starts_with('@');
        let extends = is_set && self.cursor.eat_symbol("+=");
        if !extends {
            self.cursor.skip_comments();
            self.require_symbol("=")?;
        }
        let values = self.assigned_values(variable)?;
        let declared = match values.as_slice() {
            _ if is_set => Declared::Values(values),
            [value] if value.eq_ignore_ascii_case("true") => Declared::Boolean(true),
            [value] if value.eq_ignore_ascii_case("false") => Declared::Boolean(false),
            _ => return Err(Problem::error(variable.span, "a boolean is true or false; a set is written @{NAME}")),
        };
        self.declare(variable, declared, extends);
        Ok(())
    }

    fn declare(&mut self, variable: &Word, declared: Declared, extends: bool) {
        let (name, written) = (variable_name(variable), &variable.text);
        let may_be_declared = !self.out.skipped_includes.is_empty();
        match (self.out.variables.get_mut(name), declared) {
            (Some(Declared::Values(values)), Declared::Values(more)) if extends => values.extend(more),
            (Some(_), _) => self.refuse(variable.span, format!("{written} is declared twice; `+=` adds to a set")),
            (None, _) if name == PROFILE_NAME => self.refuse(variable.span, "@{profile_name} is built in"),
            (None, declared) => {
                self.out.variables.insert(name.to_owned(), declared);
                if extends && !may_be_declared {
                    self.refuse(variable.span, format!("`+=` adds to {written} before `=` has declared it"));
                }
            }
        }
    }

    fn assigned_values(&mut self, variable: &Word) -> Parse<Vec<String>> {
        let mut values = Vec::new();
        loop {
            self.cursor.skip_blanks();
            if self.cursor.eat("\\\n") {
                continue;
            }
            if self.cursor.rest().is_empty() || self.cursor.eat("\n") || self.cursor.eat("\r\n") {
                break;
            }
            if scan::word_length(self.cursor.rest()) == 0 && self.cursor.eat(",") {
                self.refuse(self.cursor.last_character(), "a variable's values take no comma; blanks part them");
                continue;
            }
            let value = self.require(scan::word_length, "a value")?;
            if value.text.starts_with('#') && !value.is_quoted() {
                let message = format!("this is no comment: its words become values of {}", variable.text);
                self.note(Problem::warning(crate::Kind::Misleading, value.span, message).help("give it its own line"));
            }
            values.push(value.text);
        }
        if values.is_empty() {
            self.refuse(variable.span, format!("{} has no value; an empty one is written \"\"", variable.text));
            values.push(String::new());
        }
        Ok(values)
    }

    /// The value of what follows `if`.
    pub(super) fn condition(&mut self) -> Parse<bool> {
        let mut negated = false;
        while self.cursor.eat_keyword("not") {
            negated = !negated;
        }
        let asks_if_defined = self.cursor.eat_keyword("defined");
        let kinds: &[Kind] = if asks_if_defined { &[Kind::Boolean, Kind::Variable] } else { &[Kind::Boolean] };
        let variable = self.require_kind(kinds, "a boolean such as $NAME, or `defined`")?;
        let holds = match (self.out.variables.get(variable_name(&variable)), variable.text.starts_with('@')) {
            (Some(Declared::Boolean(value)), false) => *value || asks_if_defined,
            (Some(Declared::Values(_)), true) => true,
            _ if asks_if_defined || !self.out.skipped_includes.is_empty() => false,
            _ => return Err(Problem::error(variable.span, format!("the boolean {} is never declared", variable.text))),
        };
        Ok(holds != negated)
    }
}

fn variable_name(variable: &Word) -> &str {
    variable.text.trim_matches(['@', '$', '{', '}'])
}
