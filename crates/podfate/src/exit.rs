//! Exit codes.

use podfate_finding::Verdict;

/// How a command ends, if its usage and input are valid. Of several, the last in this order wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum Exit {
    /// All is well.
    #[default]
    Fine,
    /// podfate could not tell.
    Unknown,
    /// There is an error finding.
    Failed,
}

impl Exit {
    /// The exit code.
    pub fn code(self) -> u8 {
        match self {
            Exit::Fine => 0,
            Exit::Failed => 1,
            Exit::Unknown => 3,
        }
    }
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Exit {
        match verdict {
            Verdict::Passes => Exit::Fine,
            Verdict::Unknown => Exit::Unknown,
            _ => Exit::Failed,
        }
    }
}
