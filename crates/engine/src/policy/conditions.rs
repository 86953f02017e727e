//! Match conditions.

use podfate_data::{Pointer, Value};

use crate::cluster::Defect;
use crate::stage::{Notes, Outcome, Request, Stop};
use crate::{Cluster, Finding, Id};

/// A list of `matchConditions`.
pub struct Conditions {
    count: usize,
}

impl Conditions {
    /// The conditions at `path` in a webhook configuration; there need be none.
    pub fn of_webhook(_cluster: &Cluster, configuration: &Value, path: &Pointer) -> Result<Conditions, Defect> {
        Ok(Conditions { count: path.find(configuration).map_or(0, |conditions| conditions.items().len()) })
    }

    /// Whether the webhook is called. A condition that errs is a malfunction, unless another is false.
    pub fn admit_webhook(&self, _request: &Request, _object: &Value, _notes: &mut Notes) -> Outcome<bool> {
        if self.count == 0 {
            return Ok(true);
        }
        Err(Stop::unknown(Finding::warning(Id::PolicyNotEvaluated, "its match conditions are not evaluated")))
    }
}
