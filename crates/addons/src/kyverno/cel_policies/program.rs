//! The expressions of one policy, with those of its exceptions (pkg/cel/policies/{vpol,mpol}/compiler).

use podfate_admission::policy::{Conditions, Expression, Fault, Inputs, Mutations, Scope};
use podfate_admission::stage::{Notes, Request};
use podfate_cel::{Run, Type, Val};
use podfate_cluster::Defect;
use podfate_data::{Pointer, Text, Value, Version, map};

use super::Verdict;
use super::library::{self, Calls, Context};

/// The version of Kubernetes' CEL libraries in Kyverno, whatever the cluster's is.
const LIBRARIES: Version = Version(35);
const PRIORITY: &str = "polex.kyverno.io/priority";

pub(super) struct Program {
    scope: Scope,
    /// The namespace to which `resource.Get` and `resource.List` are confined, or empty.
    namespace: Text,
    exceptions: Vec<Exception>,
    body: Body,
}

enum Body {
    Validating(Validating),
    Mutating(Box<Mutations>),
    /// The match conditions, and the expressions that call `generator.Apply`.
    Generating(Vec<Expression>, Vec<Expression>),
}

struct Validating {
    conditions: Vec<Expression>,
    validations: Vec<Validation>,
    annotations: Vec<Expression>,
    /// `failurePolicy: Ignore`, which excuses only an error in a match condition.
    is_lenient: bool,
}

struct Validation {
    test: Expression,
    message_expression: Option<Expression>,
    message: Text,
}

struct Exception {
    object: Value,
    conditions: Vec<Expression>,
}

pub(super) fn is_mutating(policy: &Value) -> bool {
    policy["kind"].str().ends_with("MutatingPolicy")
}

fn conditions_in(scope: &Scope) -> Result<Vec<Expression>, Defect> {
    let path = Pointer::new("/spec/matchConditions");
    scope.items(&path).map(|(path, _)| scope.compile(path.key("expression"), &[Type::Bool])).collect()
}

/// A false condition wins over the errors of others, and so does an unknown one, which may be false.
fn all_hold(conditions: &[Expression], run: &mut Run) -> Result<bool, Fault> {
    let mut faults = Vec::new();
    for condition in conditions {
        match condition.eval(run) {
            Ok(value) if value.is_true() => {}
            Ok(_) => return Ok(false),
            Err(fault) => faults.push(fault),
        }
    }
    faults.into_iter().min_by_key(|fault| !fault.is_unknown()).map_or(Ok(true), Err)
}

impl Program {
    pub(super) fn new(policy: &Value, exceptions: &[Value]) -> Result<Program, Defect> {
        let is_namespaced = policy["kind"].str().starts_with("Namespaced");
        let allowances = ["allowedImages", "allowedValues"].map(|field| (field, Type::list(Type::String)));
        let bare = Scope::of_product(policy, LIBRARIES, &("exceptions", Type::object("libs.Exception", allowances)))
            .changed(|env| env.with_bindings().with_library(library::declarations(is_namespaced)));
        let exception = |object: &Value| {
            conditions_in(&bare.for_owner(object)).map(|conditions| Exception { object: object.clone(), conditions })
        };
        let variables = Pointer::new("/spec/variables");
        let (scope, body) = if is_mutating(policy) {
            let scope = bare.changed(|env| env.with_patch_types()).with_variables(&variables)?;
            let conditions = Conditions::new(&scope, &"/spec/matchConditions".into())?;
            let mutations = Mutations::in_scope(&scope, conditions)?;
            (scope, Body::Mutating(mutations.into()))
        } else if policy["kind"].str().ends_with("GeneratingPolicy") {
            let scope = bare.clone().with_variables(&variables)?;
            let compile = |(path, _): (Pointer, _)| scope.compile(path.key("expression"), &[Type::Bool]);
            let steps = scope.items(&"/spec/generate".into()).map(compile).collect::<Result<_, _>>()?;
            let conditions = conditions_in(&scope)?;
            (scope, Body::Generating(conditions, steps))
        } else {
            let scope = bare.clone().with_variables(&variables)?;
            let validating = Validating::new(policy, &scope, conditions_in(&bare)?)?;
            (scope, Body::Validating(validating))
        };
        Ok(Program {
            exceptions: exceptions.iter().map(exception).collect::<Result<_, _>>()?,
            namespace: if is_namespaced { policy.namespace().into() } else { Text::default() },
            scope,
            body,
        })
    }

    pub(super) fn run(&self, request: &Request, object: &Value, context: &Context, notes: &mut Notes) -> Verdict {
        let calls = Calls { context, namespace: &self.namespace, made: Default::default() };
        let excepting = self.exceptions.iter().flat_map(|exception| &exception.conditions);
        let verdict = match &self.body {
            Body::Validating(body) => {
                let inputs = Inputs::new(request, object, body.expressions().chain(excepting), notes);
                self.validate(body, inputs.with_host(&calls), object)
            }
            Body::Mutating(body) => {
                let inputs = Inputs::new(request, object, body.expressions().chain(excepting), notes);
                self.mutate(body, request, inputs.with_host(&calls), object)
            }
            Body::Generating(conditions, steps) => {
                let inputs = Inputs::new(request, object, conditions.iter().chain(steps).chain(excepting), notes);
                let has_run = self.generate(conditions, steps, &inputs.with_host(&calls));
                has_run
                    .map(|has_run| if has_run { Verdict::Passed(calls.made.take().into()) } else { Verdict::Skipped })
            }
        };
        verdict.unwrap_or_else(Verdict::from)
    }

    /// Kyverno limits the cost of each expression, but not their sum.
    fn start<'r>(&'r self, inputs: &'r Inputs) -> Run<'r> {
        inputs.run(&self.scope).with_budget(u64::MAX)
    }

