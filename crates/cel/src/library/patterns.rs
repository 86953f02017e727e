//! Regular expressions: CEL's `matches`, and Kubernetes' `find` and `findAll` (`Regex`,
//! k8s.io/apiserver/pkg/cel/library/regex.go).

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use podfate_data::Text;
use podfate_re2::Regex;

use super::strings::limit;
use super::{Body, Cost, Function, Offered, function};
use crate::error::{Fail, Outcome};
use crate::{List, Val};

pub const FUNCTIONS: &[Function] = &[
    function("matches", "string.(string) bool", Body::Pattern(matches)).costing(Cost::Match),
    function("matches", "(string, string) bool", Body::Pattern(matches))
        .costing(Cost::Match)
        .offered(Offered::ByServer(28)),
    function("find", "string.(string) string", Body::Pattern(find)).costing(Cost::Find),
    function("findAll", "string.(string) list(string); string.(string, int) list(string)", Body::Pattern(find_all))
        .costing(Cost::Find),
];

/// How many patterns one call keeps compiled.
const MOST_KEPT: usize = 256;

fn matches(regex: &Regex, text: &str, _: &[Val]) -> Outcome {
    Ok(Val::Bool(regex.is_match(text)))
}

fn find(regex: &Regex, text: &str, _: &[Val]) -> Outcome {
    Ok(regex.find(text).map_or("", |found| found.as_str()).into())
}

fn find_all(regex: &Regex, text: &str, rest: &[Val]) -> Outcome {
    List::build(regex.find_iter(text).take(limit(rest)?).map(|found| found.as_str().into()).collect())
}

/// The compiled patterns of one call site. Most see only one pattern, which is kept without a lock.
#[derive(Debug, Default)]
pub struct Patterns {
    first: OnceLock<(Text, Outcome<Regex>)>,
    others: RwLock<HashMap<Text, Arc<Regex>>>,
}

fn compile(pattern: &str) -> Outcome<Regex> {
    podfate_re2::compile(pattern).map_err(|error| match error {
        podfate_re2::Error::Invalid { .. } => Fail::runtime(error),
        podfate_re2::Error::Unsupported(_) => Fail::unknown(error),
    })
}

impl Patterns {
    pub fn apply(&self, body: fn(&Regex, &str, &[Val]) -> Outcome, args: &[Val]) -> Outcome {
        let [Val::Str(text), Val::Str(pattern), rest @ ..] = args else { return Err(Fail::NoOverload) };
        match self.first.get_or_init(|| (pattern.clone(), compile(pattern))) {
            (first, compiled) if first == pattern => body(compiled.as_ref().map_err(Fail::clone)?, text, rest),
            _ => body(&*self.other(pattern)?, text, rest),
        }
    }

    fn other(&self, pattern: &Text) -> Outcome<Arc<Regex>> {
        if let Some(known) = self.others.read().unwrap_or_else(PoisonError::into_inner).get(pattern) {
            return Ok(known.clone());
        }
        let regex = Arc::new(compile(pattern)?);
        let mut others = self.others.write().unwrap_or_else(PoisonError::into_inner);
        if others.len() >= MOST_KEPT {
            others.clear();
        }
        others.insert(pattern.clone(), regex.clone());
        Ok(regex)
    }
}
