//! Rego, compiled once and shared across threads. It answers as OPA would, or says that it cannot.
//!
//! The interpreter is regorus. Where that differs from OPA, the source is rewritten before regorus sees it (`repair`),
//! and every builtin goes through a table of our own (`builtins`). `check` adds OPA's type checking, which regorus
//! lacks.

mod builtins;
mod check;
mod document;
mod error;
mod footprint;
mod names;
mod repair;

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use podfate_data::Value;
use regorus::utils::limits::ExecutionTimerConfig;
use regorus::{Engine, PolicyLengthConfig};

pub use document::Document;
pub use error::{Error, ErrorKind};
pub use footprint::Footprint;

/// The default `timeoutSeconds` of Gatekeeper's validating webhook.
const TIME_LIMIT: Duration = Duration::from_secs(3);
const STEPS_PER_CLOCK_READING: NonZeroU32 = NonZeroU32::MIN.saturating_add(1023);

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
    engine: Engine,
    rule: String,
    packages: Vec<String>,
    data_reads: Vec<DataRead>,
    input_reads: Footprint,
}

impl Policy {
    /// Compiles `modules`, of which the first defines `rule` and the rest are its libraries.
    pub fn compile(modules: &[&str], version: Version, rule: &str) -> Result<Policy, Error> {
        let repaired = repair::repair(modules, version, rule)?;
        let mut engine = Engine::new();
        engine.set_rego_v0(version == Version::V0);
        engine.set_policy_length_config(SOURCE_LIMITS);
        // Our builtins turn OPA's silent failures into undefined themselves, so any error that is left matters.
        engine.set_strict_builtin_errors(true);
        for (module, source) in repaired.sources.into_iter().enumerate() {
            engine.add_policy(module.to_string(), source).map_err(|error| Error::unexpected(&error))?;
        }
        for builtin in repaired.builtins {
            builtin.install(&mut engine).map_err(|error| Error::unexpected(&error))?;
        }
        if !repaired.entry_rules.contains(rule) {
            return Err(Error::new(ErrorKind::Invalid, 0, 1, format!("missing required rules: [{rule}]")));
        }
        let package = engine.get_packages().unwrap_or_default().into_iter().next().unwrap_or_default();
        let rule = format!("{package}.{rule}");
        let repair::Repaired { packages, data_reads, input_reads, .. } = repaired;
        let policy = Policy { engine, rule, packages, data_reads, input_reads };
        policy.with_time_limit(TIME_LIMIT).prepared()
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

    /// The same policy over a `data` document, which must be an object. This costs about as much as compiling.
    pub fn with_data(&self, data: &Document) -> Result<Policy, Error> {
        let mut policy = self.clone();
        policy.engine.add_data(data.0.clone()).map_err(|error| Error::unexpected(&error))?;
        policy.prepared()
    }

    /// The same policy, giving up on an evaluation after `limit` instead of three seconds.
    pub fn with_time_limit(mut self, limit: Duration) -> Policy {
        self.engine.set_execution_timer_config(ExecutionTimerConfig { limit, check_interval: STEPS_PER_CLOCK_READING });
        self
    }

    /// The rule's value, with sets as lists in OPA's order; `None` when it is undefined.
    pub fn evaluate(&self, input: &Document) -> Result<Option<Value>, Error> {
        Some(self.run(input)?).filter(|value| *value != regorus::Value::Undefined).as_ref().map(exported).transpose()
    }

    /// What `rule[x]` binds `x` to: the members of a set, or the keys of an object.
    pub fn keys(&self, input: &Document) -> Result<Vec<Value>, Error> {
        match &self.run(input)? {
            regorus::Value::Set(members) => members.iter_sorted().map(exported).collect(),
            regorus::Value::Object(fields) => fields.iter_sorted().map(|(key, _)| exported(key)).collect(),
            _ => Ok(Vec::new()),
        }
    }

    fn run(&self, input: &Document) -> Result<regorus::Value, Error> {
        builtins::reset_budget();
        let mut engine = self.engine.clone();
        engine.set_input(input.0.clone());
        engine.eval_rule(self.rule.clone()).map_err(|error| Error::of_evaluation(&error))
    }

    /// Does now the analysis that regorus would otherwise repeat in every clone.
    fn prepared(mut self) -> Result<Policy, Error> {
        self.engine.compile_with_entrypoint(&self.rule.as_str().into()).map_err(|error| Error::of_analysis(&error))?;
        Ok(self)
    }
}

fn exported(value: &regorus::Value) -> Result<Value, Error> {
    document::to_json(value).map_err(|gap| Error::unsupported(0, 0, gap))
}
