//! Every builtin that a policy may call, and whether podfate's code or regorus's evaluates it.
//!
//! As in OPA, a builtin is undefined on arguments that it cannot take.

mod collections;
mod encoding;
mod glob;
mod network;
mod numbers;
mod patterns;
mod sprintf;
mod strings;

use std::borrow::Cow;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::LazyLock;

use regorus::unstable::{ArithOp, BUILTINS, Expr, Ref, Source, Span};
use regorus::{Engine, Value};

pub(crate) use self::strings::lower;
use crate::document::TOO_LARGE;

/// The longest string and the largest collection that a builtin may make.
const MAX_BYTES: usize = 16 << 20;
const MAX_ITEMS: usize = 1 << 20;
/// What all the calls of one evaluation may make together.
const MAX_BYTES_MADE: usize = 256 << 20;

thread_local!(static MADE: Cell<usize> = const { Cell::new(0) });

const UNREACHABLE: &str = "the interpreter's builtins cannot be reached";

/// Why a builtin has no value.
enum Failure {
    /// It is undefined in OPA too.
    Undefined,
    /// It may have a value in OPA, which podfate cannot compute.
    Gap(Cow<'static, str>),
}

impl From<anyhow::Error> for Failure {
    fn from(_: anyhow::Error) -> Failure {
        Failure::Undefined
    }
}

impl From<&'static str> for Failure {
    fn from(gap: &'static str) -> Failure {
        Failure::Gap(gap.into())
    }
}

type Outcome = Result<Value, Failure>;
/// A name, its number of parameters and its code.
type Own = (&'static str, u8, fn(&Arguments) -> Outcome);

/// The arguments of a call.
struct Arguments(Vec<Value>);

impl Arguments {
    fn get(&self, index: usize) -> &Value {
        self.0.get(index).unwrap_or(&Value::Undefined)
    }

    fn str(&self, index: usize) -> Result<&str, Failure> {
        text(self.get(index))
    }

    fn int(&self, index: usize) -> Result<i64, Failure> {
        if let Value::Number(number) = self.get(index) { number.as_i64() } else { None }.ok_or(Failure::Undefined)
    }

    /// Calls regorus's builtin `name` with these arguments.
    fn lent_to(&self, name: &str) -> Outcome {
        borrow(*BUILTINS.get(name).ok_or(UNREACHABLE)?, self)
    }

    /// The members of an array or a set.
    fn members(&self, index: usize) -> Result<Vec<&Value>, Failure> {
        match self.get(index) {
            Value::Array(items) => Ok(items.iter().collect()),
            Value::Set(items) => Ok(items.iter_sorted().collect()),
            _ => Err(Failure::Undefined),
        }
    }
}

fn text(value: &Value) -> Result<&str, Failure> {
    if let Value::String(text) = value { Ok(text) } else { Err(Failure::Undefined) }
}

fn array<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
    items.into_iter().map(Into::into).collect::<Vec<Value>>().into()
}

/// Refuses, before it is made, a result of `count` times `each` that would pass `limit`.
fn within(limit: usize, count: usize, each: usize) -> Result<(), Failure> {
    if count.saturating_mul(each) <= limit { Ok(()) } else { Err(TOO_LARGE.into()) }
}

const OWN: [&[Own]; 8] = [
    collections::BUILTINS,
    encoding::BUILTINS,
    glob::BUILTINS,
    network::BUILTINS,
    numbers::BUILTINS,
    patterns::BUILTINS,
    sprintf::BUILTINS,
    strings::BUILTINS,
];

/// Those of regorus that agree with OPA's.
const BORROWED: &str = "array.concat array.reverse array.slice base64.decode base64.encode base64url.decode \
    base64url.encode base64url.encode_no_pad bits.and bits.negate bits.or bits.rsh bits.xor ceil contains \
    endswith floor format_int graph.reachable hex.decode hex.encode intersection is_array is_boolean is_null is_number \
    is_object is_set is_string json.filter json.patch json.remove object.filter object.keys \
    object.remove object.union object.union_n product round split startswith strings.any_prefix_match \
    strings.any_suffix_match strings.count strings.reverse sum trim trim_left trim_prefix trim_right trim_space \
    trim_suffix type_name union units.parse_bytes";

/// Builtins that make an evaluation unsupported only if it reaches them: names, arity and why.
const LACKING: [(&str, u8, &str); 8] = [
    ("http.send external_data net.lookup_ip_addr", 1, "needs the network"),
    ("time.now_ns", 0, "needs the time of the request"),
    ("opa.runtime rego.metadata.chain rego.metadata.rule", 0, "needs the running OPA"),
    ("rand.intn", 2, "is random"),
    ("uuid.rfc4122", 1, "is random"),
    (
        "crypto.md5 crypto.sha1 crypto.x509.parse_certificates io.jwt.decode net.cidr_expand net.cidr_merge time.clock \
         time.date time.format time.parse_duration_ns time.parse_rfc3339_ns time.weekday urlquery.decode \
         urlquery.decode_object urlquery.encode urlquery.encode_object uuid.parse yaml.marshal",
        1,
        "is not evaluated",
    ),
    (
        "graph.reachable_paths json.marshal_with_options json.match_schema net.cidr_contains_matches regex.globs_match \
         strings.render_template time.diff time.parse_ns",
        2,
        "is not evaluated",
    ),
    ("regex.template_match time.add_date", 4, "is not evaluated"),
];

