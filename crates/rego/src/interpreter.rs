//! regorus, with the repaired modules and our builtins. It evaluates what is not compiled.

use std::num::NonZeroU32;
use std::time::Duration;

use regorus::utils::limits::ExecutionTimerConfig;
use regorus::{Engine, Value};

use crate::builtins::{self, Builtin};
use crate::{Error, SOURCE_LIMITS, Version};

const STEPS_PER_CLOCK_READING: NonZeroU32 = NonZeroU32::MIN.saturating_add(1023);

#[derive(Clone)]
pub(crate) struct Interpreter {
    engine: Engine,
    /// The full name of the rule that is asked for.
    rule: String,
}

impl Interpreter {
    pub fn new(sources: Vec<String>, builtins: &[Builtin], version: Version, rule: &str) -> Result<Interpreter, Error> {
        let mut engine = Engine::new();
        engine.set_rego_v0(version == Version::V0);
        engine.set_policy_length_config(SOURCE_LIMITS);
        // Our builtins turn OPA's silent failures into undefined themselves, so any error that is left matters.
        engine.set_strict_builtin_errors(true);
        for (module, source) in sources.into_iter().enumerate() {
            engine.add_policy(module.to_string(), source).map_err(|error| Error::unexpected(&error))?;
        }
        for builtin in builtins {
            builtin.install(&mut engine).map_err(|error| Error::unexpected(&error))?;
        }
        let package = engine.get_packages().unwrap_or_default().into_iter().next().unwrap_or_default();
        Ok(Interpreter { engine, rule: format!("{package}.{rule}") })
    }

    /// Does now the analysis that regorus would otherwise repeat in every clone.
    pub fn prepared(mut self) -> Result<Interpreter, Error> {
        self.engine.compile_with_entrypoint(&self.rule.as_str().into()).map_err(|error| Error::of_analysis(&error))?;
        Ok(self)
    }

    /// This costs about as much as compiling.
    pub fn with_data(&self, data: Value) -> Result<Interpreter, Error> {
        let mut interpreter = self.clone();
        interpreter.engine.add_data(data).map_err(|error| Error::unexpected(&error))?;
        interpreter.prepared()
    }

    pub fn run(&self, input: Value, limit: Duration) -> Result<Value, Error> {
        builtins::reset_budget();
        let mut engine = self.engine.clone();
        engine.set_execution_timer_config(ExecutionTimerConfig { limit, check_interval: STEPS_PER_CLOCK_READING });
        engine.set_input(input);
        engine.eval_rule(self.rule.clone()).map_err(|error| Error::of_evaluation(&error))
    }
}
