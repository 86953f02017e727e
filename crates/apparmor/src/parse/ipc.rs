//! The rules that are a keyword, accesses and conditions: signal, ptrace, dbus, unix and their successors.

use std::collections::HashSet;

use super::conditions::Condition;
use super::{Body, Compiled, Parse, Parser, Word, names, scan};

/// What one kind of rule takes.
struct Grammar {
    accesses: &'static [&'static str],
    keys: &'static [&'static str],
    /// The keys of `peer=(…)`; none if the rule has no such group.
    peer_keys: &'static [&'static str],
    compiled: Compiled,
}

fn grammar(keyword: &str) -> Grammar {
    let (accesses, keys, peer_keys): (&[_], &[_], &[_]) = match keyword {
        "signal" => (&["send", "receive", "read", "write"], &["set", "peer"], &[]),
        "ptrace" => (&["trace", "tracedby", "read", "readby", "write"], &["peer"], &[]),
        "dbus" => (
            &["send", "receive", "bind", "eavesdrop", "read", "write"],
            &["bus", "name", "path", "interface", "member"],
            &["name", "label", "bus", "path", "interface", "member"],
        ),
        "unix" => (names::SOCKET_ACCESSES, &["type", "addr"], &["addr", "label"]),
        "network" => (names::SOCKET_ACCESSES, &["ip", "port"], &["ip", "port"]),
        "mqueue" => (&["create", "open", "delete", "read", "write", "getattr", "setattr"], &["type", "label"], &[]),
        "io_uring" => (&["sqpoll", "override_creds"], &["label"], &[]),
        _ => (&["create"], &[], &[]),
    };
    let compiled = if matches!(keyword, "signal" | "ptrace") { Compiled::Always } else { Compiled::WhereMediated };
    Grammar { accesses, keys, peer_keys, compiled }
}

/// A rule's parts.
struct Parts {
    accesses: Vec<Word>,
    own: Vec<Condition>,
    peer: Vec<Condition>,
}

impl Parts {
    fn access(&self, wanted: impl Fn(&str) -> bool) -> Option<&Word> {
        self.accesses.iter().find(|access| wanted(&access.text))
    }
}

fn has(conditions: &[Condition], keys: &[&str]) -> bool {
    conditions.iter().any(|condition| keys.contains(&condition.key.text.as_str()))
}

/// Whether `word` is `read`, `write` or both as letters.
fn is_letters(word: &str) -> bool {
    word.bytes().all(|letter| b"rwRW".contains(&letter))
}

