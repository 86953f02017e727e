//! Development tools for podfate. None of this is shipped; `docs/development.md` is the manual.

pub mod compare;
pub mod hooks;
pub mod generate;
pub mod install;
pub mod plane;
pub mod record;
pub mod suite;
mod tls;
