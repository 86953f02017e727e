//! Functions that a product adds to Kubernetes' own.

use std::fmt;
use std::sync::OnceLock;

use super::{Body, Entry, function};
use crate::{Error, Val};

/// The declarations of a product's functions. It is never freed, so keep it in a static.
pub struct Library(pub(super) Vec<Entry>);

impl Library {
    /// Each function has a name, which may have dots, and signatures such as `(string) int; string.(dyn) list(A)`.
    pub fn new(functions: &[(&'static str, &'static str)]) -> Library {
        let entry = |&(name, signatures)| Entry {
            function: Box::leak(Box::new(function(name, signatures, Body::Hosted))),
            signatures: OnceLock::new(),
        };
        Library(functions.iter().map(entry).collect())
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_list().entries(self.0.iter().map(|entry| entry.function.name)).finish()
    }
}

/// Answers the calls to a [`Library`].
pub trait Host {
    /// The result of the function `name`. A receiver is the first argument. `None` if it takes no such arguments.
    fn call(&self, name: &str, args: &[Val]) -> Option<Result<Val, Error>>;

    /// Whether the function `name` does more than give a result, so that it is not called to try another order of a map.
    fn has_effects(&self, _name: &str) -> bool {
        false
    }
}
