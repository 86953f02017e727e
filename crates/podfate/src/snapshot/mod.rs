//! A cluster's state as one file that is safe to share.

mod format;
mod share;
pub mod trim;

pub use format::{Header, State};
