//! Compiles parsed profiles into matchable rules: it expands variables and aliases, and checks that exec modes do not
//! conflict, as `apparmor_parser` does.

use std::collections::HashSet;

use crate::access::{Accesses, Callers, Target, Transition};
use crate::limits::{self, Budget};
use crate::parse::{Compiled, FileRule, Parsed, Word, WrittenProfile};
use crate::pattern::{Pattern, SyntaxError};
use crate::policy::place;
use crate::problem::quote;
use crate::profile::Rule;
use crate::variables::Expander;
use crate::{Access, Caller, Kind, Problem, Profile, SourceFile, Span};

/// A compiled profile has room for this many different targets after `->`.
const NAMED_TARGETS: usize = 12;

struct Compiler<'a> {
    files: &'a [SourceFile],
    aliases: &'a [(String, String)],
    expander: Expander<'a>,
    steps: Budget,
    profiles: Vec<Profile>,
    problems: Vec<Problem>,
}

/// Compiles the profiles of `parsed`, and adds any errors to its problems.
pub(crate) fn profiles(parsed: &mut Parsed) -> Vec<Profile> {
    let mut compiler = Compiler {
        files: &parsed.files,
        aliases: &parsed.aliases,
        expander: Expander::new(&parsed.variables, !parsed.skipped_includes.is_empty()),
        steps: Budget(limits::COMPARISON_STEPS),
        profiles: Vec::new(),
        problems: Vec::new(),
    };
    let ended = compiler.siblings(&parsed.profiles, None);
    parsed.problems.extend(compiler.problems.into_iter().chain(ended.err()));
    compiler.profiles
}

impl Compiler<'_> {
    /// Records an error and goes on, unless a limit was exceeded or there are too many errors.
    fn tolerate<T>(&mut self, result: Result<T, Problem>) -> Result<Option<T>, Problem> {
        match result {
            Ok(value) => return Ok(Some(value)),
            Err(problem) if self.problems.len() < limits::PROBLEMS && problem.kind != Kind::PastLimit => {
                self.problems.push(problem);
            }
            Err(problem) if problem.is_error() => return Err(problem),
            Err(_) => {}
        }
        Ok(None)
    }

    fn siblings(&mut self, profiles: &[WrittenProfile], parent: Option<&str>) -> Result<(), Problem> {
        let mut names = HashSet::new();
        for written in profiles {
            if !names.insert(&written.name.text) {
                let message = format!("the profile {} is declared twice", quote(&written.name.text));
                self.tolerate::<()>(Err(Problem::error(written.name.span, message)))?;
            }
            let own_name = self.expander.expand(&written.name, None)?;
            let attaches_by = match &written.attachment {
                Some(path) => self.expander.expand(path, None).and_then(|text| compile(&text, path)),
                None => compile(last_part(&own_name), &written.name),
            };
            self.tolerate(attaches_by)?;
            let name = parent.map_or_else(|| own_name.clone(), |parent| format!("{parent}//{own_name}"));
            self.expander.spend(name.len(), written.name.span)?;
            let profile = Profile {
                rules: self.rules(written, &name)?,
                name: name.clone(),
                name_span: written.name.span,
                is_child: parent.is_some(),
                permissive_flag: written.permissive_flag.clone(),
            };
            self.profiles.push(profile);
            self.siblings(&written.body.children, Some(&name))?;
        }
        Ok(())
    }

    fn rules(&mut self, written: &WrittenProfile, name: &str) -> Result<Vec<Rule>, Problem> {
        for (word, compiled) in &written.body.patterns {
            let expanded = self.expander.expand(word, Some(name));
            if let Some(text) = self.tolerate(expanded)? {
                self.tolerate(compile(&text, word).map_err(|problem| soften(problem, *compiled)))?;
            }
        }
        let mut rules = Vec::new();
        for rule in &written.body.file_rules {
            let compiled = self.file_rule(rule, written, name);
            rules.extend(self.tolerate(compiled)?.into_iter().flatten());
        }
        self.tolerate(check_target_count(&rules))?;
        let agreed = self.check_transitions(&rules);
        self.tolerate(agreed)?;
        rules.extend(implied_rules(written));
        Ok(rules)
    }

    /// The rule, and a copy for each alias of its path.
    fn file_rule(&mut self, rule: &FileRule, profile: &WrittenProfile, name: &str) -> Result<Vec<Rule>, Problem> {
        let path = self.expander.expand(&rule.path, Some(name))?;
        let mut limits_link_target = false;
        if let Some(target) = &rule.link_target {
            let text = self.expander.expand(target, Some(name))?;
            compile(&text, target)?;
            limits_link_target = text != "/**";
        }
        let mut paths = Vec::new();
        self.steps.spend(self.aliases.len()).map_err(|_| too_many_steps(rule.span))?;
        for (to, rest) in self.aliases.iter().filter_map(|(from, to)| Some((to, path.strip_prefix(from)?))) {
            self.expander.spend(to.len() + rest.len(), rule.span)?;
            paths.push([to, rest].concat());
        }
        let mut accesses = rule.mode.accesses;
        if rule.mode.transition.as_ref().is_some_and(|transition| transition.inherits) {
            accesses.add(Access::Map);
        }
        let with_path = |path: &String| {
            Ok(Rule {
                span: rule.span,
                pattern: compile(path, &rule.path)?,
                accesses,
                transition: transition(rule, &profile.name.text),
                deny: rule.qualifiers.deny,
                callers: rule.qualifiers.callers,
                priority: rule.qualifiers.priority,
                limits_link_target,
            })
        };
        [&path].into_iter().chain(&paths).map(with_path).collect()
    }

    /// Two rules that match one path may have different exec modes only if exactly one of them has no wildcards.
    fn check_transitions(&mut self, rules: &[Rule]) -> Result<(), Problem> {
        let mut by_way: Vec<Vec<&Rule>> = Vec::new();
        for rule in rules.iter().filter(|rule| !rule.deny && rule.accesses.has(Access::Execute)) {
            let same_way = |others: &[&Rule]| others.first().is_some_and(|other| other.transition == rule.transition);
            for earlier in by_way.iter().filter(|others| !same_way(others)).flatten() {
                self.check_pair(earlier, rule)?;
            }
            match by_way.iter_mut().find(|others| same_way(others)) {
                Some(others) => others.push(rule),
                None => by_way.push(vec![rule]),
            }
        }
        Ok(())
    }

    fn check_pair(&mut self, earlier: &Rule, later: &Rule) -> Result<(), Problem> {
        let compete = earlier.pattern.is_exact() == later.pattern.is_exact()
            && earlier.priority == later.priority
            && !earlier.callers.and(later.callers).is_empty();
        let overlap = match compete {
            true => earlier.pattern.overlap(&later.pattern, &mut self.steps),
            false => self.steps.spend(1).map(|()| None),
        };
        let Some(path) = overlap.map_err(|_| too_many_steps(later.span))? else { return Ok(()) };
        let (here, there) = if later.span.file > earlier.span.file { (earlier, later) } else { (later, earlier) };
        let (path, there) = (quote(&String::from_utf8_lossy(&path)), place(self.files, there.span, here.span));
        let message = format!("this rule and the one at {there} execute {path} in different ways");
        Err(Problem::error(here.span, message).help("only a rule without wildcards may override one with them"))
    }
}