/// OPA has, or may come to have, further builtins under these names.
const NAMESPACES: &str = "array base64 base64url bits crypto glob graph graphql hex http internal io json net numbers \
    object opa providers rand regex rego semver strings time units uri urlquery uuid yaml assign eq walk";

const DEPRECATED: &str =
    "all any cast_array cast_boolean cast_null cast_object cast_set cast_string net.cidr_overlap re_match set_diff";

#[derive(Clone, Copy)]
enum Code {
    Own(fn(&Arguments) -> Outcome),
    Borrowed(regorus::unstable::BuiltinFcn),
    Lacking(&'static str),
}

/// A builtin that a policy calls.
#[derive(Clone, Copy)]
pub(crate) struct Builtin {
    pub name: &'static str,
    pub arity: u8,
    code: Code,
}

fn listed(names: &'static str, name: &str) -> Option<&'static str> {
    names.split(' ').find(|listed| *listed == name)
}

pub(crate) fn find(name: &str) -> Option<Builtin> {
    if let Some(&(name, arity, code)) = OWN.into_iter().flatten().find(|own| own.0 == name) {
        return Some(Builtin { name, arity, code: Code::Own(code) });
    }
    if let Some(name) = listed(BORROWED, name) {
        return BUILTINS.get(name).map(|theirs| Builtin { name, arity: theirs.1, code: Code::Borrowed(*theirs) });
    }
    let lacking = |&(names, arity, why)| Some(Builtin { name: listed(names, name)?, arity, code: Code::Lacking(why) });
    LACKING.iter().find_map(lacking)
}

/// The builtin that stands for an operator.
pub(crate) fn arithmetic(operator: &ArithOp) -> &'static str {
    match operator {
        ArithOp::Add => "__plus",
        ArithOp::Sub => "__minus",
        ArithOp::Mul => "__mul",
        ArithOp::Div => "__div",
        ArithOp::Mod => "__rem",
    }
}

/// A regular expression that podfate can compile.
pub(crate) fn regex(pattern: &str) -> Option<Rc<podfate_re2::Regex>> {
    patterns::compiled(pattern).ok()
}

/// Whether OPA may have a builtin that [`find`] does not know.
pub(crate) fn may_exist(name: &str) -> bool {
    name.split('.').next().is_some_and(|namespace| listed(NAMESPACES, namespace).is_some())
}

/// Whether Rego v1 refuses the builtin.
pub(crate) fn is_deprecated(name: &str) -> bool {
    listed(DEPRECATED, name).is_some()
}

impl Builtin {
    /// Puts it in the place of regorus's own.
    pub fn install(self, engine: &mut Engine) -> anyhow::Result<()> {
        engine.add_extension(self.name.into(), self.arity, Box::new(move |arguments| self.evaluate(arguments)))
    }

    /// Its value, which may be undefined. An error is a gap.
    pub fn evaluate(&self, arguments: Vec<Value>) -> anyhow::Result<Value> {
        match self.call(&Arguments(arguments)).and_then(bounded) {
            Ok(value) => Ok(value),
            Err(Failure::Undefined) => Ok(Value::Undefined),
            Err(Failure::Gap(why)) => Err(anyhow::Error::msg(why)),
        }
    }

    fn call(&self, arguments: &Arguments) -> Outcome {
        match self.code {
            Code::Own(code) => code(arguments),
            Code::Borrowed(theirs) => borrow(theirs, arguments),
            Code::Lacking(why) => Err(Failure::Gap(format!("{} {why}", self.name).into())),
        }
    }
}

/// Calls a builtin of regorus, which wants source positions for its error messages.
fn borrow((code, _): regorus::unstable::BuiltinFcn, arguments: &Arguments) -> Outcome {
    static NOWHERE: LazyLock<Option<(Span, Vec<Ref<Expr>>)>> = LazyLock::new(|| {
        let source = Source::from_contents(String::new(), " ".into()).ok()?;
        let span = Span { source, line: 1, col: 1, start: 0, end: 0 };
        let parameter = Ref::new(Expr::Null { span: span.clone(), value: Value::Null, eidx: 0 });
        Some((span, vec![parameter; 4]))
    });
    let (span, parameters) = NOWHERE.as_ref().ok_or(UNREACHABLE)?;
    let parameters = parameters.get(..arguments.0.len()).unwrap_or_default();
    Ok(code(span, parameters, &arguments.0, true)?)
}

/// Gives the evaluation that starts on this thread its whole budget.
pub(crate) fn reset_budget() {
    MADE.set(0);
}

fn bounded(value: Value) -> Outcome {
    let bytes = match &value {
        Value::String(text) => within(MAX_BYTES, text.len(), 1).map(|()| text.len())?,
        // An array that is shared was passed through, not allocated by this call.
        Value::Array(items) if regorus::Rc::strong_count(items) == 1 => {
            within(MAX_ITEMS, items.len(), 1).map(|()| items.len() * size_of::<Value>())?
        }
        _ => 0,
    };
    MADE.set(MADE.get().saturating_add(bytes));
    within(MAX_BYTES_MADE, MADE.get(), 1).map(|()| value)
}
