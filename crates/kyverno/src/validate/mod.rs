//! The rules that validate (pkg/engine/handlers/validation/validate_resource.go).

mod action;
mod cel;
mod pod_security;

use podfate_admission::stage::Reading;
use podfate_cluster::Defect;
use podfate_data::{Pointer, Text, Value};

use crate::conditions::Conditions;
use crate::context::{Context, Entry};
use crate::exception::Exception;
use crate::halt::{Evaluated, Halt, unless_error};
use crate::pattern::{Fit, Pattern, go_type};
use crate::query::Query;
use crate::response::{Cause, Outcome, Status};
use crate::template::Template;
pub(crate) use action::Action;
use cel::Cel;
pub(crate) use cel::CelConditions;
use pod_security::PodSecurity;

pub(crate) struct Validation {
    rule: Text,
    /// The rule's message as written, and parsed.
    message: (Text, Template),
    test: Test,
    pub allows_existing_violations: bool,
}

enum Test {
    Deny(Conditions),
    Pattern(Patterns),
    AnyPattern(Patterns),
    ForEach(Vec<Loop>),
    PodSecurity(PodSecurity),
    Cel(Box<Cel>),
    /// It is not evaluated, for this reason.
    Unknown(&'static str),
    Nothing,
}

/// A pattern, or a list of them. Those with variables are parsed for each request.
struct Patterns {
    written: Template,
    parsed: Option<Vec<Pattern>>,
}

struct Loop {
    list: Query,
    entries: Vec<Entry>,
    preconditions: Conditions,
    /// `elementScope`: whether patterns describe the element. By default they do if it is a map.
    is_scoped: Option<bool>,
    test: Test,
}

/// What patterns are held against.
#[derive(Clone, Copy)]
struct Subject<'v> {
    value: &'v Value,
    is_element: bool,
    /// How many loops there are around it.
    nesting: usize,
}

impl Test {
    fn new(policy: &Value, written: &Value) -> Test {
        let patterns = |field: &str| {
            let template = Template::new(&written[field]);
            let parsed = template.as_fixed().map(|fixed| parse_patterns(fixed, field == "anyPattern"));
            Patterns { written: template, parsed }
        };
        let each = |each: &Value| Loop {
            list: Query::new(each["list"].str()),
            entries: Entry::all(&each["context"], policy),
            preconditions: Conditions::new(&each["preconditions"]),
            is_scoped: each["elementScope"].as_bool(),
            test: Test::new(policy, each),
        };
        match ["manifests", "deny", "pattern", "anyPattern", "foreach"].into_iter().find(|field| written.has(field)) {
            _ if !written["assert"].is_empty() => Test::Unknown("it is an assertion tree"),
            Some("manifests") => Test::Unknown("it verifies the manifest's signature"),
            Some("deny") => Test::Deny(Conditions::new(&written["deny"]["conditions"])),
            Some("pattern") => Test::Pattern(patterns("pattern")),
            Some("anyPattern") => Test::AnyPattern(patterns("anyPattern")),
            Some(_) => Test::ForEach(written["foreach"].items().iter().map(each).collect()),
            None => Test::Nothing,
        }
    }
}

fn parse_patterns(written: &Value, is_list: bool) -> Vec<Pattern> {
    if is_list { written.items() } else { std::slice::from_ref(written) }.iter().map(Pattern::new).collect()
}

impl Validation {
    /// Compiles `rule`, whose author wrote it, or the one that it comes from, at `path`.
    pub fn new(policy: &Value, path: &Pointer, rule: &Value) -> Result<Validation, Defect> {
        let validate = &rule["validate"];
        let test = if validate.has("podSecurity") {
            Test::PodSecurity(PodSecurity::new(policy, path, &validate["podSecurity"])?)
        } else if !validate["cel"].is_empty() {
            Test::Cel(Cel::new(policy, path, rule)?.into())
        } else {
            Test::new(policy, validate)
        };
        let message = validate["message"].text();
        Ok(Validation {
            rule: rule["name"].text(),
            message: (message.clone(), Template::new(&message.into())),
            allows_existing_violations: !validate["allowExistingViolations"].is_false()
                && !matches!(test, Test::Cel(_)),
            test,
        })
    }

    pub fn is_pod_security(&self) -> bool {
        matches!(self.test, Test::PodSecurity(_))
    }