/// A profile's name without its namespace and parents.
fn last_part(name: &str) -> &str {
    let name = name.strip_prefix(':').and_then(|rest| rest.split_once(':')).map_or(name, |(_, name)| name);
    name.rsplit("//").next().unwrap_or(name)
}

fn too_many_steps(span: Span) -> Problem {
    Problem::past_limit(span, "comparing the rules with each other goes", limits::COMPARISON_STEPS, "steps")
}

/// Compiles `text`, which is what `word` expands to.
fn compile(text: &str, word: &Word) -> Result<Pattern, Problem> {
    Pattern::new(text).map_err(|SyntaxError { offset, message }| match text == word.text {
        true => Problem::error(word.part(offset..offset + 1), message),
        false => Problem::error(word.span, format!("in {}, {}", quote(text), message.replacen("this ", "a ", 1))),
    })
}

fn soften(problem: Problem, compiled: Compiled) -> Problem {
    match compiled {
        Compiled::Always => problem,
        Compiled::WhereMediated => Problem::warning(Kind::Misleading, problem.span, problem.message)
            .help("where the kernel mediates such rules, as Ubuntu's does, apparmor_parser refuses this"),
    }
}

fn transition(rule: &FileRule, profile: &str) -> Option<Transition> {
    let Some(name) = rule.exec_target.as_ref().map(|target| &target.text) else { return rule.mode.transition.clone() };
    let unnamed = rule.mode.transition.clone().unwrap_or_default();
    let target = match unnamed.target {
        Target::Child if *name == rule.path.text => Target::Child,
        Target::Child if !name.starts_with(':') => Target::Named(format!("{profile}//{name}")),
        _ => Target::Named(name.clone()),
    };
    Some(Transition { target, ..unnamed })
}

fn check_target_count(rules: &[Rule]) -> Result<(), Problem> {
    let mut names = HashSet::new();
    for rule in rules {
        if let Some(Transition { target: Target::Named(name), .. }) = &rule.transition
            && names.insert(name)
            && names.len() > NAMED_TARGETS
        {
            let message = format!("a profile can name {NAMED_TARGETS} different profiles after `->`, and no more");
            return Err(Problem::error(rule.span, message));
        }
    }
    Ok(())
}

/// What `apparmor_parser` adds so that a task can change its hat or profile.
fn implied_rules(profile: &WrittenProfile) -> Vec<Rule> {
    let changes_hat = (profile.is_hat || !profile.body.children.is_empty()).then_some(profile.name.span);
    let causes = [
        (changes_hat, "/proc/[0-9]*/attr/{apparmor/,}current"),
        (profile.body.change_profile, "/proc/*/attr/{apparmor/,}{current,exec}"),
    ];
    let grants = causes.into_iter().filter_map(|(span, written)| Some((span?, written))).flat_map(|(span, written)| {
        let read = ["/proc/*/attr/apparmor/", "/sys/module/apparmor/parameters/enabled"];
        read.map(|path| (span, path, Access::Read)).into_iter().chain([(span, written, Access::Write)])
    });
    let rule = |(span, path, access)| {
        Some(Rule {
            span,
            pattern: Pattern::new(path).ok()?,
            accesses: Accesses::from_iter([access]),
            transition: None,
            deny: false,
            callers: Callers::only(Caller::Owner),
            priority: 0,
            limits_link_target: false,
        })
    };
    grants.filter_map(rule).collect()
}
