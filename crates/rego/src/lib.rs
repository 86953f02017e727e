//! Rego, compiled once and shared across threads. It answers as OPA would, or says that it cannot.
//!
//! regorus parses the modules, and `check` adds OPA's type checking. Nearly all are then `compiled`. The rest go to
//! regorus's `interpreter`: where that differs from OPA, the source is rewritten before it sees it (`repair`). For both,
//! every builtin goes through a table of our own (`builtins`).

mod builtins;
mod check;
mod compiled;
mod document;
mod error;
mod footprint;
mod interpreter;
mod names;
mod order;
mod repair;

use std::collections::BTreeSet;
use std::num::{NonZeroU32, NonZeroUsize};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use podfate_data::Value;
use regorus::PolicyLengthConfig;

use compiled::{Given, Program, Stop, Unknowns};
pub use document::Document;
pub use error::{Error, ErrorKind};
pub use footprint::Footprint;
use interpreter::Interpreter;

/// The default `timeoutSeconds` of Gatekeeper's validating webhook.
const TIME_LIMIT: Duration = Duration::from_secs(3);

/// regorus's defaults refuse long lines that OPA takes. The API server's own limit on an object is lower than these.
const SOURCE_LIMITS: PolicyLengthConfig = PolicyLengthConfig {
    max_col: NonZeroU32::MIN.saturating_add(16 << 20),
    max_file_bytes: NonZeroUsize::MIN.saturating_add(16 << 20),
    max_lines: NonZeroUsize::MIN.saturating_add(16 << 20),
};

/// The syntax in which modules are read. A v0 module may still `import rego.v1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// Rule bodies need no `if`, and the newer keywords need an import.
    V0,
    /// The syntax of OPA 1.0.
    V1,
}

/// A place under `data` that a module reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataRead {
    /// Which of the modules reads it.
    pub module: usize,
    /// The line, from 1.
    pub line: u32,
    /// The keys below `data`; `None` for one that is computed or iterated over.
    pub path: Vec<Option<String>>,
}

/// One rule, ready to be evaluated on many inputs.
#[derive(Clone)]
pub struct Policy {
    program: Option<Arc<Program>>,
    interpreter: Interpreter,
    /// With the interpreter that holds it, once that is needed.
    data: Option<(Document, OnceLock<Result<Interpreter, Error>>)>,
    time_limit: Duration,
    packages: Vec<String>,
    data_reads: Vec<DataRead>,
    input_reads: Footprint,
}

impl Policy {
    /// Compiles `modules`, of which the first defines `rule` and the rest are its libraries.
    pub fn compile(modules: &[&str], version: Version, rule: &str) -> Result<Policy, Error> {
        let repaired = repair::repair(modules, version, rule)?;
        let interpreter = Interpreter::new(repaired.sources, &repaired.builtins, version, rule)?;
        if !repaired.entry_rules.contains(rule) {
            return Err(Error::new(ErrorKind::Invalid, 0, 1, format!("missing required rules: [{rule}]")));
        }
        Ok(Policy {
            program: repaired.program.map(Arc::new),
            interpreter: interpreter.prepared()?,
            data: None,
            time_limit: TIME_LIMIT,
            packages: repaired.packages,
            data_reads: repaired.data_reads,
            input_reads: repaired.input_reads,
        })
    }

    /// The package of each module, such as `lib.helpers`.
    pub fn packages(&self) -> &[String] {
        &self.packages
    }

    /// Everything under `data` that the modules mention, other packages included.
    pub fn data_reads(&self) -> &[DataRead] {
        &self.data_reads
    }

    /// All of `input` that the modules can read.
    pub fn input_reads(&self) -> &Footprint {
        &self.input_reads
    }

    /// The same policy over a `data` document, which must be an object.
    pub fn with_data(&self, data: &Document) -> Policy {
        let program = self.program.clone().filter(|program| !program.overlaps(data.json()));
        Policy { program, data: Some((data.clone(), OnceLock::new())), ..self.clone() }
    }

    /// The same policy, giving up on an evaluation after `limit` instead of three seconds.
    pub fn with_time_limit(self, limit: Duration) -> Policy {
        Policy { time_limit: limit, ..self }
    }

    /// The same policy for the interpreter alone, to compare with. `None` if that is all that it has.
    pub fn uncompiled(&self) -> Option<Policy> {
        self.program.as_ref().map(|_| Policy { program: None, ..self.clone() })
    }

    /// The rule's value, with sets as lists in OPA's order; `None` when it is undefined.
    pub fn evaluate(&self, input: &Value) -> Result<Option<Value>, Error> {
        self.run(input, Program::value, |value| {
            Some(value).filter(|value| **value != regorus::Value::Undefined).map(exported).transpose()
        })
    }

    /// What `rule[x]` binds `x` to: the members of a set, or the keys of an object.
    pub fn keys(&self, input: &Value) -> Result<Vec<Value>, Error> {
        let keys = self.run(input, Program::keys, |value| {
            let keys: regorus::Value = match value {
                regorus::Value::Set(_) => value.clone(),
                regorus::Value::Object(fields) => {
                    fields.iter().map(|(key, _)| key.clone()).collect::<BTreeSet<_>>().into()
                }
                _ => return Ok(None),
            };
            Ok(Some(exported(&keys)?.items().to_vec()))
        });
        keys.map(Option::unwrap_or_default)
    }

    /// The [keys](Policy::keys) that depend on no text in `input` that `is_unknown`, nor on a list that ends with one,
    /// and whether there can be no others.
    pub fn sure_keys(&self, input: &Value, is_unknown: fn(&str) -> bool) -> (Vec<Value>, bool) {
        let data = self.data.as_ref().map_or(Value::null(), |(data, _)| data.json());
        let deadline = Instant::now().checked_add(self.time_limit);
        let given = Given { input, data, deadline, unknowns: Some(Unknowns(is_unknown)) };
        builtins::reset_budget();
        let found = self.program.as_ref().map_or(Err(Stop::Declined), |program| program.sure_keys(given));
        found.unwrap_or_else(|stop| (Vec::new(), stop == Stop::Undefined))
    }

    /// What the program answers, or else what `export` makes of the interpreter's value. The two share the time.
    fn run<T>(
        &self,
        input: &Value,
        answer: fn(&Program, Given) -> Result<T, Stop>,
        export: fn(&regorus::Value) -> Result<Option<T>, Error>,
    ) -> Result<Option<T>, Error> {
        let start = Instant::now();
        let data = self.data.as_ref().map_or(Value::null(), |(data, _)| data.json());
        let given = Given { input, data, deadline: start.checked_add(self.time_limit), unknowns: None };
        builtins::reset_budget();
        match self.program.as_ref().map_or(Err(Stop::Declined), |program| answer(program, given)) {
            Ok(answer) => return Ok(Some(answer)),
            Err(Stop::Undefined) => return Ok(None),
            Err(Stop::Timeout) => return Err(Error::timeout()),
            Err(Stop::Declined | Stop::Unknown) => {}
        }
        let time_left = self.time_limit.saturating_sub(start.elapsed());
        export(&self.interpreter()?.run(self.input_reads.convert(input), time_left)?)
    }

    fn interpreter(&self) -> Result<&Interpreter, Error> {
        let Some((data, loaded)) = &self.data else { return Ok(&self.interpreter) };
        loaded.get_or_init(|| self.interpreter.with_data(data.converted())).as_ref().map_err(Error::clone)
    }
}

fn exported(value: &regorus::Value) -> Result<Value, Error> {
    document::to_json(value).map_err(|gap| Error::unsupported(0, 0, gap))
}
