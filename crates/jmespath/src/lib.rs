//! JMESPath as Kyverno has it (github.com/kyverno/go-jmespath), with Kyverno's functions.
//!
//! It builds on no JMESPath crate, since each has its own value type, into which every object would be converted, and
//! none can tell a missing key from null, as Kyverno does.
//!
//! ```
//! use podfate_data::map;
//! use podfate_jmespath::{Error, Expression};
//!
//! let pod = map! { "spec" => map! { "replicas" => 2 } };
//! assert_eq!(Expression::parse("multiply(spec.replicas, '1Gi')")?.search(&pod)?, "2Gi");
//! assert_eq!(Expression::parse("spec.paused")?.search(&pod), Err(Error::MissingKey("paused".into())));
//! # Ok::<(), Error>(())
//! ```

mod functions;
mod go;
mod image;
mod lex;
mod parse;
mod search;
mod work;

use podfate_data::{Text, Value};

pub use go::{clean_path, duration as go_duration, go_display, go_json};
pub use image::Image;

/// The longest expression, in bytes.
pub const MAX_LENGTH: usize = 64 << 10;
/// How deep an expression may nest. Each step of a chain such as `a.b.c` is one level.
pub const MAX_DEPTH: usize = 100;
/// The steps of one search. A step visits one value, or reads or writes 16 bytes of text.
pub const MAX_STEPS: usize = 5_000_000;

/// Why an expression has no value. The first three are errors in Kyverno too, and display in its words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The text is no expression.
    #[error("SyntaxError: {message}")]
    Syntax {
        /// What is wrong.
        message: String,
        /// Where, in bytes.
        offset: usize,
    },
    /// A path names a key that its map lacks, and no operator around it reads that as null.
    #[error("Unknown key \"{0}\" in path")]
    MissingKey(Text),
    /// A function does not exist, or refuses its arguments.
    #[error("{0}")]
    Failed(String),
    /// The value cannot be known offline. This says why, as in `time_now() reads the clock`.
    #[error("{0}")]
    Unknown(String),
    /// One of podfate's limits, which Kyverno does not have, is passed.
    #[error("the expression is past podfate's limit on {0}")]
    Limit(&'static str),
}

impl Error {
    /// Whether Kyverno may well have a value, so that the verdict is unknown.
    pub fn is_gap(&self) -> bool {
        matches!(self, Error::Unknown(_) | Error::Limit(_))
    }
}

/// A parsed expression, which threads can share.
#[derive(Debug)]
pub struct Expression(parse::Node);

impl Expression {
    /// Parses `text`. As in Kyverno, a function's name and arguments are checked only when it is called.
    pub fn parse(text: &str) -> Result<Expression, Error> {
        if text.len() > MAX_LENGTH {
            return Err(Error::Limit("length"));
        }
        parse::parse(text).map(Expression)
    }

    /// The expression's value in `data`. A computed number that is whole is a [`Value::Int`].
    pub fn search(&self, data: &Value) -> Result<Value, Error> {
        search::search(&self.0, data, &mut work::Work::new())
    }
}

/// Whether `text` fits `pattern`, in which `*` is any run of characters and `?` is any one.
pub fn wildcard_matches(pattern: &str, text: &str) -> bool {
    let (mut wanted, mut rest) = (pattern.chars(), text.chars());
    let mut after_star = None;
    loop {
        let here = rest.clone();
        match (wanted.next(), rest.next()) {
            (Some('*'), _) => {
                rest = here;
                after_star = Some((wanted.clone(), rest.clone()));
            }
            (None, None) => return true,
            (Some(want), Some(have)) if want == '?' || want == have => {}
            _ => {
                let Some((pattern, text)) = &mut after_star else { return false };
                if text.next().is_none() {
                    return false;
                }
                (wanted, rest) = (pattern.clone(), text.clone());
            }
        }
    }
}
