//! The conditions of `preconditions`, `deny` and exceptions (`EvaluateConditions`, pkg/engine/variables/evaluate.go).

use podfate_cluster::redaction;
use podfate_data::{Text, Value};

use crate::context::Context;
use crate::halt::{Evaluated, Halt};
use crate::operators::Operator;
use crate::query::Query;
use crate::response::{Outcome, Status};
use crate::template::Template;

/// With none, they hold.
pub(crate) struct Conditions {
    any: Option<Vec<Condition>>,
    all: Vec<Condition>,
    /// What stands between their messages.
    separator: &'static str,
}

pub(crate) struct Condition {
    key: Template,
    operator: Option<Operator>,
    value: Template,
    message: Text,
}

pub(crate) struct Decision<'c> {
    pub holds: bool,
    /// The messages of the conditions that decided it.
    pub message: String,
    /// The last condition that was true.
    pub last_true: Option<&'c Condition>,
}

impl Conditions {
    /// From `any` and `all`, or from a plain list, which means `all`.
    pub fn new(written: &Value) -> Conditions {
        let each = |list: &[Value]| list.iter().map(Condition::new).collect();
        match written.as_list() {
            Some(all) => Conditions { any: None, all: each(all), separator: ";" },
            None => Conditions {
                any: written["any"].as_list().map(each),
                all: each(written["all"].items()),
                separator: "; ",
            },
        }
    }

    pub fn is_empty(&self) -> bool {
        self.any.is_none() && self.all.is_empty()
    }

    pub fn evaluate(&self, context: &mut Context) -> Evaluated<Decision<'_>> {
        // Only conditions with a message are kept, apart by their result.
        let (mut messages, mut last_true) = ([Vec::new(), Vec::new()], None);
        let mut holds = true;
        for (list, is_any) in [(self.any.as_ref(), true), (Some(&self.all), false)] {
            let Some(list) = list else { continue };
            let mut result = !is_any;
            for condition in list {
                result = condition.holds(context)?;
                last_true = Some(condition).filter(|_| result).or(last_true);
                if !condition.message.is_empty() {
                    messages[usize::from(result)].push(condition.message.as_str());
                }
                if result == is_any {
                    break;
                }
            }
            holds &= result;
        }
        Ok(Decision { holds, message: messages[usize::from(holds)].join(self.separator), last_true })
    }

    /// The result of a rule, or of an element, whose preconditions these are, unless they hold.
    pub fn unmet(&self, context: &mut Context) -> Evaluated<Option<Outcome>> {
        let decision = self.evaluate(context).map_err(|halt| halt.within("failed to evaluate preconditions"))?;
        let separator = if decision.message.is_empty() { "" } else { "; " };
        let skip = || Outcome::new(Status::Skip, format!("preconditions not met{separator}{}", decision.message));
        Ok((!decision.holds).then(skip))
    }
}

impl Condition {
    fn new(written: &Value) -> Condition {
        Condition {
            key: Template::new(&written["key"]),
            operator: Operator::named(written["operator"].str()),
            value: Template::new(&written["value"]),
            message: written["message"].text(),
        }
    }

    pub fn queries(&self) -> Vec<&Query> {
        [self.key.queries(), self.value.queries()].concat()
    }

    fn holds(&self, context: &mut Context) -> Evaluated<bool> {
        let key =
            self.key.render(context).map_err(|halt| halt.within("failed to substitute variables in condition key"))?;
        let value = self
            .value
            .render(context)
            .map_err(|halt| halt.within("failed to substitute variables in condition value"))?;
        let operator =
            self.operator.ok_or_else(|| Halt::Error("failed to create handler for condition operator".into()))?;
        if context.request.is_redacted() && [&key, &value].into_iter().any(redaction::holds) {
            return Err(Halt::redacted());
        }
        context.request.budget.spend(effort(&key).saturating_mul(effort(&value)))?;
        Ok(operator.holds(&key, &value))
    }
}

/// Each item of one side may be held against each of the other, and a wildcard against each place in a text.
fn effort(side: &Value) -> usize {
    1 + side.str().len() / 64 + side.items().iter().map(effort).sum::<usize>()
}
