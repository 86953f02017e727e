//! The CEL rules of `x-kubernetes-validations` (`Validator.Validate`,
//! k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/validation.go).

mod input;

use std::sync::Arc;

use podfate_cel::{CompileError, Env, Error, Program, RuntimeError, Spent, Type, Usage, Val};
use podfate_data::{Cause, Value};
use podfate_registry::gates;

use crate::Fault;
use crate::node::{Node, Path, member};
use crate::report::{At, Class, Report};

const RULES: &str = "x-kubernetes-validations";

/// After an error of these types no rule runs, since the object may not fit its schema (`hasBlockingErr`,
/// k8s.io/apiextensions-apiserver/pkg/registry/customresource/strategy.go).
const BLOCKING: [Class; 5] = [Class::WrongType, Class::Required, Class::Unsupported, Class::TooLong, Class::TooMany];
const BLOCKED: &str = "some validation rules were not checked because the object was invalid; correct the existing \
                       errors to complete validation";

/// If `messageExpression` gives more bytes than this, `message` is used instead.
const LONGEST_MESSAGE: usize = 5 * 1024;

pub struct Compiled {
    program: Result<Program, CompileError>,
    reads_old: bool,
}

pub fn check(root: &Node, earlier: &[Cause], report: &mut Report) {
    if !report.release().enabled(gates::CUSTOM_RESOURCE_VALIDATION_EXPRESSIONS) {
        return;
    }
    let mut causes = earlier.iter().chain(report.found.faults.iter().map(|fault| &fault.cause));
    if !causes.any(|cause| BLOCKING.iter().any(|class| class.words().0 == cause.reason)) {
        let env = Env::new(report.release().version, Usage::Stored).with_escaped_fields();
        let env = env.input("self", Type::Dyn).input("oldSelf", Type::Dyn);
        Judge { env, report, spent: Some(Spent::default()) }.node(root);
    } else if has_rules(root.schema) {
        let at = At(String::new(), root.path.pointer());
        let remark = report.fault(at, Class::Invalid, Some(Value::null()), BLOCKED, "");
        report.found.faults.push(Fault { message: None, ..remark });
    }
}

fn has_rules(schema: &Value) -> bool {
    let others = ["items", "additionalProperties"].into_iter().filter_map(|key| schema.get(key));
    let mut inner = schema["properties"].entries().iter().map(|(_, inner)| inner).chain(others);
    !schema[RULES].is_empty() || inner.any(has_rules)
}

struct Judge<'r, 'a> {
    env: Env,
    report: &'r mut Report<'a>,
    /// What the rules have cost, or `None` once a cost limit has stopped them all.
    spent: Option<Spent>,
}

impl Judge<'_, '_> {
    fn node(&mut self, node: &Node) {
        if node.value.is_null() {
            return;
        }
        if !node.schema[RULES].is_empty() {
            let typed = |value| input::typed(value, node.schema, self.report.release().version);
            let (own, old) = (typed(node.value), node.old.map(typed));
            node.schema[RULES].items().iter().for_each(|rule| self.rule(node, rule, &own, old.as_ref()));
        }
        node.each_child(|child| self.node(child));
    }

    fn rule(&mut self, node: &Node, rule: &Value, own: &Val, old: Option<&Val>) {
        let compiled = self.compile(&rule["rule"]);
        let plain = [own.clone(), old.cloned().unwrap_or(Val::Null)];
        let inputs = match rule["optionalOldSelf"].is_true() && self.report.served.ratchets() {
            true => [own.clone(), Val::optional(old.cloned())],
            false if compiled.reads_old && old.is_none() => return,
            false => plain.clone(),
        };
        let name = rule["message"].as_str().unwrap_or(rule["rule"].str()).trim();
        let detail = match self.eval(&compiled, &inputs) {
            None | Some(Ok(Val::Bool(true))) => return,
            Some(Ok(_)) => return self.broken(node, rule, &plain, compiled.reads_old),
            Some(Err(Error::Unknown(why))) => return self.report.cannot_check(node.path.pointer(), why),
            Some(Err(error @ Error::Budget)) => error.to_string(),
            Some(Err(error @ Error::CostLimit)) => {
                format!(
                    "'{error}': no further validation rules will be run due to call cost exceeds limit for rule: {name}"
                )
            }
            Some(Err(Error::Runtime(error @ RuntimeError::NoSuchOverload(_)))) => format!(
                "'{error}': call arguments did not match a supported operator, function or macro signature for rule: {name}"
            ),
            Some(Err(Error::Runtime(error))) => format!("{error} evaluating rule: {name}"),
        };
        let (at, shown) = (At(node.path.keyed(), node.path.pointer()), Value::from(node.schema["type"].str()));
        self.report.fail(at, Class::Invalid, Some(&shown), &detail, format_args!("makes a rule fail: {detail}"));
    }

