//! Label selectors, from objects and from text (`Requirement.Matches` and `Parse`,
//! k8s.io/apimachinery/pkg/labels/selector.go).

use std::fmt;
use std::str::FromStr;

use crate::go::Quoted;
use crate::{Text, Value};

/// How a [`Requirement`] tests a label. The last two exist for nodes only.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
}

/// One test of one label.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Requirement {
    /// The label's key.
    pub key: Text,
    /// The test.
    pub operator: Operator,
    /// What the label's value is compared with.
    pub values: Vec<Text>,
}

/// Requirements that must all hold. The default selects everything.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Selector(pub Vec<Requirement>);

/// Why something is no selector.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SelectorError(String);

impl Requirement {
    /// From one item of `matchExpressions`.
    pub fn from_expression(expression: &Value) -> Result<Requirement, SelectorError> {
        let operator = match expression["operator"].str() {
            "In" => Operator::In,
            "NotIn" => Operator::NotIn,
            "Exists" => Operator::Exists,
            "DoesNotExist" => Operator::DoesNotExist,
            "Gt" => Operator::Gt,
            "Lt" => Operator::Lt,
            other => return Err(SelectorError(format!("{} is not a valid label selector operator", Quoted(other)))),
        };
        let values = expression["values"].items().iter().map(Value::text).collect();
        Ok(Requirement { key: expression["key"].text(), operator, values })
    }

    /// Whether a label with this value, or an absent one, passes.
    pub fn accepts(&self, label: Option<&str>) -> bool {
        let listed = || label.is_some_and(|label| self.values.iter().any(|value| value == label));
        let order = || Some(label?.parse::<i64>().ok()?.cmp(&self.values.first()?.parse().ok()?));
        match self.operator {
            Operator::In => listed(),
            Operator::NotIn => !listed(),
            Operator::Exists => label.is_some(),
            Operator::DoesNotExist => label.is_none(),
            Operator::Gt => order().is_some_and(|order| order.is_gt()),
            Operator::Lt => order().is_some_and(|order| order.is_lt()),
        }
    }

    /// Whether a map of labels passes.
    pub fn matches(&self, labels: &Value) -> bool {
        self.accepts(labels.get(&self.key).map(Value::str))
    }
}

impl Selector {
    /// From a `LabelSelector`. Null selects everything here; where it means nothing, the caller tests for it.
    pub fn from_value(selector: &Value) -> Result<Selector, SelectorError> {
        let mut all = Selector::from_labels(&selector["matchLabels"]);
        for expression in selector["matchExpressions"].items() {
            all.0.push(Requirement::from_expression(expression)?);
        }
        Ok(all)
    }

    /// From a map of labels that must all be present.
    pub fn from_labels(labels: &Value) -> Selector {
        let equal = |(key, value): &(Text, Value)| Requirement {
            key: key.clone(),
            operator: Operator::In,
            values: vec![value.text()],
        };
        Selector(labels.entries().iter().map(equal).collect())
    }

    /// Whether a map of labels passes.
    pub fn matches(&self, labels: &Value) -> bool {
        self.0.iter().all(|requirement| requirement.matches(labels))
    }
}

/// kubectl's syntax: `a=b,c!=d,e in (f,g),h,!i,j>1`.
impl FromStr for Selector {
    type Err = SelectorError;

    fn from_str(text: &str) -> Result<Selector, SelectorError> {
        if text.trim().is_empty() {
            return Ok(Selector::default());
        }
        let mut in_list = false;
        let terms = text.split(|c| {
            in_list = c == '(' || in_list && c != ')';
            c == ',' && !in_list
        });
        let malformed = |term: &str| {
            SelectorError(format!(
                "{} is no label requirement; write key=value, key in (a,b), key or !key",
                Quoted(term)
            ))
        };
        let terms = terms.map(str::trim).map(|term| requirement(term).ok_or_else(|| malformed(term)));
        terms.collect::<Result<_, _>>().map(Selector)
    }
}

fn requirement(term: &str) -> Option<Requirement> {
    let in_value = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let (negated, term) = term.strip_prefix('!').map_or((false, term), |rest| (true, rest.trim_start()));
    let (key, rest) = term.split_at(term.find(|c| !in_value(c) && c != '/').unwrap_or(term.len()));
    let rest = rest.trim_start();
    let single =
        [("==", Operator::In), ("=", Operator::In), ("!=", Operator::NotIn), (">", Operator::Gt), ("<", Operator::Lt)];
    let (operator, values): (Operator, Vec<&str>) = if rest.is_empty() {
        (if negated { Operator::DoesNotExist } else { Operator::Exists }, Vec::new())
    } else if negated {
        return None;
    } else if let Some((sign, operator)) = single.iter().find(|(sign, _)| rest.starts_with(sign)) {
        (*operator, vec![rest[sign.len()..].trim()])
    } else {
        let (word, list) = rest.strip_suffix(')')?.split_once('(')?;
        let (_, operator) =
            [("in", Operator::In), ("notin", Operator::NotIn)].into_iter().find(|(known, _)| *known == word.trim())?;
        (operator, list.split(',').map(str::trim).collect())
    };
    let numeric = matches!(operator, Operator::Gt | Operator::Lt);
    let valid = |value: &&str| value.chars().all(in_value) && (!numeric || value.parse::<i64>().is_ok());
    (!key.is_empty() && values.iter().all(valid)).then(|| Requirement {
        key: key.into(),
        operator,
        values: values.into_iter().map(Text::from).collect(),
    })
}

impl fmt::Display for Requirement {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (key, values) = (&self.key, self.values.join(","));
        match (self.operator, self.values.len()) {
            (Operator::In, 1) => write!(formatter, "{key}={values}"),
            (Operator::NotIn, 1) => write!(formatter, "{key}!={values}"),
            (Operator::In, _) => write!(formatter, "{key} in ({values})"),
            (Operator::NotIn, _) => write!(formatter, "{key} notin ({values})"),
            (Operator::Exists, _) => write!(formatter, "{key}"),
            (Operator::DoesNotExist, _) => write!(formatter, "!{key}"),
            (Operator::Gt, _) => write!(formatter, "{key}>{values}"),
            (Operator::Lt, _) => write!(formatter, "{key}<{values}"),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0.iter().map(Requirement::to_string).collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map;

    #[test]
    fn text_selectors_match_as_kubectl_does() {
        let labels = map! { "pool" => "gpu", "example.org/size" => "8" };
        let matches = |text: &str| text.parse::<Selector>().unwrap().matches(&labels);
        assert!(
            ["", "pool==gpu", "pool in (cpu, gpu),!spot", "tier!=web", "example.org/size>4"].into_iter().all(matches)
        );
        assert!(!["pool notin (gpu)", "spot", "pool=", "pool=gpu,example.org/size<8"].into_iter().any(matches));
    }

    #[test]
    fn malformed_text_is_refused() {
        for text in ["=a", "a=b,", "!a=b", "a in b", "a>b", "a b", "a=b=c"] {
            assert!(text.parse::<Selector>().is_err(), "{text}");
        }
    }

    #[test]
    fn whatever_parses_prints_as_the_same_selector() {
        let mut random = fastrand::Rng::with_seed(2);
        let pieces = ["a", "b/c", "1", "=", "!", ",", " in ", " notin ", "(", ")", " ", ">", "é"];
        for _ in 0..20_000 {
            let text: String = (0..random.usize(1..9)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            if let Ok(selector) = text.parse::<Selector>() {
                assert_eq!(selector.to_string().parse(), Ok(selector), "{text}");
            }
        }
    }
}
