//! Compile errors and evaluation errors, and whether the API server would get them too.

use std::fmt::Display;

/// Why an API server would refuse an expression, in its words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CompileError {
    /// It does not parse or its types do not fit.
    #[error("compilation failed: ERROR: <input>:{line}:{column}: {message}\n | {excerpt}\n | {:.>column$}", "^")]
    Source {
        /// What is wrong.
        message: String,
        /// The line within the expression, from 1.
        line: usize,
        /// The character within that line, from 1.
        column: usize,
        /// That line.
        excerpt: String,
    },
    /// Its type is not the one asked for.
    #[error("must evaluate to {expected} but got {found}")]
    ResultType {
        /// The types asked for.
        expected: String,
        /// The type that it has.
        found: String,
    },
    /// A constant in it, such as a regular expression, is invalid.
    #[error("program instantiation failed: {0}")]
    Constant(String),
}

impl CompileError {
    pub(crate) fn at(source: &str, offset: usize, message: impl Display) -> CompileError {
        let before = source.get(..offset).unwrap_or(source);
        let line = before.matches('\n').count();
        let column = before.chars().rev().take_while(|c| *c != '\n').take(usize::from(u16::MAX) - 1).count();
        let excerpt = source.split('\n').nth(line).unwrap_or_default().replace('\t', " ");
        CompileError::Source { message: message.to_string(), line: line + 1, column: column + 1, excerpt }
    }

    /// What is wrong, on one line.
    pub fn summary(&self) -> String {
        match self {
            CompileError::Source { message, .. } => message.clone(),
            other => other.to_string(),
        }
    }
}

/// Why an evaluation has no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The API server gets this error too.
    #[error("{0}")]
    Runtime(RuntimeError),
    /// The expression cost more than one expression may.
    #[error("operation cancelled: actual cost limit exceeded")]
    CostLimit,
    /// The expressions of this run together cost more than its budget.
    #[error("validation failed due to running out of cost budget, no further validation rules will be run")]
    Budget,
    /// podfate cannot tell what the API server would get.
    #[error("{0}")]
    Unknown(String),
}

/// An error that the API server's own evaluation gets, with its message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RuntimeError {
    /// No overload of a function takes the arguments. Some messages name the call.
    #[error("no such overload{}", .0.as_ref().map(|call| format!(": {call}")).unwrap_or_default())]
    NoSuchOverload(Option<String>),
    /// A field or map key is absent. This holds the whole message.
    #[error("{0}")]
    NoSuchKey(String),
    /// Any other.
    #[error("{0}")]
    Other(String),
}

impl<T: Into<String>> From<T> for RuntimeError {
    fn from(message: T) -> RuntimeError {
        RuntimeError::Other(message.into())
    }
}

/// An error during evaluation. `&&`, `||` and `has` often discard errors, so the common ones allocate nothing.
#[derive(Clone, Debug)]
pub enum Fail {
    /// The arguments are not for this function; another of the same name may take them.
    NoOverload,
    NoSuchKey(podfate_data::Text),
    Other(Box<Error>),
}

pub type Outcome<T = crate::Val> = Result<T, Fail>;

impl Fail {
    pub fn runtime(message: impl Display) -> Fail {
        Error::Runtime(message.to_string().into()).into()
    }

    /// Unlike [`Fail::NoOverload`], this ends the search for a function that takes the arguments.
    pub fn no_such_overload(call: Option<String>) -> Fail {
        Error::Runtime(RuntimeError::NoSuchOverload(call)).into()
    }

    pub fn unknown(why: impl Display) -> Fail {
        Error::Unknown(why.to_string()).into()
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Fail::Other(error) if matches!(**error, Error::Unknown(_)))
    }
}

/// Fails as the API server would.
pub fn fail<T>(message: impl Display) -> Outcome<T> {
    Err(Fail::runtime(message))
}

impl From<Error> for Fail {
    fn from(error: Error) -> Fail {
        Fail::Other(Box::new(error))
    }
}

impl From<Fail> for Error {
    fn from(fail: Fail) -> Error {
        match fail {
            Fail::NoOverload => Error::Runtime(RuntimeError::NoSuchOverload(None)),
            Fail::NoSuchKey(key) => Error::Runtime(RuntimeError::NoSuchKey(format!("no such key: {key}"))),
            Fail::Other(error) => *error,
        }
    }
}
