//! What the API server does to a custom resource, in the order in which it does it: [`Served::decode`], then after the
//! mutating webhooks and policies, [`Served::prepare`] and [`Served::validate`].
//!
//! A definition's schema is read in place. Only its patterns and rules are compiled, each once and on first use.

mod cost;
mod decode;
mod definition;
mod memo;
mod node;
mod openapi;
mod report;
mod review;
mod rules;
mod sizes;
mod structure;
mod warnings;

pub use definition::{Definition, Served};
pub use report::{Fault, Gap, Validated};
pub use review::review_definition;
pub use warnings::definition_warnings;
