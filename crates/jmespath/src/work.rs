//! The steps that a search has left.

use podfate_data::Value;

use crate::{Error, MAX_STEPS};

const BYTES_PER_STEP: usize = 16;
/// Room for the deepest object that can be read, inside what an expression builds around it.
const MAX_VALUE_DEPTH: usize = 2 * podfate_yaml::MAX_DEPTH;

pub(crate) struct Work(usize);

impl Work {
    pub(crate) fn new() -> Work {
        Work(MAX_STEPS)
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Error> {
        self.0 = self.0.checked_sub(steps).ok_or(Error::Limit("work"))?;
        Ok(())
    }

    pub(crate) fn spend_bytes(&mut self, bytes: usize) -> Result<(), Error> {
        self.spend(bytes / BYTES_PER_STEP)
    }

    /// Pays for all of a value. Clones share storage, so `[@, @] | [@, @] | …` would else double it for one step.
    pub(crate) fn weigh(&mut self, value: &Value) -> Result<(), Error> {
        self.weigh_at(value, 0)
    }

    fn weigh_at(&mut self, value: &Value, depth: usize) -> Result<(), Error> {
        if depth > MAX_VALUE_DEPTH {
            return Err(Error::Limit("depth"));
        }
        self.spend(1 + value.str().len() / BYTES_PER_STEP)?;
        value.items().iter().try_for_each(|item| self.weigh_at(item, depth + 1))?;
        value.entries().iter().try_for_each(|(key, field)| {
            self.spend_bytes(key.len())?;
            self.weigh_at(field, depth + 1)
        })
    }
}
