//! Capability, network and change_profile rules.

use super::block::starts_like_path;
use super::scan::{self, Kind};
use super::{Body, Compiled, Parse, Parser, Word, names};

impl Parser<'_> {
    pub(super) fn capability(&mut self) -> Parse {
        while let (Kind::Id | Kind::Mode, name) = self.cursor.peek() {
            if !names::CAPABILITIES.contains(&name) && self.cursor.is_on_new_line() {
                break;
            }
            let name = self.require_kind(&[Kind::Id, Kind::Mode], "a capability")?;
            self.require_known(&name, "capability", names::CAPABILITIES);
        }
        self.end_rule()
    }

    pub(super) fn network(&mut self) -> Parse {
        self.cursor.skip_space();
        let (start, rest) = (self.cursor.ahead(0), self.cursor.rest());
        if rest.starts_with('(') || names::SOCKET_ACCESSES.contains(&&rest[..scan::word_length(rest)]) {
            self.accesses("network")?;
            self.needs_apparmor_4(self.cursor.since(start), "an access in a network rule");
        }
        let known = [names::FAMILIES, names::SOCKET_TYPES, names::PROTOCOLS].concat();
        let first = self.network_word(&known);
        match (first, self.network_word(&known)) {
            (Some(family), Some(kind)) => self.check_socket(&family, &kind),
            (Some(only), None) => self.require_known(&only, "address family, socket type or protocol", &known),
            _ => {}
        }
        let start = self.cursor.ahead(0);
        if scan::is_key(self.cursor.rest()) {
            self.own_and_peer_conditions("network")?;
            self.needs_apparmor_4(self.cursor.since(start), "a condition in a network rule");
        }
        self.end_rule()
    }

    fn network_word(&mut self, known: &[&str]) -> Option<Word> {
        self.cursor.skip_space();
        let rest = self.cursor.rest();
        let word = &rest[..scan::word_length(rest)];
        let is_next_rule = self.cursor.is_on_new_line() && !known.contains(&word) && !word.starts_with(',');
        let ends = word.is_empty() || word.starts_with(['"', '#']) || scan::is_key(rest) || is_next_rule;
        let word = (!ends).then_some(word.len()).map(|length| self.cursor.take(length));
        self.cursor.skip_space();
        word
    }

    fn check_socket(&mut self, family: &Word, kind: &Word) {
        self.require_known(family, "address family; that comes first, as in `network inet tcp,`", names::FAMILIES);
        let protocols = match family.text.as_str() {
            "inet" => names::PROTOCOLS,
            "inet6" => &["tcp", "udp"],
            _ => &[],
        };
        self.require_known(kind, "socket type or protocol of this family", &[names::SOCKET_TYPES, protocols].concat());
    }

    pub(super) fn change_profile(&mut self, keyword: &Word, body: &mut Body) -> Parse {
        let mut program = self.change_profile_word();
        if let Some(safety) = program.take_if(|word| matches!(word.text.as_str(), "safe" | "unsafe")) {
            program = self.change_profile_word();
            if program.is_none() {
                self.refuse(safety.span, format!("`{}` needs the path of a program after it", safety.text));
            }
        }
        if let Some(program) = program.as_ref().filter(|program| !starts_like_path(&program.text)) {
            self.refuse(program.span, "this is no program's path; a profile is named after `-> `");
        }
        let target = if scan::word_length(self.cursor.rest()) == 2 { self.arrow_target()? } else { None };
        body.patterns.extend(program.into_iter().chain(target).map(|word| (word, Compiled::Always)));
        body.change_profile = Some(self.cursor.since(keyword.span));
        self.end_rule()
    }

    fn change_profile_word(&mut self) -> Option<Word> {
        self.cursor.skip_space();
        let word =
            self.cursor.take_with(|text| Some(scan::word_length(text)).filter(|at| &text[..*at] != "->").unwrap_or(0));
        self.cursor.skip_space();
        word
    }
}
