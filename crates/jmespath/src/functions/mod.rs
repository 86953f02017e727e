//! The functions: JMESPath's own, and Kyverno's (kyverno.io/docs/policy-types/cluster-policy/jmespath).

mod arithmetic;
mod collections;
mod text;
mod time;
mod versions;

use std::fmt::{self, Display};
use std::sync::{Arc, OnceLock};

use podfate_data::{Text, Value};
use podfate_re2::Regex;

use crate::Error;
use crate::go::{float, go_display};
use crate::parse::Node;
use crate::work::Work;

type Found = Result<Value, Error>;
type Search = fn(&Node, &Value, &mut Work) -> Found;

/// A function's name, the types that each parameter takes, and its body.
type Function = (&'static str, &'static [&'static [Type]], fn(&mut Call) -> Found);

/// These take one or more arguments of their one parameter's type.
const VARIADIC: [&str; 2] = ["merge", "not_null"];
/// What it costs to compile a regular expression that is not written in the call.
const REGEX_STEPS: usize = 10_000;

#[derive(Clone, Copy)]
enum Type {
    Any,
    Number,
    String,
    Array,
    Object,
    Numbers,
    Strings,
    Reference,
}

const ANY: &[Type] = &[Type::Any];
const NUMBER: &[Type] = &[Type::Number];
const STRING: &[Type] = &[Type::String];
const ARRAY: &[Type] = &[Type::Array];
const OBJECT: &[Type] = &[Type::Object];
const SCALAR: &[Type] = &[Type::String, Type::Number];

impl Type {
    fn name(self) -> &'static str {
        match self {
            Type::Any => "any",
            Type::Number => "number",
            Type::String => "string",
            Type::Array => "array",
            Type::Object => "object",
            Type::Numbers => "array[number]",
            Type::Strings => "array[string]",
            Type::Reference => "expref",
        }
    }

    fn admits(self, Argument { value, node }: &Argument) -> bool {
        let all = |name| value.as_list().is_some_and(|items| items.iter().all(|item| item.type_name() == name));
        match self {
            Type::Any => true,
            Type::Numbers => all("number"),
            Type::Strings => all("string"),
            Type::Reference => matches!(node, Node::Reference(_)),
            _ => value.type_name() == self.name(),
        }
    }
}

pub(crate) struct Argument<'a> {
    pub(crate) value: Value,
    pub(crate) node: &'a Node,
}

/// The function that one place in an expression calls.
pub(crate) struct Callee {
    name: Text,
    function: Option<&'static Function>,
    /// The first argument as a regular expression, if it is a literal.
    regex: OnceLock<Result<Arc<Regex>, podfate_re2::Error>>,
}

impl fmt::Debug for Callee {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

impl Callee {
    pub(crate) fn new(name: Text) -> Callee {
        let tables = [collections::FUNCTIONS, text::FUNCTIONS, arithmetic::FUNCTIONS, time::FUNCTIONS];
        let function = tables.into_iter().flatten().find(|(known, ..)| *known == name);
        Callee { name, function, regex: OnceLock::new() }
    }

    pub(crate) fn call(&self, arguments: &[Argument], work: &mut Work, search: Search) -> Found {
        let (name, parameters, body) =
            self.function.ok_or_else(|| Error::Failed(format!("unknown function: {}", self.name)))?;
        if arguments.len() != parameters.len() && (arguments.is_empty() || !VARIADIC.contains(name)) {
            return Err(Error::Failed("incorrect number of args".into()));
        }
        for (argument, types) in arguments.iter().zip(parameters.iter().cycle()) {
            let value = &argument.value;
            work.spend(value.items().len() + value.entries().len())?;
            work.spend_bytes(value.str().len())?;
            if !types.iter().any(|kind| kind.admits(argument)) {
                work.weigh(value)?;
                let names: Vec<_> = types.iter().map(|kind| format!("\"{}\"", kind.name())).collect();
                let (value, names) = (go_display(value), names.join(", "));
                return Err(Error::Failed(format!(
                    "Invalid type for: {value}, expected: []jmespath.JpType{{{names}}}"
                )));
            }
        }
        let result = body(&mut Call { callee: self, arguments, work, search })?;
        work.weigh(&result).map(|()| result)
    }
}

/// A call whose arguments have the right number and types.
struct Call<'a> {
    callee: &'a Callee,
    arguments: &'a [Argument<'a>],
    work: &'a mut Work,
    search: Search,
}

impl<'a> Call<'a> {
    fn value(&self, index: usize) -> &'a Value {
        self.arguments.get(index).map_or(Value::null(), |argument| &argument.value)
    }

    fn str(&self, index: usize) -> &'a str {
        self.value(index).str()
    }

    fn number(&self, index: usize) -> f64 {
        float(self.value(index)).unwrap_or_default()
    }

    /// The value of the `&expression` at `index` for each of `items`.
    fn apply(&mut self, index: usize, items: &[Value]) -> Result<Vec<Value>, Error> {
        let Some(Node::Reference(node)) = self.arguments.get(index).map(|argument| argument.node) else {
            return Ok(Vec::new());
        };
        items.iter().map(|item| (self.search)(node, item, self.work)).collect()
    }

    fn regex(&mut self) -> Result<Arc<Regex>, Error> {
        let pattern = self.str(0);
        let compile = || podfate_re2::compile(pattern).map(Arc::new);
        let compiled = match self.arguments.first() {
            Some(Argument { node: Node::Literal(_), .. }) => self.callee.regex.get_or_init(compile).clone(),
            _ => self.work.spend(REGEX_STEPS).map(|()| compile())?,
        };
        compiled.map_err(|error| match error {
            podfate_re2::Error::Unsupported(_) => Error::Unknown(error.to_string()),
            podfate_re2::Error::Invalid { .. } => self.error(error),
        })
    }

    fn error(&self, problem: impl Display) -> Error {
        Error::Failed(format!("JMESPath function '{}': {problem}", self.callee.name))
    }

    fn unknown(&self, reason: &str) -> Error {
        Error::Unknown(format!("{}() {reason}", self.callee.name))
    }
}

fn failed(problem: impl Display) -> Error {
    Error::Failed(problem.to_string())
}
