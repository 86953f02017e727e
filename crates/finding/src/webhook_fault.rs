//! The ways in which a call to a webhook fails, with what to do about each.

use crate::id::Id;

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
