//! What bounds time and memory on hostile input. A policy past one of these is refused.

/// Bytes of text in a policy, counting a file each time that it is included.
pub const TEXT_BYTES: usize = 16 << 20;
/// Files that a policy includes, counting repeats.
pub const INCLUDED_FILES: usize = 10_000;
/// How deep blocks may nest, and variables refer to variables.
pub const NESTING: usize = 32;
/// How deep `{a,b}` may nest. The figure is `apparmor_parser`'s.
pub const ALTERNATION_DEPTH: usize = 49;
/// Bytes of one pattern once its variables are filled in.
pub const PATTERN_BYTES: usize = 256 << 10;
/// Bytes of all patterns and values once variables and aliases are filled in.
pub const EXPANDED_BYTES: usize = 8 << 20;
/// Steps spent on comparing patterns with each other.
pub const COMPARISON_STEPS: usize = 5_000_000;
/// Bytes of a path that is asked about, as in the kernel.
pub const PATH_BYTES: usize = 4096;
/// Errors, and warnings, that are reported for one policy.
pub const PROBLEMS: usize = 100;

/// What is left of a limit.
pub(crate) struct Budget(pub usize);

/// A [`Budget`] ran out.
#[derive(Debug)]
pub(crate) struct Exhausted;

impl Budget {
    pub fn spend(&mut self, amount: usize) -> Result<(), Exhausted> {
        let left = self.0.checked_sub(amount);
        self.0 = left.unwrap_or(0);
        left.map(drop).ok_or(Exhausted)
    }
}
