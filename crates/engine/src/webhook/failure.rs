//! The ways in which a webhook gives no answer.

use podfate_data::Status;
use podfate_data::go::Quoted;

use super::Endpoint;
use crate::stage::Stop;
use crate::{Finding, Id};

/// Why there is no reply.
#[derive(Clone, Debug)]
pub enum Failure {
    /// The call fails, as it would for the API server.
    Call {
        /// What went wrong.
        fault: Fault,
        /// The server's words for it.
        error: String,
    },
    /// podfate cannot tell what the webhook would answer. The warning names the gap.
    Unknown(Box<Finding>),
}

macro_rules! faults {
    ($($variant:ident $name:literal $id:ident $field:literal $why:literal $help:literal)+) => {
        /// What goes wrong in a call.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Fault {
            $(#[doc = $why] $variant,)+
        }

        impl Fault {
            /// The name in recordings.
            pub fn name(self) -> &'static str {
                match self { $(Fault::$variant => $name,)+ }
            }

            /// The fault with this name.
            pub fn named(name: &str) -> Option<Fault> {
                match name { $($name => Some(Fault::$variant),)+ _ => None }
            }

            /// The id of its finding when the webhook fails closed.
            pub fn id(self) -> Id {
                match self { $(Fault::$variant => Id::$id,)+ }
            }

            /// The webhook's field to look at first.
            pub fn field(self) -> &'static str {
                match self { $(Fault::$variant => $field,)+ }
            }

            /// What is wrong with the webhook, in plain words.
            pub fn why(self) -> &'static str {
                match self { $(Fault::$variant => $why,)+ }
            }

            /// What to do about it.
            pub fn help(self) -> &'static str {
                match self { $(Fault::$variant => $help,)+ }
            }
        }
    };
}

faults! {
    WrongAuthority "wrong-authority" WebhookTls "/clientConfig/caBundle"
        "its certificate is not signed by its caBundle"
        "Put the signer of its serving certificate in the caBundle, or restart it so that it serves the current one."
    NoAuthority "no-authority" WebhookTls "/clientConfig/caBundle"
        "its caBundle holds no certificate"
        "Fill in the caBundle, or repair whatever is meant to inject it."
    Expired "expired" WebhookTls "/clientConfig"
        "its certificate has expired or is not valid yet"
        "Renew the certificate, and restart the webhook."
    WrongName "wrong-name" WebhookTls "/clientConfig"
        "its certificate is not valid for the name that it is called by"
        "Issue the certificate again with that name among its subject alternative names."
    Handshake "handshake" WebhookTls "/clientConfig"
        "the TLS handshake with it fails"
        "Check that it serves HTTPS on that port."
    Refused "refused" WebhookUnreachable "/clientConfig"
        "it refuses the connection"
        "Start the webhook, or delete its configuration if it was uninstalled."
    Unreachable "unreachable" WebhookUnreachable "/clientConfig"
        "it cannot be reached, or drops the connection"
        "Check its address, and that its pods are ready."
    TimedOut "timed-out" WebhookTimeout "/timeoutSeconds"
        "it does not answer in time"
        "Check its load, and that no firewall stands between the control plane and its port."
    HttpError "http-error" WebhookBadReply "/clientConfig"
        "it answers with an HTTP error"
        "Check the path that it is called at, and read its log."
    BadReply "bad-reply" WebhookBadReply "/name"
        "its reply is no valid AdmissionReview"
        "This is a fault in the webhook: read its log, and upgrade it."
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
