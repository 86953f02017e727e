//! From a pasted failure to its cause. Nothing here knows of files or terminals.
//!
//! ```text
//! bytes → stream: passages with a cue → strip: wrappers off → read: messages → fold: findings with a count
//! ```
//!
//! `strip` knows no message and `read` no wrapper, so any message is found in any wrapper.

mod cue;
mod fold;
pub mod pages;
mod pattern;
mod read;
mod reading;
mod stream;
mod strip;

pub use fold::{Explained, Explanation, MOST_ERRORS};
pub use stream::Explainer;

/// Explains a text that is in memory as a whole.
pub fn explain(text: &str) -> Explained {
    let mut explainer = Explainer::default();
    explainer.feed(text.as_bytes());
    explainer.finish()
}
