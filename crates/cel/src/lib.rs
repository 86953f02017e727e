//! The Common Expression Language, with the libraries and cost limits that Kubernetes gives it. In comments, `cel-go/`
//! stands for github.com/google/cel-go.
//!
//! An [`Env`] names the version and the inputs. It compiles expressions into [`Program`]s, refusing what the API server
//! refuses. A [`Run`] binds the inputs and evaluates programs against one cost budget, sharing memoised `variables`.
//!
//! ```
//! use podfate_cel::{Env, Type, Usage, Val};
//! use podfate_data::{Version, map};
//!
//! let env = Env::new(Version(34), Usage::New).input("self", Type::Dyn).input("oldSelf", Type::Dyn);
//! let rule = env.compile("self.replicas >= oldSelf.replicas", &[Type::Bool])?;
//!
//! let inputs = [Val::from(&map! { "replicas" => 3 }), Val::from(&map! { "replicas" => 2 })];
//! assert_eq!(env.run(&inputs).eval(&rule), Ok(Val::Bool(true)));
//!
//! let inputs = [Val::from(&map! {}), Val::from(&map! { "replicas" => 2 })];
//! assert_eq!(env.run(&inputs).eval(&rule).unwrap_err().to_string(), "no such key: replicas");
//! # Ok::<(), podfate_cel::CompileError>(())
//! ```
//!
//! JSON converts to a [`Val`] in constant time. Where a schema makes a string a timestamp or a duration, build the
//! value with [`Val::object`], [`Val::list`], [`Val::timestamp`] and [`Val::duration`].
//! [`Error::Unknown`] means that podfate cannot tell the result. It must make the verdict `unknown`, and never trigger
//! a policy's `failurePolicy`.

mod check;
mod env;
mod error;
mod estimate;
mod eval;
mod library;
mod program;
mod syntax;
mod types;
mod value;

pub use env::{Env, Usage};
pub use error::{CompileError, Error, RuntimeError};
pub use estimate::{Sizes, device_sizes};
pub use eval::{CONDITIONS_BUDGET, EXPRESSION_LIMIT, POLICY_BUDGET, Redaction, Run, Spent};
pub use library::authz::{AccessCheck, Authorizer, Decision};
pub use library::hosted::{Host, Library};
pub use program::Program;
pub use syntax::RESERVED;
pub use types::{ObjectType, Type};
pub use value::{Dict, List, ListType, Struct, Val};
