//! A JMESPath expression in a policy (`Query`, pkg/engine/context/evaluate.go).

use podfate_admission::stage::Reading;
use podfate_data::{Pointer, Text, Value};
use podfate_jmespath::{Error, Expression};

use crate::halt::{Evaluated, Halt};
use crate::request::Surroundings;

pub(crate) struct Query {
    pub text: Text,
    /// Kyverno reports a syntax error only when it reaches the expression.
    parsed: Result<Expression, Error>,
    /// The field that it names, of those that a server's request has and a manifest lacks.
    pub unseen: Option<&'static str>,
}

impl Query {
    pub fn new(text: &str) -> Query {
        let unseen =
            ["managedFields", "userInfo.uid", "userInfo.extra"].into_iter().find(|field| text.contains(*field));
        Query { text: text.trim().into(), parsed: Expression::parse(text.trim()), unseen }
    }

    pub fn syntax_error(&self) -> Option<&Error> {
        self.parsed.as_ref().err().filter(|error| !error.is_gap())
    }

    /// Its value in a rule's variables.
    pub fn search_variables(&self, variables: &Value, surroundings: &dyn Surroundings) -> Evaluated<Value> {
        match self.syntax_error() {
            Some(_) if self.text.is_empty() => Err(Halt::Error("invalid query (nil)".into())),
            Some(error) => Err(Halt::Error(format!("incorrect query {}: {error}", self.text))),
            None => self.search(variables, surroundings).map_err(|halt| halt.within("JMESPath query failed")),
        }
    }

    pub fn search(&self, data: &Value, surroundings: &dyn Surroundings) -> Evaluated<Value> {
        let halt = |error: &Error| if error.is_gap() { Halt::Unknown } else { Halt::Error }(error.to_string());
        let found = self.parsed.as_ref().map_err(halt)?.search(data);
        // Only a function can give a secret another form.
        if self.text.contains('(') && !matches!(found, Ok(Value::Null | Value::Bool(_))) {
            let result = found.as_ref().map_or_else(|error| error.to_string().into(), Value::clone);
            surroundings.read(Reading::Query { expression: self.text.clone(), data: data.clone(), result });
        }
        found.map_err(|error| halt(&error))
    }

    /// Whether it may read the variable `name`, by Kyverno's test (`NewDeferredLoader`, pkg/engine/context/deferred.go).
    pub fn names_variable(&self, name: &str) -> bool {
        self.has_word(name, |before| before == '.' || before.is_ascii_alphanumeric())
    }

    /// Whether it may read a field called `name`, or compute something from all the fields of a map that it
    /// `may_reach`.
    pub fn may_read_field(&self, name: &str, may_reach: impl Fn() -> bool) -> bool {
        const WHOLESALE: [&str; 6] = [".*", "*.", "values(", "items(", "to_string(", "lookup("];
        self.has_word(name, |before| before.is_ascii_alphanumeric())
            || WHOLESALE.iter().any(|sign| self.text.contains(sign)) && may_reach()
    }

    fn has_word(&self, word: &str, joins: fn(char) -> bool) -> bool {
        self.text.contains(word)
            && self.text.match_indices(word).any(|(start, _)| {
                !self.text[..start].ends_with(joins)
                    && !self.text[start + word.len()..].starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
            })
    }

    /// The plain path that follows the first mention of `root`, such as `/spec/replicas` after `request.object`.
    pub fn path_after(&self, root: &str) -> Option<Pointer> {
        let (mut rest, mut path) = (self.text.split_once(root)?.1, Pointer::default());
        if rest.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            return None;
        }
        loop {
            let (step, after) = if let Some(quoted) = rest.strip_prefix(".\"") {
                quoted.split_once('"').unwrap_or_default()
            } else if let Some(plain) = rest.strip_prefix('.') {
                plain.split_at(plain.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(plain.len()))
            } else {
                let index = rest.strip_prefix('[').and_then(|inner| inner.split_once(']'));
                index.filter(|(index, _)| index.parse::<usize>().is_ok()).unwrap_or_default()
            };
            if step.is_empty() || after.starts_with('(') {
                return Some(path);
            }
            (path, rest) = (path.key(step), after);
        }
    }
}