    fn validate(&self, body: &Validating, inputs: Inputs, object: &Value) -> Result<Verdict, Fault> {
        let mut covering = Vec::new();
        for exception in &self.exceptions {
            if body.excuse(all_hold(&exception.conditions, &mut self.start(&inputs)))? {
                covering.push(&exception.object);
            }
        }
        let allowed = |field: &str| -> Value { covering.iter().flat_map(|one| one["spec"][field].items()).collect() };
        let (images, values) = (allowed("images"), allowed("allowedValues"));
        if !covering.is_empty() && images.is_empty() && values.is_empty() {
            return Ok(excepted(&covering, object));
        }
        let inputs = inputs.with_params(&map! { "allowedImages" => images, "allowedValues" => values });
        body.judge(&mut self.start(&inputs), object)
    }

    fn generate(&self, conditions: &[Expression], steps: &[Expression], inputs: &Inputs) -> Result<bool, Fault> {
        for exception in &self.exceptions {
            if all_hold(&exception.conditions, &mut self.start(inputs))? {
                return Ok(false);
            }
        }
        let run = &mut self.start(inputs);
        Ok(all_hold(conditions, run)? && steps.iter().try_for_each(|step| step.eval(run).map(drop)).map(|()| true)?)
    }

    fn mutate(&self, body: &Mutations, request: &Request, inputs: Inputs, object: &Value) -> Result<Verdict, Fault> {
        let mut covering = Vec::new();
        // Kyverno lifts a MutatingPolicy as soon as an exception's first condition holds.
        for exception in &self.exceptions {
            if let Some(first) = exception.conditions.first()
                && first.eval(&mut self.start(&inputs))?.is_true()
            {
                covering.push(&exception.object);
            }
        }
        if !covering.is_empty() {
            return Ok(excepted(&covering, object));
        }
        Ok(body.apply(request, inputs)?.map_or(Verdict::Skipped, Verdict::Passed))
    }
}

/// The exception with the highest priority says what is reported.
fn excepted(covering: &[&Value], object: &Value) -> Verdict {
    let deciding = covering.iter().rev().max_by_key(|one| one.labels()[PRIORITY].str().parse::<u64>().unwrap_or(0));
    match deciding.is_some_and(|exception| exception["spec"]["reportResult"] == "pass") {
        true => Verdict::Passed(object.clone()),
        false => Verdict::Skipped,
    }
}

impl Validating {
    fn new(policy: &Value, scope: &Scope, conditions: Vec<Expression>) -> Result<Validating, Defect> {
        let validation = |(path, fields): (Pointer, &Value)| {
            let computed = (!fields["messageExpression"].is_empty()).then(|| path.clone().key("messageExpression"));
            Ok(Validation {
                test: scope.compile(path.key("expression"), &[Type::Bool])?,
                message_expression: computed.map(|path| scope.compile(path, &[Type::String])).transpose()?,
                message: fields["message"].text(),
            })
        };
        let annotation =
            |(path, _): (Pointer, _)| scope.compile(path.key("valueExpression"), &[Type::String, Type::Null]);
        Ok(Validating {
            conditions,
            validations: scope.items(&"/spec/validations".into()).map(validation).collect::<Result<_, _>>()?,
            annotations: scope.items(&"/spec/auditAnnotations".into()).map(annotation).collect::<Result<_, _>>()?,
            is_lenient: policy["spec"]["failurePolicy"] == "Ignore",
        })
    }

    fn expressions(&self) -> impl Iterator<Item = &Expression> + Clone {
        let validations =
            self.validations.iter().flat_map(|one| std::iter::once(&one.test).chain(&one.message_expression));
        self.conditions.iter().chain(validations).chain(&self.annotations)
    }

    fn excuse(&self, hold: Result<bool, Fault>) -> Result<bool, Fault> {
        hold.or_else(|fault| if self.is_lenient && !fault.is_unknown() { Ok(false) } else { Err(fault) })
    }

    /// Kyverno stops at the first validation that is not true.
    fn judge(&self, run: &mut Run, object: &Value) -> Result<Verdict, Fault> {
        if !self.excuse(all_hold(&self.conditions, run))? {
            return Ok(Verdict::Skipped);
        }
        // An unknown validation leaves the verdict open only if no later one fails.
        let mut gap = None;
        for (index, validation) in self.validations.iter().enumerate() {
            let test = &validation.test;
            match test.eval(run) {
                Ok(value) if value.is_true() => {}
                Err(fault) if fault.is_unknown() => gap = gap.or(Some(fault)),
                Err(fault) => return Ok(Verdict::Broken(fault, run.deciding_field(&test.program, object))),
                Ok(_) => {
                    let mut faults = self.annotations.iter().filter_map(|annotation| annotation.eval(run).err());
                    if let Some(fault) = faults.find(|fault| !fault.is_unknown()) {
                        return Err(fault);
                    }
                    let (message, field) = (validation.message(run, index), run.deciding_field(&test.program, object));
                    return Ok(Verdict::Failed { message, field, place: test.labelled("is false") });
                }
            }
        }
        gap.map_or_else(|| Ok(Verdict::Passed(object.clone())), Err)
    }
}

impl Validation {
    fn message(&self, run: &mut Run, index: usize) -> String {
        let message = match self.message_expression.as_ref().map(|expression| expression.eval(run)) {
            Some(Ok(Val::Str(message))) => message,
            Some(Err(fault)) if !fault.is_unknown() => {
                return format!("failed to evaluate message expression: {}", fault.error);
            }
            _ => self.message.clone(),
        };
        if message.is_empty() { format!("CEL expression validation failed at index {index}") } else { message.into() }
    }
}