impl Parser<'_> {
    pub(super) fn ipc(&mut self, keyword: &Word, body: &mut Body) -> Parse {
        let kind = keyword.text.as_str();
        let grammar = grammar(kind);
        let accesses = self.accesses(kind)?;
        let (own, peer) = self.own_and_peer_conditions(kind)?;
        let parts = Parts { accesses, own, peer };
        match kind {
            "dbus" => self.check_dbus(keyword, &parts),
            "unix" => self.check_unix(&parts),
            "signal" | "ptrace" => {}
            _ => self.needs_apparmor_4(keyword.span, &format!("`{kind}`")),
        }
        if kind == "mqueue" && !self.cursor.is_on_new_line() {
            body.patterns.extend(self.cursor.take_with(scan::operand_length).map(|name| (name, grammar.compiled)));
        }
        for Condition { key, values, .. } in parts.own.into_iter().chain(parts.peer) {
            match key.text.as_str() {
                "set" => values.iter().for_each(|signal| self.check_signal(signal)),
                _ => body.patterns.extend(values.into_iter().map(|value| (value, grammar.compiled))),
            }
        }
        self.end_rule()
    }

    /// One access, a list of them in parentheses, or none.
    pub(super) fn accesses(&mut self, kind: &str) -> Parse<Vec<Word>> {
        let (known, what) = (grammar(kind).accesses, format!("access of {kind} rules"));
        self.cursor.skip_space();
        if self.cursor.eat("(") {
            let accesses = self.list()?;
            for access in accesses.iter().filter(|access| !is_letters(&access.text)) {
                self.require_known(access, &what, known);
            }
            return Ok(accesses);
        }
        let rest = self.cursor.rest();
        let word = &rest[..scan::operand_length(rest)];
        let letters = ["r", "w", "rw", "wr"].contains(&word.trim_end_matches('\r'));
        if word.is_empty() || scan::is_key(rest) || self.cursor.is_on_new_line() && !letters && !known.contains(&word) {
            return Ok(Vec::new());
        }
        if word.starts_with(['"', '#', '/', '@', '}']) {
            return Ok(Vec::new());
        }
        let access = self.cursor.take(word.len());
        if !letters {
            self.require_known(&access, &what, known);
        }
        Ok(vec![access])
    }

    pub(super) fn own_and_peer_conditions(&mut self, kind: &str) -> Parse<(Vec<Condition>, Vec<Condition>)> {
        let grammar = grammar(kind);
        let own = self.conditions()?;
        self.check_conditions(&own, &format!("condition of {kind} rules"), grammar.keys);
        let Some((name, peer)) = self.group()? else { return Ok((own, Vec::new())) };
        if grammar.peer_keys.is_empty() {
            self.refuse(name.span, format!("{kind} rules take one peer, without parentheses: peer=NAME"));
        } else {
            self.require_known(&name, &format!("group of {kind} rules"), &["peer"]);
            self.check_conditions(&peer, "condition of this rule's peer", grammar.peer_keys);
        }
        Ok((own, peer))
    }

    fn check_conditions(&mut self, conditions: &[Condition], what: &str, keys: &[&str]) {
        let mut seen = HashSet::new();
        for Condition { key, equals, values } in conditions {
            self.require_known(key, what, keys);
            if !equals {
                self.refuse(key.span, "this condition takes `=` and a value");
            } else if key.text != "set" && (values.len() > 1 || !seen.insert(&key.text)) {
                self.refuse(key.span, "this condition takes one value, once; `{a,b}` gives a choice");
            }
        }
    }

    fn check_signal(&mut self, signal: &Word) {
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        match signal.text.strip_prefix("rtmin+").map(|number| &number[..digits(number)]) {
            Some(number) if number.is_empty() || number.parse::<u8>().is_ok_and(|number| number <= 32) => {}
            Some(_) => self.refuse(signal.span, "real-time signals go from rtmin+0 to rtmin+32"),
            None => self.require_known(signal, "signal; they are named as `term` and `hup` are", names::SIGNALS),
        }
    }

    fn check_dbus(&mut self, keyword: &Word, parts: &Parts) {
        const OF_MESSAGES: &[&str] = &["path", "interface", "member"];
        let names_service = has(&parts.own, &["name"]);
        let names_message = has(&parts.own, OF_MESSAGES) || parts.peer.iter().any(|peer| peer.key.text != "bus");
        let own_keys: HashSet<_> = parts.own.iter().map(|condition| &condition.key.text).collect();
        if let Some(twice) = parts.peer.iter().find(|peer| own_keys.contains(&peer.key.text)) {
            self.refuse(twice.key.span, "this condition is given twice");
        } else if names_service && names_message {
            self.refuse(keyword.span, "`name=` is for binding; a message's destination is written peer=(name=…)");
        }
        let misfit = |access: &str| match access {
            "bind" => names_message,
            "eavesdrop" => names_message || names_service,
            _ => names_service && !access.is_empty(),
        };
        if let Some(access) = parts.access(misfit) {
            let rule = "`bind` takes bus= and name=, `eavesdrop` bus= alone, `send` and `receive` all but name=";
            self.refuse(access.span, format!("this access does not go with the rule's conditions: {rule}"));
        }
    }

    fn check_unix(&mut self, parts: &Parts) {
        for condition in parts.own.iter().chain(&parts.peer) {
            match (condition.key.text.as_str(), condition.values.first()) {
                ("type", Some(value)) => self.require_known(value, "socket type", names::UNIX_TYPES),
                ("addr", Some(value)) if !value.text.starts_with('@') && !["none", "auto"].contains(&&*value.text) => {
                    self.refuse(
                        value.span,
                        "an address is @NAME, none or auto; a socket with a path takes a file rule",
                    );
                }
                _ => {}
            }
        }
        let is_local = |access: &str| {
            ["create", "bind", "listen", "shutdown", "getattr", "setattr", "getopt", "setopt"].contains(&access)
        };
        if let Some(access) = parts.access(is_local).filter(|_| !parts.peer.is_empty()) {
            self.refuse(access.span, format!("`{}` involves no peer; give it a rule of its own", access.text));
        }
    }
}
