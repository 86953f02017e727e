//! From a pasted failure to its cause. Nothing here knows of files or terminals.
//!
//! ```text
//! bytes → stream: passages with a cue → peel: wrappers off → read: messages → fold: findings with a count
//! ```
//!
//! `peel` knows no message and `read` no wrapper, so any message is found in any wrapper.

mod fold;
pub mod pages;
mod pattern;
mod peel;
mod read;
mod reading;
mod stream;

pub use fold::{Explained, Explanation};
pub use stream::Explainer;

/// Explains a text that is all at hand.
pub fn explain(text: &str) -> Explained {
    let mut explainer = Explainer::default();
    explainer.feed(text.as_bytes());
    explainer.finish()
}
