//! A cluster's state as one file that is safe to share.

mod format;
mod share;
pub mod trim;

pub(crate) use format::LAST_LINE;
pub use format::{Header, State};
