//! How a case ends.

/// The lines say why.
pub(super) enum Outcome {
    Passed,
    /// It passes, as it does in the suite's own tool, though its assertion is wrong or tests nothing.
    Doubtful(Vec<String>),
    Skipped,
    Failed(Vec<String>),
    Unknown(Vec<String>),
    Broken(anyhow::Error),
}

/// Outcomes by `test/case`.
pub(super) type Outcomes = Vec<(String, Outcome)>;
