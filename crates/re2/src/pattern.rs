//! The structure of a pattern: groups, alternatives and repetition.

use std::collections::HashSet;

use crate::atom::{self, consumed};
use crate::{Error, invalid};

/// Go's limit on a count, and on the product of nested counts.
const MOST_REPEATS: u32 = 1000;

#[derive(Default)]
struct Translator<'a> {
    out: String,
    /// The largest product of nested repeat counts in the last operand; `None` where there is no operand.
    operand: Option<u32>,
    /// The same for each group that is still open.
    groups: Vec<u32>,
    names: HashSet<&'a str>,
}

pub fn translate(pattern: &str) -> Result<String, Error> {
    let mut translator = Translator::default();
    let mut rest = pattern;
    while !rest.is_empty() {
        if rest.starts_with(')') && translator.groups.is_empty() {
            return invalid("unexpected )", pattern);
        }
        rest = translator.step(rest)?;
    }
    if translator.groups.is_empty() { Ok(translator.out) } else { invalid("missing closing )", pattern) }
}

/// Reads a repetition operator: its least and greatest count, and what follows it.
fn repetition(text: &str) -> Option<(u32, u32, &str)> {
    fn count(text: &str) -> Option<(u32, &str)> {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = consumed(text, rest);
        (digits == "0" || !(digits.is_empty() || digits.starts_with('0')))
            .then(|| (digits.parse().unwrap_or(u32::MAX), rest))
    }
    let (least, most, rest) = if let Some(rest) = text.strip_prefix(['*', '+', '?']) {
        (1, 1, rest)
    } else {
        let (least, rest) = count(text.strip_prefix('{')?)?;
        let (most, rest) = rest.strip_prefix(',').map_or((least, rest), |rest| count(rest).unwrap_or((least, rest)));
        (least, most, rest.strip_prefix('}')?)
    };
    Some((least, most, rest.strip_prefix('?').unwrap_or(rest)))
}

impl<'a> Translator<'a> {
    fn step(&mut self, text: &'a str) -> Result<&'a str, Error> {
        if let Some((least, most, rest)) = repetition(text) {
            return self.repeat(text, least, most, rest);
        }
        if let Some(rest) = text.strip_prefix('(') {
            self.operand = None;
            return self.open_group(text, rest);
        }
        if let Some(rest) = text.strip_prefix('|') {
            self.operand = None;
            self.out.push('|');
            return Ok(rest);
        }
        if let Some(rest) = text.strip_prefix(')') {
            let repeats = self.groups.pop().unwrap_or(1);
            self.set_operand(repeats);
            self.out.push(')');
            return Ok(rest);
        }
        if let Some(quoted) = text.strip_prefix(r"\Q") {
            let (quoted, rest) = quoted.split_once(r"\E").unwrap_or((quoted, ""));
            for c in quoted.chars() {
                self.set_operand(1);
                atom::literal(c, &mut self.out);
            }
            return Ok(rest);
        }
        self.set_operand(1);
        self.atom(text)
    }

    fn set_operand(&mut self, repeats: u32) {
        self.operand = Some(repeats);
        if let Some(group) = self.groups.last_mut() {
            *group = repeats.max(*group);
        }
    }

    fn atom(&mut self, text: &'a str) -> Result<&'a str, Error> {
        let special = [".", "^", "$", r"\A", r"\z"].map(|same| (same, same));
        for (go, rust) in special.into_iter().chain([(r"\b", r"(?-u:\b)"), (r"\B", r"(?-u:\B)")]) {
            if let Some(rest) = text.strip_prefix(go) {
                self.out.push_str(rust);
                return Ok(rest);
            }
        }
        if text.starts_with('[') {
            return atom::class(text, &mut self.out);
        }
        if let Some(rest) = atom::shorthand(text, &mut self.out)? {
            return Ok(rest);
        }
        let (c, rest) = atom::character(text)?;
        atom::literal(c, &mut self.out);
        Ok(rest)
    }

    fn repeat(&mut self, text: &str, least: u32, most: u32, rest: &'a str) -> Result<&'a str, Error> {
        let operator = consumed(text, rest);
        let repeats = self.operand.unwrap_or(1).saturating_mul(most);
        if least > most || repeats > MOST_REPEATS {
            return invalid("invalid repeat count", operator);
        }
        if self.operand.is_none() {
            return invalid("missing argument to repetition operator", operator);
        }
        if let Some((_, _, after)) = repetition(rest) {
            return invalid("invalid nested repetition operator", consumed(text, after));
        }
        self.set_operand(repeats);
        self.out.push_str(operator);
        Ok(rest)
    }

    fn open_group(&mut self, text: &str, inner: &'a str) -> Result<&'a str, Error> {
        let Some(options) = inner.strip_prefix('?') else {
            self.groups.push(1);
            self.out.push('(');
            return Ok(inner);
        };
        let Some(named) = options.strip_prefix("P<").or(options.strip_prefix('<')) else {
            return self.flags(text, options);
        };
        let (name, rest) = named.split_once('>').unwrap_or_default();
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return invalid("invalid named capture", consumed(text, rest));
        }
        self.groups.push(1);
        self.out.push('(');
        // The regex crate refuses these names, so such a group keeps only its number.
        if !name.starts_with(|c: char| c.is_ascii_digit()) && self.names.insert(name) {
            self.out.extend(["?P<", name, ">"]);
        }
        Ok(rest)
    }

    fn flags(&mut self, text: &str, options: &'a str) -> Result<&'a str, Error> {
        const FLAGS: [char; 4] = ['i', 'm', 's', 'U'];
        let after_set = options.trim_start_matches(FLAGS);
        let after_cleared = after_set.strip_prefix('-').map_or(after_set, |rest| rest.trim_start_matches(FLAGS));
        let (set, cleared) = (consumed(options, after_set), consumed(after_set, after_cleared));
        let mut chars = after_cleared.chars();
        let Some(end @ (':' | ')')) = chars.next().filter(|_| cleared != "-") else {
            return invalid("invalid or unsupported Perl syntax", consumed(text, chars.as_str()));
        };
        let mut flags: String = FLAGS.iter().filter(|flag| set.contains(**flag) && !cleared.contains(**flag)).collect();
        flags.extend(['-'].iter().chain(&FLAGS).filter(|flag| cleared.contains(**flag)));
        if end == ':' {
            self.groups.push(1);
            self.out.extend(["(?", &flags, ":"]);
        } else if !flags.is_empty() {
            self.out.extend(["(?", &flags, ")"]);
        }
        Ok(chars.as_str())
    }
}
