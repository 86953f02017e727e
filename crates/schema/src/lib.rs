//! The kinds that each Kubernetes version serves, how it decodes them, and the objects that a new cluster has.
//!
//! The facts are in the generated files under `data/`, which are read in place and only as far as needed.

mod decode;
mod kinds;
mod spelling;
mod stock;
mod table;
mod types;

pub use decode::{DecodeError, Decoded, UnknownField, decode, decode_metadata, strict_refusal, type_refusal};
pub use kinds::{Availability, availability, built_in, deprecation_warning, served_resources, served_versions};
pub use spelling::nearest;
pub use stock::{stock_bindings, stock_object, stock_objects};
pub use types::{Field, Merging, Shape, Type};
