//! AppArmor profiles: parser, lint, matcher and generator. Nothing here knows of Kubernetes.
//!
//! The language is that of `apparmor_parser` 3.0, quirks included; see [`Options::apparmor_4`] for later rules.
//!
//! ```
//! use podfate_apparmor::{Access, Caller, Options, Policy};
//!
//! let policy = Policy::read("web", "profile web {\n  file,\n  deny /etc/** w,\n}\n", &Options::default());
//! assert!(policy.is_valid());
//! let answer = policy.profiles[0].decide("/etc/passwd", Access::Write, Caller::Owner);
//! assert!(!answer.allowed);
//! assert_eq!(answer.rule.map(|rule| policy.line_of(rule)), Some(3));
//! ```

mod access;
mod compile;
pub mod generate;
mod include;
pub mod limits;
mod lint;
mod operation;
mod parse;
mod pattern;
mod policy;
mod problem;
mod profile;
mod variables;

pub use access::{Access, Caller};
pub use include::{Includes, files_in};
pub use operation::Operation;
pub use parse::CAPABILITIES;
pub use policy::{Options, Policy, SourceFile};
pub use problem::{Kind, Problem, Span};
pub use profile::{Answer, Profile};
