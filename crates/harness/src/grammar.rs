//! Seeded random objects from a grammar, which is a YAML map of named templates.
//!
//! | in a template | gives |
//! |---|---|
//! | `$name` | the template of that name |
//! | `$3..9` | an integer in that range, both ends included |
//! | `a\|b\|c` | one of these strings |
//! | `^` in a string | a number that is new in this object |
//! | `field?20: X` | the field, 20 times in 100; an operator may be optional too |
//! | `$one: [X, Y]` | one of them |
//! | `$all: [X, Y]` | all of these maps, merged in order |
//! | `$some: [X, Y]` | a list of one to three of them, each at most once |
//! | `$many: X` | a list of one to three |
//! | `$new: volume` | a new name of that sort |
//! | `$use: volume` | an earlier name of that sort; if there is none, the nearest optional field is left out |
//!
//! A map may hold an operator and fields: the fields are merged into what the operator gives, and a null takes one out.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use fastrand::Rng;
use podfate_data::{Text, Value, map};

use crate::suite::documents;

/// Named templates.
pub struct Grammar(Value);

impl Grammar {
    /// Reads the YAML text.
    pub fn parse(text: &str) -> Result<Grammar> {
        documents(text)?.into_iter().next().map(Grammar).context("the grammar is empty")
    }

    /// One object that follows the template `name`.
    pub fn generate(&self, name: &str, rng: &mut Rng) -> Result<Value> {
        let mut expansion = Expansion { templates: &self.0, rng, counter: 0, names: HashMap::new() };
        let mut object =
            expansion.reference(name)?.with_context(|| format!("{name} uses a name before there is one"))?;
        drop_nulls(&mut object);
        Ok(object)
    }
}

/// The state of making one object. Its methods give `None` where `$use` finds no name.
struct Expansion<'a> {
    templates: &'a Value,
    rng: &'a mut Rng,
    counter: u32,
    names: HashMap<Text, Vec<Value>>,
}

impl Expansion<'_> {
    fn expand(&mut self, template: &Value) -> Result<Option<Value>> {
        match template {
            Value::Str(text) => self.text(text),
            Value::List(items) => self.list(items.iter()),
            Value::Map(fields) => self.map(fields.entries()),
            scalar => Ok(Some(scalar.clone())),
        }
    }

    fn text(&mut self, text: &str) -> Result<Option<Value>> {
        if let Some(name) = text.strip_prefix('$').filter(|name| name.starts_with(char::is_alphanumeric)) {
            return self.reference(name);
        }
        let mut chosen = self.rng.choice(text.split('|').collect::<Vec<_>>()).unwrap_or_default().to_owned();
        if chosen.contains('^') {
            chosen = chosen.replace('^', &self.next_number().to_string());
        }
        Ok(Some(chosen.into()))
    }

    fn reference(&mut self, name: &str) -> Result<Option<Value>> {
        match name.split_once("..") {
            Some((low, high)) => Ok(Some(self.rng.i64(low.parse::<i64>()?..=high.parse()?).into())),
            None => self.expand(self.templates.get(name).with_context(|| format!("no template is named {name}"))?),
        }
    }

    fn list<'t>(&mut self, templates: impl Iterator<Item = &'t Value>) -> Result<Option<Value>> {
        templates.map(|template| self.expand(template)).collect()
    }

    fn map(&mut self, entries: &[(Text, Value)]) -> Result<Option<Value>> {
        let mut result = map! {};
        for (key, template) in entries {
            let (key, percent) = key.split_once('?').map_or((key.as_str(), None), |(key, rest)| (key, Some(rest)));
            if percent.map(str::parse::<u8>).transpose()?.is_some_and(|percent| self.rng.u8(..100) >= percent) {
                continue;
            }
            let part = match key.strip_prefix('$') {
                Some(operator) => self.operate(operator, template)?,
                None => self.expand(template)?.map(|value| map! { key => value }),
            };
            match part {
                Some(part) => merge(&mut result, &part),
                None if percent.is_none() => return Ok(None),
                None => {}
            }
        }
        Ok(Some(result))
    }

    fn operate(&mut self, operator: &str, operand: &Value) -> Result<Option<Value>> {
        let count = [1, 1, 1, 2, 2, 3][self.rng.usize(..6)];
        match operator {
            "one" => {
                let chosen = self.rng.choice(operand.items()).context("$one takes a list")?;
                self.expand(chosen)
            }
            "all" => Ok(self.list(operand.items().iter())?.map(|parts| {
                let mut merged = map! {};
                parts.items().iter().for_each(|part| merge(&mut merged, part));
                merged
            })),
            "some" => {
                let mut items: Vec<&Value> = operand.items().iter().collect();
                self.rng.shuffle(&mut items);
                self.list(items.into_iter().take(count))
            }
            "many" => self.list(std::iter::repeat_n(operand, count)),
            "new" => {
                let name = Value::from(format!("{}-{}", operand.str(), self.next_number()));
                self.names.entry(operand.text()).or_default().push(name.clone());
                Ok(Some(name))
            }
            "use" => Ok(self.names.get(operand.str()).and_then(|names| self.rng.choice(names)).cloned()),
            _ => bail!("there is no operator ${operator}"),
        }
    }

    fn next_number(&mut self) -> u32 {
        self.counter += 1;
        self.counter
    }
}

