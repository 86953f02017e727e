//! Development tools for podfate. None of this is shipped; `CONTRIBUTING.md` is the manual.

pub mod bench;
pub mod compare;
pub mod generate;
pub mod grammar;
pub mod hooks;
pub mod install;
mod judge;
pub mod node;
pub mod plane;
mod progress;
pub mod random;
pub mod record;
pub mod replay;
pub mod scheduling;
pub mod served;
pub mod suite;
mod tls;

pub use tls::provider as crypto_provider;
