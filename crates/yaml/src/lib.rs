//! YAML and JSON as Kubernetes reads them, with source spans.
//!
//! ```
//! let documents = podfate_yaml::read("mode: 0644\n---\nenabled: on\n")?;
//! assert_eq!(documents[0].value["mode"].int(), 420);
//! assert!(documents[1].value["enabled"].is_true());
//! # Ok::<(), podfate_yaml::Error>(())
//! ```

mod build;
pub mod edit;
mod encoding;
mod events;
mod limits;
mod outline;
mod quick;
mod repeats;
mod scalar;
mod skim;
mod stream;
mod write;

pub use encoding::{NotText, decode, encode_like};
pub use outline::{Outline, Spot};
pub use repeats::Repeats;
pub use skim::skim;
pub use stream::{Document, Stream, read};
pub use write::write;

/// How deep lists and maps may nest.
pub const MAX_DEPTH: usize = 127;

/// Why text cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The byte at which the trouble was noticed.
    pub offset: usize,
    /// The cause.
    pub message: String,
    /// Whether the text is past a limit, rather than malformed.
    pub is_past_limit: bool,
}

impl Error {
    fn new(offset: usize, message: impl Into<String>) -> Error {
        Error { offset, message: message.into(), is_past_limit: false }
    }

    fn past_limit(offset: usize, limit: String) -> Error {
        Error { offset, message: format!("this is past the limit: {limit}"), is_past_limit: true }
    }
}