    pub fn judge<'a>(
        &'a self,
        object: &Value,
        exceptions: &[&Exception],
        context: &mut Context<'a>,
    ) -> Evaluated<Outcome> {
        match &self.test {
            Test::PodSecurity(standard) => standard.judge(&self.rule, object, exceptions),
            test => self.run(test, Subject { value: object, is_element: false, nesting: 0 }, context),
        }
    }

    fn run<'a>(&self, test: &'a Test, subject: Subject, context: &mut Context<'a>) -> Evaluated<Outcome> {
        match test {
            Test::Deny(conditions) => self.deny(conditions, context),
            Test::Pattern(patterns) | Test::AnyPattern(patterns) => {
                let is_any = matches!(test, Test::AnyPattern(_));
                let rendered;
                let parsed = match &patterns.parsed {
                    Some(parsed) => parsed,
                    None => {
                        let written = patterns.written.render(context);
                        let written = written.map_err(|halt| halt.within("variable substitution failed"))?;
                        if context.request.is_redacted() && podfate_cluster::redaction::holds(&written) {
                            return Err(Halt::redacted());
                        }
                        rendered = parse_patterns(&written, is_any);
                        &rendered
                    }
                };
                let mut outcome = match &parsed[..] {
                    _ if subject.value.is_null() => Outcome::NONE,
                    [only] if !is_any => self.pattern(only, subject.value, context)?,
                    all => self.any_pattern(all, subject.value, context)?,
                };
                if subject.is_element && !outcome.causes.is_empty() {
                    let within = |element: Pointer| {
                        outcome
                            .causes
                            .iter()
                            .map(move |cause| Cause { field: element.clone().join(&cause.field), ..cause.clone() })
                    };
                    outcome.causes = context.element_field().into_iter().flat_map(within).collect();
                }
                Ok(outcome)
            }
            Test::ForEach(loops) => self.for_each(loops, subject, context),
            Test::Cel(cel) => cel.judge(&self.rule, context.request),
            Test::Unknown(why) => Err(Halt::Unknown((*why).into())),
            Test::PodSecurity(_) | Test::Nothing => Ok(Outcome::NONE),
        }
    }

    fn passed(&self) -> Outcome {
        Outcome::new(Status::Pass, ["validation rule '", &self.rule, "' passed."].concat())
    }

    /// The rule's message; `None` if a variable in it fails. What podfate cannot know stays as it is written.
    fn wording(&self, context: &mut Context) -> Option<String> {
        worded(&self.message.0, &self.message.1, context)
    }

    fn deny(&self, conditions: &Conditions, context: &mut Context) -> Evaluated<Outcome> {
        let decision = conditions.evaluate(context).map_err(|halt| halt.within("failed to check deny conditions"))?;
        if !decision.holds {
            return Ok(self.passed());
        }
        let message = match (self.message.0.as_str(), decision.message.as_str()) {
            ("", "") => Some(format!("validation error: rule {} failed", self.rule)),
            (_, "") => self.wording(context),
            (own, detail) => {
                let whole = if own.is_empty() { detail.to_owned() } else { format!("{own}; {detail}") };
                worded(&whole, &Template::new(&whole.as_str().into()), context)
            }
        };
        let queries = decision.last_true.map(|condition| condition.queries()).unwrap_or_default();
        let field =
            queries.into_iter().find_map(|query| context.field_read_by(query)).or_else(|| context.element_field());
        let message = message.unwrap_or(decision.message);
        Ok(Outcome::fail(message.clone(), [Cause { words: message, ..Cause::at(field.unwrap_or_default()) }]))
    }

    fn pattern(&self, pattern: &Pattern, value: &Value, context: &mut Context) -> Evaluated<Outcome> {
        let rule = &self.rule;
        match pattern.fit(value, context.request.is_redacted()) {
            Fit::Matches => Ok(self.passed()),
            Fit::Skipped(why) => Ok(Outcome::new(Status::Skip, why)),
            Fit::Hidden => Err(Halt::redacted()),
            Fit::Differs { path, error, causes } => {
                let (status, ending) = match path {
                    Some(path) => (Status::Fail, format!("rule {rule} failed at path {path}")),
                    None => (Status::Error, format!("rule {rule} execution error: {error}")),
                };
                Ok(Outcome { status, ..self.complaint(&ending, &error, causes, context) })
            }
        }
    }

    fn any_pattern(&self, patterns: &[Pattern], value: &Value, context: &mut Context) -> Evaluated<Outcome> {
        let (rule, mut skips, mut failures, mut ways) = (&self.rule, Vec::new(), Vec::new(), Vec::new());
        let mut is_hidden = false;
        for (index, pattern) in patterns.iter().enumerate() {
            match pattern.fit(value, context.request.is_redacted()) {
                Fit::Matches => {
                    return Ok(Outcome::new(
                        Status::Pass,
                        format!("validation rule '{rule}' anyPattern[{index}] passed."),
                    ));
                }
                Fit::Skipped(why) => skips.push(format!("rule {rule}[{index}] skipped: {why}")),
                Fit::Hidden => is_hidden = true,
                Fit::Differs { path, error, causes } => {
                    let ending = path.map_or_else(|| format!(": {error}"), |path| format!(" at path {path}"));
                    failures.push(format!("rule {rule}[{index}] failed{ending}"));
                    ways.push(causes);
                }
            }
        }
        Ok(match (failures.is_empty(), skips.is_empty()) {
            _ if is_hidden => return Err(Halt::redacted()),
            (true, true) => Outcome::new(Status::Pass, self.message.0.as_str()),
            (true, false) => Outcome::new(Status::Skip, skips.join(" ")),
            (false, _) => {
                // Meeting one of the patterns is enough.
                let curable =
                    ways.iter().position(|causes| causes.iter().all(|cause| cause.remedy.is_some())).unwrap_or(0);
                let all = failures.join(" ");
                self.complaint(&all, &all, ways.swap_remove(curable), context)
            }
        })
    }

    /// The failure for a pattern that does not match.
    fn complaint(&self, ending: &str, error: &str, causes: Vec<Cause>, context: &mut Context) -> Outcome {
        let wording = self.wording(context);
        let message = match &wording {
            _ if self.message.0.is_empty() => format!("validation error: {ending}"),
            Some(own) => format!("validation error: {own}{} {ending}", if own.ends_with('.') { "" } else { "." }),
            None => {
                format!("validation error: variables substitution error in rule {} execution error: {error}", self.rule)
            }
        };
        let words = wording.unwrap_or_default();
        Outcome::fail(message, causes.into_iter().map(|cause| Cause { words: words.clone(), ..cause }))
    }

    /// Kyverno passes over a list that fails, and over an error in any element but the last.
    fn for_each<'a>(&self, loops: &'a [Loop], subject: Subject, context: &mut Context<'a>) -> Evaluated<Outcome> {
        let (mut result, mut unknown) = (Outcome::NONE, None);
        for each in loops {
            let Some(elements) = unless_error(context.elements(&each.list))? else { continue };
            let elements = elements.items();
            for (index, element) in elements.iter().enumerate().filter(|(_, element)| !element.is_null()) {
                let is_map = element.as_map().is_some();
                if each.is_scoped == Some(true) && !is_map {
                    let why = "cannot use elementScope=true foreach rules for elements that are not maps";
                    return Err(Halt::Error(format!(
                        "failed to process foreach: {why}, expected type=map got type={}",
                        go_type(element)
                    )));
                }
                let inner = if each.is_scoped.unwrap_or(is_map) {
                    Subject { value: element, is_element: true, ..subject }
                } else {
                    subject
                };
                let inner = Subject { nesting: subject.nesting + 1, ..inner };
                let context = &mut context.for_element(element, index, subject.nesting, &each.entries);
                let judged = each
                    .preconditions
                    .unmet(context)
                    .transpose()
                    .unwrap_or_else(|| self.run(&each.test, inner, context));
                let outcome = judged.unwrap_or_else(Outcome::from);
                match outcome.status {
                    Status::Pass if result.status == Status::NotMatched => {
                        result = Outcome::new(Status::Pass, "rule passed")
                    }
                    Status::Pass | Status::Skip | Status::NotMatched => {}
                    Status::Error if index + 1 < elements.len() => {}
                    // A later element that fails decides, however this one ends.
                    Status::Unknown => unknown = unknown.or(Some(outcome)),
                    Status::Error if unknown.is_some() => {}
                    Status::Fail | Status::Error => {
                        return Ok(Outcome { message: format!("validation failure: {}", outcome.message), ..outcome });
                    }
                }
            }
        }
        Ok(unknown.unwrap_or(result))
    }
}

fn worded(written: &str, template: &Template, context: &mut Context) -> Option<String> {
    match template.render(context) {
        Ok(Value::Str(text)) => {
            if template.as_fixed().is_none() {
                context.request.surroundings.read(Reading::Message(text.clone()));
            }
            Some(text.into())
        }
        Ok(_) => Some("the produced message didn't resolve to a string, check your policy definition.".into()),
        Err(Halt::Unknown(_)) => Some(written.into()),
        Err(Halt::Error(_)) => None,
    }
}