fn merge(target: &mut Value, part: &Value) {
    if target.as_map().is_some() && part.as_map().is_some() {
        part.entries().iter().for_each(|(key, value)| merge(target.entry(key), value));
    } else {
        *target = part.clone();
    }
}

fn drop_nulls(value: &mut Value) {
    value.items_mut().iter_mut().for_each(drop_nulls);
    if value.as_map().is_some() {
        value.make_map().retain(|_, inner| {
            drop_nulls(inner);
            !inner.is_null()
        });
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_form_gives_all_that_it_may_and_no_more() {
        let expected: &[(&str, &[&str])] = &[
            ("a|$(b)", &[r#""$(b)""#, r#""a""#]),
            ("$other", &["1", "2"]),
            ("[x^, y^]", &[r#"["x1","y2"]"#]),
            ("{a?50: 1, b?0: 2}", &[r#"{"a":1}"#, "{}"]),
            ("{$one: [{a: 1}, {b: 1}], c: 1}", &[r#"{"a":1,"c":1}"#, r#"{"b":1,"c":1}"#]),
            ("{$all: [{a: {b: 1, c: 1}}, {a: {c: 2}}]}", &[r#"{"a":{"b":1,"c":2}}"#]),
            ("{$all: [{a: {b: 1, c: 1}}], a: {c: null}}", &[r#"{"a":{"b":1}}"#]),
            ("{$some: [1, 2]}", &["[1,2]", "[1]", "[2,1]", "[2]"]),
            ("{$many: 1}", &["[1,1,1]", "[1,1]", "[1]"]),
            ("{a?50: {$new: v}, b?100: [{c: {$use: v}}]}", &[r#"{"a":"v-1","b":[{"c":"v-1"}]}"#, "{}"]),
        ];
        for (template, outputs) in expected {
            let grammar = Grammar::parse(&format!("other: $1..2\nroot: {template}")).unwrap();
            let generate = |seed| grammar.generate("root", &mut Rng::with_seed(seed)).unwrap().to_string();
            assert_eq!(Vec::from_iter((0..200).map(generate).collect::<BTreeSet<_>>()), *outputs, "{template}");
        }
    }

    #[test]
    fn a_slip_in_a_grammar_is_an_error() {
        for template in ["$missing", "{$any: [1]}", "{a?x: 1}", "{a: {$use: v}}"] {
            let grammar = Grammar::parse(&format!("root: {template}")).unwrap();
            assert!(grammar.generate("root", &mut Rng::with_seed(0)).is_err(), "{template}");
        }
    }
}
