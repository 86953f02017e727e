//! Kubernetes objects as data: a lossless JSON value, and the quantities, selectors, times and versions in it.

mod diff;
pub mod go;
mod json;
mod kind;
mod map;
pub mod pod;
mod pointer;
mod quantity;
pub mod resources;
mod selector;
mod share;
mod status;
pub mod time;
mod value;
mod version;

pub use diff::{Edit, EditOp, diff, with_sorted_lists};
pub use kind::{GroupKind, Gvk, ObjectKey, Resource};
pub use map::Map;
pub use pointer::Pointer;
pub use quantity::{Quantity, QuantityError, QuantityFormat};
pub use selector::{Operator, Requirement, Selector, SelectorError};
pub use status::{Cause, Status};
pub use value::{Text, Value};
pub use version::{Gate, ServerVersion, Version, VersionError};
