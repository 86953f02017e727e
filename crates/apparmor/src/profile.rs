//! A compiled profile, and what it answers.

use crate::access::{Accesses, Callers, Transition};
use crate::pattern::Pattern;
use crate::{Access, Caller, Span};

/// One profile, hat or child profile.
#[derive(Debug)]
pub struct Profile {
    /// The name under which it is loaded; a child's is `parent//child`.
    pub name: String,
    /// Where the name is written.
    pub name_span: Span,
    /// Whether it lies inside another profile.
    pub is_child: bool,
    /// The flag, such as `complain`, under which what no rule mentions goes through all the same.
    pub permissive_flag: Option<String>,
    pub(crate) rules: Vec<Rule>,
}

/// A file rule with its variables filled in.
#[derive(Debug)]
pub(crate) struct Rule {
    pub span: Span,
    pub pattern: Pattern,
    pub accesses: Accesses,
    pub transition: Option<Transition>,
    pub deny: bool,
    pub callers: Callers,
    pub priority: i32,
    /// Whether its `l` holds for some targets only.
    pub limits_link_target: bool,
}

impl Rule {
    /// Whether the rule, where it matches, takes `access` away altogether.
    pub fn denies(&self, access: Access) -> bool {
        self.deny && self.accesses.has(access) && !(access == Access::Link && self.limits_link_target)
    }
}

/// What a profile's rules say of one access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    /// Whether they allow it.
    pub allowed: bool,
    /// The rule that decides; none if the access is refused because no rule allows it.
    pub rule: Option<Span>,
}

impl Profile {
    /// Whether `caller` may `access` the file at `path`, which is free of symbolic links and ends in `/` for a folder.
    pub fn decide(&self, path: &str, access: Access, caller: Caller) -> Answer {
        let applies =
            |rule: &&Rule| rule.callers.covers(Callers::only(caller)) && rule.pattern.matches(path.as_bytes());
        let mut rules: Vec<&Rule> = self.rules.iter().filter(applies).collect();
        let priority = rules.iter().map(|rule| rule.priority).max();
        rules.retain(|rule| Some(rule.priority) == priority && rule.accesses.has(access));
        if let Some(rule) = rules.iter().find(|rule| rule.denies(access)) {
            return Answer { allowed: false, rule: Some(rule.span) };
        }
        // A rule without wildcards overrides how the others execute the path.
        let rule = rules.iter().filter(|rule| !rule.deny).min_by_key(|rule| !rule.pattern.is_exact());
        Answer { allowed: rule.is_some(), rule: rule.map(|rule| rule.span) }
    }
}
