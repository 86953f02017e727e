//! Why an evaluation has no result, and the limits on it.

use std::cell::Cell;
use std::fmt::Display;

use podfate_data::Value;

/// How many expressions, comparisons and copied values one rule may take.
const MOST_STEPS: usize = 5_000_000;
/// How deep a value that a rule computes may be nested.
const DEEPEST: usize = 256;

#[derive(Clone, Debug)]
pub(crate) enum Halt {
    /// Kyverno gets this error too.
    Error(String),
    /// podfate cannot tell, for this reason.
    Unknown(String),
}

pub(crate) type Evaluated<T> = Result<T, Halt>;

impl Halt {
    /// As Go wraps an error: `step: cause`.
    pub fn within(self, step: impl Display) -> Halt {
        match self {
            Halt::Error(cause) => Halt::Error(format!("{step}: {cause}")),
            unknown => unknown,
        }
    }

    pub fn redacted() -> Halt {
        Halt::Unknown(podfate_cluster::redaction::WHY.into())
    }
}

/// `None` for an error that Kyverno passes over. A gap in podfate is never passed over.
pub(crate) fn unless_error<T>(result: Evaluated<T>) -> Evaluated<Option<T>> {
    match result {
        Err(Halt::Error(_)) => Ok(None),
        other => other.map(Some),
    }
}

/// The steps that the current rule has taken.
#[derive(Clone, Default)]
pub(crate) struct Budget(Cell<usize>);

impl Budget {
    pub fn reset(&self) {
        self.0.set(0);
    }

    pub fn spend(&self, steps: usize) -> Evaluated<()> {
        self.0.set(self.0.get().saturating_add(steps));
        if self.0.get() > MOST_STEPS {
            return Err(Halt::Unknown(format!("it takes over {MOST_STEPS} steps")));
        }
        Ok(())
    }

    /// Pays for a walk of `value`. Values share their parts, so a few variables can stand for a huge one.
    pub fn weigh(&self, value: &Value) -> Evaluated<()> {
        self.weigh_at(value, 0)
    }

    fn weigh_at(&self, value: &Value, depth: usize) -> Evaluated<()> {
        if depth > DEEPEST {
            return Err(Halt::Unknown(format!("it makes a value that is nested over {DEEPEST} levels deep")));
        }
        self.spend(1 + value.str().len() / 8)?;
        let mut inner = value.items().iter().chain(value.entries().iter().map(|(_, inner)| inner));
        inner.try_for_each(|inner| self.weigh_at(inner, depth + 1))
    }
}
