//! Validations, for Gatekeeper's CEL templates too (`Validate`,
//! apiserver/admission/plugin/policy/validating/validator.go).

use podfate_cel::{EXPRESSION_LIMIT, Error, POLICY_BUDGET, Run, Spent, Type};
use podfate_cluster::Defect;
use podfate_data::{Pointer, Text, Value};
use podfate_finding::Place;

use super::{Conditions, Expression, Fault, Inputs, Scope};

/// kube-apiserver ignores a longer result of `messageExpression`.
const LONGEST_MESSAGE: usize = 5 * 1024;

/// Match conditions, validations and audit annotations, compiled.
pub struct Validations {
    scope: Scope,
    conditions: Conditions,
    rules: Vec<Rule>,
    annotations: Vec<Expression>,
}

struct Rule {
    test: Expression,
    message_expression: Option<Expression>,
    message: Text,
    reason: Text,
}

/// A result other than a validation that is true.
#[derive(Clone, Debug)]
pub enum Failure {
    /// A validation is false.
    Violated {
        /// From `messageExpression` or `message`.
        message: String,
        /// Such as `Forbidden`; `Invalid` if the policy gives none.
        reason: Text,
        /// The field of the object that decided it, if one did.
        field: Option<Pointer>,
        /// The validation's expression.
        place: Place,
    },
    /// A match condition or validation has no result. The field is the one that it read last.
    Broken(Fault, Option<Pointer>),
    /// An audit annotation has no result.
    Annotation(Fault),
}

impl Failure {
    /// The part of its message that expressions may have computed.
    pub fn computed(&self) -> Value {
        match self {
            Failure::Violated { message, .. } => message.as_str().into(),
            Failure::Broken(fault, _) | Failure::Annotation(fault) => fault.quotation(),
        }
    }
}

impl Rule {
    fn new(scope: &Scope, path: Pointer, validation: &Value) -> Result<Rule, Defect> {
        let message_expression = (!validation["messageExpression"].is_empty()).then(|| {
            let scope = scope.changed(|env| env.hiding("authorizer").hiding("authorizer.requestResource"));
            scope.compile(path.clone().key("messageExpression"), &[Type::String])
        });
        Ok(Rule {
            test: scope.compile(path.key("expression"), &[Type::Bool])?,
            message_expression: message_expression.transpose()?,
            message: validation["message"].str().trim().into(),
            reason: validation["reason"].as_str().unwrap_or("Invalid").into(),
        })
    }

    #[cold]
    fn message(&self, run: &mut Run) -> String {
        let computed = self.message_expression.as_ref().and_then(|expression| expression.eval(run).ok());
        let computed = computed.as_ref().and_then(|value| value.as_str()).unwrap_or_default().trim();
        let usable = |text: &&str| !text.is_empty() && text.len() <= LONGEST_MESSAGE && !text.contains('\n');
        let given = Some(computed).filter(usable).or(Some(self.message.as_str()).filter(|text| !text.is_empty()));
        given.map_or_else(|| format!("failed expression: {}", self.test.program.source().trim()), str::to_owned)
    }
}

impl Validations {
    /// Compiles the `validations` and `auditAnnotations` below `path` in the scope's owner.
    pub fn new(scope: Scope, conditions: Conditions, path: &Pointer) -> Result<Validations, Defect> {
        let (rules, annotations) = (path.clone().key("validations"), path.clone().key("auditAnnotations"));
        let rules = scope.items(&rules).map(|(path, validation)| Rule::new(&scope, path, validation));
        let rules = rules.collect::<Result<_, _>>()?;
        let annotations = scope
            .items(&annotations)
            .map(|(path, _)| scope.compile(path.key("valueExpression"), &[Type::String, Type::Null]))
            .collect::<Result<_, _>>()?;
        Ok(Validations { scope, conditions, rules, annotations })
    }

    /// Every expression, for [`Inputs::new`].
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> + Clone {
        let rules = self.rules.iter().flat_map(|rule| std::iter::once(&rule.test).chain(&rule.message_expression));
        self.conditions.expressions.iter().chain(rules).chain(&self.annotations)
    }

    /// Whether the match conditions hold.
    pub fn applies(&self, inputs: &Inputs) -> bool {
        self.conditions.hold(inputs).unwrap_or(false)
    }

    /// The failures in the server's order; none if the conditions do not hold.
    pub fn evaluate(&self, inputs: &Inputs) -> Vec<Failure> {
        let failures =
            self.conditions.hold(inputs).and_then(|hold| if hold { self.failures(inputs) } else { Ok(Vec::new()) });
        failures.unwrap_or_else(|fault| vec![Failure::Broken(fault, None)])
    }

    /// Running out of the cost budget discards every other result.
    fn failures(&self, inputs: &Inputs) -> Result<Vec<Failure>, Fault> {
        let (mut run, mut messages) = (inputs.run(&self.scope), None);
        let mut failures = Vec::new();
        for rule in &self.rules {
            let result = rule.test.eval(&mut run);
            let field = || run.deciding_field(&rule.test.program, &inputs.object);
            failures.push(match result {
                Ok(value) if value.is_true() => continue,
                Ok(_) => Failure::Violated {
                    message: rule.message(messages.get_or_insert_with(|| inputs.run_unauthorized(&self.scope))),
                    reason: rule.reason.clone(),
                    field: field(),
                    place: rule.test.labelled("is false"),
                },
                Err(fault) if run.may_be_spent() => return Err(fault),
                Err(fault) if matches!(fault.error, Error::Runtime(_)) => Failure::Broken(fault, field()),
                Err(fault) => Failure::Broken(fault, None),
            });
        }
        self.afford_messages(inputs, run.spent())?;
        if !self.annotations.is_empty() {
            let mut run = inputs.run(&self.scope);
            let faults = self.annotations.iter().filter_map(|annotation| annotation.eval(&mut run).err());
            failures.extend(faults.map(Failure::Annotation));
        }
        Ok(failures)
    }

    /// A server evaluates every `messageExpression`, on what the validations have left of the budget.
    fn afford_messages(&self, inputs: &Inputs, spent: Spent) -> Result<(), Fault> {
        let mut messages = self.rules.iter().filter_map(|rule| rule.message_expression.as_ref());
        if spent.most().saturating_add(messages.clone().count() as u64 * EXPRESSION_LIMIT) <= POLICY_BUDGET {
            return Ok(());
        }
        let mut run = inputs.run_unauthorized(&self.scope).after(spent);
        let excess = messages.find_map(|message| message.eval(&mut run).err().filter(|_| run.may_be_spent()));
        excess.map_or(Ok(()), |fault| {
            Err(Fault { message: format!("failed messageExpression: {}", fault.message), ..fault })
        })
    }
}
