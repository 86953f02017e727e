//! What the API server itself does to an object of a built-in kind, in the order in which it does it:
//! [`set_defaults`], then, after mutating admission, [`prepare`], [`validate`] and [`warnings`].
//!
//! Objects arrive decoded: types are right, and unknown fields, nulls and omitted zero values are gone. Each kind's
//! rules start from its file in `kinds`.
//!
//! Comments name the upstream source of each rule. A path that starts with `pkg/` or `plugin/` is in
//! github.com/kubernetes/kubernetes.

mod address;
mod change;
mod cron;
mod defaults;
mod error;
mod field;
pub mod gates;
mod image;
mod json;
mod key_pair;
mod kinds;
pub mod names;
mod prepare;
mod profile;
mod resource;
mod signing_request;
mod strategy;
mod undecoded;
mod validate;
mod walk;
mod warnings;

pub use address::{Cidr, parse as parse_address};
pub use defaults::set_defaults;
pub use error::{ErrorKind, FieldError, Problem};
pub use kinds::unvalidated;
pub use prepare::prepare;
pub use resource::{is_extended_resource, qos_class};
pub use signing_request::{SigningRequest, read_signing_request};
pub use undecoded::{conversion_error, through_storage, with_empty_lists};
pub use validate::definition::{SchemaAt, structural_schemas};
pub use validate::{forbidden_pod_changes, is_fully_validated, validate, validate_metadata};
pub use warnings::warnings;
