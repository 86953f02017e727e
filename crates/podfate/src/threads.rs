//! What every thread that judges needs.

/// Policies and documents nest, and each level takes stack.
pub(crate) const STACK_BYTES: usize = 16 << 20;
