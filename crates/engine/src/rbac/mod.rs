//! Who may do what.

use podfate_data::Value;

use crate::stage::{Notes, Outcome, Request, Stop};
use crate::{Cluster, Finding, Id};

/// The cluster's roles and bindings.
pub struct Index;

impl Index {
    pub(crate) fn new(_cluster: &Cluster) -> Index {
        Index
    }
}

pub(crate) fn authorize(request: &Request, _notes: &mut Notes) -> Outcome {
    if request.user.is_in("system:masters") {
        return Ok(());
    }
    Err(Stop::unknown(Finding::warning(Id::PolicyNotEvaluated, "RBAC is not evaluated")))
}

pub(crate) fn prevent_escalation(request: &Request, _object: &Value, notes: &mut Notes) -> Outcome {
    authorize(request, notes)
}
