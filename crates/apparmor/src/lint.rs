//! Warnings of rules that compile but mislead.

use crate::access::Accesses;
use crate::generate::Protected;
use crate::limits::{self, Budget, Exhausted};
use crate::pattern::{ByteSet, Pattern};
use crate::policy::place;
use crate::problem::quote;
use crate::profile::Rule;
use crate::{Access, Kind, Policy, Problem, Profile};

/// The warnings for the policy's own text.
pub(crate) fn warnings(policy: &Policy) -> Vec<Problem> {
    let (mut warnings, mut steps) = (Vec::new(), Budget(limits::COMPARISON_STEPS));
    for profile in &policy.profiles {
        let denials: Vec<&Rule> = profile.rules.iter().filter(|rule| rule.deny).collect();
        for rule in profile.rules.iter().filter(|rule| rule.span.file == 0) {
            let mut linter = Linter { policy, profile, denials: &denials, rule, steps: &mut steps };
            match linter.check() {
                Ok(found) => warnings.extend(found),
                Err(Exhausted) => {
                    let message = format!("from here on no warnings are looked for: that takes over {STEPS} steps");
                    warnings.push(Problem::warning(Kind::Unfinished, rule.span, message));
                    return warnings;
                }
            }
            if warnings.len() >= limits::PROBLEMS {
                return warnings;
            }
        }
    }
    warnings
}

const STEPS: usize = limits::COMPARISON_STEPS;

struct Linter<'a> {
    policy: &'a Policy,
    profile: &'a Profile,
    denials: &'a [&'a Rule],
    rule: &'a Rule,
    steps: &'a mut Budget,
}

impl Linter<'_> {
    fn check(&mut self) -> Result<Option<Problem>, Exhausted> {
        let misleading = |message| Ok(Some(Problem::warning(Kind::Misleading, self.rule.span, message)));
        if self.rule.pattern.has_garbled_class {
            return misleading(
                "a `*` or `?` inside `[…]` or after `[]` is garbled; the character itself is written `\\*`",
            );
        }
        if !self.rule.pattern.can_be_absolute() {
            return misleading("this rule matches nothing, since every path starts with `/`");
        }
        match self.negated_class()? {
            None if !self.rule.deny => self.dead_allow(),
            found => Ok(found),
        }
    }

    fn matches(&mut self, pattern: &Pattern, path: &[u8]) -> Result<bool, Exhausted> {
        self.steps.spend(pattern.cost_of_matching(path))?;
        Ok(pattern.matches(path))
    }

    /// `[^m]` leaves out every name with an `m` there, not the one name that its author thought of.
    /// A rule with several such classes is taken to spell an exception out on purpose.
    fn negated_class(&mut self) -> Result<Option<Problem>, Exhausted> {
        let Some((left_out, inverted)) = self.rule.pattern.with_class_inverted() else { return Ok(None) };
        let letters = ByteSet::of((b'a'..=b'z').chain(b'A'..=b'Z'));
        // `[^/]` and, in an allow rule, `[^.]` mean what they say.
        if left_out == ByteSet::of(*b"/") || !self.rule.deny && left_out.and(letters).len() == 0 {
            return Ok(None);
        }
        let mut slipping = Vec::new();
        let real = Protected::nvidia_examples().into_iter().map(String::into_bytes);
        for path in [inverted.example()].into_iter().chain(real) {
            if slipping.len() < 2 && self.matches(&inverted, &path)? && !self.is_caught_elsewhere(&path)? {
                slipping.push(quote(&String::from_utf8_lossy(&path)));
            }
        }
        if slipping.is_empty() {
            return Ok(None);
        }
        let verb = if self.rule.deny { "deny" } else { "allow" };
        let message =
            format!("`[^…]` leaves out one byte, not one name: this does not {verb} {}", slipping.join(" or "));
        let help =
            "to spare one name, list the others, or spell out each way of differing from it: {[^m]*,m,m[^l]*,ml?*}";
        Ok(Some(Problem::warning(Kind::NegatedClass, self.rule.span, message).help(help)))
    }

    /// Whether another rule with the same effect matches `path`.
    fn is_caught_elsewhere(&mut self, path: &[u8]) -> Result<bool, Exhausted> {
        let (rule, profile) = (self.rule, self.profile);
        self.steps.spend(profile.rules.len())?;
        let alike = |other: &&Rule| other.deny == rule.deny && rule.accesses.iter().all(|a| other.accesses.has(a));
        for other in profile.rules.iter().filter(alike) {
            if self.matches(&other.pattern, path)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Warns of an allow rule with a permission that deny rules take away on every path that it matches.
    fn dead_allow(&mut self) -> Result<Option<Problem>, Exhausted> {
        let rule = self.rule;
        self.steps.spend(self.denials.len())?;
        let outranks = |other: &Rule| other.priority >= rule.priority && other.callers.covers(rule.callers);
        let rivals: Vec<&Rule> = self
            .denials
            .iter()
            .copied()
            .filter(|other| outranks(other) && other.pattern.may_overlap(&rule.pattern))
            .collect();
        let (example, mut culprits) = (rule.pattern.example(), Vec::new());
        for rival in &rivals {
            if self.matches(&rival.pattern, &example)? {
                culprits.push(*rival);
            }
        }
        let (mut dead, mut first) = (Accesses::default(), None);
        for access in rule.accesses.iter().filter(|access| !is_implied(rule, *access)) {
            let Some(culprit) = culprits.iter().find(|other| other.denies(access)) else { continue };
            let patterns: Vec<_> = rivals.iter().filter(|other| other.denies(access)).map(|o| &o.pattern).collect();
            if rule.pattern.is_covered_by(&patterns, self.steps)? {
                dead.add(access);
                first = first.or(Some(culprit.span));
            }
        }
        Ok(first.map(|denial| {
            let denial = place(&self.policy.files, denial, rule.span);
            let message = format!("this rule never grants `{dead}`: the deny rule at {denial} wins");
            Problem::warning(Kind::DeadAllow, rule.span, message)
                .help("deny beats allow whatever their order; leave this path out of the deny rule")
        }))
    }
}

/// Whether `access` comes with another of the rule's letters.
fn is_implied(rule: &Rule, access: Access) -> bool {
    match access {
        Access::Append => rule.accesses.has(Access::Write),
        Access::Map => rule.transition.as_ref().is_some_and(|transition| transition.inherits),
        _ => false,
    }
}
