//! Kyverno's ClusterPolicy, Policy and PolicyException (kyverno.io), as Kyverno 1.17 evaluates them.
//!
//! [`Policy::compile`] parses a policy once, with its autogen rules. [`Policy::mutate`] and [`Policy::validate`] apply
//! it to a [`Request`], which comes from an API server ([`Request::of_admission`]) or from a test
//! ([`StandIns::request`]). Upstream files are named by their path in kyverno/kyverno.

mod autogen;
mod background;
mod conditions;
mod context;
mod exception;
mod halt;
mod lint;
mod matching;
mod mutate;
mod operators;
mod pattern;
mod policy;
mod query;
mod request;
mod response;
mod rule;
mod stand_ins;
mod template;
mod validate;

pub use background::{Deed, Effect};
pub use context::ApiPath;
pub use exception::Exception;
pub use matching::KindSelector;
pub use pattern::Pattern;
pub use podfate_jmespath::wildcard_matches;
pub use policy::Policy;
pub use request::{Request, Requester, Surroundings};
pub use response::{Cause, Response, RuleKind, RuleResult, Status};
pub use stand_ins::{RuleValues, StandIns};
