//! `--run`.

use std::str::FromStr;

use podfate_re2::{Regex, compile};

/// The cases to run.
#[derive(Clone)]
pub(super) enum Filter {
    /// Those whose own name or test's name matches.
    Either(Regex),
    /// Those whose test's name matches the first, and whose own name matches the second.
    Both(Regex, Regex),
}

impl FromStr for Filter {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Filter> {
        match text.split("//").collect::<Vec<_>>()[..] {
            [either] => Ok(Filter::Either(compile(either)?)),
            [test, case] => Ok(Filter::Both(compile(test)?, compile(case)?)),
            _ => anyhow::bail!("it may hold `//` only once"),
        }
    }
}

impl Filter {
    /// Without a case, whether the test itself is asked for.
    pub fn selects(&self, test: &str, case: Option<&str>) -> bool {
        match self {
            Filter::Either(name) => name.is_match(test) || case.is_some_and(|case| name.is_match(case)),
            Filter::Both(tests, cases) => tests.is_match(test) && case.is_none_or(|case| cases.is_match(case)),
        }
    }
}
