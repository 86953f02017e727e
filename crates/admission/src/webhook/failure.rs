//! The ways in which a webhook gives no answer.

use podfate_data::Status;
use podfate_data::go::Quoted;
use podfate_finding::{Fault, Finding, Id};

use super::Endpoint;
use crate::stage::Stop;

/// Why there is no reply.
#[derive(Clone, Debug)]
pub enum Failure {
    /// The call fails, as it would for the API server.
    Call {
        /// What went wrong.
        fault: Fault,
        /// kube-apiserver's error message.
        error: String,
    },
    /// podfate cannot tell what the webhook would answer. The warning names the gap.
    Unknown(Box<Finding>),
}

impl Failure {
    /// A call that fails with `fault`, which the server words as `error`.
    pub fn call(fault: Fault, error: impl Into<String>) -> Failure {
        Failure::Call { fault, error: error.into() }
    }

    /// A gap in what podfate knows, with the warning that names it.
    pub fn unknown(finding: Finding) -> Failure {
        Failure::Unknown(Box::new(finding))
    }

    pub(super) fn into_stop(self, endpoint: &Endpoint) -> Stop {
        let (fault, error) = match self {
            Failure::Unknown(gap) => return Stop::Unknown(gap),
            Failure::Call { fault, error } => (fault, error),
        };
        let name = endpoint.name();
        let status = Status::internal(format!("failed calling webhook {}: {error}", Quoted(name)));
        let closed = Finding::error(fault.id(), format!("{name} fails, so the request is refused: {}", fault.why()))
            .placed(endpoint.place(fault.field(), ""))
            .help(fault.help());
        let open = Finding::warning(Id::WebhookFailedOpen, format!("{name} failed and was skipped: {}", fault.why()))
            .placed(endpoint.place("/failurePolicy", "hid the failure"))
            .help(format!("{} If anything relies on it, set failurePolicy: Fail.", fault.help()));
        Stop::malfunction(status, closed, open)
    }
}