    /// Reports a rule that is false.
    fn broken(&mut self, node: &Node, rule: &Value, inputs: &[Val], is_transition: bool) {
        let release = self.report.release();
        let fixed = || match rule["message"].str().trim() {
            "" => format!("failed rule: {}", rule["rule"].str().trim()),
            message => message.into(),
        };
        let message = self.computed_message(rule, inputs).unwrap_or_else(fixed);
        let shown = match node.value {
            _ if release.before(35) => Some(node.schema["type"].str().into()),
            Value::List(_) | Value::Map(_) => None,
            scalar => Some(scalar.clone()),
        };
        let (class, shown, detail) = match rule["reason"].str() {
            _ if release.before(28) => (Class::Invalid, shown, &*message),
            "FieldValueForbidden" => (Class::Forbidden, None, &*message),
            "FieldValueRequired" => (Class::Required, None, &*message),
            "FieldValueDuplicate" => (Class::Duplicate, shown, ""),
            _ => (Class::Invalid, shown, &*message),
        };
        let at = below(&node.path, node.schema, if release.since(28) { rule["fieldPath"].str() } else { "" });
        let fault = self.report.fault(at, class, shown.as_ref(), detail, format_args!("breaks a rule: {message}"));
        if !is_transition && node.unchanged && self.report.served.ratchets() {
            self.report.found.warnings.push(format!("{}: {}", fault.cause.field, fault.cause.message));
        } else {
            self.report.found.faults.push(fault);
        }
    }

    fn computed_message(&mut self, rule: &Value, inputs: &[Val]) -> Option<String> {
        let source = rule.get("messageExpression").filter(|_| self.report.release().since(27))?;
        let computed = self.eval(&self.compile(source), inputs)?.ok()?;
        let text = computed.as_str()?.trim();
        ((1..=LONGEST_MESSAGE).contains(&text.len()) && !text.contains('\n')).then(|| text.into())
    }

    fn compile(&self, source: &Value) -> Arc<Compiled> {
        self.report.served.definition.programs.get((self.report.release().version, source.text()), || {
            match self.env.clone().hiding("oldSelf").compile(source.str(), &[]) {
                Ok(program) => Compiled { program: Ok(program), reads_old: false },
                Err(_) => {
                    let program = self.env.compile(source.str(), &[]);
                    Compiled { reads_old: program.is_ok(), program }
                }
            }
        })
    }

    /// The API server stores no definition whose rules do not compile. So a compile error here is podfate's own, and
    /// makes the result unknown.
    fn eval(&mut self, compiled: &Compiled, inputs: &[Val]) -> Option<Result<Val, Error>> {
        let mut run = self.env.run(inputs).after(self.spent?);
        let result = match &compiled.program {
            Ok(program) => run.eval(program),
            Err(error) => Err(Error::Unknown(format!("a rule does not compile: {}", error.summary()))),
        };
        self.spent = Some(run.spent()).filter(|_| !matches!(result, Err(Error::Budget | Error::CostLimit)));
        Some(result)
    }
}

/// The place that a rule's `fieldPath`, such as `.limits['a.b']`, names, as far as the schema has it.
fn below(path: &Path, schema: &Value, route: &str) -> At {
    let next = match route.strip_prefix("['") {
        Some(quoted) => quoted.split_once("']"),
        None => route.strip_prefix('.').map(|rest| rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()))),
    };
    match next.and_then(|(key, rest)| Some((member(schema, key)?, rest))) {
        Some(((inner, step), rest)) => below(&path.then(step), inner, rest),
        None => At(path.keyed(), path.pointer()),
    }
}
