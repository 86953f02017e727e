//! Development tools for podfate. None of this is shipped; `docs/development.md` is the manual.

pub mod install;
pub mod plane;
mod tls;
