//! The constraints that the last review on this thread satisfied.
//!
//! A pod's rehearsed update follows its create, and most templates read nothing in which the two differ.

use std::cell::Cell;
use std::sync::{Arc, Weak};

use podfate_data::Value;

/// Tells one set of policies from every other.
#[derive(Default)]
pub(super) struct Memory(Arc<()>);

#[derive(Default)]
pub(super) struct Recent {
    pub request: Value,
    /// By position, in order.
    pub satisfied: Vec<usize>,
}

thread_local! {
    static LAST: Cell<(Weak<()>, Recent)> = Cell::default();
}

impl Memory {
    pub fn take(&self) -> Recent {
        let (owner, recent) = LAST.take();
        if owner.as_ptr() == Arc::as_ptr(&self.0) { recent } else { Recent::default() }
    }

    pub fn keep(&self, recent: Recent) {
        LAST.set((Arc::downgrade(&self.0), recent));
    }
}
