//! `@{NAME}` variables, and filling them into patterns.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;

use crate::limits::{self, Budget};
use crate::parse::{Word, name_length};
use crate::problem::nearest;
use crate::{Problem, Span};

/// Declared by the parser itself inside each profile.
pub(crate) const PROFILE_NAME: &str = "profile_name";

/// What a name is declared as.
pub(crate) enum Declared {
    Values(Vec<String>),
    Boolean(bool),
}

pub(crate) type Declarations = BTreeMap<String, Declared>;

/// Fills variables in. A variable's own references are followed only once it is used.
pub(crate) struct Expander<'a> {
    declarations: &'a Declarations,
    /// Whether a file that was not read may declare more.
    incomplete: bool,
    resolved: HashMap<String, Rc<[String]>>,
    resolving: Vec<String>,
    budget: Budget,
}

impl<'a> Expander<'a> {
    pub fn new(declarations: &'a Declarations, incomplete: bool) -> Expander<'a> {
        let budget = Budget(limits::EXPANDED_BYTES);
        Expander { declarations, incomplete, resolved: HashMap::new(), resolving: Vec::new(), budget }
    }

    /// `word` with each variable as an alternation of its values.
    pub fn expand(&mut self, word: &Word, profile: Option<&str>) -> Result<String, Problem> {
        let (mut text, mut rest) = (String::new(), word.text.as_str());
        while let Some((reference, name)) = next_reference(rest) {
            let offset = word.text.len() - rest.len();
            let values = self.values(name, word.part(offset + reference.start..offset + reference.end))?;
            text.push_str(&rest[..reference.start]);
            rest = &rest[reference.end..];
            push_alternation(&mut text, &values, rest.starts_with('/'));
            self.check_length(text.len(), word.span)?;
        }
        text.push_str(rest);
        let text = self.name_profile(text, profile, word.span)?;
        self.spend(text.len(), word.span)?;
        Ok(text)
    }

    /// Counts a pattern of `bytes` against the limits.
    pub fn spend(&mut self, bytes: usize, span: Span) -> Result<(), Problem> {
        self.check_length(bytes, span)?;
        let past = |_| Problem::past_limit(span, "variables and aliases expand", limits::EXPANDED_BYTES, "bytes");
        self.budget.spend(bytes + 1).map_err(past)
    }

    fn check_length(&self, bytes: usize, span: Span) -> Result<(), Problem> {
        if bytes > limits::PATTERN_BYTES {
            return Err(Problem::past_limit(span, "this pattern grows", limits::PATTERN_BYTES, "bytes"));
        }
        Ok(())
    }

    fn name_profile(&self, text: String, profile: Option<&str>, span: Span) -> Result<String, Problem> {
        const REFERENCE: &str = "@{profile_name}";
        let uses = text.matches(REFERENCE).count();
        match profile {
            _ if uses == 0 => Ok(text),
            None => Err(Problem::error(span, "@{profile_name} is known only inside a profile's rules")),
            Some(name) => {
                self.check_length(uses.saturating_mul(name.len()), span)?;
                Ok(text.replace(REFERENCE, &crate::pattern::escape(name)))
            }
        }
    }

    fn values(&mut self, name: &str, span: Span) -> Result<Rc<[String]>, Problem> {
        if let Some(values) = self.resolved.get(name) {
            return Ok(values.clone());
        }
        let written = match self.declarations.get(name) {
            Some(Declared::Values(values)) => values,
            Some(Declared::Boolean(_)) => return Err(Problem::error(span, format!("${name} is a boolean, not a set"))),
            None if name == PROFILE_NAME => return Ok([format!("@{{{name}}}")].into()),
            // The variable may be declared in an unread include. It stands for a unique path, which overlaps no other
            // rule's.
            None if self.incomplete => return Ok([format!("/<{name}>")].into()),
            None => return Err(self.undeclared(name, span)),
        };
        if self.resolving.iter().any(|outer| outer == name) {
            return Err(Problem::error(span, format!("@{{{name}}} refers to itself")));
        }
        if self.resolving.len() == limits::NESTING {
            return Err(Problem::past_limit(span, "variables refer to each other", limits::NESTING, "levels"));
        }
        self.resolving.push(name.to_owned());
        let values: Result<Vec<_>, _> = written.iter().map(|value| self.combinations(value, span)).collect();
        self.resolving.pop();
        let values: Rc<[String]> = values?.concat().into();
        self.resolved.insert(name.to_owned(), values.clone());
        Ok(values)
    }

    /// Inside a variable's value, a reference multiplies the values instead of making an alternation.
    fn combinations(&mut self, mut rest: &str, span: Span) -> Result<Vec<String>, Problem> {
        let mut heads = vec![String::new()];
        while let Some((reference, name)) = next_reference(rest) {
            let (values, mut longer) = (self.values(name, span)?, Vec::new());
            for (head, value) in heads.iter().flat_map(|head| values.iter().map(move |value| (head, value))) {
                self.spend(head.len() + reference.start + value.len() + size_of::<String>(), span)?;
                longer.push([head, &rest[..reference.start], value].concat());
            }
            (heads, rest) = (longer, &rest[reference.end..]);
        }
        for head in &mut heads {
            self.spend(rest.len(), span)?;
            head.push_str(rest);
        }
        Ok(heads)
    }

    fn undeclared(&self, name: &str, span: Span) -> Problem {
        let user = self.resolving.last().map(|outer| format!(", which @{{{outer}}} uses,")).unwrap_or_default();
        let known: Vec<&str> = self.declarations.keys().map(String::as_str).take(1000).collect();
        Problem::error(span, format!("@{{{name}}}{user} is never declared")).help(match nearest(name, &known) {
            Some(other) => format!("did you mean @{{{other}}}?"),
            None if ["PROC", "HOME", "HOMEDIRS", "pid", "pids", "sys", "run", "multiarch"].contains(&name) => {
                "put `include <tunables/global>` before the profile".to_owned()
            }
            None => format!("declare it before the profile: @{{{name}}}=VALUE"),
        })
    }
}

/// The first `@{NAME}` in `text`, and its name.
fn next_reference(text: &str) -> Option<(Range<usize>, &str)> {
    text.match_indices("@{").find_map(|(start, _)| {
        let escaped = text[..start].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
        let (name, after) = text[start + 2..].split_at(name_length(&text[start + 2..]));
        (!escaped && !name.is_empty() && after.starts_with('}')).then_some((start..start + name.len() + 3, name))
    })
}

fn push_alternation(text: &mut String, values: &[String], before_slash: bool) {
    if let [only] = values {
        return text.push_str(only);
    }
    // Doubled slashes are dropped from a path later, but not across a brace.
    let after_slash = text.ends_with('/');
    for (index, value) in values.iter().enumerate() {
        let value = if after_slash { value.trim_start_matches('/') } else { value };
        text.push(if index == 0 { '{' } else { ',' });
        text.push_str(if before_slash { value.trim_end_matches('/') } else { value });
    }
    text.push('}');
}
