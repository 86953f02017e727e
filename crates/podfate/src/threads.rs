//! Settings for the threads that run the engine.

/// Policies and documents nest, and each level takes stack.
pub(crate) const STACK_BYTES: usize = 16 << 20;
