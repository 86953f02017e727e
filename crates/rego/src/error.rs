//! Why a policy gave no answer, and whether OPA would fail too.

/// Why a policy gave no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// Whether OPA would have answered.
    pub kind: ErrorKind,
    /// Which of the modules is concerned.
    pub module: usize,
    /// The line in it, from 1; 0 when none is to blame.
    pub line: u32,
    /// What went wrong, without the place.
    pub message: String,
}

/// What OPA would do where podfate has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// It refuses to compile the policy.
    Invalid,
    /// It fails the evaluation with `eval_conflict_error` and this message.
    Conflict,
    /// It may well answer. This must never count as a pass.
    Unsupported,
}

/// Parts of regorus's messages, and OPA's words for the same conflict.
const CONFLICTS: [(&str, &str); 6] = [
    ("function produced multiple outputs", "functions must not produce multiple outputs for same inputs"),
    ("functions must not produce multiple outputs", "functions must not produce multiple outputs for same inputs"),
    ("rules should not produce multiple outputs", "complete rules must not produce multiple outputs"),
    ("rules must not produce multiple outputs", "complete rules must not produce multiple outputs"),
    ("rule conflicts with rule", "complete rules must not produce multiple outputs"),
    ("generated multiple times", "object keys must be unique"),
];

const TIMEOUT: &str = "the evaluation takes too long";

impl Error {
    /// Whether the evaluation was given up for lack of time.
    pub fn is_timeout(&self) -> bool {
        self.message == TIMEOUT
    }

    pub(crate) fn new(kind: ErrorKind, module: usize, line: u32, message: impl Into<String>) -> Error {
        Error { kind, module, line, message: message.into() }
    }

    pub(crate) fn unsupported(module: usize, line: u32, message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Unsupported, module, line, message)
    }

    pub(crate) fn timeout() -> Error {
        Error::unsupported(0, 0, TIMEOUT)
    }

    /// A failure of regorus that says nothing of what OPA would do.
    pub(crate) fn unexpected(error: &anyhow::Error) -> Error {
        // regorus draws an excerpt: `--> MODULE:LINE:COLUMN`, the line, a caret, and `error: MESSAGE`.
        let text = error.to_string();
        let mut place = text.split_once("--> ").map(|(_, rest)| rest.split(':')).into_iter().flatten();
        let module = place.next().and_then(|name| name.parse().ok()).unwrap_or_default();
        let line = place.next().and_then(|line| line.parse().ok()).unwrap_or_default();
        let message = text.rsplit_once("^\nerror: ").map_or(text.as_str(), |(_, message)| message);
        Error::unsupported(module, line, message.trim().lines().next().unwrap_or_default())
    }

    pub(crate) fn of_parsing(error: &anyhow::Error) -> Error {
        let found = Error::unexpected(error);
        let is_our_limit = ["depth", "nesting", "exceeds", "limit"].iter().any(|word| found.message.contains(word));
        if is_our_limit { found } else { Error { kind: ErrorKind::Invalid, ..found } }
    }

    pub(crate) fn of_analysis(error: &anyhow::Error) -> Error {
        let found = Error::unexpected(error);
        if found.message.contains("is unsafe") { Error { kind: ErrorKind::Invalid, ..found } } else { found }
    }

    pub(crate) fn of_evaluation(error: &anyhow::Error) -> Error {
        let found = Error::unexpected(error);
        if error.downcast_ref::<regorus::LimitError>().is_some() {
            return Error { message: TIMEOUT.into(), ..found };
        }
        match CONFLICTS.iter().find(|(theirs, _)| found.message.contains(theirs)) {
            Some((_, words)) => Error::new(ErrorKind::Conflict, found.module, found.line, *words),
            None => found,
        }
    }
}
