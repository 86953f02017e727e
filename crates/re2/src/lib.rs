//! Go's regular expression dialect (RE2, as `Parse` of Go's regexp/syntax reads it) on the `regex` crate.
//!
//! The two differ enough to change verdicts: in Go, `\w`, `\d`, `\s` and `\b` are ASCII, `\Q..\E` quotes, a brace that
//! starts no count is a literal, and a class has no nesting or set operators.
//!
//! ```
//! let regex = podfate_re2::compile(r"^\w+\Q.*\E{$")?;
//! assert!(regex.is_match("a.*{") && !regex.is_match("é.*{"));
//! # Ok::<(), podfate_re2::Error>(())
//! ```

mod atom;
mod pattern;

pub use regex::{Captures, Regex};

/// Why a pattern cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Go refuses it too, in these words.
    #[error("error parsing regexp: {problem}: `{fragment}`")]
    Invalid {
        /// What is wrong.
        problem: &'static str,
        /// The part of the pattern that is wrong.
        fragment: String,
    },
    /// Go may accept it, but podfate cannot compile it, so what a cluster would do is unknown.
    #[error("podfate cannot compile the regular expression `{0}`")]
    Unsupported(String),
}

fn invalid<T>(problem: &'static str, fragment: &str) -> Result<T, Error> {
    Err(Error::Invalid { problem, fragment: fragment.into() })
}

/// The same pattern in the `regex` crate's syntax, with the same groups. Far cheaper than [`compile`].
pub fn translate(pattern: &str) -> Result<String, Error> {
    pattern::translate(pattern)
}

/// Compiles a pattern written for Go.
pub fn compile(pattern: &str) -> Result<Regex, Error> {
    Regex::new(&translate(pattern)?).map_err(|_| Error::Unsupported(pattern.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_mean_what_they_mean_in_go() {
        let cases = [
            (r"^\w\d\s$", "a1 ", "é1 "),
            (r"^\d$", "1", "٣"),
            (r"^\s$", "\u{c}", "\u{b}"),
            (r"^[\W]$", "é", "e"),
            (r"a\b", "aé", "ab"),
            (r"^\Qa.*\E+$", "a.**", "abc"),
            (r"^a{,2}{x}$", "a{,2}{x}", "aa"),
            (r"^a{2,3}?$", "aaa", "a"),
            (r"^[a&&b[~]$", "&", "c"),
            (r"^[]\d-x]+$", "]-1x", "a"),
            (r"^[^[:alpha:]-]$", "1", "-"),
            (r"^\101\x42\x{43}\<\_ #$", "ABC<_ #", "ABC"),
            (r"^\p{Greek}\p{^L}\PN$", "α1a", "αaa"),
            (r"(?ii)^(?P<1st>a)(?-i:b)$", "Ab", "AB"),
        ];
        for (pattern, matching, other) in cases {
            let regex = compile(pattern).unwrap();
            assert!(regex.is_match(matching) && !regex.is_match(other), "{pattern}");
        }
    }

    #[test]
    fn what_go_refuses_is_refused_in_its_words() {
        let cases = [
            ("(a", "missing closing ): `(a`"),
            ("a)", "unexpected ): `a)`"),
            ("x[a", "missing closing ]: `[a`"),
            ("*a", "missing argument to repetition operator: `*`"),
            ("a++", "invalid nested repetition operator: `++`"),
            ("a{1001}", "invalid repeat count: `{1001}`"),
            ("(a{100}){11}", "invalid repeat count: `{11}`"),
            ("(?!a)", "invalid or unsupported Perl syntax: `(?!`"),
            ("(?x)a", "invalid or unsupported Perl syntax: `(?x`"),
            (r"(a)\1", r"invalid escape sequence: `\1`"),
            ("[z-a]", "invalid character class range: `z-a`"),
            ("a\\", "trailing backslash at end of expression: ``"),
        ];
        for (pattern, message) in cases {
            assert_eq!(translate(pattern).unwrap_err().to_string(), format!("error parsing regexp: {message}"));
        }
    }

    #[test]
    fn whatever_translates_compiles() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces: Vec<_> =
            r"a é ( ) (?i) (?: (?P<n> [ ] [^ - ^ $ | * + ? { } {2} , \ \Q \E \d \b \x 1 & ~ . :".split(' ').collect();
        for _ in 0..3000 {
            let pattern: String = (0..random.usize(1..7)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert!(!matches!(compile(&pattern), Err(Error::Unsupported(_))), "{pattern}");
        }
    }
}
